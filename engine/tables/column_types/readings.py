"""Deciding a column's type from all of its cells."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import filterfalse, islice, pairwise
from typing import TypeVar

from engine.errors import SortieError
from engine.lexicon.times import CELL_MONTHS, MONTHS
from engine.tables.cells import (
    DAY_OR_MONTH_FIRST,
    WORDLIKE_MONTHS,
    DateParts,
    Number,
    either_date,
    either_number,
    full_year,
    is_gap,
    is_missing,
    is_nil,
    read_date,
    read_duration,
    read_number,
    word_key,
)
from engine.tables.column import Column, Style
from engine.tables.column_types.conventions import Conventions, serial_doubt
from engine.tables.column_types.doubts import (
    bracket_doubt,
    century_doubt,
    code_doubt,
    count_doubt,
    mark_doubt,
    power_doubt,
    sign_doubt,
    spelling_doubt,
    stand_in_doubt,
    stray_doubt,
    survey_code_doubt,
    swap_doubt,
)
from engine.tables.column_types.units import (
    clashing_units,
    is_percentage,
    is_plain_measure,
    is_unit,
    shared_unit,
    stray_units,
)
from engine.tables.values import NO_UNIT, CellType, Key

_DIGIT = re.compile(r"\d")
# "=2nd" is a shared place.
_FORMULA = re.compile(r"=(?!\d+[a-z]{0,2}$)[\w$('+…-]")
_SHARE_OF_AMOUNTS = 0.7
# A column of so many figures keeps its type beside one stray cell, and beside one more for each so many rows.
_FEWEST_BESIDE_A_STRAY, _ROWS_FOR_A_STRAY = 4, 50
_CODE = re.compile(r"0\d+")
_SHORT_PREFIX = re.compile(r"[^\W\d]{1,4}\.? ?")
_AS_MONEY = re.compile(r"\d[,'’]\d{3}(?!\d)|[.,][-–]$")
_LEADING_ZEROS = re.compile(r"^([-+]?)0+(?=\d)")
_MONTH_AND_YEAR = re.compile(rf"({'|'.join(CELL_MONTHS)})\.?(?:[-/]| ?['’])(\d\d)", re.IGNORECASE)

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Reading:
    """`note` and `doubt` go on from the column's name."""

    type: CellType
    amounts: Mapping[str, Decimal]
    style: Style = Style()
    note: str = ""
    doubt: str = ""
    # The texts that are neither amounts nor missing.
    words: Sequence[str] = ()

    def column(self, name: str, texts: Sequence[str], skipped_rows: Sequence[int] = ()) -> Column:
        keys: dict[str, Key] = {**{text: word_key(text) for text in self.words}, **self.amounts}
        return Column.from_keys(name, self.type, texts, keys, skipped_rows, self.style)


# Reads a column, given how many rows hold each text.
Decide = Callable[[Mapping[str, int]], Reading]


def reading_of(name: str, counts: Mapping[str, int], conventions: Conventions, chosen: str | None) -> Reading:
    """`counts` says how many rows hold each text, in the order in which they first occur."""
    present = [text for text in counts if not is_missing(text)]
    figures = [text for text in present if _DIGIT.search(text) and not (_may_be_gap(text) and is_gap(text))]
    words = [text for text in present if not _DIGIT.search(text) and not is_gap(text)] if figures else []
    if zeros := [text for text in words if is_nil(text)]:
        figures, words = figures + zeros, [text for text in words if text not in zeros]
    figure_count, word_count = (sum(counts[text] for text in group) for group in (figures, words))

    reading = None
    if not chosen and figures and (formula := next(filter(_FORMULA.match, present), None)):
        # As a word, it would drop out of every sum.
        doubt = (
            f"has the formula “{formula[:60]}” in place of its value. Save the file from a spreadsheet to settle it."
        )
        return Reading("text", {}, doubt=doubt, words=present)
    if chosen not in (None, "text"):
        reading = _as_chosen(name, chosen, figures, conventions)
    elif not chosen and figures and _are_mostly_figures(figure_count, word_count):
        reading = _as_amounts(figures, conventions)
        if not reading or reading.type == "text":
            reading = _beside_strays(figures, counts, conventions) or reading
        reading = reading or Reading("text", {}, note=_obstacle(figures))
        if reading.type == "text" and not reading.doubt:
            reading = replace(reading, doubt=sign_doubt(figures))
    if reading and reading.type == "number" and not chosen and not reading.doubt:
        doubt = serial_doubt(name, reading.amounts) or survey_code_doubt(name, reading.amounts)
        if not doubt and not reading.style.decimal_comma:
            doubt = count_doubt(name, reading.amounts, conventions)
        reading = replace(reading, doubt=doubt)
    if reading and reading.type != "text":
        return replace(reading, words=[*words, *(text for text in figures if text not in reading.amounts)])
    if clash := clashing_units(figures):
        # NUMBERS reads the figures of any text, and would compare them.
        doubt = f"mixes units, as in “{clash[0]}” and “{clash[1]}”, so its amounts cannot be compared. "
        reading = Reading("text", {}, doubt=doubt + "Write them in one unit to settle it.")
    reading = reading or Reading("text", {})
    return replace(reading, words=present, doubt=reading.doubt or ("" if chosen else spelling_doubt(present)))


