"""BLEU, and how much the sentences about one table differ, with words lower-cased and split at white space.

BLEU is unsmoothed, as LogicNLG's script has it. The papers average that of each sentence.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean

# The published script's, a third rounded down included.
_WEIGHTS = {1: 1.0, 2: 0.5, 3: 0.33, 4: 0.25}


def sentence_bleu(sentence: str, references: Sequence[str], order: int) -> float:
    return corpus_bleu([(sentence, references)], order)


def corpus_bleu(pairs: Iterable[tuple[str, Sequence[str]]], order: int) -> float:
    """Of sentences with their references, from 0 to 1, on lower-cased words split at white space."""
    matched, possible, length, wanted = [0] * order, [0] * order, 0, 0
    for sentence, references in pairs:
        words, known = sentence.lower().split(), [reference.lower().split() for reference in references]
        length += len(words)
        wanted += min(map(len, known), key=lambda own: (abs(own - len(words)), own), default=0)
        for n in range(order):
            own, most = ngrams(words, n + 1), Counter[tuple[str, ...]]()
            for reference in known:
                most |= ngrams(reference, n + 1)
            matched[n] += (own & most).total()
            possible[n] += max(1, own.total())
    if not all(matched):
        return 0.0
    precisions = sum(math.log(found / every) for found, every in zip(matched, possible, strict=True))
    return math.exp(min(0, 1 - wanted / length) + _WEIGHTS[order] * precisions)


def ngrams(words: Sequence[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[at : at + n]) for at in range(len(words) - n + 1))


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
