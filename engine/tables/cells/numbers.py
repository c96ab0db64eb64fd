"""Numbers as people write them in cells."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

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
    text = _GUARD.sub("", text) if text.startswith("'") else text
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
