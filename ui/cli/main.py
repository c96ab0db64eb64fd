"""The commands, and the one place where bad input becomes a message and exit code 2."""

import atexit
import gc
import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from engine import SortieError
from ui.cli import (
    collecting,
    data,
    kappa,
    launcher,
    models,
    people,
    reviewing,
    runs,
    scoring,
    studies,
    tables,
    training,
    transfer,
)
from ui.cli.output import explain

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (launcher.app, tables.read, tables.run, tables.describe, tables.check, tables.label, training.train):
    cli.command()(command)
for module in (runs, models, collecting, data, reviewing, transfer, people, studies, kappa, scoring):
    module.register(cli)


@cli.callback(invoke_without_command=True)
def default(
    context: typer.Context, show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Sentences about a table, with every name and number computed. With no command, starts the app."""
    if show_version:
        print(version("sortie-studio"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        launcher.app()


def main() -> None:
    # Searching torch's objects for cycles, while they are imported and again at exit, takes a sixth of a command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a cell's characters
    try:
        cli(prog_name="sortie")
    except SortieError as error:
        print(explain(error), file=sys.stderr)
        sys.exit(2)
