"""Everything that was saved, withdrawn or rejected on the Describe page."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from engine import Description, Table
from store import Correction
from store.workbench.rejections import Rejected, page_rejections
from ui.app import workspace
from ui.app.access import open_database, open_store, require
from ui.app.elements import reporting, show_doubt, show_left_notice, show_quiet, show_strong
from ui.app.navigation import DESCRIBE, TRAIN
from ui.app.shelves import CACHED_FOR
from ui.widgets.buttons import undo_button
from ui.widgets.reasoning import show_badges
from ui.widgets.table_chooser import forget_file
from ui.workflows.training.held_out import kept_as_draft, why_table_is_held

PAGE_SIZE = 20
Listed = TypeVar("Listed")


def reopen(correction: Correction) -> None:
    work.open_table(table_of(correction))
    work.selected = correction.template
    forget_file()
    st.switch_page(DESCRIBE)


def change(action: Callable[..., object], correction: Correction, done: str) -> None:
    """Only if the revision that this page shows is still the latest."""
    with reporting("corrections"):
        action(correction.id, author=require("owner").name, revision=correction.revision)
        st.toast(done, icon=":material/check:")


def table_of(correction: Correction) -> Table:
    return workspace.titled_table(None, correction.table_id, correction.table_title)


@st.cache_resource(max_entries=5 * PAGE_SIZE, ttl=CACHED_FOR, show_spinner=False)
def described(correction: Correction) -> Description:
    return correction.description(table_of(correction))


def one_page(listed: Sequence[Listed], label: str) -> Sequence[Listed]:
    pages = -(-len(listed) // PAGE_SIZE)
    page = st.number_input(f"{label}, of {pages}", 1, pages, width=200) if pages > 1 else 1
    return listed[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]


def show_details(correction: Correction, what: str) -> None:
    lines = [correction.template, *(f"[{name}] = {text}" for name, text in correction.programmes.items())]
    st.code("\n".join(lines), language=None, wrap_lines=True)
    show_quiet(
        f"{correction.table_title or 'Untitled table'} · {what} · {correction.saved_at:%d %b %Y, %H:%M} UTC",
        f"{correction.id}",
    )


def show_standing(correction: Correction) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_strong(correction.text, str(correction.id))
        show_badges(described(correction))
        if st.button("Open", key=f"open-{correction.id}", icon=":material/edit:"):
            reopen(correction)
        st.button(
            "Withdraw",
            key=f"withdraw-{correction.id}-{correction.revision}",
            icon=":material/delete:",
            help="Leave it out of training. It is listed below, and can be restored.",
            on_click=change,
            args=(store.withdraw, correction, "Withdrawn. You can restore it from the list below."),
        )
    if correction.draft_reason:
        show_doubt(kept_as_draft(correction), f"draft-{correction.id}")
    elif held := why_table_is_held(open_database(), table_of(correction)):
        show_doubt(held, f"held-{correction.id}")
    show_details(correction, f"revision {correction.revision}")


def show_withdrawn(correction: Correction) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(correction.text, width="stretch")
        st.button(
            "Restore",
            key=f"restore-{correction.id}-{correction.revision}",
            icon=":material/undo:",
            on_click=change,
            args=(store.restore, correction, "Restored."),
        )
    show_details(correction, "withdrawn")


def show_rejected(rejections: Sequence[Rejected]) -> None:
    st.subheader("Rejected sentences", anchor=False)
    st.caption("A model that is trained on these offers none of them, and avoids the kinds that recur.")
    show_left_notice("rejecting")
    for rejected in one_page(rejections, "Page of rejections"):
        with st.container(border=True, gap="small"):
            with st.container(horizontal=True, vertical_alignment="center"):
                show_strong(rejected.text, f"rejected-{rejected.item_id}")
                undo_button(rejected)
            with st.container(key=f"quiet-rejected-{rejected.item_id}"):
                when = f"{rejected.saved_at:%d %b %Y, %H:%M} UTC"
                st.text(" · ".join([rejected.title or "Untitled table", *rejected.reasons, when]))


require("owner")
work, store = workspace.current(), open_store()
corrections, withdrawn, rejections = store.corrections(), store.withdrawn(), page_rejections(open_database())

st.subheader("Corrections", anchor=False)
with st.container():
    show_left_notice("corrections")
if not corrections and not rejections:
    st.write(f"Nothing is saved{'' if withdrawn else ' yet'}. Open a description, check its programmes, and save it.")
    st.page_link(DESCRIBE, label="Describe a table", icon=":material/table_eye:")
elif rejections or any(not correction.draft_reason for correction in corrections):
    st.page_link(TRAIN, label="Teach the model", icon=":material/model_training:")
for correction in one_page(corrections, "Page"):
    with st.container(border=True, gap="small"):
        show_standing(correction)
if rejections:
    show_rejected(rejections)
if withdrawn:
    st.subheader("Withdrawn", anchor=False)
    st.caption("These do not train. Restoring one brings it back as it was saved.")
    for correction in one_page(withdrawn, "Page of withdrawn"):
        with st.container(border=True, gap="small"):
            show_withdrawn(correction)
