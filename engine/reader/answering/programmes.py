"""A point as programmes. Where the words leave open how rows combine, each way is given with how likely it is."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.syntax import Node, call, number
from engine.lexicon.cues import DISTANCES
from engine.lexicon.numbers import amount_of
from engine.profile.layout.roles import roles
from engine.profile.profile import profile
from engine.reader.answering.slips import faults
from engine.reader.points import Filter
from engine.reader.scenes.terms import FIRST, LATEST, NOTHING, ROWS, TIME
from engine.reader.scopes import Scope, lacking, rows_of, within
from engine.reader.tiers.wholes import quotations

# In so few games by venue, "the highest attendance" is as likely one game's as the venue's total.
_SHORT_LIST = 50
_LEAST_CORRELATION = Decimal("0.3")
# By how the measure combines: how likely each way is, where the words do not say.
_UNSAID = {
    "total": {"total": 0.88, "latest": 0.06, "avg": 0.06},
    "level": {"latest": 0.6, "total": 0.25, "avg": 0.15},
    "average": {"avg": 0.75, "latest": 0.23, "total": 0.02},
    "unknown": {"total": 0.55, "avg": 0.35, "latest": 0.1},
}


class Way(NamedTuple):
    programme: Node
    weight: float = 1.0
    # Two sides are combined alike. A single cell goes with any.
    name: str = ""


def ways_of(scope: Scope) -> list[Way]:
    """Their weights add up to 1."""
    if fault := next(faults(scope), ""):
        raise SortieError("reading", fault)
    ways = list(_OPERATIONS[scope.point.operation](scope))
    if scope.speaks_of_a_loss and scope.point.operation != "name":
        ways += [Way(call("ABS", way.programme), 3 * way.weight, way.name) for way in ways]
    total = sum(way.weight for way in ways)
    return [way._replace(weight=way.weight / total) for way in ways]


def _shares(scope: Scope) -> dict[str, float]:
    """How the rows of one group combine."""
    combine, how = scope.known.combine if scope.known else "unknown", scope.point.how
    if how == "total" and combine == "level":
        return {"latest": 0.3, "total": 0.7}
    if how == "total" and scope.known and scope.known.unit.is_percentage and combine == "average":
        return {"avg": 0.7, "total": 0.3}  # "overall"
    return {how: 1} if how else _UNSAID[combine]


def _at_latest(scope: Scope) -> Scope | None:
    """None where the rows are of one period already, or the words say which periods are meant."""
    if (
        not scope.axes
        or any(map(scope.is_of_time, scope.point.filters))
        or scope.scene.terms[scope.point.by].text in scope.axes
    ):
        return None
    return replace(scope, point=scope.point._replace(filters=(*scope.point.filters, Filter(LATEST))))


def _combined(scope: Scope) -> Iterator[tuple[Scope, str, float, str]]:
    """Each way's rows, whether they are added or averaged, its weight and its name."""
    is_averaged = scope.known is not None and scope.known.combine == "average"
    for name, weight in _shares(scope).items():
        latest = _at_latest(scope) if name == "latest" else None
        yield latest or scope, ("avg" if is_averaged else "total") if name == "latest" else name, weight, name


def _figure(scope: Scope) -> Iterator[Way]:
    if scope.measure in (NOTHING, ROWS):
        yield from _rows_a_group(scope) if scope.point.how in ("avg", "median") and scope.point.by else _counts(scope)
        return
    quoted = [Way(programme, weight, name) for programme, weight, name in quotations(scope)]
    yield from quoted
    rest = 1 - sum(way.weight for way in quoted)
    count = len(scope.cells(scope.figures).rows) if rest > 0.01 else 0
    if not count and not quoted:
        raise lacking("figure for that")
    # Years are not averaged unless the words say so.
    columns = scope.scene.terms[scope.measure].columns
    is_time = scope.measure == TIME or (not scope.point.how and roles(scope.scene.table)[columns[0]] == "time")
    if count == 1 or (count and is_time):
        yield Way(scope.figures, rest)
    for own, how, weight, name in _combined(scope) if count > 1 and not is_time else ():
        operator = {"total": "TOTAL", "avg": "AVG", "median": "MEDIAN"}[how]
        is_added = not scope.known or scope.known.combine != "average"
        if how != "total" and scope.point.by not in (NOTHING, ROWS) and _has_groups(own, own.figures):
            is_per_group = any(token.text == "per" for token in scope.scene.tokens)
            share = 0.3 if not is_added else 1 if is_per_group else 0.85
            totals = call("TOTAL_BY" if is_added else "AVG_BY", own.figures, own.key)
            yield Way(call(operator, totals), rest * weight * share, f"{name} of groups")
            weight *= 1 - share
        is_one = len(own.cells(own.figures).rows) == 1
        yield Way(own.figures if is_one else call(operator, own.figures), rest * weight, name)


