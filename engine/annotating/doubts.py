"""Reasons to look twice at a sound annotation. Each may be mistaken, so none keeps it from being gold.

Proving the words says nothing of the programmes: in a table of five clubs, counting the clubs gives any 5.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice, starmap
from typing import NamedTuple

from engine.annotating.annotation import Annotation, Suggestion
from engine.annotating.behaviour import affordable_runs, rerun, slot_behaviours
from engine.annotating.cell_edits import Aim, CellEdit, edited, with_rows
from engine.annotating.editing import set_programme
from engine.annotating.fitting import read_suites
from engine.annotating.soundness import SENTENCE, Problem, Review
from engine.language.checker import columns_used
from engine.language.execution.executor import Outcome
from engine.language.execution.trace import result_text
from engine.language.kinds import ORDERINGS, Cells, Condition
from engine.language.syntax import (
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
from engine.profile.layout.roles import roles
from engine.search.space.sentence import Grounds
from engine.systems.checking import check
from engine.tables.column import Column
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.forms import gives
from engine.text.linking import link
from engine.text.template import MAX_CHARACTERS

_WORK = 4000
_FEWEST_RUNS = 12
_ROWS_DROPPED = 3


def doubts(found: Review, suggestion: Suggestion | None = None) -> list[Problem]:
    """Those about a slot are about its programme."""
    if found.problems:
        return []
    words = [Problem(SENTENCE, doubt) for doubt in _about_the_words(found, _has_a_models_words(found, suggestion))]
    return [*words, *programme_doubts(found)]


def programme_doubts(found: Review) -> list[Problem]:
    """At most one for each slot."""
    if found.problems:
        return []
    return list(starmap(Problem, (coincidences(found) | dict(_about_the_columns(found))).items()))


def _has_a_models_words(found: Review, suggestion: Suggestion | None) -> bool:
    """A person's sentence arrives with the words that its slots must give."""
    if suggestion is None or suggestion.annotation.stated or not suggestion.annotation.slots:
        return False
    return found.annotation.template == suggestion.annotation.template


def _about_the_words(found: Review, are_a_models: bool) -> Iterator[str]:
    checked = found.proof if found.proof and found.proof.claim else check(found.table, found.text)
    if checked.verdict == "refuted":
        right = "".join(f" It has {right} in place of {written}." for written, right in checked.corrections)
        yield f"The fact-checker estimates that the sentence is false.{right}"
    elif checked.verdict == "unknown" and checked.claim:
        yield checked.reason
    elif are_a_models and not (found.proof and found.proof.claim):
        yield "A model wrote these words, and Sortie cannot read them. Reject the sentence if it makes no sense."


def _about_the_columns(found: Review) -> Iterator[tuple[str, str]]:
    """A sentence seldom names the column that orders its rows in time or rank, so those raise no doubt."""
    table, links = found.table, link(found.text, found.table)
    spoken = {at for mention in links.mentions for at in mention.columns}
    grounds = Grounds(table, links, found.words.values(), is_signless=True)
    spoken |= grounds.hinted | grounds.shown
    spoken.update(at for at, role in enumerate(roles(table)) if role in ("time", "rank"))
    if found.proof and found.proof.tree:
        spoken |= columns_used(found.proof.tree, table)
    for slot in found.description.slots:
        unspoken = sorted(columns_used(slot.outcome.tree, table) - spoken) if slot.outcome else []
        if measures := [table.columns[at].name for at in unspoken if table.columns[at].type != "text"]:
            yield slot.name, f"[{slot.name}] rests on “{measures[0]}”, which the sentence does not name."


def coincidences(found: Review) -> dict[str, str]:
    """For each slot in doubt, why. It is a search, so finding none is no proof."""
    if found.faults:
        return {}
    if found.proof and found.proof.verdict == "supported" and found.proof.outcome:
        return dict(_against_the_claim(found, found.proof.outcome)) or dict(_chosen_but_not_free(found))
    return {
        name: f"[{name}] may be a coincidence: {found.words[name]} is also the “{cell.column.name}” of {cell.words}, "
        "which its programme does not look up."
        for name, cell in _passed_over_cells(found).items()
    }


def _outcomes(found: Review) -> dict[str, Outcome]:
    """In running order."""
    outcomes = {slot.name: slot.outcome for slot in found.description.slots}
    return {name: outcome for name in found.description.order if (outcome := outcomes[name])}


def _against_the_claim(found: Review, claim: Outcome) -> Iterator[tuple[str, str]]:
    """Wherever the sentence stays true, its programmes must go on giving its words."""
    outcomes, parts = _outcomes(found), {str(node) for node in walk(claim.tree)}
    # "Every ferry has at least 38 seats" stays true whatever sets that bound.
    bounds = [
        step.result.operand.text
        for step in claim.steps
        if isinstance(step.result, Condition) and step.result.comparison in ORDERINGS
        if isinstance(step.node.arguments[0], Constant)
    ]
    fixed = {name: own.result for name, own in outcomes.items() if any(gives(own, bound) for bound in bounds)}
    suspects = {
        name: outcome
        for name, outcome in outcomes.items()
        if not is_choice(outcome.tree) and str(_spelt_out(outcome.tree, outcomes)) not in parts
        if name not in fixed
    }
    if not suspects:
        return
    whole = slot_behaviours(found, found)[0]
    running = {name: programme for name, programme in whole.programmes.items() if name not in fixed}
    behaviour = replace(whole, programmes=running, fixed=fixed)
    for table, how in _altered(found.table, [claim, *outcomes.values()]):
        if rerun(claim.tree, table, {}) is not True:
            continue
        results = behaviour.on(table)
        for name, outcome in suspects.items():
            there, words = results[name], found.words[name]
            can_run = all(isinstance(fixed.get(used) or results[used], Value) for used in slots_used(outcome.tree))
            moves = isinstance(there, Value) and not gives(replace(outcome, result=there), words)
            if moves or (there is None and can_run):
                still = f"{how}, the sentence would still be true, but its programme would give"
                yield name, f"[{name}] is {words} by coincidence. {still} {result_text(there) if there else 'nothing'}."
                return  # the slots that follow from it move with it


