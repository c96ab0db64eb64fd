"""Cue words that their sentence's programmes contradict, for wordings that cannot be read back whole."""

from collections.abc import Sequence

from engine.language.execution.executor import Outcome
from engine.language.syntax import Call, ColumnRef, number, walk
from engine.lexicon.cues import SECOND_PLACE, UNMISTAKABLE, is_superlative
from engine.lexicon.numbers import ORDINALS, is_ordinal
from engine.profile.layout.roles import roles
from engine.text.linking import link

_HIGH, _LOW = {"MAX", "ARGMAX", "NTH_MAX", "NTH_ARGMAX"}, {"MIN", "ARGMIN", "NTH_MIN", "NTH_ARGMIN"}
_MEAN, _SUM = {"AVG", "AVG_BY"}, {"TOTAL", "TOTAL_BY"}
# Words, the operators that they promise, and the operators that say otherwise.
_CUES = (
    (UNMISTAKABLE["high"], _HIGH, _LOW),
    (UNMISTAKABLE["low"], _LOW, _HIGH),
    (UNMISTAKABLE["average"], _MEAN, _SUM),
    (UNMISTAKABLE["total"], _SUM, _MEAN),
)


def contradiction(template: str, outcomes: Sequence[Outcome]) -> str:
    """Says what is contradicted, or nothing."""
    table = outcomes[0].table
    words = link(template, table).texts_outside("header", "cell", "title")
    nodes = [node for outcome in outcomes for node in walk(outcome.tree)]
    operators = {node.operator for node in nodes if isinstance(node, Call)}
    # The highest rank is the smallest number.
    if any(roles(table)[table.position(node.name)] == "rank" for node in nodes if isinstance(node, ColumnRef)):
        return ""
    # The biggest loss is the lowest figure, with its sign turned.
    if any(isinstance(node, Call) and node.operator == "DIFF" and node.arguments[0] == number(0) for node in nodes):
        return ""
    for cues, promised, opposed in _CUES:
        said = next((word for word in words if word in cues), None)
        explained = any(others == opposed and texts & set(words) for texts, others, _ in _CUES)
        if said and not operators & promised and (found := operators & opposed) and not explained:
            return f"The words say “{said}”, but the programme uses {min(found)}."
    places = {str(node.arguments[1]) for node in nodes if isinstance(node, Call) and node.operator.startswith("NTH_")}
    ranked = any(word.endswith("est") and is_superlative(word) for word in words)
    placed = any(word in SECOND_PLACE or word == "two" or (word and is_ordinal(word)) for word in words)
    if places and ranked and not placed:
        place = min(places)
        if place.isdigit() and 1 < int(place) <= len(ORDINALS):
            return f"The words name no place, but the programme takes the {list(ORDINALS)[int(place) - 1]}."
    return ""
