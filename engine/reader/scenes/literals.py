"""The gaps, figures and times in a sentence, whatever the table."""

import re
import typing
from calendar import day_name, monthrange
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from engine.lexicon.numbers import CARDINALS, FACTORS, MULTIPLES, amount_of, is_ordinal
from engine.lexicon.times import BEFORE_A_MONTH, MONTH_NAMES, MONTHS, QUARTERS
from engine.lexicon.words import Token
from engine.text.figures import Figure, date_parts, find_figures, spoken_fraction, spoken_period

# A `cycle` comes round again: March, the first quarter, Monday. A `span` is a decade or half a year.
Kind = typing.Literal[
    "gap", "number", "ordinal", "proportion", "multiple", "duration",
    "year", "season", "span", "quarter", "month", "day", "cycle",
]  # fmt: skip
KINDS: tuple[Kind, ...] = typing.get_args(Kind)
TIMES = KINDS[KINDS.index("year") :]

_YEAR = r"((?:1[5-9]|2[01])\d\d)"
_SMALL = rf"(\d\d?|{'|'.join(CARDINALS)})"
_ORDINAL_QUARTER = rf"({'|'.join(QUARTERS)}|1st|2nd|3rd|4th|final|last|opening)[- ]quarter"
_SEASON = re.compile(rf"(?:fy ?)?{_YEAR}(?: ?[-–—/] ?(\d{{4}}|\d\d))?")
_DECADE = re.compile(r"((?:1[5-9]|2[01])\d0)['’]?s")
_YEAR_FIRST = re.compile(rf"{_YEAR}[ -]?(?:q([1-4])|-(0[1-9]|1[0-2])(?![-\d]))")
_HALF_YEAR = re.compile(rf"(first|second) half of {_YEAR}")
_CYCLE = re.compile(rf"q([1-4])|{_ORDINAL_QUARTER}s?|({'|'.join(day_name).lower()})s?")
_FRACTION = re.compile(r"half|[a-z]+[- ][a-z]+")
_ONE_IN = re.compile(rf"{_SMALL} (?:in|out of) (?:every )?(\d\d?\d?|{'|'.join(CARDINALS)})")
_MULTIPLE = re.compile(rf"twice|thrice|(doubl|tripl|trebl|quadrupl|halv)(?:e[ds]?|ing)|{_SMALL}[- ]?fold")
_VERBS = {"doubl": "2", "tripl": "3", "trebl": "3", "quadrupl": "4", "halv": "0.5"}
_DENYING = frozenset(("not", "t", "never", "nor", "without"))
_PER_CENT = re.compile(r" ?(?:%|per ?cent|pct\b|pc\b)", re.IGNORECASE)
_DIGITS = re.compile(r"[0-9][0-9,]*(?:\.([0-9]+))?|\.([0-9]+)")


class Literal(NamedTuple):
    """Tokens `start` to `end`."""

    kind: Kind
    start: int
    end: int
    text: str
    amount: Decimal | None = None
    # One in the last digit that was written.
    step: Decimal = Decimal(1)
    is_percentage: bool = False
    # The days that a time covers. A cycle has a name, and a day without its year has neither.
    days: tuple[date, date] | None = None
    name: str = ""

    @property
    def is_share(self) -> bool:
        return self.is_percentage or self.kind == "proportion"

    @property
    def scales(self) -> list[int]:
        """Those that a table might count in, and still have this figure's last digit."""
        return [own for own in (1, 10**3, 10**6, 10**9) if own == 1 or own < 1000 * self.step]


def literals_in(text: str, tokens: Sequence[Token]) -> list[Literal]:
    """The longest that can be read, in sentence order."""
    found = [
        Literal("gap", at, at + 1, own.text, is_percentage=bool(_PER_CENT.match(text, own.end)))
        for at, own in enumerate(tokens)
        if own.is_slot
    ]
    found += [*_patterns(text, tokens), *_zeros(tokens)]
    found += filter(None, (_figure(own, text, tokens) for own in find_figures(text, tokens)))
    taken: set[int] = set()
    kept = []
    for own in sorted(found, key=lambda own: own.start - own.end):
        if taken.isdisjoint(range(own.start, own.end)):
            taken.update(range(own.start, own.end))
            kept.append(own)
    kept.sort(key=lambda own: own.start)
    return [*(_with_year_of(*pair, tokens) for pair in pairwise(kept)), *kept[-1:]]


def _zeros(tokens: Sequence[Token]) -> Iterator[Literal]:
    """Those of "no medals" and "did not win any"."""
    for at, own in enumerate(tokens):
        is_denied = own.text == "any" and any(one.text in _DENYING for one in tokens[:at])
        if own.text in ("no", "none") or is_denied:
            yield Literal("number", at, at + 1, own.text, Decimal(0))


def _with_year_of(first: Literal, second: Literal, tokens: Sequence[Token]) -> Literal:
    """In "between February and August 2010", both are of 2010."""
    is_paired = [own.text for own in tokens[first.end : second.start]] in (["and"], ["to"], ["through"], ["-"], ["–"])
    if not (is_paired and first.name.lower() in MONTHS and second.kind == "month" and second.days):
        return first
    month, later = MONTHS[first.name.lower()], second.days[0]
    return first._replace(kind="month", name="", days=_months(later.year - (month > later.month), month, 1))


