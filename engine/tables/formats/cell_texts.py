"""The text that a cell shows, where its file holds it with a type and a format (45%, €12, 007) or with markup.

Raised text, lowered text and line breaks never join two figures.
"""

import json
import math
import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from engine.lexicon.times import MONTH_NAMES
from engine.tables.cells import CURRENCY_CODES, CURRENCY_SIGNS
from engine.tables.grids.nesting import INDENT
from engine.tables.values import computed, plain

_CURRENCY = re.compile(rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}]|{CURRENCY_CODES}")
_LITERAL = re.compile(rf'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([{CURRENCY_SIGNS}])')
_MONTH = re.compile(r"m+\W*y+|y+\W*m+", re.IGNORECASE)
_HOURS = re.compile(r"[^dyh]*h[^dy]*", re.IGNORECASE)

_RAISED = str.maketrans("0123456789()-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁻⁻⁻")
_STAYS = re.compile(r"st|nd|rd|th|er|e|\[.*\]|[*†‡§¶°™®′+-]*|±.*", re.DOTALL)
_BREAK_IN_FIGURES = re.compile(r"(?<=\d) ?\n[ \n]*(?=\d{3})")
_SPACES = re.compile(r"[ \t\r\n\f]+")

_UNSEEN_TAGS = ("script", "style", "template", "noscript", "title", "select", "svg", "annotation", "comment")
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_UNSEEN_CLASS = re.compile(r"\b(?:sortkey|sr-only|visually-hidden|mw-editsection)\b")
_BLOCKS = {"br", "p", "div", "li", "hr", "dd", "dt", "tr", "td", "th", "table"}
_SOURCE_BREAKS = str.maketrans("\r\n\t", "   ", "\u00ad")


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
    # Of a date: Jan-24 is a month, and not its first day.
    is_month: bool = False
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
    if _MONTH.fullmatch(pattern):
        return NumberFormat(is_month=True)
    if "%" in pattern or literal == "%":
        return NumberFormat(suffix="%", is_percentage="%" in pattern)
    if _CURRENCY.fullmatch(literal):
        money = NumberFormat(is_grouped=bool(re.search("[#0],[#0]", pattern)), has_cents=".00" in pattern)
        return money._replace(suffix=f" {literal}") if literal.isalpha() else money._replace(prefix=literal)
    # A comma at the end scales what is shown, and the word after it names that scale.
    if re.fullmatch(r"(?:sq\.? )?[A-Za-z°/²³]{1,10}", literal) and not pattern.endswith(","):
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
    if isinstance(cell, date) and number_format.is_month and cell.timetuple()[2:5] == (1, 0, 0):
        return f"{MONTH_NAMES[cell.month - 1].title()} {cell.year}"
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


def raised(text: str) -> str:
    """A power or a footnote mark, written as the reader of cells knows them."""
    text = text.strip().replace("∗", "*").replace("⋆", "*").replace("∘", "°")
    if re.fullmatch(r"\(?[0-9]+\)?|[-−–][0-9]+", text):
        return text.translate(_RAISED)
    return text if _STAYS.fullmatch(text) else f"[{text.replace(',', ' ').strip('()')}]"


def lowered(text: str, before: str) -> str:
    """F₁ is F1, and the 0.7 under 74.5 is a remark on it."""
    text = text.strip()
    return f" ({text})" if before[-1:].isdigit() and text and not text.startswith(("±", "(")) else text


def one_line(text: str) -> str:
    """12 above 345 is not 12 345."""
    return _SPACES.sub(" ", _BREAK_IN_FIGURES.sub("; ", text)).strip()


def is_unseen(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in _UNSEEN_TAGS or "hidden" in attributes:
        return True
    return bool(attributes) and bool(
        _UNSEEN_STYLE.search(attributes.get("style", "")) or _UNSEEN_CLASS.search(attributes.get("class", ""))
    )


def is_struck(tag: str, attributes: Mapping[str, str]) -> bool:
    return tag in ("s", "del", "strike") or (bool(attributes) and "line-through" in attributes.get("style", ""))


class Shown:
    """Takes a parser's events for one cell, caption or heading."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._scripts: list[int] = []
        self._picture = ""
        self.is_struck = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.is_struck |= is_struck(tag, attributes)
        if tag in ("sup", "sub"):
            self._scripts.append(len(self._parts))
        elif tag == "img":
            self._picture = self._picture or attributes.get("alt", "")
        elif tag in _BLOCKS:
            self._parts.append("\n")

    def data(self, text: str) -> None:
        self._parts.append(text.translate(_SOURCE_BREAKS))

    def end(self, tag: str) -> None:
        if tag in ("sup", "sub") and self._scripts:
            at = self._scripts.pop()
            text, before = "".join(self._parts[at:]), self._parts[at - 1] if at else ""
            self._parts[at:] = [raised(text) if tag == "sup" else lowered(text, before)]
        elif tag in _BLOCKS:
            self._parts.append("\n")

    @property
    def text(self) -> str:
        """A picture's description counts only where there is nothing else, as for a tick."""
        return one_line("".join(self._parts)) or one_line(self._picture)
