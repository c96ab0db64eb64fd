"""A table as a paragraph: in the words of the paper's B.1, or as a terse grid."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.errors import Span
from engine.tables.table import Table

LONGEST_CELL = 100
_LONGEST_TITLE = 200


@dataclass
class Passage:
    text: str = ""
    # By position: where each column's name first stands.
    names: dict[int, Span] = field(default_factory=dict)
    # By position and row.
    cells: dict[tuple[int, int], Span] = field(default_factory=dict)

    def add(self, before: str, words: str) -> Span:
        """Returns the place of `words`."""
        start = len(self.text) + len(before)
        self.text += before + words
        return start, len(self.text)


def linearise(table: Table, columns: Sequence[int], rows: Sequence[int], terse: bool = False) -> Passage:
    """Rows keep the numbers that they have in the table. With no row, the columns are listed."""
    if terse:
        return _grid(table, columns, rows)
    passage = Passage("Given the table")
    if title := _on_one_line(table.title[:_LONGEST_TITLE]):
        passage.add(" titled ", title)
    for at, row in enumerate(rows):
        passage.text += ";" if at else ","
        _add_row(passage, table, columns, row)
    for at, position in enumerate([] if rows else columns):
        name = _on_one_line(table.columns[position].name)
        passage.names[position] = passage.add(", " if at else ", the columns are ", name)
    passage.text += ". Start Describing: "
    return passage


def row_text(table: Table, columns: Sequence[int], row: int, terse: bool = False) -> str:
    """What one row adds to a passage."""
    passage = Passage("" if terse else ";")
    (_add_grid_row if terse else _add_row)(passage, table, columns, row)
    return passage.text


def _grid(table: Table, columns: Sequence[int], rows: Sequence[int]) -> Passage:
    passage = Passage(" " + _on_one_line(table.title[:_LONGEST_TITLE]))
    for at, position in enumerate(columns):
        passage.names[position] = passage.add(" | " if at else " : ", _on_one_line(table.columns[position].name))
    for row in rows:
        _add_grid_row(passage, table, columns, row)
    passage.text += " => "
    return passage


def _add_grid_row(passage: Passage, table: Table, columns: Sequence[int], row: int) -> None:
    for at, position in enumerate(columns):
        passage.cells[position, row] = passage.add(" | " if at else " ; ", _cell(table, position, row))


def _add_row(passage: Passage, table: Table, columns: Sequence[int], row: int) -> None:
    passage.text += f" in row {row + 1}"
    for position in columns:
        passage.names.setdefault(position, passage.add(", the ", _on_one_line(table.columns[position].name)))
        passage.cells[position, row] = passage.add(" is ", _cell(table, position, row))


def _cell(table: Table, position: int, row: int) -> str:
    return _on_one_line(table.columns[position].texts[row][:LONGEST_CELL]) or "empty"


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
