"""A study's results on its owner's page, as plain text and charts. Plotly reads labels as HTML, so they are escaped."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st
from plotly.colors import qualitative, sample_colorscale
from streamlit.components.v2 import component

from engine import SortieError
from engine.metrics.analysis import Analysis, Scale
from engine.metrics.resampling import Estimate
from engine.studies.design import Design
from engine.studies.report import sections
from engine.studies.report.export import export_files, zipped
from engine.studies.report.figures import SHARE, Section, is_share, with_interval
from engine.studies.report.marks import Errors
from engine.studies.report.paper import methods
from engine.studies.report.results import Results, WrongSentence, results, wrong_sentences
from store.studies.managing import set_excluded
from store.studies.records import Study
from store.studies.results import queue_sentences, study_ratings
from ui.app.access import open_database, require
from ui.app.elements import leave_notice, reporting, show_doubt, show_left_notice, show_quiet, show_strong
from ui.widgets.binding import entered, forget, kept, kept_form

_LIVE_SECONDS = 15
_FIRST_TAB = {"scores": "Scores", "spans": "Errors", "pairs": "Preferences"}
_ROWS_WITHOUT_SCROLLING = 12
# In pixels. Streamlit wraps text only in rows taller than 64.
_TWO_LINES = 66
_PROSE = {"Sentence": 560, "A": 400, "B": 400, "Comment": 400}

_ACCENT = "#5b6cf0"
# From the worst score to the best, without relying on red against green.
_WORST_TO_BEST = ["rgb(224, 138, 30)", "rgb(190, 194, 208)", "rgb(91, 108, 240)"]
_LABEL_LENGTH = 24


def show_results(stored: Study) -> None:
    """Coverage, figures, raters, sentences and the export button."""
    require("owner")
    database, key = open_database(), str(stored.id)
    found = results(study := study_ratings(database, stored.id))

    def latest() -> Results:
        """With the ratings that came after the page was drawn."""
        current = study_ratings(database, stored.id)
        return found if current == study else results(current)

    live = st.fragment(run_every=None if study.closed else _LIVE_SECONDS)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(key=f"sentence-counts-{key}"):
            live(_show_counts)(latest, found)
        st.button("Refresh", icon=":material/refresh:", key=f"refresh-{key}")
        st.download_button(
            "Export",
            lambda: zipped(export_files(latest())),
            re.sub(r"\W+", "-", f"{study.name[:60]} results").strip("-") + ".zip",
            "application/zip",
            key=f"export-{key}",
            help="The report, a LaTeX table, a methods paragraph, and the ratings and figures as CSV and JSON.",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
    if found.counts.why_empty:
        show_doubt(found.counts.why_empty, f"empty-{key}")

    scores, raters, sentences, paragraph = st.tabs(
        [_FIRST_TAB[study.design.protocol], "Coverage and raters", study.design.units.capitalize(), "Methods"]
    )
    with scores:
        _show_scores(found, key)
    with raters:
        live(_show_coverage)(latest, key)
        show_section(sections.against_rest_section(found, named=True), f"rest-{key}")
        _show_exclusion(found, stored.id)
        show_section(sections.exclusions_section(found, named=True), f"exclusions-{key}")
    with sentences:
        _show_sentences(found, stored)
    with paragraph:
        st.caption("For a paper. Add who the raters were and what they were paid.")
        st.code(methods(found), language=None, wrap_lines=True)


def _show_counts(latest: Callable[[], Results], drawn: Results) -> None:
    require("owner")
    current = latest()
    st.text(str(current.counts))
    if current.counts != drawn.counts:
        st.caption("The ratings have changed. Refresh to bring the scores up to date.")


def _show_coverage(latest: Callable[[], Results], key: str) -> None:
    require("owner")
    current = latest()
    show_section(sections.coverage_section(current), f"coverage-{key}")
    show_section(sections.raters_section(current, named=True), f"raters-{key}", "No one has started yet.")


def _show_scores(found: Results, key: str) -> None:
    if not found.counts.exported:
        st.caption("Figures, agreement and tests between systems appear here as ratings arrive.")
        return
    if found.errors:
        with st.container(border=True):
            chart = errors_chart(found.errors, found.study.design)
            st.plotly_chart(chart, key=f"chart-errors-{key}", config={"displayModeBar": False})
            for place, section in enumerate(sections.error_sections(found)):
                show_section(section, f"errors-{place}-{key}")
    for at, name in enumerate(found.criteria):
        with st.container(border=True):
            show_strong(name, f"criterion-{at}-{key}")
            drawn = criterion_charts(found, at)
            for place, (column, chart) in enumerate(zip(st.columns(len(drawn)), drawn, strict=True)):
                column.plotly_chart(chart, key=f"chart-{at}-{place}-{key}", config={"displayModeBar": False})
            for place, section in enumerate(sections.criterion_sections(found, name)):
                show_section(section, f"scores-{at}-{place}-{key}")


def _show_sentences(found: Results, stored: Study) -> None:
    def queue_wrong(sentences: Sequence[WrongSentence]) -> str:
        with st.spinner("Finding programmes for the sentences…", show_time=True):
            return str(queue_sentences(open_database(), stored, sentences))

    key = stored.id
    if found.errors:
        show_marked_texts(sections.marked_texts(found), f"marked-{key}")
    if found.study.design.correctness:
        show_section(sections.wrong_section(found), f"wrong-{key}", "None is rated wrong by most of its raters.")
    if wrong := wrong_sentences(found):
        st.button(
            f"Send {len(wrong):,} to the annotation queue",
            key=f"queue-{key}",
            on_click=act,
            args=(partial(queue_wrong, wrong), f"queueing-{key}"),
        )
    show_left_notice(f"queueing-{key}")
    for place, section in enumerate(sections.checker_sections(found)):
        show_section(section, f"checker-{place}-{key}")
    show_section(sections.verification_section(found), f"verification-{key}")
    show_section(sections.splits_section(found), f"splits-{key}", "No two raters have disagreed.")
    show_section(sections.comments_section(found), f"comments-{key}")


def _show_exclusion(found: Results, study_id: int) -> None:
    excluded, form = found.study.excluded, f"exclusion-{study_id}-"

    def exclude_chosen() -> str:
        rater, reason = entered(f"{form}rater", None), entered(f"{form}reason").strip()
        if rater is None or not reason:
            raise SortieError("study", "Choose a rater and give a reason. The reason goes into the report.")
        set_excluded(open_database(), study_id, rater, True, reason)
        forget(form)
        return f"{rater} is excluded. Their ratings are kept, and count in no result."

    def take_back(rater: str) -> str:
        set_excluded(open_database(), study_id, rater, False)
        return f"{rater} counts again."

    outcome = f"excluding-{study_id}"
    if counted := [rater.name for rater in found.study.raters if rater.name not in excluded]:
        with kept_form(f"exclusion-{study_id}", horizontal=True, vertical_alignment="bottom"):
            chosen = kept(f"{form}rater", None, counted)
            st.selectbox("Rater to exclude", counted, index=None, placeholder="Choose", width=240, **chosen)
            st.text_input("Reason, for the report", max_chars=300, width=420, **kept(f"{form}reason"))
            st.button("Exclude", on_click=act, args=(exclude_chosen, outcome))
    show_left_notice(outcome)
    for standing in found.raters:
        if standing.excluded is not None:
            with st.container(horizontal=True, vertical_alignment="center"):
                undo = partial(take_back, standing.rater.name)
                st.button("Undo", key=f"undo-{standing.alias}-{study_id}", on_click=act, args=(undo, outcome))
                st.text(f"{standing.rater.name} is excluded: {standing.excluded}")


def show_marked_texts(texts: list[dict[str, object]], key: str) -> None:
    st.markdown("**The marked text**")
    st.caption("The more of its raters marked a word, the darker it is." if texts else "No rater has marked an error.")
    if texts:
        css, js = ((Path(__file__).parent / f"browser/marked_text.{kind}").read_text("utf-8") for kind in ("css", "js"))
        component("marked_text", css=css, js=js)(key=key, data=texts)


def show_section(section: Section, key: str, if_empty: str = "") -> None:
    if not section.rows and not if_empty:
        return
    st.markdown(f"**{section.title}**")
    if not section.rows:
        st.caption(if_empty)
        return
    widths = {header: _PROSE.get(header) for header in section.rows[0]}
    st.dataframe(
        section.rows,
        hide_index=True,
        height="content" if len(section.rows) <= _ROWS_WITHOUT_SCROLLING else "auto",
        column_config={
            header: st.column_config.Column(width=width, alignment="left") for header, width in widths.items()
        },
        row_height=_TWO_LINES if widths.keys() & {"Sentence", "A"} else None,
        placeholder="",
    )
    if section.notes:
        show_quiet("\n".join(section.notes), key)


def criterion_charts(results: Results, at: int) -> list[go.Figure]:
    study, criterion = results.study, results.study.design.criteria[at]
    if not (found := results.preferences.get(criterion.name)):
        counts = {
            system: results.tally.counts[at][[output.system == system for output in study.outputs]].sum(axis=0)
            for system in study.systems
        }
        analysis = results.criteria[criterion.name]
        return [means_chart(analysis), shares_chart(counts, criterion.labels), kappa_chart(analysis)]
    rates = _dots({system: record.win_rate for system, record in found.records.items()}, SHARE)
    outcomes = {system: (each.losses, each.ties, each.wins) for system, each in found.records.items()}
    return [
        rates.update_xaxes(title="Win rate, with 95% interval", range=[-0.03, 1.03], tickformat=".0%"),
        shares_chart(outcomes, ("Lost", "Tied", "Won")),
        _dots(found.strengths).update_xaxes(title="Strength, with 95% interval", zeroline=True),
    ]


def errors_chart(found: Errors, design: Design) -> go.Figure:
    rates: dict[str, list[float]] = {}
    for each in found.frequencies:
        if each.category:
            rates.setdefault(each.system, []).append(each.per_text.value or 0)
    figure = _bars(rates, [category.name for category in design.categories], qualitative.Safe, "%{x:.2f}")
    figure.update_layout(height=figure.layout.height + 50)  # on a phone the legend takes several lines
    return figure.update_xaxes(title=f"Marks per {design.unit} and rater", rangemode="nonnegative")


def means_chart(analysis: Analysis) -> go.Figure:
    values = analysis.scale.values or (0, 1)
    margin = (values[-1] - values[0]) * 0.03
    means = {system: summary.mean for system, summary in analysis.systems.items()}
    return _dots(means, analysis.scale).update_xaxes(
        title="Mean, with 95% interval",
        range=[values[0] - margin, values[-1] + margin],
        tickformat=".0%" if is_share(analysis.scale) else None,
    )


def kappa_chart(analysis: Analysis) -> go.Figure:
    kappas = {system: summary.kappa for system, summary in analysis.systems.items()}
    lowest = min([0, *(each.interval[0] if each.interval else each.value or 0 for each in kappas.values())])
    return _dots(kappas).update_xaxes(title="Fleiss' κ, with 95% interval", range=[lowest - 0.04, 1.04], zeroline=True)


def shares_chart(counts: Mapping[str, Sequence[float]], labels: Sequence[str]) -> go.Figure:
    """How each system's ratings on one criterion divide among the scores."""
    shares = {system: [count / max(sum(row), 1) for count in row] for system, row in counts.items()}
    figure = _bars(shares, labels, sample_colorscale(_WORST_TO_BEST, len(labels)), "%{x:.1%}")
    return figure.update_xaxes(title="Share of ratings", tickformat=".0%", range=[0, 1])


