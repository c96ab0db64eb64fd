"""Comparing the behaviour of stored answers. A comparison takes many runs, so each is made once in a process."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import NamedTuple

from engine import Table
from engine.annotating.agreement import AnnotatorAgreement, Judgement, Part, agreement
from engine.annotating.annotation import Annotation
from engine.annotating.equivalence.differences import claims_alike, slots_alike
from store import tables
from store.database import Database
from store.workbench.records import Answer
from store.workbench.reviewing import Ledger
from ui.app.shelves import shared_table

Progress = Callable[[int, int], object]
_MOST_KEPT = 100_000
_ALIKE: dict[tuple[str, ...], bool] = {}


def stored_table(database: Database, table_id: str) -> Table:
    return shared_table(table_id, lambda: tables.stored_table(database, table_id))


class Comparison(NamedTuple):
    table_id: str
    part: Part
    first: Annotation
    second: Annotation

    @property
    def key(self) -> tuple[str, ...]:
        sides = (json.dumps([one.programmes, self.part == "claim" and one.claim], sort_keys=True) for one in self[2:])
        return self.table_id, self.part, *sorted(sides)

    def make(self, database: Database) -> bool:
        if (found := _ALIKE.get(self.key)) is None:
            if len(_ALIKE) >= _MOST_KEPT:
                _ALIKE.clear()
            compare = slots_alike if self.part == "slots" else claims_alike
            found = _ALIKE[self.key] = compare(stored_table(database, self.table_id), self.first, self.second)
        return found


def answers_alike(database: Database, table_id: str, first: Answer, second: Answer) -> bool:
    """Gold answers are alike by behaviour, drafts only to the letter, and the others by their verdict."""
    ours, theirs = first.annotation, second.annotation
    if first.verdict != second.verdict:
        return False
    if first.verdict != "gold" or ours == theirs:
        return first.verdict != "draft" or ours == theirs
    parts: tuple[Part, ...] = ("slots", "claim")
    return ours.template == theirs.template and all(
        Comparison(table_id, part, ours, theirs).make(database) for part in parts
    )


def agreement_so_far(ledger: Ledger) -> tuple[AnnotatorAgreement, list[Comparison]]:
    """With the comparisons that are still to be made, by table."""
    waiting = []

    def likeness(item_id: int, part: Part, first: Annotation, second: Annotation) -> bool | None:
        comparison = Comparison(ledger.items[item_id].table_id, part, first, second)
        if (found := _ALIKE.get(comparison.key)) is None:
            waiting.append(comparison)
        return found

    judgements = (
        Judgement(a.item_id, a.author, a.verdict, a.annotation, a.model is not None) for a in ledger.before_rulings
    )
    return agreement(judgements, likeness), sorted(waiting, key=lambda comparison: comparison.table_id)


def full_agreement(
    database: Database, ledger: Ledger, progress: Progress = lambda done, total: None
) -> AnnotatorAgreement:
    found, waiting = agreement_so_far(ledger)
    for done, comparison in enumerate(waiting):
        progress(done, len(waiting))
        comparison.make(database)
    return agreement_so_far(ledger)[0] if waiting else found
