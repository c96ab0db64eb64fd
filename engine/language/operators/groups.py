"""Operators that set rows against each other: groups, shares, ranks, and arithmetic between columns."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np

from engine.errors import SortieError
from engine.language.kinds import Cells, Condition, passing
from engine.language.operators.core import add, divide, multiply, subtract
from engine.language.operators.lists import (
    PERCENT,
    addable,
    aggregate,
    amounts_in,
    check_place,
    common_rows,
    derived,
    ordered,
    place_of,
)
from engine.language.operators.registry import Amount, Amounts, declare
from engine.tables.column import ABSENT, ComputedTexts, Style
from engine.tables.values import ARITHMETIC, Value, computed, fold


@declare("TOTAL_BY", "total of {0} for each {1}", keeps_type=True, groups=True)
def total_by(cells: Amounts, keys: Cells) -> Cells:
    """One cell for each distinct key, in the key's first row: the TOTAL of the rows with that key."""
    return _by_group(cells, keys, averaged=False)


@declare("AVG_BY", "average of {0} for each {1}", keeps_type=True, groups=True)
def average_by(cells: Amounts, keys: Cells) -> Cells:
    """One cell for each distinct key, in the key's first row: the AVG of the rows with that key."""
    return _by_group(cells, keys, averaged=True)


@declare("COUNT_BY", "number of rows for each {0}", groups=True)
def count_by(keys: Cells) -> Cells:
    """One cell for each distinct key, in the key's first row: how many rows have that key."""
    _, firsts, sizes = np.unique(keys.require_some().codes, return_index=True, return_counts=True)
    return derived(replace(keys.column, doubt=""), keys.rows[firsts], list(map(Decimal, sizes.tolist())))


@declare("PAIRS", "{0} and {1}")
def pairs(first: Cells, second: Cells) -> Cells:
    """Two lists as one text, row by row: a key for grouping by both. Nest it for more keys."""
    rows = common_rows(first, second)
    joint = first.column.codes[rows].astype(np.int64) << 32 | second.column.codes[rows]
    _, firsts, groups = np.unique(joint, return_index=True, return_inverse=True)
    texts = [f"{first.column.texts[row]}, {second.column.texts[row]}" for row in rows[firsts].tolist()]
    order = sorted(range(len(texts)), key=lambda at: fold(texts[at]))
    codes = np.full(len(first.column.codes), ABSENT, np.int32)
    codes[rows] = np.argsort(order)[groups]
    words, written = [fold(texts[at]) for at in order], ComputedTexts(codes, lambda code: texts[order[code]])
    return Cells(
        replace(first.column, type="text", texts=written, amounts=(), words=words, codes=codes, style=Style()), rows
    )


@declare("MEDIAN", "the median of {0}")
def median(cells: Amounts) -> Value:
    """The middle value, or the mean of the middle two."""
    codes = np.sort(addable(cells).codes)
    low, high = (cells.column.amounts[codes[at]] for at in ((len(codes) - 1) // 2, len(codes) // 2))
    return computed(cells.column.type, ARITHMETIC.divide(ARITHMETIC.add(low, high), 2), cells.column.style.unit)


@declare("SHARE", "{0} as a percentage of {1}")
def share(part: Amount, whole: Amount) -> Value:
    """100 × part / whole."""
    ratio = divide(part, whole)
    if ratio.type != "number":
        raise SortieError("type", f"A {part.type} is no share of a {whole.type}.")
    return computed("number", ARITHMETIC.multiply(ratio.amount, 100), PERCENT)


@declare("TOP", "{1} highest of {0}", keeps_type=True)
def top(cells: Amounts, n: Amount) -> Cells:
    """The n highest cells. Where values tie for the last place, the earlier rows take it."""
    return _leading(cells, place_of(n), -1)


@declare("BOTTOM", "{1} lowest of {0}", keeps_type=True)
def bottom(cells: Amounts, n: Amount) -> Cells:
    """The n lowest cells. Where values tie for the last place, the earlier rows take it."""
    return _leading(cells, place_of(n), 1)


@declare("RANK", "the place of {1} from the top of {0}")
def rank(cells: Amounts, value: Amount) -> Value:
    """One more than the number of cells above the value."""
    return computed("number", Decimal(1 + int(passing(ordered(cells), Condition("GT", value)).sum())))


@declare("RANK_LOW", "the place of {1} from the bottom of {0}")
def rank_from_bottom(cells: Amounts, value: Amount) -> Value:
    """One more than the number of cells below the value."""
    return computed("number", Decimal(1 + int(passing(ordered(cells), Condition("LT", value)).sum())))


@declare("SUM_EACH", "{0} plus {1}, row by row")
def add_each(first: Amounts, second: Amounts) -> Cells:
    """SUM in each row that has both."""
    return _row_by_row(add, first, second)


@declare("DIFF_EACH", "{0} minus {1}, row by row")
def subtract_each(first: Amounts, second: Amounts) -> Cells:
    """DIFF in each row that has both."""
    return _row_by_row(subtract, first, second)


@declare("MUL_EACH", "{0} times {1}, row by row")
def multiply_each(first: Amounts, second: Amounts) -> Cells:
    """MUL in each row that has both."""
    return _row_by_row(multiply, first, second)


@declare("DIV_EACH", "{0} divided by {1}, row by row")
def divide_each(first: Amounts, second: Amounts) -> Cells:
    """DIV in each row that has both. Rows that would divide by zero drop out."""
    zero = second.column.code_of(Decimal(0))
    return _row_by_row(divide, first, second if zero is None else second.where(second.codes != zero))


@declare("CORRELATION", "the correlation of {0} with {1}")
def correlation(first: Amounts, second: Amounts) -> Value:
    """Pearson's r over the rows that have both."""
    rows = common_rows(ordered(first), ordered(second))
    with localcontext(ARITHMETIC):
        xs, ys = (np.array(amounts_in(cells.column, rows), object) for cells in (first, second))
        xs, ys = xs * len(rows) - xs.sum(), ys * len(rows) - ys.sum()
        if not (spread := xs.dot(xs) * ys.dot(ys)):
            raise SortieError("range", "A list whose values are all the same has no correlation.")
        return computed("number", xs.dot(ys) / spread.sqrt(), digits=2)


def _by_group(cells: Cells, keys: Cells, averaged: bool) -> Cells:
    column, rows = cells.column, common_rows(addable(cells), keys)
    _, firsts, groups, sizes = np.unique(keys.column.codes[rows], True, True, True)
    sums = np.full(len(firsts), Decimal(0))
    with localcontext(ARITHMETIC):
        np.add.at(sums, groups, np.fromiter(column.amounts, object)[column.codes[rows]])
        results = (sums / sizes.astype(object) if averaged else sums).tolist()
    return derived(
        column, rows[firsts], results, column.type, column.style.unit, lambda own: aggregate(column, own, averaged).text
    )


def _leading(cells: Cells, count: int, sign: int) -> Cells:
    cells = ordered(cells)
    check_place(cells, count)
    return Cells(cells.column, np.sort(cells.rows[np.argsort(sign * cells.codes, kind="stable")[:count]]))


def _row_by_row(operator: Callable[[Value, Value], Value], first: Cells, second: Cells) -> Cells:
    rows = common_rows(ordered(first), ordered(second))
    results = [operator(first.column.value(row), second.column.value(row)) for row in rows.tolist()]
    source = replace(first.column, doubt=first.column.doubt or second.column.doubt)
    return derived(source, rows, [result.amount for result in results], results[0].type, results[0].unit)
