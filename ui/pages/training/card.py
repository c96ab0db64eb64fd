"""One run on the Train page: where it is, what it has learnt, and what can be done with it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from io import BytesIO
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine import SortieError
from engine.models.catalogue import is_generator
from train import Run
from train.runs.control import cancel
from train.runs.portable import can_export, exported_bytes, write_export
from train.runs.records import LABELLED, last_lines
from train.runs.summary import RunSummary
from ui.app import workspace
from ui.app.access import require
from ui.app.elements import show_error, show_note, show_quiet, show_strong
from ui.app.navigation import DESCRIBE, MODELS
from ui.workflows.training.runs import remove_run

_BADGES = {"queued": "orange", "running": "blue", "finished": "green", "failed": "red", "stopped": "gray"}
_LOG_LINES = 300
# A download is held in the app's memory.
_MOST_BYTES_DOWNLOADED = 500_000_000
Points = Sequence[Mapping[str, float]]
_COLOURS = ("#e08a1e", "#14a38b", "#5b6cf0", "#8a8f9c")


def show_run(summary: RunSummary, in_full: bool) -> None:
    run, progress = summary.run, summary.progress
    with st.container(border=True, key=f"run-card-{run.name}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_strong(run.name, run.name, width="content")
            st.markdown(f":{_BADGES[summary.state]}-badge[{summary.state}]", width="stretch")
            (_show_live_actions if summary.is_live else _show_actions)(summary)
        # Elements that come and go stay within one container, so that the expanders below keep their state.
        with st.container(gap="xsmall"):
            show_notice(f"run {run.name}")
            st.text(summary.standing)
            if summary.state == "running":
                st.progress(min(1.0, max(0.0, progress["done"] / max(1, progress["total"]))))
            if summary.cause:
                show_error(summary.cause, f"cause-{run.name}")
            if summary.findings:
                st.text("\n".join(summary.findings))
            show_quiet(summary.inputs, run.name)
        with st.container():
            if progress["losses"] or progress.get("checks"):
                if in_full:
                    _show_curves(summary)
                elif (panel := st.expander("Curves", key=f"curves-{run.name}", on_change="rerun")).open:
                    with panel:
                        _show_curves(summary)
        if summary.state == "finished" and (compared := progress.get("corrections")):
            st.expander("What it writes for each correction", in_full).dataframe(_comparison(compared), hide_index=True)
        if log := last_lines(run.log, _LOG_LINES):
            with st.expander("Log", key=f"log-{run.name}"):
                is_long = log.count("\n") > 9
                st.container(height=260 if is_long else "content", border=False, autoscroll=is_long).code(
                    log, language=None, wrap_lines=True
                )


def _comparison(compared: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Before": entry["before"]["text"], "After": entry["after"]["text"], "As saved": entry["after"]["agrees"]}
        for entry in compared
    )


def _show_curves(summary: RunSummary) -> None:
    progress, steps = summary.progress, summary.progress.get("steps")
    charts = {"losses": loss_chart(progress["losses"], steps)} if progress["losses"] else {}
    if len(checks := progress.get("checks", [])) > 1 or not charts:
        charts["checks"] = validation_chart(
            checks, steps, progress.get("kept_step"), progress.get("counted", "entities")
        )
    for place, (name, chart) in zip(st.columns(len(charts)), charts.items(), strict=True):
        place.plotly_chart(chart, key=f"{name}-{summary.run.name}", config={"displayModeBar": False})


def _button(label: str, run: Run, action: Callable[[], object], about: str | None = None) -> None:
    st.button(label, key=f"{label}-{run.name}", help=about, on_click=attempt, args=(f"run {run.name}", action))


def _show_live_actions(summary: RunSummary) -> None:
    run = summary.run
    if summary.is_stopping:
        about = "Kills it now. The steps since its last checkpoint are lost."
        _button("Stop by force", run, partial(stop, run, 0), about)
        st.button("Cancel", key=f"cancelled-{run.name}", disabled=True)  # takes the second of a double click
    else:
        _button("Cancel", run, partial(stop, run, None))


def _show_actions(summary: RunSummary) -> None:
    run = summary.run
    if summary.state == "finished":
        asked = (partial(_compare, run),)
        if not is_generator(run.model):
            st.button("Compare and promote", key=f"compare-{run.name}", type="primary", on_click=leave, args=asked)
        st.button("Describe with this model", key=f"use-{run.name}", on_click=leave, args=(partial(_describe, run),))
    elif summary.inputs:  # a damaged run has none
        _button("Train here" if summary.progress["stage"] == LABELLED else "Resume", run, partial(resume, run))
    if summary.inputs:
        with st.popover("Export", key=f"export-{run.name}"):
            _show_export(summary)
    with st.popover("Delete", key=f"delete-{run.name}"):
        st.write(f"This deletes the run and its {'model' if summary.state == 'finished' else 'checkpoint'} for good.")
        _button("Delete the run", run, partial(remove_run, run))


def _compare(run: Run) -> None:
    st.switch_page(MODELS, query_params={"candidate": run.name})


def _describe(run: Run) -> None:
    workspace.current().model = run.name
    st.switch_page(DESCRIBE)


def _show_export(summary: RunSummary) -> None:
    run = summary.run
    if not can_export(run):
        st.write("An export carries the run's labels, and those are yet to be searched.")
        _button("Search the labels", run, partial(resume, run, labels_only=True))
        return
    try:
        size = exported_bytes(run)
    except (SortieError, OSError) as error:
        show_error(str(error), f"export-{run.name}")
        return
    if size > _MOST_BYTES_DOWNLOADED:
        st.write("This run is too large to download. On the machine that serves the app:")
        st.code(f"sortie runs export {run.name} {run.name}.zip", language=None)
    else:
        st.download_button(
            "Download the zip file",
            partial(exported, run),
            f"{run.name}.zip",
            "application/zip",
            key=f"download-{run.name}",
            on_click="ignore",
            icon=":material/download:",
        )
    if summary.state != "finished":
        st.write("Train it on another machine, and import the folder that this leaves:")
        st.code(f"python -m train {run.name}.zip", language=None)


def loss_chart(losses: Points, steps: int | None) -> go.Figure:
    curves = zip((name for name in losses[0] if name != "step"), _COLOURS, strict=False)
    lines = [_line(losses, [point.get(name, 0) for point in losses], escape(name), colour) for name, colour in curves]
    return _chart(lines, steps, "training loss")


def validation_chart(checks: Points, steps: int | None, kept: int | None, things: str) -> go.Figure:
    shares = [100 * check["right"] / max(1, check["slots"]) for check in checks]
    line = _line(checks, shares, "validation", _COLOURS[2]).update(mode="lines+markers", showlegend=True)
    chart = _chart([line], steps, f"{escape(things)} right, %")
    for check, share in zip(checks, shares, strict=True):
        if check["step"] == kept:
            chart.add_scatter(x=[kept], y=[share], name="kept", mode="markers", marker={"size": 13, "color": "#14a38b"})
    return chart


def _line(points: Points, values: Sequence[float], name: str, colour: str) -> go.Scatter:
    mode = "lines" if len(points) > 1 else "markers"
    return go.Scatter(x=[point["step"] for point in points], y=values, name=name, mode=mode, line={"color": colour})


def _chart(lines: Sequence[go.Scatter], steps: int | None, measure: str) -> go.Figure:
    return go.Figure(lines).update_layout(
        height=260,
        margin={"l": 0, "r": 0, "t": 10, "b": 0},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis={"title": "step", "range": steps and [-0.02 * steps, 1.02 * steps]},
        yaxis_title=measure,
        dragmode=False,  # on a phone, a drag must scroll the page
    )


def attempt(place: str, action: Callable[[], object]) -> None:
    """For a callback. A refusal, or any text that `action` returns, is shown at `place` until the next action."""
    require("owner")
    try:
        outcome = action()
        st.session_state.training_notice = (place, show_note, outcome) if isinstance(outcome, str) else None
    except SortieError as error:
        st.session_state.training_notice = (place, show_error, error.message)


def show_notice(place: str) -> None:
    if (notice := st.session_state.get("training_notice")) and notice[0] == place:
        notice[1](notice[2], f"training-{place}")


def leave(going: Callable[[], None]) -> None:
    """For a callback, which cannot switch pages. A button's own value is lost if a run has just ended."""
    st.session_state.training_departure = going


def leave_if_asked() -> None:
    if going := st.session_state.pop("training_departure", None):
        going()


def resume(run: Run, labels_only: bool = False) -> None:
    try:
        run.launch(labels_only)
    except SortieError:
        if not run.is_live:  # or else it was a double click
            raise


def stop(run: Run, patience: float | None) -> None:
    try:
        cancel(run, patience)
    except SortieError:
        if run.is_live:  # or else it has just ended
            raise


def exported(run: Run) -> BytesIO:
    write_export(run, file := BytesIO())
    return file
