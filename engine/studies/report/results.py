"""A study's results at any moment of it: its ratings as arrays, and what they say of systems, raters and sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from engine.descriptions.description import PROMISES
from engine.factcheck.proof import Verdict
from engine.metrics.agreement import Floats, Statistic, kappa_figure, kappa_terms
from engine.metrics.analysis import Analysis, Scale, analyse
from engine.metrics.preferences import Preferences, preferences
from engine.studies.design import Criterion
from engine.studies.ratings import Output, Rater, Rating, StudyRatings
from engine.studies.report.marks import Errors, MarkedText, errors
from engine.studies.sample import sentences_of

Indices = NDArray[np.intp]
# Fewer ratings than this say nothing of a rater's habits.
_ENOUGH = 10
_HASTY_SHARE = 1 / 3
_AGREEMENT_GAP = 0.2
MOST_SPLITS = 20


@dataclass(frozen=True)
class Tally:
    # For each stored rating: the place of its output and of its rater in the study's lists, and whether it counts.
    output: Indices
    rater: Indices
    included: NDArray[np.bool_]
    # For each criterion: the place on the scale of each stored rating's score.
    categories: list[Indices]
    # For each criterion: the included ratings, by output and category.
    counts: list[Floats]

    @property
    def sizes(self) -> Floats:
        """How many included ratings each output has."""
        sizes: Floats = self.counts[0].sum(axis=1)
        return sizes


def tally(study: StudyRatings) -> Tally:
    outputs = {output.id: at for at, output in enumerate(study.outputs)}
    raters = {rater.name: at for at, rater in enumerate(study.raters)}
    output = np.array([outputs[rating.output] for rating in study.ratings], dtype=np.intp)
    rater = np.array([raters[rating.rater] for rating in study.ratings], dtype=np.intp)
    included = np.array([name not in study.excluded for name in raters], dtype=bool)[rater]
    categories, counts = [], []
    for at, criterion in enumerate(study.design.criteria):
        categories.append(np.array([criterion.scores.index(rating.scores[at]) for rating in study.ratings], np.intp))
        counts.append(np.zeros((len(outputs), len(criterion.scores))))
        np.add.at(counts[-1], (output[included], categories[-1][included]), 1)
    return Tally(output, rater, included, categories, counts)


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


@dataclass(frozen=True)
class Votes:
    """How many raters gave one sentence each score of one criterion."""

    output: Output
    criterion: Criterion
    counts: tuple[int, ...]


@dataclass(frozen=True)
class StatusVerdicts:
    """The rated sentences of one status or one verdict of our checker, by what most of their raters said."""

    status: str
    accepted: int
    tied: int
    wrong: int

    @property
    def sentences(self) -> int:
        return self.accepted + self.tied + self.wrong


def splits(study: StudyRatings, tally: Tally) -> list[Votes]:
    """The sentences whose scores lie furthest apart, as a share of their scale."""
    found = []
    for criterion, counts in zip(study.design.criteria, tally.counts, strict=True):
        places, sizes = np.linspace(0, 1, counts.shape[1]), np.maximum(tally.sizes, 1)
        variances = (counts @ places**2 / sizes - (counts @ places / sizes) ** 2).round(9)
        for at in np.argsort(-variances, kind="stable")[:MOST_SPLITS].tolist():
            if variances[at] > 0:
                found.append((variances[at], sizes[at], _votes(study.outputs[at], criterion, counts[at])))
    return [votes for *_, votes in sorted(found, key=lambda entry: entry[:2], reverse=True)[:MOST_SPLITS]]


def rated_wrong(study: StudyRatings, tally: Tally) -> list[Votes]:
    """The sentences that more than half of their raters called wrong. Those that we had verified come first."""
    if not (criterion := study.design.correctness):
        return []
    counts, margins = _margins(study, tally, criterion)
    found = [_votes(study.outputs[at], criterion, counts[at]) for at in np.flatnonzero(margins > 0).tolist()]
    return sorted(found, key=lambda votes: votes.output.status != "verified")


def status_verdicts(study: StudyRatings, tally: Tally) -> list[StatusVerdicts]:
    return _by_majority(study, tally, [output.status for output in study.outputs], PROMISES)


def checker_verdicts(study: StudyRatings, tally: Tally) -> list[StatusVerdicts]:
    found = _by_majority(study, tally, [output.verdict or "" for output in study.outputs], get_args(Verdict))
    return [each for each in found if each.status]


def _by_majority(study: StudyRatings, tally: Tally, ours: Sequence[str], order: Iterable[str]) -> list[StatusVerdicts]:
    if not (criterion := study.design.correctness):
        return []
    _, margins = _margins(study, tally, criterion)
    statuses = np.array(ours, dtype=str)
    found = []
    for status in dict.fromkeys([*order, *ours]):
        if len(signs := np.sign(margins[(statuses == status) & (tally.sizes > 0)])):
            found.append(StatusVerdicts(status, *(int((signs == sign).sum()) for sign in (-1, 0, 1))))
    return found


def _margins(study: StudyRatings, tally: Tally, criterion: Criterion) -> tuple[Floats, Floats]:
    """The criterion's counts, and for each output the votes for "wrong" less the others."""
    counts = tally.counts[study.design.criteria.index(criterion)]
    return counts, counts @ np.where(np.isin(criterion.scores, criterion.wrong), 1.0, -1.0)


