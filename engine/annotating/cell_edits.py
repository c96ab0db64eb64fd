"""Changing a table's cells without reading it again, and choosing the changes that might matter to some programmes."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from random import Random
from typing import Any, NamedTuple

import numpy as np

from engine.language.checker import columns_used
from engine.language.execution.executor import Outcome
from engine.language.execution.trace import Step
from engine.language.kinds import Cells, Condition, Rows
from engine.tables.column import ABSENT, Column, RowIndices, read_as
from engine.tables.derived.embedded import embedded_number
from engine.tables.table import Table
from engine.tables.values import ARITHMETIC, Key, Value, computed, fold, plain

_SAMPLE = 50
_DATE_FORMS = (
    *("{0:%Y-%m-%d}", "{0.day} {0:%B %Y}", "{0:%B} {0.day}, {0:%Y}", "{0:%B} {0.day} , {0:%Y}", "{0.day} {0:%b %Y}"),
    *("{0:%b} {0.day}, {0:%Y}", "{0:%d/%m/%Y}", "{0:%m/%d/%Y}", "{0.month}/{0.day}/{0:%Y}", "{0:%d.%m.%Y}"),
    *("{0:%B %Y}", "{0:%b %Y}", "{0:%Y-%m}", "{0.day} {0:%B}", "{0:%B} {0.day}", "{0.day} {0:%b}", "{0:%b} {0.day}"),
)

_ROWS = 12
_OWN_VALUES = 6
_FIGURE = re.compile(r"\d+(?:\.\d+)?(?![^=]*=)")


class Content(NamedTuple):
    """What a cell holds. An empty one has no key."""

    text: str
    key: Key | None


class CellEdit(NamedTuple):
    row: int
    position: int
    content: Content


def content_at(column: Column, row: int) -> Content:
    return Content(column.texts[row], None if column.codes[row] == ABSENT else column.value(row).key)


def edited(table: Table, edits: Iterable[CellEdit]) -> Table:
    """Its columns keep their types and styles."""
    by_position: dict[int, dict[int, Content]] = {}
    for row, position, content in edits:
        by_position.setdefault(position, {})[row] = content
    columns = [
        _with(column, by_position[at]) if at in by_position else column for at, column in enumerate(table.columns)
    ]
    return Table(table.title, columns, table.summary_rows, table.notes, table.doubt)


def with_rows(table: Table, rows: Sequence[int]) -> Table:
    """These data rows alone, in this order."""
    columns = [
        _compacted(replace(column, texts=[column.texts[row] for row in rows], codes=column.codes[list(rows)]))
        for column in table.columns
    ]
    return Table(table.title, columns, (), table.notes, table.doubt)


def _with(column: Column, contents: dict[int, Content]) -> Column:
    texts, amounts, words, codes = list(column.texts), list(column.amounts), list(column.words), column.codes.copy()
    for row, (text, key) in contents.items():
        texts[row] = text
        if key is None:
            codes[row] = ABSENT
            continue
        levels: list[Any] = amounts if isinstance(key, Decimal) else words
        at = bisect_left(levels, key)
        code = at if levels is amounts else at + len(amounts)
        if at == len(levels) or levels[at] != key:
            levels.insert(at, key)
            codes[codes >= code] += 1
        codes[row] = code
    return _compacted(replace(column, texts=texts, amounts=amounts, words=words, codes=codes))


def _compacted(column: Column) -> Column:
    """Without the values that no cell holds any longer."""
    split = len(column.amounts)
    held = np.bincount(column.codes + 1, minlength=split + len(column.words) + 1)[1:] > 0
    if held.all():
        return column
    renumbered = np.append(np.cumsum(held) - 1, ABSENT).astype(np.int32)
    amounts = [column.amounts[code] for code in np.flatnonzero(held[:split]).tolist()]
    words = [column.words[code] for code in np.flatnonzero(held[split:]).tolist()]
    return replace(column, amounts=amounts, words=words, codes=renumbered[column.codes])


def last_place(column: Column) -> Decimal:
    """The smallest difference that the column's cells show."""
    places = max((len(plain(amount).partition(".")[2]) for amount in column.amounts[:_SAMPLE]), default=0)
    return Decimal(1).scaleb(-min(places, 6))


def written(column: Column, amount: Decimal) -> Content | None:
    """A cell that holds this amount, as nearly as the column's manner of writing can."""
    for text in _spellings(column, amount):
        if (key := read_as(column.type, text, column.style)) is not None:
            return Content(text, key)
    return None


def _spellings(column: Column, amount: Decimal) -> Iterator[str]:
    rows = [row for row in column.rows[:_SAMPLE].tolist() if column.codes[row] < len(column.amounts)]
    if not rows or amount.adjusted() > 30:
        return
    if column.type == "number":
        yield _number(column, amount, [column.texts[row] for row in rows])
    elif column.type == "duration":
        yield computed("duration", amount).text
    elif 1 <= amount <= date.max.toordinal():
        model = column.value(rows[0])
        day = date.fromordinal(int(model.amount))
        for form in sorted(_DATE_FORMS, key=lambda form: form.format(day).lower() != model.text.lower()):
            yield form.format(date.fromordinal(int(amount)))


def _number(column: Column, amount: Decimal, models: Sequence[str]) -> str:
    group, point = ".," if column.style.decimal_comma else ",."
    grouping = "," if any(re.search(rf"\d[{group}]\d{{3}}", text) for text in models) else ""
    padded = min((len(found[1]) if (found := re.search(rf"[{point}](\d+)", text)) else 0) for text in models)
    places = max(padded, min(6, len(plain(amount).partition(".")[2])))
    figures = f"{ARITHMETIC.abs(amount):{grouping}.{places}f}".translate(str.maketrans(",.", group + point))
    prefix, suffix = column.style.unit
    return f"{'-' if amount < 0 else ''}{prefix}{figures}{suffix}"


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
