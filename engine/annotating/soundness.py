"""What makes an annotation gold: it executes, it matches its sentence, and its order is valid."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.annotating.annotation import Annotation
from engine.descriptions.description import PERSON, Description, Slot, fill
from engine.errors import SortieError
from engine.factcheck.contradictions import contradiction
from engine.factcheck.proof import Check, prove
from engine.language.checker import columns_used
from engine.language.execution.executor import Outcome, execute
from engine.language.kinds import Cells, Result, Rows
from engine.language.operators import OPERATORS
from engine.language.syntax import Call, ColumnRef, Node, SlotRef, is_choice, walk
from engine.lexicon.words import STOP_WORDS, match_key
from engine.phrasebook.meanings.levels import means_whole_groups
from engine.profile.layout.roles import roles
from engine.profile.measures import measures
from engine.profile.naming.headers import headers
from engine.profile.naming.rows import row_noun
from engine.profile.profile import profile
from engine.tables.column import Column
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.forms import gives
from engine.text.linking import Links, link
from engine.text.template import Template

# Where a problem lies, if not in one slot.
SENTENCE, ORDER, CLAIM = "sentence", "order", "claim"

_OF_ONE_ROW = frozenset("single individual one entry row record".split())


class Problem(NamedTuple):
    place: str
    message: str


@dataclass(frozen=True, eq=False)
class Review:
    """An annotation, run on its table."""

    table: Table
    annotation: Annotation
    # With every slot showing what it computes.
    description: Description
    claim: Outcome | SortieError | None

    @cached_property
    def pieces(self) -> list[tuple[str, str | None]]:
        """The sentence as (text, slot name or None), in its stated words where it has them."""
        stated = self.annotation.stated
        return [(stated.get(name or "", text), name) for text, name in self.description.pieces()]

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)

    @property
    def words(self) -> dict[str, str]:
        """What stands in the sentence for each slot that has a value or stated words."""
        known = {*self.annotation.stated, *self.results}
        return {name: text for text, name in reversed(self.pieces) if name and name in known}

    @property
    def results(self) -> dict[str, Result]:
        return {slot.name: slot.outcome.result for slot in self.description.slots if slot.outcome}

    @cached_property
    def proof(self) -> Check | None:
        """What reading the words back found, once there are words for every slot."""
        return prove(self.table, self.text) if len(self.words) == len(self.description.slots) else None

    @cached_property
    def faults(self) -> list[Problem]:
        """The problems that running it finds. Unlike a reading of its words, these never change between releases."""
        return [*self._slot_faults(), *self._order_faults(), *self._claim_faults()]

    @cached_property
    def problems(self) -> list[Problem]:
        return self.faults or list(self._objections())

    @cached_property
    def level_problem(self) -> Problem | None:
        """Where it runs, and takes one row for a subject that covers many."""
        outcomes = {slot.name: slot.outcome for slot in self.description.slots if slot.outcome}
        found = wrong_level(self.text, outcomes, self.proof) if outcomes and not self.faults else None
        return Problem(*found) if found else None

    @property
    def reason(self) -> str:
        """Why it is not gold, or nothing."""
        return " ".join(message for _, message in self.problems)

    @property
    def finished(self) -> Annotation:
        """As it is stored: with canonical programmes, and the sentence's words for every slot."""
        claim = self.claim.programme if isinstance(self.claim, Outcome) else self.annotation.claim.strip()
        stated = self.annotation.stated if self.faults else self.words
        return replace(self.annotation, programmes=self.description.programmes, stated=stated, claim=claim)

    def _slot_faults(self) -> Iterator[Problem]:
        errors = [slot.error for slot in self.description.slots if slot.error]
        if errors and errors[0].kind == "cycle":
            yield Problem(ORDER, errors[0].message)
            return
        for slot in self.description.slots:
            if fault := _slot_fault(slot, self.annotation.stated.get(slot.name)):
                yield Problem(slot.name, f"[{slot.name}] {fault}")

    def _order_faults(self) -> Iterator[Problem]:
        order = self.annotation.order
        for slot in self.description.slots:
            for needed in (name for name in slot.depends_on if name in order[order.index(slot.name) + 1 :]):
                yield Problem(ORDER, f"[{slot.name}] needs [{needed}], so it cannot come before it.")

    def _claim_faults(self) -> Iterator[Problem]:
        if self.claim is None:
            if not self.description.slots:
                yield Problem(SENTENCE, "The sentence has neither a slot nor a claim.")
        elif isinstance(self.claim, SortieError):
            yield Problem(CLAIM, f"The claim does not run: {self.claim.message}")
        elif not isinstance(self.claim.result, bool):
            yield Problem(CLAIM, "A claim ends in true or false: IS, ALL, MOST, ONLY, AND, OR or NOT.")
        elif not self.claim.result:
            yield Problem(CLAIM, "The claim is false of the table.")
        elif not _reads_something(self.claim.tree):
            yield Problem(CLAIM, "The claim reads nothing from the table.")

    def _objections(self) -> Iterator[Problem]:
        slots = self.description.slots
        if self.proof and self.proof.verdict == "refuted":
            right = "".join(f" It gives {right}, not {written}." for written, right in self.proof.corrections)
            yield Problem(SENTENCE, f"The table refutes the sentence.{right}")
        elif outcomes := [slot.outcome for slot in slots if slot.outcome]:
            if reason := contradiction(self.annotation.template, outcomes):
                yield Problem(SENTENCE, reason)
            elif self.level_problem:
                yield self.level_problem


