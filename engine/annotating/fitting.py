"""Programmes for a sentence whose words are given.

Weak labels and fillings that turn out to give those words come first, and the editor's candidates then mend them.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from engine.annotating.annotation import WEAK_LABELS, Annotation, parsed
from engine.annotating.candidates import costed_options, sentence_for
from engine.annotating.editing import remove_slot, set_programme
from engine.annotating.soundness import review
from engine.descriptions.description import Description
from engine.errors import SortieError
from engine.factcheck.proof import Check
from engine.language.checker import columns_used, source_column
from engine.language.execution.choices import opened
from engine.language.execution.executor import Outcome, execute
from engine.language.kinds import ORDERINGS, Result
from engine.language.parser import parse
from engine.language.syntax import Call, Constant, Node, SlotRef, call, is_choice, number, rewrite, slots_used, walk
from engine.lexicon.words import fold, words_of
from engine.models.catalogue import PHRASEBOOK
from engine.profile.layout.roles import subject
from engine.search.labelling import Labels, label_entities
from engine.search.solving import meaning
from engine.systems.baseline import Phrasebook
from engine.systems.loading import System
from engine.tables.table import Table
from engine.text.entities import is_condition, is_part_of_dates, mask, recognise
from engine.text.figures import spoken_duration, spoken_fraction, spoken_period, written_amount
from engine.text.forms import gives
from engine.text.template import MAX_CHARACTERS, MAX_SLOTS, Template

# A programme for some of the slots, in running order.
Suite = Mapping[str, Node]
_MOST_PLACES = 300

# A candidate that costs no more than this is suggested unasked.
_EVIDENT = 3.0
# Or than this, for words so precise that few programmes give them by chance.
_TELLING = 6.0
# A programme gives way to an evident candidate that costs this much less.
_MARGIN = 2.0
_MOST_SLOTS = 6
_COMPARED = 4
_SUMMING_UP = ("MAX", "MIN", "TOTAL", "AVG")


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


def probability(description: Description) -> float:
    """The model's, for all its programmes together. A system without probabilities is sure."""
    return math.prod(slot.probability for slot in description.slots if slot.probability is not None)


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


def mended(table: Table, annotation: Annotation) -> Annotation:
    """Every slot of the annotation has its words stated."""
    groundless = [name for name in annotation.slots if _is_groundless(table, annotation, name)]
    annotation = replace(annotation, programmes={**annotation.programmes, **dict.fromkeys(groundless, "")})
    if len(annotation.slots) > _MOST_SLOTS:
        return annotation
    for name in annotation.order:
        annotation = _improved(table, annotation, name)
    for name in reversed(annotation.slots):
        if _only_limits_rows(table, annotation, name):
            annotation = remove_slot(review(table, annotation), name)
    return annotation


def _improved(table: Table, annotation: Annotation, slot: str) -> Annotation:
    options = [
        found
        for found in costed_options(review(table, annotation), slot, _COMPARED)
        if all(annotation.programmes[name] for name in slots_used(found.outcome.tree))
    ]
    if not options or options[0].cost > (_TELLING if _is_precise(annotation.stated[slot]) else _EVIDENT):
        return annotation
    best, present = options[0].outcome.tree, parsed(annotation.programmes[slot])
    if present and is_choice(present) and not _is_ranked(present):
        if not _explains_a_choice(table, annotation, slot, best):
            return annotation
    elif present:
        near = (found.outcome.tree for found in options if found.cost < options[0].cost + _MARGIN)
        if _gist(present, table) in (_gist(tree, table) for tree in near):
            return annotation
    changed = set_programme(annotation, slot, str(best))
    return annotation if _is_groundless(table, changed, slot) else changed


def _explains_a_choice(table: Table, annotation: Annotation, slot: str, tree: Node) -> bool:
    """What another slot starts from, or is compared with, is often an extreme by chance. A tie is no chance."""
    others = [found for name in annotation.slots if name != slot and (found := parsed(annotation.programmes[name]))]
    if _is_ranked(tree) and is_choice(tree) and opened(tree) in map(opened, others):
        return True
    words, source = words_of(annotation.template), source_column(tree)
    is_name = source is not None and table.position(source) == subject(table)
    if (is_choice(tree) and not _is_ranked(tree)) or (is_name and "than" in words):
        return False
    return (is_name and "only" in words) or not any(slot in slots_used(other) for other in others)


def _is_precise(words: str) -> bool:
    if duration := spoken_duration(words):
        return duration.figure is None
    amount = None if spoken_fraction(words) or spoken_period(words) else written_amount(words)
    return amount is not None and len(amount.normalize().as_tuple().digits) > 3


def _gist(tree: Node, table: Table) -> str:
    return meaning(opened(tree), table)


def _is_groundless(table: Table, annotation: Annotation, slot: str) -> bool:
    """Whether it orders by a column that the sentence gives no reason for, or counts without its threshold."""
    if not (tree := parsed(annotation.programmes[slot])):
        return False
    bounded = [node for node in _calls(tree, ("FILTER", "ARGWHERE")) if _is_ordering(node.arguments[1])]
    ordered = [name for node in (*_calls(tree, _SUMMING_UP), *bounded) if (name := source_column(node.arguments[0]))]
    is_unbounded_count = len(annotation.slots) == 1 and not bounded and _calls(tree, ("COUNT",))
    if not (ordered or is_unbounded_count):
        return False
    blank = replace(annotation, programmes=dict.fromkeys(annotation.slots, ""))
    sentence = sentence_for(review(table, blank), slot)
    if is_unbounded_count and any(is_condition(sentence.links, mention, table) for mention in sentence.links.operands):
        return True
    return any(sentence.grounds.passes_over(table.position(name)) for name in ordered)


def _is_ordering(condition: Node) -> bool:
    return isinstance(condition, Call) and condition.operator in ORDERINGS


def _is_ranked(tree: Node) -> bool:
    return bool(_calls(tree, ("MAX", "MIN")))


def _calls(tree: Node, kinds: Sequence[str]) -> list[Call]:
    """Those of these operators and their relatives, such as NTH_ARGMAX for MAX."""
    return [node for node in walk(tree) if isinstance(node, Call) and any(kind in node.operator for kind in kinds)]


def _only_limits_rows(table: Table, annotation: Annotation, slot: str) -> bool:
    """As the year does in "Two shops opened in 2021", once the count tests for it."""
    trees = {name: parsed(programme) for name, programme in annotation.programmes.items()}
    if not is_part_of_dates(annotation.stated[slot], table) or ((own := trees.pop(slot)) and not is_choice(own)):
        return False
    return any(table.columns[at].type == "date" for tree in trees.values() if tree for at in columns_used(tree, table))
