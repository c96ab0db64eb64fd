"""The header of a typeset table, and the lines around it."""

from collections.abc import Iterable, Sequence

from engine.tables.cells import WORD, YEAR, shape
from engine.tables.choices import MAX_HEADER_ROWS
from engine.tables.source import Grid

_OPENING_ROWS = 10
_LONGEST_NOTE = 200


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
