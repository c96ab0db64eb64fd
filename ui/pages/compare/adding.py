"""Scoring a file of outputs, or one of the systems here, and removing what was saved."""

from collections.abc import Callable, Sequence

import streamlit as st

from engine import SortieError
from engine.models.catalogue import PATTERN, system_names
from train.datasets import DATA_SETS, at_hand, data_folder
from train.scoring.benchmark import Benchmark, Outputs, aligned, parse_outputs
from train.scoring.scores import (
    SAVED,
    SETTINGS,
    TABLE_ONLY,
    TRUSTED_METRICS,
    Listener,
    Row,
    checked_name,
    remove_row,
    save_row,
    score,
    under_free_name,
)
from train.scoring.writing import OFFERED, Writing
from ui.app.access import require
from ui.app.elements import leave_notice, show_error
from ui.app.navigation import DATA
from ui.pages.compare.results import open_benchmark
from ui.widgets.binding import enter, forget, kept, kept_files
from ui.widgets.choosers import fetch_if_large

_FILE, _HERE = "A file of outputs", "A system here"
_Source = Callable[[Benchmark, str, Listener], Outputs]


def benchmark_label(key: tuple[str, str]) -> str:
    return f"{DATA_SETS[key[0]].title if key[0] in DATA_SETS else key[0]}, {key[1]}"


def show_adding(saved: Sequence[Row]) -> None:
    keys = [(name, split) for split in ("validation", "test") for name in at_hand(data_folder(), split)]
    if keys:
        _show_form(keys)
    else:
        st.write("Scoring needs a data set's tables and references.")
        st.page_link(DATA, label="Get a data set", icon=":material/database:")
    for at, row in enumerate(saved):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{row.system} · {benchmark_label(row.benchmark)} · {row.setting}")
            with st.popover("Remove", key=f"removal-{at}-{len(saved)}"):
                st.button("Delete its scores", key=f"remove-{at}-{len(saved)}", on_click=_remove, args=(row,))


def _remove(row: Row) -> None:
    require("owner")
    remove_row(row)


def _show_form(keys: Sequence[tuple[str, str]]) -> None:
    with st.container(width=720):
        left, right = st.columns(2)
        key = left.selectbox(
            "Data set and split", keys, format_func=benchmark_label, **kept("scoring-benchmark", keys[0], keys)
        )
        setting = right.selectbox("It is shown", SETTINGS, **kept("scoring-setting", SETTINGS[0], SETTINGS))
        kind = kept("scoring-source", _FILE, (_FILE, _HERE))
        is_file = st.radio("Source", (_FILE, _HERE), horizontal=True, label_visibility="collapsed", **kind) == _FILE
        own_name, source = _choose_file() if is_file else _choose_system()
        name = st.text_input("Name in the table", placeholder=own_name, max_chars=80, **kept("scoring-name"))
        if st.button("Score it", type="primary", disabled=source is None) and source:
            try:
                benchmark = open_benchmark(key[0], key[1], data_folder())
                _add(checked_name(name.strip() or own_name), benchmark, setting, source)
            except SortieError as error:
                show_error(error.message, "adding")


def _choose_file() -> tuple[str, _Source | None]:
    label = "JSON that maps each table's id to its sentences, or a list or lines in the data set's order"
    files = kept_files(label, "scoring-file")
    retokenises = st.checkbox("Space its punctuation as the references do", **kept("scoring-retokenise", False))
    if not files:
        return "", None
    name, content = files[0]

    def read(benchmark: Benchmark, setting: str, listener: Listener) -> Outputs:
        found = parse_outputs(content, name, benchmark)
        return found.in_style(benchmark.style) if retokenises else found

    return name.rsplit(".", 1)[0][:80], read


def _choose_system() -> tuple[str, _Source]:
    left, right = st.columns(2)
    names, advice = [*system_names(), PATTERN], "For a whole split, `sortie outputs` is faster."
    model = left.selectbox("System", names, **kept("scoring-system", names[0], names))
    tables = right.number_input("The first tables", 1, help=advice, **kept("scoring-tables", 30))

    def write(benchmark: Benchmark, setting: str, listener: Listener) -> Outputs:
        fetch_if_large(model)
        writing = Writing(model, benchmark.style, setting == TABLE_ONLY, shares_model=True)
        found = writing.outputs(benchmark.first(tables), 1, lambda *done: listener("Writing", *done))
        return aligned(found[OFFERED], benchmark)

    return model, write


def _add(name: str, benchmark: Benchmark, setting: str, source: _Source) -> None:
    require("owner")
    bar = st.progress(0.0, "Starting…")

    def listener(stage: str, done: int, total: int) -> None:
        bar.progress(done / max(1, total), f"{stage}: {done} of {total} tables. Changing the form stops this.")

    outputs = source(benchmark, setting, listener)
    scores = score(outputs, benchmark, TRUSTED_METRICS, listener=listener)
    row = under_free_name(Row(name, SAVED, setting, scores, sentences=outputs.sentences, data=str(benchmark.data)))
    save_row(row)
    why = f", since “{name}” has the scores of other sentences" * (row.system != name)
    leave_notice("saved", f"Saved as “{row.system}”{why}. Rows that were scored on fewer tables stand last.")
    forget("scoring-", "compare-view")
    enter("compare-benchmark", row.benchmark)
    enter("compare-setting", setting)
    st.rerun()
