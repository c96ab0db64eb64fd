"""Which figures show a sentence, against which keys, and which of them it is about."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import numpy as np

from engine.charts.chart import Chart
from engine.charts.figures import Figures, Key, Mask, Run, averaged, fitted, mask_of, rows_name
from engine.charts.shapes import MOST_BARS, View, drawn, scatter
from engine.charts.steps import Filter, Use, Verb, filters, uses, wrongly_named
from engine.descriptions.description import Description
from engine.errors import SortieError
from engine.factcheck.proof import Check
from engine.language.execution.executor import Outcome
from engine.language.kinds import Cells, Rows
from engine.language.operators.groups import average_by, count_by, pairs, total_by
from engine.language.syntax import Call, ColumnRef
from engine.profile.naming.title import Unit
from engine.profile.profile import is_key, profile

# A sentence that ranks or tests figures is about that, whatever else it reads or counts on the way.
_ORDER: dict[Verb, int] = {"ranks": 0, "tests": 1, "counts": 3, "places": 4}
_OTHERS = 2


def chart_of(sentence: Description | Check) -> Chart | None:
    """None where no chart would show it. A description's is that of its claim, or failing that, of its slots."""
    if isinstance(sentence, Check):
        return _chart({"": sentence.outcome}) if sentence.outcome else None
    if sentence.proof is None:
        return None
    return chart_of(sentence.proof) or _chart({slot.name: slot.outcome for slot in sentence.slots if slot.outcome})


def _chart(outcomes: Mapping[str, Outcome]) -> Chart | None:
    run = Run(outcomes)
    found = uses(run)
    if chart := _related(run, found):
        return chart
    for figures in dict.fromkeys(use.figures for use in sorted(found, key=lambda use: _ORDER.get(use.verb, _OTHERS))):
        with suppress(SortieError):  # no row is left to draw
            if (view := _view(run, figures, found)) and (chart := drawn(view)):
                return chart
    return None


def _related(run: Run, found: Sequence[Use]) -> Chart | None:
    for step in (step for step in run.steps if step.node.operator == "CORRELATION"):
        first, second = map(run.figures, step.node.arguments)
        if first and second and first.length == second.length:
            rows = reduce(np.intersect1d, (run.cells(node).rows for node in step.node.arguments))
            scope = [own for node in step.node.arguments for own in filters(run, node)]
            marked = _marked(run, [use for use in found if use.figures in (first, second)], [], first.length)
            keys = [key.stretched(first.length) for key in first.grain]
            return scatter(first, View(second, rows, keys, marked, scope=_words(run, second, scope)))
    return None


