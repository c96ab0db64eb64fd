"""Whether one point holds, fails or stays open, from the answers to its readings."""

import re
from typing import NamedTuple

from engine.language.kinds import Cells
from engine.lexicon.cues import IN_TIME, is_superlative
from engine.lexicon.words import stem
from engine.profile.layout.roles import roles
from engine.reader.answering.answers import Answer, Answers
from engine.reader.points import FIGURES, QUOTING
from engine.reader.scenes.literals import Literal
from engine.reader.scenes.terms import NOTHING, ROWS
from engine.reader.tiers.wholes import cells_holding, is_laid_out_in_tiers
from engine.reader.unread import spare_words
from engine.tables.values import Value

# Support that falls short by less than so many times still stops a refutation.
_NEAR_MISS = 4
_SCORE = re.compile(r"(?<![\d.])\d{1,3} ?[-–] ?\d{1,3}(?![\d.])")
_SAMPLE = 50


class Bars(NamedTuple):
    """How much of a point's probability a verdict needs."""

    # For support: of a name, a small count or a comparison. A figure that is hard to hit by chance needs less.
    support: float = 0.5
    least_support: float = 0.05
    # In a table of tiers the words leave much of a path unsaid, and a wrong figure is often another cell's.
    support_in_tiers: float = 0.25
    least_in_tiers: float = 0.14
    near_miss_in_tiers: float = 0.015
    refutation: float = 0.65
    refutation_in_tiers: float = 0.3
    one_cell: float = 0.5
    # Where some other point was not understood, the one that fails may be the one that was misread.
    refutation_among_unread: float = 0.9
    # How many times too large or too small a figure is far off.
    far: float = 5
    far_in_tiers: float = 3
    # Words that no term accounts for, beside a claim about how many rows pass.
    spare_words: int = 2
    spare_words_in_support: int = 4
    one_value: float = 0.5
    lacking: float = 0.5
    foreign: float = 0.3
    foreign_in_tiers: float = 0.95
    filling: float = 0.65
    seconded: float = 0.1


BARS = Bars()


class Ruling(NamedTuple):
    """On one point."""

    answers: Answers
    holds: bool | None
    # The reading that it rests on or, if there is no verdict, the likeliest.
    answer: Answer | None
    confidence: float = 0


def ruling_on(answers: Answers, bars: Bars = BARS) -> Ruling:
    if not answers.found:
        return Ruling(answers, None, None)
    passing, failing = (next((own for own in answers.found if own.holds is holds), None) for holds in (True, False))
    is_in_tiers = is_laid_out_in_tiers(answers.found[0].scope.scene.table)
    is_lacking = answers.lacking >= bars.lacking
    if passing and (is_in_tiers or not is_lacking):
        true = answers.mass(True)
        needed = max(bars.least_support, bars.support * passing.chance)
        near_miss = needed / _NEAR_MISS
        if is_in_tiers and passing.point.operation in FIGURES:
            needed = max(bars.least_in_tiers, bars.support_in_tiers * passing.chance)
            near_miss = bars.near_miss_in_tiers
        is_easy = passing.chance == 1
        is_half_read = is_easy and (may_be_half_read(passing, bars.spare_words_in_support) or _is_astray(passing))
        if true * (answers.well_formed if is_easy else 1) >= needed and not is_half_read:
            return Ruling(answers, True, passing, true / (true + (1 - true) * max(passing.chance, 0.005)))
        if true >= near_miss:
            return Ruling(answers, None, answers.found[0])
    if failing and not is_lacking:
        if is_in_tiers and failing.point.operation in QUOTING and (literal := _literal(failing)):
            if meant := _misquoted(answers, literal, bars):
                return Ruling(answers, False, meant, answers.mass(False))
        elif _is_wrong(answers, failing, bars):
            return Ruling(answers, False, failing, answers.mass(False) * answers.well_formed)
    return Ruling(answers, None, answers.found[0])


