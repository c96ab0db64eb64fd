"""Buttons that several pages have: taking back a rejection, and replacing or revoking a link."""

from collections.abc import Callable

import streamlit as st

from store.workbench.rejections import Rejected, undo_rejection
from ui.app.access import open_database, require
from ui.app.elements import reporting


def undo_button(rejected: Rejected) -> None:
    def undo() -> None:
        require("owner")
        with reporting("rejecting"):
            undo_rejection(open_database(), rejected.item_id)

    st.button("Undo the rejection", key=f"unreject-{rejected.item_id}", icon=":material/undo:", on_click=undo)


def link_buttons(
    key: str, has_link: bool, renew: Callable[[], object], revoke: Callable[[], object], *words: str
) -> None:
    """Each asks first. The `words` say what renewing and revoking do."""

    def confirmed(action: Callable[[], object]) -> None:
        # New keys close the question, and let a double click act once.
        st.session_state.link_changes = st.session_state.get("link_changes", 0) + 1
        action()

    key = f"{key}-{st.session_state.get('link_changes', 0)}"
    with st.popover("New link", icon=":material/link:", key=f"renewing-{key}"):
        st.write(words[0])
        st.button("Make a new link", key=f"renew-{key}", type="primary", on_click=confirmed, args=(renew,))
    with st.popover("Revoke", icon=":material/link_off:", key=f"revoking-{key}", disabled=not has_link):
        st.write(words[1])
        st.button("Revoke the link", key=f"revoke-{key}", type="primary", on_click=confirmed, args=(revoke,))
