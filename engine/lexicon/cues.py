"""Words that tell of a sentence's logic: superlatives, totals, shares, rises and falls."""

import re
from collections.abc import Collection, Sequence

from engine.lexicon.comparisons import HEDGES, LOOSE_HEDGES


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Each has one sense, so a programme that does the opposite contradicts it.
UNMISTAKABLE = {
    "high": _set("highest largest biggest greatest maximum latest"),
    "low": _set("lowest smallest fewest minimum earliest"),
    "average": _set("average mean averaged"),
    "total": _set("total totalled combined altogether"),
}
HIGH = UNMISTAKABLE["high"] | _set("most longest last max tallest heaviest newest recent recently")
LOW = UNMISTAKABLE["low"] | _set("least shortest first min lightest cheapest debut")
# Which end these mean depends on the column. The first of each pair is the likelier to mean the largest figures.
BETTER, WORSE = _set("top best"), _set("bottom worst fastest quickest")
_EITHER_END = BETTER | WORSE | _set("slowest oldest youngest led lead leader leading peak")
# Superlatives that rank by time, or by place, without naming the column.
IN_TIME = _set("last latest earliest recent recently newest oldest youngest final opening debut")
IN_RANK = _set("last top bottom best worst highest lowest won winner")
SECOND_PLACE = _set("next runner followed penultimate")
FALLING = _set(
    "shrank shrunk shrinking fell fallen falling dropped dropping declined declining decreased contracted lost losing "
    "loss losses deficit deficits negative overspent overdrawn unprofitable red"
)
RISING = _set("grew grown growing rose risen rising increased gained improved profit profitable surplus positive")
# Words for a change that may be a rise or a fall, and for a distance, which has no direction at all.
EITHER_WAY = _set(
    "change changes changed differ differs differed difference growth move moved movement shift shifted variance "
    "variation varied"
)
DISTANCES = _set("gap difference differ apart separate separates separated spread margin")

# A sentence with one of these words is expected to have the operator.
_CUES = {
    "high": HIGH | _EITHER_END,
    "low": LOW | _EITHER_END,
    "average": UNMISTAKABLE["average"] | {"averaging"},
    "total": UNMISTAKABLE["total"] | _set("sum together overall totaled"),
    "distinct": _set("different distinct unique separate various"),
    "difference": _set("than difference behind ahead after before later earlier apart gap margin"),
    "common": _set("most majority mostly common frequent frequently often"),
}
# These make the operator likelier, and nothing is amiss without it.
_HINTS = {
    "share": _set("% percent percentage share proportion fraction cent"),
    "ratio": _set("times ratio per twice fold multiple factor"),
    "range": _set("range ranged ranges spread span spanned between gap"),
    "difference": _set(
        "more fewer less increase increased decrease decreased rose fell grew dropped change changed beat"
    ),
    "negative": FALLING
    | _set("early short shortfall below down drop fall falls decline decrease slipped dipped minus"),
    "change": _set(
        "rise rises rose risen rising grow grows grew grown growing growth increase increased increases climbed jump "
        "jumped surged gain gained doubled fall falls fell fallen falling drop dropped decline declined decrease "
        "decreased shrank shrunk slipped dipped contracted change changed up down previous"
    ),
    "pace": _set("fastest slowest rate"),
    "streak": _set("streak consecutive straight successive running row"),
    "median": _set("median middle typical"),
    "correlation": _set("correlation correlated correlate correlates"),
    "rough": frozenset((*HEDGES, *LOOSE_HEDGES)),
    "count": _set("number times occasions there count"),
    "only": _set("only sole"),
    "lacking": _set("no not missing without lack lacks lacked blank empty unknown"),
    "common": _set("half usually mainly"),
    "rank": _set("rank ranked ranks place placed position"),
    "high": _set("final top high closed ended range ranges ranged"),
    "low": _set("low range ranges ranged opening opened began started initial"),
}
_IRREGULAR_SUPERLATIVES = _set("most least best worst top first last maximum minimum")
# Not "interest", "west", "request" or "harvest".
_ENDS_IN_EST = re.compile(
    r"(?!\w*(?:[twr]|qu|gu|v|f)est$)\w{3,}est|(?:hot|wet|short|great|near|poor|dear|low|slow|fast|light|la|few|new)t?est"
)

# Words that carry a sentence's logic or are in any sentence. Inside a longer cell they are a coincidence.
LOGIC_WORDS = _set(
    "total average highest lowest best worst top last least number time times game games different same year "
    "years won lost played high low point points new team season"
)
# They rank by any column, so they point at none.
DEGREES = _set("least highest lowest top higher lower")
# Headers of columns in which the highest is the smallest number.
PLACINGS = _set("pick position place pos overall seed rank ranking grid")
# Headers, and the verbs that speak of them without resembling them.
VERBS_OF_HEADERS = (
    (
        _set("growth change"),
        _set("grew grow grown grows growing shrank shrunk shrinking rose fell fallen dropped declined"),
    ),
    (_set("profit balance net"), _set("lost loss losses deficit surplus overspent overdrawn")),
    (_set("sold"), _set("sell sells seller selling")),
    (_set("spent"), _set("spend spends spending overspent")),
    (_set("pay paid salary wage"), _set("earn earns earned earner")),
)
_SYNONYMS = (
    "w win won winner victory winning beat",
    "l loss lost lose losing defeat",
    "d t draw drew drawn tie tied",
    "present current currently still incumbent",
    "died death dead",
)
# How cells write what a sentence puts in other words.
IN_CELLS = {word: group.split() for group in _SYNONYMS for word in group.split() if len(word) > 1}


def is_superlative(word: str) -> bool:
    return word in _IRREGULAR_SUPERLATIVES or (word.endswith("est") and _ENDS_IN_EST.fullmatch(word) is not None)


def cues_in(words: Sequence[str]) -> set[str]:
    """The kinds of operator that these words promise. A name is given as an empty word."""
    cues: set[str] = set()
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word in ("most", "least") and before == "at":
            continue
        found = {cue for cue, said in _CUES.items() if word in said}
        if (word, after) == ("most", "of"):
            found = {"common"}
        elif (word == "than" and after in ("any", "all", "every")) or (not found and is_superlative(word)):
            found = {"high", "low"}
        cues |= found
    return cues


def hints_in(words: Collection[str]) -> set[str]:
    return {cue for cue, said in _HINTS.items() if not said.isdisjoint(words)}
