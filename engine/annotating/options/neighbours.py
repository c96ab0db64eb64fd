"""Programmes that differ from a given one in one part."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, call, is_choice, number, rewrite, walk
from engine.search.space.question import Draft, Question
from engine.tables.values import fold

_Change = tuple[float, Node]

_INSTEAD = {
    "MAX": "MIN AVG TOTAL",
    "MIN": "MAX AVG TOTAL",
    "AVG": "TOTAL MAX MIN",
    "TOTAL": "AVG MAX MIN",
    "ARGMAX": "ARGMIN",
    "ARGMIN": "ARGMAX",
    "NTH_MAX": "NTH_MIN",
    "NTH_MIN": "NTH_MAX",
    "NTH_ARGMAX": "NTH_ARGMIN",
    "NTH_ARGMIN": "NTH_ARGMAX",
    "TOTAL_BY": "AVG_BY",
    "AVG_BY": "TOTAL_BY",
    "GT": "GEQ LT LEQ EQ",
    "GEQ": "GT LEQ LT EQ",
    "LT": "LEQ GT GEQ EQ",
    "LEQ": "LT GEQ GT EQ",
    "EQ": "NEQ GT LT",
    "NEQ": "EQ",
    "SUM": "DIFF",
    "DIFF": "SUM DIV",
    "DIV": "DIFF",
}
_CUES = {"MAX": "high", "MIN": "low", "AVG": "average", "TOTAL": "total", "SUM": "total", "DIFF": "difference"}
_EXTREMES = ("MAX", "MIN", "ARGMAX", "ARGMIN")
_SCOPABLE = (*_EXTREMES, *(f"NTH_{name}" for name in _EXTREMES), "TOTAL", "AVG", "UNIQUE", "MODE", "FILTER", "COUNT")
_LARGEST = 60
_MOST_COLUMNS = 8
_NEIGHBOUR = 2.0


def neighbours(question: Question, tree: Node) -> Iterator[Draft]:
    """Many will not run. A change towards what the sentence says costs less than one away from it."""
    if sum(1 for _ in walk(tree)) <= _LARGEST:
        for cost, changed in (*_other_columns(question, tree), *_anywhere(question, tree)):
            yield Draft(_NEIGHBOUR + cost, [changed])


def _anywhere(question: Question, node: Node) -> Iterator[_Change]:
    if isinstance(node, SlotRef):
        yield from ((1.0, SlotRef(name)) for name in question.sentence.values if name != node.name)
    if isinstance(node, Call):
        yield from _here(question, node)
        for at, argument in enumerate(node.arguments):
            for cost, changed in _anywhere(question, argument):
                yield cost, call(node.operator, *node.arguments[:at], changed, *node.arguments[at + 1 :])


def _other_columns(question: Question, tree: Node) -> Iterator[_Change]:
    """A column that is read twice, as in a difference, changes in both places."""
    fields = {fold(field.column.name): field for field in question.space.columns}
    for old in dict.fromkeys(node for node in walk(tree) if isinstance(node, ColumnRef)):
        was = fields.get(fold(old.name))
        alike = [
            f
            for f in question.space.columns
            if f is not was and (not was or (f.column.type == "text") == (was.column.type == "text"))
        ]
        for field in alike[:_MOST_COLUMNS]:
            yield 0.8 + 0.6 * (field.cost - (was.cost if was else 2)), _replaced(tree, old, field.node)


def _replaced(tree: Node, old: Node, new: Node) -> Node:
    return rewrite(tree, lambda node: new if node == old else node)


def _said(question: Question, operator: str) -> bool:
    return _CUES.get(operator.removeprefix("NTH_").removeprefix("ARG").removesuffix("_BY")) in question.cues


def _here(question: Question, node: Call) -> Iterator[_Change]:
    name, first, last = node.operator, node.arguments[0], node.arguments[-1]
    for rank, other in enumerate(_INSTEAD.get(name, "").split()):
        cost = 0.3 + 0.4 * rank + 1.5 * (name == "EQ") + _said(question, name) - _said(question, other)
        yield cost, call(other, *node.arguments)
    places = [place.node for place in question.places]
    if name in _EXTREMES:
        yield from ((-0.5 if places else 1.5, call(f"NTH_{name}", first, place)) for place in places or [number(2)])
    if name.startswith("NTH_"):
        yield (1.0 if places else -0.5), call(name.removeprefix("NTH_"), first)
        yield from ((-0.5, call(name, first, place)) for place in places if place != last)
        if isinstance(last, Constant) and isinstance(last.value, Decimal):
            yield from ((1.5, call(name, first, number(last.value + step))) for step in (-1, 1))
    if name in ("DIFF", "DIV"):
        yield 0.5, call(name, last, first)
    if name in ("ROUND", "ROUGHLY", "UNIQUE") or (name == "SELECT" and not is_choice(node)):
        yield 1.2, first
    if name == "COUNT":
        yield 0.5 + question.cue_cost("distinct", 1), call(name, call("UNIQUE", first))
    if name in _SCOPABLE and isinstance(first, ColumnRef):
        for scope in question.scopes[1:4]:
            if scope.rows and scope.size > 1 and all(test.field.node != first for test in scope.tests):
                yield 1 + scope.cost, call(name, call("SELECT", first, scope.rows), *node.arguments[1:])
