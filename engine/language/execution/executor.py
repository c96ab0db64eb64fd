"""Running a programme on a table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import DecimalException
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from engine.display import Displayed
from engine.errors import SortieError
from engine.language.checker import check, resolve
from engine.language.execution.trace import Step, reading, result_text, trace_json
from engine.language.kinds import Cells, Result, Rows
from engine.language.operators.registry import Parameter
from engine.language.parser import parse
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, slots_used
from engine.tables.cells import word_key
from engine.tables.derived.quoting import named_wholes, quotable, with_wholes
from engine.tables.derived.stacking import repeated
from engine.tables.table import Table, per_table
from engine.tables.values import ARITHMETIC, Value, plain, text_value

_MOST_REMEMBERED = 16
# A whole can be quoted, and is never counted.
_COUNTING = ("COUNT", "ONLY")


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(Displayed):
    """A programme's result. Its trace is put into words only when it is asked for."""

    tree: Node
    result: Value | Cells | bool
    table: Table
    steps: list[Step]

    @cached_property
    def programme(self) -> str:
        return str(self.tree)

    @property
    def value(self) -> Any:
        if isinstance(self.result, Cells):
            return [self.result.column.value(row).to_json() for row in self.result.rows.tolist()]
        return self.result if isinstance(self.result, bool) else self.result.to_json()

    @property
    def text(self) -> str:
        return result_text(self.result, most=None)

    @property
    def reading(self) -> str:
        return reading(self.tree)

    @cached_property
    def trace(self) -> list[dict[str, Any]]:
        return trace_json(self.steps, self.table)

    def _shown(self) -> dict[str, str]:
        return {"Programme": self.programme, "Text": result_text(self.result)}

    def to_json(self) -> dict[str, Any]:
        names = ("programme", "value", "text", "reading", "trace")
        return {name: getattr(self, name) for name in names}


def execute(programme: str | Node, table: Table, slots: Mapping[str, Result] | None = None) -> Outcome:
    slots = slots or {}
    tree = check(parse(programme) if isinstance(programme, str) else programme, table, slots)
    steps: list[Step] = []
    result = _evaluate(tree, table, slots, steps)
    if isinstance(result, Cells):
        if not len(result.rows):
            raise SortieError("empty", f"No cell of “{result.column.name}” is left.", tree.span)
        result = result.single_value() if result.is_single() else result
    assert isinstance(result, (Value, Cells, bool))
    return Outcome(tree, result, table, steps)


def evaluate(tree: Node, table: Table, slots: Mapping[str, Result]) -> Result:
    """The bare result of a tree that is known to be well formed: a list stays a list."""
    return _evaluate(tree, table, slots, [])


def _evaluate(
    node: Node, table: Table, slots: Mapping[str, Result], steps: list[Step], view: Table | None = None
) -> Result:
    """`view` is the table with the wholes that the filters around this list name."""
    try:
        if not isinstance(node, Call):
            return _operand(node, view or table, slots)
        operator = resolve(node)
        if view is None and table.summary_rows and quotable(table):
            view = with_wholes(table, named_wholes(table, set(_named(node, table, slots))))
        if (operator.groups or operator.reads_table) and not slots_used(node) and view in (None, table):
            return _remembered(node, table, steps)
        return _apply(node, table, slots, steps, view)
    except DecimalException:
        raise SortieError("range", "This number is too large.", node.span) from None
    except SortieError as error:
        error.span = error.span or node.span
        raise


def _apply(
    node: Call, table: Table, slots: Mapping[str, Result], steps: list[Step], view: Table | None = None
) -> Result:
    operator = resolve(node)
    view = table if node.operator in _COUNTING else view
    inputs = [
        _evaluate(argument, table, slots, steps, view if _takes_rows(parameter) else None)
        for argument, parameter in zip(node.arguments, operator.parameters, strict=True)
    ]
    if len(inputs) > 1 and not operator.reads_table:
        inputs = _matched(inputs, operator.parameters, table.row_count)
    fitted = map(_fit, repeat(node), operator.parameters, node.arguments, inputs)
    result = operator.function(view or table, *fitted) if operator.reads_table else operator.function(*fitted)
    steps.append(Step(node, inputs, result))
    return result


