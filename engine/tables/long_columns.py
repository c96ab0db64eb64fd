"""Columns of many distinct figures, all written alike, read in a few passes over the whole.

Only values are found here. What the column is, and whether that is in doubt, is decided as for any other column.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.tables.column import ABSENT, LateAmounts, Style
from engine.tables.dates import read_date
from engine.tables.scanning import BORDER, joined, rows_matching
from engine.tables.values import CellType

_ISO_DATE = r"[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
_EXACT_DIGITS = 15


class Regular(NamedTuple):
    """The rows that are written in the column's usual way, and the others."""

    rows: NDArray[np.intp]
    # For each of `rows`: what its amount is made from, and a number that sorts as the amount does.
    sources: list[str]
    order: NDArray[np.float64] | NDArray[np.int64]
    amount_of: Callable[[str], Decimal]
    odd_rows: list[int]


def regular_cells(texts: Sequence[str], cell_type: CellType, style: Style) -> Regular | None:
    if cell_type == "date":
        return _dates(texts)
    return _numbers(texts, style) if cell_type == "number" else None


def ranked(regular: Regular, odd: Mapping[int, Decimal], count: int) -> tuple[LateAmounts, NDArray[np.int32]] | None:
    """The sorted amounts and each row's code, with the amounts of some odd rows. None if floats cannot rank them."""
    rows, sources, order = regular.rows, regular.sources, regular.order
    if odd:
        if regular.amount_of is not Decimal:
            return None
        rows, sources = np.append(rows, list(odd)), sources + list(map(str, odd.values()))
        order = np.append(order, list(map(float, odd.values())))
    by_size = np.argsort(order)
    is_new = np.append(True, np.diff(order[by_size]) != 0)
    levels = np.empty(len(order), np.int32)
    levels[by_size] = is_new.cumsum() - 1
    firsts = np.minimum.reduceat(by_size, np.flatnonzero(is_new))
    held = np.array(sources, object)
    if len(firsts) < len(held) and max(map(len, sources)) > _EXACT_DIGITS:
        kept = held[firsts[levels]]
        if any(regular.amount_of(a) != regular.amount_of(b) for a, b in np.c_[held, kept][held != kept]):
            return None
    codes = np.full(count, ABSENT, np.int32)
    codes[rows] = levels
    floats = order[firsts] if regular.amount_of is Decimal else None
    return LateAmounts(held[firsts], regular.amount_of, floats), codes


def _numbers(texts: Sequence[str], style: Style) -> Regular | None:
    (prefix, suffix), (group, point) = style.unit, ".," if style.decimal_comma else ",."
    cells = joined(texts)
    whole = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}}){{1,6}}|" * (group in cells) + r"[1-9]\d{0,19}+|0"
    number = rf"(?:{whole})(?:[{point}]\d{{1,20}}+)?+(?:[eE][-+]?\d\d?)?+"
    rows, sources, odd_rows = _matching(f"-?{re.escape(prefix)}{number}{re.escape(suffix)}", texts, cells)
    marks = [mark for mark in (prefix, suffix, group) if mark and mark in cells]
    if set("eE.,-") & set(prefix + suffix) or not sources:
        return None
    if marks or style.decimal_comma:
        cells = BORDER.join(sources)
        for mark in marks:
            cells = cells.replace(mark, "")
        sources = cells.replace(",", ".").split(BORDER)
    return Regular(rows, sources, np.fromiter(map(float, sources), float, len(sources)), Decimal, odd_rows)


def _dates(texts: Sequence[str]) -> Regular | None:
    rows, sources, odd_rows = _matching(_ISO_DATE, texts, joined(texts))
    try:
        moments = np.array(sources, "datetime64[us]").astype(np.int64)
    except ValueError:
        return None
    return Regular(rows, sources, moments, _day_number, odd_rows) if sources else None


def _day_number(text: str) -> Decimal:
    parts = read_date(text)
    assert parts is not None and (day := parts.day_number(0)) is not None
    return day


def _matching(usual: str, texts: Sequence[str], cells: str) -> tuple[NDArray[np.intp], list[str], list[int]]:
    odd_rows = rows_matching(re.compile(rf"{BORDER}(?!{usual}{BORDER}|\Z)", re.ASCII), cells)
    rows = np.delete(np.arange(len(texts)), odd_rows)
    return rows, np.array(texts, object)[rows].tolist() if odd_rows else list(texts), odd_rows
