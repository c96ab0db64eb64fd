"""Messages that may quote a person's text. `st.error` would read it as Markdown, and fetch its images."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from engine import SortieError


def show_error(message: str, key: str) -> None:
    with st.container(key=f"error-{key}"):
        st.text(message)


def show_note(message: str, key: str) -> None:
    with st.container(key=f"note-{key}"):
        st.text(message)


def show_doubt(message: str, key: str) -> None:
    with st.container(key=f"doubt-{key}"):
        st.text(message)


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
