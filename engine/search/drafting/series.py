"""Figures over time, whether the periods stand in rows or in the headers: levels, changes, growth and streaks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.language.operators.series import longest_run
from engine.language.syntax import Call, ColumnRef, Constant, Node, call, number
from engine.lexicon.words import singular
from engine.profile.layout.spreads import Spread
from engine.profile.layout.timeline import Axis
from engine.profile.profile import profile
from engine.search.drafting.quantities import Reckoning
from engine.search.drafting.rankings import Groups, Ranking, measures_of, name_key, names_in, subjects_of
from engine.search.space.fields import Field, Floats, passes
from engine.search.space.question import Question
from engine.search.space.scopes import Scope
from engine.tables.column import joint_codes
from engine.tables.derived.periods import read_period

_MOST_PERIODS = 400
_ZERO = number(0)
# A cost, and the earlier period and the later.
_Span = tuple[float, int, int]


class Series(NamedTuple):
    """One figure for each period, earliest first."""

    levels: Ranking
    # The programme for one period's figure.
    at: Callable[[int], Node]
    # The periods that the sentence names.
    named: Sequence[int]
    # The list of periods, with one cell each.
    periods: Node
    # Whether a level is more than a row's own cell, which the rest of the search finds.
    is_computed: bool

    @property
    def changes(self) -> Ranking:
        levels = self.levels
        return levels._replace(
            node=call("CHANGES", levels.node, levels.keys),
            amounts=np.diff(levels.amounts),
            name=lambda at: levels.name(at + 1),
            cost=levels.cost - 0.5,
            is_of_changes=True,
        )

    def earlier(self, first: int, last: int) -> Node:
        """The first period's figure. Where the sentence names only the next period, that may be a slot."""
        if not list(self.named) == [last] == [first + 1]:
            return self.at(first)
        keys, period = self.levels.keys, _literal(self.levels.name(last))
        return call("SELECT", call("PREVIOUS", self.levels.node, keys), call("ARGWHERE", keys, call("EQ", period)))


def series_of(question: Question) -> list[Series]:
    known = profile(question.table)
    found = [series for spread in known.spreads if spread.is_dated for series in _across(question, spread)]
    for cost, axis in _axes(question):
        for scope in subjects_of(question, *known.time.positions):
            for field in measures_of(question, 3):
                found += _along(question, axis, scope, field, cost + scope.cost + field.cost)
    return [series for series in found if len(series.levels.amounts) > 1]


def _literal(name: str) -> Constant:
    return Constant(Decimal(name) if name.isdecimal() else name)


def _named(question: Question, names: Sequence[str]) -> list[int]:
    links = question.sentence.links
    said = {name_key(operand.value.text) for operand in question.operands}
    said.update(name_key(links.words(mention)) for mention in links.mentions if mention.kind == "header")
    return [at for at, name in enumerate(names) if name_key(name) in said]


def _axes(question: Question) -> Iterator[tuple[float, Axis]]:
    """The steps that the sentence speaks of, or else the coarsest."""
    axes = [axis for axis in profile(question.table).time.axes if len(axis.column.amounts) <= _MOST_PERIODS]
    words = set(map(singular, question.sentence.words))
    for axis in axes:
        names = [axis.column.texts[row] for row in axis.column.first_rows.tolist()]
        is_wanted = question.wanted is not None and name_key(question.wanted) in map(name_key, names)
        if is_wanted or words & {axis.step, f"{axis.step}ly"} or _named(question, names):
            yield -0.3, axis
        elif axis is axes[-1] and question.cues & {"change", "streak"}:
            yield 0.3, axis


def _along(question: Question, axis: Axis, scope: Scope, field: Field, cost: float) -> Iterator[Series]:
    codes = np.where(axis.column.codes < len(axis.column.amounts), axis.column.codes, -1).astype(np.intp)
    groups = Groups.of(field.amounts, codes, scope.mask)
    if len(groups.rows) < 2:
        return
    names = [axis.column.texts[row] for row in groups.rows.tolist()]
    periods = call("SELECT", axis.programme, scope.rows) if scope.rows else axis.programme
    is_grouped, named = groups.sizes.max() > 1, _named(question, names)

    def at(way: str, period: int) -> Node:
        cells = call("SELECT", field.node, call("ARGWHERE", periods, call("EQ", _literal(names[period]))))
        return call(way, cells) if is_grouped else cells

    for way, amounts in groups.ways()[: 1 + int(is_grouped)]:
        node = call(f"{way}_BY", scope.of(field), axis.programme) if is_grouped else scope.of(field)
        total = cost + (
            question.combining_cost(way, field, scope.mask & (codes == codes[groups.rows[0]])) if is_grouped else 0
        )
        levels = Ranking(
            total, node, amounts, axis.programme, names.__getitem__, field.position, field.column.type, way == "AVG"
        )
        is_computed = bool(is_grouped) or isinstance(axis.programme, Call)
        yield Series(levels, partial(at, way), named, call("UNIQUE", periods) if is_grouped else periods, is_computed)


