"""A long column's cells as one array of Arrow's, whose Python objects are made when they are needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.tables.cells import CLEANED_MARKS, clean, is_missing
from engine.tables.grids.texts import Texts

Item = TypeVar("Item")
_SINGLY = 2000

Mask = NDArray[np.bool_]

_OPENING = 1000
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
# Of spaces, only those beyond ASCII can begin or end with a byte over 127.
_MAY_BE_SPACE = np.array([byte <= ord(" ") or byte > 127 for byte in range(256)])
_MAY_OPEN_MISSING = np.array([chr(byte) in "-(nN<\\#\xe2" for byte in range(256)])
_MAY_END_MISSING = np.array([chr(byte) in "-)aAnN>!?L" or byte > 127 for byte in range(256)])


class Late(Sequence[Item], Generic[Item]):
    """Item `at` is made from the string at `array[picks[at]]`."""

    def __init__(
        self, array: Any, make: Callable[[str], Item] | None = None, picks: NDArray[np.intp] | None = None
    ) -> None:
        self.array, self._make, self._picks, self._asked = array, make, picks, 0

    def __len__(self) -> int:
        return len(self.array if self._picks is None else self._picks)

    def __iter__(self) -> Iterator[Item]:
        return iter(self._all)

    def __getitem__(self, at: Any) -> Any:
        if self._asked > _SINGLY:
            return self._all[at]
        self._asked += 1
        if isinstance(at, slice):
            return self._made(at)
        text = self.array[at if self._picks is None else self._picks[at]].as_py()
        return self._make(text) if self._make else text

    @cached_property
    def _all(self) -> list[Item]:
        self._asked = _SINGLY + 1
        return self._made(slice(None))

    def _made(self, part: slice) -> list[Item]:
        if self._picks is not None:
            return self._items(self.array.take(self._picks[part]))
        if len(strings := self.array[part]) <= _SINGLY:
            return self._items(strings)
        # Equal strings share one item, so a column of few values costs a pointer a row.
        coded = strings.dictionary_encode()
        items = self._items(coded.dictionary)
        return items if len(items) == len(coded) else np.array(items, object)[coded.indices.to_numpy()].tolist()

    def _items(self, strings: Any) -> list[Item]:
        texts = strings.to_pylist()
        return list(map(self._make, texts) if self._make else texts)


class PackedTexts(Late[str], Texts):
    def __init__(self, array: Any) -> None:
        super().__init__(array)
        self._searches: dict[str, list[int]] = {}

    @classmethod
    def of(cls, texts: Sequence[str]) -> PackedTexts:
        return cls(pa.array(texts, pa.string()))

    @cached_property
    def offsets(self) -> NDArray[np.int32]:
        start = self.array.offset
        return np.frombuffer(self.array.buffers()[1], np.int32)[start : start + len(self) + 1]

    @cached_property
    def lengths(self) -> NDArray[np.int32]:
        return np.diff(self.offsets)

    def has_longer_than(self, characters: int) -> bool:
        return any(len(self[row]) > characters for row in _rows(self.lengths > characters))

    @cached_property
    def data(self) -> bytes:
        """All the cells, end to end."""
        return bytes(self.array.buffers()[2][self.offsets[0] : self.offsets[-1]])

    @cached_property
    def highest_byte(self) -> int:
        return int(np.frombuffer(self.data, np.uint8).max(initial=0))

    @cached_property
    def recurs(self) -> bool:
        """Whether it pays to take each distinct text once."""
        return len(set(self[:_OPENING])) < 0.95 * min(_OPENING, len(self))

    @cached_property
    def encoded(self) -> tuple[PackedTexts, NDArray[np.intp]]:
        """The distinct texts, in the order in which they occur, and each row's place among them."""
        encoded = self.array.dictionary_encode()
        return PackedTexts(encoded.dictionary), encoded.indices.to_numpy().astype(np.intp)

    def has_digits(self) -> bool:
        return any(digit in self.data for digit in b"0123456789")

    def are_all(self, pattern: str) -> bool:
        return bool(self.matching(f"^(?:{pattern})$").all())

    def matching(self, pattern: str, ignore_case: bool = False) -> Mask:
        return _mask(pc.match_substring_regex(self.array, pattern, ignore_case=ignore_case))

    def changed(self, where: Mask, change: Callable[[str], str]) -> PackedTexts:
        if not where.any():
            return self
        texts = pa.array(map(change, self.array.filter(where).to_pylist()), pa.string())
        return PackedTexts(pc.replace_with_mask(self.array, pa.array(where), texts))

    def cleaned(self) -> PackedTexts:
        is_plain = self.highest_byte < 128
        marks = [mark for mark in CLEANED_MARKS if (mark.isascii() or not is_plain) and mark.encode() in self.data]
        if marks:
            return self._trimmed().changed(self.matching("|".join(f"\\x{{{ord(mark):x}}}" for mark in marks)), clean)
        has_spaces = not is_plain or bool((np.frombuffer(self.data, np.uint8) <= ord(" ")).any())
        return self._trimmed() if has_spaces and any(_MAY_BE_SPACE[end].any() for end in self.ends()) else self

    def _trimmed(self) -> PackedTexts:
        return PackedTexts(pc.utf8_trim(self.array, _SPACES))

    def ends(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Each cell's first and last bytes, which for an empty one are its neighbours'."""
        data, places = np.frombuffer(self.data or b"-", np.uint8), self.offsets - self.offsets[0]
        return data.take(places[:-1], mode="clip"), data.take(places[1:] - 1, mode="clip")

    def taken(self, rows: Sequence[int]) -> PackedTexts:
        is_run = isinstance(rows, range) and rows.step == 1
        return PackedTexts(self.array[rows[0] : rows[-1] + 1] if is_run and rows else self.array.take(_indices(rows)))

    def rows_of(self, text: str) -> list[int]:
        return _rows(_mask(pc.equal(self.array, text)) if text else self.lengths == 0)

    def rows_equal_to(self, other: Texts) -> list[int]:
        assert isinstance(other, PackedTexts)
        return _rows(_mask(pc.equal(self.array, other.array)))

    def rows_with_words(self, pattern: str) -> list[int]:
        if self.highest_byte < ord("A"):
            return []
        if pattern not in self._searches:
            distinct, indices = self.encoded if self.recurs else (self, slice(None))
            may_match = distinct._holds_anywhere(pattern.replace(r"\b", ""))
            self._searches[pattern] = _rows(distinct.matching(pattern, ignore_case=True)[indices]) if may_match else []
        return self._searches[pattern]

    def _holds_anywhere(self, pattern: str) -> bool:
        """One search of all the cells, end to end, is far quicker than one of each."""
        ends = pa.py_buffer(np.array([self.offsets[0], self.offsets[-1]], np.int32))
        whole = pa.StringArray.from_buffers(1, ends, self.array.buffers()[2])
        return bool(PackedTexts(whole).matching(pattern, ignore_case=True)[0])

    def missing_rows(self) -> list[int]:
        first, last = self.ends()
        is_empty = self.lengths == 0
        suspects = np.flatnonzero(_MAY_OPEN_MISSING.take(first) & _MAY_END_MISSING.take(last) & ~is_empty)
        is_name = ((first[suspects] | 32) == ord("n")) & (self.lengths[suspects] > len("n / a)"))
        suspects = suspects[~is_name]
        texts = self.array.take(suspects).to_pylist()
        is_empty[suspects] = list(map({text: is_missing(text) for text in set(texts)}.__getitem__, texts))
        return _rows(is_empty)


def _mask(array: Any) -> Mask:
    return np.asarray(array.to_numpy(zero_copy_only=False))


def _indices(rows: Sequence[int]) -> NDArray[np.intp]:
    return np.asarray(rows, np.intp)


def _rows(mask: Mask) -> list[int]:
    return list(np.flatnonzero(mask).tolist())
