"""A collection's counts, the forms that start a fill, and the fill that is running or ran last."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from engine.display import counted
from engine.models.catalogue import COMPACT, CURRENT, model_names
from engine.systems.describing import MOST_DESCRIPTIONS
from engine.tables.choices import Choices
from engine.tables.formats.detection import FORMATS
from store.workbench.collections import count_states
from store.workbench.records import Collection, State
from ui.app.access import open_database, require
from ui.app.elements import show_doubt, show_error, show_note
from ui.app.jobs import Job
from ui.app.navigation import ANNOTATE, REVIEW
from ui.app.unsent import unsent
from ui.widgets.binding import forget, kept, kept_files, recalled
from ui.widgets.choosers import choose_data_set
from ui.widgets.table_chooser import choose_sheet
from ui.workflows.filling import Fill, data_set_supply, latest_fill, start_fill
from ui.workflows.supply import PER_TABLE, File, Supply, examples_supply, pairs_supply, tables_supply, uploaded_files

_STATES: dict[State, tuple[str, str]] = {
    "open": ("Open", "Waiting for an answer."),
    "disputed": ("Disputed", "The answers differ. Settle them on the Review page."),
    "gold": ("Gold", "It runs, matches its sentence and has a valid order."),
    "draft": ("Draft", "Saved, but not sound yet."),
    "rejected": ("Rejected", "Not worth keeping."),
    "inexpressible": ("Inexpressible", "The programme language cannot say it."),
}
_MESSAGES_SHOWN = 5
# Makes the supply, given a seed. That may be slow or fail, so it is left to the job.
Supplier = Callable[[int], Supply]
# What is said of the files that are given, and goes with them.
_GIVEN = "fill-given-"
_PAIRS = "table,sentence\nferries.csv,Marram has the most passengers."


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


def show_fill_forms(collection: Collection) -> None:
    forms: dict[str, Callable[[], Supplier | str]] = {
        "Tables": _tables,
        "Sentences": _sentences,
        "Data set": _data_set,
        "Examples": _examples,
    }
    job = latest_fill(open_database(), collection.id)
    # Files that went in are cleared away, or the next upload's tick would make a test split of them too.
    if job and not job.is_alive() and job.progress.is_complete and unsent().get("filling") == collection.id:
        unsent().put("filling", None)
        forget(_GIVEN)
    st.markdown("**Add items**")
    kind = st.segmented_control(
        "From", list(forms), required=True, label_visibility="collapsed", **kept("fill-from", "Tables", forms)
    )
    supplier = forms[kind or "Tables"]()
    is_test_split = kind in ("Tables", "Sentences") and st.checkbox(
        "These tables are a test split",
        help="They stay out of every training snapshot. This cannot be undone.",
        **kept(f"{_GIVEN}test-split", False),
    )
    models = list(dict.fromkeys([CURRENT, *model_names(), COMPACT]))
    with st.expander("Model and seed"), st.container(horizontal=True):
        model = st.selectbox("Model that suggests", models, **kept("fill-model", CURRENT, models))
        explanation = "For the model's sentences, and for a data set's sample."
        seed = st.number_input("Seed", 0, 10**9, help=explanation, **kept("fill-seed", 0))
    report = st.container()
    if st.button("Add to the collection", type="primary", disabled=job is not None and job.is_alive()):
        if isinstance(supplier, str):
            with report:
                show_error(supplier, "lacking")
            return
        require("owner")
        start_fill(Fill(open_database(), collection.id, model, seed, is_test_split), lambda: supplier(seed))
        unsent().put("filling", collection.id)
        st.rerun()
    if job:
        with report:
            show_job(job)


def _tables() -> Supplier | str:
    """Each form gives its supplier, or says what it lacks."""
    st.caption("The model writes sentences about each table, its mistakes and doubts among them.")
    files, per_table = _table_files(), _per_table()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        every_sheet = recalled(f"{_GIVEN}every-sheet", False)
        sheet = choose_sheet(f"{_GIVEN}sheet", disabled=every_sheet)
        st.checkbox("Take every sheet", **kept(f"{_GIVEN}every-sheet", False))
    choices = Choices(sheet=None if every_sheet else sheet)
    return (lambda _: tables_supply(files(), per_table, choices, every_sheet)) if files else "Choose some tables first."


def _sentences() -> Supplier | str:
    st.caption("Your own sentences get programmes for their names and numbers. List each beside its table's file:")
    st.code(_PAIRS, language=None, wrap_lines=True)
    pairs, files = kept_files("The sentences: a CSV, xlsx or JSONL file", f"{_GIVEN}pairs"), _table_files()
    if not pairs or files is None:
        return "Choose both the sentences and their tables first."
    [(name, content)] = pairs
    return lambda _: pairs_supply(File(name, lambda: content), files())


def _data_set() -> Supplier:
    st.caption("People's sentences from a published data set. Its test tables are then kept out of training.")
    name, split, folder = choose_data_set(first="train")
    limit = st.number_input("At most, in sentences", 1, step=100, width=220, **kept("fill-limit", 500))
    return lambda seed: data_set_supply(name, Path(folder) if folder else None, split).sample(limit, seed)


def _examples() -> Supplier:
    st.caption("The model writes sentences about the example tables of the Describe page.")
    per_table = _per_table()
    return lambda _: examples_supply(per_table)


def _table_files() -> Callable[[], list[File]] | None:
    label = f"The tables: {FORMATS} files, or a zip of them"
    uploads = kept_files(label, f"{_GIVEN}tables", many=True)
    return (lambda: uploaded_files(uploads)) if uploads else None


def _per_table() -> int:
    own = kept("fill-per-table", PER_TABLE)
    return int(st.number_input("Sentences for each table", 1, MOST_DESCRIPTIONS, width=220, **own))
