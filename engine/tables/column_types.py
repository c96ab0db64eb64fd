"""Deciding a column's type from all of its cells."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import TypeVar

from engine.tables.column import Column, Style
from engine.tables.dates import DateParts, read_date, read_duration
from engine.tables.numbers import Number, read_number
from engine.tables.values import NO_UNIT, CellType, Key, Unit, fold

_MISSING = re.compile(r"[-\u2010-\u2015−\s]*|n ?/ ?a|#(?:n/a|div/0!|value!|ref!|num!|name\?|null!)", re.IGNORECASE)
# These are names and codes in a text column, and gaps in any other.
_MISSING_AMONG_AMOUNTS = {
    "na",
    "n.a.",
    "nan",
    "none",
    "null",
    "nil",
    "?",
    ".",
    "..",
    "...",
    "…",
    "tba",
    "tbd",
    "unknown",
}
_DIGIT = re.compile(r"\d")
_SHARE_OF_AMOUNTS = 0.7
_ONE_LETTER_UNITS = set("mgshlLWVKNt%‰€£$¥°xk")

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class _Reading:
    type: CellType
    amounts: Mapping[str, Decimal]
    style: Style = Style()
    note: str = ""


def is_missing(text: str) -> bool:
    return _MISSING.fullmatch(text) is not None


def needs_decimal_comma(texts: Sequence[str]) -> bool:
    """Whether the cells are numbers only if a comma marks the decimals."""
    figures = [text for text in dict.fromkeys(texts) if _DIGIT.search(text)]
    return bool(_read_all(figures, lambda text: read_number(text, True))) and not _read_all(figures, read_number)


def type_column(
    name: str, texts: Sequence[str], summary_rows: Sequence[int], decimal_comma: bool = False
) -> tuple[Column, list[str]]:
    """The column and notes on how it was read. `decimal_comma` settles cells such as 1.234."""
    skipped = set(summary_rows)
    counts = Counter(text for row, text in enumerate(texts) if row not in skipped) if skipped else Counter(texts)
    present = [text for text in counts if not is_missing(text)]
    figures = [text for text in present if _DIGIT.search(text)]
    words = [text for text in present if not _DIGIT.search(text) and fold(text) not in _MISSING_AMONG_AMOUNTS]
    figure_count, word_count = (sum(counts[text] for text in group) for group in (figures, words))

    reading = None
    if figures and figure_count >= _SHARE_OF_AMOUNTS * (figure_count + word_count):
        reading = _as_numbers(figures, decimal_comma) or _as_durations(figures) or _as_dates(figures)
        reading = reading or _Reading("text", {}, note=_obstacle(figures))
    reading = reading or _Reading("text", {})
    keys: dict[str, Key] = {text: fold(text) for text in (present if reading.type == "text" else words)}
    keys.update(reading.amounts)

    notes = [f"Column “{name}” {reading.note}"] if reading.note else []
    if reading.type != "text" and words:
        notes.append(f"Column “{name}” has words such as “{words[0]}”, which sums and comparisons skip.")
    return Column.from_keys(name, reading.type, texts, keys, summary_rows, reading.style), notes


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


def _as_numbers(figures: Sequence[str], prefer_comma: bool) -> _Reading | None:
    for comma in (prefer_comma, not prefer_comma):
        if numbers := _read_all(figures, lambda text: read_number(text, comma)):  # noqa: B023
            break
    else:
        return None
    if all(text.startswith("(") for text in figures) and all(n.unit == NO_UNIT for n in numbers.values()):
        return None  # "(1997)" throughout is a remark, not a loss
    unit = _shared_unit(list(numbers.values()))
    if unit is None:
        return _Reading("text", {}, note="mixes units, so it is read as text.")
    if len(unit[1]) == 1 and unit[1] not in _ONE_LETTER_UNITS:
        return None  # 12A is a seat
    note = "is read with decimal commas." if comma and any(re.search(r"\d[.,]\d", text) for text in figures) else ""
    return _Reading("number", {text: n.amount for text, n in numbers.items()}, Style(unit, comma), note)


def _shared_unit(numbers: Sequence[Number]) -> Unit | None:
    units = Counter(number.unit for number in numbers if number.unit != NO_UNIT)
    if not units:
        return NO_UNIT
    if len({(fold(prefix), re.sub(r"(?<=\w\w)s$", "", fold(suffix))) for prefix, suffix in units}) > 1:
        return None
    unit = units.most_common(1)[0][0]
    # A bare 12 beside $10 is dollars, but beside "1.2 million" or "+1 lap" it is something else.
    bare = any(number.unit == NO_UNIT and number.amount for number in numbers)
    return None if bare and any(letter.isalpha() for letter in unit[1]) else unit


def _as_durations(figures: Sequence[str]) -> _Reading | None:
    seconds = _read_all(figures, read_duration)
    return _Reading("duration", seconds) if seconds else None


def _as_dates(figures: Sequence[str]) -> _Reading | None:
    month_first = _read_all(figures, read_date)
    day_first = _read_all(figures, lambda text: read_date(text, True))
    if not month_first and not day_first:
        return None
    ambiguous = bool(month_first and day_first) and month_first != day_first
    use_day_first = not month_first or (ambiguous and "." in figures[0])
    dates = day_first if use_day_first else month_first
    note = ""
    if ambiguous:
        example = next(text for text in figures if month_first[text] != day_first[text])
        note = (
            f"is ambiguous: “{example}” is read with the {'day' if use_day_first else 'month'} first. "
            "Write dates as 2021-04-03 to settle it."
        )
    yearless = all(parts.year is None for parts in dates.values())
    style = Style(day_first=use_day_first, season=_season(list(dates.values())) if yearless else None)
    if style.season and style.season[1] > 1:
        note = "has no years, and is read as one season that runs past New Year."
    days = _read_all(figures, lambda text: style.day_number(dates[text]))
    return _Reading("date", days, style, note) if days else None


def _season(dates: Sequence[DateParts]) -> tuple[int, int]:
    """October to April in table order is one season, in which January comes after December."""
    months = [parts.month for parts in dates]
    drops = [before - after for before, after in pairwise(months) if after < before]
    wraps = len(drops) == 1 and drops[0] >= 8 and months[-1] < months[0]
    leap = any((parts.month, parts.day) == (2, 29) for parts in dates)
    return (2004 if leap else 2002) - wraps, months[0] if wraps else 1
