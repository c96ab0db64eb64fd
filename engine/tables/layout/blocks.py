"""The tables on one sheet, under or beside each other, with the titles above them and the notes around them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from engine.tables.cells import WORD, YEAR, Row, filled, shape
from engine.tables.grids.sheet import Grid, Rows
from engine.tables.layout.headers import (
    SAMPLE,
    Depth,
    continues_header,
    data_likeness,
    figure_columns,
    header_depth,
    is_no_result,
    repeats_names,
)

# The gaps that are looked at, and the rows in which a header is looked for that follows no gap.
_MOST_GAPS, _MOST_ROWS = 100, 2000
_MOST_TITLES, _MOST_BOX_LINES = 4, 12

_FOOTER = re.compile(
    r"(?:sources?|notes?|key|legend|quelle|fuente)\b ?:|[*†‡©]|#(?!\d)|\[\w{1,2}\] |(?:generated|exported|printed) "
    r"|last updated?\b|\(?\d+ rows?\b|_{3,}$|\(?[a-z]\)? ?[:=] \w|[^:\d]{1,30}: \d[\d,./: ]*$",
    re.IGNORECASE,
)


_COMMENT = re.compile(r"#+(?:\s|$)")


class Block(NamedTuple):
    rows: range
    columns: range

    def of(self, sheet: Rows) -> Rows:
        return Rows(sheet.columns[self.columns.start : self.columns.stop]).taken(self.rows)


def whole_block(sheet: Rows) -> Block:
    return Block(range(len(sheet)), range(len(sheet.columns)))


def table_blocks(sheet: Rows) -> list[Block]:
    """Each with its title and its notes. Together they cover the sheet."""
    if len(sheet) < 3 or len(sheet.columns) < 2:
        return [whole_block(sheet)]
    stacked = (own for side in _side_by_side(sheet, whole_block(sheet)) for own in _stacked(sheet, side))
    return sorted((own for block in stacked for own in _side_by_side(sheet, block)), key=lambda own: own.rows.start)


def _lines(part: Rows, start: int = 0) -> list[list[str]]:
    """The opening rows that are neither blank nor one text."""
    return [row for row in part[start : start + SAMPLE] if len(set(filled(row))) > 1]


def _heads_figures(rows: Sequence[Row]) -> bool:
    """Whether the first row names columns of figures."""
    if len(rows) < 2 or not (depth := header_depth(rows)).rows or depth.is_guess:
        return False
    below = rows[depth.rows :]
    named = [rows[depth.rows - 1][at] or rows[0][at] for at in figure_columns(below)]
    years = [int(cell[:4]) for cell in named if shape(cell) == YEAR]
    if len(years) > 1 and len({after - before for before, after in pairwise(years)}) == 1 and years[0] != years[1]:
        named = [cell for cell in named if shape(cell) != YEAR] or ["years"]
    kinds = {shape(cell) for cell in named} - {""}
    return kinds == {WORD} and not any(map(is_no_result, named)) and not _is_fields(rows)


def _is_fields(rows: Sequence[Row]) -> bool:
    """Names beside values of all kinds, as above a bank's statement."""
    kinds = {shape(cell).split()[0] for row in rows[1:] for cell in filled(row)[1:] if shape(cell)} - {YEAR}
    return all(len(filled(row)) <= 2 for row in rows) and len(kinds) > 1 and kinds != {WORD, "number"}


def _stacked(sheet: Rows, block: Block) -> Iterator[Block]:
    part, top = block.of(sheet), 0
    blank = part.rows_of([""] * len(part.columns))
    gaps = set(blank)
    starts = [row + 1 for row in blank if row + 1 not in gaps and row + 1 < len(part)][:_MOST_GAPS]
    if len(part) <= _MOST_ROWS:
        starts = sorted({*starts, *_headers_within(list(part))})
    for start, following in pairwise([*starts, len(part)]):
        if _is_another(part.taken(range(top, start)), part.taken(range(start, following)), start - 1 in gaps):
            start = _title_above(part, start, gaps)
            yield block._replace(rows=block.rows[top:start])
            top = start
    yield block._replace(rows=block.rows[top:])


def _headers_within(rows: Sequence[Row]) -> Iterator[int]:
    """Rows with words alone, between rows with figures in the same columns."""
    counts = [sum(cell[:1].isdigit() for cell in row) for row in rows]
    for at in range(2, len(rows) - 2):
        if not counts[at] and counts[at + 1] and counts[at + 2] and any(counts[at - 2 : at]) and rows[at][0]:
            if len(set(filled(rows[at]))) > 1 and any(rows[at - 1]) and any(rows[at - 2]):
                yield at


def _title_above(part: Rows, start: int, gaps: set[int]) -> int:
    """One line that stands alone above a header is its title, unless it adjoins the table above."""
    if start - 1 not in gaps:
        return start - (len(set(filled(part[start - 1]))) == 1)
    is_alone = start > 2 and len(set(filled(part[start - 2]))) == 1 and start - 3 in gaps
    return (
        start - 2 if is_alone and len(set(filled(part[start]))) > 1 and ":" not in line_text(part[start - 2]) else start
    )


