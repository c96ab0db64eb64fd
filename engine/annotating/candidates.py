"""The candidates that an annotator picks from, without knowing the language.

A slot's are the search's, among those of the phrasebook and the model and the neighbours of its present programme.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import reduce
from itertools import islice
from typing import NamedTuple

from engine.annotating.annotation import Annotation, parsed
from engine.annotating.soundness import Review, review
from engine.errors import SortieError
from engine.language.checker import columns_used
from engine.language.execution.executor import Outcome, execute
from engine.language.kinds import Result
from engine.language.syntax import (
    Call,
    ColumnRef,
    Constant,
    Node,
    SlotRef,
    call,
    is_choice,
    number,
    rewrite,
    slots_used,
    walk,
)
from engine.lexicon.cues import is_threshold
from engine.lexicon.words import fold, tokenise
from engine.search.solving import Solution, drafts, meaning, solutions, with_a_choice
from engine.search.space.fields import passes
from engine.search.space.question import Draft, Question
from engine.search.space.scopes import Space
from engine.search.space.sentence import Sentence
from engine.systems.baseline import Phrasebook
from engine.systems.checking import check
from engine.tables.table import Table
from engine.tables.values import Value, rounded
from engine.text.entities import is_part_of_dates
from engine.text.figures import spoken_amount, spoken_duration, spoken_period, written_amount
from engine.text.forms import gives, value_of
from engine.text.template import MAX_CHARACTERS, Template, without_slot_marks

_MOST_RIVALS = 12
_MOST_FILLINGS = 4
# The phrasebook's reading of the whole template outranks anything that single words suggest.
_READ = -3.0
_MOST_PROOFS = 4
_ROWS_PROVED = 20_000

_Change = tuple[float, Node]

_INSTEAD = {
    "MAX": "MIN AVG TOTAL",
    "MIN": "MAX AVG TOTAL",
    "AVG": "TOTAL MAX MIN",
    "TOTAL": "AVG MAX MIN",
    "ARGMAX": "ARGMIN",
    "ARGMIN": "ARGMAX",
    "NTH_MAX": "NTH_MIN",
    "NTH_MIN": "NTH_MAX",
    "NTH_ARGMAX": "NTH_ARGMIN",
    "NTH_ARGMIN": "NTH_ARGMAX",
    "TOTAL_BY": "AVG_BY",
    "AVG_BY": "TOTAL_BY",
    "GT": "GEQ LT LEQ EQ",
    "GEQ": "GT LEQ LT EQ",
    "LT": "LEQ GT GEQ EQ",
    "LEQ": "LT GEQ GT EQ",
    "EQ": "NEQ GT LT",
    "NEQ": "EQ",
    "SUM": "DIFF",
    "DIFF": "SUM DIV",
    "DIV": "DIFF",
}
_CUES = {"MAX": "high", "MIN": "low", "AVG": "average", "TOTAL": "total", "SUM": "total", "DIFF": "difference"}
_EXTREMES = ("MAX", "MIN", "ARGMAX", "ARGMIN")
_SCOPABLE = (*_EXTREMES, *(f"NTH_{name}" for name in _EXTREMES), "TOTAL", "AVG", "UNIQUE", "MODE", "FILTER", "COUNT")
_LARGEST = 60
_MOST_COLUMNS = 8
_NEIGHBOUR = 2.0

_MOST_CLAIMS, _MOST_DIGITS = 4, 6


class Option(NamedTuple):
    programme: str
    outcome: Outcome


def slot_options(review: Review, slot: str, rivals: Sequence[str] = (), most: int = 8) -> list[Option]:
    """Distinct programmes for the slot that run and make no cycle, the likeliest first.

    If the annotation states the slot's words, each gives them. `rivals` are a model's guesses, the likeliest first.
    """
    if most < 1 or slot not in review.annotation.slots or _is_empty(review.table):
        return []
    question = Question(Space(sentence_for(review, slot)), slot)
    drafted = drafts(question, _from_elsewhere(question, review.annotation, rivals))
    if question.wanted is None:
        found = (solution.outcome for solution in islice(solutions(question, drafted), most + 4))
        ranked = _verified_first(review, slot, _echoes_last(question, found))[:most]
    else:
        best = with_a_choice(question, drafted, list(islice(solutions(question, drafted), most)))
        if len(best) > most:
            del best[max(1, most - 1)]
        ranked = [solution.outcome for solution in best]
    return [Option(outcome.programme, outcome) for outcome in ranked]


def costed_options(review: Review, slot: str, most: int) -> list[Solution]:
    """The first options of a slot whose words are stated, with their costs."""
    if _is_empty(review.table):
        return []
    question = Question(Space(sentence_for(review, slot)), slot)
    return list(islice(solutions(question, drafts(question, _from_elsewhere(question, review.annotation, ()))), most))


def sentence_for(reviewed: Review, slot: str) -> Sentence:
    """As one slot may use it. It ignores that slot's own programme, so picking an option does not change the list."""
    table, annotation = reviewed.table, reviewed.annotation
    others = (name for name in annotation.slots if name != slot)
    trees = {name: tree for name in others if (tree := parsed(annotation.programmes.get(name, "")))}
    barred = {slot}
    for _ in trees:
        barred |= {name for name, tree in trees.items() if barred.intersection(slots_used(tree))}
    if any(other.error and other.error.kind == "cycle" for other in reviewed.description.slots):
        reviewed = review(table, annotation.with_programme(slot, ""))
    template = annotation.template
    for name in set(_conditions(table, annotation, trees)) - {slot}:
        template = template.replace(f"[{name}]", without_slot_marks(annotation.stated[name]))
    used_columns: set[int] = set()
    for tree in trees.values():
        with suppress(SortieError):
            used_columns |= columns_used(tree, table)
    return Sentence(table, template, annotation.stated, dict(_results(reviewed, barred)), used_columns)


