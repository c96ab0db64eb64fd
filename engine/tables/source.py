"""The grid that a table was found in, kept so that a person can have it read in another way."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from engine.tables.choices import Choices

Grid = list[list[str]]
# What the kind of file says of 1.234. A workbook's numbers have points; semicolons go with either mark.
Origin = Literal["text", "semicolons", "workbook"]


@dataclass(frozen=True, eq=False)
class Source:
    """Rows are numbered from 1, as a spreadsheet shows the file."""

    grid: Sequence[Sequence[str]]
    header_rows: Sequence[int]
    # The number of each row of the table.
    rows: Sequence[int]
    choices: Choices = Choices()
    origin: Origin = "text"
    # On the file itself, and so true of every reading.
    notes: Sequence[str] = ()

    def to_json(self, table_row: Callable[[int], list[str]]) -> dict[str, Any]:
        """A row that the table holds as it is becomes null, so that no cell is stored twice."""
        grid: list[list[str] | None] = [list(row) for row in self.grid]
        for at, number in enumerate(self.rows):
            if grid[number - 1] == table_row(at):
                grid[number - 1] = None
        return {
            "grid": grid,
            "header_rows": list(self.header_rows),
            "rows": list(self.rows),
            "choices": self.choices.to_json(),
            "origin": self.origin,
            "notes": list(self.notes),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], table_row: Callable[[int], list[str]]) -> Source:
        grid = list(stored["grid"])
        for at, number in enumerate(stored["rows"]):
            if grid[number - 1] is None:
                grid[number - 1] = table_row(at)
        choices = Choices.of(stored["choices"])
        return cls(grid, tuple(stored["header_rows"]), stored["rows"], choices, stored["origin"], stored["notes"])
