"""What the lists of executed programmes stand for: figures with a name and a unit, or the keys that tell them apart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.charts.chart import Axis
from engine.language.execution.executor import Outcome, evaluate
from engine.language.kinds import Cells, Result
from engine.language.operators.printing import FRACTION, PLAIN, printed
from engine.language.syntax import Call, ColumnRef, Node, SlotRef
from engine.lexicon.numbers import SCALES
from engine.profile.layout.roles import roles, subject
from engine.profile.layout.timeline import holds_periods, timeline
from engine.profile.measures import measures
from engine.profile.naming.headers import headers, topic
from engine.profile.naming.rows import ENTRY, counts_rows, row_noun
from engine.profile.naming.title import Unit
from engine.profile.profile import profile
from engine.tables.column import Column, RowIndices, floats
from engine.tables.derived.periods import periods_in
from engine.tables.derived.stacking import header_parts, repeated, stacked, stacked_headers
from engine.tables.table import Table
from engine.tables.values import Value, text_value

Mask = NDArray[np.bool_]
# These give some of the cells of their first argument.
NARROWING = ("SELECT", "FILTER", "TOP", "BOTTOM", "UNIQUE", "MODE")
_PERIODS = {"YEARS": "year", "QUARTERS": "quarter", "MONTHS": "month", "YEAR_MONTH": "month", "ON_DAY": "day"}
_ROW_BY_ROW = {"SUM_EACH": "plus", "DIFF_EACH": "minus", "MUL_EACH": "times", "DIV_EACH": "divided by"}


@dataclass(frozen=True, eq=False)
class Key:
    """A list that says what each figure is of."""

    name: str
    column: Column
    # The same cells as amounts, if they are times.
    times: Column | None = None

    @property
    def identity(self) -> tuple[str, str]:
        return self.name, self.column.name

    def stretched(self, length: int) -> Key:
        """Repeated to match a stack of columns."""
        if (count := length // len(self.column.codes)) < 2:
            return self
        return Key(self.name, repeated(self.column, count), self.times and repeated(self.times, count))

    def label(self, row: int) -> str:
        return "" if self.column.codes[row] < 0 else _named(self.column.value(row))


@dataclass(frozen=True, eq=False)
class Figures:
    cells: Cells
    name: str
    unit: Unit
    # The keys that tell the cells apart, as far as any do.
    grain: Sequence[Key]
    # The operator that made the figures, if the table does not hold them.
    made_by: str = ""
    # The list that it made them from.
    source: Node | None = None
    # The position of the table's column, if they are one.
    position: int | None = None
    # The first period and the last, for a change between them.
    span: str = ""
    # Ranks and times have an order, and no size.
    order: Literal["", "rank", "time"] = ""

    @property
    def length(self) -> int:
        return len(self.cells.column.codes)

    @property
    def _factor(self) -> int:
        return 100 if self.unit.name == FRACTION else 10 ** SCALES.get(self.unit.scale, 0)

    @cached_property
    def amounts(self) -> NDArray[np.float64]:
        """By row, in the unit that sentences print: 0.071 is 7.1 (%), and 3 (thousand) is 3,000."""
        return floats(self.cells.column) * self._factor

    def amount(self, value: Value) -> float:
        return float(value.amount * self._factor)

    def text(self, value: Value) -> str:
        if self.order:
            return _named(value)
        text = printed(value, text_value(str(self.unit) or PLAIN)).text
        return text.replace("%", " points") if self._is_in_points else text

    @property
    def _is_in_points(self) -> bool:
        return self.unit.is_percentage and self.made_by in ("CHANGES", "CHANGE_BY", "DIFF_EACH")

    @property
    def axis(self) -> Axis:
        name = "percentage points" if self._is_in_points else "%" if self.unit.is_percentage else self.unit.name
        name = "seconds" if self.cells.column.type == "duration" else name
        unit = " ".join(filter(None, [self.unit.currency, name]))
        title = f"{self.name} ({unit})" if unit and self.name else self.name or unit
        return Axis(capitalised(title), self.unit.currency, "%" * (name == "%"), is_reversed=self.order == "rank")


def _named(value: Value) -> str:
    """A year is no figure."""
    return value.text if value.type == "number" else printed(value, text_value(PLAIN)).text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def mask_of(rows: RowIndices, length: int) -> Mask:
    mask = np.zeros(length, np.bool_)
    mask[rows] = True
    return mask


def fitted(mask: Mask, length: int, rows: int) -> Mask:
    """The same rows of the table, for a stack of another height."""
    return mask if len(mask) == length else np.tile(mask.reshape(-1, rows).any(0), length // rows)


def rows_name(table: Table, otherwise: str = "count") -> str:
    return otherwise if row_noun(table) is ENTRY else row_noun(table).plural


class Run:
    """Programmes that have been executed together: a sentence's slots by name, or its claim."""

    def __init__(self, outcomes: Mapping[str, Outcome]) -> None:
        self.outcomes = outcomes
        self.table = next(iter(outcomes.values())).table
        self.steps = list({step.node: step for own in outcomes.values() for step in own.steps}.values())
        self._results: dict[Node, Result] = {step.node: step.result for step in self.steps}
        self._figures: dict[Node, Figures | None] = {}
        self._places: dict[Node, Figures] = {}

    def tree(self, node: Node) -> Node:
        """Looks through slots, and through PRINTED."""
        while isinstance(node, SlotRef) or (isinstance(node, Call) and node.operator == "PRINTED"):
            node = self.outcomes[node.name].tree if isinstance(node, SlotRef) else node.arguments[0]
        return node

    def result(self, node: Node) -> Result:
        node = self.tree(node)
        return self._results[node] if node in self._results else evaluate(node, self.table, {})

    def cells(self, node: Node) -> Cells:
        cells = self.result(node)
        assert isinstance(cells, Cells)
        return cells

    def whole(self, node: Node) -> Node:
        """The list that this one is a part of."""
        while isinstance(node := self.tree(node), Call) and node.operator in NARROWING:
            node = node.arguments[0]
        return node

    def figures(self, node: Node) -> Figures | None:
        """Those of the whole list. Names, times, ranks and codes are no figures."""
        if (node := self.whole(node)) not in self._figures:
            cells = self.result(node)
            are_amounts = isinstance(cells, Cells) and cells.column.type in ("number", "duration")
            self._figures[node] = self._read_figures(node) if are_amounts else None
        return self._figures[node]

    def places(self, node: Node) -> Figures | None:
        """The whole list, if it holds ranks, or the times of things."""
        node, table = self.whole(node), self.table
        cells = self.cells(node)
        at = table.position(cells.column.name)
        role = "time" if cells.column.type == "date" else roles(table)[at]
        if (
            role not in ("rank", "time")
            or cells.column.stack
            or profile(table).shape in ("series", "grid")
            and role == "time"
        ):
            return None
        grain = [key for key in self.grain if key.column.name != cells.column.name]
        order: Literal["rank", "time"] = "rank" if role == "rank" else "time"
        return self._places.setdefault(node, Figures(cells, _spoken(table, at), Unit(), grain, order=order))

    def keys(self, node: Node) -> list[Key]:
        """The whole list as a key, or as several if it is PAIRS."""
        node, table = self.whole(node), self.table
        operator = node.operator if isinstance(node, Call) else ""
        if isinstance(node, Call) and operator == "PAIRS":
            return [key for part in node.arguments for key in self.keys(part)]
        column, time = self.cells(node).column, timeline(table)
        at = table.position(column.name)
        if operator == "HEADERS":
            return [_headers_key(column)]
        for axis in time.axes:
            # A column of first days is one of months or years.
            if node == axis.programme or (isinstance(node, ColumnRef) and time.positions == (at,)):
                return [Key(axis.step, axis.column, axis.column)]
        name = "day of the week" if operator == "WEEKDAYS" else _PERIODS.get(operator) or _key_name(table, at)
        is_time = column.type == "date" or operator == "YEARS" or roles(table)[at] == "time"
        return [Key(name, column, column if is_time and column.amounts else None)]

    @cached_property
    def grain(self) -> list[Key]:
        """What names a row of the table. A record is named by its subject or its first dimension, and its time."""
        found, table = profile(self.table), self.table
        named = subject(table)
        places = found.grain or [*([named] if named is not None else found.dimensions[:1]), *found.time.positions]
        dating = found.time.axes[0].programme if found.time.axes else None
        nodes = (
            dating if dating and at in found.time.positions else ColumnRef(table.columns[at].name) for at in places
        )
        return [key for node in dict.fromkeys(nodes) for key in self.keys(node)]

    def side_by_side(self, positions: Sequence[int]) -> Figures:
        """These columns as one list, whose last key is their headers."""
        table, columns = self.table, [self.table.columns[at] for at in positions]
        shared, parts = header_parts([_spoken(table, at) for at in positions])
        own_parts = header_parts([column.name for column in columns])[1]
        key = _headers_key(stacked_headers(columns, own_parts, table.summary_rows))
        if not key.times:
            key = _headers_key(stacked_headers(columns, list(map(capitalised, parts)), table.summary_rows))
        column, known = stacked(columns), measures(table).get(positions[-1])
        name = shared.removesuffix(" in") or topic(table)
        return Figures(Cells(column, column.rows), name, known.unit if known else Unit(), [*self.grain, key])

    def _read_figures(self, node: Node) -> Figures | None:
        table, cells = self.table, self.cells(node)
        at = table.position(cells.column.name)
        if not isinstance(node, Call):
            if roles(table)[at] not in ("measure", "constant") or at in timeline(table).positions:
                return None
            unit = measures(table)[at].unit if at in measures(table) else Unit()
            return Figures(cells, _spoken(table, at), unit, self.grain, position=at)
        operator, (first, *others) = node.operator, node.arguments
        if operator == "ACROSS":
            return self.side_by_side(list(map(table.position, cells.column.stack)))
        if operator == "COUNT_BY":
            return Figures(cells, rows_name(table), Unit(), self.keys(first), operator, first)
        if operator == "NUMBERS" and roles(table)[at] not in ("time", "rank") and at not in timeline(table).positions:
            return Figures(cells, _spoken(table, at), Unit(), self.grain, source=first)
        if operator == "MARGINS":
            return Figures(cells, "margin", Unit(), self.grain, operator, first)
        if operator == "DIFF_EACH" and all(key.times for node in (first, *others) for key in self.keys(node)):
            unit = Unit(name="days" if self.cells(first).column.type == "date" else "years")
            return Figures(cells, "length", unit, self.grain, operator)
        if (source := self.figures(first)) is None:
            return None
        made = replace(source, cells=cells, made_by=operator, source=first, position=None)
        if operator in _ROW_BY_ROW and (second := self.figures(others[0])):
            unit = source.unit if operator in ("SUM_EACH", "DIFF_EACH") and source.unit == second.unit else Unit()
            return replace(made, name=f"{source.name} {_ROW_BY_ROW[operator]} {second.name}", unit=unit)
        if operator in ("TOTAL_BY", "AVG_BY", "PREVIOUS", "CHANGES", "CHANGE_BY", "GROWTH_BY"):
            name, unit = self._computed_name(node, source)
            span = self._span(first, others[1]) if others[1:] else source.span
            return replace(made, name=name, unit=unit, grain=self.keys(others[0]), span=span)
        return None

    def _span(self, figures: Node, periods: Node) -> str:
        cells, times = self.cells(figures), self.cells(periods)
        rows = times.rows[times.codes < len(times.column.amounts)]
        rows = np.intersect1d(rows, cells.rows) if len(times.column.codes) == len(cells.column.codes) else rows
        ends = (rows[pick(times.column.codes[rows])] for pick in (np.argmin, np.argmax))
        return " to ".join(self.keys(periods)[0].label(int(row)) for row in ends)

    def _computed_name(self, node: Call, source: Figures) -> tuple[str, Unit]:
        name, unit = source.name or "the figures", source.unit
        if node.operator in ("TOTAL_BY", "AVG_BY"):
            return averaged(source.name) if node.operator == "AVG_BY" else source.name, unit
        if node.operator == "PREVIOUS":
            return f"previous {source.name}", unit
        if node.operator == "GROWTH_BY":
            return f"growth of {name}", Unit(name="%")
        return f"change in {name}", unit


def averaged(name: str) -> str:
    return name if name.startswith(("average", "mean")) else f"average {name}".strip()


def _spoken(table: Table, at: int) -> str:
    header = headers(table)[at]
    return table.columns[at].name if header.form == "unspeakable" else header.spoken


def _key_name(table: Table, at: int) -> str:
    noun = counts_rows(table, at)
    return noun.spoken if noun else _spoken(table, at)


def _headers_key(column: Column) -> Key:
    if column.type == "number":
        return Key("year", column, column)
    return Key("period", column, periods_in(column)) if holds_periods(column) else Key("", column)