def _months(year: int, first: int, count: int) -> tuple[date, date]:
    last = first + count - 1
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def _patterns(text: str, tokens: Sequence[Token]) -> Iterator[Literal]:
    lowered = "".join(letter.lower()[0] for letter in text)
    ends = {token.end: at + 1 for at, token in enumerate(tokens)}
    for start, token in enumerate(tokens):
        for pattern in (_SEASON, _DECADE, _YEAR_FIRST, _HALF_YEAR, _CYCLE, _FRACTION, _ONE_IN, _MULTIPLE):
            if (found := pattern.match(lowered, token.start)) and found.end() in ends:
                blank = Literal("number", start, ends[found.end()], text[found.start() : found.end()])
                if own := _matched(blank, found):
                    yield own
        if token.text in ("half", "fy") or (token.text[0].isdigit() and len(token.text) == 4):
            # A longer match of the same pattern may have been no season, as in "2010-2015".
            for pattern in (_SEASON, _FRACTION):
                if found := pattern.fullmatch(token.text):
                    yield from filter(None, [_matched(Literal("number", start, start + 1, token.text), found)])


def _matched(own: Literal, found: re.Match[str]) -> Literal | None:
    pattern, groups = found.re, found.groups()
    if pattern is _SEASON:
        year = int(groups[0])
        if groups[1] is None:
            return own._replace(kind="year", amount=Decimal(year), days=_months(year, 1, 12))
        return own._replace(kind="season", days=_months(year, 1, 12)) if (int(groups[1]) - year) % 100 == 1 else None
    if pattern is _DECADE:
        return own._replace(kind="span", days=(date(int(groups[0]), 1, 1), date(int(groups[0]) + 9, 12, 31)))
    if pattern is _YEAR_FIRST:
        if groups[1]:
            return own._replace(kind="quarter", days=_months(int(groups[0]), 3 * int(groups[1]) - 2, 3))
        return own._replace(kind="month", days=_months(int(groups[0]), int(groups[2]), 1))
    if pattern is _HALF_YEAR:
        return own._replace(kind="span", days=_months(int(groups[1]), 1 if groups[0] == "first" else 7, 6))
    if pattern is _CYCLE:
        quarter = groups[0] or (groups[1] and (amount_of(groups[1]) or (1 if groups[1] == "opening" else 4)))
        return own._replace(kind="cycle", name=f"Q{quarter}" if quarter else groups[2].title())
    if pattern is _MULTIPLE:
        times = amount_of(groups[1]) if groups[1] else Decimal(_VERBS.get(groups[0]) or MULTIPLES[found[0]])
        return own._replace(kind="multiple", amount=times)
    parts = spoken_fraction(found[0]) if pattern is _FRACTION else tuple(map(amount_of, groups))
    if not parts or not parts[0] or not parts[1] or parts[0] >= parts[1]:
        return None
    # "3 out of 14" counts, and claims no share.
    if pattern is _ONE_IN and "out of" in found[0] and "every" not in found[0] and found[0][0].isdigit():
        return None
    return own._replace(kind="proportion", amount=Decimal(parts[0]) / parts[1])


def _figure(figure: Figure, text: str, tokens: Sequence[Token]) -> Literal | None:
    first, last = tokens[figure.start], tokens[figure.end - 1]
    own = Literal("number", figure.start, figure.end, text[first.start : last.end], figure.amount)
    if figure.kind == "period":
        period = spoken_period(own.text)
        kind: Kind = "month" if period and len(period.months) == 1 else "quarter"
        return period and own._replace(kind=kind, days=(period.first, period.last))
    if figure.kind == "date":
        return _date(own, tokens)
    if figure.kind in ("clock", "duration"):
        # "90 minutes" is left as 90, since a column may count minutes.
        is_plain = figure.kind == "duration" and len(re.findall(r"[^\W\d]+", own.text)) == 1
        return None if is_plain or own.text[0].isalpha() else own._replace(kind="duration")
    # "Per 100,000" is a unit.
    if (
        figure.kind == "proportion"
        or figure.amount is None
        or (figure.start and tokens[figure.start - 1].text == "per")
    ):
        return None
    if not first.is_word and text[first.start - 1 : first.start] not in ("", " ", "("):
        return None  # the mark belongs to what stands before it
    if figure.end == figure.start + 1 and is_ordinal(first.text):
        return own._replace(kind="ordinal")
    digits = _DIGITS.search(own.text)
    step = Decimal(1).scaleb(-len((digits[1] or digits[2] or "") if digits else ""))
    step *= FACTORS.get(last.text, 1) if figure.kind == "scaled" else 1
    return own._replace(step=step, is_percentage=bool(_PER_CENT.match(text, last.end)))


def _date(own: Literal, tokens: Sequence[Token]) -> Literal | None:
    if own.end == own.start + 1:
        word, before = tokens[own.start].text, tokens[own.start - 1].text if own.start else ""
        # "May" and "march" are verbs too, and "Jan" is a name.
        if before not in BEFORE_A_MONTH and not (own.text[0].isupper() and word in MONTH_NAMES):
            return None
        return own._replace(kind="cycle", name=MONTH_NAMES[MONTHS[word] - 1].title())
    parts = date_parts(own.text)
    if not parts or not parts.day or re.fullmatch(r"\d+ ?[-–.] ?\d+", own.text):
        return None
    try:
        day = date(parts.year, parts.month, parts.day) if parts.year else None
    except ValueError:
        return None
    return own._replace(kind="day", days=(day, day) if day else None)
