"""Whether a figure or a name, as the words state it, is the value of a programme."""

from collections.abc import Iterator
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.kinds import Cells
from engine.language.syntax import Call, Constant, Node, call, number, walk
from engine.lexicon.concepts import unit_spellings
from engine.lexicon.numbers import CURRENCY_SIGNS, FACTORS, SCALES
from engine.lexicon.words import fold
from engine.profile.measures import measures
from engine.profile.naming.title import Unit
from engine.reader.points import Filter
from engine.reader.scenes.literals import Literal
from engine.reader.scenes.terms import TIME
from engine.reader.scopes import Scope, Test, rows_of, within
from engine.tables.derived.stacking import header_parts
from engine.tables.values import Value

_RELATIVE = ("SHARE", "GROWTH", "GROWTH_BY", "DIV", "DIV_EACH", "RANK", "RANK_LOW", "COUNT", "COUNT_BY")
_ROUGHLY = Decimal("0.05")


class Stated(NamedTuple):
    claim: Node
    # How likely a wrong figure or name would be to pass as well.
    chance: float
    # What the programme's value is multiplied by, to be as the words have it.
    factor: Decimal = Decimal(1)
    # Whether it would pass if the table counted in some power of ten that it does not name.
    is_in_doubt: bool = False


def is_in_its_unit(programme: Node) -> bool:
    """Whether the value is in the measure's own unit, as a share or a count is not."""
    return not any(isinstance(node, Call) and node.operator in _RELATIVE for node in walk(programme))


def is_a_fraction(scope: Scope, programme: Node) -> bool:
    """Whether words that give it in per cent mean a hundred times its value."""
    if not is_in_its_unit(programme) or scope.known is None:
        return scope.point.operation == "ratio"
    amounts = scope.cells(scope.amounts(scope.measure)).column.amounts
    return scope.known.unit.name == "fraction" or (not scope.known.unit.name and -1 <= amounts[0] <= amounts[-1] <= 1)


def stated_figure(scope: Scope, programme: Node, value: Value) -> Stated:
    point = scope.point
    at = scope.scene.literal_at.get(point.anchor)
    literal = None if at is None else scope.scene.terms[at].literal
    if literal is None or literal.amount is None or value.type not in ("number", "duration"):
        raise SortieError("type", f"“{scope.scene.quoted([point.anchor])}” is no figure that this could be.")
    if is_in_its_unit(programme) and (unit := _foreign_unit(scope, literal)):
        raise SortieError("empty", f"The table's figures are not in {unit}.")
    amount = literal.amount
    # "Fell by -3" and "a change of -3" are the same fall.
    if amount < 0 and point.low and point.operation in ("difference", "growth"):
        amount = -amount
    elif amount > 1 and point.low and point.operation == "ratio":
        amount = 1 / amount
    elif literal.kind == "multiple" and point.operation == "growth":
        amount = 100 * abs(amount - 1)
    factor = min(_factors(scope, programme, literal), key=lambda own: _distance(own * value.amount, amount))
    if point.hedge in ("GT", "GEQ", "LT", "LEQ"):
        # Someone who writes "over 40" means a little over.
        is_near = abs(factor * value.amount - amount) <= abs(amount) / 8
        return Stated(call("IS", programme, call(point.hedge, number(amount / factor))), 0.2 if is_near else 1, factor)
    slack = _slack(literal, amount, is_rough=point.hedge == "~", is_exact=point.operation in ("count", "rank"))
    width = max(6 * slack, 4 * literal.step) if literal.kind == "number" else 6 * slack
    chance = min(1.0, float(width / abs(amount))) if amount else 1.0
    if factor * value.amount == amount or not slack:
        return Stated(
            call("IS", programme, call("EQ", number(amount / factor))), chance if slack or amount > 20 else 1, factor
        )
    is_unscaled = scope.known is not None and not any(scope.known.unit) and is_in_its_unit(programme)
    is_in_doubt = is_unscaled and any(abs(value.amount.scaleb(power) - amount) <= slack for power in range(2, 13))
    bounds = (call(test, _short((amount + sign * slack) / factor)) for test, sign in (("GEQ", -1), ("LEQ", 1)))
    return Stated(call("AND", *(call("IS", programme, bound) for bound in bounds)), chance, factor, is_in_doubt)