def _spelt_out(tree: Node, outcomes: Mapping[str, Outcome]) -> Node:
    """As a claim would have it: a chosen subject by its name, and a computed slot by its programme."""

    def spelt(node: Node) -> Node:
        if not isinstance(node, SlotRef):
            return node
        other = outcomes[node.name]
        if is_choice(other.tree) and isinstance(value := other.result, Value):
            return Constant(value.amount if value.type == "number" else value.text)
        return _spelt_out(other.tree, outcomes)

    return rewrite(tree, spelt)


def _altered(table: Table, outcomes: list[Outcome]) -> Iterator[tuple[Table, str]]:
    """Tables that lack one row or differ in one cell, and how."""
    aim = Aim(table, outcomes)
    # A choice inside a programme goes by place, which dropping a row would shift.
    goes_by_place = any(is_choice(node) and node is not own.tree for own in outcomes for node in walk(own.tree))
    dropped = [] if goes_by_place else list(dict.fromkeys([*aim.rows[1:2], *aim.rows[::-1]]))[:_ROWS_DROPPED]
    fewer = (
        (with_rows(table, aim.data_rows[aim.data_rows != row].tolist()), f"Without row {row + 1}") for row in dropped
    )
    changed = ((edited(table, [edit]), _supposed(table, edit)) for edit in aim.singles())
    runs = max(_FEWEST_RUNS, affordable_runs(_WORK, table, (outcome.tree for outcome in outcomes)))
    return islice(chain(fewer, changed), runs)


def _supposed(table: Table, edit: CellEdit) -> str:
    return f"If “{table.columns[edit.position].name}” in row {edit.row + 1} were {edit.content.text or 'empty'}"


def _chosen_but_not_free(found: Review) -> Iterator[tuple[str, str]]:
    """A free choice gives any cell. The words may leave a subject free, but not one that they say how to find."""
    chosen = [name for name, outcome in _outcomes(found).items() if is_choice(outcome.tree)]
    if not chosen or len(found.annotation.template) > MAX_CHARACTERS:
        return
    for suite in read_suites(found.table, replace(found.annotation, stated=found.words)):
        if sum(map(is_choice, suite.values())) < len(chosen):
            name = next(name for name in chosen if not is_choice(suite[name]))
            yield name, f"[{name}] only picks {found.words[name]} from a list, but the sentence says how it is found."
            return


class _Cell(NamedTuple):
    """In the row that the sentence names by the `words` in its `label` column."""

    column: Column
    row: int
    label: Column
    words: str


def _passed_over_cells(found: Review) -> dict[str, _Cell]:
    """For words that cannot be read back: a figure that stands in the row which they name is likely that cell."""
    table, links = found.table, link(found.text, found.table)
    spoken = {at for mention in links.mentions if mention.kind == "header" for at in mention.columns}
    spoken.update(at for similar in links.similar_headers for at in similar)
    named = [
        (row, label, links.words(mention))
        for mention in links.mentions
        if mention.kind == "cell"
        for at, row in zip(mention.columns, mention.rows, strict=True)
        if (label := table.columns[at]).type == "text" and (label.codes == label.codes[row]).sum() == 1
    ]
    passed_over = {}
    for name, outcome in _outcomes(found).items():
        if not (isinstance(value := outcome.result, Value) and value.type == "number"):
            continue
        cells = [
            (at in spoken, _Cell(column, row, label, words))
            for row, label, words in named
            for at, column in enumerate(table.columns)
            if column.type == "number" and column.codes[row] == column.code_of(value.key)
        ]
        # "Athletic is one of 5 clubs" names what is counted, and not what Athletic has 5 of.
        is_explained = bool(columns_used(outcome.tree, table) & spoken)
        likely = [cell for is_spoken, cell in cells if is_spoken] or [cell for _, cell in cells if not is_explained]
        if likely and not any(_reads(outcome, cell) for _, cell in cells):
            passed_over[name] = likely[0]
    return passed_over


def _reads(outcome: Outcome, cell: _Cell) -> bool:
    """Whether the value is one of that column's cells, or is computed from that cell alone."""
    return any(
        (isinstance(result, Value) or result.rows.tolist()[:2] == [cell.row]) and result.column.name == cell.column.name
        for result in (outcome.result, *(step.result for step in outcome.steps))
        if isinstance(result, (Value, Cells)) and result.column
    )


def with_look_ups(found: Review) -> Annotation:
    """Each figure that passes over the named row is looked up in it, and a name that followed from it is chosen."""
    annotation, outcomes = found.annotation, _outcomes(found)
    for name, (column, row, label, words) in _passed_over_cells(found).items():
        subject: Node = Constant(label.texts[row])
        if slot := next((slot for slot, stated in found.words.items() if stated == words), None):
            subject = SlotRef(slot)
            if slots_used(outcomes[slot].tree):
                place = number(label.rows.tolist().index(row) + 1)
                annotation = set_programme(annotation, slot, str(call("SELECT", ColumnRef(label.name), place)))
        rows = call("ARGWHERE", ColumnRef(label.name), call("EQ", subject))
        annotation = set_programme(annotation, name, str(call("SELECT", ColumnRef(column.name), rows)))
    return annotation
