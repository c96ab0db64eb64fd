"""Whether the figures of a column are all in one unit, by their own signs or by what another column says."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from engine.lexicon.numbers import SCALES, SHORT_SCALES
from engine.lexicon.words import fold
from engine.tables.cells import (
    CURRENCY_CODES,
    CURRENCY_NAMES,
    CURRENCY_SIGNS,
    NO_UNIT,
    Number,
    Unit,
    either_number,
)
from engine.tables.column import Column

_ONE_LETTER_UNITS = set("mgshlLWVKNt%‰°xk" + CURRENCY_SIGNS)
# Any word may follow a number ("8 Auburn"), so only these are taken for measures when they differ.
_MEASURE = re.compile(
    rf"[%‰{CURRENCY_SIGNS}]|° ?[cf]|[kmµ]?g|t|tonnes?|tons?|lbs?|oz"
    r"|[kcm]?m[²³]?|mi|miles?|ft|feet|in|yds?|ha|acres?|[mc]?l|gal"
    r"|m?s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?|km/h|mph|m/s|[kmgt]i?b|[kmg]?wh?|hp"
    rf"|[kmg]?hz|{'|'.join((*SCALES, *SHORT_SCALES))}|{CURRENCY_CODES.lower()}|{CURRENCY_NAMES}"
)
_SCALED = re.compile(rf"\d ?(?:[kKM]|bn|{'|'.join(SCALES)})$")

_CURRENCY = rf"{CURRENCY_CODES.lower()}|[{CURRENCY_SIGNS}]"
_NAMED_CURRENCY = rf"(?:[\w.]+ ){{0,2}}(?:{_CURRENCY}|{CURRENCY_NAMES})"
_CURRENCY_HEADER = re.compile(r"(?:.* )?(?:currency|ccy|curr?\.?|währung|devise|moneda|moeda|valuta)(?: code| name)?")
_NAMED_MEASURE = (
    r"%|°[cf]|[kmµμ]?g|kgs|lbs?|oz|tonnes?|[kcm]m[23]?|m[23]|[mc]l|lit(?:re|er)s?|gal|k?cal|kj|[kmgt]b|[kmg]wh|[kmg]hz|kw"
    r"|ms|sec|mins?|minutes|hrs?|hours|days|weeks|months|years|mph|km/h|mmhg|bpm|(?:[mµμn]?g|mmol)/[dm]?l|kg/m2"
)
_PERIOD = r"(?:hour|dai|week|fortnight|month|quarter|year)ly|annual(?:ly)?|per (?:hour|day|week|month|year|annum)"
_MONEY = (
    r"amount|price|cost|fee|value|total|balance|revenue|sales|salary|pay\b|wage|rate\b|rent|budget|income|spend|premium"
)
# Beside a column of currencies, a figure is money unless its name says otherwise. A plural counts things.
_NO_MONEY = (
    r"s|people|population|year|month|day|\bid|\bno\.?|#|number|code|qty|quantity|count|rank|\bage|rating|score|weight|size"
    r"|area|distance|length|stock|column \d+"
)
_NAMES_ITS_UNIT = re.compile(rf"\b(?:{_CURRENCY}|{_PERIOD}|per)\b|[(%{CURRENCY_SIGNS}]")
_UNIT_HEADER = re.compile(r"units?(?: of measure(?:ment)?)?|uom|u/m|einheit|unité")
_PERIOD_HEADER = re.compile(r"bill(?:ed|ing).*|frequency|period|per|paid|term|cycle|interval|pay .*")
_QUANTITY = r"qty|quantity|amount|stock|on hand|reorder|unit|value|result"
_UNIT_IN_LABEL = re.compile(rf"[(\[] ?({_NAMED_MEASURE}|{_CURRENCY}) ?[)\]]$|, ({_NAMED_MEASURE})$")
# "% growth" and "Margin %", but not "Top 10%".
_NAMES_A_SHARE = re.compile(r"^% ?[a-z]|[a-z] ?%$|\(%\)$")
_LISTS_MEASURES = re.compile(r"(?:metric|measure|indicator|kpi|nutrient|characteristic|statistic|spec(?:ification)?)s?")
KIND_OF_FIGURE = re.compile(
    r"(%|\b(?:percent|number|count\b|rates?\b|ratio\b|index|mean\b|median|average|standard error|coefficient|interval))"
)
_PART = re.compile(r"\b(?:proportion|share)(?= of\b)")
# Beside these, money in and money out have the same sign.
_SIDES = ("cr dr", "credit debit", "expense income", "deposit withdrawal", "haben soll", "af bij")
_STATISTICS = {"count", "mean", "std", "sd", "min", "max", "median", "n"}
_MOST_UNITS, _MOST_MEASURES = 200, 200
_SETTLING = "Choose the type number to compare them all the same."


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
        number = either_number(text)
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


def row_unit_doubts(columns: Sequence[Column]) -> dict[int, str]:
    """By the column's position. Each text goes on from its name."""
    numbers = [at for at, column in enumerate(columns) if column.type == "number"]
    if measures := _different_measures(columns[0], [columns[at] for at in numbers]):
        return dict.fromkeys(numbers, f"has a different measure in each row, such as {measures}. {_SETTLING}")
    found = {}
    for place, units in enumerate(columns):
        for at in numbers if (governed := _governed_by(units)) else ():
            name = _plain(columns[at])
            if (at == place - 1 or re.search(governed, name)) and not _NAMES_ITS_UNIT.search(name):
                found[at] = f"is in several units, as “{units.name}” says: {_two_of(units)}. {_SETTLING}"
    return found


