"""How well a header or a cell would read in a sentence."""

import re
from itertools import pairwise

from engine.descriptions.summaries.wording import ANSWERS, can_be_said
from engine.language.operators.printing import CODES, PLAIN, manner, printed
from engine.lexicon.concepts import is_english, unit_spellings, word_list
from engine.lexicon.numbers import CARDINALS, ORDINALS, SCALES
from engine.lexicon.words import STOP_WORDS, singular, words_of
from engine.phrasebook.doubts.claims import namesakes
from engine.phrasebook.doubts.likely_summaries import likely_summaries
from engine.phrasebook.matching.mentions import takes_the
from engine.profile.layout.roles import subject
from engine.profile.naming.headers import PARTICIPLE, SERIES, Header, speak
from engine.tables.table import Table
from engine.tables.values import Value, text_value

# A name that reads no better than this is cryptic, and a summary has one such at most.
CRYPTIC = 0.3
_LAST_LATIN = "\u024f"


def speakability(header: Header, is_a_measure: bool) -> float:
    """How well a column's name would read in a sentence, from 0 to 1."""
    name, words = header.spoken, words_of(header.spoken)
    if header.form == "unspeakable" or len(name) > 50 or re.search(r"\(\d\)|[?\"]", name):
        return 0
    if is_a_measure and header.concept.name == "group" and " " not in name:
        return 0  # under "Category", $50,000 names a class
    if name.startswith(SERIES):
        return 0.55
    if name.isupper() and name.isalpha() and name[1:] and not header.familiar:
        return 0.45  # those who keep such a table say "RBI" too
    is_a_unit = name.lower() in unit_spellings() and name not in ("years", "hours", "minutes", "days")
    is_a_unit = is_a_unit or any(singular(word) in SCALES for word in words)
    if is_a_unit or re.search(r"[^\w ’'-]", name) or not _is_a_phrase(name):
        return 0.25
    if any(first == second for first, second in pairwise(words)):
        return 0.25  # two tiers of a header, as in "severity index index"
    if is_a_measure and (name in word_list("aggregates") or words[0] in ("high", "low")):
        return 0.4
    if header.form != "other":
        is_known = header.familiar or header.concept.name
        if is_a_measure and not is_known:
            return 0.7 if words[1:] or header.form == "plural" else CRYPTIC
        return 0.6 if name in word_list("vague") else 1 if is_known else 0.55
    return (
        0.8
        if " of " in name or (len(words) == len(name.split()) == 2 and re.fullmatch(PARTICIPLE, words[1]))
        else CRYPTIC
    )


def _is_a_phrase(name: str) -> bool:
    """Words, a year or an acronym that qualifies them, and no heap of nouns such as "map group third advance"."""
    words = name.replace("-", " ").split()
    for at, word in enumerate(words):
        lower = word.lower()
        is_a_word = lower in STOP_WORDS or (len(lower) > 2 and (is_english(lower) or is_english(singular(lower))))
        qualifies = at < len(words) - 1 and (re.fullmatch(r"[A-Z]{2,5}|(?:1[89]|20)\d\d", word) or word.istitle())
        is_misplaced = at > 0 and (lower in ORDINALS or lower == "no") and words[at - 1] not in STOP_WORDS
        is_dated = at > 0 and words[at - 1] == "in" and word[0].isdigit()
        if not (is_a_word or qualifies or is_dated or "'" in word) or is_misplaced:
            return False
    heaps = re.split(r" (?:of|in|per|at|on|to|for|by|or|and) ", name)
    is_verbal = re.search(rf"\bof {PARTICIPLE}(?: overall)?$", name) is not None
    return not is_verbal and all(len(heap.split()) < 4 for heap in heaps)


def sayability(name: Value, table: Table) -> float:
    text = name.text
    if name.type != "text":
        return 1
    if not can_be_said(name) or text in likely_summaries(table).values():
        return 0
    if name.column and name.key in namesakes(name.column, table):
        return 0
    shown = printed(name, text_value(PLAIN)).text
    letters = [letter for letter in shown if letter.isalpha()]
    if "\n" in text.strip() or 2 * sum(letter > _LAST_LATIN for letter in letters) > len(letters):
        return 0.2
    is_the_subject = name.column is not None and name.column.name == table.columns[subject(table) or 0].name
    is_several = re.search(r"[;•]|:$" if is_the_subject else r"[/;•]|,.*,|:$", text) is not None
    is_a_code = (
        re.fullmatch(r"\w*_\w*|[a-z]+\d+|[a-z]+(?:-[a-z\d]+){2,}|[A-Za-z]{1,2}\d*|[A-Z]{2}-\w+", shown) is not None
    )
    if name.column and manner(name.column) not in CODES and shown.isupper() and len(shown) < 4:
        # BYU is a team's name among other names, and TEX is a code among codes.
        concept, are_all_short = speak(name.column.name).concept.name, max(map(len, name.column.words[:50])) < 5
        is_a_code |= concept in ("country", "place") or (concept in ("team", "opponent") and are_all_short)
    is_a_code = (
        (is_a_code and not takes_the(shown) and shown.lower() not in ANSWERS)
        or not letters
        or shown.lower() in CARDINALS
    )
    return (0.4 if is_several or is_a_code else 1) * (0.7 if len(shown) > 45 else 1) * (0.7 if "(" in shown else 1)
