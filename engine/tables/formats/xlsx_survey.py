"""A pass over an xlsx sheet before Calamine reads it.

Calamine gives no number formats. It also builds the whole rectangle around the cells, with a copy of each shared
string, and ends the process if that does not fit in memory.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from engine.tables.formats.archive import Attributes, walk
from engine.tables.formats.number_formats import NumberFormat
from engine.tables.limits import check_cells, check_characters, check_extent

_ROWS_BETWEEN_CHECKS = 1000


class Survey:
    def __init__(self, styles: Mapping[str, NumberFormat], string_lengths: Sequence[int], name: str) -> None:
        # By column and then row, from 0.
        self.formats: dict[int, dict[int, NumberFormat]] = {}
        self.unsaved_formulas = 0
        self._styles, self._lengths, self._name = styles, string_lengths, name
        self._row = self._column = self._last_row = self._last_column = -1
        self._first_column = 2**31
        self._cells = self._characters = 0
        self._tag, self._awaits_value = "", False
        self._cell: Attributes = {}

    def take(self, xml: Iterable[bytes]) -> None:
        walk(xml, self._start, self._text)
        self._check()

    def _start(self, tag: str, attributes: Attributes) -> None:
        self._tag = tag = tag.rpartition(":")[2] if ":" in tag else tag
        if tag == "c":
            self._cell, self._awaits_value = attributes, False
            if reference := attributes.get("r"):
                letters = reference.rstrip("0123456789")
                self._row, self._column = int(reference[len(letters) :]) - 1, _column_number(letters)
            else:
                self._column += 1
        elif tag in ("v", "is"):
            self._count_cell()
        elif tag == "f" and self._cell.get("t") != "str":
            self.unsaved_formulas, self._awaits_value = self.unsaved_formulas + 1, True
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if self._row % _ROWS_BETWEEN_CHECKS == 0:
                self._check()

    def _count_cell(self) -> None:
        row, column = self._row, self._column
        if row < 0 or column < 0:
            raise ValueError("a cell lies outside its sheet")
        self._cells += 1
        if row > self._last_row:
            self._last_row = row
        if not self._first_column <= column <= self._last_column:
            self._first_column, self._last_column = min(column, self._first_column), max(column, self._last_column)
        if style := self._styles.get(self._cell.get("s", "0")):
            self.formats.setdefault(column, {})[row] = style

    def _text(self, text: str) -> None:
        if self._tag == "t":
            self._characters += len(text)
        elif self._tag == "v":
            is_shared = self._cell.get("t") == "s" and text.strip()
            self._characters += self._lengths[int(text)] if is_shared else len(text)
            if self._awaits_value and text.strip():
                self.unsaved_formulas, self._awaits_value = self.unsaved_formulas - 1, False

    def _check(self) -> None:
        reach = f"{self._name}, which reaches row {self._last_row + 1:,} and column {self._last_column + 1:,},"
        check_extent(reach, self._last_row + 1, max(0, self._last_column - self._first_column + 1))
        check_cells(self._name, self._cells)
        check_characters(self._name, self._characters)


def string_lengths(xml: Iterable[bytes], name: str) -> list[int]:
    """Of the workbook's shared strings."""
    lengths: list[int] = []

    def start(tag: str, attributes: Attributes) -> None:
        if tag == "si" or tag.endswith(":si"):
            lengths.append(0)
            check_cells(name, len(lengths))
        elif "uniqueCount" in attributes:
            check_cells(name, int(attributes["uniqueCount"]))

    def text(part: str) -> None:
        if lengths:
            lengths[-1] += len(part)
            check_characters(name, lengths[-1])

    walk(xml, start, text)
    check_characters(name, sum(lengths))
    return lengths


@lru_cache(maxsize=4096)
def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.replace("$", "").upper()[:8]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
