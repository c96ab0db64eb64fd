"""Memory that all tabs share, bounded by size and by age."""

import threading
import time
import weakref
from collections.abc import Callable, Hashable
from typing import Any

from engine import Table

# In seconds: the age at which a cached result goes.
CACHED_FOR = 1800
# With its indexes, after describing.
_BYTES_A_CELL, _BYTES_A_TABLE = 250, 2**20
LARGE = 16 * 2**20

# Set when something large was let go of. Tables have cycles, so only the collector frees them.
has_garbage = threading.Event()
_lock = threading.RLock()
_shelves: "weakref.WeakSet[Shelf]" = weakref.WeakSet()


class Shelf:
    """What was put there longest ago goes first."""

    def __init__(self, most_bytes: int, seconds: float) -> None:
        self.most_bytes, self._seconds, self._lock = most_bytes, seconds, threading.RLock()
        self._held: dict[Hashable, tuple[Any, int, float]] = {}
        with _lock:
            _shelves.add(self)

    def put(self, key: Hashable, thing: object, size: int) -> None:
        with self._lock:
            self._held.pop(key, None)
            if size <= self.most_bytes:
                self._held[key] = (thing, size, time.monotonic() + self._seconds)
            self.tidy()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            self.tidy()
            return self._held[key][0] if key in self._held else None

    def tidy(self) -> None:
        with self._lock:
            total = sum(size for _, size, _ in self._held.values())
            for key, (_, size, until) in list(self._held.items()):
                if total <= self.most_bytes and until > time.monotonic():
                    break
                del self._held[key]
                total -= size
                if size >= LARGE:
                    has_garbage.set()


def tidy_shelves() -> None:
    with _lock:
        shelves = list(_shelves)
    for shelf in shelves:
        shelf.tidy()


# A table lives while a tab or the shelf has it.
_tables: weakref.WeakValueDictionary[Hashable, Table] = weakref.WeakValueDictionary()
_recent_tables = Shelf(256 * 2**20, CACHED_FOR)


def size_of(table: Table) -> int:
    return _BYTES_A_TABLE + _BYTES_A_CELL * table.row_count * len(table.columns)


def shared_table(key: Hashable, load: Callable[[], Table]) -> Table:
    """One copy for all tabs. One that is too large for the shelf stays there alone."""
    table = _tables.get(key) or _tables.setdefault(key, load())
    _recent_tables.put(key, table, min(size_of(table), _recent_tables.most_bytes))
    return table
