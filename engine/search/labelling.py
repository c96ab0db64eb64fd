"""Weak supervision for one sentence: entities, a template, and suites of programmes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any, Literal

from engine.descriptions.description import fill
from engine.errors import SortieError
from engine.language.execution.executor import execute
from engine.language.kinds import Result
from engine.lexicon.numbers import is_ordinal
from engine.lexicon.words import fold
from engine.search import printed
from engine.search.solving import drafts, solutions, with_a_choice
from engine.search.space.question import Question
from engine.search.space.scopes import QUICK, Space
from engine.search.space.sentence import Sentence
from engine.search.suites import Candidate, Suite, find_suites
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.entities import is_condition, is_part_of_dates, mask, recognise
from engine.text.forms import gives, value_of
from engine.text.linking import Links, Mention
from engine.text.template import MAX_CHARACTERS, MAX_SLOTS

Heuristics = Literal["extended", "printed"]
BETA = 5
_CANDIDATES_A_SLOT = 4
# Some programme that costs more than this gives nearly any number.
_DEAREST = 7.0
# A slot's candidate that costs this much more than its cheapest is in no good suite.
_MARGIN = 4.0


@dataclass(frozen=True)
class Labels:
    table: Table
    links: Links
    # Those that became slots, and those that stay as words: conditions, and what no programme gives.
    entities: Sequence[Mention]
    unexplained: Sequence[Mention]
    suites: Sequence[Suite]

    @property
    def template(self) -> str:
        return mask(self.links, self.entities).text

    def to_json(self) -> dict[str, Any]:
        filled = (fill(self.table, self.template, suite.programmes, suite.order).to_json() for suite in self.suites)
        return {
            "template": self.template,
            "suites": [{"order": suite["order"], "slots": suite["slots"]} for suite in filled],
            "unexplained": [self.links.words(mention) for mention in self.unexplained],
        }


def label(
    table: Table, sentence: str, *, beta: int = BETA, heuristics: Heuristics = "extended", pipeline: str | None = None
) -> Labels:
    """Finds programmes that give the sentence's names and numbers. `pipeline` names a trained spaCy pipeline."""
    if not sentence.strip():
        raise SortieError("sentence", "The sentence is empty.")
    if len(sentence) > MAX_CHARACTERS:
        raise SortieError("limit", f"A sentence has at most {MAX_CHARACTERS} characters.")
    links, entities = recognise(sentence, table, pipeline)
    return label_entities(table, links, entities, beta, heuristics)


def label_entities(
    table: Table, links: Links, entities: Sequence[Mention], beta: int = BETA, heuristics: Heuristics = "extended"
) -> Labels:
    """Only `entities` may become slots. At most `beta` suites are kept."""
    is_printed = heuristics == "printed"
    slots = [entity for entity in entities if is_printed or _is_a_result(entity, links, table)][:MAX_SLOTS]
    suites: list[Suite] = []
    while slots and not suites:
        candidates = printed.candidates_of(slots, table) if is_printed else _candidates_of(slots, links, table)
        if not all(candidates):
            slots = [entity for entity, found in zip(slots, candidates, strict=True) if found]
            continue
        literals = [m.literal for m in links.operands if m not in slots and m.literal and _matters(m, links, entities)]
        inexact = {candidate.programme for found in candidates for candidate in found if not candidate.is_exact}
        found = find_suites(candidates, literals, links.cues)
        words = _stated(slots, links)
        sound = (
            suite for suite in found if inexact.isdisjoint(suite.programmes.values()) or _runs(suite, words, table)
        )
        suites = list(islice(sound, beta))
        if not suites:  # numbers that only explain each other
            del slots[next((at for at, entity in enumerate(slots) if not entity.columns), 0)]
    return Labels(table, links, slots, [entity for entity in entities if entity not in slots], suites)


def _is_a_result(entity: Mention, links: Links, table: Table) -> bool:
    """No programme computes a threshold. Where the cells are days, a year is a result only if it is the best one."""
    is_ranked = bool(links.cues & {"high", "low"})
    return not is_condition(links, entity, table) and (is_ranked or not is_part_of_dates(links.words(entity), table))


def _matters(mention: Mention, links: Links, entities: Sequence[Mention]) -> bool:
    word = links.tokens[mention.end - 1].text
    return (
        mention in entities or mention.kind in ("cell", "part") or (is_ordinal(word) and word not in ("first", "1st"))
    )


def _stated(slots: Sequence[Mention], links: Links) -> dict[str, str]:
    return {f"ENT{n}": links.words(entity) for n, entity in enumerate(slots, 1)}


def _candidates_of(slots: Sequence[Mention], links: Links, table: Table) -> list[list[Candidate]]:
    """Each slot is searched as if the others held their words already."""
    if not any(len(column.rows) for column in table.columns):
        return [[] for _ in slots]
    stated = _stated(slots, links)
    values = {name: _held(entity, stated[name], table) for name, entity in zip(stated, slots, strict=True)}
    space = Space(Sentence(table, mask(links, slots).text, stated, values), QUICK)
    return [_candidates(Question(space, name)) for name in stated]


def _held(entity: Mention, words: str, table: Table) -> Value:
    if entity.literal and isinstance(entity.literal.value, Decimal):
        return Value("number", entity.literal.value, words)
    return table.columns[entity.columns[0]].value(entity.rows[0]) if entity.columns else value_of(words, table)


def _candidates(question: Question) -> list[Candidate]:
    drafted, held = drafts(question), question.sentence.values[question.slot]
    plausible = solutions(question, [draft for draft in drafted if draft.cost <= _DEAREST], _MARGIN)
    found = with_a_choice(question, drafted, list(islice(plausible, _CANDIDATES_A_SLOT)))
    if is_part_of_dates(held.text, question.table):
        # A slot would print the whole date.
        found = [solution for solution in found if fold(solution.outcome.text) == fold(held.text)]
    return [
        Candidate(cost, outcome.tree, isinstance(outcome.result, Value) and outcome.result.key == held.key)
        for cost, outcome in found
    ]


def _runs(suite: Suite, stated: dict[str, str], table: Table) -> bool:
    results: dict[str, Result] = {}
    for name in suite.order:
        try:
            outcome = execute(suite.programmes[name], table, results)
        except SortieError:
            return False
        if not gives(outcome, stated[name]):
            return False
        results[name] = outcome.result
    return True
