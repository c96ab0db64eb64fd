"""One item as the adjudicator sees it: its answers in groups that behave alike, and any ruling."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from engine import SortieError, Table
from engine.annotating.equivalence.differences import classes
from store.database import Database
from store.workbench.records import ADJUDICATOR, Answer, Item
from store.workbench.reviewing import find_item, item_revisions
from ui.workflows.answer_comparison import answers_alike, stored_table

VERDICTS = {
    "gold": "gold",
    "draft": "draft",
    "rejected": "rejected",
    "inexpressible": "cannot be expressed",
    "withdrawn": "withdrawn",
}
STATE_LABELS = {"open": "open", "disputed": "disputed", **VERDICTS}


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
