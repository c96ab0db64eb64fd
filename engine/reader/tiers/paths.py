"""Which cell of a table of tiers a figure quotes, by a small trained scorer of how the words bear on each path.

Of the figure it sees only the rough size, so it cannot choose a cell for holding it. `train.reader.paths` trains it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from engine.lexicon.words import STOP_WORDS, stem, words_of
from engine.profile.layout.timeline import timeline
from engine.reader.scenes.literals import Literal
from engine.reader.scenes.terms import Floats, Scene, content_words, word_matches
from engine.reader.tiers.wholes import cells_holding
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.table import Table, per_table

WEIGHTS = Path(__file__).with_name("paths.safetensors")
_MOST_CELLS = 5000
# What a label may be, by one of its words.
_SORTS = (
    {"total", "all", "both", "overall"},
    {"percent", "percentage", "proportion", "share"},
    {"number", "count", "thousands", "millions", "dollars"},
    {"confidence", "ci", "interval", "error", "se", "limit", "sample"},
    {"change", "difference", "growth", "gap"},
    {"rate", "average", "mean", "median", "ratio"},
)
_DENIALS = frozenset(("no", "not", "non", "without", "never", "excluding", "t"))
_BREAKS = frozenset((",", ";", ":", "and", "but", "while", "whereas", "than", "compared", "versus", "vs"))


class Axis(NamedTuple):
    """The rows or the columns. A label stands once for each parent."""

    labels: Sequence[str]
    # By label and label, whether they have one parent; and by path and label, whether it is on the path.
    siblings: NDArray[np.bool_]
    paths: Floats
    # By label and word, how far the word tells the label from its siblings.
    telling: Floats
    vocabulary: list[str]
    # What is known of each label and each path without a sentence.
    of_labels: Floats
    of_paths: Floats


class Grid(NamedTuple):
    """Of the table with its wholes."""

    down: Axis
    across: Axis
    # Without signs, and NaN where there is none.
    amounts: NDArray[np.float64]
    first_figures: int


class Bearing(NamedTuple):
    """Of the words on one axis."""

    labels: Floats
    paths: Floats
    members: Floats


class Evidence(NamedTuple):
    down: Bearing
    across: Bearing
    cells: Floats
    is_figure: NDArray[np.bool_]


@per_table
def grid_of(table: Table) -> Grid | None:
    whole, times = with_wholes(table), timeline(table).positions
    columns = [at for at, own in enumerate(whole.columns) if at and own.type == "number" and at not in times]
    if not columns or len(columns) * whole.row_count > _MOST_CELLS:
        return None
    amounts = np.full((whole.row_count, len(whole.columns)), np.nan)
    for at, column in ((at, whole.columns[at]) for at in columns):
        amounts[column.rows, at] = [
            abs(own.amount) if (own := column.value(row)).type == "number" else np.nan for row in column.rows.tolist()
        ]
    rows = [whole.row(row)[: columns[0]] for row in range(whole.row_count)]
    headers = [own.path or [own.name] if at in columns else [] for at, own in enumerate(whole.columns)]
    totals = [at in quotable(table) for at in range(len(rows))]
    return Grid(_axis(rows, totals, table), _axis(headers, [False] * len(headers), table), amounts, columns[0])


def _axis(paths: Sequence[Sequence[str]], totals: Sequence[bool], table: Table) -> Axis:
    paths = [tuple(own for own in dict.fromkeys(path) if content_words(own)) for path in paths]
    nodes = list(dict.fromkeys(path[:depth] for path in paths for depth in range(1, len(path) + 1))) or [("none",)]
    place = {node: at for at, node in enumerate(nodes)}
    on_path = np.zeros((len(paths), len(nodes)), np.float32)
    for at, path in enumerate(paths):
        on_path[at, [place[path[:depth]] for depth in range(1, len(path) + 1)]] = 1
    words = [content_words(node[-1]) for node in nodes]
    vocabulary = list(dict.fromkeys(word for own in words for word in own))
    index = {word: at for at, word in enumerate(vocabulary)}
    families, parents = defaultdict(list), {node[:-1] for node in nodes}
    for at, node in enumerate(nodes):
        families[node[:-1]].append(at)
    titled = set(map(stem, words_of(table.title)))
    siblings, telling = np.zeros((len(nodes),) * 2, bool), np.zeros((len(nodes), len(vocabulary)), np.float32)
    facts = {}
    for family in families.values():
        siblings[np.ix_(family, family)] = True
        shared = Counter(word for at in family for word in words[at])
        years = {at: max(re.findall(r"\b(?:19|20)\d\d\b", nodes[at][-1]), default="") for at in family}
        for at in family:
            unbracketed = content_words(re.sub(r"\(.*?\)", "", nodes[at][-1]))
            weights = np.array([(1 if word in unbracketed else 0.3) / shared[word] for word in words[at]])
            telling[at, [index[word] for word in words[at]]] = weights / weights.sum()
            facts[at] = [
                *(not sort.isdisjoint((*words[at], *words_of(nodes[at][-1]))) for sort in _SORTS),
                *(at == family[0], at == family[-1], 1 / len(family), nodes[at] in parents, len(nodes[at]) == 1),
                *(bool(years[at]), "" < years[at] == max(years.values()), 1 / len(words[at])),
                np.mean([stem(word) in titled for word in words[at]]),
                not _DENIALS.isdisjoint(words_of(nodes[at][-1])),
            ]
    order = np.cumsum([bool(path) for path in paths])
    of_paths = [
        (totals[at], not path, path in parents, order[at] == 1, order[at] == order[-1], len(path) / 3)
        for at, path in enumerate(paths)
    ]
    of_labels = np.array([facts[at] for at in range(len(nodes))], np.float32)
    labels = [node[-1] for node in nodes]
    return Axis(labels, siblings, on_path, telling, vocabulary, of_labels, np.array(of_paths, np.float32))


def evidence_for(scene: Scene, literal: Literal, grid: Grid) -> Evidence:
    literals = (own.literal for own in scene.terms if own.literal and own.tokens[0] >= scene.opening)
    figures = [own for own in literals if own == literal or _is_a_statistic(own, scene, grid)]
    # The sentence's other figures tend to stand in the same row or column as this one.
    in_line, is_taken = np.zeros((2, *grid.amounts.shape)), np.zeros(grid.amounts.shape)
    for other in (own for own in figures if own != literal and own.amount is not None):
        held = np.zeros(grid.amounts.shape)
        for cell in cells_holding(scene.table, other):
            held[cell] = 1
        held /= max(1, held.sum())
        nearness = 1 / abs(figures.index(other) - figures.index(literal))
        in_line = np.maximum(
            in_line, nearness * np.stack(np.broadcast_arrays(*(held.sum(at, keepdims=True) for at in (0, 1))))
        )
        # "Half (52%)" says one cell twice.
        if "proportion" not in (other.kind, literal.kind):
            is_taken = np.maximum(is_taken, held)
    cells = np.stack([*in_line, is_taken, *_sizes(literal, grid)], -1, dtype=np.float32)
    down, across = (_bearing(axis, scene, literal, figures) for axis in (grid.down, grid.across))
    return Evidence(down, across, cells, ~np.isnan(grid.amounts))


def _sizes(literal: Literal, grid: Grid) -> list[NDArray[np.bool_]]:
    """Whether the figure is written as the cell is, and of the size of the cell or of its column."""
    is_share, is_exact = literal.is_share, literal.kind == "number"
    stated = abs(float(literal.amount or 0)) * (1 if is_exact else 100)
    sizes = np.log(grid.amounts + 0.1)
    gaps = np.abs(sizes - np.log(np.array([stated / own + 0.1 for own in literal.scales]))[:, None, None]).min(0)
    in_column = np.fmin.reduce(gaps, 0, keepdims=True)
    has_decimals = (grid.amounts % 1 > 0).any(0, keepdims=True)
    found = [
        *(gaps > np.log(own) for own in (2, 4, 20)),
        *(in_column > np.log(own) for own in (2, 10)),
        (grid.amounts > 100) & is_share,
        ~has_decimals & (is_exact and literal.step < 1),
        has_decimals & (is_exact and literal.step == 1 and not is_share),
    ]
    return list(np.broadcast_arrays(*found))


def _is_a_statistic(literal: Literal, scene: Scene, grid: Grid) -> bool:
    word = scene.tokens[literal.start].text
    is_of_a_label = not literal.is_percentage and (word in grid.down.vocabulary or word in grid.across.vocabulary)
    return literal.kind == "proportion" or (literal.kind == "number" and word[0].isdigit() and not is_of_a_label)


def _reaches(scene: Scene, literal: Literal, figures: Sequence[Literal]) -> Floats:
    """Ways in which a token may be near the figure. The first is to be anywhere."""
    places, start = np.arange(len(scene.tokens)), literal.start
    starts = [-1, *(own.start for own in figures), len(places)]
    before, after = starts[starts.index(start) - 1], starts[starts.index(start) + 1]
    clauses = np.cumsum([own.text in _BREAKS for own in scene.tokens])
    apart = np.cumsum([own.is_word and own.text not in STOP_WORDS for own in scene.tokens])
    closeness = np.exp(-np.abs(apart - apart[start]) / 3)
    of_another = np.isin(clauses, [clauses[own.start] for own in figures if clauses[own.start] != clauses[start]])
    found = [
        *(places >= 0, clauses == clauses[start], ~of_another, of_another, places < starts[1]),
        *((before < places) & (places < start), (start < places) & (places < after)),
        *(closeness * (places < start), closeness * (places > start)),
    ]
    return np.array(found, np.float32)


def _bearing(axis: Axis, scene: Scene, literal: Literal, figures: Sequence[Literal]) -> Bearing:
    said = [token.text for token in scene.tokens]
    meaning, stems, clipped = np.moveaxis(word_matches(axis.vocabulary, said, scene.vectors), 2, 0)
    is_silent = np.array([not own.is_word or own.text in STOP_WORDS for own in scene.tokens])
    is_silent[[own.start for own in figures]] = True
    exact = np.maximum(stems, 0.8 * clipped) * ~is_silent
    alike = np.maximum(exact, (2 * meaning - 0.7).clip(0, 1) * ~is_silent)
    reaches, has = _reaches(scene, literal, figures), axis.telling > 0
    covered = axis.telling @ (alike[:, None] * reaches).max(2)
    # By label and token.
    touched = np.stack([alike[own].max(0) for own in has])
    rarity = np.log(1 + len(axis.paths) / np.maximum(1, (axis.paths @ has > 0).sum(0)))
    best = np.stack([(alike[own].max(1) * rarity[own]).max() for own in has]) / 3
    rivals = np.stack(
        [(covered * (axis.siblings[at] & (np.arange(len(has)) != at))[:, None]).max(0) for at in range(len(has))]
    )
    # In "A and B had 1 and 2", the labels come in the figures' order.
    where = np.stack([(axis.telling[at, own] @ alike[own]).argmax() for at, own in enumerate(has)])
    is_said = covered[:, 0] > 0.6
    earlier = (axis.siblings & is_said & (where < where[:, None])).sum(1)
    as_many = (axis.siblings & is_said).sum(1) == len(figures)
    is_in_order = is_said & (earlier == figures.index(literal)) & (len(figures) > 1)
    pairs = set(pairwise(stem(word) for word in said if word[0].isalnum()))
    runs = [np.mean([own in pairs for own in pairwise(map(stem, words_of(label)))] or [False]) for label in axis.labels]
    is_denied = [any(word in _DENIALS for word in said[max(0, at - 3) : at]) for at in where]
    labels = np.column_stack(
        [
            *(covered, rivals[:, [0, 1, 2]], axis.telling @ exact.max(1), has @ alike.max(1) / has.sum(1), best),
            *(axis.telling @ meaning.max(1), is_in_order, is_in_order & as_many, runs, is_said & is_denied),
            *(axis.of_labels, np.tile(_of_the_figure(scene, literal, figures), (len(has), 1))),
        ]
    )
    explained = (axis.paths[:, :, None] * touched).max(1) @ reaches[[0, 1, 2, 7, 8]].T
    paths = np.column_stack([explained - explained.max(0), axis.of_paths])
    return Bearing(labels.astype(np.float32), paths.astype(np.float32), axis.paths)


def _of_the_figure(scene: Scene, literal: Literal, figures: Sequence[Literal]) -> list[bool]:
    before = {own.text for own in scene.tokens[max(0, literal.start - 3) : literal.start]}
    is_listed = any(own.text == "respectively" for own in scene.tokens)
    return [literal.is_share, "from" in before, "to" in before, len(figures) > 1, figures[0] == literal, is_listed]


@cache
def shipped_weights() -> Mapping[str, Floats]:
    return load_file(WEIGHTS)


def cell_shares(evidence: Evidence, weights: Mapping[str, Floats]) -> NDArray[np.float64]:
    """By row and column: the mean of several scorers' probabilities."""

    def scores(bearing: Bearing, axis: int) -> Floats:
        hidden = np.tanh(bearing.labels @ weights["hidden"] + weights["bias"][:, axis, None])
        labels = np.concatenate([hidden, np.broadcast_to(bearing.labels, (len(hidden), *bearing.labels.shape))], 2)
        found: Floats = bearing.members @ labels @ weights["labels"] + bearing.paths @ weights["paths"]
        return found

    found = scores(evidence.down, 0) + scores(evidence.across, 1).swapaxes(1, 2)
    found = np.where(evidence.is_figure, found + np.moveaxis(evidence.cells @ weights["cells"], 2, 0), -np.inf)
    shares = np.exp(found - found.max((1, 2), keepdims=True), dtype=np.float64)
    mean: NDArray[np.float64] = (shares / shares.sum((1, 2), keepdims=True)).mean(0)
    return mean
