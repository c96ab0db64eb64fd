"""Intervals, paired permutation tests and Holm's correction.

Ratings of one table are not independent, so a table is the unit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy.special import stdtrit

from engine.metrics.agreement import NO_RATINGS, Floats, Statistic

RESAMPLES = 2_000
# Fixed, so that the same ratings give the same figures wherever they are read.
SEED = 0
MIN_TABLES = 5
TOO_FEW_TABLES = f"An interval needs ratings of at least {MIN_TABLES} tables."
TOO_FEW_SHARED = f"Kappa's interval needs at least {MIN_TABLES} tables in which a sentence has two or more ratings."
TOO_FEW_COMMON = f"An interval needs at least {MIN_TABLES} tables that were rated for both systems."
UNSTABLE = "The figure rests on too few of the tables to have an interval: many resamples leave it undefined."
NO_SPREAD = "Every table gives the same figure, so resampling gives no interval."
_MOST_UNDEFINED = 0.05
_CELLS_AT_ONCE = 250_000

LEVEL = 0.05
PERMUTATIONS = 9_999
# Up to this many differences, every pattern of signs is tried.
EXACT_UP_TO = 13
_TIE = 1e-9


@dataclass(frozen=True)
class Estimate(Statistic):
    """A figure with its 95% interval. `reason` says why either is missing."""

    interval: tuple[float, float] | None = None

    def to_json(self, name: str) -> dict[str, Any]:
        return {
            name: self.value,
            f"{name}_low": self.interval[0] if self.interval else None,
            f"{name}_high": self.interval[1] if self.interval else None,
            f"{name}_reason": self.reason or None,
        }


def batches(draws: int, width: int) -> Iterator[int]:
    """Sizes that add up to `draws`, and keep a matrix of random numbers small."""
    step = max(1, _CELLS_AT_ONCE // max(width, 1))
    return (min(step, draws - start) for start in range(0, draws, step))


def resampled_totals(terms: Floats) -> Floats:
    """`terms` has a table along its first axis. The result has a resample there, and holds sums over its tables."""
    tables = len(terms)
    if not terms.size:
        return np.zeros((RESAMPLES, *terms.shape[1:]))
    random, flat, totals = np.random.default_rng(SEED), terms.reshape(tables, -1), []
    for size in batches(RESAMPLES, tables):
        drawn = random.integers(tables, size=(size, tables)) + tables * np.arange(size)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=size * tables).reshape(size, tables)
        totals.append(times_drawn.astype(float) @ flat)
    return np.concatenate(totals).reshape(RESAMPLES, *terms.shape[1:])


def ratio(totals: Floats) -> Floats:
    """The first of the last axis over the second; NaN where nothing was counted."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return totals[..., 0] / totals[..., 1]


def rate(parts: Floats, wholes: Floats, if_none: str = NO_RATINGS) -> Estimate:
    """The sum of each table's part over the sum of their wholes."""
    if not wholes.any():
        return Estimate(None, if_none)
    terms = np.column_stack([parts, wholes])[wholes > 0]
    return estimate(Statistic(float(ratio(terms.sum(axis=0)))), ratio(resampled_totals(terms)), len(terms))


def estimate(figure: Statistic, resampled: Floats, tables: int, too_few: str = TOO_FEW_TABLES) -> Estimate:
    """Hesterberg's expanded percentile interval: the plain one is too narrow when tables are few."""
    if figure.value is None:
        return Estimate(None, figure.reason)
    if tables < MIN_TABLES:
        return Estimate(figure.value, too_few)
    defined = resampled[np.isfinite(resampled)]
    if len(defined) < (1 - _MOST_UNDEFINED) * len(resampled):
        return Estimate(figure.value, UNSTABLE)
    tail = NormalDist().cdf(stdtrit(tables - 1, 0.025) * (tables / (tables - 1)) ** 0.5)
    low, high = np.quantile(defined, [tail, 1 - tail])
    if high - low < 1e-9:
        return Estimate(figure.value, NO_SPREAD)
    return Estimate(figure.value, interval=(float(low), float(high)))


def paired_p_values(differences: Floats) -> Floats:
    """A two-sided p for each column. A row is a table, with zero where the pair was not rated on it.

    If two systems are alike, each table's difference is as likely to have the other sign.
    """
    differences = np.where(np.abs(differences) < _TIE, 0, differences)
    few = np.count_nonzero(differences, axis=0) <= EXACT_UP_TO
    p_values = np.ones(differences.shape[1])
    p_values[few] = [_exact(column[column != 0]) for column in differences.T[few]]
    if not few.all():
        p_values[~few] = _sampled(differences[:, ~few])
    return p_values


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _exact(differences: Floats) -> float:
    sums = np.zeros(1)
    for difference in differences:
        sums = np.concatenate([sums + difference, sums - difference])
    return float((np.abs(sums) >= abs(differences.sum()) - _TIE).mean())


def _sampled(differences: Floats) -> Floats:
    random, tables, observed = np.random.default_rng(SEED), len(differences), differences.sum(axis=0)
    as_extreme = np.ones(len(observed))  # the observed signs count as one permutation
    for size in batches(PERMUTATIONS, tables):
        flipped = random.integers(2, size=(size, tables), dtype=bool).astype(float)
        as_extreme += (np.abs(observed - 2 * (flipped @ differences)) >= np.abs(observed) - _TIE).sum(axis=0)
    return as_extreme / (PERMUTATIONS + 1)
