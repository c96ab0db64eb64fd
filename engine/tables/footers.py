"""Rows at a table's foot that are worked out from it, or set beside it: tax, a balance, a goal, a row of counts."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from engine.tables.cells import WORD, filled, shape
from engine.tables.rows import Rows
from engine.tables.values import fold

_NEVER_DATA = re.compile(
    r"balance (?:due|owing|remaining)|amount (?:due|payable)|left ?over|(?:percent(?:age)?|%|share) of total"
    r"|(?:class|team|group|overall|national|league|grand|macro|micro|weighted|samples) (?:avg\.?|average|mean)"
)
# These are items of a budget too, so they count only below a total.
_AFTER_A_TOTAL = re.compile(
    r"(?:\w+ ){0,2}(?:vat|tax|gst|shipping|delivery|postage|discount|tip|gratuity|charge|deposit|paid|payments?|balance"
    r"|due|remaining|goal|target|budget|difference|variance|surplus|deficit|shortfall|savings|profit|change|total)\b.*"
    r"|net\b.*"
)
# The footers of a survey's export and of a classifier's report, whose first word alone would be data.
_OPENINGS = (("answered", "skipped"), ("accuracy", "macro avg"))
_MOST_ROWS = 10
_SAMPLE = 40


def footer_rows(body: Rows, known: Collection[int]) -> list[int]:
    """`known` are the summary rows that have been found already."""
    labels = {at: _label(body[at]) for at in range(len(body) - 1, max(1, len(body) - _MOST_ROWS), -1)}
    paired = {row for at in labels if (labels[at], labels.get(at + 1)) in _OPENINGS for row in (at, at + 1)}
    sure = {at for at, label in labels.items() if _NEVER_DATA.fullmatch(label) or at in paired}
    sure |= {at for at in labels if at in known and len(set(filled(body[at]))) > 1}  # and no subheading
    foot = takewhile(lambda at: at in sure or at in known or _AFTER_A_TOTAL.fullmatch(labels[at]), labels)
    top = min(sure.intersection(foot), default=len(body))
    return [len(body) - 1] if top == len(body) and _counts_marks(body) else list(range(top, len(body)))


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
