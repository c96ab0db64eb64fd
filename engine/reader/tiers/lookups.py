"""The cells that a figure may quote in a table of tiers, as programmes. They stand beside the network's readings."""

from typing import NamedTuple

import numpy as np

from engine.language.syntax import ColumnRef, Constant, Node, call, number
from engine.reader.scenes.literals import Literal
from engine.reader.scenes.terms import Scene
from engine.reader.scopes import rows_of, within
from engine.reader.tiers.paths import cell_shares, evidence_for, grid_of, shipped_weights
from engine.reader.tiers.wholes import cells_holding
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.table import Table

_LIKELIEST = 3


class Lookup(NamedTuple):
    programme: Node
    column: int
    probability: float


def lookups(scene: Scene, literal: Literal) -> list[Lookup]:
    """The likeliest few, and one that holds the figure. The first of each kind stands for all its like."""
    if not (grid := grid_of(scene.table)):
        return []
    shares = cell_shares(evidence_for(scene, literal, grid), shipped_weights())
    is_holding = np.zeros_like(shares, bool)
    for cell in cells_holding(scene.table, literal):
        is_holding[cell] = True
    found = []
    for kind, count in ((shares * is_holding, 1), (shares * ~is_holding, _LIKELIEST)):
        places = [at for at in np.argsort(-kind, None, "stable")[:count].tolist() if kind.flat[at]]
        for at in places:
            row, position = divmod(at, kind.shape[1])
            share = kind.flat[at] * kind.sum() / kind.flat[places].sum()
            found.append(Lookup(_programme(scene.table, row, position, grid.first_figures), position, float(share)))
    return found


def _programme(table: Table, row: int, position: int, labels: int) -> Node:
    """By its own label alone, if no other row has that. Rows with the same labels are told apart by their order."""
    named = [own for own in table.columns[:labels] if own.texts[row]]
    if named and row not in quotable(table) and named[-1].texts.count(named[-1].texts[row]) == 1:
        named = named[-1:]
    tests = [(ColumnRef(own.name), call("EQ", Constant(own.texts[row]))) for own in named]
    cells = within(ColumnRef(table.columns[position].name), rows_of(tests))
    filled = with_wholes(table).columns[position].rows.tolist()
    namesakes = [at for at in filled if all(own.texts[at] == own.texts[row] for own in named)]
    return call("SELECT", cells, number(namesakes.index(row) + 1)) if namesakes[1:] else cells