def _conditions(table: Table, annotation: Annotation, programmed: Collection[str]) -> Iterator[str]:
    """Slots that are read as plain words: a blank threshold, and a year, whose programme gives a single day."""
    texts = [token.text for token in tokenise(annotation.template[: 2 * MAX_CHARACTERS])]
    for name, words in annotation.stated.items():
        is_amount = any(
            read(words) is not None for read in (written_amount, spoken_amount, spoken_duration, spoken_period)
        )
        places = [at for at, text in enumerate(texts) if text == f"[{name.lower()}]"]
        is_bound = is_amount and name not in programmed and any(is_threshold(texts, at, at + 1) for at in places)
        if is_bound or is_part_of_dates(words, table):
            yield name


def _results(reviewed: Review, barred: set[str]) -> Iterator[tuple[str, Result]]:
    """A slot that does not yet give its stated words counts as holding them, as it will once it is put right."""
    for other in (other for other in reviewed.description.slots if other.name not in barred):
        words = reviewed.annotation.stated.get(other.name)
        if other.outcome and (words is None or gives(other.outcome, words)):
            yield other.name, other.outcome.result
        elif words is not None and words.strip():
            yield other.name, value_of(words, reviewed.table)


def _is_empty(table: Table) -> bool:
    return not any(len(column.rows) for column in table.columns)


def _from_elsewhere(question: Question, annotation: Annotation, rivals: Sequence[str]) -> Iterator[Draft]:
    for rank, tree in enumerate(filter(None, map(parsed, rivals[:_MOST_RIVALS]))):
        yield Draft(0.5 + 0.4 * rank + 2.5 * is_choice(tree), [tree])
    for rank, tree in enumerate(_fillings(question.table, annotation, question.slot)):
        if question.wanted is None or not is_choice(tree):
            yield Draft(_READ + 0.5 * rank + 2.5 * is_choice(tree), [tree])
    if question.wanted is None and (present := parsed(annotation.programmes.get(question.slot, ""))):
        yield from neighbours(question, present)


def _fillings(table: Table, annotation: Annotation, slot: str) -> list[Node]:
    template, is_a_year = annotation.template, annotation.stated.get(slot, "").isdigit()
    fillings = Phrasebook().fillings(table, Template(template), seed=0) if len(template) <= MAX_CHARACTERS else ()
    read = islice(fillings, passes(table, _MOST_FILLINGS, cells=20_000))
    found = [own for filling in read for own in filling.slots if own.name == slot]
    # A reading about the best month is none about its year.
    kept = (own for own in found if not (is_a_year and own.outcome and _is_a_date(own.outcome.result)))
    return list(dict.fromkeys(filter(None, (parsed(own.programme) for own in kept))))


def _is_a_date(result: Result) -> bool:
    return isinstance(result, Value) and result.type == "date"


def _echoes_last(question: Question, outcomes: Iterable[Outcome]) -> list[Outcome]:
    """A sentence seldom names one thing in two slots."""
    names = {value.key for value in question.sentence.values.values() if value.type == "text"}
    return sorted(outcomes, key=lambda outcome: fold(outcome.text) in names)


