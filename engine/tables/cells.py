"""One cell as people write it: its clean text, its number, date or duration, and what it looks like."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from engine.lexicon.times import CELL_MONTHS, MONTHS
from engine.lexicon.words import fold

Row = Sequence[str]
# What stands before and after the digits: ("$", "") or ("", " kg").
Unit = tuple[str, str]
NO_UNIT: Unit = ("", "")

_FOOTNOTE = re.compile(r"(?:\s*(?:\[\s*[\w ]{1,12}\]|[*†‡§¶^‖♦◊]))+$|(?<=[\d%])[⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉ⁽⁾]+$")
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,39})(?:\.[0-9]{1,40})?")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
MINUS_SIGNS = "-−–‒‐‑—﹣"
_SIGN = f"[{MINUS_SIGNS}+]"
CURRENCY_SIGNS = "$€£¥₹₩₽₺₪₫₴₦₱₡₲₸₿฿円元원"
CURRENCY_CODES = (
    "USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|CNY|SEK|NOK|DKK|PLN|NZD|HKD|SGD|MXN|BRL|ZAR|RUB|KRW|TRY|CZK|HUF|ILS|AED|kr|zł|Kč"
    "|THB|IDR|MYR|PHP|VND|TWD|PKR|BDT|LKR|SAR|QAR|KWD|EGP|NGN|KES|GHS|UGX|TZS|ARS|CLP|COP|UAH|RON|BGN|ISK|RMB"
)
CURRENCY_NAMES = (
    "(?:dollar|euro|pound|sterling|yen|yuan|renminbi|franc|rupee|rupiah|peso|kron[aeo]r?|won|rand|real|reais|lira|ro?uble"
    "|z[lł]oty|forint|koruna|shekel|baht|ringgit|dirham|dinar|riyal|naira|shilling)s?"
)
# R1 is a round, and R1 200 is in rand.
_SHORT_CURRENCY = r"(?:R[spM]|S?Fr|[Kk]r|K[Ss]h|Tk|S/)\.?|R(?= ?-?\d+[ ,.]\d\d)"
_CURRENCY = rf"(?:[A-Za-z]{{0,2}}\s?[{CURRENCY_SIGNS}]|{CURRENCY_CODES}|{_SHORT_CURRENCY})"
_LETTER = "A-Za-zµÀ-ÖØ-öø-žΑ-ωА-я"
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")

# These are English words too.
WORDLIKE_MONTHS = ("ago", "gen", "lug", "mag", "out", "set")

# Only such a text can be read in two orders.
DAY_OR_MONTH_FIRST = re.compile(r"(?<!\d)\d\d?\s*[-/.]\s*\d\d?\s*[-/.]\s*\d")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.ASCII)
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[ .,]*")
_TIME = re.compile(
    r"(?:,? at |[t ,]+)(\d{1,2})(?::(\d\d)(?::(\d\d(?:\.\d+)?))?|(?= ?[ap]\.?m)) ?(?:([ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt|(?:(?:utc|gmt) ?|(?=[-+]\d\d(?::?\d\d)?$))([-+]\d\d?):?(\d\d)?)?$"
)
_YEAR_AFTER_TIME = re.compile(r"( \d\d:\d\d:\d\d)( \d{4})$")  # as Unix writes dates
_AGE_OR_DATE = re.compile(r" ?\((?:aged? \d+|\d{4}-\d\d-\d\d)\)")
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.)?"
_MONTH = rf"(?P<month>{'|'.join(CELL_MONTHS)})\.?"
_WORDED = [
    re.compile(rf"{_DAY}(?: of| de)?[ /-]*{_MONTH}(?:(?: de)?[ ,/'’-]*(?P<year>\d{{4}}|\d\d))?"),
    re.compile(rf"{_MONTH}[ /-]+{_DAY}(?:[ ,/-]+(?P<year>\d{{4}}))?"),
    re.compile(rf"{_MONTH}[ ,/-]+(?P<year>\d{{4}})"),
    re.compile(rf"(?P<year>\d{{4}})[ ,-]+{_MONTH}(?:[ -]+{_DAY})?"),
    re.compile(r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d{1,2}) ?[月월](?: ?(?P<day>\d{1,2}) ?[日일])?"),
    re.compile(r"(?P<month>0[1-9]|1[0-2])/(?P<year>(?:19|20)\d\d)"),
    re.compile(r"(?P<year>\d{4}) ?(?P<mark>[-/.]) ?(?P<month>\d{1,2}) ?(?P=mark) ?(?P<day>\d{1,2})"),
]
_NUMERIC = re.compile(
    r"(\d{1,2}) ?([-/.]) ?(\d{1,2}) ?\2 ?(\d{4})|(\d{1,2})(/)(\d{1,2})/(\d\d)|(\d\d)(\.)(\d\d)\.(\d\d)"
)
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d{1,9})?)", re.ASCII)
_SECONDS = re.compile(r"\d{1,2}[.,]\d{1,9}", re.ASCII)
_MONTH_FIGURES = re.compile(r"(\d{4})-(\d\d)")

_INVISIBLE_MARKS = "\ufeff\u200b\u200e\u200f\u2060"
_INVISIBLE = dict.fromkeys(map(ord, _INVISIBLE_MARKS))
# A cell with none of these is cleaned by stripping it.
CLEANED_MARKS = _INVISIBLE_MARKS + "[<="
_MARKUP = re.compile(r"\[(?:BOLD|ITALIC|EMPTY)\] ?|</?(?:bold|italic)>")  # SciGen's
_MISSING = re.compile(
    r"[-\u2010-\u2015−\s]*|\(?n ?/ ?a\)?|<na>|\\n|(?-i:NULL)|#(?:n/a|div/0!|value!|ref!|num!|name\?|null!)",
    re.IGNORECASE,
)
# These are names and codes in a text column, and gaps in any other.
_MISSING_AMONG_AMOUNTS = {
    *"na n.a. n.a nan nat none null nil nd n.d. n/d n/k k.a. ? ?? ??? . .. ... : tba tbc tbd unknown missing".split(),
    *("undefined", "0000-00-00", "0000-00-00 00:00:00", "(x)", "(na)"),
    *("no data", "not available", "not applicable", "not known", "not reported", "(blank)", "(null)", "#nv"),
}
_CITATION = re.compile(r"(?<=[^\s\]])(?:\s*\[(?:[1-9]\d{0,2}|[a-z]|(?:note|nb|n) ?\d+)\])+$")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
WORD = "word"
YEAR = "year"


def _grammar(group: str, point: str) -> re.Pattern[str]:
    whole = (
        rf"[1-9]\d{{0,2}}(?:[{group} '’\u00a0\u202f\u2009]\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}|0|[1-9]\d*"
    )
    return re.compile(
        rf"(?P<sign>{_SIGN})?\s?(?P<prefix>{_CURRENCY}[ \u00a0]?)?(?P<late_sign>{_SIGN})?"
        rf"(?:(?P<whole>{whole})(?:{point}(?P<fraction>\d+)|{point}[-–—]{{1,2}}|\.)?|{point}(?P<bare_fraction>\d+))"
        r"(?P<exponent>[eE][-+]?\d{1,2})?(?P<minus>-)?"
        r"(?:\s?(?:±|\+/?-)\s?[\d.,]+)?"
        rf"(?P<suffix>[ \u00a0\u202f]?(?:[%‰{CURRENCY_SIGNS}]|°\s?[CFcf]?|per cent|(?:S?Fr|[Kk]r|Rs)\."
        rf"|(?:sq\.? )?[{_LETTER}]{{1,10}}[²³]?(?:\s?/\s?[{_LETTER}]{{1,4}}[²³]?)?))?"
        r"(?:\s?(?:±|\+/-)\s?[\d.,]+%?)?",
        re.ASCII,
    )


_GRAMMARS = {False: _grammar(",", r"\."), True: _grammar(r"\.", ",")}
# "1,800 m (5,900 ft)": a conversion or remark after a number.
_REMARK = re.compile(r"\s*\([^()]*(?:[^\W\d]|[%±])[^()]*\)$")
# Accounts keep the unit outside the brackets: "$ (310)" and "(4.5)%".
_SIGN_OUTSIDE = re.compile(rf"({_CURRENCY}?)\s*\(([\d., ]+)\)(\s?[%€£$]?)")
# "2.5 × 10⁻⁴" and "2.5 x 10^-4", or the power alone.
_POWER = re.compile(
    rf"(?:(?<=\d)\s?[×xX*·⋅]\s?|(?P<alone>^{_SIGN}?))10"
    rf"(?P<exponent>[⁻⁺]?[⁰¹²³⁴-⁹]+|\^(?:{_SIGN}?[0-9]+|[({{]{_SIGN}?[0-9]+[)}}]))"
)
_EXPONENT = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻" + MINUS_SIGNS, "0123456789+-" + "-" * len(MINUS_SIGNS), "^(){}")
# Exports put an apostrophe before what a spreadsheet might take for a formula. '98 is a year.
_GUARD = re.compile(r"^'(?!\d\d$)")
# As ledgers pad amounts to one width. 008.45 is a code.
_PADDING = re.compile(r"^([-+]?)(?=\d{5,}[.,]\d\d?$)0+(?=\d)")
# How the accounting format shows zero. A dash with no currency is a missing value.
_NIL = re.compile(rf"{_CURRENCY}\s*[-–—]|[-–—]\s*{_CURRENCY}")


class Number(NamedTuple):
    amount: Decimal
    unit: Unit


def without_footnotes(text: str) -> str:
    if len(text) >= 200:
        return text
    ends_plainly = text[-1:].isascii() and text[-1:].isalnum()  # as most do, which spares the search
    return (text if ends_plainly else _FOOTNOTE.sub("", text)).strip()


def is_nil(text: str) -> bool:
    return text.strip("-–—") != text and _NIL.fullmatch(text) is not None  # the first test spares the second


def _with_exponent(power: re.Match[str]) -> str:
    factor = "" if power["alone"] is None else power["alone"] + "1"
    return f"{factor}e{power['exponent'].translate(_EXPONENT)}"


def read_number(text: str, decimal_comma: bool = False) -> Number | None:
    if not decimal_comma and _PLAIN.fullmatch(text):
        return Number(Decimal(text), NO_UNIT)
    return _written_number(text, decimal_comma) if len(text) <= 60 else None


@lru_cache(maxsize=2048)  # the layout, the conventions and the type each read the same opening cells
def _written_number(text: str, decimal_comma: bool) -> Number | None:
    text = _GUARD.sub("", text) if text.startswith("'") else _PADDING.sub(r"\1", text)
    if "10" in text and ("^" in text or not text.isascii()):
        text = _POWER.sub(_with_exponent, text)
    text = without_footnotes(text if text.isascii() else text.translate(_FULL_WIDTH))
    if inner := _SIGN_OUTSIDE.fullmatch(text):
        text = f"({inner[1]}{inner[2]}{inner[3]})"
    bracketed = text.startswith("(") and text.endswith(")")
    if text.endswith(")"):
        text = text[1:-1].strip() if bracketed else _REMARK.sub("", text)
    found = _GRAMMARS[decimal_comma].fullmatch(text)
    if not found:
        return Number(Decimal(0), NO_UNIT) if is_nil(text) else None
    whole = re.sub(r"\D", "", found["whole"] or "0")
    fraction = found["fraction"] or found["bare_fraction"]
    sign = found["sign"] or found["late_sign"] or found["minus"] or ("-" if bracketed else "+")
    minus = "-" if sign != "+" else ""
    amount = Decimal(minus + whole + (f".{fraction}" if fraction else "") + (found["exponent"] or ""))
    suffix = found["suffix"] or ""
    return Number(amount, (found["prefix"] or "", "" if suffix.lower() in ORDINAL_ENDINGS else suffix))


class DateParts(NamedTuple):
    year: int | None
    month: int
    day: int | None
    seconds: Decimal = Decimal(0)

    def day_number(self, default_year: int) -> Decimal | None:
        try:
            return date(self.year or default_year, self.month, self.day or 1).toordinal() + self.seconds / 86_400
        except ValueError:
            return None


def either_number(text: str, decimal_comma: bool = False) -> Number | None:
    """With the other decimal mark, where this one does not fit."""
    return read_number(text, decimal_comma) or read_number(text, not decimal_comma)


def read_date(text: str, day_first: bool = False) -> DateParts | None:
    if len(text) > 50:
        return None
    if _ISO.fullmatch(text):  # the commonest form, at a fraction of the cost
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            seconds = Decimal(moment.hour * 3600 + moment.minute * 60 + moment.second)
            return DateParts(moment.year, moment.month, moment.day, seconds)
    text = _AGE_OR_DATE.sub("", _WEEKDAY.sub("", " ".join(without_footnotes(text).lower().split())))
    text = _YEAR_AFTER_TIME.sub(r"\2\1", text) if ":" in text else text
    seconds = Decimal(0)
    if time := _TIME.search(text):
        hour = int(time[1]) % 12 + 12 * (time[4] == "p") if time[4] else int(time[1])
        seconds = hour * 3600 + int(time[2] or 0) * 60 + Decimal(time[3] or 0)
        if time[5]:
            seconds -= int(time[5]) * 3600 + int(time[5][0] + (time[6] or "0")) * 60
        text = text[: time.start()]
    parts = _split_date(text, day_first)
    if parts is None or parts.day == 0 or parts.year == 0 or parts.day_number(2000) is None:
        return None
    return parts._replace(seconds=seconds)


def either_date(text: str) -> DateParts | None:
    return read_date(text) or read_date(text, True)


def _split_date(text: str, day_first: bool) -> DateParts | None:
    if found := _NUMERIC.fullmatch(text):
        first, _, second, year = (group for group in found.groups() if group)
        day, month = (first, second) if day_first else (second, first)
        return DateParts(full_year(year), int(month), int(day))
    # 2011-12 is a season as often as a month.
    if (found := _MONTH_FIGURES.fullmatch(text)) and int(found[2]) != (int(found[1]) + 1) % 100:
        return DateParts(int(found[1]), int(found[2]), None)
    for pattern in _WORDED:
        if found := pattern.fullmatch(text):
            named = found.groupdict()
            if named["month"] not in MONTHS and _is_likelier_a_name(found):
                return None
            return DateParts(
                full_year(named["year"]) if named["year"] else None,
                CELL_MONTHS.get(named["month"]) or int(named["month"]),
                int(named["day"]) if named.get("day") else None,
            )
    return None


def _is_likelier_a_name(found: re.Match[str]) -> bool:
    """Of a month that is not English, and so has no day after it: "Mars 3" is a probe, and "2 out" a score."""
    month, year, day = found["month"], found["year"], found.groupdict().get("day")
    if "/" in found[0] or (year and day):
        return False
    return month in WORDLIKE_MONTHS or (not year and found.start("month") == 0)


def full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 69 else 1900)  # the POSIX pivot


def read_duration(text: str) -> Decimal | None:
    """Seconds in `m:ss`, `h:mm:ss` or a bare `59.80`."""
    text = without_footnotes(text)
    if found := _CLOCK.fullmatch(text):
        return int(found[1] or 0) * 3600 + int(found[2]) * 60 + Decimal(found[3].replace(",", "."))
    return Decimal(text.replace(",", ".")) if _SECONDS.fullmatch(text) else None


def clean(cell: str) -> str:
    if not cell.isascii():
        cell = cell.translate(_INVISIBLE)
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        cell = cell[2:-1]  # as exports keep a spreadsheet from dropping zeros
    return (_MARKUP.sub("", cell) if "[" in cell or "<" in cell else cell).strip()


def is_missing(text: str) -> bool:
    return _MISSING.fullmatch(text) is not None


def is_gap(text: str) -> bool:
    """Missing, if the column holds amounts."""
    text = without_footnotes(text)
    return is_missing(text) or fold(text) in _MISSING_AMONG_AMOUNTS


def word_key(text: str) -> str:
    """The form in which a cell is compared as text. Italy[3] is Italy."""
    return fold(_CITATION.sub("", text) if text.endswith("]") and len(text) < 200 else text)


def filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def shape(text: str) -> str:
    """Equal for cells that could share a column: "" for a gap, WORD, YEAR, or a kind of figure."""
    return _remembered_shape(text) if len(text) < 100 else _shape(text)


def _shape(text: str) -> str:
    if is_gap(text):
        return ""
    if not re.search(r"\d", text):
        return "" if is_nil(text) else WORD  # zero fits a column in any currency
    if _YEAR.fullmatch(without_footnotes(text)):
        return YEAR
    if number := either_number(text):
        return " ".join(["number", *fold(" ".join(number.unit)).split()])
    if either_date(text):
        return "date"
    if read_duration(text) is not None:
        return "duration"
    if sum(map(str.isalpha, text)) > 1 or not text[0].isdigit():
        return WORD
    return re.sub(r"\d+", "9", _YEAR.sub("y", text))  # scores, seasons and codes


# The header, the units and the totals are all judged by the same opening rows.
_remembered_shape = lru_cache(maxsize=2048)(_shape)