def _rows_a_group(scope: Scope) -> Iterator[Way]:
    yield Way(call(scope.point.how.upper(), call("COUNT_BY", within(scope.key, scope.rows))))


def _has_groups(scope: Scope, cells: Node) -> bool:
    """Whether some key has several of these cells."""
    return len(scope.cells(call("TOTAL_BY", cells, scope.key)).rows) < len(scope.cells(cells).rows)


def _lists(scope: Scope, key: Node | None = None) -> Iterator[Way]:
    """The measure with one cell for each key."""
    key = key or scope.key
    if scope.measure in (NOTHING, ROWS):
        yield Way(call("COUNT_BY", within(key, scope.rows)))
        return
    figures = scope.figures
    if scope.point.other and scope.point.operation in ("name", "best", "rank", "among"):
        second = scope.of("-").amounts(scope.point.other)
        is_change = scope.point.change == "change"
        figures = call("DIFF_EACH" if is_change else "DIV_EACH", figures, second)
        yield Way(figures)
        return
    is_each = scope.point.by in (NOTHING, ROWS) or scope.measure == TIME or scope.cells(figures).column.type == "date"
    if is_each or len(scope.cells(call("TOTAL_BY", figures, key)).rows) == len(scope.cells(figures).rows):
        yield Way(figures)
        return
    # Among things or events, "the highest" is often one row's.
    is_grid = (
        profile(scope.scene.table).shape in ("grid", "series") or scope.scene.terms[scope.measure].kind != "column"
    )
    is_short = scope.scene.table.data_row_count <= _SHORT_LIST and scope.scene.terms[scope.point.by].kind == "column"
    is_of_events = is_short and bool(scope.axes) and profile(scope.scene.table).shape != "grid"
    is_of_events = is_of_events and scope.scene.terms[scope.measure].kind == "column"
    single = 0 if scope.point.how else 0.55 if is_of_events else 0.05 if is_grid else 0.3
    for own, how, weight, name in _combined(scope):
        yield Way(call("TOTAL_BY" if how == "total" else "AVG_BY", own.figures, key), weight * (1 - single), name)
    if single:
        yield Way(figures, single, "each")


def _changes(scope: Scope, is_relative: bool = False) -> Iterator[Way]:
    """For each key: from one period to the next, from one side's time to the other's, or between two measures."""
    sided = [own for own in scope.point.filters if own.side != "both"]
    if scope.point.other and scope.point.other != scope.point.measure:
        first, second = scope.of("+").figures, scope.of("-").figures
        yield Way(
            call("DIFF_EACH", first, second)
            if not is_relative
            else call("DIV_EACH", call("DIFF_EACH", first, second), second)
        )
    elif scope.scene.terms[scope.point.by].kind == "fixed" and scope.point.by:
        for way in _lists(scope.without([own for own in sided if scope.is_of_time(own)]).of("both")):
            changes = call("CHANGES", way.programme, scope.key)
            before = call("PREVIOUS", way.programme, scope.key)
            yield way._replace(programme=call("DIV_EACH", changes, before) if is_relative else changes)
    else:
        ends = [
            own._replace(side="both", test="LEQ" if own.side == "+" else "GEQ")
            for own in sided
            if scope.is_of_time(own)
        ]
        # The period before is found from the later one, which must therefore stay as it is.
        tests = [
            test
            for own, end in zip([own for own in sided if scope.is_of_time(own)], ends, strict=True)
            for test in scope.tests_of(end._replace(side=own.side))
        ]
        shared = scope.without(sided).of("both")
        axis = tests[0][0] if tests else shared.axis("year" if "year" in shared.axes else "time")
        figures = within(shared.amounts(shared.measure), rows_of([*shared.tests, *tests]))
        pairs = call("PAIRS", shared.key, axis)
        if len(shared.cells(call("TOTAL_BY", figures, pairs)).rows) < len(shared.cells(figures).rows):
            figures = call(
                "AVG_BY" if shared.known and shared.known.combine == "average" else "TOTAL_BY", figures, pairs
            )
        yield Way(call("GROWTH_BY" if is_relative else "CHANGE_BY", figures, shared.key, axis))


