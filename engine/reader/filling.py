"""A typed template, filled by the reader. A gap that it is unsure of fails, with the nearest readings."""

from dataclasses import replace
from decimal import Decimal
from itertools import pairwise, takewhile
from typing import NamedTuple

from engine.descriptions.description import Description, fill
from engine.language.execution.executor import execute
from engine.language.kinds import Cells, Result
from engine.language.syntax import Node, SlotRef, call, number
from engine.lexicon.cues import EITHER_WAY
from engine.lexicon.numbers import FACTORS, SCALES
from engine.reader.answering.answers import Answer, Answers, answers_to
from engine.reader.answering.stating import is_a_fraction, is_in_its_unit
from engine.reader.points import FIGURES, NAMES, Guess, Reader
from engine.reader.rulings import BARS, Bars, Ruling, may_be_half_read, rulings_on
from engine.reader.scenes.terms import NOTHING, Scene, scene_of
from engine.reader.scopes import Gap
from engine.reader.verdicts import unread_words, why_not
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.template import Template

_MOST_NEAREST = 3


class _Filled(NamedTuple):
    ruling: Ruling
    programme: Node | None
    nearest: list[str]


def filled(
    table: Table, template: Template, reader: Reader, bars: Bars = BARS, second: Description | None = None
) -> Description:
    """`second` is another model's filling. A gap needs less of the reader where that has the same value."""
    seconded = {own.name: own.outcome.text for own in second.slots if own.outcome} if second else {}
    scene = scene_of(table, template.text, reader.vectors)
    reading = reader.read(scene)
    asked = {
        slot_at(scene, own[0].point.anchor): own
        for own in reversed(reading.points)
        if scene.tokens[own[0].point.anchor].is_slot
    }
    gaps: dict[int, Gap] = {}
    found: dict[str, _Filled] = {}
    while waiting := [name for name in template.slots if name not in found]:
        name = min(waiting, key=lambda own: _waits_for(asked[own], scene, set(waiting) - {own}))
        found[name] = own = _filled(_unrepeated(asked[name], scene, gaps), gaps, bars, seconded.get(name))
        # A gap that is in doubt lends its likeliest value, so that the others are ready once a person has picked.
        if answer := own.ruling.answer:
            known = {gap.slot.name: gap.result for gap in gaps.values()}
            result = execute(own.programme or _programme(answer, gaps), table, known).result
            gaps |= as_gaps(answer, result)
    claims = (own for own in reading.points if not scene.tokens[own[0].point.anchor].is_slot)
    stated = rulings_on([answers_to(own, scene, gaps) for own in claims], bars)
    rulings = [*(own.ruling for own in found.values()), *stated]
    unread = unread_words(scene, reading, rulings, bars)
    programmes = {name: own.programme for name, own in found.items() if own.programme and not unread}
    description = fill(table, template.text, programmes, list(found), reader.name)
    slots = [
        replace(slot, probability=found[slot.name].ruling.confidence)
        if slot.name in programmes
        else replace(
            slot,
            error=why_not(scene, unread, [found[slot.name].ruling], bars),
            nearest=found[slot.name].nearest,
        )
        for slot in description.slots
    ]
    objections = [
        f"The table contradicts “{scene.quoted([own.answers.anchor])}”." for own in stated if own.holds is False
    ]
    objections += [
        f"[{name}] goes the other way."
        for name, own in found.items()
        if own.ruling.answer and _is_backwards(own.ruling.answer)
    ]
    return replace(description, slots=slots, objection="".join(objections[:1]))


def as_gaps(answer: Answer, result: Result) -> dict[int, Gap]:
    """For the term of each place where its slot stands."""
    scene = answer.scope.scene
    name = slot_at(scene, answer.point.anchor)
    gap = Gap(SlotRef(name), result, answer.scope.key if answer.point.operation in NAMES else None)
    return {term: gap for at, term in scene.literal_at.items() if slot_at(scene, at) == name}


def slot_at(scene: Scene, token: int) -> str:
    return scene.tokens[token].text.strip("[]").upper()


def _waits_for(guesses: list[Guess], scene: Scene, open_slots: set[str]) -> tuple[float, bool]:
    """How likely it is to need a gap that is not filled yet. Among equals, a figure waits for a name."""
    needing = sum(
        probability
        for point, probability in guesses
        if any(slot_at(scene, at) in open_slots for own in point.filters for at in scene.terms[own.term].tokens[:1])
    )
    return needing // 0.2, guesses[0].point.operation in FIGURES


