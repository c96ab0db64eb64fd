"""Figures as a line, bars, columns, a histogram or a scatter, cut to what can be read."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import numpy as np

from engine.charts.chart import Axis, Chart, Kind, Level, Mark, Point
from engine.charts.figures import Figures, Key, Mask, capitalised
from engine.display import counted
from engine.tables.column import RowIndices, floats, joint_codes

MOST_BARS = 15
MOST_SERIES = 6
MOST_POINTS = 1000
_MOST_COLUMNS = 120
_MOST_TICKS = 7
_BINS = 20


@dataclass(frozen=True, eq=False)
class View:
    figures: Figures
    rows: RowIndices
    keys: Sequence[Key]
    marked: Mask
    stated: Mask | None = None
    levels: Sequence[Level] = ()
    # The conditions that all the rows meet, in words.
    scope: Sequence[str] = ()
    lowest_first: bool = False
    # Whether the claim is about all the figures together, as an average is. A few bars would not show that.
    is_about_all: bool = False

    def label(self, row: int, keys: Sequence[Key] | None = None) -> str:
        names = (key.label(row) for key in (self.keys if keys is None else keys))
        return ", ".join(filter(None, names)) or f"Row {row + 1}"

    def point(self, row: int, x: float | str, label: str, series: str = "") -> Point:
        is_stated = self.stated is not None and self.stated[row]
        mark: Mark = "stated" if is_stated else "subject" if self.marked[row] else ""
        text = self.figures.text(self.figures.cells.column.value(row))
        return Point(x, float(self.figures.amounts[row]), label, text, mark, series)

    @property
    def singled_out(self) -> Mask:
        return self.marked if self.stated is None else self.marked | self.stated

    def title(self, words: str) -> str:
        return capitalised(": ".join(filter(None, [words.strip(), ", ".join(self.scope)])))

    def chart(self, kind: Kind, x: Axis, points: Sequence[Point], *notes: str) -> Chart:
        # "By region" would promise one figure for each region.
        are_named = self.keys and len(
            np.unique(joint_codes([key.column for key in self.keys])[self.rows])
        ) >= 0.98 * len(self.rows)
        keys = sorted(self.keys, key=lambda key: key.times is not None) if are_named else []
        by = " and ".join(key.name for key in keys if key.name not in ("", "name"))
        joint = ", for each" if self.figures.order == "time" else " by"
        if any(point.mark == "stated" for point in points):
            notes = (*notes, "Orange is what the sentence names.")
        title = self.title(f"{self.figures.name}{joint} {by}" if by else self.figures.name)
        return Chart(kind, title, x, self.figures.axis, points, self.levels, " ".join(filter(None, notes)))


def drawn(view: View) -> Chart | None:
    """None where there is nothing to compare."""
    rows = view.rows[np.isfinite(view.figures.amounts[view.rows])]
    if len(rows) < 2 or (view.figures.made_by == "COUNT_BY" and view.figures.amounts[rows].max() == 1):
        return None
    for time in (key for key in view.keys if key.times and view.figures.order != "time"):
        if chart := _over_time(view, rows, time):
            return chart
    if view.figures.order == "rank":
        return None  # the table's own order says as much
    if view.figures.order == "time":
        return _dots(view, rows) if view.keys else None
    if view.is_about_all and len(rows) > MOST_BARS:
        return _histogram(view, rows)
    return _bars(view, rows)


def scatter(across: Figures, view: View) -> Chart:
    rows = view.rows[np.isfinite(across.amounts[view.rows] + view.figures.amounts[view.rows])]
    shown = np.union1d(rows[:: math.ceil(len(rows) / MOST_POINTS)], rows[view.marked[rows]][:MOST_BARS])
    points = [view.point(row, float(across.amounts[row]), view.label(row)) for row in shown.tolist()]
    note = f"An even sample of {len(shown):,} of the {len(rows):,} points." * (len(shown) < len(rows))
    title = view.title(f"{view.figures.name} against {across.name}")
    return Chart("scatter", title, across.axis, view.figures.axis, points, note=note)


def _bars(view: View, rows: RowIndices) -> Chart:
    amounts, singled_out = view.figures.amounts, view.singled_out
    # Among equals the subject comes first, so that a cut does not part it from the leaders.
    rows = rows[np.lexsort((~singled_out[rows], amounts[rows] * (1 if view.lowest_first else -1)))]
    subjects = np.flatnonzero(singled_out[rows])
    places = _places_shown(len(rows), subjects.tolist())
    points: list[Point] = []
    for before, place in zip([-1, *places], places, strict=False):
        if place > before + 1:
            points.append(Point(len(points), None, f"{place - before - 1:,} more", ""))
        points.append(view.point(int(rows[place]), len(points), view.label(int(rows[place]))))
    note = ""
    if len(places) < len(rows):
        end = (("latest", "earliest") if view.figures.order else ("highest", "lowest"))[view.lowest_first]
        is_unbroken, unseen = len(points) == len(places), len(set(subjects.tolist()) - set(places))
        note = (
            f"The {len(places)} {end} of {len(rows):,}."
            if is_unbroken
            else f"{len(places)} of {len(rows):,}: the {end}, and those around the subject."
        )
        note += f" {unseen:,} of the others would be marked too." * bool(unseen)
    return view.chart("bars", Axis(capitalised(", ".join(key.name for key in view.keys if key.name))), points, note)


def _dots(view: View, rows: RowIndices) -> Chart:
    chart = _bars(view, rows)
    ends = [point for point in chart.points if point.y is not None]
    ticks = [(point.y or 0, point.text) for point in (ends[0], ends[-1])]
    return replace(chart, kind="dots", y=chart.y._replace(ticks=ticks))


def _places_shown(count: int, subjects: Sequence[int]) -> list[int]:
    """The subjects from both ends, the first few, the subjects' neighbours, and then on from the top."""
    if count <= MOST_BARS:
        return list(range(count))
    room = MOST_BARS - 3
    ends = subjects if len(subjects) <= room - 3 else [*subjects[: room - 6], *subjects[-3:]]
    neighbours = [place + step for place in ends[::-1] for step in (1, -1)]
    wanted = dict.fromkeys(place for place in (*ends, 0, 1, 2, *neighbours, *range(room)) if 0 <= place < count)
    return sorted(list(wanted)[:room])


