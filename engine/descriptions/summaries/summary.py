"""A summary: the plan, put into words by a system, and proved."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Protocol

from engine.descriptions.description import Description
from engine.descriptions.summaries.findings import Finding, Worded
from engine.descriptions.summaries.planning import plan
from engine.descriptions.summaries.wording import blurs_two_figures, sentence_for
from engine.lexicon.words import fold
from engine.tables.table import Table

# A selector's merit of -6, for a certain rejection, leaves a twentieth of a score.
_MERIT_FOR_A_FACTOR_OF_E = 2


class Speaker(Protocol):
    def say(self, findings: Sequence[Finding], random: Random) -> list[list[Worded]]:
        """For each finding, some ways to word it, the likeliest first."""


class Selector(Protocol):
    """A trained judge of whole sentences."""

    def merit(self, table: Table, description: Description) -> float:
        """At most 0, and minus infinity to drop the sentence."""


@dataclass
class Summary:
    table: Table
    # A later one words what the earlier ones could not.
    speakers: Sequence[Speaker]
    random: Random
    selectors: Sequence[Selector] = ()
    is_wanted: Callable[[Description], bool] = lambda _: True
    _sentences: dict[Finding, Description] = field(default_factory=dict)
    _scores: dict[Finding, float] = field(default_factory=dict)

    def of(self, findings: Sequence[Finding], count: int, is_choosy: bool = True) -> list[Description]:
        """Only planned findings are worded. One that finds no true words gives way, and the plan is made again."""
        while True:
            planned = plan(findings, count, is_choosy, self._scores)
            if not (waiting := [own for own in planned if own not in self._scores]):
                break
            self._word(waiting)
        found = {fold(self._sentences[own].text): self._sentences[own] for own in planned}
        return sorted(found.values(), key=lambda own: own.status != "verified")

    def _word(self, findings: Sequence[Finding]) -> None:
        self._scores |= dict.fromkeys(findings, 0.0)
        for speaker in self.speakers:
            findings = [own for own in findings if own not in self._sentences]
            for finding, wordings in zip(findings, speaker.say(findings, self.random) if findings else (), strict=True):
                any(self._takes(finding, worded) for worded in wordings)

    def _takes(self, finding: Finding, worded: Worded) -> bool:
        description = sentence_for(finding, worded, self.table)
        if description is None or blurs_two_figures(description) or not _says(finding, description):
            return False
        proof = description.proof
        if proof is None or proof.read_as is None or not self.is_wanted(description):
            return False
        if proof.read_as.family.is_reported:
            return False  # those wordings forgive slips that a summary should not make
        # While a table has a doubt nothing is verified, and what was understood is still of use.
        is_in_doubt = description.status == "computed" and proof.reason in self.table.doubts
        merit = sum(selector.merit(self.table, description) for selector in self.selectors)
        if not (description.status == "verified" or is_in_doubt) or merit == -math.inf:
            return False
        self._sentences[finding] = description
        # Where the doubt is about one column, the least that is proved of another comes first.
        trust = 1 if not is_in_doubt else 0.3 if self.table.doubt else 1e-5
        self._scores[finding] = finding.score * math.exp(merit / _MERIT_FOR_A_FACTOR_OF_E) * trust
        return True


def _says(finding: Finding, description: Description) -> bool:
    """A model may write a true sentence about something else."""
    text = fold(description.text)
    return all(fold(name) in text for name in finding.names)
