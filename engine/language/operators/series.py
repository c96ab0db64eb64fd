"""Operators for what comes in order: periods and changes, results, and years that are spread over the headers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

import numpy as np

from engine.errors import SortieError
from engine.language.kinds import Cells, Condition, passing
from engine.language.operators.core import dates, subtract
from engine.language.operators.groups import share
from engine.language.operators.lists import PERCENT, addable, common_rows, derived, ordered, reread
from engine.language.operators.registry import Amount, Amounts, declare
from engine.tables.column import Column, RowIndices, Style
from engine.tables.derived.periods import Span, days_in_months, decades_of, months_in_years, periods_in, spans_of
from engine.tables.derived.stacking import header_parts, stacked, stacked_headers
from engine.tables.table import Table
from engine.tables.values import Key, Value, computed

_OUTCOMES = {
    "win": "w|won|wins?|winners?|victory",
    "loss": "l|lost|loss|defeat|runners?|nominated",
    "draw": "d|t|drawn?|drew|tied?",
}


@declare("YEARS", "year of {0}")
def years(cells: Cells) -> Cells:
    """Each date's year, as a number."""
    return _spans(cells, "year")


@declare("QUARTERS", "quarter of {0}")
def quarters(cells: Cells) -> Cells:
    """Each date's calendar quarter, as its first day, written `Q1 2020`."""
    return _spans(cells, "quarter")


@declare("MONTHS", "month of {0}")
def months(cells: Cells) -> Cells:
    """Each date's month, as its first day, written `March 2020`."""
    return _spans(cells, "month")


@declare("WEEKDAYS", "day of the week of {0}")
def weekdays(cells: Cells) -> Cells:
    """Each date's day of the week, as text."""
    return _spans(cells, "weekday")


@declare("MONTH_NAMES", "month of the year of {0}")
def month_names(cells: Cells) -> Cells:
    """Each date's month, whatever its year, as text."""
    return _spans(cells, "month name")


@declare("DECADES", "decade of {0}")
def decades(years: Amounts) -> Cells:
    """Each year's decade, as its first year, written `1990s`."""
    if years.column.type != "number":
        raise SortieError("type", "DECADES needs years. YEARS takes them from dates.")
    return reread(years, decades_of(years.column))


@declare("PERIODS", "{0} (read as periods)")
def periods(cells: Cells) -> Cells:
    """Seasons (`2004–05`), quarters, and months (`3`, `March`, `Mar 2024`), as dates. Other cells drop out."""
    return cells if cells.column.type == "date" else reread(cells, periods_in(cells.column))


@declare("YEAR_MONTH", "{1} of {0}")
def year_month(years: Amounts, months: Cells) -> Cells:
    """One date from a list of years and a list of months or quarters."""
    return reread(Cells(years.column, common_rows(years, months)), months_in_years(years.column, months.column))


@declare("ON_DAY", "{1} of {0}")
def on_day(months: Amounts, days: Amounts) -> Cells:
    """One date from YEAR_MONTH's list and a list of days."""
    return reread(Cells(months.column, common_rows(months, days)), days_in_months(months.column, days.column))


@declare("GROWTH", "the growth from {0} to {1}, in per cent")
def growth(before: Amount, after: Amount) -> Value:
    """100 × (after − before) / before, which must be above zero. For a change in points, use DIFF."""
    if before.type == "date" or before.amount <= 0:
        raise SortieError("range", f"Nothing grows by a percentage of {before.text}.")
    return share(subtract(after, before), before)


@declare("PREVIOUS", "{0} in the previous {1}", keeps_type=True)
def previous(cells: Amounts, periods: Amounts) -> Cells:
    """In each period's row, the cell of the period before it. No period may have two cells."""
    column, rows = cells.column, _in_time(cells, periods)
    amounts = [column.value(row).amount for row in rows[:-1].tolist()]
    return derived(column, rows[1:], amounts, column.type, column.style.unit)


@declare("CHANGES", "change in {0} from the previous {1}", keeps_type=True)
def changes(cells: Amounts, periods: Amounts) -> Cells:
    """Each cell less its PREVIOUS."""
    column, rows = cells.column, _in_time(addable(cells), periods).tolist()
    steps = [subtract(column.value(row), column.value(before)) for before, row in zip(rows, rows[1:], strict=False)]
    unit = steps[0].unit if steps else column.style.unit
    return derived(column, np.array(rows[1:], np.intp), [step.amount for step in steps], column.type, unit)


@declare("CHANGE_BY", "change in {0} for each {1}, from the first {2} to the last", keeps_type=True, groups=True)
def change_by(cells: Amounts, keys: Cells, periods: Amounts) -> Cells:
    """For each key with a cell in the first period and in the last: the later less the earlier, in the later row."""
    column, ends = cells.column, _ends(addable(cells), keys, periods)
    steps = [subtract(column.value(last), column.value(first)) for first, last in ends]
    rows = np.array([last for _, last in ends], np.intp)
    return derived(column, rows, [step.amount for step in steps], column.type, steps[0].unit if steps else ("", ""))


@declare("GROWTH_BY", "growth of {0} for each {1}, from the first {2} to the last", groups=True)
def growth_by(cells: Amounts, keys: Cells, periods: Amounts) -> Cells:
    """As CHANGE_BY, but the GROWTH. Keys that start at or below zero drop out."""
    column = cells.column
    ends = [(first, last) for first, last in _ends(addable(cells), keys, periods) if column.value(first).amount > 0]
    rates = [growth(column.value(first), column.value(last)).amount for first, last in ends]
    return derived(column, np.array([last for _, last in ends], np.intp), rates, "number", PERCENT)


