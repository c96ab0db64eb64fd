"""Systems on one benchmark: their scores, and their sentences side by side."""

from typing import Any

import streamlit as st

from train.scoring.scores import SETTINGS, measured_rows, saved_rows
from ui.app.access import require
from ui.app.elements import show_error, show_left_notice
from ui.pages.compare.adding import benchmark_label, show_adding
from ui.pages.compare.results import show_charts, show_commands, show_printed, show_scores, show_sentences
from ui.widgets.binding import kept

SCORES, SENTENCES, ADD = VIEWS = ("Scores", "Sentences", "Add a system")

require("owner")
saved, faults = saved_rows()
rows = [*saved, *measured_rows()]

st.subheader("Compare", anchor=False)
st.write("BLEU says little about truth: one fixed sentence rivals trained systems on it. Read it beside fidelity.")
if faults:
    show_error("\n".join(faults), "saved")
with st.container():
    show_left_notice("saved")
with st.container(horizontal=True, vertical_alignment="center"):
    view = st.segmented_control(
        "View", VIEWS, required=True, label_visibility="collapsed", **kept("compare-view", SCORES, VIEWS)
    )
    keys = sorted({row.benchmark for row in rows}, key=lambda key: (key[0] != "logicnlg", key))
    shared: dict[str, Any] = {"label_visibility": "collapsed", "disabled": view == ADD, "width": 240}
    key = st.selectbox(
        "Benchmark", keys, format_func=benchmark_label, **shared, **kept("compare-benchmark", keys[0], keys)
    )
    setting = st.selectbox(
        "Setting", SETTINGS, format_func=str.capitalize, **shared, **kept("compare-setting", SETTINGS[0], SETTINGS)
    )

shown = [row for row in rows if (row.benchmark, row.setting) == (key, setting)]
if view == ADD:
    show_adding(saved)
elif not shown:
    st.write("Nothing has been scored in this setting.")
elif view == SENTENCES:
    show_sentences(shown)
else:
    show_scores(shown)
    show_charts(shown)
    show_commands(shown)
    show_printed(key[0])
