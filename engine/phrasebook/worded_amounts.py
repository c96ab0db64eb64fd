"""Words among figures that stand for an amount, such as Free and Unlimited. Programmes skip them."""

import re
from decimal import Decimal

import numpy as np

from engine.language.kinds import Cells

_ENDLESS = Decimal("Infinity")
_AMOUNTS = (
    (re.compile(r"free\b.*|gratis|no (?:charge|cost|fee)|included|zero|studio|bedsit|ground|e|even|level"), Decimal(0)),
    # Too little for a laboratory to measure.
    (re.compile(r"trace|tr?|negligible|not detected|bdl|< ?(?:lo[dq]|dl)|below .*"), Decimal(0)),
    (
        re.compile(r"\+?(?:inf|infinity|∞)|infinite|unlimited\b.*|uncapped|no (?:limit|cap)|life(?:time)?|tntc"),
        _ENDLESS,
    ),
    (re.compile(r"[-−](?:inf|infinity|∞)"), -_ENDLESS),
)


def word_beyond(cells: Cells, operator: str, comparison: str | None) -> str:
    """One of these cells' words whose amount could change the operator's result, if there is one."""
    column = cells.column
    codes = np.unique(cells.codes)
    figures, words = codes[codes < len(column.amounts)], codes[codes >= len(column.amounts)] - len(column.amounts)
    if not len(figures):
        return ""
    lowest, highest = column.amounts[int(figures[0])], column.amounts[int(figures[-1])]

    def counts(amount: Decimal) -> bool:
        if operator in ("MIN", "ARGMIN"):
            return amount <= lowest
        if operator in ("MAX", "ARGMAX"):
            return amount >= highest
        if "MIN" in operator or comparison in ("LT", "LEQ"):
            return amount != _ENDLESS
        if "MAX" in operator or comparison in ("GT", "GEQ"):
            return amount >= lowest
        return operator.startswith("TOTAL") and amount != 0

    for word in (column.words[int(at)] for at in words):
        if any(pattern.fullmatch(word) and counts(amount) for pattern, amount in _AMOUNTS):
            return word
    return ""
