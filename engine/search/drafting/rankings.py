"""Computed lists whose ends a sentence speaks of: groups' totals, means and sizes, and arithmetic between columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache, partial
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from engine.language.syntax import Node, call, number
from engine.lexicon.words import match_key
from engine.profile.profile import profile
from engine.search.drafting.quantities import Reckoning
from engine.search.space.fields import ENDS, Field, Floats, Mask, passes
from engine.search.space.question import Draft, Question
from engine.search.space.scopes import Scope
from engine.tables.column import Column, RowIndices, joint_codes
from engine.tables.values import CellType
from engine.text.figures import date_parts, spoken_period

_FURTHEST_PLACE = 10
# Groups are few, so each is at some end or place. One that the sentence does not give costs this much more.
_BY_CHANCE = 2.0
# Each with its cue, and whether the order of its columns matters.
_ROW_BY_ROW = (
    ("DIV_EACH", "ratio", np.divide, True),
    ("DIFF_EACH", "difference", np.subtract, True),
    ("SUM_EACH", "total", np.add, False),
    ("MUL_EACH", "total", np.multiply, False),
)


class Ranking(NamedTuple):
    cost: float
    node: Node
    amounts: Floats
    # The list that names its entries, and an entry's name.
    keys: Node
    name: Callable[[int], str]
    # The column that it is computed from.
    position: int
    type: CellType = "number"
    is_fraction: bool = False
    # The biggest fall is the lowest change.
    is_of_changes: bool = False


class Groups(NamedTuple):
    """In the order of the key's values: each group's first row, its size, and its total."""

    rows: RowIndices
    sizes: RowIndices
    totals: Floats

    @classmethod
    def of(cls, amounts: Floats, codes: RowIndices, within: Mask) -> Groups:
        rows = np.flatnonzero(within & (codes >= 0) & ~np.isnan(amounts))
        _, firsts, groups, sizes = np.unique(codes[rows], True, True, True)
        return cls(rows[firsts], sizes, np.bincount(groups, amounts[rows]).astype(np.float64))

    def ways(self) -> tuple[tuple[str, Floats], ...]:
        return ("TOTAL", self.totals), ("AVG", self.totals / self.sizes)


def names_in(column: Column, rows: RowIndices) -> Callable[[int], str]:
    return lambda at: column.texts[int(rows[at])]


@lru_cache(maxsize=5_000)
def name_key(words: str) -> Hashable:
    """The same for "Mar 2020" and "March 2020"."""
    return spoken_period(words) or date_parts(words) or match_key(words)


def measures_of(question: Question, most: int) -> list[Field]:
    """The likeliest columns of figures."""
    time = profile(question.table).time.positions
    fields = [field for field in question.space.ordered if field.column.type != "date" and field.position not in time]
    return fields[: passes(question.table, most, cells=200_000)]


def subjects_of(question: Question, *untested: int) -> list[Scope]:
    """All rows, and the likeliest named sets of rows that leave these columns free."""
    named = (scope for scope in question.scopes if scope.tests and scope.cost < 0.5 and scope.size)
    free = [scope for scope in named if all(test.field.position not in untested for test in scope.tests)]
    return [question.space.whole, *free[: passes(question.table, 3, cells=200_000)]]


def rankings(question: Question) -> Iterator[Ranking]:
    if question.cues & {"high", "low", "rank"}:
        yield from _groups(question)
        yield from _pairs(question)
    if question.cues & {"high", "low", "total", "average"}:
        yield from _row_by_row(question)


def _keys(question: Question) -> list[Field]:
    """Those that hold the wanted words, or a name of the sentence, come first."""
    said = {at for mention in question.sentence.links.mentions for at in mention.columns}
    held = {value.column.name for value in question.sentence.values.values() if value.column}
    wanted = (question.wanted or "").lower()
    keys = [field for field in question.space.columns if 1 < len(field.column.first_rows) < len(field.column.rows)]
    keys = [key for key in keys if key.column.type == "text" or key.position not in profile(question.table).prominence]
    keys.sort(key=lambda key: not (key.position in said or key.column.name in held or wanted in key.column.words[:500]))
    return keys[: passes(question.table, 4 if question.space.effort.tries_the_unsaid else 2, cells=200_000)]


def _groups(question: Question) -> Iterator[Ranking]:
    for key in _keys(question):
        codes = key.column.codes.astype(np.intp)
        for scope in subjects_of(question, key.position):
            base = (0.1 if question.wanted else 0.4) * key.cost + scope.cost + 0.3 * len(scope.tests)
            counted = Groups.of(np.ones(len(codes)), codes, scope.mask)
            if not 1 < len(counted.rows) < counted.sizes.sum():
                continue
            node, cost = call("COUNT_BY", scope.of(key)), base + 1.6 + 2 * question.sentence.grounds.has_any
            yield Ranking(cost, node, counted.totals, key.node, names_in(key.column, counted.rows), key.position)
            for field in (field for field in measures_of(question, 4) if field.position != key.position):
                groups = Groups.of(field.amounts, codes, scope.mask)
                for way, amounts in groups.ways():
                    cost = base + field.cost + question.combining_cost(way, field, scope.mask)
                    node, names = call(f"{way}_BY", scope.of(field), key.node), names_in(key.column, groups.rows)
                    yield Ranking(cost, node, amounts, key.node, names, field.position, field.column.type, way == "AVG")


def _pairs(question: Question) -> Iterator[Ranking]:
    """Groups by two keys, both of which the sentence names."""
    named = [key for key in _keys(question) if key.cost < 1]
    for first, second in combinations(named[:3], 2):
        codes, keys = joint_codes([first.column, second.column]), call("PAIRS", first.node, second.node)
        for field in measures_of(question, 2):
            groups = Groups.of(field.amounts, codes, question.space.whole.mask)
            for way, amounts in groups.ways() if len(groups.rows) < groups.sizes.sum() else ():
                cost = 0.3 + field.cost + question.combining_cost(way, field, question.space.whole.mask)
                node = call(f"{way}_BY", field.node, keys)
                for key in (first, second):
                    names = names_in(key.column, groups.rows)
                    yield Ranking(cost, node, amounts, key.node, names, field.position, field.column.type, way == "AVG")


def _row_by_row(question: Question) -> Iterator[Ranking]:
    named = [
        field
        for field in measures_of(question, 3)
        if field.cost < 0.8 and not field.is_inside_text and field.column.type == "number"
    ]
    subject = question.space.subject
    for a, b in permutations(named, 2):
        for operator, cue, compute, is_ordered in _ROW_BY_ROW:
            if cue in question.cues and (is_ordered or a.position < b.position):
                amounts = compute(a.amounts, b.amounts)
                rows = np.flatnonzero(np.isfinite(amounts))
                names = names_in(subject.column, rows)
                cost = a.cost + b.cost - 0.9 + (operator == "MUL_EACH")
                node = call(operator, a.node, b.node)
                yield Ranking(cost, node, amounts[rows], subject.node, names, a.position, "number", cue == "ratio")


def _end_cost(question: Question, ranking: Ranking, cue: str) -> float:
    if ranking.is_of_changes:
        is_highest = ("high" in question.sentence.links.cues) != ("negative" in question.cues)
        return -1.0 if is_highest == (cue == "high") else 1.5 + _BY_CHANCE
    is_opposed = cue not in question.cues and bool(question.cues & {"high", "low"})
    return question.end_cost(cue, ranking.position) + _BY_CHANCE * is_opposed


def owners(question: Question, ranking: Ranking) -> Iterator[Draft]:
    """The name at either end, or at a place that the sentence gives."""
    for name, cue, sign in ENDS if len(ranking.amounts) > 1 else ():
        base, signed = 2.0 + ranking.cost + _end_cost(question, ranking, cue), sign * ranking.amounts
        aheads: list[int | None] = [None]
        if question.wanted is not None:
            leaders = np.argsort(-signed, kind="stable")[:_FURTHEST_PLACE].tolist()
            own = [at for at in leaders if name_key(ranking.name(at)) == name_key(question.wanted)]
            aheads = [int((signed > signed[at]).sum()) for at in own[:1]]
        else:
            base += 0 if question.is_subject else 2.2 if question.word_before in ("is", "was", "of", "at") else 0.6
            base += 3 * question.reads_as_amount
        for cost, place in (found for ahead in aheads for found in question.places_for(ahead)):
            rows = call(f"{'NTH_' * bool(place)}ARG{name}", ranking.node, *place)
            yield Draft(base + cost + _BY_CHANCE * (bool(place) and cost > 0), [call("SELECT", ranking.keys, rows)])


def reckonings(question: Question, ranking: Ranking) -> Iterator[Reckoning]:
    """Either end, its lead, the total of the leading few, and a named entry's place."""
    node, amounts = ranking.node, ranking.amounts

    def found(cost: float, amount: float, operator: str, *arguments: Node, is_plain: bool = False) -> Reckoning:
        build, is_fraction = partial(call, operator, *arguments), ranking.is_fraction or is_plain
        return Reckoning(ranking.cost + cost, "number" if is_plain else ranking.type, float(amount), build, is_fraction)

    if len(amounts) < 2:
        return
    is_each = "_EACH" in str(node)[:9]
    if is_each or "average" in question.cues:
        yield found(3.4 + question.cue_cost("average"), amounts.mean(), "AVG", node)._replace(is_fraction=True)
    if is_each:
        yield found(3.4 + question.cue_cost("total"), amounts.sum(), "TOTAL", node)
    for name, cue, sign in ENDS:
        ranked, cost = sign * np.sort(sign * amounts)[::-1], 3.4 + _end_cost(question, ranking, cue)
        yield found(cost, ranked[0], name, node)
        if ranked[0] < 0 and "negative" in question.cues:
            yield found(cost - 0.2, -ranked[0], "ABS", call(name, node))
        ends = (call(name, node), call(f"NTH_{name}", node, number(2)))[::sign]
        yield found(cost + 1 + question.cue_cost("difference"), abs(ranked[0] - ranked[1]), "DIFF", *ends)
        for operand in question.operands:
            count = operand.value.amount if operand.value.type == "number" else 0
            is_a_few = question.sentence.end_beside(operand) == name and 1 < count < len(ranked)
            if is_a_few and not ranking.is_fraction and not count % 1:
                few, total = call("TOP" if sign > 0 else "BOTTOM", node, operand.node), ranked[: int(count)].sum()
                yield found(cost - 1.5, total, "TOTAL", few)
                share, parts = 100 * total / amounts.sum(), (call("TOTAL", few), call("TOTAL", node))
                yield found(cost - 0.8 + question.cue_cost("share"), share, "SHARE", *parts, is_plain=True)
    if question.asks_a_place:
        yield from _places(question, ranking)


def _places(question: Question, ranking: Ranking) -> Iterator[Reckoning]:
    said = {name_key(operand.value.text): operand for operand in question.operands}
    for at in range(min(len(ranking.amounts), 200)):
        if operand := said.get(name_key(ranking.name(at))):
            own = call("SELECT", ranking.node, call("ARGWHERE", ranking.keys, call("EQ", operand.node)))
            for operator, (_, cue, sign) in zip(("RANK", "RANK_LOW"), ENDS, strict=True):
                place = 1 + int((sign * ranking.amounts > sign * ranking.amounts[at]).sum())
                cost = 1.8 + ranking.cost + question.cue_cost(cue, 1) + 0.2 * (sign < 0)
                yield Reckoning(cost, "number", place, partial(call, operator, ranking.node, own))


def correlations(question: Question) -> Iterator[Reckoning]:
    for a, b in combinations(measures_of(question, 4), 2) if "correlation" in question.cues else ():
        both = ~np.isnan(a.amounts + b.amounts)
        if both.sum() > 2:
            r = float(np.corrcoef(a.amounts[both], b.amounts[both])[0, 1])
            yield Reckoning(0.5 + a.cost + b.cost, "number", r, partial(call, "CORRELATION", a.node, b.node), True)
