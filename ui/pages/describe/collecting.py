"""Sending sentences from the Describe page to a collection."""

from collections.abc import Sequence

import streamlit as st

from engine import Description, Table
from store.rejecting import worked_collections
from store.workbench.collections import LONGEST_NAME
from ui.app.access import require
from ui.app.navigation import ANNOTATE
from ui.app.notices import reporting, show_left_notice, show_note
from ui.app.storage import open_database
from ui.widgets.binding import enter, entered, forget, kept
from ui.workflows.filling.described import add_descriptions


def show_collecting(table: Table, chosen: Description, listed: Sequence[Description]) -> None:
    """Only for the owner."""
    state, names = st.session_state, [collection.name for collection in worked_collections(open_database())]
    options = [*names, ""]
    first = options[0]

    def add(descriptions: Sequence[Description]) -> None:
        require("owner")
        # The click may arrive together with the name's last keystrokes.
        name = (entered("collect-in", first) if names else "") or entered("collect-name")
        with reporting("collecting"):
            state.collected = add_descriptions(open_database(), name, table, descriptions)
            enter("collect-in", state.collected.collection.name)
            forget("collect-name")

    with st.popover("Add to a collection", icon=":material/inventory_2:", help="Queue sentences to be annotated."):
        if not names or not st.selectbox(
            "Collection", options, format_func=_label, **kept("collect-in", first, options)
        ):
            st.text_input(
                "Name of the new collection", max_chars=LONGEST_NAME, autocomplete="off", **kept("collect-name")
            )
        with st.container(horizontal=True):
            st.button("Add the open sentence", type="primary", on_click=add, args=([chosen],))
            if len(listed) > 1:
                st.button(f"Add all {len(listed)}", on_click=add, args=(listed,))
        show_left_notice("collecting")
        if collected := state.pop("collected", None):
            show_note(collected.tally.summary, "collected")
            there = {"collection": str(collected.collection.id)}
            st.page_link(ANNOTATE, label="Annotate", icon=":material/edit_square:", query_params=there)


def _label(name: str) -> str:
    return name or "New collection…"
