"""One use of a rule: the columns that its variables stand for, and what its words said."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from engine.phrasebook.grammar.book import Rule
from engine.phrasebook.grammar.notation import Requires, Tier

# How the rows of a subject combine. By "row", they do not.
Way = Literal["total", "average", "row"]


class Phrase(NamedTuple):
    """One use of a rule, whether it is being written or read."""

    rule: Rule | None = None
    tier: Tier = Tier.WRITE
    columns: tuple[tuple[str, int], ...] = ()
    # The blanks that stand in the words, each with its mention if they are being read.
    said: tuple[tuple[str, Any], ...] = ()
    # Its tests and scopes, each with that role.
    parts: tuple[tuple[str, Phrase], ...] = ()
    low: bool | None = None
    negated: bool = False
    place: int = 2
    # Conditions on variables that no word has bound yet.
    pending: tuple[Requires, ...] = ()
    # Where the words say how a measure is combined, as "average price" does.
    way: Way | None = None
    # The words call their subject by the noun for one row.
    names_a_row: bool = False
    # What a report's words say besides, as `{+median}` does.
    notes: frozenset[str] = frozenset()

    def column(self, variable: str) -> int | None:
        for name, position in self.columns:
            if name == variable:
                return position
        return None

    def with_column(self, variable: str, position: int, tier: Tier) -> Phrase:
        return self._replace(columns=(*self.columns, (variable, position)), tier=max(self.tier, tier))


class Unbound(Exception):
    """The phrase has no meaning: its programmes need a column or a test that it lacks."""