def _over_time(view: View, rows: RowIndices, time: Key) -> Chart | None:
    """None unless each series has one figure a period, and a few periods."""
    assert time.times
    when, others = floats(time.times), [key for key in view.keys if key is not time]
    series = joint_codes([key.column for key in others]) if others else np.zeros(len(when), np.intp)
    undated = np.isnan(when[rows]) | (series[rows] < 0)
    if view.singled_out[rows[undated]].any() or undated.all():
        return None
    rows = rows[~undated]
    rows = rows[np.lexsort((when[rows], series[rows]))]
    lines = np.split(rows, np.flatnonzero(np.diff(series[rows])) + 1)
    if ((np.diff(when[rows]) == 0) & (np.diff(series[rows]) == 0)).any() or (others and len(rows) < 2 * len(lines)):
        return None
    amounts, notes = view.figures.amounts, []
    lines.sort(key=lambda line: (not view.marked[line].any(), -np.abs(amounts[line]).mean()))
    if len(lines) > MOST_SERIES:
        notes.append(
            f"{MOST_SERIES} of {len(lines):,} lines: {'the subject, and ' * bool(view.marked.any())}the largest."
        )
    lines = lines[:MOST_SERIES]
    thinned = [_thinned(line, view, MOST_POINTS // len(lines)) for line in lines]
    if (kept := sum(map(len, thinned))) < (count := sum(map(len, lines))):
        notes.append(f"{kept:,} of {count:,} points, with the highs and lows of each stretch.")
    shown = np.concatenate(thinned)
    periods = shown[np.unique(when[shown], return_index=True)[1]]
    # A long run of real dates gets a calendar. Seasons and the like keep their own words.
    is_calendar = time.times.type == "date" and np.ptp(when[periods]) > 366 and time.name in ("day", "month")
    is_calendar |= (
        time.times.type == "date" and len(periods) > 31 and not time.times.style.season and time.name == "day"
    )
    points = [
        view.point(row, _iso(when[row]) if is_calendar else float(when[row]), time.label(row), name)
        for line in thinned
        for name in [view.label(int(line[0]), others) if others else ""]
        for row in line.tolist()
    ]
    ticked = [] if is_calendar else _spaced(periods, when[periods])
    axis = Axis(capitalised(time.name), ticks=[(float(when[row]), _short(time.label(row))) for row in ticked])
    are_steps = view.figures.made_by in ("CHANGES", "COUNT_BY") or (len(rows) < 4 and not view.figures.order)
    kind: Kind = "columns" if are_steps and not others and len(rows) <= _MOST_COLUMNS else "line"
    return view.chart(kind, axis, points, *notes)


def _thinned(line: RowIndices, view: View, most: int) -> RowIndices:
    if len(line) <= most:
        return line
    amounts, subjects = view.figures.amounts[line], np.flatnonzero(view.singled_out[line])
    stretches = np.array_split(np.arange(len(line)), most // 2 - MOST_BARS)
    turns = [own[pick(amounts[own])] for own in stretches for pick in (np.argmin, np.argmax)]
    return line[sorted({0, len(line) - 1, *turns, *subjects[: MOST_BARS - 1], *subjects[-MOST_BARS + 1 :]})]


def _spaced(periods: RowIndices, places: np.ndarray) -> list[int]:
    """Those that get a label: the first, and each that is far enough from the one before."""
    least, found = (places[-1] - places[0]) / _MOST_TICKS, [0]
    for at in range(1, len(periods)):
        if places[at] - places[found[-1]] >= 0.96 * least:
            found.append(at)
    return [int(periods[at]) for at in found]


def _short(period: str) -> str:
    return " ".join(word[:3] if word.isalpha() else word for word in period.split())


def _iso(day: float) -> str:
    if day % 1:
        return (datetime.fromordinal(int(day)) + timedelta(seconds=int(day % 1 * 86400))).isoformat(" ")
    return date.fromordinal(int(day)).isoformat()


def _histogram(view: View, rows: RowIndices) -> Chart | None:
    figures, amounts = view.figures, view.figures.amounts[rows]
    if not np.ptp(amounts):
        return None
    # A few far-off figures would leave all the others in one bin.
    low, high = np.percentile(amounts, [25, 75])
    reach = 6 * (high - low) or np.inf
    levels = [level.amount for level in view.levels]
    inside = (amounts >= min(low - reach, *levels)) & (amounts <= max(high + reach, *levels))
    subjects = view.marked[rows]
    inside |= subjects & (subjects.sum() <= MOST_BARS)
    rough = np.ptp(np.append(amounts[inside], levels)) / min(_BINS, len(rows) / 2)
    power = 10.0 ** math.floor(math.log10(rough))
    width = next(power * step for step in (1, 2, 5, 10) if power * step >= rough)
    are_whole = not (amounts % 1).any()
    width = max(width, 1) if are_whole else width
    bins, points = np.floor(amounts / width + 1e-9), []
    for is_marked in (True, False):
        for start, count in zip(*np.unique(bins[inside & (subjects == is_marked)], return_counts=True), strict=True):
            first, is_single = float(start * width), are_whole and width == 1
            label = f"{first:,.12g}" if is_single else f"{first:,.12g} to under {first + width:,.12g}"
            middle = first if is_single else first + width / 2
            points.append(Point(middle, float(count), label, f"{count:,}", "subject" if is_marked else ""))
    note = f"Without {counted(int((~inside).sum()), 'far-off figure')} of {len(rows):,}." * (not inside.all())
    title = view.title(f"the spread of {figures.name or 'the figures'}")
    return Chart("histogram", title, figures.axis, Axis("Count"), points, view.levels, note)
