"""What the systems scored, as a table and a chart, and what they wrote, side by side."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from textwrap import wrap

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine import SortieError, check
from engine.display import counted
from train.datasets import Entry, at_hand, data_folder
from train.scoring.benchmark import Benchmark, fault_lines, references
from train.scoring.scores import FIGURES, OURS, PRINTED_FIGURES, RELEASED, SAVED, Row, judge_line, printed_rows, trusted
from ui.app import workspace
from ui.app.elements import show_error, show_quiet
from ui.app.shelves import CACHED_FOR
from ui.widgets.binding import kept
from ui.widgets.choosers import fetching_encoder, show_if_compact
from ui.workflows.sentences.verdicts import checking_model, verdict_label

_COLOURS = {OURS: "#5b6cf0", RELEASED: "#8a8f9c", SAVED: "#e08a1e"}
_FIDELITIES = ("parser_fidelity", "entailment_fidelity")
# In characters.
_LABEL_WIDTH = 42
_ONE_DECIMAL = st.column_config.NumberColumn(format="%.1f")

_MOST_SYSTEMS, _MOST_SENTENCES = 4, 12


def _label(row: Row) -> str:
    """We train some of the systems whose outputs were released, so a name alone may stand twice."""
    return f"{row.system} (released)" if row.source == RELEASED else row.system


def _tables(row: Row) -> int:
    return count if isinstance(count := row.scores.get("tables"), int) else 0


def _width(texts: Sequence[str]) -> int:
    """In pixels, for the longest."""
    return min(340, 26 + round(6.2 * max(map(len, texts))))


def _trusted(rows: Sequence[Row]) -> list[Row]:
    return [replace(row, scores=trusted(row.scores)) for row in rows]


def show_scores(rows: Sequence[Row]) -> None:
    rows = _trusted(rows)
    shown = {
        key: label for key, label in FIGURES.items() if key != _FIDELITIES[1] or any(key in r.scores for r in rows)
    }
    frame = pd.DataFrame(
        {
            "System": _label(row),
            **{label: row.scores.get(key) for key, label in shown.items()},
            "Tables": row.scores.get("tables"),
            "Note": row.note,
        }
        for row in sorted(rows, key=lambda row: -_tables(row))
    )
    # Left to itself, the grid gives the figures room and cuts the names and notes.
    config = {
        label: st.column_config.NumberColumn(format="%.1f", width=_width([label])) for label in shown.values()
    } | {
        "System": st.column_config.TextColumn(pinned=True, width=_width(["System", *map(_label, rows)])),
        "Tables": st.column_config.NumberColumn(width=_width(["Tables"])),
        "Note": st.column_config.TextColumn(width=_width(["Note", *(row.note for row in rows)])),
    }
    st.dataframe(frame, hide_index=True, height="content", column_config=config, placeholder="–")
    judges = (judge_line(card) for row in rows for card in row.scores.get("judges", {}).values())
    faults = [f"{row.system}: {line}" for row in rows if row.source == SAVED for line in fault_lines(row.scores)]
    show_quiet("\n".join([*dict.fromkeys(judges), *faults]), "judges")


def show_charts(rows: Sequence[Row]) -> None:
    """Systems are ranked only against those that were scored on as many tables."""
    known = [row for row in _trusted(rows) if row.scores.get("bleu3") is not None]
    known = [row for row in known if any(row.scores.get(fidelity) is not None for fidelity in _FIDELITIES)]
    for at, count in enumerate(sorted(set(map(_tables, known)), reverse=True)):
        st.markdown(f"**Scored on {counted(count, 'table')}**" + ", and so not comparable with those above" * bool(at))
        for fidelity in _FIDELITIES:
            if alike := [row for row in known if _tables(row) == count and row.scores.get(fidelity) is not None]:
                key = f"chart-{fidelity}-{count}"
                st.plotly_chart(chart(alike, fidelity), key=key, config={"displayModeBar": False})


def chart(rows: Sequence[Row], fidelity: str) -> go.Figure:
    """A system's BLEU-3 and its fidelity, side by side."""
    rows = sorted(rows, key=lambda row: row.scores[fidelity])
    places, figure = list(range(len(rows))), go.Figure()
    for source, colour in _COLOURS.items():
        if own := [at for at in places if (rows[at].source if rows[at].source in _COLOURS else SAVED) == source]:
            values, name = [rows[at].scores[fidelity] for at in own], source.capitalize()
            figure.add_bar(x=values, y=own, orientation="h", name=name, marker_color=colour, opacity=0.75, width=0.75)
    marker = {"symbol": "diamond", "size": 10, "color": "#14a38b", "line": {"width": 1, "color": "white"}}
    figure.add_scatter(x=[row.scores["bleu3"] for row in rows], y=places, mode="markers", name="BLEU-3", marker=marker)
    figure.update_traces(hovertemplate="%{x:.1f}")
    lines = [wrap(_label(row), _LABEL_WIDTH) for row in rows]
    # Plotly reads tags and $…$ in labels.
    names = ["<br>".join(escape(line, quote=False).replace("$", "&#36;") for line in own) for own in lines]
    return figure.update_layout(
        height=110 + max(26, 16 * max(map(len, lines))) * len(rows),
        margin={"l": 0, "r": 12, "t": 30, "b": 0},
        barmode="overlay",
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        xaxis={
            "range": [0, 100],
            "showgrid": True,
            "title": f"Bars: {FIGURES[fidelity].lower()}, in %",
            "automargin": True,
        },
        yaxis={
            "tickvals": places,
            "ticktext": names,
            "range": [-0.6, len(rows) - 0.4],
            "zeroline": False,
            "automargin": True,
        },
        dragmode=False,
    )


