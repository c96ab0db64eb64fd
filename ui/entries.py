"""The descriptions on the Describe page: the model's, a person's saved ones, and edits to either."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from engine import Description, Slot, SortieError, Table
from engine.description import PERSON
from engine.text.template import Template
from store import Correction


@dataclass(frozen=True)
class Entry:
    key: str
    # What the model wrote for this template, and what was saved for it.
    suggestion: Description | None
    saved: Description | None
    # With the unsaved edits.
    shown: Description
    typed: Mapping[str, str]

    @property
    def is_edited(self) -> bool:
        return self.shown is not (self.saved or self.suggestion)


def entries(
    table: Table,
    suggestions: Sequence[Description],
    corrections: Sequence[Correction],
    edits: Mapping[str, Mapping[str, str]],
) -> list[Entry]:
    """One for each template. Saved and edited ones stay listed when the model writes other sentences."""
    suggested = {description.template: description for description in suggestions}
    saved = {correction.template: correction.description(table) for correction in corrections}
    found = []
    for template in dict.fromkeys([*suggested, *saved, *edits]):
        suggestion, correction = suggested.get(template), saved.get(template)
        if suggestion and correction:
            correction = suggestion.edited(table, correction.programmes)  # keeps the probabilities that still hold
        base = correction or suggestion or _failed(template, {}, None)
        typed = base.programmes | dict(edits.get(template, {}))
        try:
            shown = base.edited(table, typed)
        except SortieError as cycle:
            shown = _failed(template, typed, cycle)
        key = sha256(f"{table.digest} {template}".encode()).hexdigest()[:16]
        found.append(Entry(key, suggestion, correction, shown, typed))
    return found


def _failed(template: str, programmes: Mapping[str, str], error: SortieError | None) -> Description:
    names = Template(template).slots
    return Description(template, names, [Slot(name, programmes.get(name, ""), error=error) for name in names], PERSON)
