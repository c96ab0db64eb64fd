"""The Adjudicate section: the items that wait for a ruling, one at a time, with their answers side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from engine import SortieError
from engine.display import counted
from engine.profile.layout.roles import subject
from store.database import Database
from store.workbench.answers import revised_items, unruled_items
from store.workbench.records import Collection, State
from ui.app.access import require
from ui.app.elements import cut, mount, show_doubt, show_error
from ui.app.navigation import ANNOTATE
from ui.app.state.shelves import CACHED_FOR
from ui.app.state.unsent import unsent
from ui.pages.review.cases import (
    LABEL,
    STATE_LABELS,
    Case,
    columns_of,
    contrasts_of,
    current_ledger,
    names,
    objection,
    outdated_items,
    warn_of_outdated,
)
from ui.pages.review.rulings import (
    RulingNotice,
    announce,
    announce_edit,
    announce_ruling,
    asked_item,
    dismiss,
    go_to_item,
    last_notice,
    settle_alike,
    show_notice,
    take,
)
from ui.widgets.binding import kept
from ui.widgets.reasoning import table_window

_QUEUES: dict[State | Literal["outdated"], str] = {
    "disputed": "Disputed items",
    "draft": "Drafts",
    "rejected": "Rejected items",
    "inexpressible": "Inexpressible items",
    "gold": "Gold without a ruling",
    "outdated": LABEL,
}
_REASON = "review-reason-"
_OWN = Path(__file__).with_name("browser")
_FILES: tuple[str | Path, ...] = ("stepper.css", _OWN / "comparison.css", "grid.js", "steps.js", _OWN / "comparison.js")


def show_adjudication(database: Database, collection: Collection) -> None:
    bar = st.container(horizontal=True, vertical_alignment="center")
    state = bar.selectbox(
        "Go through",
        _QUEUES,
        format_func=_QUEUES.__getitem__,
        label_visibility="collapsed",
        width=250,
        **kept("review-queue", "disputed", _QUEUES, lambda: go_to_item(None)),
    )
    with st.container():
        if state == "outdated":
            unruled = outdated_items(database, current_ledger(database, collection))
        else:
            unruled = unruled_items(database, collection.id, state)
            if asked_item() is None:  # on arrival, and not between rulings, which it would slow
                warn_of_outdated(database, current_ledger(database, collection))
    queue = sorted([*unruled, *revised_items(database, collection.id)]) if state == "disputed" else unruled
    if announce_edit(collection.id):
        go_to_item(next(iter(_others(queue, asked_item())), None))
    item_id = asked_item() or next(iter(queue), None)
    others = _others(queue, item_id)
    if item_id is not None:
        bar.button("Previous", disabled=not others, on_click=go_to_item, args=others[-1:])
        bar.button("Next", disabled=not others, on_click=go_to_item, args=others[:1])
        position = f"{queue.index(item_id) + 1:,} of {len(queue):,}" if item_id in queue else f"{len(queue):,} waiting"
        bar.text(position, width="stretch")
    settles = state == "disputed" and bool(unruled) and bar.button("Settle all whose answers behave alike")
    with st.container():
        if settles:
            _settle(database, collection.id, unruled)
        show_notice(database, collection.id)
    if item_id is None:
        st.info(_why_empty(collection, state))
        return
    try:
        case = Case.load(database, item_id)
    except SortieError as error:
        show_error(error.message, "item")
        return
    show_case(case, following=next(iter(others), None))


def _others(queue: Sequence[int], item_id: int | None) -> list[int]:
    """The rest of the queue, from this item on and round again."""
    return sorted((other for other in queue if other != item_id), key=lambda other: other < (item_id or 0))


def _why_empty(collection: Collection, state: State | Literal["outdated"]) -> str:
    if state == "outdated":
        return "All the gold here would be accepted today."
    if state != "disputed":
        return f"No item without a ruling is in the state “{STATE_LABELS[state]}”."
    if collection.settings.overlap == 1:
        return "No item is disputed: each gets one answer in this collection. To rule on one, find it under Browse."
    return "No item is disputed. One appears here when enough people have answered it, and their answers differ."


def _settle(database: Database, collection_id: int, item_ids: list[int]) -> None:
    """Another click interrupts it, so the notice is kept up to date as it goes."""
    require("owner")
    last = last_notice(collection_id)
    notice = last if last and last.is_bulk else RulingNotice(collection_id, "", is_bulk=True)
    progress = st.progress(0.0, "Comparing the answers…")
    for done, ruled in enumerate(settle_alike(database, item_ids), 1):
        if ruled:
            notice.rulings.append((ruled.item_id, ruled.id))
            notice.message = f"Settled {counted(len(notice.rulings), 'item')} whose answers behave alike."
            announce(notice)
        progress.progress(done / len(item_ids), f"Compared {done:,} of {len(item_ids):,} items")
    if not notice.rulings:
        announce(RulingNotice(collection_id, "Nothing was settled: in every disputed item the answers really differ."))
    go_to_item(None)
    st.rerun()


def edit_as_adjudicator(case: Case, answer_id: int | None, **more: str) -> None:
    start = {"from": str(answer_id)} if answer_id else {}
    address = {"item": str(case.item.id), "as": "adjudicator", "seen": str(case.given), **start, **more}
    st.session_state.pop("inbox_place", None)
    st.switch_page(ANNOTATE, query_params=address)


def show_heading(case: Case, sentence: str) -> None:
    item = case.item
    with st.container(gap=None):
        with st.container(key=f"sentence-item-{item.id}"):
            st.text(cut(sentence, 700))
        with st.container(key=f"quiet-item-{item.id}"):
            given = [answer for answer in case.standing if answer is not case.ruling]
            people = names(given) if given else "nobody yet"
            parts = (f"Item {item.id}", STATE_LABELS[item.state], cut(item.title), f"answered by {people}")
            marks = (f"Raters marked {cut(mark, 600)}" for mark in item.suggestion.marks)
            st.text("\n".join([" · ".join(filter(None, parts)), *marks]))
    if reason := objection(case.database, item.table_id, case.result):
        show_doubt(
            f"This gold would not be accepted today, and stands until you rule. {cut(reason, 600)}", f"old-{item.id}"
        )
    if late := case.after_ruling:
        show_doubt(
            f"Revised after the ruling, by {names(late)}. The ruling stands until you change it.", f"late-{item.id}"
        )


def show_case(case: Case, following: int | None) -> None:
    """After a ruling the page moves to the `following` item."""
    if edit := st.session_state.pop("review-edit", None):
        edit_as_adjudicator(*edit)

    def ruled() -> None:
        require("owner")
        request = st.session_state.comparison.get("ruled")
        if request and request["version"] == case.version:
            _act(case, request, following)

    def typed() -> None:
        if (box := st.session_state.comparison.get("typed")) and box["name"].startswith(_REASON):
            unsent().put(box["name"], box["text"] or None)

    show_heading(case, case.item.suggestion.sentence)
    reason = {"name": _reason_name(case), "text": unsent().get(_reason_name(case), "")}
    data = {**_drawn(case, case.database.name, case.version), "reason": reason}
    mount("comparison", *_FILES, data=data, on_typed_change=typed, on_ruled_change=ruled)


def _reason_name(case: Case) -> str:
    return f"{_REASON}{case.item.collection_id}-{case.item.key}"


def _act(case: Case, request: dict[str, Any], following: int | None) -> None:
    item, action = case.item, request["action"]
    if action == "edit":
        st.session_state["review-edit"] = case, request["answer"]
        return
    try:
        ruling = take(case, request["answer"]) if action == "take" else dismiss(case, action, request["reason"])
    except SortieError as error:
        announce(RulingNotice(item.collection_id, error.message, is_error=True))
        go_to_item(item.id)
        return
    unsent().put(_reason_name(case), None)
    announce_ruling(item.collection_id, ruling)
    go_to_item(following)


@st.cache_resource(max_entries=32, ttl=CACHED_FOR, show_spinner="Comparing the answers…")
def _drawn(_case: Case, store: str | None, version: str) -> dict[str, Any]:
    columns = columns_of(_case)
    programmes = [programme for column in columns for programme in column.get("programmes", ())]
    return {
        "version": version,
        "columns": columns,
        "contrasts": contrasts_of(_case),
        "subject": subject(_case.table) or 0,
        "table": table_window(_case.table, programmes, is_laid_out=False),
    }