def show_commands(rows: Sequence[Row]) -> None:
    if ours := [row for row in rows if row.source == OURS]:
        with st.expander("Our rows' budgets and commands"):
            for row in ours:
                st.text(f"{row.system}: {row.budget}")
                st.code(row.command, language=None, wrap_lines=True)


def show_printed(dataset: str) -> None:
    if printed := printed_rows(dataset):
        with st.expander("The papers' printed figures, on the test split"):
            st.caption("SP-Acc and NLI-Acc come from other judges than ours, and cannot be compared with our fidelity.")
            frame = pd.DataFrame([[name, *own] for name, own in printed.items()], columns=["System", *PRINTED_FIGURES])
            config = dict.fromkeys(PRINTED_FIGURES, _ONE_DECIMAL)
            st.dataframe(frame, hide_index=True, height="content", column_config=config)


@st.cache_resource(max_entries=2, ttl=CACHED_FOR, show_spinner="Reading the data set…")
def open_benchmark(dataset: str, split: str, data: Path) -> Benchmark:
    return Benchmark.open(dataset, split, data)


def show_sentences(rows: Sequence[Row]) -> None:
    saved = {row.system: row for row in rows if row.sentences}
    if not saved:
        st.write("Sentences are shown for outputs that were scored here. Add a system to see its own.")
        return
    dataset, split = rows[0].benchmark
    folders = [Path(row.data) for row in saved.values() if row.data]
    try:
        folder = next((own for own in folders if dataset in at_hand(own, split)), data_folder())  # type: ignore[arg-type]
        entries = open_benchmark(dataset, split, folder).entries
    except SortieError as error:
        show_error(error.message, "sentences")
        return
    left, right = st.columns(2)
    place = f"sentences-{dataset}-{split}-{rows[0].setting}-"
    names = left.multiselect(
        "Systems", list(saved), max_selections=_MOST_SYSTEMS, **kept(f"{place}systems", list(saved)[:3], saved)
    )
    keys = [key for key in entries if any(key in saved[name].sentences for name in names)]
    chosen = kept(f"{place}table", next(iter(keys), None), keys)
    if key := right.selectbox("Table", keys, format_func=lambda key: f"{entries[key].title[:80]} ({key})", **chosen):
        written = [(name, saved[name].sentences.get(key, ())) for name in names]
        _show_table(entries[key], [("People's references", references(entries[key])), *written])


def _show_table(entry: Entry, written: Sequence[tuple[str, Sequence[str]]]) -> None:
    table, model = entry.table(), checking_model(workspace.current().model)
    shown = [sentence for _, sentences in written for sentence in sentences[:_MOST_SENTENCES] if sentence.strip()]
    checks = {}
    try:
        with fetching_encoder(model):
            checks = {sentence: check(table, sentence, model=model) for sentence in dict.fromkeys(shown)}
    except SortieError as error:
        show_error(error.message, "verdicts")
    show_if_compact(model, [found.system for found in checks.values()])
    for at, (place, (name, sentences)) in enumerate(zip(st.columns(len(written), border=True), written, strict=True)):
        with place.container(key=f"sentence-system-{at}"):
            st.text(name)
        if not sentences:
            place.caption("It has no output for this table.")
        for number, sentence in enumerate(sentences[:_MOST_SENTENCES]):
            with place.container(gap=None):
                st.text(sentence or "(blank)")
                if found := checks.get(sentence):
                    show_quiet(verdict_label(found.verdict, found.estimate, found.confidence), f"verdict-{at}-{number}")
    st.dataframe(pd.DataFrame({column.name: list(column.texts) for column in table.columns}), hide_index=True)
