"""Making a collection, setting how its items are handed out, and removing it or some of them."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import streamlit as st

from engine import SortieError
from engine.display import counted
from store.removal import count_answers, remove_collection, remove_items
from store.workbench.collections import (
    LONGEST_NAME,
    change_collection,
    count_states,
    create_collection,
    filter_options,
    find_items,
    prepare_collection,
)
from store.workbench.records import MOST_OVERLAP, Collection, Settings, View
from store.workbench.rejections import worked_collections
from ui.app.access import open_database, require
from ui.app.elements import leave_notice, reporting, show_error, show_left_notice
from ui.pages.collections.filling import show_fill_forms, show_progress
from ui.widgets.binding import entered, forget, kept, kept_form
from ui.widgets.choosers import choose_collection
from ui.workflows.filling import Fill, latest_fill, start_fill
from ui.workflows.supply import PER_TABLE, examples_supply

_NAME = "new-collection"
_ORDERINGS = {"teaching": "What teaches most", "random": "Random"}
_MOST_LISTED = 1000
_FOR_GOOD = "for good, with the tables that nothing else uses. Earlier backups and exports keep their copies."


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


def show_settings(collection: Collection) -> None:
    now, prefix = collection.settings, f"settings-{collection.id}-"
    shown = {"name": collection.name, "lease_minutes": float(now.lease_minutes), "blind_share": 100.0 * now.blind_share}
    stored = asdict(now) | shown

    def own(name: str) -> dict[str, Any]:
        return kept(prefix + name, stored[name])

    def save() -> None:
        require("owner")
        typed: dict[str, Any] = {name: entered(prefix + name, value) for name, value in stored.items()}
        name, typed["blind_share"] = typed.pop("name"), typed["blind_share"] / 100
        with reporting("settings", "Not saved. "):
            change_collection(open_database(), collection.id, Settings(**typed), name)
            forget(prefix)
            st.toast("The settings are saved.", icon=":material/check:")

    with kept_form("settings", border=True):
        st.markdown("**Settings**")
        st.text_input("Name", max_chars=LONGEST_NAME, autocomplete="off", **own("name"))
        with st.container(gap="xxsmall"):
            st.number_input("Overlap", 1, MOST_OVERLAP, **own("overlap"))
            st.caption("How many people answer each item. With 2 or more, Review measures their agreement.")
        with st.container(gap="xxsmall"):
            st.radio("Order", list(_ORDERINGS), format_func=_ORDERINGS.__getitem__, horizontal=True, **own("ordering"))
            st.caption("Failed, disputable and unsure suggestions first, or else a fair sample.")
        with st.container(gap="xxsmall"):
            st.number_input("Lease, in minutes", step=5.0, format="%g", **own("lease_minutes"))
            st.caption("An item that someone leaves untouched for this long goes back to the queue.")
        with st.container(gap="xxsmall"):
            st.number_input("Hidden suggestions, in %", 0.0, 100.0, step=5.0, format="%g", **own("blind_share"))
            st.caption("These items come with no programmes, since people who see one suggestion agree too easily.")
        with st.container(gap="xxsmall"):
            st.toggle("Hand out items", **own("is_open"))
            st.caption("Turn it off to pause the collection. Saved answers stay.")
        show_left_notice("settings")
        st.button("Save settings", on_click=save)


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


require("owner")
st.subheader("Collections", anchor=False)
show_left_notice("removed")
collections = worked_collections(open_database())
if not collections:
    show_first_collection()
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    collection = choose_collection(collections)
    show_new_collection(len(collections))
show_progress(collection)
filling, settings = st.columns([3, 2])
with filling, st.container(border=True):
    show_fill_forms(collection)
with settings:
    show_settings(collection)
    show_removing(collection)
