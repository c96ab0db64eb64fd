"""Programmes for a sentence whose words are given: weak labels, and fillings that turn out to give those words."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from engine.annotating.annotation import WEAK_LABELS, Annotation
from engine.annotating.suggesting.priority import probability
from engine.descriptions.description import Description
from engine.errors import SortieError
from engine.factcheck.proof import Check
from engine.language.execution.choices import opened
from engine.language.execution.executor import Outcome, execute
from engine.language.kinds import Result
from engine.language.parser import parse
from engine.language.syntax import Call, Constant, Node, SlotRef, call, is_choice, number, rewrite
from engine.lexicon.words import fold
from engine.models.catalogue import PHRASEBOOK
from engine.search.labelling import Labels, label_entities
from engine.systems.baseline import Phrasebook
from engine.systems.loading import System
from engine.tables.table import Table
from engine.text.entities import is_condition, mask, recognise
from engine.text.forms import gives
from engine.text.template import MAX_CHARACTERS, MAX_SLOTS, Template

# A programme for some of the slots, in running order.
Suite = Mapping[str, Node]
_MOST_PLACES = 300


class LabelledSentence(NamedTuple):
    # With a slot for every entity, its words, and no programme yet.
    blank: Annotation
    suites: list[Suite]


class Found(NamedTuple):
    suite: Suite
    author: str | None
    probability: float
    # These too give the sentence's words.
    others: Sequence[Suite]


def label_results(table: Table, sentence: str) -> Labels:
    """Weak labels for the sentence's results. A phrase is one entity, and a threshold is none."""
    if not sentence.strip():
        raise SortieError("sentence", "The sentence is empty.")
    if len(sentence) > MAX_CHARACTERS:
        raise SortieError("limit", f"A sentence has at most {MAX_CHARACTERS} characters.")
    links, recognised = recognise(sentence, table)
    entities = [mention for mention in links.mentions if mention in recognised or mention in links.phrases]
    results = [entity for entity in entities if not is_condition(links, entity, table)]
    labels = label_entities(table, links, results)
    return replace(labels, unexplained=[entity for entity in results if entity not in labels.entities])


def labelled(labels: Labels) -> LabelledSentence:
    """Weak labels number only the entities that they explain, so their slots are renumbered."""
    entities = sorted([*labels.entities, *labels.unexplained][:MAX_SLOTS], key=lambda entity: entity.start)
    stated = {f"ENT{n}": labels.links.words(entity) for n, entity in enumerate(entities, 1)}
    blank = Annotation(mask(labels.links, entities).text, dict.fromkeys(stated, ""), tuple(stated), stated)
    names = {f"ENT{n}": f"ENT{entities.index(entity) + 1}" for n, entity in enumerate(labels.entities, 1)}

    def renumbered(node: Node) -> Node:
        return SlotRef(names[node.name]) if isinstance(node, SlotRef) else node

    suites: list[Suite] = [
        {names[name]: rewrite(suite.programmes[name], renumbered) for name in suite.order} for suite in labels.suites
    ]
    return LabelledSentence(blank, suites)


def annotated(blank: Annotation, suite: Suite) -> Annotation:
    programmes = {name: str(suite.get(name, "")) for name in blank.slots}
    return replace(blank, programmes=programmes, order=tuple(dict.fromkeys([*suite, *blank.slots])))


def trees_of(filling: Description) -> Suite:
    outcomes = {slot.name: slot.outcome for slot in filling.slots}
    return {name: outcome.tree for name in filling.order if (outcome := outcomes[name])}


