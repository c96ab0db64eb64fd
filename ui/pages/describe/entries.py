"""The descriptions on the Describe page: the model's, a person's saved ones, and edits to either."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from typing import NamedTuple

from engine import Description, Slot, SortieError, Table, describe
from engine.descriptions.description import PERSON
from engine.text.template import Template
from store import Correction
from ui.app.memory import return_freed_memory
from ui.workflows.sentences.verdicts import Declined, JudgedCandidates, declined_slots, sampled

LISTED = 5


class _Origin(NamedTuple):
    table: Table
    suggestion: Description | None
    correction: Correction | None
    edits: Mapping[str, str]


@dataclass(frozen=True)
class Entry:
    key: str
    # What the model wrote for this template, and what was saved for it.
    suggestion: Description | None
    saved: Description | None
    # With the unsaved edits.
    shown: Description
    typed: Mapping[str, str]
    origin: _Origin

    @property
    def is_edited(self) -> bool:
        return self.shown is not (self.saved or self.suggestion)

    @cached_property
    def declined(self) -> list[Declined]:
        return declined_slots(self.origin.table, self.suggestion, self.shown) if self.suggestion else []


def suggest(
    table: Table,
    columns: Sequence[str],
    template: str | None,
    logic: str | None,
    like: str | None,
    model: str,
    seed: int,
) -> tuple[list[Description], JudgedCandidates | None]:
    """With a sampler's candidates. The page lists a template once, so it asks for more where sentences share one."""
    drawn = None if template or logic or like else sampled(table, LISTED, columns, model, seed)
    ask = partial(describe, table, template=template, columns=columns, logic=logic, like=like, model=model, seed=seed)
    for written in [drawn.offered] if drawn else map(ask, (LISTED, 2 * LISTED)):
        found: dict[str, Description] = {}
        for description in written:
            found.setdefault(description.template, description)
        if len(found) == len(written):
            break
    return_freed_memory()
    return list(found.values())[:LISTED], drawn.judged if drawn else None


def entries(
    table: Table,
    suggestions: Sequence[Description],
    corrections: Sequence[Correction],
    edits: Mapping[str, Mapping[str, str]],
    earlier: Sequence[Entry] = (),
) -> list[Entry]:
    """One for each template. Saved and edited ones stay listed when the model writes other sentences.

    An `earlier` entry that was made from the same things is kept, so that nothing is run or verified twice.
    """
    suggested = {description.template: description for description in suggestions}
    saved = {correction.template: correction for correction in corrections}
    known = {entry.shown.template: entry for entry in earlier}
    found = []
    for template in dict.fromkeys([*suggested, *saved, *edits]):
        origin = _Origin(table, suggested.get(template), saved.get(template), dict(edits.get(template, {})))
        entry = known.get(template)
        found.append(entry if entry and entry.origin == origin else _entry(template, origin))
    return found


def _entry(template: str, origin: _Origin) -> Entry:
    table, suggestion, correction, edits = origin
    saved = correction.description(table) if correction else None
    if suggestion and saved:
        saved = suggestion.edited(table, saved.programmes)  # keeps the probabilities that still hold
    base = saved or suggestion or _failed(template, {}, None)
    typed = {**base.programmes, **edits}
    try:
        shown = base.edited(table, typed) if edits else base
    except SortieError as cycle:
        shown = _failed(template, typed, cycle)
    key = sha256(f"{table.digest} {template}".encode()).hexdigest()[:16]
    return Entry(key, suggestion, saved, shown, typed, origin)


def _failed(template: str, programmes: Mapping[str, str], error: SortieError | None) -> Description:
    names = Template(template).slots
    return Description(template, names, [Slot(name, programmes.get(name, ""), error=error) for name in names], PERSON)
