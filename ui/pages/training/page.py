"""Start runs, watch their queue, and use their models."""

import streamlit as st

from train.runs.summary import RunSummary, summaries
from ui.app.access import require
from ui.pages.training.card import leave_if_asked, show_run
from ui.pages.training.form import show_form, show_import

RUNS_SHOWN = 8
# A command may start a run while the page is idle.
SECONDS_WHILE_BUSY, SECONDS_WHILE_IDLE = 1.5, 10


def states(found: list[RunSummary]) -> list[tuple[str, bool]]:
    return [(summary.run.name, summary.is_live) for summary in found]


require("owner")

st.subheader("Train on your corrections", anchor=False)
st.write(
    "A run continues a model on a snapshot of your corrections and your collections' gold, mixed with other sentences "
    "so that it does not forget. Runs take turns, and go on if you close this page or stop the app."
)
show_form()
show_import()
drawn = states(summaries())


@st.fragment(run_every=SECONDS_WHILE_BUSY if any(is_live for _, is_live in drawn) else SECONDS_WHILE_IDLE)
def watch() -> None:
    require("owner")
    leave_if_asked()
    if states(found := summaries()) != drawn:  # the pace, or the models to start from, have changed
        st.rerun()
    live = sum(summary.is_live for summary in found)
    headings = {0: "Queue", live: "Earlier runs"}
    for place, summary in enumerate(found if st.session_state.get("all-runs") else found[: live + RUNS_SHOWN]):
        with st.container():  # one for each, so that a run that ends stays where it is
            heading = st.empty()
            if place in headings:
                heading.subheader(headings[place], anchor=False)
            show_run(summary, in_full=place == 0 or summary.state == "running")
    if len(found) > live + RUNS_SHOWN:
        st.toggle("Show all runs", key="all-runs")


watch()
