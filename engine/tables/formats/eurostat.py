"""Eurostat's flags. Anywhere else, the b of `6.3 b` or the s of `12 s` could be a unit."""

import re
from dataclasses import replace

from engine.tables.source import Sheet

_CORNER = re.compile(r"\w\\(?:TIME_PERIOD|time|geo)\s*$")
_FLAGGED = re.compile(r"\s*(-?[\d.]+|:) (@?[A-Za-z]{1,4})\s*")


def with_flags_as_marks(sheet: Sheet) -> Sheet:
    """In a file with Eurostat's header, `6.3 b` becomes `6.3 [b]`, which is read as a footnote's mark."""
    corner = next((at for row in sheet.grid[:1] for at, cell in enumerate(row) if _CORNER.search(cell)), None)
    if corner is None:
        return sheet
    grid = [[*row[: corner + 1], *map(_marked, row[corner + 1 :])] for row in sheet.grid]
    if not any(cell.endswith("]") for row in grid for cell in row[corner + 1 :]):
        return sheet
    note = "Eurostat's flags are put in brackets, as in “[b]”, and are no part of the figures."
    return replace(sheet, grid=grid, notes=[*sheet.notes, note])


def _marked(cell: str) -> str:
    found = _FLAGGED.fullmatch(cell)
    return f"{found[1]} [{found[2].removeprefix('@')}]" if found else cell
