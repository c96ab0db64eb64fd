"""A column's cells before it has a type, and the searches that the layout makes through all of them."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Sequence

from engine.tables.cells import clean, is_missing


class Texts(Sequence[str]):
    """Searches give row numbers from 0, in order."""

    def has_longer_than(self, characters: int) -> bool:
        return any(len(text) > characters for text in self)

    def are_all(self, pattern: str) -> bool:
        return all(map(re.compile(pattern).fullmatch, self))

    @abstractmethod
    def cleaned(self) -> Texts: ...

    @abstractmethod
    def taken(self, rows: Sequence[int]) -> Texts: ...

    @abstractmethod
    def rows_of(self, text: str) -> list[int]: ...

    @abstractmethod
    def rows_equal_to(self, other: Texts) -> list[int]: ...

    @abstractmethod
    def rows_with_words(self, pattern: str) -> list[int]:
        """Where a regular expression for some words finds a match, in any case."""

    @abstractmethod
    def missing_rows(self) -> list[int]: ...


class ListedTexts(list[str], Texts):
    def cleaned(self) -> Texts:
        return ListedTexts(map(clean, self))

    def taken(self, rows: Sequence[int]) -> Texts:
        return ListedTexts(map(self.__getitem__, rows))

    def rows_of(self, text: str) -> list[int]:
        return [row for row, own in enumerate(self) if own == text]

    def rows_equal_to(self, other: Texts) -> list[int]:
        return [row for row, (own, its) in enumerate(zip(self, other, strict=True)) if own == its]

    def rows_with_words(self, pattern: str) -> list[int]:
        search = re.compile(pattern, re.IGNORECASE).search
        return [row for row, text in enumerate(self) if search(text)]

    def missing_rows(self) -> list[int]:
        return [row for row, text in enumerate(self) if is_missing(text)]
