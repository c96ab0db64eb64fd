"""The train command, and those that list, follow, cancel, delete, export and import runs."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from engine import SortieError
from engine.display import counted
from train import Run, train_run
from train.execution import label_run
from train.runs.control import STOPPED, cancel, in_turn, stopping_on_signals
from train.runs.portable import can_export, export_run, import_run, require_new_file
from train.runs.records import cause_of_error, last_lines
from train.runs.summary import RunSummary, summaries
from ui.cli.output import bars, note, say
from ui.cli.requests import AsJson, Data, add_group
from ui.workflows.training.runs import USUAL_RECIPE, Order, create_run, remove_run

_STAGES_WITH_A_BAR = ("Labelling", "Training", "Writing candidates", "Training the selector")
Name = Annotated[str, typer.Argument(help="The run's name.")]


def train(
    recipe: Annotated[str, typer.Option(help="A built-in recipe, or a TOML file.")] = USUAL_RECIPE,
    base: Annotated[
        str | None, typer.Option(help="The model to continue. Default: the promoted one, or the recipe's new one.")
    ] = None,
    datasets: Annotated[
        list[str] | None, typer.Option("--dataset", help="A data set to mix in, in place of the recipe's. Repeatable.")
    ] = None,
    data: Data = None,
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


def register(cli: typer.Typer) -> None:
    about = "Training runs and their queue. With no command, lists them."
    add_group(cli, "runs", about, list_, show, cancel_, delete, export, import_, default=default)


def default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_(as_json)


def list_(as_json: AsJson = False) -> None:
    """List the runs: the queue in order, and then the rest, latest first."""
    found = summaries()
    if as_json:
        print(json.dumps([summary.to_json() for summary in found]))
        return
    for summary in found:
        name = summary.run.name.ljust(max(len(other.run.name) for other in found))
        say(f"{name}  {summary.state:<8}  {summary.cause or summary.standing}")
    if not found:
        note("There are no runs yet. Start one with: sortie train")


def show(
    name: Name,
    lines: Annotated[int, typer.Option(min=1, help="How many of the log's last lines to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Show how far a run is, its figures, and the end of its log."""
    summary = RunSummary.of(run := Run.open(name))
    log = last_lines(run.log, lines)
    if as_json:
        print(json.dumps({**summary.to_json(), "log": log}))
        return
    say(f"{run.name}: {summary.state}", "bold")
    for line in filter(None, [summary.standing, summary.cause, summary.inputs, *summary.findings]):
        say(line)
    if log:
        say(f"\n{run.log}", "bold")
        say(log)


def cancel_(
    name: Name,
    wait: Annotated[float, typer.Option(min=0, help="Seconds that it has to write a checkpoint.")] = 120,
    force: Annotated[bool, typer.Option("--force", help="Kill it at once. Its last checkpoint stands.")] = False,
) -> None:
    """Stop a run that is queued or running. It can be resumed."""
    if (run := Run.open(name)).state == "running" and not force:
        note(f"Waiting up to {wait:g} seconds for it to stop.")
    if cancel(run, 0 if force else wait):
        note("It was stopped by force.")
    summary = RunSummary.of(run)
    say(f"{summary.standing}." + f" Go on with: sortie train --resume {name}" * (summary.state != "finished"))


def delete(name: Name) -> None:
    """Delete a run with its model, unless that is promoted or an unfinished run starts from it."""
    remove_run(run := Run.open(name))
    say(f"The run {run.name} is deleted.")


def export(name: Name, file: Annotated[Path, typer.Argument(help="A new zip file.")], as_json: AsJson = False) -> None:
    """Write a run as one file, which another machine can train or import."""
    export_with_labels(Run.open(name), file, as_json)


def import_(
    source: Annotated[Path, typer.Argument(help="A run's folder, or a zip file of it.")],
    name: Annotated[str | None, typer.Option(help="Default: the name that it was exported with.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add a run from another machine, finished or half done."""
    summary = RunSummary.of(run := import_run(source, name))
    if as_json:
        print(json.dumps(summary.to_json()))
        return
    is_finished = summary.state == "finished"
    onward = (
        "Compare and promote it on the Models page." if is_finished else f"Go on with: sortie train --resume {run.name}"
    )
    say(f"Imported {run.name}. {summary.standing}. {onward}")