def _foreign_unit(scope: Scope, literal: Literal) -> str:
    """One that the words give beside the figure, where the table gives another."""
    words, unit = ["", *(token.text for token in scope.scene.tokens), ""], scope.known.unit if scope.known else Unit()
    before, after = words[literal.start], words[literal.end + 1]
    # A table that gives no currency at all may still be in dollars.
    has_one = any(own.unit.currency for own in measures(scope.scene.table).values())
    if before in CURRENCY_SIGNS and has_one and unit.currency != before:
        return before
    own = {unit_spellings().get(fold(word), word) for word in (unit.name, *unit.name.split(), unit.currency)}
    is_unit = len(after) > 2 and after in unit_spellings() and after not in FACTORS and not unit.is_percentage
    return after if is_unit and unit.name in unit_spellings().values() and unit_spellings()[after] not in own else ""


def _short(amount: Decimal) -> Constant:
    return number(round(amount, 12 - amount.adjusted()) if amount else amount)


def _distance(first: Decimal, second: Decimal) -> Decimal:
    return abs(abs(first / second).ln()) if first and second else Decimal(0)


def _factors(scope: Scope, programme: Node, literal: Literal) -> Iterator[Decimal]:
    unit = scope.known.unit if scope.known and is_in_its_unit(programme) else None
    if literal.kind == "proportion":
        is_of_100 = unit.name != "fraction" if unit else scope.point.operation != "ratio"
        yield Decimal("0.01") if is_of_100 else Decimal(1)
        return
    yield Decimal(1)
    if (literal.is_percentage and is_a_fraction(scope, programme)) or (unit and unit.name == "fraction"):
        yield Decimal(100)
    elif unit and unit.scale:
        yield Decimal(10 ** SCALES[unit.scale])
    elif unit and (scale := FACTORS.get(literal.text.rpartition(" ")[2].lstrip("0123456789.,").lower(), 0)) >= 1000:
        # The table may count in thousands or millions without saying so.
        yield from (Decimal(own) for own in (10**3, 10**6, 10**9) if own <= scale)


def _slack(literal: Literal, amount: Decimal, is_rough: bool, is_exact: bool) -> Decimal:
    """Half of the last digit. A round figure may have lost its last digits too, but it keeps two."""
    if literal.kind in ("proportion", "multiple"):
        return abs(amount) * (2 if is_rough else Decimal("1.2")) * _ROUGHLY
    step = literal.step
    if not is_exact and amount >= 1000 * step:
        step = max(step, Decimal(1).scaleb(min(int(amount.normalize().as_tuple().exponent), amount.adjusted() - 1)))
    if is_rough:
        return max(step * Decimal("0.99" if not is_exact else 0), abs(amount) * _ROUGHLY)
    return Decimal(0) if is_exact else step / 2


def stated_name(scope: Scope, programme: Node) -> Stated:
    """Among several that tie or that the filters pick, any one may be named, except as the only one."""
    point, term = scope.point, scope.scene.terms[scope.point.stated]
    if term.kind == "column" and scope.scene.terms[point.by].kind == "run":
        run = scope.scene.terms[point.by].columns
        if term.columns[0] not in run:
            raise SortieError("name", f"“{term.text}” is not among the columns that are compared.")
        parts = header_parts([scope.scene.table.columns[at].name for at in run])[1]
        tests: list[Test] = [(scope.key, call("EQ", Constant(parts[run.index(term.columns[0])])))]
    elif term.kind in ("member", "part") or term.literal:
        by = TIME if scope.scene.terms[point.by].kind == "fixed" else point.by
        tests = list(scope.tests_of(Filter(point.stated, column=by)))
    else:
        raise SortieError("name", "The table does not have that name.")
    if not tests or not len(scope.cells(within(tests[0][0], rows_of(tests))).rows):
        raise SortieError("empty", f"The table has no {term.text}.")
    rows = programme.arguments[1] if isinstance(programme, Call) and programme.operator == "SELECT" else None
    found: Cells = scope.cells(programme)
    if found.is_single():
        claim: Node = reduce(
            lambda a, b: call("AND", a, b), (call("IS", within(own, rows), test) for own, test in tests)
        )
    else:
        passing = rows_of([(within(tests[0][0], rows), tests[0][1]), *tests[1:]])
        assert passing
        claim = call("IS", call("COUNT", passing), call("GT", number(0)))
    if point.operation == "only":
        claim = call("AND", call("ONLY", call("UNIQUE", programme)), claim)
    return Stated(claim, 1)
