"""Words that tell of a sentence's logic: comparisons, hedges, superlatives, totals, shares, rises and falls.

A comparison is named as the language names it: GT, GEQ, LT or LEQ.
"""

import re
from collections.abc import Collection, Sequence

from engine.lexicon.numbers import CURRENCY_SIGNS

ABOUT = "~"
OPPOSITES = {"GT": "LEQ", "LEQ": "GT", "LT": "GEQ", "GEQ": "LT"}
NEGATIONS = frozenset("not non except outside excluding other besides without t".split())
HEDGES = ("about", "around", "roughly", "approximately", "some", "close to")
# These also say on which side the value lies, so a proof cannot take them for "about".
LOOSE_HEDGES = ("nearly", "almost", "approx")

# These mean the same of any figure.
_COMPARATIVES = {"GT": "more greater higher larger bigger", "LT": "fewer less lower smaller"}
_PLAIN = {
    ABOUT: HEDGES,
    "EQ": ("exactly", "precisely"),
    "GT": ("over", "above", "in excess of"),
    "GEQ": ("at least",),
    "LT": ("under", "below"),
    "LEQ": ("at most",),
}
# What the words before a figure make of it, surely enough for a proof.
RELATIONS = {tuple(phrase.split()): relation for relation, phrases in _PLAIN.items() for phrase in phrases} | {
    (*denial, word, "than"): OPPOSITES[relation] if denial else relation
    for relation, words in _COMPARATIVES.items()
    for word in words.split()
    for denial in ((), ("no",), ("not",))
}

# The rest depend on the column or have other senses, so they only suggest a comparison.
_LIKELY = {
    "GT": "after,exceed,exceeds,exceeded,exceeding,topped,beyond",
    "GEQ": "since,minimum of",
    "LT": "before,prior to",
    "LEQ": "up to,maximum of,top,bottom,within",
}
_BEFORE = {phrase: relation for phrase, relation in RELATIONS.items() if relation in OPPOSITES} | {
    tuple(phrase.split()): relation for relation, phrases in _LIKELY.items() for phrase in phrases.split(",")
}
_AFTER_OR = {"GEQ": "more higher above greater later over", "LEQ": "less fewer lower below earlier under"}
_DIRECTIONS = {
    "GT": f"{_COMPARATIVES['GT']} longer taller above over after later ahead better exceeded slower older heavier",
    "LT": f"{_COMPARATIVES['LT']} shorter below under before earlier behind worse faster younger cheaper lighter",
}
_DIRECTION_OF = {word: relation for relation, words in _DIRECTIONS.items() for word in words.split()}
_CLAUSE_ENDS = frozenset(", ; and but or that which who with only".split())
_RANGING = ("rang", "vari", "vary", "differ", "gap")
_RANGE_JOINTS = ("and", "to", "-")
_FURTHEST_DENIAL = 5


def relations_before(words: Sequence[str], at: int) -> list[tuple[int, str]]:
    """Where each of the `RELATIONS` that ends before word `at` begins, the longest first."""
    phrases = ((start, tuple(words[start:at])) for start in range(max(0, at - 3), at))
    return [(start, RELATIONS[phrase]) for start, phrase in phrases if phrase in RELATIONS]


def direction(words: Sequence[str]) -> str | None:
    """GT or LT, by the last word that has a direction."""
    return next((_DIRECTION_OF[word] for word in words[::-1] if word in _DIRECTION_OF), None)


def comparison_at(words: Sequence[str], start: int, end: int) -> str | None:
    """How the sentence compares with the value in these words: "over 5", "did not exceed 5" or "5 or more"."""
    before, after = _before(words, start), list(words[end : end + 3])
    if before[-1:] in (["between"], ["from"]) and after[:1] and after[0] in _RANGE_JOINTS:
        return "GEQ"
    if {"between", "from"}.intersection(before[-3:][:1]) and before[-1] in _RANGE_JOINTS:
        return "LEQ"
    for relation, said in _AFTER_OR.items():
        if any(pair[0] == "or" and pair[1] in said.split() for pair in zip(after, after[1:], strict=False)):
            return relation
    lead = before[:-1] if before[-1:] == ["the"] and before[-2:-1] not in (["top"], ["bottom"]) else before
    for length in (3, 2, 1):
        if (found := _BEFORE.get(tuple(lead[-length:]))) and len(lead) >= length:
            return _unless_denied(found, lead[:-length])
    if after[:1] == ["+"]:
        return "GEQ"
    if "than" in before[-3:]:
        for at in reversed(range(max(0, len(before) - 6), len(before))):
            if before[at] in _DIRECTION_OF:
                return _unless_denied(_DIRECTION_OF[before[at]], before[:at])
    return None


def is_threshold(words: Sequence[str], start: int, end: int) -> bool:
    """Not in "rose from 5 to 9", "ranged between 5 and 9" or "more than the 9 of Ash", whose numbers are results."""
    before = _before(words, start)
    if not comparison_at(words, start, end) or before[-1:] == ["the"] or "from" in before[-3:][::2]:
        return False
    if before[-2:] == [",", "since"]:
        return False  # "the longest, since 2012"
    if "between" in before[-3:]:
        return not any(word.startswith(_RANGING) for word in before)
    return "than" not in before[-3:-1]


def _before(words: Sequence[str], start: int) -> list[str]:
    return [word for word in words[:start] if word not in CURRENCY_SIGNS]


def _unless_denied(relation: str, before: Sequence[str]) -> str:
    """ "No" denies only the next word: "no club had over 5" still tests for over 5."""
    if before and before[-1] == "no":
        return OPPOSITES[relation]
    for word in before[: -_FURTHEST_DENIAL - 1 : -1]:
        if word in _CLAUSE_ENDS:
            break
        if word in ("not", "never", "t"):
            return OPPOSITES[relation]
    return relation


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
