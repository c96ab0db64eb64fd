"""The open item: the unsaved work on it, what running and reading that finds, and the candidates for its slots.

Candidates take longer than an edit, so the browser asks for them afterwards, one slot at a time.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from engine import Outcome, SortieError, Table
from engine.annotating.annotation import Annotation
from engine.annotating.behaviour import Telling, telling_table
from engine.annotating.candidates import Option, claim_options, slot_options
from engine.annotating.doubts import doubts, programme_doubts
from engine.annotating.editing import without_programmes
from engine.annotating.soundness import CLAIM, SENTENCE, Problem, Review, review
from store.workbench.records import ADJUDICATOR, Answer, Assignment, own_words
from ui.app.elements import cut
from ui.widgets.reasoning import table_window

_MOST_UNDONE = 40
# One for each of the keys A to H.
MOST_OPTIONS = 8
_MOST_KEPT = 200
# More than the table's window shows.
_MOST_ROWS = 120
# A long table's window is sent with every edit, so it is kept small.
_FIRST_ROWS = 20


@dataclass(frozen=True)
class Work:
    annotation: Annotation
    comment: str = ""
    # What Undo goes back to, the latest last.
    earlier: tuple[Annotation, ...] = ()
    seconds: float = 0
    # The answer that the adjudicator began from.
    start: int | None = None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Work:
        annotation, *earlier = map(Annotation.from_json, (stored["annotation"], *stored["earlier"]))
        return cls(annotation, str(stored["comment"]), tuple(earlier), float(stored["seconds"]), stored.get("start"))

    @classmethod
    def resumed(cls, assignment: Assignment, table: Table) -> Work:
        """The unsaved edits, or else the saved answer, or else what the item came with."""
        if stored := assignment.edits:
            with suppress(SortieError, KeyError, TypeError, ValueError):  # an imported file may hold anything here
                return cls.from_json(stored)
        if answer := assignment.answer:
            comment = own_words(answer.comment) if answer.author == ADJUDICATOR else answer.comment
            return cls(reopened(answer, assignment, table), comment)
        suggested = assignment.item.suggestion.annotation
        return cls(suggested if assignment.shows_suggestion else without_programmes(review(table, suggested)))

    def to_json(self) -> Mapping[str, Any]:
        earlier = [annotation.to_json() for annotation in self.earlier]
        return {
            "annotation": self.annotation.to_json(),
            "comment": self.comment,
            "earlier": earlier,
            "seconds": self.seconds,
            "start": self.start,
        }

    def changed(self, annotation: Annotation, continues: bool = False) -> Work:
        """A change that `continues` the last, as keystrokes do, is undone together with it."""
        if annotation == self.annotation:
            return self
        earlier = self.earlier if continues else (*self.earlier, self.annotation)[-_MOST_UNDONE:]
        return replace(self, annotation=annotation, earlier=earlier)

    def undone(self) -> Work:
        return replace(self, annotation=self.earlier[-1], earlier=self.earlier[:-1])


def follows_programmes(assignment: Assignment) -> bool:
    """A model's sentence does. A person's sentence keeps its own words."""
    return assignment.shows_suggestion and not assignment.item.suggestion.annotation.stated


def reopened(answer: Answer, assignment: Assignment, table: Table) -> Annotation:
    """Saving fixed the words of every slot. Those of a model's sentence follow their programmes again."""
    if not follows_programmes(assignment):
        return answer.annotation
    computed = review(table, replace(answer.annotation, stated={})).words
    stated = {name: words for name, words in answer.annotation.stated.items() if words != computed.get(name)}
    return replace(answer.annotation, stated=stated)


class OpenItem:
    def __init__(self, assignment: Assignment, table: Table) -> None:
        self.assignment, self.table = assignment, table
        self.work = Work.resumed(assignment, table)
        self._review: Review | None = None
        self._doubts: list[Problem] | None = None
        self._warned_of: Review | None = None

    def with_annotation(self, annotation: Annotation) -> OpenItem:
        other = copy(self)
        other.work = self.work.changed(annotation)
        return other

    @property
    def review(self) -> Review:
        if self._review is None or self._review.annotation != self.work.annotation:
            self._review, self._doubts = review(self.table, self.work.annotation), None
        return self._review

    @property
    def doubts(self) -> list[Problem] | None:
        """None until the words are read. That can take longer than all the rest, so the browser asks for it apart."""
        return [] if self.review.faults else self._doubts

    def read_words(self) -> None:
        self._doubts = doubts(self.review, self.assignment.item.suggestion)

    def doubted_programmes(self) -> list[Problem]:
        """Whether or not the words are read yet."""
        known = self.doubts
        return [
            doubt for doubt in (programme_doubts(self.review) if known is None else known) if doubt.place != SENTENCE
        ]

    @property
    def is_warned(self) -> bool:
        """The person has been stopped from accepting it as it is now, and told why."""
        return self._warned_of is self.review

    def warn(self) -> None:
        self._warned_of = self.review
        self.read_words()


