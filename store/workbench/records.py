"""What the workbench's queries return, and what Review writes in a ruling's comment."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import Row

from engine.annotating.annotation import Annotation, Suggestion
from engine.errors import SortieError

# Authors that are no annotator's name. The adjudicator's answer overrules the others, and takes no seat.
OWNER, ADJUDICATOR = "owner", "adjudicator"
MOST_OVERLAP = 20

Ordering = Literal["teaching", "random"]
ORDERINGS: tuple[Ordering, ...] = ("teaching", "random")
Verdict = Literal["gold", "draft", "rejected", "inexpressible", "withdrawn"]
# "open" until enough people have answered. Then their verdict if they agree, and "disputed" if not.
State = Literal["open", "disputed", "gold", "draft", "rejected", "inexpressible"]
STATES: tuple[State, ...] = ("open", "disputed", "gold", "draft", "rejected", "inexpressible")
Hold = Literal["held", "done", "skipped", "expired"]
TOOK, KEPT, ALIKE = "Took the answer of {}.", "Kept the ruling.", "The answers of {} behave alike."
_WRITTEN = re.compile("|".join(re.escape(remark).replace(r"\{\}", ".+") for remark in (TOOK, KEPT, ALIKE)))
# Stored rulings may end so.
_SEEN = re.compile(r" ?Seen: revision \d+ by .+\.$")


@dataclass(frozen=True)
class Settings:
    overlap: int = 1
    ordering: Ordering = "teaching"
    lease_minutes: float = 30
    blind_share: float = 0
    is_open: bool = True

    def __post_init__(self) -> None:
        faults = {
            f"The overlap is a whole number from 1 to {MOST_OVERLAP}.": self.overlap not in range(1, MOST_OVERLAP + 1),
            f"The queue's order is {' or '.join(ORDERINGS)}.": self.ordering not in ORDERINGS,
            "A lease lasts more than 0 minutes, and at most 30 days.": not 0 < self.lease_minutes <= 43_200,
            "The share of items without a suggestion is from 0 to 1.": not 0 <= self.blind_share <= 1,
        }
        if fault := next((message for message, is_wrong in faults.items() if is_wrong), None):
            raise SortieError("usage", fault)


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    settings: Settings
    created_at: datetime

    @classmethod
    def of(cls, row: Row[Any]) -> Collection:
        settings = Settings(**{setting.name: getattr(row, setting.name) for setting in fields(Settings)})
        return cls(row.id, row.name, settings, row.created_at.replace(tzinfo=UTC))


@dataclass(frozen=True)
class Item:
    id: int
    collection_id: int
    key: str
    table_id: str
    title: str
    # Where it came from, in words: a file's name, a data set, a study.
    source: str
    suggestion: Suggestion
    state: State
    result_id: int | None
    created_at: datetime

    @classmethod
    def of(cls, row: Row[Any]) -> Item:
        annotation = Annotation.from_json(row.suggestion)
        advice = row.model, row.rivals, row.lesson, row.priority, row.logic
        suggestion = Suggestion(annotation, row.sentence, *advice, row.marks or ())
        place = (row.id, row.collection_id, row.key, row.table_id, row.title, row.source)
        return cls(*place, suggestion, row.state, row.result_id, row.created_at.replace(tzinfo=UTC))


@dataclass(frozen=True)
class Answer:
    """One revision of one person's answer."""

    id: int
    item_id: int
    author: str
    number: int
    verdict: Verdict
    annotation: Annotation
    text: str
    reason: str
    comment: str
    # The model whose suggestion was shown, if one was.
    model: str | None
    seconds: float | None
    created_at: datetime

    @classmethod
    def of(cls, row: Row[Any]) -> Answer:
        read = {"annotation": Annotation.from_json(row.annotation), "created_at": row.created_at.replace(tzinfo=UTC)}
        return cls(**{part.name: getattr(row, part.name) for part in fields(cls)} | read)


@dataclass(frozen=True)
class Assignment:
    """An item as one person has it."""

    item: Item
    author: str
    hold: Hold
    shows_suggestion: bool
    # Unsaved work, in whatever form the page keeps it.
    edits: Mapping[str, Any] | None = None
    edits_version: int = 0
    # Their own latest revision.
    answer: Answer | None = None

    @property
    def revision(self) -> int:
        return self.answer.number if self.answer else 0


@dataclass(frozen=True)
class View:
    """A filter on items. An empty part lets all through."""

    lesson: str = ""
    logic: str = ""
    source: str = ""
    # All must be in the title, the sentence or an answer.
    words: str = ""
    states: tuple[State, ...] = field(default=())

    @property
    def key(self) -> str:
        return hashlib.sha256(ascii(self).encode()).hexdigest()


def own_words(comment: str) -> str:
    """Nothing, unless the adjudicator typed it. Review's remark is true of one revision alone."""
    typed = _SEEN.sub("", comment)
    return "" if _WRITTEN.fullmatch(typed) else typed
