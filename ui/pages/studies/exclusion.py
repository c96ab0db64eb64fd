"""Leaving a rater out of the results, and taking them back."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from engine import SortieError
from engine.studies.results import Results
from ui.app.notices import show_left_notice
from ui.pages.studies.actions import act
from ui.widgets.binding import entered, forget, kept, kept_form


def show_exclusion(
    found: Results, key: str, exclude: Callable[[str, str], object], restore: Callable[[str], object]
) -> None:
    excluded, form = found.study.excluded, f"exclusion-{key}-"

    def exclude_chosen() -> str:
        rater, reason = entered(f"{form}rater", None), entered(f"{form}reason").strip()
        if rater is None or not reason:
            raise SortieError("study", "Choose a rater and give a reason. The reason goes into the report.")
        exclude(rater, reason)
        forget(form)
        return f"{rater} is excluded. Their ratings are kept, and count in no result."

    def take_back(rater: str) -> str:
        restore(rater)
        return f"{rater} counts again."

    outcome = f"excluding-{key}"
    if counted := [rater.name for rater in found.study.raters if rater.name not in excluded]:
        with kept_form(f"exclusion-{key}", horizontal=True, vertical_alignment="bottom"):
            chosen = kept(f"{form}rater", None, counted)
            st.selectbox("Rater to exclude", counted, index=None, placeholder="Choose", width=240, **chosen)
            st.text_input("Reason, for the report", max_chars=300, width=420, **kept(f"{form}reason"))
            st.button("Exclude", on_click=act, args=(exclude_chosen, outcome))
    show_left_notice(outcome)
    for standing in found.raters:
        if standing.excluded is not None:
            with st.container(horizontal=True, vertical_alignment="center"):
                undo = partial(take_back, standing.rater.name)
                st.button("Undo", key=f"undo-{standing.alias}-{key}", on_click=act, args=(undo, outcome))
                st.text(f"{standing.rater.name} is excluded: {standing.excluded}")
