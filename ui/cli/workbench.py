"""The collect, collections and agreement commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine import SortieError
from engine.display import counted
from engine.models.catalogue import CURRENT, require_programmes
from engine.tables.choices import Choices
from ui.cli.output import confirm, note, passing_bar, say
from ui.cli.requests import AsJson, Chosen, Data, Yes, takes_choices
from ui.workflows.supply import PER_TABLE, Supply, file_at, files_at, pairs_supply, tables_supply

if TYPE_CHECKING:
    from ui.workflows.filling import Fill


def register(cli: typer.Typer) -> None:
    cli.command()(collect)
    cli.command()(collections)
    cli.command()(agreement)


@takes_choices
def collect(
    name: Annotated[str, typer.Argument(help="The collection, which is made if it is new.")],
    tables: Annotated[list[Path] | None, typer.Argument(help="Tables' files, folders or zips.")] = None,
    per_table: Annotated[int, typer.Option(help="The model's sentences for each table.")] = PER_TABLE,
    pairs: Annotated[Path | None, typer.Option(help="A CSV, xlsx or JSONL file with table and sentence.")] = None,
    data_set: Annotated[str | None, typer.Option(help="One that `sortie data` lists, such as logicnlg.")] = None,
    data: Data = None,
    split: Annotated[str | None, typer.Option(help="The data set's train (default), validation or test.")] = None,
    limit: Annotated[int | None, typer.Option(help="At most this many sentences, from random tables.")] = None,
    seed: Annotated[int, typer.Option(help="For the sample, and for the model's sentences.")] = 0,
    model: Annotated[str, typer.Option(help="The model that suggests.")] = CURRENT,
    test_split: Annotated[bool, typer.Option("--test-split", help="Never train on these tables.")] = False,
    overlap: Annotated[int | None, typer.Option(help="How many people answer each item. At first 1.")] = None,
    order: Annotated[str | None, typer.Option(help="teaching (at first) or random.")] = None,
    lease: Annotated[float | None, typer.Option(help="Minutes until an idle item is free again. At first 30.")] = None,
    hidden: Annotated[float | None, typer.Option(help="The share of items with no suggestion, from 0 to 1.")] = None,
    is_open: Annotated[bool | None, typer.Option("--open/--paused", help="Whether items are handed out.")] = None,
    rename: Annotated[str | None, typer.Option(help="A new name for the collection.")] = None,
    every_sheet: Annotated[bool, typer.Option("--every-sheet", help="Take each sheet of a file as a table.")] = False,
    as_json: AsJson = False,
    *,
    chosen: Chosen,
) -> None:
    """Make a collection to annotate, fill it, or change its settings."""
    from store.database import Database
    from store.workbench.collections import overview, prepare_collection
    from ui.workflows.filling import Fill, data_set_supply

    if (data or split) and not data_set:
        raise SortieError("usage", "--data and --split go with --data-set NAME.")
    if data_set and (tables or pairs):
        raise SortieError("usage", "Fill from a data set or from your own files: one at a time.")
    if (chosen or every_sheet) and not (tables or pairs):
        raise SortieError("usage", "The options for reading a table go with your own tables.")
    if every_sheet and (pairs or "sheet" in chosen):
        raise SortieError("usage", "--every-sheet goes with neither --sheet nor --pairs.")
    require_programmes(model)
    choices = Choices.of(chosen)
    files, supply = files_at(tables or []), None
    if data_set:
        supply = data_set_supply(data_set, data, split or "train")
    elif pairs:
        supply = pairs_supply(file_at(pairs), files, pairs.parent, choices)
    elif tables:
        supply = tables_supply(files, per_table, choices, every_sheet)
    if supply:
        supply = supply.sample(limit, seed)
        supply.check()  # a slip of the hand makes no empty collection
    elif test_split or limit is not None:
        raise SortieError("usage", "--test-split and --limit go with tables, --pairs or --data-set.")
    asked = {"overlap": overlap, "ordering": order, "lease_minutes": lease, "blind_share": hidden, "is_open": is_open}
    database = Database()
    collection = prepare_collection(database, name, {k: v for k, v in asked.items() if v is not None}, rename)
    fill = Fill(database, collection.id, model, seed, test_split)
    if supply:
        _fill_with_progress(fill, supply)
    answer = overview(database, collection)
    if as_json:
        print(json.dumps({**answer, "fill": asdict(fill.tally) if supply else None}))
    else:
        say(f"{fill.tally.summary}\n{_line(answer)}" if supply else _line(answer))


def collections(
    as_json: AsJson = False,
    remove: Annotated[str | None, typer.Option(help="Delete this collection for good, with its answers.")] = None,
    yes: Yes = False,
) -> None:
    """List the collections and count their items, or remove one."""
    from store.database import Database
    from store.removal import count_answers, remove_collection
    from store.workbench.collections import all_collections, named_collection, overview

    database = Database.existing()
    if remove is not None:
        gone = named_collection(database, remove)
        confirm(f"This deletes “{gone.name}” and {counted(count_answers(database, gone.id), 'answer')} for good.", yes)
        remove_collection(database, gone.id)
    answers = [overview(database, collection) for collection in all_collections(database)]
    if as_json:
        print(json.dumps({"collections": answers}))
    else:
        say("\n".join(map(_line, answers)) or "There are no collections yet. Make one: sortie collect NAME TABLE...")


def _fill_with_progress(fill: "Fill", supply: Supply) -> None:
    tally = fill.tally
    try:
        with passing_bar("Filling") as advance:
            for _ in fill.steps(supply):
                advance(tally.done, supply.size)
    except KeyboardInterrupt:
        note(f"Stopped. {tally.summary} The same command goes on from here.")
        raise
    finally:
        for message in (*tally.notes, *tally.problems):
            note(message)
    if not tally.added and not tally.already_there:
        raise SortieError("usage", "Nothing could be added.")


def _line(answer: dict[str, Any]) -> str:
    states = ", ".join(f"{count:,} {state}" for state, count in answer["states"].items() if count)
    settings = answer["settings"]
    how = f"overlap {settings['overlap']}, {settings['ordering']} order{'' if settings['is_open'] else ', paused'}"
    return f"{answer['name']}: {states or 'empty'} ({how})"


def agreement(name: Annotated[str, typer.Argument(help="A collection's name.")], as_json: AsJson = False) -> None:
    """How far a collection's annotators agreed, before adjudication."""
    # SQLAlchemy is slow to import, and most commands do without it.
    from store.database import Database
    from store.workbench.answers import load_ledger
    from store.workbench.collections import named_collection
    from ui.workflows.agreement import by_people, by_suggestion, coverage, full_agreement

    database = Database.existing()
    collection = named_collection(database, name)
    found = full_agreement(database, load_ledger(database, collection.id), _note_progress)
    if as_json:
        print(json.dumps({"collection": collection.name, **found.to_json()}))
    elif found.reason:
        say(found.reason)
    else:
        say(f"{coverage(found)} Each figure counts pairs of answers.")
        for group, figures in [*by_suggestion(found).items(), *by_people(found).items()]:
            say(f"\n{group}", "bold")
            say(
                "\n".join(f"  {label:<23}{text}" for label, text in figures.items())
                if figures["Items"] != "0"
                else "  no pairs"
            )


def _note_progress(done: int, total: int) -> None:
    if total > 100 and done % 100 == 0:
        note(f"Comparing behaviour: {done:,} of {total:,} pairs")
