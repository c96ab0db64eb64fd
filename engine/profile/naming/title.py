"""What a title says of its table: "Iowa electricity generation by source (thousand MWh)"."""

import re
from functools import lru_cache
from typing import NamedTuple

from engine.language.operators.printing import FRACTION
from engine.lexicon.concepts import unit_spellings
from engine.lexicon.numbers import CURRENCY_SIGNS, SCALES, scale_name
from engine.lexicon.words import STOP_WORDS, fold, singular

CURRENCIES = tuple(CURRENCY_SIGNS)
_LONGEST = 300
_ASIDE = re.compile(
    r"\(([^()]*)\)|\[([^\[\]]*)\]|(?:[,;:]| [-–—]| (?=in (?:thousands|millions|billions)))([^()\[\],;]*)"
)
_LIST_OF = re.compile(r"^(?:(?:table|figure) [\d.]+[:.]? *|(?:list|number|share|table) of |the )+", re.I)
_AFTER_TOPIC = re.compile(r" (?:by|in|for|per|from|since|and|of|at|on|among|across|during|to|with|[-–—]) |[,:;(\[]")


class Unit(NamedTuple):
    currency: str = ""
    # One of SCALES, if the figures count thousands or millions.
    scale: str = ""
    # "MWh", "%", or FRACTION for a share that is stored as 0.071.
    name: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))

    @property
    def is_percentage(self) -> bool:
        return self.name in ("%", FRACTION)


class Title(NamedTuple):
    # The last words of the phrase that opens it: "electricity generation".
    topic: str
    # Each with the words that say which column it is of, if any do: "rate in percent".
    units: list[tuple[str, Unit]]
    # Whether its figures are said to be per head, or averages.
    is_of_rates: bool
    # What it says that they are broken down by.
    by: str


@lru_cache(maxsize=1000)
def read_title(title: str) -> Title:
    title = title[:_LONGEST].replace("_", " ")
    title = " ".join((title if " " in title else title.replace("-", " ")).split())  # a file's name
    units = []
    for aside in _ASIDE.finditer(title):
        for clause in re.split(r"[,;] ", aside[1] or aside[2] or aside[3] or ""):
            owner, _, spelt = f" {clause.strip()}".rpartition(" in ")
            if any(unit := read_unit(spelt)):
                units.append((owner.strip(), unit))
    opening = _AFTER_TOPIC.split(_LIST_OF.sub("", title) + " ")[0]
    words = [word for word in opening.split() if not any(map(str.isdigit, word))]
    is_of_rates = re.search(r"\b(per (?!cent)|average|mean|median)", _ASIDE.sub("", title).lower()) is not None
    by = re.search(r" by ([a-z]+(?: [a-z]+)?)(?:$|,| [(\d]| in )", title)
    return Title(" ".join(words[-2:]), units, is_of_rates, by[1].removesuffix(" in") if by else "")


def read_unit(text: str, is_chosen: bool = False) -> Unit:
    """ "thousands of dollars", "$m" or "kg". A person's own unit may be any word."""
    spellings = unit_spellings()
    words, currency, scale = re.findall(r"(?i:us)\$|[$€£¥₹%]|[^\s$€£¥₹%]+", text.strip()), "", ""
    while words:
        spelt = spellings.get(fold(words[0]), words[0])
        if spelt in CURRENCIES and not currency:
            currency = spelt
        elif not scale and (spelt in SCALES or (scale_name(words[0]) and (currency or words[0] != "m"))):
            scale = spelt if spelt in SCALES else scale_name(words[0]) or ""
        elif not ((scale and fold(words[0]) in ("of", "us", "current", "constant")) or words[0].isdigit() and scale):
            break
        words.pop(0)
    for length in (3, 2, 1):
        if (name := spellings.get(fold(" ".join(words[:length])))) and (len(words[0]) > 2 or len(words) <= length):
            return Unit(currency, scale, name)
    is_a_noun = bool(scale) and len(words) == 1 and words[0].isalpha() and fold(words[0]) not in STOP_WORDS
    # "Thousands of jobs" only repeats what is counted.
    is_a_symbol = is_a_noun and singular(words[0]) == words[0]
    return Unit(currency, scale, " ".join(words) if is_chosen or is_a_symbol else "")