def best_suite(table: Table, blank: Annotation, weak: Sequence[Suite], system: System, read: Check) -> Found:
    """The phrasebook's reading, the reader's, or else the weak labels, which the model completes and rates."""
    if not blank.slots:
        return Found({}, None, 1.0, [])
    template, first = Template(blank.template), weak[0] if weak else {}
    for suite in read_suites(table, blank):
        if _computed(suite) >= _computed(first):
            return Found(suite, PHRASEBOOK, 1.0, weak)
    if read.estimate and read.verdict == "supported" and (marked := _marked_suite(table, blank, read, first)):
        return Found(marked, system.name, read.confidence or 0, weak)
    suites: list[Suite] = []
    for filling in system.fillings(table, template, 0):
        suites.append(suite := _fitted(table, blank.stated, trees_of(filling)))
        if len(suite) == len(blank.slots) and _opened(suite) == _opened(first):
            return Found(first, WEAK_LABELS, probability(filling), [*weak, *suites])
        if len(suite) == len(blank.slots) > len(first):
            return Found(suite, system.name, probability(filling), weak)
    merged = _fitted(table, blank.stated, first, *suites)
    return Found(merged, WEAK_LABELS if merged else None, 0.0, [*weak, *suites])


def read_suites(table: Table, blank: Annotation) -> Iterator[Suite]:
    """The phrasebook's readings of the template that give the words of every slot."""
    for filling in Phrasebook().fillings(table, Template(blank.template), 0):
        if len(suite := _fitted(table, blank.stated, trees_of(filling))) == len(blank.slots):
            yield suite


def _marked_suite(table: Table, blank: Annotation, read: Check, weak: Suite) -> Suite:
    """The programmes of the figures and names that the reader checked. The names that they rest on are free choices."""
    trees: dict[str, Node] = {}
    start = 0
    for text, name in Template(blank.template).pieces():
        end = start + len(blank.stated[name] if name else text)
        for mark in read.marks if name else ():
            if name and mark.value and mark.start < end and start < mark.end:
                trees[name] = parse(mark.programme)
        start = end
    slots, choices = {fold(words): name for name, words in blank.stated.items()}, dict[str, Node]()

    def with_slots(node: Node) -> Node:
        if not (isinstance(node, Call) and node.operator == "ARGWHERE"):
            return node
        cells, test = node.arguments
        if not (isinstance(test, Call) and test.operator == "EQ" and isinstance(given := test.arguments[0], Constant)):
            return node
        if (name := slots.get(fold(str(given).strip('"')))) is None:
            return node
        column = cells.arguments[0] if isinstance(cells, Call) and cells.operator == "SELECT" else cells
        choices.setdefault(name, call("SELECT", column, number(1)))
        return call("ARGWHERE", cells, call("EQ", SlotRef(name)))

    linked = {name: rewrite(tree, with_slots) for name, tree in trees.items()}
    free = {name: tree for name, tree in choices.items() if name not in trees}
    suite = _fitted(table, blank.stated, free, linked, linked, trees)
    return _fitted(table, blank.stated, suite, weak) if trees and set(trees) <= set(suite) else {}


def _computed(suite: Suite) -> int:
    """A free choice gives any cell, and so explains nothing."""
    return sum(not is_choice(tree) for tree in suite.values())


def _opened(suite: Suite) -> dict[str, str]:
    return {name: str(opened(tree)) for name, tree in suite.items()}


def _fitted(table: Table, stated: Mapping[str, str], *suites: Suite) -> Suite:
    """For each slot the first of the suites' programmes that gives its words. Free choices are made to suit."""
    kept: dict[str, Node] = {}
    results: dict[str, Result] = {}
    for name, tree in (programme for suite in suites for programme in suite.items()):
        if name not in kept and (
            found := next((o for o in _runs(tree, table, results) if gives(o, stated[name])), None)
        ):
            kept[name], results[name] = found.tree, found.result
    return kept


def _runs(tree: Node, table: Table, results: Mapping[str, Result]) -> Iterator[Outcome]:
    """A free choice is run for each place in its list."""
    with suppress(SortieError):
        if isinstance(tree, Call) and is_choice(tree):
            for place in range(1, _MOST_PLACES):
                yield execute(call("SELECT", tree.arguments[0], number(place)), table, results)
        else:
            yield execute(tree, table, results)
