"""Exports, import, backup, snapshots and data sets. A file is built only when its button is pressed."""

from datetime import date

import streamlit as st
from rich.filesize import decimal

from engine import SortieError
from engine.display import counted
from store.tables import IMPORTED, TEST, VALIDATION, count_held, release_imported
from store.transfer.backup import backup_bytes
from store.transfer.exporting import SUFFIXES, UNITS, Form, count_exports, export, why_empty
from store.transfer.importing import import_export
from store.transfer.snapshots import take_snapshot
from store.workbench.collections import all_collections
from train.datasets import data_folder
from train.datasets.catalogue import PUBLICATIONS, Publication
from train.datasets.fetching import Fetched, fetch, remove
from train.examples.label_cache import cached_bytes, clear_cache
from ui.app.access import open_database, require
from ui.app.elements import show_doubt, show_error, show_note
from ui.app.jobs import Job, forget_job, latest_job, start_job
from ui.widgets.binding import keep_in_tab_only, kept, kept_files, kept_form
from ui.workflows.training.data_sets import holding, licence_of, overview, progress_of

FORMS: dict[Form, tuple[str, str]] = {
    "full": ("Everything", "Tables, items, every revision and unsaved edits. This is the one that can be imported."),
    "gold": ("Gold only", "One gold record on each line, with its table, for scripts."),
    "results": ("Results", "What stands for each item and correction, for a spreadsheet."),
    "answers": ("All answers", "Every revision by every person, for a spreadsheet."),
}
HOLDERS = {TEST: "Test splits of data sets", VALIDATION: "Validation splits of data sets"}
NOTES_SHOWN = 8


def show_data_sets() -> None:
    st.caption("People's sentences about tables, for training runs, collections and studies.")
    for publication, place in zip(PUBLICATIONS.values(), st.columns(len(PUBLICATIONS), border=True), strict=True):
        with place, st.container(key=f"data-set-{publication.name}"):
            _show_publication(publication)
    _show_labels()


def _show_publication(publication: Publication) -> None:
    answer, job = overview(publication, data_folder()), latest_job(publication.name)
    st.markdown(f"**{publication.title}** · [{publication.credit}]({publication.address})")
    st.caption(licence_of(publication))
    lines = holding(answer)
    st.text("\n".join([f"At hand, {decimal(answer['bytes'])}", *lines]) if lines else "Not at hand")
    if job and job.is_alive():
        _watch(publication, job)
        return
    _show_actions(publication, bool(lines))
    if job and job.error:
        show_error(job.error, f"fetch-{publication.name}")
    elif job and job.result:
        show_note(job.result.summary, f"fetch-{publication.name}")
        if job.result.doubts:
            show_doubt(job.result.doubts, f"fetch-{publication.name}")


def _show_actions(publication: Publication, is_at_hand: bool) -> None:
    name = publication.name
    with st.container(horizontal=True):
        if st.button(
            "Download again" if is_at_hand else "Download", key=f"download-{name}", icon=":material/download:"
        ):
            _start(publication, None)
            st.rerun()
        if is_at_hand:
            with st.popover("Remove"):
                st.caption("Deletes its files. Models, collections and studies that were made from it stay.")
                if st.button(f"Remove {publication.title}", type="primary"):
                    _remove(publication)
    with st.expander("Use a copy"), kept_form(f"copy-{name}"):
        source = st.text_input(
            "Folder, zip or URL",
            help="A copy of the publisher's repository, on the machine where Sortie runs or on a mirror.",
            **kept(f"source-{name}"),
        ).strip()
        if st.button("Take this copy", type="primary", key=f"take-{name}"):
            if source:
                _start(publication, source)
                keep_in_tab_only(f"source-{name}")
                st.rerun()
            show_error("Give a folder, a zip or a URL first.", f"source-{name}")


def _start(publication: Publication, source: str | None) -> None:
    def work(job: Job) -> Fetched:
        def hear(stage: str, done: int, total: int | None) -> None:
            if job.is_stopped:
                raise SortieError("data", "Stopped. Nothing was changed.")
            job.progress = stage, done, total

        return fetch(publication, data_folder(), source, hear)

    start_job(publication.name, work)


def _remove(publication: Publication) -> None:
    try:
        remove(publication, data_folder())
    except SortieError as error:
        show_error(error.message, f"remove-{publication.name}")
    else:
        forget_job(publication.name)
        st.rerun()


