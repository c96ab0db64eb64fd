"""How far a sentence agrees with a writer's samples. The most agreed one is the choice of least Bayes risk."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, geometric_mean

from engine.text.words import words_of

_ORDERS = (1, 2, 3)
# An n-gram counts by the chance that any of so many samples has it, so a few can carry it.
_PANEL = 3
_SMOOTHING = 0.1


def consensus(sentences: Sequence[str], samples: Sequence[str]) -> list[float]:
    """From 0 to 1: about the BLEU-3 that each would get against three of the samples."""
    drawn = [words_of(sample) for sample in samples]
    holders = Counter(gram for words in drawn for order in _ORDERS for gram in _grams(words, order))
    usual_length = fmean(map(len, drawn))

    def precision(grams: set[tuple[str, ...]]) -> float:
        held = sum(1 - (1 - holders[gram] / len(drawn)) ** _PANEL for gram in grams)
        return (held + _SMOOTHING) / (max(1, len(grams)) + _SMOOTHING)

    return [
        math.exp(min(0, 1 - usual_length / max(1, len(words))))
        * geometric_mean(precision(_grams(words, order)) for order in _ORDERS)
        for words in map(words_of, sentences)
    ]


def _grams(words: Sequence[str], order: int) -> set[tuple[str, ...]]:
    return {tuple(words[at : at + order]) for at in range(len(words) - order + 1)}
