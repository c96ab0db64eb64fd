"""Rows that hold other rows, as their indents or their figures show."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.lexicon.countries import countries
from engine.lexicon.words import fold
from engine.tables.column import ABSENT, Column, joint_codes

Floats = NDArray[np.float64]
# Longer tables are records, and not reports.
MOST_ROWS = 2000
_MOST_COLUMNS, _MOST_PARTS, _MOST_MEMBERS = 12, 30, 60
# The odds against chance, in powers of ten, at which sums are believed, and at which they are a doubt.
_SURE, _LIKELY = 3.2, 2.5
# Shorter words in capitals are initials.
_SHOUTED = re.compile(r"[A-Z][A-Z ]{4,}")
# Sales are the sum of costs and profit, and no total of them.
_REMAINDER = re.compile(r"profit|margin|surplus|(?:net|operating) income")
EVERYTHING = re.compile(r"(?:all|both|overall)\b(?!-| other| but| remaining)|totals?\b|.*\btotal$")
REGIONS = re.compile(
    r"\b(?:provinc|territor|jurisdiction|states?\b|region|cit(?:y|ies)|metropolitan|count(?:y|ies)|geograph)"
)
_Figures = list[Decimal | None]


class _Group(NamedTuple):
    """By places among the rows. The sum follows its parts."""

    start: int
    whole: int
    odds: float


def _figures(columns: Sequence[Column], rows: Sequence[int]) -> list[_Figures]:
    numbers = [column for column in columns if column.type == "number"][:_MOST_COLUMNS]
    return [
        [c.amounts[code] if 0 <= code < len(c.amounts) else None for code in c.codes[list(rows)].tolist()]
        for c in numbers
    ]


def _floats(column: Column) -> Floats:
    """Words and ABSENT, which is -1, both land on NaN."""
    return np.append(np.asarray(column.amounts, float), [np.nan] * (len(column.words) + 1))[column.codes]


def _step(amounts: Sequence[Decimal | None]) -> float:
    """The unit of the last digit that any of them uses."""
    return 10.0 ** min((int(own.normalize().as_tuple().exponent) for own in amounts[:200] if own), default=0)


def outlined_summaries(
    columns: Sequence[Column], parents: Mapping[int, Sequence[int]], of_which: Sequence[int]
) -> set[int]:
    """Of a parent and the rows under it, the side that is no data.

    That is the parent, unless the rows are only some of it: the table would then lose the rest of it.
    """
    wholes, details = set[int](), set(of_which)
    above = {row: parent for parent, rows in parents.items() for row in rows}
    rows = range(len(columns[0].codes))
    figures = _figures(columns, rows)
    tops = [row for row in rows if row not in above and any(amounts[row] is not None for amounts in figures)]
    for parent, parts in sorted(parents.items()):
        has_peers = len(parents[above[parent]] if parent in above else tops) > 1
        compared = [(own[parent] or 0, [own[row] for row in parts]) for own in figures if own[parent]]
        falls_short = bool(compared) and all(
            None not in amounts and 0 <= sum(filter(None, amounts)) < whole * Decimal("0.95")
            for whole, amounts in compared
        )
        is_alone = len(parts) == 1 and any(amounts != [whole] for whole, amounts in compared)
        if parent in details or details.issuperset(parts) or (has_peers and (falls_short or is_alone)):
            details.update(parts)
        else:
            wholes.add(parent)
    return wholes | details


def placed_wholes(columns: Sequence[Column], data: Sequence[int], groups: Sequence[str]) -> list[int]:
    """Wholes that their place gives away, though no rates add up to them. `groups` has each row's outermost heading.

    One is the only row that stands outside the headings. Another is a country, at an end of a list of its regions.
    """
    labels, found = columns[0].texts, []
    alone = [row for row in data if groups and groups[row] == labels[row]]
    if len(alone) == 1 and alone[0] in (data[0], data[-1]) and _may_hold(columns, alone[0], data):
        found, data = alone, [row for row in data if row not in alone]
    named = [word for word in columns[0].words if word in countries()] if REGIONS.search(fold(columns[0].name)) else []
    for _, run in groupby(data, lambda row: groups[row] if groups else "") if len(named) == 1 else ():
        rows = list(run)
        ends = [row for row in (rows[0], rows[-1]) if fold(labels[row]) == named[0] and len(rows) > 3]
        found += [row for row in ends if _may_hold(columns, row, rows)]
    return found


def _may_hold(columns: Sequence[Column], row: int, rows: Sequence[int]) -> bool:
    """A whole is never below all its parts."""
    at = rows.index(row)
    pairs = [(own[at], [a for a in own[:at] + own[at + 1 :] if a is not None]) for own in _figures(columns, rows)]
    fits = [amount >= min(others) for amount, others in pairs if amount is not None and others[1:]]
    return bool(fits) and sum(fits) >= 0.9 * len(fits)


def parent_rows(columns: Sequence[Column], data: Sequence[int]) -> tuple[list[int], list[int]]:
    """The sums that head or end their groups under any name, and the rows that are perhaps such sums."""
    figures = [own for own in _figures(columns, data) if any(own)]
    if not figures or len(data) < 4 or any(map(_REMAINDER.search, columns[0].words)):
        return [], []
    cells = np.array([[float(amount or 0) for amount in own] for own in figures]).T
    steps = np.array([_step(own) for own in figures])
    best: tuple[float, list[_Group], range] = (0, [], range(0))
    for order in (range(len(data)), range(len(data) - 1, -1, -1)):
        groups = list(_groups(cells[list(order)], steps))
        # A group could have begun anywhere, unless it adjoins another or an end. The same sum again shows nothing.
        gaps = sum(after.start > before.whole + 1 for before, after in pairwise(groups))
        gaps += bool(groups) and groups[0].start > 0 and groups[-1].whole < len(data) - 1
        odds = sum({tuple(cells[order[own.whole]]): own.odds for own in groups}.values()) - gaps * math.log10(
            3 * len(data)
        )
        best = max(best, (odds, groups, order), key=lambda own: own[0])
    odds, groups, order = best
    wholes = [data[order[own.whole]] for own in groups]
    is_ample = odds >= 5 or (len(groups) > 1 and any(own.whole - own.start > 2 for own in groups))
    if odds < _SURE or not is_ample:
        is_much = sum(own.whole - own.start + 1 for own in groups) * 3 >= len(data)
        return [], sorted(wholes) if odds >= _LIKELY and is_much else []
    # Among such groups, a row that only repeats its neighbour is the sum of a group of one.
    taken = {at for own in groups for at in range(own.start, own.whole + 1)}
    for at in range(1, len(data) if len(groups) > 1 else 0):
        if not {at - 1, at} & taken and cells[order[at]].any() and (cells[order[at]] == cells[order[at - 1]]).all():
            wholes.append(data[order[at]])
            taken.add(at)
    sure, likely = parent_rows(columns, [row for row in data if row not in wholes])
    return sorted({*wholes, *sure, *likely}), []


def _groups(cells: Floats, steps: Floats) -> Iterator[_Group]:
    """Runs of rows whose sums stand in the next row. In a column that does not add up, that row lies among them."""
    running = np.vstack([np.zeros_like(cells[:1]), cells.cumsum(0)])
    addends = np.vstack([np.zeros_like(cells[:1]), (cells != 0).cumsum(0)])
    found: dict[int, list[_Group]] = {}
    for size in range(2, min(_MOST_PARTS, len(cells) - 1) + 1):
        own, counts = cells[size:], addends[size:-1] - addends[: -size - 1]
        gaps = np.abs(own - (running[size:-1] - running[: -size - 1]))
        is_exact = gaps < steps / 100
        # Rounded figures add up to their rounded total only roughly.
        adds_up = is_exact | ((gaps <= 1.01 * steps * np.sqrt(counts)) & (gaps < np.abs(own) / 300))
        # A sum is hit by chance about as often as one of its parts is.
        choices = np.abs(own) / np.maximum(counts, 1) / steps / np.where(is_exact, 1, 2 * np.sqrt(size))
        tells = adds_up & (counts > 1) & (choices >= 3)
        for start in np.flatnonzero(tells.any(1) & (3 * adds_up.sum(1) >= cells.shape[1])).tolist():
            parts, others = cells[start : start + size], ~adds_up[start]
            is_among = (parts.min(0) <= own[start]) & (own[start] <= parts.max(0))
            if parts[0].any() and (is_among | (own[start] == 0))[others].all():
                odds = sum(math.log10(3 * count) for count in {*choices[start, tells[start]].tolist()})
                odds -= math.log10(math.comb(cells.shape[1], int(others.sum())))
                found.setdefault(start + size, []).append(_Group(start, start + size, odds))
    end = 0
    for whole in sorted(found):
        if fitting := [own for own in found[whole] if own.start >= end and own.odds > 1]:
            yield max(fitting, key=lambda own: own.odds)
            end = whole + 1


def crossed_rows(columns: Sequence[Column], data: Sequence[int]) -> list[int]:
    """The rows of a category that stands for all the others in its column, as "Both sexes" does at each age."""
    last = max((at for at, column in enumerate(columns) if column.type == "text"), default=-1)
    measures = [c for at, c in enumerate(columns) if c.type == "number" and c.amounts and not _holds_years(c)]
    # Figures before the labels are codes, unless there are no others.
    measures = [c for c in measures if columns.index(c) > last] or measures
    keys = [
        c
        for c in columns
        if c.type == "date" or _holds_years(c) or (c.type == "text" and len(c.rows) >= 0.9 * len(data))
    ]
    found: set[int] = set()
    for column in keys if measures else ():
        if column.type != "text" or not 3 <= len(column.words) <= MOST_ROWS:
            continue
        hinted = [code for code, word in enumerate(column.words) if EVERYTHING.match(word)]
        if hinted or (len(data) <= MOST_ROWS and len(keys) > 1 and len(column.words) <= _MOST_MEMBERS):
            rows = np.array(data)[column.codes[data] != ABSENT]
            # A category's code or note tells no more than the category.
            others = [c for c in keys if c is not column and (c.outline or not _goes_with(c, column, rows))]
            groups = np.unique(joint_codes(others)[rows], return_inverse=True)[1] if others else np.zeros_like(rows)
            for code in _whole_members(column, rows, groups, measures[:_MOST_COLUMNS], hinted):
                found.update(rows[column.codes[rows] == code].tolist())
    return sorted(found)


def _holds_years(column: Column) -> bool:
    is_plain = (
        column.type == "number" and bool(column.amounts) and 1500 <= column.amounts[0] <= column.amounts[-1] <= 2100
    )
    return is_plain and column.texts[int(column.rows[0])].isdigit()


def _goes_with(other: Column, column: Column, rows: NDArray[np.intp]) -> bool:
    return len(np.unique(joint_codes([other, column])[rows])) == len(np.unique(other.codes[rows])) == len(column.words)


def _whole_members(
    column: Column, rows: NDArray[np.intp], groups: NDArray[np.intp], measures: Sequence[Column], hinted: Sequence[int]
) -> Iterator[int]:
    """`groups` numbers the rows that are alike in their other labels."""
    codes, size = column.codes[rows], len(column.words)
    if len(np.unique(groups * size + codes)) < 0.9 * len(rows):
        return  # these are records, and no grid
    compared, added, among, above, odds = np.zeros((5, size))
    for measure in measures:
        known = ~np.isnan(amounts := _floats(measure)[rows])
        amounts, own, group = amounts[known], codes[known], groups[known]
        peers, rest = np.bincount(group)[group] - 1, np.bincount(group, amounts)[group] - amounts
        lowest, highest = np.full(len(rows), np.inf), np.full(len(rows), -np.inf)
        np.minimum.at(lowest, group, amounts)
        np.maximum.at(highest, group, amounts)
        counts = (peers > 1) & (lowest[group] < highest[group])
        step = _step(measure.amounts)
        # Offices round each count to 5.
        is_sum = counts & (np.abs(amounts - rest) <= np.minimum(5 * step * np.sqrt(peers), np.abs(amounts) / 100))
        is_above = counts & (amounts == highest[group]) & ((amounts >= 0.9 * rest) | bool(column.outline))
        is_among = counts & (lowest[group] < amounts) & (amounts < highest[group])
        chances = np.log10(np.clip(np.abs(amounts) / (2 * np.abs(amounts - rest) + step), 1, None))
        for tally, weights in ((compared, counts), (added, is_sum), (among, is_among), (above, is_above)):
            tally += np.bincount(own, weights, size)
        sums = np.unique(np.stack([own, amounts, chances])[:, is_sum], axis=1)
        odds += np.bincount(sums[0].astype(int), sums[2], size)
    recurs = np.bincount(codes, minlength=size) > 1
    yield from np.flatnonzero(
        recurs & (added >= 0.8 * compared - among) & (3 * added >= compared) & (odds >= 5)
    ).tolist()
    for code in hinted:
        first = int(np.argmax(codes == code))
        members = np.flatnonzero(groups == groups[first])
        label = column.texts[int(rows[first])]
        # Capitals make a name of it, as in "All Saints". "Total cost" may be one measure among several.
        is_name = label.istitle() and " " in label
        is_sole = np.isin(codes[members], hinted).sum() == 1 and (recurs[code] or first in (members[0], members[-1]))
        is_plain = label.lower() in ("both", "all", "total")
        fitting = added[code] if is_name or (is_plain and not recurs[code]) else among[code] + above[code]
        if not recurs[code] and is_name:
            continue
        if not recurs[code] and "total" in label.lower():
            fitting = min(fitting, among[code] + added[code])  # whether it is near enough to a sum is judged elsewhere
        if is_sole and compared[code] and fitting >= 0.8 * compared[code] and (label.lower() != "both" or added[code]):
            yield code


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