class Advice:
    def __init__(self) -> None:
        self._options: dict[Hashable, Sequence[Option]] = {}
        self._ready: dict[Hashable, dict[str, Any]] = {}

    def ready(self, opened: OpenItem, part: str) -> dict[str, Any] | None:
        return self._ready.get((_setting(opened, part), _programme(opened.review, part)))

    def likelier_rivals(self, opened: OpenItem, waits: bool = False) -> list[Problem]:
        """Nearly every value has several programmes, so only a suggestion with a likelier rival is worth a warning.

        Proved words are a better witness, and need none. Unless it `waits`, only advice that is ready is used.
        """
        found, held = opened.review, opened.assignment
        if found.problems or not held.shows_suggestion or (found.proof and found.proof.verdict == "supported"):
            return []
        suggested, doubted = held.item.suggestion.annotation.programmes.values(), []
        for name, programme in found.description.programmes.items():
            if programme in suggested and waits and not self.ready(opened, name):
                self.prepare(opened, name)
            advice = self.ready(opened, name) if programme in suggested else None
            if advice and advice["telling"] and programme in (texts := advice["telling"]["texts"]):
                likeliest = next((one["programme"] for one in advice["options"] if one["programme"] in texts), None)
                if likeliest and texts[likeliest] != texts[programme]:
                    doubted.append(Problem(name, f"A likelier programme gives the same value as that of [{name}]."))
        return doubted

    def prepare(self, opened: OpenItem, part: str) -> None:
        if len(self._ready) > _MOST_KEPT:
            self._options, self._ready = {}, {}
        # The list is kept while only this slot's programme changes, so a letter goes on meaning the same.
        found, setting = opened.review, _setting(opened, part)
        key = (setting, _programme(found, part))
        self._ready[key] = {"options": [], "telling": None}  # stays if the search fails, or it would be asked for again
        if setting not in self._options:
            self._options[setting] = _options(opened, part)
        options = self._options[setting]
        telling = None if part == CLAIM else _telling(found, part, options)
        self._ready[key] = {
            "options": [_option_json(option) for option in options],
            "telling": telling and _telling_json(telling),
        }


def _setting(opened: OpenItem, part: str) -> Hashable:
    annotation = opened.review.annotation
    others = tuple(opened.review.description.programmes[name] for name in annotation.slots if name != part)
    return opened.assignment.item.id, part, annotation.template, tuple(sorted(annotation.stated.items())), others


def _programme(found: Review, part: str) -> str:
    return "" if part == CLAIM else found.description.programmes[part]


def _options(opened: OpenItem, part: str) -> Sequence[Option]:
    if part == CLAIM:
        return claim_options(opened.review)
    suggestion = opened.assignment.item.suggestion
    # Rivals go by slot name, and would give a hidden suggestion away.
    applies = opened.assignment.shows_suggestion and suggestion.annotation.slots == opened.review.annotation.slots
    rivals = [suggestion.annotation.programmes[part], *suggestion.rivals.get(part, ())] if applies else []
    return slot_options(opened.review, part, rivals, MOST_OPTIONS)


def _telling(found: Review, part: str, options: Sequence[Option]) -> Telling | None:
    """Among those that give the slot's value, or failing that the value that most candidates share."""
    own = next(slot.outcome for slot in found.description.slots if slot.name == part)
    outcomes = {outcome.programme: outcome for outcome in (own, *(option.outcome for option in options)) if outcome}
    by_value: dict[str, list[str]] = {}
    for programme, outcome in outcomes.items():
        by_value.setdefault(outcome.text, []).append(programme)
    shared = [programmes for programmes in by_value.values() if len(programmes) > 1]
    if not shared:
        return None
    return telling_table(found, part, shared[0] if own and own.programme in shared[0] else max(shared, key=len))


def _option_json(option: Option) -> dict[str, Any]:
    outcome = option.outcome
    return {
        "programme": option.programme,
        "reading": outcome.reading,
        "text": cut(outcome.text),
        "lit": lit_cells(outcome),
    }


def _telling_json(telling: Telling) -> dict[str, Any]:
    changed = [{"position": change.position, "rows": [change.row]} for change in telling.changes]
    return {
        "table": {**window_on(telling.table, changed), "notes": []},
        "changes": [{"row": row, "position": position, "old": cut(old)} for row, position, old, _ in telling.changes],
        "texts": {programme: text and cut(text) for programme, text in telling.texts.items()},
    }


def window_on(table: Table, kept: list[dict[str, Any]]) -> dict[str, Any]:
    return table_window(table, [{"trace": [{"kept": kept}]}], _FIRST_ROWS)


def lit_cells(outcome: Outcome) -> list[dict[str, Any]]:
    """In the order of painting: what was only read, and then what was kept, the fewest cells last."""
    marks = {
        (kind, cells["position"], tuple(cells["rows"][:_MOST_ROWS])): cells["count"]
        for step in outcome.trace
        for kind in ("read", "kept")
        for cells in step[kind]
    }
    ordered = sorted(marks, key=lambda mark: (mark[0] == "kept", -marks[mark]))
    return [{"kind": kind, "list": {"position": position, "rows": list(rows)}} for kind, position, rows in ordered]
