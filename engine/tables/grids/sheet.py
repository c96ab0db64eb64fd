"""A grid held by column, and the sheet that a table was found in, kept so that it can be read in another way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, fields
from itertools import zip_longest
from typing import Any, Literal, TypeVar, overload

from engine.tables.choices import Choices
from engine.tables.grids.texts import ListedTexts, Texts

Grid = list[list[str]]
# What the kind of file says of 1.234. Typed numbers, as in a workbook, have points; semicolons go with either mark.
Origin = Literal["text", "semicolons", "workbook"]
ALL_PARTS = -1
_STORED_WHERE_SET = ("name", "sheet_names", "marked_header", "is_records", "part")

LONG_ROWS, LONG_CELLS = 1000, 60_000
# More would only wait for the interpreter's lock, and each reserves address space.
_THREADS = 2
Found = TypeVar("Found")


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


def is_long(rows: int, columns: int) -> bool:
    """Whether Arrow saves more time than it takes to load."""
    return rows >= LONG_ROWS and rows * columns >= LONG_CELLS


class Rows(Sequence[list[str]]):
    def __init__(self, columns: Sequence[Texts]) -> None:
        self.columns = columns

    @classmethod
    def of(cls, grid: Sequence[Sequence[str]]) -> Rows:
        """With clean cells, and short rows padded."""
        if isinstance(grid, Rows):
            return cls(grid.for_each_column(lambda _, texts: texts.cleaned()))
        if not is_long(len(grid), max(map(len, grid), default=0)):
            return cls([ListedTexts(texts).cleaned() for texts in zip_longest(*grid, fillvalue="")])
        from engine.tables.grids.packed import PackedTexts

        return cls([PackedTexts.of(texts).cleaned() for texts in zip_longest(*grid, fillvalue="")])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __iter__(self) -> Iterator[list[str]]:
        return map(list, zip(*self.columns, strict=True))

    @overload
    def __getitem__(self, at: int) -> list[str]: ...
    @overload
    def __getitem__(self, at: slice) -> list[list[str]]: ...
    def __getitem__(self, at: Any) -> Any:
        found = [texts[at] for texts in self.columns]
        return list(map(list, zip(*found, strict=True))) if isinstance(at, slice) else found

    def for_each_column(self, work: Callable[[int, Texts], Found]) -> list[Found]:
        """Long columns are worked on side by side, since Arrow and NumPy leave the interpreter free."""
        places = range(len(self.columns))
        if not is_long(len(self), len(self.columns)):
            return list(map(work, places, self.columns))
        with ThreadPoolExecutor(_THREADS) as pool:
            return list(pool.map(work, places, self.columns))

    def taken(self, rows: Sequence[int]) -> Rows:
        return Rows([texts.taken(rows) for texts in self.columns])

    def rows_of(self, row: Sequence[str]) -> list[int]:
        """Where this very row stands."""
        found = self.columns[0].rows_of(row[0])
        for texts, text in zip(self.columns[1:], row[1:], strict=True):
            found = found and [found[at] for at in texts.taken(found).rows_of(text)]
        return found

    def without_empty_columns(self) -> Rows:
        return Rows([texts for texts in self.columns if any(texts[:10]) or len(texts.rows_of("")) < len(texts)])
