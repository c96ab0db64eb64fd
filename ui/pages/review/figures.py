"""The Agreement and Charts sections. Plotly reads its labels as HTML, so people's names are escaped."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from html import escape
from statistics import median

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.annotating.agreement import MEASURES, AnnotatorAgreement
from engine.annotating.annotation import Annotation
from store.database import Database
from store.workbench.answers import Ledger
from store.workbench.collections import count_states
from store.workbench.records import ADJUDICATOR, STATES, Answer, Collection, State
from ui.app.elements import cut
from ui.pages.review.cases import STATE_LABELS, VERDICTS, current_ledger, operators_in
from ui.workflows.agreement import KAPPA, agreement_so_far, by_people, by_suggestion, coverage, full_agreement

_HEADLINES = ("programmes", "behaviour", "order")
UNCHANGED, CORRECTED = "taken unchanged", "corrected"
_BLUE, _GREEN = "#5b6cf0", "#14a38b"
_UNFINISHED = {"draft": "#e0b020", "rejected": "#e5484d", STATE_LABELS["inexpressible"]: "#9a5cf0"}
_FATES = {UNCHANGED: _GREEN, CORRECTED: _BLUE, **_UNFINISHED}
_STATES = {"open": "#a5adba", "disputed": "#e8720c", "gold": _GREEN, **_UNFINISHED}
_MOST_POINTS = 400


def show_agreement(database: Database, collection: Collection) -> None:
    ledger = current_ledger(database, collection)
    found, waiting = agreement_so_far(ledger)
    if found.reason:
        advice = " Raise the collection's overlap to 2 on Collections." if collection.settings.overlap == 1 else ""
        st.info(found.reason + advice)
        return
    progress = st.empty()
    _show_figures(found, collection)
    if waiting:
        # The other figures show meanwhile, and leaving the page loses no comparison.
        full_agreement(
            database,
            ledger,
            lambda done, total: progress.progress(done / total, f"Comparing behaviour: {done:,} of {total:,} pairs"),
        )
        st.rerun()


def _show_figures(found: AnnotatorAgreement, collection: Collection) -> None:
    st.caption(f"Before adjudication. {coverage(found)} Each figure counts pairs of answers to one item.")
    with st.container(horizontal=True):
        for name in _HEADLINES:
            share, measure = found.overall.shares[name], MEASURES[name]
            percent, _, counts = str(share).partition(" (")
            pairs = counts.replace(")", " pairs")
            st.metric(
                measure.label,
                percent,
                pairs or None,
                delta_color="off",
                delta_arrow="off",
                help=measure.meaning,
                border=True,
            )
    st.dataframe(pd.DataFrame(by_suggestion(found)).rename_axis("Agreement on"), height="content")
    if not found.hidden.items and not collection.settings.blind_share:
        st.caption(
            "People who saw the same suggestion agree too easily. On Collections you can hide it for a share of items."
        )
    st.markdown("**By pair of annotators**")
    st.dataframe(pd.DataFrame(by_people(found)).T.rename_axis("Annotators"))
    with st.expander("What each figure counts"):
        lines = [f"- **{label}.** {meaning}" for label, meaning in MEASURES.values()]
        lines.append(
            f"- **{KAPPA}.** Agreement beyond chance. It is undefined while every answer has the same verdict."
        )
        st.markdown("\n".join([*lines, "\nA revision made after the item's ruling does not count."]))


def progress_times(ledger: Ledger) -> dict[str, list[datetime]]:
    """When each answer was first given, and when each settled item got its ruling or its last answer."""
    firsts: dict[tuple[int, str], datetime] = {}
    lasts: dict[int, datetime] = {}
    for answer in ledger.revisions:
        firsts.setdefault((answer.item_id, answer.author), answer.created_at)
    for (item_id, _), moment in firsts.items():
        lasts[item_id] = max(moment, lasts.get(item_id, moment))
    return {
        "Answers": sorted(firsts[answer.item_id, answer.author] for answer in ledger.before_rulings),
        "Items settled": sorted(moment for item_id, moment in lasts.items() if ledger.items[item_id].result_id),
    }


def acceptance(ledger: Ledger) -> dict[str, Counter[str]]:
    """What each person did with the suggestions that they were shown."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for answer in ledger.before_rulings:
        if answer.model is not None:
            counts[answer.author][_fate(answer, ledger.items[answer.item_id].suggested)] += 1
    return dict(sorted(counts.items()))


def _fate(answer: Answer, suggested: Annotation) -> str:
    if answer.verdict != "gold":
        return VERDICTS[answer.verdict]
    given = answer.annotation
    is_same = (given.template, given.programmes, given.order) == (
        suggested.template,
        suggested.programmes,
        suggested.order,
    )
    # Adding a claim where none was suggested corrects nothing.
    return UNCHANGED if is_same and suggested.claim in ("", given.claim) else CORRECTED


def seconds_per_item(ledger: Ledger) -> dict[str, list[float]]:
    """Each annotator's time on each item, over all their revisions of it."""
    spent: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for answer in ledger.revisions:
        if answer.author != ADJUDICATOR and answer.seconds is not None:
            spent[answer.author][answer.item_id] += answer.seconds
    return {author: list(items.values()) for author, items in sorted(spent.items())}


