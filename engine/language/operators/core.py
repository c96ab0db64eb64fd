"""The operators on values, lists and truths."""

from datetime import date
from decimal import Decimal, localcontext

import numpy as np

from engine.errors import SortieError
from engine.language.kinds import Cells, Condition, Rows, passes, passing
from engine.language.operators.lists import addable, aggregate, check_place, ordered, place_of, reread, whole
from engine.language.operators.registry import Amount, Amounts, declare
from engine.tables.column_types.doubts import has_strays
from engine.tables.derived.embedded import dates_in, numbers_in
from engine.tables.values import ARITHMETIC, NO_UNIT, CellType, Unit, Value, computed, rounded


@declare("SUM", "{0} plus {1}")
def add(a: Amount, b: Amount) -> Value:
    """a + b. A number added to a date is days."""
    return _result(_combined_type("SUM", a, b), ARITHMETIC.add(a.amount, b.amount), _shared_unit(a, b))


@declare("DIFF", "{0} minus {1}")
def subtract(a: Amount, b: Amount) -> Value:
    """a − b. Two dates differ by days."""
    return _result(_combined_type("DIFF", a, b), ARITHMETIC.subtract(a.amount, b.amount), _shared_unit(a, b))


@declare("MUL", "{0} times {1}")
def multiply(a: Amount, b: Amount) -> Value:
    """a × b."""
    return _result(_combined_type("MUL", a, b), ARITHMETIC.multiply(a.amount, b.amount))


@declare("DIV", "{0} divided by {1}")
def divide(a: Amount, b: Amount) -> Value:
    """a / b."""
    cell_type = _combined_type("DIV", a, b)
    if not b.amount:
        raise SortieError("range", "This divides by zero.")
    return _result(cell_type, ARITHMETIC.divide(a.amount, b.amount))


@declare("ABS", "the size of {0}")
def size(a: Amount) -> Value:
    """a without its sign."""
    return a if a.amount >= 0 else computed(a.type, a.amount.copy_abs(), a.unit)


@declare("ROUND", "{0}, rounded to {1} decimals")
def round_to(a: Amount, digits: Amount) -> Value:
    """a to that many decimals. Halves round away from zero."""
    places = whole(digits)
    if a.type == "date":
        raise SortieError("type", "A date cannot be rounded.")
    if abs(places) > 30:
        raise SortieError("range", "ROUND takes between -30 and 30 digits.")
    return computed(a.type, rounded(a.amount, places), a.unit, places)


@declare("ROUGHLY", "a round number near {0}")
def roughly(a: Amount) -> Value:
    """a to one significant digit if that is within 15% of it, and otherwise to two."""
    if a.type != "number":
        raise SortieError("type", f"A {a.type} has no round number.")
    coarse = rounded(a.amount, -a.amount.adjusted())
    near = abs(coarse - a.amount) * 100 <= abs(a.amount) * 15
    return computed("number", coarse if near else rounded(a.amount, 1 - a.amount.adjusted()), a.unit)


@declare("COUNT", "the number of {0}")
def count(cells: Cells | Rows) -> Value:
    """How many; 0 for none."""
    return computed("number", Decimal(len(cells.rows)))


@declare("TOTAL", "the total of {0}")
def total(cells: Amounts) -> Value:
    """The sum."""
    column = cells.column
    codes, counts = np.unique(addable(cells).codes, return_counts=True)
    with localcontext(ARITHMETIC):
        amount = sum(
            (column.amounts[code] * n for code, n in zip(codes.tolist(), counts.tolist(), strict=True)), Decimal(0)
        )
    return computed(column.type, amount, column.style.unit)


@declare("AVG", "the average of {0}")
def average(cells: Amounts) -> Value:
    """The mean."""
    return aggregate(cells.column, ARITHMETIC.divide(total(cells).amount, len(ordered(cells).rows)), True)


@declare("MAX", "the highest {0}")
def highest(cells: Amounts) -> Value:
    """The largest number, latest date or longest duration."""
    return _at_place(cells, -1).single_value()


