"""Totals that their figures give away: "North total" and an unlabelled sum are totals, and "Total Recall" is not."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.tables.cells.numbers import without_footnotes
from engine.tables.cells.shapes import is_missing
from engine.tables.column import ABSENT, Column, Floats, RowIndices, figures_of
from engine.tables.grids.texts import Texts
from engine.tables.layout.worded_rows import EVERYTHING, TOTAL_WORDS
from engine.tables.values import fold

Verdict = Literal["data", "total", "perhaps data", "perhaps total"]

_WHOLE = re.compile(r"(?:All|all|[Oo]verall|OVERALL|[Cc]areer|CAREER|[Cc]ombined)(?: \(.*\))?:?")
_TOTAL_OF = re.compile(r"totals?\b(?: for| of| in)?[-–:, ]*(.*)|(.*?)[-–:, ]*\btotals?:?")
_LABEL_COLUMNS = 3
# A total may span several sections, each with its own subtotal.
_SECTIONS_SPANNED = 30
_LONGEST_GROUP = 200
_TRIAL_ROWS = 20
_PLAIN_SUMS = 6


@dataclass(frozen=True)
class _Fit:
    """How well a row's figures are the sums of a block of rows."""

    columns: int = 0
    # The significant digits that agree, which measures how unlikely a coincidence is.
    digits: int = 0
    addends: int = 0
    is_complete: bool = False
    # Whether the sums are so small that they often agree by chance.
    is_slight: bool = False
    is_near: bool = False
    is_mean: bool = False


def summed_rows(cells: Sequence[Texts], columns: Sequence[Column], known: Sequence[int]) -> tuple[list[int], list[int]]:
    """The totals besides the `known` summary rows, and the rows for which that is a guess, either way."""
    amounts = [column for column in columns if column.type in ("number", "duration")]
    is_data = np.ones(len(cells[0]), bool)
    is_data[list(known)] = False
    data = np.flatnonzero(is_data)
    if not amounts or len(data) < 3:
        return [], []
    figures = _Figures(amounts)
    hinted, blank = _hinted(cells, columns, is_data), _unlabelled(columns, data)
    stops = sorted({*known, *hinted, *blank, len(columns[0].texts)})
    edges = (int(data[0]), int(data[-1]))

    def judged(suspects: Sequence[int]) -> dict[int, tuple[Verdict, _Fit]]:
        found: dict[int, tuple[Verdict, _Fit]] = {}
        totals: list[int] = []
        starts, known_rows = [0], set(known)
        for row in sorted({*suspects, *known}):
            if row not in known_rows and figures.present[row].any():
                blocks = [(start, row) for start in (*reversed(starts[-_SECTIONS_SPANNED:]), 0)]
                if row in hinted or row == edges[0]:  # a total may also head its rows
                    blocks[1:1] = [(row + 1, stops[bisect_right(stops, row)]), (row + 1, stops[-1])]
                if row in hinted and (start := _group_start(cells[0], row)) < row - 1:
                    blocks.insert(0, (start, row))
                fit = figures.best_fit(row, blocks, totals)
                if row in hinted:
                    found[row] = _judge_hinted(hinted[row], fit, row in edges, columns, row), fit
                else:
                    found[row] = _judge_plain(fit, blank.get(row), row == edges[1], row == edges[0]), fit
                if found[row][0].endswith("total"):
                    totals.append(row)
            if row in known_rows or row in hinted or totals[-1:] == [row]:
                starts.append(row + 1)
        return found

    # Where blank or "All" labels are common and mostly no sums, the few that add up do so by chance.
    inner = sorted({*hinted, *blank} - {*edges})
    trial = judged(inner[:_TRIAL_ROWS])
    if len(trial) > 3 and sum(verdict == "total" for verdict, _ in trial.values()) * 2 < len(trial):
        inner = [
            row for row, (_, fit) in trial.items() if fit.digits > 5 or _names_group(hinted.get(row, ""), columns, row)
        ]
    verdicts = {row: verdict for row, (verdict, _) in judged([*inner, *edges]).items()}
    sums = [row for row, verdict in verdicts.items() if verdict.endswith("total")]
    guesses = [row for row, verdict in verdicts.items() if verdict.startswith("perhaps")]
    return (sums, guesses) if len(sums) * 2 <= len(data) else ([], [])


def _group_start(labels: Texts, row: int) -> int:
    """Of the run of rows that have this row's first cell."""
    above = labels[max(0, row - _LONGEST_GROUP) : row]
    return row - len(list(takewhile(labels[row].__eq__, reversed(above)))) if labels[row] else row


