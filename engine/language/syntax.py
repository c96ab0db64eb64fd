"""Programmes as trees, their canonical text, and Kahn's order of a template's slots (SORTIE C.2)."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from operator import is_not

from engine.errors import SortieError, Span
from engine.tables.values import plain


@dataclass(frozen=True)
class _Located:
    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class ColumnRef(_Located):
    name: str

    def __str__(self) -> str:
        return "<" + self.name.replace("\\", "\\\\").replace(">", "\\>") + ">"


@dataclass(frozen=True)
class SlotRef(_Located):
    name: str

    def __str__(self) -> str:
        return f"[{self.name}]"


@dataclass(frozen=True)
class Constant(_Located):
    value: Decimal | str

    def __str__(self) -> str:
        return plain(self.value) if isinstance(self.value, Decimal) else json.dumps(self.value, ensure_ascii=False)


@dataclass(frozen=True)
class Call(_Located):
    operator: str
    arguments: tuple[Node, ...]

    def __str__(self) -> str:
        return f"{self.operator}({', '.join(map(str, self.arguments))})"


Node = ColumnRef | SlotRef | Constant | Call


def call(operator: str, *arguments: Node) -> Call:
    return Call(operator, arguments)


def number(amount: int | Decimal) -> Constant:
    return Constant(Decimal(amount))


def walk(node: Node) -> Iterator[Node]:
    """Every node, each before its arguments."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Call):
            waiting += node.arguments[::-1]


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with `change` applied to every node, innermost first."""
    if isinstance(node, Call):
        arguments = tuple([rewrite(argument, change) for argument in node.arguments])
        if any(map(is_not, arguments, node.arguments)):
            node = Call(node.operator, arguments, span=node.span)
    return change(node)


def slots_used(node: Node) -> list[str]:
    return list(dict.fromkeys(part.name for part in walk(node) if isinstance(part, SlotRef)))


def unprinted(node: Node) -> Node:
    """The programme that computes the value, whatever its text."""
    return node.arguments[0] if isinstance(node, Call) and node.operator == "PRINTED" else node


def is_choice(node: Node) -> bool:
    """`SELECT(list, n)` with a written n: the subject is picked, not computed."""
    return isinstance(node, Call) and node.operator == "SELECT" and isinstance(node.arguments[1], Constant)


def topological_order(depends_on: Mapping[str, Collection[str]]) -> list[str]:
    """Slots that could go in either order keep the mapping's. Dependencies that are not keys are ignored."""
    waiting = {name: {needed for needed in needs if needed in depends_on} for name, needs in depends_on.items()}
    order = []
    while waiting:
        ready = next((name for name, needs in waiting.items() if not needs), None)
        if ready is None:
            raise SortieError("cycle", f"Slots depend on each other: {' → '.join(_cycle(waiting))}.")
        order.append(ready)
        del waiting[ready]
        for needs in waiting.values():
            needs.discard(ready)
    return order


def _cycle(waiting: Mapping[str, set[str]]) -> list[str]:
    path = [next(iter(waiting))]
    while path[-1] not in path[:-1]:
        path.append(min(waiting[path[-1]]))
    return path[path.index(path[-1]) :]
