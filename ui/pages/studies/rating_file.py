"""Ratings made elsewhere: a file, its mapping beside a preview, and a study's charts and export."""

import re
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from hashlib import sha256
from typing import Any

import streamlit as st

from engine import SortieError
from engine.studies.rating_files.choices import ROLES, KappaOptions, OpenReading
from engine.studies.rating_files.export import by_system, export_files, methods, score_counts
from engine.studies.rating_files.layout import Layout, column_names, find_layout
from engine.studies.rating_files.reader import FileResults, analyse_sheet, open_sheet
from engine.studies.rating_files.sheet import RatingSheet
from engine.studies.report import figures
from engine.studies.report.export import zipped
from ui.app.elements import cut, show_doubt, show_error, show_note, show_quiet, show_strong
from ui.app.unsent import unsent
from ui.pages.studies.results import kappa_chart, means_chart, shares_chart, show_section
from ui.widgets.binding import kept_files, tied

# In the address, in place of a study's id.
FROM_FILE = "file"
_ENTRY, _PREVIEWED, _MOST_COLUMNS = "ratings mapping", 30, 200
_ROWS = {
    "ratings": "One rater's scores for one item",
    "items": "An item, with a column for each rater",
    "raters": "A rater, with a column for each item",
    "counts": "An item, with a count of each score",
}
_PARTS = {"first": "Its first part", "last": "Its last part", "none": "No part: there is one criterion"}


def show_rating_file() -> None:
    label = "A table of ratings, or an export of Label Studio, MTurk, Google Forms or Qualtrics"
    if not (files := kept_files(label, "ratings-file")):
        st.caption("You get agreement, means, charts and a report. The file is not stored.")
        return
    ((name, data),) = files
    try:
        sheet = open_sheet(data, name)
    except SortieError as error:
        show_error(error.message, "ratings")
        return
    digest, kept = sha256(data).hexdigest(), unsent().get(_ENTRY, {})
    kept = kept if kept.get("file") == digest else {"file": digest, "choices": {}, "confirmed": False}
    choices, layout, found, fault = KappaOptions(**kept["choices"]), None, None, None
    try:
        layout = find_layout(sheet, choices)
        found = analyse_sheet(sheet, choices)
    except SortieError as error:
        fault = error

    def change(**changes: Any) -> None:
        # Two widgets may have changed in one run.
        latest = entry["choices"] if (entry := unsent().get(_ENTRY, {})).get("file") == digest else {}
        unsent().put(_ENTRY, {"file": digest, "choices": latest | changes, "confirmed": False})

    if found and kept["confirmed"]:
        _show_results(found, name, choices, change)
        return
    mapping, preview = st.columns([2, 3], gap="medium")
    with mapping:
        _show_mapping(sheet, choices, layout, change)
    with preview:
        if isinstance(fault, OpenReading):
            show_doubt(fault.message, "ratings")
            _offer(fault, change)
        elif fault:
            show_error(fault.message, "ratings")
        elif found:
            show_note("\n".join(found.read), "ratings")
        _show_preview(sheet, layout)
        if found:
            show_quiet("\n".join(found.notes).replace("with --scale", "under Scale"), "ratings")
    with mapping.container(horizontal=True):
        confirmed = {**kept, "choices": asdict(choices), "confirmed": True}
        st.button("Confirm", type="primary", disabled=not found, on_click=unsent().put, args=(_ENTRY, confirmed))
        st.button("Start again", disabled=choices == KappaOptions(), on_click=unsent().put, args=(_ENTRY, None))


def _offer(fault: OpenReading, change: Callable[..., None]) -> None:
    for at, (about, more) in enumerate(fault.readings.items()):
        with st.container(horizontal=True, vertical_alignment="center", key=f"reading-{at}"):
            st.button("Read it so", key=f"read-as-{at}", on_click=partial(change, **more))
            st.text(about)


