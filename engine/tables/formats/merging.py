"""Cells that span several rows or columns."""

from collections.abc import Iterable
from typing import NamedTuple

from engine.tables.cells import shape
from engine.tables.limits import check_cells, check_characters, check_extent
from engine.tables.source import Grid


class Span(NamedTuple):
    """From row and column 0. The ends are not included."""

    top: int
    left: int
    bottom: int
    right: int


def fill_spans(grid: Grid, spans: Iterable[Span], name: str, *, amounts_once: bool) -> Grid:
    """Pads the rows to one width, and repeats each span's first cell over it. No span enlarges the grid.

    `amounts_once` is for spreadsheets, whose own sums count a merged amount once. In print, it holds for each row.
    """
    width = max(map(len, grid), default=0)
    check_extent(name, len(grid), width)
    for row in grid:
        row += [""] * (width - len(row))
    covered = 0
    for top, left, bottom, right in spans:
        if 0 <= top < len(grid) and 0 <= left < min(right, width):
            text, across = grid[top][left], min(right, width) - left
            # A year or a first column labels each of its rows.
            is_once = amounts_once and left > 0 and shape(text).startswith("number")
            rows = grid[top : top + 1 if is_once else bottom]
            check_cells(name, covered := covered + across * len(rows))  # spans may overlap
            for row in rows:
                row[left : left + across] = [text] * across
    check_characters(name, sum(sum(map(len, row)) for row in grid))
    return grid
