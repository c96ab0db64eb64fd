"""The two papers joined: a writer samples templates, SORTIE fills them, the verifier filters, the selector ranks."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from random import Random
from statistics import fmean, geometric_mean

from engine.descriptions.description import Description
from engine.descriptions.sampling import Candidates, FreeText, SampledSentence, Sampler
from engine.errors import SortieError
from engine.lexicon.words import words_of
from engine.metrics.bleu import ngrams
from engine.models.describers.sortie import Sortie
from engine.models.symbolic.filling import fill_guessed
from engine.models.symbolic.guesses import Guessed, masked_guesses
from engine.tables.table import Table
from engine.text.template import Template

# Many templates repeat, have no slot, or are refuted once they are filled.
_DRAWN_FOR_EACH = 2
_BEAMS = 3

_ORDERS = (1, 2, 3)
# An n-gram counts by the chance that any of so many samples has it, so a few can carry it.
_PANEL = 3
_SMOOTHING = 0.1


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
        samples = [each.description.template for each in written.sentences]
        sources: dict[str, tuple[Guessed, SampledSentence]] = {}
        for sample, candidate in dict(zip(samples, written.sentences, strict=True)).items():
            with suppress(SortieError):  # it has nothing to compute, or is too long
                guessed = masked_guesses(sample, table)
                sources.setdefault(guessed.template, (guessed, candidate))
        if not sources:
            return written._replace(sentences=[])
        templates, candidates = zip(*sources.values(), strict=True)
        filled = fill_guessed(self.filler.network, table, templates, Random(seed), _BEAMS, self.name)
        texts = [description.text for description, _ in filled]
        (scores,) = self.writer.rate([table], [texts])
        each = zip(filled, scores, candidates, consensus(texts, samples), strict=True)
        return written._replace(
            sentences=[
                SampledSentence(description, score, source.confounders, shared, awkwardness)
                for (description, awkwardness), score, source, shared in each
            ]
        )

    def attempts(self, table: Table, count: int, random: Random) -> list[Description]:
        return self.draw([table], count, [random.getrandbits(63)])[0].offered

    def fillings(self, table: Table, template: Template, seed: int) -> Iterator[Description]:
        return self.filler.fillings(table, template, seed)


def consensus(sentences: Sequence[str], samples: Sequence[str]) -> list[float]:
    """From 0 to 1: about the BLEU-3 that each would get against three of the samples.

    The most agreed one is the choice of least Bayes risk.
    """
    drawn = [words_of(sample) for sample in samples]
    holders = Counter(gram for words in drawn for order in _ORDERS for gram in ngrams(words, order))
    usual_length = fmean(map(len, drawn))

    def precision(grams: Collection[tuple[str, ...]]) -> float:
        held = sum(1 - (1 - holders[gram] / len(drawn)) ** _PANEL for gram in grams)
        return (held + _SMOOTHING) / (max(1, len(grams)) + _SMOOTHING)

    return [
        math.exp(min(0, 1 - usual_length / max(1, len(words))))
        * geometric_mean(precision(ngrams(words, order)) for order in _ORDERS)
        for words in map(words_of, sentences)
    ]
