"""Totals that their figures give away, under any name. A label such as "All towns" only lowers the bar.

Odds are those against chance, in powers of ten.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.tables.cells import is_missing, without_footnotes
from engine.tables.column import ABSENT, Column, Floats, RowIndices, figures_of, floats, joint_codes
from engine.tables.grids.texts import Texts
from engine.tables.layout.outline import EVERYTHING, TOTAL_WORDS
from engine.tables.values import fold

Verdict = Literal["total", "perhaps total", "perhaps data"]

# Longer tables are records, and not reports.
MOST_ROWS = 2000
MOST_COLUMNS = 12
_MOST_PARTS, _DEEPEST, _LABEL_COLUMNS, _TRIAL_ROWS = 30, 8, 3, 20
_LIKELY, _SURE, _AMPLE = 2.5, 3, 5
_WHOLE = re.compile(r"(?:all|overall|career|combined)(?: \(.*\))?:?")
_TOTAL_OF = re.compile(r"totals?\b(?: for| of| in)?[-–:, ]*(.*)|(.*?)[-–:, ]*\btotals?:?")
# Sales are the sum of the costs and the profit below them, and no total of those.
_REMAINDER = re.compile(r"profit|margin|surplus|(?:net|operating) income")

_MOST_MEMBERS = 60


def step_of(amounts: Sequence[Decimal]) -> float:
    """What they are all rounded to: a power of ten, or five times one."""
    figures = [own.normalize().as_tuple() for own in amounts[:200] if own]
    last = min((int(own.exponent) for own in figures), default=0)
    return 10.0**last * (5 if figures and all(own.digits[-1] == 5 for own in figures if own.exponent == last) else 1)


class _Group(NamedTuple):
    """By places among the rows. The sum follows its parts."""

    start: int
    whole: int
    odds: float


class _Figures:
    """The rows that are still data, with running sums, so that any run of them adds up at once."""

    def __init__(self, given: Floats, steps: Floats, rows: RowIndices) -> None:
        self.given, self.steps, self.rows = given, steps, rows
        self.cells = np.where(np.isnan(given), 0, given)
        self._sums, self._addends = np.zeros((2, len(steps), len(rows) + 1)).transpose(0, 2, 1)
        self.cells.cumsum(0, out=self._sums[1:])
        (self.cells != 0).cumsum(0, out=self._addends[1:])
        # The places at which a table or a section begins or ends.
        self.edges = [0, *(np.flatnonzero(np.abs(np.diff(rows)) > 1) + 1).tolist(), len(rows)]

    def fits(self, wholes: RowIndices | int, starts: RowIndices, stops: RowIndices) -> tuple[Floats, Floats, Floats]:
        """By run and column: one in how many figures would be its sum as well (0 for no sum), the gap, the addends."""
        sizes, addends = np.abs(self.cells[wholes]), self._addends[stops] - self._addends[starts]
        gaps = np.abs(self.cells[wholes] - self._sums[stops] + self._sums[starts])
        # Rounded figures add up to their rounded total only roughly.
        slack, is_exact = self.steps * np.sqrt(addends), gaps <= self.steps / 100 + sizes * 1e-9
        adds_up = is_exact | ((gaps <= 1.01 * slack) & (gaps < sizes / 100))
        return np.where(adds_up, np.minimum(sizes / (self.steps + 2 * slack * ~is_exact), 1e6), 0), gaps, addends

    def odds(self, whole: int, start: int, stop: int, choices: Floats, telling: Floats) -> float:
        """In a column that does not add up, a rate lies among its parts, and a sum is above those not withheld."""
        own, parts = self.cells[whole], self.cells[start:stop]
        is_withheld = np.isnan(self.given[start:stop]).any(0) & (own > parts.sum(0))
        unfit = (choices == 0) & (own != 0) & parts.any(0) & ~is_withheld
        is_among = (parts.min(0) <= own) & (own <= parts.max(0))
        against = math.log10(math.comb(int((unfit | (choices > 0)).sum()), int(unfit.sum())))
        return sum(map(math.log10, {*telling.tolist()})) - against - 1.5 * int((unfit & ~is_among).sum())


def summed_rows(cells: Sequence[Texts], columns: Sequence[Column], data: Sequence[int]) -> dict[int, Verdict]:
    """Those of the `data` that are or may be sums of others. Each round sets some aside, which shows those above."""
    amounts = [own for own in columns if own.type in ("number", "duration") and any(own.amounts[:2])][:MOST_COLUMNS]
    if not amounts or not data:
        return {}
    given, steps = figures_of(amounts, ("number", "duration")), np.array([step_of(own.amounts) for own in amounts])
    rows = np.arange(data.start, data.stop) if isinstance(data, range) else np.array(data, np.intp)
    labels, found, has_groups = _suspects(cells, columns, rows), dict[int, Verdict](), False
    has_remainder = len(rows) <= MOST_ROWS and any(map(_REMAINDER.search, columns[0].words))
    for _ in range(_DEEPEST):
        if len(rows) < 3:
            break
        figures = _Figures(given if len(rows) == len(given) else given[rows], steps, rows)
        verdicts = _labelled_sums(figures, labels, columns, (data[0], data[-1]))
        if "total" not in verdicts.values():
            # A long table can have one only at an end, where it is as large as any of its column.
            is_heading = not has_remainder and (len(rows) <= MOST_ROWS or (figures.cells.argmax(0) == 0).any())
            ways = [figures, *([_Figures(figures.given[::-1], steps, rows[::-1])] if is_heading else [])]
            _, wholes, is_sure = max(map(_plain_sums, ways))
            has_groups = has_groups or is_sure
            verdicts |= dict.fromkeys(wholes, "total" if has_groups else "perhaps data")
        if not (totals := [row for row, verdict in verdicts.items() if verdict == "total"]):
            return found | verdicts
        found |= dict.fromkeys(totals, "total")
        rows = np.delete(rows, rows.searchsorted(totals))
    return found


def _plain_sums(figures: _Figures) -> tuple[float, list[int], bool]:
    """The odds, the rows that are likely the sums of runs before them, and whether that is sure."""
    chains, count = list[list[_Group]](), len(figures.rows)
    for group in _groups(figures):
        if not chains or chains[-1][-1].whole + 1 < group.start:
            chains.append([])
        chains[-1].append(group)
    groups, odds = list[_Group](), 0.0
    for chain in chains:
        # It could have begun anywhere, unless it adjoins an edge. The same sum again shows nothing.
        is_placed = chain[0].start in figures.edges or chain[-1].whole + 1 in figures.edges
        seen = {figures.cells[own.whole].tobytes() for own in groups}
        new = {key: own.odds for own in chain if (key := figures.cells[own.whole].tobytes()) not in seen}
        net = sum(new.values()) - math.log10(len(figures.edges) - 1 if is_placed else 3 * count)
        if net > 1 or not new:
            groups, odds = groups + chain, odds + max(net, 0)
    wholes, share = [own.whole for own in groups], sum(own.whole - own.start + 1 for own in groups) / count
    is_long = any(own.whole - own.start > 2 for own in groups)
    is_sure = odds >= (_SURE if is_long and (len(groups) > 1 or share == 1) else _AMPLE)
    is_likely = (odds >= _LIKELY and 3 * share >= 1) or (odds >= 2 and share == 1 and count > 3)
    if is_sure and len(groups) > 1:
        # Among such groups, a row that only repeats its neighbour is the sum of a group of one.
        taken, cells = {at for own in groups for at in range(own.start, own.whole + 1)}, figures.cells
        for at in np.flatnonzero(((cells[1:] == cells[:-1]) | np.isnan(figures.given[1:])).all(1)).tolist():
            if not {at, at + 1} & taken and cells[at + 1].any():
                wholes.append(at + 1)
                taken.add(at + 1)
    return (odds, figures.rows[wholes].tolist(), is_sure) if is_sure or is_likely else (0, [], False)


def _groups(figures: _Figures) -> Iterator[_Group]:
    """Runs whose sums stand in the next row. A long one is a whole section, and in a long table it is all of it."""
    count, edges = len(figures.rows), figures.edges
    runs = [np.array([edges[:-1], np.subtract(edges[1:], 1)]), np.array([[0], [count - 1]])]
    for size in range(2, min(_MOST_PARTS + 1, count)) if count <= MOST_ROWS else ():
        runs.append(np.arange(count - size) + np.array([[0], [size]]))
    starts, wholes = np.hstack(runs)
    choices, _, addends = figures.fits(wholes, starts, wholes)
    is_all = wholes - starts == count - 1
    tells = (addends > 1) & (choices >= np.where(is_all[:, None], 1, 3 * addends))
    is_enough = 3 * (choices > 0).sum(1) >= (figures.cells[wholes] != 0).sum(1)
    found: dict[int, list[_Group]] = {}
    for at in np.flatnonzero(tells.any(1) & is_enough).tolist():
        start, whole = int(starts[at]), int(wholes[at])
        # Round figures add up to each other far more often.
        units = np.minimum(np.abs(figures.cells[start : whole + 1]) / figures.steps, 2**53).round().astype(int)
        shared = np.gcd(np.gcd.reduce(units), 10**6)
        telling = np.maximum(choices[at] / np.where(shared < 10, 1, shared), 1)[tells[at]]
        odds = figures.odds(whole, start, whole, choices[at], telling)
        # The more parts there are, the more runs of them could have been tried.
        odds -= 0 if is_all[at] else math.log10(addends[at].max() / 3)
        # Of two parts under different headings, one is as likely to be the difference.
        if (
            odds > 1
            and (figures.cells[start].any() or start in edges)
            and (whole - start > 2 or start + 1 not in edges)
        ):
            found.setdefault(whole, []).append(_Group(start, whole, odds))
    end = 0
    for whole in sorted(found):
        if fitting := [own for own in found[whole] if own.start >= end]:
            yield max(fitting, key=lambda own: own.odds)
            end = whole + 1


def _suspects(cells: Sequence[Texts], columns: Sequence[Column], data: RowIndices) -> dict[int, str]:
    """Rows with a label that could name a total, and those that lack a label which most rows have."""
    found: dict[int, str] = {}
    for at, column in enumerate(columns[:_LABEL_COLUMNS]):
        if (at == 0 or column.type in ("text", "date")) and len(data) > len(column.rows) >= 0.5 * len(data):
            found |= {row: "" for row in data[column.codes[data] == ABSENT].tolist() if is_missing(column.texts[row])}
    for texts, column in reversed(list(zip(cells[:_LABEL_COLUMNS], columns, strict=False))):
        rows = texts.rows_with_words(TOTAL_WORDS) if column.words else []
        if rows and len(rows := np.intersect1d(rows, data).tolist()) * 2 <= len(data):
            found |= {row: without_footnotes(texts[row]) for row in rows if len(texts[row]) < 60}
    return found


def _labelled_sums(
    figures: _Figures, labels: Mapping[int, str], columns: Sequence[Column], ends: tuple[int, int]
) -> dict[int, Verdict]:
    count = len(figures.rows)
    places = np.flatnonzero(np.isin(figures.rows, list(labels))).tolist() if labels else []
    starts, stops = sorted({*figures.edges, *(at + 1 for at in places)}), sorted({*figures.edges, *places})

    def judged(at: int, is_wary: bool = False) -> Verdict | None:
        if np.isnan(figures.given[at]).all():
            return None
        before, after, row = bisect_right(starts, at), bisect_left(stops, at + 1), int(figures.rows[at])
        runs = [(start, at) for start in {0, *starts[max(0, before - _MOST_PARTS) : before]}]
        runs += [(at + 1, stop) for stop in (stops[after], count)]  # a total may also head its rows
        return _judged(figures, at, runs, labels[row], columns, is_wary, row in ends)

    # Where such labels are common and mostly no sums, the few that add up do so by chance.
    inner = [at for at in places if 0 < at < count - 1]
    trial = inner[:_TRIAL_ROWS]
    is_wary = len(trial) > 3 and sum(judged(at) == "total" for at in trial) * 2 < len(trial)
    verdicts = {at: judged(at, is_wary) for at in (trial if is_wary else inner)}
    verdicts |= {at: judged(at) for at in {0, count - 1}.intersection(places)}
    return {int(figures.rows[at]): verdict for at, verdict in verdicts.items() if verdict}


def _judged(
    figures: _Figures,
    at: int,
    runs: Sequence[tuple[int, int]],
    label: str,
    columns: Sequence[Column],
    is_wary: bool,
    is_at_end: bool,
) -> Verdict | None:
    row, sizes = int(figures.rows[at]), np.abs(figures.cells[at])
    total_of = _TOTAL_OF.fullmatch(fold(label))
    if total_of and (group := total_of[1] or total_of[2]):
        # As "North total" does, below rows that hold "North".
        if any(group in map(fold, own.texts[max(0, row - 200) : row]) for own in columns[:_LABEL_COLUMNS]):
            return "total"
    has_words = any(c.type in ("text", "date") and c.codes[row] != ABSENT and c.texts[row] != label for c in columns)
    is_plain = bool(total_of and not total_of[1]) or _WHOLE.fullmatch(fold(label)) is not None
    is_named = bool(is_plain or total_of or EVERYTHING.match(fold(label)) or not (label or has_words))
    is_a_name = label.istitle() and not is_plain  # as "All Saints" is
    bar = _AMPLE if is_wary else 0 if is_named and not is_a_name else 1 if is_named or not label else 2

    choices, gaps, addends = figures.fits(at, *np.array(runs).T)
    compared, tells = ((sizes > 0) & (addends > 0)).sum(1), (choices > 0) & ((addends > 1) | is_plain)
    for run in np.flatnonzero(tells.any(1)).tolist():
        is_complete = 2 * (choices[run] > 0).sum() >= compared[run]
        odds = sum(map(math.log10, {*choices[run, tells[run]].tolist()}))
        if odds >= (bar if is_complete else bar + 2) and (is_complete or addends[run].max() > 1):
            return "total"
    if is_wary or (has_words and fold(label) in ("total", "all")):
        return None  # beside a name, and no sum, it is a kind of thing
    is_near = (2 * ((addends > 1) & (gaps < sizes / 10)).sum(1) >= np.maximum(compared, 1)).any()
    if is_plain and (is_near or (is_at_end and not has_words and fold(label) not in ("total", "totals"))):
        return "total"  # perhaps of rates, which do not add up
    if is_near and is_named and is_at_end and (label or at):
        return "perhaps data" if is_a_name else "perhaps total"
    return None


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
