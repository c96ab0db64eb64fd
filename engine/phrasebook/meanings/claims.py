"""From a phrase that was read to the claim that it makes, and whether that holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.execution.executor import evaluate, execute
from engine.language.execution.trace import Step
from engine.language.kinds import Cells, Rows
from engine.language.operators.printing import FRACTION, PLAIN, printed
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, call, number, rewrite, walk
from engine.lexicon.numbers import has_fraction
from engine.phrasebook.doubts.claims import counts_beginnings, doubts
from engine.phrasebook.grammar.book import Family
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.grammar.phrase import Phrase, Unbound
from engine.phrasebook.grammar.traits import traits
from engine.phrasebook.matching.literals import (
    DATE_PARTS,
    MULTIPLES,
    POINTS,
    Literal,
    bare,
    is_a_percentage,
    literal,
    unit_column,
    unit_of,
)
from engine.phrasebook.matching.mentions import Mention
from engine.phrasebook.matching.rounding import allowance, is_on_the_edge, may_be_meant
from engine.phrasebook.meanings.levels import level_of, undecided
from engine.phrasebook.meanings.meaning import Blank, Meaning
from engine.profile.layout.timeline import skips_periods, timeline
from engine.profile.naming.title import Unit
from engine.profile.pivots import added
from engine.profile.profile import profile
from engine.tables.table import Table
from engine.tables.values import Key, Value, computed, rounded, text_value

_INEXACT = ("AVG", "AVG_BY", "DIV", "SHARE", "GROWTH", "GROWTH_BY", "CORRELATION")
_ARITHMETIC = (*_INEXACT, "TOTAL", "TOTAL_BY", "SUM", "DIFF", "MEDIAN", "CHANGES")
# A cell with so many digits is rounded by anyone who quotes it.
_MANY_DIGITS = 5
_SAMPLE, _MOST_PERIODS = 60, 30
ONLY_ROUNDED = "is right only if it is rounded."
_NEEDS_SEVERAL = ("MAX", "MIN", "ARGMAX", "ARGMIN")


class Correction(NamedTuple):
    written: str
    right: str


@dataclass(frozen=True)
class Reading:
    """`holds` is None where the table does not settle the words, and `reason` then says why."""

    claim: Node
    holds: bool | None
    family: Family
    tier: Tier
    reason: str = ""
    corrections: Sequence[Correction] = ()
    # Whether each name and time that it takes for a column's is in that column.
    is_grounded: bool = True


class _Part(NamedTuple):
    claim: Node
    holds: bool | None
    reason: str = ""
    correction: Correction | None = None


def judge(phrase: Phrase, table: Table) -> Reading | None:
    """None if the phrase turns out to mean nothing on this table."""
    try:
        level = level_of(phrase, table)
        meaning = Meaning(phrase, table, way=level.ways[0])
        first = judged(meaning)
    except (Unbound, SortieError):
        return None
    if level.is_last_resort:
        return replace(first, holds=None, reason=level.doubt, corrections=(), is_grounded=False)
    if first.holds is None:
        return first
    if level.doubt:
        return replace(first, holds=None, reason=level.doubt, corrections=())
    measured = (blank.source is None or "measure" in traits(table)[blank.source] for blank in meaning.blanks)
    if first.holds and (level.decides == "always" or (level.decides == "with a figure" and any(measured))):
        return first
    if not first.holds and (period := _unsaid_period(meaning, first)):
        return replace(first, holds=None, reason=f"The words name no period, and hold for {period}.", corrections=())
    for way in level.ways[1:]:
        with suppress(Unbound, SortieError):
            other = judged(Meaning(phrase, table, way=way)).holds
            if other != first.holds and (other is not None or level.ways != ("total", "row") or first.holds):
                return replace(first, holds=None, reason=undecided(table, level), corrections=())
    return first


def _unsaid_period(meaning: Meaning, found: Reading) -> str:
    """One for which the words hold, though they do not for all periods together. With no figure, it is the latest."""
    table, phrase = meaning.table, meaning.phrase
    named = {at for own in (phrase, *(part for _, part in phrase.parts)) for _, at in own.columns}
    is_summed = any(isinstance(own, Call) and own.operator.startswith("TOTAL") for own in walk(found.claim))
    if not is_summed or profile(table).shape not in ("grid", "records") or named & {*timeline(table).positions}:
        return ""
    has_a_figure = any(blank.said.amount is not None for blank in meaning.blanks)
    axes = [own for own in timeline(table).axes if own.step != "day" or profile(table).shape == "grid"]
    if named & {table.position(own.name) for own in axes} or not (has_a_figure or profile(table).shape == "grid"):
        return ""
    for axis in reversed(axes):
        for code in range(len(axis.column.amounts))[::-1][: _MOST_PERIODS if has_a_figure else 1]:
            value = axis.column.value(int((axis.column.codes == code).argmax()))
            scope = ColumnRef(axis.name), call("EQ", Constant(value.amount if value.type == "number" else value.text))
            with suppress(Unbound, SortieError):
                if judged(Meaning(phrase, table, way=meaning.way, unsaid=[scope])).holds:
                    return value.text
    return ""


def judged(meaning: Meaning) -> Reading:
    """In this one meaning, whatever others the words have."""
    return _Judge(meaning, meaning.table).reading()


def conjunction(parts: Sequence[Reading | _Part]) -> tuple[Node, bool | None, str]:
    """The claim, its value and the reason for none. One false part refutes it, whatever the undecided ones are."""
    verdicts = [part.holds for part in parts]
    holds = False if False in verdicts else None if None in verdicts else True
    claims = [part.claim for part in parts if holds is None or part.holds is not None]
    reason = next((part.reason for part in parts if part.reason and holds is None), "")
    return reduce(lambda a, b: call("AND", a, b), claims), holds, reason


def resolved(tree: Node, trees: Mapping[str, Node]) -> Node:
    return rewrite(tree, lambda node: resolved(trees[node.name], trees) if isinstance(node, SlotRef) else node)


def stated(blank: Blank, trees: Mapping[str, Node], table: Table, near: Decimal | None = None) -> Literal:
    """What the blank's words say."""
    tree = resolved(blank.tree, trees)
    measured = unit_column(tree, table)
    is_difference = isinstance(tree, Call) and tree.operator == "DIFF"
    in_points = is_difference and (
        is_a_percentage(tree) or (measured is not None and "absolute" not in traits(table)[measured])
    )
    # "5% more" than 40% is 42% or 45%.
    if blank.said.units - {POINTS} if in_points else POINTS in blank.said.units:
        raise Unbound
    if not blank.said.units.isdisjoint(MULTIPLES) or blank.name in MULTIPLES:
        found = bare(blank.said, blank.name)
    elif is_a_percentage(tree):
        found = bare(blank.said, POINTS if is_difference else "%")
    else:
        found = literal(blank.said, blank.name, blank.source, measured, table, near)
    is_measure = blank.source is None or "measure" in traits(table)[blank.source]
    if found is None or (blank.said.relation != "EQ" and (blank.is_free or not is_measure)):
        raise Unbound
    return found


