"""Where a table holds each spelling of a cell."""

from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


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
