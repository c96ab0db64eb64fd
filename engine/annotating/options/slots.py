"""One slot's options: the search's programmes, among those of the phrasebook and the model."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from engine.annotating.annotation import Annotation
from engine.annotating.options.neighbours import neighbours
from engine.annotating.soundness import Review, review
from engine.errors import SortieError
from engine.language.checker import columns_used
from engine.language.execution.executor import Outcome
from engine.language.kinds import Result
from engine.language.parser import parse
from engine.language.syntax import Node, is_choice, slots_used
from engine.lexicon.cues import is_threshold
from engine.lexicon.words import fold, tokenise
from engine.search.solving import Solution, drafts, solutions, with_a_choice
from engine.search.space.fields import passes
from engine.search.space.question import Draft, Question
from engine.search.space.scopes import Space
from engine.search.space.sentence import Sentence
from engine.systems.baseline import Phrasebook
from engine.tables.table import Table
from engine.tables.values import Value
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


def parsed(programme: str) -> Node | None:
    try:
        return parse(programme)
    except SortieError:
        return None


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
