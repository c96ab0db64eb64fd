"""The number formats of a spreadsheet that change what a cell means: 45%, €12 and 007."""

import re
from decimal import Decimal
from typing import NamedTuple

from engine.tables.numbers import CURRENCY_CODES, CURRENCY_SIGNS
from engine.tables.values import plain

_CURRENCY = re.compile(rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}]|{CURRENCY_CODES}")
_LITERAL = re.compile(rf'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([{CURRENCY_SIGNS}])')


class NumberFormat(NamedTuple):
    prefix: str = ""
    suffix: str = ""
    is_percentage: bool = False
    width: int = 0

    def text(self, amount: Decimal) -> str:
        """With every digit of the value, however few the sheet shows."""
        digits = plain(abs(amount) * (100 if self.is_percentage else 1))
        return f"{'-' * (amount < 0)}{self.prefix}{digits.zfill(self.width)}{self.suffix}"


GENERAL = NumberFormat()


def number_format(code: str) -> NumberFormat:
    positive = code[:255].split(";")[0]
    pattern = _LITERAL.sub("", positive).strip()
    literal = "".join("".join(parts) for parts in _LITERAL.findall(positive)).strip(" ()+-")
    if "%" in pattern or literal == "%":
        return NumberFormat(suffix="%", is_percentage="%" in pattern)
    if _CURRENCY.fullmatch(literal):
        return NumberFormat(suffix=f" {literal}") if literal.isalpha() else NumberFormat(prefix=literal)
    # A comma at the end scales what is shown, and the word after it names that scale.
    if re.fullmatch(r"[A-Za-z°/²³]{1,10}", literal) and not pattern.endswith(","):
        return NumberFormat(suffix=f" {literal}")
    return NumberFormat(width=len(pattern)) if re.fullmatch("0{2,20}", positive) else GENERAL
