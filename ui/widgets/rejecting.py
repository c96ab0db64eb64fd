"""Rejecting a sentence that was offered, and taking that back."""

from collections.abc import Callable, Sequence

import streamlit as st

from engine import SortieError, Table
from engine.annotating.annotation import REASONS_ON_SIGHT
from store.rejecting import page_rejections, reject_sentence, undo_rejection
from store.rejections import Rejected
from ui.app.access import require
from ui.app.notices import show_error
from ui.app.serving import is_demo
from ui.app.storage import open_database
from ui.app.workspace import Workspace
from ui.workflows.entries import Entry


def rejected_sentences(table: Table) -> dict[str, Rejected]:
    """By their text."""
    return {} if is_demo() else {found.text: found for found in page_rejections(open_database(), table.digest)}


def show_rejecting(entry: Entry, rejected: Rejected | None, work: Workspace) -> None:
    """For the open sentence. One that a person typed, edited or saved is theirs, and no offer to turn down."""
    if rejected:
        _undo_button(rejected)
    elif entry.suggestion and entry.saved is None and not entry.is_edited and not work.asked_template:
        with st.popover("Reject this sentence", icon=":material/thumb_down:", key=f"reject-{entry.key}"):
            st.caption("Why? Training then leaves it out, and learns to avoid the kinds that you often reject.")
            for at, reason in enumerate(REASONS_ON_SIGHT):
                asked = (entry, reason, work)
                st.button(reason, key=f"reason-{entry.key}-{at}", on_click=_reject, args=asked, width="stretch")
    _show_error()


def show_rejected(rejections: Sequence[Rejected], page_size: int) -> None:
    st.subheader("Rejected sentences", anchor=False)
    st.caption("A model that is trained on these offers none of them, and avoids the kinds that recur.")
    _show_error()
    pages = -(-len(rejections) // page_size)
    page = st.number_input(f"Page of rejections, of {pages}", 1, pages, width=200) if pages > 1 else 1
    for rejected in rejections[(page - 1) * page_size : page * page_size]:
        with st.container(border=True, gap="small"):
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container(key=f"sentence-rejected-{rejected.item_id}"):
                    st.text(rejected.text)
                _undo_button(rejected)
            with st.container(key=f"quiet-rejected-{rejected.item_id}"):
                when = f"{rejected.saved_at:%d %b %Y, %H:%M} UTC"
                st.text(" · ".join([rejected.title or "Untitled table", *rejected.reasons, when]))


def _undo_button(rejected: Rejected) -> None:
    def undo() -> None:
        _attempt(lambda: undo_rejection(open_database(), rejected.item_id))

    st.button("Undo the rejection", key=f"unreject-{rejected.item_id}", icon=":material/undo:", on_click=undo)


def _show_error() -> None:
    if message := st.session_state.pop("rejecting_error", None):
        show_error(message, "rejecting")


def _reject(entry: Entry, reason: str, work: Workspace) -> None:
    table, description = entry.origin.table, entry.shown
    work.selected = description.template
    _attempt(lambda: reject_sentence(open_database(), table, description, reason))


def _attempt(change: Callable[[], None]) -> None:
    require("owner")
    try:
        change()
    except SortieError as error:
        st.session_state.rejecting_error = error.message
