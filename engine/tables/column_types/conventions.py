"""How a file writes decimals and dates. One column's 3,5 or 25/12/2021 settles the others.

Dates that lost their format show as the days that a spreadsheet counts: 44197 for 1 January 2021.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from engine.lexicon.concepts import concept_of, word_list
from engine.lexicon.words import singular, words_of
from engine.tables.cells import DAY_OR_MONTH_FIRST, WORD, either_date, read_date, read_number, shape
from engine.tables.choices import Choices
from engine.tables.grids.sheet import Origin
from engine.tables.grids.texts import ListedTexts, Texts

_SAMPLE = 200
_MARKED = re.compile(r"\d[-/.,] ?\d")

_SERIAL = re.compile(r"[1-9][0-9]{4}(?:[.,][0-9]{1,12})?")
_PACKED_DATE = re.compile(r"((?:1[89]|20)[0-9]{2})(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])")
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_DAY_ZERO = datetime(1899, 12, 30)
# 1954 to 2064, and 2000 to 2035.
_POSSIBLE, _USUAL = (20_000, 60_000), (36_526, 49_675)
_DATE_NAME = re.compile(r"(?<!to )\b(?:date|datum|fecha|dob|born|timestamp|datetime)\b|^(?:day|time)$")
_CODE_NAMES = frozenset("id no nr number code zip postcode ref".split())
_YEARS_APART = 10


@dataclass(frozen=True)
class Conventions:
    """None where nothing settles it."""

    decimal_comma: bool | None = None
    day_first: bool | None = None
    # Whether there is a reason to think that the decimal mark may not be the usual point.
    is_mark_open: bool = False
    is_mark_chosen: bool = False
    is_order_chosen: bool = False


def conventions_of(
    cells: Sequence[Sequence[str]], skipped_rows: Sequence[int], choices: Choices, origin: Origin
) -> Conventions:
    skipped = set(skipped_rows)
    samples = [
        {text for row, text in enumerate(texts[:_SAMPLE]) if row not in skipped and re.search(r"\d", text)}
        for texts in cells
    ]
    samples = [sample for sample in samples if any(map(_MARKED.search, sample))]
    marks = _proven(samples, read_number)
    if origin == "workbook":
        marks.add(False)
    if choices.decimal:
        marks = {choices.decimal == "comma"}
    ordered = [sample for sample in samples if any(map(DAY_OR_MONTH_FIRST.search, sample))]
    orders = {choices.dates == "day-first"} if choices.dates else _proven(ordered, read_date)
    is_mark_open = len(marks) > 1 or origin == "semicolons"
    return Conventions(_only(marks), _only(orders), is_mark_open, bool(choices.decimal), bool(choices.dates))


def _proven(samples: Sequence[set[str]], read: Callable[[str, bool], object]) -> set[bool]:
    """The settings that some column cannot be read without."""
    found = set()
    for sample in samples:
        fitting = [setting for setting in (False, True) if all(read(text, setting) for text in sample)]
        if len(fitting) == 1:
            found.add(fitting[0])
    return found


def _only(settings: set[bool]) -> bool | None:
    return next(iter(settings)) if len(settings) == 1 else None


def with_packed_dates(name: str, texts: Texts, chosen: str | None) -> Texts:
    """20240131 is a date where the column's name or a person says so."""
    if chosen == "date" or (not chosen and _DATE_NAME.search(_WORD_BREAK.sub(" ", name).lower())):
        sample = [text for text in texts[:_SAMPLE] if shape(text) not in ("", WORD)]
        if sample and all(map(_PACKED_DATE.fullmatch, sample)):
            dates = {text: "-".join(found.groups()) for text in set(texts) if (found := _PACKED_DATE.fullmatch(text))}
            return ListedTexts(map(dates.get, texts, texts))
    return texts


def with_serials_as_dates(texts: Texts, chosen: str | None) -> Texts:
    """Where a person chose the type date, or where they lie among the column's own dates."""
    years = range(10_000) if chosen == "date" else range(0) if chosen else _years_beside_serials(texts[:_SAMPLE])

    def written(text: str) -> str:
        is_date = _SERIAL.fullmatch(text) and _moment(text).year in years
        return str(_moment(text)).removesuffix(" 00:00:00") if is_date else text

    return ListedTexts(map(written, texts)) if years and any(map(_SERIAL.fullmatch, texts)) else texts


def _years_beside_serials(sample: Sequence[str]) -> range:
    others = [text for text in sample if not _SERIAL.fullmatch(text)]
    dates = [either_date(text) for text in others if text and len(others) < len(sample)]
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