def _unrepeated(guesses: list[Guess], scene: Scene, gaps: dict[int, Gap]) -> Answers:
    """In "lowest in [ENT1], [ENT2] and [ENT3]", each name of the list takes the next place."""
    answers, anchor = answers_to(guesses, scene, gaps), guesses[0].point.anchor
    joining = [own.is_slot or own.text in (",", "and") for own in scene.tokens]
    before = (scene.literal_at.get(at, NOTHING) for at in takewhile(joining.__getitem__, reversed(range(anchor))))
    listed = [own.result for term in before if (own := gaps.get(term)) and isinstance(own.result, Value)]
    if not (answers.found and answers.found[0].point.operation == "name" and answers.found[0].outcome.result in listed):
        return answers
    return answers_to([own._replace(point=own.point._replace(place=len(listed) + 1)) for own in guesses], scene, gaps)


def _filled(answers: Answers, gaps: dict[int, Gap], bars: Bars, seconded: str | None) -> _Filled:
    ranked = answers.by_value()
    nearest = [str(_programme(own, gaps)) for _, own in ranked[:_MOST_NEAREST]]
    if not ranked:
        return _Filled(Ruling(answers, None, None), None, nearest)
    for mass, other in ranked if answers.lacking < bars.lacking else ():
        if mass >= bars.seconded and other.outcome.text == seconded and isinstance(other.outcome.result, Value):
            return _Filled(Ruling(answers, True, other, mass), _programme(other, gaps), nearest)
    mass, answer = ranked[0]
    if isinstance(answer.outcome.result, Cells) and answer.point.operation != "which":
        answers.fault = f"Several fit: {answer.outcome.text[:200]}."
    elif answer.point.operation == "count" and _is_a_doubtful_count(answer, bars):
        answers.fault = "The reader did not find what to count in these words."
    elif mass >= bars.filling and all(first[0] > 2 * second[0] for first, second in pairwise(ranked[:2])):
        return _Filled(Ruling(answers, True, answer, min(1, mass)), _programme(answer, gaps), nearest)
    return _Filled(Ruling(answers, None, answer), None, nearest)


def _is_a_doubtful_count(answer: Answer, bars: Bars) -> bool:
    """Of all rows though the words say more, or of none because no row has all the names that were read."""
    point, terms = answer.point, answer.scope.scene.terms
    if not (point.filters or point.other):
        return may_be_half_read(answer, bars.spare_words)
    return answer.outcome.value == 0 and sum(not terms[own.term].literal for own in point.filters) > 2


def _programme(answer: Answer, gaps: dict[int, Gap]) -> Node:
    """A free choice takes a name that no other gap has. A figure is in the unit that the words give after it."""
    scene, programme, result = answer.scope.scene, answer.outcome.tree, answer.outcome.result
    if isinstance(result, Cells) and answer.point.operation == "which":
        taken = {gap.result.key for gap in gaps.values() if isinstance(gap.result, Value)}
        free = (at for at, row in enumerate(result.rows[:1000].tolist()) if result.column.value(row).key not in taken)
        return call("SELECT", programme, number(next(free, 0) + 1))
    literal = scene.terms[scene.literal_at[answer.point.anchor]].literal
    unit = answer.scope.known.unit if answer.scope.known and is_in_its_unit(programme) else None
    if answer.point.operation in NAMES or not literal:
        return programme
    if literal.is_percentage and is_a_fraction(answer.scope, programme):
        return call("MUL", programme, number(100))
    following = "".join(token.text for token in scene.tokens[literal.end : literal.end + 1])
    if unit and (following in SCALES or (following in FACTORS and unit.currency)) and isinstance(result, Value):
        divisor = Decimal(FACTORS[following]).scaleb(-SCALES.get(unit.scale, 0))
        # A table may count in millions without saying so.
        if divisor != 1 and (unit.scale or abs(result.amount) >= divisor / 10):
            return call("DIV", programme, number(divisor))
    return programme


def _is_backwards(answer: Answer) -> bool:
    """A rise that is a fall. A mere change may be either."""
    result = answer.outcome.result
    is_neutral = not EITHER_WAY.isdisjoint(token.text for token in answer.scope.scene.tokens)
    is_directed = answer.point.operation in ("difference", "growth") and not is_neutral
    return is_directed and isinstance(result, Value) and result.type == "number" and result.amount < 0