def _ranked(scope: Scope) -> Iterator[Way]:
    point = scope.point
    if point.change and not (point.other and point.change == "change"):
        return _changes(scope, point.change == "pct")
    if point.measure == TIME and any(map(scope.is_threshold, scope.filters)):
        return (way._replace(programme=within(scope.axis(), way.programme)) for way in _passing(scope))
    return _lists(scope)


def _passing(scope: Scope) -> Iterator[Way]:
    """The rows that pass, or a row of each group that does."""
    point, thresholds = scope.point, list(filter(scope.is_threshold, scope.filters))
    is_sided = point.other or any(own.side == "-" for own in point.filters)
    if is_sided and point.measure not in (NOTHING, ROWS, TIME):
        sign = call("LT" if point.low else "GT", number(0))
        yield from (way._replace(programme=call("ARGWHERE", way.programme, sign)) for way in _changes(scope))
        return
    if len(thresholds) == 1 and point.by not in (NOTHING, ROWS):
        rest = scope.without(thresholds)
        rest = replace(rest, point=rest.point._replace(measure=thresholds[0].column, how=point.how))
        conditions = [condition for _, condition in scope.tests_of(thresholds[0])]
        is_plain = len(conditions) == 1 and scope.scene.terms[thresholds[0].column].columns
        if is_plain and rest.known and any(way.name for way in _lists(rest)):
            for way in _lists(rest):
                yield way._replace(programme=call("ARGWHERE", way.programme, conditions[0]))
            return
    if rows := scope.rows:
        yield Way(rows)


def _counts(scope: Scope) -> Iterator[Way]:
    passing: list[tuple[Node | None, float]] = [(way.programme, way.weight) for way in _passing(scope)]
    for rows, weight in passing or [(None, 1.0)]:
        keys = within(scope.key, rows)
        if scope.point.by in (NOTHING, ROWS):
            yield Way(call("COUNT", rows or keys), weight)
        elif len(scope.cells(call("UNIQUE", keys)).rows) == len(scope.cells(keys).rows):
            yield Way(call("COUNT", keys), weight)
        else:
            yield Way(call("COUNT", call("UNIQUE", keys)), weight * 0.85, "different")
            yield Way(call("COUNT", keys), weight * 0.15, "all")


def _count(scope: Scope) -> Iterator[Way]:
    for own in scope.filters:
        # That a time is not in the table is no count of none.
        if scope.axes and scope.is_of_time(own) and (rows := rows_of(list(scope.tests_of(own)))):
            if not len(scope.cells(within(scope.axis(), rows)).rows):
                raise lacking(f"figures for {scope.scene.terms[own.term].text}")
    before = [token.text for token in scope.scene.tokens[: scope.point.anchor] if token.text not in ("the", "out")]
    if before[-1:] == ["of"] and before[1:] and amount_of(before[-2]) is not None and scope.point.filters:
        # In "4 of the 6 are red", the 6 may be of all rows, or of those that some of the filters pick.
        fewer = [scope.without(scope.point.filters), *(scope.without([own]) for own in scope.point.filters)]
        return (way for own in fewer for way in _counts(own))
    return _counts(scope.of("+") if not any(own.side == "-" for own in scope.point.filters) else scope)


def _extreme(scope: Scope, operator: str, cells: Node) -> Node:
    operator += "MIN" if scope.point.low or scope.speaks_of_a_loss else "MAX"
    return (
        call(operator, cells) if scope.point.place == 1 else call(f"NTH_{operator}", cells, number(scope.point.place))
    )


