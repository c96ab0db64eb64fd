"""Amounts inside text cells, for the NUMBERS and DATES operators.

Stored programmes depend on these rules, so they are part of the language and do not change with the reader.
"""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np

from engine.lexicon.times import MONTHS
from engine.tables.cells import DateParts
from engine.tables.column import ABSENT, Column, Style, per_column

_NUMBER = re.compile(r"(^[-−–] ?)?((?:\d+:){1,2})?(\d{1,3}(?:,\d{3})+(?!\d)|\d{1,40}|^(?=\.\d))(\.\d{1,40})?", re.ASCII)
_MONTH = re.compile(rf"(?:\b(\d{{1,2}})(?:st|nd|rd|th)? )?\b({'|'.join(MONTHS)})\b\.?(?: (\d{{1,2}})(?!\d))?", re.ASCII)
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b", re.ASCII)


def embedded_number(text: str) -> Decimal | None:
    """The first number, or the one after the last `=`. A time counts in seconds."""
    found = _NUMBER.search((text.rpartition("=")[2].strip() or text)[:1000])
    if not found:
        return None
    minutes = 0
    for part in (found[2] or "").split(":")[:-1]:
        minutes = minutes * 60 + int(part)
    amount = minutes * 60 + Decimal(found[3].replace(",", "") + (found[4] or ""))
    return -amount if found[1] else amount


def embedded_date(text: str) -> DateParts | None:
    """The first month name with its day, and the first year. Either is enough."""
    month, year = _MONTH.search(text.lower()), _YEAR.search(text)
    if not month:
        return DateParts(int(year[0]), 1, None) if year else None
    day = month[1] or month[3]
    return DateParts(int(year[0]) if year else None, MONTHS[month[2]], int(day) if day else None)


@per_column
def numbers_in(column: Column) -> Column:
    keys = {text: amount for text in set(column.texts) if (amount := embedded_number(text)) is not None}
    if column.type == "number":
        read = np.flatnonzero((column.codes != ABSENT) & (column.codes < len(column.amounts)))
        keys |= {column.texts[row]: column.value(row).amount for row in read.tolist()}
    numbers = Column.from_keys(column.name, "number", column.texts, keys, _absent_rows(column), Style())
    return replace(numbers, doubt=column.doubt)


@per_column
def dates_in(column: Column) -> Column:
    found = {column.texts[row]: parts for row in column.rows.tolist() if (parts := embedded_date(column.texts[row]))}
    dated = any(parts.year for parts in found.values())
    style = Style(season=None if dated else (2004, 1))
    keys = {text: day for text, parts in found.items() if (day := style.day_number(parts)) is not None}
    dates = Column.from_keys(column.name, "date", column.texts, keys, _absent_rows(column), style)
    return replace(dates, doubt=column.doubt)


def _absent_rows(column: Column) -> list[int]:
    return [row for row, code in enumerate(column.codes.tolist()) if code == ABSENT]
