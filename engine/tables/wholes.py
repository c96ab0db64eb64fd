"""Rows that hold other rows, though nothing in their labels says so."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

from engine.tables.column import ABSENT, Column

# Longer tables are records, and not reports.
MOST_ROWS = 2000
_MOST_COLUMNS, _MOST_PARTS = 12, 8
# Fewer agree by chance: 2, 1, 1, 2, 1, 1.
_FEWEST_DIGITS = 6
# Shorter words in capitals are initials.
_SHOUTED = re.compile(r"[A-Z][A-Z ]{4,}")
# Sales are the sum of costs and profit, and no total of them.
_REMAINDER = re.compile(r"profit|margin|surplus|(?:net|operating) income")
_Figures = list[Decimal | None]


def _figures(columns: Sequence[Column], rows: Sequence[int]) -> list[_Figures]:
    numbers = [column for column in columns if column.type == "number"][:_MOST_COLUMNS]
    return [
        [c.amounts[code] if 0 <= code < len(c.amounts) else None for code in c.codes[list(rows)].tolist()]
        for c in numbers
    ]


def parent_rows(columns: Sequence[Column], data: Sequence[int]) -> list[int]:
    """The sums that head their groups, as in a pivot table, or that end them, as after ROLLUP."""
    figures = _figures(columns, data)
    places = list(range(len(data)))
    for order in (places, places[::-1]):
        for leading in figures:
            # The sum of everything may stand before the groups.
            for skipped in (0, 1) if _is_sum(leading, order[0], order[1:], 2) else (0,):
                if (groups := _groups(leading, order[skipped:])) and _is_no_chance(figures, groups):
                    return sorted(data[at] for at in (*order[:skipped], *(group[0] for group in groups)))
    if len(figures) < 2 or any(map(_REMAINDER.search, columns[0].words)):
        return []
    return [data[at] for at in places if _heads_some(figures, at)]


def _heads_some(figures: Sequence[_Figures], at: int) -> bool:
    """Among rows that are in no group, a sum shows only where it holds in every column, and in many digits."""
    wholes = [amounts[at] or Decimal(0) for amounts in figures]
    if not all(wholes) or _digits(set(wholes)) < _FEWEST_DIGITS:
        return False
    ends = range(at + 3, min(at + _MOST_PARTS, len(figures[0])) + 1)
    return figures[0][at + 1 : at + 2] != wholes[:1] and any(
        all(_is_sum(amounts, at, range(at + 1, end)) for amounts in figures) for end in ends
    )


def _digits(amounts: Iterable[Decimal]) -> int:
    return sum(len(amount.normalize().as_tuple().digits) for amount in amounts)


def _is_sum(amounts: _Figures, whole: int, parts: Sequence[int], times: int = 1) -> bool:
    return bool(amounts[whole]) and (amounts[whole] or 0) * times == sum(amounts[at] or 0 for at in parts)


def _groups(amounts: _Figures, order: Sequence[int]) -> list[list[int]]:
    """Each with its sum first. None unless they take up every row."""
    groups: list[list[int]] = []
    left = Decimal(0)
    for at in order:
        amount = amounts[at] or Decimal(0)
        if amount < 0 or 0 < left < amount or not (amount or groups):
            return []
        if left or not amount:
            groups[-1].append(at)
            left -= amount
        else:
            groups.append([at])
            left = amount
    return [] if left else groups


def _is_no_chance(figures: Sequence[_Figures], groups: Sequence[Sequence[int]]) -> bool:
    """A sum of one addend shows nothing, and nor does the same sum again."""
    adding = [amounts for amounts in figures if all(_is_sum(amounts, whole, parts) for whole, *parts in groups)]
    telling = [group for group in groups if any(sum(bool(amounts[at]) for at in group) > 2 for amounts in adding)]
    sums = {amounts[group[0]] or Decimal(0) for amounts in adding for group in telling}
    return len(telling) > 1 and 2 * len(telling) >= len(groups) and _digits(sums) >= _FEWEST_DIGITS


def likely_whole(columns: Sequence[Column], data: Sequence[int]) -> int | None:
    """A first or last row such as a country beside some of its regions.

    Its counts are above the sum of theirs, and its rates among theirs. A giant's are too, so it takes another sign.
    """
    names = [column.texts for column in columns[:3] if column.type == "text" and len(column.words) == len(data)]
    if not names or len(data) < 5:
        return None
    figures = _figures(columns[1:], data)  # the first is a name or a serial number
    for at in (len(data) - 1, 0):
        pairs = [(own[at], [a for a in own[:at] + own[at + 1 :] if a is not None]) for own in figures]
        compared = [(amount, others) for amount, others in pairs if amount is not None and len(others) > 3]
        above = [others for amount, others in compared if min(others) >= 0 and amount > sum(others) > 1000]
        among = sum(min(others) < amount < max(others) for amount, others in compared)
        if not above or len(above) + among < len(compared):
            continue
        is_numberless = columns[0].codes[data[at]] == ABSENT and np.sum(columns[0].codes != ABSENT) == len(data) - 1
        is_shouted = any([row for row in data if _SHOUTED.fullmatch(texts[row])] == [data[at]] for texts in names)
        is_out_of_turn = at and among and len(above) > 1 and not any(others == sorted(others) for others in above)
        if is_numberless or is_shouted or is_out_of_turn:
            return data[at]
    return None
