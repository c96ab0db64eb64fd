"""One cell on its own: its clean text, whether it is missing, and what it looks like."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from engine.tables.dates import read_date, read_duration
from engine.tables.numbers import read_number, without_footnotes
from engine.tables.scanning import BORDER, joined, rows_matching
from engine.tables.values import fold

_INVISIBLE_MARKS = "\0\ufeff\u200b\u200e\u200f\u2060"
_INVISIBLE = dict.fromkeys(map(ord, _INVISIBLE_MARKS))
_MARKUP = re.compile(r"\[(?:BOLD|ITALIC|EMPTY)\] ?|</?(?:bold|italic)>|\x1b\[[\d;]*m")  # SciGen's, and colours
_MISSING = re.compile(
    r"[-\u2010-\u2015−\s]*|\(?n ?/ ?a\)?|<na>|\\n|#(?:n/a|div/0!|value!|ref!|num!|name\?|null!)", re.IGNORECASE
)
_MISSING_CELL = re.compile(rf"{BORDER}(?=[^0-9a-mo-zA-MO-Z])(?i:{_MISSING.pattern})(?={BORDER})")
# These are names and codes in a text column, and gaps in any other.
_MISSING_AMONG_AMOUNTS = {
    *"na n.a. n.a nan nat none null nil nd n.d. n/d n/k k.a. ? ?? ??? . .. ... : tba tbc tbd unknown missing".split(),
    *("no data", "not available", "not applicable", "not known", "not reported", "(blank)", "(null)", "#nv"),
}
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_ROWS_AT_ONCE = 500
WORD = "word"
YEAR = "year"


def clean(cell: str) -> str:
    if not cell.isascii() or "\0" in cell:
        cell = cell.translate(_INVISIBLE)
    return (_MARKUP.sub("", cell) if "[" in cell or "<" in cell or "\x1b" in cell else cell).strip()


def clean_rows(grid: Sequence[Sequence[str]]) -> list[list[str]]:
    """All of one width. Lists that need no cleaning are not copied."""
    width, rows = max(map(len, grid), default=0), list[Any]()
    for start in range(0, len(grid), _ROWS_AT_ONCE):
        batch = grid[start : start + _ROWS_AT_ONCE]
        cells = list(chain.from_iterable(batch))
        text = "".join(cells)
        is_marked = any(mark in text for mark in _INVISIBLE_MARKS + "[<\x1b")
        if is_marked or len(cells) < width * len(batch) or list(map(str.strip, cells)) != cells:
            batch = [[*map(clean if is_marked else str.strip, row), *[""] * (width - len(row))] for row in batch]
        rows += batch
    return rows


def missing_rows(texts: Sequence[str]) -> list[int]:
    return rows_matching(_MISSING_CELL, joined(texts)) if texts else []


def is_missing(text: str) -> bool:
    return _MISSING.fullmatch(text) is not None


def is_gap(text: str) -> bool:
    """Missing, if the column holds amounts."""
    text = without_footnotes(text)
    return is_missing(text) or fold(text) in _MISSING_AMONG_AMOUNTS


def filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def shape(text: str) -> str:
    """Equal for cells that could share a column: "" for a gap, WORD, YEAR, or a kind of figure."""
    if is_gap(text):
        return ""
    if not re.search(r"\d", text):
        return WORD
    if _YEAR.fullmatch(without_footnotes(text)):
        return YEAR
    if number := read_number(text) or read_number(text, True):
        return " ".join(["number", *fold(" ".join(number.unit)).split()])
    if read_date(text) or read_date(text, True):
        return "date"
    if read_duration(text) is not None:
        return "duration"
    if sum(map(str.isalpha, text)) > 1 or not text[0].isdigit():
        return WORD
    return re.sub(r"\d+", "9", _YEAR.sub("y", text))  # scores, seasons and codes
