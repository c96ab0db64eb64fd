"""The cells that a figure may quote in a table of tiers, by how well the words around it match their paths.

The network has seen few such tables, so these readings stand beside its own.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.language.syntax import ColumnRef, Constant, Node, call, number
from engine.lexicon.words import STOP_WORDS
from engine.profile.layout.timeline import timeline
from engine.reader.scenes.evidence import word_matches
from engine.reader.scenes.literals import Literal
from engine.reader.scenes.terms import Scene, content_words
from engine.reader.scopes import rows_of, within
from engine.reader.tiers.wholes import cells_holding
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.table import Table

# A path's score: for each word of the sentence that it explains, for a telling word near the figure, for each label
# that goes unsaid, and for being a whole. They are a logit's, fitted on 318 cells of HiTab's development split.
_EXPLAINED, _NEAR, _UNSAID, _WHOLE = 0.5, 1.7, -4.6, 1.5
_WHOLES = frozenset(("total", "all", "both", "overall"))
_REACH = 5
# Of a cell that is over three times the figure, or under a third of it.
_OTHER_SIZE = 0.05
_LIKELIEST, _MOST_CELLS = 3, 5000


class Lookup(NamedTuple):
    programme: Node
    column: int
    probability: float


def lookups(scene: Scene, literal: Literal) -> list[Lookup]:
    """The likeliest few, and one that holds the figure. The first of each kind stands for all its like."""
    table = with_wholes(scene.table)
    times = timeline(scene.table).positions
    columns = [at for at, own in enumerate(table.columns) if at and own.type == "number" and at not in times]
    if not columns or len(columns) * table.row_count > _MOST_CELLS:
        return []
    amounts = np.full((table.row_count, len(table.columns)), np.nan)
    for at, column in ((at, table.columns[at]) for at in columns):
        amounts[column.rows, at] = [
            abs(own.amount) if (own := column.value(row)).type == "number" else np.nan for row in column.rows.tolist()
        ]
    down = _scores([table.row(row)[: columns[0]] for row in range(table.row_count)], scene, literal)
    across = _scores([own.path or [own.name] for own in table.columns], scene, literal)
    shares = np.exp(down[:, None] - down.max() + across - across.max()) * ~np.isnan(amounts)
    is_holding = np.zeros_like(shares, bool)
    for cell in cells_holding(scene.table, literal):
        is_holding[cell] = True
    stated = abs(float(literal.amount or 0)) * (100 if literal.kind == "proportion" else 1)
    shares *= np.where(is_holding | ((amounts < 3 * stated) & (stated < 3 * amounts)), 1, _OTHER_SIZE)
    shares /= max(shares.sum(), 1e-300)
    found = []
    for kind, count in ((shares * is_holding, 1), (shares * ~is_holding, _LIKELIEST)):
        places = [at for at in np.argsort(-kind, None, "stable")[:count].tolist() if kind.flat[at]]
        for at in places:
            row, position = divmod(at, kind.shape[1])
            share = kind.flat[at] * kind.sum() / kind.flat[places].sum()
            found.append(Lookup(_programme(scene.table, row, position, columns[0]), position, float(share)))
    return found


def _scores(paths: Sequence[Sequence[str]], scene: Scene, literal: Literal) -> NDArray[np.float64]:
    labels = [list(filter(None, dict.fromkeys(map(content_words, path)))) for path in paths]
    words = [sorted({word for label in path for word in label}) for path in labels]
    counts = Counter(word for own in words for word in own)
    place = {word: at for at, word in enumerate(counts)}
    matches = _matches(list(counts) or ["none"], scene, literal)
    closeness = np.exp(-np.abs(np.arange(len(scene.tokens)) - literal.start) / _REACH)
    best, near = matches.max(1), (matches * closeness).max(1)
    return np.array(
        [
            _EXPLAINED * matches[[place[word] for word in own]].max(0, initial=0).sum()
            + _NEAR * max((near[place[word]] * np.log(1 + len(paths) / counts[word]) for word in own), default=0)
            + _UNSAID * sum(1 - best[[place[word] for word in label]].mean() for label in path or ())
            + _UNSAID * (not path)
            + _WHOLE * (not _WHOLES.isdisjoint(own))
            for path, own in zip(labels, words, strict=True)
        ]
    )


def _matches(vocabulary: list[str], scene: Scene, literal: Literal) -> NDArray[np.float32]:
    """From 0 to 1, by word and token. The figure itself matches only "percent", if it is in that."""
    said = [token.text for token in scene.tokens]
    meaning, stem, clipped = np.moveaxis(word_matches(vocabulary, said, scene.vectors), 2, 0)
    found: NDArray[np.float32] = np.maximum.reduce([(2 * meaning - 0.7).clip(0, 1), stem, 0.8 * clipped])
    found[:, [not own.is_word or own.text in STOP_WORDS for own in scene.tokens]] = 0
    found[:, literal.start] = [literal.is_percentage and word == "percent" for word in vocabulary]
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
