"""Rows under any name that are the sums of groups: of a run of rows, or of the other categories in a grid."""

import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.tables.column import ABSENT, Column, Floats, figures_of, floats, joint_codes
from engine.tables.layout.worded_rows import EVERYTHING

# Longer tables are records, and not reports.
MOST_ROWS = 2000
_MOST_COLUMNS, _MOST_PARTS, _MOST_MEMBERS = 12, 30, 60
# The odds against chance, in powers of ten, at which sums are believed, and at which they are a doubt.
_SURE, _LIKELY = 3.2, 2.5
# Sales are the sum of costs and profit, and no total of them.
_REMAINDER = re.compile(r"profit|margin|surplus|(?:net|operating) income")


class _Group(NamedTuple):
    """By places among the rows. The sum follows its parts."""

    start: int
    whole: int
    odds: float


def _step(amounts: Sequence[Decimal]) -> float:
    """The unit of the last digit that any of them uses."""
    return 10.0 ** min((int(own.normalize().as_tuple().exponent) for own in amounts[:200] if own), default=0)


def parent_rows(columns: Sequence[Column], data: Sequence[int]) -> tuple[list[int], list[int]]:
    """The sums that head or end their groups under any name, and the rows that are perhaps such sums."""
    numbers = [column for column in columns if column.type == "number" and any(column.amounts)][:_MOST_COLUMNS]
    if not numbers or len(data) < 4 or any(map(_REMAINDER.search, columns[0].words)):
        return [], []
    cells = np.nan_to_num(figures_of(numbers))[list(data)]
    steps = np.array([_step(column.amounts) for column in numbers])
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
        share = sum(own.whole - own.start + 1 for own in groups) / len(data)
        is_likely = (odds >= _LIKELY and 3 * share >= 1) or (odds >= 2 and share == 1 and len(groups) > 1)
        return [], sorted(wholes) if is_likely else []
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
        known = ~np.isnan(amounts := floats(measure)[rows])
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
    for code in (code for code in hinted if recurs[code] and compared[code]):
        first = int(np.argmax(codes == code))
        label = column.texts[int(rows[first])]
        # Capitals make a name of it, as in "All Saints". "Total cost" may be one measure among several.
        fitting = added[code] if label.istitle() and " " in label else among[code] + above[code]
        is_sole = np.isin(codes[groups == groups[first]], hinted).sum() == 1
        if is_sole and fitting >= 0.8 * compared[code] and (label.lower() != "both" or added[code]):
            yield code
