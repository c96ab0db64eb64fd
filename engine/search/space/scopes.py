"""The sets of rows that a programme may be about, by the tests that a sentence's values and words allow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from engine.errors import SortieError
from engine.language.execution.executor import evaluate
from engine.language.kinds import ORDERINGS, Condition, passing
from engine.language.syntax import Call, Constant, Node, call, number, slots_used
from engine.lexicon.cues import FALLING, NEGATIONS, RISING, direction
from engine.lexicon.numbers import has_fraction
from engine.lexicon.times import BEFORE_A_MONTH, MONTHS
from engine.lexicon.words import STOP_WORDS, match_key, singular, words_of
from engine.profile.layout.roles import distinct_share, subject
from engine.search.space.fields import Budget, Field, Floats, Mask, fields_of, passes, vocabularies
from engine.search.space.sentence import Operand, Sentence
from engine.tables.cells import read_duration
from engine.tables.column import read_as
from engine.tables.values import Value, computed
from engine.text.figures import Period, spoken_duration, spoken_period
from engine.text.forms import key_in, time_units

_NEARLY = {"GT": "GEQ", "GEQ": "GT", "LT": "LEQ", "LEQ": "LT"}
_MOST_THRESHOLD_FIELDS = 6

UNSPOKEN = 4.5
_ZERO = number(0)
_TESTING_WORK = 12_000_000
_MOST_GROUPS = 8


class Test(NamedTuple):
    cost: float
    field: Field
    condition: Call
    # The tokens that it accounts for. One scope uses none of them twice.
    tokens: range

    @property
    def comparison(self) -> str:
        return self.condition.operator

    @property
    def is_match(self) -> bool:
        return self.comparison in ("EQ", "CONTAINS")


def spoken_tests(sentence: Sentence, fields: Sequence[Field]) -> list[Test]:
    """The likeliest first."""
    ordered = [field for field in fields if field.column.type != "text"]
    found = [test for operand in sentence.operands for test in _matches(sentence, operand, fields)]
    found += [test for operand in sentence.operands for test in _thresholds(sentence, operand, ordered)]
    found += [*_by_period(sentence, ordered), *_by_sign(sentence, ordered), *_by_place(sentence, ordered[:3])]
    found += _loose_matches(sentence, fields)
    found += _relative(sentence, ordered[:3], fields)
    return sorted(found, key=lambda test: test.cost)


def _matches(sentence: Sentence, operand: Operand, fields: Sequence[Field]) -> Iterator[Test]:
    value, tokens = operand.value, operand.tokens
    is_number, words = value.type == "number", match_key(value.text)
    denied = bool(NEGATIONS.intersection(sentence.around(operand.start, operand.end, 4, 0)))
    doubt = 1.5 * bool(sentence.comparison_at(operand.tokens)) + 1.0 * (operand in sentence.places)
    doubt += 1.3 * (set(words) <= set(match_key(sentence.table.title)))
    for field in fields:
        near = sentence.nearness(field.position, operand.start, operand.end)
        # A name tells its column. A small number could be in any.
        tells = not is_number or abs(value.amount) > 100
        cost = doubt - 1.2 + (0.15 * field.cost if tells else 0.9 + 0.7 * field.cost) - 0.6 * near
        cost += 0.5 * (value.column is not None and value.column.name != field.column.name)
        key = key_in(field.column, value) if is_number or not field.is_inside_text else None
        is_cell = key is not None and field.column.code_of(key) is not None
        if is_cell:
            yield Test(cost + denied * 0.3, field, call("EQ", operand.node), tokens)
            yield Test(cost + (0 if denied else 5), field, call("NEQ", operand.node), tokens)
        elif is_number and key is not None and near and field.column.type == "number":
            yield Test(cost + 2, field, call("EQ", operand.node), tokens)  # "no team had 5 wins"
        held = vocabularies(sentence.table)[field.position].words
        if words and not field.is_inside_text and all(word in held for word in words):
            yield Test(cost + 0.3 + (not tells) * 0.7, field, call("CONTAINS", operand.node), tokens)


def _doubts(sentence: Sentence, tokens: range) -> Iterator[tuple[str, float]]:
    """Each ordering, and how far it is from the one that is said."""
    said = sentence.comparison_at(tokens)
    # "Older than" is above an age and below a year of birth.
    turned = 1.5 if "than" in sentence.around(tokens.start, tokens.stop, 3, 0) else 3
    for name in ORDERINGS:
        yield name, 0 if name == said else 1.2 if _NEARLY[name] == said else turned if name in ("GT", "LT") else 3


def _ordering_cost(sentence: Sentence, field: Field, tokens: range) -> float:
    return 0.6 * field.cost - 0.9 - 0.6 * sentence.nearness(field.position, tokens.start, tokens.stop)


def _thresholds(sentence: Sentence, operand: Operand, ordered: Sequence[Field]) -> Iterator[Test]:
    value, tokens = operand.value, operand.tokens
    doubts = list(_doubts(sentence, tokens))
    for field in ordered[: _MOST_THRESHOLD_FIELDS * (2 if sentence.comparison_at(operand.tokens) else 1)]:
        if field.column.type == "date" and spoken_period(value.text):
            continue
        if edge := _time_in(sentence, operand, field) or (_is_ordered_against(value, field) and operand.node):
            cost = _ordering_cost(sentence, field, tokens)
            yield from (Test(cost + doubt, field, call(name, edge), tokens) for name, doubt in doubts)


def _time_in(sentence: Sentence, operand: Operand, field: Field) -> Node | None:
    """A time as the field holds it: in seconds inside text, and in minutes under a header that says so."""
    spoken = spoken_duration(" ".join(sentence.words[operand.start : operand.end]))
    unit = max(time_units(sentence.table)[field.position], default=0) if spoken else 0
    if spoken and unit > 1:
        amount = spoken.seconds / unit
        return Constant(amount if field.column.type == "number" else computed("duration", amount).text)
    seconds = read_duration(operand.value.text) if ":" in operand.value.text and field.is_inside_text else None
    return Constant(seconds) if seconds else None


def _by_period(sentence: Sentence, ordered: Sequence[Field]) -> Iterator[Test]:
    for field in ordered:
        for period, tokens in periods_named(sentence, field):
            # A year tells its column.
            cost = _ordering_cost(sentence, field, tokens) - 0.3 * field.cost
            for name, doubt in _doubts(sentence, tokens):
                yield Test(cost + doubt, field, against(period, name, field), tokens)


def _by_sign(sentence: Sentence, ordered: Sequence[Field]) -> Iterator[Test]:
    """In a column that goes below zero, "shrank" and "made a loss" are there. "Out of stock" is zero."""
    for field in (field for field in ordered if field.column.type == "number" and field.column.amounts):
        least = field.column.amounts[0]
        for at, word in enumerate(sentence.words):
            name = "LT" if word in FALLING else "GT" if word in RISING else None
            if name and least < 0:
                yield Test(0.6 * field.cost - 1.2, field, call(name, number(0)), range(at, at + 1))
            elif word == "out" and least == 0 and sentence.nearness(field.position, at, at + 1):
                yield Test(0.6 * field.cost - 1.2, field, call("EQ", number(0)), range(at, at + 1))


def _by_place(sentence: Sentence, ordered: Sequence[Field]) -> Iterator[Test]:
    """For "the top 3" and "the 3 largest", where no column holds the places."""
    for operand in (o for o in sentence.operands if o.value.type == "number" and o not in sentence.places):
        end = sentence.end_beside(operand)
        name, nth = "GEQ" if end == "MAX" else "LEQ", f"NTH_{end}"
        for field in ordered if end else ():
            if 1 < operand.value.amount < len(field.column.rows):
                condition = call(name, call(nth, field.node, operand.node))
                yield Test(0.6 * field.cost - 0.7, field, condition, operand.tokens)


def _is_ordered_against(value: Value, field: Field) -> bool:
    column = field.column
    if value.type == "text":
        return column.type != "number" and read_as(column.type, value.text, column.style) is not None
    return value.type == column.type or (value.type, column.type) == ("number", "duration")


def _relative(sentence: Sentence, ordered: Sequence[Field], fields: Sequence[Field]) -> Iterator[Test]:
    """Against the mean, or against a row that the sentence names: "above average" and "more than Italy"."""
    for at, word in enumerate(sentence.words):
        if word in ("average", "mean") and (name := direction(sentence.words[max(0, at - 5) : at])):
            for field in ordered:
                yield Test(field.cost - 1, field, call(name, call("AVG", field.node)), range(at, at + 1))
    key = next((field for field in fields if field.position == subject(sentence.table)), None)
    for operand in sentence.operands:
        before = sentence.around(operand.start, operand.end, 6, 0)
        name = "EQ" if "same" in before else direction(before)
        if (
            key
            and name
            and (held := key_in(key.column, operand.value)) is not None
            and key.column.code_of(held) is not None
        ):
            row = call("ARGWHERE", key.node, call("EQ", operand.node))
            for field in (field for field in ordered if field is not key):
                condition = call(name, call("SELECT", field.node, row))
                yield Test(field.cost - 0.5, field, condition, operand.tokens)


def _loose_matches(sentence: Sentence, fields: Sequence[Field]) -> Iterator[Test]:
    """Single words that are in a cell, or resemble one that is."""
    in_title = set(words_of(sentence.table.title))
    for at, word in enumerate(sentence.words):
        if word in STOP_WORDS or not word.isalpha():
            continue
        doubt = 0.8 * (word in in_title) + 0.5 * bool(sentence.links.similar_headers[at])
        doubt += 0.8 * any(operand.start <= at < operand.end for operand in sentence.operands)
        for field in (field for field in fields if not field.is_inside_text):
            for cost, like in vocabularies(sentence.table)[field.position].like(singular(word)):
                code = field.column.code_of(like)
                text = like if code is None else field.column.texts[int((field.column.codes == code).argmax())]
                for name in ("CONTAINS",) if code is None else ("EQ", "CONTAINS"):
                    total = cost + doubt + 0.15 * field.cost + 0.2 * (name != "EQ")
                    yield Test(total, field, call(name, Constant(text)), range(at, at + 1))


def periods_named(sentence: Sentence, field: Field) -> Iterator[tuple[Period, range]]:
    """Years, quarters and months, with their tokens, where the cells hold days. A month alone is in the only year."""
    column, taken = field.column, set[int]()
    if column.type != "date" or column.style.season or not column.amounts:
        return
    for operand in sentence.operands:
        taken.update(operand.tokens)
        if period := spoken_period(operand.value.text):
            yield period, operand.tokens
    first, last = (date.fromordinal(max(1, int(column.amounts[at]))).year for at in (0, -1))
    for at, word in enumerate(sentence.words if first == last else ()):
        is_alone = at not in taken or any((o.start, o.end) == (at, at + 1) for o in sentence.operands)
        if word in MONTHS and is_alone and BEFORE_A_MONTH.intersection(sentence.around(at, at, 1, 0)):
            yield Period(first, range(MONTHS[word], MONTHS[word] + 1)), range(at, at + 1)


def against(period: Period, comparison: str, field: Field) -> Call:
    """Later than a year is later than its last day."""
    if comparison in ("GEQ", "LT"):
        return call(comparison, Constant(period.first.isoformat()))
    has_times = any(map(has_fraction, field.column.amounts[:50]))
    return call(comparison, Constant(period.last.isoformat() + " 23:59:59" * has_times))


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
