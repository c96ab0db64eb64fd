"""Why a column's values may not be what its writer meant. Each text goes on from the column's name."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise, takewhile

import numpy as np

from engine.lexicon.numbers import has_fraction
from engine.tables.cells import DAY_OR_MONTH_FIRST, MINUS_SIGNS, DateParts, is_gap, read_number
from engine.tables.column import Column, Floats, floats
from engine.tables.column_types.conventions import Conventions
from engine.tables.derived.embedded import embedded_number
from engine.tables.values import fold, plain

_CODE_FOR_MISSING = re.compile(r"-(?:9{3,}(?:\.9+)?|([678])\1{3,})")
_SURVEY_CODES = (-1, -7, -8, -9, -77, -88, -97, -98, -99)
_BOUNDED_NAME = re.compile(
    r"^(?:(?P<small>age|satisfaction|children)|hours worked|(?:household |annual )?income|salary|weight|height)"
    r"(?: \(.*)?$"
)
_COUNT_NAME = re.compile(
    r"population|people|attendance|count|quantity|einwohner|(?:passenger|visit|visitor|user|resident|inhabitant|vote"
    r"|order|unit|employee|student|customer|member|case|view|download|loan|ticket)s"
)
_POINTED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ENDS_OF_TIME = {(1, 1, 1), (1753, 1, 1), (1899, 12, 30), (1900, 1, 1), (1970, 1, 1), (2099, 12, 31), (9999, 12, 31)}
_YEARS_FROM_AN_END = 25
_DITTOS = frozenset(('"', "''", "”", "„", "″", "〃", '-"-', "ditto", "Ditto"))
_SPELLING = "Write them alike, or choose the type text, to settle it."
_MOST_CATEGORIES = 100
_STRAY_SETTLING = "Correct or empty the cell to settle it."

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = re.compile(rf"([0-9]+)[{_RAISED_DIGITS}]+")
_TRIANGLES = ("△", "▲", "▽", "▼")
# A dash that no word or figure leads up to, before the first figure; or the brackets or DR of accounts.
_NEGATIVE = re.compile(
    rf"(?:\D{{0,20}}[^\w?]|)[{MINUS_SIGNS}][^\w\s]?\.?\d|[^\w\s]?\(\W?\d+[.,]\d[\d.,]*\)|[^a-z]*\d ?DR$"
)

# Longer tables are records, which nobody typed.
_MOST_ROWS = 2000
_TOTAL = re.compile(r"totals?\b", re.IGNORECASE)
_OTHER = re.compile(r"others?\b", re.IGNORECASE)
_SHARE = re.compile(r"%|\b(?:per ?cent(?:age)?|share)\b", re.IGNORECASE)
_FEWEST_SHARES, _AGREEING = 5, 0.75
SLIP_SETTLING = "Correct the cells, or choose the type number, to settle it."


def mark_doubt(amounts: Mapping[str, Decimal], comma: bool, conventions: Conventions) -> str:
    """1.234 is taken for a fraction without a doubt, unless the file or the column speaks against it."""
    if conventions.is_mark_chosen:
        return ""
    marked = [text for text in amounts if "." in text or "," in text]
    if doubt := _stray_mark_doubt(marked, amounts, comma, conventions):
        return doubt
    if conventions.decimal_comma is not None or comma:
        return ""
    if not all(read_number(text, True) for text in marked):
        return ""
    others = {text: other for text in marked if (other := read_number(text, True))}
    differing = [text for text, other in others.items() if other.amount != amounts[text]]
    if not differing:
        return ""
    # Beside 987, 1.234 may well be the larger.
    largest = max(Decimal(99), *(abs(amounts[text]) for text in differing))
    is_outdone = "." in differing[0] and any(abs(amounts[text]) > largest for text in amounts.keys() - marked)
    if not conventions.is_mark_open and not is_outdone:
        return ""
    return _either_mark(differing[0], amounts[differing[0]], others[differing[0]].amount)


def _stray_mark_doubt(
    marked: Sequence[str], amounts: Mapping[str, Decimal], comma: bool, conventions: Conventions
) -> str:
    """1,8 among 2.4 and 7.15 can only be 1.8. It leaves 1,200 open, and alone it does not make that 1.2."""
    if not any("," in text for text in marked) or (not comma and all(map(read_number, marked))):
        return ""
    readings = {text: (read_number(text, comma), read_number(text, not comma)) for text in marked}
    either = {text: other for text, (own, other) in readings.items() if own and other and own.amount != other.amount}
    is_mixed = not all(own for own, _ in readings.values())
    is_outnumbered = len(either) > 1 == len(marked) - len(either) and not conventions.is_mark_open
    for text, other in either.items():
        if is_mixed or (is_outnumbered and "," in text):
            return _either_mark(text, amounts[text], other.amount)
    return ""


def count_doubt(name: str, amounts: Mapping[str, Decimal], conventions: Conventions) -> str:
    """Passengers come whole, so 41.300 of them are thousands in one way or the other."""
    marked = [text for text in amounts if "." in text]
    if conventions.decimal_comma is not None or not marked or not _COUNT_NAME.fullmatch(fold(name)):
        return ""
    if not all(map(_POINTED_THOUSANDS.fullmatch, marked)):
        return ""
    return _either_mark(marked[0], amounts[marked[0]], Decimal(marked[0].replace(".", "")))


def _either_mark(text: str, amount: Decimal, other: Decimal) -> str:
    return f"is ambiguous: “{text}” is read as {amount}, but could be {other}. Choose the decimal mark to settle it."


def stray_doubt(text: str, kind: str, is_counted: bool = False) -> str:
    fault = "may not be in the unit of the others" if is_counted else f"is not a {kind} like the others"
    return f"has “{text[:60]}”, which {fault}, and could stand anywhere in their order. {_STRAY_SETTLING}"


def code_doubt(amounts: Mapping[str, Decimal]) -> str:
    negative = [text for text, amount in amounts.items() if amount < -99]
    if len(negative) == 1 and _CODE_FOR_MISSING.fullmatch(plain(amounts[negative[0]])):
        return _may_be_missing(negative[0])
    return ""


def survey_code_doubt(name: str, amounts: Mapping[str, Decimal]) -> str:
    """-9 is a fair temperature and 999 a fair price, but neither is an age."""
    found = _BOUNDED_NAME.search(fold(name).replace("_", " "))
    if found and all(amount in _SURVEY_CODES for amount in amounts.values() if amount < 0):
        for text, amount in amounts.items():
            if amount in _SURVEY_CODES or (found["small"] and amount in (999, 9999)):
                return _may_be_missing(text)
    return ""


def _may_be_missing(text: str) -> str:
    return (
        f"has “{text}”, which is read as a number but often marks a missing one. "
        "Empty such cells, or choose the type number, to settle it."
    )


def century_doubt(dates: Mapping[str, DateParts]) -> str:
    """'65 becomes 2065 and '72 becomes 1972, though they are likelier to be seven years apart."""
    short = {parts.year: text for text, parts in dates.items() if parts.year and str(parts.year) not in text}
    years = sorted(short)
    if not any(after - before > 100 - (years[-1] - years[0]) for before, after in pairwise(years)):
        return ""
    return f"is ambiguous: “{short[years[-1]]}” is read as in {years[-1]}. Write the years in full to settle it."


def swap_doubt(dates: Mapping[str, DateParts]) -> str:
    """A spreadsheet that expects the other order swaps the day and month where it can, and leaves the rest as text."""
    typed = [text for text in dates if DAY_OR_MONTH_FIRST.match(text)]
    taken = [text for text in dates if _ISO_DAY.match(text)]
    if len(typed) < 2 or len(taken) < 3 or any((dates[text].day or 0) <= 12 for text in typed):
        return ""
    swappable = [text for text in taken if dates[text].day != dates[text].month]
    if not swappable or any((dates[text].day or 0) > 12 for text in taken):
        return ""
    return (
        f"has “{swappable[0]}” beside “{typed[0]}”, so a spreadsheet may have swapped its day and month. "
        "Correct the dates, or choose the type date, to settle it."
    )


def stand_in_doubt(dates: Mapping[str, DateParts]) -> str:
    """Databases write the first or the last day that they know for one that is unknown or yet to come."""
    marks = [text for text, parts in dates.items() if parts[:3] in _ENDS_OF_TIME]
    years = [parts.year for parts in dates.values() if parts.year and parts[:3] not in _ENDS_OF_TIME] if marks else []
    for text in marks:
        if years and all(abs(year - (dates[text].year or 0)) > _YEARS_FROM_AN_END for year in years):
            return (
                f"has “{text}”, which is read as a date but often marks a missing one. "
                "Empty such cells, or choose the type date, to settle it."
            )
    return ""


def spelling_doubt(texts: Sequence[str]) -> str:
    """A category with a stray full stop, or a ditto mark, would be counted apart from itself."""
    spellings = {fold(text): text for text in texts} if len(texts) <= _MOST_CATEGORIES else {}
    if ditto := next(filter(_DITTOS.__contains__, texts[1:]), None):
        return f"has “{ditto}”, which may stand for the cell above. {_SPELLING}"
    for key, text in spellings.items():
        if len(key) > 2 and key.endswith(".") and key[-2].isalpha() and key[:-1] in spellings:
            return f"has both “{spellings[key[:-1]][:60]}” and “{text[:60]}”, which are counted apart. " + _SPELLING
    return ""


def bracket_doubt(amounts: Mapping[str, Decimal]) -> str:
    """Accounts bracket their losses, and regressions their standard errors."""
    bracketed = [text for text in amounts if text[0] == "(" and ("." in text or has_fraction(amounts[text]))]
    if not bracketed:
        return ""
    # Accounts have no stars, no second way to write a loss, and seldom a third decimal.
    has_signs = any(text.endswith("*") or text.lstrip("(")[0] in "-−–" for text in amounts)
    is_fine = any(has_fraction(amounts[text] * 100) for text in bracketed)
    alternates = len(bracketed) > 2 and list(amounts)[1 : 2 * len(bracketed) : 2] == bracketed
    if not (has_signs or is_fine or alternates):
        return ""
    return (
        f"has “{bracketed[0]}”, which is read as negative but may be a standard error. "
        "Mark such rows as totals, or choose the type number, to settle it."
    )


def power_doubt(figures: Sequence[str]) -> str:
    """A raised digit is a footnote's mark, and after 10 a power. The rest of the column may speak against either."""
    raised = [found for text in figures if text[-1] in _RAISED_DIGITS and (found := _RAISED.fullmatch(text))]
    tens = [found[0] for found in raised if found[1] == "10"]
    others = [found for found in raised if found[1] != "10"]
    if len(tens) == 1 and not any(re.search("[×⁻^]", text) for text in figures):
        return f"has “{tens[0]}”, which is read as a power but may be 10 with a footnote. Write it out to settle it."
    if len(others) > 1 and len({found[1] for found in others}) == 1:
        text, base = others[0][0], others[0][1]
        return f"has “{text}”, which is read as {base} with a footnote but may be a power. Write it out to settle it."
    return ""


