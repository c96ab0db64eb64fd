"""The commands, and the one place where bad input becomes a message and exit code 2."""

import atexit
import gc
import io
import os
import signal
import sys
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from engine import SortieError
from train.runs.control import handling_signals
from ui.cli import launcher, studies, tables
from ui.cli.output import explain
from ui.cli.store import people, transfer, workbench
from ui.cli.training import data, models, runs, scoring

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (launcher.app, tables.read, tables.run, tables.describe, tables.check, tables.label, runs.train):
    cli.command()(command)
for module in (runs, models, workbench, data, transfer, people, studies, scoring):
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
        # Ending as on Ctrl-C closes the store and removes what was half written.
        with handling_signals(lambda number: signal.default_int_handler(number, None)):
            try:
                cli(prog_name="sortie")
            finally:
                sys.stdout.flush()
    except SortieError as error:
        _fail(error)
    except OSError as error:
        _drop_output()
        if isinstance(error, BrokenPipeError):  # whoever was reading has had enough
            sys.exit(1)
        place = f"Cannot use {error.filename}" if error.filename else "A write failed"
        _fail(SortieError("system", f"{place}: {error.strerror or error}."))


def _fail(error: SortieError) -> NoReturn:
    print(explain(error), file=sys.stderr)
    sys.exit(2)


def _drop_output() -> None:
    """Python would try once more to write it at exit, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
