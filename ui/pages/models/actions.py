"""What the Models page's buttons do. Each leaves a notice for the top of the page."""

from collections.abc import Callable

import streamlit as st

from engine import SortieError
from engine.evaluation import curating
from ui.app.access import require
from ui.app.elements import leave_notice, reporting
from ui.widgets.binding import enter, entered, forget
from ui.workflows.training.runs import remove_model

CARDS, COMPARE, SIDE_BY_SIDE, ADD = VIEWS = ("List", "Compare", "Side by side", "Add")


def promote(name: str) -> None:
    _act("Trying the model…", lambda: curating.promote(name).message)


def roll_back(leaving: str | None) -> None:
    _act("Rolling back…", lambda: curating.roll_back(leaving).message)


def remove(name: str) -> None:
    def removing() -> str:
        remove_model(name)
        st.session_state.pop("comparison", None)
        return f"{name} is removed."

    _act("Removing…", removing)


def add() -> None:
    def adding() -> str:
        if not (source := entered("adding-model-source").strip()):
            raise SortieError("usage", "Give a folder, or a model on the hub as hf:OWNER/NAME.")
        name = curating.add_model(source, entered("adding-model-name").strip())
        forget("adding-model-", "models-view")
        return f"{name} is added. Compare it, or promote it."

    _act("Fetching and trying the model…", adding)


def compare_with(first: str, second: str) -> None:
    require("owner")
    for name, value in {"view": COMPARE, "baseline": first, "candidate": second}.items():
        enter(f"models-{name}", value)
    st.session_state.to_compare = "held out"


def _act(waiting: str, action: Callable[[], str]) -> None:
    require("owner")
    with st.spinner(waiting), reporting("models"):
        leave_notice("models", action())
