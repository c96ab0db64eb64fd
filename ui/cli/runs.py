"""The commands that list, follow, cancel, delete, export and import runs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from train import Run
from train.runs.control import cancel
from train.runs.portable.importing import import_run
from train.runs.records import last_lines
from train.runs.summary import RunSummary, summaries
from ui.cli.output import note, say
from ui.cli.tables import AsJson
from ui.cli.training import export_with_labels
from ui.workflows.model_removal import remove_run

Name = Annotated[str, typer.Argument(help="The run's name.")]


def register(cli: typer.Typer) -> None:
    """Adds this module's commands."""
    runs = typer.Typer(help="Training runs and their queue. With no command, lists them.", rich_markup_mode=None)
    runs.callback(invoke_without_command=True)(default)
    commands = {"list": list_runs, "show": show, "cancel": cancel_run, "delete": delete, "export": export}
    for name, command in {**commands, "import": take_in}.items():
        runs.command(name)(command)  # type: ignore[type-var]
    cli.add_typer(runs, name="runs")


def default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_runs(as_json)


def list_runs(as_json: AsJson = False) -> None:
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


def cancel_run(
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


def take_in(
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
