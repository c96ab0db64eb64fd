"""Generate, then select: the candidates that a system draws for a table, and the interface of such systems."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple, Self, TypeGuard

from engine.descriptions.description import Description
from engine.descriptions.summaries.findings import Finding, Worded
from engine.descriptions.summaries.wording import is_well_formed, repeats_a_value
from engine.errors import SortieError
from engine.tables.table import Table
from engine.tables.values import fold
from engine.text.template import Template

# DCVED's N_c.
CANDIDATES = 10
# Against the selector's score. Chosen on validation.
_WEIGHT_OF_CONSENSUS = 3


class SampledSentence(NamedTuple):
    description: Description
    # The selector's, from 0 to 1, if the system has one.
    score: float | None = None
    # The entities that this sentence's z_c predicts.
    confounders: Sequence[str] = ()
    # Of a filled template: with the writer's samples, from 0 to 1, and how ill its values suit their slots.
    consensus: float | None = None
    awkwardness: int = 0

    @property
    def merit(self) -> float:
        return (self.score or 0) + _WEIGHT_OF_CONSENSUS * (self.consensus or 0)

    @property
    def is_garbled(self) -> bool:
        """Its slots hold a list where one name belongs, say, or one value twice: "from Fife and Fife"."""
        is_filled = any(slot.outcome for slot in self.description.slots)
        return is_filled and (repeats_a_value(self.description) or not is_well_formed(self.description))

    def to_json(self) -> dict[str, Any]:
        found = {"text": self.description.text, "status": self.description.status, "score": self.score}
        return {**found, "consensus": self.consensus, "confounders": list(self.confounders)}


class Candidates(NamedTuple):
    sentences: Sequence[SampledSentence]
    # The entities that z_m predicts.
    mediators: Sequence[str] = ()

    @property
    def ranked(self) -> list[SampledSentence]:
        """Verified ones first and garbled ones last, then the less awkward, then by merit, then as drawn."""
        return sorted(
            self.sentences,
            key=lambda own: (own.description.status != "verified", own.is_garbled, own.awkwardness, -own.merit),
        )

    @property
    def offered(self) -> list[Description]:
        """In rank, each sentence once, and none that failed or was refuted."""
        distinct: dict[str, Description] = {}
        for description, *_ in self.ranked:
            if description.status not in ("failed", "refuted"):
                distinct.setdefault(fold(description.text), description)
        return list(distinct.values())


class Sampler(ABC):
    name: str

    @property
    def is_on_gpu(self) -> bool:
        return False

    def count_for(self, wanted: int) -> int:
        """How many candidates to draw for so many descriptions."""
        return max(CANDIDATES, 2 * wanted)

    @abstractmethod
    def draw(
        self, tables: Sequence[Table], count: int, seeds: Sequence[int], explains: bool = False
    ) -> list[Candidates]:
        """Up to `count` for each table, from its own seed. Entities are predicted only if it `explains`."""

    def say(self, findings: Sequence[Finding], random: Random) -> list[list[Worded]]:
        raise SortieError("usage", f"{self.name} cannot be asked for a kind of sentence.")

    def rate(self, tables: Sequence[Table], sentences: Sequence[Sequence[str]]) -> Sequence[Sequence[float | None]]:
        """Its selector's scores for any sentences."""
        return [[None] * len(own) for own in sentences]

    def with_spread(self, spread: float) -> Self | None:
        """The same system, drawing z_c with this standard deviation, if it has a z_c."""
        return None

    def prepare_for_many(self) -> None:  # noqa: B027
        """Moves to a GPU, if there is one."""


class FreeText(Sampler):
    """A system with no programmes, which says so when it is asked for them."""

    def attempts(self, table: Table, count: int, random: Random) -> list[Description]:
        raise self._has_no_programmes()

    def fillings(self, table: Table, template: Template, seed: int) -> Iterator[Description]:
        raise self._has_no_programmes()

    def _has_no_programmes(self) -> SortieError:
        return SortieError("model", f"{self.name} writes free text. It has no programmes, and fills no template.")


def samples(system: object) -> TypeGuard[Sampler]:
    """Whether a seed is chance to it. One that searches for its likeliest sentence is judged on that."""
    return isinstance(system, Sampler) and not hasattr(system, "likeliest")
