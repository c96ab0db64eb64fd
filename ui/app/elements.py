"""Messages and browser components, in which a person's text stays text.

`st.error` would read it as Markdown, and fetch its images.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v2 import component

from engine import Description, SortieError
from engine.text.template import Template

BROWSER = Path(__file__).with_name("browser")
_LONGEST_TEXT = 300
_SHARED = Path(__file__).parents[1] / "widgets" / "browser"


def show_error(message: str, key: str) -> None:
    st.container(key=f"error-{key}").text(message)


def show_note(message: str, key: str) -> None:
    st.container(key=f"note-{key}").text(message)


def show_doubt(message: str, key: str) -> None:
    st.container(key=f"doubt-{key}").text(message)


def show_quiet(text: str, key: str, **layout: Any) -> None:
    st.container(key=f"quiet-{key}", **layout).text(text)


def show_strong(text: str, key: str, **layout: Any) -> None:
    st.container(key=f"sentence-{key}", **layout).text(text)


def leave_notice(place: str, message: str, show: Callable[[str, str], None] = show_note) -> None:
    """A callback cannot draw, so its message waits for `show_left_notice`."""
    st.session_state[f"notice {place}"] = show, message


@contextmanager
def reporting(place: str, opening: str = "") -> Iterator[None]:
    """In a callback, a refusal ends the block and is left as a notice."""
    try:
        yield
    except SortieError as error:
        leave_notice(place, opening + error.message, show_error)


def show_left_notice(place: str) -> None:
    if left := st.session_state.pop(f"notice {place}", None):
        show, message = left
        show(message, place)


def mount(name: str, *files: str | Path, **arguments: Any) -> None:
    """`name` is also its key in the session state. A file that is only named is one of the widgets' own."""
    files = ("shared.css", "shared.js", *["grid.css"] * ("grid.js" in files), *files)
    component(f"sortie_{name}", css=_source(files, ".css"), js=_source(files, ".js"))(key=name, **arguments)


@cache
def _source(names: tuple[str | Path, ...], suffix: str) -> str:
    paths = (_SHARED / name for name in names if Path(name).suffix == suffix)
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def pieces(description: Description) -> list[dict[str, Any]]:
    places = {slot.name: at for at, slot in enumerate(description.slots)}
    filled = {slot.name for slot in description.slots if slot.outcome}
    return [
        {"text": text, "slot": name, "colour": places.get(name or ""), "value": cut(value) if name in filled else None}
        for (text, name), (value, _) in zip(Template(description.template).pieces(), description.pieces(), strict=True)
    ]


def cut(text: str, most: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= most else text[:most] + "…"
