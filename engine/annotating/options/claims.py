"""Claims for a whole sentence that are true of its table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

from engine.annotating.options.slots import Option
from engine.annotating.soundness import Review
from engine.errors import SortieError
from engine.language.execution.executor import execute
from engine.language.syntax import ColumnRef, Constant, Node, SlotRef, call, is_choice, number, rewrite, walk
from engine.search.solving import meaning
from engine.systems.checking import check
from engine.tables.values import Value, rounded
from engine.text.forms import gives

_MOST_DIGITS = 6


def claim_options(review: Review, most: int = 4) -> list[Option]:
    """The verifier's claim, then the fact-checker's, with a place kept for one built from the slots."""
    found: dict[str, Option] = {}

    def offer(claims: Iterator[Node], room: int) -> None:
        while len(found) < room and (claim := next(claims, None)):
            with suppress(SortieError):
                outcome = execute(claim, review.table)
                if outcome.result is True and any(isinstance(node, ColumnRef) for node in walk(claim)):
                    found.setdefault(meaning(outcome.tree, review.table), Option(outcome.programme, outcome))

    read = _read(review)
    offer(read, max(min(most, 1), most - 1))
    offer(_from_slots(review), most)
    offer(read, most)
    return list(found.values())


def _read(review: Review) -> Iterator[Node]:
    proof = review.proof
    # Whatever true claim were offered for a refuted sentence, it would not be that sentence's.
    if proof is None or proof.verdict == "refuted" or not review.text.strip():
        return
    found = proof if proof.tree else check(review.table, review.text)
    yield from filter(None, [found.tree, *(rival.tree for rival in found.rivals)])


def _from_slots(review: Review) -> Iterator[Node]:
    """That each computed slot has its value. A free choice asserts nothing, and only lends its value to the others."""
    trees: dict[str, Node] = {}
    values: dict[str, Value] = {}
    for slot in review.description.slots:
        words, outcome = review.annotation.stated.get(slot.name), slot.outcome
        if not outcome or not isinstance(outcome.result, Value) or (words is not None and not gives(outcome, words)):
            return
        trees[slot.name], values[slot.name] = outcome.tree, outcome.result

    def written_out(node: Node) -> Node:
        if not isinstance(node, SlotRef):
            return node
        return _literal(values[node.name]) or rewrite(trees[node.name], written_out)

    parts = [_has(rewrite(tree, written_out), values[name]) for name, tree in trees.items() if not is_choice(tree)]
    if parts:
        yield reduce(lambda a, b: call("AND", a, b), dict.fromkeys(parts))


def _literal(value: Value) -> Constant | None:
    """None for a computed amount that has no short spelling, as a third has none."""
    if value.type in ("text", "date") or (value.column and value.type == "duration" and ":" in value.text):
        return Constant(value.text)
    if -int(value.amount.normalize().as_tuple().exponent) > _MOST_DIGITS:
        return None
    return Constant(value.amount)


def _has(tree: Node, value: Value) -> Node:
    if literal := _literal(value):
        return call("IS", tree, call("EQ", literal))
    decimals = re.search(r"\.(\d+)", value.text)
    digits = len(decimals[1]) if decimals else 0
    return call("IS", call("ROUND", tree, number(digits)), call("EQ", number(rounded(value.amount, digits))))