def _may_be_gap(figure: str) -> bool:
    """Few with a digit are: a footnote's mark alone, and MySQL's date of zeros."""
    return figure[-1] == "]" or figure.startswith("0000-")


def _are_mostly_figures(figures: int, words: int) -> bool:
    return figures >= _SHARE_OF_AMOUNTS * (figures + words) or figures > words == 1


def _as_amounts(figures: Sequence[str], conventions: Conventions) -> Reading | None:
    # Dates come first, or "9 May" would be nine of a unit.
    reading = _as_dates(figures, conventions) or _as_numbers(figures, conventions) or _as_durations(figures)
    return reading or _as_money(figures, conventions)


def _beside_strays(figures: Sequence[str], counts: Mapping[str, int], conventions: Conventions) -> Reading | None:
    """The type of all but a stray cell or two. One could be the largest, so the column is in doubt."""
    rows = sum(counts[text] for text in figures)
    allowed = max(1, rows // _ROWS_FOR_A_STRAY)
    if rows <= _FEWEST_BESIDE_A_STRAY or clashing_units(figures):
        return None
    for fits in _FITS:
        strays = list(islice(filterfalse(fits, figures), allowed + 1))
        # One 007 shows that all are codes.
        if not 0 < sum(counts[text] for text in strays) <= allowed or any(map(_CODE.fullmatch, strays)):
            continue
        reading = _as_amounts([text for text in figures if text not in strays], conventions)
        if reading and reading.type != "text":
            # The 12 of "12 kg" among bare figures is likely in their unit.
            numbers = {text: read_number(text, reading.style.decimal_comma) for text in strays}
            guesses = {text: own.amount for text, own in numbers.items() if own and is_plain_measure(own.unit)}
            amounts = {**reading.amounts, **guesses} if reading.type == "number" else reading.amounts
            return replace(reading, amounts=amounts, doubt=stray_doubt(strays[0], reading.type, strays[0] in amounts))
    return None


# The ways in which all of a column's cells but the strays may be alike.
_FITS: tuple[Callable[[str], object], ...] = (
    lambda text: (parts := read_date(text)) and parts.year,
    lambda text: (parts := read_date(text, True)) and parts.year,
    lambda text: (parts := read_date(text)) and not parts.year,
    either_number,
    lambda text: (number := either_number(text)) and number.unit == NO_UNIT,
    lambda text: (number := either_number(text)) and number.unit != NO_UNIT,
    lambda text: read_duration(text) is not None,
)


def _as_money(figures: Sequence[str], conventions: Conventions) -> Reading | None:
    """In a currency that is not listed: the same few letters before every figure, which is written as money is."""
    prefix = found[0] if figures and (found := _SHORT_PREFIX.match(figures[0])) else ""
    if not prefix or not all(text.startswith(prefix) for text in figures) or not any(map(_AS_MONEY.search, figures)):
        return None
    bare = {text: text.removeprefix(prefix) for text in figures}
    reading = _as_numbers(list(bare.values()), conventions)
    if not reading or reading.type != "number" or reading.style.unit != NO_UNIT or len(reading.amounts) < len(bare):
        return None
    amounts = {text: reading.amounts[own] for text, own in bare.items()}
    return replace(reading, amounts=amounts, style=replace(reading.style, unit=(prefix, "")))


def _obstacle(figures: Sequence[str]) -> str:
    """Names the cell that keeps a column from being numbers or dates, where nearly all the others would do."""
    for kind, read in (("number", read_number), ("date", read_date)):
        unread = [text for text in figures[:1000] if read(text) is None]
        if 0 < len(unread) <= len(figures[:1000]) // 4:
            return f"is read as text, because “{unread[0][:60]}” is not a {kind}."
    return ""


def _read_all(texts: Sequence[str], read: Callable[[str], Parsed | None]) -> dict[str, Parsed]:
    """Every text parsed, or nothing: one unread figure could be the largest."""
    parsed = {}
    for text in texts:
        if (found := read(text)) is None:
            return {}
        parsed[text] = found
    return parsed


def _as_chosen(name: str, chosen: str | None, figures: Sequence[str], conventions: Conventions) -> Reading:
    """Reads the cells that can be of the type. The rest become words."""

    def readable(read: Callable[[str, bool], object], preferred: bool | None) -> list[str]:
        settings = (bool(preferred), not preferred)
        return max(([text for text in figures if read(text, setting)] for setting in settings), key=len)

    if chosen == "number":
        numbers = [text for text in figures if _padded_number(text, False) or _padded_number(text, True)]
        reading = _as_numbers(numbers, conventions, is_chosen=True) or _as_money(figures, conventions)
    elif chosen == "date":
        reading = _as_dates(readable(read_date, conventions.day_first), conventions, is_chosen=True)
    else:
        reading = _as_durations([text for text in figures if read_duration(text) is not None])
    if reading is None or reading.type != chosen:
        mixed = "only some of its dates have years" if chosen == "date" else "it mixes units"
        has_some = reading or (chosen == "date" and readable(read_date, None))
        cause = mixed if has_some else f"none of its cells is a {chosen}"
        raise SortieError("table", f"Column “{name}” cannot have the type {chosen}, because {cause}.")
    unread = next((text for text in figures if text not in reading.amounts), None)
    if unread and not reading.doubt:
        return replace(reading, doubt=stray_doubt(unread, reading.type))
    return reading


def _padded_number(text: str, decimal_comma: bool) -> Number | None:
    return read_number(_LEADING_ZEROS.sub(r"\1", text), decimal_comma)


def _as_numbers(figures: Sequence[str], conventions: Conventions, is_chosen: bool = False) -> Reading | None:
    read = _padded_number if is_chosen else read_number
    for comma in (bool(conventions.decimal_comma), not conventions.decimal_comma):
        if numbers := _read_all(figures, lambda text: read(text, comma)):  # noqa: B023
            break
    else:
        # Both marks are in use, so each cell keeps the one that it can be read with.
        numbers = _read_all(figures, lambda text: read(text, False) or read(text, True))
        if not numbers:
            return None
        comma = sum(read(text, False) is None for text in figures) > sum(read(text, True) is None for text in figures)
        comma = bool(conventions.decimal_comma) if conventions.is_mark_chosen else comma
        numbers = {text: read(text, comma) or number for text, number in numbers.items()}
    unit = shared_unit(list(numbers.values()))
    if strays := stray_units(numbers):
        unit = NO_UNIT
        numbers = {text: number for text, number in numbers.items() if not is_percentage(number.unit)}
    if unit is None:
        if any(is_percentage(number.unit) for number in numbers.values()):
            return Reading("text", {}, doubt="mixes percentages with other figures. Write one unit to settle it.")
        return Reading("text", {}, note="mixes units, so it is read as text.")
    # "(1997)" throughout is a remark, not a loss, and 12A is a seat.
    is_remark = unit == NO_UNIT and all(text.startswith("(") for text in figures)
    if not is_chosen and (is_remark or not is_unit(unit)):
        return None
    amounts = {text: number.amount for text, number in numbers.items()}
    note = "is read with decimal commas." if comma and any(re.search(r"\d[.,]\d", text) for text in figures) else ""
    doubt = mark_doubt(amounts, comma, conventions) or ("" if is_chosen else code_doubt(amounts))
    if not is_chosen:
        doubt = doubt or power_doubt(figures) or (bracket_doubt(amounts) if unit == NO_UNIT else "")
    if strays:
        doubt = f"has “{strays[0]}” among bare numbers, which may not be in its unit. "
        doubt += "Mark its row as a total, or write one unit, to settle it."
    return Reading("number", amounts, Style(unit, comma), note, doubt)


def _as_durations(figures: Sequence[str]) -> Reading | None:
    seconds = _read_all(figures, read_duration)
    return Reading("duration", seconds) if seconds else None


def _as_dates(figures: Sequence[str], conventions: Conventions, is_chosen: bool = False) -> Reading | None:
    months = _months_of_years(figures)
    month_first = months or _read_all(figures, read_date)
    is_worded = month_first and not any(map(DAY_OR_MONTH_FIRST.search, figures))
    day_first = month_first if months or is_worded else _read_all(figures, lambda text: read_date(text, True))
    if not month_first and not day_first:
        return _in_both_orders(figures, conventions)
    ambiguous = bool(month_first and day_first) and month_first != day_first
    preferred = "." in figures[0] if conventions.day_first is None else conventions.day_first
    use_day_first = not month_first or (ambiguous and preferred)
    dates = day_first if use_day_first else month_first
    note, doubt = "", century_doubt(dates) or ("" if is_chosen else swap_doubt(dates) or stand_in_doubt(dates))
    if ambiguous and conventions.day_first is None:
        example = next(text for text in figures if month_first[text] != day_first[text])
        doubt = _order_doubt(example, use_day_first)
    elif ambiguous or (month_first != day_first and conventions.day_first not in (None, use_day_first)):
        note = f"is read with the {'day' if use_day_first else 'month'} first."
    yearless = all(parts.year is None for parts in dates.values())
    if yearless and "/" in figures[0] and _MONTH_AND_YEAR.fullmatch(figures[0]):
        doubt = f"is ambiguous: “{figures[0]}” is read as a day. Write the years in full to settle it."
    style = Style(day_first=use_day_first, season=_season(list(dates.values())) if yearless else None)
    if style.season and style.season[1] > 1:
        note = "has no years, and is read as one season that runs past New Year."
    days = _read_all(figures, lambda text: style.day_number(dates[text]))
    return Reading("date", days, style, note, doubt) if days else None


def _in_both_orders(figures: Sequence[str], conventions: Conventions) -> Reading | None:
    """25/03/2021 beside 03/26/2021. Each has one reading, and together they leave 03/04/2021 open."""
    if not _read_all(figures, either_date):
        return None
    orders = {text: (read_date(text), read_date(text, True)) for text in figures}
    lead = sum((month is None) - (day is None) for month, day in orders.values())
    style = Style(day_first=lead > 0 if conventions.day_first is None else conventions.day_first)
    dates = {text: parts for text, both in orders.items() if (parts := both[style.day_first] or both[0] or both[1])}
    days = _read_all(figures, lambda text: style.day_number(dates[text]))
    note = "has dates with the day first and with the month first."
    example = next((text for text, (month, day) in orders.items() if month and day and month != day), None)
    doubt = _order_doubt(example, style.day_first) if example and not conventions.is_order_chosen else ""
    return Reading("date", days, style, note, doubt or century_doubt(dates)) if days else None


def _order_doubt(example: str, day_first: bool) -> str:
    first = "day" if day_first else "month"
    return f"is ambiguous: “{example}” is read with the {first} first. Choose day first or month first to settle it."


def _months_of_years(figures: Sequence[str]) -> dict[str, DateParts]:
    """Spreadsheets write January 2021 as Jan-21. It is a day only where the numbers vary more than the months."""
    found = _read_all(figures, _MONTH_AND_YEAR.fullmatch)
    names = {parts[1].lower() for parts in found.values()}
    if not names <= CELL_MONTHS.keys() or (names <= set(WORDLIKE_MONTHS) and "/" not in "".join(found)):
        return {}
    dates = {text: DateParts(full_year(parts[2]), CELL_MONTHS[parts[1].lower()], None) for text, parts in found.items()}
    are_days = len({date.year for date in dates.values()}) >= len({date.month for date in dates.values()})
    # Only English puts the day after the month.
    return {} if are_days and names <= MONTHS.keys() and all(map(read_date, figures)) else dates


def _season(dates: Sequence[DateParts]) -> tuple[int, int]:
    """October to April in table order is one season, in which January comes after December."""
    months = [parts.month for parts in dates]
    drops = [before - after for before, after in pairwise(months) if after < before]
    wraps = len(drops) == 1 and drops[0] >= 8 and months[-1] < months[0]
    leap = any((parts.month, parts.day) == (2, 29) for parts in dates)
    return (2004 if leap else 2002) - wraps, months[0] if wraps else 1
