"""Candidates for a slot, and the altered table that tells them apart.

They take longer than an edit, so the browser asks for them afterwards, one slot at a time.
"""

from collections.abc import Hashable, Sequence
from typing import Any

from engine.annotating.equivalence.altering import Telling, telling_table
from engine.annotating.options import Option, claim_options, slot_options
from engine.annotating.soundness import CLAIM, Problem, Review
from ui.app.components import cut
from ui.pages.annotate.lights import lit_cells, window_on
from ui.pages.annotate.sheet import Sheet

# One for each of the keys A to H.
MOST_OPTIONS = 8
_MOST_KEPT = 200


class Advice:
    def __init__(self) -> None:
        self._options: dict[Hashable, Sequence[Option]] = {}
        self._ready: dict[Hashable, dict[str, Any]] = {}

    def ready(self, sheet: Sheet, part: str) -> dict[str, Any] | None:
        return self._ready.get((_setting(sheet, part), _programme(sheet.review, part)))

    def likelier_rivals(self, sheet: Sheet, waits: bool = False) -> list[Problem]:
        """Nearly every value has several programmes, so only a suggestion with a likelier rival is worth a warning.

        Proved words are a better witness, and need none. Unless it `waits`, only advice that is ready is used.
        """
        found, held = sheet.review, sheet.assignment
        if found.problems or not held.shows_suggestion or (found.proof and found.proof.verdict == "supported"):
            return []
        suggested, doubted = held.item.suggestion.annotation.programmes.values(), []
        for name, programme in found.description.programmes.items():
            if programme in suggested and waits and not self.ready(sheet, name):
                self.prepare(sheet, name)
            advice = self.ready(sheet, name) if programme in suggested else None
            if advice and advice["telling"] and programme in (texts := advice["telling"]["texts"]):
                likeliest = next((one["programme"] for one in advice["options"] if one["programme"] in texts), None)
                if likeliest and texts[likeliest] != texts[programme]:
                    doubted.append(Problem(name, f"A likelier programme gives the same value as that of [{name}]."))
        return doubted

    def prepare(self, sheet: Sheet, part: str) -> None:
        if len(self._ready) > _MOST_KEPT:
            self._options, self._ready = {}, {}
        # The list is kept while only this slot's programme changes, so a letter goes on meaning the same.
        found, setting = sheet.review, _setting(sheet, part)
        key = (setting, _programme(found, part))
        self._ready[key] = {"options": [], "telling": None}  # stays if the search fails, or it would be asked for again
        if setting not in self._options:
            self._options[setting] = _options(sheet, part)
        options = self._options[setting]
        telling = None if part == CLAIM else _telling(found, part, options)
        self._ready[key] = {
            "options": [_option_json(option) for option in options],
            "telling": telling and _telling_json(telling),
        }


def _setting(sheet: Sheet, part: str) -> Hashable:
    annotation = sheet.review.annotation
    others = tuple(sheet.review.description.programmes[name] for name in annotation.slots if name != part)
    return sheet.assignment.item.id, part, annotation.template, tuple(sorted(annotation.stated.items())), others


def _programme(found: Review, part: str) -> str:
    return "" if part == CLAIM else found.description.programmes[part]


def _options(sheet: Sheet, part: str) -> Sequence[Option]:
    if part == CLAIM:
        return claim_options(sheet.review)
    suggestion = sheet.assignment.item.suggestion
    # Rivals go by slot name, and would give a hidden suggestion away.
    applies = sheet.assignment.shows_suggestion and suggestion.annotation.slots == sheet.review.annotation.slots
    rivals = [suggestion.annotation.programmes[part], *suggestion.rivals.get(part, ())] if applies else []
    return slot_options(sheet.review, part, rivals, MOST_OPTIONS)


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