class _Figures:
    """Running sums, so that any block of rows adds up at once."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns, self._asked = columns, 0
        cells = figures_of(columns, ("number", "duration"))
        self.present = ~np.isnan(cells)
        cells[~self.present] = 0
        self._cells: Floats = cells

    @cached_property
    def _running(self) -> tuple[Floats, Floats]:
        start = np.zeros(len(self._columns))
        return np.vstack([start, self._cells.cumsum(0)]), np.vstack([start, (self._cells != 0).cumsum(0)])

    def _added(self, start: int, stop: int) -> tuple[Floats, Floats]:
        """Each column's sum and count of addends. Most tables are asked only about their first and last rows."""
        self._asked += 1
        if self._asked <= _PLAIN_SUMS:
            block = self._cells[start:stop]
            return block.sum(0), np.array([np.count_nonzero(column) for column in block.T], float)
        sums, counts = self._running
        return sums[stop] - sums[start], counts[stop] - counts[start]

    def best_fit(self, row: int, blocks: Sequence[tuple[int, int]], totals: Sequence[int]) -> _Fit:
        """`blocks` come likeliest first, and the `totals` inside them are not added."""
        fits = []
        for start, stop in dict.fromkeys(blocks):
            fits.append(self._fit(row, start, stop, totals))
            if fits[-1].is_complete and fits[-1].addends > 2:
                break
        return max(fits, key=lambda fit: (fit.digits, fit.columns, fit.is_near, fit.is_mean))

    def _fit(self, row: int, start: int, stop: int, totals: Sequence[int]) -> _Fit:
        inside = totals[bisect_left(totals, start) : bisect_left(totals, stop)]
        skipped = self._cells[list(inside)]
        sums, counts = self._added(start, stop)
        sums, counts = sums - skipped.sum(0), counts - (skipped != 0).sum(0)
        own = self._cells[row]
        compared = np.flatnonzero((own != 0) & (counts > 0)).tolist()
        digits, addends, near, means = [], 0, 0, 0
        for at in compared:
            amount = self._columns[at].value(row).amount
            step = 10.0 ** min(0, int(amount.as_tuple().exponent))
            gap, significant = abs(own[at] - sums[at]), len(amount.normalize().as_tuple().digits)
            # Rounded figures add up to their rounded total only roughly.
            is_rounded = gap <= 1.01 * step * np.sqrt(counts[at]) and gap < abs(own[at]) / 300
            if gap <= 1e-9 * abs(own[at]) or is_rounded:
                digits.append(significant if gap < step / 2 else significant - 1)
                addends = max(addends, int(counts[at]))
            near += counts[at] > 1 and gap < abs(own[at]) / 10
            means += counts[at] > 2 and abs(own[at] - sums[at] / counts[at]) <= step / 2
        return _Fit(
            len(digits),
            sum(digits),
            addends,
            is_complete=0 < len(digits) >= len(compared) / 2,
            is_slight=bool(np.abs(own).sum() < 10),
            is_near=0 < near >= len(compared) / 2,
            is_mean=0 < means == len(compared),
        )


def _hinted(cells: Sequence[Texts], columns: Sequence[Column], is_data: NDArray[np.bool_]) -> dict[int, str]:
    """Rows with a label that could name a total."""
    found: dict[int, str] = {}
    for texts, column in reversed(list(zip(cells[:_LABEL_COLUMNS], columns, strict=False))):
        rows = [row for row in texts.rows_with_words(TOTAL_WORDS) if is_data[row] and column.words]
        if len(rows) * 2 <= is_data.sum():
            found.update({row: without_footnotes(texts[row]) for row in rows if len(texts[row]) < 60})
    return found


def _unlabelled(columns: Sequence[Column], data: RowIndices) -> dict[int, bool]:
    """Rows that lack a label which most rows have, and whether they have no words at all."""
    found = {}
    texts = [column for column in columns if column.type in ("text", "date")]
    for position, column in enumerate(columns[:_LABEL_COLUMNS]):
        if (position == 0 or column in texts) and len(data) > len(column.rows) >= 0.6 * len(data):
            for row in (row for row in data[column.codes[data] == ABSENT].tolist() if is_missing(column.texts[row])):
                found[row] = bool(texts or columns[0].type == "number") and all(c.codes[row] == ABSENT for c in texts)
    return found


def _names_group(label: str, columns: Sequence[Column], row: int) -> bool:
    """As "North total" does, below rows that hold "North"."""
    total_of = _TOTAL_OF.fullmatch(fold(label))
    group = (total_of[1] or total_of[2] or "") if total_of else ""
    above = (text for column in columns[:_LABEL_COLUMNS] for text in reversed(column.texts[max(0, row - 200) : row]))
    return bool(group) and group in map(fold, above)


def _judge_hinted(label: str, fit: _Fit, at_edge: bool, columns: Sequence[Column], row: int) -> Verdict:
    if _names_group(label, columns, row):
        return "total"
    total_of = _TOTAL_OF.fullmatch(fold(label))
    is_plain = bool(total_of and not total_of[1]) or _WHOLE.fullmatch(label) is not None
    is_named = is_plain or total_of or EVERYTHING.match(fold(label))
    if fit.addends > 1 and (fit.digits > 2 or (fit.is_complete and is_named)):
        return "perhaps data" if fit.is_slight and label.istitle() and not is_plain else "total"
    if is_plain and fit.is_complete:
        return "total"  # of a group with one row
    has_other_words = any(c.type == "text" and c.codes[row] != ABSENT and c.texts[row] != label for c in columns)
    if at_edge and is_plain and (not total_of or total_of[2]) and not has_other_words:
        return "total"  # perhaps of rates, which do not add up
    if has_other_words and label.lower() in ("total", "all"):
        return "data"  # beside a name, and no sum, it is a kind of thing
    if fit.is_near and (is_plain or (at_edge and is_named)):
        # Capitals make a name of it.
        return "total" if is_plain else "perhaps data" if label.istitle() else "perhaps total"
    return "data"


def _judge_plain(fit: _Fit, has_no_words: bool | None, is_last: bool, is_first: bool) -> Verdict:
    """`has_no_words` is None for a row that is labelled like any other."""
    if has_no_words is not None and not is_first and fit.addends > 1:
        if fit.digits > 3 or (fit.is_complete and (has_no_words or fit.digits > 1)):
            return "total"
    if has_no_words and is_last and (fit.is_near or fit.is_mean):
        return "perhaps total"
    if fit.addends > 2 and fit.digits >= 2 * fit.columns + 2:
        return "total"
    if fit.addends > 2 and fit.is_complete and fit.digits > max(2, fit.columns):
        return "total" if fit.columns > 2 else "perhaps data"
    return "data"