def _bars(rows: Mapping[str, Sequence[float]], labels: Sequence[str], colours: Sequence[str], hover: str) -> go.Figure:
    bars = [
        go.Bar(x=column, orientation="h", name=_plain(label), marker_color=colour, hovertemplate=hover)
        for column, label, colour in zip(zip(*rows.values(), strict=True), labels, colours, strict=False)
    ]
    return _by_system(go.Figure(bars), list(rows)).update_layout(
        barmode="stack", legend={"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"}
    )


def _dots(estimates: Mapping[str, Estimate], scale: Scale | None = None) -> go.Figure:
    def reach(end: int) -> list[float | None]:
        return [abs(each.interval[end] - (each.value or 0)) if each.interval else None for each in estimates.values()]

    dots = go.Scatter(
        x=[each.value for each in estimates.values()],
        mode="markers",
        marker={"color": _ACCENT, "size": 10},
        error_x={"arrayminus": reach(0), "array": reach(1), "color": _ACCENT},
        hovertext=[f"{_plain(system)}: {with_interval(each, scale)}" for system, each in estimates.items()],
        hoverinfo="text",
    )
    return _by_system(go.Figure(dots), list(estimates)).update_xaxes(showgrid=True)


def _by_system(figure: go.Figure, systems: list[str]) -> go.Figure:
    """Rows are placed by number, so that a system called "2024" is not taken for one."""
    places = list(range(len(systems)))
    figure.update_traces(y=places).update_xaxes(fixedrange=True)
    figure.update_yaxes(
        tickvals=places,
        ticktext=[*map(_plain, systems)],
        range=[len(systems) - 0.5, -0.5],
        fixedrange=True,
        zeroline=False,
    )
    return figure.update_layout(height=100 + 30 * len(systems), margin={"l": 0, "r": 10, "t": 30, "b": 55})


def _plain(text: str) -> str:
    return escape(text if len(text) <= _LABEL_LENGTH else f"{text[: _LABEL_LENGTH - 1]}…", quote=False)


def act(action: Callable[[], str], place: str) -> None:
    """For a button among the results, whose message is shown beside it."""
    require("owner")
    with reporting(place):
        leave_notice(place, action())
