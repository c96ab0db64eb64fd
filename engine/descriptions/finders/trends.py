"""What happened over time: to the whole, and to each series of a grid."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from engine.descriptions.finders.survey import Figures, Survey, Weighted
from engine.descriptions.summaries.findings import Finding
from engine.language.syntax import Call, Constant, call
from engine.lexicon.concepts import word_list
from engine.phrasebook.doubts.likely_summaries import likely_summaries
from engine.profile.layout.roles import roles
from engine.profile.layout.timeline import Axis, skips_periods
from engine.profile.pivots import Field
from engine.profile.profile import is_key
from engine.tables.values import Value

_MOST_RIVALS = 8
_FEWEST_AVERAGED = 4
_PEAKS = ("peak", "turn")


def trend_findings(survey: Survey) -> Iterator[Finding]:
    shape, axes = survey.profile.shape, survey.profile.time.axes
    if not axes:
        return
    is_of_games = survey.noun in ("game", "match")
    if shape == "things" and survey.table.data_row_count < 40 and not is_of_games:
        yield from _busiest_year(survey, axes[-1])
        return
    if (shape == "series" or is_of_games) and _has_events(survey):
        for measure in survey.measures[:2]:
            yield from _of_events(survey, measure, axes[0])
        return
    counted = [survey.count] if survey.count and shape != "series" and survey.table.data_row_count >= 40 else []
    # So many members joined in a year. They were not all that there were.
    is_an_act = survey.noun in word_list("happenings") or survey.noun.endswith(("tion", "sion", "ment"))
    counted = [] if shape == "things" and not is_an_act else counted
    counted = [] if axes[0].column.style.season else counted  # with no year, January may come after November
    for measure in (
        *(survey.measures if shape == "series" else survey.measures[:2] if shape != "things" else ()),
        *counted,
    ):
        yield from _of_the_whole(survey, measure)
        for dimension in (
            own for own in survey.dimensions[:2] if shape == "grid" and own.position in survey.profile.grain
        ):
            yield from _of_each(survey, measure, dimension)


def _busiest_year(survey: Survey, axis: Axis) -> Iterator[Finding]:
    """A short list has no course, but it may have a year that stands out."""
    if survey.count and survey.noun in word_list("happenings") and axis.step == "year" and axis.column.amounts[3:]:
        when, field = survey.time_field(axis), survey.combined(survey.count, axis.programme)
        amounts = survey.figures(field.programme).amounts
        if amounts.max() >= 3 and _sole_extreme(amounts, False) is not None:
            yield survey.finding("busiest", {"S": when, "M": field}, 0.6, [("peak", field.name, None, False)], noun="")


def _has_events(survey: Survey) -> bool:
    """Each date has its own opponent or winner, so the first and the last are not one thing twice."""
    is_named = any(
        role == "label" and at not in survey.profile.time.positions for at, role in enumerate(roles(survey.table))
    )
    return is_named or any(its & {"outcomes", "?opponent", "home"} for its in survey.traits)


def _of_events(survey: Survey, measure: Weighted, axis: Axis) -> Iterator[Finding]:
    when = survey.time_field(axis)
    rows, amounts = survey.figures(measure.field.programme, when.programme)
    places = (at for trait in ("?opponent", "?venue") for at, its in enumerate(survey.traits) if {trait, "text"} <= its)
    where = next(places, None)
    for low, score in ((False, 0.88), (True, 0.55)):
        if len(rows) < 3 or (at := _sole_extreme(amounts, low)) is None:
            continue
        facts, names = [("peak", measure.field.name, None, low)], [survey.value(when, rows[at])]
        fields = {"S": when, "M": measure.field}
        yield survey.finding("peak", fields, 0.85 * score * measure.weight, facts, names, low)
        if where is not None and survey.table.columns[where].codes[rows[at]] >= 0:
            names = [survey.table.columns[where].value(int(rows[at]))]
            yield survey.finding(
                "peak_event", {"X": survey.field(where), **fields}, score * measure.weight, facts, names, low
            )


def _of_the_whole(survey: Survey, measure: Weighted) -> Iterator[Finding]:
    shape, (finest, *_) = survey.profile.shape, survey.profile.time.axes
    adds_up, axis = measure.field.combine == "total", _reporting_axis(survey, measure)
    if shape != "series" and not (adds_up or (measure.field.combine == "level" and shape == "grid")):
        yield from (
            _of_averages(survey, measure) if shape == "records" and "raw" in survey.traits[measure.position] else ()
        )
        return
    weight = measure.weight * (0.85 if shape in ("records", "things") else 1)
    if shape == "grid" and np.ptp(
        np.bincount(finest.column.codes[survey.figures(measure.field.programme, finest.programme).rows])
    ):
        weight *= 0.3  # its periods do not have the same members
    # An average of mean temperatures cannot be said.
    axis = axis if adds_up or "raw" in survey.traits[measure.position] or shape != "series" else finest
    for own in dict.fromkeys((axis, finest)):
        when, is_whole = _complete(survey, own)
        field = measure.field
        if not is_key([own.column]) or measure is survey.count:
            field = survey.combined(measure, own.programme, averaged=not adds_up and shape == "series")
        figures = _in_time(survey.figures(field.programme, when.programme), own)
        # Bare years do not show whether a list of records stops halfway through the last.
        is_open = measure is survey.count and own is finest
        if own is axis and not is_open and (own.step != "day" or shape != "records"):
            yield from _series(survey, {"S": when, "M": field}, figures, own, weight, is_whole)
        elif shape == "series" or own.step != "day" or own is axis:
            found = _series(survey, {"S": when, "M": field}, figures, own, 0.75 * weight, is_whole)
            yield from (own for own in found if own.kind in ("peak", "busiest") and not (own.low and is_open))


def _of_averages(survey: Survey, measure: Weighted) -> Iterator[Finding]:
    """Records that do not add up have a course too, if each period has enough of them for an average."""
    for axis in reversed(survey.profile.time.axes):
        if not re.search(r"\d{4}", axis.column.texts[int(axis.column.rows[0])]):
            continue  # with no year, January may come after November
        rows = survey.figures(measure.field.programme, axis.programme).rows
        sizes = np.unique(axis.column.codes[rows], return_counts=True)[1]
        if axis.step != "day" and len(sizes) >= 3 and min(sizes[0], sizes[-1], np.median(sizes)) >= _FEWEST_AVERAGED:
            field, when = survey.combined(measure, axis.programme, averaged=True), survey.time_field(axis)
            figures = _in_time(survey.figures(field.programme, when.programme), axis)
            # Averages of a few records wander. A course must show against the spread of the records themselves.
            if np.ptp(figures.amounts) >= 0.3 * survey.figures(measure.field.programme).amounts.std():
                found = _series(survey, {"S": when, "M": field}, figures, axis, 0.75 * measure.weight)
                yield from (
                    own for own in found if own.kind != "sharpest" and (len(sizes) > 5 or own.kind not in _PEAKS)
                )
            return


def _reporting_axis(survey: Survey, measure: Weighted) -> Axis:
    """Days and months are summed up to the coarsest step that still shows a course."""
    axes = survey.profile.time.axes
    if measure.field.combine != "total":
        is_daily = axes[0].step == "day" and len(axes[0].column.amounts) > 90 and survey.profile.shape == "series"
        return axes[1] if is_daily and axes[1:] else axes[0]
    if axes[0].step == "day" and len(axes[0].column.amounts) <= 45 and survey.profile.shape != "records":
        return axes[0]
    for axis in reversed(axes):
        if axis.step != "quarter" or axis is axes[0]:
            periods = len(axis.complete)
            if periods >= 3 or (periods == 2 and axis.step == "year"):
                return axis
    return axes[0]


def _complete(survey: Survey, axis: Axis) -> tuple[Field, bool]:
    """The complete periods, and whether those are all."""
    field, codes, column = survey.time_field(axis), axis.complete, axis.column
    programme = field.programme
    for comparison, code, end in (("GEQ", codes.start, 0), ("LEQ", codes.stop - 1, len(column.amounts) - 1)):
        if code != end and len(codes):
            value = column.value(int((column.codes == code).argmax()))
            bound = Constant(value.amount if value.type == "number" else value.text)
            programme = call("FILTER", programme, call(comparison, bound))
    return field._replace(programme=programme), programme == field.programme


def _in_time(figures: Figures, axis: Axis) -> Figures:
    order = np.argsort(axis.column.codes[figures.rows], kind="stable")
    order = order[axis.column.codes[figures.rows[order]] < len(axis.column.amounts)]
    return Figures(figures.rows[order], figures.amounts[order])


def _series(
    survey: Survey,
    fields: Mapping[str, Field],
    figures: Figures,
    axis: Axis,
    weight: float,
    is_whole: bool = True,
    member: Sequence[Value] = (),
) -> Iterator[Finding]:
    """`figures` are in order of time. `member` holds the value of C, if this is one series of several."""
    (rows, amounts), measure = figures, fields["M"]
    if len(rows) < 2 or not np.ptp(amounts):
        return
    whose = member[0].text if member else None
    course = ("course", measure.name.removeprefix("average "), whose)

    def found(kind: str, score: float, facts: list[object], low: bool) -> Finding:
        return survey.finding(kind, fields, weight * score, facts, member, low, member, noun="")

    steps, gaps = np.diff(amounts), np.diff([float(axis.column.amounts[code]) for code in axis.column.codes[rows]])
    is_even, falls = gaps.max() <= 1.15 * gaps.min(), bool(amounts[-1] < amounts[0])
    has_a_zero = amounts.min() > 0 and not measure.unit.is_percentage and not measure.unit.name.startswith("°")
    has_a_zero = has_a_zero and "temperature" not in measure.name
    is_small = amounts[0] < 10 and not (amounts % 1).any()  # from 1 to 2 is no rise of 100%
    size = abs(amounts[-1] / amounts[0] - 1) if has_a_zero else abs(amounts[-1] - amounts[0]) / np.ptp(amounts) / 2
    if size >= 0.005:
        # The first and last of many figures say little, unless the rest lie on the way.
        is_a_trend = len(rows) <= 6 or abs(np.corrcoef(np.arange(len(rows)), amounts)[0, 1]) >= 0.5
        score = (0.65 + 0.35 * min(1, size / 0.2)) * (1.05 if is_a_trend else 0.3) * (0.6 if is_small else 1)
        # Two days of a spiky series are two days like any others.
        score *= 0.1 if axis.step == "day" and len(rows) > 12 and 2 * abs(steps.sum()) < np.ptp(amounts) else 1
        kind = "shift" if is_small or not has_a_zero else "multiplied" if amounts[-1] >= 4 * amounts[0] else "growth"
        yield found(kind, score, [course], falls)
        is_each = is_even and axis.step != "day" and not skips_periods(axis, gaps[0])
        if is_each and 4 <= len(rows) <= 40 and ((steps < 0) if falls else (steps > 0)).all():
            yield found("every_period", score * 1.02, [course], falls)
    few = 0.65 if amounts.max() < 10 and not (amounts % 1).any() else 1
    if len(rows) >= 5 and not member and len(tied := rows[amounts == amounts.max()]) == 2:
        times, facts = [survey.value(fields["S"], row) for row in tied], [("peak", course[1], None, False, axis.step)]
        yield survey.finding("twin_peaks", fields, 0.8 * weight * few, facts, (), False, times, noun="")
    for low in (False, True) if len(rows) >= 3 else ():
        if (at := _sole_extreme(amounts, low)) is None or (low and not is_whole):
            continue
        fact, is_inside = ("peak", course[1], whose, low, axis.step), 0 < at < len(rows) - 1
        if at < len(rows) - 1 or (not low and len(rows) > 12):
            is_a_count = isinstance(measure.programme, Call) and measure.programme.operator == "COUNT_BY"
            kind = "busiest" if is_a_count and not (low or member or axis.step == "day") else "peak"
            score = (0.86 if is_inside else 0.55 if len(rows) > 12 else 0.25) * (0.8 if low else 1) * few
            yield found(kind, score * (1 if amounts[at] else 0.4), [fact], low)
        if is_inside and is_whole and abs(amounts[at] - amounts[-1]) >= 0.3 * np.ptp(amounts) and axis.step != "day":
            yield found("turn", 0.9 * (0.82 if low else 1) * few, [fact], low)
    for low in (False, True) if is_even and is_whole and len(rows) >= 5 and not measure.unit.is_percentage else ():
        at = _sole_extreme(steps, low)
        if at is not None and steps[at] * (-1 if low else 1) >= max(2 * np.median(abs(steps)), abs(steps).max() * 0.8):
            yield found("sharpest", 0.7 * few, [("step", course[1], whose)], low)


def _sole_extreme(amounts: NDArray[np.float64], low: bool) -> int | None:
    at = int(amounts.argmin() if low else amounts.argmax())
    return at if (amounts == amounts[at]).sum() == 1 else None


def _of_each(survey: Survey, measure: Weighted, dimension: Weighted) -> Iterator[Finding]:
    axis, column = _reporting_axis(survey, measure), survey.table.columns[dimension.position]
    (when, is_whole), key, field = _complete(survey, axis), dimension.field, measure.field
    if not is_key([column, axis.column]):
        if field.combine not in ("total", "level"):
            return
        field = survey.combined(measure, call("PAIRS", key.programme, axis.programme))
    rows, amounts = _in_time(survey.figures(field.programme, key.programme, when.programme), axis)
    is_a_part = ~np.isin(rows, list(likely_summaries(survey.table)))
    if not len(rows := rows[is_a_part]):
        return
    amounts = amounts[is_a_part]
    members, times = (np.unique(own.codes[rows], return_inverse=True)[1] for own in (column, axis.column))
    if (members.max() + 1) * (times.max() + 1) > 4 * len(rows) or not times.max():
        return
    grid, places = (
        np.full((members.max() + 1, times.max() + 1), np.nan),
        np.zeros((members.max() + 1, times.max() + 1), np.intp),
    )
    grid[members, times], places[members, times] = amounts, rows
    weight = measure.weight * dimension.weight

    def name(member: int) -> Value:
        return column.value(int(places[member, ~np.isnan(grid[member])][0]))

    def series(member: int, share: float) -> Iterator[Finding]:
        known = ~np.isnan(grid[member])
        figures = Figures(places[member, known], grid[member, known])
        return _series(
            survey, {"C": key, "S": when, "M": field}, figures, axis, weight * share, is_whole, [name(member)]
        )

    adds_up, fields = field.combine in ("total", "level"), {"L": key, "S": when, "M": field}
    yield from series(int(np.nanmax(grid, 1).argmax()), 0.78 if adds_up else 0.95)
    both = np.flatnonzero(~np.isnan(grid[:, 0] + grid[:, -1]))
    if len(both) < 2:
        return
    changes = grid[both, -1] - grid[both, 0]
    for low in (False, True):
        sign = -1 if low else 1
        if (sign * changes).max() > 0:
            yield from series(
                int(both[(sign * changes).argmax()]), 0.95 if abs(changes).max() == (sign * changes).max() else 0.75
            )
        moved, fact = int((sign * changes > 0).sum()), [("breadth", field.name, key.name)]
        if len(both) == len(grid) >= 4 and moved >= 0.7 * len(both) and key.role == "category":
            kind = "across_the_board" if moved == len(grid) else "breadth"
            yield survey.finding(kind, fields, 0.88 * weight, fact, low=low, noun="")
        based = both[grid[both, 0] > 0]
        if len(based) >= 3 and not field.unit.is_percentage:
            rates = grid[based, -1] / grid[based, 0] - 1
            if (at := _sole_extreme(rates, low)) is not None and 0.03 < sign * rates[at] < 3 and rates[at] > -1:
                # Anything grows fast from next to nothing.
                score = 0.85 if grid[based[at], 0] >= 0.3 * np.median(grid[based, 0]) else 0.4
                leader = name(int(based[at]))
                facts = [("course", field.name, leader.text)]
                yield survey.finding(
                    "fastest", fields, score * (0.85 if low else 1) * weight, facts, [leader], low, noun=""
                )
    if times.max() >= 2 and is_whole:
        yield from _overtakings(survey, fields, grid, places, weight)


def _overtakings(
    survey: Survey, fields: Mapping[str, Field], grid: NDArray[np.float64], places: NDArray[np.intp], weight: float
) -> Iterator[Finding]:
    """Among the largest series: one that was behind another from the start, passed it and stayed ahead."""
    whole = np.flatnonzero(~np.isnan(grid).any(1))
    largest = whole[np.argsort(-grid[whole, -1])][:_MOST_RIVALS].tolist()
    for ahead, behind in permutations(largest, 2):
        is_ahead = grid[ahead] > grid[behind]
        if not is_ahead[0] and is_ahead[-1] and is_ahead[(at := int(is_ahead.argmax())) :].all():
            names = [survey.value(fields["L"], places[member, at]) for member in (ahead, behind)]
            score = weight * (0.92 - 0.08 * largest.index(ahead))
            score *= 0.3 if fields["M"].name in ("estimate", *word_list("vague")) else 1  # nobody overtakes in these
            choices = [*names, survey.value(fields["S"], places[ahead, at])]
            yield survey.finding("overtook", fields, score, [("overtook", fields["M"].name)], names, False, choices, "")
