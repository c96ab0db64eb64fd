"""A small box of named figures that people keep to the right of a table, past an empty column."""

from engine.tables.cells import WORD, shape
from engine.tables.margins import line_text
from engine.tables.rows import Rows

_OPENING = 40
_MOST_LINES = 12


def without_side_box(sheet: Rows) -> tuple[Rows, list[str]]:
    """The rest of the sheet, and the box's lines. Its figures are not about the rows that they stand beside."""
    opening = sheet[:_OPENING]
    used = [at for at in range(len(sheet.columns)) if any(row[at] for row in opening)]
    if len(used) < 4 or used[-1] != used[-2] + 1 or used[-2] == used[-3] + 1:
        return sheet, []
    start = used[-2]
    lines = [row[start : start + 2] for row in opening if any(row[start:])]
    if len(lines) > _MOST_LINES or len(lines) >= sum(any(row[:start]) for row in opening) or not _is_box(lines):
        return sheet, []
    if any(any(texts[_OPENING:]) for texts in sheet.columns[used[-3] + 1 :]):
        return sheet, []
    return Rows(sheet.columns[:start]), list(map(line_text, lines))


def _is_box(lines: list[list[str]]) -> bool:
    """Names beside figures, under a heading at most. Two columns that each have a name belong to the table."""
    heading, beside = lines[0]
    items = lines[1:] if beside in ("", heading) else lines
    names = {name for name, _ in items}
    has_figures = bool(items) and shape(items[0][1]) not in ("", WORD) and all(figure for _, figure in items)
    return has_figures and len(names) == len(items) and all(shape(name) == WORD for name in names)
