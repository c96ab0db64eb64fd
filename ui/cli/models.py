"""The models commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine import SortieError, Table, read_table
from engine.evaluation import curating
from engine.evaluation.cards import all_cards, read_card
from engine.evaluation.curating import answers
from engine.models.catalogue import CURRENT, find_model, real_name
from engine.models.promotions import read_promotions
from ui.cli.output import note, note_guesses, say, show_descriptions, tell
from ui.cli.requests import AsJson, Chosen, Yes, add_group, takes_choices
from ui.workflows.training.runs import remove_model

if TYPE_CHECKING:
    from engine.evaluation.comparison import ModelComparison

Name = Annotated[str, typer.Argument(help="A name from `sortie models`.")]
_DIFFERENCES_SHOWN = 10


def register(cli: typer.Typer) -> None:
    about = "List, compare, promote, add and remove models. With no command, lists them."
    add_group(cli, "models", about, list_, show, compare, promote, rollback, history, add, remove, default=default)


def default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_(as_json)


def list_(as_json: AsJson = False) -> None:
    """Every model, newest first. The current one has a star."""
    cards, current = all_cards(), curating.current_name()
    try:
        find_model(CURRENT)
    except SortieError as error:
        note(error.message)
    if as_json:
        print(json.dumps({"current": current, "models": [card.to_json() for card in cards]}))
        return
    width = max(len(card.name) for card in cards)
    for card in cards:
        say(f"{'*' if card.name == current else ' '} {card.name:<{width}}  {card.kind:<7}  {card.summary}")


def show(name: Name = CURRENT, as_json: AsJson = False) -> None:
    """A model's card: its data, settings, seed, code version and figures."""
    card = read_card(name)
    if as_json:
        print(json.dumps(card.to_json()))
        return
    say(card.name, "bold")
    say("\n".join(filter(None, [card.fault, *(f"{label:<18}{text}" for label, text in card.facts.items())])))
    if card.recipe_lines:
        say("\n  ".join(["Settings", *card.recipe_lines]))


@takes_choices
def compare(
    names: Annotated[list[str], typer.Argument(help="The baseline and the candidate, or the candidate alone.")],
    snapshot: Annotated[Path | None, typer.Option(help="A snapshot's gold, in place of the store's.")] = None,
    training: Annotated[bool, typer.Option("--training", help="The fit on the training gold.")] = False,
    table: Annotated[Path | None, typer.Option(help="Describe this table with both, in place of gold.")] = None,
    template: Annotated[str | None, typer.Option(help="With --table, a template for both to fill.")] = None,
    seed: Annotated[int, typer.Option(help="With --table, another seed gives other sentences.")] = 0,
    as_json: AsJson = False,
    *,
    chosen: Chosen,
) -> None:
    """Compare two models on held-out gold, or side by side on a table. The baseline is by default the current one."""
    if len(names) > 2:
        raise SortieError("usage", "Name one model to compare with the current one, or two.")
    if (snapshot or training) if table else template is not None or chosen:
        raise SortieError(
            "usage", "--template goes with --table, as reading options do, and --snapshot and --training without it."
        )
    first, second = [CURRENT, *names][-2:]
    if table:
        _side_by_side([first, second], read_table(table, **chosen), template, seed, as_json)
        return
    # SQLAlchemy and SciPy are slow to import, and most commands do without them.
    from store.database import Database
    from ui.workflows.training.comparing import NoHeldOutGold, compare_on_gold

    try:
        found = compare_on_gold(first, second, snapshot or Database.existing(), training, _note_progress)
    except NoHeldOutGold as error:
        raise SortieError("data", f"{error.message} --training shows the fit on the training gold.") from error
    if as_json:
        print(json.dumps(found.to_json()))
    else:
        _show_comparison(found)


def promote(name: Name, as_json: AsJson = False) -> None:
    """Make a model the current one, once it has loaded and described a table."""
    outcome = curating.promote(name)
    tell(outcome._asdict(), outcome.message, as_json)


def rollback(as_json: AsJson = False) -> None:
    """Undo the last promotion."""
    outcome = curating.roll_back()
    tell(outcome._asdict(), outcome.message, as_json)


def history(as_json: AsJson = False) -> None:
    """Promotions and roll-backs, oldest first."""
    promotions = read_promotions()
    if as_json:
        print(json.dumps({"current": real_name(CURRENT), **asdict(promotions)}))
    else:
        say("\n".join(map(str, promotions.changes)) or "No model has been promoted.")


def add(
    source: Annotated[str, typer.Argument(help="A model's or a run's folder, or hf:OWNER/NAME[@REVISION].")],
    name: Annotated[str | None, typer.Option(help="Default: its own.")] = None,
    as_json: AsJson = False,
) -> None:
    """Copy in a model from a folder or from the Hugging Face hub."""
    name = curating.add_model(source, name)
    if as_json:
        print(json.dumps(read_card(name).to_json()))
    else:
        say(f"{name} is added. To compare it with the current model: sortie models compare {name}")


def remove(name: Name, yes: Yes = False) -> None:
    """Delete an added model's copy, or a finished run with its model."""
    folder = curating.removable_folder(name)
    if not yes:
        typer.confirm(f"Delete {folder}?", abort=True, err=True)
    remove_model(name)
    say(f"{name} is removed.")


def _side_by_side(names: list[str], table: Table, template: str | None, seed: int, as_json: bool) -> None:
    note_guesses(table)
    written = [[found.to_json() for found in answers(name, table, template, seed=seed)] for name in names]
    sides = [{"model": real_name(name), "descriptions": found} for name, found in zip(names, written, strict=True)]
    if as_json:
        print(json.dumps({"first": sides[0], "second": sides[1]}))
        return
    for side in sides:
        say(str(side["model"]), "bold underline")
        show_descriptions(side, "It found nothing to say about this table.")


def _show_comparison(found: "ModelComparison") -> None:
    from ui.workflows.training import comparing as wording

    say(wording.verdict_text(found), "bold")
    width = max(len(found.first), len(found.second), len("Change")) + 2
    for name, label in wording.MEASURES.items():
        say(
            "\n  ".join(
                [f"\n{label}", *(f"{whose:<{width}}{figure}" for whose, figure in wording.figures(found, name))]
            )
        )
    say("\n".join(["", *found.gold.notes, wording.METHOD]), "dim")
    for first, second in found.differences[:_DIFFERENCES_SHOWN]:
        say(f"\n{'Gold':<{width}}{first.gold.text}")
        for name, score in ((found.first, first), (found.second, second)):
            say(f"{name:<{width}}{score.written.text if score.written else 'nothing'} [{wording.standing(score)}]")
    if (more := len(found.differences) - _DIFFERENCES_SHOWN) > 0:
        say(f"\nThey differ on {more:,} more. --json has all, with the programmes.")


def _note_progress(done: int, total: int) -> None:
    if done % 100 == 0:
        note(f"Filling templates: {done:,} of {total:,}")
