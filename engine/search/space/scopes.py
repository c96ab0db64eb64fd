"""The sets of rows that a programme may be about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from engine.errors import SortieError
from engine.language.execution.executor import evaluate
from engine.language.kinds import Condition, passing
from engine.language.syntax import Call, Constant, Node, call, number, slots_used
from engine.profile.layout.roles import distinct_share, subject
from engine.search.space.conditions import Test, against, periods_named, spoken_tests
from engine.search.space.fields import Budget, Field, Floats, Mask, fields_of, passes
from engine.search.space.sentence import Sentence

UNSPOKEN = 4.5
_ZERO = number(0)
_TESTING_WORK = 12_000_000
_MOST_GROUPS = 8


class Effort(NamedTuple):
    """How far one search goes."""

    dearest_test: float
    tests: int
    tests_paired: int
    scopes: int
    # Groups that the sentence does not name, and extremes that it does not speak of.
    tries_the_unsaid: bool
    # Computed lists and pairs of amounts are not tried for a slot that has a simpler programme as cheap as this.
    content_with: float


# A person reads eight options and can wait for them. A weak label is trusted only if it is cheap, and a data set has
# tens of thousands.
THOROUGH = Effort(float("inf"), 90, 14, 70, True, content_with=float("-inf"))
QUICK = Effort(1.6, 20, 6, 12, False, content_with=1.6)


@dataclass(frozen=True, eq=False)
class Scope:
    """The rows that pass no test, one or two."""

    tests: tuple[Test, ...]
    mask: Mask
    cost: float

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def rows(self) -> Node | None:
        rows = None
        for test in self.tests:
            tested = call("SELECT", test.field.node, rows) if rows else test.field.node
            rows = call("ARGWHERE", tested, test.condition)
        return rows

    @property
    def is_by_sign(self) -> bool:
        """The most that anything grew needs no test of whether it grew."""
        return any(test.comparison in ("GT", "LT") and test.condition.arguments == (_ZERO,) for test in self.tests)

    def of(self, field: Field) -> Node:
        edge = self.tests[0].condition.arguments[0] if len(self.tests) == 1 and self.tests[0].field is field else None
        if isinstance(edge, Call) and edge.operator.startswith("NTH_"):
            return call("TOP" if edge.operator == "NTH_MAX" else "BOTTOM", *edge.arguments)
        return call("SELECT", field.node, self.rows) if self.rows else field.node

    def tests_on(self, field: Field) -> list[Test]:
        return [test for test in self.tests if test.field.position == field.position]

    def fixes(self, field: Field) -> bool:
        """Whether a test already says what the field holds, so that reading it would only repeat that."""
        return field.position in self._fixed

    @cached_property
    def _fixed(self) -> set[int]:
        return {test.field.position for test in self.tests if test.comparison == "EQ"}


class Space:
    """The fields and scopes of one sentence, which its slots share. A long table gets fewer of each."""

    def __init__(self, sentence: Sentence, effort: Effort = THOROUGH) -> None:
        self.sentence, self.table, self.effort = sentence, sentence.table, effort
        self.fields = fields_of(sentence)
        self.columns = [field for field in self.fields if not field.is_inside_text]
        ordered = [field for field in self.fields if field.column.type != "text"]
        self.ordered = ordered[: passes(self.table, 24, cells=400_000)]
        self.subject = next((f for f in self.columns if f.position == subject(self.table)), self.columns[0])
        everything = np.ones(self.table.row_count, np.bool_)
        everything[list(self.table.summary_rows)] = False
        self.whole = Scope((), everything, 0)
        self._tested = [(scope, slots_used(scope.tests[0].condition)) for scope in self._run_tests()]
        self._pairs: dict[tuple[Scope, Scope], Scope | None] = {}
        self._by_month = list(self._months())
        self._groups = list(self._unspoken()) if effort.tries_the_unsaid else []

    def scopes_for(self, slot: str) -> list[Scope]:
        """All rows, then the likeliest scopes that do not rest on the slot itself."""
        distinct: dict[object, Scope] = {}
        for scope in (scope for scope, needed in self._tested if slot not in needed):
            # One column's tests that keep the same rows for the same words are near-duplicates.
            test = scope.tests[0]
            distinct.setdefault((test.field.position, scope.mask.tobytes(), test.is_match or test.tokens), scope)
        single = list(distinct.values())
        months = [scope for scope in self._by_month if self.sentence.place_of(slot) not in scope.tests[0].tokens]
        spoken = sorted(
            [*single, *self._double(single[: self.effort.tests_paired]), *months], key=lambda scope: scope.cost
        )
        known = {(scope.tests[0].field, scope.mask.tobytes()) for scope in single}
        unspoken = (scope for scope in self._groups if (scope.tests[0].field, scope.mask.tobytes()) not in known)
        return [
            self.whole,
            *spoken[: passes(self.table, self.effort.scopes, cells=1_000_000)],
            *islice(unspoken, passes(self.table, 20, cells=400_000)),
        ]

    @cached_property
    def amounts(self) -> Floats:
        """A row for each ordered field."""
        return np.array([field.amounts for field in self.ordered]).reshape(len(self.ordered), self.table.row_count)

    def unspoken(self, field: Field, row: int) -> Scope:
        """The rows that share this row's value, which the sentence does not name."""
        value = field.column.value(row)
        condition = call("EQ", Constant(value.amount if value.type == "number" else value.text))
        cost = UNSPOKEN + 0.5 * field.cost
        return Scope((Test(cost, field, condition, range(0)),), field.column.codes == field.column.codes[row], cost)

    def _run_tests(self) -> Iterator[Scope]:
        budget = Budget(self.table, _TESTING_WORK)
        tests = [test for test in spoken_tests(self.sentence, self.fields) if test.cost <= self.effort.dearest_test]
        for test in tests[: passes(self.table, self.effort.tests, cells=1_000_000)]:
            if not budget.allows(test.condition):
                continue
            try:
                condition = evaluate(test.condition, self.table, self.sentence.results)
                assert isinstance(condition, Condition)
                passed = passing(test.field.cells, condition)
            except SortieError:
                continue
            mask = np.zeros(self.table.row_count, np.bool_)
            mask[test.field.column.rows] = passed
            yield Scope((test,), mask, test.cost + 2.5 * bool(passed.all()) + 1.5 * (not passed.any()))

    def _double(self, single: Sequence[Scope]) -> Iterator[Scope]:
        for pair in combinations(single, 2):
            if pair not in self._pairs:
                self._pairs[pair] = self._both(*sorted(pair, key=lambda scope: scope.tests[0].tokens.start))
            if both := self._pairs[pair]:
                yield both

    def _both(self, a: Scope, b: Scope) -> Scope | None:
        if a.tests[0].tokens.stop > b.tests[0].tokens.start:
            return None
        both = Scope(a.tests + b.tests, a.mask & b.mask, a.cost + b.cost + 0.3)
        narrow, wide = (a, b) if a.size <= b.size else (b, a)
        if both.size < narrow.size or not both.size:
            return both if both.size else None
        if wide.size == self.whole.size or _is_repeat(a, b):
            return None
        # One test is idle on this table, and after a row's own name it would be on any.
        is_named = narrow.size == 1 and distinct_share(narrow.tests[0].field.column) == 1
        return replace(both, cost=max(both.cost, narrow.cost) + 0.8 if is_named else both.cost + 0.6)

    def _months(self) -> Iterator[Scope]:
        """A month or quarter takes two tests, since cells write it in many ways."""
        for field in self.ordered:
            for period, tokens in periods_named(self.sentence, field):
                mask = (field.amounts >= period.first.toordinal()) & (field.amounts < period.last.toordinal() + 1)
                if not period.is_year and mask.any():
                    is_edge = self.sentence.comparison_at(tokens) is not None
                    cost = 0.15 * field.cost - 1 + 2 * is_edge
                    tests = (Test(cost, field, against(period, name, field), tokens) for name in ("GEQ", "LEQ"))
                    yield Scope(tuple(tests), mask, cost)

    def _unspoken(self) -> Iterator[Scope]:
        """A sentence may name a group in words that no cell resembles: "Dutch" for the Netherlands."""
        for field in self.columns[: passes(self.table, 50, cells=1_000_000)]:
            if field.column.type == "text" and 1 < len(field.column.words) <= _MOST_GROUPS:
                for row in field.column.first_rows.tolist():
                    scope = self.unspoken(field, row)
                    if scope.size > 1:
                        yield scope


def _is_repeat(a: Scope, b: Scope) -> bool:
    """Two words of one name make one test."""
    first, second = a.tests[0], b.tests[0]
    return first.field.position == second.field.position and (first.is_match or second.is_match)
