"""A file's sheets, the choice among them, and what the file marks on each: merges, its header and what it hides.

The tables of a page, a paper or a JSON file are its sheets too.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from engine.errors import SortieError
from engine.tables.cells import WORD, YEAR, shape
from engine.tables.choices import MAX_HEADER_ROWS
from engine.tables.grids.limits import check_cells, check_characters, check_extent
from engine.tables.grids.sheet import ALL_PARTS, Grid, Hidden, Sheet
from engine.tables.values import fold

_PART = re.compile(r"(?:(.+), )?(?:table ([1-9][0-9]{0,5})|all tables as one)")
_NAMES_LISTED = 12
_LONGEST_NAME = 80
_SHEETS_TRIED = 20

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


@dataclass(frozen=True)
class Book:
    # The file's, for messages.
    name: str
    # A sheet is read only when it is wanted.
    sheets: Mapping[str, Callable[[], Sheet]]
    # The place of the sheet to read when none is chosen, where the format has a rule of its own.
    usual: int | None = None
    notes: Sequence[str] = ()
    # The words around a print that give its length.
    size: str = ""

    @classmethod
    def of(cls, name: str, sheets: Iterable[tuple[str, Callable[[], Sheet]]], usual: int | None = None) -> Book:
        """Sheets that lack a name, or share one, get their number."""
        named: dict[str, Callable[[], Sheet]] = {}
        for number, (given, read) in enumerate(sheets, 1):
            own = whole_characters(given[:_LONGEST_NAME]) or f"Table {number}"
            while own in named:
                own = f"{own} ({number})"
            named[own] = read
        if not named:
            raise SortieError("table", f"{name} has no table in it.")
        return cls(name, named, usual)

    @classmethod
    def single(cls, name: str, sheet: Sheet) -> Book:
        return cls.of(name, [("", lambda: sheet)])

    def sheet(self, wanted: str | int | None = None) -> Sheet:
        names = list(self.sheets)
        wanted, part = self._part(wanted)
        if wanted is None and self.usual is None:
            name, found = self._first_table()
        else:
            name = names[self.usual or 0] if wanted is None else self._named(wanted)
            found = self.sheets[name]()
        found = replace(found, part=part, marked_header=found.marked_header or numbered_header(found.grid))
        found = with_gaps(found, self.size if len(names) == 1 else "")
        notes = [*self.notes, *found.notes]
        if len(names) == 1:
            return replace(found, notes=notes)
        which = f"Sheet “{name}” is read, of {len(names)} sheets: {_listed(names)}."
        return replace(found, name=name, sheet_names=names, notes=[which, *notes])

    def _part(self, wanted: str | int | None) -> tuple[str | int | None, int]:
        """The sheet, and which of the tables on it, as `part_name` calls them. On the only sheet a number will do."""
        text = fold(str(wanted))
        found = _PART.fullmatch(f"table {text}" if text.isdigit() and len(self.sheets) == 1 else text)
        is_a_sheet = text in map(fold, self.sheets) and (len(self.sheets) > 1 or not found)
        if wanted is None or not found or is_a_sheet or (not found[1] and len(self.sheets) > 1):
            return wanted, 0
        if len(self.sheets) == 1 and not isinstance(wanted, int) and text in map(fold, self.sheets):
            return wanted, 0
        return found[1] or 1, int(found[2] or ALL_PARTS)

    def _named(self, wanted: str | int) -> str:
        """A name comes before a number, since a sheet may be called 2021."""
        names, text = list(self.sheets), str(wanted)
        by_name = [text] if text in names else [name for name in names if fold(name) == fold(text)]
        by_number = [name for number, name in enumerate(names, 1) if str(number) == text.strip()]
        if found := (by_number + by_name if isinstance(wanted, int) else by_name + by_number):
            return found[0]
        raise SortieError("usage", f"{self.name} has no sheet “{wanted}”. It has {_listed(names)}.")

    def _first_table(self) -> tuple[str, Sheet]:
        """The first with two rows and two columns, which passes over a cover sheet, or else the longest."""
        narrow = []
        for name, read in islice(self.sheets.items(), _SHEETS_TRIED):
            sheet = read()
            if len(self.sheets) == 1 or _is_table(sheet):
                return name, sheet
            narrow.append((name, sheet))
            narrow = [max(narrow, key=lambda pair: sum(map(any, pair[1].grid)))]
        return narrow[0]


def whole_characters(text: str) -> str:
    """Some formats can spell half a character, which nothing can print or store."""
    return text if text.isascii() else text.encode(errors="replace").decode()


@contextmanager
def refusing(name: str, kind: str) -> Iterator[None]:
    """Around another library's parser, which may raise anything at all for a damaged file."""
    try:
        yield
    except (SortieError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        raise SortieError("table", f"{name} is not {kind} that can be opened ({cause}).") from error


def _is_table(sheet: Sheet) -> bool:
    wide = (row for row in sheet.grid if len(set(row) - {""}) > 1)
    return len(list(islice(wide, 2))) == 2


def _listed(names: Sequence[str]) -> str:
    listed = [f"{number} “{name}”" for number, name in enumerate(names[:_NAMES_LISTED], 1)]
    return ", ".join(listed) + ", …" * (len(names) > _NAMES_LISTED)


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