@declare("MIN", "the lowest {0}")
def lowest(cells: Amounts) -> Value:
    """The smallest number, earliest date or shortest duration."""
    return _at_place(cells, 1).single_value()


@declare("NTH_MAX", "the {nth} highest {0}")
def nth_highest(cells: Amounts, n: Amount) -> Value:
    """The n-th from the top. Equal values each take a place."""
    return _at_place(cells, -place_of(n)).single_value()


@declare("NTH_MIN", "the {nth} lowest {0}")
def nth_lowest(cells: Amounts, n: Amount) -> Value:
    """The n-th from the bottom. Equal values each take a place."""
    return _at_place(cells, place_of(n)).single_value()


@declare("ARGMAX", "rows with the highest {0}")
def rows_of_highest(cells: Amounts) -> Rows:
    """All rows that tie for MAX."""
    return _rows(_at_place(cells, -1))


@declare("ARGMIN", "rows with the lowest {0}")
def rows_of_lowest(cells: Amounts) -> Rows:
    """All rows that tie for MIN."""
    return _rows(_at_place(cells, 1))


@declare("NTH_ARGMAX", "rows with the {nth} highest {0}")
def rows_of_nth_highest(cells: Amounts, n: Amount) -> Rows:
    """All rows that hold NTH_MAX."""
    return _rows(_at_place(cells, -place_of(n)))


@declare("NTH_ARGMIN", "rows with the {nth} lowest {0}")
def rows_of_nth_lowest(cells: Amounts, n: Amount) -> Rows:
    """All rows that hold NTH_MIN."""
    return _rows(_at_place(cells, place_of(n)))


@declare("ARGWHERE", "rows where {0} {1}")
def rows_where(cells: Cells, condition: Condition) -> Rows:
    """The rows that pass."""
    return _rows(cells.where(passing(cells, condition)))


@declare("SELECT", "{0} in the {1}", keeps_type=True)
def select(cells: Cells, rows: Rows) -> Cells:
    """The list's cells in those rows."""
    wanted = np.zeros(len(cells.column.codes), np.bool_)
    wanted[rows.rows] = True
    return cells.where(wanted.take(cells.rows))


@declare("SELECT", "a free choice: the {nth} entry of {0}", keeps_type=True)
def choose(cells: Cells, n: Amount) -> Value:
    """The n-th element, from 1: a free choice of subject."""
    place = place_of(n)
    check_place(cells.require_some(), place)
    return cells.column.value(int(cells.rows[place - 1]))


@declare("FILTER", "{0} that {1}", keeps_type=True)
def keep(cells: Cells, condition: Condition) -> Cells:
    """The cells that pass."""
    return cells.where(passing(cells, condition))


@declare("UNIQUE", "different values of {0}", keeps_type=True)
def unique(cells: Cells) -> Cells:
    """The first cell of each distinct value."""
    return Cells(cells.column, cells.column.distinct(cells.rows))


@declare("MODE", "most common {0}", keeps_type=True)
def commonest(cells: Cells) -> Cells:
    """The cells that hold the most frequent value; all of them, if values tie."""
    codes = cells.require_some().codes
    frequencies = np.bincount(codes)
    return cells.where((frequencies == frequencies.max()).take(codes))


@declare("NUMBERS", "{0} (read as numbers)")
def numbers(cells: Cells) -> Cells:
    """Each cell's first number, or the one after its last `=`. A time counts in seconds. Cells with none drop out."""
    is_read = cells.column.type == "number" and not has_strays(cells.column)
    return cells if is_read else reread(cells, numbers_in(cells.column))


@declare("DATES", "{0} (read as dates)")
def dates(cells: Cells) -> Cells:
    """Each cell's first month name, day and year. Cells with neither month nor year drop out."""
    return cells if cells.column.type == "date" else reread(cells, dates_in(cells.column))


@declare("EQ", "is {0}")
def equal_to(value: Value) -> Condition:
    """Equal. Text is compared whole, without regard to case or spacing."""
    return Condition("EQ", value)


