"""Everything that happened in a study, as plain data. The store fills it in, and results and exports come from it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

from engine.descriptions.description import Status
from engine.factcheck.proof import Verdict
from engine.studies.design import WIN, Design

LONGEST_CORRECTION = 200
# These scripts put no spaces between words, so each of their characters is one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\s.,;:!?()\[\]\"“”。、，{_UNSPACED}]"
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTER}+(?:[.,:]{_LETTER}+)*")


def versus(*systems: str) -> str:
    return " vs ".join(systems)


class Output(NamedTuple):
    """One system's text about one table, or a pair of them. Practice and attention checks are not outputs."""

    id: int
    # What identifies the table to a reader, such as its file name: the same for every system, and unique in the study.
    table: str
    system: str
    # As the system wrote it.
    sentence: str
    # What our own verification said before anyone rated.
    status: Status = "unchecked"
    # As the raters saw it, if that differs.
    shown: str = ""
    # The second text of a pair, by a system that comes later in the study's list.
    rival: Output | None = None
    # Our checker's, in a study of error spans.
    verdict: Verdict | None = None

    @property
    def seen(self) -> str:
        return self.shown or self.sentence

    @property
    def group(self) -> str:
        """Its system, or its pair of systems."""
        return versus(self.system, self.rival.system) if self.rival else self.system


class Rating(NamedTuple):
    """A rater's latest answer about one output: at most one for each rater and output."""

    # The `Output.id`.
    output: int
    # The `Rater.name`.
    rater: str
    # One for each of the design's criteria, in their order. For a pair they are the first text's points.
    scores: tuple[int, ...]
    # The time spent on the item, if it is known.
    seconds: float | None = None
    comment: str = ""
    marks: tuple[ErrorMark, ...] = ()
    # Whether this rater saw the second text of the pair as A.
    is_swapped: bool = False

    @property
    def pressed(self) -> tuple[int, ...]:
        """The scores as the rater gave them."""
        return turned(self.scores, self.is_swapped)


def turned(scores: Sequence[int], is_swapped: bool) -> tuple[int, ...]:
    """From the points of the text shown as A to those of the pair's first, or back."""
    return tuple(WIN - score if is_swapped else score for score in scores)


class Rater(NamedTuple):
    """One person. Their answers to attention checks are only counted here."""

    # Unique in the study: a panel member's name or a participant id. The owner sees it; no export holds it.
    name: str
    # How many outputs they were asked to rate: all of them in a panel, and up to the quota in a crowd.
    assigned: int
    checks_answered: int = 0
    # Those answered with a score that means "wrong".
    checks_passed: int = 0
    # Whether their lease ran out and their unrated sentences went to others.
    timed_out: bool = False


class Exclusion(NamedTuple):
    """The owner's decision to leave a rater out of the results, or to take them back."""

    rater: str
    # False for an undoing.
    excluded: bool
    reason: str
    # In UTC.
    at: datetime


@dataclass(frozen=True)
class StudyRatings:
    name: str
    design: Design
    # In the order that tables of results list them.
    systems: Sequence[str]
    # All of them, rated or not.
    outputs: Sequence[Output]
    # Everyone who joined, in the order of joining, which gives the numbers that they have in exports.
    raters: Sequence[Rater]
    # All that are stored, those of excluded raters too.
    ratings: Sequence[Rating]
    # The whole history, oldest first. A rater's last entry holds.
    exclusions: Sequence[Exclusion] = ()
    # False while ratings may still arrive.
    closed: bool = False
    # Where the tables came from, as it reads after "from": "the LogicNLG test set". May be empty.
    source: str = ""
    # How many tables the sample was drawn from, if that is known.
    population: int | None = None
    # How each system's one sentence about a table was chosen.
    selection: str = ""
    # What the owner was told at set-up, which a reviewer needs too.
    notes: Sequence[str] = ()

    @property
    def groups(self) -> list[str]:
        """What figures are given by: the systems, or the pairs of them."""
        return [versus(*each) for each in combinations(self.systems, 2 if self.design.protocol == "pairs" else 1)]

    @cached_property
    def excluded(self) -> Mapping[str, str]:
        """The raters who are left out now, and why."""
        latest = {entry.rater: entry for entry in self.exclusions}
        return {rater: entry.reason for rater, entry in latest.items() if entry.excluded}


class ErrorMark(NamedTuple):
    # Characters of the text as it is shown, counted from 0. The end is not included.
    start: int
    end: int
    # Its place among the design's categories.
    category: int
    # The right value, if the rater gave one.
    correction: str = ""


def word_spans(text: str) -> list[tuple[int, int]]:
    """Without the punctuation around them. A text of nothing else is one word, so that it can be marked."""
    return [found.span() for found in _WORD.finditer(text)] or [(0, len(text))]


def covered(mark: ErrorMark, words: Sequence[tuple[int, int]]) -> list[int]:
    """The places of the words that it touches."""
    return [at for at, (start, end) in enumerate(words) if start < mark.end and mark.start < end]


def are_sound(marks: Sequence[ErrorMark], text: str, categories: int) -> bool:
    """Whether each is whole words of the text and has a category, and they come in order without overlapping."""
    starts, ends = map(set, zip(*word_spans(text), strict=True))
    return all(
        [*map(type, mark)] == [int, int, int, str]
        and mark.start in starts
        and mark.end in ends
        and mark.start < mark.end
        and 0 <= mark.category < categories
        and len(mark.correction) <= LONGEST_CORRECTION
        for mark in marks
    ) and all(before.end <= after.start for before, after in pairwise(marks))
