"""What several systems wrote about one table, side by side."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import streamlit as st

from engine import SortieError, check
from train.datasets import Entry, at_hand, data_folder
from train.scoring.benchmark import Benchmark, references
from train.scoring.scores import Row
from ui.app.elements import show_error
from ui.app.state import workspace
from ui.app.state.shelves import CACHED_FOR
from ui.widgets.binding import kept
from ui.widgets.choosers import fetching_encoder, show_if_compact
from ui.workflows.sentences.verdicts import checking_model, verdict_label

_MOST_SYSTEMS, _MOST_SENTENCES = 4, 12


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
                    with st.container(key=f"quiet-verdict-{at}-{number}"):
                        st.text(verdict_label(found.verdict, found.estimate, found.confidence))
    st.dataframe(pd.DataFrame({column.name: list(column.texts) for column in table.columns}), hide_index=True)