def review(table: Table, annotation: Annotation) -> Review:
    """Never raises: whatever is wrong becomes one of the review's problems."""
    try:
        description = fill(table, annotation.template, annotation.programmes, annotation.order)
    except SortieError as cycle:
        slots = [Slot(name, annotation.programmes[name], error=cycle) for name in Template(annotation.template).slots]
        description = Description(annotation.template, annotation.order, slots, PERSON)
    results = {slot.name: slot.outcome.result for slot in description.slots if slot.outcome}
    return Review(table, annotation, description, _run_claim(annotation.claim, table, results))


def _run_claim(claim: str, table: Table, results: Mapping[str, Result]) -> Outcome | SortieError | None:
    try:
        return execute(claim, table, results) if claim.strip() else None
    except SortieError as error:
        return error


def _slot_fault(slot: Slot, stated: str | None) -> str:
    if not slot.programme.strip():
        return "has no programme yet."
    if slot.outcome is None:
        return f"does not run: {slot.error}"
    if isinstance(slot.outcome.result, bool):
        return "gives true or false, where the sentence needs a name or a number."
    if not _reads_something(slot.outcome.tree):
        return "only repeats a value. A programme reads a column or another slot."
    if stated is not None and not gives(slot.outcome, stated):
        return f"gives “{slot.outcome.text[:200]}”, but the sentence says “{stated}”."
    return ""


def _reads_something(tree: Node) -> bool:
    return any(isinstance(node, (ColumnRef, SlotRef)) for node in walk(tree))


def wrong_level(sentence: str, outcomes: Mapping[str, Outcome], proof: Check | None) -> tuple[str, str] | None:
    """The slot and its fault. Words that are read back say their level, and for others the table's profile does."""
    for name, outcome in outcomes.items():
        for position, row in _single_rows(outcome):
            table, links = outcome.table, link(sentence, outcome.table)
            named = _named_columns(links, list(outcomes.values()), row)
            covered = np.all([column.codes == column.codes[row] for column in named], 0).sum() if named else 0
            if covered < 2:
                continue
            if proof and proof.tree and proof.verdict == "supported":
                means_all = _combines(proof.tree) and position in columns_used(proof.tree, table)
            else:
                means_all = _means_all(table, links, named, position)
            if means_all:
                subject = " and ".join(dict.fromkeys(column.value(row).text for column in named))
                return name, (
                    f"[{name}] takes one row's “{table.columns[position].name}”, but {subject} covers {covered:,} "
                    "rows. Combine them, as TOTAL_BY and AVG_BY do, or say that a single row is meant."
                )
    return None


def _combines(tree: Node) -> bool:
    operators = {node.operator for node in walk(tree) if isinstance(node, Call)}
    return any(name in ("TOTAL", "AVG", "MEDIAN") or OPERATORS[name][0].groups for name in operators)


def _single_rows(outcome: Outcome) -> Iterator[tuple[int, int]]:
    """The measure and the row, where a subject is found by one row's figure, or one row's figure is picked."""
    table, result = outcome.table, outcome.result
    if _combines(outcome.tree) or not isinstance(result, Value) or not result.column:
        return
    for step in outcome.steps:
        cells = step.inputs[0]
        if not (isinstance(cells, Cells) and (position := _measure(table, cells.column)) is not None):
            continue
        if _measure(table, result.column) is None:
            if "ARGM" in step.node.operator and isinstance(step.result, Rows) and len(step.result.rows):
                yield position, int(step.result.rows[0])
        elif is_choice(step.node) and isinstance(place := step.inputs[1], Value):
            yield position, int(cells.rows[int(place.amount) - 1])


def _measure(table: Table, column: Column) -> int | None:
    """Its position, if it is one of the table's own measures."""
    return next((at for at, own in enumerate(table.columns) if own is column and roles(table)[at] == "measure"), None)


def _named_columns(links: Links, outcomes: Sequence[Outcome], row: int) -> list[Column]:
    """Those whose cell in this row the sentence has, in a slot or as plain words."""
    table = outcomes[0].table
    values = [outcome.result for outcome in outcomes if isinstance(outcome.result, Value)]
    in_slots = [
        column
        for value in values
        if (column := value.column) and len(column.codes) == table.row_count
        if column.codes[row] == column.code_of(value.key)
    ]
    in_words = [
        column
        for mention in links.mentions
        if mention.kind == "cell"
        for at, holder in zip(mention.columns, mention.rows, strict=True)
        if (column := table.columns[at]).codes[holder] == column.codes[row]
    ]
    return [column for column in (*in_slots, *in_words) if _measure(table, column) is None]


def _means_all(table: Table, links: Links, named: Sequence[Column], position: int) -> bool:
    """Whether the words name a measure that adds up, and nothing in them speaks of one row."""
    found, names = profile(table), {column.name for column in named}
    spoken = {at for mention in links.mentions if mention.kind == "header" for at in mention.columns}
    spoken.update(at for similar in links.similar_headers for at in similar)
    if position not in spoken or position not in measures(table):
        return False
    are_times = names <= {table.columns[at].name for at in found.time.positions}
    is_grouped = means_whole_groups(table, are_times)
    finer = [headers(table)[at].spoken for at in found.grain if table.columns[at].name not in names]
    finer += [axis.step for axis in found.time.axes[:1] if not any(axis.column is column for column in named)]
    of_one_row = _OF_ONE_ROW | {word for text in (*finer, row_noun(table).spoken) for word in match_key(text)}
    of_one_row -= {word for text in (*names, table.columns[position].name) for word in match_key(text)}
    of_one_row -= STOP_WORDS - _OF_ONE_ROW
    is_added = measures(table)[position].combine in ("total", "level")
    return is_added and is_grouped and of_one_row.isdisjoint(match_key(links.text))
