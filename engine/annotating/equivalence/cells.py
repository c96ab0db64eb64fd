"""Changing cells of a table without reading it again, and writing new values as their column would."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from engine.tables.column import ABSENT, Column, read_as
from engine.tables.table import Table
from engine.tables.values import ARITHMETIC, Key, computed, plain

_SAMPLE = 50
_DATE_FORMS = (
    *("{0:%Y-%m-%d}", "{0.day} {0:%B %Y}", "{0:%B} {0.day}, {0:%Y}", "{0:%B} {0.day} , {0:%Y}", "{0.day} {0:%b %Y}"),
    *("{0:%b} {0.day}, {0:%Y}", "{0:%d/%m/%Y}", "{0:%m/%d/%Y}", "{0.month}/{0.day}/{0:%Y}", "{0:%d.%m.%Y}"),
    *("{0:%B %Y}", "{0:%b %Y}", "{0:%Y-%m}", "{0.day} {0:%B}", "{0:%B} {0.day}", "{0.day} {0:%b}", "{0:%b} {0.day}"),
)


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
