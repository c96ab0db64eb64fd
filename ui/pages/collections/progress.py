"""A collection's counts, the ways on from it, and the fill that is running or ran last."""

from collections.abc import Sequence

import streamlit as st

from engine.counting import counted
from store.workbench.collections import count_states
from store.workbench.records import Collection, State
from ui.app.access import require
from ui.app.navigation import ANNOTATE, REVIEW
from ui.app.notices import show_doubt, show_error, show_note
from ui.app.storage import open_database
from ui.workflows.filling.fill import latest_fill
from ui.workflows.jobs import Job

_STATES: dict[State, tuple[str, str]] = {
    "open": ("Open", "Waiting for an answer."),
    "disputed": ("Disputed", "The answers differ. Settle them on the Review page."),
    "gold": ("Gold", "It runs, matches its sentence and has a valid order."),
    "draft": ("Draft", "Saved, but not sound yet."),
    "rejected": ("Rejected", "Not worth keeping."),
    "inexpressible": ("Inexpressible", "The programme language cannot say it."),
}
_MESSAGES_SHOWN = 5


def show_progress(collection: Collection) -> None:
    job = latest_fill(open_database(), collection.id)
    was_running = job is not None and job.is_alive()

    @st.fragment(run_every=1 if was_running else None)
    def watch() -> None:
        require("owner")
        if job and was_running and not job.is_alive():
            st.rerun()
        _show_counts(collection, was_running)

    watch()


def show_job(job: Job) -> None:
    """It stands where the button that started it was, and so in view."""
    if job.is_alive():
        _show_running(job)
    else:
        _show_finished(job)


def _show_counts(collection: Collection, is_filling: bool) -> None:
    counts = count_states(open_database(), collection.id)
    if not counts:
        if not is_filling:
            show_note("This collection is empty. Add items below.", "empty")
        return
    with st.container(horizontal=True, border=True):
        for state, (label, meaning) in _STATES.items():
            st.metric(label, f"{counts[state]:,}", help=meaning, width=120)
    with st.container(horizontal=True, vertical_alignment="center"):
        here, can_annotate = {"collection": str(collection.id)}, collection.settings.is_open
        if st.button("Annotate", type="primary", icon=":material/edit_square:", disabled=not can_annotate):
            st.switch_page(ANNOTATE, query_params=here)
        st.page_link(REVIEW, label="Review", icon=":material/gavel:", query_params=here)
        if not can_annotate:
            st.caption("It is paused, so no items are handed out.")


@st.fragment(run_every=1)
def _show_running(job: Job) -> None:
    require("owner")
    if not job.is_alive():
        st.rerun()

    def stop() -> None:
        require("owner")
        job.is_stopped = True

    tally = job.progress
    doing = (
        f"{tally.done:,} of {counted(tally.total, 'sentence')}."
        if tally.done
        else "Working on the first table. Its items arrive together."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(1, tally.done / max(1, tally.total)), f"{doing} It goes on if you leave this page.")
        st.button("Stop", icon=":material/stop:", disabled=job.is_stopped, on_click=stop)


def _show_finished(job: Job) -> None:
    tally = job.progress
    if job.error:
        show_error(f"{job.error} {tally.summary}", "fill")
    elif tally.done < tally.total:
        show_doubt(f"Stopped. {tally.summary} Add the same again to go on from here.", "fill")
    else:
        show_note(tally.summary, "fill")
    if tally.problems:
        show_error(_some(tally.problems), "left-out")
    if tally.notes:
        show_doubt(_some(tally.notes), "remarks")
    if max(len(tally.problems), len(tally.notes)) > _MESSAGES_SHOWN:
        st.download_button("All messages", "\n".join([*tally.problems, *tally.notes]), "messages.txt")


def _some(messages: Sequence[str]) -> str:
    more = [f"And {len(messages) - _MESSAGES_SHOWN:,} more."] if len(messages) > _MESSAGES_SHOWN else []
    return "\n".join([*messages[:_MESSAGES_SHOWN], *more])