def sign_doubt(figures: Sequence[str]) -> str:
    """Of a text column. NUMBERS sees a minus only at the very start of a cell."""
    for text in figures:
        if _NEGATIVE.match(text[:100]) and "=" not in text and (embedded_number(text) or 0) > 0:
            return (
                f"is read as text, and NUMBERS would miss the sign of “{text[:60]}”. "
                "Write plain numbers, or choose the type text, to settle it."
            )
    return _triangle_doubt(figures)


def _triangle_doubt(figures: Sequence[str]) -> str:
    """▲ is a minus in Japanese accounts and a rise elsewhere. NUMBERS would read the figure without it."""
    marked = next((text for text in figures if text.startswith(_TRIANGLES) and read_number(text[1:].strip())), None)
    if marked is None:
        return ""
    return (
        f"is read as text, because the triangle in “{marked}” may mean a minus or a rise. "
        "Write signs instead, or choose the type text, to settle it."
    )


def has_strays(column: Column) -> bool:
    """Whether the reader gave the column its type in spite of a few figures that it could not read."""
    return column.doubt.endswith(_STRAY_SETTLING)


def slip_doubts(columns: Sequence[Column], numbers: Sequence[int]) -> dict[int, str]:
    """By the column's position. `numbers` are the rows' in the file, and each text goes on from the column's name."""
    if len(numbers) > _MOST_ROWS:
        return {}
    found: dict[int, str] = {}
    for row, places in _slid_rows(columns):
        cause = f"may have another column's figure in row {numbers[row]}, whose totals stand too far to the left."
        found |= {at: f"{cause} {SLIP_SETTLING}" for at in places if at not in found and columns[at].type == "number"}
    for at, (counts, shares) in enumerate(pairwise(columns), 1):
        if (odd := _lost_mark(counts, shares)) is not None:
            found[at] = (
                f"has “{shares.texts[odd]}”, which is far from its row's share of “{counts.name}”. {SLIP_SETTLING}"
            )
    return found


