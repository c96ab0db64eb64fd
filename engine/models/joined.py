"""The two papers joined: a writer samples templates, SORTIE fills them, the verifier filters, the selector ranks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from engine.candidates import Candidate, Candidates, FreeText, Sampler
from engine.description import Description
from engine.errors import SortieError
from engine.models.decoding import fill_templates
from engine.models.sortie import Sortie
from engine.phrasebook.book import Logic
from engine.proposals import Proposal
from engine.tables.table import Table
from engine.text.entities import mask, recognise_by_rules
from engine.text.template import Template

# Many templates repeat, have no slot, or are refuted once they are filled.
_DRAWN_FOR_EACH = 2
_OPEN_SLOT = re.compile(r"\[ENT\d*\]", re.IGNORECASE)


class Joined(Sampler):
    def __init__(self, filler: Sortie, writer: FreeText, name: str) -> None:
        self.filler, self.writer, self.name = filler, writer, name

    @property
    def is_on_gpu(self) -> bool:
        return self.filler.is_on_gpu or self.writer.is_on_gpu

    def count_for(self, wanted: int) -> int:
        return _DRAWN_FOR_EACH * self.writer.count_for(wanted)

    def with_spread(self, spread: float) -> "Joined | None":
        writer = self.writer.with_spread(spread)
        return Joined(self.filler, writer, self.name) if writer else None

    def draw(
        self, tables: Sequence[Table], count: int, seeds: Sequence[int], explains: bool = False
    ) -> list[Candidates]:
        drawn = self.writer.draw(tables, count, seeds, explains)
        return [self._filled(*own) for own in zip(tables, drawn, seeds, strict=True)]

    def _filled(self, table: Table, written: Candidates, seed: int) -> Candidates:
        sources: dict[str, Candidate] = {}
        for candidate in {each.description.template: each for each in written.drawn}.values():
            with suppress(SortieError):  # it has nothing to compute, or is too long
                sources.setdefault(template_of(candidate.description.template, table), candidate)
        if not sources:
            return written._replace(drawn=[])
        filled = fill_templates(self.filler.network, table, list(sources), Random(seed), 1, self.name)
        (scores,) = self.writer.rate([table], [[description.text for description, _ in filled]])
        return written._replace(
            drawn=[
                Candidate(description, score, source.confounders)
                for (description, _), score, source in zip(filled, scores, sources.values(), strict=True)
            ]
        )

    def propose(self, table: Table, count: int, logic: Logic | None, random: Random) -> list[Proposal]:
        return [Proposal(found) for found in self.draw([table], count, [random.getrandbits(63)])[0].offered]

    def fillings(self, table: Table, template: Template, seed: int) -> Iterator[Description]:
        return self.filler.fillings(table, template, seed)


def template_of(written: str, table: Table) -> str:
    """Whatever names and numbers the writer guessed become slots, beside those that it left open."""
    pieces = []
    for text in _OPEN_SLOT.split(" ".join(written.split())):
        masked = _OPEN_SLOT.sub("[ENT]", mask(*recognise_by_rules(text, table)).text)
        pieces.append(text.replace(text.strip(), masked) if masked else text)
    return Template.parse("[ENT]".join(pieces)).text
