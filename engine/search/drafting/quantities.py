"""The amounts that one scope yields: counts, totals, means, extremes and single cells."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.language.syntax import Call, Constant, Node, call
from engine.profile.layout.roles import roles
from engine.profile.profile import profile
from engine.search.space.fields import Field, passes, vocabularies
from engine.search.space.question import Question
from engine.search.space.scopes import UNSPOKEN, Scope, Space
from engine.tables.values import CellType

CELL, COUNT = "cell", "COUNT"
_CUES = {
    "TOTAL": ("total", 1.2),
    "AVG": ("average", 2.5),
    "MAX": ("high", 3.0),
    "MIN": ("low", 3.0),
    "MEDIAN": ("median", 6.0),
}
_MOST_GROUPS = 36


class Quantity(NamedTuple):
    """Its programme is built only if its amount turns out to be wanted."""

    kind: str
    field: Field | None
    scope: Scope
    amount: float

    @property
    def type(self) -> CellType:
        return self.field.column.type if self.field else "number"

    @property
    def cost(self) -> float:
        return self.scope.cost + (self.field.cost if self.field else 0)

    def tree(self, question: Question) -> Node:
        if self.field:
            return self.scope.of(self.field) if self.kind == CELL else call(self.kind, self.scope.of(self.field))
        if isinstance(rows := self.scope.rows, Call):
            return call(COUNT, call("FILTER", *rows.arguments))
        return call(
            COUNT, max([question.space.subject, *question.space.columns], key=lambda field: len(field.column.rows)).node
        )


class Reckoning(NamedTuple):
    cost: float
    type: CellType
    amount: float
    build: Callable[[], Node]
    # Whether a sentence would round it unasked, as it would a mean and not a total.
    is_fraction: bool = False
    is_cell: bool = False


def quantities(space: Space, scope: Scope) -> Iterator[Quantity]:
    yield Quantity(COUNT, None, scope, scope.size)
    if not scope.size:
        return
    inside = space.amounts[:, scope.mask]
    sizes, totals = (inside == inside).sum(1).tolist(), np.nansum(inside, 1).tolist()
    highs, lows = np.fmax.reduce(inside, 1).tolist(), np.fmin.reduce(inside, 1).tolist()
    for field, size, total, high, low in zip(space.ordered, sizes, totals, highs, lows, strict=True):
        if not size or scope.fixes(field):
            continue
        if size == 1:
            yield Quantity(CELL, field, scope, high)
            continue
        yield Quantity("MAX", field, scope, high)
        yield Quantity("MIN", field, scope, low)
        if field.column.type != "date":
            yield Quantity("TOTAL", field, scope, total)
            yield Quantity("AVG", field, scope, total / size)
            if "median" in space.sentence.cues:
                yield Quantity("MEDIAN", field, scope, float(np.nanmedian(field.amounts[scope.mask])))


def alone(question: Question, quantity: Quantity) -> Reckoning:
    field = quantity.field
    if field is None:
        cost = 2.0 + _counting(question) + 1.5 * question.follows_average + 1.2 * (quantity.amount == 1)
        cost += 0.3 * (not quantity.scope.tests)
    elif quantity.kind == CELL:
        cost = 3.0
    else:
        is_subject = quantity.kind in ("TOTAL", "AVG") and any(test.is_match for test in quantity.scope.tests)
        said = question.cue_cost(*_CUES[quantity.kind])
        if is_subject:
            said = question.combining_cost(quantity.kind, field, quantity.scope.mask)
        cost = 2.2 + said - 0.5 * question.beside_slot(field.position)
        cost += 2.5 * (quantity.kind in ("MAX", "MIN") and quantity.scope.is_by_sign)
        cost += quantity.kind == "TOTAL" and roles(question.table)[field.position] in ("time", "rank", "identifier")
    return Reckoning(
        cost + quantity.cost,
        quantity.type,
        quantity.amount,
        lambda: quantity.tree(question),
        quantity.kind in ("AVG", "MEDIAN"),
        quantity.kind in (CELL, "MAX", "MIN"),
    )


def _counting(question: Question) -> float:
    """In "[ENT] births", where a column holds them, they are added up and not counted."""
    known = profile(question.table)
    is_measured = known.shape != "things" and any(question.beside_slot(at) == 1 for at in known.prominence)
    return 2.0 if is_measured or question.reads_as_amount else -0.8 * question.reads_as_count


def tallies(question: Question) -> Iterator[Reckoning]:
    """Counts that are not of a spoken scope's rows."""
    base = _counting(question)

    def tally(cost: float, amount: int, counted: Node) -> Reckoning:
        return Reckoning(base + cost, "number", amount, lambda: call(COUNT, counted))

    for field in question.space.columns[: passes(question.table, 30, cells=500_000)]:
        column, cost = field.column, field.cost - question.beside_slot(field.position)
        if len(column.rows) < question.space.whole.size:
            yield tally(3 + cost, len(column.rows), field.node)
            lacking = partial(
                call, "DIFF", Quantity(COUNT, None, question.space.whole, 0).tree(question), call(COUNT, field.node)
            )
            yield Reckoning(
                base + 3 + cost + question.cue_cost("lacking"),
                "number",
                question.space.whole.size - len(column.rows),
                lacking,
            )
        for scope in question.scopes[: passes(question.table, 8 if field.cost < 1 else 1, cells=100_000)]:
            codes = column.codes[scope.mask & field.present]
            distinct = np.count_nonzero(np.bincount(codes))
            if not scope.tests_on(field) and (distinct < len(codes) or (distinct > 1 and "distinct" in question.cues)):
                dear = 2.8 + cost + scope.cost + question.cue_cost("distinct", 0.8) + 2 * (distinct == 1)
                yield tally(dear, int(distinct), call("UNIQUE", scope.of(field)))
        sizes = np.bincount(column.codes[column.rows])
        if 1 < sizes.max() < len(column.rows):
            commonest = int(sizes[sizes == sizes.max()].sum())
            yield tally(4 + field.cost + question.cue_cost("common", 2), commonest, call("MODE", field.node))
        if not question.space.effort.tries_the_unsaid:
            continue
        for row in column.first_rows.tolist() if 1 < len(column.first_rows) <= _MOST_GROUPS else ():
            if (size := int(sizes[column.codes[row]])) > 1:
                build = partial(_unspoken_count, question, field, row)
                yield Reckoning(base + 2.2 + UNSPOKEN + 0.5 * field.cost, "number", size, build)
        for word, size in vocabularies(question.table)[field.position].shared.items():
            build = partial(_word_count, field, word)
            yield Reckoning(base + 2.8 + UNSPOKEN + 0.5 * field.cost, "number", size, build)
    for field, amounts in zip(question.space.ordered, question.space.amounts, strict=True):
        for name, cue, end in (("ARGMAX", "high", np.fmax), ("ARGMIN", "low", np.fmin)):
            if (ties := int((amounts == end.reduce(amounts)).sum())) > 1:
                yield tally(3.5 + field.cost + question.cue_cost(cue), ties, call(name, field.node))


def _unspoken_count(question: Question, field: Field, row: int) -> Node:
    return Quantity(COUNT, None, question.space.unspoken(field, row), 0).tree(question)


def _word_count(field: Field, word: str) -> Node:
    return call(COUNT, call("FILTER", field.node, call("CONTAINS", Constant(word))))
