"""Proof: a finished sentence's words are read back into a claim, and the claim is executed."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from engine.display import Displayed
from engine.errors import SortieError
from engine.language.execution.executor import Outcome, execute
from engine.language.execution.trace import reading
from engine.language.syntax import Node
from engine.phrasebook.grammar.book import Logic
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.meanings.claims import Reading
from engine.phrasebook.sentences import read_back
from engine.tables.table import Table

Verdict = Literal["supported", "refuted", "unknown"]
UNREAD = "Some of its words are beyond what Sortie can read into a claim about this table."
_VERDICTS: dict[bool | None, Verdict] = {True: "supported", False: "refuted", None: "unknown"}
GRAMMAR = "phrasebook"


class Mark(NamedTuple):
    """A figure, a name or a word of the sentence, by its characters, and what the table says of it."""

    start: int
    end: int
    verdict: Verdict = "unknown"
    programme: str = ""
    value: str = ""


class Rival(NamedTuple):
    """One way to read the whole sentence, with the reader's probability for it."""

    tree: Node
    holds: bool
    probability: float
    marks: Sequence[Mark] = ()

    def to_json(self) -> dict[str, Any]:
        verdict = _VERDICTS[self.holds]
        return {
            "claim": str(self.tree),
            "reading": reading(self.tree),
            "verdict": verdict,
            "probability": self.probability,
        }


@dataclass(frozen=True, repr=False)
class Check(Displayed):
    """What the table says of one sentence. Only a verdict that is no `estimate` is a proof."""

    sentence: str
    verdict: Verdict
    tree: Node | None = None
    # The claim's execution, if it runs.
    outcome: Outcome | None = None
    # Why the verdict is unknown, or is no proof.
    reason: str = ""
    # Each wrong entity as written, with the value that the table gives.
    corrections: Sequence[tuple[str, str]] = ()
    estimate: bool = False
    # The reader's probability that its estimate is right.
    confidence: float | None = None
    read_as: Reading | None = field(default=None, repr=False)
    # What read the sentence.
    system: str = GRAMMAR
    marks: Sequence[Mark] = ()
    rivals: Sequence[Rival] = ()

    @classmethod
    def of(cls, table: Table, sentence: str, tree: Node, holds: bool | None, **details: Any) -> Check:
        outcome = None
        with suppress(SortieError):  # an undecided claim need not run
            outcome = execute(tree, table)
        return cls(sentence, _VERDICTS[holds], tree, outcome, **details)

    @property
    def claim(self) -> str | None:
        return None if self.tree is None else str(self.tree)

    @property
    def reading(self) -> str | None:
        return None if self.tree is None else reading(self.tree)

    @property
    def trace(self) -> list[dict[str, Any]]:
        return self.outcome.trace if self.outcome else []

    @property
    def logic(self) -> Logic | None:
        return self.read_as.family.logic if self.read_as else None

    def _shown(self) -> dict[str, str]:
        return {
            "Sentence": self.sentence,
            "Verdict": self.verdict + " (an estimate)" * self.estimate,
            "Corrections": "\n".join(f"{written} → {right}" for written, right in self.corrections),
            "Claim": self.claim or "",
            "Reason": self.reason,
        }

    def to_json(self) -> dict[str, Any]:
        names = ("sentence", "verdict", "estimate", "confidence", "claim", "reading", "logic", "reason", "trace")
        corrections = [{"written": written, "right": right} for written, right in self.corrections]
        return {
            **{name: getattr(self, name) for name in (*names, "system")},
            "corrections": corrections,
            "marks": [own._asdict() for own in self.marks],
            "readings": [own.to_json() for own in self.rivals],
        }


def prove(table: Table, sentence: str, furthest: Tier = Tier.READ) -> Check:
    """It sees the words and the table, and nothing of whatever wrote them."""
    found = read_back(sentence, table, furthest)
    if found is None:
        return Check(sentence, "unknown", reason=UNREAD)
    if found.holds is None and found.family.is_reported:
        # Such words have other readings than the grammar's, so no claim stands in the reader's way.
        return Check(sentence, "unknown", reason=found.reason)
    return Check.of(
        table, sentence, found.claim, found.holds, reason=found.reason, corrections=found.corrections, read_as=found
    )
