"""What a gold claim computes, and where its sentence states it."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.language.execution.executor import execute
from engine.language.syntax import Call, Constant, Node, call, number, walk
from engine.lexicon.numbers import amount_of
from engine.lexicon.words import tokenise
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.forms import gives

_LONGEST_VALUE = 12


class Place(NamedTuple):
    """Characters of a sentence, and the programme that gives them."""

    start: int
    end: int
    programme: Node


def subjects(claim: Node) -> Iterator[Node]:
    """The X of each IS(X, a test against a literal)."""
    for node in walk(claim):
        if isinstance(node, Call) and node.operator == "IS" and isinstance(test := node.arguments[1], Call):
            if isinstance(test.arguments[0], Constant) and test.operator in ("EQ", "CONTAINS", "GEQ"):
                yield node.arguments[0]


def places(sentence: str, tree: Node, table: Table) -> list[Place]:
    """The runs of words that the programme gives, shortest first. Failing any, the numbers that it rounds to."""
    outcome, tokens = execute(tree, table), tokenise(sentence)
    if not isinstance(outcome.result, Value):
        return []
    exact = [
        Place(first.start, last.end, tree)
        for at, first in enumerate(tokens)
        for last in tokens[at : at + _LONGEST_VALUE]
        if first.is_word and last.is_word and gives(outcome, sentence[first.start : last.end])
    ]
    if exact or outcome.result.type != "number":
        return sorted(exact, key=lambda place: place.end - place.start)
    rounded = (
        Place(token.start, token.end, call("ROUND", tree, number(-int(amount.as_tuple().exponent))))
        for token in tokens
        if (amount := amount_of(token.text)) is not None
    )
    return [place for place in rounded if gives(execute(place.programme, table), sentence[place.start : place.end])]


def unrounded(tree: Node) -> Node:
    while isinstance(tree, Call) and tree.operator in ("ROUND", "ROUGHLY"):
        tree = tree.arguments[0]
    return tree
