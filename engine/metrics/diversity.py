"""How much the sentences about one table differ. Words are lower-cased and split at white space."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from engine.metrics.bleu import sentence_bleu


def distinct_2(sentences: Sequence[str]) -> float | None:
    """The share of their bigrams that are different. None if they have none."""
    bigrams = [bigram for sentence in sentences for bigram in pairwise(sentence.lower().split())]
    return len(set(bigrams)) / len(bigrams) if bigrams else None


def self_bleu(sentences: Sequence[str]) -> float | None:
    """The mean BLEU-4 of each against the others. Lower is more varied. None unless there are two."""
    said = [sentence for sentence in sentences if sentence.strip()]
    if len(said) < 2:
        return None
    return fmean(sentence_bleu(sentence, said[:at] + said[at + 1 :], 4) for at, sentence in enumerate(said))
