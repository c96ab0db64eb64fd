"""What a file hides, strikes out or lacks. It is a doubt until the choice `hidden` says whether it counts."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from engine.display import counted
from engine.tables.column_types.doubts import SLIP_SETTLING
from engine.tables.grids.sheet import Hidden, Rows, Source
from engine.tables.table import Table

_SETTLING = "Choose to keep or skip what is hidden, to settle it."
_LISTED = 5
_ROWS_COMPARED = 200


def skipped_rows(hidden: Hidden, choice: str | None) -> list[int]:
    """Counted from 0."""
    return [*hidden.ellipses, *(hidden.rows if choice == "skip" else ())]


def kept_columns(whole: Rows, hidden: Hidden, choice: str | None) -> list[int]:
    return [at for at in range(len(whole.columns)) if choice != "skip" or at not in hidden.columns]


def as_chosen(whole: Rows, hidden: Hidden, choice: str | None) -> Rows:
    """The cells that the table is found in. Rows keep their numbers, so those to skip are still there."""
    if choice is None or not (hidden.columns or hidden.cells or hidden.formulas):
        return whole
    grid = list(whole)
    for row, column, saved in hidden.formulas:
        grid[row][column] = saved if choice == "keep" else ""
    if choice == "keep":
        return Rows.of(grid)
    for row, column in hidden.cells:
        grid[row][column] = ""
    columns = Rows.of(grid).columns
    return Rows([columns[at] for at in kept_columns(whole, hidden, choice)])


def with_doubts(table: Table) -> Table:
    """What lies outside the table, or in its totals alone, changes nothing and is no doubt."""
    source = table.source
    if source is None or source.hidden == Hidden():
        return table
    summaries = set(table.summary_rows)
    data = {number - 1: at for at, number in enumerate(source.rows) if at not in summaries}
    causes, columns = [] if source.choices.hidden else _of_rows(source, data), list(table.columns)
    typed = {table.position(name) for name, _ in source.choices.types}
    for at, cause in _of_merged(source, data, table).items():
        if at not in typed:
            columns[at] = replace(columns[at], doubt=f"Column “{columns[at].name}” {cause} {SLIP_SETTLING}")
    for place, cause in ({} if source.choices.hidden else _of_columns(source.hidden, data)).items():
        for at in _positions(source, place, table):
            columns[at] = replace(columns[at], doubt=f"Column “{columns[at].name}” {cause} {_SETTLING}")
    own = [" ".join([*causes, _SETTLING])] if causes else []
    notes = [note for note in table.notes if note not in {column.doubt for column in table.columns}]
    notes += [column.doubt for column in columns if column.doubt]
    doubt = " ".join(filter(None, [table.doubt, *own]))
    return replace(table, columns=columns, doubt=doubt, notes=(*own, *notes), _derived={})


def is_about_hidden(doubt: str) -> bool:
    """Such a doubt holds even for a cell that is only looked up or counted."""
    return doubt.endswith(_SETTLING)


def _of_rows(source: Source, data: Container[int]) -> list[str]:
    hidden, causes = source.hidden, []
    if rows := [row + 1 for row in hidden.rows if row in data]:
        listed = ", ".join(map(str, rows[:_LISTED])) + ", …" * (len(rows) > _LISTED)
        causes.append(f"The file hides, filters out or strikes out {counted(len(rows), 'row')} ({listed}).")
    if hidden.size and _is_longer(hidden.size, len(source.rows)):
        causes.append(f"Only some of the table's rows are shown: “{hidden.size}”.")
    elif gaps := [row + 1 for row in hidden.ellipses if source.rows[0] - 2 <= row <= source.rows[-1]]:
        causes.append(f"Only some of the table's rows are shown: row {gaps[0]} stands for others.")
    return causes


def _is_longer(size: str, shown: int) -> bool:
    counts = [int(count.replace(",", "")) for count in re.findall(r"\d[\d,]*", size)]
    if re.search(r"more|omitted|only", size, re.IGNORECASE):
        return True
    return (max(counts) if " of " in size else counts[0]) > shown


def _of_columns(hidden: Hidden, data: Container[int]) -> dict[int, str]:
    """By the column's place in the file. Each text goes on from its name."""
    causes = {column: f"has a struck-out cell, in row {row + 1}." for row, column in hidden.cells[::-1] if row in data}
    for row, column, saved in hidden.formulas[::-1]:
        if row in data:
            lack = "only a zero for its value" if saved else "no saved value"
            causes[column] = (
                f"has a formula with {lack}, in row {row + 1}. To work it out, recalculate and save the file in a "
                "spreadsheet."
            )
    return causes | dict.fromkeys(hidden.columns, "is hidden or struck out in the file.")


def _of_merged(source: Source, data: Mapping[int, int], table: Table) -> dict[int, str]:
    """By the column's position. `data` has the table's row for each of the file's.

    A figure merged over rows or columns that are named apart is neither the first one's alone, nor sure to be each's.
    """
    causes: dict[int, str] = {}
    positions = cache(lambda place: _positions(source, place, table))
    for top, left, bottom, right in (span for span in source.hidden.merged if span[0] in data):
        places = range(left, min(right, len(source.grid[top])))
        hit = sorted({at for place in places for at in positions(place) if table.columns[at].type == "number"})
        if not hit or all(at in causes for at in hit):
            continue
        rows = [data[row] for row in range(top, min(bottom, len(source.grid))) if row in data]
        labels = (column for column in table.columns[: hit[0]] if column.type != "number" or column is table.columns[0])
        if len(places) > 1 and hit[1:] or any(len({own.texts[row] for row in rows} - {""}) > 1 for own in labels):
            figure = source.grid[top][left].strip()
            causes |= dict.fromkeys(
                hit, f"has “{figure}” merged over several cells, which may share it, in row {top + 1}."
            )
    return causes


def _positions(source: Source, place: int, table: Table) -> Sequence[int]:
    """Of the table's columns with the cells that the file has in this place. The layout may have filled a blank."""
    cells = (source.grid[number - 1][place].lstrip() for number in source.rows)
    filled = list(islice(((row, cell) for row, cell in enumerate(cells) if cell), _ROWS_COMPARED))
    matches = [sum(column.texts[row] == cell for row, cell in filled) for column in table.columns]
    return [at for at, count in enumerate(matches) if count == max(matches) and 2 * count > len(filled)]
