"""Starting the app."""

import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from engine import SortieError
from ui.app.serving import DEMO, NO_PASSWORD, SHARED, STREAMLIT_OPTIONS, is_demo, is_shared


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
    from store.people.owner import has_password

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
