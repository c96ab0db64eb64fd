"""The amounts that scopes yield: counts, totals, means, extremes and cells, alone or two combined."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice, permutations
from typing import NamedTuple

import numpy as np

from engine.language.syntax import Call, Constant, Node, call, number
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

_TWO_AT_EACH_END = ((-1, "MAX", ()), (-2, "NTH_MAX", (number(2),)), (1, "NTH_MIN", (number(2),)), (0, "MIN", ()))
_MOST_PAIRS = 250
_MOST_OPERANDS = 6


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


class _Term(NamedTuple):
    type: CellType
    amount: float
    build: Callable[[], Node]


class _Way(NamedTuple):
    cue: str
    # Its cost where the cue is not in the sentence.
    unsaid: float
    compute: Callable[[float, float], float]
    build: Callable[[Node, Node], Node]


_DIFFERENCE = _Way("difference", 1.5, lambda a, b: a - b, partial(call, "DIFF"))
_RANGE = _DIFFERENCE._replace(cue="range")
_SUM = _Way("total", 2, lambda a, b: a + b, partial(call, "SUM"))
_PRODUCT = _Way("total", 3.5, lambda a, b: a * b, partial(call, "MUL"))
_RATIO = _Way("ratio", 3, lambda a, b: a / b, partial(call, "DIV"))
_FRACTION = _RATIO._replace(cue="share")
_SHARE = _Way("share", 2.5, lambda a, b: a / b * 100, partial(call, "SHARE"))
_RISE = _Way("share", 4, lambda a, b: (a - b) / b * 100, lambda a, b: call("GROWTH", b, a))
_FALL = _Way("share", 4, lambda a, b: max(b - a, 0) / b * 100, lambda a, b: call("ABS", call("GROWTH", b, a)))
_MEAN = _Way("average", 5, lambda a, b: (a + b) / 2, lambda a, b: call("DIV", call("SUM", a, b), number(2)))
_ONE_WAY_ROUND = (_SUM, _PRODUCT, _MEAN)
_DIVIDING = (_RATIO, _FRACTION, _SHARE, _RISE, _FALL)
_BETWEEN_ROWS = (_DIFFERENCE, _SUM, _RATIO, _RISE, _FALL, _MEAN)
_WITHIN_A_ROW = (_DIFFERENCE, _SUM, _RATIO, _SHARE, _RISE, _FALL, _PRODUCT)


_Pair = tuple[float, Quantity, Quantity, Sequence[_Way]]


class Arithmetic:
    def __init__(self, question: Question, found: Sequence[Quantity], wanted: Callable[[float], bool]) -> None:
        self.question, self.wanted = question, wanted
        self.found = sorted(found, key=lambda quantity: quantity.cost)
        self.by_place = {(quantity.kind, quantity.field, quantity.scope.tests): quantity for quantity in found}

    def figures(self) -> Iterator[Reckoning]:
        for pairs in (self._between_rows(), self._within_a_row(), self._against_the_whole(), self._ranges()):
            for cost, a, b, ways in islice(pairs, _MOST_PAIRS):
                yield from self._combined(cost, self._term(a), self._term(b), ways)
        yield from self._of_operands()
        yield from self._leads()
        yield from self._ranks()

    def _term(self, quantity: Quantity) -> _Term:
        return _Term(quantity.type, quantity.amount, partial(quantity.tree, self.question))

    def _combined(self, cost: float, a: _Term, b: _Term, ways: Sequence[_Way]) -> Iterator[Reckoning]:
        for way in ways if a.type == b.type else ():
            divides = way in _DIVIDING
            if (divides and not b.amount) or (a.type == "date" and way not in (_DIFFERENCE, _RANGE)):
                continue
            if self.wanted(amount := way.compute(a.amount, b.amount)):
                # With 0 or 1 for an operand, nearly anything can be had.
                idle = 2 * (not a.amount or not b.amount or (way in (*_DIVIDING, _PRODUCT) and b.amount == 1))
                total = cost + idle + self.question.cue_cost(way.cue, way.unsaid) + (amount < 0)
                cell_type = "number" if divides or a.type == "date" else a.type
                yield Reckoning(total, cell_type, amount, partial(_built, way, a, b), divides or way is _MEAN)

    def _between_rows(self) -> Iterator[_Pair]:
        """One field, or the count, for two things that the sentence names."""
        alike = defaultdict(list)
        for quantity in self.found:
            tests = quantity.scope.tests
            if len(tests) == 1 and tests[0].is_match and tests[0].tokens and quantity.kind not in ("MAX", "MIN"):
                alike[quantity.field].append(quantity)
        for field, same in alike.items():
            for a, b in permutations(same[:8], 2):
                first, second = a.scope.tests[0], b.scope.tests[0]
                if a.kind == b.kind or {a.kind, b.kind} == {CELL, "TOTAL"}:
                    if not (set(first.tokens) & set(second.tokens)) and not (a.scope.mask & b.scope.mask).any():
                        cost = 3.4 + a.cost + b.scope.cost + 2 * (first.field.position != second.field.position)
                        cost += 3 * (field is None and a.amount == b.amount == 1)  # two rows are no two counts
                        cost += (field is None) + (self.question.cue_cost("average") if a.kind == "AVG" else 0)
                        yield cost, a, b, _ways(_BETWEEN_ROWS, first.tokens.start < second.tokens.start)

    def _within_a_row(self) -> Iterator[_Pair]:
        """Two fields of one row, or their totals."""
        alike = defaultdict(list)
        for quantity in self.found:
            if quantity.kind in (CELL, "TOTAL") and quantity.scope.cost <= 0:
                alike[quantity.scope].append(quantity)
        for same in alike.values():
            for one, other in combinations(same[:5], 2):
                assert one.field and other.field
                cost = 3.8 + one.cost + other.field.cost + 0.7 * (one.kind != CELL)
                for a, b in ((one, other), (other, one)) if one.field.position != other.field.position else ():
                    yield cost, a, b, _ways(_WITHIN_A_ROW, a is one)

    def _against_the_whole(self) -> Iterator[_Pair]:
        """A part's share of the table or of a wider scope, and a row's distance from the mean or an extreme."""
        wider = {scope.tests: scope for scope in self.question.scopes}
        for part in (quantity for quantity in self.found if quantity.scope.tests):
            outers = [(), *((test,) for test in part.scope.tests if len(part.scope.tests) > 1 and (test,) in wider)]
            for tests in outers if part.kind in (COUNT, CELL, "TOTAL") else ():
                if whole := self.by_place.get(("TOTAL" if part.field else COUNT, part.field, tests)):
                    yield (
                        2.8 + part.cost - self.question.is_percentage + self._unlike_a_count(part),
                        part,
                        whole,
                        (_SHARE,),
                    )
                    yield 3.8 + part.cost + self._unlike_a_count(part), part, whole, (_FRACTION,)
            for kind, cue in (
                (("AVG", "average"), ("MAX", "high"), ("MIN", "low")) if part.kind in (CELL, "AVG") else ()
            ):
                if cue in self.question.cues and (whole := self.by_place.get((kind, part.field, ()))):
                    yield 3.4 + part.cost, part, whole, (_DIFFERENCE, _RATIO, _RISE, _FALL)
                    yield 3.4 + part.cost, whole, part, (_DIFFERENCE,)

    def _unlike_a_count(self, part: Quantity) -> float:
        """ "41% of revenue" is a share of the revenue, not of the rows."""
        measured = profile(self.question.table).prominence
        return 1.5 * (part.field is None and any(self.question.beside_slot(at) for at in measured))

    def _ranges(self) -> Iterator[_Pair]:
        both = {"high", "low"} <= self.question.cues
        for high in (quantity for quantity in self.found if quantity.kind == "MAX"):
            low = self.by_place["MIN", high.field, high.scope.tests]
            yield 3.6 + high.cost - both, high, low, (_RANGE, _DIFFERENCE, _RATIO) if both else (_RANGE, _RATIO)

    def _of_operands(self) -> Iterator[Reckoning]:
        operands = [o for o in self.question.operands if o.value.type != "text" and o not in self.question.places]
        for a, b in permutations(operands[:_MOST_OPERANDS], 2):
            if a.is_slot or b.is_slot:
                terms = (_Term(o.value.type, float(o.value.amount), partial(_same, o.node)) for o in (a, b))
                cost = 1.2 + 1.5 * (a.is_slot != b.is_slot)
                yield from self._combined(cost, next(terms), next(terms), _ways(_WITHIN_A_ROW, a.start < b.start))

    def _leads(self) -> Iterator[Reckoning]:
        """How far the first is from the second."""
        cue_cost = self.question.cue_cost
        for field in self.question.space.ordered[: passes(self.question.table, 8, cells=200_000)]:
            rising = np.sort(field.amounts[~np.isnan(field.amounts)])
            if len(rising) > 2:
                top, second, last_but_one, last = [
                    _Term(field.column.type, float(rising[at]), partial(call, name, field.node, *place))
                    for at, name, place in _TWO_AT_EACH_END
                ]
                yield from self._combined(4.2 + field.cost + cue_cost("high", 2), top, second, (_DIFFERENCE,))
                yield from self._combined(4.2 + field.cost + cue_cost("low", 2), last_but_one, last, (_DIFFERENCE,))
                yield from self._combined(5.2 + field.cost + cue_cost("high", 2), top, second, (_SUM,))

    def _ranks(self) -> Iterator[Reckoning]:
        """A row's place is one more than the number of rows ahead of it."""
        rows = [quantity for quantity in self.found if quantity.kind == CELL] if self.question.asks_a_place else []
        for row in rows[:12]:
            assert row.field
            for name, cue, sign in (("RANK", "high", 1), ("RANK_LOW", "low", -1)):
                place = int((row.field.amounts * sign > row.amount * sign).sum()) + 1
                cost = 3 + row.cost + self.question.cue_cost(cue, 1)
                yield Reckoning(cost, "number", place, partial(call, name, row.field.node, row.tree(self.question)))


def _ways(ways: Sequence[_Way], in_order: bool) -> Sequence[_Way]:
    return ways if in_order else [way for way in ways if way not in _ONE_WAY_ROUND]


def _built(way: _Way, a: _Term, b: _Term) -> Node:
    return way.build(a.build(), b.build())


def _same(node: Node) -> Node:
    return node
