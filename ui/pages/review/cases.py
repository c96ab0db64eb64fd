"""Items as the adjudicator sees them: their answers in groups that behave alike, and gold that no longer passes."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import streamlit as st

from engine import SortieError, Table
from engine.annotating.equivalence.differences import classes
from engine.annotating.soundness import review
from engine.counting import counted
from store.database import Database
from store.workbench.answers import Ledger, count_revisions, find_item, item_revisions, load_ledger
from store.workbench.records import ADJUDICATOR, Answer, Collection, Item
from ui.app.elements import show_doubt
from ui.app.state.shelves import CACHED_FOR
from ui.workflows.agreement import answers_alike, stored_table

VERDICTS = {
    "gold": "gold",
    "draft": "draft",
    "rejected": "rejected",
    "inexpressible": "cannot be expressed",
    "withdrawn": "withdrawn",
}
STATE_LABELS = {"open": "open", "disputed": "disputed", **VERDICTS}
LABEL = "Gold that no longer passes"
_MOST_KEPT = 100_000
# In seconds: how long a page that is about something else may spend on it.
_UNASKED = 1
_OBJECTIONS: dict[tuple[str, int], str] = {}


@dataclass(frozen=True, eq=False)
class Case:
    database: Database
    item: Item
    # The oldest first.
    revisions: Sequence[Answer]

    @classmethod
    def load(cls, database: Database, item_id: int) -> Case:
        if (item := find_item(database, item_id)) is None:
            raise SortieError("store", f"There is no item {item_id}.")
        return cls(database, item, item_revisions(database, [item_id])[item_id])

    @property
    def version(self) -> str:
        """Changes with every revision."""
        return f"{self.item.id}-{len(self.revisions)}"

    @property
    def given(self) -> int:
        """How many of the revisions are the annotators'."""
        return sum(answer.author != ADJUDICATOR for answer in self.revisions)

    @property
    def table(self) -> Table:
        return stored_table(self.database, self.item.table_id)

    @cached_property
    def standing(self) -> list[Answer]:
        latest = {answer.author: answer for answer in self.revisions}
        return [answer for answer in latest.values() if answer.verdict != "withdrawn"]

    @property
    def ruling(self) -> Answer | None:
        return next((answer for answer in self.standing if answer.author == ADJUDICATOR), None)

    @property
    def result(self) -> Answer | None:
        return next((answer for answer in self.revisions if answer.id == self.item.result_id), None)

    @property
    def after_ruling(self) -> list[Answer]:
        """The annotators' revisions since the ruling was made. One that Undo brought back has its first time."""
        if (ruling := self.ruling) is None:
            return []
        made = next(one for one in self.revisions if (one.author, one.created_at) == (ADJUDICATOR, ruling.created_at))
        return [answer for answer in self.revisions if answer.id > made.id and answer.author != ADJUDICATOR]

    @cached_property
    def groups(self) -> list[list[Answer]]:
        """The annotators' answers. Each group begins with the form that most of its members gave."""
        given = [answer for answer in self.standing if answer.author != ADJUDICATOR]
        found = classes(given, partial(answers_alike, self.database, self.item.table_id))
        return [[answer for form in forms(group) for answer in form] for group in found]


def forms(group: Sequence[Answer]) -> list[list[Answer]]:
    """Those that are the same to the letter, the commonest first."""
    return classes(group, lambda first, second: first.verdict != "gold" or first.annotation == second.annotation)


def names(answers: Iterable[Answer]) -> str:
    *others, last = dict.fromkeys(answer.author for answer in answers)
    return f"{', '.join(others)} and {last}" if others else last


def current_ledger(database: Database, collection: Collection) -> Ledger:
    version = database.name, count_revisions(database, collection.id), collection.settings.overlap
    return _ledger(database, collection.id, version)


@st.cache_resource(max_entries=2, ttl=CACHED_FOR, show_spinner="Reading the answers…")
def _ledger(_database: Database, collection_id: int, version: object) -> Ledger:
    return load_ledger(_database, collection_id)


def objection(database: Database, table_id: str, answer: Answer | None) -> str:
    """Why it would not be gold today, or nothing. Each answer is examined once in a process."""
    if answer is None or answer.verdict != "gold":
        return ""
    key = table_id, hash(json.dumps(answer.annotation.to_json()))
    if (found := _OBJECTIONS.get(key)) is None:
        if len(_OBJECTIONS) >= _MOST_KEPT:
            _OBJECTIONS.clear()
        found = _OBJECTIONS[key] = review(stored_table(database, table_id), answer.annotation).reason
    return found


def _examined(database: Database, ledger: Ledger) -> Iterator[tuple[int, bool]]:
    """Each gold item, and whether it is outdated. They go by table, so that each is loaded once."""
    results = [answer for answer in ledger.revisions if ledger.items[answer.item_id].result_id == answer.id]
    for answer in sorted(results, key=lambda answer: ledger.items[answer.item_id].table_id):
        if answer.verdict == "gold":
            yield answer.item_id, bool(objection(database, ledger.items[answer.item_id].table_id, answer))


def outdated_items(database: Database, ledger: Ledger) -> list[int]:
    with st.spinner("Examining the gold…"):
        return sorted(item_id for item_id, is_outdated in _examined(database, ledger) if is_outdated)


def warn_of_outdated(database: Database, ledger: Ledger) -> None:
    """A large collection is examined a little further each time."""
    count, until, is_whole = 0, time.monotonic() + _UNASKED, True
    for _, is_outdated in _examined(database, ledger):
        count += is_outdated
        if time.monotonic() > until:
            is_whole = False
            break
    if count:
        found = f"{counted(count, 'gold item')}{'' if is_whole else ' or more'}"
        show_doubt(f"{found} would not be accepted today. Choose “{LABEL}” in the list above.", "outdated")
