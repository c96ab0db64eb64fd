"""A grid that is held by column, and looked at by row."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from typing import Any, TypeVar, overload

from engine.tables.grids.texts import ListedTexts, Texts

LONG_ROWS, LONG_CELLS = 1000, 60_000
# More would only wait for the interpreter's lock, and each reserves address space.
_THREADS = 2
Found = TypeVar("Found")


def is_long(rows: int, columns: int) -> bool:
    """Whether Arrow saves more time than it takes to load."""
    return rows >= LONG_ROWS and rows * columns >= LONG_CELLS


class Rows(Sequence[list[str]]):
    def __init__(self, columns: Sequence[Texts]) -> None:
        self.columns = columns

    @classmethod
    def of(cls, grid: Sequence[Sequence[str]]) -> Rows:
        """With clean cells, and short rows padded."""
        if isinstance(grid, Rows):
            return cls(grid.for_each_column(lambda _, texts: texts.cleaned()))
        if not is_long(len(grid), max(map(len, grid), default=0)):
            return cls([ListedTexts(texts).cleaned() for texts in zip_longest(*grid, fillvalue="")])
        from engine.tables.grids.packed import PackedTexts

        return cls([PackedTexts.of(texts).cleaned() for texts in zip_longest(*grid, fillvalue="")])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __iter__(self) -> Iterator[list[str]]:
        return map(list, zip(*self.columns, strict=True))

    @overload
    def __getitem__(self, at: int) -> list[str]: ...
    @overload
    def __getitem__(self, at: slice) -> list[list[str]]: ...
    def __getitem__(self, at: Any) -> Any:
        found = [texts[at] for texts in self.columns]
        return list(map(list, zip(*found, strict=True))) if isinstance(at, slice) else found

    def for_each_column(self, work: Callable[[int, Texts], Found]) -> list[Found]:
        """Long columns are worked on side by side, since Arrow and NumPy leave the interpreter free."""
        places = range(len(self.columns))
        if not is_long(len(self), len(self.columns)):
            return list(map(work, places, self.columns))
        with ThreadPoolExecutor(_THREADS) as pool:
            return list(pool.map(work, places, self.columns))

    def taken(self, rows: Sequence[int]) -> Rows:
        return Rows([texts.taken(rows) for texts in self.columns])

    def rows_of(self, row: Sequence[str]) -> list[int]:
        """Where this very row stands."""
        found = self.columns[0].rows_of(row[0])
        for texts, text in zip(self.columns[1:], row[1:], strict=True):
            found = found and [found[at] for at in texts.taken(found).rows_of(text)]
        return found

    def without_empty_columns(self) -> Rows:
        return Rows([texts for texts in self.columns if any(texts[:10]) or len(texts.rows_of("")) < len(texts)])
