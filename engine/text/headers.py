"""Column names as they stand in a sentence."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from engine.tables.column import Column
from engine.text.words import STOP_WORDS, singular, words_of

# "revenue", "points", "won" or "GF", and "#".
HeaderForm = Literal["noun", "plural", "other", "unspeakable"]
HEADER_FORMS: tuple[HeaderForm, ...] = get_args(HeaderForm)

_NOT_NOUNS = frozenset(
    "won lost drawn born built held laid sold made paid spent left against away home high low overall other "
    "first last best men women male female active current previous next "
    "long new old english notes till until via former".split()
)
_SHORT_NOUNS = frozenset("age day fee tax tip job sex car map era gas fat pay law bus set cup lap leg rim".split())
_IRREGULAR = {"person": "people", "man": "men", "woman": "women", "child": "children", "half": "halves"}
_SAME_IN_PLURAL = frozenset(("aircraft", "series", "species", "sheep", "fish"))


class Header(NamedTuple):
    spoken: str
    plural: str
    form: HeaderForm


@lru_cache(maxsize=50_000)
def speak(name: str) -> Header:
    spaced = " ".join(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|_", " ", name).split())
    spaced = re.sub(r"\s*(?:\[[^\]]*\]|\( ?s ?\)|[*†:]+$)", "", spaced).strip()
    shouted = spaced.isupper() and len(spaced) > 4
    spoken = re.sub(r"[^\W\d_]+", lambda word: _lowered(word[0], shouted), spaced)
    core = re.sub(r"\s*\(.*\)", "", spoken)
    form = _form(core, spoken)
    if form != "noun":
        return Header(spoken, spoken, form)
    head = _head(core)
    return Header(spoken, _plural(head) + spoken[len(head) :], form)


def names_rows(column: Column) -> bool:
    """Whether the header says what one row is, so that rows can be counted as "3 players"."""
    header = speak(column.name)
    vague = re.search(r"\b(name|title|id|number|code|date|description|label)\b|[(]", header.spoken)
    return header.form == "noun" and not vague and len(column.first_rows) == len(column.rows)


def with_article(following: str) -> str:
    vowel = re.match(r"(?!uni|us[ae]|eu|one)[aeiou]|hour|[AEFHILMNORSX](?![a-z])", following)
    return "an" if vowel else "a"


def _lowered(word: str, shouted: bool) -> str:
    return word.lower() if shouted or (word.istitle() and len(word) > 1) else word


def _head(core: str) -> str:
    """The phrase up to its main noun: "place" in "place of birth", and "year" in "year built"."""
    found = re.match(r"(?:year|date)(?= (?:\w+ed|built|won|born|held|sold)$)|\w.*?(?= (?:of|in|per|at|on) \w)", core)
    return found[0] if found else core


def _form(core: str, spoken: str) -> HeaderForm:
    words = words_of(core)
    if not words or len(words) > 6 or all(word in STOP_WORDS for word in words) or re.fullmatch(r"column \d+", core):
        return "unspeakable"
    if not spoken.startswith(core) or not re.fullmatch(r"[^\W_]+(?:[ '’-]+[^\W_]+)*", core):
        return "other"
    if words[0] in ("took", "left", "moving"):
        return "other"
    head = words_of(_head(core))[-1]
    if head in _SAME_IN_PLURAL:
        return "noun"
    verbal = head in _NOT_NOUNS or head in STOP_WORDS or (head.endswith("ed") and not head.endswith("eed"))
    if verbal:
        return "plural" if len(words) > 1 and singular(words[0]) != words[0] else "other"  # "games played"
    if not head.isalpha() or (len(head) < 4 and head not in _SHORT_NOUNS) or not re.search("[aeiouy]", head):
        return "other"
    return "plural" if singular(head) != head else "noun"


def _plural(phrase: str) -> str:
    before, space, word = phrase.rpartition(" ")
    if word in _IRREGULAR or word in _SAME_IN_PLURAL:
        return before + space + _IRREGULAR.get(word, word)
    if re.search("[^aeiou]y$", word):
        return phrase[:-1] + "ies"
    return phrase + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
