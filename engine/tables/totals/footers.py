"""Rows at a table's foot that are worked out from it, or set beside it: tax, a balance, a goal, a row of counts."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import takewhile

import numpy as np

from engine.tables.cells.shapes import WORD, filled, shape
from engine.tables.column import Column, floats, read_as
from engine.tables.grids.rows import Rows
from engine.tables.values import fold

# The footers of a budget, a survey's export and a classifier's report, which no figure in the table gives.
_LEFT = re.compile(
    r"balance (?:due|owing|remaining)|amount (?:due|payable)|left ?over|(?:percent(?:age)?|%|share) of total"
)
_OPENINGS = (("answered", "skipped"), ("accuracy", "macro avg"))
_MEAN = re.compile(r"(?!above|below)\w+ (?:avg\.?|average|mean)")
# These add up to the last total as an ordinary row would, so only their names tell them from one.
_CHARGE = re.compile(r"(?:\w+ ){0,2}(?:vat|tax|gst|shipping|delivery|postage|discount|tip|gratuity|charge|total)\b.*")
_MOST_ROWS, _MOST_STEPS = 10, 5
_SAMPLE = 40


def footer_rows(body: Rows, columns: Sequence[Column], known: Collection[int]) -> list[int]:
    """`known` are the totals that have been found already."""
    labels = {at: _label(body[at]) for at in range(max(2, len(body) - _MOST_ROWS + 1), len(body))}
    worded = {at for at, label in labels.items() if _LEFT.fullmatch(label) or _MEAN.fullmatch(label)}
    worded |= {row for at in labels if (labels[at], labels.get(at + 1)) in _OPENINGS for row in (at, at + 1)}
    found = set(takewhile(lambda at: at in worded or at in known, reversed(labels)))
    for total in (at for at in labels if at in known and len(set(filled(body[at]))) > 1):
        below = range(total + 1, len(body))
        # An invoice's lines have names in the first column, and what follows their total has none.
        is_aside = bool(body[0][0]) and not body[total][0] and not any(body[at][0] for at in below)
        is_closing = total == min(known) or len(body) - 1 in known
        is_charged = is_closing and all(at in known or at in worded or _CHARGE.fullmatch(labels[at]) for at in below)
        if is_aside or is_charged or _is_split_again(columns, total, [at for at in below if at not in known]):
            found.update(below)
        elif {*known} == {total}:  # one that heads its group is the sum of the rows below it too
            found.update(_worked_out(body, columns, total))
    return [len(body) - 1] if not found and _counts_marks(body) else sorted(found)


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
