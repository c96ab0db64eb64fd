"""What the Train page's buttons do."""

from collections.abc import Callable
from io import BytesIO

import streamlit as st

from engine import SortieError
from train import Run
from train.runs.control import cancel
from train.runs.portable import write_export
from ui.app.access import require
from ui.app.elements import show_error, show_note


def attempt(place: str, action: Callable[[], object]) -> None:
    """For a callback. A refusal, or any text that `action` returns, is shown at `place` until the next action."""
    require("owner")
    try:
        outcome = action()
        st.session_state.training_notice = (place, show_note, outcome) if isinstance(outcome, str) else None
    except SortieError as error:
        st.session_state.training_notice = (place, show_error, error.message)


def show_notice(place: str) -> None:
    if (notice := st.session_state.get("training_notice")) and notice[0] == place:
        notice[1](notice[2], f"training-{place}")


def leave(going: Callable[[], None]) -> None:
    """For a callback, which cannot switch pages. A button's own value is lost if a run has just ended."""
    st.session_state.training_departure = going


def leave_if_asked() -> None:
    if going := st.session_state.pop("training_departure", None):
        going()


def resume(run: Run, labels_only: bool = False) -> None:
    try:
        run.launch(labels_only)
    except SortieError:
        if not run.is_live:  # or else it was a double click
            raise


def stop(run: Run, patience: float | None) -> None:
    try:
        cancel(run, patience)
    except SortieError:
        if run.is_live:  # or else it has just ended
            raise


def exported(run: Run) -> BytesIO:
    write_export(run, file := BytesIO())
    return file
