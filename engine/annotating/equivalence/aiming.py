"""Which changes to a table might matter to some programmes, judging by what they read and compared."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from random import Random

import numpy as np

from engine.annotating.equivalence.cells import CellEdit, Content, content_at, last_place, written
from engine.language.checker import columns_used
from engine.language.execution.executor import Outcome
from engine.language.execution.trace import Step
from engine.language.kinds import Cells, Condition, Rows
from engine.tables.column import Column, RowIndices
from engine.tables.derived.embedded import embedded_number
from engine.tables.table import Table
from engine.tables.values import Value, computed, fold, plain

_ROWS = 12
_OWN_VALUES = 6
_FIGURE = re.compile(r"\d+(?:\.\d+)?(?![^=]*=)")


class Aim:
    """The rows worth changing, and for each column that was read the contents worth trying. The likeliest are first."""

    def __init__(self, table: Table, outcomes: Sequence[Outcome]) -> None:
        self.table = table
        steps = [step for outcome in outcomes for step in outcome.steps]
        self.data_rows = np.setdiff1d(np.arange(table.row_count), table.summary_rows, assume_unique=True)
        self.rows = _varied_rows(self.data_rows, table.row_count, steps)
        positions = dict.fromkeys(at for outcome in outcomes for at in sorted(columns_used(outcome.tree, table)))
        self.contents = {at: _contents(table.columns[at], self.rows, steps) for at in positions if self.rows}

    def singles(self) -> list[CellEdit]:
        ranked = [
            ((row_rank + 2) * (rank + 1), CellEdit(row, position, content))
            for position, contents in self.contents.items()
            for row_rank, row in enumerate(self.rows)
            for rank, content in enumerate(contents)
        ]
        return [edit for _, edit in sorted(ranked, key=lambda pair: pair[0]) if self._alters(edit)]

    def scatter(self, size: int, random: Random, among: Sequence[int] = ()) -> list[CellEdit]:
        """About `size` changes at once. Often they are few values many times, since that is what sways a majority."""
        palette = [(at, content) for at, contents in self.contents.items() for content in contents]
        if not palette:
            return []
        if random.random() < 0.6:
            palette = random.sample(palette, min(len(palette), random.randint(1, 4)))
        edits = {}
        for _ in range(size):
            row = random.choice(among) if among else self.any_row(random)
            position, content = random.choice(palette)
            edits[row, position] = CellEdit(row, position, content)
        return [edit for edit in edits.values() if self._alters(edit)]

    def any_row(self, random: Random) -> int:
        return (
            random.choice(self.rows)
            if random.random() < 0.4
            else int(self.data_rows[random.randrange(len(self.data_rows))])
        )

    def _alters(self, edit: CellEdit) -> bool:
        return content_at(self.table.columns[edit.position], edit.row).key != edit.content.key


def _varied_rows(data_rows: RowIndices, row_count: int, steps: Sequence[Step]) -> list[int]:
    """Rows that every step treats alike are of one kind. Each kind gives a row before any gives a second."""
    kinds, weights = np.zeros(row_count, np.int64), np.zeros(row_count, np.int64)
    for kept in list({str(step.node): rows for step in steps if (rows := _kept(step)) is not None}.values())[:60]:
        kinds *= 2
        kinds[kept] += 1
        weights[kept] += 1
    _, firsts = np.unique(kinds[data_rows], return_index=True)
    leaders = sorted(data_rows[firsts].tolist(), key=lambda row: -weights[row])
    # Rows that no step kept are as telling as those that all did.
    leaders = list(dict.fromkeys([*leaders[:1], *leaders[-1:], *leaders]))[:_ROWS]
    groups = [data_rows[kinds[data_rows] == kinds[row]][:_ROWS].tolist() for row in leaders]
    return [row for turn in zip_longest(*groups) for row in turn if row is not None][:_ROWS]


def _kept(step: Step) -> RowIndices | None:
    result, first, last = step.result, step.inputs[0], step.inputs[-1]
    if isinstance(result, (Cells, Rows)):
        return result.rows
    if not (isinstance(result, Value) and isinstance(first, Cells) and result.column):
        return None
    if step.node.operator == "SELECT" and isinstance(last, Value):
        return first.rows[int(last.amount) - 1 :][:1]
    return first.rows[np.flatnonzero(first.column.codes[first.rows] == first.column.code_of(result.key))]


def _contents(column: Column, rows: Sequence[int], steps: Sequence[Step]) -> list[Content]:
    operands = list(_operands(column, steps))
    own = [content_at(column, row) for row in [*rows, *column.first_rows[:_OWN_VALUES].tolist()]]
    own = _distinct(content for content in own if content.key is not None)[:_OWN_VALUES]
    found = _distinct(
        _words(column, operands, own, steps) if column.type == "text" else _amounts(column, operands, own)
    )
    # A gap is plausible only in a column that has some.
    return [*found, Content("", None)] if any(content_at(column, row).key is None for row in rows) else found


def _distinct(contents: Iterable[Content | None]) -> list[Content]:
    found: dict[object, Content] = {}
    for content in filter(None, contents):
        found.setdefault(content.key, content)
    return list(found.values())


def _operands(column: Column, steps: Sequence[Step]) -> Iterator[Value]:
    """What the column, or a value that may come from it, was compared with."""
    for step in steps:
        first, last = step.inputs[0], step.inputs[-1]
        if isinstance(last, Condition) and isinstance(first, (Cells, Value)):
            if first.column.name == column.name if first.column else column.type != "text":
                yield last.operand


def _amounts(column: Column, operands: Sequence[Value], own: Sequence[Content]) -> Iterator[Content | None]:
    if not column.amounts:
        yield from own
        return
    unit, low, high = last_place(column), column.amounts[0], column.amounts[-1]
    gap = max(unit, Decimal(int((high - low) / len(column.amounts) / unit)) * unit)
    if column.type == "date":
        gap = max(gap, Decimal(31))  # some columns name only months
    edges = list(dict.fromkeys(key for operand in operands if isinstance(key := column.read(operand), Decimal)))
    beside = [edge + step for edge in edges for step in (unit, -unit)]
    middle = low + Decimal(int((high - low) / 2 / unit)) * unit
    lowest = low - gap if low < 0 or low > gap else low - unit
    wanted = [*edges, high + gap, lowest, *beside, middle]
    fresh = [written(column, amount) for amount in wanted if amount >= 0 or low < 0 or amount in edges]
    first = len(edges) + 2
    yield from (*fresh[:first], *own[:2], *fresh[first:], *own[2:])
    if column.type != "date":
        yield written(column, high + (high - low + gap) * 3)


def _words(
    column: Column, operands: Sequence[Value], own: Sequence[Content], steps: Sequence[Step]
) -> Iterator[Content]:
    reread = [
        step.result.column
        for step in steps
        if step.node.operator in ("NUMBERS", "DATES")
        and isinstance(step.result, Cells)
        and step.result.column.name == column.name
    ]
    named = [operand.text for operand in operands if operand.type == "text" or not reread]
    inside = [text for amounts in reread[:1] for text in _embedded(amounts, operands)]
    # A longer name is new to the column, and tells a whole match from a partial one.
    longer = [f"{text} II" for text in [*named, *(content.text for content in own[:1])]]
    known = {content.key: content for content in own}
    for text in [*inside, *named, *(content.text for content in own[:2]), *longer]:
        key = column.read(Value("text", fold(text), text))
        yield known.get(key, Content(text, key))
    yield from own


def _embedded(reread: Column, operands: Sequence[Value]) -> Iterator[str]:
    """Cells like the column's own, with other amounts inside."""
    if not reread.amounts:
        return
    model = reread.texts[int(reread.rows[0])]
    edges = [key for operand in operands if isinstance(key := reread.read(operand), Decimal)]
    for amount in [
        *edges,
        reread.amounts[-1] + 1,
        reread.amounts[0] - 1,
        *(edge + by for edge in edges for by in (1, -1)),
    ]:
        if reread.type == "date":
            day = date.fromordinal(min(max(1, int(amount)), date.max.toordinal()))
            yield f"{day.day} {day:%B}" + ("" if reread.style.season else f" {day.year}")
        elif amount >= 0:
            text = _FIGURE.sub(plain(amount), model, count=1)
            yield text if embedded_number(text) == amount else computed("number", amount).text