def _view(run: Run, figures: Figures | None, found: Sequence[Use]) -> View | None:
    own = [use for use in found if use.figures is figures]
    if figures is None:
        own = [use for use in own if use.key] or own
    scope, free = _split(own)
    counted = [use.key for use in own if use.key]
    axes = _distinct([*counted, *(part.key for part in free if part.key)])
    lengths = [len(part.kept) for part in (*scope, *free)] + [len(key.column.codes) for key in axes]
    length = figures.length if figures else max(lengths, default=run.table.row_count)
    within = _all(run, scope, length)
    summing = {use.verb for use in own} - {"reads"}
    if figures and summing == {"totals"} and not free and not figures.made_by:
        axes = _parts_of_a_total(run, figures)
    axes = [key.stretched(length) for key in axes if len(key.column.codes) <= length]
    marked, words = _marked(run, own, scope, length), _words(run, figures, scope)
    levels = list(dict.fromkeys(use.level for use in own if use.level))
    if axes and summing in ({"totals"}, {"averages"}, {"counts"}) and all(part.key for part in free):
        figures = _grouped(run, figures, summing.pop(), axes, within)
        rows, keys = figures.cells.rows, axes
        levels = [use.level for use in own if use.level and len(use.filters) == len(scope)]
    elif figures:
        rows = figures.cells.rows[within[figures.cells.rows]]
        keys = _naming(run, figures, axes, mask_of(rows, length))
    else:
        return None
    stated = np.zeros(length, np.bool_)
    if len(keys) == 1:
        # The subject may have been named on the way to other figures.
        marked |= _naming_rows(run, [part for use in found for part in use.filters], keys[0], length)
        stated = _naming_rows(run, wrongly_named(run), keys[0], length)
    is_range = {use.looks_low for use in own if use.verb == "ranks"} == {True, False}
    is_about_all = bool(levels) and (is_range or not 0 < marked.sum() <= MOST_BARS // 2)
    lowest_first = not is_range and any(use.looks_low for use in own)
    return View(figures, rows, keys, marked, stated, levels, words, lowest_first, is_about_all)


def _split(own: Sequence[Use]) -> tuple[list[Filter], list[Filter]]:
    """The filters that all uses share, which bound the chart, and those that vary along it.

    A lone figure is shown among its like, by freeing one of its filters: its time, or else the last.
    """
    every = {part.identity: part for use in own for part in use.filters}
    shared = set(every).intersection(*({part.identity for part in use.filters} for use in own))
    if shared == set(every) and shared and all(use.picked is None and use.key is None for use in own):
        if not all(use.verb == "halves" for use in own):
            timed = [part for part in every.values() if part.key and part.key.times and own[0].verb != "counts"]
            shared.remove((timed or list(every.values()))[-1].identity)
    scope = [part for identity, part in every.items() if identity in shared]
    return scope, [part for identity, part in every.items() if identity not in shared]


def _distinct(keys: Iterable[Key]) -> list[Key]:
    return list({key.identity: key for key in keys}.values())


def _all(run: Run, parts: Sequence[Filter], length: int) -> Mask:
    masks = (fitted(part.kept, length, run.table.row_count) for part in parts)
    return reduce(np.logical_and, masks, np.ones(length, np.bool_))


def _marked(run: Run, own: Sequence[Use], scope: Sequence[Filter], length: int) -> Mask:
    marked = np.zeros(length, np.bool_)
    for use in own:
        if use.picked is not None:
            marked |= fitted(use.picked, length, run.table.row_count) & _all(run, use.filters, length)
        elif len(use.filters) > len(scope):
            marked |= _all(run, use.filters, length)
    return marked


def _naming_rows(run: Run, parts: Sequence[Filter], key: Key, length: int) -> Mask:
    named = np.zeros(length, np.bool_)
    for part in parts:
        if part.key and part.key.identity == key.identity and part.condition and part.condition.comparison == "EQ":
            named |= fitted(part.kept, length, run.table.row_count)
    return named


def _parts_of_a_total(run: Run, figures: Figures) -> list[Key]:
    """Records are too many to show, and their groups are not."""
    found = profile(run.table)
    if found.shape == "things" or figures.position is None:
        return []
    nodes = [ColumnRef(run.table.columns[at].name) for at in found.dimensions] if found.shape != "series" else []
    few = [axis.programme for axis in found.time.axes if 2 < len(axis.column.amounts) <= 60]
    return [key for node in [*nodes, *few][:1] for key in run.keys(node)]


def _grouped(run: Run, figures: Figures | None, verb: Verb, axes: Sequence[Key], within: Mask) -> Figures:
    keys = reduce(pairs, (Cells(key.column, key.column.rows[within[key.column.rows]]) for key in axes))
    if figures is None:
        return Figures(count_by(keys), rows_name(run.table), Unit(), axes, "COUNT_BY")
    if verb == "totals":
        return replace(figures, cells=total_by(figures.cells, keys), grain=axes)
    return replace(figures, cells=average_by(figures.cells, keys), name=averaged(figures.name), grain=axes)


def _naming(run: Run, figures: Figures, tested: Sequence[Key], shown: Mask) -> list[Key]:
    """The key by which the sentence names a row, if that tells the rows apart, and otherwise the grain."""

    def among_shown(key: Key) -> Key:
        return replace(key, column=replace(key.column, codes=np.where(shown, key.column.codes, -1)))

    def varying(keys: Iterable[Key]) -> list[Key]:
        fitting = (key.stretched(figures.length) for key in keys if len(key.column.codes) <= figures.length)
        return [key for key in fitting if len(among_shown(key).column.first_rows) > 1]

    selected = [
        key
        for step in run.steps
        if step.node.operator == "SELECT" and not run.figures(step.node)
        if isinstance(rows := run.tree(step.node.arguments[1]), Call) and isinstance(run.result(rows), Rows)
        if (run.figures(rows.arguments[0]) or run.places(rows.arguments[0])) is figures
        for key in run.keys(step.node)
    ]
    grain = varying(figures.grain)
    if figures.made_by.endswith("_BY") or figures.made_by == "CHANGES" or figures.order == "rank":
        return grain
    named = varying(
        key for key in (*tested, *selected) if (key.times and not figures.order) or key.column.type == "text"
    )
    for key in named:
        if len((own := among_shown(key).column).rows) >= 0.9 * shown.sum() and is_key([own]):
            return [key]
    return _distinct([*named[:1], *grain])


def _words(run: Run, figures: Figures | None, scope: Sequence[Filter]) -> list[str]:
    """What bounds the chart, and what bounded the lists that its figures were computed from."""
    parts, span = list(scope), figures.span if figures else ""
    while figures and figures.source:
        parts += filters(run, figures.source)
        figures = run.figures(figures.source)

    def said(part: Filter) -> str:
        rows = np.flatnonzero(fitted(part.kept, run.table.row_count, run.table.row_count))
        names = [key.label(int(rows[0])) for key in run.grain] if len(rows) == 1 else []
        return part.words or ", ".join(filter(None, names)) or f"{len(rows):,} {rows_name(run.table, 'rows')}"

    return list(dict.fromkeys(filter(None, [*map(said, parts), span])))
