"""The header of a typeset table."""

from engine.tables.choices import MAX_HEADER_ROWS
from engine.tables.source import Grid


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
