"""What a model is shown of one table and one template. Its size does not grow with the rows."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from engine.language.syntax import ColumnRef, Constant
from engine.profile.layout.roles import subject
from engine.tables.table import Table, per_table
from engine.text.linking import Links, Mention, link
from engine.text.template import Template

MAX_COLUMNS = 24
MAX_CELLS = 24
_LONGEST_CELL = 60
COLUMN, VALUE, TEXT = 1, 2, 4


class Operand(NamedTuple):
    """Something that the programmer can point at: a column, words of the template, or a cell."""

    node: ColumnRef | Constant
    is_text: bool
    position: int | None = None
    mention: Mention | None = None
    row: int | None = None


@dataclass(frozen=True)
class Scene:
    table: Table
    links: Links
    slots: list[str]
    # Table positions of the columns in view. The first operands are these, in this order.
    columns: list[int]
    operands: list[Operand]

    @classmethod
    def of(cls, table: Table, template: str) -> Scene:
        links = link(template, table)
        columns = _columns_in_view(table, links)
        operands = [Operand(ColumnRef(table.columns[at].name), table.columns[at].type == "text", at) for at in columns]
        written = {mention.literal: mention for mention in reversed(links.operands) if mention.literal}
        operands += [
            Operand(node, not isinstance(node.value, Decimal), mention=m) for node, m in reversed(written.items())
        ]
        operands += [cell for cell in _frequent_cells(table) if cell.position in columns and cell.node not in written]
        return cls(table, links, Template(template).slots, columns, operands)

    def operand_index(self, node: ColumnRef | Constant) -> int | None:
        return self._operand_indices.get(_identity(node))

    @cached_property
    def _operand_indices(self) -> dict[object, int]:
        return {_identity(operand.node): at for at, operand in reversed(list(enumerate(self.operands)))}

    @cached_property
    def operand_kinds(self) -> list[int]:
        """COLUMN or VALUE, and TEXT if it has no order."""
        columns = len(self.columns)
        return [(COLUMN if at < columns else VALUE) | TEXT * own.is_text for at, own in enumerate(self.operands)]

    @cached_property
    def slot_tokens(self) -> list[int]:
        texts = [token.text for token in self.links.tokens]
        return [texts.index(f"[{name.lower()}]") for name in self.slots]


def _identity(node: ColumnRef | Constant) -> object:
    if isinstance(node, ColumnRef):
        return (node.name,)
    return node.value.casefold() if isinstance(node.value, str) else node.value


def _columns_in_view(table: Table, links: Links) -> list[int]:
    """In a wide table, the columns that the template speaks of come before the rest."""
    everything = range(len(table.columns))
    if len(everything) <= MAX_COLUMNS:
        return list(everything)
    named = [at for kind in ("header", "cell") for m in links.mentions if m.kind == kind for at in m.columns]
    hinted = [at for positions in links.similar_headers for at in positions]
    return sorted(list(dict.fromkeys([subject(table) or 0, *named, *hinted, *everything]))[:MAX_COLUMNS])


@per_table
def _frequent_cells(table: Table) -> list[Operand]:
    """Each text column's most frequent values, taken in turn."""
    by_column = []
    for position, column in enumerate(table.columns[:MAX_COLUMNS]):
        if column.type == "text" and len(column.rows):
            frequencies = np.bincount(column.codes[column.rows])[column.codes[column.first_rows]]
            rows = column.first_rows[np.argsort(-frequencies, kind="stable")[:MAX_CELLS]].tolist()
            short = [row for row in rows if len(column.texts[row]) <= _LONGEST_CELL]
            by_column.append([Operand(Constant(column.texts[row]), True, position, row=row) for row in short])
    cells = {cell.node: cell for turn in zip_longest(*by_column) for cell in turn if cell}
    return list(cells.values())[:MAX_CELLS]