def _votes(output: Output, criterion: Criterion, counts: Floats) -> Votes:
    return Votes(output, criterion, tuple(map(int, counts.tolist())))


@dataclass(frozen=True)
class Counts:
    """Ratings on each criterion. Practice and attention checks are in none of these."""

    stored: int
    excluded: int

    @property
    def exported(self) -> int:
        return self.stored - self.excluded

    @property
    def why_empty(self) -> str:
        if self.exported:
            return ""
        if self.stored:
            return "There are no results, because every rating is from an excluded rater."
        return "There are no results, because no sentence has been rated. Practice and attention checks do not count."

    def __str__(self) -> str:
        tallies = ", ".join(f"{count:,} {name}" for name, count in self.to_json().items())
        return f"Ratings on each criterion: {tallies}."

    def to_json(self) -> dict[str, int]:
        return {"stored": self.stored, "excluded": self.excluded, "exported": self.exported}


@dataclass(frozen=True)
class Coverage:
    """Of one system or pair of systems, without excluded raters."""

    system: str
    sentences: int
    # Sentences with any rating, and with as many as the design asks for.
    started: int
    complete: int
    ratings: int
    missing: int


@dataclass(frozen=True)
class Results:
    study: StudyRatings
    tally: Tally
    # Each table's number, which is its `item` in exports.
    items: Mapping[str, str]
    counts: Counts
    coverage: Sequence[Coverage]
    criteria: Mapping[str, Analysis]
    raters: Sequence[Standing]
    splits: Sequence[Votes]
    verdicts: Sequence[StatusVerdicts]
    wrong: Sequence[Votes]
    # Only for error spans.
    errors: Errors | None
    # Only for pairs, by criterion.
    preferences: Mapping[str, Preferences]


def results(study: StudyRatings) -> Results:
    tallied = tally(study)
    tables = dict.fromkeys(output.table for output in study.outputs)
    numbers = {table: str(number) for number, table in enumerate(tables, 1)}
    items = [(numbers[output.table], output.group) for output in study.outputs]
    is_paired = study.design.protocol == "pairs"
    counted = list(zip(study.design.criteria, tallied.counts, strict=True))
    criteria = {
        criterion.name: analyse(
            counts, items, Scale(tuple(map(str, criterion.scores)), criterion.scores), study.groups, not is_paired
        )
        for criterion, counts in counted
    }
    return Results(
        study,
        tallied,
        numbers,
        Counts(len(study.ratings), int((~tallied.included).sum())),
        [_coverage(study, tallied, system) for system in study.groups],
        criteria,
        standings(study, tallied),
        splits(study, tallied),
        status_verdicts(study, tallied),
        rated_wrong(study, tallied),
        errors(study) if study.design.protocol == "spans" else None,
        {criterion.name: _preferences(study, counts) for criterion, counts in counted if is_paired},
    )


def _preferences(study: StudyRatings, counts: Floats) -> Preferences:
    tables = {table: at for at, table in enumerate(sorted({output.table for output in study.outputs}))}
    systems = {system: at for at, system in enumerate(study.systems)}
    choices = np.zeros((len(tables), len(systems), len(systems), counts.shape[1]))
    for output, row in zip(study.outputs, counts, strict=True):
        if output.rival:
            choices[tables[output.table], systems[output.system], systems[output.rival.system]] = row
    return preferences(choices, study.systems)


def _coverage(study: StudyRatings, tallied: Tally, system: str) -> Coverage:
    sizes = tallied.sizes[np.array([output.group == system for output in study.outputs], dtype=bool)]
    missing = np.maximum(study.design.raters - sizes, 0)
    return Coverage(system, len(sizes), *(int(each.sum()) for each in (sizes > 0, missing == 0, sizes, missing)))


class WrongSentence(NamedTuple):
    # The `Output.id`.
    output: int
    # As it was written.
    sentence: str
    # What the raters marked, in words.
    marks: Sequence[str] = ()


def wrong_sentences(results: Results) -> list[WrongSentence]:
    """A summary's score does not say which of its sentences is wrong, but its marks do."""
    if results.errors:
        return [sentence for text in results.errors.marked for sentence in _marked_wrong(text)]
    if results.study.design.length > 1:
        return []
    return [WrongSentence(votes.output.id, votes.output.sentence) for votes in results.wrong]


def _marked_wrong(text: MarkedText) -> Iterator[WrongSentence]:
    written, shown = (sentences_of(each, text.design.length) for each in (text.output.sentence, text.output.seen))
    start = 0
    for sentence, seen in zip(written, shown, strict=True):
        end = start + len(seen)
        if 2 * sum(any(mark.start < end and start < mark.end for mark in own) for own in text.marks) > len(text.marks):
            yield WrongSentence(text.output.id, sentence, text.described(start, end))
        start = end + 1
