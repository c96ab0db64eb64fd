"""Words that hint at an operator. They rank weak labels and play no part in describing."""

import re
from collections.abc import Sequence

from engine.text.linking import Links, Mention

_HIGH = "highest most largest biggest greatest longest latest last maximum max tallest heaviest newest recent recently"
_LOW = "lowest least fewest smallest shortest earliest first minimum min lightest cheapest debut"
_EITHER = "best worst top bottom fastest slowest quickest oldest youngest led lead leader leading peak"
_WORDS = {
    "high": f"{_HIGH} {_EITHER}",
    "low": f"{_LOW} {_EITHER}",
    "average": "average averaged mean averaging",
    "total": "total combined altogether sum together overall totaled totalled",
    "distinct": "different distinct unique separate various",
    "difference": "than difference behind ahead after before later earlier apart gap margin",
    "common": "most majority mostly common frequent frequently often",
}
_CUES = {cue: frozenset(words.split()) for cue, words in _WORDS.items()}
_SUPERLATIVE = re.compile(
    r"(?!\w*(?:[twr]|qu|gu|v|f)est$)\w{3,}est|(?:hot|wet|short|great|near|poor|dear|low|slow)t?est"
)
_BEFORE = {
    "GEQ": ("at least", "no less than", "no fewer than", "since", "minimum of"),
    "LEQ": ("at most", "no more than", "up to", "maximum of"),
    "GT": ("over", "above", "after", "exceeded", "exceeding", "exceed", "more than", "greater than", "higher than")
    + ("larger than", "longer than", "later than", "bigger than", "taller than"),
    "LT": ("under", "below", "before", "prior to", "less than", "fewer than", "lower than", "smaller than")
    + ("shorter than", "earlier than"),
}
_AFTER = {
    "GEQ": ("or more", "or higher", "or above", "or greater", "or later", "or over"),
    "LEQ": ("or less", "or fewer", "or lower", "or below", "or earlier", "or under"),
}


def sentence_cues(links: Links) -> set[str]:
    named = {at for mention in links.mentions if mention.kind != "number" for at in range(mention.start, mention.end)}
    words = ["" if at in named else token.text for at, token in enumerate(links.tokens)]
    cues: set[str] = set()
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word in ("most", "least") and before == "at":
            continue
        found = {cue for cue, cue_words in _CUES.items() if word in cue_words}
        if (word, after) == ("most", "of"):
            found = {"common"}
        elif (word == "than" and after in ("any", "all", "every")) or (not found and _SUPERLATIVE.fullmatch(word)):
            found = {"high", "low"}
        cues |= found
    return cues


def comparison_beside(links: Links, mention: Mention) -> str | None:
    """The ordering in "over 5", "at least 5" or "5 or more"."""
    words = [token.text for token in links.tokens]
    before = _joined([word for word in words[max(0, mention.start - 4) : mention.start] if word not in ("the", "$")])
    after = _joined(words[mention.end : mention.end + 3])
    for name, phrases in _AFTER.items():
        if any(f" {phrase} " in after for phrase in phrases):
            return name
    return next((name for name, phrases in _BEFORE.items() if before.endswith(tuple(f" {p} " for p in phrases))), None)


def _joined(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
