"""A computed total, set against what the table itself states for the same rows."""

import re
from collections.abc import Iterator
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from engine.phrasebook.traits import traits
from engine.profile.measures import measures
from engine.tables.column import Column, RowIndices, floats, read_as
from engine.tables.derived.quoting import quotable
from engine.tables.table import Table, per_table

_TOTAL = re.compile(r"\b(?:sub)?totals?\b", re.IGNORECASE)
_NEAR = 0.05


def contradictions(table: Table, at: int, rows: RowIndices, is_exact: bool) -> Iterator[str]:
    """Where a summary row is the total of just these rows, and has another figure than their sum.

    A sum of rounded figures is good enough for a share, but it is not the figure that the table gives.
    """
    column, wholes = table.columns[at], _wholes_around(table, at, rows)
    if any(_adds_up(table, at, rows, whole, is_exact) for whole in wholes):
        return
    for whole in wholes:
        if _is_total_of(table, at, rows, whole):
            yield (
                f"The table gives a total of {column.texts[whole]} in “{column.name}”, and its rows add up to another. "
                "Correct the figures, or choose the rows of totals."
            )


def are_parts(table: Table, at: int, rows: RowIndices) -> bool:
    """Whether in some column these rows add up to a row beside them, or to 100%."""
    wholes = _wholes_around(table, at, rows)
    for other, figures in _figures(table).items():
        is_share = other in measures(table) and measures(table)[other].unit.is_percentage
        if is_share and abs(np.nansum(figures[rows]) - 100) <= _rounding(table, other, rows):
            return True
        if any(figures[whole] and _adds_up(table, other, rows, whole) for whole in wholes):
            return True
    return False


def _wholes_around(table: Table, at: int, rows: RowIndices) -> list[int]:
    """Summary rows with a figure: any for a whole column, and those just above and below an unbroken run."""
    figures, first, last = _figures(table)[at], int(rows.min()), int(rows.max())
    wholes = quotable(table)
    if len(rows) < len(table.columns[at].rows):
        run = [row for row in range(first, last + 1) if row not in wholes and np.isfinite(figures[row])]
        while first and first - 1 not in wholes and np.isnan(figures[first - 1]):
            first -= 1
        while last + 1 < table.row_count and last + 1 not in wholes and np.isnan(figures[last + 1]):
            last += 1
        wholes = {row: wholes[row] for row in (first - 1, last + 1) if row in wholes and len(run) <= len(rows)}
    return [row for row in wholes if np.isfinite(figures[row])]


def _is_total_of(table: Table, at: int, rows: RowIndices, whole: int) -> bool:
    """By its labels, by coming near their sum, or by being their sum in most other columns."""
    if any(_TOTAL.search(text) for text in table.row(whole)):
        if len(rows) == len(table.columns[at].rows) and len(table.summary_rows) == 1:
            return True
        for column in (column for column in table.columns if column.type == "text" and column.texts[whole]):
            if np.array_equal(np.flatnonzero(np.asarray(column.texts) == column.texts[whole]), np.sort([*rows, whole])):
                return True
    figures = _figures(table)
    others = [_adds_up(table, other, rows, whole) for other, own in figures.items() if other != at and own[whole] > 0]
    is_near = abs(np.nansum(figures[at][rows]) - figures[at][whole]) <= _NEAR * abs(figures[at][whole])
    return len(rows) > 1 and bool(is_near or 2 * sum(others) > len(others))


def _adds_up(table: Table, at: int, rows: RowIndices, whole: int, is_exact: bool = False) -> bool:
    figures = _figures(table)[at]
    gap = abs(np.nansum(figures[rows]) - figures[whole])
    return bool(gap <= (0 if is_exact else _rounding(table, at, rows)) + 1e-12 * abs(figures[whole]))


def _rounding(table: Table, at: int, rows: RowIndices) -> float:
    """Half of the last place for each figure and for their total. Counts are exact."""
    places = max((-int(amount.as_tuple().exponent) for amount in table.columns[at].amounts[:200]), default=0)
    has_unit = at in measures(table) and bool(str(measures(table)[at].unit))
    is_count = places <= 0 and not has_unit and "mass" not in traits(table)[at]
    return 0 if is_count else (len(rows) + 1) / 2 / 10.0 ** max(places, 0)


@per_table
def _figures(table: Table) -> dict[int, NDArray[np.float64]]:
    """Each column of numbers, with those of its summary rows."""
    return {at: _with_stated(column, table) for at, column in enumerate(table.columns) if column.type == "number"}


def _with_stated(column: Column, table: Table) -> NDArray[np.float64]:
    figures = floats(column)
    for row in quotable(table):
        if isinstance(stated := read_as("number", column.texts[row], column.style), Decimal):
            figures[row] = float(stated)
    return figures
