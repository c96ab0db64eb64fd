"""What a file marks on its grid: merged cells, its header, and what it hides, strikes out or lacks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.tables.cells.shapes import WORD, YEAR, shape
from engine.tables.choices import MAX_HEADER_ROWS
from engine.tables.grids.limits import check_cells, check_characters, check_extent
from engine.tables.grids.source import Grid, Hidden, Sheet

_OPENING_ROWS = 10
_LONGEST_NOTE = 200

_ELLIPSIS = re.compile(r"\.{2,}|[…⋮⋯⋱·]")
_COUNT = r"\d[\d,]{0,20}"
# How pandas, R, Polars, Spark, DuckDB, Julia and web pages say how many rows there are.
_SIZE = re.compile(
    rf"{_COUNT} rows [x×] \d+ columns|{_COUNT} (?:more rows?|rows? omitted)|omitted {_COUNT} (?:rows?|entries)"
    rf"|(?:tibble|Length): {_COUNT}|shape: \([\d_]{{1,20}},|only showing top \d+ rows?|{_COUNT} rows(?= \(\d+ shown)"
    rf"|showing (?:rows )?{_COUNT}(?: to | ?[-–] ?){_COUNT} of {_COUNT}",
    re.IGNORECASE,
)
_END_CHARACTERS, _END_LINES = 1000, 4
_LONGEST_PRINT = 999
_LONGEST_FORMULA = 60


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


def marked_header(grid: Grid, heading_rows: int) -> tuple[int, ...]:
    """The numbers of the opening rows that are set as headings, less a title above them and a subheading below."""
    numbers = [number for number, row in enumerate(grid[:heading_rows], 1) if any(row)]

    def is_one_text(number: int) -> bool:
        row = grid[number - 1]
        return len(row) > 1 and row.count(row[0]) == len(row)

    while numbers and (is_one_text(numbers[0]) or (len(numbers) > 1 and not any(grid[numbers[0] - 1][1:]))):
        numbers.pop(0)
    while numbers and is_one_text(numbers[-1]):
        numbers.pop()
    return tuple(numbers) if numbers and numbers[-1] - numbers[0] < MAX_HEADER_ROWS else ()


def numbered_header(grid: Sequence[Sequence[str]]) -> tuple[int, ...]:
    """The header of a table that numbers its columns (1), (2), (3), as one of regressions does. These are no losses."""
    rows = [[cell.strip() for cell in row] for row in grid[:_OPENING_ROWS]]
    at = next((at for at, row in enumerate(rows) if _numbers_columns(row)), None)
    if at is None or not all(shape(cell) in ("", WORD, YEAR) for row in rows[:at] for cell in row):
        return ()
    # The models' names stand above their numbers or below them. One text over them all tells none apart.
    first = last = at
    while first and at - first < 2 and len(set(rows[first - 1][1:]) - {""}) > 1:
        first -= 1
    below = rows[at + 1] if at + 1 < len(rows) else []
    if len(below) > 1 and not below[0] and all(shape(cell) == WORD for cell in below[1:]):
        last += 1
    return tuple(range(first + 1, last + 2))


def _numbers_columns(row: Sequence[str]) -> bool:
    cells = row[1:] if row and not row[0] else row
    return len(cells) > 1 and all(cell == f"({number})" for number, cell in enumerate(cells, 1))


def left_out(place: str, lines: Iterable[str]) -> list[str]:
    """A note for each line that says something."""
    worded = (" ".join(line[:_LONGEST_NOTE].split()) for line in lines if any(map(str.isalnum, line)))
    return [f"Left out, {place}: {line}" for line in worded]


def hidden_in(
    grid: Grid,
    rows: Iterable[int] = (),
    columns: Iterable[int] = (),
    struck: Iterable[tuple[int, int]] = (),
    formulas: Iterable[tuple[int, int, str]] = (),
    spans: Iterable[Span] = (),
) -> Hidden:
    """Places are counted from 0, and blank ones hide nothing. Each formula is written into the grid."""
    saved = []
    for row, column, formula in formulas:
        saved.append((row, column, grid[row][column]))
        grid[row][column] = f"={formula.lstrip('= ')[:_LONGEST_FORMULA] or '…'}"

    by_row, by_column = defaultdict(set), defaultdict(set)
    for row, column in struck:
        if 0 <= row < len(grid) and 0 <= column < len(grid[row]) and grid[row][column]:
            by_row[row].add(column)
            by_column[column].add(row)
    height = sum(sum(map(bool, line)) > 1 for line in grid) if by_row else 0
    struck_columns = {column for column, own in by_column.items() if len(own) >= height > 2}
    struck_rows = {row for row, own in by_row.items() if _is_struck_row(grid[row], own - struck_columns)}
    cells = (
        (row, column) for row in by_row.keys() - struck_rows for column in by_row[row] if column not in struck_columns
    )
    width = max(map(len, grid), default=0)
    own_columns = (at for at in {*columns, *struck_columns} if 0 <= at < width)
    return Hidden(
        rows=tuple(sorted(row for row in {*rows, *struck_rows} if 0 <= row < len(grid) and any(grid[row]))),
        columns=tuple(sorted(at for at in own_columns if any(at < len(line) and line[at] for line in grid))),
        cells=tuple(sorted(cells)),
        formulas=tuple(saved),
        merged=tuple(sorted((own.top, own.left, own.bottom, own.right) for own in spans if _holds_a_figure(grid, own))),
    )


def _holds_a_figure(grid: Grid, span: Span) -> bool:
    """Nought is nought for each of its cells."""
    text = grid[span.top][span.left] if 0 <= span.top < len(grid) and 0 < span.left < len(grid[span.top]) else ""
    return shape(text).startswith("number") and re.search("[1-9]", text) is not None


def _is_struck_row(cells: Sequence[str], struck: set[int]) -> bool:
    """People strike out a row's name, or most of it."""
    filled = [at for at, cell in enumerate(cells) if cell]
    name = next((at for at in filled[:3] if any(map(str.isalpha, cells[at]))), filled[0])
    return name in struck or filled[0] in struck or 2 * len(struck) > len(filled)


def stated_size(text: str) -> str:
    """The words above or below a print that say how long its table is."""
    lines = [*text[:_END_CHARACTERS].strip().splitlines()[:2], *text[-_END_CHARACTERS:].splitlines()[-_END_LINES:]]
    # After a separator, they are a cell's.
    found = (own for line in reversed(lines) if (own := _SIZE.search(line)))
    return next((own[0].replace("_", "") for own in found if not _follows_a_cell(own)), "")


def _follows_a_cell(found: re.Match[str]) -> bool:
    return re.search(r"\w *(?:[\t;|]|,(?! ))", found.string[: found.start()]) is not None


def with_gaps(sheet: Sheet, size: str) -> Sheet:
    """A print stands a row of dots for the rows that it leaves out."""
    rows = sheet.grid if len(sheet.grid) <= _LONGEST_PRINT and not sheet.is_records else ()
    is_wide = any(len(row) > 1 for row in rows)  # in one column, dots are a missing figure
    ellipses = tuple(at for at, row in enumerate(rows) if is_wide and _is_ellipsis(row))
    return replace(sheet, hidden=replace(sheet.hidden, ellipses=ellipses, size=size))


def _is_ellipsis(row: Sequence[str]) -> bool:
    marks = (mark for cell in row for mark in cell.split())
    return any(map(str.strip, row[:2])) and all(map(_ELLIPSIS.fullmatch, marks))
