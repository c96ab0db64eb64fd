"""Ruling on items and undoing that. The owner's place is in the address, and it and Undo outlast a reload."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine import SortieError
from engine.annotating.annotation import Annotation
from engine.display import counted
from store.database import Database
from store.workbench.answers import Decision, find_item, history, restore_answer, save_answer, withdraw_answer
from store.workbench.queue import open_assignment
from store.workbench.records import ADJUDICATOR, ALIKE, KEPT, TOOK, Answer, Collection
from ui.app.access import require
from ui.app.elements import cut, show_error, show_note
from ui.app.state.unsent import unsent
from ui.pages.review.cases import VERDICTS, Case, forms, names, objection
from ui.widgets.choosers import address_number, choose_collection

_DECISIONS: dict[str, Decision] = {"rejected": "reject", "inexpressible": "inexpressible"}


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