def _best(scope: Scope) -> Iterator[Way]:
    for way in _ranked(scope):
        found = _extreme(scope, "", way.programme)
        is_fraction = scope.point.change == "pct" and str(way.programme).startswith("DIV_EACH")
        found = call("MUL", found, number(100)) if is_fraction else found
        yield way._replace(programme=call("ABS", found) if scope.point.change and scope.point.low else found)


def _name(scope: Scope) -> Iterator[Way]:
    for way in _ranked(scope):
        yield way._replace(programme=call("SELECT", scope.key, _extreme(scope, "ARG", way.programme)))


def _which(scope: Scope) -> Iterator[Way]:
    ways = [way._replace(programme=within(scope.key, way.programme)) for way in _passing(scope)]
    if not ways and not scope.scene.tokens[scope.point.anchor].is_slot:
        raise SortieError("reading", "Nothing is said of that name.")
    yield from ways or [Way(scope.key)]


def _rank(scope: Scope) -> Iterator[Way]:
    own = [one for one in scope.point.filters if one.side == "+" and not (scope.point.change and scope.is_of_time(one))]
    if not own:
        raise SortieError("reading", "The sentence does not say what is ranked.")
    rows = rows_of([test for one in own for test in scope.tests_of(one)])
    rest, term = scope.without(own), scope.scene.terms[own[0].term]
    if not scope.point.by and term.columns:
        by = next(
            at for at, one in enumerate(scope.scene.terms) if one.kind == "column" and one.columns == term.columns
        )
        rest = replace(rest, point=rest.point._replace(by=by))
    for way in _ranked(rest):
        place = call("RANK_LOW" if scope.point.low else "RANK", way.programme, within(way.programme, rows))
        is_among = scope.point.operation == "among"
        yield way._replace(programme=call("IS", place, call("LEQ", number(scope.point.place))) if is_among else place)


def _top(scope: Scope) -> Iterator[Way]:
    for way in _lists(scope):
        cells = call("BOTTOM" if scope.point.low else "TOP", way.programme, number(scope.point.place))
        if scope.point.operation == "topshare":
            yield way._replace(programme=call("SHARE", call("TOTAL", cells), call("TOTAL", way.programme)))
        else:
            yield way._replace(programme=call("AVG" if scope.point.how == "avg" else "TOTAL", cells))


def _sides(scope: Scope) -> Iterator[tuple[Node, Node, float]]:
    """A change with only one time given runs to the latest, or from the first."""
    point = scope.point
    sides = {own.side for own in point.filters}
    if point.operation in ("difference", "growth", "ratio", "more") and not point.other and scope.axes:
        if all(scope.is_of_time(own) for own in point.filters if own.side != "both"):
            ends = [Filter(term, side) for term, side in ((LATEST, "+"), (FIRST, "-")) if side not in sides]
            scope = replace(scope, point=point._replace(filters=(*point.filters, *ends)))
    # Only a whole or an average can go without a name of its own.
    needed = {"+"} if point.operation == "share" or point.how in ("avg", "median") else {"+", "-"}
    if not point.other and not needed <= {own.side for own in scope.point.filters}:
        raise SortieError("reading", "The sentence does not say what is compared.")
    first, second = (list(_figure(scope.of(side))) for side in "+-")
    for one in first:
        partners = [own for own in second if own.name == one.name] or [
            own for own in second if not (own.name and one.name)
        ]
        for other in partners:
            if one.programme != other.programme:
                yield one.programme, other.programme, one.weight * other.weight / sum(own.weight for own in partners)


def _share(scope: Scope) -> Iterator[Way]:
    point = scope.point
    is_sided = point.other or any(own.side == "+" for own in point.filters)
    if scope.known and scope.known.unit.is_percentage and not point.other:
        yield from (way._replace(weight=9 * way.weight) for way in _figure(scope.of("+")))
        if not is_sided:
            return
    if not is_sided and scope.scene.terms[point.measure].kind == "column":
        scope = replace(scope, point=point._replace(other=_whole_of(scope)))
    yield from (Way(call("SHARE", part, whole), weight) for part, whole, weight in _sides(scope))


