"""The text of a value that its file holds with a type, and the formats that change its meaning: 45%, €12 and 007."""

import json
import math
import re
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from engine.tables.cells.numbers import CURRENCY_CODES, CURRENCY_SIGNS
from engine.tables.values import computed, plain

INDENT, MOST_INDENTS = "  ", 15
_CURRENCY = re.compile(rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}]|{CURRENCY_CODES}")
_LITERAL = re.compile(rf'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([{CURRENCY_SIGNS}])')
_HOURS = re.compile(r"[^dyh]*h[^dy]*", re.IGNORECASE)


class NumberFormat(NamedTuple):
    prefix: str = ""
    suffix: str = ""
    is_percentage: bool = False
    width: int = 0
    # Of money: $1,200 and $2.40.
    is_grouped: bool = False
    has_cents: bool = False
    # Of a time: 0:45 is three quarters of an hour.
    has_hours: bool = False
    # The cell's indent, in steps. It is written as spaces, as a person without the format would have typed it.
    indent: int = 0
    is_struck: bool = False

    @property
    def writes_marks(self) -> bool:
        return self.is_grouped or self.has_cents

    def text(self, amount: Decimal) -> str:
        """With every digit of the value, however few the sheet shows."""
        digits = plain(abs(amount) * (100 if self.is_percentage else 1))
        if self.writes_marks:
            decimals = max(len(digits.partition(".")[2]), 2 * self.has_cents)
            digits = f"{Decimal(digits):{',' * self.is_grouped}.{decimals}f}"
        return f"{INDENT * self.indent}{'-' * (amount < 0)}{self.prefix}{digits.zfill(self.width)}{self.suffix}"


GENERAL = NumberFormat()


def number_format(code: str) -> NumberFormat:
    positive = code[:255].split(";")[0]
    pattern = _LITERAL.sub("", positive).strip()
    literal = "".join("".join(parts) for parts in _LITERAL.findall(positive)).strip(" ()+-")
    if "[h" in positive.lower() or _HOURS.fullmatch(pattern):
        return NumberFormat(has_hours=True)
    if "%" in pattern or literal == "%":
        return NumberFormat(suffix="%", is_percentage="%" in pattern)
    if _CURRENCY.fullmatch(literal):
        money = NumberFormat(is_grouped=bool(re.search("[#0],[#0]", pattern)), has_cents=".00" in pattern)
        return money._replace(suffix=f" {literal}") if literal.isalpha() else money._replace(prefix=literal)
    # A comma at the end scales what is shown, and the word after it names that scale.
    if re.fullmatch(r"[A-Za-z°/²³]{1,10}", literal) and not pattern.endswith(","):
        return NumberFormat(suffix=f" {literal}")
    return NumberFormat(width=len(pattern)) if re.fullmatch("0{2,20}", positive) else GENERAL


def cell_text(cell: object, number_format: NumberFormat = GENERAL) -> str:
    if isinstance(cell, str):
        return INDENT * number_format.indent + cell if number_format.indent and cell else cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        digits = f"{cell + 0.0:.15g}"  # 15 digits, as spreadsheets show, hide binary noise
        if not math.isfinite(cell):
            return "" if math.isnan(cell) else digits
        return digits if number_format == GENERAL and "e" not in digits else number_format.text(Decimal(digits))
    if isinstance(cell, int | Decimal):
        return f"{Decimal(cell):f}" if number_format == GENERAL else number_format.text(Decimal(cell))
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell, None) - datetime.min
    if isinstance(cell, timedelta):
        clock = computed("duration", Decimal(str(cell.total_seconds()))).text
        return _with_hours(clock) if number_format.has_hours else clock
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def _with_hours(clock: str) -> str:
    """Beside 9:15:00, a person takes 45:00 for hours."""
    *larger, seconds = clock.removeprefix("-").split(":")
    return clock if len(larger) > 1 else f"{'-' * clock.startswith('-')}0:{larger[0]:0>2}:{seconds}"


def value_text(value: object) -> str:
    """A list is one cell: its plain values with commas between them, or else its JSON."""
    if isinstance(value, list) and not any(map(is_nested, value)):
        return ", ".join(map(cell_text, value))
    if is_nested(value):
        return json.dumps(value, ensure_ascii=False, default=cell_text) if value else ""
    return cell_text(value)


def is_nested(value: object) -> bool:
    return isinstance(value, dict | list | tuple)
