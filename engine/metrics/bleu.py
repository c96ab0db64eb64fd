"""BLEU as LogicNLG's published figures have it: unsmoothed, for each sentence, and then averaged."""

import math
from collections import Counter
from collections.abc import Sequence

# The published script's, a third rounded down included.
_WEIGHTS = {1: 1.0, 2: 0.5, 3: 0.33, 4: 0.25}


def sentence_bleu(sentence: str, references: Sequence[str], order: int) -> float:
    """From 0 to 1, on lower-cased words split at white space."""
    words, known = sentence.lower().split(), [reference.lower().split() for reference in references]
    precisions = [_precision(words, known, n) for n in range(1, order + 1)]
    if not all(precisions):
        return 0.0
    closest = min((len(reference) for reference in known), key=lambda length: (abs(length - len(words)), length))
    return math.exp(min(0, 1 - closest / len(words)) + _WEIGHTS[order] * sum(map(math.log, precisions)))


def _precision(words: Sequence[str], references: Sequence[Sequence[str]], n: int) -> float:
    own, most = ngrams(words, n), Counter[tuple[str, ...]]()
    for reference in references:
        most |= ngrams(reference, n)
    return (own & most).total() / max(1, own.total())


def ngrams(words: Sequence[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[at : at + n]) for at in range(len(words) - n + 1))
