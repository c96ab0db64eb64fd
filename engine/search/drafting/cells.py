"""Programmes that give a cell: look-ups, extremes and their owners, the commonest value, and free choices."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.language.syntax import Node, call, number
from engine.lexicon.words import match_key
from engine.profile.layout.roles import distinct_share, roles
from engine.search.space.fields import ENDS, Field, Floats, Mask, passes
from engine.search.space.question import Draft, Question
from engine.search.space.scopes import Scope
from engine.tables.values import fold
from engine.text.figures import spoken_duration, written_amount
from engine.text.forms import code_in, keys_in, time_units

CHOICE = 3.2
_DEAREST = 11
_SINGLING_OUT = ("high", "low", "only", "common")
_TIED = 1.0
_NAMES_COMPARED = 2000


class _Shown(NamedTuple):
    """A field that the slot may show, and its rows that hold the wanted words. None if any will do."""

    field: Field
    hits: Mask | None
    cost: float


def cell_drafts(question: Question) -> Iterator[Draft]:
    wanted = question.wanted is not None
    likeliest = sorted(_holders(question) if wanted else _guesses(question), key=lambda shown: shown.cost)
    for shown in likeliest[: passes(question.table, 4 if wanted else 3, cells=100_000)]:
        yield from _choices(question, shown)
        for scope in question.scopes if wanted else question.scopes[:6]:
            inside = scope.mask & shown.field.present
            hits = inside if shown.hits is None else inside & shown.hits
            if hits.any() and not scope.fixes(shown.field):
                yield from _look_ups(question, shown, scope, inside)
                if scope.size > 1 and (question.cues & {"high", "low"} or question.space.effort.tries_the_unsaid):
                    yield from _extremes(question, shown, scope, hits)


def _holders(question: Question) -> Iterator[_Shown]:
    words = question.wanted or ""
    names = [name for name in re.split(r", | and ", words) if name.strip()]
    is_time = spoken_duration(words) is not None and any(time_units(question.table))
    for field in question.space.fields:
        column = field.column
        if is_time and not time_units(question.table)[field.position] and column.code_of(fold(words)) is None:
            continue
        codes = [code_in(column, words)]
        if (keys := keys_in(question.table, field.position, words)) and not field.is_inside_text:
            codes = [code for code in (*codes, *map(column.code_of, keys)) if code is not None] or [None]
        if codes == [None] and len(column.words) <= _NAMES_COMPARED // len(question.space.columns):
            key = match_key(words)
            codes = [
                column.code_of(word) for word in column.words if key and key[0][:3] in word and match_key(word) == key
            ]
        if not set(codes) - {None} and len(names) > 1:
            codes = [code_in(column, name) for name in names[:50]]
        if codes and None not in codes:
            # A name tells its column. A small number could be in any.
            amount = None if keys and not words.isalpha() and column.type != "number" else written_amount(words)
            amount = keys[0] if amount and keys else amount
            weight = 0.1 if amount is None else 0.3 if abs(amount) > 100 else 0.7
            beside = question.beside_slot(field.position)
            cost = weight * field.cost - 0.6 * beside
            cost += (weight > 0.5) * (0.5 + (beside < 1) * question.reads_as_count)
            yield _Shown(field, np.isin(column.codes, np.array(codes)), cost + 0.5 * field.is_inside_text)


def _guesses(question: Question) -> Iterator[_Shown]:
    at = question.at
    # "The home team was [ENT1]" and "the [ENT1] team", but not "[ENT1] teams", which counts them.
    counts = question.reads_as_count and "count" not in question.cues
    named = [
        m
        for m in question.sentence.links.mentions
        if m.kind == "header" and (at - 2 <= m.end <= at or m.start == at + 1)
    ]
    for field in question.space.columns:
        cost = 0.8 + 0.5 * field.cost - 0.5 * question.beside_slot(field.position)
        cost -= 0.6 * any(field.position in m.columns and not (counts and m.start > at) for m in named)
        if field is question.space.subject:
            cost = min(cost, 0.0 if at < 2 else 0.6)
        cost += 2 * (question.reads_as_amount and field.column.type != "number")
        if roles(question.table)[field.position] == "time" and question.word_before in ("on", "in"):
            cost = min(cost, 0.0)
        yield _Shown(field, None, cost)


def _choices(question: Question, shown: _Shown) -> Iterator[Draft]:
    field = shown.field
    row = int(field.column.rows[0] if shown.hits is None else shown.hits.argmax())
    if not field.is_inside_text:
        place = number(int(np.searchsorted(field.column.rows, row)) + 1)
        cost = CHOICE + shown.cost + (roles(question.table)[field.position] == "measure")
        # In "Ash is the only one with 40" the name follows from the figure.
        cost += 1.5 * ("only" in question.cues and len(field.column.first_rows) == len(field.column.rows))
        # In "Ash had 40" the name is chosen and the figure follows from it.
        is_plain = len(question.sentence.slots) > 1 and question.cues.isdisjoint(_SINGLING_OUT)
        yield Draft(cost - 1.8 * (is_plain and field is question.space.subject), [call("SELECT", field.node, place)])
    space = question.space
    others = dict.fromkeys([space.subject, *space.columns[: passes(space.table, 12, cells=200_000)]])
    for other in (
        others if shown.hits is not None and (space.effort.tries_the_unsaid or "only" in question.cues) else ()
    ):
        if other.position != field.position and other.present[row] and (scope := space.unspoken(other, row)).size == 1:
            # "The only player to have a tie" is the one whose ties are 1.
            is_odd_one_out = "only" in question.cues and distinct_share(other.column) <= 0.7
            if is_odd_one_out or other is question.space.subject:
                yield Draft(
                    shown.cost + scope.cost + (0.5 * other.cost - 1.5 if is_odd_one_out else 2), [scope.of(field)]
                )


def _look_ups(question: Question, shown: _Shown, scope: Scope, inside: Mask) -> Iterator[Draft]:
    column, cost = shown.field.column, shown.cost + scope.cost
    counts = np.bincount(column.codes[inside])
    size, best = int(counts.sum()), int(counts.argmax())
    if counts[best] == size if shown.hits is None else not (inside & ~shown.hits).any():
        repeats = bool(scope.tests_on(shown.field))
        only = "only" in question.cues and size == 1
        # "Ash had the most, with 40" says more than that Ash is the one with 40.
        by_amount = any(test.field.column.type != "text" for test in scope.tests)
        cost += by_amount * (0.3 + 0.9 * bool(question.sentence.superlatives))
        yield Draft(2.2 + cost + 1.5 * repeats - 0.7 * only + 0.5 * (not scope.tests), [scope.of(shown.field)])
        return
    if shown.hits is not None and scope.cost < 0 and not scope.tests_on(shown.field):
        yield Draft(CHOICE + cost + 1.2, [_one_of(scope.of(shown.field), inside, shown.hits)])
    if counts[best] > 1 and (shown.hits is None or shown.hits[(column.codes == best).argmax()]):
        yield Draft(2.8 + cost + question.cue_cost("common", 2), [call("MODE", scope.of(shown.field))])


def _one_of(cells: Node, rows: Mask, hits: Mask) -> Node:
    """A free choice of the first hit among these cells."""
    return call("SELECT", cells, number(int(hits[rows].argmax()) + 1))


def _ahead(amounts: Floats, own: Floats, sign: int) -> list[int]:
    """For each field, how many amounts lie beyond its own."""
    counts: list[int] = (amounts * sign > (own * sign)[:, None]).sum(1).tolist()
    return counts


def _extremes(question: Question, shown: _Shown, scope: Scope, hits: Mask) -> Iterator[Draft]:
    inside, wanted = question.space.amounts[:, scope.mask], question.space.amounts[:, hits]
    # A scope that the sentence hardly speaks of has to make a difference.
    must_matter = scope.cost > 1 or scope.is_by_sign
    for name, cue, sign in ENDS:
        own = (np.fmax if sign > 0 else np.fmin).reduce(wanted, axis=1)
        aheads = _ahead(inside, own, sign)
        unscoped = _ahead(question.space.amounts, own, sign) if must_matter else [-1] * len(aheads)
        for at, (field, ahead) in enumerate(zip(question.space.ordered, aheads, strict=True)):
            base = 1.8 + scope.cost + 0.3 * len(scope.tests) + question.end_costs[cue][at]
            if np.isnan(own[at]) or ahead == unscoped[at] or scope.fixes(field) or base + field.cost > _DEAREST:
                continue
            for cost, place in question.places_for(None if shown.hits is None else ahead):
                prefix, total = "NTH_" * bool(place), base + cost + shown.cost
                if field is shown.field:
                    yield Draft(total + 0.7 * field.cost, [call(prefix + name, scope.of(field), *place)])
                else:
                    rows = call(f"{prefix}ARG{name}", scope.of(field), *place)
                    owners, total = call("SELECT", shown.field.node, rows), total + field.cost + 0.2
                    has_many = (
                        distinct_share(shown.field.column) < 1 if shown.hits is None else np.count_nonzero(hits) > 1
                    )
                    if has_many and not field.is_inside_text:
                        total += question.level_cost(shown.field.position, field.position)
                    tied = scope.mask & shown.field.present & (question.space.amounts[at] == own[at])
                    if shown.hits is None or not (tied & ~hits).any():
                        yield Draft(total, [owners])
                    else:
                        yield Draft(total + _TIED, [_one_of(owners, tied, hits)])
