"""Columns that are lined up with spaces, as from a terminal or a PDF, and lists as people type them in a note."""

import re
from itertools import pairwise, takewhile

from engine.tables.cells.shapes import WORD, YEAR, shape
from engine.tables.formats.plain.delimited import SEPARATORS
from engine.tables.grids.limits import check_extent
from engine.tables.grids.source import Grid

_GAP = re.compile(r" {2,}")
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LABELLED = re.compile(r"[^\W\d][\w. ]{0,30}: ")
_SAMPLE = 200
_LONGEST_LINE = 2000

_BULLET = r"(?:(?:[-*•–]|\d{1,3}[.)]) +)?"
_ITEM = re.compile(rf"{_BULLET}(\S.*)(?: [-–—=]|:) +(\S.*)")
_SEPARATED = re.compile(r"[;|\t]|,(?![ \d])|(?<!\d),\d")
_LONGEST_ITEM = 200
_FEWEST_ITEMS = 3


def aligned_grid(text: str, name: str) -> Grid | None:
    """None unless the text has such columns."""
    opening = [line.rstrip() for line in text[:100_000].splitlines()[:_SAMPLE] if line.strip()]
    if len(opening) < 2 or max(map(len, opening)) > _LONGEST_LINE:
        return None
    gapped = [line for line in opening if _GAP.search(line.strip())]
    if len(gapped) * 2 > len(opening):
        if _is_padded(opening, gapped[0]):
            return None
        starts = _column_starts(_without_notes(gapped))
        grid = [_cut(line.rstrip(), starts) for line in _lines_within_limits(text, name, len(starts))]
        # R parts its names with one space, and gives the rows' labels none.
        names, top = opening[0].split(), next(at for at, row in enumerate(grid) if any(row))
        if opening[0].startswith(" ") and len(names) == len(starts) - 1 > 1 and _end_alike(*opening[:2]):
            grid[top] = ["", *names]
        return grid
    if any(all(mark in line for line in opening) for mark in SEPARATORS):
        return None
    words = list(map(_words, opening))
    if len(words) > 2 and len(words[0]) > 1 and all(len(row) == len(words[0]) for row in words[:-1]):
        # Names, addresses and dates have single spaces too.
        figures = [all(shape(row[at]) != WORD for row in words[1:-1]) for at in range(len(words[0]))]
        if figures[-1] and (len(figures) > 2 or '"' in opening[0]) and all(shape(line) != "date" for line in opening):
            return list(map(_words, _lines_within_limits(text, name, len(figures))))
    return None


def _end_alike(header: str, row: str) -> bool:
    return {word.end() for word in _WORD.finditer(header)} <= {word.end() for word in _WORD.finditer(row)}


def _is_padded(lines: list[str], first_gapped: str) -> bool:
    """Whether a separator runs through the text, and the gaps only pad it or lie within cells."""
    start = lines.index(first_gapped)
    for mark in SEPARATORS:
        if all(mark in line for line in lines[start:]):
            if f"{mark}  " in first_gapped or f"  {mark}" in first_gapped or (start and mark in lines[start - 1]):
                return True
    return False


def _without_notes(lines: list[str]) -> list[str]:
    """A line such as "Source:  …" at the foot runs across the gutters, and would hide them."""
    rows = list(takewhile(lambda line: not _LABELLED.match(line), lines))
    return rows if len(rows) * 2 > len(lines) and all(map(_LABELLED.match, lines[len(rows) :])) else lines


def _lines_within_limits(text: str, name: str, width: int) -> list[str]:
    check_extent(name, max(text.count("\n"), text.count("\r")), width)
    return re.split(r"\r\n?|\n", text)


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def _column_starts(lines: list[str]) -> list[int]:
    """A column begins after a gutter that is blank in every line, and wider than a space in some."""
    width = max(map(len, lines))
    padded = [line.ljust(width + 1) for line in lines]
    inked = "".join(" " if all(line[at] == " " for line in padded) else "x" for at in range(width))
    blocks = list(re.finditer("x+", inked))
    return [0] + [
        after.start()
        for before, after in pairwise(blocks)
        if after.start() > before.end() + 1
        or any(_is_wide(line, before.span(), after.span()) for line in padded)
        or _are_figures_before_text(padded, before.span(), after.span())
        or _are_row_numbers([line[: before.end()].strip() for line in padded])
    ]


def _are_row_numbers(cells: list[str]) -> bool:
    """R prints them under no name, and one space from the first column."""
    return len(cells) > 2 and not cells[0] and all(map(str.isdigit, cells[1:]))


def _are_figures_before_text(lines: list[str], before: tuple[int, int], after: tuple[int, int]) -> bool:
    """As `df` and `ps` print them: named figures set to the right, one space from named text set to the left."""
    left, right = ([line[slice(*span)] for line in lines] for span in (before, after))
    if any(cell.endswith(" ") for cell in left) or any(cell.startswith(" ") for cell in right):
        return False
    pairs = [(figure.strip(), text.strip()) for figure, text in zip(left[1:], right[1:], strict=True)]
    is_ragged = len({len(cell.strip()) for cell in left}) > 1
    # A day and its month, or an amount and its unit, are one cell.
    are_one = all(shape(" ".join(pair)).startswith(("number", "date")) for pair in pairs)
    are_unlike = all(shape(figure) != WORD and shape(text) in ("", WORD) for figure, text in pairs)
    return is_ragged and are_unlike and not are_one


def _is_wide(line: str, before: tuple[int, int], after: tuple[int, int]) -> bool:
    """Whether the line has ink on both sides of the gutter, and more than one space between."""
    left, right = line[slice(*before)], line[slice(*after)]
    return bool(left.strip() and right.strip()) and "  " in line[before[1] - 1 : after[0] + 1]


def _cut(line: str, starts: list[int]) -> list[str]:
    """A line that is not lined up with the others, such as a title, is cut at its own gaps."""
    if len(starts) == 1 or any(line[at - 1 : at].strip() for at in starts[1:]):
        return _GAP.split(line.strip())
    return [line[start:end].strip() for start, end in pairwise([*starts, len(line)])]


def listed_grid(text: str, name: str) -> Grid | None:
    """None unless most lines are such items. The others are a title, a heading or an item with no figure."""
    opening = [line.strip() for line in text[:50_000].splitlines()[:_SAMPLE] if line.strip()]
    if any(len(line) > _LONGEST_ITEM or _SEPARATED.search(line) for line in opening):
        return None
    rows = list(map(_item_cells, opening))
    if any("  " in row[0] or (len(row) == 1 and "," in row[0]) for row in rows):
        return None  # a table whose last cells have dashes
    # "2019 - 2020" and "3 - 1" are one value each, and so is "Block - 2" among other blocks.
    names = {row[0] for row in rows if len(row) == 2 and shape(row[0]) == WORD and _is_amount(row[1])}
    if len(names) < _FEWEST_ITEMS or len(names) * 2 <= len(rows):
        return None
    return [_item_cells(line.strip()) for line in _lines_within_limits(text, name, 2)]


def _item_cells(line: str) -> list[str]:
    item = _ITEM.fullmatch(line) if len(line) <= _LONGEST_ITEM else None
    return [item[1].strip(), item[2]] if item else [line]


def _is_amount(cell: str) -> bool:
    return shape(cell).startswith(("number", "duration", YEAR))
