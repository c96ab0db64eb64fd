"""Making a collection on the Collections page."""

import streamlit as st

from store.workbench.collections import LONGEST_NAME, create_collection
from store.workbench.preparing import prepare_collection
from ui.app.access import require
from ui.app.notices import reporting, show_left_notice
from ui.app.storage import open_database
from ui.widgets.binding import entered, forget, kept, kept_form
from ui.workflows.filling.files import PER_TABLE, examples_supply
from ui.workflows.filling.fill import Fill, start_fill

_NAME = "new-collection"


def show_first_collection() -> None:
    st.write(
        "A collection is a queue of sentences about tables. Each arrives with suggested programmes, "
        "which you or your annotators accept or correct. What is saved teaches the model."
    )
    examples, own = st.columns(2, border=True)
    with examples:
        st.markdown("**Try it**")
        st.caption(f"The model writes {PER_TABLE} sentences about each example table, with some of its mistakes.")
        st.button("Start with the example tables", type="primary", on_click=_start_with_examples)
    with own:
        st.markdown("**Use your own tables or sentences**")
        _show_naming()


def show_new_collection(count: int) -> None:
    """A new `count` closes it."""
    with st.popover("New collection", icon=":material/add:", key=f"new-{count}"):
        _show_naming()


def _show_naming() -> None:
    with kept_form("naming"):
        st.text_input("Name of the new collection", max_chars=LONGEST_NAME, autocomplete="off", **kept(_NAME))
        st.button("Create", on_click=_create)
    show_left_notice("naming")


def _create() -> None:
    require("owner")
    with reporting("naming"):
        st.query_params["collection"] = str(create_collection(open_database(), entered(_NAME)).id)
        forget(_NAME)


def _start_with_examples() -> None:
    require("owner")
    database = open_database()
    start_fill(Fill(database, prepare_collection(database, "Examples").id), lambda: examples_supply(PER_TABLE))