def _verified_first(reviewed: Review, slot: str, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Reading a sentence back is slow, so only the likeliest few values are tried, and only until one is verified."""
    by_value = {outcome.text: outcome for outcome in reversed(outcomes)}
    texts = list(dict.fromkeys(outcome.text for outcome in outcomes))
    for text in texts[: min(_MOST_PROOFS, _ROWS_PROVED // max(1, reviewed.table.row_count))]:
        proof = review(reviewed.table, reviewed.annotation.with_programme(slot, by_value[text].programme)).proof
        if proof and proof.verdict == "supported":
            return sorted(outcomes, key=lambda outcome: outcome is not by_value[text])
    return list(outcomes)


def neighbours(question: Question, tree: Node) -> Iterator[Draft]:
    """Many will not run. A change towards what the sentence says costs less than one away from it."""
    if sum(1 for _ in walk(tree)) <= _LARGEST:
        for cost, changed in (*_other_columns(question, tree), *_anywhere(question, tree)):
            yield Draft(_NEIGHBOUR + cost, [changed])


def _anywhere(question: Question, node: Node) -> Iterator[_Change]:
    if isinstance(node, SlotRef):
        yield from ((1.0, SlotRef(name)) for name in question.sentence.values if name != node.name)
    if isinstance(node, Call):
        yield from _here(question, node)
        for at, argument in enumerate(node.arguments):
            for cost, changed in _anywhere(question, argument):
                yield cost, call(node.operator, *node.arguments[:at], changed, *node.arguments[at + 1 :])


def _other_columns(question: Question, tree: Node) -> Iterator[_Change]:
    """A column that is read twice, as in a difference, changes in both places."""
    fields = {fold(field.column.name): field for field in question.space.columns}
    for old in dict.fromkeys(node for node in walk(tree) if isinstance(node, ColumnRef)):
        was = fields.get(fold(old.name))
        alike = [
            f
            for f in question.space.columns
            if f is not was and (not was or (f.column.type == "text") == (was.column.type == "text"))
        ]
        for field in alike[:_MOST_COLUMNS]:
            yield 0.8 + 0.6 * (field.cost - (was.cost if was else 2)), _replaced(tree, old, field.node)


def _replaced(tree: Node, old: Node, new: Node) -> Node:
    return rewrite(tree, lambda node: new if node == old else node)


def _said(question: Question, operator: str) -> bool:
    return _CUES.get(operator.removeprefix("NTH_").removeprefix("ARG").removesuffix("_BY")) in question.cues


def _here(question: Question, node: Call) -> Iterator[_Change]:
    name, first, last = node.operator, node.arguments[0], node.arguments[-1]
    for rank, other in enumerate(_INSTEAD.get(name, "").split()):
        cost = 0.3 + 0.4 * rank + 1.5 * (name == "EQ") + _said(question, name) - _said(question, other)
        yield cost, call(other, *node.arguments)
    places = [place.node for place in question.places]
    if name in _EXTREMES:
        yield from ((-0.5 if places else 1.5, call(f"NTH_{name}", first, place)) for place in places or [number(2)])
    if name.startswith("NTH_"):
        yield (1.0 if places else -0.5), call(name.removeprefix("NTH_"), first)
        yield from ((-0.5, call(name, first, place)) for place in places if place != last)
        if isinstance(last, Constant) and isinstance(last.value, Decimal):
            yield from ((1.5, call(name, first, number(last.value + step))) for step in (-1, 1))
    if name in ("DIFF", "DIV"):
        yield 0.5, call(name, last, first)
    if name in ("ROUND", "ROUGHLY", "UNIQUE") or (name == "SELECT" and not is_choice(node)):
        yield 1.2, first
    if name == "COUNT":
        yield 0.5 + question.cue_cost("distinct", 1), call(name, call("UNIQUE", first))
    if name in _SCOPABLE and isinstance(first, ColumnRef):
        for scope in question.scopes[1:4]:
            if scope.rows and scope.size > 1 and all(test.field.node != first for test in scope.tests):
                yield 1 + scope.cost, call(name, call("SELECT", first, scope.rows), *node.arguments[1:])


def claim_options(review: Review) -> list[Option]:
    """The verifier's claim, then the fact-checker's, with a place kept for one built from the slots."""
    found: dict[str, Option] = {}

    def offer(claims: Iterator[Node], room: int) -> None:
        while len(found) < room and (claim := next(claims, None)):
            with suppress(SortieError):
                outcome = execute(claim, review.table)
                if outcome.result is True and any(isinstance(node, ColumnRef) for node in walk(claim)):
                    found.setdefault(meaning(outcome.tree, review.table), Option(outcome.programme, outcome))

    read = _read(review)
    offer(read, _MOST_CLAIMS - 1)
    offer(_from_slots(review), _MOST_CLAIMS)
    offer(read, _MOST_CLAIMS)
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
