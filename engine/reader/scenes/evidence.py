"""A scene as numbers: how each word bears on each term, and what the profile knows.

Of a column's figures it shows only their order of magnitude, so the reader cannot choose a reading for being true.
"""

import typing
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.profile.layout.roles import roles, subject
from engine.profile.layout.timeline import Step
from engine.profile.profile import Shape, profile
from engine.reader.scenes import literals, terms
from engine.reader.scenes.sizes import size_of
from engine.reader.scenes.terms import FIXED, STEPS, Floats, Scene, Term, word_matches
from engine.tables.choices import Role
from engine.tables.column import CellType

_COMBINES = ("total", "level", "average", "unknown")
_FLAGS = (
    *terms.KINDS,
    *(f"literal {own}" for own in literals.KINDS),
    *(f"role {own}" for own in typing.get_args(Role)),
    *(f"type {own}" for own in typing.get_args(CellType)),
    *(f"shape {own}" for own in typing.get_args(Shape)),
    *(f"step {own}" for own in typing.get_args(Step)),
    *_COMBINES,
    *("main", "subject", "grain", "dated", "percentage", "money", "whole", "only measure"),
    *("up to 1", "up to 100", "integers", "signed"),
)
_FLAG = {name: at for at, name in enumerate(_FLAGS)}
_MATCHES = 9
WORD_FEATURES = len(literals.KINDS) + 14
TERM_FEATURES = len(_FLAGS) + _MATCHES
PAIR_FEATURES = 8
# Two terms are unrelated, the same, a name and its column, a column and its name, or names of one column.
RELATIONS = 5


class Evidence(NamedTuple):
    """Its terms are the scene's, less the fixed ones."""

    words: Floats
    terms: Floats
    meanings: Floats
    # By term and word: likeness of meaning, the same stem, an abbreviation, spelt out whole, and how telling that is.
    # Then, of a figure and a column: whether it is of the size of a cell, or of a total, and how near to the median.
    pairs: Floats
    relations: NDArray[np.int64]


def sort_of(term: Term) -> str:
    """As points.POINTERS names it."""
    return term.kind if term.kind != "fixed" else "step" if term.text in STEPS else term.text


def evidence_of(scene: Scene) -> Evidence:
    own = scene.terms[len(FIXED) :]
    said = [token.text for token in scene.tokens]
    vocabulary = list(dict.fromkeys(word for term in own for word in term.words)) or ["none"]
    place = {word: at for at, word in enumerate(vocabulary)}
    vectors = scene.vectors(vocabulary)
    matches = word_matches(vocabulary, said, scene.vectors)
    matches[:, [not token.is_word for token in scene.tokens]] = 0
    pairs = np.zeros((len(own), len(said), PAIR_FEATURES), np.float32)
    meanings = np.zeros((len(own), vectors.shape[1]), np.float32)
    features = np.zeros((len(own), TERM_FEATURES), np.float32)
    families = defaultdict(list)
    for at, term in enumerate(own):
        families[term.columns if term.kind in ("member", "part") else term.kind in ("column", "spread")].append(at)
    best = np.maximum(matches[..., 0], matches[..., 1:].max(2) * 0.9).max(1)
    for family in families.values():
        # A word that all its rivals share does not tell a term from them.
        shared = np.bincount([place[word] for at in family for word in own[at].words], minlength=len(vocabulary))
        for at in family:
            pairs[at, list(own[at].tokens), 3] = 1
            if rows := [place[word] for word in own[at].words]:
                weights = 1 / shared[rows]
                pairs[at, :, :3] = matches[rows].max(0)
                pairs[at, :, 4] = (matches[rows].max(2) * weights[:, None]).max(0)
                meanings[at] = vectors[rows].mean(0)
                scores = best[rows]
                features[at, -_MATCHES:-2] = (
                    *(scores.mean(), scores.max(), scores.min(), scores @ weights / weights.sum()),
                    *((scores > 0.85).mean(), bool(own[at].tokens), np.log(len(rows)) / 2),
                )
        scores = features[family][:, [-_MATCHES, 3 - _MATCHES]]
        features[family, -2:] = 2 * (scores - scores.max(0))
    for at, term in enumerate(own):
        features[at, [_FLAG[flag] for flag in _flags(term, scene)]] = 1
        pairs[at, :, 5:] = _sizes(term, scene)
    return Evidence(_word_features(scene, pairs), features, meanings, pairs, _relations(own))


