"""A typed column and its values, held so that comparing, sorting and counting are integer array operations."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, wraps
from typing import Any, Literal, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine.lexicon.words import fold
from engine.tables.cells import (
    NO_UNIT,
    DateParts,
    Unit,
    either_number,
    read_date,
    read_duration,
)

CellType = Literal["number", "date", "duration", "text"]
# A number itself, a date's day number, a duration's seconds, or folded text.
Key = Decimal | str
RowIndices = NDArray[np.intp]
Floats = NDArray[np.float64]
ABSENT = -1
Derived = TypeVar("Derived")


@dataclass(frozen=True, slots=True)
class Value:
    type: CellType
    key: Key
    text: str
    unit: Unit = NO_UNIT
    # A literal that is compared with a cell is read in the manner of the cell's column.
    column: Column | None = field(default=None, compare=False, repr=False)

    @property
    def amount(self) -> Decimal:
        assert isinstance(self.key, Decimal)
        return self.key

    def to_json(self) -> int | float | str:
        if self.type != "number":
            return self.text
        return int(self.amount) if self.amount == self.amount.to_integral_value() else float(self.amount)


@dataclass(frozen=True)
class Style:
    """The choices made for a whole column. Literals compared with it are read in the same way."""

    unit: Unit = NO_UNIT
    decimal_comma: bool = False
    day_first: bool = False
    # For dates without a year: the year that stands in, and the month in which the column's season begins.
    season: tuple[int, int] | None = None

    def day_number(self, parts: DateParts) -> Decimal | None:
        if (parts.year is None) != (self.season is not None):
            return None
        year, first_month = self.season or (0, 1)
        return parts.day_number(year + (parts.month < first_month))


@dataclass(frozen=True, eq=False)
class Column:
    """Cell `row` holds level `codes[row]`: one of the sorted `amounts`, or one of the sorted `words` after them.

    A text column has only words. Another column may have a few ("postponed"), which equal themselves and have
    no order. Missing cells and summary rows are ABSENT.
    """

    name: str
    type: CellType
    texts: Sequence[str]
    amounts: Sequence[Decimal]
    words: Sequence[str]
    codes: NDArray[np.int32]
    style: Style = Style()
    # A role that a person chose, which overrides the guess of roles.py.
    role: str | None = None
    # Why the values and their order rest on a guess, if they do. Nothing that needs them is verified.
    doubt: str = ""
    # The columns whose cells stand under each other in this one, if it is such a stack.
    stack: tuple[str, ...] = ()
    # Its cell in each row of a header that has several.
    path: tuple[str, ...] = ()
    # "section" or "group" for a column that the sheet shows only as lines across it, or as headings and indents.
    outline: str = ""

    @classmethod
    def from_keys(
        cls,
        name: str,
        cell_type: CellType,
        texts: Sequence[str],
        keys: Mapping[str, Key],
        skipped_rows: Sequence[int],
        style: Style,
    ) -> Column:
        """`keys` gives the value of each text that is not missing."""
        distinct = set(keys.values())
        amounts = sorted(key for key in distinct if isinstance(key, Decimal))
        words = sorted(key for key in distinct if isinstance(key, str))
        code_of = {key: code for code, key in enumerate([*amounts, *words])}
        by_text = {text: code_of[key] for text, key in keys.items()}
        codes = np.fromiter((by_text.get(text, ABSENT) for text in texts), np.int32, len(texts))
        codes[list(skipped_rows)] = ABSENT
        return cls(name, cell_type, texts, amounts, words, codes, style)

    @cached_property
    def rows(self) -> RowIndices:
        """The rows that hold a value."""
        return np.flatnonzero(self.codes != ABSENT)

    @cached_property
    def first_rows(self) -> RowIndices:
        """The first row of each distinct value, in table order."""
        return self.distinct(self.rows)

    def distinct(self, rows: RowIndices) -> RowIndices:
        return rows[np.sort(np.unique(self.codes[rows], return_index=True)[1])]

    def value(self, row: int) -> Value:
        code = int(self.codes[row])
        if code < len(self.amounts):
            return Value(self.type, self.amounts[code], self.texts[row], self.style.unit, self)
        return Value("text", self.words[code - len(self.amounts)], self.texts[row], NO_UNIT, self)

    def code_of(self, key: Key) -> int | None:
        if isinstance(key, Decimal):
            at = bisect_left(self.amounts, key)
            return at if at < len(self.amounts) and self.amounts[at] == key else None
        at = bisect_left(self.words, key)
        return len(self.amounts) + at if at < len(self.words) and self.words[at] == key else None

    def read(self, value: Value) -> Key | None:
        """`value` as this column's type, or None if it cannot be one."""
        if self.type == "text":
            if value.type == "text" and value.column is not None and value.column.name == self.name:
                return value.key  # however it is printed
            # A cell's value lacks its citation mark, and its own text must still find it.
            text = fold(value.text)
            cited = self._row_by_text.get(text) if text.endswith("]") else None
            return text if cited is None else self.value(cited).key
        if value.type == self.type or (value.type, self.type) == ("number", "duration"):
            return value.key
        # A cell's own text finds that cell, however the column came to be read.
        row = self._row_by_text.get(fold(value.text)) if value.type == "text" else None
        return self.value(row).key if row is not None else read_as(self.type, value.text, self.style)

    @cached_property
    def _row_by_text(self) -> dict[str, int]:
        rows = self.first_rows if isinstance(self.texts, ComputedTexts) else self.rows
        return {fold(self.texts[row]): row for row in rows.tolist()}


