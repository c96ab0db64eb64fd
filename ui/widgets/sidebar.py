"""Choosing the table, and what to say about it."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st

from engine import SortieError, Table, parse_table
from engine.models.catalogue import DEFAULT_MODEL, model_names
from ui.examples import examples
from ui.widgets.notices import show_error
from ui.workspace import Workspace


def show_sidebar(work: Workspace) -> None:
    models = model_names()
    with st.sidebar:
        if work.model not in models:
            show_error(f"The model “{work.model}” is gone, so the shipped one is used.", "model")
            work.model = DEFAULT_MODEL
        st.segmented_control(
            "Table", ("Example", "Upload", "Paste"), required=True, width="stretch", **_bound(work, "source")
        )
        _show_source(work)
        st.text_input("Title", placeholder="What the table is about", **_bound(work, "title"))
        # Option labels are plain text, unlike other labels.
        names = [column.name for column in work.table.columns]
        st.multiselect("Columns to speak of", names, placeholder="All", **_bound(work, "columns"))
        st.text_area(
            "Your own template",
            placeholder="[ENT] has the highest …",
            help="Write [ENT] wherever a name or a number belongs. Without a template, the model writes its own.",
            height=90,
            **_bound(work, "template", then=lambda: setattr(work, "selected", None)),
        )
        with st.container(horizontal=True):
            st.button("Fill it in", width="stretch")  # leaving the text box is what sends it
            st.button(
                "Clear", width="stretch", disabled=not work.template, on_click=setattr, args=(work, "template", "")
            )
        st.selectbox("Model", models, help="The shipped model, or one of your training runs.", **_bound(work, "model"))


def _bound(work: Workspace, name: str, then: Callable[[], None] = lambda: None) -> dict[str, Any]:
    """Arguments that tie a widget to one field of the workspace, which outlives the widget."""
    key = f"sidebar-{name}"
    if key not in st.session_state or st.session_state[key] != getattr(work, name):
        st.session_state[key] = getattr(work, name)

    def changed() -> None:
        setattr(work, name, st.session_state[key])
        then()

    return {"key": key, "on_change": changed}


def _show_source(work: Workspace) -> None:
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    if work.source == "Example":
        st.session_state.example = work.example
        st.selectbox(
            "Example",
            list(examples()),
            index=None if work.example is None else 0,
            placeholder="Choose an example",
            **hidden,
            key="example",
            on_change=_open_example,
            args=(work,),
        )
        return
    if work.source == "Upload":
        st.file_uploader("A CSV, TSV or xlsx file", key="upload", on_change=_read_upload, args=(work,))
    else:
        pasted = _bound(work, "pasted", then=lambda: _read_pasted(work))
        st.text_area(
            "Pasted table", placeholder="Cells from a spreadsheet, or CSV text", height=150, **hidden, **pasted
        )
        st.button("Read the table", width="stretch", on_click=_read_pasted, args=(work,))
    if message := st.session_state.get("reading_errors", {}).get(work.source):
        show_error(message, "reading")


def _open_example(work: Workspace) -> None:
    if st.session_state.example:
        work.open_example(st.session_state.example)


def _read_upload(work: Workspace) -> None:
    st.session_state.reading_errors = {}
    if upload := st.session_state.upload:
        fallback = PurePath(upload.name).stem.replace("_", " ")
        _open(work, lambda: _titled(parse_table(upload.getvalue(), name=upload.name), fallback))


def _read_pasted(work: Workspace) -> None:
    st.session_state.reading_errors = {}
    _open(work, lambda: parse_table(work.pasted, name="The pasted text"))


def _titled(table: Table, fallback: str) -> Table:
    return table if table.title else table.with_title(fallback)


def _open(work: Workspace, read: Callable[[], Table]) -> None:
    """A file that cannot be read leaves the open table in place."""
    try:
        table = read()
        # The open table's own file, given again, must not undo the choices made for it.
        if table.digest != work.table.digest and table.as_read.grid != work.table.as_read.grid:
            work.open_table(table)
    except SortieError as error:
        st.session_state.reading_errors = {work.source: error.message}
