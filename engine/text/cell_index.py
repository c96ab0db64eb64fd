"""Where a table holds each spelling of a cell."""

from array import array
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Key = TypeVar("Key", bound=Hashable)
# A dict is the faster to ask, and holds all of a usual table.
_KEPT_WHOLE = 5000


class CellIndex(Generic[Key]):
    def __init__(self) -> None:
        # A column's position, then a row, and so on. A dict for each cell would take four times the memory.
        self._places: dict[Key, tuple[int, ...]] = {}

    def __iter__(self) -> Iterator[Key]:
        return iter(self._places)

    def add(self, key: Key, position: int, row: int) -> None:
        """Columns are added one after another, and each keeps its first row."""
        places = self._places.get(key, ())
        if not places or places[-2] != position:
            self._places[key] = (*places, position, row)

    def holders(self, key: Key) -> dict[int, int]:
        """A row for the position of each column that holds it."""
        places = self._places.get(key)
        return dict(zip(places[::2], places[1::2], strict=True)) if places else {}


class HashedCellIndex(Generic[Key]):
    """Past its first cells it keeps only each key's hash, which takes a tenth of the memory.

    Two keys could share their 64 bits, so it serves to suggest cells only. All are added before any is sought.
    """

    def __init__(self) -> None:
        self._first, self._count = CellIndex[Key](), 0
        self._hashes, self._positions, self._rows = array("q"), array("i"), array("i")

    def add(self, key: Key, position: int, row: int) -> None:
        self._count += 1
        if self._count <= _KEPT_WHOLE:
            self._first.add(key, position, row)
        else:
            self._hashes.append(hash(key))
            self._positions.append(position)
            self._rows.append(row)

    def holders(self, key: Key) -> dict[int, int]:
        found = self._first.holders(key)
        if self._hashes:
            hashes, order = self._sorted
            for at in order[hashes.searchsorted(hash(key)) : hashes.searchsorted(hash(key), "right")].tolist():
                found.setdefault(self._positions[at], self._rows[at])
        return found

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        hashes = np.array(self._hashes, np.int64)
        order = hashes.argsort(kind="stable")
        return hashes[order], order
