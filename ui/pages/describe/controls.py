"""Asking for sentences, and sending them to a file or a collection."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from engine import LOGIC_TYPES, Description, Table
from store.workbench.collections import LONGEST_NAME
from store.workbench.rejections import worked_collections
from ui.app.access import open_database, require
from ui.app.elements import reporting, show_left_notice, show_note
from ui.app.navigation import ANNOTATE
from ui.app.state.workspace import Workspace
from ui.widgets.binding import bound, enter, entered, forget, kept
from ui.widgets.choosers import show_model_choice
from ui.workflows.filling.fill import add_descriptions
from ui.workflows.sentences.describing import logic_label
from ui.workflows.sentences.summaries import as_html, as_markdown
from ui.workflows.sentences.verdicts import as_text


def show_options(work: Workspace) -> None:
    # Option labels are plain text, unlike other labels.
    names = [column.name for column in work.table.columns]
    st.multiselect("Columns to speak of", names, placeholder="All", **bound(work, "columns"))
    st.selectbox(
        "Kind of sentence",
        LOGIC_TYPES,
        index=None,
        format_func=logic_label,
        placeholder="Any",
        **bound(work, "logic", then=lambda: work.ask(logic=work.logic)),
    )
    st.text_area(
        "Your own template",
        placeholder="[ENT] has the highest …",
        help="Write [ENT] wherever a name or a number belongs. Without a template, the model writes its own.",
        height=90,
        **bound(work, "template", then=lambda: work.ask(template=True)),
    )
    with st.container(horizontal=True):
        st.button("Fill it in", width="stretch", on_click=work.ask, kwargs={"template": True})
        st.button("Clear", width="stretch", disabled=not work.template, on_click=setattr, args=(work, "template", ""))
    show_model_choice(work)


def show_asked(work: Workspace) -> None:
    """What narrows the list, and the way back. The sidebar may be folded away, so this stands on the page."""
    if work.like:
        asked = f"More like: {work.like}"
    elif work.logic:
        asked = f"Only this kind: {logic_label(work.logic)}"
    elif work.asked_template:
        asked = "Your own template, filled in"
    else:
        return
    with st.container(key="note-asked", horizontal=True, vertical_alignment="center"):
        st.text(asked, width="stretch")
        st.button("Back to all sentences", icon=":material/arrow_back:", type="tertiary", on_click=work.ask)


def show_downloads(table: Table, descriptions: Sequence[Description]) -> None:
    """Each file is made when it is asked for."""
    files = (
        ("Web page, with charts", partial(as_html, table), "summary.html", "text/html"),
        ("Markdown", partial(as_markdown, table), "summary.md", "text/markdown"),
        ("Text", as_text, "sentences.txt", "text/plain"),
    )
    with st.popover("Download", icon=":material/download:"):
        for label, write, name, kind in files:
            st.download_button(label, partial(write, descriptions), name, kind, on_click="ignore", width="stretch")
        st.caption("Any sentence that is not verified is marked.")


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
