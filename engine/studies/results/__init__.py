"""A study's results, at any moment of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.metrics.agreement import Floats
from engine.metrics.analysis import Analysis, Scale, analyse
from engine.metrics.preferences import Preferences, preferences
from engine.studies.ratings import StudyRatings
from engine.studies.results.errors import Errors, MarkedText, errors
from engine.studies.results.tally import (
    Standing,
    StatusVerdicts,
    Tally,
    Votes,
    rated_wrong,
    splits,
    standings,
    status_verdicts,
    tally,
)
from engine.studies.sample import sentences_of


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
