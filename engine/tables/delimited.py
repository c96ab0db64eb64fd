"""CSV and its relatives: the encoding and the separator are detected."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice

from engine.errors import SortieError
from engine.tables.cells import WORD, YEAR, shape
from engine.tables.numbers import read_number
from engine.tables.source import Grid

SEPARATORS = "\t;,#|"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b]")

csv.field_size_limit(2**26)


def decode(data: bytes, name: str) -> str:
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    text: str | None
    try:
        text = data.decode(marked or _unmarked_wide(data) or "utf-8")
    except UnicodeDecodeError:
        text = None if marked else _decode_legacy(data)
    if text is None or "\0" in text or len(_CONTROL.findall(text[:4000])) > 3 or text.startswith("%PDF"):
        raise SortieError("table", f"{name} is not a text file or a workbook. Save it as CSV, TSV or xlsx.")
    return text.rstrip("\x1a")  # the end-of-file mark of DOS


def _unmarked_wide(data: bytes) -> str | None:
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        high_bytes = data[start:400:2]
        if len(high_bytes) > 3 and high_bytes.count(0) > 0.8 * len(high_bytes):
            return encoding
    return None


def _decode_legacy(data: bytes) -> str | None:
    # Detection is unreliable on a few accents, and those are nearly always Windows' Western encoding.
    if not re.search(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]", data):
        return data.decode("cp1252")
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return str(best) if best else None


def read_delimited(text: str, name: str, header_row: int | None = None) -> tuple[Grid, str]:
    """The rows and their separator. `header_row` is the last row of a header that a person chose."""
    if fenced := re.fullmatch(r"\s*```\w*\r?\n(.*\n)```\s*", text, re.DOTALL):  # as pasted from a chat
        text = fenced[1]
    if stated := re.match(r'"?sep=(.)"?[^\r\n]*(?:\r\n?|\n)', text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text[:100_000], candidate))
    rows = _split(text, separator)
    _check_widths(rows, name, header_row)
    return rows, separator


def _split(text: str, separator: str, limit: int | None = None) -> Grid:
    def rows(quoting: bool, strict: bool) -> Grid:
        reader = csv.reader(
            io.StringIO(text, newline=""),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
            skipinitialspace=separator != " ",
            strict=strict,
        )
        return list(islice(reader, limit))

    try:
        return rows(quoting=True, strict=True)
    except csv.Error:
        # A stray quotation mark must not swallow the lines after it.
        return max(rows(quoting=True, strict=False), rows(quoting=False, strict=False), key=_regular_rows)


def _usual_width(rows: Grid) -> tuple[int, int]:
    """The commonest width above one, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _regular_rows(rows: Grid) -> int:
    return _usual_width(rows)[1]


def _fit(sample: str, separator: str) -> tuple[float, int]:
    rows = [row for row in _split(sample, separator, 200) if any(row)]
    width, count = _usual_width(rows)
    if not rows:
        return 1, 0  # nothing but separators
    if not count:
        # A single column: any separator that does not occur leaves it whole.
        return 0.3, 0
    if separator == "," and len(rows[0]) == 1 and all(_is_one_number(",".join(row)) for row in rows[1:]):
        return 0, 0
    # Commas are common inside cells, and the other separators are not.
    return count / len(rows), width if separator in ",#|" else 1000


def _is_one_number(line: str) -> bool:
    return bool(read_number(line) or read_number(line, decimal_comma=True))


def _is_names(row: list[str], below: Grid) -> bool:
    def is_worded(cells: list[str]) -> bool:
        return all(shape(cell.strip()) in ("", WORD, YEAR) for cell in cells)

    return is_worded(row) and not all(map(is_worded, below))


def _check_widths(rows: Grid, name: str, header_row: int | None) -> None:
    """A row that is wider than the header has an unquoted separator, and its cells would land in the wrong columns."""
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
            raise SortieError(
                "table",
                f"{name}: row {number} has {len(row)} cells, but the header has {len(rows[header])}. "
                "Put quotation marks around cells that hold the separator.",
            )
