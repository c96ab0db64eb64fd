"""A writer's sentence as a template. Each entity that it guessed becomes a slot, and shows what kind belongs there."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

from engine.language.kinds import Result
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.entities import mask, recognise_by_rules
from engine.text.linking import Mention
from engine.text.template import Template

_OPEN_SLOT = re.compile(r"\[ENT\d*\]", re.IGNORECASE)
_FIRST_YEAR, _LAST_YEAR = 1700, 2099


class Guess(NamedTuple):
    kind: Literal["name", "amount", "year", "time"]
    # For each column that holds it, by name, one row that does.
    rows: Mapping[str, int]

    @classmethod
    def of(cls, entity: Mention, table: Table) -> "Guess":
        rows = {table.columns[at].name: row for at, row in zip(entity.columns, entity.rows, strict=True)}
        if entity.kind == "number":
            return cls("year" if entity.literal and _is_year(entity.literal.value) else "amount", rows)
        return cls("time" if entity.kind == "date" else "name", rows)

    def is_like(self, result: Result) -> bool:
        """Of the same column or kind. It need not be the same value."""
        if not isinstance(result, Value):
            return False
        if result.column is not None and result.column.name in self.rows:
            return True
        if result.type == "number":
            return self.kind == "amount" or (self.kind == "year" and _is_year(result.amount))
        return result.type != "text" and self.kind in ("time", "year")


class Guessed(NamedTuple):
    template: str
    # By slot. Those that the writer left open have none.
    guesses: Mapping[str, Guess]


def masked_guesses(written: str, table: Table) -> Guessed:
    pieces: list[str] = []
    guesses: list[Guess | None] = []
    for text in _OPEN_SLOT.split(" ".join(written.split())):
        links, entities = recognise_by_rules(text, table)
        masked = _OPEN_SLOT.sub("[ENT]", mask(links, entities).text)
        pieces.append(text.replace(text.strip(), masked) if masked else text)
        guesses += [*(Guess.of(entity, table) for entity in entities), None]
    template = Template.parse("[ENT]".join(pieces))
    return Guessed(template.text, {slot: own for slot, own in zip(template.slots, guesses, strict=False) if own})


def _is_year(value: Decimal | str) -> bool:
    return isinstance(value, Decimal) and _FIRST_YEAR <= value <= _LAST_YEAR and value == int(value)
