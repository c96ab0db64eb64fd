"""A list as people type one in a note or a message: a name and its amount on each line."""

import re

from engine.tables.cells import WORD, YEAR, shape
from engine.tables.formats.aligned import lines_within_limits
from engine.tables.source import Grid

_BULLET = r"(?:(?:[-*•–]|\d{1,3}[.)]) +)?"
_ITEM = re.compile(rf"{_BULLET}(\S.*)(?: [-–—=]|:) +(\S.*)")
_SEPARATED = re.compile(r"[;|\t]|,(?![ \d])|(?<!\d),\d")
_SAMPLE = 200
_LONGEST_LINE = 200
_FEWEST_ITEMS = 3


def listed_grid(text: str, name: str) -> Grid | None:
    """None unless most lines are such items. The others are a title, a heading or an item with no figure."""
    opening = [line.strip() for line in text[:50_000].splitlines()[:_SAMPLE] if line.strip()]
    if any(len(line) > _LONGEST_LINE or _SEPARATED.search(line) for line in opening):
        return None
    rows = list(map(_cells, opening))
    if any("  " in row[0] or (len(row) == 1 and "," in row[0]) for row in rows):
        return None  # a table whose last cells have dashes
    # "2019 - 2020" and "3 - 1" are one value each, and so is "Block - 2" among other blocks.
    names = {row[0] for row in rows if len(row) == 2 and shape(row[0]) == WORD and _is_amount(row[1])}
    if len(names) < _FEWEST_ITEMS or len(names) * 2 <= len(rows):
        return None
    return [_cells(line.strip()) for line in lines_within_limits(text, name, 2)]


def _cells(line: str) -> list[str]:
    item = _ITEM.fullmatch(line) if len(line) <= _LONGEST_LINE else None
    return [item[1].strip(), item[2]] if item else [line]


def _is_amount(cell: str) -> bool:
    return shape(cell).startswith(("number", "duration", YEAR))
