"""The command, which starts the app by default, and the one place where bad input becomes a message and exit code 2."""

import atexit
import gc
import io
import os
import signal
import socket
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from engine import SortieError
from train.runs.control import handling_signals
from ui.app.serving import DEMO, NO_PASSWORD, SHARED, STREAMLIT_OPTIONS, is_demo, is_shared
from ui.cli import data, models, runs, scoring, store, studies, tables, workbench
from ui.cli.output import explain


def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    shared: Annotated[bool, typer.Option("--shared", help="Ask for logins, as behind a proxy or a tunnel.")] = False,
    demo: Annotated[bool, typer.Option("--demo", help="For the public: Describe and Check, and no store.")] = False,
) -> None:
    """Start the app."""
    if shared and demo:
        raise SortieError("usage", "A demo is open to all, and a shared app asks for logins. Choose one.")
    # The pages run in this process, and read the same variables under `streamlit run`.
    os.environ.update({variable: "1" for variable, is_asked in ((SHARED, shared), (DEMO, demo)) if is_asked})
    if not is_demo():
        _check_store(host)
    if port is not None:
        _check_free(host, port)
    from streamlit.web import cli as streamlit_cli

    has_screen = sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    # A wheel has no config.toml, so the options go as flags.
    options = STREAMLIT_OPTIONS | {"server.address": host, "server.headless": not (browser and has_screen)}
    options |= {"server.port": port} if port else {}
    flags = [f"--{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in options.items()]
    streamlit_cli.main(["run", str(Path(__file__).parents[2] / "streamlit_app.py"), *flags], prog_name="sortie")


def _check_store(host: str) -> None:
    """A broken store is better reported here than on a page."""
    from store.database import Database
    from store.people import has_password

    database = Database()
    is_protected = has_password(database)
    database.close()
    if is_shared(host) and not is_protected:
        raise SortieError("access", NO_PASSWORD)


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise SortieError("app", f"The app cannot listen on {host}, port {port}: {error.strerror}") from error


cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


for command in (app, tables.read, tables.run, tables.describe, tables.check, tables.label, runs.train):
    cli.command()(command)
for module in (runs, models, workbench, data, store, studies, scoring):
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
        app()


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
