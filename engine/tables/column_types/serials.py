"""Dates that lost their format, and show as the days that a spreadsheet counts: 44197 for 1 January 2021."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from engine.lexicon.concepts import concept_of, word_list
from engine.lexicon.words import singular, words_of
from engine.tables.cells.dates import read_date
from engine.tables.grids.texts import ListedTexts, Texts

_SERIAL = re.compile(r"[1-9][0-9]{4}(?:[.,][0-9]{1,12})?")
_DAY_ZERO = datetime(1899, 12, 30)
# 1954 to 2064, and 2000 to 2035.
_POSSIBLE, _USUAL = (20_000, 60_000), (36_526, 49_675)
_DATE_NAME = re.compile(r"(?<!to )\b(?:date|datum|fecha|dob|born|timestamp|datetime)\b|^(?:day|time)$")
_CODE_NAMES = frozenset("id no nr number code zip postcode ref".split())
_SAMPLE, _YEARS_APART = 200, 10


def with_serials_as_dates(texts: Texts, chosen: str | None) -> Texts:
    """Where a person chose the type date, or where they lie among the column's own dates."""
    years = range(10_000) if chosen == "date" else range(0) if chosen else _years_beside_serials(texts[:_SAMPLE])

    def written(text: str) -> str:
        is_date = _SERIAL.fullmatch(text) and _moment(text).year in years
        return str(_moment(text)).removesuffix(" 00:00:00") if is_date else text

    return ListedTexts(map(written, texts)) if years and any(map(_SERIAL.fullmatch, texts)) else texts


def _years_beside_serials(sample: Sequence[str]) -> range:
    others = [text for text in sample if not _SERIAL.fullmatch(text)]
    dates = [read_date(text) or read_date(text, True) for text in others if text and len(others) < len(sample)]
    years = [parts.year for parts in dates if parts and parts.year]
    return range(min(years) - _YEARS_APART, max(years) + _YEARS_APART) if 2 * len(years) > len(dates) else range(0)


def _moment(serial: str) -> datetime:
    return _DAY_ZERO + timedelta(seconds=round(float(serial.replace(",", ".")) * 86_400))


def serial_doubt(name: str, amounts: Mapping[str, Decimal]) -> str:
    """Amounts seldom keep within so narrow a band, so it takes a name that says what they are to clear them."""

    def are_within(band: tuple[int, int]) -> bool:
        return all(band[0] <= amount <= band[1] and _SERIAL.fullmatch(text) for text, amount in amounts.items())

    if not are_within(_POSSIBLE):
        return ""
    words = words_of(name.replace("_", " "))
    if not _DATE_NAME.search(" ".join(words)):
        is_an_event = any(word.endswith("ed") for word in words[:1])
        is_narrow = is_an_event or (len(amounts) > 2 and are_within(_USUAL))
        if not is_narrow or not any(amount % 10 for amount in amounts.values()) or _names_figures(name, words):
            return ""
    first = next(iter(amounts))
    return (
        f"has “{first}”, which is read as a number but may be a spreadsheet's count of days, {_moment(first).date()}. "
        "Choose the type date or number to settle it."
    )


def _names_figures(name: str, words: list[str]) -> bool:
    """As a quantity, a plural, a unit in brackets or a year does, or a code."""
    known = _CODE_NAMES.union(*map(word_list, ("quantities", "flows", "levels", "money")))
    return re.search(r"[(#\d]", name) is not None or any(
        word in known or singular(word) != word or (concept_of(word).name and not word.endswith("ed")) for word in words
    )
