"""Starting the app."""

import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from engine import SortieError
from ui.settings import STREAMLIT_OPTIONS


def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Start the app."""
    from streamlit.web import cli as streamlit_cli

    from store import Store

    Store().close()  # a broken store is better reported here than on a page
    if port is not None:
        _check_free(host, port)
    if host not in ("127.0.0.1", "localhost", "::1"):
        print(f"Sortie has no login: anyone who can reach {host} can read and change the store.", file=sys.stderr)
    has_screen = sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    # A wheel has no config.toml, so the options go as flags.
    options = STREAMLIT_OPTIONS | {"server.address": host, "server.headless": not (browser and has_screen)}
    options |= {"server.port": port} if port else {}
    flags = [f"--{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in options.items()]
    streamlit_cli.main(["run", str(Path(__file__).parents[2] / "streamlit_app.py"), *flags], prog_name="sortie")


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise SortieError("app", f"The app cannot listen on {host}, port {port}: {error.strerror}") from error
