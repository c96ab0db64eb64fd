"""A sentence's chart in plotly, for the app and for the exported page."""

import math
from collections.abc import Sequence
from html import escape
from itertools import groupby
from typing import Any

from engine.charts.chart import Axis, Chart, Point

Spec = dict[str, Any]
HEIGHT = 300
CONFIG = {"displayModeBar": False, "responsive": True}
# Each reads on a light and on a dark page.
_COLOURS = {"": "rgba(128, 139, 163, 0.55)", "subject": "#4a63e7", "stated": "#e8820c"}
_SUBJECTS = ("#4a63e7", "#14a38b", "#c2509a", "#9a5cf0", "#b58b00", "#2a9fd6")
_LEVEL, _QUIET = "#14a38b", "#7d8797"
_LONGEST_LABEL = 26
_MOST_LABELLED = 4


def plot(chart: Chart) -> Spec:
    """The figure's data and layout. Plotly reads labels as HTML, so every text is escaped."""
    layout: Spec = {
        "height": HEIGHT,
        "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
        "showlegend": False,
        "barmode": "stack",
        "hovermode": "closest",
        "dragmode": False,  # on a phone, a drag must scroll the page
        "xaxis": {**_axis(chart.x), "showgrid": chart.kind == "scatter"},
        "yaxis": _axis(chart.y),
    }
    data = {"bars": _bars, "dots": _bars, "line": _lines, "scatter": _scatter}.get(chart.kind, _columns)(chart, layout)
    for level in chart.levels:
        _add_level(layout, level.amount, level.label, "x" if chart.kind in ("bars", "histogram") else "y")
    return {"data": data, "layout": layout}


def _inert(text: str, most: int = 80) -> str:
    text = " ".join(text.split())
    return escape(text if len(text) <= most else text[: most - 1] + "…", quote=False)


def _axis(axis: Axis) -> Spec:
    ticks = {"tickvals": [at for at, _ in axis.ticks], "ticktext": [_inert(text) for _, text in axis.ticks]}
    return {
        "title": {"text": _inert(axis.title, 48), "standoff": 8},
        "tickprefix": axis.prefix,
        "ticksuffix": axis.suffix,
        "exponentformat": "B",
        "separatethousands": True,
        "automargin": True,
        "ticklabelstandoff": 4,
        "fixedrange": True,
        **(ticks if axis.ticks else {}),
        **({"autorange": "reversed", "tickformat": "d"} if axis.is_reversed else {}),
    }


def _trace(points: Sequence[Point], **style: Any) -> Spec:
    hovers = (f"{', '.join(filter(None, [point.series, point.label]))}: {point.text}" for point in points)
    return {
        "x": [point.x for point in points],
        "y": [point.y for point in points],
        "hovertext": [_inert(text, 120) for text in hovers],
        "hoverinfo": "text",
        **style,
    }


def _fills(chart: Chart) -> list[str]:
    """With no subject and no level, the claim is about them all."""
    has_marks = bool(chart.levels) or any(point.mark for point in chart.points)
    return [_COLOURS[point.mark if has_marks else "subject"] for point in chart.points]


def _bars(chart: Chart, layout: Spec) -> list[Spec]:
    """Or dots."""

    def emphasised(point: Point, text: str) -> str:
        return f"<b>{text}</b>" if point.mark else f"<i>⋯ {text}</i>" if point.y is None else text

    points = chart.points
    amounts = [*(point.y for point in points if point.y is not None), *(level.amount for level in chart.levels)]
    amounts += [0] * (chart.kind == "bars")
    # Room for the figure at the end of the longest bar.
    low, high = min(amounts), max(amounts)
    room = (high - low or 1) * min(0.6, 0.06 + 0.03 * max(len(point.text) for point in points))
    start = low - (room / 4 if chart.kind == "dots" else room * (low < 0))
    layout["xaxis"] = {**_axis(chart.y), "range": [start, high + room], "showgrid": True, "nticks": 6}
    if all(amount in range(-4, 5) for amount in amounts):
        layout["xaxis"]["dtick"] = 1
    layout["yaxis"] = {
        **_axis(Axis()),
        "tickvals": [point.x for point in points],
        "ticktext": [emphasised(point, _inert(point.label, _LONGEST_LABEL)) for point in points],
        "range": [len(points) - 0.5, -0.5],
        "showgrid": chart.kind == "dots",
        "zeroline": False,
    }
    texts = ["" if point.y is None else emphasised(point, _inert(point.text)) for point in points]
    trace = _trace(points, text=texts, cliponaxis=False, marker={"color": _fills(chart)})
    trace |= {"x": trace["y"], "y": trace["x"]}
    if chart.kind == "dots":
        trace["marker"]["size"] = 11
        return [{**trace, "type": "scatter", "mode": "markers+text", "textposition": "middle right"}]
    return [
        {**trace, "type": "bar", "orientation": "h", "width": min(0.75, len(points) / 8), "textposition": "outside"}
    ]


def _columns(chart: Chart, layout: Spec) -> list[Spec]:
    if chart.kind == "histogram":
        layout["bargap"] = 0.06
    else:
        _label_marks(chart, layout)
    if all(point.y in range(-4, 5) for point in chart.points):
        layout["yaxis"]["dtick"] = 1  # no count is 1.5
    return [_trace(chart.points, type="bar", marker={"color": _fills(chart)})]


