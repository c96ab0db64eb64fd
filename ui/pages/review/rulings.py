"""Ruling on the items that wait, one at a time with their answers side by side, and undoing that.

The owner's place is in the address, and it and Undo outlast a reload.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine import SortieError
from engine.annotating.annotation import Annotation
from engine.display import counted
from engine.profile.layout.roles import subject
from store.database import Database
from store.workbench.answers import (
    Decision,
    find_item,
    history,
    restore_answer,
    revised_items,
    save_answer,
    unruled_items,
    withdraw_answer,
)
from store.workbench.queue import open_assignment
from store.workbench.records import ADJUDICATOR, ALIKE, KEPT, TOOK, Answer, Collection, State
from ui.app.access import require
from ui.app.elements import cut, mount, show_doubt, show_error, show_note, show_strong
from ui.app.navigation import ANNOTATE
from ui.app.shelves import CACHED_FOR
from ui.app.unsent import unsent
from ui.pages.review.cases import (
    LABEL,
    STATE_LABELS,
    VERDICTS,
    Case,
    columns_of,
    contrasts_of,
    current_ledger,
    forms,
    names,
    objection,
    outdated_items,
    warn_of_outdated,
)
from ui.widgets.binding import kept
from ui.widgets.choosers import address_number, choose_collection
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

_DECISIONS: dict[str, Decision] = {"rejected": "reject", "inexpressible": "inexpressible"}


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
        show_strong(cut(sentence, 700), f"item-{item.id}")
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


def take(case: Case, answer_id: int) -> Answer:
    """Makes one of the standing answers the ruling. Taking the ruling itself confirms it."""
    answer = next((answer for answer in case.standing if answer.id == answer_id), None)
    if answer is None:
        raise SortieError("stale", "That answer no longer stands.")
    alike = [form for group in case.groups for form in forms(group) if answer in form]
    comment = TOOK.format(names(alike[0])) if alike else KEPT
    return _rule(case, answer.annotation, _DECISIONS.get(answer.verdict, "accept"), answer.reason, comment)


def dismiss(case: Case, decision: Decision, reason: str) -> Answer:
    """Rejects the item, or marks it as inexpressible."""
    return _rule(case, case.item.suggestion.annotation, decision, reason, "")


def _rule(case: Case, annotation: Annotation, decision: Decision, reason: str, comment: str) -> Answer:
    assignment = open_assignment(case.database, case.item.id, ADJUDICATOR)
    if assignment.revision != len(case.revisions) - case.given:
        raise SortieError("stale", "Nothing was ruled: the ruling was changed on another page after you opened this.")
    return save_answer(
        case.database, assignment, case.table, annotation, decision, reason=reason, comment=comment, seen=case.given
    )


def undo(database: Database, ruling: Answer) -> None:
    """Brings back the earlier ruling, if there was one. A ruling that was changed since is left, with a stale error."""
    rulings = history(database, ruling.item_id, ADJUDICATOR)
    if rulings[-1].id != ruling.id:
        raise SortieError("stale", "Its ruling has been changed since, here or on another page.")
    earlier = rulings[-2] if rulings[1:] else None
    if earlier is None or earlier.verdict == "withdrawn":
        withdraw_answer(database, ruling.item_id, ADJUDICATOR, ruling.number)
    else:
        restore_answer(database, earlier, ruling.number)


def settle_alike(database: Database, item_ids: list[int]) -> Iterator[Answer | None]:
    """For each item, its ruling if it was disputed among gold answers that all behave alike."""
    for item_id in item_ids:
        case, ruled = Case.load(database, item_id), None
        are_gold = all(
            answer.verdict == "gold" and not objection(database, case.item.table_id, answer) for answer in case.standing
        )
        if case.item.state == "disputed" and are_gold and len(case.groups) == 1:
            [group] = case.groups
            try:
                ruled = _rule(case, group[0].annotation, "accept", "", ALIKE.format(names(group)))
            except SortieError as error:
                if error.kind not in ("stale", "overtaken"):
                    raise
        yield ruled


@dataclass
class RulingNotice:
    collection_id: int
    message: str
    # The ids of each item and its ruling.
    rulings: list[tuple[int, int]] = field(default_factory=list)
    is_error: bool = False
    is_bulk: bool = False


def announce(notice: RulingNotice) -> None:
    """One without rulings is shown once, and leaves the last ruling's Undo in place."""
    if notice.rulings:
        unsent().put(_name(notice.collection_id), asdict(notice))
    else:
        st.session_state["review-notice"] = notice


def announce_ruling(collection_id: int, ruling: Answer) -> None:
    message = f"Item {ruling.item_id} is ruled: {VERDICTS[ruling.verdict]}. {cut(ruling.comment)} {cut(ruling.reason)}"
    announce(RulingNotice(collection_id, " ".join(message.split()), [(ruling.item_id, ruling.id)]))


def announce_edit(collection_id: int) -> bool:
    """What the editor has to tell, if the owner comes from it. True if a ruling was made there."""
    if (left := st.session_state.pop("visit_notice", None)) is None:
        return False
    if left.answer:
        announce_ruling(collection_id, left.answer)
    else:
        announce(RulingNotice(collection_id, left.text))
    return left.answer is not None


def last_notice(collection_id: int) -> RulingNotice | None:
    """The last that can be undone."""
    stored = unsent().get(_name(collection_id))
    return RulingNotice(**stored) if stored else None


def _name(collection_id: int) -> str:
    return f"review-undo-{collection_id}"


def show_notice(database: Database, collection_id: int) -> None:
    passing: RulingNotice | None = st.session_state.pop("review-notice", None)
    if passing and passing.collection_id == collection_id:
        (show_error if passing.is_error else show_note)(passing.message, "review")
    if notice := last_notice(collection_id):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_note(notice.message, "ruling")
            st.button("Undo", key=f"undo-ruling-{notice.rulings[0][1]}", on_click=_undo, args=(database, notice))


def _undo(database: Database, notice: RulingNotice) -> None:
    require("owner")
    unsent().put(_name(notice.collection_id), None)
    refusals = []
    for item_id, ruling_id in notice.rulings:
        try:
            ruling = next((one for one in history(database, item_id, ADJUDICATOR) if one.id == ruling_id), None)
            if ruling is None:
                raise SortieError("store", "It has been removed.")
            undo(database, ruling)
        except SortieError as error:
            refusals.append(f"Item {item_id}: {error.message}")
    count = len(notice.rulings) - len(refusals)
    message = " ".join([f"Undid {counted(count, 'ruling')}.", *refusals[:3]])
    announce(RulingNotice(notice.collection_id, message, is_error=bool(refusals)))
    go_to_item(notice.rulings[0][0])


def asked_item() -> int | None:
    return address_number("item")


def go_to_item(item_id: int | None) -> None:
    st.query_params.pop("section", None)  # the first section shows it
    if item_id is None:
        st.query_params.pop("item", None)
    else:
        st.query_params["item"] = str(item_id)


def reviewed_collection(database: Database, collections: list[Collection]) -> Collection:
    item = find_item(database, item_id) if (item_id := asked_item()) else None
    return choose_collection(collections, item.collection_id if item else None)


def open_section(sections: list[str]) -> tuple[str, DeltaGenerator]:
    """The open tab's name, and the tab."""
    asked = st.query_params.get("section", "").capitalize()
    st.session_state["review-section"] = section = asked if asked in sections else sections[0]

    def chosen() -> None:
        st.query_params["section"] = st.session_state["review-section"].lower()
        st.query_params.pop("item", None)

    return section, st.tabs(sections, key="review-section", on_change=chosen)[sections.index(section)]
