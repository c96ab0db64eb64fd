"""Rows at several depths, by their indents or a spreadsheet's groups, and whether the outer ones sum up the inner."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

from engine.tables.cells import YEAR, either_number, filled, shape
from engine.tables.grids.sheet import Grid

INDENT, MOST_INDENTS = "  ", 15
# Longer tables are records, and not reports.
MOST_OUTLINED = 5000
_LABEL_COLUMNS, _COLUMNS_ADDED = 2, 12


def _parts_below(depths: Sequence[int]) -> dict[int, list[int]]:
    """Each row that has deeper rows right below it, with the outermost of those."""
    parts: dict[int, list[int]] = {}
    stack: list[int] = []
    for at, depth in enumerate(depths):
        while stack and depths[stack[-1]] >= depth:
            stack.pop()
        if stack:
            parts.setdefault(stack[-1], []).append(at)
        stack.append(at)
    return parts


def summing_share(rows: Sequence[Sequence[str]], depths: Sequence[int]) -> float:
    """Of the rows with several parts below them, those that are their sum in some column."""

    def adds_up(whole: int, parts: Sequence[int]) -> bool:
        for cells in list(zip(*(rows[at] for at in (whole, *parts)), strict=False))[1:_COLUMNS_ADDED]:
            stated, *others = (float(own.amount) if (own := either_number(cell.strip())) else 0.0 for cell in cells)
            if stated and sum(map(bool, others)) > 1 and 500 * abs(stated - sum(others)) <= abs(stated):
                return True
        return False

    verdicts = [adds_up(whole, parts) for whole, parts in _parts_below(depths).items() if len(parts) > 1]
    return sum(verdicts) / max(len(verdicts), 1)


def indent_groups(grid: Grid, levels: Mapping[int, int], hidden: Collection[int], is_headed: bool = False) -> set[int]:
    """Writes a sheet's row groups as indents, and gives the rows that are hidden for another reason than a fold.

    People also group rows only to hide them. So the rows outside the groups must be their headings or their sums,
    unless the file itself says that they head them.
    """
    still_hidden = set(hidden)
    if not levels or len(grid) > MOST_OUTLINED:
        return still_hidden
    places = [at for at, row in enumerate(grid) if any(row)]
    rows, depths = [grid[at] for at in places], [min(levels.get(at, 0), MOST_INDENTS) for at in places]
    heads = [len(set(filled(rows[at]))) == 1 for at in _parts_below(depths)]
    is_headed = is_headed or (len(heads) > 1 and all(heads))
    if not is_headed and max(summing_share(rows, depths), summing_share(rows[::-1], depths[::-1])) <= 0.5:
        return still_hidden
    for place in [at for at, cells in enumerate(zip(*rows, strict=True)) if any(cells)][:_LABEL_COLUMNS]:
        if not any(row[place].startswith(" ") for row in rows):  # its writer's own indents say more
            for row, depth in zip(rows, depths, strict=True):
                if any(map(str.isalpha, row[place])) or shape(row[place]) == YEAR:
                    row[place] = INDENT * depth + row[place]
    for depth in range(1, max(depths) + 1):
        for is_within, run in groupby(places, lambda at: levels.get(at, 0) >= depth):  # noqa: B023
            if is_within and still_hidden.issuperset(group := list(run)):
                still_hidden.difference_update(group)
    return still_hidden