def _dated_columns(question: Question, spread: Spread) -> list[tuple[Field, str]]:
    """Those that have figures, each with its period, earliest first."""
    fields = [field for field in question.space.columns if field.position in spread.positions]
    dated = [(field, spread.parts[spread.positions.index(field.position)]) for field in fields]
    is_short = question.table.row_count * len(dated) <= 200_000
    return sorted(dated, key=lambda pair: read_period(pair[1]) or ()) if is_short else []


def _across(question: Question, spread: Spread) -> Iterator[Series]:
    ends = [ColumnRef(question.table.columns[spread.positions[at]].name) for at in (0, -1)]
    keys, stack, dated = call("HEADERS", *ends), call("ACROSS", *ends), _dated_columns(question, spread)
    for scope in subjects_of(question, *spread.positions):
        cells = [(field, name, field.amounts[scope.mask]) for field, name in dated]
        held = [each for each in cells if not np.isnan(each[2]).all()]
        names, scoped = [name for _, name, _ in held], call("SELECT", stack, scope.rows) if scope.rows else stack
        for way in ("TOTAL", "AVG")[: 1 + (scope.size > 1)] if held else ():
            amounts = np.array([(np.nansum if way == "TOTAL" else np.nanmean)(own) for _, _, own in held])
            cost = scope.cost + (question.combining_cost(way, held[0][0], scope.mask) if scope.size > 1 else 0)
            node = call(f"{way}_BY", scoped, keys) if scope.size > 1 else scoped
            field = min((each[0] for each in held), key=lambda field: field.cost)
            levels = Ranking(
                cost, node, amounts, keys, names.__getitem__, field.position, field.column.type, way == "AVG"
            )
            nodes = [call(way, scope.of(own)) if scope.size > 1 else scope.of(own) for own, _, _ in held]
            periods = call("UNIQUE", call("SELECT", keys, scope.rows) if scope.rows else keys)
            yield Series(levels, nodes.__getitem__, _named(question, names), periods, True)


def _spans(question: Question, named: Sequence[int], last: int) -> list[_Span]:
    if len(named) > 1:
        return [(-1.0, first, second) for first, second in combinations(named[:4], 2)]
    if not named:
        return [(0.3, 0, last), (1.0, last - 1, last)]
    since = "since" in question.sentence.words
    spans = [(-0.5 + 1.5 * since, named[0] - 1, named[0]), (1.0 - 1.5 * since, named[0], last), (1.0, 0, named[0])]
    return [span for span in spans if 0 <= span[1] < span[2]]


def over_time(question: Question, series: Series) -> Iterator[Reckoning]:
    levels, is_change = series.levels, "change" in question.cues
    for at in series.named if series.is_computed else ():
        cost, amount = levels.cost + 1.2 + is_change, float(levels.amounts[at])
        yield Reckoning(cost, levels.type, amount, partial(series.at, at), levels.is_fraction)
    if is_change:
        for span in _spans(question, series.named, len(levels.amounts) - 1):
            yield from _between(question, series, *span)
        yield from _runs(question, series)


def _between(question: Question, series: Series, doubt: float, first: int, last: int) -> Iterator[Reckoning]:
    """The two levels of "from … to …", and the change in their own units, in per cent and as a ratio."""
    levels, word = series.levels, question.word_before
    before, after = float(levels.amounts[first]), float(levels.amounts[last])
    start, end, falls = series.earlier(first, last), series.at(last), after < before

    def found(cost: float, amount: float, tree: Node, is_ratio: bool = False) -> Reckoning:
        cell_type = "number" if is_ratio else levels.type
        return Reckoning(levels.cost + doubt + cost, cell_type, amount, lambda: tree, is_ratio or levels.is_fraction)

    yield found(1.0 if word == "from" else 3.0, before, start)
    yield found(1.0 if word == "to" else 3.0, after, end)
    cost = 1.8 + 1.5 * (falls != ("negative" in question.cues)) + 1.5 * (word in ("from", "to"))
    in_per_cent = question.is_percentage and "points" not in question.sentence.around(0, question.at, 0, 4)
    # A fall is more often written without its sign.
    yield found(cost + 2 * in_per_cent + 0.5 * falls, after - before, call("DIFF", end, start))
    if falls:
        yield found(cost + 2 * in_per_cent, before - after, call("DIFF", start, end))
    if before > 0:
        growth, cost = 100 * (after - before) / before, cost + (-0.3 if in_per_cent else 2)
        yield found(cost + 0.5 * falls, growth, call("GROWTH", start, end), is_ratio=True)
        if falls:
            yield found(cost, -growth, call("ABS", call("GROWTH", start, end)), is_ratio=True)
        yield found(2.6 + question.cue_cost("ratio"), after / before, call("DIV", end, start), is_ratio=True)


