"""Ratings drawn at random, for tests and simulations. They are never a result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.descriptions.description import Status
from engine.studies.plan import PRESETS
from engine.studies.ratings import Output, Rater, Rating, StudyRatings

_CUTS = (-1.0, 0.0)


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