def _takes_rows(parameter: Parameter) -> bool:
    return Cells in parameter.kinds or Rows in parameter.kinds


def _named(node: Node, table: Table, slots: Mapping[str, Result]) -> Iterator[tuple[int, str]]:
    """The columns and words that equality filters hold this node's rows to."""
    if not isinstance(node, Call):
        return
    for argument, parameter in zip(node.arguments, resolve(node).parameters, strict=True):
        if _takes_rows(parameter):
            yield from _named(argument, table, slots)
    source, test = node.arguments[0], node.arguments[-1]
    if node.operator in ("ARGWHERE", "FILTER") and isinstance(test, Call) and test.operator == "EQ":
        while isinstance(source, Call) and source.operator in ("SELECT", "FILTER"):
            source = source.arguments[0]
        # Only what is written out names a row: a label that is computed is one of the data's.
        if isinstance(source, ColumnRef) and isinstance(test.arguments[0], (Constant, SlotRef)):
            if isinstance(value := _operand(test.arguments[0], table, slots), Value):
                yield table.position(source.name), word_key(value.text)


def _remembered(node: Call, table: Table, steps: list[Step]) -> Result:
    """The slots of one sentence and its claim all group the table alike, which is slow on a long one."""
    known = _groupings(table)
    if (own := known.get(node)) is None:
        _apply(node, table, {}, own := [])
        if len(known) >= _MOST_REMEMBERED:
            known.clear()
        known[node] = own
    steps += own
    return own[-1].result


@per_table
def _groupings(table: Table) -> dict[Call, list[Step]]:
    return {}


def _matched(inputs: list[Result], parameters: Sequence[Parameter], rows: int) -> list[Result]:
    """Where one list is a stack of columns, the other lists and rows are repeated under each other too."""
    lengths = [
        0 if Value in parameter.kinds else _length(given, rows)
        for given, parameter in zip(inputs, parameters, strict=True)
    ]
    if (longest := max(lengths)) <= rows:
        return inputs
    if set(lengths) - {0, rows, longest}:
        raise SortieError("type", "These lists lie across different numbers of columns.")

    def stretched(given: Cells | Rows) -> Result:
        everywhere = (np.arange(0, longest, rows)[:, None] + given.rows).ravel()
        if isinstance(given, Rows):
            return Rows(everywhere, longest)
        return Cells(repeated(given.column, longest // rows), everywhere)

    return [
        stretched(given) if length == rows and isinstance(given, (Cells, Rows)) else given
        for given, length in zip(inputs, lengths, strict=True)
    ]


def _length(given: Result, rows: int) -> int:
    return (
        len(given.column.codes) if isinstance(given, Cells) else given.among or rows if isinstance(given, Rows) else 0
    )


def _operand(node: ColumnRef | SlotRef | Constant, table: Table, slots: Mapping[str, Result]) -> Result:
    if isinstance(node, ColumnRef):
        column = table.column(node.name)
        return Cells(column, column.rows)
    if isinstance(node, SlotRef):
        return slots[node.name]
    if isinstance(node.value, str):
        return text_value(node.value)
    ARITHMETIC.plus(node.value)  # refuses what no JSON reader could hold
    return Value("number", node.value, plain(node.value))


def _fit(parent: Call, parameter: Parameter, node: Node, given: Result) -> Result:
    """The argument as the parameter needs it."""
    if not parameter.ordered and isinstance(given, parameter.kinds):
        return given
    if parameter.ordered and isinstance(given, Cells) and given.column.type == "text":
        raise SortieError(
            "type",
            f"{parent.operator} needs numbers, dates or durations, but “{given.column.name}” is text. "
            + (given.column.doubt or "NUMBERS and DATES read amounts inside text."),
            node.span,
        )
    if isinstance(given, Cells) and Cells not in parameter.kinds:
        try:
            given = given.single_value()
        except SortieError as error:
            raise SortieError(error.kind, error.message, node.span) from None
    # A slot's kind is known only now.
    if not isinstance(given, parameter.kinds) or (
        parameter.ordered and isinstance(given, Value) and given.type == "text"
    ):
        raise SortieError("type", f"{parent.operator} cannot compute with “{result_text(given)}”.", node.span)
    return given
