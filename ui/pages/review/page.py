"""One collection's review: its items and their revisions to browse, beside rulings, agreement and charts."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from engine import SortieError
from store.database import Database
from store.workbench.answers import item_revisions, withdraw_answer
from store.workbench.collections import all_collections, filter_options, find_items
from store.workbench.records import ADJUDICATOR, STATES, Answer, Collection, View
from ui.app.access import open_database, require
from ui.app.navigation import COLLECTIONS
from ui.pages.review.cases import STATE_LABELS, VERDICTS, Case
from ui.pages.review.figures import show_agreement, show_charts
from ui.pages.review.rulings import (
    RulingNotice,
    announce,
    announce_edit,
    edit_as_adjudicator,
    go_to_item,
    open_section,
    reviewed_collection,
    show_adjudication,
    show_heading,
    show_notice,
)
from ui.widgets.binding import forget, kept

_PAGE = 10
_FILTERS = {"lesson": "Why it was queued", "logic": "Kind of sentence", "source": "Source"}


def show_browser(database: Database, collection: Collection) -> None:
    view = _choose_view(database, collection.id)
    announce_edit(collection.id)
    with st.container():
        show_notice(database, collection.id)
    count = find_items(database, collection.id, view, most=0)[1]
    if not count:
        st.info("No item matches." if view != View() else "This collection has no items yet. Add some on Collections.")
        return
    pages = -(-count // _PAGE)
    st.caption(f"{count:,} item{'s' * (count > 1)}")
    page = st.pagination(pages, **kept(f"review-{collection.id}-page", 1, range(1, pages + 1))) if pages > 1 else 1
    items, _ = find_items(database, collection.id, view, start=(page - 1) * _PAGE, most=_PAGE)
    revisions = item_revisions(database, [item.id for item in items])
    for item in items:
        with st.container(border=True, key=f"item-{item.id}"):
            _show_item(Case(database, item, revisions[item.id]))


def _choose_view(database: Database, collection_id: int) -> View:
    def own(name: str, default: object, among: Sequence[str] | None = None) -> dict[str, Any]:
        return kept(f"review-{collection_id}-{name}", default, among, lambda: forget(f"review-{collection_id}-page"))

    options = filter_options(database, collection_id)
    with st.container(horizontal=True):
        hint = "Sentences, programmes, comments"
        words = st.text_input("Search", placeholder=hint, max_chars=200, width=300, **own("words", ""))
        states = st.multiselect(
            "State",
            STATES,
            format_func=STATE_LABELS.__getitem__,
            placeholder="Any",
            width=260,
            **own("states", [], STATES),
        )
        chosen = {
            name: st.selectbox(
                label, options[name], None, placeholder="Any", width=170, **own(name, None, options[name])
            )
            or ""
            for name, label in _FILTERS.items()
            if len(options[name]) > 1
        }
    return View(words=words or "", states=tuple(states), **chosen)


def _show_item(case: Case) -> None:
    item, result = case.item, case.result
    show_heading(case, result.text if result and result.verdict == "gold" else item.suggestion.sentence)
    if result:
        _show_answer(result)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Compare and rule", key=f"compare-{item.id}", on_click=go_to_item, args=(item.id,))
        if st.button("Reopen in the editor", key=f"reopen-{item.id}"):
            edit_as_adjudicator(case, item.result_id, back="browse")
        if ruling := case.ruling:
            st.button("Withdraw the ruling", key=f"withdraw-{ruling.id}", on_click=_withdraw, args=(case, ruling))
        label = f"History ({len(case.revisions)})"
        shows_history = bool(case.revisions) and st.toggle(label, key=f"history-{item.id}")
    for answer in reversed(case.revisions if shows_history else ()):
        with st.container(gap="xsmall"):
            st.text(_provenance(answer))
            if answer.verdict != "withdrawn":
                _show_answer(answer, with_sentence=True)


def _provenance(answer: Answer) -> str:
    parts = [
        answer.author,
        f"revision {answer.number}",
        VERDICTS[answer.verdict],
        f"{answer.created_at:%Y-%m-%d %H:%M} UTC",
    ]
    if answer.seconds is not None:
        parts.append(f"{answer.seconds:,.0f} s")
    if answer.author != ADJUDICATOR:
        parts.append(f"suggestion by {answer.model}" if answer.model else "no suggestion shown")
    return " · ".join(parts)


def _show_answer(answer: Answer, with_sentence: bool = False) -> None:
    annotation, lines = answer.annotation, []
    if answer.verdict in ("gold", "draft"):
        lines += [answer.text] if with_sentence else []
        lines += [f"[{name}] = {annotation.programmes[name]}" for name in annotation.order]
        lines += [f"Claim: {annotation.claim}"] if annotation.claim else []
    lines += [f"{kind}: {text}" for kind, text in (("Reason", answer.reason), ("Comment", answer.comment)) if text]
    if lines:
        st.code("\n".join(lines), language=None, wrap_lines=True)


def _withdraw(case: Case, ruling: Answer) -> None:
    require("owner")
    try:
        withdraw_answer(case.database, case.item.id, ADJUDICATOR, ruling.number)
    except SortieError as error:
        announce(RulingNotice(case.item.collection_id, error.message, is_error=True))


SECTIONS = {"Adjudicate": show_adjudication, "Browse": show_browser, "Agreement": show_agreement, "Charts": show_charts}

require("owner")
database = open_database()
collections = all_collections(database)
with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Review", anchor=False, width="content")
    collection = reviewed_collection(database, collections) if collections else None

if collection is None:
    st.info("There is nothing to review yet. Make a collection, and answers to its items will appear here.")
    if st.button("Go to Collections", type="primary"):
        st.switch_page(COLLECTIONS)
else:
    section, tab = open_section(list(SECTIONS))
    with tab:
        SECTIONS[section](database, collection)
