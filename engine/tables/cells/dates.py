"""Dates and durations as people write them in cells."""

import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from engine.lexicon.times import CELL_MONTHS, MONTHS
from engine.tables.cells.numbers import without_footnotes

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
_REMARK = re.compile(r" ?\((?:aged? \d+|\d{4}-\d\d-\d\d)\)")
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


def read_date(text: str, day_first: bool = False) -> DateParts | None:
    if len(text) > 50:
        return None
    if _ISO.fullmatch(text):  # the commonest form, at a fraction of the cost
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            seconds = Decimal(moment.hour * 3600 + moment.minute * 60 + moment.second)
            return DateParts(moment.year, moment.month, moment.day, seconds)
    text = _REMARK.sub("", _WEEKDAY.sub("", " ".join(without_footnotes(text).lower().split())))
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
