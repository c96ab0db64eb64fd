"""Checks that need no cells: names and kinds. They come first, so a fault is reported whatever the data."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache

from engine.errors import SortieError
from engine.language.kinds import KIND_NAMES, Cells, Condition, Result, Rows
from engine.language.operators import OPERATORS
from engine.language.operators.registry import Operator
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, rewrite, walk
from engine.tables.table import Table
from engine.tables.values import Value

_ARTICLES = {"rows": "rows", "truth": "true or false"}


def resolve(node: Call) -> Operator:
    """The operator that fits the kinds of the call's arguments."""
    kinds = tuple(map(kind_of, node.arguments))
    if fitting := _fitting(node.operator, kinds):
        return fitting
    overloads = OPERATORS[node.operator]
    position = next(
        at for at, kind in enumerate(kinds) if not any(operator.parameters[at].accepts(kind) for operator in overloads)
    )
    wanted = " or ".join(
        dict.fromkeys(_named(kind) for operator in overloads for kind in operator.parameters[position].kinds)
    )
    argument = node.arguments[position]
    raise SortieError("type", f"{node.operator} needs {wanted} here, not {_named(kinds[position])}.", argument.span)


@cache
def _fitting(name: str, kinds: tuple[type, ...]) -> Operator | None:
    for operator in OPERATORS[name]:
        if all(parameter.accepts(kind) for parameter, kind in zip(operator.parameters, kinds, strict=True)):
            return operator
    return None


def kind_of(node: Node) -> type:
    if isinstance(node, Call):
        overloads = OPERATORS[node.operator]
        return (overloads[0] if len(overloads) == 1 else resolve(node)).gives
    return Cells if isinstance(node, ColumnRef) else Value


def check(tree: Node, table: Table, slots: Mapping[str, Result]) -> Node:
    """The tree with its columns spelt as in the table."""

    def check_node(node: Node) -> Node:
        match node:
            case ColumnRef(name):
                try:
                    spelt = table.column(name).name
                except SortieError as error:
                    raise SortieError(error.kind, error.message, node.span) from None
                return node if spelt == name else ColumnRef(spelt, span=node.span)
            case SlotRef(name) if name not in slots:
                nearest = get_close_matches(name, slots, n=1, cutoff=0)
                hint = f" The nearest is [{nearest[0]}]." if nearest else ""
                raise SortieError("name", f"There is no slot [{name}].{hint}", node.span)
            case Call():
                resolve(node)
        return node

    checked = rewrite(tree, check_node)
    if (kind := kind_of(checked)) in (Rows, Condition):
        hint = "Put it inside SELECT or COUNT." if kind is Rows else "Put it inside FILTER, ARGWHERE or IS."
        raise SortieError("type", f"A programme cannot end in {_named(kind)}. {hint}", tree.span)
    return checked


def columns_used(tree: Node, table: Table) -> set[int]:
    return {table.position(node.name) for node in walk(tree) if isinstance(node, ColumnRef)}


def source_column(node: Node) -> str | None:
    """The column whose cells the result is one of, if any."""
    while isinstance(node, Call):
        if not (resolve(node).keeps_type or node.operator in ("MAX", "MIN", "NTH_MAX", "NTH_MIN", "NUMBERS", "DATES")):
            return None
        node = node.arguments[0]
    return None if isinstance(node, (Constant, SlotRef)) else node.name


def _named(kind: type) -> str:
    return _ARTICLES.get(KIND_NAMES[kind], f"a {KIND_NAMES[kind]}")
