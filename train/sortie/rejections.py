"""Fitting the selector to rejected, accepted and ordinary sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from random import Random
from statistics import median

import numpy as np
from numpy.typing import NDArray

from engine.annotating.annotation import FALSE
from engine.descriptions.description import Description, fill
from engine.descriptions.rejections import (
    PRIOR,
    Evidence,
    Opinion,
    RejectionSelector,
    chance_of,
    fact_of,
    features,
    mark,
)
from engine.descriptions.training_data import Snapshot
from engine.factcheck.proof import prove
from engine.systems.baseline import Phrasebook
from engine.systems.describing import describe
from engine.tables.table import Table
from train.examples.invented import invent_table

# One sentence pulls on a weight with less than 1, so a feature counts only once two rejections share it.
_L1, _L2 = 1.0, 0.3
# All the ordinary sentences together weigh this much for each rejection: some would be rejected if anyone looked.
_ORDINARY_WEIGHT = 2.0
_MARGIN = 0.1
_BACKGROUND_TABLES, _PICKS = 20, 5
_MOST_ACCEPTED = 2000

Marked = Iterator[tuple[int, Evidence]]


def learn_selector(
    base: RejectionSelector | None,
    rejections: Snapshot,
    gold: Snapshot,
    offered: Iterable[tuple[Table, Description]] = (),
) -> RejectionSelector | None:
    """`offered` are sentences that a model offers on the rejections' tables. None if no rejection stands."""
    retracted = set(rejections.retracted)
    known = {at: found for at, found in (base.evidence if base else {}).items() if at not in retracted}
    if not rejections.rejections and not known:
        return None
    background = chain(offered, _background(list(rejections.tables.values()))) if rejections.rejections else ()
    evidence = {**dict(_ordinary(background)), **known, **dict(_accepted(gold)), **dict(_rejected(rejections))}
    stands = any(found.opinion == Opinion.REJECTED for found in evidence.values())
    return _fitted(dict(sorted(evidence.items()))) if stands else None


def _rejected(snapshot: Snapshot) -> Marked:
    for found in snapshot.rejections:
        table = snapshot.tables[found.table_id]
        proof = prove(table, found.text)
        # That "Rex is the oldest" is false says nothing against superlatives, unless the verifier passed it.
        is_only_false = proof.verdict == "refuted" or (proof.verdict == "unknown" and FALSE in found.reason)
        seen = [] if is_only_false else features(table, proof, fill(table, found.template, found.programmes))
        yield mark(table, found.text), Evidence(Opinion.REJECTED, fact_of(table, proof), seen)


def _accepted(snapshot: Snapshot) -> Marked:
    for example in Random(0).sample(snapshot.examples, min(_MOST_ACCEPTED, len(snapshot.examples))):
        table = snapshot.tables[example.table_id]
        filled = fill(table, example.template, example.suites[0])
        proof = prove(table, example.text or filled.text)
        seen = features(table, proof, filled)
        yield mark(table, proof.sentence), Evidence(Opinion.ACCEPTED, fact_of(table, proof), seen)


def _ordinary(sentences: Iterable[tuple[Table, Description]]) -> Marked:
    for table, description in sentences:
        if proof := description.proof:
            yield mark(table, proof.sentence), Evidence(Opinion.ORDINARY, fact_of(table, proof), features(table, proof))


def _background(tables: Sequence[Table]) -> Iterator[tuple[Table, Description]]:
    """The phrasebook's picks on these tables, and on invented ones if they are few. A model would take far longer."""
    random = Random(0)
    invented = (invent_table(random) for _ in range(_BACKGROUND_TABLES))
    for table in islice(chain(random.sample(tables, len(tables)), invented), _BACKGROUND_TABLES):
        yield from ((table, description) for description in describe(table, _PICKS, model=Phrasebook()))


def _fitted(evidence: Mapping[int, Evidence]) -> RejectionSelector:
    rejected, accepted, ordinary = (
        [found.features for found in evidence.values() if found.opinion == opinion and found.features]
        for opinion in Opinion
    )
    share = min(1.0, _ORDINARY_WEIGHT * len(rejected) / max(1, len(ordinary)))
    weights = _regression(rejected, [*accepted, *ordinary], [1.0] * len(accepted) + [share] * len(ordinary))
    # What counts against every sentence alike would only make describing slower.
    usual = median(chance_of(weights, seen) for seen in ordinary or [[]])
    return RejectionSelector(weights, usual + _MARGIN, evidence)


def _regression(
    rejected: Sequence[Sequence[int]], others: Sequence[Sequence[int]], importances: Sequence[float]
) -> dict[int, float]:
    """An elastic net whose weights are never negative, so that a feature can only count against a sentence."""
    from scipy.optimize import minimize  # only rejections need it, and a bare GPU image lacks it
    from scipy.sparse import csr_array
    from scipy.special import expit

    index = {feature: at for at, feature in enumerate(sorted(set(chain(*rejected))))}
    if not index:
        return {}
    rows = [[index[feature] for feature in seen if feature in index] for seen in (*rejected, *others)]
    ends = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((np.ones(ends[-1]), list(chain(*rows)), ends), shape=(len(rows), len(index)))
    labels, importance = np.arange(len(rows)) < len(rejected), np.array([*[1.0] * len(rejected), *importances])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = matrix @ weights + PRIOR
        penalty = _L1 * weights.sum() + _L2 / 2 * weights @ weights
        slope = matrix.T @ (importance * (expit(logits) - labels)) + _L1 + _L2 * weights
        return importance @ (np.logaddexp(0, logits) - labels * logits) + penalty, slope

    found = minimize(loss, np.zeros(len(index)), jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(index)).x
    return {feature: float(found[at]) for feature, at in index.items() if found[at] > 0}
