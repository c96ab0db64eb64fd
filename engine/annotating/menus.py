"""A programme as a tree of menus, each offering only what fits in its place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice, product
from typing import Literal, NamedTuple

from engine.annotating.cell_edits import with_rows
from engine.errors import SortieError
from engine.language.checker import check, kind_of, resolve, source_column
from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells, Condition, Rows
from engine.language.operators import OPERATORS
from engine.language.operators.printing import PLAIN
from engine.language.operators.registry import Operator, Parameter
from engine.language.parser import parse
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, call, number, slots_used, walk
from engine.profile.layout.roles import subject
from engine.tables.cells import read_number
from engine.tables.table import Table
from engine.tables.values import Value, plain

Group = Literal["Column", "Slot", "Value", "Change to", "Put inside", "Keep only"]
Place = tuple[int, ...]
_A_SLOT, _A_CLAIM = Parameter((Value, Cells)), Parameter((bool,))
_ROWS_TRIED, _MOST_TRIED = 40, 600


class MenuEntry(NamedTuple):
    group: Group
    label: str
    node: Node


class Menu(NamedTuple):
    # The positions of the arguments that lead to it. Empty for the whole programme.
    place: Place
    label: str
    # What is written here, if it is a number or text.
    constant: str | None
    entries: Sequence[MenuEntry]


class Menus:
    """`slots` are those that the programme may use. One that cannot be parsed starts again from an empty menu."""

    def __init__(self, table: Table, programme: str, slots: Sequence[str], is_claim: bool = False) -> None:
        self._table, self._slots, self._whole = table, slots, _A_CLAIM if is_claim else _A_SLOT
        self._tree: Node | None = None
        with suppress(SortieError):
            self._tree = parse(programme)

    def __iter__(self) -> Iterator[Menu]:
        return self._menus(self._tree, (), self._whole)

    def chosen(self, place: Place, entry: int) -> str:
        """The programme after a choice."""
        entries = next((menu.entries for menu in self if menu.place == place), ())
        if entry not in range(len(entries)):
            raise SortieError("usage", "That choice is no longer in the menu.")
        return str(_put(self._tree, place, self._running(entries[entry])))

    def _running(self, entry: MenuEntry) -> Node:
        """A new operator gets other columns where it does not run on the usual ones, as YEARS needs dates."""
        node, old = entry.node, set(walk(self._tree)) if self._tree else set()
        if not isinstance(node, Call) or entry.group == "Keep only" or slots_used(node):
            return node
        columns: list[Node] = [ColumnRef(column.name) for column in self._table.columns]
        choices = [
            [argument, *columns] if isinstance(argument, ColumnRef) and argument not in old else [argument]
            for argument in node.arguments
        ]
        top = with_rows(self._table, range(min(self._table.row_count, _ROWS_TRIED)))
        varied = (arguments for arguments in product(*choices) if len(set(arguments)) == len(arguments))
        for arguments in islice(varied, _MOST_TRIED):
            with suppress(SortieError):
                check(tried := call(node.operator, *arguments), top, {})
                if not isinstance(result := evaluate(tried, top, {}), Cells) or len(result.rows):
                    return tried
        return node

    def typed(self, place: Place, text: str) -> str:
        """The programme with another number or text in a place."""
        if not any(menu.place == place and menu.constant is not None for menu in self):
            raise SortieError("usage", "That place no longer holds a value.")
        amount = read_number(text.strip())
        is_number = amount is not None and not any(amount.unit) and not any(map(str.isalpha, text))
        return str(_put(self._tree, place, Constant(amount.amount if amount and is_number else text)))

    def _menus(self, node: Node | None, place: Place, wanted: Parameter) -> Iterator[Menu]:
        constant = None
        if isinstance(node, Constant):
            constant = plain(node.value) if isinstance(node.value, Decimal) else node.value
        yield Menu(place, _label(node), constant, [e for e in self._entries(node, wanted, place) if e.node != node])
        if isinstance(node, Call):
            for at, argument in enumerate(node.arguments):
                kinds = (kind for overload in OPERATORS[node.operator] for kind in overload.parameters[at].kinds)
                fits = Parameter(tuple(kinds), OPERATORS[node.operator][0].parameters[at].ordered)
                yield from self._menus(argument, (*place, at), fits)

    def _entries(self, node: Node | None, wanted: Parameter, place: Place) -> Iterator[MenuEntry]:
        if wanted.accepts(Cells):
            for column in self._table.columns:
                if not (wanted.ordered and column.type == "text"):
                    yield MenuEntry("Column", column.name, ColumnRef(column.name))
        if wanted.accepts(Value):
            yield from (MenuEntry("Slot", f"[{name}]", SlotRef(name)) for name in self._slots)
            if place and not isinstance(node, Constant):
                yield MenuEntry("Value", "a number or text that you type", number(1))
        parts = list(node.arguments) if isinstance(node, Call) else []
        for operator in (overload for overloads in OPERATORS.values() for overload in overloads):
            if wanted.accepts(operator.gives):
                yield MenuEntry("Change to", _reading(operator), self._call(operator, parts))
                if node is not None and operator.parameters[0].accepts(_kind(node)):
                    yield MenuEntry("Put inside", _reading(operator), self._call(operator, parts=[], first=node))
        yield from (MenuEntry("Keep only", str(part), part) for part in parts if wanted.accepts(_kind(part)))

    def _call(self, operator: Operator, parts: Sequence[Node], first: Node | None = None) -> Call:
        """Keeps those of the old parts that fit, and starts the others with something that runs."""
        left, arguments = list(parts), [] if first is None else [first]
        for parameter in operator.parameters[len(arguments) :]:
            kept = next((part for part in left if _kind(part) in parameter.kinds), None)
            if kept is not None:
                left.remove(kept)
            is_unit = operator.name == "PRINTED" and bool(arguments)
            arguments.append(Constant(PLAIN) if is_unit else kept or self._start(parameter, arguments))
        return call(operator.name, *arguments)

    def _start(self, parameter: Parameter, before: Sequence[Node]) -> Node:
        columns = self._table.columns
        named = columns[subject(self._table) or 0]
        measured = next((column for column in reversed(columns) if column.type != "text"), named)
        kind = parameter.kinds[0]
        if kind is Cells:
            return ColumnRef((measured if parameter.ordered else named).name)
        if kind is Rows and measured.type != "text":
            return call("ARGMAX", ColumnRef(measured.name))
        if kind is Rows:
            return call("ARGWHERE", ColumnRef(named.name), self._first_cell_test(ColumnRef(named.name)))
        if kind is Condition:
            return self._first_cell_test(before[0])
        return call("ONLY", ColumnRef(named.name)) if kind is bool else number(1)

    def _first_cell_test(self, tested: Node) -> Call:
        with suppress(SortieError):
            column = self._table.column(name) if (name := source_column(tested)) else None
            if column and len(column.rows):
                value = column.value(int(column.rows[0]))
                return call("EQ", Constant(value.amount if value.type == "number" else value.text))
        return call("EQ", number(1))


def _kind(node: Node) -> type:
    try:
        return kind_of(node)
    except SortieError:
        return object


def _label(node: Node | None) -> str:
    if not isinstance(node, Call):
        return "Choose…" if node is None else "the value" if isinstance(node, Constant) else str(node)
    try:
        return _reading(resolve(node))
    except SortieError:
        return node.operator


def _reading(operator: Operator) -> str:
    return f"{operator.name}: {operator.reading.format('…', '…', '…', nth='n-th')}"


def _put(tree: Node | None, place: Place, node: Node) -> Node:
    if not place:
        return node
    assert isinstance(tree, Call)
    arguments = list(tree.arguments)
    arguments[place[0]] = _put(arguments[place[0]], place[1:], node)
    return call(tree.operator, *arguments)
