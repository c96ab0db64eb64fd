"""Whether the figures of a column are all in one unit."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from engine.lexicon.numbers import SCALES, SHORT_SCALES
from engine.lexicon.words import fold
from engine.tables.cells.numbers import (
    CURRENCY_CODES,
    CURRENCY_NAMES,
    CURRENCY_SIGNS,
    NO_UNIT,
    Number,
    Unit,
    read_number,
)

_ONE_LETTER_UNITS = set("mgshlLWVKNt%‰°xk" + CURRENCY_SIGNS)
# Any word may follow a number ("8 Auburn"), so only these are taken for measures when they differ.
_MEASURE = re.compile(
    rf"[%‰{CURRENCY_SIGNS}]|° ?[cf]|[kmµ]?g|t|tonnes?|tons?|lbs?|oz"
    r"|[kcm]?m[²³]?|mi|miles?|ft|feet|in|yds?|ha|acres?|[mc]?l|gal"
    r"|m?s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|km/h|mph|m/s|[kmgt]i?b|[kmg]?wh?|hp"
    rf"|[kmg]?hz|{'|'.join((*SCALES, *SHORT_SCALES))}|{CURRENCY_CODES.lower()}|{CURRENCY_NAMES}"
)
_SCALED = re.compile(rf"\d ?(?:[kKM]|bn|{'|'.join(SCALES)})$")


def is_unit(unit: Unit) -> bool:
    return len(unit[1]) != 1 or unit[1] in _ONE_LETTER_UNITS or (bool(unit[0]) and unit[1] in "MB")  # $1.2M


def is_plain_measure(unit: Unit) -> bool:
    """Such as kg, or none. A scale is not, since it changes the figure."""
    suffix = fold(unit[1])
    return not suffix or (_MEASURE.fullmatch(suffix) is not None and not _SCALED.search(f"1{unit[1]}"))


def _spelling(unit: Unit) -> str:
    """The same for "1 lap" and "2 laps", and for €5 and 5 €, but not for mW and MW."""
    suffix = re.sub(r"(?<=\w\w)s$", "", unit[1].strip())
    is_scaled = len(suffix) in (2, 3) and suffix[0] in "mM" and suffix[1] in "WVJAHPb"
    return fold(unit[0]) + (suffix if is_scaled else fold(suffix))


def shared_unit(numbers: Sequence[Number]) -> Unit | None:
    units = Counter(number.unit for number in numbers if number.unit != NO_UNIT)
    if not units:
        return NO_UNIT
    if len(set(map(_spelling, units))) > 1:
        return None
    unit = units.most_common(1)[0][0]
    # A bare 12 beside $10 is dollars, but beside "1.2 million" or "+1 lap" it is something else.
    bare = _bare_sizes(numbers)
    if is_percentage(unit) and bare:
        least = min(abs(number.amount) for number in numbers if number.unit != NO_UNIT)
        if max(bare) > 1000 or max(bare) < 1 < least:
            return None  # counts or fractions that slipped in among percentages
    return None if bare and any(letter.isalpha() for letter in unit[1]) else unit


def _bare_sizes(numbers: Iterable[Number]) -> list[Decimal]:
    """Zero is the same in any unit."""
    return [abs(number.amount) for number in numbers if number.unit == NO_UNIT and number.amount]


def is_percentage(unit: Unit) -> bool:
    return unit[1].strip() in ("%", "‰")


def stray_units(numbers: Mapping[str, Number]) -> list[str]:
    """The few cells that have a sign, where it is not the column's: a row of percentages or of money among counts."""
    signed = [text for text, number in numbers.items() if number.unit != NO_UNIT]
    if not signed or len({_spelling(numbers[text].unit) for text in signed}) > 1:
        return []
    unit = numbers[signed[0]].unit
    bare = _bare_sizes(numbers.values())
    if is_percentage(unit):
        return signed if len(signed) <= len(bare) else []
    # Accounts put the currency on the first row only.
    is_convention = signed[0] == next(iter(numbers))
    return signed if len(signed) < len(bare) and not is_convention and not any(map(str.isalpha, unit[1])) else []


def clashing_units(figures: Sequence[str]) -> tuple[str, str] | None:
    """Two cells in different measures or currencies, in a column that is mostly such amounts."""
    examples: dict[str, str] = {}
    unread = 0
    for text in figures:
        number = read_number(text) or read_number(text, True)
        suffix = fold(number.unit[1]) if number else ""
        if number and (number.unit[0] or (_MEASURE.fullmatch(suffix) and is_unit(number.unit))):
            examples.setdefault(_spelling(number.unit), text)
        elif number and not suffix:
            if number.amount:
                examples.setdefault("", text)
        elif (unread := unread + 1) > min(100, len(figures) / 2):
            return None
    if not any(_SCALED.search(text) for text in examples.values()):
        examples.pop("", None)  # a bare figure clashes with "1.2 million", and is otherwise in its neighbours' unit
    texts = list(examples.values())
    return (texts[0], texts[1]) if len(texts) > 1 else None
