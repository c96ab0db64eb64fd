"""Win rates and Bradley-Terry strengths from choices between two systems. A tie is half a win for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import expit

from engine.metrics.agreement import NO_RATINGS, Floats, Statistic
from engine.metrics.resampling import LEVEL, Estimate, estimate, holm, paired_p_values, rate, resampled_totals

NO_STRENGTHS = "Strengths are undefined while some systems have no win or tie against the others."
_MOST_STEPS = 200


@dataclass(frozen=True)
class Record:
    """One system's results against one other, or against all."""

    wins: int
    ties: int
    losses: int
    tables: int
    win_rate: Estimate

    def to_json(self) -> dict[str, Any]:
        counts = {"tables": self.tables, "wins": self.wins, "ties": self.ties, "losses": self.losses}
        return {**counts, **self.win_rate.to_json("win_rate")}


@dataclass(frozen=True)
class Match:
    first: str
    second: str
    # The first's.
    record: Record
    p: float | None
    p_holm: float | None

    @property
    def better(self) -> str | None:
        """The preferred system, if that is significant after the correction."""
        if self.p_holm is None or self.p_holm >= LEVEL:
            return None
        return self.first if self.record.wins > self.record.losses else self.second

    def to_json(self) -> dict[str, Any]:
        test = {"p": self.p, "p_holm": self.p_holm, "better": self.better}
        return {"first": self.first, "second": self.second, **self.record.to_json(), **test}


@dataclass(frozen=True)
class Preferences:
    records: Mapping[str, Record]
    strengths: Mapping[str, Estimate]
    matches: Sequence[Match]

    def to_json(self) -> dict[str, Any]:
        systems = {
            system: {**record.to_json(), **self.strengths[system].to_json("strength")}
            for system, record in self.records.items()
        }
        return {"systems": systems, "matches": [match.to_json() for match in self.matches]}


def preferences(choices: Floats, systems: Sequence[str]) -> Preferences:
    """`choices` counts a system's losses, ties and wins, by table, system and rival. Each choice is there once."""
    both = choices + choices.transpose(0, 2, 1, 3)[..., ::-1]
    both = both[both.any(axis=(1, 2, 3))]
    points = both @ np.array([0, 0.5, 1])
    found, resampled = bradley_terry(points.sum(axis=0)), bradley_terry(resampled_totals(points))
    reason = NO_STRENGTHS if len(both) else NO_RATINGS
    strengths = {
        system: estimate(Statistic(None, reason) if np.isnan(value) else Statistic(value), resampled[:, at], len(both))
        for at, (system, value) in enumerate(zip(systems, found.tolist(), strict=True))
    }
    records = {system: _record(both[:, at].sum(axis=1)) for at, system in enumerate(systems)}
    return Preferences(records, strengths, _matches(both, systems))


def bradley_terry(wins: Floats) -> Floats:
    """Maximum-likelihood log-strengths with a mean of zero, for each matrix of the rows' wins over the columns.

    They are NaN unless a chain of wins leads from every system to every other, since no finite maximum exists then.
    """
    size = wins.shape[-1]
    identity = np.eye(size)
    exists = np.asarray((np.linalg.matrix_power((wins > 0) + identity, size) > 0).all(axis=(-2, -1)))
    wins = np.where(exists[..., None, None], wins, 1 - identity)
    games, strengths = wins + wins.swapaxes(-2, -1), np.zeros(wins.shape[:-1])
    for _ in range(_MOST_STEPS):
        chances = expit(strengths[..., :, None] - strengths[..., None, :])
        weights = games * chances * (1 - chances)
        # Newton's method. The added constant pins the mean, which the likelihood leaves free.
        information = identity * weights.sum(axis=-1, keepdims=True) - weights + 1
        step = np.linalg.solve(information, (wins - games * chances).sum(axis=-1, keepdims=True))[..., 0]
        longest = np.abs(step).max(axis=-1, keepdims=True)
        strengths += step / np.maximum(longest, 1)
        if longest.max() < 1e-10:
            break
    return np.where(exists[..., None], strengths, np.nan)


def _record(outcomes: Floats) -> Record:
    """From each table's losses, ties and wins."""
    losses, ties, wins = map(int, outcomes.sum(axis=0))
    games = outcomes.sum(axis=1)
    return Record(wins, ties, losses, int((games > 0).sum()), rate(outcomes @ np.array([0, 0.5, 1]), games))


def _matches(both: Floats, systems: Sequence[str]) -> list[Match]:
    pairs = list(combinations(range(len(systems)), 2))
    met = [pair for pair in pairs if both[:, *pair].any()]
    margins = (both[..., 2] - both[..., 0])[:, [first for first, _ in met], [second for _, second in met]]
    p_values = paired_p_values(margins)
    tests = dict(zip(met, zip(p_values.tolist(), holm(p_values).tolist(), strict=True), strict=True))
    return [
        Match(systems[first], systems[second], _record(both[:, first, second]), p, p_holm)
        for first, second in pairs
        for p, p_holm in [tests.get((first, second), (None, None))]
    ]