@declare("NEQ", "is not {0}")
def not_equal_to(value: Value) -> Condition:
    """Not equal."""
    return Condition("NEQ", value)


@declare("GT", "is above {0}")
def above(value: Value) -> Condition:
    """Strictly greater, or later."""
    return Condition("GT", value)


@declare("GEQ", "is at least {0}")
def at_least(value: Value) -> Condition:
    """Greater or equal."""
    return Condition("GEQ", value)


@declare("LT", "is below {0}")
def below(value: Value) -> Condition:
    """Strictly less, or earlier."""
    return Condition("LT", value)


@declare("LEQ", "is at most {0}")
def at_most(value: Value) -> Condition:
    """Less or equal."""
    return Condition("LEQ", value)


@declare("CONTAINS", "contains {0}")
def containing(value: Value) -> Condition:
    """The cell's text holds these whole words."""
    return Condition("CONTAINS", value)


@declare("IS", "{0} {1}")
def holds(value: Value, condition: Condition) -> bool:
    """The value passes."""
    return passes(value, condition)


@declare("ALL", "every {0} {1}")
def every(cells: Cells, condition: Condition) -> bool:
    """Every cell passes."""
    verdicts = passing(cells, condition)
    return int(verdicts.sum()) == len(cells.require_some().rows)


@declare("MOST", "in more than half of the rows, {0} {1}")
def most(cells: Cells, condition: Condition) -> bool:
    """More than half of the cells pass."""
    verdicts = passing(cells, condition)
    return int(verdicts.sum()) * 2 > len(cells.require_some().rows)


@declare("ONLY", "there is exactly one of the {0}")
def only(cells: Cells | Rows) -> bool:
    """There is exactly one."""
    return len(cells.rows) == 1


@declare("AND", "{0}, and {1}")
def both(a: bool, b: bool) -> bool:
    """Both are true."""
    return a and b


@declare("OR", "{0}, or {1}")
def either(a: bool, b: bool) -> bool:
    """At least one is true."""
    return a or b


@declare("NOT", "it is false that {0}")
def negation(a: bool) -> bool:
    """It is false."""
    return not a


# What each pair of types gives. Pairs that are not listed make no sense.
_WITH_DURATIONS: dict[str, CellType] = {"duration number": "duration", "number duration": "duration"}
_COMBINED: dict[str, dict[str, CellType]] = {
    "SUM": {**_WITH_DURATIONS, "duration duration": "duration", "date number": "date", "number date": "date"},
    "DIFF": {**_WITH_DURATIONS, "duration duration": "duration", "date number": "date", "date date": "number"},
    "MUL": _WITH_DURATIONS,
    "DIV": {"duration number": "duration", "duration duration": "number"},
}


def _combined_type(operator: str, a: Value, b: Value) -> CellType:
    cell_type = "number" if a.type == b.type == "number" else _COMBINED[operator].get(f"{a.type} {b.type}")
    if cell_type is None:
        raise SortieError("type", f"{operator} cannot combine a {a.type} with a {b.type}.")
    return cell_type


def _result(cell_type: CellType, amount: Decimal, unit: Unit = NO_UNIT) -> Value:
    if cell_type == "date" and not 1 <= amount <= date.max.toordinal():
        raise SortieError("range", "The resulting date is outside the calendar.")
    return computed(cell_type, amount, unit)


def _shared_unit(a: Value, b: Value) -> Unit:
    # 40% less 30% is not 10% less.
    return a.unit if a.unit == b.unit and "%" not in a.unit[1] else NO_UNIT


def _at_place(cells: Cells, place: int) -> Cells:
    """The cells that hold the value at that place in rising order; -1 is the last."""
    cells = ordered(cells)
    check_place(cells, abs(place))
    codes = cells.codes
    index = place - 1 if place > 0 else len(codes) + place
    return cells.where(codes == np.partition(codes, index)[index])


def _rows(cells: Cells) -> Rows:
    return Rows(cells.rows, len(cells.column.codes))