def _lines(chart: Chart, layout: Spec) -> list[Spec]:
    lines = [list(points) for _, points in groupby(chart.points, lambda point: point.series)]
    traces: list[Spec] = []
    ends: list[tuple[Point, str]] = []
    for at, points in enumerate(lines):
        is_subject = any(point.mark for point in points) or not chart.marked
        colour = _SUBJECTS[at % len(_SUBJECTS)] if is_subject else _COLOURS[""]
        line = {"color": colour, "width": 2.5 if is_subject and len(points) < 200 else 1.5}
        traces.append(_trace(points, type="scatter", mode="lines", line=line))
        if marked := [point for point in points if point.mark]:
            traces.append(_dots(marked, colour))
        ends += [(points[-1], colour if is_subject else _QUIET)] * bool(points[-1].series)
    _name_lines(chart, layout, ends)
    _label_marks(chart, layout)
    return traces[::-1]  # the subjects lie on top


def _scatter(chart: Chart, layout: Spec) -> list[Spec]:
    marker = {
        "color": _COLOURS["" if chart.marked else "subject"],
        "size": 6 if chart.points[100:] else 9,
        "opacity": 0.7,
    }
    _label_marks(chart, layout)
    cloud = _trace(chart.points, type="scatter", mode="markers", marker=marker)
    return [cloud, _dots(chart.marked, _COLOURS["subject"])]


def _dots(points: Sequence[Point], colour: str) -> Spec:
    colours = [_COLOURS["stated"] if point.mark == "stated" else colour for point in points]
    return _trace(points, type="scatter", mode="markers", marker={"color": colours, "size": 5 if points[20:] else 10})


def _label_marks(chart: Chart, layout: Spec) -> None:
    """Of many marks, only the first and the last. A label keeps off its line, and gives way to a later one."""
    marked = [point for point in chart.points if point.mark]
    marked = marked if len(marked) <= _MOST_LABELLED else [marked[0], marked[-1]]
    places = {x: at for at, x in enumerate(sorted({point.x for point in chart.points}))}
    low, high = _extent(chart)
    taken: list[tuple[float, float, bool]] = []
    for point in sorted(marked, key=lambda point: -places[point.x]):
        along, height = places[point.x] / max(1, len(places) - 1), ((point.y or 0) - low) / (high - low)
        anchor = "left" if along < 0.2 else "right" if along > 0.8 else "center"
        is_under = _is_under(chart, point, marked, anchor)
        if any(abs(along - x) < 0.35 and abs(height - y) < 0.15 and side == is_under for x, y, side in taken):
            continue
        taken.append((along, height, is_under))
        text = f"{_inert(point.label, _LONGEST_LABEL)}: <b>{_inert(point.text)}</b>"
        side = {"yanchor": "top", "yshift": -6} if is_under else {"yanchor": "bottom", "yshift": 6}
        _annotate(layout, text, x=point.x, y=point.y, xanchor=anchor, **side)


def _is_under(chart: Chart, point: Point, marked: Sequence[Point], anchor: str) -> bool:
    height = point.y or 0
    if chart.kind != "line":
        return chart.kind == "columns" and height < 0
    if rivals := [other.y or 0 for other in marked if other.x == point.x and other is not point]:
        return max(rivals) > height
    line = [other for other in chart.points if other.series == point.series]
    at, reach = line.index(point), max(1, len(line) // 6)
    beside = line[max(0, at - reach * (anchor != "left")) : at + 1 + reach * (anchor != "right")]
    return sum((other.y or 0) - height for other in beside) * (-1 if chart.y.is_reversed else 1) > 0


def _name_lines(chart: Chart, layout: Spec, ends: Sequence[tuple[Point, str]]) -> None:
    """Each at the height where its line ends, or as much higher as keeps it off the one below."""
    (low, high), least = _extent(chart), -math.inf
    for point, colour in sorted(ends, key=lambda end: end[0].y or 0):
        height = max(point.y or 0, least)
        least = height + (high - low) / 14
        _annotate(layout, _inert(point.series, 16), x=1, xref="paper", y=height, xanchor="left", font={"color": colour})
        layout["margin"]["r"] = max(layout["margin"]["r"], 12 + 7 * min(16, len(point.series)))


def _extent(chart: Chart) -> tuple[float, float]:
    heights = [point.y or 0 for point in chart.points]
    return min(heights), max(heights) if max(heights) > min(heights) else min(heights) + 1


def _annotate(layout: Spec, text: str, **place: Any) -> None:
    layout.setdefault("annotations", []).append({"text": text, "showarrow": False, **place})


def _add_level(layout: Spec, amount: float, label: str, axis: str) -> None:
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": amount, f"{axis}1": amount, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    layout.setdefault("shapes", []).append({"type": "line", "line": {"color": _LEVEL, "dash": "dash"}, **ends})
    place = {axis: amount, other: 1, f"{other}ref": "paper", "xanchor": "center" if axis == "x" else "right"}
    _annotate(layout, _inert(label), yanchor="bottom", font={"color": _LEVEL}, **place)
    layout["margin"]["t"] = 24
