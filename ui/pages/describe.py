"""A table, its descriptions, the reasoning behind each, and the editor."""

import streamlit as st

import engine
from engine import Description, SortieError, Table
from ui import workspace
from ui.entries import entries
from ui.widgets.editor import show_editor
from ui.widgets.notices import show_error, show_note
from ui.widgets.reading import show_reading
from ui.widgets.reasoning import show_sentences, show_stepper
from ui.widgets.sidebar import show_sidebar


@st.cache_resource(
    max_entries=32, hash_funcs={Table: lambda table: (table.digest, table.title)}, show_spinner="Describing the table…"
)
def described(table: Table, columns: list[str], template: str, model: str, seed: int) -> list[Description]:
    return engine.describe(table, template=template.strip() or None, columns=columns, model=model, seed=seed)


def other_sentences() -> None:
    work.seed, work.selected = work.seed + 1, None


work = workspace.current()
show_sidebar(work)
workspace.keep()
table = work.table

with st.container(horizontal=True, vertical_alignment="center"):
    with st.container(gap=None):
        with st.container(key="heading"):
            st.text(table.title or "Untitled table")
        st.caption("Each coloured slot was computed from the table by a small programme. Click a sentence to see how.")
    st.button(
        "Other choices" if work.template.strip() else "Other sentences",
        icon=":material/refresh:",
        on_click=other_sentences,
    )
    download = st.empty()
show_reading(work)

suggestions: list[Description] = []
try:
    suggestions = described(table, work.columns, work.template, work.model, work.seed)
    if not suggestions:
        show_note("The model found nothing to compute here. Choose more columns, or type a template.", "nothing")
except SortieError as error:
    show_error(error.message, "describe")

listed = entries(table, suggestions, workspace.open_store().corrections(table.digest), work.table_edits)
for entry in listed:
    if not entry.is_edited and entry.typed == entry.shown.programmes:
        work.table_edits.pop(entry.shown.template, None)  # typed back to what it was
chosen = next((entry for entry in listed if entry.shown.template == work.selected), listed[0] if listed else None)
if chosen:
    show_sentences(listed, chosen, work)
    text = "".join(f"{entry.shown.text}\n" for entry in listed if entry.shown.status == "computed")
    download.download_button("Text", text, "sentences.txt", icon=":material/download:", help="Download the sentences")
show_stepper(table, chosen.shown if chosen else None)
if chosen:
    show_editor(chosen, table, work)
