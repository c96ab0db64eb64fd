"""How far annotators agree, for the page and the command.

Comparing two answers' behaviour takes many runs, so each comparison is made once in a process.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import NamedTuple

from engine import Table
from engine.annotating.agreement import MEASURES, AgreementFigures, AnnotatorAgreement, Judgement, Part, agreement
from engine.annotating.annotation import Annotation
from engine.annotating.differences import claims_alike, slots_alike
from store import tables
from store.database import Database
from store.workbench.answers import Ledger
from store.workbench.records import Answer
from ui.app.shelves import shared_table

Progress = Callable[[int, int], object]
_MOST_KEPT = 100_000
_ALIKE: dict[tuple[str, ...], bool] = {}
Rows = dict[str, dict[str, str]]
KAPPA = "Verdict, Fleiss' κ"


def stored_table(database: Database, table_id: str) -> Table:
    return shared_table(table_id, lambda: tables.stored_table(database, table_id))


class AnswerPair(NamedTuple):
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
        AnswerPair(table_id, part, ours, theirs).make(database) for part in parts
    )


def agreement_so_far(ledger: Ledger) -> tuple[AnnotatorAgreement, list[AnswerPair]]:
    """With the comparisons that are still to be made, by table."""
    waiting = []

    def likeness(item_id: int, part: Part, first: Annotation, second: Annotation) -> bool | None:
        comparison = AnswerPair(ledger.items[item_id].table_id, part, first, second)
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


def by_suggestion(found: AnnotatorAgreement) -> Rows:
    return _rows({"All": found.overall, "Suggestion shown": found.shown, "Suggestion hidden": found.hidden})


def by_people(found: AnnotatorAgreement) -> Rows:
    return _rows({" and ".join(people): figures for people, figures in found.by_people.items()})


def _rows(groups: Mapping[str, AgreementFigures]) -> Rows:
    return {
        name: {
            "Items": f"{figures.items:,}",
            **{measure.label: str(figures.shares[key]) for key, measure in MEASURES.items()},
            KAPPA: _kappa(figures),
        }
        for name, figures in groups.items()
    }


def _kappa(figures: AgreementFigures) -> str:
    if not figures.items:
        return "no pairs"
    kappa = figures.verdicts.fleiss_kappa.value
    return "undefined: one verdict only" if kappa is None else f"{round(kappa, 2) + 0:.2f}"


def coverage(found: AnnotatorAgreement) -> str:
    return f"Items with answers from two or more people: {found.overall.items:,} of {found.answered_items:,} answered."
