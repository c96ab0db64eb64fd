"""Number words, fractions, scales and currency signs."""

import re
from decimal import Decimal
from functools import lru_cache

_UP_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
CARDINALS = {word: n for n, word in enumerate(_UP_TO_NINETEEN)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
ORDINALS = {
    word: n for n, word in enumerate("first second third fourth fifth sixth seventh eighth ninth tenth".split(), 1)
}

MULTIPLES = {"once": 1, "twice": 2, "double": 2, "thrice": 3, "triple": 3, "treble": 3}
PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
# Words that stand for a number without being one: "no wins", "a single loss".
IMPLIED = {"no": 0, "none": 0, "without": 0, "never": 0, "single": 1, "once": 1, "twice": 2}
CURRENCY_SIGNS = ("$", "€", "£", "¥", "₹")

# Each scale's power of ten.
SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
SHORT_SCALES = {"k": "thousand", "m": "million", "mn": "million", "mln": "million", "bn": "billion", "tn": "trillion"}
# Whatever multiplies the number before it.
FACTORS = {word: 10 ** SCALES[SHORT_SCALES.get(word, word)] for word in (*SCALES, *SHORT_SCALES)}
FACTORS |= {"dozen": 12, "hundred": 100}


def scale_name(word: str) -> str | None:
    """The scale that "Millions", "bn" or "k" names. The caller decides whether "m" is metres."""
    word = word.lower()
    return word.removesuffix("s") if word.removesuffix("s") in SCALES else SHORT_SCALES.get(word)


def scale_power(word: str) -> int:
    """6 for "million" or "m", and 0 for a word that is no scale."""
    return SCALES.get(scale_name(word) or "", 0)


@lru_cache(maxsize=20_000)
def amount_of(word: str) -> Decimal | None:
    """The number that one token names."""
    if (n := CARDINALS.get(word, ORDINALS.get(word))) is not None:
        return Decimal(n)
    found = re.fullmatch(r"([0-9]{1,30}(?:\.[0-9]{1,30})?)(?:st|nd|rd|th)?", word.replace(",", ""))
    return Decimal(found[1]) if found else None


def is_ordinal(word: str) -> bool:
    return word in ORDINALS or (word[0].isdigit() and word[-1].isalpha())


def ordinal(n: int) -> str:
    return f"{n}{'th' if 10 < n % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}"


def has_fraction(amount: Decimal) -> bool:
    """`amount % 1` would raise for one of more digits than a Decimal's precision."""
    return amount != amount.to_integral_value()
