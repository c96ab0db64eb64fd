"""Ties a widget to a value that outlives it: a field of the workspace, or an entry of the tab's unsent input."""

import json
from collections.abc import Callable, Collection
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui.app.unsent import shelve_file, shelved_file, unsent
from ui.app.workspace import Workspace

_KEPT = "kept-"


def tied(key: str, value: object, change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and passes on what a person makes of it."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        # A browser that has yet to hear that the widget is gone still sends its value, which Streamlit takes for new.
        nonlocal value
        if st.session_state[key] != value:
            value = st.session_state[key]
            change(value)

    return {"key": key, "on_change": changed}


def bound(work: Workspace, name: str, then: Callable[[], None] = lambda: None) -> dict[str, Any]:
    """Arguments for the widget of one field of the workspace."""

    def change(value: object) -> None:
        setattr(work, name, value)
        then()

    return tied(f"field-{name}", getattr(work, name), change)


def kept(
    name: str, default: object = "", among: Collection[Any] | None = None, then: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    """Arguments for a widget whose value is kept until `forget`. While untouched it follows `default`.

    `among` is a list's options or a number's range, which may have changed since the value was kept.
    """
    key = _KEPT + name
    _sent().pop(key, None)
    value = recalled(name, default, among)

    def change(given: object) -> None:
        # A button's callback may have run first, and sent this very value.
        if _sent().get(key) != [given]:
            unsent().put(key, None if given == default else [given])
            then()

    return tied(key, value, change)


def recalled(name: str, default: Any = "", among: Collection[Any] | None = None) -> Any:
    """What `kept` shows."""
    (value,) = unsent().get(_KEPT + name, [default])
    if among is None or value is None:
        return value
    if isinstance(among, range):
        return value if value in among else default
    options = {json.dumps(option): option for option in among}  # JSON has made lists of tuples
    if isinstance(default, list):
        return [options[text] for text in map(json.dumps, value) if text in options]
    return options.get(json.dumps(value), default)


def entered(name: str, default: Any = "") -> Any:
    """A kept widget's value in a callback, whose click may have come together with the last keystrokes."""
    return st.session_state.get(_KEPT + name, recalled(name, default))


def enter(name: str, value: object) -> None:
    """Fills a kept widget as a person would. Call it before the widget is drawn."""
    _note_sent(_KEPT + name)
    unsent().put(_KEPT + name, [value])


def forget(*prefixes: str) -> None:
    """Puts the kept widgets whose names begin so back to their defaults, as when their form has been sent."""
    keys = tuple(_KEPT + prefix for prefix in prefixes)
    for key in [key for key in st.session_state if isinstance(key, str) and key.startswith(keys)]:
        _note_sent(key)
    unsent().forget(*keys)


def keep_in_tab_only(prefix: str) -> None:
    """For a sent form that goes on showing its values, to be sent again with a change. A new tab has the defaults."""
    unsent().unstore(_KEPT + prefix)


def _note_sent(key: str) -> None:
    if key in st.session_state:
        _sent()[key] = [st.session_state[key]]


def _sent() -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = st.session_state.setdefault("sent_values", {})
    return found


def kept_form(name: str, **layout: Any) -> DeltaGenerator:
    """In place of `st.form`, whose boxes tell the server nothing until sent. Enter presses its first button."""
    return st.container(key=f"form-{name}", **layout)


def kept_files(
    label: str, name: str, many: bool = False, then: Callable[[], None] = lambda: None, **options: Any
) -> list[tuple[str, bytes]]:
    """An uploader, and the names and contents of its files. It cannot be refilled, so kept files are listed below."""
    entry = _KEPT + name
    # Streamlit empties an uploader only by giving it a new key.
    rounds: dict[str, int] = st.session_state.setdefault("upload_rounds", {})
    if _sent().pop(f"{entry}-{rounds.get(name, 0)}", None):
        rounds[name] = rounds.get(name, 0) + 1
    key = f"{entry}-{rounds.get(name, 0)}"

    def changed() -> None:
        unsent().put(entry, [(title, shelve_file(content)) for title, content in _uploaded(key)] or None)
        then()

    with st.container(key=name):
        st.file_uploader(label, accept_multiple_files=many, key=key, on_change=changed, **options)
    files = entered_files(name)
    if (earlier := unsent().get(entry)) and not _uploaded(key):
        with st.container(horizontal=True, vertical_alignment="center", key=f"quiet-{entry}"):
            names = ", ".join(title for title, _ in earlier)
            st.text(f"Given earlier: {names}" if files else f"No longer held, so give again: {names}")
            st.button("Remove", key=f"remove-{entry}", type="tertiary", on_click=unsent().put, args=(entry, None))
    return files


def entered_files(name: str) -> list[tuple[str, bytes]]:
    """What `kept_files` gives, for a callback. All the files or none, so that nothing is done with a part of them."""
    if files := _uploaded(f"{_KEPT}{name}-{st.session_state.get('upload_rounds', {}).get(name, 0)}"):
        return files
    earlier = [(title, shelved_file(key)) for title, key in unsent().get(_KEPT + name, [])]
    files = [(title, content) for title, content in earlier if content is not None]
    return files if len(files) == len(earlier) else []


def _uploaded(key: str) -> list[tuple[str, bytes]]:
    given = st.session_state.get(key) or []
    return [(file.name, file.getvalue()) for file in (given if isinstance(given, list) else [given]) if file]
