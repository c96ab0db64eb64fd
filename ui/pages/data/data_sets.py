"""The published data sets: what is at hand, getting and removing each, and the cache of their labels."""

import streamlit as st
from rich.filesize import decimal

from engine import SortieError
from train.datasets import data_folder
from train.datasets.catalogue import PUBLICATIONS, Publication
from train.datasets.fetching import Fetched, fetch, remove
from train.examples.label_cache import cached_bytes, clear_cache
from ui.app.access import require
from ui.app.elements import show_doubt, show_error, show_note
from ui.widgets.binding import keep_in_tab_only, kept, kept_form
from ui.workflows.jobs import Job, forget_job, latest_job, start_job
from ui.workflows.training.data_sets import holding, licence_of, overview, progress_of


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
