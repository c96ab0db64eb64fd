"""Figures as sentences put them: "sixty", "$2.4m", "two thirds", "1 hour 5 minutes", "3 May" and "Q1 2020"."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from engine.lexicon.numbers import CARDINALS, CURRENCY_SIGNS, FACTORS, MULTIPLES, PARTS, amount_of
from engine.lexicon.times import CELL_MONTHS, MONTHS, QUARTERS, SECONDS_IN
from engine.lexicon.words import Token, fold
from engine.tables.cells import DateParts, read_date, read_duration, read_number
from engine.tables.column import Style, read_as
from engine.tables.values import ARITHMETIC


def _spelt(low: int, high: int) -> str:
    return "(?:" + "|".join(word for word, n in CARDINALS.items() if low <= n <= high) + r")\b"


_SMALL = rf"(?:{_spelt(20, 90)}(?:[- ]{_spelt(1, 9)})?|{_spelt(0, 19)})"
# The last number of "between one hundred and two hundred" is not the first one's tail.
_HUNDREDS = rf"(?:(?:a|{_SMALL}) hundred\b(?: (?:and )?{_SMALL}(?![- ]hundred))?|{_SMALL})"
_SPELT = rf"(?:(?:a|{_HUNDREDS}) thousand (?:and )?(?>{_HUNDREDS})(?! thousand)|{_HUNDREDS})"
_COUNT = rf"(?:[0-9]{{1,9}}(?:,[0-9]{{3}}){{0,3}}(?:\.[0-9]{{1,9}})?|{_SPELT}|(?:half )?an?\b)(?: and a half)?"
_TIME = re.compile(rf"({_COUNT})[- ]?({'|'.join(SECONDS_IN)})(?![a-z])( and a half\b)?")
_DURATION = re.compile(rf"{_TIME.pattern}(?:,? ?(?:and )?{_TIME.pattern}){{0,2}}")
_SCALED = re.compile(rf"([-−]?)(?:[a-z]{{0,2}}[{''.join(CURRENCY_SIGNS)}] ?)?({_COUNT})[- ]?({'|'.join(FACTORS)})\b")
_FRACTION = re.compile(rf"half|(an?|{_SMALL})[- ]({'|'.join(PARTS)})s?")
_TIME_OF_DAY = re.compile(r"(1[0-2]|0?[1-9])(?:[:.]([0-5][0-9]))? ?([ap])(?:m|\.m\.?)")
_PART_OF_A_YEAR = rf"(?:({'|'.join(MONTHS)})\.?,?|q([1-4])|({'|'.join(QUARTERS)}) quarter) (?:of )?"
_PERIOD = re.compile(rf"(?:{_PART_OF_A_YEAR})?((?:1[0-9]|2[01])[0-9][0-9])")
_IN_WORDS = re.compile(_SPELT)

FigureKind = Literal["number", "scaled", "proportion", "clock", "duration", "date", "period"]
# A fraction or a multiple is an amount only before certain words: not in "the first half" or "a third goal".
_PROPORTION = re.compile(
    rf"(?<!first )(?<!second )(?<!1st )(?<!2nd )(?:{_FRACTION.pattern})(?= (?:of|as|the|our|all)\b)"
    r"|twice|(?:double|triple)(?= (?:the|that|what)\b)"
)
_PHRASES: tuple[tuple[FigureKind, re.Pattern[str]], ...] = (
    ("number", _IN_WORDS),
    ("scaled", _SCALED),
    ("proportion", _PROPORTION),
    ("duration", _DURATION),
    ("duration", _TIME_OF_DAY),
    ("period", _PERIOD),
)
_OPENINGS = frozenset((*CARDINALS, *MULTIPLES, *MONTHS, *QUARTERS, "a", "an", "half", "q1", "q2", "q3", "q4"))
_MINUSES = ("-", "−", "–")
_LONGEST_DATE = 12


class Figure(NamedTuple):
    """Tokens `start` to `end`. "Twenty five million" holds four figures, and a reader takes those that suit it."""

    kind: FigureKind
    start: int
    end: int
    # In full, and in seconds for a time. A date or a period has none.
    amount: Decimal | None = None


class Duration(NamedTuple):
    seconds: Decimal
    # The seconds in its smallest unit, to which it may have been rounded.
    step: int
    # The 90 of "90 minutes", which a column of bare numbers may hold. "1 hour 30 minutes" has none.
    figure: Decimal | None


class Period(NamedTuple):
    """A year, or a month or quarter of one."""

    year: int
    months: range = range(1, 13)

    @property
    def is_year(self) -> bool:
        return len(self.months) == 12

    @property
    def first(self) -> date:
        return date(self.year, self.months[0], 1)

    @property
    def last(self) -> date:
        return date(self.year, self.months[-1], monthrange(self.year, self.months[-1])[1])


def find_figures(text: str, tokens: Sequence[Token]) -> list[Figure]:
    """Every stretch of the tokens that reads as a figure."""
    found: list[Figure] = []
    # Folded in place, so that the tokens' places hold.
    lowered = text.lower() if text.isascii() else "".join(letter.lower()[0] for letter in text)
    for at, token in enumerate(tokens):
        is_numeral = token.text[0].isdigit()
        found += _one_token(tokens, at)
        if is_numeral or token.text in MONTHS:
            found += _dates(text, tokens, at)
        if (is_numeral or token.text in _OPENINGS) and not re.match(r"[\w.,:]", text[token.start - 1 : token.start]):
            found += _phrases(lowered, tokens, at)
    return list(dict.fromkeys(found))


def _one_token(tokens: Sequence[Token], at: int) -> Iterator[Figure]:
    """With the point and the sign that touch it, and without: the dash of "3-5" is no sign."""
    word = tokens[at].text
    kind: FigureKind = "clock" if ":" in word else "number"
    if (amount := read_duration(word) if kind == "clock" else amount_of(word)) is None:
        return
    yield Figure(kind, at, at + 1, amount)

    def mark_before(place: int) -> str:
        return tokens[place - 1].text if place and tokens[place - 1].end == tokens[place].start else ""

    start = at
    if word.isdigit() and mark_before(start) == ".":
        start, amount = start - 1, amount.scaleb(-len(word))
        yield Figure(kind, start, at + 1, amount)
    if kind == "number" and mark_before(start) in (*_MINUSES, "+"):
        yield Figure(kind, start - 1, at + 1, amount if mark_before(start) == "+" else -amount)


def _dates(text: str, tokens: Sequence[Token], start: int) -> Iterator[Figure]:
    if tokens[start].text in MONTHS:
        yield Figure("date", start, start + 1)
    for end, last in enumerate(tokens[start + 1 : start + _LONGEST_DATE], start + 2):
        if len(last.text) > 3 and last.text.isalpha() and last.text not in CELL_MONTHS:
            return
        if last.is_word and date_parts(text[tokens[start].start : last.end]):
            yield Figure("date", start, end)


def _phrases(text: str, tokens: Sequence[Token], start: int) -> Iterator[Figure]:
    for kind, pattern in _PHRASES:
        found = pattern.match(text, tokens[start].start)
        end = next((at + 1 for at in range(start, len(tokens)) if tokens[at].end == found.end()), 0) if found else 0
        if not found or not end:
            continue
        if kind == "period":
            if end > start + 1:
                yield Figure(kind, start, end)
        elif kind == "duration":
            if duration := spoken_duration(found[0]):
                yield Figure(kind, start, end, duration.seconds)
        elif (amount := spoken_amount(found[0])) is not None:
            # A dozen and a hundred are numbers, and no table counts in them.
            yield Figure("number" if found[0].endswith(("dozen", "hundred")) else kind, start, end, amount)


@lru_cache(maxsize=5_000)
def date_parts(words: str) -> DateParts | None:
    return read_date(words) or read_date(words, day_first=True)


@lru_cache(maxsize=5_000)
def written_amount(words: str) -> Decimal | None:
    """The figure as it is written: 2.4 for "$2.4m"."""
    amount = read_as("number", words.strip(), Style())
    if isinstance(amount, Decimal):
        return amount
    return spoken_amount(words) if (amount := amount_of(fold(words))) is None else amount


@lru_cache(maxsize=5_000)
def spoken_amount(words: str) -> Decimal | None:
    """In full: "$2.4m" is 2,400,000. A number in figures alone is left to the table's reader."""
    words = fold(words)
    if words in MULTIPLES:
        return Decimal(MULTIPLES[words])
    if fraction := spoken_fraction(words):
        return ARITHMETIC.divide(*fraction)
    if found := _SCALED.fullmatch(words):
        count = _count(found[2])
        return None if count is None else count * FACTORS[found[3]] * (-1 if found[1] else 1)
    return _count(words) if _IN_WORDS.fullmatch(words) else None


