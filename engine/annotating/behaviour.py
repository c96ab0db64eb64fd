"""What programmes give on altered tables, and the least altered one on which those that agree by chance come apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

from engine.annotating.cell_edits import Aim, CellEdit, edited
from engine.annotating.soundness import CLAIM, Review
from engine.errors import SortieError
from engine.language.execution.executor import Outcome, evaluate, execute
from engine.language.execution.trace import result_text
from engine.language.kinds import Cells, Result
from engine.language.syntax import Call, Node, slots_used, walk
from engine.tables.column import Style, read_as
from engine.tables.table import Table
from engine.tables.values import Value, fold, text_value

# An operator takes about twice as long on a table of this many rows as on a tiny one.
_DOUBLING_ROWS = 400
# Altering a table takes about as long as this many nodes.
_ALTERING = 20

Results = Mapping[str, Result | None]
NO_VALUE = "no value"

_WORK = 4000
_FEWEST_RUNS = 16
_SCATTERS = (2, 2, 3, 3, 4, 6, 10, 24)


def rerun(tree: Node, table: Table, slots: Mapping[str, Result]) -> Result | None:
    """What `execute` would give, or None where it would fail. The tree has been checked on a table like this one."""
    try:
        result = evaluate(tree, table, slots)
        return result.single_value() if isinstance(result, Cells) and result.require_some().is_single() else result
    except (SortieError, KeyError):  # a slot that it needs has no value here
        return None


def same(a: Result | None, b: Result | None) -> bool:
    """A difference that rounding hides from the reader is none."""
    if isinstance(a, Value) and isinstance(b, Value):
        return (a.type, a.key) == (b.type, b.key) or fold(a.text) == fold(b.text)
    if isinstance(a, Cells) and isinstance(b, Cells):
        return len(a.rows) == len(b.rows) and result_text(a, 200) == result_text(b, 200)
    return a is b


def affordable_runs(work: int, table: Table, trees: Iterable[Node]) -> int:
    """How often these trees can be run, where one unit of work is a node on a tiny table."""
    nodes = _ALTERING + sum(1 for tree in trees for _ in walk(tree))
    return work * _DOUBLING_ROWS // (nodes * (_DOUBLING_ROWS + table.row_count))


@dataclass(frozen=True)
class Behaviour:
    # For each place in running order, its programme as typed and its outcome on the real table.
    programmes: Mapping[str, tuple[str, Outcome | None]]
    # Slots that keep their value whatever the table.
    fixed: Mapping[str, Result] = field(default_factory=dict)
    # Free choices that keep their subject for as long as it is among their options.
    subjects: Mapping[str, Value] = field(default_factory=dict)

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for _, outcome in self.programmes.values() if outcome]

    def on(self, table: Table) -> Results:
        slots = dict(self.fixed)
        for place, (_, outcome) in self.programmes.items():
            if outcome and (result := self._run(place, outcome, table, slots)) is not None:
                slots[place] = result
        return {place: slots.get(place) for place in self.programmes}

    def _run(self, place: str, outcome: Outcome, table: Table, slots: Mapping[str, Result]) -> Result | None:
        if place not in self.subjects:
            return rerun(outcome.tree, table, slots)
        assert isinstance(outcome.tree, Call)
        options, subject = rerun(outcome.tree.arguments[0], table, slots), self.subjects[place]
        if isinstance(options, Cells):
            code = options.column.code_of(subject.key)
            rows = options.rows[options.column.codes[options.rows] == code]
            return options.column.value(int(rows[0])) if len(rows) else None
        return options if same(options, subject) else None

    def other_subjects(self, most: int) -> Iterator[tuple[str, Value]]:
        """What each free choice could have chosen on the real table."""
        for place in self.subjects:
            outcome = self.programmes[place][1]
            if outcome and isinstance(options := outcome.steps[-1].inputs[0], Cells):
                yield from ((place, options.column.value(row)) for row in options.column.distinct(options.rows)[:most])

    def choosing(self, place: str, subject: Value) -> Behaviour:
        return replace(self, subjects={**self.subjects, place: subject})

    def works(self, results: Results) -> bool:
        """Whether it still makes a sentence: nothing has failed, and no single value has become a list."""
        return all(
            type(results[place]) is type(outcome.result) for place, (_, outcome) in self.programmes.items() if outcome
        )

    def unlike_faults(self, other: Behaviour) -> dict[str, tuple[str, str]]:
        """Programmes that do not run are alike only to the letter."""
        faulty = [place for place, entry in self.programmes.items() if entry[1] is None]
        return {place: (NO_VALUE, NO_VALUE) for place in faulty if self.programmes[place] != other.programmes[place]}

    def text(self, place: str, result: Result | None) -> str:
        if result is None and place in self.subjects:
            return f"cannot choose {self.subjects[place].text}"
        return NO_VALUE if result is None else result_text(result)


def agree(ours: Results, theirs: Results) -> bool:
    """A claim that fails is no more true than one that is false."""
    return all(same(ours[place] or None, theirs[place] or None) for place in ours)


def contradict(ours: Results, theirs: Results) -> bool:
    """Whether they give two different single values, or true and false, in some place."""
    return any(
        isinstance(one, (Value, bool)) and isinstance(theirs[place], (Value, bool)) and not same(one, theirs[place])
        for place, one in ours.items()
    )


def slot_behaviours(first: Review, second: Review) -> tuple[Behaviour, Behaviour]:
    """Where both freely choose the same subject, its place in the list does not matter. What it is chosen from does."""
    ours, theirs = ({slot.name for slot in found.description.slots if slot.is_choice} for found in (first, second))
    chosen = {name for name in ours & theirs if same(first.results[name], second.results[name])}
    return _of_slots(first, chosen), _of_slots(second, chosen)


def _of_slots(found: Review, chosen: Set[str]) -> Behaviour:
    slots = {slot.name: (slot.programme, slot.outcome) for slot in found.description.slots}
    own = {name: result for name, result in found.results.items() if name in chosen and isinstance(result, Value)}
    return Behaviour({name: slots[name] for name in found.description.order}, subjects=own)


def claim_behaviours(first: Review, second: Review) -> tuple[Behaviour, Behaviour]:
    """A claim is about the sentence as it stands, so the slots keep their values."""
    ours, theirs = (
        Behaviour({CLAIM: (one.annotation.claim, one.claim if isinstance(one.claim, Outcome) else None)}, one.results)
        for one in (first, second)
    )
    return ours, theirs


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
