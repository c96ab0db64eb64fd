"""The train command."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from engine import SortieError
from engine.counting import counted
from train import Run, train_run
from train.runs.control import STOPPED, in_turn, stopping_on_signals
from train.runs.failures import cause_of_error
from train.runs.portable.exporting import can_export, export_run, require_new_file
from train.runs.summary import RunSummary
from train.systems.execution import label_run
from ui.cli.bars import bars
from ui.cli.output import note, say
from ui.cli.tables import AsJson
from ui.workflows.run_orders import USUAL_RECIPE, Order, create_run

_STAGES_WITH_A_BAR = ("Labelling", "Training", "Writing candidates", "Training the selector")


def train(
    recipe: Annotated[str, typer.Option(help="A built-in recipe, or a TOML file.")] = USUAL_RECIPE,
    base: Annotated[
        str | None, typer.Option(help="The model to continue. Default: the promoted one, or the recipe's new one.")
    ] = None,
    datasets: Annotated[
        list[str] | None, typer.Option("--dataset", help="A data set to mix in, in place of the recipe's. Repeatable.")
    ] = None,
    data: Annotated[Path | None, typer.Option(help="The folder of data sets. Default: that of `sortie data`.")] = None,
    corrections: Annotated[
        bool | None, typer.Option(help="Learn from the store. Default: yes, but for a new model on data sets.")
    ] = None,
    snapshot: Annotated[Path | None, typer.Option(help="A snapshot folder. Default: a new one of the store.")] = None,
    name: Annotated[str | None, typer.Option(help="The run's name, and so the model's.")] = None,
    steps: Annotated[int | None, typer.Option(help="Exactly this many steps.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: the recipe's.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting of the recipe. Repeatable.")
    ] = None,
    resume: Annotated[str | None, typer.Option(help="Go on with this run, from its last checkpoint.")] = None,
    background: Annotated[bool, typer.Option("--background", help="Put it in the queue, and return.")] = False,
    now: Annotated[bool, typer.Option("--now", help="Do not wait for the runs in the queue.")] = False,
    export: Annotated[Path | None, typer.Option(help="Write a zip file to train elsewhere, and do not train.")] = None,
    as_json: AsJson = False,
) -> None:
    """Continue a model on the saved corrections, or train a new one."""
    order = Order(recipe, base, datasets or None, data, corrections, snapshot, name, steps, seed, changes or ())
    if resume and order != Order():
        raise SortieError("usage", "A run is resumed as it was made. To change its settings, start a new one.")
    if background + now + bool(export) > 1:
        raise SortieError("usage", "Choose one of --background, --now and --export.")
    if export:
        require_new_file(export)
    run = Run.open(resume) if resume else create_run(order, note)
    if export:
        export_with_labels(run, export, as_json)
        return
    if background:
        run.launch()
    elif not run.model.exists():
        note(f"Run {run.name}. If it is interrupted: sortie train --resume {_argument(run)}")
        _train_here(run, now)
    _conclude(RunSummary.of(run), as_json)


def export_with_labels(run: Run, target: Path, as_json: bool) -> None:
    require_new_file(target)
    if not can_export(run) and not run.is_live:
        with _in_the_foreground(run), bars(_STAGES_WITH_A_BAR) as listener:
            label_run(run, listener)
        if not can_export(run):
            _conclude(RunSummary.of(run), as_json)
    export_run(run, target)
    print(json.dumps({"run": run.name, "file": str(target)}) if as_json else target)
    if not run.model.exists():
        note(f"On the other machine: python -m train {target.name}")


def _train_here(run: Run, now: bool) -> None:
    told = None

    def waiting(ahead: int) -> None:
        nonlocal told
        if ahead != told:
            told = ahead
            note(f"Waiting for {counted(ahead, 'run')} in the queue. With --now, a run does not wait.")

    run.require_idle()
    with _in_the_foreground(run), nullcontext(True) if now else in_turn(run, waiting) as has_turn:
        if has_turn:
            with bars(_STAGES_WITH_A_BAR) as listener:
                train_run(run, listener)


@contextmanager
def _in_the_foreground(run: Run) -> Iterator[None]:
    try:
        with suppress(KeyboardInterrupt), stopping_on_signals(run):
            yield
    except SortieError:
        raise
    except Exception as error:
        raise SortieError("run", f"The run failed. {cause_of_error(error)}\nIts log is {run.log}") from error


def _conclude(summary: RunSummary, as_json: bool) -> None:
    run = summary.run
    if as_json:
        print(json.dumps(summary.to_json()))
    elif summary.state == "finished":
        for line in summary.findings:
            say(line)
        page = (
            "Score {} on the Compare page"
            if run.recipe.writes_free_text
            else "Compare and promote {} on the Models page"
        )
        say(f"{page.format(run.name)}, or: sortie describe TABLE --model {_argument(run)}")
    elif summary.is_live:
        say(f"The run {run.name} is {summary.state}. Follow it with: sortie runs show {_argument(run)}")
    if summary.state == "failed":
        raise SortieError("run", f"The run failed. {summary.cause}")
    if summary.state == "stopped":
        note(f"{summary.standing}. Go on with: sortie train --resume {_argument(run)}")
        raise typer.Exit(STOPPED)


def _argument(run: Run) -> str:
    return run.name if run in Run.all() else shlex.quote(str(run.folder))
