"""The tables on one sheet: under each other, side by side, or with a small box of named figures to the right."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.tables.cells.shapes import WORD, YEAR, filled, shape
from engine.tables.grids.rows import Rows
from engine.tables.layout.headers import (
    SAMPLE,
    data_likeness,
    figure_columns,
    header_depth,
    is_no_result,
    repeats_names,
)
from engine.tables.layout.margins import caption_count, line_text

Row = Sequence[str]
# The gaps that are looked at, and the rows in which a header is looked for that follows no gap.
_MOST_GAPS, _MOST_ROWS = 100, 2000
_MOST_TITLES, _MOST_BOX_LINES = 4, 12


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
