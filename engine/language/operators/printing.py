"""Values as a report prints them."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

from engine.language.registry import declare
from engine.lexicon.concepts import is_english
from engine.lexicon.numbers import SCALES, ordinal
from engine.lexicon.times import MONTH_NAMES
from engine.lexicon.words import STOP_WORDS
from engine.tables.cells.dates import read_date
from engine.tables.cells.numbers import without_footnotes
from engine.tables.derived.periods import read_period
from engine.tables.values import Value, plain, rounded

CURRENCY_SIGNS = "$€£¥₹"
# Units that are not printed as they are: a share of 1, a computed percentage or multiple, and a bare figure.
FRACTION, SHARE, RATIO, PLAIN = "fraction", "share", "ratio", "plain"
# A place is printed as an ordinal. A mean's last digits were never measured, so even a short one is rounded.
PLACE, MEAN = "place", "mean"
# An opponent comes with where the game was and how it was ranked, and a country with its code.
_BESIDE_A_NAME = re.compile(r"^(?:at |vs\.? |@ ?)?(?:(?:#|No\. )\d{1,2} )?(?=[A-Z])|(?<=[a-z]) \([A-Z]{3}\)$")


@declare("PRINTED", "{0}, as it is printed", keeps_type=True)
def printed(value: Value, unit: Value) -> Value:
    """The same value with a text for print. The unit is the one that it is in: `"plain"`, `"$ thousand"`, `"kg"`,
    `"fraction"` (0.071 is 7.1%), `"share"`, `"ratio"` or `"place"` (2nd). Large figures, and those whose unit ends in
    `mean`, keep three digits, dates are spelt out, and names lose their footnotes and stop shouting."""
    if value.type == "number" and unit.text == PLACE:
        return replace(value, text=ordinal(int(value.amount))) if value.text.rstrip(".").isdecimal() else value
    if value.type == "number":
        return replace(value, text=_figure(value, unit.text))
    text = " ".join(without_footnotes(value.text).split()) or value.text
    text = re.sub(r" ?\(.*\)$", "", text) if value.type == "date" else text
    is_in_figures = value.type == "date" and not re.search("[A-Za-z]{3}|:", text)
    # "2004-05" is May 2004, unless PERIODS read it as the season that starts in 2004.
    if is_in_figures and (read_date(text) or read_date(text, True)) and read_period(text) != (value.key, text):
        day = date.fromordinal(int(value.amount))
        month = f"{MONTH_NAMES[day.month - 1].title()} {day.year}"
        text = f"{day.day} {month}" if len(re.findall(r"\d+", text)) > 2 else month
    text = _BESIDE_A_NAME.sub("", text)
    return replace(value, text=_name(text, value) if value.type == "text" else text)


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


def _name(text: str, value: Value) -> str:
    """A column of words in capitals shouts. One of codes such as UEFA does not."""
    cells = [value.column.texts[row] for row in value.column.first_rows[:50]] if value.column else [text]
    shouts = text.isupper() and 2 * sum(cell.isupper() and _has_a_word(cell) for cell in cells) > len(cells)
    if not shouts:
        return text

    def word(found: re.Match[str]) -> str:
        lower = found[0].lower()
        if lower in STOP_WORDS and found.start():
            return lower
        return found[0] if len(lower) < 3 or not re.search("[aeiouy]", lower) else lower.capitalize()

    return re.sub(r"[^\W\d_]+(?:['’][^\W\d_]+)?", word, text)
