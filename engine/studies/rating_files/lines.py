"""A file's rows of cells, each with the line that it starts on."""

import re
from typing import NamedTuple

from engine.errors import SortieError
from engine.spreadsheet import unguarded
from engine.tables.formats.delimited import read_delimited
from engine.tables.formats.encodings import decode
from engine.tables.formats.workbook import is_workbook, open_workbook

_BREAK = re.compile(r"\r\n?|\n")


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_lines(data: bytes, name: str) -> tuple[list[Line], list[str]]:
    """The rows that hold anything, all of one width, and notes on how they were read."""
    notes: list[str] = []
    if is_workbook(data):
        sheet = open_workbook(data, name).sheet()
        grid, notes = list(map(list, sheet.grid)), list(sheet.notes)
        numbers = list(range(1, len(grid) + 1))
    else:
        text = decode(data, name)
        if text.lstrip().startswith(("{", "[")):
            raise SortieError("ratings", f"{name} looks like JSON. Save the ratings as CSV, TSV or xlsx.")
        grid = list(read_delimited(text, name)[0])
        numbers, number = [], 2 if re.match('"?sep=.', text) else 1
        for row in grid:
            numbers.append(number)
            number += 1 + len(_BREAK.findall(" ".join(row)))
        if all(len(row) < 2 for row in grid):  # lined up with spaces
            grid = [" ".join(row).split() for row in grid]
    width = max(map(len, grid), default=0)
    lines = (
        Line(number, [unguarded(cell.strip()) for cell in row] + [""] * (width - len(row)))
        for number, row in zip(numbers, grid, strict=True)
    )
    return [line for line in lines if any(line.cells)], notes
