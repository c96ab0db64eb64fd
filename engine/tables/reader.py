"""The one way in for users' tables."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, TypeAlias, Unpack

from engine.errors import SortieError
from engine.tables.choices import ChoiceArguments, Choices
from engine.tables.formats.detection import open_book
from engine.tables.grids.limits import check_extent, check_longest_cell, file_bytes
from engine.tables.grids.sheet import Rows
from engine.tables.layout.sheets import table_from_sheet
from engine.tables.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

TableOrFrame: TypeAlias = "Table | DataFrame"


def read_table(path: "str | Path | DataFrame", title: str | None = None, **choices: Unpack[ChoiceArguments]) -> Table:
    """Reads a file in any of the formats. Without `title`, a caption or a line above the header gives it.

    `choices` replace the reader's guesses, and are stored with the table.
    """
    if not isinstance(path, str | PathLike):
        return parse_table(path, title, **choices)
    return parse_table(file_bytes(Path(path)), title, Path(path).name, **choices)


def parse_table(
    content: "bytes | str | DataFrame",
    title: str | None = None,
    name: str = "The table",
    **choices: Unpack[ChoiceArguments],
) -> Table:
    """Reads a file's bytes, pasted text or a DataFrame. `name` is for messages, and its ending hints at the format."""
    content = bytes(content) if isinstance(content, bytearray) else content
    if not isinstance(content, bytes | str):
        from engine.tables.layout.frames import frame_table

        return frame_table(content, title, name, Choices.of(choices))
    chosen = Choices.of(choices)
    with _reading(name):
        book = open_book(content, name, chosen.encoding, chosen.header[-1] if chosen.header else None)
        sheet = book.sheet(chosen.sheet)
        place = f"Sheet “{sheet.name}” of {name}" if sheet.name else name
        width = len(sheet.grid.columns) if isinstance(sheet.grid, Rows) else max(map(len, sheet.grid), default=0)
        check_extent(place, len(sheet.grid), width)
        check_longest_cell(place, sheet.grid)
        return table_from_sheet(sheet, title, place, chosen)


def as_table(table: TableOrFrame) -> Table:
    if isinstance(table, Table):
        return table
    from engine.tables.layout.frames import frame_table

    return frame_table(table)


def sheet_names(content: bytes | str, name: str = "The table", encoding: str | None = None) -> list[str]:
    """What `sheet` can be for this file, whether or not those sheets can be read."""
    with _reading(name):
        return list(open_book(content, name, encoding).sheets)


def fallback_title(name: str, table: Table) -> str:
    """For a table that has none: its file's name, and its sheet's."""
    return ": ".join(filter(None, [PurePath(name).stem.replace("_", " "), table.as_read.name]))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    # Rows hold no cycles, and the collector would go through them again and again as they are made.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    except MemoryError:
        raise SortieError("limit", f"{name} does not fit in the memory that is free.") from None
    except RecursionError:
        raise SortieError("table", f"{name} is nested too deeply to be a table.") from None
    finally:
        if was_collecting:
            gc.enable()
