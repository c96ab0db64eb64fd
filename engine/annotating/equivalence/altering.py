"""A slightly altered table, on which programmes that agree by coincidence come apart."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from engine.annotating.equivalence.aiming import Aim
from engine.annotating.equivalence.behaviour import affordable_runs, rerun, same
from engine.annotating.equivalence.cells import CellEdit, edited
from engine.annotating.soundness import CLAIM, Review
from engine.errors import SortieError
from engine.language.execution.executor import Outcome, execute
from engine.language.execution.trace import result_text
from engine.language.kinds import Cells, Result
from engine.language.syntax import slots_used
from engine.tables.column import Style, read_as
from engine.tables.table import Table
from engine.tables.values import Value, text_value

_WORK = 4000
_FEWEST_RUNS = 16
_SCATTERS = (2, 2, 3, 3, 4, 6, 10, 24)


class CellChange(NamedTuple):
    row: int
    position: int
    old: str
    new: str


class Telling(NamedTuple):
    table: Table
    changes: Sequence[CellChange]
    # What each programme gives there, or None if it fails.
    texts: Mapping[str, str | None]


def telling_table(review: Review, slot: str, programmes: Sequence[str]) -> Telling | None:
    """At best the first programme differs there from every other, and all still run. None if nothing parts them."""
    rivals = _Rivals(review, slot, programmes)
    if len(rivals.outcomes) < 2:
        return None
    outcomes = [*rivals.outcomes.values(), *rivals.needed.values()]
    runs = max(_FEWEST_RUNS, affordable_runs(_WORK, review.table, (outcome.tree for outcome in outcomes)))
    edits = fewest_edits(Aim(review.table, outcomes), rivals.merit, runs)
    if not edits:
        return None
    table = edited(review.table, edits)
    results = dict(zip(rivals.outcomes, rivals.results(table), strict=True))
    texts = {text: None if (found := results.get(text)) is None else result_text(found) for text in programmes}
    return Telling(table, changes_of(review.table, edits), texts)


def changes_of(table: Table, edits: Sequence[CellEdit]) -> list[CellChange]:
    return sorted(CellChange(row, at, table.columns[at].texts[row], content.text) for row, at, content in edits)


def fewest_edits(aim: Aim, merit: Callable[[Table], float], runs: int) -> list[CellEdit]:
    """The edits of most merit, from 0 to 1, that about `runs` tables turn up: one cell, one more, and then many."""
    best: list[CellEdit] = []
    highest = 0.0

    def consider(edits: list[CellEdit]) -> None:
        nonlocal best, highest
        if edits and highest < 1 and (found := merit(edited(aim.table, edits))) > highest:
            best, highest = edits, found

    singles, random = aim.singles(), Random(0)
    for edit in singles[: runs // 2]:
        consider([edit])
    left = runs - min(len(singles), runs // 2)
    while best and len(best) < 3 and left > runs // 8 and highest < 1:
        start, share = best, left // 2
        for edit in singles[:share]:
            if all(edit[:2] != made[:2] for made in start):
                consider([*start, edit])
        left -= share
        if best is start:
            break
    # Many changes are worth showing only where few tell nothing.
    for turn in range(left if highest < 0.5 else 0):
        consider(aim.scatter(_SCATTERS[turn % len(_SCATTERS)], random))
        if highest >= 0.5:
            break
    for edit in best if len(best) > 1 else ():
        fewer = [kept for kept in best if kept != edit]
        if fewer and merit(edited(aim.table, fewer)) >= highest:
            best = fewer
    return best


class _Rivals:
    """The programmes that run on the real table, and the other slots that they need."""

    def __init__(self, review: Review, slot: str, programmes: Sequence[str]) -> None:
        others = {other.name: other for other in review.description.slots if other.name != slot}
        self.real: dict[str, Result] = {name: _stated(words) for name, words in review.annotation.stated.items()}
        self.real |= review.results
        self.real.pop(slot, None)
        self.outcomes: dict[str, Outcome] = {}
        for programme in programmes:
            try:
                self.outcomes[programme] = execute(programme, review.table, self.real)
            except SortieError:
                continue
        # A slot that follows from this one cannot be computed before it, and so keeps its value.
        free: dict[str, Outcome] = {}
        for other in (others[name] for name in review.description.order if name in others):
            if other.outcome and all(name in free for name in other.depends_on):
                free[other.name] = other.outcome
        wanted = {name for outcome in self.outcomes.values() for name in slots_used(outcome.tree)}
        for name in reversed(free):
            wanted.update(others[name].depends_on if name in wanted else ())
        # A claim is about the sentence as it stands.
        self.needed = {name: outcome for name, outcome in free.items() if name in wanted and slot != CLAIM}

    def results(self, table: Table) -> list[Result | None]:
        slots = {name: result for name, result in self.real.items() if name not in self.needed}
        for name, outcome in self.needed.items():
            if (result := rerun(outcome.tree, table, slots)) is not None:
                slots[name] = result
        return [rerun(outcome.tree, table, slots) for outcome in self.outcomes.values()]

    def merit(self, table: Table) -> float:
        """A rival counts in full where both it and the first give one value, and for little where either fails."""
        first, *rivals = self.results(table)
        return sum(_clarity(first) * _clarity(rival) for rival in rivals if not same(first, rival)) / len(rivals)


def _clarity(result: Result | None) -> float:
    return 0.2 if result is None else 0.4 if isinstance(result, Cells) else 1


def _stated(words: str) -> Value:
    amount = read_as("number", words, Style())
    return text_value(words) if amount is None else Value("number", amount, words)
