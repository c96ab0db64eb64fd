"""Columns read as periods: the years, quarters and months of dates, and texts such as "2004–05" or "Q1 2020"."""

import re
from calendar import day_name, monthrange
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Literal

import numpy as np

from engine.lexicon.numbers import has_fraction
from engine.lexicon.times import CELL_MONTHS, MONTH_NAMES
from engine.tables.cells import without_footnotes
from engine.tables.column import ABSENT, Column, ComputedTexts, Style
from engine.tables.values import CellType, Key, fold

Span = Literal["year", "quarter", "month", "month name", "weekday"]
# A value, and how it is written.
Period = tuple[Key, str]
# A leap year, for months that have none.
_ANY_YEAR = 2000
_YEAR = r"((?:1[5-9]|2[01])\d\d)"
_SEASON = re.compile(rf"(?:fy ?)?{_YEAR}(?:s| ?[-–—/] ?(?:\d\d|\d{{4}}))?")
_QUARTER = re.compile(rf"(?:{_YEAR}[ -]?)?q([1-4])(?:[ -]?{_YEAR})?")


def spans_of(dates: Column, span: Span) -> Column:
    """Each date's year, quarter, month or day of the week."""

    def period(amount: Key) -> Period | None:
        if isinstance(amount, str):
            return None
        day = date.fromordinal(int(amount))
        year = "" if dates.style.season else f" {day.year}"
        if span == "year":
            return (Decimal(day.year), str(day.year)) if year else None
        if span == "weekday":
            return (day_name[day.weekday()].lower(), day_name[day.weekday()]) if year else None
        if span == "month name":
            return MONTH_NAMES[day.month - 1], MONTH_NAMES[day.month - 1].title()
        first = day.replace(month=day.month if span == "month" else day.month - (day.month - 1) % 3, day=1)
        name = MONTH_NAMES[day.month - 1].title() if span == "month" else f"Q{(day.month + 2) // 3}"
        return Decimal(first.toordinal()), name + year

    keys: list[Key] = [*dates.amounts, *dates.words]
    types: dict[Span, CellType] = {"year": "number", "month name": "text", "weekday": "text"}
    return _mapped(dates, list(map(period, keys)), types.get(span, "date"))


def decades_of(years: Column) -> Column:
    starts = [year // 10 * 10 for year in years.amounts]
    return _mapped(years, [*((own, f"{own:.0f}s") for own in starts), *[None] * len(years.words)], "number")


def periods_in(column: Column) -> Column:
    """Each cell as the day on which its period starts. The numbers 1 to 12 are months."""
    texts = {int(column.codes[row]): column.texts[row] for row in column.first_rows.tolist()}
    return _mapped(column, [read_period(texts.get(code, "")) for code in range(_levels(column))], "date")


def read_period(text: str) -> Period | None:
    text = without_footnotes(text).strip()
    if month := month_number(text):
        return _start(_ANY_YEAR, month), MONTH_NAMES[month - 1].title()
    if (found := re.fullmatch(r"([a-z]+)[ .'_-]+([12]\d{3})", fold(text))) and (month := month_number(found[1])):
        return _start(int(found[2]), month), f"{MONTH_NAMES[month - 1].title()} {found[2]}"
    if found := _QUARTER.fullmatch(fold(text)):
        return _start(int(found[1] or found[3] or _ANY_YEAR), 3 * int(found[2]) - 2), text
    return (_start(int(found[1]), 1), text) if (found := _SEASON.fullmatch(fold(text))) else None


def month_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"0?[1-9]|1[0-2]", text) else CELL_MONTHS.get(fold(text).rstrip("."))


def months_in_years(years: Column, months: Column) -> Column:
    """From a column of years, and one of months' names or numbers, or of quarters."""

    def period(year: int, month: int) -> Period | None:
        number, part = years.value(year), read_period(months.texts[month])
        if number.type != "number" or has_fraction(number.amount) or not 1 <= number.amount <= 9999 or part is None:
            return None
        start = date.fromordinal(int(part[0]))
        is_part = start.year == _ANY_YEAR and not _SEASON.fullmatch(fold(part[1]))
        return (_start(int(number.amount), start.month), f"{part[1]} {int(number.amount)}") if is_part else None

    return _joined(years, months, period)


def days_in_months(months: Column, days: Column) -> Column:
    def period(month: int, day: int) -> Period | None:
        start, number = months.value(month), days.value(day)
        if start.type != "date" or number.type != "number" or has_fraction(number.amount):
            return None
        first = date.fromordinal(int(start.amount))
        if not 1 <= number.amount <= monthrange(first.year, first.month)[1]:
            return None
        return Decimal(first.replace(day=int(number.amount)).toordinal()), f"{int(number.amount)} {start.text}"

    return _joined(months, days, period)


def gives_dates(columns: Sequence[Column]) -> bool:
    """One column of dates, numbers or periods; or years, months and perhaps days."""
    first, *parts = columns
    if not parts:
        return bool((first if first.type in ("date", "number") else periods_in(first)).amounts)
    months = months_in_years(first, parts[0])
    return len(parts) < 3 and bool((days_in_months(months, parts[1]) if parts[1:] else months).amounts)


def _start(year: int, month: int) -> Decimal:
    return Decimal(date(year, month, 1).toordinal())


def _levels(column: Column) -> int:
    return len(column.amounts) + len(column.words)


def _joined(first: Column, second: Column, period: Callable[[int, int], Period | None]) -> Column:
    """`period` is given a row of each distinct pair of cells."""
    rows = np.flatnonzero((first.codes != ABSENT) & (second.codes != ABSENT))
    _, firsts, pairs = np.unique(first.codes[rows].astype(np.int64) << 32 | second.codes[rows], True, True)
    codes = np.full(len(first.codes), ABSENT, np.int32)
    codes[rows] = pairs
    paired = replace(first, codes=codes, style=Style())
    return _mapped(paired, [period(row, row) for row in rows[firsts].tolist()], "date")


def _mapped(column: Column, periods: list[Period | None], cell_type: CellType) -> Column:
    """`periods` has an entry for each of the column's codes."""
    texts = dict(period for period in reversed(periods) if period)
    amounts = sorted(key for key in texts if isinstance(key, Decimal))
    words = sorted(key for key in texts if isinstance(key, str))
    keys: list[Key] = [*amounts, *words]
    code_of = {key: code for code, key in enumerate(keys)}
    codes = np.array([*(code_of[own[0]] if own else ABSENT for own in periods), ABSENT], np.int32)[column.codes]
    written = ComputedTexts(codes, lambda code: texts[keys[code]])
    style = replace(column.style, unit=("", "")) if cell_type == column.type == "date" else Style()
    return replace(column, type=cell_type, texts=written, amounts=amounts, words=words, codes=codes, style=style)
