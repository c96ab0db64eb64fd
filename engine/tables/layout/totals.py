"""Rows that sum up others, by each kind of evidence, the surest first; and the rows worked out at a table's foot."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import takewhile

import numpy as np

from engine.tables.cells import WORD, filled, shape
from engine.tables.column import Column, Floats, figures_of, floats, read_as
from engine.tables.grids.sheet import Rows
from engine.tables.layout.outline import Outline
from engine.tables.layout.sums import MOST_COLUMNS, MOST_ROWS, crossed_rows, summed_rows
from engine.tables.layout.wholes import edge_wholes, likely_wholes, longer_periods, outlined_summaries, spanning_rows
from engine.tables.values import fold

# The footers of a budget, a survey's export and a classifier's report, which no figure in the table gives.
_LEFT = re.compile(
    r"balance (?:due|owing|remaining)|amount (?:due|payable)|left ?over|(?:percent(?:age)?|%|share) of total"
)
_OPENINGS = (("answered", "skipped"), ("accuracy", "macro avg"))
_STATISTIC = re.compile(r"\b(?:sum|average|avg|mean|median)\b\.?")
# These add up to the last total as an ordinary row would, so only their names tell them from one.
_CHARGE = re.compile(r"(?:\w+ ){0,2}(?:vat|tax|gst|shipping|delivery|postage|discount|tip|gratuity|charge|total)\b.*")
_MOST_ROWS, _MOST_STEPS = 10, 5
_SAMPLE = 40
# The odds against chance, in powers of ten.
_SURE = 4


def find_totals(outline: Outline, columns: Sequence[Column], known: Sequence[int]) -> tuple[list[int], list[int]]:
    """The summary rows besides the `known`, and the rows for which that is a guess, either way."""
    body, own = outline.body, columns[len(outline.levels) :]

    def others(*skipped: Collection[int]) -> Sequence[int]:
        if not any(skipped):
            return range(len(body))
        return list(np.delete(np.arange(len(body)), [row for rows in skipped for row in rows]).tolist())

    found = outlined_summaries(own, outline.parents, outline.of_which) if outline.parents else set()
    found.update(spanning_rows(columns[: len(outline.levels) + 3], own) if not found else ())
    found.update(crossed_rows(columns, others(known, found)))
    if len(body) <= MOST_ROWS and (data := others(known, found)):
        groups = [level.texts for level in outline.levels if level.kind == "group" and outline.headings]
        found.update(edge_wholes(own, data, groups[0] if groups else ()))
    verdicts = summed_rows(body.columns, own, data := others(known, found))
    sums = [row for row, verdict in verdicts.items() if verdict != "perhaps data"]
    guesses = sorted(row for row, verdict in verdicts.items() if verdict != "total")
    if len(body) <= MOST_ROWS and not (found or sums or outline.levels) and (likely := likely_wholes(own, data)):
        # Sums that could be chance are believed where the labels single out the same rows.
        if guesses[1:] and guesses == likely:
            sums, guesses = likely, []
        elif not (guesses or {*known} - {*outline.headings}):
            sums = guesses = likely
    if len(body) <= MOST_ROWS and not (found or sums) and (longer := longer_periods(own[0], data)):
        sums = guesses = longer
    footer = footer_rows(body, own, {*known, *sums} - {*guesses, *outline.headings}) if len(body) > 3 else []
    return sorted({*sums, *footer, *found} - {*known}), [row for row in guesses if row not in footer]


def footer_rows(body: Rows, columns: Sequence[Column], known: Collection[int]) -> list[int]:
    """`known` are the totals that have been found already."""
    labels = {at: _label(body[at]) for at in range(max(2, len(body) - _MOST_ROWS + 1), len(body))}
    worded = {at for at, label in labels.items() if _LEFT.fullmatch(label) or _STATISTIC.fullmatch(label)}
    worded |= {row for at in labels if (labels[at], labels.get(at + 1)) in _OPENINGS for row in (at, at + 1)}
    found = set(takewhile(lambda at: at in worded or at in known, reversed(labels)))
    if 2 in found and len(found & worded) > 1:
        found = set()  # the statistics are the data
    named = {
        at for at, label in labels.items() if _STATISTIC.search(label) or (body[1][0] and not (label or body[at][0]))
    }
    found.update(_statistics(columns, list(labels), named - {*known}, known))
    for total in (at for at in labels if at in known and len(set(filled(body[at]))) > 1):
        below = range(total + 1, len(body))
        # An invoice's lines have names in the first column, and what follows their total has none.
        is_aside = bool(body[0][0]) and not body[total][0] and not any(body[at][0] for at in below)
        is_closing = "total" in labels[total] and (total == min(known) or len(body) - 1 in known)
        is_charged = is_closing and all(at in known or at in worded or _CHARGE.fullmatch(labels[at]) for at in below)
        if is_aside or is_charged or _is_split_again(columns, total, [at for at in below if at not in known]):
            found.update(below)
        elif {*known} == {total}:  # one that heads its group is the sum of the rows below it too
            found.update(_worked_out(body, columns, total))
    return [len(body) - 1] if not found and _counts_marks(body) else sorted(found)


def _statistics(columns: Sequence[Column], rows: Sequence[int], named: set[int], known: Collection[int]) -> range:
    """The last `rows`, if each is a statistic of all above them. It takes a name, or a mean in many digits."""
    numbers = [own for own in columns if own.type in ("number", "duration") and own.amounts][:MOST_COLUMNS]
    if not numbers or (rows[-1] > MOST_ROWS and not named):
        return range(0)
    figures, found = figures_of(numbers, ("number", "duration")), range(0)
    figures[list(known)] = np.nan
    is_given, cells = np.isfinite(figures), np.nan_to_num(figures)
    digits = np.array([[_last_digit(column, row) for column in numbers] for row in rows])
    for start in reversed(rows):
        counts, units = is_given[:start].sum(0), digits[start - rows[0] :]
        slack = 0.51 * units + 1e-9 * np.abs(cells[start:])
        is_mean = np.abs(cells[:start].sum(0) / np.maximum(counts, 1) - figures[start:]) <= slack
        new = [row - start for row in named if row >= start and row not in found]
        if not (new or (is_mean.any() and not found)) or not (counts > 1).any():
            continue
        described = _described(np.where(counts > 1, figures[:start], 0))
        # By statistic, row and column, and then by statistic and row.
        fits = np.abs(described[:, None] - figures[start:]) <= slack
        is_one = fits.sum(2) >= 0.75 * is_given[start:].sum(1)
        odds = (np.log10(np.maximum(2 * described[-1] / units, 1)) * is_mean).sum(1) * is_one[0]
        is_shown = (is_one & fits.any(2))[:3, new].any() or (not found and odds.max() >= _SURE)
        if is_shown and is_one.any(0).all() and is_given[start].any():
            found = range(start, len(figures))
    return found


def _described(figures: Floats) -> Floats:
    """By statistic and column, from the mean, the sum and the median to the standard deviation."""
    count, deviation = np.isfinite(figures).sum(0), np.nanstd(figures, 0, ddof=1)
    low, high = np.nanmin(figures, 0), np.nanmax(figures, 0)
    named = [np.nanmean(figures, 0), np.nansum(figures, 0), np.nanmedian(figures, 0)]
    spreads = [high - low, np.nanstd(figures, 0), deviation**2, deviation / np.sqrt(count), deviation]
    return np.array([*named, low, high, count, *spreads])


def _last_digit(column: Column, row: int) -> float:
    is_figure = 0 <= column.codes[row] < len(column.amounts)
    return 10.0 ** min(0, int(column.value(row).amount.as_tuple().exponent)) if is_figure else 1


def _is_split_again(columns: Sequence[Column], total: int, below: Sequence[int]) -> bool:
    """The rows below a total add up to it as those above do, as a career does by season and again by team."""
    agreeing = []
    for column in (own for own in columns[:_SAMPLE] if own.type == "number" and len(below) > 1):
        if isinstance(stated := read_as("number", column.texts[total], column.style), Decimal) and stated:
            figures = np.nan_to_num(floats(column))
            sums = np.array([figures[:total].sum(), figures[list(below)].sum()])
            agreeing += [len(stated.as_tuple().digits)] * bool(np.allclose(sums, float(stated), rtol=1e-9))
    return len(agreeing) > 1 and sum(agreeing) > 4


def _worked_out(body: Rows, columns: Sequence[Column], total: int) -> range:
    """The rows that lead from a total to a later figure, as a deposit does to the balance, with that figure's."""
    for column in reversed([column for column in columns if column.type == "number"]):
        amounts = [read_as("number", column.texts[row], column.style) for row in range(total, len(body))[:_MOST_STEPS]]
        if isinstance(start := amounts[0], Decimal) and start:
            reached = {start}
            for count, amount in enumerate(amounts[1:], 1):
                amount = abs(amount) if isinstance(amount, Decimal) else Decimal(0)
                if count > 1 and amount and amount != start and amount in map(abs, reached):
                    return range(total, total + count + 1)
                reached = {own + sign * amount for own in reached for sign in (1, -1)}
            break
    return range(0)


def _label(row: Sequence[str]) -> str:
    """An invoice keeps it beside the amount, far from the first column."""
    return next((fold(cell).rstrip(":") for cell in row[:_SAMPLE] if shape(cell) == WORD), "")


def _counts_marks(body: Rows) -> bool:
    """The last row gives the number of marks in columns that have nothing else, as under a register."""
    if len(body) > _SAMPLE * 10:
        return False
    figures = [texts for texts in body.columns if re.fullmatch("[0-9]{1,3}", texts[-1])]
    counted = [texts for texts in figures if {shape(cell) for cell in texts[:-1]} <= {WORD, ""}]
    return len(counted) > 1 and len(counted) == len(figures) and all(int(t[-1]) < len(body) for t in counted)
