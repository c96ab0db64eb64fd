"""What the search may read of a table, and how much: columns, and the numbers, dates and words inside their text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.language.kinds import Cells
from engine.language.syntax import Call, ColumnRef, Node, call, walk
from engine.lexicon.cues import IN_CELLS
from engine.lexicon.words import STOP_WORDS, singular, words_of
from engine.profile.layout.roles import roles
from engine.search.space.sentence import Sentence
from engine.tables.column import ABSENT, Column, per_column
from engine.tables.derived.embedded import dates_in, embedded_date, numbers_in
from engine.tables.table import Table, per_table

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

# The two ends of an order: each one's operator, cue and sign.
ENDS = (("MAX", "high", 1), ("MIN", "low", -1))
_SAMPLE = 30
_MOST_READ_INSIDE = 12
# Reading inside text takes a pattern for each cell, so only this many cells are read.
_CELLS_READ_INSIDE = 100_000
_CELLS_READ = 20_000
_SHARED_LETTERS = 4
# For each row, against an operator that is one array operation. These ones loop over decimals or texts.
_WEIGHTS = {"TOTAL_BY": 130, "AVG_BY": 130, "CONTAINS": 100, "TOTAL": 25, "AVG": 25}
_WEIGHTS |= dict.fromkeys(("SUM_EACH", "DIFF_EACH", "MUL_EACH", "DIV_EACH", "CORRELATION"), 300)


def passes(table: Table, most: int, cells: int) -> int:
    """How many passes over a column to make, if together they may read about this many cells."""
    return max(1, min(most, cells // max(1, table.row_count)))


class Budget:
    """Work is counted and not timed, so that a slow machine finds the same programmes as a fast one."""

    def __init__(self, table: Table, work: int) -> None:
        self.rows, self.left = table.row_count, work
        self.is_untouched = True

    def allows(self, tree: Node) -> bool:
        """Spends what running the tree takes, if that much is left. The first tree is always allowed."""
        work = self.rows * sum(_WEIGHTS.get(node.operator, 1) for node in walk(tree) if isinstance(node, Call))
        if work > self.left and not self.is_untouched:
            return False
        self.left, self.is_untouched = self.left - work, False
        return True


@dataclass(frozen=True, eq=False)
class Field:
    position: int
    node: Node
    column: Column
    # How little the sentence says of it.
    cost: float

    @property
    def is_inside_text(self) -> bool:
        return not isinstance(self.node, ColumnRef)

    @property
    def cells(self) -> Cells:
        return Cells(self.column, self.column.rows)

    @property
    def present(self) -> Mask:
        mask: Mask = self.column.codes != ABSENT
        return mask

    @property
    def amounts(self) -> Floats:
        """For each row, NaN where it has none. Floats only find candidates, and the executor then checks them."""
        return _amounts(self.column)


@per_column
def _amounts(column: Column) -> Floats:
    levels = np.array([*map(float, column.amounts), *[np.nan] * (len(column.words) + 1)])
    return levels[column.codes]


def fields_of(sentence: Sentence) -> list[Field]:
    """Those that the sentence speaks of come first."""
    table = sentence.table
    plain = [
        Field(position, ColumnRef(column.name), column, sentence.column_costs[position])
        for position, column in enumerate(table.columns)
        if len(column.rows)
    ]
    plain.sort(key=lambda field: field.cost)
    readable = [field for field in plain if _inside(table)[field.position]][:_MOST_READ_INSIDE]
    inside = [
        found for field in readable[: _CELLS_READ_INSIDE // max(1, table.row_count)] for found in _within(field, table)
    ]
    return sorted(plain + inside, key=lambda field: field.cost)


def _within(field: Field, table: Table) -> Iterator[Field]:
    for rank, operator in enumerate(_inside(table)[field.position]):
        column = (dates_in if operator == "DATES" else numbers_in)(field.column)
        # An undated sentence still speaks of "the first" and "the latest".
        cost = min(field.cost, 1.2) if operator == "DATES" and roles(table)[field.position] != "note" else field.cost
        if len(column.amounts) > 1:
            yield Field(field.position, call(operator, field.node), column, cost + 0.3 + rank)


@per_table
def _inside(table: Table) -> list[tuple[str, ...]]:
    """For each column, the operators that find amounts in its text, the likelier first."""
    return [_readers(column) if column.type == "text" else () for column in table.columns]


def _readers(column: Column) -> tuple[str, ...]:
    sample = [column.texts[row][:200].lower() for row in column.rows[:_SAMPLE].tolist()]
    dates = [parts for text in sample if (parts := embedded_date(text))]
    if 2 * sum(bool(parts.day or parts.month > 1) for parts in dates) > len(sample):
        return ("DATES",)
    if 2 * sum(bool(re.search(r"\d", text)) for text in sample) < len(sample):
        return ()
    return ("NUMBERS", "DATES") if 2 * len(dates) > len(sample) and not sample[0][:4].isdigit() else ("NUMBERS",)


class Vocabulary:
    """The words inside a column's cells, and which of them a sentence's word may stand for."""

    def __init__(self, column: Column, most_cells: int) -> None:
        # A long column is known by its first distinct values.
        is_whole = len(column.rows) <= most_cells
        rows = column.rows if is_whole else column.first_rows[:most_cells]
        has_parts = column.type in ("text", "date")
        counts: Counter[str] = Counter()
        for text, times in Counter(column.texts[row] for row in rows.tolist()).items():
            counts.update({word: times for word in words_of(text[:200]) if has_parts or word.isalpha()})
        self.words = {singular(word): word for word in counts}
        # In how many cells each word stands that is in several, but is not a whole cell.
        self.shared = {
            word: count
            for word, count in counts.most_common(40)
            if is_whole and 1 < count < len(rows) and word.isalpha() and column.code_of(word) is None
        }
        self._by_beginning: dict[str, list[str]] = defaultdict(list)
        for word in filter(str.isalpha, self.words):
            self._by_beginning[word[:_SHARED_LETTERS]].append(word)

    def like(self, word: str) -> Iterator[tuple[float, str]]:
        """The cells' words for this one, each with a cost: "Italy" for "Italian", and "W" for "won"."""
        if word in self.words:
            yield -0.1, self.words[word]
            return
        yield from ((-0.3, self.words[other]) for other in IN_CELLS.get(word, ()) if other in self.words)
        yield from ((0.3, self.words[other]) for other in self._by_beginning.get(word[:_SHARED_LETTERS], [])[:2])
        if len(word) > _SHARED_LETTERS and word[:3] in self.words and word[:3] not in STOP_WORDS:
            yield 0.8, word[:3]  # a code, as "fra" is


@per_table
def vocabularies(table: Table) -> list[Vocabulary]:
    return [Vocabulary(column, _CELLS_READ // len(table.columns)) for column in table.columns]
