"""Whether one point holds, fails or stays open, from the answers to its readings."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.lexicon.words import fold, stem
from engine.reader.answering.answers import Answer, Answers
from engine.reader.answering.slips import is_astray
from engine.reader.points import FIGURES, QUOTING, Point
from engine.reader.scenes.literals import Literal
from engine.reader.scenes.terms import NOTHING, ROWS
from engine.reader.tiers.wholes import cells_holding, is_laid_out_in_tiers
from engine.reader.unread import spare_words
from engine.tables.values import Value

# Support that falls short by less than so many times still stops a refutation.
_NEAR_MISS = 4
_MOST_CELLS = 500


class Bars(NamedTuple):
    """How much of a point's probability a verdict needs."""

    # For support: of a name, a small count or a comparison. A figure that is hard to hit by chance needs less.
    support: float = 0.5
    least_support: float = 0.05
    # In a table of tiers the words leave much of a path unsaid, and a wrong figure is often another cell's.
    support_in_tiers: float = 0.25
    least_in_tiers: float = 0.14
    near_miss_in_tiers: float = 0.035
    refutation: float = 0.65
    refutation_in_tiers: float = 0.3
    # Where some other point was not understood, the one that fails may be the one that was misread.
    refutation_among_unread: float = 0.8
    # How many times too large or too small a figure is far off.
    far: float = 5
    far_in_tiers: float = 3
    # Words that no term accounts for, beside a claim about how many rows pass.
    spare_words: int = 2
    spare_words_in_support: int = 4
    one_value: float = 0.5
    lacking: float = 0.5
    foreign: float = 0.12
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


def rulings_on(answers: Sequence[Answers], bars: Bars = BARS) -> list[Ruling]:
    """On the points of one sentence."""
    likeliest = [own.found[0].point for own in answers if own.found]
    return [_ruling(own, [one for one in likeliest if one.anchor != own.anchor], bars) for own in answers]


def _ruling(answers: Answers, others: Sequence[Point], bars: Bars) -> Ruling:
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
        is_half_read = is_easy and (
            may_be_half_read(passing, bars.spare_words_in_support, others) or is_astray(passing.scope, passing.outcome)
        )
        if true * (answers.well_formed if is_easy else 1) >= needed and not is_half_read:
            return Ruling(answers, True, passing, true / (true + (1 - true) * max(passing.chance, 0.005)))
        if true >= near_miss:
            return Ruling(answers, None, answers.found[0])
    if failing and not is_lacking:
        if is_in_tiers and failing.point.operation in QUOTING and (literal := _literal(failing)):
            if meant := _misquoted(answers, literal, bars):
                return Ruling(answers, False, meant, answers.mass(False))
        elif _is_wrong(answers, failing, others, bars):
            return Ruling(answers, False, failing, answers.mass(False) * answers.well_formed)
    return Ruling(answers, None, answers.found[0])


def _is_wrong(answers: Answers, failing: Answer, others: Sequence[Point], bars: Bars) -> bool:
    """A misread sentence is usually false, so any sign of that stops a refutation."""
    scene, point = failing.scope.scene, failing.point
    is_sure = (
        answers.mass(False) * answers.well_formed >= bars.refutation and answers.by_value()[0][0] >= bars.one_value
    )
    # One filter too many leaves nothing to count.
    is_of_nothing = point.operation == "count" and failing.outcome.value == 0
    is_misread = may_be_half_read(failing, bars.spare_words, others) or is_astray(failing.scope, failing.outcome)
    if not is_sure or is_of_nothing or is_misread or _is_listed_with_others(failing):
        return False
    # A figure that is far off is more often of something else than wrong, unless the words name the measure.
    is_far = point.operation in ("figure", "best") and _times_off(failing) > bars.far
    return not is_far or not scene.terms[point.measure].stems.isdisjoint(stem(own.text) for own in scene.tokens)


def _is_listed_with_others(answer: Answer) -> bool:
    """Whether a name that it counts also stands in longer cells, as "Guard" does in "Guard / Forward"."""
    scene, point = answer.scope.scene, answer.point
    names = (scene.terms[own.term] for own in point.filters if point.operation in ("count", "most", "all", "share"))
    return any(
        cell != name and name in re.split(r" ?[/,;&] ?| and ", cell)
        for own in names
        if own.kind == "member"
        for name in [fold(own.text)]
        for cell in scene.table.columns[own.columns[0]].words[:_MOST_CELLS]
    )


def _misquoted(answers: Answers, literal: Literal, bars: Bars) -> Answer | None:
    """The likeliest cell. A figure that is far from it, and in no other, is more often from elsewhere than wrong."""
    quoting = [own for own in answers.found if own.holds is False and own.point.operation in QUOTING]
    if not any(cells_holding(quoting[0].scope.scene.table, literal)):
        quoting = [own for own in quoting if _times_off(own) <= bars.far_in_tiers]
    is_a_statistic = literal.is_share or literal.text[0].isdigit()
    is_sure = sum(own.probability for own in quoting) >= bars.refutation_in_tiers
    return quoting[0] if is_a_statistic and is_sure and quoting[0].point.hedge in ("", "~") else None


def may_be_half_read(answer: Answer, most_spare_words: int, others: Sequence[Point] = ()) -> bool:
    """A count changes as soon as one condition is missed, and the reader cannot say every condition."""
    point = answer.point
    is_a_count = point.operation in ("count", "all", "most", "some", "only", "which")
    is_bare = not point.filters and point.by in (NOTHING, ROWS)
    allowed = (most_spare_words - is_bare) * (1 + len(others))
    return is_a_count and spare_words(answer.scope.scene, [point, *others]) > allowed


def _times_off(answer: Answer) -> float:
    """How many times too large or too small its figure is."""
    literal, result = _literal(answer), answer.outcome.result
    if not (literal and literal.amount and isinstance(result, Value) and result.amount):
        return 1
    times = abs(float(result.amount * answer.factor / literal.amount))
    return max(times, 1 / times)


def _literal(answer: Answer) -> Literal | None:
    return answer.scope.scene.literal(answer.point.anchor)
