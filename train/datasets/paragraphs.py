"""Splitting a paper's paragraph into sentences. It needs no spaCy, which a machine that only trains may lack."""

import re

# SciGen's mark for a place where its annotator left text out, or where a page or a figure came between.
GAP = "[CONTINUE]"
_CLOSERS = "\"'”’)]"
_STOP = re.compile(rf"[.!?][{re.escape(_CLOSERS)}]*(?= )")
_NEVER_LAST = frozenset("e.g i.e cf vs v.s w.r.t viz resp approx ca incl sec sect fig figs tab eq eqs eqn".split())
# These do end a sentence if a capitalised word follows: "as Ito et al. We", but not "Ito et al. (2019)" or "no. 3".
_SELDOM_LAST = frozenset("al etc no acc avg max min std dev".split())
_FEWEST_WORDS = 3


def sentences_of(paragraph: str) -> list[str]:
    sentences = (sentence.strip() for passage in _passages(paragraph) for sentence in _split(passage))
    return [sentence for sentence in sentences if len(sentence.split()) >= _FEWEST_WORDS]


def _passages(paragraph: str) -> list[str]:
    """A gap ends a passage, unless the sentence before it is unfinished and goes on after it."""
    passages: list[str] = []
    for piece in filter(None, map(str.strip, paragraph.split(GAP))):
        if passages and not passages[-1].rstrip(_CLOSERS).endswith((".", "!", "?")) and not piece[0].isupper():
            passages[-1] += f" {piece}"
        else:
            passages.append(piece)
    return passages


def _split(passage: str) -> list[str]:
    sentences, start = [], 0
    for stop in _STOP.finditer(passage):
        if _ends_sentence(passage[start : stop.start()], passage[stop.end() :].lstrip()):
            sentences.append(passage[start : stop.end()])
            start = stop.end()
    return [*sentences, passage[start:]]


def _ends_sentence(before: str, after: str) -> bool:
    word = before.rpartition(" ")[2].lstrip("([").lower()
    is_in_brackets = before.count("(") > before.count(")") and ")" in after.partition("(")[0]
    if word in _NEVER_LAST or is_in_brackets:
        return False
    # A model's name, such as "fastText", may open a sentence.
    following = after.partition(" ")[0]
    return following.istitle() and following[0].isalpha() if word in _SELDOM_LAST else not following.islower()
