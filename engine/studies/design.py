"""What a study asks, of whom, and how much work that is. It is frozen when the study opens."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field, StrictBool, TypeAdapter, ValidationError, model_validator
from pydantic.dataclasses import dataclass

from engine.display import counted
from engine.errors import SortieError, check_format
from engine.studies.pool import REFERENCES
from engine.validation import first_fault

FORMAT = 1
MAX_CRITERIA = 6
# Each has a digit for its key.
MAX_CATEGORIES = 9
# Scores on scales, errors marked in the text, or a choice between two texts side by side.
Protocol = Literal["scores", "spans", "pairs"]
# The points of the first text of a pair.
LOSS, TIE, WIN = 0, 1, 2
SIDES = ("B is better", "Tie", "A is better")
# Each whole number of a design, and the least and most that it may be.
LIMITS = {
    "tables": (1, 5_000),
    "seed": (0, 2**31 - 1),
    "raters": (1, 100),
    "length": (1, 20),
    "practice": (0, 20),
    "checks": (0, 100),
    "quota": (1, 1_000),
    "lease_minutes": (1, 24 * 60),
}


ONLY_KNOWN = ConfigDict(extra="forbid")
_FILLED = Field(pattern=r"\S")
_Digit = Annotated[int, Field(strict=True, ge=0, le=9)]
_Label = Annotated[str, _FILLED, Field(max_length=60)]
_Paragraphs = Annotated[str, _FILLED, Field(max_length=20_000)]
# An assumption, which is always stated beside the estimate.
SECONDS_A_SENTENCE = 25


def _limited(name: str) -> Any:
    return Field(strict=True, ge=LIMITS[name][0], le=LIMITS[name][1])


class StudySettings:
    """A group of a study's settings, whose faults are Sortie's errors whether it comes from a file or a form."""

    @model_validator(mode="wrap")
    @classmethod
    def _explained(cls: Any, given: Any, build: Callable[[Any], Any]) -> Any:
        try:
            return build(given)
        except ValidationError as error:
            name = re.sub(r"\B(?=[A-Z])", " ", cls.__name__).lower()
            raise _fault(f"In the {name}, {first_fault(error, [each.name for each in fields(cls)])}") from error


@dataclass(frozen=True, config=ONLY_KNOWN)
class Criterion(StudySettings):
    name: _Label
    question: Annotated[str, _FILLED, Field(max_length=1_000)]
    # From worst to best. Each is also the key that gives it.
    scores: tuple[_Digit, ...]
    labels: tuple[_Label, ...]
    # The scores that say the table does not support the sentence. At most one criterion has any.
    wrong: tuple[_Digit, ...] = ()

    def __post_init__(self) -> None:
        if len(self.scores) < 2 or list(self.scores) != sorted(set(self.scores)):
            raise _fault(f"{self.name!r} needs two or more scores from 0 to 9, in rising order.")
        if len(self.labels) != len(self.scores):
            raise _fault(f"{self.name!r} has {len(self.scores)} scores and {len(self.labels)} labels.")
        if not set(self.wrong) < set(self.scores):
            raise _fault(f"The scores of {self.name!r} that mean 'wrong' must be some of its scores, but not all.")

    def to_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}


@dataclass(frozen=True, config=ONLY_KNOWN)
class Category(StudySettings):
    """A kind of error."""

    name: Annotated[str, _FILLED, Field(max_length=40)]
    description: Annotated[str, Field(max_length=300)] = ""


@dataclass(frozen=True, config=ONLY_KNOWN)
class Crowd(StudySettings):
    """Anyone with the open link rates a few sentences."""

    # How many sentences one visitor rates, apart from practice and attention checks.
    quota: Annotated[int, _limited("quota")] = 30
    # How long the sentences stay reserved for a visitor who does nothing.
    lease_minutes: Annotated[int, _limited("lease_minutes")] = 30
    # Shown on finishing. If it is empty, the study makes one when it is created.
    completion_code: Annotated[str, Field(max_length=100)] = ""


@dataclass(frozen=True, config=ONLY_KNOWN)
class Design(StudySettings):
    criteria: tuple[Criterion, ...]
    instructions: _Paragraphs
    consent: _Paragraphs
    # How many tables are sampled. Each system is judged on one sentence about each.
    tables: Annotated[int, _limited("tables")]
    # How many people rate each sentence. In a panel, everyone rates everything.
    raters: Annotated[int, _limited("raters")]
    seed: Annotated[int, _limited("seed")] = 0
    # Whether every system's sentences are shown in the same case and spacing.
    normalise: StrictBool = True
    # Practice sentences and attention checks for each rater. Neither counts in the results.
    practice: Annotated[int, _limited("practice")] = 0
    checks: Annotated[int, _limited("checks")] = 0
    # None for a fixed panel.
    crowd: Crowd | None = None
    protocol: Protocol = "scores"
    # The most sentences in a text. Above 1, systems are judged on summaries.
    length: Annotated[int, _limited("length")] = 1
    categories: tuple[Category, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= len(self.criteria) <= MAX_CRITERIA:
            raise _fault(f"A study has from 1 to {MAX_CRITERIA} criteria.")
        if len({criterion.name.strip().casefold() for criterion in self.criteria}) < len(self.criteria):
            raise _fault("Two criteria have the same name.")
        if sum(bool(criterion.wrong) for criterion in self.criteria) > 1:
            raise _fault("Only one criterion may have scores that mean 'wrong'.")
        if self.checks and not self.correctness and self.protocol != "pairs":
            raise _fault("Attention checks are false sentences, so one criterion needs scores that mean 'wrong'.")
        self._check_protocol()

    def _check_protocol(self) -> None:
        if self.protocol == "pairs" and any(each != preference(each.name, each.question) for each in self.criteria):
            raise _fault("Side by side, a criterion has a name and a question, and no scale.")
        if self.protocol != "spans":
            if self.categories:
                raise _fault("Only a study of error spans has categories.")
        elif self.criteria != (ERROR_FREE,):
            raise _fault("A study of error spans has categories in place of criteria.")
        elif not 1 <= len(self.categories) <= MAX_CATEGORIES:
            raise _fault(f"A study of error spans has from 1 to {MAX_CATEGORIES} categories.")
        if len({category.name.strip().casefold() for category in self.categories}) < len(self.categories):
            raise _fault("Two categories have the same name.")

    @property
    def unit(self) -> str:
        """What is rated at once."""
        return "pair" if self.protocol == "pairs" else unit_of(self.length)

    @property
    def units(self) -> str:
        return "pairs" if self.protocol == "pairs" else unit_of(self.length, plural=True)

    def counted(self, count: int) -> str:
        return f"{count:,} {self.unit if count == 1 else self.units}"

    def passes_check(self, scores: Sequence[int]) -> bool:
        """A check is a false text, and in a pair it is the first."""
        if self.protocol == "pairs":
            return LOSS in scores and WIN not in scores
        return any(score in criterion.wrong for score, criterion in zip(scores, self.criteria, strict=True))

    @property
    def correctness(self) -> Criterion | None:
        """The criterion that says whether a sentence is true of its table."""
        return next((criterion for criterion in self.criteria if criterion.wrong), None)

    def to_json(self) -> dict[str, Any]:
        criteria = [criterion.to_json() for criterion in self.criteria]
        return {"format": FORMAT, **asdict(self), "criteria": criteria, "categories": [*map(asdict, self.categories)]}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Design:
        given = dict(stored)
        check_format(given.pop("format", FORMAT), FORMAT, "This study", "version")
        return TypeAdapter(cls).validate_python(given)


def unit_of(length: int, plural: bool = False) -> str:
    return (("sentence", "sentences") if length == 1 else ("summary", "summaries"))[plural]


def preference(name: str, question: str) -> Criterion:
    return Criterion(name, question, (LOSS, TIE, WIN), SIDES)


def _fault(message: str) -> SortieError:
    return SortieError("design", message)


# The one criterion of error spans. Its score follows from the marks.
ERROR_FREE = Criterion("Free of Errors", "Did the rater mark no error?", (0, 1), ("Has errors", "No errors"), (0,))


class Workload(NamedTuple):
    # Or summaries, or pairs.
    sentences: int
    # For each criterion.
    ratings: int
    # The panel, or the visitors that a crowd needs if each of them finishes.
    people: int
    # With the attention checks.
    sentences_each: int


def workload(design: Design, systems: int) -> Workload:
    sentences = design.tables * (math.comb(systems, 2) if design.protocol == "pairs" else systems)
    each = min(design.crowd.quota, sentences) if design.crowd else sentences
    ratings = sentences * design.raters
    return Workload(sentences, ratings, math.ceil(ratings / each), each + design.checks)


def workload_text(design: Design, systems: int) -> str:
    work = workload(design, systems)
    seconds = SECONDS_A_SENTENCE * design.length * (2 if design.protocol == "pairs" else 1)
    minutes = math.ceil(work.sentences_each * seconds / 60)
    time = counted(minutes, "minute") if minutes < 90 else f"{minutes / 60:.1f} hours"
    return (
        f"{design.counted(work.sentences)} get {counted(work.ratings, 'rating')}"
        f"{' for each criterion' * (design.protocol != 'spans')}. That takes {counted(work.people, 'rater')} who see "
        f"{design.counted(work.sentences_each)} each: about {time}, at {seconds} seconds a {design.unit}."
    )


def giveaways(design: Design, systems: Sequence[str]) -> list[str]:
    """Raters read the owner's own words too."""
    criteria = (text for each in design.criteria for text in (each.name, each.question, *each.labels))
    categories = (text for each in design.categories for text in (each.name, each.description))
    words = "\n".join([design.consent, design.instructions, *criteria, *categories])
    return [
        f"The consent text, the instructions or a criterion names the system “{system}”, and raters will read it."
        for system in systems
        if len(system) > 2 and system != REFERENCES and re.search(rf"(?<!\w){re.escape(system)}(?!\w)", words, re.I)
    ]