def lists_measures(column: Column) -> bool:
    """Whether its cells say what kind of figure a row has, as "Number" and "Percent" do."""
    if column.type != "text" or not 1 < len(column.words) <= _MOST_MEASURES:
        return False
    kinds = _kinds(column)
    is_named = _LISTS_MEASURES.fullmatch(_plain(column)) or _UNIT_HEADER.fullmatch(_plain(column)) and any(kinds)
    return (bool(is_named) and len(column.words) < len(column.rows)) or (
        len(set(kinds)) > 1 and 2 * sum(map(bool, kinds)) >= len(kinds)
    )


def names_measures(labels: Column) -> bool:
    """Whether the rows' own names are of several kinds of figure, as "Jobless rate" and "Average wage" are."""
    return lists_measures(labels) and len(set(_kinds(labels)) - {""}) > 1


def _kinds(column: Column) -> list[str]:
    return [found[0] if (found := KIND_OF_FIGURE.search(word) or _PART.search(word)) else "" for word in column.words]


def differs_by_row(column: Column) -> bool:
    return column.doubt.endswith(_SETTLING)


def _plain(column: Column) -> str:
    return column.name.lower().replace("_", " ")


def _governed_by(units: Column) -> str:
    """If the column gives units, a pattern for the headers that are in them. Its left neighbour always is."""
    if units.type != "text" or not 1 < len(units.words) <= _MOST_UNITS:
        return ""

    def holds(pattern: str) -> list[bool]:
        return [re.fullmatch(pattern, word) is not None for word in units.words]

    if _CURRENCY_HEADER.fullmatch(_plain(units)) or all(holds(_NAMED_CURRENCY)):
        return f"{_MONEY}|earning|profit|expense|charge|payment|fare|tax|fund|saving|^(?!.*(?:{_NO_MONEY})$)"
    if _PERIOD_HEADER.fullmatch(_plain(units)) and sum(holds(_PERIOD)) > 1:
        return _MONEY
    # Under "Unit" may stand flats or wards.
    if _UNIT_HEADER.fullmatch(_plain(units)) and any(holds(f"{_NAMED_MEASURE}|each|ea|pcs|box(?:es)?|packs?")):
        return _QUANTITY
    # A card may be Credit or Debit too, and two letters may be anything unless their header spells them out.
    sides = " ".join(units.words)
    is_side = sides in _SIDES or (sides in ("c d", "h s") and "/" in units.name)
    return "^amount" if is_side and not re.search("card|pay|method|tender", _plain(units)) else ""


def _different_measures(labels: Column, numbers: Sequence[Column]) -> str:
    if labels.type != "text" or not 1 < len(labels.words) == len(labels.rows) <= _MOST_MEASURES:
        return ""
    units = {word: found[1] or found[2] for word in labels.words if (found := _UNIT_IN_LABEL.search(word))}
    is_mixed = len(set(units.values())) > 1 and 3 * len(units) >= len(labels.words)
    shares = sum(map(bool, map(_NAMES_A_SHARE.search, labels.words)))
    is_mixed = is_mixed or 0 < shares < len(labels.words) - 1 or _are_signed_by_row(numbers, labels)
    if is_mixed or _LISTS_MEASURES.fullmatch(_plain(labels)) or len(_STATISTICS.intersection(labels.words)) > 2:
        return _two_of(labels)
    return ""


def _are_signed_by_row(numbers: Sequence[Column], labels: Column) -> bool:
    """Some rows are money in every column, and the others in none. Accounts may sign only their first and last."""
    rows = [
        row
        for row in labels.rows.tolist()
        if all(0 <= c.codes[row] < len(c.amounts) and c.value(row).key for c in numbers)
    ]
    signs = {tuple(bool(re.search(f"[{CURRENCY_SIGNS}]", column.texts[row])) for row in rows) for column in numbers}
    return len(numbers) > 1 and len(signs) == 1 and any((signed := signs.pop())[1:-1]) and not all(signed)


def _two_of(column: Column) -> str:
    return " and ".join(f"“{column.texts[row][:60]}”" for row in column.first_rows[:2].tolist())
