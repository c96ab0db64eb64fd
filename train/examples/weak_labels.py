"""Training examples from people's sentences, by weak supervision."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random

import numpy as np

from engine.descriptions.description import fill
from engine.descriptions.training_data import Example
from engine.errors import SortieError
from engine.language.checker import source_column
from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells, Result
from engine.language.syntax import (
    Call,
    ColumnRef,
    Node,
    SlotRef,
    call,
    is_choice,
    number,
    rewrite,
    slots_used,
    topological_order,
    walk,
)
from engine.lexicon.numbers import is_ordinal
from engine.search.labelling import Labels, label_entities
from engine.search.suites import Suite
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.entities import mask, recognise
from engine.text.template import MAX_SLOTS

# Beyond this cost a programme is more often a coincidence than the sentence's meaning.
MOST_COST = 4.5
_MOST_COST_TO_WRITE = 3.2
# No slot's programme checks these words, so a model that wrote them would be guessing.
_UNCHECKED = re.compile(
    r"\b(majority|most of|all|every|each|both|never|not|no|same|except|also|only|than|after|before)\b"
)
_LONGEST = 45
# β counts the suites that are trusted, so those of a smaller β are the first of a larger one's.
EVERY_SUITE = sys.maxsize

Programmes = dict[str, Node]
_COMPARES = re.compile(r"\b(than|before|after|ahead|behind|above|below|prior|out(?!side|put|come|door)\w{3,})\b")
_EQUATES = re.compile(r"\b(same|tied?|equal|both|shared?)\b")


def weak_examples(
    table_id: str,
    table: Table,
    sentence: str,
    style: str,
    beta: int,
    random: Random,
    hide_subjects: bool = True,
    pipeline: str | None = None,
) -> Iterator[Example]:
    """The sentence with every entity masked, and again with its freely chosen subjects left as words.

    Without `hide_subjects` only a form with no free choice is given, which is what can be scored.
    """
    links, entities = recognise(sentence, table, pipeline)
    if len(links.tokens) > _LONGEST:
        return
    labels = label_entities(table, links, entities, EVERY_SUITE)
    if not labels.suites:
        return
    chosen = [
        e for e, tree in zip(labels.entities, labels.suites[0].programmes.values(), strict=True) if is_choice(tree)
    ]
    if hide_subjects or not chosen:
        yield from _trusted(table_id, labels, style, beta)
    if chosen:
        shown = [entity for entity in chosen if not hide_subjects or random.random() < 0.8] or chosen
        for example in _trusted(
            table_id,
            label_entities(table, links, [e for e in labels.entities if e not in shown], EVERY_SUITE),
            None,
            beta,
        ):
            if hide_subjects or not any(re.fullmatch(r"SELECT\(<.*>, \d+\)", p) for p in example.suites[0].values()):
                yield example


def _trusted(table_id: str, labels: Labels, style: str | None, beta: int) -> Iterator[Example]:
    suites = [suite for suite in labels.suites if not suite.loose_ends and suite.worst_cost <= MOST_COST][:beta]
    if suites and suites[0] is labels.suites[0]:
        entities = {f"ENT{n}": labels.links.words(entity) for n, entity in enumerate(labels.entities, 1)}
        programmes = [
            {name: str(rewrite(suite.programmes[name], unrounded)) for name in suite.order} for suite in suites
        ]
        yield Example(
            table_id, labels.template, entities, programmes, style if _worth_writing(labels, suites[0]) else None
        )


def _worth_writing(labels: Labels, suite: Suite) -> bool:
    links = labels.links
    literals = [m for m in links.operands if m not in labels.entities and not is_ordinal(links.tokens[m.end - 1].text)]
    return not literals and suite.worst_cost <= _MOST_COST_TO_WRITE and not _UNCHECKED.search(labels.template)


def unrounded(node: Node) -> Node:
    """A template does not say how many digits its writer wanted."""
    return node.arguments[0] if isinstance(node, Call) and node.operator == "ROUND" else node


def whole_example(table_id: str, table: Table, sentence: str, style: str, beta: int, pipeline: str | None) -> Example:
    """As in the paper, the writer learns every sentence's template, and the programmer the usable suites.

    Every entity is a slot, even one that no programme gives, so that the writer never learns to make one up.
    Such a slot is in no suite. The exception is an operand, like the 5 of "over 5": it claims nothing, and stays.
    """
    links, entities = recognise(sentence, table, pipeline)
    labels = label_entities(table, links, entities, EVERY_SUITE)
    operands = {node for suite in labels.suites[:1] for tree in suite.programmes.values() for node in walk(tree)}
    slots = [entity for entity in entities if entity in labels.entities or entity.literal not in operands][:MAX_SLOTS]
    names = {f"ENT{n}": f"ENT{slots.index(own) + 1}" for n, own in enumerate(labels.entities, 1) if own in slots}
    suites = [
        {names[name]: str(_renamed(tree, names)) for name, tree in programmes.items()}
        for programmes in (_usable(labels, beta) if len(names) == len(labels.entities) else ())
    ]
    texts = {f"ENT{n}": links.words(entity) for n, entity in enumerate(slots, 1)}
    return Example(table_id, mask(links, slots).text, texts, suites, style)


def _renamed(tree: Node, names: Mapping[str, str]) -> Node:
    return rewrite(tree, lambda node: SlotRef(names[node.name]) if isinstance(node, SlotRef) else unrounded(node))


def _usable(labels: Labels, beta: int) -> list[Programmes]:
    """None unless the best is, since a worse reading is then a coincidence."""
    if not labels.suites or not _is_usable(labels.suites[0], labels):
        return []
    suites = [suite for suite in labels.suites if _is_usable(suite, labels)][:beta]
    return [_with_bound_choices(labels, {name: suite.programmes[name] for name in suite.order}) for suite in suites]


def _is_usable(suite: Suite, labels: Labels) -> bool:
    """It may leave out a subject that is only named, and an entity that has no programme, but not a "highest"."""
    used = {name for tree in suite.programmes.values() for name in slots_used(tree)}
    only_named = sum(is_choice(tree) and name not in used for name, tree in suite.programmes.items())
    return suite.worst_cost <= MOST_COST and suite.loose_ends <= only_named + len(labels.unexplained)


def _with_bound_choices(labels: Labels, programmes: Programmes) -> Programmes:
    """In "[ENT1] scored more than [ENT2]" the second is chosen among the rows that make it so, as in Table 9."""
    slots = fill(labels.table, labels.template, programmes).slots
    results = {slot.name: slot.outcome.result for slot in slots if slot.outcome}
    free = [name for name in sorted(programmes, key=lambda name: int(name[3:])) if _is_free(programmes[name])]
    for at, name in enumerate(free[1:] if len(results) == len(programmes) else (), 1):
        own = ColumnRef(source_column(programmes[name]) or "")
        for rows in _bounds(labels, programmes, name, free[:at]):
            with suppress(SortieError):  # the rows cannot be compared, or the slots would need each other
                among = call("SELECT", own, rows)
                if place := _place(results[name], evaluate(among, labels.table, results)):
                    bound = programmes | {name: call("SELECT", among, number(place))}
                    order = topological_order({slot: slots_used(tree) for slot, tree in bound.items()})
                    programmes = {slot: bound[slot] for slot in order}
                    break
    return programmes


def _is_free(tree: Node) -> bool:
    return is_choice(tree) and not slots_used(tree)


def _bounds(labels: Labels, programmes: Programmes, name: str, earlier: Sequence[str]) -> Iterator[Node]:
    """Rows that a choice may be limited to, likeliest first: by comparison with a peer, or by another slot's value."""
    table, column = labels.table, source_column(programmes[name])
    named = {at for mention in labels.links.mentions if mention.kind == "header" for at in mention.columns}
    measures = sorted(enumerate(table.columns), key=lambda pair: (pair[1].name == column, pair[0] not in named))
    tests = ("LT", "GT") if _COMPARES.search(labels.template) else ()
    peers = [peer for peer in earlier if source_column(programmes[peer]) == column]

    def compared(tests: Sequence[str], measure: str) -> Iterator[Node]:
        for peer in peers[:1]:
            its_row = call("ARGWHERE", ColumnRef(column or ""), call("EQ", SlotRef(peer)))
            its_value = SlotRef(peer) if measure == column else call("SELECT", ColumnRef(measure), its_row)
            yield from (call("ARGWHERE", ColumnRef(measure), call(test, its_value)) for test in tests)

    for _, measure in measures:
        yield from compared(tests, measure.name)
    for other, tree in programmes.items():
        if (shared := source_column(tree)) not in (None, column):
            yield call("ARGWHERE", ColumnRef(shared or ""), call("EQ", SlotRef(other)))
    for _, measure in measures if _EQUATES.search(labels.template) else ():
        yield from compared(("EQ",) if measure.name != column else (), measure.name)


def _place(value: Result, among: Result) -> int:
    """From 1, and 0 if it is not there."""
    if not (isinstance(value, Value) and isinstance(among, Cells)):
        return 0
    return int(next(iter(np.flatnonzero(among.codes == among.column.code_of(value.key))), -1)) + 1
