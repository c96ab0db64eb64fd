"""Searching all the cells of a column in one pass, which is many times quicker than a cell at a time."""

import re
from collections.abc import Iterable, Sequence

# No clean cell holds it.
BORDER = "\0"


def joined(texts: Iterable[str]) -> str:
    """With a border before and after each text."""
    return f"{BORDER}{BORDER.join(texts)}{BORDER}"


def rows_matching(pattern: re.Pattern[str], cells: str) -> list[int]:
    """The rows of a joined column in which a match begins. It may begin on the border before its cell."""
    rows, row, at = [], -1, 0
    for found in pattern.finditer(cells):
        row += cells.count(BORDER, at, found.start() + 1)
        at = found.start() + 1
        rows.append(row)
    return list(dict.fromkeys(rows))


def rows_holding(words: Sequence[str], texts: Iterable[str]) -> list[int]:
    """Where any of these lower-case words occurs, in any case."""
    cells = joined(texts).lower()
    present = [word for word in words if word in cells]
    return rows_matching(re.compile("|".join(present)), cells) if present else []