def _sizes(term: Term, scene: Scene) -> Floats:
    found = np.zeros((len(scene.tokens), 3), np.float32)
    if term.kind not in ("column", "spread", "run") or not (size := size_of(scene.table, term.columns)):
        return found
    for literal in (own.literal for own in scene.terms if own.literal and own.literal.kind == "number"):
        amounts = np.array(size.as_stored(literal))
        is_a_cell = ((size.least / 2 <= amounts) & (amounts <= size.most * 2)).any()
        is_a_total = ((size.most < amounts) & (amounts <= size.total * 2)).any()
        distance = np.abs(np.log((amounts + 0.01) / (size.median + 0.01))).min()
        found[literal.start] = is_a_cell, is_a_total, np.exp(-max(1, distance) / 2)
    return found


def _flags(term: Term, scene: Scene) -> list[str]:
    table, own = scene.table, profile(scene.table)
    flags: list[str] = [term.kind]
    if term.literal:
        return [*flags, f"literal {term.literal.kind}", *["percentage"] * term.literal.is_percentage]
    if not term.columns:
        dated = any(spread.is_dated for spread in own.spreads)
        return [*flags, f"shape {own.shape}", *(f"step {axis.step}" for axis in own.time.axes[:1]), *["dated"] * dated]
    at = term.columns[-1]
    facts = {"main": own.main in term.columns, "subject": at == subject(table), "grain": at in own.grain}
    facts["dated"] = at in own.time.positions
    if (measure := own.measures.get(at)) and roles(table)[at] == "measure":
        facts |= {measure.combine: True, "percentage": measure.unit.is_percentage, "whole": bool(measure.parts)}
        facts |= {"money": bool(measure.unit.currency), "only measure": set(own.prominence) <= set(term.columns)}
    if term.kind not in ("member", "part") and (size := size_of(table, term.columns)):
        facts |= {"up to 1": size.most <= 1, "up to 100": size.most <= 100}
        facts |= {"integers": size.are_integers, "signed": size.is_signed}
    flags += [f"role {roles(table)[at]}", f"type {table.columns[at].type}"]
    return flags + [name for name, holds in facts.items() if holds]


def _word_features(scene: Scene, pairs: Floats) -> Floats:
    own, tokens = scene.terms[len(FIXED) :], scene.tokens
    found = np.zeros((len(tokens), WORD_FEATURES), np.float32)
    for term in own:
        if term.literal:
            found[list(term.tokens), literals.KINDS.index(term.literal.kind)] = 1
            found[term.tokens[0], -1] = 1
    found[: scene.opening, -2] = 1
    found[:, -3] = [scene.text[own.start].isupper() and at not in (0, scene.opening) for at, own in enumerate(tokens)]
    found[:, -4] = [any(map(str.isupper, scene.text))]
    kinds = (("column", "spread", "run"), ("member", "part"), ("title", "rows"))
    for index, wanted in enumerate(kinds):
        if rows := [at for at, term in enumerate(own) if term.kind in wanted]:
            start = len(literals.KINDS) + 3 * index
            found[:, start : start + 3] = pairs[rows].max(0)[:, [0, 1, 3]]
    found[:, -5] = pairs[..., 2].max(0)
    return found


def _relations(own: typing.Sequence[Term]) -> NDArray[np.int64]:
    places = np.array([term.columns[0] if len(term.columns) == 1 else -1 - at for at, term in enumerate(own)])
    is_name = np.array([term.kind in ("member", "part") for term in own], np.int64)
    found = (places[:, None] == places) * (1 + is_name[:, None] + 2 * is_name)
    np.fill_diagonal(found, 1)
    return typing.cast(NDArray[np.int64], found)
