"""The form for a collection's name and settings."""

from dataclasses import asdict
from typing import Any

import streamlit as st

from store.workbench.collections import LONGEST_NAME, change_collection
from store.workbench.records import MOST_OVERLAP, Collection, Settings
from ui.app.access import require
from ui.app.notices import reporting, show_left_notice
from ui.app.storage import open_database
from ui.widgets.binding import entered, forget, kept, kept_form

_ORDERINGS = {"teaching": "What teaches most", "random": "Random"}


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
