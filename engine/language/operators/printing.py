"""Values as a report prints them."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Literal
from weakref import WeakKeyDictionary

from engine.language.operators.registry import declare
from engine.lexicon.concepts import codes, is_english, word_list
from engine.lexicon.numbers import CARDINALS, CURRENCY_SIGNS, SCALES, ordinal
from engine.lexicon.times import MONTH_NAMES, MONTHS
from engine.lexicon.words import STOP_WORDS, singular, words_of
from engine.tables.cells import read_date, without_footnotes
from engine.tables.column import Column
from engine.tables.derived.periods import read_period
from engine.tables.values import Value, plain, rounded

# Units that are not printed as they are: a share of 1, a computed percentage or multiple, and a bare figure.
FRACTION, SHARE, RATIO, PLAIN = "fraction", "share", "ratio", "plain"
# A place is printed as an ordinal. A mean's last digits were never measured, so even a short one is rounded.
PLACE, MEAN = "place", "mean"
# A count in words or a common noun in lower case, and either with the capital that opens a sentence.
WORD, OPENING = "word", "opening"
# An opponent comes with where the game was and how it was ranked, and a country with its code.
_BESIDE_A_NAME = re.compile(r"^(?:at |vs\.? |@ ?)?(?:(?:#|No\. )\d{1,2} )?(?=[A-Z])|(?<=[a-z]) \([A-Z]{3}\)$")
_RUN_ON = re.compile(r"(.+ [A-Z][a-z]{3,})(?:[A-Z]{1,2}|\d)")
_DISTRICT = re.compile(r"([a-z]{2})-(\d{1,2})")
_PARTICLES = frozenset("a an the of in on at to for from by with and or vs de da del van von der".split())
_SHORT_WORDS = "st la le el al jr mr my me oh we go am ma li wu ho".split()
_NUMBER_WORDS = {n: word for word, n in CARDINALS.items()}
_SAMPLE = 60

# How a column writes its cells: as codes of one of three kinds, as common nouns, as labels such as "Fully denied", or
# as names in capitals, in lower case, with a note's letters run on to some, or ready to print.
Manner = Literal["state", "district", "party", "common", "label", "capitals", "lower", "marked", "names"]
CODES, KINDS = ("state", "district", "party"), ("common", "label")
_manners: WeakKeyDictionary[Column, Manner] = WeakKeyDictionary()


@declare("PRINTED", "{0}, as it is printed", keeps_type=True)
def printed(value: Value, unit: Value) -> Value:
    """The same value with a text for print. The unit is the one that it is in: `"plain"`, `"$ thousand"`, `"kg"`,
    `"fraction"` (0.071 is 7.1%), `"share"`, `"ratio"`, `"place"` (2nd), `"word"` (two, clay) or `"opening"` (Two).
    Large figures, and those whose unit ends in `mean`, keep three digits. Dates and the codes of US states are spelt
    out, and names lose their footnotes and get their capitals right."""
    text = " ".join(without_footnotes(value.text).split()) or value.text
    if value.type == "number" and unit.text == PLACE:
        text = ordinal(int(value.amount)) if re.match(r"\d+(?:\.?$|st|nd|rd|th)", text) else value.text
    elif value.type == "number" and unit.text in (WORD, OPENING):
        text = _in_words(int(value.amount)) if value.amount in range(100) else _figure(value, PLAIN)
    elif value.type == "number":
        text = _figure(value, unit.text)
    elif value.type == "date":
        text = _date(_joined_up(text), value)
    elif value.type == "text":
        text = _name(text, manner(value.column) if value.column else "capitals" if _has_a_word(text) else "names")
        text = re.sub(r"[^\W\d_]+", _in_lower_case, text) if unit.text == WORD else text
    return replace(value, text=text[:1].upper() + text[1:] if unit.text == OPENING else text)


def manner(column: Column) -> Manner:
    if column not in _manners:
        _manners[column] = _manner(column)
    return _manners[column]


def _manner(column: Column) -> Manner:
    cells = [column.texts[row] for row in column.first_rows[:_SAMPLE].tolist()]
    header = [singular(word) for word in words_of(re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*", " ", column.name))]
    keys = [cell.lower() for cell in cells]
    # Western Australia is WA too, but not among these.
    if "state" in header and len(keys) > 2 and sum(key in codes("state") for key in keys) >= 0.93 * len(keys):
        return "state"
    if "party" in header and {codes("party").get(key) for key in keys} >= {"Republican", "Democratic"}:
        return "party"
    if "district" in header and 2 * sum(_district(key) != key for key in keys) > len(keys):
        return "district"
    noun = header[header.index("of") - 1] if "of" in header[1:] else header[-1] if header else ""
    if noun in word_list("common_kinds") and _is_mostly_plain(column):
        return "common"
    if 2 * sum(cell.isupper() and _has_a_word(cell) for cell in cells) > len(cells):
        return "capitals"
    are_names = noun == "category" and all(cell.istitle() and " " not in cell for cell in cells)
    if noun in word_list("labelled_kinds") and not are_names:
        return "label"
    if cells == keys and column.name.islower():
        return "label" if noun in word_list("common_kinds") else "lower"
    if 2 <= sum(bool(_RUN_ON.fullmatch(cell)) for cell in cells) <= len(cells) / 3:
        return "marked"
    return "label" if "for" in header or noun == "manner" else "names"


def _is_mostly_plain(column: Column) -> bool:
    cells = [words_of(column.texts[row]) for row in column.rows[:_SAMPLE].tolist()]
    are_plain = (
        0 < len(words) < 5 and all(own in STOP_WORDS or (len(own) > 2 and is_english(singular(own))) for own in words)
        for words in cells
    )
    return sum(are_plain) >= 0.85 * len(cells)


def _in_words(n: int) -> str:
    return _NUMBER_WORDS.get(n) or f"{_NUMBER_WORDS[n - n % 10]}-{_NUMBER_WORDS[n % 10]}"


def _in_lower_case(word: re.Match[str]) -> str:
    lower = word[0].lower()
    is_an_acronym = word[0].isupper() and (len(lower) < 4 or not is_english(lower))
    return word[0] if is_an_acronym or lower in word_list("proper") else lower


def _joined_up(text: str) -> str:
    """Some data sets put spaces around every mark."""
    return re.sub(r" (?=[,:)]|'s\b)|(?<=\() ", "", text)


def _date(text: str, value: Value) -> str:
    text = re.sub(r" ?\(.*\)$", "", text)
    parts = read_date(text) or read_date(text, True)
    # "2004-05" is May 2004, unless PERIODS read it as the season that starts in 2004.
    if not parts or ":" in text or read_period(text) == (value.key, text):
        return text
    day, figures = date.fromordinal(int(value.amount)), re.findall(r"\d+", text)
    month = MONTH_NAMES[day.month - 1].title()
    if not re.search("[A-Za-z]{3}", text):
        if len(figures) < 3:
            return f"{month} {day.year}"
        return f"{month} {day.day}, {day.year}" if _opens_with_months(value.column) else f"{day.day} {month} {day.year}"
    if re.fullmatch(r"\d\d?-[A-Za-z]+(?:-\d+)?", text):
        return f"{day.day} {month} {day.year}" if figures[1:] else f"{day.day} {month}"
    return re.sub(r"([A-Za-z]{3,})\.?", lambda word: month if word[1].lower() in MONTHS else word[0].title(), text)


def _opens_with_months(column: Column | None) -> bool:
    """Whether it has "May 3, 2015" beside its dates in figures."""
    cells = [column.texts[row] for row in column.rows[:10].tolist()] if column else []
    return any(re.match(r"[A-Za-z]{3,}\.? \d\d?,", cell) for cell in cells)


def _figure(value: Value, unit: str) -> str:
    words = unit.split()
    amount = value.amount.scaleb(2 if FRACTION in words else sum(SCALES.get(word, 0) for word in words))
    prefix = next((word for word in words if word in CURRENCY_SIGNS), value.unit[0])
    said = " ".join(word for word in words if word not in (*CURRENCY_SIGNS, *SCALES, PLAIN, MEAN))
    suffix = "%" if said in (FRACTION, SHARE) else said or value.unit[1].strip()
    suffix = "" if suffix in (*SCALES, RATIO) else suffix
    size, scale = abs(amount), ""
    if said in (SHARE, RATIO):
        digits = 0 if 10 <= size < Decimal("99.5") or size >= 100 else 1
    elif size >= 999_500 and suffix != "%":
        size = rounded(size, 2 - size.adjusted())
        scale, power = max(((name, n) for name, n in SCALES.items() if n <= size.adjusted()), key=lambda own: own[1])
        size = size.scaleb(-power)
        digits = max(0, 2 - size.adjusted())
    else:
        digits = _decimals(size, suffix == "%", MEAN in words)
    shown = rounded(size, digits)
    figures = f"{shown if said in (SHARE, RATIO) and shown != size else Decimal(plain(shown)):,f}"
    if prefix and not scale and re.search(r"\.\d$", figures):
        figures += "0"
    space = "" if suffix[:1] in ("", "%", "°") else " "
    return f"{'-' * (amount < 0)}{prefix}{figures}{' ' * bool(scale)}{scale}{space}{suffix}"


def _decimals(size: Decimal, is_percentage: bool, is_a_mean: bool) -> int:
    """A short figure is kept whole, since a jump of 8.955 m is not one of 8.96."""
    own = size.normalize().as_tuple()
    if not is_a_mean and is_percentage - 3 <= int(own.exponent) < 0 and len(own.digits) <= 6 and size < 1000:
        return -int(own.exponent)
    return max(1, 1 - size.adjusted()) if is_percentage else max(0, 2 - size.adjusted())


def _has_a_word(text: str) -> bool:
    return any(len(word) > 5 or is_english(word) for word in re.findall(r"[^\W\d]{4,}", text.lower()))


def _district(key: str) -> str:
    found = _DISTRICT.fullmatch(key)
    if not found or found[1] not in codes("state") or not int(found[2]):
        return key
    return f"{codes('state')[found[1]]}'s {ordinal(int(found[2]))} district"


def _name(text: str, written: Manner) -> str:
    if written == "district":
        return name if (name := _district(text.lower())) != text.lower() else text
    if written in CODES:
        return codes(written).get(text.lower(), text)
    if written == "lower" and not re.search(r"[_/@]|[a-z]{3}\d|[a-z][.-][a-z]", text) and len(text) > 2:
        text = re.sub(r"(?<=\w) ?\([a-z]{3}\)$|^(?:at|vs|@) ", "", _joined_up(text))
        text = _in_title_case(re.sub(r"(?<=[^\W\d]) - (?=[^\W\d])", "-", text))
    text = _BESIDE_A_NAME.sub("", found[1] if written == "marked" and (found := _RUN_ON.fullmatch(text)) else text)
    if written in ("capitals", "common") and text.isupper() and (written == "capitals" or _has_a_word(text)):
        return _in_title_case(text)
    return _joined_up(text) if written in KINDS else text


def _in_title_case(text: str) -> str:
    def word(found: re.Match[str]) -> str:
        lower = found[0].lower()
        if lower in _PARTICLES and found.start():
            return lower
        is_short = len(lower) < 3 and lower not in (*STOP_WORDS, *_SHORT_WORDS)
        is_initials = is_short or lower == "usa" or (len(lower) > 2 and not re.search("[aeiouy]|[^a-z]", lower))
        return lower.upper() if is_initials else lower.capitalize()

    return re.sub(r"(?<!\w)[^\W\d_]+(?:['’][^\W\d_]+)?", word, text)