@declare("STREAK", "the longest run of {1} in which {0} {2}")
def streak(cells: Cells, periods: Amounts, condition: Condition) -> Value:
    """The most periods in a row whose cells pass. A period with no cell ends a run."""
    passed = np.isin(_in_time(ordered(periods), periods), cells.rows[passing(cells, condition)])
    return computed("number", Decimal(longest_run(passed)))


@declare("OUTCOMES", "{0} (read as wins, draws and losses)")
def outcomes(cells: Cells) -> Cells:
    """`win`, `draw` or `loss`, by the word or letter that opens or closes each cell. Other cells drop out."""
    column = cells.column
    keys: dict[str, Key] = {}
    for row in column.first_rows.tolist():
        words = re.findall(r"[^\W\d_]+", re.sub(r"[(\[].*?[)\]]", "", column.texts[row].lower()))
        for outcome, spellings in _OUTCOMES.items():
            if len(words) <= 2 and words and re.fullmatch(spellings, words[0]):
                keys[str(column.codes[row])] = outcome
    texts = [str(keys.get(str(code), "")) for code in column.codes.tolist()]
    read = Column.from_keys(column.name, "text", texts, {outcome: outcome for outcome in _OUTCOMES}, (), Style())
    return reread(cells, replace(read, stack=column.stack))


@declare("MARGINS", "margin of {0}")
def margins(cells: Cells) -> Cells:
    """How far apart the two sides of a score such as `W 24–10` are. Cells with no score, or several, drop out."""
    gaps = {}
    for row in cells.column.distinct(cells.rows).tolist():
        scores = re.findall(r"(\d{1,4}) ?[-–—:] ?(\d{1,4})", re.sub(r"[(\[].*?[)\]]", "", cells.column.texts[row]))
        if len(scores) == 1:
            gaps[int(cells.column.codes[row])] = Decimal(abs(int(scores[0][0]) - int(scores[0][1])))
    scored = cells.where(np.isin(cells.codes, list(gaps)))
    return derived(cells.column, scored.rows, [gaps[code] for code in scored.codes.tolist()])


@declare("ACROSS", "figures from {0} to {1}", keeps_type=True, reads_table=True)
def across(table: Table, first: Amounts, last: Amounts) -> Cells:
    """The columns from the first to the last, under each other. Lists that meet this one are repeated to match it."""
    column = stacked(_between(table, first, last))
    return Cells(column, column.rows)


@declare("HEADERS", "headers from {0} to {1}", reads_table=True)
def headers(table: Table, first: Amounts, last: Amounts) -> Cells:
    """For each cell of ACROSS, the part of its header that differs from the others: a number if all are years."""
    columns = _between(table, first, last)
    column = stacked_headers(columns, header_parts([own.name for own in columns])[1], table.summary_rows)
    return Cells(column, column.rows)


def longest_run(passed: Iterable[object]) -> int:
    return max((len(list(run)) for holds, run in groupby(passed) if holds), default=0)


def _spans(cells: Cells, span: Span) -> Cells:
    cells = dates(cells)
    return reread(cells, spans_of(cells.column, span))


def _in_time(cells: Cells, periods: Cells) -> RowIndices:
    """The rows that have both, earliest first."""
    rows = common_rows(ordered(cells), ordered(periods))
    rows = rows[np.argsort(periods.column.codes[rows], kind="stable")]
    _require_one_each(periods.column.codes[rows], rows, periods.column)
    return rows


def _require_one_each(codes: np.ndarray, rows: RowIndices, column: Column) -> None:
    if len(repeats := np.flatnonzero(codes[1:] == codes[:-1])):
        text = column.texts[int(rows[repeats[0]])]
        raise SortieError("ambiguous", f"“{text}” has several rows. Narrow the list, or group it with TOTAL_BY.")


def _ends(cells: Cells, keys: Cells, periods: Cells) -> list[tuple[int, int]]:
    """Each key's row in the first period and in the last."""
    rows = common_rows(cells, keys, ordered(periods))
    times, ends = periods.column.codes[rows], []
    for end in (times.min(), times.max()):
        own = rows[times == end]
        own = own[np.argsort(keys.column.codes[own], kind="stable")]
        _require_one_each(keys.column.codes[own], own, keys.column)
        ends.append(dict(zip(keys.column.codes[own].tolist(), own.tolist(), strict=True)))
    return [(ends[0][key], row) for key, row in ends[1].items() if key in ends[0] and ends[0][key] != row]


def _between(table: Table, first: Cells, last: Cells) -> list[Column]:
    start, end = (table.position(cells.column.name) for cells in (first, last))
    if any(cells.rows is not table.columns[at].rows for cells, at in ((first, start), (last, end))):
        raise SortieError("type", "Two whole columns are needed here. Narrow the result, and not its arguments.")
    if start >= end:
        raise SortieError("range", f"“{last.column.name}” does not stand to the right of “{first.column.name}”.")
    columns = list(table.columns[start : end + 1])
    for column in (column for column in columns if column.type != first.column.type):
        raise SortieError("type", f"“{column.name}” is not of the same type as “{first.column.name}”.")
    return columns
