"""The form for a new study."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from zlib import crc32

import streamlit as st

from engine import SortieError
from engine.counting import counted
from engine.models.catalogue import system_names
from engine.studies.design import Design, workload_text
from engine.studies.plan import TITLES, TableSource, preset
from engine.studies.pool import IF_TRAINED, IfTrained, Pool, Written, pool_of_files, read_outputs
from engine.studies.sampling import Model, draw_sample, survey
from engine.tables.formats.detection import FORMATS
from store.studies.lifecycle import check_name, create_study
from ui.app.access import open_database, require
from ui.app.elements import show_error, show_note
from ui.app.state.shelves import CACHED_FOR
from ui.pages.studies.actions import choose, show_notes
from ui.pages.studies.design_form import designed, number_field, rater_fields, sample_fields, wording_fields
from ui.widgets.binding import forget, kept, kept_files
from ui.widgets.choosers import choose_data_set
from ui.widgets.table.source import choose_sheet
from ui.workflows.study_sources import load_pool, training_of

_IF_TRAINED: dict[IfTrained, str] = {
    "refuse": "Refuse the study",
    "skip": "Skip those tables",
    "keep": "Keep them, and say so in the report",
}
# Begins the names of the form's fields. A field that was not touched follows the protocol.
_FORM = "study-"
Systems = list[Model | Written]


def show_setup() -> None:
    st.write(
        "People rate sentences from several systems without knowing which wrote what. "
        "You get a draft to preview, and nothing is fixed until you open it."
    )
    with st.container(horizontal=True):
        name = st.text_input(
            "Name of the study", max_chars=80, width=396, help="Raters do not see it.", **kept("study-name")
        )
        presets = list(TITLES)
        protocol = st.selectbox(
            "Protocol to start from",
            presets,
            format_func=TITLES.__getitem__,
            width=396,
            help="It fills the fields that you have not changed.",
            **kept("study-protocol", presets[0], presets),
        )
        summaries = "Above 1, each system is judged on a summary of up to this many sentences."
        length = number_field("Sentences in a text", "length", preset(protocol), _FORM, summaries)
    start = preset(protocol, length)
    tables, systems = st.columns(2, border=True)
    with tables:
        pool = _guarded(_choose_tables, "tables")
    with systems:
        chosen = _guarded(partial(_choose_systems, pool), "systems")
        if_trained = st.selectbox(
            "If one of our models was trained on a sampled table",
            IF_TRAINED,
            format_func=_IF_TRAINED.__getitem__,
            **kept("study-if-trained", "refuse", IF_TRAINED),
        )
    with st.container(border=True):
        fields = sample_fields(start, _FORM) | rater_fields(start, _FORM)
    with st.expander(f"{'Categories' if start.categories else 'Criteria'}, instructions and consent text"):
        fields |= wording_fields(start, _FORM)
    design = _guarded(partial(_review, start, fields, pool, chosen), "design")
    with st.container(horizontal=True):
        is_asked = st.button("Create the draft", type="primary", disabled=design is None)
        with st.popover("Clear the form"):
            st.button("Clear every field", on_click=forget, args=(_FORM,))
    if is_asked and design and pool and chosen:
        _guarded(partial(_create, name, design, pool, chosen, if_trained), "creating")


def _guarded(step: Callable[[], Any], key: str) -> Any:
    """A fault in one part of the form leaves the others, and what was typed in them, on the page."""
    with st.container():
        try:
            return step()
        except SortieError as error:
            show_error(error.message, key)
            return None


def _choose_tables() -> Pool | None:
    kinds = ("Examples", "Upload", "Folder", "Data set")
    kind = st.segmented_control("Tables", kinds, required=True, **kept("study-source", kinds[0], kinds))
    pool = None
    if kind == "Examples":
        pool = load_pool(TableSource(examples=True))
    elif kind == "Upload":
        if files := kept_files(f"{FORMATS} files", "study-tables", many=True):
            pool = _uploaded(tuple(files), choose_sheet("study-sheet"))
    elif kind == "Folder":
        if folder := st.text_input(
            "A folder of tables, on the machine that runs Sortie", **kept("study-folder")
        ).strip():
            pool = _pool(TableSource(folder=folder, sheet=choose_sheet("study-sheet") or ""))
    else:
        dataset, split, data = choose_data_set("test", "study-set")
        pool = _pool(TableSource(dataset=dataset, data=data, split=split))
    if pool:
        with st.container(key="quiet-pool"):
            names = ", ".join(candidate.name for candidate in pool.candidates[:5])
            st.text(f"{counted(len(pool.candidates), 'table')}: {names}{', …' * (len(pool.candidates) > 5)}")
    return pool


@st.cache_resource(max_entries=2, ttl=60, show_spinner="Reading the tables…")
def _pool(source: TableSource) -> Pool:
    return load_pool(source)


@st.cache_resource(max_entries=2, ttl=CACHED_FOR, show_spinner="Reading the tables…")
def _uploaded(files: Sequence[tuple[str, bytes]], sheet: str | None) -> Pool:
    return pool_of_files("the uploaded files", files, sheet)


def _choose_systems(pool: Pool | None) -> Systems:
    names = system_names()
    ours = st.multiselect("Our systems", names, **kept("study-systems", names[:2], names))
    systems: Systems = [Model(name, name) for name in ours]
    has_references = pool is not None and any(candidate.references for candidate in pool.candidates)
    takes_references = st.checkbox(
        "The data set's human references", disabled=not has_references, **kept("study-references", False)
    )
    if takes_references and pool and has_references:
        systems.append(pool.references())
    formats = "CSV or JSONL with `table`, `sentence` and perhaps `system`, or LogicNLG's JSON."
    for place, (title, content) in enumerate(
        kept_files(f"Other systems' outputs: {formats}", "study-outputs", many=True)
    ):
        for at, written in enumerate(read_outputs(content, title)):
            field = kept(f"study-system-{place}-{at}-{crc32(content)}", written.name)
            typed = st.text_input("Name in the results", max_chars=80, **field)
            systems.append(replace(written, name=" ".join(typed.split()) or written.name))
    return systems


def _review(start: Design, fields: dict[str, Any], pool: Pool | None, systems: Systems | None) -> Design | None:
    design = designed(start, fields)
    if not pool or not systems:
        st.caption("Choose the tables and at least one system.")
        return None
    found = survey(design, pool, systems)
    tables = min(design.tables, len(found.shared))
    too_few = f"Only {counted(tables, 'table')} can be drawn, not {design.tables:,}."
    show_notes([*found.notes, *[too_few] * (tables < design.tables)], "survey")
    design = replace(design, tables=tables)
    show_note(workload_text(design, len(systems)), "workload")
    return design


def _create(name: str, design: Design, pool: Pool, systems: Systems, if_trained: IfTrained) -> None:
    require("owner")
    check_name(open_database(), name)
    bar = st.progress(0.0, "Drawing the sample…")
    sample = draw_sample(
        design,
        pool,
        [each._replace(training=training_of(each.model)) if isinstance(each, Model) else each for each in systems],
        lambda done, total: bar.progress(done / total, f"Table {done} of {total}. Changing the form stops this."),
        if_trained,
    )
    choose(create_study(open_database(), name, sample).id)
    forget(_FORM)
    st.rerun()
