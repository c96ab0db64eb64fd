"""How a whole file writes decimals and dates. One column's 3,5 or 25/12/2021 settles the others."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.tables.cells.dates import DAY_OR_MONTH_FIRST, read_date
from engine.tables.cells.numbers import read_number
from engine.tables.choices import Choices
from engine.tables.grids.source import Origin

_SAMPLE = 200
_MARKED = re.compile(r"\d[-/.,] ?\d")


@dataclass(frozen=True)
class Conventions:
    """None where nothing settles it."""

    decimal_comma: bool | None = None
    day_first: bool | None = None
    # Whether there is a reason to think that the decimal mark may not be the usual point.
    is_mark_open: bool = False
    is_mark_chosen: bool = False
    is_order_chosen: bool = False


def conventions_of(
    cells: Sequence[Sequence[str]], skipped_rows: Sequence[int], choices: Choices, origin: Origin
) -> Conventions:
    skipped = set(skipped_rows)
    samples = [
        {text for row, text in enumerate(texts[:_SAMPLE]) if row not in skipped and re.search(r"\d", text)}
        for texts in cells
    ]
    samples = [sample for sample in samples if any(map(_MARKED.search, sample))]
    marks = _proven(samples, read_number)
    if origin == "workbook":
        marks.add(False)
    if choices.decimal:
        marks = {choices.decimal == "comma"}
    ordered = [sample for sample in samples if any(map(DAY_OR_MONTH_FIRST.search, sample))]
    orders = {choices.dates == "day-first"} if choices.dates else _proven(ordered, read_date)
    is_mark_open = len(marks) > 1 or origin == "semicolons"
    return Conventions(_only(marks), _only(orders), is_mark_open, bool(choices.decimal), bool(choices.dates))


def _proven(samples: Sequence[set[str]], read: Callable[[str, bool], object]) -> set[bool]:
    """The settings that some column cannot be read without."""
    found = set()
    for sample in samples:
        fitting = [setting for setting in (False, True) if all(read(text, setting) for text in sample)]
        if len(fitting) == 1:
            found.add(fitting[0])
    return found


def _only(settings: set[bool]) -> bool | None:
    return next(iter(settings)) if len(settings) == 1 else None