def spoken_fraction(words: str) -> tuple[int, int] | None:
    if not (found := _FRACTION.fullmatch(fold(words))):
        return None
    above, below = (_count(found[1]), PARTS[found[2]]) if found[1] else (1, 2)
    return (int(above), below) if above and above < below else None


@lru_cache(maxsize=5_000)
def spoken_duration(words: str) -> Duration | None:
    """A time of day is the time since midnight."""
    words = fold(words)
    if clock := _TIME_OF_DAY.fullmatch(words):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p")
        return Duration(Decimal(3600 * hour + 60 * int(clock[2] or 0)), 60, None)
    parts = _TIME.findall(words) if _DURATION.fullmatch(words) else []
    counts = [count + Decimal("0.5") * bool(half) for said, _, half in parts if (count := _count(said)) is not None]
    units = [SECONDS_IN[unit] for _, unit, _ in parts]
    if not parts or len(counts) < len(parts) or units != sorted(set(units), reverse=True):
        return None
    # Metres or millions, an ordinal, a decade, and "as" or "ah".
    if len(parts) == 1 and re.search(r"(?<![a-z])m$|^(?!1 |one ).*second$|[0-9]0s$|^an?[hms]$", words):
        return None
    seconds = sum((count * unit for count, unit in zip(counts, units, strict=True)), Decimal(0))
    return Duration(seconds, units[-1], counts[0] if len(parts) == 1 else None)


@lru_cache(maxsize=5_000)
def spoken_period(words: str) -> Period | None:
    if not (found := _PERIOD.fullmatch(fold(words))):
        return None
    month, figure, ordinal, year = found.groups()
    if month:
        return Period(int(year), range(MONTHS[month], MONTHS[month] + 1))
    quarter = int(figure or 0) or (ordinal and QUARTERS.index(ordinal) + 1)
    return Period(int(year), range(3 * quarter - 2, 3 * quarter + 1)) if quarter else Period(int(year))


def _count(words: str) -> Decimal | None:
    """Of words that match `_COUNT`."""
    whole = words.removesuffix(" and a half")
    if whole in ("a", "an", "half a", "half an"):
        count = Decimal("0.5" if whole.startswith("half") else 1)
    elif not whole[0].isdigit():
        count = Decimal(_in_words(whole))
    elif number := read_number(whole):
        count = number.amount
    else:
        return None
    return count if whole == words else count + Decimal("0.5")


def _in_words(words: str) -> int:
    thousands = rest = 0
    for word in re.split("[- ]", words):
        if word == "thousand":
            thousands, rest = 1000 * (rest or 1), 0
        else:
            rest = 100 * (rest or 1) if word == "hundred" else rest + CARDINALS.get(word, 0)
    return thousands + rest
