"""The reader's slips: those that the words put right, and those that make a point ill formed or senseless."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from engine.errors import SortieError
from engine.language.execution.executor import Outcome
from engine.language.kinds import Cells
from engine.lexicon.cues import BETTER, HIGH, IN_TIME, LOW, WORSE, cues_in, is_superlative
from engine.lexicon.numbers import CURRENCY_SIGNS
from engine.lexicon.words import stem
from engine.profile.layout.roles import roles
from engine.profile.layout.timeline import timeline
from engine.reader.points import FIGURES, NAMES, Filter, Point
from engine.reader.scenes.sizes import size_of
from engine.reader.scenes.terms import NOTHING, TIME, Scene
from engine.reader.scopes import Scope, within
from engine.reader.tiers.wholes import is_laid_out_in_tiers

_MOST_PER_CENT = 200
_SCORE = re.compile(r"(?<![\d.])\d{1,3} ?[-–] ?\d{1,3}(?![\d.])")
_SAMPLE = 50
# The words for the top and the bottom of a ranking.
_ENDS = {
    "name": (HIGH - {"last", "most"} | BETTER, LOW - {"first", "least"} | WORSE),
    "more": ({"higher", "better"}, {"lower", "worse"}),
}
_AGES = {"oldest": True, "older": True, "youngest": False, "younger": False}


def mended(scope: Scope) -> Scope:
    """To drop such a point would leave only worse ones."""
    scope = replace(scope, point=_by_its_words(scope.point, scope.scene))
    return _about_its_odd_one(_without_its_look_up(_with_its_subject(scope)))


def _by_its_words(point: Point, scene: Scene) -> Point:
    words = [token.text for token in scene.tokens]
    # The lowest ranked has the largest number.
    measured = {roles(scene.table)[at] for at in scene.terms[point.measure].columns}
    if "rank" in measured and point.operation in _ENDS and "number" not in words:
        is_top, is_bottom = (not own.isdisjoint(words) for own in _ENDS[point.operation])
        point = point._replace(low=is_top) if is_top != is_bottom else point
    # The oldest has the earliest date.
    is_of_dates = point.measure == TIME or "time" in measured
    if is_of_dates and point.operation in _ENDS and len(ages := {_AGES[own] for own in words if own in _AGES}) == 1:
        point = point._replace(low=ages.pop())
    # In Logic2Text most rough figures are averages, which misleads the reader.
    if point.how == "avg" and point.hedge == "~" and not point.by:
        if "average" not in cues_in(words):
            point = point._replace(how="")
    return point._replace(filters=tuple(own for own in point.filters if not _is_an_echo(own, point, scene)))


def _about_its_odd_one(scope: Scope) -> Scope:
    """Where one row has the name and all that is said of it but one thing, that thing is what the sentence claims."""
    point, terms = scope.point, scope.scene.terms
    if point.operation != "which" or point.denied or scope.gaps or not point.stated or _has_rows(scope):
        return scope
    compared = TIME if terms[point.by].kind == "fixed" else point.by
    named = Filter(point.stated, column=compared if terms[point.stated].literal else NOTHING)
    for own in (own for own in point.filters if own.test == "EQ" and terms[own.term].tokens):
        place = terms[own.term].columns
        columns = (at for at, one in enumerate(terms) if one.kind == "column" and one.columns == place)
        rest = (named, *scope.without([own]).point.filters)
        other = Point(terms[own.term].tokens[0], "which", by=own.column or next(columns, NOTHING), stated=own.term)
        if other.by and _has_rows(found := replace(scope, point=other._replace(filters=rest))):
            return found
    return scope


def _has_rows(scope: Scope) -> bool:
    with suppress(SortieError):
        return bool(len(scope.cells(within(scope.key, scope.rows)).rows))
    return False


def _with_its_subject(scope: Scope) -> Scope:
    """A phrase that opens a sentence speaks of the subject after it: "With sales of [ENT1], [ENT2] led"."""
    scene, point = scope.scene, scope.point
    words = [token.text for token in scene.tokens]
    is_bare = point.operation == "figure" and not point.how and all(map(scope.is_of_time, point.filters))
    if is_bare and words[scene.opening] in ("with", "at") and "," in words[point.anchor :]:
        comma = words.index(",", scene.opening)
        term = scene.literal_at.get(comma + 1, NOTHING)
        if term in scope.gaps and comma > point.anchor and scope.gaps[term].key not in (None, *scope.axes.values()):
            return replace(scope, point=point._replace(by=NOTHING, filters=(*point.filters, Filter(term))))
    return scope


def _without_its_look_up(scope: Scope) -> Scope:
    """A name that was looked up in one row is counted in all: "The winner in 1996 was [ENT1], who won [ENT2] times"."""
    for own in scope.point.filters if scope.point.operation == "count" else ():
        rest, gap = scope.without([own]), scope.gaps.get(own.term)
        with suppress(SortieError):
            if gap and gap.key and len(rest.cells(within(gap.key, rest.rows)).rows) == 1:
                return scope.without(rest.point.filters)
    return scope


def _is_an_echo(own: Filter, point: Point, scene: Scene) -> bool:
    """Whether its words are taken: by a column of that name, or by another name that they fit better."""
    term = scene.terms[own.term]
    if term.kind not in ("member", "part"):
        return False
    columns = (scene.terms[at] for at in (point.measure, point.other, *(one.column for one in point.filters)))
    if any(one.kind == "column" and one.stems == term.stems and len(one.tokens) == len(term.words) for one in columns):
        return True
    rivals = (scene.terms[one.term] for one in point.filters if one != own and one.side == own.side)
    said = term.stems & {stem(token.text) for token in scene.tokens}
    is_loose = term.kind == "part" or not term.tokens
    return is_loose and any(
        one.kind == "member" and said and said <= one.stems and (one.tokens or one.columns == term.columns)
        for one in rivals
    )


def faults(scope: Scope) -> Iterator[str]:
    """What makes a point ill formed, whatever the table's figures."""
    point, terms = scope.point, scope.scene.terms
    for side in "+-":
        filters = scope.of(side).filters
        columns = [terms[own.term].columns for own in filters if terms[own.term].kind == "member" and own.test == "EQ"]
        times = [
            (one.kind, own.test) for own in filters if (one := terms[own.term].literal) and one.days and scope.axes
        ]
        is_twice = any(test == "EQ" and [own for own, _ in times].count(kind) > 1 for kind, test in times)
        if len(set(columns)) < len(columns) or is_twice:
            yield "No row has two names or two times."
        if point.operation in ("name", "best") and side == "+" and not point.change:
            if terms[point.by].columns in columns or (terms[point.by].text, "EQ") in times:
                yield "What is ranked is given already."
    sides = {own.side for own in point.filters}
    is_one_sided = point.operation in ("figure", "top", "topshare", "steady") or (
        point.has("change") and not point.change
    )
    if is_one_sided and ("-" in sides or ("+" in sides and point.operation not in ("figure", "rank", "among"))):
        yield "The sentence compares nothing."
    if point.operation in ("which", "only", "count") and terms[point.measure].columns and not point.other:
        if "-" not in sides and not any(terms[own.term].literal for own in point.filters):
            yield "Nothing is said of the measure."
    if point.operation == "figure" and point.measure == NOTHING and not point.how and scope.gaps:
        yield "The sentence does not say which figure it means."
    if point.operation == "correlation" and point.other in (NOTHING, point.measure) and "-" not in sides:
        yield "A measure is not set against itself."
    said = [token.text for token in scope.scene.tokens]
    if point.operation in FIGURES and said.count(word := said[point.anchor]) == 1 and word[0].isdigit():
        if any(
            word in terms[own.term].words[1:] and terms[own.term].stems <= set(map(stem, said)) for own in point.filters
        ):
            yield "The figure is part of a name."
    if point.operation == "name" and point.by == point.measure and terms[point.by].kind == "column":
        yield "A column is not ranked by itself."
    if point.operation in NAMES and any(
        scope.gaps[own.term].key == scope.key
        for own in point.filters
        if own.term in scope.gaps and own.test == "EQ" and own.side == "both"
    ):
        yield "Another gap gives that name already."
    following = [token.text for token in scope.scene.tokens[point.anchor + 1 :] if token.text not in ("the", "out")]
    is_a_whole = [token.text for token in scope.scene.tokens[: point.anchor] if token.text != "the"][-1:] == ["of"]
    if point.operation == "count" and not (point.filters or point.other or is_a_whole) and following[:1] == ["of"]:
        yield "The sentence does not say which of them are counted."
    yield from _misfits(point, scope.scene)