def _whole_of(scope: Scope) -> int:
    """The column that the measure is a part of, or else the run of columns that it stands in."""
    own, known = scope.scene.terms[scope.measure].columns[0], profile(scope.scene.table).measures
    terms = list(enumerate(scope.scene.terms))
    totals = (at for at, term in terms if term.kind == "column" and term.columns[0] in known)
    totals = (at for at in totals if own in known[scope.scene.terms[at].columns[0]].parts)
    return next(totals, NOTHING) or next(
        (at for at, term in terms if term.kind == "run" and own in term.columns), NOTHING
    )


def _between(scope: Scope) -> Iterator[Way]:
    point = scope.point
    is_timed = any(scope.is_of_time(own) and own.side != "both" for own in point.filters)
    is_undirected = not is_timed and not DISTANCES.isdisjoint(token.text for token in scope.scene.tokens)
    for first, second, weight in _sides(scope):
        higher, lower = (second, first) if point.low else (first, second)
        gap = call("ABS", call("DIFF", first, second)) if is_undirected else call("DIFF", higher, lower)
        growth = call("GROWTH", second, first)
        programmes = {
            "sum": call("SUM", first, second),
            "difference": gap,
            "growth": call("MUL", growth, number(-1)) if point.low else growth,
            "ratio": call("DIV", first, second),
            "more": call("IS", first, call("LT" if point.low else "GT", second)),
            "same": call("IS", first, call("EQ", second)),
        }
        yield Way(programmes[point.operation], weight)
        # People write "rose 2%" of a rate for two points.
        if point.operation == "growth" and scope.known and scope.known.unit.name == "%":
            yield Way(gap, weight / 5)


def _same(scope: Scope) -> Iterator[Way]:
    if scope.measure in (NOTHING, ROWS) or scope.known:
        yield from _between(scope)
    else:
        first, second = (within(own.column(own.measure), own.rows) for own in map(scope.of, "+-"))
        yield Way(call("IS", first, call("EQ", second)))


def _steady(scope: Scope) -> Iterator[Way]:
    own = scope if scope.point.by else replace(scope, point=scope.point._replace(by=TIME))
    for way in _changes(own):
        yield way._replace(programme=call("ALL", way.programme, call("LT" if scope.point.low else "GT", number(0))))


def _how_many(scope: Scope) -> Iterator[Way]:
    point = scope.point
    is_sided = point.other or any(own.side == "-" for own in point.filters)
    if point.operation == "most" and scope.known and not is_sided and not any(map(scope.is_threshold, point.filters)):
        yield from (way._replace(programme=call("IS", way.programme, call("GT", number(50)))) for way in _share(scope))
        return
    if all(own.side == "both" for own in point.filters) and not is_sided and point.operation != "some":
        raise SortieError("reading", "The sentence does not say what is true of them.")
    whole = replace(scope, point=point._replace(other=NOTHING)).without(
        [own for own in point.filters if own.side != "both"]
    )
    wholes = {way.name: way.programme for way in _counts(whole)}
    if not len(scope.cells(within(whole.key, whole.rows)).rows):
        raise lacking("such rows")
    for way in _counts(scope if is_sided else scope.of("+")):
        all_of_them = wholes.get(way.name) or next(iter(wholes.values()))
        conditions = {"all": call("EQ", all_of_them), "most": call("GT", call("DIV", all_of_them, number(2)))}
        yield way._replace(programme=call("IS", way.programme, conditions.get(point.operation, call("GT", number(0)))))


def _correlation(scope: Scope) -> Iterator[Way]:
    condition = call("LT", number(-_LEAST_CORRELATION)) if scope.point.low else call("GT", number(_LEAST_CORRELATION))
    found = call("CORRELATION", scope.of("+").figures, scope.of("-").figures)
    yield Way(call("IS", found, condition))


_OPERATIONS: dict[str, Callable[[Scope], Iterator[Way]]] = {
    "figure": lambda scope: _figure(scope.of("+")),
    "count": _count,
    "best": _best,
    "name": _name,
    "share": _share,
    "same": _same,
    "steady": _steady,
    "correlation": _correlation,
    **dict.fromkeys(("which", "only"), _which),
    **dict.fromkeys(("rank", "among"), _rank),
    **dict.fromkeys(("top", "topshare"), _top),
    **dict.fromkeys(("sum", "difference", "growth", "ratio", "more"), _between),
    **dict.fromkeys(("all", "most", "some"), _how_many),
}