def _is_wrong(answers: Answers, failing: Answer, bars: Bars) -> bool:
    """A misread sentence is usually false, so any sign of that stops a refutation."""
    scene, point = failing.scope.scene, failing.point
    is_sure = (
        answers.mass(False) * answers.well_formed >= bars.refutation and answers.by_value()[0][0] >= bars.one_value
    )
    is_of_nothing = point.operation == "count" and failing.outcome.value == 0
    if not is_sure or is_of_nothing or may_be_half_read(failing, bars.spare_words) or _is_astray(failing):
        return False
    # A figure that is far off is more often of something else than wrong, unless the words name the measure.
    is_far = point.operation in ("figure", "best") and _times_off(failing) > bars.far
    return not is_far or not scene.terms[point.measure].stems.isdisjoint(stem(own.text) for own in scene.tokens)


def _misquoted(answers: Answers, literal: Literal, bars: Bars) -> Answer | None:
    """The likeliest cell of the figure's size. Which is meant may be left open, if none that holds it can be."""
    alike = [own for own in answers.found if own.holds is False and _times_off(own) <= bars.far_in_tiers]
    is_a_statistic = literal.kind == "proportion" or literal.is_percentage or literal.text[0].isdigit()
    if not alike or not is_a_statistic or alike[0].point.hedge not in ("", "~"):
        return None
    if not answers.mass(True) and any(cells_holding(alike[0].scope.scene.table, literal)):
        mass, likeliest = answers.by_value()[0]
        return likeliest if mass >= bars.one_cell and likeliest is alike[0] else None
    return alike[0] if sum(own.probability for own in alike) >= bars.refutation_in_tiers else None


def may_be_half_read(answer: Answer, most_spare_words: int) -> bool:
    """A count changes as soon as one condition is missed, and the reader cannot say every condition."""
    point = answer.point
    is_a_count = point.operation in ("count", "all", "most", "some", "only", "which")
    is_bare = not point.filters and point.by in (NOTHING, ROWS)
    return is_a_count and spare_words(answer.scope.scene, point) > most_spare_words - is_bare


def _is_astray(answer: Answer) -> bool:
    """Whether it computes what nobody would ask: one row's rank, a sum of serial numbers, or half of a score."""
    scene, steps = answer.scope.scene, answer.outcome.steps
    words = [token.text for token in scene.tokens]
    lists = {step.node.operator: step.inputs[0] for step in steps if step.inputs and isinstance(step.inputs[0], Cells)}
    ranked = [lists[own] for own in ("ARGMAX", "ARGMIN") if own in lists and "COUNT_BY" not in lists]
    if any(len(own.rows) == 1 for own in ranked) and any(map(is_superlative, words)):
        return True
    if "NUMBERS" in lists:
        texts = lists["NUMBERS"].column.words[:_SAMPLE]
        if 2 * sum(bool(_SCORE.search(own)) or not any(map(str.isdigit, own)) for own in texts) > len(texts):
            return True
    measure = scene.terms[answer.point.measure]
    if measure.kind != "column" or (role := roles(scene.table)[measure.columns[0]]) not in ("identifier", "rank"):
        return False
    is_combined = not lists.keys().isdisjoint(("AVG", "TOTAL", "AVG_BY", "TOTAL_BY")) and not answer.point.how
    is_of_amounts = role == "identifier" and answer.point.operation == "name" and "most" in words
    return is_combined or (is_of_amounts and IN_TIME.isdisjoint(words))


def _times_off(answer: Answer) -> float:
    """How many times too large or too small its figure is."""
    literal, result = _literal(answer), answer.outcome.result
    if not (literal and literal.amount and isinstance(result, Value) and result.amount):
        return 1
    times = abs(float(result.amount * answer.factor / literal.amount))
    return max(times, 1 / times)


def _literal(answer: Answer) -> Literal | None:
    return answer.scope.scene.literal(answer.point.anchor)
