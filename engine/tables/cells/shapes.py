"""One cell on its own: its clean text, whether it is missing, and what it looks like."""

import re
from collections.abc import Sequence
from functools import lru_cache

from engine.lexicon.words import fold
from engine.tables.cells.dates import read_date, read_duration
from engine.tables.cells.numbers import is_nil, read_number, without_footnotes

_INVISIBLE_MARKS = "\ufeff\u200b\u200e\u200f\u2060"
_INVISIBLE = dict.fromkeys(map(ord, _INVISIBLE_MARKS))
# A cell with none of these is cleaned by stripping it.
CLEANED_MARKS = _INVISIBLE_MARKS + "[<="
_MARKUP = re.compile(r"\[(?:BOLD|ITALIC|EMPTY)\] ?|</?(?:bold|italic)>")  # SciGen's
_MISSING = re.compile(
    r"[-\u2010-\u2015−\s]*|\(?n ?/ ?a\)?|<na>|\\n|#(?:n/a|div/0!|value!|ref!|num!|name\?|null!)", re.IGNORECASE
)
# These are names and codes in a text column, and gaps in any other.
_MISSING_AMONG_AMOUNTS = {
    *"na n.a. n.a nan nat none null nil nd n.d. n/d n/k k.a. ? ?? ??? . .. ... : tba tbc tbd unknown missing".split(),
    "undefined",
    *("no data", "not available", "not applicable", "not known", "not reported", "(blank)", "(null)", "#nv"),
}
_CITATION = re.compile(r"(?<=[^\s\]])(?:\s*\[(?:[1-9]\d{0,2}|[a-z]|(?:note|nb|n) ?\d+)\])+$")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
WORD = "word"
YEAR = "year"


def clean(cell: str) -> str:
    if not cell.isascii():
        cell = cell.translate(_INVISIBLE)
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        cell = cell[2:-1]  # as exports keep a spreadsheet from dropping zeros
    return (_MARKUP.sub("", cell) if "[" in cell or "<" in cell else cell).strip()


def is_missing(text: str) -> bool:
    return _MISSING.fullmatch(text) is not None


def is_gap(text: str) -> bool:
    """Missing, if the column holds amounts."""
    text = without_footnotes(text)
    return is_missing(text) or fold(text) in _MISSING_AMONG_AMOUNTS


def word_key(text: str) -> str:
    """The form in which a cell is compared as text. Italy[3] is Italy."""
    return fold(_CITATION.sub("", text) if text.endswith("]") and len(text) < 200 else text)


def filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def shape(text: str) -> str:
    """Equal for cells that could share a column: "" for a gap, WORD, YEAR, or a kind of figure."""
    return _remembered_shape(text) if len(text) < 100 else _shape(text)


def _shape(text: str) -> str:
    if is_gap(text):
        return ""
    if not re.search(r"\d", text):
        return "" if is_nil(text) else WORD  # zero fits a column in any currency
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


# The header, the units and the totals are all judged by the same opening rows.
_remembered_shape = lru_cache(maxsize=2048)(_shape)
