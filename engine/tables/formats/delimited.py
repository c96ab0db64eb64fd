"""CSV and its relatives. The separator and the quoting are detected."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, dropwhile, islice
from typing import Any

import numpy as np

from engine.errors import SortieError
from engine.tables.cells import WORD, YEAR, either_number, is_gap, shape
from engine.tables.grids.limits import MAX_CELLS, MAX_COLUMNS, check_extent
from engine.tables.grids.sheet import Grid, Rows, Sheet, is_long

SEPARATORS = "\t;,#|"
_SAMPLE_ROWS = 200
_ROWS_AT_ONCE = 2000
_HEAD_LINES = 50
_HEAD = re.compile(rf"(?:[^\n]*+\n){{{_HEAD_LINES}}}")
_TAIL_CHARACTERS = 2000
_UNQUOTED: dict[str, Any] = {"quoting": csv.QUOTE_NONE}
# As databases and Python's own lists write them.
_BACKSLASHED: dict[str, Any] = {"escapechar": "\\", "doublequote": False, "strict": True}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
# In a path or an account's name, a lower-case word goes on after \n.
_WRITTEN_BREAK = re.compile(r"\\n(?![a-z])|[.,!?] ?\\n")
_QUOTE_BESIDE_SEPARATOR = re.compile(r'[,;\t|]"|"[,;\t|]')
_SINGLE_QUOTED: dict[str, Any] = {"quotechar": "'", "strict": True}

csv.field_size_limit(2**26)

_CORNER = re.compile(r"\w\\(?:TIME_PERIOD|time|geo)\s*$")
_FLAGGED = re.compile(r"\s*(-?[\d.]+|:) (@?[A-Za-z]{1,4})\s*")

# Small enough to stay in the processor's cache.
_BLOCK_BYTES = 2**17


def read_delimited(text: str, name: str, header_row: int | None = None) -> tuple[Sequence[list[str]], str]:
    """The rows and their separator. `header_row` is the last row of a header that a person chose."""
    if stated := re.match(r'"?sep=([^"\r\n])"?[^\r\n]*(?:\r\n?|\n)', text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text[:100_000], candidate))
    if packed := _split_long(text, separator, name, header_row):
        return packed, separator
    rows = _split(text, separator, name)
    if "\n " in text or "\r " in text:
        _restore_indents(rows, text.splitlines())
    if separator == "\t" and _lacks_corner(rows):
        rows[0].insert(0, "")
    _check_widths(rows, name, header_row)
    return rows, separator


def _restore_indents(rows: Grid, lines: Sequence[str]) -> None:
    """The csv module drops them, but they make a hierarchy. A quoted cell may run over several lines."""
    *starts, end = accumulate((len(f"{','.join(row)},".splitlines()) for row in rows), initial=0)
    for row, start in zip(rows, starts, strict=True) if end == len(lines) else ():
        if row and row[0]:
            row[0] = " " * (len(lines[start]) - len(lines[start].lstrip(" "))) + row[0]


def _split_long(text: str, separator: str, name: str, header_row: int | None) -> Rows | None:
    """The quick way, for a long file with a row on each line and nothing odd about its quoting."""
    head, last = _HEAD.match(text), text.rfind("\n", 0, max(0, len(text) - _TAIL_CHARACTERS)) + 1
    if not head or not separator.isascii() or _is_single_quoted(text, separator) or _has_written_breaks(text):
        return None
    middle = text[head.end() : last].encode()
    lines = int(np.count_nonzero(np.frombuffer(middle, np.uint8) == ord("\n")))
    has_quotes = b'"' in middle
    about_wide = head[0].count(separator) // _HEAD_LINES + 1
    if not is_long(lines, about_wide) or (has_quotes and _has_odd_quotes(middle, separator)):
        return None
    try:
        ends = [_rows(part, separator, name, strict=True) for part in (head[0], text[last:])]
        width = max(map(len, ends[0] + ends[1]))
        _check_widths([*ends[0], ["?"] * width, *ends[1]], name, header_row)
    except (csv.Error, SortieError):
        return None
    if not has_quotes:
        check_extent(name, lines, width)
    elif lines * width > 2 * MAX_CELLS:
        return None

    return _around(ends[0], middle, ends[1], separator, lines)


def _has_odd_quotes(text: bytes, separator: str) -> bool:
    """One that is unpaired, escaped with a backslash, or opens a cell after a space."""
    data = np.frombuffer(b"\n" + text, np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    opening = quotes[::2]
    is_spaced = (data[opening - 1] == ord(" ")) & np.isin(data[opening - 2], list(f"{separator}\n ".encode()))
    return bool(len(quotes) % 2 or (data[quotes - 1] == ord("\\")).any() or is_spaced.any())


def _split(text: str, separator: str, name: str | None = None) -> Grid:
    dialects = [_SINGLE_QUOTED] * _is_single_quoted(text, separator) + [_BACKSLASHED] * _has_written_breaks(text)
    for dialect in [*dialects, {"strict": True}, *[_BACKSLASHED] * ("\\" in text)]:
        with suppress(csv.Error, ValueError):
            return _rows(_unescaped(text, separator) if dialect is _BACKSLASHED else text, separator, name, **dialect)
    return max(_rows(text, separator, name), _rows(text, separator, name, **_UNQUOTED), key=_regular_rows)


def _has_written_breaks(text: str) -> bool:
    """Whether \\n stands for a line break: every backslash begins an escape, and one cannot be in a path."""
    if "\\" not in text or not _WRITTEN_BREAK.search(text):
        return False
    return all(found[1] in "nrtN\\\"'," for found in _ESCAPE.finditer(text))


def _unescaped(text: str, separator: str) -> str:
    """The csv module drops each backslash and keeps what follows, which would make an n of \\n."""

    def kept(found: re.Match[str]) -> str:
        if found[1] in _ESCAPED:
            return "\\" + _ESCAPED[found[1]]
        return found[0] if found[1] in f"\\\"'\r\n{separator}" else "\\" + found[0]

    return _ESCAPE.sub(kept, text)


def _records(text: str, separator: str, **dialect: Any) -> Iterator[list[str]]:
    """A stray quotation mark must not swallow the lines after it."""
    options = {"delimiter": separator, "skipinitialspace": separator != " ", **dialect}
    if '"' not in text or dialect.keys() - {"strict"}:
        return csv.reader(io.StringIO(text, newline=""), **options)

    def alone(line: str) -> list[str]:
        try:
            return next(csv.reader([line], **{**options, "strict": True}))
        except csv.Error:
            return next(csv.reader([line], **options, **_UNQUOTED))

    def mended() -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="").readlines()
        reader, start, width = csv.reader(lines, **options), 0, 0
        for row in reader:
            own = lines[start : (start := reader.line_num)]
            if len(own) > 1 and _are_rows(rows := list(map(alone, own)), width, row, separator):
                yield from rows
            else:
                width = len(row) if len(row) > 1 else width
                yield row

    return mended()


def _are_rows(lines: Grid, width: int, as_one: list[str], separator: str) -> bool:
    """Whether the lines that one quoted cell runs over are each a row like the one before them."""
    lines = [line for line in lines if line]
    if width < 2 or any(len(line) != width for line in lines):
        return False
    quoted = "".join(cell for cell in as_one if "\n" in cell or "\r" in cell)
    if separator == "\t" or len(as_one) != width:
        return True
    is_prose = quoted.count(separator) == quoted.count(f"{separator} ")
    has_figures = any(WORD not in map(shape, cells) for cells in zip(*lines[:_SAMPLE_ROWS], strict=True))
    return not is_prose and (has_figures or len(lines) > 3)


def _rows(text: str, separator: str, name: str | None, **dialect: Any) -> Grid:
    """Without a `name`, only a sample."""
    reader = _records(text, separator, **dialect)
    if name is None:
        return list(islice(reader, _SAMPLE_ROWS))
    rows: Grid = []
    width = 0
    while batch := list(islice(reader, _ROWS_AT_ONCE)):
        if max(map(len, batch)) > MAX_COLUMNS:  # a spreadsheet may save all of its empty columns
            batch = [row if any(row[MAX_COLUMNS:]) else row[:MAX_COLUMNS] for row in batch]
        rows += batch
        check_extent(name, len(rows), width := max(width, *map(len, batch)))
    return rows


def _is_single_quoted(text: str, separator: str) -> bool:
    opening, border = text[:2000], re.escape(separator)
    if '"' in opening or "'" not in opening:
        return False
    return len(re.findall(rf"(?m)(?:^|{border}) ?'[^'\n]*'(?={border}|\r?$)", opening)) > 2


def _usual_width(rows: Grid) -> tuple[int, int]:
    """The commonest width above one, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _regular_rows(rows: Grid) -> int:
    return _usual_width(rows)[1]


