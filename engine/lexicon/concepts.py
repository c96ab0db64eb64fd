"""What is looked up by word: concepts.toml, the dictionary, and the names of countries."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from engine.lexicon.words import fold, match_key

_WORDING_KEYS = ("est", "er", "verb", "means", "prep", "done")

_ALSO = {"united kingdom", "great britain", "uk", "u.k.", "us", "u.s.", "usa"}


@dataclass(frozen=True, eq=False)
class Concept:
    name: str = ""
    headers: tuple[str, ...] = ()
    same: tuple[str, ...] = ()
    like: tuple[str, ...] = ()
    wordings: Mapping[str, str] = field(default_factory=dict)
    group: bool = False

    @property
    def hints(self) -> set[str]:
        """Every word that may point at a column of this concept."""
        text = " ".join([*self.same, *self.like, *self.wordings.values()])
        return set(match_key(re.sub(r"\{\w+\}", " ", text)))


NO_CONCEPT = Concept()


@cache
def entries() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "concepts.toml").read_text(encoding="utf-8"))


def listed(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(",") if item.strip())


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(listed(entries()[name]))


@cache
def codes(kind: str) -> dict[str, str]:
    """Each code in lower case, with the name that it stands for."""
    pairs = (own.partition(" ") for own in listed(entries()["codes"][kind]))
    return {code.lower(): name for code, _, name in pairs}


@cache
def _concepts() -> dict[tuple[str, ...], Concept]:
    found: dict[tuple[str, ...], Concept] = {}
    for name, entry in entries()["concepts"].items():
        headers, same, like = (listed(entry.get(key, "")) for key in ("headers", "same", "like"))
        wordings = {key: entry[key] for key in _WORDING_KEYS if key in entry}
        concept = Concept(name, headers, same, like, wordings, entry.get("group", False))
        for header in headers:
            found.setdefault(match_key(header), concept)
    return found


def concept_of(phrase: str) -> Concept:
    return _concepts().get(match_key(phrase), NO_CONCEPT)


def is_english(word: str) -> bool:
    """By a dictionary of American spellings. "educ" and "medv" are not."""
    american = re.sub(r"our(?=s?$|ite|hood)", "or", re.sub(r"(?<=[tb])re(?=s?$)", "er", word)).replace(
        "isation", "ization"
    )
    return word in _known_words() or word in dictionary() or american in dictionary()


@cache
def _known_words() -> set[str]:
    """With "entry", which is asked for on import, so that importing loads no dictionary."""
    return {"entry", *(word for key in _concepts() for word in key), *word_list("quantities"), *word_list("attributes")}


@cache
def dictionary() -> frozenset[str]:
    """An exported run brings its own copy, for a machine that has no spell-checker."""
    if copy := os.environ.get("SORTIE_DICTIONARY"):
        return frozenset(Path(copy).read_text(encoding="utf-8").split())
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(distance=1))


@cache
def unit_spellings() -> dict[str, str]:
    """Each spelling of a unit, folded, with the way that it is written."""
    return {fold(other): unit for unit, others in entries()["units"].items() for other in (unit, *listed(others))}


@cache
def countries() -> frozenset[str]:
    """In lower case, as the time zone database lists them. Georgia is as often a state."""
    lines = (files("tzdata.zoneinfo") / "iso3166.tab").read_text(encoding="utf-8").splitlines()
    names = {line.split("\t")[1].lower().partition(" (")[0] for line in lines if "\t" in line and line[0] != "#"}
    return frozenset(names - {"georgia"} | _ALSO)
