"""A table as it was read, its stored form, and knowing it again in another file."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from engine.display import counted, html_table
from engine.errors import SortieError, check_format
from engine.tables.cells import clean
from engine.tables.choices import FILE_CHOICES, ProfileChoices
from engine.tables.column import Column, Style
from engine.tables.grids.sheet import Source
from engine.tables.values import fold

TABLE_FORMAT = 1
_ROWS_DISPLAYED = 20

Derived = TypeVar("Derived")

# What the reader calls a column with no name, and adds to a name that is taken.
_INVENTED = re.compile(r"^column \d+$|(?: \( ?\d+ ?\))+$")


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: Sequence[Column]
    summary_rows: Sequence[int] = ()
    notes: Sequence[str] = ()
    # Why it is a guess which rows are data, if it is. Nothing about such a table is verified.
    doubt: str = ""
    source: Source | None = field(default=None, repr=False)
    chosen: ProfileChoices = ProfileChoices()
    _derived: dict[object, Any] = field(default_factory=dict, repr=False)

    @property
    def row_count(self) -> int:
        return len(self.columns[0].texts)

    @property
    def data_row_count(self) -> int:
        """Without the summary rows."""
        return self.row_count - len(self.summary_rows)

    def row(self, index: int) -> list[str]:
        return [column.texts[index] for column in self.columns]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {fold(column.name): position for position, column in enumerate(self.columns)}

    def position(self, name: str) -> int:
        position = self._positions.get(fold(name))
        if position is None:
            nearest = get_close_matches(fold(name), self._positions, n=1, cutoff=0)[0]
            raise SortieError("name", f"There is no column “{name}”. The nearest is “{self.column(nearest).name}”.")
        return position

    def column(self, name: str) -> Column:
        return self.columns[self.position(name)]

    def with_title(self, title: str) -> Table:
        return self if title == self.title else replace(self, title=title, _derived={})

    def with_columns(self, names: Sequence[str]) -> Table:
        """The same rows, in the named columns only."""
        kept = [self.columns[position] for position in sorted({self.position(name) for name in names})]
        return replace(self, columns=kept, chosen=self.chosen.within(column.name for column in kept), _derived={})

    def knowing(self, facts: Mapping[Callable[[Table], Any], Any]) -> Table:
        """The same table, for which these `per_table` functions give these answers."""
        return replace(self, _derived=dict(facts.items()))

    @property
    def doubts(self) -> list[str]:
        """The table's own and its columns'."""
        return [doubt for doubt in (self.doubt, *(column.doubt for column in self.columns)) if doubt]

    @property
    def choices(self) -> dict[str, Any]:
        """What a person chose, as the keyword arguments of `read_table`."""
        return self.source.choices.to_json() if self.source else {}

    @property
    def reading_choices(self) -> dict[str, Any]:
        """Those that can be changed without the file."""
        return {name: choice for name, choice in self.choices.items() if name not in FILE_CHOICES}

    @property
    def as_read(self) -> Source:
        """The source, for which the header and the rows stand in where none was kept."""
        if self.source:
            return self.source
        grid = [[column.name for column in self.columns], *map(self.row, range(self.row_count))]
        return Source(grid=grid, header_rows=(1,), rows=range(2, len(grid) + 1))

    def __repr__(self) -> str:
        return f"Table(title={self.title!r}, columns={[column.name for column in self.columns]}, rows={self.row_count})"

    def _repr_html_(self) -> str:
        header = [f"{column.name}\n({column.type})" for column in self.columns]
        rows = map(self.row, range(min(self.row_count, _ROWS_DISPLAYED)))
        return html_table(header, rows, self.title, [f"{counted(self.row_count, 'row')}.", *self.notes])

    @cached_property
    def digest(self) -> str:
        """Identifies the cells and how they were read, whatever the title."""
        columns = [_column_json(column) for column in self.columns]
        choices = self.reading_choices
        content = [columns, self.doubt, choices] if self.doubt or choices else columns
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    def to_json(self) -> dict[str, Any]:
        """Holds each cell's value beside its text, so that loading needs no reader."""
        return {
            "format": TABLE_FORMAT,
            "title": self.title,
            "summary_rows": list(self.summary_rows),
            "notes": list(self.notes),
            "columns": [
                _column_json(column) | _where_set(path=list(column.path), outline=column.outline)
                for column in self.columns
            ],
            **_where_set(doubt=self.doubt, source=self.source and self.source.to_json(self.row)),
            **_where_set(profile=self.chosen.to_json()),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Table:
        check_format(stored.get("format"), TABLE_FORMAT, "This table", "table")
        columns = [_stored_column(column) for column in stored["columns"]]
        summary_rows, notes = tuple(stored["summary_rows"]), tuple(stored["notes"])
        chosen = ProfileChoices.of(stored.get("profile", {}))
        table = cls(stored["title"], columns, summary_rows, notes, stored.get("doubt", ""), chosen=chosen)
        return replace(table, source=Source.from_json(stored["source"], table.row)) if "source" in stored else table


def _where_set(**parts: object) -> dict[str, object]:
    """A table that has none of these keeps the form and the digest that it had before they existed."""
    return {name: part for name, part in parts.items() if part}


def _column_json(column: Column) -> dict[str, Any]:
    return {
        "name": column.name,
        "type": column.type,
        "texts": list(column.texts),
        "amounts": [str(amount) for amount in column.amounts],
        "words": list(column.words),
        "codes": column.codes.tolist(),
        "style": asdict(column.style),
        **_where_set(role=column.role, doubt=column.doubt),
    }


def _stored_column(stored: Mapping[str, Any]) -> Column:
    settings: dict[str, Any] = {
        name: tuple(setting) if isinstance(setting, list) else setting for name, setting in stored["style"].items()
    }
    amounts = [Decimal(amount) for amount in stored["amounts"]]
    codes = np.array(stored["codes"], np.int32)
    column = Column(stored["name"], stored["type"], stored["texts"], amounts, stored["words"], codes, Style(**settings))
    column = replace(column, path=tuple(map(str, stored.get("path", ()))), outline=str(stored.get("outline", "")))
    return replace(column, role=stored.get("role"), doubt=stored.get("doubt", ""))


def per_table(derive: Callable[[Table], Derived]) -> Callable[[Table], Derived]:
    """Caches an index or summary for as long as its table lives."""

    @wraps(derive)
    def cached(table: Table) -> Derived:
        if cached not in table._derived:
            table._derived[cached] = derive(table)
        found: Derived = table._derived[cached]
        return found

    return cached


def grid_fingerprint(grid: Iterable[Sequence[str]]) -> str:
    """The same for the same cells, header included, whatever their order, case, spacing and punctuation.

    A row counts once, since the reader drops those that repeat the header.
    """
    rows = {tuple(sorted(filter(None, map(_bare, row)))) for row in grid}
    cells = sorted(cell for row in rows for cell in row)
    return hashlib.sha256("\n".join(cells).encode(errors="replace")).hexdigest()


def _bare(cell: str) -> str:
    return "".join(filter(str.isalnum, _INVENTED.sub("", fold(clean(cell)))))


@per_table
def fingerprint(table: Table) -> str:
    """Unlike the digest, it does not depend on how the table was read."""
    source = table.as_read
    return grid_fingerprint(source.grid[number - 1] for number in (*source.header_rows, *source.rows))