def _runs(question: Question, series: Series) -> Iterator[Reckoning]:
    """How many periods rose or fell, in a row or in all."""
    steps = series.changes
    for name, passed in (("GT", steps.amounts > 0), ("LT", steps.amounts < 0)):
        cost, test = series.levels.cost + 1.5 * ((name == "LT") != ("negative" in question.cues)), call(name, _ZERO)
        run = partial(call, "STREAK", steps.node, series.periods, test)
        yield Reckoning(cost + 1.5 + question.cue_cost("streak"), "number", longest_run(passed.tolist()), run)
        counted = partial(call, "COUNT", call("FILTER", steps.node, test))
        yield Reckoning(cost + 3 - question.reads_as_count, "number", int(passed.sum()), counted)


def streaks(question: Question) -> Iterator[Reckoning]:
    """Of rows that pass one of the sentence's tests: "won 4 games in a row"."""
    tested = [scope for scope in question.scopes if len(scope.tests) == 1][: passes(question.table, 8, cells=200_000)]
    for axis in profile(question.table).time.axes[:1] if "streak" in question.cues else ():
        rows = axis.column.rows[np.argsort(axis.column.codes[axis.column.rows], kind="stable")]
        for scope in tested:
            build = partial(call, "STREAK", scope.tests[0].field.node, axis.programme, scope.tests[0].condition)
            yield Reckoning(0.8 + scope.cost, "number", longest_run(scope.mask[rows].tolist()), build)


def changes_by_key(question: Question) -> Iterator[Ranking]:
    """Which thing rose or fell the most, in its own units or in per cent."""
    known = profile(question.table)
    relative = -0.5 if question.cues & {"share", "pace"} else 0.5
    for spread in (spread for spread in known.spreads if spread.is_dated):
        dated = _dated_columns(question, spread)
        fields, names = [field for field, _ in dated], [name for _, name in dated]
        subject = question.space.subject
        for doubt, first, last in _spans(question, _named(question, names), len(fields) - 1)[:1] if fields[1:] else ():
            before, after = fields[first], fields[last]
            for cost, operator, amounts in (
                (0.0, "DIFF_EACH", after.amounts - before.amounts),
                (relative, "DIV_EACH", after.amounts / before.amounts),
            ):
                rows = np.flatnonzero(np.isfinite(amounts))
                node, named = call(operator, after.node, before.node), names_in(subject.column, rows)
                yield Ranking(
                    doubt + cost - 0.5, node, amounts[rows], subject.node, named, after.position, is_of_changes=True
                )
    keys = [field for field in question.space.columns if field.position in known.dimensions][:3]
    for cost, axis in _axes(question):
        for key in keys:
            for field in measures_of(question, 2):
                yield from _changes_by(question, axis, key, field, cost + field.cost - 0.5, relative)


def _changes_by(
    question: Question, axis: Axis, key: Field, field: Field, cost: float, relative: float
) -> Iterator[Ranking]:
    times = axis.column
    groups = Groups.of(field.amounts, joint_codes([key.column, times]), times.codes < len(times.amounts))
    periods, firsts = np.unique(times.codes[groups.rows], return_index=True)
    if len(periods) < 2:
        return
    names = [times.texts[row] for row in groups.rows[firsts].tolist()]
    doubt, first, last = min(_spans(question, _named(question, names), len(periods) - 1))
    way = min(("TOTAL", "AVG"), key=lambda way: question.combining_cost(way, field, times.codes == periods[0]))
    amounts: Floats = dict(groups.ways())[way]
    before, after = (np.flatnonzero(times.codes[groups.rows] == periods[at]) for at in (first, last))
    keys = key.column.codes[groups.rows]
    _, early, late = np.intersect1d(keys[before], keys[after], return_indices=True)
    start, end, rows = amounts[before[early]], amounts[after[late]], groups.rows[after[late]]
    pairs = call("PAIRS", key.node, axis.programme)
    cells = call(f"{way}_BY", field.node, pairs) if groups.sizes.max() > 1 else field.node
    within = axis.programme
    for name, at in (("GEQ", first), ("LEQ", last)):
        if 0 < at < len(periods) - 1:
            within = call("FILTER", within, call(name, _literal(names[at])))
    rates = np.where(start > 0, 100 * (end - start) / start, np.nan)
    for dear, operator, steps in ((0.0, "CHANGE_BY", end - start), (relative, "GROWTH_BY", rates)):
        kept = np.isfinite(steps)
        named, node = names_in(key.column, rows[kept]), call(operator, cells, key.node, within)
        ranking = Ranking(cost + doubt + dear, node, steps[kept], key.node, named, field.position)
        yield ranking._replace(is_fraction=steps is rates, is_of_changes=True)
