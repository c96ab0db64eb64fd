"""What operators share: places in a list, and lists that are computed."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from engine.errors import SortieError
from engine.language.kinds import Cells
from engine.lexicon.numbers import has_fraction
from engine.tables.column import ABSENT, Column, ComputedTexts, RowIndices, Style
from engine.tables.values import NO_UNIT, CellType, Unit, Value, computed

PERCENT: Unit = ("", "%")


def whole(n: Value) -> int:
    if n.type != "number" or has_fraction(n.amount):
        raise SortieError("type", f"A whole number is needed here, not “{n.text}”.")
    return int(n.amount)


def place_of(n: Value) -> int:
    if (place := whole(n)) < 1:
        raise SortieError("range", f"Places count from 1, so there is no place {n.text}.")
    return place


def check_place(cells: Cells, place: int) -> None:
    if place > len(cells.rows):
        raise SortieError(
            "range", f"That place is past the end: “{cells.column.name}” has {len(cells.rows)} cells here."
        )


def ordered(cells: Cells) -> Cells:
    """Without the stray words of a column of amounts."""
    return (cells.where(cells.codes < len(cells.column.amounts)) if cells.column.words else cells).require_some()


def addable(cells: Cells) -> Cells:
    if cells.column.type == "date":
        raise SortieError("type", f"Column “{cells.column.name}” holds dates, which cannot be added up.")
    return ordered(cells)


def common_rows(first: Cells, *others: Cells) -> RowIndices:
    """The rows in which every list has a cell."""
    for other in others:
        present = np.zeros(len(first.column.codes), np.bool_)
        present[other.rows] = True
        first = first.where(present.take(first.rows))
    return first.require_some().rows


def amounts_in(column: Column, rows: RowIndices) -> list[Decimal]:
    found: list[Decimal] = np.fromiter(column.amounts, object)[column.codes[rows]].tolist()
    return found


def aggregate(column: Column, amount: Decimal, is_mean: bool) -> Value:
    """A large mean is written whole, and so is that of times which have no fractions."""
    in_seconds = column.type == "duration" and amount >= 100 and not any(map(has_fraction, column.amounts[:200]))
    coarse = is_mean and (in_seconds or (column.type == "number" and abs(amount) >= 1000))
    return computed(column.type, amount, column.style.unit, 0 if coarse else None)


def derived(
    source: Column,
    rows: RowIndices,
    results: Sequence[Decimal],
    cell_type: CellType = "number",
    unit: Unit = NO_UNIT,
    text: Callable[[Decimal], str] | None = None,
) -> Cells:
    """A list with these results in these rows. It keeps the source's name, by which a trace lights its cells."""
    amounts = sorted(set(results))
    codes = np.full(len(source.codes), ABSENT, np.int32)
    codes[rows] = [bisect_left(amounts, amount) for amount in results]
    write = text or (lambda amount: computed(cell_type, amount, unit).text)
    style = source.style if (cell_type, unit) == (source.type, source.style.unit) else Style(unit)
    texts = ComputedTexts(codes, lambda code: write(amounts[code]))
    column = replace(source, type=cell_type, texts=texts, amounts=amounts, words=(), codes=codes, style=style)
    return Cells(column, column.rows)


def reread(cells: Cells, column: Column) -> Cells:
    """The same rows of another reading of the column, less those that it cannot read."""
    return Cells(column, cells.rows[column.codes[cells.rows] != ABSENT])
