"""The reader's slips: those that the words put right, and those that make a point ill formed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from engine.errors import SortieError
from engine.lexicon.cues import BETTER, HIGH, LOW, WORSE, cues_in
from engine.lexicon.numbers import CURRENCY_SIGNS
from engine.lexicon.words import stem
from engine.profile.layout.roles import roles
from engine.profile.layout.timeline import timeline
from engine.reader.points import NAMES, Filter, Point
from engine.reader.scenes.sizes import size_of
from engine.reader.scenes.terms import NOTHING, Scene
from engine.reader.scopes import Scope, within
from engine.reader.tiers.wholes import is_laid_out_in_tiers

_MOST_PER_CENT = 200
# The words for the top and the bottom of a ranking.
_ENDS = {
    "name": (HIGH - {"last", "most"} | BETTER, LOW - {"first", "least"} | WORSE),
    "more": ({"higher", "better"}, {"lower", "worse"}),
}


def mended(point: Point, scene: Scene) -> Point:
    """To drop such a point would leave only worse ones."""
    words = [token.text for token in scene.tokens]
    # The lowest ranked has the largest number.
    is_of_ranks = any(roles(scene.table)[at] == "rank" for at in scene.terms[point.measure].columns)
    if is_of_ranks and point.operation in _ENDS and "number" not in words:
        is_top, is_bottom = (not own.isdisjoint(words) for own in _ENDS[point.operation])
        point = point._replace(low=is_top) if is_top != is_bottom else point
    # In Logic2Text most rough figures are averages, which misleads the reader.
    if point.how == "avg" and point.hedge == "~" and not point.by:
        if "average" not in cues_in(words):
            point = point._replace(how="")
    return point._replace(filters=tuple(own for own in point.filters if not _is_an_echo(own, point, scene)))


def mended_by_gaps(scope: Scope) -> Scope:
    return _without_its_look_up(_with_its_subject(scope))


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
    if point.operation == "name" and point.by == point.measure and terms[point.by].kind == "column":
        yield "A column is not ranked by itself."
    if point.operation in NAMES and any(
        scope.gaps[own.term].key == scope.key
        for own in point.filters
        if own.term in scope.gaps and own.test == "EQ" and own.side == "both"
    ):
        yield "Another gap gives that name already."
    following = [token.text for token in scope.scene.tokens[point.anchor + 1 :] if token.text not in ("the", "out")]
    if point.operation == "count" and not (point.filters or point.other) and following[:1] == ["of"]:
        yield "The sentence does not say which of them are counted."
    yield from _misfits(point, scope.scene)


def _misfits(point: Point, scene: Scene) -> Iterator[str]:
    """Figures that are written as one kind of thing, and read as another."""
    literal, table = scene.literal(point.anchor), scene.table
    is_money = point.anchor > 0 and scene.tokens[point.anchor - 1].text in CURRENCY_SIGNS
    if point.operation in (*NAMES, "rank", "count") and literal and (literal.is_percentage or is_money):
        yield "An amount is no name, place or count."
    compared = [(scene.terms[own.term].literal, scene.terms[own.column]) for own in point.filters]
    if point.operation in ("figure", "best") and literal and not (point.change or point.other):
        compared.append((literal, measure := scene.terms[point.measure]))
        if literal.kind == "number" and not set(measure.columns).isdisjoint(timeline(table).positions):
            yield "An amount is no time."
    # In a table of tiers, one column may hold counts and percentages.
    for figure, term in compared if not is_laid_out_in_tiers(table) else ():
        if figure and figure.is_percentage and (size := size_of(table, term.columns)) and size.median > _MOST_PER_CENT:
            yield f"“{term.text}” is not in per cent."