class _Judge:
    def __init__(self, meaning: Meaning, table: Table) -> None:
        self.meaning, self.table = meaning, table
        self.steps: list[Step] = []
        self.trees = {blank.key: blank.tree for blank in meaning.blanks}
        self.literals = {blank.key: stated(blank, self.trees, table) for blank in meaning.blanks}
        self.trees |= {blank.key: self.literals[blank.key].node for blank in meaning.blanks if blank.is_free}

    def reading(self) -> Reading:
        meaning, phrase = self.meaning, self.meaning.phrase
        if meaning.given and not self._is_given(resolved(meaning.given, self.trees)):
            raise Unbound
        parts = [self._run(resolved(meaning.claim, self.trees))] if meaning.claim else []
        parts += [self._asserted(blank) for blank in meaning.blanks if not blank.is_free]
        # Which half of "did not have the highest price, 5" is denied?
        if not parts or (phrase.negated and len(parts) > 1) or self._is_vacuous():
            raise Unbound
        claim, holds, reason = conjunction(parts)
        if holds is not None and (doubt := next(self._doubts(), None)):
            holds, reason = None, doubt
        corrections = [part.correction for part in parts if part.correction and holds is False]
        if phrase.negated:
            claim, holds, corrections = call("NOT", claim), None if holds is None else not holds, []
        is_grounded = all(map(self._is_in_its_column, meaning.blanks))
        return Reading(claim, holds, meaning.family, phrase.tier, reason, corrections, is_grounded)

    def _is_in_its_column(self, blank: Blank) -> bool:
        """ "2009" is no month's number."""
        if blank.source is None or blank.source in blank.said.cells or "measure" in traits(self.table)[blank.source]:
            return True
        key = self._key(blank)
        return blank.name in DATE_PARTS or (
            key is not None and self.table.columns[blank.source].code_of(key) is not None
        )

    def _key(self, blank: Blank) -> Key | None:
        """What its words say, as its column reads them."""
        assert blank.source is not None
        value = evaluate(self.literals[blank.key].node, self.table, {})
        return self.table.columns[blank.source].read(value) if isinstance(value, Value) else None

    def _is_given(self, tree: Node) -> bool:
        try:
            return evaluate(tree, self.table, {}) is True
        except SortieError as error:
            if error.kind != "type":
                return False
        ends = [blank for name in "ab" for blank in self.meaning.blanks if blank.key == name]
        if len(ends) == 2 and ends[0].source is not None and self.table.columns[ends[0].source].type == "date":
            first, last = map(self._key, ends)
            return isinstance(first, Decimal) and isinstance(last, Decimal) and first < last
        # Periods that are text, such as months, stand in order in the table, unless they begin with their year.
        if len(ends) < 2 or any(end.source not in end.said.cells for end in ends):
            return False
        a, b = ends
        if a.said.text[0].isdigit():
            return bool(a.said.text < b.said.text)
        return bool(a.said.cells[a.source] < b.said.cells[b.source])

    def _run(self, claim: Node, known: Step | None = None) -> _Part:
        """`known` is a part of the claim that has been executed already."""
        try:
            if known:
                rest = rewrite(claim, lambda node: SlotRef("KNOWN") if node is known.node else node)
                outcome = execute(rest, self.table, {"KNOWN": known.result})
            else:
                outcome = execute(claim, self.table)
        except SortieError as error:
            if error.kind not in ("empty", "ambiguous"):
                raise
            return _Part(claim, None, error.message)
        self.steps += outcome.steps
        return _Part(claim, outcome.result is True)

    def _asserted(self, blank: Blank) -> _Part:
        """The words say that this slot's programme gives this value."""
        tree, said, mention = resolved(blank.tree, self.trees), self.literals[blank.key], blank.said
        exact = call("IS", tree, call("EQ" if mention.relation == "~" else mention.relation, said.node))
        try:
            outcome = execute(tree, self.table)
        except SortieError:
            return self._run(exact)
        self.steps += outcome.steps
        result = outcome.result
        if not isinstance(result, Value) or self._is_tied(tree):
            among = self._run(
                call("IS", call("COUNT", call("FILTER", tree, exact.arguments[1])), call("GT", number(0)))
            )
            if among.holds:
                return _Part(exact, None, "Several rows tie for this, or fit it.")
            return among._replace(correction=Correction(mention.text, outcome.text))
        if blank.name == self.meaning.family.unsigned and result.amount < 0 and isinstance(tree, Call):
            return self._asserted(blank._replace(tree=Call("DIFF", tree.arguments[::-1])))
        is_a_name = result.type == "text" and mention.relation == "EQ" and mention.text != result.text
        if is_a_name and printed(result, text_value(PLAIN)).text == mention.text:
            # "Denver" is how "at Denver" is printed, even where another cell holds just "Denver".
            exact = call("IS", tree, call("EQ", Constant(result.text)))
        unit = unit_of(unit_column(tree, self.table), self.table)
        if unit.scale and result.type == "number":
            said = stated(blank, self.trees, self.table, result.amount)
            exact = call("IS", tree, call("EQ" if mention.relation == "~" else mention.relation, said.node))
        part = self._run(exact, outcome.steps[-1] if outcome.steps else None)
        if self.meaning.family.is_reported and result.type == "number" and isinstance(said.node.value, Decimal):
            part = self._as_reported(tree, result.amount, said, blank, part)
        elif not part.holds and mention.relation in ("EQ", "~") and result.type in ("number", "duration"):
            part = self._rounded(tree, result.amount, said, blank) or part
        backwards = result.type == "number" and result.amount < 0 and self.meaning.family.flip
        if part.holds is False and not backwards and not mention.is_in_words:
            return part._replace(correction=_correction(mention, result, unit))
        return part

    def _as_reported(self, tree: Node, amount: Decimal, said: Literal, blank: Blank, exact: _Part) -> _Part:
        """Reports round more freely than a proof allows, so a figure that is close is not refuted."""
        mention, written = blank.said, said.node.value
        assert isinstance(written, Decimal)
        unsettled = _Part(exact.claim, None, f"“{mention.text}” is near the value, or is not in its units.")
        if bounds := allowance(mention, written):
            low, high = (call("IS", tree, call(test, Constant(own))) for test, own in bounds)
            if (part := self._run(call("AND", low, high))).holds:
                return part
        elif exact.holds:
            return unsettled if mention.is_in_words and is_on_the_edge(mention, written, amount) else exact
        elif mention.relation in ("EQ", "~") and (rounding := self._rounded(tree, amount, said, blank)):
            return rounding
        is_scaled = bool(unit_of(unit_column(tree, self.table), self.table).scale)
        if may_be_meant(mention, said, amount, is_scaled) or self._is_in_points(tree, written):
            return unsettled
        return unsettled if exact.holds else exact

    def _is_in_points(self, tree: Node, written: Decimal) -> bool:
        """A rate that is not known to be one "rose 2%" from 5 to 7."""
        growth = next((own for own in walk(tree) if isinstance(own, Call) and own.operator == "GROWTH"), None)
        if growth is None:
            return False
        gap = evaluate(call("ABS", Call("DIFF", growth.arguments)), self.table, {})
        return isinstance(gap, Value) and abs(gap.amount - written) <= Decimal("0.5")

    def _rounded(self, tree: Node, amount: Decimal, said: Literal, blank: Blank) -> _Part | None:
        """A mean may be rounded, and so may "about 5,000" or "1.2 million". A count or a cell is exact."""
        mention: Mention = blank.said
        written = said.node.value if isinstance(said.node.value, Decimal) else mention.amount
        if not written or abs(said.digits) > 25:
            return None
        operators = {node.operator for node in walk(tree) if isinstance(node, Call)}
        hedged, digits = mention.relation == "~", said.digits
        roundest = max(-int(written.normalize().as_tuple().exponent), -written.adjusted())
        if hedged and rounded(amount, digits) != written:
            digits = min(digits, roundest)
        claim = call("IS", call("ROUND", tree, number(digits)), call("EQ", said.node))
        error, shown = abs(amount / written - 1), written.adjusted() + 1 + digits
        if rounded(amount, digits) == written:
            is_inexact = bool(operators.intersection(_INEXACT)) or "%" in mention.units
            fine = error < Decimal("0.005") or shown >= (2 if is_inexact or mention.scale else 3)
            fine |= self.meaning.family.is_reported and is_a_percentage(tree)
            is_long = (
                has_fraction(amount)
                and max(len(amount.as_tuple().digits), -int(amount.as_tuple().exponent)) >= _MANY_DIGITS
            )
            may_round = bool(operators.intersection(_ARITHMETIC)) or bool(mention.scale) or is_long
            if (hedged and error <= Decimal("0.1")) or (may_round and fine):
                return self._run(claim)
            return _Part(claim, None, f"“{mention.text}” {ONLY_ROUNDED}")
        near = error <= Decimal("0.2") if hedged else roundest < 0 and rounded(amount, roundest) == written
        if near and (hedged or (operators.intersection(_INEXACT) and error < Decimal("0.005"))):
            return _Part(claim, None, f"“{mention.text}” is near the value, but is not the value rounded.")
        return None

    def _is_tied(self, tree: Node) -> bool:
        """One name comes out, but another row that ties has none."""
        if not (isinstance(tree, Call) and tree.operator == "SELECT" and "ARGM" in str(tree.arguments[1])[:12]):
            return False
        cells, rows = evaluate(tree, self.table, {}), evaluate(tree.arguments[1], self.table, {})
        return isinstance(cells, Cells) and isinstance(rows, Rows) and len(cells.rows) < len(rows.rows)

    def _is_vacuous(self) -> bool:
        """Nobody means the highest of one cell, or something of all the rows of an empty scope."""
        lists = [step.inputs[0] for step in self.steps if step.node.operator in _NEEDS_SEVERAL]
        if any(isinstance(cells, Cells) and len(cells.rows) < 2 for cells in lists):
            return True
        return bool(self.meaning.filters["scope"]) and self._count(self.meaning.filters["scope"][0][0]) == 0

    def _count(self, column: ColumnRef) -> int:
        """Its cells within the scope."""
        cells = evaluate(resolved(self.meaning.scoped(column), self.trees), self.table, {})
        assert isinstance(cells, Cells)
        return len(cells.rows)

    def _partial_periods(self) -> Iterator[str]:
        """Half a year's total is no fall from a whole year's."""
        if self.meaning.family.logic != "change" or self.meaning.way != "total":
            return
        for axis in timeline(self.table).axes:
            for blank in (own for own in self.meaning.blanks if own.source == self.table.position(axis.name)):
                value = evaluate(self.literals[blank.key].node, self.table, {})
                key = axis.column.read(value) if isinstance(value, Value) else None
                if key is not None and axis.column.code_of(key) not in (None, *axis.complete):
                    yield f"The table covers only part of {blank.said.text}, so its total cannot be compared."

    def _doubts(self) -> Iterator[str]:
        yield from doubts(self.steps, self.table)
        for blank in self.meaning.blanks:
            if blank.source is not None and blank.source not in blank.said.cells:
                yield from filter(None, [self.table.columns[blank.source].doubt])
        yield from self._partial_periods()
        family = self.meaning.family
        if (family.name == "peak" or family.logic == "change") and counts_beginnings(self.steps, self.table):
            yield "The dates are those at which the rows began, so they do not count how many there were at a time."
        for axis in timeline(self.table).axes[:1] if family.name in ("every_period", "steady") else ():
            if skips_periods(axis, float(min(b - a for a, b in pairwise(axis.column.amounts[:_SAMPLE])))):
                yield f"The table does not have every {axis.step}."
        for blank in self.meaning.blanks if self.meaning.given else ():
            # A change is measured between two periods of the table, and never from the nearest to those named.
            if self.meaning.family.sources.get(blank.key) == "S" and not self._is_in_its_column(blank):
                yield f"The table has no figures for {blank.said.text}."
        if any(step.node.operator == "ALL" and step.result is False for step in self.steps):
            return  # one exception settles it
        meaning = self.meaning
        sized_mean = "all" in self.trees and any(step.node.operator == "AVG" for step in self.steps)
        # A blank count may be none, but a blank weight is unknown, and so is the total then.
        totalled = [step.inputs[0] for step in self.steps if step.node.operator in ("TOTAL", "TOTAL_BY")]
        positions = [self.table.position(cells.column.name) for cells in totalled if isinstance(cells, Cells)]
        if meaning.family.exhaustive or sized_mean or any("count" not in traits(self.table)[at] for at in positions):
            names = [column.name for column, _ in meaning.filters["test"]]
            names += [self.table.columns[at].name for variable, at in meaning.phrase.columns if variable[0] in "MCTX"]
            names = [name for name in names if self.table.position(name) not in added(self.table)]
            scope = meaning.filters["scope"]
            rows = self._count(scope[-1][0]) if scope else self.table.data_row_count
            for name in names:
                column = self.table.column(name)
                if self._count(ColumnRef(name)) < rows or (column.type != "text" and column.words):
                    yield f"“{name}” has missing cells, which could change the answer."


def _correction(mention: Mention, value: Value, unit: Unit) -> Correction:
    """The right figure can stand in the place of the written one, between whatever units stand around that."""
    right, scale = value.text, unit.scale
    if unit.name == FRACTION and mention.units and value.type == "number":
        right = computed("number", value.amount.scaleb(2)).text
    for part in value.unit:
        right = right.replace(part, "", 1) if part not in mention.text else right
    if mention.scale:
        return Correction(f"{mention.text} {mention.scale}", f"{right} {scale}".strip())
    return Correction(mention.text, right)
