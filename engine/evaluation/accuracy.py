"""Entity accuracy given gold templates: how often a system's own programmes give the gold programmes' values.

A slot that the gold fills by a free choice has no one right value. It is not counted, and the system's other
programmes are run on the gold's choice. A choice of the system's own is never right where the gold computes, and nor
is anything that follows from it.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from engine.descriptions.description import Description, fill
from engine.descriptions.training_data import Example, Snapshot
from engine.errors import SortieError
from engine.language.execution.choices import opened
from engine.language.execution.executor import Outcome, evaluate, execute
from engine.language.kinds import Cells, Result
from engine.language.parser import parse
from engine.language.syntax import Call, Node, call, is_choice, number, rewrite
from engine.systems.loading import System
from engine.tables.table import Table
from engine.tables.values import Value, fold
from engine.text.template import Template


class EntityScore(NamedTuple):
    example: Example
    gold: Description
    # As the system wrote it, with free choices of its own. None if it wrote nothing.
    written: Description | None
    # Of the slots that the gold computes.
    right: int
    slots: int
    # Each of those is right, and each of the gold's choices is one that the system could have made.
    is_whole: bool
    # Which row a free choice falls on does not count.
    has_gold_programmes: bool


def entity_accuracy(system: System, gold: Snapshot) -> Iterator[EntityScore]:
    """For each example that has a slot, by its first suite. Neither the phrasebook nor the verifier helps."""
    for example in gold.examples:
        if example.entities and example.suites:
            table, written = gold.tables[example.table_id], None
            with suppress(SortieError):
                written = next(system.fillings(table, Template(example.template), 0), None)
            found = score(table, example, written)
            yield by_value(found) if getattr(system, "picks_entities", False) else found


def score(table: Table, example: Example, written: Description | None) -> EntityScore:
    gold = fill(table, example.template, example.suites[0], list(example.suites[0]))
    wanted = {slot.name: slot.outcome for slot in gold.slots if slot.outcome}
    results = {name: outcome.result for name, outcome in wanted.items()}
    chosen = {name for name, outcome in wanted.items() if _computed(outcome.tree, table, results) is None}
    trees = _trees(written) if written else {}

    known = {name: results[name] for name in chosen}
    right = 0
    for name, tree in trees.items():
        if name not in chosen and (outcome := _computed(tree, table, known)):
            known[name] = outcome.result
            right += name in wanted and _same(outcome, wanted[name])

    slots = len(wanted) - len(chosen)
    can_choose = all(name in trees and _can_give(trees[name], wanted[name], known) for name in chosen)
    is_gold = all(name in trees and _canonical(trees[name]) == _canonical(wanted[name].tree) for name in wanted)
    return EntityScore(example, gold, written, right, slots, right == slots and can_choose, is_gold)


def by_value(found: EntityScore) -> EntityScore:
    """A model without the programmer picks every entity, so its picks must count."""
    pairs = zip(found.gold.slots, found.written.slots if found.written else (), strict=False)
    texts = [(a.outcome.text, b.outcome.text) for a, b in pairs if a.outcome and b.outcome and not a.is_choice]
    right = sum(fold(wanted) == fold(picked) for wanted, picked in texts)
    return found._replace(right=right, is_whole=right == found.slots)


def _trees(written: Description) -> dict[str, Node]:
    """In running order. One that failed on the system's own choice may run on the gold's."""
    trees = {}
    for name in written.order:
        with suppress(SortieError):
            trees[name] = parse(written.programmes[name])
    return trees


def _computed(tree: Node, table: Table, known: Mapping[str, Result]) -> Outcome | None:
    """None if it fails, or rests on a choice among several values."""

    def settled(node: Node) -> Node:
        if isinstance(node, Call) and is_choice(node):
            execute(node := call("SELECT", node.arguments[0], number(1)), table, known)
            cells = evaluate(node.arguments[0], table, known)
            if isinstance(cells, Cells):
                cells.single_value()
        return node

    try:
        return execute(rewrite(tree, settled), table, known)
    except SortieError:
        return None


def _can_give(tree: Node, wanted: Outcome, known: Mapping[str, Result]) -> bool:
    if _canonical(tree) == _canonical(wanted.tree):
        return True
    is_listed = isinstance(tree, Call) and is_choice(tree)
    found = _computed(tree.arguments[0] if isinstance(tree, Call) and is_listed else tree, wanted.table, known)
    if found and is_listed and isinstance(cells := found.result, Cells):
        return any(fold(cells.column.texts[row]) == fold(wanted.text) for row in cells.rows.tolist())
    return found is not None and _same(found, wanted)


def _same(found: Outcome, wanted: Outcome) -> bool:
    """1,250 is 1250, and a mean that reads 3.33 is that mean rounded."""
    first, second = found.result, wanted.result
    if isinstance(first, Value) and isinstance(second, Value) and (first.type, first.key) == (second.type, second.key):
        return True
    return fold(found.text) == fold(wanted.text)


def _canonical(tree: Node) -> str:
    return fold(str(opened(tree)))
