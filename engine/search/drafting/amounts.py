"""Programmes that compute an amount, rounded as the sentence rounds it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial

from engine.language.operators.printing import FRACTION
from engine.language.syntax import Node, call, number
from engine.lexicon.numbers import scale_power
from engine.lexicon.words import words_of
from engine.profile.measures import measures
from engine.search.drafting.quantities import Arithmetic, Reckoning, alone, quantities, tallies
from engine.search.space.question import Draft, Question
from engine.search.space.scopes import Scope
from engine.tables.cells import read_duration
from engine.tables.values import fold
from engine.text.figures import spoken_amount, spoken_duration, spoken_fraction, written_amount
from engine.text.forms import time_units

# ROUGHLY moves a number by this share of it at most.
_ROUGH = 0.15
_FLOAT_ERROR = 1e-9
_GUESSES = 20

Wanted = Callable[[float], bool]


class _Written:
    """An amount as a sentence has it, which tells how it may have been rounded."""

    def __init__(self, amount: Decimal, scale: int | Decimal, question: Question) -> None:
        self.scale, self.is_rough = scale, "rough" in question.cues
        self.amount = float(amount) * float(scale)
        self.digits = -int(amount.as_tuple().exponent)
        self.half_unit = 0.5 * 10.0 ** -min(self.digits, 30) * float(scale) + _FLOAT_ERROR * abs(self.amount)
        bare = amount.normalize().as_tuple()
        self.zeros = max(0, int(bare.exponent)) if self.digits == 0 else 0
        self.rough_reach = abs(self.amount) * _ROUGH / (1 - _ROUGH) if len(bare.digits) <= 2 else 0
        self.reach = max(self.half_unit * 10 ** min(self.zeros, 30), self.rough_reach)

    def is_near(self, amount: float) -> bool:
        return abs(amount - self.amount) <= self.reach

    def fitted(self, figure: Reckoning) -> Draft | None:
        miss = abs(figure.amount - self.amount)
        rounds = miss > _FLOAT_ERROR * abs(self.amount) and self.scale == 1
        is_loose = miss > self.half_unit
        if figure.is_cell and not rounds and self.scale == 1:
            return None  # the search for cells has it
        # Every whole number is near some other, so only a large one is taken to be a round figure for it.
        if is_loose and not (figure.is_fraction or self.is_rough or abs(self.amount) >= 100):
            return None
        tree = figure.build()
        if self.scale != 1:
            tree = (
                call("DIV", tree, number(self.scale))
                if self.scale > 1
                else call("MUL", tree, number(1 / Decimal(self.scale)))
            )
        if is_loose:
            trees: list[Node] = [call("ROUND", tree, number(-self.zeros))] if self.zeros else []
            cost = (0.8 if self.is_rough else 2.5) + 12 * miss / abs(self.amount) + (not figure.is_fraction)
            return Draft(figure.cost + cost, [*trees, call("ROUGHLY", tree)])
        # The fewer figures are written, the more amounts round to them by chance.
        vague = self.half_unit > 0.01 * abs(self.amount)
        cost = rounds * (0.2 + vague * (0.8 + (not figure.is_fraction)))
        trees = [tree, call("ROUND", tree, number(self.digits))]
        # Words such as "2.4m" carry their own scale.
        return Draft(figure.cost + cost, trees if self.scale == 1 else [figure.build(), *trees])


class _Stepped:
    """An amount that is said in whole steps, of `above / below` each: "63 minutes" or "two thirds"."""

    def __init__(self, amount: Decimal, above: int, below: int, question: Question) -> None:
        self.amount, self.above, self.below, self.is_rough = float(amount), above, below, "rough" in question.cues
        self.reach = min(above / below / 2, _ROUGH * self.amount) + _FLOAT_ERROR

    def is_near(self, amount: float) -> bool:
        return abs(amount - self.amount) <= self.reach

    def fitted(self, figure: Reckoning) -> Draft | None:
        miss = abs(figure.amount - self.amount)
        if miss <= _FLOAT_ERROR * self.amount:
            return Draft(figure.cost, [figure.build()])
        into, back, step = ("DIV", "MUL", self.above) if self.above > 1 else ("MUL", "DIV", self.below)
        tree = call(back, call("ROUND", call(into, figure.build(), number(step)), number(0)), number(step))
        return Draft(figure.cost + (0.8 if self.is_rough else 2.5) + 12 * miss / (self.amount or 1), [tree])


def amount_drafts(
    question: Question, find: Callable[[Sequence[Scope], Wanted], Iterable[Reckoning]]
) -> Iterator[Draft]:
    """`find` gives the wanted amounts of some scopes."""
    if (words := question.wanted) is None:
        yield from _guesses(question, find(question.scopes[:6], lambda amount: amount > 0))
        return
    written = list(_readings(words, question))
    if not written:
        return

    def is_near(amount: float) -> bool:
        return any(one.is_near(amount) for _, one in written)

    wanted = is_near if len(written) > 1 else written[0][1].is_near
    for figure in find(question.scopes, wanted):
        for types, one in written:
            if figure.type in types and one.is_near(figure.amount) and (candidate := one.fitted(figure)):
                yield candidate


def _guesses(question: Question, found: Iterable[Reckoning]) -> Iterator[Draft]:
    # A sentence more often opens with a name.
    doubt = 0.5 + (question.at == 0 and not question.reads_as_count)
    for figure in sorted((each for each in found if not each.is_cell), key=lambda figure: figure.cost)[:_GUESSES]:
        is_share = figure.is_fraction and figure.type == "number"
        yield Draft(figure.cost + doubt + 1.5 * (question.is_percentage and not is_share), [figure.build()])


def thresholds(question: Question) -> Iterator[Draft]:
    """A round figure for a slot that the sentence compares with, and has no words for."""
    if question.wanted is None and question.sentence.comparison_at(range(question.at, question.at + 1)):
        for field in question.space.ordered[:2]:
            yield Draft(0.5 + field.cost, [call("ROUGHLY", call("AVG", field.node))])


def _readings(words: str, question: Question) -> Iterator[tuple[tuple[str, ...], _Written | _Stepped]]:
    """The amounts that the words may stand for, each with the types that are written so."""
    if fraction := spoken_fraction(words):
        yield ("number",), _Stepped(Decimal(fraction[0]) / fraction[1], 1, fraction[1], question)
    elif duration := spoken_duration(words):
        units = set(zip((c.type for c in question.table.columns), time_units(question.table), strict=True))
        for cell_type, unit in sorted({(cell_type, unit) for cell_type, held in units for unit in held}):
            amount, step = duration.seconds / unit, duration.step // unit
            is_stepped = step > 1 and not duration.seconds % duration.step
            yield (cell_type,), _Stepped(amount, step, 1, question) if is_stepped else _Written(amount, 1, question)
        if duration.figure is not None and not any(held for _, held in units):
            yield ("number",), _Written(duration.figure, 1, question)
    elif (figure := written_amount(words)) is not None:
        yield ("number", "duration"), _Written(figure, 1, question)
        beside = [*words_of(words), *question.sentence.around(0, question.at + 1, 0, 1)]
        for other in sorted(_other_scales(question, max(map(scale_power, beside), default=0))):
            yield ("number",), _Written(figure, other, question)
        if figure != spoken_amount(words) and (
            scale := next((10**power for power in map(scale_power, beside) if power), None)
        ):
            yield ("number",), _Written(figure, scale, question)
        elif (whole := spoken_amount(words)) not in (None, figure):
            yield ("number",), _Written(whole or figure, 1, question)
    elif (seconds := read_duration(fold(words))) is not None:
        yield ("duration", "number"), _Written(seconds, 1, question)


def _other_scales(question: Question, power: int) -> set[Decimal]:
    """What one of the sentence's units is in a column's: a million in thousands, or one per cent as a fraction."""
    units = {measure.unit for measure in measures(question.table).values()}
    scales = {Decimal(10) ** (power - scale_power(unit.scale)) for unit in units if unit.scale and power}
    if question.is_percentage and any(unit.name == FRACTION for unit in units):
        scales.add(Decimal("0.01"))
    return scales - {Decimal(1)}


def simple_amounts(question: Question, scopes: Sequence[Scope], wanted: Wanted) -> Iterator[Reckoning]:
    found = [quantity for scope in scopes for quantity in quantities(question.space, scope)]
    yield from (alone(question, quantity) for quantity in found if wanted(quantity.amount))
    yield from (figure for figure in tallies(question) if wanted(figure.amount))
    # A sentence may put the sign in a word: "lost $310".
    for quantity in found if question.wanted else ():
        if quantity.amount < 0 and wanted(-quantity.amount):
            figure = alone(question, quantity)
            build = partial(call, "DIFF", number(0), figure.build())
            cost = figure.cost + question.cue_cost("negative", 2)
            yield Reckoning(cost, figure.type, -figure.amount, build, figure.is_fraction)


def compound_amounts(question: Question, scopes: Sequence[Scope], wanted: Wanted) -> Iterator[Reckoning]:
    found = [quantity for scope in scopes for quantity in quantities(question.space, scope)]
    return Arithmetic(question, found, wanted).figures()