@st.fragment(run_every=1)
def _watch(publication: Publication, job: Job) -> None:
    require("owner")
    if not job.is_alive():
        st.rerun()
    _, done, total = progress = job.progress or ("", 0, None)
    st.progress(min(1, done / total) if total else 0, progress_of(*progress) if job.progress else "Starting…")
    if st.button("Stop", key=f"stop-{publication.name}", icon=":material/stop:", disabled=job.is_stopped):
        job.is_stopped = True


def _show_labels() -> None:
    if not (size := cached_bytes()):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Cached labels take {decimal(size)}. They let later runs start sooner.", width="content")
        is_asked = st.button("Clear the labels", icon=":material/delete:")
    if is_asked:
        try:
            clear_cache()
        except SortieError as error:
            show_error(error.message, "labels")
        else:
            st.rerun()


def show_exports() -> None:
    names = {collection.id: collection.name for collection in all_collections(database)}
    chosen = st.selectbox(
        "What to export",
        [0, *names],
        format_func=lambda at: names.get(at, "The whole store"),
        width=360,
        **kept("export-what", 0, [0, *names]),
    )
    collection_id = chosen or None
    counts = count_exports(database, collection_id)
    for form, place in zip(FORMS, st.columns(len(FORMS), border=True), strict=True):
        with place:
            show_export(form, collection_id, counts[form])
    if not all(counts.values()):
        st.caption(why_empty(counts, collection_id))


def show_export(form: Form, collection_id: int | None, count: int) -> None:
    label, about = FORMS[form]
    st.download_button(
        f"{label} ({SUFFIXES[form][1:].upper()})",
        lambda: export(database, form, collection_id).content,
        f"sortie-{form}-{date.today()}{SUFFIXES[form]}",
        "text/csv" if SUFFIXES[form] == ".csv" else "application/jsonl",
        on_click="ignore",
        disabled=not count,
        icon=":material/download:",
        width="stretch",
    )
    st.caption(f"**{UNITS[form]}: {count:,}.** {about}")


def show_import() -> None:
    st.caption("Adds an export of everything to this store. Nothing here is replaced, and nothing is added twice.")
    files = kept_files("An export", "merge-file", then=forget_import, label_visibility="collapsed")
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Import", icon=":material/upload:", type="primary", disabled=not files)
        skips = st.checkbox(
            "Skip conflicts",
            help="Where both have different revisions, keep this store's.",
            **kept("merge-skips", False),
        )
    if is_asked and files:
        try:
            with st.spinner("Checking every gold record…"):
                st.session_state.imported = import_export(database, files[0][1], skips)
            keep_in_tab_only("merge-")
        except SortieError as error:
            forget_import()
            show_error(error.message, "import")
        else:
            st.rerun()  # the counts above have changed
    if outcome := st.session_state.get("imported"):
        show_note(outcome.summary, "import")
        if notes := [*outcome.conflicts, *outcome.notes]:
            with st.container(height=260 if len(notes) > NOTES_SHOWN else "content", border=False):
                show_doubt("\n".join(notes), "import")


def forget_import() -> None:
    st.session_state.pop("imported", None)


def show_backup() -> None:
    st.caption("The whole store in one file, with its people and studies. `sortie restore FILE` brings it back.")
    st.download_button(
        "Download a backup",
        lambda: backup_bytes(database),
        f"sortie-backup-{date.today()}.db",
        "application/vnd.sqlite3",
        on_click="ignore",
        icon=":material/download:",
    )


def show_snapshot() -> None:
    st.caption("All gold in a folder that never changes, split by table. The Train page takes one for each run.")
    if st.button("Take a snapshot", icon=":material/photo_camera:"):
        try:
            with st.spinner("Checking every gold record…"):
                taken = take_snapshot(database)
        except SortieError as error:
            show_error(error.message, "snapshot")
        else:
            show_note(taken.summary, "snapshot")
            st.code(str(taken.folder), language=None, wrap_lines=True)


def show_holds(held: dict[str, int]) -> None:
    for holder, count in held.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{HOLDERS.get(holder, holder)} · {counted(count, 'table')}")
            if holder.startswith(IMPORTED) and st.button("Release for training", key=f"release-{holder}"):
                release_imported(database, holder)
                st.rerun()


require("owner")
database = open_database()

st.subheader("Export", anchor=False)
show_exports()
left, right = st.columns(2, gap="large")
with left:
    st.subheader("Import", anchor=False)
    show_import()
with right:
    st.subheader("Backup", anchor=False)
    show_backup()
    st.subheader("Snapshot", anchor=False)
    show_snapshot()
    if held := count_held(database):
        st.subheader("Tables kept out of training", anchor=False)
        show_holds(held)
st.subheader("Data sets", anchor=False)
show_data_sets()
