"""A finding: one thing worth saying about a table, before it has words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from engine.descriptions.description import Slot
from engine.language.syntax import Node
from engine.phrasebook.grammar.book import Family, book
from engine.profile.pivots import Field, Pivot, cells_of, cut
from engine.tables.values import Value

# A model is shown no more of a long list. Its programmes run on all of it.
_MOST_ROWS_SHOWN = 120


@dataclass(frozen=True, eq=False)
class Finding:
    # A family of wordings/findings.toml, and whether it is said of the low end or of a fall.
    kind: str
    low: bool
    # What it was found in, and the list that each of the family's variables stands for there.
    source: Pivot
    fields: Mapping[str, Field]
    # From 0 to about 1: how much of the table it is about, times how far it is from dull.
    score: float
    # What it tells. Of two findings that share a fact, one is said.
    facts: frozenset[object]
    # The names that it is about, and the subjects that its free choices take, from left to right.
    names: frozenset[str] = frozenset()
    choices: Sequence[Value] = ()
    # What a row of its pivot is called.
    noun: str = field(default="", kw_only=True)

    @property
    def family(self) -> Family:
        return book().findings[self.kind]

    @property
    def style(self) -> str:
        return style_of(self.kind, self.low)

    @property
    def variables(self) -> dict[str, int]:
        return {variable: at for at, variable in enumerate(self.fields)}

    @cached_property
    def pivot(self) -> Pivot:
        """The papers' given columns: just the lists that it is about, at the level at which it speaks."""
        table = self.source.table
        lists = [cells_of(own.programme, table) for own in self.fields.values()]
        rows = reduce(np.intersect1d, (cells.rows for cells in lists))
        for cells in (cells for cells in lists if cells.column.type != "text"):
            rows = rows[cells.column.codes[rows] < len(cells.column.amounts)]
        if len(rows) > _MOST_ROWS_SHOWN:
            rows = np.concatenate([rows[: _MOST_ROWS_SHOWN // 2], rows[-_MOST_ROWS_SHOWN // 2 :]])
        return cut(table, list(self.fields.values()), rows, self.noun)

    def written_out(self, programme: Node) -> Node:
        """A programme on its pivot, as one on the table."""
        return self.source.written_out(self.pivot.written_out(programme))


class Worded(NamedTuple):
    """A system's template for a finding, with programmes on the finding's pivot, in running order."""

    template: str
    programmes: Mapping[str, Node]
    system: str
    # With the scheduler's and the programmer's probabilities, where a model wrote it.
    slots: Sequence[Slot] = ()


def style_of(kind: str, low: bool) -> str:
    return f"{kind}:low" if low else f"{kind}:high"