def _misfits(point: Point, scene: Scene) -> Iterator[str]:
    """Figures that are written as one kind of thing, and read as another."""
    literal, table = scene.literal(point.anchor), scene.table
    is_money = point.anchor > 0 and scene.tokens[point.anchor - 1].text in CURRENCY_SIGNS
    if point.operation in (*NAMES, "rank", "count") and literal and (literal.is_percentage or is_money):
        yield "An amount is no name, place or count."
    is_dated = literal and literal.kind == "year" and scene.tokens[point.anchor - 1].text in ("in", "by", "since")
    if point.operation in ("difference", "growth", "ratio") and is_dated and timeline(table).axes:
        yield "A year is no amount."
    compared = [(scene.terms[own.term].literal, scene.terms[own.column]) for own in point.filters]
    if point.operation in ("figure", "best") and literal and not (point.change or point.other):
        compared.append((literal, measure := scene.terms[point.measure]))
        if literal.kind == "number" and not set(measure.columns).isdisjoint(timeline(table).positions):
            yield "An amount is no time."
    # In a table of tiers, one column may hold counts and percentages.
    for figure, term in compared if not is_laid_out_in_tiers(table) else ():
        if figure and figure.is_percentage and (size := size_of(table, term.columns)) and size.median > _MOST_PER_CENT:
            yield f"“{term.text}” is not in per cent."


def is_astray(scope: Scope, outcome: Outcome) -> bool:
    """Whether it computes what nobody would ask: one row's rank, a whole's share, a sum of codes, or half a score."""
    scene, point, steps = scope.scene, scope.point, outcome.steps
    words = [token.text for token in scene.tokens]
    lists = {step.node.operator: step.inputs[0] for step in steps if step.inputs and isinstance(step.inputs[0], Cells)}
    ranked = [lists[own] for own in ("ARGMAX", "ARGMIN") if own in lists and "COUNT_BY" not in lists]
    if any(len(own.rows) == 1 for own in ranked) and any(map(is_superlative, words)):
        return True
    if point.operation == "share" and outcome.value == 100 and all(own.side == "both" for own in point.filters):
        return True
    if "NUMBERS" in lists:
        texts = lists["NUMBERS"].column.words[:_SAMPLE]
        if 2 * sum(bool(_SCORE.search(own)) or not any(map(str.isdigit, own)) for own in texts) > len(texts):
            return True
    measure = scene.terms[point.measure]
    if measure.kind != "column" or (role := roles(scene.table)[measure.columns[0]]) not in ("identifier", "rank"):
        return False
    is_combined = not lists.keys().isdisjoint(("AVG", "TOTAL", "AVG_BY", "TOTAL_BY")) and not point.how
    is_of_amounts = role == "identifier" and point.operation == "name" and "most" in words
    return is_combined or (is_of_amounts and IN_TIME.isdisjoint(words))
