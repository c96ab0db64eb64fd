"""The workbench's records: an annotation, the suggestion that an item arrives with, and reasons to reject it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from engine.descriptions.description import Description
from engine.errors import SortieError
from engine.language.parser import parse
from engine.language.syntax import Node, slots_used
from engine.text.template import MAX_SLOTS, Template

WEAK_LABELS = "weak labels"
Lesson = Literal["failure", "disagreement", "uncertain", "confident"]
LESSONS: dict[Lesson, str] = {
    "failure": "No programme was found for some of it, or what was found is not sound.",
    "disagreement": "The programmes that were found for it disagree.",
    "uncertain": "The model is unsure of its programmes.",
    "confident": "The suggestion is probably right.",
}

# The listed reasons for a rejection. Answers store these very words, so they never change.
FALSE = "The sentence is false of the table"
SENSELESS = "The sentence makes no sense"
TRIVIAL = "The sentence is trivial, or a repeat"
# The only one that says nothing against the sentence.
MISREAD = "The table is misread"
REASONS = (FALSE, SENSELESS, TRIVIAL, MISREAD)
UNWANTED = "I do not want sentences like it"
# On the Describe page, a misread table is put right instead.
REASONS_ON_SIGHT = (UNWANTED, TRIVIAL, SENSELESS, FALSE)


@dataclass(frozen=True)
class Annotation:
    # Its slots are numbered from the left. A sentence that only makes a claim has none.
    template: str
    # As typed, for every slot, and empty where there is none yet.
    programmes: Mapping[str, str] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    # The sentence's own words for a slot, which its programme must give. Any other slot shows what it computes.
    stated: Mapping[str, str] = field(default_factory=dict)
    # A programme that is true exactly when the sentence is. It may be left empty.
    claim: str = ""

    @classmethod
    def of(cls, description: Description) -> Annotation:
        """The sentence then follows its programmes."""
        return cls(description.template, description.programmes, tuple(description.order))

    @property
    def slots(self) -> list[str]:
        return Template(self.template).slots

    def with_programme(self, slot: str, programme: str) -> Annotation:
        return replace(self, programmes={**self.programmes, slot: programme})

    def to_json(self) -> dict[str, Any]:
        return {
            "template": self.template,
            "order": list(self.order),
            "programmes": {name: self.programmes[name] for name in self.slots},
            "stated": {name: self.stated[name] for name in self.slots if name in self.stated},
            "claim": self.claim,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Annotation:
        try:
            found = cls(
                stored["template"], stored["programmes"], tuple(stored["order"]), stored["stated"], stored["claim"]
            )
            texts = [found.template, found.claim, *found.order, *found.programmes.values(), *found.stated.values()]
        except (KeyError, TypeError, AttributeError) as error:
            raise SortieError("annotation", f"An annotation lacks a part, or has the wrong kind: {error}") from error
        if not all(isinstance(text, str) for text in texts):
            raise SortieError("annotation", "An annotation's template, programmes, words and claim are all text.")
        names = sorted(found.slots)
        if not sorted(found.order) == sorted(found.programmes) == names or not set(found.stated) <= set(names):
            raise SortieError("annotation", "An annotation's order and programmes name each slot of its template once.")
        if len(names) > MAX_SLOTS:
            raise SortieError("limit", f"A sentence has at most {MAX_SLOTS} slots.")
        return found


@dataclass(frozen=True)
class Suggestion:
    annotation: Annotation
    # The sentence as it arrived.
    sentence: str
    # Who suggested it: a model's name, WEAK_LABELS, or nobody.
    model: str | None = None
    # Other programmes that were considered for each slot, likeliest first.
    rivals: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Why correcting it would teach the model something, and how much, from 0 to 1.
    lesson: Lesson = "confident"
    priority: float = 0.0
    # Its logic type, where that is known.
    logic: str | None = None
    # The errors that a study's raters marked in it, in words.
    marks: Sequence[str] = ()


def parsed(programme: str) -> Node | None:
    try:
        return parse(programme)
    except SortieError:
        return None


def needs(programme: str) -> list[str]:
    """The slots that it uses, or none if it does not parse."""
    return slots_used(tree) if "[" in programme and (tree := parsed(programme)) else []
