"""What the table answers to each likely reading of a point. The words alone decide how likely a reading is."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.execution.executor import Outcome, execute
from engine.language.kinds import Cells
from engine.language.syntax import Node, call, number
from engine.lexicon.words import fold
from engine.phrasebook.doubts.claims import OVER_ROWS
from engine.phrasebook.doubts.unlike_rows import unlike_rows
from engine.reader.answering.programmes import Way, ways_of
from engine.reader.answering.slips import mended
from engine.reader.answering.stating import stated_figure, stated_name
from engine.reader.points import FIGURES, NAMES, QUOTING, Guess, Point
from engine.reader.scenes.terms import NOTHING, Scene
from engine.reader.scopes import Gap, Scope
from engine.reader.tiers.lookups import lookups
from engine.reader.tiers.wholes import is_laid_out_in_tiers
from engine.tables.values import Value

_LEAST = 0.004
_ILL_FORMED = ("reading", "type")
# A few unlikely readings are not made sure by the fall of all the others.
_LEAST_WELL_FORMED = 0.4
# So many cells are read for a point's readings at most, though the likeliest is always run.
_MOST_CELLS = 600_000
# In a table of tiers, the look-ups' share of the probability that a figure is quoted.
_LOOKED_UP = 0.7


class Answer(NamedTuple):
    probability: float
    scope: Scope
    way: Way
    outcome: Outcome
    # Where the words state the answer: that they are right, whether they are, and how easily by chance.
    claim: Node | None = None
    holds: bool | None = None
    chance: float = 1
    factor: Decimal = Decimal(1)

    @property
    def point(self) -> Point:
        return self.scope.point


@dataclass
class Answers:
    """Of one anchor."""

    anchor: int
    # The likeliest first.
    found: list[Answer] = field(default_factory=list)
    # That the table cannot answer, by the reader's own word.
    lacking: float = 0
    # The share of all the reader's probability that the others are shares of.
    well_formed: float = 1
    # Why the likeliest reading did not run, if it did not.
    fault: str = ""

    def mass(self, holds: bool) -> float:
        return sum(own.probability for own in self.found if own.holds is holds)

    def by_value(self) -> list[tuple[float, Answer]]:
        """Readings that give the same value count together, under the likeliest of them."""
        merged: dict[object, tuple[float, Answer]] = {}
        for own in self.found:
            result = own.outcome.result
            key = result.key if isinstance(result, Value) else own.outcome.text
            mass, first = merged.get(key, (0, own))
            merged[key] = (mass + own.probability, first)
        return sorted(merged.values(), key=lambda pair: -pair[0])


def answers_to(guesses: Sequence[Guess], scene: Scene, gaps: Mapping[int, Gap]) -> Answers:
    """Readings that are ill formed, whatever the figures, count for nothing. Those that find no rows count against."""
    answers, merged = Answers(guesses[0].point.anchor), dict[tuple[Node, Node | None], Answer]()
    well_formed = 0.0
    # A gap that the table cannot answer still has its nearest readings.
    is_gap = scene.tokens[answers.anchor].is_slot
    likeliest = next((own.probability for own in guesses if not is_gap or own.point.operation != "lacks"), 0)
    for at, (point, probability) in enumerate(guesses):
        if point.operation == "lacks":
            answers.lacking += probability
        elif probability < _LEAST * likeliest or (merged and at * scene.table.row_count > _MOST_CELLS):
            continue
        else:
            ran, fault = _ran(mended(Scope(scene, point, gaps)), probability)
            for own in ran:
                first = merged.get(key := (own.outcome.tree, own.claim), own._replace(probability=0))
                merged[key] = first._replace(probability=first.probability + own.probability)
            if fault and not ran and fault.kind in _ILL_FORMED:
                continue
            answers.fault = fault.message if fault and not (ran or well_formed) else answers.fault
        well_formed += probability
    whole = answers.well_formed = max(well_formed, _LEAST_WELL_FORMED)
    answers.lacking /= whole
    found = [own._replace(probability=own.probability / whole) for own in merged.values()]
    if is_laid_out_in_tiers(scene.table) and (looked_up := _looked_up(guesses, scene)):
        found = [
            own._replace(probability=own.probability * (1 - _LOOKED_UP * (own.point.operation in QUOTING)))
            for own in found
        ]
        found += looked_up
    answers.found = sorted(found, key=lambda own: -own.probability)
    return answers


def _looked_up(guesses: Sequence[Guess], scene: Scene) -> list[Answer]:
    """A ratio or a change may stand in a cell too."""
    first = next((own.point for own in guesses if own.point.operation in FIGURES), guesses[0].point)
    literal = scene.literal(first.anchor)
    if not literal or literal.kind not in ("number", "proportion"):
        return []
    share = sum(own.probability for own in guesses if own.point.operation in QUOTING)
    share /= sum(own.probability for own in guesses)
    terms = {
        at: number for number, own in enumerate(scene.terms) if own.kind in ("column", "spread") for at in own.columns
    }
    found = []
    for programme, column, probability in lookups(scene, literal):
        point = Point(first.anchor, "figure", terms.get(column, NOTHING), hedge=first.hedge)
        with suppress(SortieError):
            own = _answer(Scope(scene, point, {}), Way(programme), probability * _LOOKED_UP)
            found.append(own._replace(probability=own.probability * (max(share, 0.5) if own.holds else share)))
    return found


def _ran(scope: Scope, probability: float) -> tuple[list[Answer], SortieError | None]:
    ran, fault = [], None
    try:
        ways = ways_of(scope)
    except SortieError as error:
        return [], error
    for way in (own for own in ways if own.weight >= _LEAST):
        try:
            ran.append(_answer(scope, way, way.weight * probability))
        except SortieError as error:
            fault = fault or error
    return ran, fault


def _answer(scope: Scope, way: Way, probability: float) -> Answer:
    point, table = scope.point, scope.scene.table
    slots = {gap.slot.name: gap.result for gap in scope.gaps.values()}
    outcome = execute(way.programme, table, slots)
    for step in outcome.steps:
        is_over_rows = step.node.operator in OVER_ROWS and isinstance(step.inputs[0], Cells)
        if is_over_rows and (doubt := next(unlike_rows(step, outcome.steps, table), "")):
            raise SortieError("ambiguous", doubt)
    answer = Answer(probability, scope, way, outcome)
    if scope.scene.tokens[point.anchor].is_slot:
        if isinstance(outcome.result, bool) or point.denied:
            raise SortieError("type", "A gap needs a name or a figure.")
        return answer
    if point.operation in FIGURES:
        if isinstance(outcome.result, (Cells, bool)):
            raise SortieError("ambiguous", "Several cells could be meant.")
        is_only = point.anchor not in scope.scene.literal_at and point.operation == "count"
        stated = None if is_only else stated_figure(scope, way.programme, outcome.result)
        claim = stated.claim if stated else call("IS", way.programme, call("EQ", number(1)))
    else:
        stated = stated_name(scope, way.programme) if point.operation in NAMES else None
        claim = stated.claim if stated else way.programme
    claim = call("NOT", claim) if point.denied else claim
    answer = answer._replace(claim=claim, holds=execute(claim, table, slots).result is True)
    if point.operation == "name" and answer.holds != point.denied and isinstance(tied := outcome.result, Cells):
        named = {fold(own.text) for own in scope.scene.terms if own.tokens}
        if not all(fold(tied.column.texts[row]) in named for row in tied.rows.tolist()):
            raise SortieError("ambiguous", f"Several tie: {outcome.text[:200]}.")
    if stated and stated.is_in_doubt and not answer.holds:
        raise SortieError("empty", "Its digits are the table's, but at another scale, which the table does not give.")
    return answer._replace(chance=stated.chance, factor=stated.factor) if stated else answer
