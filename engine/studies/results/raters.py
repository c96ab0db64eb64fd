"""Each rater against the rest. Excluded raters are compared too, so that the decision can be judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median

import numpy as np

from engine.metrics.agreement import Floats, Statistic, kappa_figure, kappa_terms
from engine.studies.ratings import Rater, Rating, StudyRatings
from engine.studies.results.tally import Tally

# Fewer ratings than this say nothing of a rater's habits.
_ENOUGH = 10
_HASTY_SHARE = 1 / 3
_AGREEMENT_GAP = 0.2


@dataclass(frozen=True)
class AgainstRest:
    """The first two are None where no one else rated the same sentences."""

    # The share of other raters who gave the same score, averaged over the sentences.
    agreement: float | None
    # Their score less the others' mean: above zero for a generous rater.
    leniency: float | None
    kappa_without: Statistic


@dataclass(frozen=True)
class Standing:
    rater: Rater
    # What they are called in exports.
    alias: str
    rated: int
    median_seconds: float | None
    criteria: Mapping[str, AgainstRest]
    # Reasons to look at their work. Nobody is excluded automatically.
    doubts: list[str]
    # The reason for their exclusion, or None.
    excluded: str | None


def standings(study: StudyRatings, tally: Tally) -> list[Standing]:
    own: dict[str, list[Rating]] = {rater.name: [] for rater in study.raters}
    for rating in study.ratings:
        own[rating.rater].append(rating)
    against = {criterion.name: _against_rest(study, tally, at) for at, criterion in enumerate(study.design.criteria)}
    criteria = [{name: each[at] for name, each in against.items()} for at in range(len(own))]
    seconds = [_median([rating.seconds for rating in ratings]) for ratings in own.values()]
    usual_seconds = _median(seconds)
    usual_agreement = {name: _median([one.agreement for one in each]) for name, each in against.items()}

    def doubts(at: int, rater: Rater) -> list[str]:
        failed = rater.checks_answered - rater.checks_passed
        found = [f"failed {failed} of {rater.checks_answered} attention checks"] if failed else []
        if len(own[rater.name]) < _ENOUGH:
            return found
        if len({rating.pressed for rating in own[rater.name]}) == 1:
            found.append("always gives the same scores")
        if (time := seconds[at]) is not None and usual_seconds and time < _HASTY_SHARE * usual_seconds:
            found.append("much faster than the others")
        for name, usual in usual_agreement.items():
            if (share := criteria[at][name].agreement) is not None and usual and share < usual - _AGREEMENT_GAP:
                found.append(f"often disagrees on {name}")
        return found

    return [
        Standing(
            rater,
            f"R{at + 1:0{len(str(len(own)))}}",
            len(own[rater.name]),
            seconds[at],
            criteria[at],
            doubts(at, rater),
            study.excluded.get(rater.name),
        )
        for at, rater in enumerate(study.raters)
    ]


def _against_rest(study: StudyRatings, tally: Tally, criterion: int) -> list[AgainstRest]:
    values = np.array(study.design.criteria[criterion].scores, dtype=float)
    counts, given = tally.counts[criterion], tally.categories[criterion]
    each = np.arange(len(given))
    others = counts[tally.output]
    others[each, given] -= tally.included
    shared, size = others.sum(axis=1) > 0, np.maximum(others.sum(axis=1), 1)

    def by_rater(terms: Floats) -> Floats:
        return np.column_stack([np.bincount(tally.rater, column, len(study.raters)) for column in terms.T])

    compared = by_rater(
        np.column_stack([others[each, given] / size, (values[given] - others @ values / size) * shared])
    )
    with np.errstate(invalid="ignore"):
        means = compared / by_rater(shared[:, None].astype(float))
    terms = kappa_terms(counts)
    # Rounded, so that a category which only this rater used is left with exactly nothing.
    without = (terms.sum(axis=0) + by_rater(kappa_terms(others) - terms[tally.output])).round(9)
    rows = [[figure if np.isfinite(figure) else None for figure in row] for row in means.tolist()]
    return [AgainstRest(row[0], row[1], kappa_figure(totals)) for row, totals in zip(rows, without, strict=True)]


def _median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None
