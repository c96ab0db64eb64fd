"""A dimension that is spread over the headers: 2007 … 2014, or beer_servings and wine_servings."""

import re
from itertools import groupby
from typing import NamedTuple

from engine.lexicon.words import STOP_WORDS, words_of
from engine.tables.derived.periods import read_period
from engine.tables.derived.stacking import header_parts
from engine.tables.table import Table, per_table

_PERIOD = re.compile(
    r"(?:(?<![a-z])q[1-4][ _-]?)?(?<!\d)(?:1[5-9]|2[01])\d\d(?: ?[-–—/] ?\d{2,4})?(?!\d|s\b)(?:[ _-]?q[1-4])?", re.I
)
_KIND_OF_YEAR = re.compile(r"(?i)[fc]y|(?:fiscal|financial|calendar)?[ _]?(?:year)?|\d{4}")
_SEVERAL_YEARS = re.compile(r"(\d{4}) ?[-–—/] ?(\d{2,4})")


class Spread(NamedTuple):
    positions: range
    # What the headers share, and what each has of its own.
    shared: str
    parts: list[str]
    is_dated: bool


@per_table
def spreads(table: Table) -> list[Spread]:
    if (chosen := table.chosen.spread) is not None:
        return [_spread(table, range(table.position(chosen[0]), table.position(chosen[1]) + 1))] if chosen else []
    found: list[Spread] = []
    for pattern in (_without_period, _last_word, _first_word):
        taken = {at for spread in found for at in spread.positions}
        keys = [
            None if at in taken or column.type not in ("number", "duration") else (pattern(column.name), column.type)
            for at, column in enumerate(table.columns)
        ]
        for key, run in groupby(range(len(keys)), keys.__getitem__):
            if key and key[0] and len(own := list(run)) > 1:
                found.append(_spread(table, range(own[0], own[-1] + 1)))
    return found


def _spread(table: Table, positions: range) -> Spread:
    shared, parts = header_parts([table.columns[at].name for at in positions])
    periods = [_is_one_period(part) and read_period(part) for part in parts]
    # Changes "from 2009 to 2019" and "from 2018 to 2019" are no series, and the 1990s are no year.
    is_plain = (shared.isdigit() or not _PERIOD.search(shared)) and not re.match(r"s\b", shared)
    # Nor are 1500 m and 2000 m, after 500 m.
    before, first = (re.split(r"\d+", table.columns[at].name) for at in (positions[0] - 1, positions[0]))
    is_plain = is_plain and not (positions[0] and before == first and any(first))
    shared = "" if is_plain and _KIND_OF_YEAR.fullmatch(shared) else shared
    return Spread(
        positions, shared, parts, is_plain and all(periods) and len({own[0] for own in periods if own}) == len(parts)
    )


def _is_one_period(part: str) -> bool:
    """Columns 1, 2 and 3 are no months, and 1990–2003 cannot be set against 2004–2014."""
    years = _SEVERAL_YEARS.fullmatch(part)
    return not (part.isdigit() and len(part) < 4) and (not years or (int(years[2]) - int(years[1])) % 100 == 1)


def _without_period(name: str) -> str:
    if _is_one_period(name) and read_period(name):
        return "*"
    return _PERIOD.sub("*", name) if (found := _PERIOD.search(name)) and _is_one_period(found[0]) else ""


def _last_word(name: str) -> str:
    return _shared_word(words_of(re.sub(r"\(.*\)", "", name)), -1)


def _first_word(name: str) -> str:
    return _shared_word(words_of(name), 0)


def _shared_word(words: list[str], at: int) -> str:
    return words[at] if len(words) > 1 and words[at].isalpha() and words[at] not in (*STOP_WORDS, "column") else ""
