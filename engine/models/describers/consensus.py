"""How far a sentence agrees with a writer's samples. The most agreed one is the choice of least Bayes risk."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean, geometric_mean

from engine.lexicon.words import words_of
from engine.metrics.bleu import ngrams

_ORDERS = (1, 2, 3)
# An n-gram counts by the chance that any of so many samples has it, so a few can carry it.
_PANEL = 3
_SMOOTHING = 0.1


def consensus(sentences: Sequence[str], samples: Sequence[str]) -> list[float]:
    """From 0 to 1: about the BLEU-3 that each would get against three of the samples."""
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