def operator_use(ledger: Ledger) -> dict[str, Counter[str]]:
    """In how many gold results each operator occurs."""
    counts: dict[str, Counter[str]] = {"In slots": Counter(), "In the claim": Counter()}
    for answer in ledger.revisions:
        if answer.verdict == "gold" and answer.id == ledger.items[answer.item_id].result_id:
            counts["In slots"].update(operators_in(" ".join(answer.annotation.programmes.values())))
            counts["In the claim"].update(operators_in(answer.annotation.claim))
    return counts


def show_charts(database: Database, collection: Collection) -> None:
    ledger = current_ledger(database, collection)
    if not ledger.revisions:
        st.info("The charts appear once somebody has answered an item.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        _show_chart("Progress", "Times are UTC.", _progress(progress_times(ledger)))
    with right:
        states = count_states(database, collection.id)
        _show_chart("Items by state", f"{states['gold']:,} of {states.total():,} are gold.", _by_state(states))
    left, right = st.columns(2, gap="large")
    with left:
        fates = acceptance(ledger)
        total = sum(fates.values(), Counter())
        rate = f"{total[UNCHANGED]:,} of {total.total():,} suggestions were taken unchanged."
        _show_chart("Acceptance rate", rate if total else "Nobody has been shown a suggestion.", _acceptance(fates))
    with right:
        times = seconds_per_item(ledger)
        every = [seconds for own in times.values() for seconds in own]
        middle = f"The median is {median(every or [0]):,.0f} s. Whiskers span the middle 90%."
        _show_chart("Time per item", middle if every else "No answer has a recorded time.", _times(times))
    use = operator_use(ledger)
    _show_chart("Operator use", "In gold results." if any(use.values()) else "No item is gold yet.", _operators(use))


def _show_chart(title: str, caption: str, figure: go.Figure) -> None:
    with st.container(gap=None):
        st.markdown(f"**{title}**")
        st.caption(caption)
    if figure.data:
        legend = {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"}
        figure.update_layout(
            height=figure.layout.height or 280, margin={"l": 0, "r": 10, "t": 10, "b": 0}, legend=legend, dragmode=False
        )
        st.plotly_chart(figure, key=f"chart-{title}", config={"displayModeBar": False})


def _progress(times: Mapping[str, Sequence[datetime]]) -> go.Figure:
    figure = go.Figure(layout={"yaxis": {"rangemode": "tozero"}})
    for (name, moments), colour in zip(times.items(), (_BLUE, _GREEN), strict=True):
        counts = np.unique(np.linspace(1, len(moments), _MOST_POINTS).astype(int)).tolist() if moments else []
        style = {"mode": "lines+markers" if len(counts) < 30 else "lines", "line": {"color": colour, "shape": "hv"}}
        figure.add_scatter(x=[moments[count - 1] for count in counts], y=counts, name=name, **style)
    return figure


def _by_state(counts: Counter[State]) -> go.Figure:
    labels, values = [STATE_LABELS[state] for state in STATES], [counts[state] for state in STATES]
    colours = [_STATES[label] for label in labels]
    bars = go.Bar(x=values, y=labels, text=values, orientation="h", marker_color=colours, textangle=0)
    return go.Figure(bars, {"yaxis": {"autorange": "reversed"}, "xaxis": {"visible": False}})


def _by_person(people: Sequence[str]) -> go.Figure:
    """People are placed by number, since their shortened names may be the same."""
    ticks = {"tickvals": list(range(len(people))), "ticktext": [escape(cut(name, 24)) for name in people]}
    axis = {**ticks, "autorange": "reversed", "showgrid": False, "zeroline": False}
    return go.Figure(layout={"yaxis": axis, "height": max(280, 100 + 30 * len(people))})


def _acceptance(fates: Mapping[str, Counter[str]]) -> go.Figure:
    figure = _by_person(list(fates)).update_layout(
        barmode="stack", barnorm="percent", xaxis_ticksuffix="%", showlegend=True
    )
    for fate, colour in _FATES.items():
        if any(counts := [own[fate] for own in fates.values()]):
            figure.add_bar(
                x=counts,
                y0=0,
                text=counts,
                name=fate,
                orientation="h",
                marker_color=colour,
                textangle=0,
                hoverinfo="text+name",
            )
    return figure


def _times(times: Mapping[str, Sequence[float]]) -> go.Figure:
    figure = _by_person(list(times)).update_layout(xaxis={"title": "seconds", "rangemode": "tozero"})
    if times:
        quantiles = np.transpose([np.percentile(own, (5, 25, 50, 75, 95)) for own in times.values()]).round(1).tolist()
        parts = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), quantiles, strict=True))
        figure.add_box(y=list(range(len(times))), orientation="h", marker_color=_BLUE, hoverinfo="x", **parts)
    return figure


def _operators(use: Mapping[str, Counter[str]]) -> go.Figure:
    operators = [operator for operator, _ in sum(use.values(), Counter()).most_common()]
    figure = go.Figure(layout={"yaxis": {"title": "items"}, "showlegend": True})
    for (name, counts), colour in zip(use.items(), (_BLUE, _GREEN), strict=True):
        if counts:
            figure.add_bar(x=operators, y=[counts[operator] for operator in operators], name=name, marker_color=colour)
    return figure
