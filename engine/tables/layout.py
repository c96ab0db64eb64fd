"""From a grid of text to a table: title, header, notes and summary rows."""

import re
from collections.abc import Sequence
from itertools import takewhile

from engine.errors import SortieError
from engine.tables.column_types import is_missing, needs_decimal_comma, type_column
from engine.tables.numbers import without_footnotes
from engine.tables.table import Table
from engine.tables.values import fold

Grid = list[list[str]]

_SUMMARY = re.compile(
    r"(?:(?:grand|career|overall) )?(?:sub[- ]?)?totals?(?: ?\(.*\))? ?[:.]?|totale|totaal|gesamt|summe"
)
_MAY_BE_SUMMARY = re.compile(r"tota|gesamt|summe", re.IGNORECASE)
_STATISTIC = re.compile(r"(?:sum|average|mean|median):?", re.IGNORECASE)
_FOOTER = re.compile(
    r"(?:sources?|notes?|key)\b ?:|[*†#]|(?:generated|exported|printed) |\(?\d+ rows?\b", re.IGNORECASE
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))


def table_from_grid(grid: Sequence[Sequence[str]], title: str | None = None, name: str = "The table") -> Table:
    """Finds the table in a sheet as people keep it. `name` is for messages."""
    rows = [[cell.strip() if cell.isascii() else cell.translate(_INVISIBLE).strip() for cell in row] for row in grid]
    notes = _take_footers(rows)
    rows = [row for row in rows if any(row)]
    if not rows:
        raise SortieError("table", f"{name} is empty.")
    captions = _take_captions(rows)
    header, *body = _without_empty_columns(rows)
    body = [row for row in body if row != header]
    if len(body) < len(rows) - 1:
        notes.append("Rows that repeat the header are left out.")
    if not body:
        raise SortieError("table", f"{name} has a header but no rows.")
    notes += [f"Left out, above the header: {caption}" for caption in captions[title is None :]]
    return table_from_rows(header, body, title if title is not None else "".join(captions[:1]), notes)


def table_from_rows(
    header: Sequence[str], body: Sequence[Sequence[str]], title: str, notes: Sequence[str] = ()
) -> Table:
    """Types a table whose header is known and whose rows are as wide as it."""
    cells = [list(texts) for texts in zip(*body, strict=True)]
    summary_rows = _summary_rows(body)
    all_notes = list(notes)
    if summary_rows:
        listed = ", ".join(str(row + 1) for row in summary_rows[:10]) + (", …" if len(summary_rows) > 10 else "")
        all_notes.append(f"Totals and subheadings take no part in programmes: row {listed}.")
    decimal_comma = any(needs_decimal_comma(texts[:200]) for texts in cells)
    columns = []
    for name, texts in zip(_distinct_names(header), cells, strict=True):
        column, column_notes = type_column(name, texts, summary_rows, decimal_comma)
        columns.append(column)
        all_notes += column_notes
    return Table(title, columns, tuple(summary_rows), tuple(all_notes))


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def _take_captions(rows: Grid) -> list[str]:
    """Removes the lines above the header, which are much narrower than the table."""
    widths = sorted(len(_filled(row)) for row in rows[:50])
    usual = widths[len(widths) * 3 // 4]
    captions = []
    while len(rows) > 2 and usual > 1:
        filled = _filled(rows[0])
        # An empty corner above row labels is still a header.
        corner = len(filled) == usual - 1 and not rows[0][0] and rows[1][0]
        if corner or (len(set(filled)) > 1 and len(filled) * 2 > usual) or len(filled) >= usual > len(set(filled)) == 2:
            break
        if len(set(filled)) > 1 and len(rows[0]) == len(rows[-1]) and _has_figures(rows[1]):
            break  # a header with several unnamed columns
        captions.append(" ".join(dict.fromkeys(filled)))
        del rows[0]
    return captions


def _has_figures(row: Sequence[str]) -> bool:
    return any(cell[:1].isdigit() for cell in row)


def _take_footers(rows: Grid) -> list[str]:
    """Removes one-cell lines below the table that are set apart or read as notes."""
    if max((len(_filled(row)) for row in rows[:50]), default=0) < 2:
        return []
    start = len(rows)
    while start and len(_filled(rows[start - 1])) <= 1:
        start -= 1
    for at in range(start, len(rows)):
        filled = _filled(rows[at])
        if not filled or _FOOTER.match(filled[0]):
            footers = [f"Left out, below the table: {cell}" for row in rows[at:] for cell in _filled(row)]
            del rows[at:]
            return footers
    return []


def _without_empty_columns(rows: Grid) -> Grid:
    width = max(map(len, rows))
    rows = [row if len(row) == width else row + [""] * (width - len(row)) for row in rows]
    used = [at for at in range(width) if any(row[at] for row in rows)]
    return rows if len(used) == width else [[row[at] for at in used] for row in rows]


def _distinct_names(header: Sequence[str]) -> list[str]:
    names = [" ".join(cell.split()) or f"column {position}" for position, cell in enumerate(header, 1)]
    given = {fold(name) for name in names}
    taken: set[str] = set()
    for position, name in enumerate(names):
        copy = 1
        while fold(names[position]) in taken or (copy > 1 and fold(names[position]) in given):
            copy += 1
            names[position] = f"{name} ({copy})"
        taken.add(fold(names[position]))
    return names


def _summary_rows(body: Sequence[Sequence[str]]) -> list[int]:
    found = [at for at, row in enumerate(body) if _is_heading(row) or _is_total(row, last=at == len(body) - 1)]
    found = found if len(found) * 2 <= len(body) else []  # "Total" in most rows is a category
    if len(body) > 3:
        if _holds_units(body[0], body[1:20]):
            found.append(0)
        # Only at the foot of a table are these words sure to be no names.
        foot = takewhile(
            lambda at: at in found or _STATISTIC.fullmatch(" ".join(_filled(body[at])[:1])), range(len(body) - 1, 1, -1)
        )
        found += list(foot)
    return sorted(set(found))


def _holds_units(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """A second header line: short words above columns of figures, and nothing above the rest."""
    figures = [all(other[at][:1].isdigit() or is_missing(other[at]) for other in below) for at in range(len(row))]
    filled = [at for at, cell in enumerate(row) if not is_missing(cell)]
    return bool(filled) and all(figures[at] and len(row[at]) < 12 and not re.search(r"\d", row[at]) for at in filled)


def _is_heading(row: Sequence[str]) -> bool:
    """One text spread over the whole width, as a merged cell is exported."""
    return len(row) > 2 and row.count(row[0]) == len(row) and sum(map(str.isalpha, row[0])) > 3


def _is_total(row: Sequence[str], last: bool) -> bool:
    if not _MAY_BE_SUMMARY.search(" ".join(row[:3])):
        return False
    labels = [fold(without_footnotes(cell)) for cell in row[:3] if not is_missing(cell)]
    if any(re.fullmatch(r"(?:sub[- ]?|grand )totals?:?", label) for label in labels):
        return True
    # After another label, "Total" is more often a kind (of eclipse, say) than a sum.
    numbered = len(labels) > 1 and last and labels[0].isdigit() and len(labels[0]) < 4
    return any(_SUMMARY.fullmatch(label) for label in labels[: 1 + numbered])
