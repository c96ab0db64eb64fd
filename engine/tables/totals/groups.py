"""Categories that stand for all the others in a grid."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.tables.column import ABSENT, Column, floats, joint_codes
from engine.tables.layout.worded_rows import EVERYTHING
from engine.tables.totals.sums import MOST_COLUMNS, MOST_ROWS, step_of

_MOST_MEMBERS = 60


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
            for code in _whole_members(column, rows, groups, measures[:MOST_COLUMNS], hinted):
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
        step = step_of(measure.amounts)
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
