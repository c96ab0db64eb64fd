"""Figures that the rest of their row shows to be in the wrong column, or to have lost their decimal mark."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np

from engine.tables.cells.shapes import is_gap
from engine.tables.column import Column, Floats, floats

# Longer tables are records, which nobody typed.
_MOST_ROWS = 2000
_TOTAL = re.compile(r"totals?\b", re.IGNORECASE)
_OTHER = re.compile(r"others?\b", re.IGNORECASE)
_SHARE = re.compile(r"%|\b(?:per ?cent(?:age)?|share)\b", re.IGNORECASE)
_FEWEST_SHARES, _AGREEING = 5, 0.75
SETTLING = "Correct the cells, or choose the type number, to settle it."


def slip_doubts(columns: Sequence[Column], numbers: Sequence[int]) -> dict[int, str]:
    """By the column's position. `numbers` are the rows' in the file, and each text goes on from the column's name."""
    if len(numbers) > _MOST_ROWS:
        return {}
    found: dict[int, str] = {}
    for row, places in _slid_rows(columns):
        cause = f"may have another column's figure in row {numbers[row]}, whose totals stand too far to the left."
        found |= {at: f"{cause} {SETTLING}" for at in places if at not in found and columns[at].type == "number"}
    for at, (counts, shares) in enumerate(pairwise(columns), 1):
        if (odd := _lost_mark(counts, shares)) is not None:
            found[at] = f"has “{shares.texts[odd]}”, which is far from its row's share of “{counts.name}”. {SETTLING}"
    return found


def is_about_a_slip(doubt: str) -> bool:
    """Such a doubt holds even for a cell that is only looked up."""
    return doubt.endswith(SETTLING)


def _slid_rows(columns: Sequence[Column]) -> list[tuple[int, range]]:
    """Rows that lost some empty cells, so that their totals stand too early, each with the columns hit."""
    # Where every row has slid, the empty columns of totals are gone, and the totals may stand under "Other".
    heading = _OTHER if _OTHER.match(columns[-1].name) else _TOTAL
    last = max((at for at, column in enumerate(columns) if heading.match(column.name)), default=0)
    width = len(list(takewhile(lambda column: heading.match(column.name), columns[last:0:-1])))
    span = len(list(takewhile(lambda own: own.type == "number" or all(map(is_gap, own.words)), columns[last:0:-1])))
    if not width or span < 3 * width:
        return []
    first = last + 1 - span
    cells = np.array([floats(column) for column in columns[first : last + 1]]).T
    suspects = np.flatnonzero((np.isnan(cells[:, -1]) | (heading is _OTHER)) & (np.nan_to_num(cells) != 0).any(1))
    found = []
    for row in suspects.tolist():
        filled, gaps = np.flatnonzero(np.isfinite(cells[row])), np.flatnonzero(np.isnan(cells[row]))
        # A year may stand before the figures.
        if any(_ends_in_its_sums(cells[row, filled[start:]], width) for start in (0, 1)):
            found.append((row, range(first + int(min([*gaps[:1], filled[-width]])), last + 1)))
    return found if heading is _TOTAL or len(found) >= max(3, len(suspects) / 2) else []


def _ends_in_its_sums(figures: Floats, width: int) -> bool:
    """One figure that repeats the one before it is chance."""
    if len(figures) % width or len(figures) < max(3, 2 * width):
        return False
    blocks = figures.reshape(-1, width)
    return bool(blocks[-1].any() and np.allclose(blocks[:-1].sum(0), blocks[-1], rtol=1e-9))


def _lost_mark(counts: Column, shares: Column) -> int | None:
    """The row whose share is ten or a hundred times off, where the others are in proportion to their counts."""
    if not (counts.type == shares.type == "number" and _SHARE.search(shares.name + shares.style.unit[1])):
        return None
    wholes, parts = floats(counts), floats(shares)
    rows = np.flatnonzero((wholes > 0) & (parts >= 0.5))  # smaller ones are mostly rounding
    if len(rows) < _FEWEST_SHARES:
        return None
    powers = np.log10(parts[rows] / wholes[rows])
    powers = np.abs(powers - np.median(powers))
    is_off = (powers > 0.5) & (np.abs(powers - powers.round()) < 0.05)
    return int(rows[is_off.argmax()]) if is_off.any() and (powers < 0.05).mean() >= _AGREEING else None
