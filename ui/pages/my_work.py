"""What one person has answered, skipped or left unfinished, to search and reopen."""

from functools import partial

import streamlit as st

from engine.display import counted
from store.workbench.queue import own_work
from store.workbench.records import Assignment
from store.workbench.rejections import worked_collections
from ui.app.access import open_database, require
from ui.app.elements import show_doubt, show_note, show_quiet, show_strong
from ui.app.navigation import ANNOTATE
from ui.widgets.binding import forget, kept, recalled
from ui.widgets.choosers import choose_collection

PAGE_SIZE = 15
SHOWN = {
    "": "All",
    "gold": "Gold",
    "draft": "Drafts",
    "rejected": "Rejected",
    "inexpressible": "Cannot be expressed",
    "skipped": "Skipped",
    "unsaved": "Unsaved edits",
}
BADGES = {
    "gold": ":green-badge[gold]",
    "draft": ":orange-badge[draft]",
    "rejected": ":red-badge[rejected]",
    "inexpressible": ":gray-badge[cannot be expressed]",
    "withdrawn": ":gray-badge[undone]",
}


def show_work(work: Assignment) -> None:
    item, answer = work.item, work.answer
    badges = [BADGES[answer.verdict]] if answer else []
    badges += [":gray-badge[skipped]"] * (work.hold == "skipped") + [":blue-badge[unsaved edits]"] * bool(work.edits)
    with st.container(border=True, gap="small"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_strong(answer.text if answer else item.suggestion.sentence, str(item.id))
            st.markdown(" ".join(badges), width="content")
            if st.button("Open", key=f"open-{item.id}", icon=":material/edit:"):
                st.switch_page(ANNOTATE, query_params={"item": str(item.id)})
        details = [item.title or "Untitled table"]
        if answer and answer.verdict not in ("rejected", "inexpressible"):
            annotation = answer.annotation
            lines = [f"[{name}] = {annotation.programmes[name]}" for name in annotation.order]
            st.code("\n".join(filter(None, [annotation.template, *lines, annotation.claim])), None, wrap_lines=True)
        if answer:
            details += [
                f"revision {answer.number}",
                f"{answer.created_at:%d %b %Y, %H:%M} UTC",
                answer.reason,
                answer.comment,
            ]
        show_quiet(" · ".join(filter(None, details)), str(item.id))


visitor, database = require("owner", "annotator"), open_database()
st.subheader("My work", anchor=False)
if notice := st.session_state.pop("visit_notice", None):
    (show_note if notice.tone == "done" else show_doubt)(notice.text, "visit")
if not (collections := worked_collections(database)):
    st.write("What you annotate will be listed here.")
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    collection = choose_collection(collections)
    own = f"my-work-{collection.id}"
    first_page = partial(forget, f"{own}-page")
    words = st.text_input(
        "Search",
        placeholder="Search sentences, programmes and comments",
        label_visibility="collapsed",
        max_chars=200,
        **kept(f"{own}-words", then=first_page),
    )
    only = st.selectbox(
        "Show",
        list(SHOWN),
        format_func=SHOWN.__getitem__,
        label_visibility="collapsed",
        width=200,
        **kept(f"{own}-only", "", SHOWN, first_page),
    )

count = own_work(database, collection.id, visitor.name, words, only, most=0)[1]
pages = range(1, -(-count // PAGE_SIZE) + 1)
start = (recalled(f"{own}-page", 1, pages) - 1) * PAGE_SIZE
listed, _ = own_work(database, collection.id, visitor.name, words, only, start, PAGE_SIZE)
st.caption(f"{counted(count, 'item')}, the latest first.")
for work in listed:
    show_work(work)
if count > PAGE_SIZE:
    st.number_input(f"Page, of {len(pages)}", 1, len(pages), width=160, **kept(f"{own}-page", 1, pages))
if not count:
    st.page_link(
        ANNOTATE, label="Annotate", icon=":material/edit_square:", query_params={"collection": str(collection.id)}
    )
