"""How far a first row reads as one more row of data, where the types of its cells do not tell."""

import re
from collections.abc import Sequence

from engine.tables.cells import WORD, YEAR, is_gap, shape
from engine.tables.values import fold

Row = Sequence[str]

_HEADING_WORDS = frozenset(
    "name id country nation region state city town team club player athlete item product model method system category"
    " type group class title label year month date age size branch company metric measure dataset task total sum"
    " average mean note remark comment description rank position result score opponent venue location place role"
    " number code status event time format genre director season episode party notes winner source value round".split()
)
_WORD = re.compile(r"[^\W\d_]+")
_DIGITS = re.compile(r"\d+")
_LONG_CELL = 45


def data_likeness(top: Row, below: Sequence[Row]) -> float:
    """About the number of cells that are like those below them, less the number that read as headings."""
    return sum(_likeness(fold(cell), [fold(row[at]) for row in below if row[at]]) for at, cell in enumerate(top))


def _likeness(cell: str, column: Sequence[str]) -> float:
    column = [text[:200] for text in column if not is_gap(text)]
    if is_gap(cell) or not column:
        return 0
    words = set(_WORD.findall(cell))
    is_heading = len(cell.split()) < 4 and any(word.removesuffix("s") in _HEADING_WORDS for word in words)
    if cell in column:
        if shape(cell) == WORD and sum(shape(text) == WORD for text in column) < 0.3 * len(column):
            return 0  # a header that is repeated above a new section
        is_link = len(cell.split()) == 1 and column.count(cell) > 0.7 * len(column)  # "Report" above every "Report"
        return 0.25 if is_link else 1 if column.count(cell) > 1 or not is_heading else 0
    with_digits = sum(map(bool, map(_DIGITS.search, column))) / len(column)
    if _DIGITS.search(cell) and words and with_digits >= 0.5:
        is_alike = _pattern(cell) in map(_pattern, column) or any(words & set(_WORD.findall(text)) for text in column)
        return 1 if is_alike and not is_heading else 0
    if _DIGITS.search(cell):
        is_alike = not words and shape(cell) != YEAR and _pattern(cell) in map(_pattern, column)
        return 0.5 if is_alike and not cell.isdigit() else 0
    if is_heading:
        return -1 if len(words) == 1 else -0.5
    if with_digits > 0.8:
        return -0.75
    # "Round" heads "Round 1", whereas "Monaco Grand Prix" is one of a kind with "Belgian Grand Prix".
    sharing = sum(len(words & set(_WORD.findall(text))) > 1 for text in column)
    is_long = len(cell) > _LONG_CELL and any(len(text) > _LONG_CELL for text in column)
    return 0.75 if sharing or is_long else 0


def _pattern(text: str) -> str:
    return _DIGITS.sub("9", _WORD.sub("a", text))
