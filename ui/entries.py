"""The descriptions on the Describe page: the model's, a person's saved ones, and edits to either."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from engine import Description, SortieError, Table
from store import Correction


@dataclass(frozen=True)
class Entry:
    key: str
    # What the model wrote, and what was saved for the same template. At least one is there.
    suggestion: Description | None
    saved: Description | None
    # With the unsaved edits, unless they form a cycle.
    shown: Description
    typed: Mapping[str, str]
    cycle: SortieError | None

    @property
    def is_edited(self) -> bool:
        return self.cycle is not None or self.shown is not (self.saved or self.suggestion)


def entries(
    table: Table,
    suggestions: Sequence[Description],
    corrections: Sequence[Correction],
    edits: Mapping[str, Mapping[str, str]],
) -> list[Entry]:
    """A saved correction takes the place of the model's description of the same template."""
    suggested = {description.template: description for description in suggestions}
    saved = {correction.template: correction.description(table) for correction in corrections}
    found = []
    for template in suggested | saved:
        suggestion, correction = suggested.get(template), saved.get(template)
        if suggestion and correction:
            correction = suggestion.edited(table, correction.programmes)  # keeps the probabilities that still hold
        base = correction or suggested[template]
        key = sha256(f"{table.digest} {template}".encode()).hexdigest()[:16]
        typed = base.programmes | dict(edits.get(key, {}))
        try:
            found.append(Entry(key, suggestion, correction, base.edited(table, typed), typed, None))
        except SortieError as cycle:
            found.append(Entry(key, suggestion, correction, base, typed, cycle))
    return found
