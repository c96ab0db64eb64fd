"""What the Studies page's buttons share."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import streamlit as st

from store.studies.records import Study
from ui.app.access import open_database, require
from ui.app.elements import leave_notice, reporting, show_doubt

# In the address, so that a reload keeps the study. "study" is taken by raters' links.
CHOSEN = "id"
Result = TypeVar("Result")


def choose(study_id: object) -> None:
    st.query_params[CHOSEN] = str(study_id or "new")


def attempt(action: Callable[..., Result], study: Study, *arguments: object) -> Result | None:
    """Calls a store function for the owner. A refusal is shown at the top of the page."""
    require("owner")
    with reporting("study"):
        return action(open_database(), study.id, *arguments)
    return None


def act(action: Callable[[], str], place: str) -> None:
    """For a button among the results, whose message is shown beside it."""
    require("owner")
    with reporting(place):
        leave_notice(place, action())


def show_notes(notes: Iterable[str], key: str) -> None:
    if text := "\n".join(notes):
        show_doubt(text, key)
