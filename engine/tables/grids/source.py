"""The grid that a table was found in, kept so that a person can have it read in another way."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from engine.tables.choices import Choices

Grid = list[list[str]]
# What the kind of file says of 1.234. Typed numbers, as in a workbook, have points; semicolons go with either mark.
Origin = Literal["text", "semicolons", "workbook"]
ALL_PARTS = -1
_STORED_WHERE_SET = ("name", "sheet_names", "marked_header", "is_records", "part")


def part_name(sheet: str, part: int) -> str:
    """A sheet's name, if it has one, stands for its first table."""
    own = "all tables as one" if part == ALL_PARTS else f"table {part}"
    return own.capitalize() if not sheet else sheet if part == 1 else f"{sheet}, {own}"


@dataclass(frozen=True)
class Hidden:
    """Where a grid differs from what a person sees on opening its file. Places are counted from 0."""

    # Hidden, filtered out or struck out.
    rows: tuple[int, ...] = ()
    columns: tuple[int, ...] = ()
    cells: tuple[tuple[int, int], ...] = ()
    # The cells that hold a formula which was never worked out, each with what was saved for it.
    formulas: tuple[tuple[int, int, str], ...] = ()
    # Of a shortened print: its rows of dots, and the words that give its length.
    ellipses: tuple[int, ...] = ()
    size: str = ""
    # Figures that are merged over several cells: the first row and column, and those after the last.
    merged: tuple[tuple[int, int, int, int], ...] = ()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Hidden:
        def frozen(part: Any) -> Any:
            return tuple(map(frozen, part)) if isinstance(part, list | tuple) else part

        return cls(**{name: frozen(part) for name, part in stored.items()})


@dataclass(frozen=True, eq=False, kw_only=True)
class Sheet:
    """One grid of a file, with what the format itself says about it. Rows are numbered from 1."""

    grid: Sequence[Sequence[str]]
    origin: Origin = "text"
    # On the file itself, and so true of every reading.
    notes: Sequence[str] = ()
    # Its own name and those of all the file's sheets, where there are several.
    name: str = ""
    sheet_names: Sequence[str] = ()
    caption: str = ""
    marked_header: Sequence[int] = ()
    # Records have their keys for a header, and no title or notes among them.
    is_records: bool = False
    hidden: Hidden = Hidden()
    # Which of the tables on it is meant: from 1, or ALL_PARTS for all as one. 0 is the first, where none was named.
    part: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Source(Sheet):
    """A sheet, and where the table lies in it."""

    header_rows: Sequence[int]
    # The number of each row of the table.
    rows: Sequence[int]
    choices: Choices = Choices()

    @classmethod
    def within(cls, sheet: Sheet, header_rows: Sequence[int], rows: Sequence[int], choices: Choices) -> Source:
        own = {field.name: getattr(sheet, field.name) for field in fields(Sheet)}
        return cls(**own, header_rows=header_rows, rows=rows, choices=choices)

    @property
    def unasked_notes(self) -> Sequence[str]:
        """The notes on the file, less the first where it only names the sheet that was asked for."""
        return self.notes[1:] if self.name and self.choices.sheet is not None else self.notes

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
            **{key: getattr(self, key) for key in _STORED_WHERE_SET if getattr(self, key)},
            **({"hidden": asdict(self.hidden)} if self.hidden != Hidden() else {}),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], table_row: Callable[[int], list[str]]) -> Source:
        grid = list(stored["grid"])
        for at, number in enumerate(stored["rows"]):
            if grid[number - 1] is None:
                grid[number - 1] = table_row(at)
        return cls(
            grid=grid,
            header_rows=tuple(stored["header_rows"]),
            rows=stored["rows"],
            choices=Choices.of(stored["choices"]),
            origin=stored["origin"],
            notes=stored["notes"],
            hidden=Hidden.from_json(stored.get("hidden", {})),
            **{key: stored[key] for key in _STORED_WHERE_SET if key in stored},
        )
