"""From a phrase that was read to the claim that it makes, and whether that holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.executor import evaluate, execute
from engine.language.kinds import Cells, Rows
from engine.language.syntax import Call, ColumnRef, Node, SlotRef, call, number, rewrite, walk
from engine.language.trace import Step
from engine.phrasebook.book import Family
from engine.phrasebook.doubts import doubts
from engine.phrasebook.literals import POINTS, Literal, literal, scale_of, unit_column
from engine.phrasebook.meaning import Blank, Meaning, Phrase, Unbound
from engine.phrasebook.mentions import Mention
from engine.phrasebook.notation import Tier
from engine.phrasebook.traits import traits
from engine.tables.table import Table
from engine.tables.values import Value, rounded

_INEXACT = ("AVG", "AVG_BY", "DIV")
_ARITHMETIC = (*_INEXACT, "TOTAL", "TOTAL_BY", "SUM", "DIFF")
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


class _Part(NamedTuple):
    claim: Node
    holds: bool | None
    reason: str = ""
    correction: Correction | None = None


def judge(phrase: Phrase, table: Table) -> Reading | None:
    """None if the phrase turns out to mean nothing on this table."""
    try:
        return _Judge(Meaning(phrase, table), table).reading()
    except (Unbound, SortieError):
        return None


def conjunction(parts: Sequence[Reading | _Part]) -> tuple[Node, bool | None, str]:
    """The claim, its value and the reason for none. One false part refutes it, whatever the undecided ones are."""
    verdicts = [part.holds for part in parts]
    holds = False if False in verdicts else None if None in verdicts else True
    claims = [part.claim for part in parts if holds is None or part.holds is not None]
    reason = next((part.reason for part in parts if part.reason and holds is None), "")
    return reduce(lambda a, b: call("AND", a, b), claims), holds, reason


def resolved(tree: Node, trees: Mapping[str, Node]) -> Node:
    return rewrite(tree, lambda node: resolved(trees[node.name], trees) if isinstance(node, SlotRef) else node)


def stated(blank: Blank, trees: Mapping[str, Node], table: Table) -> Literal:
    """What the blank's words say."""
    tree = resolved(blank.tree, trees)
    measured = unit_column(tree, table)
    is_difference = isinstance(tree, Call) and tree.operator == "DIFF"
    in_points = is_difference and measured is not None and "absolute" not in traits(table)[measured]
    # "5% more" than 40% is 42% or 45%.
    if blank.said.units - {POINTS} if in_points else POINTS in blank.said.units:
        raise Unbound
    found = literal(blank.said, blank.name, blank.source, measured, table)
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
        if phrase.negated:
            return Reading(
                call("NOT", claim), None if holds is None else not holds, meaning.family, phrase.tier, reason
            )
        corrections = [part.correction for part in parts if part.correction and holds is False]
        return Reading(claim, holds, meaning.family, phrase.tier, reason, corrections)

    def _is_given(self, tree: Node) -> bool:
        try:
            return evaluate(tree, self.table, {}) is True
        except SortieError as error:
            if error.kind != "type":
                return False
        # Periods that are text, such as months, stand in order in the table, unless they begin with their year.
        a, b = (blank for name in "ab" for blank in self.meaning.blanks if blank.key == name)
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
        part = self._run(exact, outcome.steps[-1] if outcome.steps else None)
        if not part.holds and mention.relation in ("EQ", "~") and result.type in ("number", "duration"):
            part = self._rounded(tree, result.amount, said, blank) or part
        backwards = result.type == "number" and result.amount < 0 and self.meaning.family.flip
        if part.holds is False and not backwards:
            scale = scale_of(unit_column(tree, self.table), self.table)
            return part._replace(correction=_correction(mention, result, scale))
        return part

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
            fine = error < Decimal("0.005") or shown >= (2 if operators.intersection(_INEXACT) else 3)
            computed = bool(operators.intersection(_ARITHMETIC))
            if (hedged and error <= Decimal("0.1")) or (mention.scale and shown >= 2) or (computed and fine):
                return self._run(claim)
            return _Part(claim, None, f"“{mention.text}” is right only if it is rounded.")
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

    def _doubts(self) -> Iterator[str]:
        yield from doubts(self.steps, self.table)
        for blank in self.meaning.blanks:
            if blank.source is not None and blank.source not in blank.said.cells:
                yield from filter(None, [self.table.columns[blank.source].doubt])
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
            scope = meaning.filters["scope"]
            rows = self._count(scope[-1][0]) if scope else self.table.data_row_count
            for name in names:
                column = self.table.column(name)
                if self._count(ColumnRef(name)) < rows or (column.type != "text" and column.words):
                    yield f"“{name}” has missing cells, which could change the answer."


def _correction(mention: Mention, value: Value, scale: str) -> Correction:
    """The right figure can stand in the place of the written one, between whatever units stand around that."""
    right = value.text
    for part in value.unit:
        right = right.replace(part, "", 1) if part not in mention.text else right
    if mention.scale:
        return Correction(f"{mention.text} {mention.scale}", f"{right} {scale}".strip())
    return Correction(mention.text, right)
