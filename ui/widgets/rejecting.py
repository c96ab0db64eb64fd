"""Rejected sentences, and taking a rejection back."""

from collections.abc import Sequence

import streamlit as st

from store.workbench.rejections import Rejected, undo_rejection
from ui.app.access import open_database, require
from ui.app.elements import reporting, show_left_notice


def show_rejected(rejections: Sequence[Rejected], page_size: int) -> None:
    st.subheader("Rejected sentences", anchor=False)
    st.caption("A model that is trained on these offers none of them, and avoids the kinds that recur.")
    show_left_notice("rejecting")
    pages = -(-len(rejections) // page_size)
    page = st.number_input(f"Page of rejections, of {pages}", 1, pages, width=200) if pages > 1 else 1
    for rejected in rejections[(page - 1) * page_size : page * page_size]:
        with st.container(border=True, gap="small"):
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container(key=f"sentence-rejected-{rejected.item_id}"):
                    st.text(rejected.text)
                undo_button(rejected)
            with st.container(key=f"quiet-rejected-{rejected.item_id}"):
                when = f"{rejected.saved_at:%d %b %Y, %H:%M} UTC"
                st.text(" · ".join([rejected.title or "Untitled table", *rejected.reasons, when]))


def undo_button(rejected: Rejected) -> None:
    def undo() -> None:
        require("owner")
        with reporting("rejecting"):
            undo_rejection(open_database(), rejected.item_id)

    st.button("Undo the rejection", key=f"unreject-{rejected.item_id}", icon=":material/undo:", on_click=undo)