def _show_mapping(
    sheet: RatingSheet, choices: KappaOptions, layout: Layout | None, change: Callable[..., None]
) -> None:
    """Each box shows what was found until the person chooses otherwise."""
    names = column_names(sheet)
    if layout:
        roles: dict[str, Any] = {role: names[layout.columns[role]] if role in layout.columns else "" for role in ROLES}
        choices = replace(choices, rows=layout.rows, score=[names[at] for at in layout.scores], **roles)
    names = list(dict.fromkeys(names))

    def box(name: str) -> dict[str, Any]:
        return tied(f"field-ratings-{name}", getattr(choices, name), lambda value: change(**{name: value}))

    def text_box(name: str, separator: str) -> dict[str, Any]:
        def typed(text: str) -> None:
            change(**{name: [each.strip() for each in re.split(separator, text) if each.strip()]})

        return tied(f"field-ratings-{name}", f"{separator} ".join(getattr(choices, name)), typed)

    st.selectbox("Each row is", _ROWS, None, _ROWS.__getitem__, placeholder="Not known yet", **box("rows"))
    across = {"raters": "item", "items": "rater", "counts": "rater"}.get(choices.rows or "")
    for role, place in zip(("item", "rater", "system", "criterion"), [*st.columns(2), *st.columns(2)], strict=True):
        none = "In the headers" if role == across else "No column"
        shown = partial(lambda none, name: cut(name, 60) or none, none)
        options: dict[str, Any] = {"placeholder": "Not known yet", "disabled": role == across}
        place.selectbox(role.capitalize(), ["", *names], None, shown, **options, **box(role))
    st.multiselect("Columns of scores", names, format_func=partial(cut, most=60), **box("score"))
    if choices.rows in ("items", "raters") or choices.criterion_in:
        label = "In a header such as ann_fluency, the criterion is"
        st.selectbox(label, _PARTS, None, _PARTS.__getitem__, placeholder="As the headers tell", **box("criterion_in"))
    missing, scale = st.columns(2)
    missing.text_input("Codes for no rating", placeholder="-99, skip", **text_box("missing", ","))
    hint = "From worst to best: 1-5, or bad,fair,good. For each criterion its own: fluency=1-5; correct=no,yes"
    scale.text_input("Scale", placeholder="The scores that occur", help=hint, **text_box("scale", ";"))


def _show_preview(sheet: RatingSheet, layout: Layout | None) -> None:
    """The columns in use come first, since an export may begin with thirty others."""
    roles = {at: role for role, at in layout.columns.items()} | dict.fromkeys(layout.scores, "score") if layout else {}
    names, rows = column_names(sheet), sheet.rows[:_PREVIEWED]
    shown = {
        f"{cut(names[at], 40)}{f' → {roles[at]}' if at in roles else ''}{' ' * names[:at].count(names[at])}": at
        for at in list(dict.fromkeys([*roles, *range(len(names))]))[:_MOST_COLUMNS]
    }
    st.dataframe({title: [cut(row.cells[at]) for row in rows] for title, at in shown.items()}, height=320)


def _show_results(found: FileResults, name: str, choices: KappaOptions, change: Callable[..., None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_strong("\n".join(found.read), "ratings-read")
        st.button("Change the mapping", on_click=change)
        st.download_button(
            "Export",
            lambda: zipped(export_files(found, name, choices.command(name))),
            re.sub(r"\W+", "-", f"{name.rpartition('.')[0][:60]} results").strip("-") + ".zip",
            "application/zip",
            help="The report, a LaTeX table, a methods paragraph, and the ratings and figures as CSV and JSON.",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
    scores, paragraph = st.tabs(["Scores", "Methods"])
    for at, (criterion, analysis) in enumerate(found.criteria.items()):
        with scores.container(border=True):
            show_strong(criterion, f"criterion-{at}-file")
            drawn = [means_chart(by_system(analysis))] if analysis.scale.values else []
            drawn += [shares_chart(score_counts(found, criterion), analysis.scale.labels)] * (
                len(analysis.scale.labels) > 1
            )
            drawn.append(kappa_chart(by_system(analysis)))
            for place, (column, chart) in enumerate(zip(st.columns(len(drawn)), drawn, strict=True)):
                column.plotly_chart(chart, key=f"chart-{at}-{place}-file", config={"displayModeBar": False})
            show_section(figures.scores_section(analysis, "items"), f"scores-{at}-file")
            show_section(figures.comparisons_section(analysis), f"comparisons-{at}-file")
    with paragraph:
        st.caption("For a paper. Add what was rated, who the raters were and what they were paid.")
        st.code(methods(found), language=None, wrap_lines=True)
        st.caption("The same figures in a terminal:")
        st.code(choices.command(name), language=None, wrap_lines=True)