class ComputedTexts(Sequence[str]):
    """The texts of a derived column, written only when they are asked for."""

    def __init__(self, codes: NDArray[np.int32], text_of: Callable[[int], str]) -> None:
        self.codes, self.text_of = codes, text_of

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: Any) -> Any:
        return "" if self.codes[row] == ABSENT else self.text_of(int(self.codes[row]))


def read_as(cell_type: CellType, text: str, style: Style) -> Key | None:
    if cell_type == "number":
        number = either_number(text, style.decimal_comma)
        return number.amount if number else None
    if cell_type == "date":
        parts = read_date(text, style.day_first)
        return style.day_number(parts) if parts else None
    return read_duration(text) if cell_type == "duration" else fold(text)


def floats(column: Column, most: int | None = None) -> Floats:
    """Each row's amount, or NaN. These guide a guess or a plan, and never stand in a sentence."""
    if most is not None:
        known, codes = len(column.amounts), column.codes[:most].tolist()
        return np.array([float(column.amounts[code]) if 0 <= code < known else np.nan for code in codes])
    # Words and ABSENT, which is -1, both land on NaN.
    return np.append(np.asarray(column.amounts, float), [np.nan] * (len(column.words) + 1)).take(column.codes)


def figures_of(
    columns: Sequence[Column], types: Sequence[CellType] = ("number",), besides: Column | None = None
) -> Floats:
    """The floats of those that have these types, by row and then column."""
    found = [floats(column) for column in columns if column.type in types and column is not besides]
    return np.array(found).T if found else np.empty((len(columns[0].codes), 0))


def joint_codes(columns: Sequence[Column]) -> NDArray[np.intp]:
    """A number for each row that is the same where all the columns are, and -1 where one is blank."""
    joint = np.zeros(len(columns[0].codes), np.intp)
    for column in columns:
        levels = len(column.amounts) + len(column.words)
        if joint.max(initial=0) * levels > 2**40:
            joint = np.where(joint < 0, -1, np.unique(joint, return_inverse=True)[1])
        joint = np.where((joint < 0) | (column.codes < 0), -1, joint * levels + column.codes)
    return joint


def per_column(derive: Callable[[Column], Derived]) -> Callable[[Column], Derived]:
    """Caches what is derived from a column for as long as the column lives."""
    found: WeakKeyDictionary[Column, Derived] = WeakKeyDictionary()

    @wraps(derive)
    def cached(column: Column) -> Derived:
        if column not in found:
            found[column] = derive(column)
        return found[column]

    return cached