def _fit(sample: str, separator: str) -> tuple[float, int]:
    rows = [row for row in _split(sample, separator) if any(row)]
    width, count = _usual_width(rows)
    if not rows:
        return 1, 0  # nothing but separators
    if not count:
        # A single column: any separator that does not occur leaves it whole.
        return 0.3, 0
    figures = dropwhile(lambda row: len(row) == 1, rows)
    if separator == "," and len(rows[0]) == 1 and all(either_number(",".join(row)) or _is_gap(row) for row in figures):
        return 0, 0
    # A separator that stands inside quoted cells cuts them in two.
    count -= sum(len(row) == width and any(map(_is_half_quoted, row)) for row in rows if '"' in sample)
    # Commas are common inside cells, and the other separators are not.
    return count / len(rows), width if separator in ",#|" else 1000


def _is_half_quoted(cell: str) -> bool:
    return cell.count('"') % 2 == 1 and _QUOTE_BESIDE_SEPARATOR.search(cell) is not None


def _is_gap(row: list[str]) -> bool:
    return len(row) == 1 and is_gap(row[0].strip())


def _lacks_corner(rows: Grid) -> bool:
    """R gives the column of row names no header, not even a blank one."""
    below = [row for row in rows[1:] if row]
    is_short = len(below) > 1 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) + 1 and row[-1] for row in below)
    return is_short and _is_names(rows[0], below[:1]) and len({row[0] for row in below}) == len(below)


