"""What a mention says, as a value of the column that it is about."""

import re
from decimal import Decimal
from typing import NamedTuple

from engine.language.checker import resolve
from engine.language.operators.printing import FRACTION
from engine.language.syntax import Call, ColumnRef, Constant, Node
from engine.lexicon.numbers import SCALES
from engine.lexicon.times import MONTHS
from engine.phrasebook.grammar.traits import traits
from engine.phrasebook.matching.mentions import Mention, canonical_unit
from engine.profile.measures import measures
from engine.profile.naming.title import Unit
from engine.tables.table import Table
from engine.text.figures import date_parts

_KEEP_UNITS = frozenset("TOTAL AVG MEDIAN SUM DIFF ABS ROUND ROUGHLY MAX MIN NTH_MAX NTH_MIN".split())
_PERCENTAGES = ("SHARE", "GROWTH", "GROWTH_BY")
# Blanks of these names hold a part of a date.
DATE_PARTS = ("year", "year_start", "year_after", "month")


POINTS = "percentage points"
# Blanks of these names hold "twice" and "doubled", whose mentions have the name as their unit.
MULTIPLES = ("multiple", "multiplied")


class Literal(NamedTuple):
    node: Constant
    # The decimals shown. They are negative for "1.2 million".
    digits: int = 0


def unit_column(tree: Node, table: Table) -> int | None:
    """The column in whose units the result is."""
    return table.position(origin.name) if isinstance(origin := _origin(tree), ColumnRef) else None


def is_a_percentage(tree: Node) -> bool:
    """One that was computed, and that no column holds."""
    return isinstance(origin := _origin(tree), Call) and origin.operator in _PERCENTAGES


def is_a_count(tree: Node) -> bool:
    return isinstance(origin := _origin(tree), Call) and origin.operator in ("COUNT", "COUNT_BY")


def _origin(tree: Node) -> Node:
    while isinstance(tree, Call) and (tree.operator in _KEEP_UNITS or resolve(tree).keeps_type):
        tree = tree.arguments[0]
    return tree


def bare(mention: Mention, unit: str) -> Literal | None:
    """A figure that is in no column's units, as a share or a multiple is."""
    if mention.amount is None or mention.units != {unit} or mention.scale:
        return None
    return Literal(Constant(mention.amount), _decimals(mention.amount))


def literal(
    mention: Mention, name: str, source: int | None, measured: int | None, table: Table, near: Decimal | None = None
) -> Literal | None:
    """None if the mention cannot be such a value. It is a cell of column `source`, in the units of `measured`.

    `near` is the true value, which tells only whether a bare figure is in the column's scale.
    """
    if name in DATE_PARTS:
        return _date_part(mention, name)
    column = None if source is None else table.columns[source]
    if source is not None and column is not None and source in mention.cells:
        value = column.value(mention.cells[source])
        if value.type != "number":
            return Literal(Constant(value.text)) if not mention.units and not mention.scale else None
        return _number(mention, value.amount, measured, table, near)
    if source is not None and column is not None and column.type == "date":
        parts = date_parts(mention.text) if mention.is_date else None
        # "March 2021" is no day, and a day is no moment of it.
        same_grain = parts and bool(parts.day) == ("day" in traits(table)[source]) and not column.amounts[-1] % 1
        return Literal(Constant(mention.text)) if same_grain else None
    if mention.amount is None or (column and column.type == "text"):
        return None
    if mention.is_ordinal and not (source is not None and "rank" in traits(table)[source]):
        return None
    if ":" in mention.text:
        clocked = measured is not None and table.columns[measured].type == "duration"
        return Literal(Constant(mention.text), _decimals(mention.amount)) if clocked else None
    return _number(mention, mention.amount, measured, table, near)


def _date_part(mention: Mention, name: str) -> Literal | None:
    if name == "month":
        return Literal(Constant(mention.text)) if mention.text.lower() in MONTHS else None
    if not re.fullmatch(r"[12]\d{3}", mention.text) or mention.units:
        return None
    year = int(mention.text) + (name == "year_after")
    return Literal(Constant(str(year) if name == "year" else f"{year}-01-01"))


def _number(
    mention: Mention, amount: Decimal, measured: int | None, table: Table, near: Decimal | None
) -> Literal | None:
    if not mention.units - {POINTS} <= units_of(measured, table):
        return None
    shift, unit = mention.power, unit_of(measured, table)
    if unit.name == FRACTION and mention.units:
        shift -= 2
    elif measured is not None and unit.scale:
        # Of a column in millions, both "5.2" and "5,200,000" mean 5.2 million.
        usual = abs(near or max(map(abs, table.columns[measured].amounts)))
        is_spelt_out = abs(amount) > usual.scaleb(SCALES[unit.scale] // 2 + (0 if near else 1))
        shift -= SCALES[unit.scale] if mention.scale or is_spelt_out else 0
    return Literal(Constant(amount.scaleb(shift)), _decimals(amount) - shift)


def unit_of(measured: int | None, table: Table) -> Unit:
    return measures(table)[measured].unit if measured in measures(table) else Unit()


def units_of(measured: int | None, table: Table) -> set[str]:
    """Those that may stand beside one of the column's figures."""
    if measured is None:
        return set()
    column, unit = table.columns[measured], unit_of(measured, table)
    implied = "seconds" if column.type == "duration" else "years" if "?age" in traits(table)[measured] else ""
    return {canonical_unit(part) for part in (*column.style.unit, *unit, "%" * unit.is_percentage, implied) if part}


def _decimals(amount: Decimal) -> int:
    return -int(amount.as_tuple().exponent)
