"""How large a table may be. Readers ask before they build, since a small file can describe a huge grid."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from engine.errors import SortieError
from engine.tables.grids.sheet import Rows

MAX_BYTES = 50 * 2**20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_CHARACTERS = 100_000_000
MAX_CELL_CHARACTERS = 100_000
MAX_UNPACKED_BYTES = 1_000_000_000
# A title, the header and notes do not count.
MARGIN_ROWS = 20


def file_bytes(path: Path) -> bytes:
    """No more than it takes to know that there are too many."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SortieError("table", f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error


def check_bytes(name: str, count: int) -> None:
    if count > MAX_BYTES:
        raise SortieError("limit", f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB.")


def check_extent(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise _past(name, f"{MAX_COLUMNS:,} columns")
    if rows - MARGIN_ROWS > MAX_ROWS:
        raise _past(name, f"{MAX_ROWS:,} rows")
    if (rows - MARGIN_ROWS) * columns > MAX_CELLS:
        raise _past(name, f"{MAX_CELLS:,} cells")


def check_cells(name: str, count: int) -> None:
    """For a count that is known before the shape is."""
    if count - MARGIN_ROWS * MAX_COLUMNS > MAX_CELLS:
        raise _past(name, f"{MAX_CELLS:,} cells")


def check_characters(name: str, count: int) -> None:
    if count > MAX_CHARACTERS:
        raise _past(name, f"{MAX_CHARACTERS:,} characters of text")


def check_longest_cell(name: str, grid: Sequence[Sequence[str]]) -> None:
    if isinstance(grid, Rows):
        is_past = any(texts.has_longer_than(MAX_CELL_CHARACTERS) for texts in grid.columns)
    else:
        is_past = max(map(len, chain.from_iterable(grid)), default=0) > MAX_CELL_CHARACTERS
    if is_past:
        raise _past(name, f"{MAX_CELL_CHARACTERS:,} characters in one cell")


def _past(name: str, limit: str) -> SortieError:
    return SortieError("limit", f"{name} has more than the limit of {limit}.")
