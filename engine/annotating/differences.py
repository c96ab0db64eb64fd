"""Whether two annotations behave alike: on their table, and on tables altered where their programmes look.

It is a search for a difference and no proof. A difference that it reports is real, and comes with its table.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple, TypeVar

from engine.annotating.annotation import Annotation
from engine.annotating.behaviour import (
    Behaviour,
    CellChange,
    affordable_runs,
    agree,
    changes_of,
    claim_behaviours,
    contradict,
    fewest_edits,
    same,
    slot_behaviours,
)
from engine.annotating.cell_edits import Aim, CellEdit, edited, with_rows
from engine.annotating.soundness import review
from engine.tables.column import Column
from engine.tables.table import Table

_WORK = 8000
_FEWEST_RUNS = 16
_OTHER_SUBJECTS = 4
_EXTRACT_SIZES = (3, 2, 4, 1, 5, 3, 8, 16)

Member = TypeVar("Member")


class Difference(NamedTuple):
    table: Table
    # What the two give there, for each slot, or the claim, that differs.
    texts: Mapping[str, tuple[str, str]]
    # How the case departs from the real one, if it does: in cells, in the rows it keeps, or in one slot's free choice.
    changes: Sequence[CellChange] = ()
    rows: Sequence[int] = ()
    chosen: tuple[str, str] | None = None


def slots_alike(table: Table, first: Annotation, second: Annotation) -> bool:
    """Their order is no part of behaviour."""
    return first.slots == second.slots and slot_difference(table, first, second) is None


def claims_alike(table: Table, first: Annotation, second: Annotation) -> bool:
    return bool(first.claim) == bool(second.claim) and claim_difference(table, first, second) is None


def slot_difference(table: Table, first: Annotation, second: Annotation) -> Difference | None:
    """For two annotations with the same slots."""
    if first.programmes == second.programmes:
        return None
    return _Pair(table, *slot_behaviours(review(table, first), review(table, second))).difference()


def claim_difference(table: Table, first: Annotation, second: Annotation) -> Difference | None:
    """For two annotations that both have a claim."""
    if first.claim == second.claim and ("[" not in first.claim or first.stated == second.stated):
        return None
    return _Pair(table, *claim_behaviours(review(table, first), review(table, second))).difference()


def classes(members: Sequence[Member], are_alike: Callable[[Member, Member], bool]) -> list[list[Member]]:
    """Each member is like every other of its class. The largest class is first."""
    found: list[list[Member]] = []
    for member in members:
        if home := next((group for group in found if all(are_alike(other, member) for other in group)), None):
            home.append(member)
        else:
            found.append([member])
    return sorted(found, key=len, reverse=True)


class _Pair:
    def __init__(self, table: Table, first: Behaviour, second: Behaviour) -> None:
        self.table, self.first, self.second = table, first, second
        self.keys = [at for at, column in enumerate(table.columns) if _repeats_nothing(column)]

    def difference(self) -> Difference | None:
        if texts := self._texts(self.table) or self.first.unlike_faults(self.second):
            return Difference(self.table, texts)
        # What differs in its text comes first, so that the aim is at it.
        ours, theirs = self.first.outcomes, self.second.outcomes
        shared = {outcome.programme for outcome in ours} & {outcome.programme for outcome in theirs}
        outcomes = sorted([*ours, *theirs], key=lambda outcome: outcome.programme in shared)
        aim, trees = Aim(self.table, outcomes), [outcome.tree for outcome in outcomes]
        if not aim.rows:
            return None
        on_whole, on_extracts = (
            max(_FEWEST_RUNS, affordable_runs(_WORK, table, trees))
            for table in (self.table, with_rows(self.table, aim.rows))
        )
        return self._by_subject() or self._by_cells(aim, on_whole) or self._by_rows(aim, on_extracts)

    def _by_subject(self) -> Difference | None:
        for place, subject in self.first.other_subjects(_OTHER_SUBJECTS):
            first, second = self.first.choosing(place, subject), self.second.choosing(place, subject)
            if contradict(first.on(self.table), second.on(self.table)):
                return Difference(
                    self.table, _Pair(self.table, first, second)._texts(self.table), chosen=(place, subject.text)
                )
        return None

    def _by_cells(self, aim: Aim, runs: int) -> Difference | None:
        if not (edits := fewest_edits(aim, self._merit, runs)):
            return None
        table = edited(self.table, edits)
        return Difference(table, self._texts(table), changes_of(self.table, edits))

    def _by_rows(self, aim: Aim, runs: int) -> Difference | None:
        for rows, edits in _extracts(aim, runs):
            extract = with_rows(self.table, rows)
            if self._merit(table := edited(extract, edits)):
                return Difference(table, self._texts(table), changes_of(extract, edits), rows)
        return None

    def _texts(self, table: Table) -> dict[str, tuple[str, str]]:
        ours, theirs = self.first.on(table), self.second.on(table)
        places = [place for place in ours if not same(ours[place], theirs[place])]
        return {
            place: (self.first.text(place, ours[place]), self.second.text(place, theirs[place])) for place in places
        }

    def _merit(self, table: Table) -> float:
        ours, theirs = self.first.on(table), self.second.on(table)
        if contradict(ours, theirs):
            return 1
        if agree(ours, theirs) or not (self.first.works(ours) or self.second.works(theirs)):
            return 0
        # One has failed. A look-up may rely on a column that repeats nothing in the real table, though.
        return 0.4 * all(_repeats_nothing(table.columns[at]) for at in self.keys)


def _repeats_nothing(column: Column) -> bool:
    return len(column.rows) == len(column.amounts) + len(column.words)


def _extracts(aim: Aim, count: int) -> Iterator[tuple[list[int], list[CellEdit]]]:
    """A few rows with a few changes. Majorities, places and counts move far more easily there."""
    random = Random(0)
    for turn in range(count):
        rows = sorted({aim.any_row(random) for _ in range(_EXTRACT_SIZES[turn % len(_EXTRACT_SIZES)])})
        rows = sorted({*rows, *aim.rows[: random.randrange(4)]})
        edits = aim.scatter(random.randrange(len(rows) + 2), random, rows)
        yield rows, [edit._replace(row=rows.index(edit.row)) for edit in edits]
