"""Titles above a table and notes below it."""

import re
from collections.abc import Sequence
from itertools import islice

from engine.tables.cells.shapes import WORD, YEAR, filled, shape
from engine.tables.grids.rows import Rows
from engine.tables.grids.source import Grid
from engine.tables.layout.headers import SAMPLE, Depth, continues_header, header_depth, is_no_result

_FOOTER = re.compile(
    r"(?:sources?|notes?|key|legend|quelle|fuente)\b ?:|[*†‡©]|#(?!\d)|\[\w{1,2}\] |(?:generated|exported|printed) "
    r"|last updated?\b|\(?\d+ rows?\b|_{3,}$|\(?[a-z]\)? ?[:=] \w",
    re.IGNORECASE,
)


_COMMENT = re.compile(r"#+(?:\s|$)")


def line_text(row: Sequence[str]) -> str:
    """A merged cell repeats its text."""
    return " ".join(dict.fromkeys(filled(row)))


def comment_rows(sheet: Rows, places: Sequence[int], header: Sequence[int]) -> list[int]:
    """Lines that begin with #, in a file that opens with one. A header may too: "#", or "# month" above figures."""
    if len(places) < 2 or not sheet.columns[0][places[0]].startswith("#"):
        return []
    marked = sorted({*sheet.columns[0].rows_with_words("^#")}.intersection(places) - {number - 1 for number in header})
    is_marked = set(marked)
    rest = list(islice((place for place in places if place not in is_marked), SAMPLE))
    if not rest or not marked:
        return []
    leading, rows = [place for place in marked if place < rest[0]], [sheet[place] for place in rest]
    if leading and len(filled(sheet[leading[-1]])) >= len(filled(rows[0])) - 1 and not header:
        depth = header_depth(rows)
        is_named = depth.rows and not depth.is_guess and all(shape(cell) in (WORD, YEAR, "") for cell in rows[0])
        if len(filled(sheet[leading[-1]])) >= min(2, len(rows[0])) and not (is_named and " " in sheet[leading[-1]][0]):
            marked.remove(leading.pop())
    return [place for place in marked if place in leading or _COMMENT.match(sheet.columns[0][place])] if leading else []


def caption_count(rows: Grid, numbers: Sequence[int]) -> int:
    """How many lines stand above the header. They are much narrower than the table. `rows` has no blank ones."""
    widths = sorted(len(filled(row)) for row in rows[:50])
    usual = widths[len(widths) * 3 // 4]
    if pivot := next((at for at, row in enumerate(rows[:10]) if row[0] == "Row Labels"), 0):
        return pivot  # a spreadsheet's pivot table names its figures and its filters above its header
    if usual == 1:
        return _above_one_column(rows)
    if len(rows) == 2 and len(filled(rows[0])) == 1 and usual > 2 and all(shape(cell) == WORD for cell in rows[1]):
        return 1  # a title, and a header with no rows
    at = _preamble(rows, numbers)
    while len(rows) - at > 2:
        row, below = rows[at], rows[at + 1]
        cells = filled(row)
        distinct = len(set(cells))
        set_apart = numbers[at + 1] > numbers[at] + 1
        if not set_apart and continues_header(row, below, rows[at + 2 : at + SAMPLE]):
            break
        is_parent = not row[0] and 1 == distinct < len(cells) and len(set(filled(below))) > 1
        if is_parent and not set_apart and header_depth(rows[at : at + SAMPLE]).rows > 1:
            break
        # An empty corner above row labels is still a header.
        if len(cells) == usual - 1 and not row[0] and below[0] and (distinct > 1 or usual == 2):
            break
        if distinct > 1 and not _is_field(row, rows[at + 1 : at + SAMPLE], usual, set_apart):
            if len(cells) * 2 > usual or (not set_apart and _has_figures(below)):  # perhaps with unnamed columns
                break
        if distinct == 1 and len(cells) >= usual and shape(cells[0]) != WORD:
            break  # equal figures, in a table with no header
        at += 1
    return at


def _preamble(rows: Grid, numbers: Sequence[int]) -> int:
    """Names beside their values, above a gap and a wider table."""
    count = next((at for at, row in enumerate(rows) if len(filled(row)) > 2), 0)
    if not 1 < count < len(rows) - 1 or numbers[count] == numbers[count - 1] + 1:
        return 0
    depth = header_depth(rows[count : count + SAMPLE])
    return count if depth.rows and all(shape(cell) in ("", WORD, YEAR) for cell in rows[count]) else 0


def _above_one_column(rows: Grid) -> int:
    """Of a few lines of words above figures alone, the last is the header, unless they could be results."""
    shapes = [shape(row[0]) for row in rows]
    words = shapes.count(WORD)
    is_led = all(len(row) == 1 for row in rows) and 1 < words <= len(rows) / 2 and WORD not in shapes[words:]
    return words - 1 if is_led and " " in rows[0][0] and not is_no_result(rows[words - 1][0]) else 0


def _has_figures(row: Sequence[str]) -> bool:
    return any(cell[:1].isdigit() for cell in row)


def _is_field(row: Sequence[str], below: Grid, usual: int, set_apart: bool) -> bool:
    """Such as "Exported:, 3 May", above a header."""
    cells = filled(row)
    if len(cells) != 2 or list(row[:2]) != cells:
        return False
    if cells[0].endswith(":"):
        return True
    wide = [other for other in below if len(filled(other)) > 2]
    if usual < 3 or len(wide) < 2 or not {"number", "date"}.isdisjoint(shapes := set(map(shape, wide[0]))):
        return False
    if set_apart and shapes <= {"", WORD, YEAR}:
        return True
    return _has_figures(wide[1]) and (header_depth(wide) == Depth(1) if _has_figures(wide[0]) else shapes <= {"", WORD})


def table_end(grid: Sequence[list[str]]) -> int:
    """Where the notes below begin: short lines that are set apart or that read as notes."""
    width = max((len(filled(row)) for row in grid[:50]), default=0)
    if width < 2:
        return len(grid)
    start = len(grid)
    has_figures = sum(shape(row[1]).startswith("number") for row in grid[:SAMPLE]) > 1
    while start and (_may_be_note(grid[start - 1]) or (has_figures and _is_footnote(grid[start - 1]))):
        start -= 1
    if not start:
        return len(grid)
    above = grid[max(0, start - SAMPLE) : start]
    has_body = start > SAMPLE or sum(map(any, above)) > 1  # a gap under a lone header sets nothing apart
    for at in range(start, len(grid)):
        text = line_text(grid[at])
        if (_FOOTER.match(text) or _is_sentence(text, above)) if text else has_body:
            return at
    return len(grid)


def _is_footnote(row: Sequence[str]) -> bool:
    """A mark, and words where the figures should be."""
    return len(row[0]) < 3 and " " in row[1] and shape(row[1]) == WORD and not any(row[2:])


def _may_be_note(row: Sequence[str]) -> bool:
    cells = filled(row)
    if len(cells) <= 1:
        return True
    # A note that is merged across the table may leave a cell for a placeholder.
    if len(set(cells)) == 1 or (len(worded := [cell for cell in cells if shape(cell)]) > 2 and len(set(worded)) == 1):
        return " " in (note := max(cells, key=len)) and shape(note) == WORD
    is_field = cells[0].endswith(":") or cells[0].lower().startswith("last update")
    return len(cells) == 2 and is_field and _FOOTER.match(cells[0]) is not None


def _is_sentence(text: str, above: Sequence[list[str]]) -> bool:
    """Far longer than any row's label."""
    return text.count(" ") >= 4 and len(text) > 2 * max(len(row[0]) for row in above if row)