def _is_names(row: list[str], below: Grid) -> bool:
    def is_worded(cells: list[str]) -> bool:
        return all(shape(cell.strip()) in ("", WORD, YEAR) for cell in cells)

    return is_worded(row) and not all(map(is_worded, below))


def _check_widths(rows: Grid, name: str, header_row: int | None) -> None:
    """A row that is wider than the header has an unquoted separator, and its cells would land in the wrong columns."""
    if rows and rows[0] and rows[0][0].startswith("# "):
        rows = [
            row[:1] if row and row[0].startswith("#") and number != header_row else row
            for number, row in enumerate(rows, 1)
        ]
    width = _usual_width(rows)[0]
    header = next((at for at, row in enumerate(rows) if len(row) * 2 > width and len(row) > 1), len(rows))
    # A line above the header, or a row of parents, may be shorter than the header itself.
    full = next((at for at, row in enumerate(rows[:20]) if len(row) == width), 0)
    if header_row and header_row <= len(rows) and any(rows[header_row - 1]):
        header = max(range(header_row), key=lambda at: (len(rows[at]), at))
    elif header < full and len(rows[header]) < width and _is_names(rows[full], rows[full + 1 : full + 2]):
        header = full
    for number, row in enumerate(rows[header:], header + 1):
        if any(cell.strip() for cell in row[len(rows[header]) :]):
            is_apart = any(not any(above) for above in rows[max(header, number - 4) : number - 1])
            if is_apart and _is_names(row, rows[number : number + 1]):
                header = number - 1  # of another table
                continue
            raise SortieError(
                "table",
                f"{name}: row {number} has {len(row)} cells, but the header has {len(rows[header])}. "
                "Put quotation marks _around cells that hold the separator.",
            )


def with_flags_as_marks(sheet: Sheet) -> Sheet:
    """In a file with Eurostat's header, `6.3 b` becomes `6.3 [b]`, which is read as a footnote's mark."""
    corner = next((at for row in sheet.grid[:1] for at, cell in enumerate(row) if _CORNER.search(cell)), None)
    if corner is None:
        return sheet
    grid = [[*row[: corner + 1], *map(_marked, row[corner + 1 :])] for row in sheet.grid]
    if not any(cell.endswith("]") for row in grid for cell in row[corner + 1 :]):
        return sheet
    note = "Eurostat's flags are put in brackets, as in “[b]”, and are no part of the figures."
    return replace(sheet, grid=grid, notes=[*sheet.notes, note])


def _marked(cell: str) -> str:
    found = _FLAGGED.fullmatch(cell)
    return f"{found[1]} [{found[2].removeprefix('@')}]" if found else cell


def _around(head: Grid, middle: bytes, tail: Grid, separator: str, lines: int) -> Rows | None:
    """Arrow splits the middle. None unless each of its lines is one row, as wide as the widest at either end."""
    import pyarrow as pa
    import pyarrow.csv as arrow_csv

    from engine.tables.grids.packed import PackedTexts

    width = max(map(len, head + tail))
    names = list(map(str, range(width)))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(middle),
            arrow_csv.ReadOptions(use_threads=False, block_size=_BLOCK_BYTES, column_names=names),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != lines:
        return None

    def part(rows: Grid, at: int) -> object:
        return pa.array([row[at] if at < len(row) else "" for row in rows], pa.string())

    return Rows(
        [PackedTexts(pa.concat_arrays([part(head, at), *table[at].chunks, part(tail, at)])) for at in range(width)]
    )
