"""A pandas DataFrame as a table. Only this module needs pandas, so it is loaded late."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from engine.errors import SortieError
from engine.tables.choices import MAX_HEADER_ROWS, NO_CHOICES, Choices
from engine.tables.formats.book import whole_characters
from engine.tables.formats.cell_texts import value_text
from engine.tables.grids.limits import check_characters, check_extent, check_longest_cell
from engine.tables.grids.sheet import Sheet
from engine.tables.layout.sheets import table_from_sheet
from engine.tables.table import Table
from engine.tables.values import fold

_YEARS = (1800, 2100)


def frame_table(frame: Any, title: str | None = None, name: str = "The table", choices: Choices = NO_CHOICES) -> Table:
    """Its index comes first, and the levels of its columns are the rows of the header."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if not isinstance(frame, pd.DataFrame):
        raise SortieError(
            "usage", f"A table is a Table or a pandas DataFrame, not a {type(frame).__name__}. read_table reads a file."
        )
    depth, levels = frame.columns.nlevels, _index_levels(frame.index)
    check_extent(name, len(frame), len(levels) + frame.shape[1])
    if depth > MAX_HEADER_ROWS:
        raise SortieError("limit", f"{name} has more than the limit of {MAX_HEADER_ROWS} levels of columns.")
    names = zip(*(_texts(pd.Series(frame.columns.get_level_values(at))) for at in range(depth)), strict=True)
    columns = [((label,) * depth, cells) for label, cells in levels]
    columns += [(path, frame.iloc[:, at]) for at, path in enumerate(names)]
    texts = [[*path, *_texts(cells)] for path, cells in columns]
    check_characters(name, sum(sum(map(len, own)) for own in texts))
    check_longest_cell(name, texts)
    sheet = Sheet(
        grid=list(map(list, zip(*texts, strict=True))),
        origin="workbook" if any(pd.api.types.is_float_dtype(cells) for _, cells in columns) else "text",
        caption=whole_characters(str(frame.attrs.get("title", ""))),
        marked_header=tuple(range(1, depth + 1)),
        is_records=True,
    )
    table = table_from_sheet(sheet, title, name, choices)
    # The names are known only now. As choices, the types hold when the table is read again.
    codes = {fold(" ".join(dict.fromkeys(path))) for path, cells in columns if _holds_codes(cells)}
    codes -= {fold(column) for column, _ in choices.types}
    if types := [(own.name, "text") for own in table.columns if own.type == "number" and fold(own.name) in codes]:
        return table_from_sheet(sheet, title, name, replace(choices, types=tuple(sorted([*choices.types, *types]))))
    return table


def _index_levels(index: Any) -> list[tuple[str, Any]]:
    """With their names. An index with no name that only numbers the rows is no data."""
    levels = []
    for at, name in enumerate(index.names):
        cells = pd.Series(index.get_level_values(at))
        if name is None and pd.api.types.is_integer_dtype(cells):
            if len(cells) and cells.between(*_YEARS).all():
                name = "year"
            elif at == index.nlevels - 1:
                continue
        elif name is None and (cells.dtype.kind == "M" or isinstance(cells.dtype, pd.PeriodDtype)):
            name = "date"
        levels.append((_text(name), cells))
    return levels


def _holds_codes(cells: Any) -> bool:
    """pandas reads bare digits as numbers, so someone meant these as text. It leaves $1,200 and dates as strings."""
    present = cells.dropna()
    if not all(isinstance(cell, str) and cell.isascii() and cell.isdigit() for cell in present):
        return False
    return not all(len(cell) == 4 and _YEARS[0] <= int(cell) <= _YEARS[1] for cell in present)


def _texts(cells: Any) -> list[str]:
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        cells = cells.dt.tz_localize(None)  # a day is the one on the clock, not the one in UTC
    elif cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        cells = cells.astype("string").astype("Float64")  # or 0.1 would be 0.100000001490116
    return ["" if is_missing else _text(cell) for cell, is_missing in zip(cells.tolist(), cells.isna(), strict=True)]


def _text(cell: object) -> str:
    if isinstance(cell, np.ndarray | np.number | np.bool_):
        cell = cell.tolist()
    if isinstance(cell, pd.Period) and cell.freqstr == "M":
        return str(cell.strftime("%B %Y"))  # 2011-12 would be a season
    return whole_characters(str(cell) if isinstance(cell, bool) else value_text(cell))
