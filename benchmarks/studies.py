"""How often the paired test errs and the intervals cover, in simulated studies of two systems and four raters.

The ratings are drawn at random, here and for tests. They are never a result.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ttest_ind

from engine.descriptions.description import Status
from engine.metrics.agreement import Floats, agreement
from engine.metrics.analysis import Scale, analyse
from engine.metrics.resampling import Estimate
from engine.studies.plan import PRESETS
from engine.studies.ratings import Output, Rater, Rating, StudyRatings

_CUTS = (-1.0, 0.0)

_SCALE = Scale(("0", "1", "2"), (0, 1, 2))
_LENIENCIES = (-0.4, -0.1, 0.1, 0.4)
_SYSTEMS = ("a", "b")
_POPULATION = 50_000


def scripted_scores(
    random: np.random.Generator, tables: int, qualities: Sequence[float], leniencies: Sequence[float]
) -> NDArray[np.intp]:
    """Scores from 0 to 2, by table, system and rater. Tables, sentences and raters each have an effect of their own."""
    systems, raters = len(qualities), len(leniencies)
    latent = (
        np.array(qualities)[:, None]
        + random.normal(0, 0.6, (tables, 1, 1))
        + random.normal(0, 1.0, (tables, systems, 1))
        + np.array(leniencies)
        + random.normal(0, 0.5, (tables, systems, raters))
    )
    return np.asarray(np.digitize(latent, _CUTS))


def scripted_study(
    tables: int = 20, qualities: Sequence[float] = (0, 0.3, 1.5), raters: int = 4, missing: float = 0
) -> StudyRatings:
    random = np.random.default_rng(0)
    systems = [f"system {at + 1}" for at in range(len(qualities))]
    leniencies = random.normal(0, 0.3, raters).tolist()
    scores = np.stack([scripted_scores(random, tables, qualities, leniencies) for _ in range(2)], axis=-1)
    statuses: Sequence[Status] = ("verified", "computed", "refuted", "unchecked")
    outputs = [
        Output(at, f"table-{table}.csv", systems[system], f"Scripted sentence {at}.", statuses[at % len(statuses)])
        for at, (table, system) in enumerate(np.ndindex(tables, len(systems)))
    ]
    people = [Rater(f"scripted-{at + 1}", len(outputs)) for at in range(raters)]
    ratings = [
        Rating(output.id, rater.name, tuple(given), float(random.uniform(4, 20)))
        for output, row in zip(outputs, scores.reshape(len(outputs), raters, -1).tolist(), strict=True)
        for rater, given in zip(people, row, strict=True)
        if random.random() >= missing
    ]
    design = replace(PRESETS["sortie"], tables=tables, raters=raters)
    return StudyRatings("Scripted study", design, systems, outputs, people, ratings, closed=True)


def simulate(studies: int, tables: int, missing: float = 0, gap: float = 0) -> dict[str, float]:
    """Shares of the studies. `gap` is the second system's true lead, and each rating is lost with chance `missing`."""
    random, qualities = np.random.default_rng(0), (0, gap)
    population = scripted_scores(random, _POPULATION, qualities, _LENIENCIES)
    true_kappa = agreement(_counts(population)).fleiss_kappa.value or 0
    true_difference = population[:, 0].mean() - population[:, 1].mean()
    items = [(str(table), system) for table in range(tables) for system in _SYSTEMS]
    seen = Counter[str]()
    for _ in range(studies):
        scores = scripted_scores(random, tables, qualities, _LENIENCIES)
        scores[random.random(scores.shape) < missing] = -1
        found = analyse(_counts(scores), items, _SCALE, _SYSTEMS)
        given = (scores[:, at][scores[:, at] >= 0] for at in range(len(_SYSTEMS)))
        seen["significant"] += found.comparisons[0].better is not None
        seen["significant if ratings were independent"] += int(ttest_ind(*given).pvalue < 0.05)
        seen["mean covered"] += _covers(found.systems["a"].mean, population[:, 0].mean())
        seen["kappa covered"] += _covers(found.overall.kappa, true_kappa)
        seen["difference covered"] += _covers(found.comparisons[0].difference, true_difference)
    return {name: count / studies for name, count in seen.items()}


def _counts(scores: NDArray[np.intp]) -> Floats:
    return np.stack([(scores == score).sum(axis=-1).ravel() for score in range(3)], axis=1).astype(float)


def _covers(estimate: Estimate, truth: float) -> bool:
    return bool(estimate.interval and estimate.interval[0] <= truth <= estimate.interval[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2_000)
    studies = parser.parse_args().studies
    for tables, missing, gap in ((10, 0, 0), (30, 0, 0), (30, 0.4, 0), (300, 0, 0), (30, 0, 0.3), (300, 0, 0.3)):
        rates = ", ".join(f"{name} {rate:.1%}" for name, rate in simulate(studies, tables, missing, gap).items())
        print(f"{tables} tables, {missing:.0%} missing, gap {gap}: {rates}", flush=True)


if __name__ == "__main__":
    main()