def _is_another(above: Rows, below: Rows, is_apart: bool) -> bool:
    first, second = _lines(above), _lines(below)
    if not first or len(second) < 2:
        return False
    first = first[caption_count(first, range(len(first))) :]
    names, titles = second[0], [line_text(row) for row in below[: below[:SAMPLE].index(second[0])]]
    if len(titles) > _MOST_TITLES or len(first) < 2 or len(_lines(above, max(0, len(above) - SAMPLE))) < 2:
        return False
    if len(first) == len(filled(first[0])) == 2 < len(filled(names)):
        return False  # two names beside their values
    is_headed = data_likeness(names, second[1:]) <= -1.5 and not any(cell[:1].isdigit() for cell in names)
    if not (_heads_figures(second) or (is_apart and is_headed)):
        return False
    # What stands above the first table is no table, and nor is the upper part of a header.
    is_list = len(filled(first[0])) > 2 or data_likeness(first[0], first[1:]) <= -1.5
    if not (_heads_figures(first) or (len(first) > 2 and is_list and not _is_fields(first))):
        return False
    if names in first[:3] or repeats_names(names, first[0]):
        # The same header again goes on with the table, unless each part has a title of its own.
        earlier = [line_text(row) for row in above[: above[:SAMPLE].index(_lines(above)[0])]]
        return names == first[0] and any(titles) and any(earlier) and not set(titles) <= {"", *earlier}
    has_same_columns = [any(cells) for cells in zip(*first, strict=True)] == [any(c) for c in zip(*second, strict=True)]
    if not is_apart:
        is_headed = is_headed and len(set(filled(names))) == len(filled(names))
        return (
            is_headed
            and len(first) > 2
            and not {*filled(names)} & {cell for row in (*first[1:], *second[1:]) for cell in row}
        )
    # With no label and no title, it may be a row of units.
    return bool(names[0] or titles or not has_same_columns or (not first[0][0] and first[1][0]))


def _side_by_side(sheet: Rows, block: Block) -> Iterator[Block]:
    part, left = block.of(sheet), 0
    lines = _lines(part)
    used = [at for at in range(len(part.columns)) if any(row[at] for row in lines)]
    starts = [after for before, after in pairwise(used) if after > before + 1][:_MOST_GAPS]
    for start, following in pairwise([*starts, len(part.columns)]):
        one, other = (
            _lines(Rows(part.columns[a:b]).without_empty_columns()) for a, b in ((left, start), (start, following))
        )
        if one and other and _stand_apart(one, other):
            yield block._replace(columns=block.columns[left:start])
            left = start
    yield block._replace(columns=block.columns[left:])


def _stand_apart(one: Sequence[Row], other: Sequence[Row]) -> bool:
    """The right-hand one has its own header and its own labels. The same header again is one list, folded."""
    is_headed = _heads_figures(other) or (len(other) > 1 and other[0][1:] == one[0][1:])
    if not is_headed or one[0] == other[0] or len(one) < 2 or other[0][0].lower().startswith("total"):
        return False
    kinds = {shape(row[0]) for row in other[header_depth(other).rows :]} - {""}
    is_labelled = bool(kinds) and not any(kind.startswith("number") for kind in kinds)
    return is_labelled and (_heads_figures(one) or len(one) != len(other) or other[0][1:] == one[0][1:])


def without_side_box(sheet: Rows) -> tuple[int, list[str]]:
    """How many columns are left, and the box's lines. Its figures are not about the rows that they stand beside."""
    opening, width = sheet[:SAMPLE], len(sheet.columns)
    used = [at for at in range(width) if any(row[at] for row in opening)]
    if len(used) < 4 or used[-1] != used[-2] + 1 or used[-2] == used[-3] + 1:
        return width, []
    start = used[-2]
    lines = [row[start : start + 2] for row in opening if any(row[start:])]
    if len(lines) > _MOST_BOX_LINES or len(lines) >= sum(any(row[:start]) for row in opening) or not _is_box(lines):
        return width, []
    if any(any(texts[SAMPLE:]) for texts in sheet.columns[used[-3] + 1 :]):
        return width, []
    return start, list(map(line_text, lines))


def _is_box(lines: list[list[str]]) -> bool:
    """Names beside figures, under a heading at most. Two columns that each have a name belong to the table."""
    heading, beside = lines[0]
    items = lines[1:] if beside in ("", heading) else lines
    names = {name for name, _ in items}
    has_figures = bool(items) and shape(items[0][1]) not in ("", WORD) and all(figure for _, figure in items)
    return has_figures and len(names) == len(items) and all(shape(name) == WORD for name in names)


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
    return len(row[0]) < 3 and shape(row[1]) == WORD and not any(row[2:])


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
