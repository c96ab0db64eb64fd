"""What programmes compute with, and testing cells and values against a condition."""

from __future__ import annotations

import operator
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from engine.errors import SortieError
from engine.tables.column import Column, RowIndices, Style, read_as
from engine.tables.values import CellType, Key, Value, fold

ORDERINGS = {"GT": operator.gt, "GEQ": operator.ge, "LT": operator.lt, "LEQ": operator.le}


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    """A list: cells of one column, by row."""

    column: Column
    rows: RowIndices

    @property
    def codes(self) -> NDArray[np.int32]:
        return self.column.codes if self._has_every_row else self.column.codes.take(self.rows)

    @property
    def _has_every_row(self) -> bool:
        return self.rows is self.column.rows and len(self.rows) == len(self.column.codes)

    def where(self, kept: NDArray[np.bool_]) -> Cells:
        """`kept` has an entry for each cell. Taking by place is several times as fast as indexing by a mask."""
        places = kept.nonzero()[0]
        return Cells(self.column, places if self._has_every_row else self.rows.take(places))

    def require_some(self) -> Cells:
        if not len(self.rows):
            raise SortieError("empty", f"No cell of “{self.column.name}” is left.")
        return self

    def is_single(self) -> bool:
        if len(self.rows) < 2:
            return len(self.rows) == 1
        codes = self.column.codes
        first = codes[self.rows[0]]
        return bool(codes[self.rows[-1]] == first and (codes[self.rows] == first).all())

    def single_value(self) -> Value:
        if not self.require_some().is_single():
            distinct = self.column.distinct(self.rows)
            shown = ", ".join(f"“{self.column.texts[row]}”" for row in distinct[:3]) + (
                ", …" if len(distinct) > 3 else ""
            )
            raise SortieError("ambiguous", f"One value is needed, but there are {len(distinct)}: {shown}.")
        return self.column.value(int(self.rows[0]))


@dataclass(frozen=True, slots=True, eq=False)
class Rows:
    rows: RowIndices
    # How many rows they are among, which is more than the table's under ACROSS. 0 stands for the table's.
    among: int = 0


@dataclass(frozen=True, slots=True)
class Condition:
    comparison: str
    operand: Value


Result = Value | Cells | Rows | Condition | bool
KIND_NAMES: dict[type, str] = {Value: "value", Cells: "list", Rows: "rows", Condition: "condition", bool: "truth"}


def passing(cells: Cells, condition: Condition) -> NDArray[np.bool_]:
    """For each cell, whether it passes."""
    column, comparison = cells.column, condition.comparison
    if comparison == "CONTAINS":
        pattern = _whole_words(condition.operand.text)
        texts = [column.texts[row] for row in cells.rows.tolist()]
        holding = {text for text in set(texts) if pattern.search(fold(text))}
        return np.fromiter((text in holding for text in texts), np.bool_, len(texts))
    key = _comparable(column.read(condition.operand), condition, column.type, f"Column “{column.name}”")
    codes = cells.codes
    if comparison not in ORDERINGS:
        code = column.code_of(key)
        equal: NDArray[np.bool_] = np.zeros(len(codes), np.bool_) if code is None else codes == code
        return equal if comparison == "EQ" else ~equal
    assert isinstance(key, Decimal)
    edge = (bisect_right if comparison in ("GT", "LEQ") else bisect_left)(column.amounts, key)
    return codes < edge if comparison in ("LT", "LEQ") else (codes >= edge) & (codes < len(column.amounts))


def passes(value: Value, condition: Condition) -> bool:
    comparison, operand = condition.comparison, condition.operand
    if comparison == "CONTAINS":
        return _whole_words(operand.text).search(fold(value.text)) is not None
    if value.type == "text":
        read: Key | None = fold(operand.text)
    elif value.column:
        read = value.column.read(operand)
    elif operand.type == value.type or (operand.type, value.type) == ("number", "duration"):
        read = operand.key
    else:
        read = read_as(value.type, operand.text, Style())
    key = _comparable(read, condition, value.type, f"“{value.text}”")
    if comparison in ORDERINGS:
        return bool(ORDERINGS[comparison](value.key, key))
    return (value.key == key) == (comparison == "EQ")


def _comparable(key: Key | None, condition: Condition, cell_type: CellType, subject: str) -> Key:
    ordering = condition.comparison in ORDERINGS
    if ordering and cell_type == "text":
        raise SortieError("type", f"{subject} is text, which has no order for {condition.comparison}.")
    if key is None or (ordering and isinstance(key, str)):
        raise SortieError("type", f"{subject} is a {cell_type}, and “{condition.operand.text}” cannot be read as one.")
    return key


def _whole_words(text: str) -> re.Pattern[str]:
    """Matches the text's words and marks in order, whatever the spacing around the marks. 5 is not in 5.2."""
    tokens = re.findall(r"\w+|[^\w\s]", fold(text))
    if not tokens:
        raise SortieError("type", "CONTAINS needs at least one word.")
    pattern = re.escape(tokens[0])
    for before, token in zip(tokens, tokens[1:], strict=False):
        pattern += (" " if before[-1].isalnum() and token[0].isalnum() else " ?") + re.escape(token)
    opening = r"(?<!\w)(?<!\d\.)" if tokens[0][0].isalnum() else ""
    return re.compile(opening + pattern + (r"(?!\w|\.\d)" if tokens[-1][-1].isalnum() else ""))