def is_about_a_slip(doubt: str) -> bool:
    """Such a doubt holds even for a cell that is only looked up."""
    return doubt.endswith(SLIP_SETTLING)


def _slid_rows(columns: Sequence[Column]) -> list[tuple[int, range]]:
    """Rows that lost some empty cells, so that their totals stand too early, each with the columns hit."""
    # Where every row has slid, the empty columns of totals are gone, and the totals may stand under "Other".
    heading = _OTHER if _OTHER.match(columns[-1].name) else _TOTAL
    last = max((at for at, column in enumerate(columns) if heading.match(column.name)), default=0)
    width = len(list(takewhile(lambda column: heading.match(column.name), columns[last:0:-1])))
    span = len(list(takewhile(lambda own: own.type == "number" or all(map(is_gap, own.words)), columns[last:0:-1])))
    if not width or span < 3 * width:
        return []
    first = last + 1 - span
    cells = np.array([floats(column) for column in columns[first : last + 1]]).T
    suspects = np.flatnonzero((np.isnan(cells[:, -1]) | (heading is _OTHER)) & (np.nan_to_num(cells) != 0).any(1))
    found = []
    for row in suspects.tolist():
        filled, gaps = np.flatnonzero(np.isfinite(cells[row])), np.flatnonzero(np.isnan(cells[row]))
        # A year may stand before the figures.
        if any(_ends_in_its_sums(cells[row, filled[start:]], width) for start in (0, 1)):
            found.append((row, range(first + int(min([*gaps[:1], filled[-width]])), last + 1)))
    return found if heading is _TOTAL or len(found) >= max(3, len(suspects) / 2) else []


def _ends_in_its_sums(figures: Floats, width: int) -> bool:
    """One figure that repeats the one before it is chance."""
    if len(figures) % width or len(figures) < max(3, 2 * width):
        return False
    blocks = figures.reshape(-1, width)
    return bool(blocks[-1].any() and np.allclose(blocks[:-1].sum(0), blocks[-1], rtol=1e-9))


def _lost_mark(counts: Column, shares: Column) -> int | None:
    """The row whose share is ten or a hundred times off, where the others are in proportion to their counts."""
    if not (counts.type == shares.type == "number" and _SHARE.search(shares.name + shares.style.unit[1])):
        return None
    wholes, parts = floats(counts), floats(shares)
    rows = np.flatnonzero((wholes > 0) & (parts >= 0.5))  # smaller ones are mostly rounding
    if len(rows) < _FEWEST_SHARES:
        return None
    powers = np.log10(parts[rows] / wholes[rows])
    powers = np.abs(powers - np.median(powers))
    is_off = (powers > 0.5) & (np.abs(powers - powers.round()) < 0.05)
    return int(rows[is_off.argmax()]) if is_off.any() and (powers < 0.05).mean() >= _AGREEING else None
