"""Removing wrongly added items from a collection, or the collection itself."""

from collections.abc import Callable

import streamlit as st

from engine import SortieError
from engine.counting import counted
from store.removal import count_answers, remove_collection, remove_items
from store.workbench.collections import count_states
from store.workbench.items import filter_options, find_items
from store.workbench.records import Collection, View
from ui.app.access import require
from ui.app.notices import leave_notice, show_error
from ui.app.storage import open_database
from ui.workflows.filling.fill import latest_fill

_MOST_LISTED = 1000
_FOR_GOOD = "for good, with the tables that nothing else uses. Earlier backups and exports keep their copies."


def show_removing(collection: Collection) -> None:
    has_items = bool(count_states(open_database(), collection.id))
    with st.container(horizontal=True):
        if st.button("Remove items…", icon=":material/playlist_remove:", disabled=not has_items):
            _ask_for_items(collection)
        if st.button("Remove the collection…", icon=":material/delete:"):
            _ask_for_collection(collection)


@st.dialog("Remove items", width="large")
def _ask_for_items(collection: Collection) -> None:
    require("owner")
    database = open_database()
    with st.container(horizontal=True):
        words = st.text_input("Words in the sentence or title", max_chars=200)
        sources = filter_options(database, collection.id)["source"]
        source = st.selectbox("Added from", sources, index=None, placeholder="Anywhere")
    found, count = find_items(database, collection.id, View(words=words, source=source or ""), most=_MOST_LISTED)
    ids = [item.id for item in found]
    listed = st.dataframe(
        [
            {"Sentence": item.suggestion.sentence, "Table": item.title, "Added from": item.source, "State": item.state}
            for item in found
        ],
        height=300,
        on_select="rerun",
        # A selection is of places in the list, so it must not outlive the list.
        key=f"removable-{hash(tuple(ids))}",
    )
    more = f"The first {len(found):,} of {count:,} are listed. " * (count > len(found))
    chosen = [ids[at] for at in listed.selection.rows]
    if not chosen:
        st.caption(f"{more}Tick the items to remove." if found else "No item matches.")
        return
    items, answers = counted(len(chosen), "item"), counted(count_answers(database, collection.id, chosen), "answer")
    st.text(f"This deletes {items} and {answers} {_FOR_GOOD}")
    _confirm(f"Remove {items}", lambda: f"Removed {counted(remove_items(database, collection.id, chosen), 'item')}.")


@st.dialog("Remove the collection")
def _ask_for_collection(collection: Collection) -> None:
    require("owner")
    database = open_database()

    def remove() -> str:
        if job := latest_fill(database, collection.id):
            job.is_stopped = True
        remove_collection(database, collection.id)
        return f"Removed “{collection.name}”."

    items = counted(count_states(database, collection.id).total(), "item")
    answers = counted(count_answers(database, collection.id), "answer")
    st.text(f"This deletes “{collection.name}”, its {items} and {answers} {_FOR_GOOD}")
    _confirm("Remove for good", remove)


def _confirm(label: str, remove: Callable[[], str]) -> None:
    if st.button(label, type="primary"):
        try:
            with st.spinner("Removing…"):
                leave_notice("removed", remove())
        except SortieError as error:
            show_error(error.message, "removing")
        else:
            st.rerun()
