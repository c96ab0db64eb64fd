"""The Check page's text box, and the file that fills it."""

import streamlit as st

from ui.app.notices import leave_notice, reporting, show_doubt, show_left_notice
from ui.app.workspace import Workspace
from ui.pages.check.samples import sample_text
from ui.widgets.binding import bound
from ui.workflows.report_files import FORMATS, LARGEST_FILE, report_text


def show_pasted_text(work: Workspace) -> None:
    def typed() -> None:
        work.finding, work.text_came_from = None, "person"

    def sample() -> None:
        st.session_state.samples = seed = st.session_state.get("samples", -1) + 1
        work.replace_text(sample_text(work.table, seed), source="example")

    def uploaded() -> None:
        if file := st.session_state.get("report"):
            with reporting("report"):
                text, note = report_text(file.getvalue(), file.name)
                work.replace_text(text, source="person")
                if note:
                    leave_notice("report", note, show_doubt)

    box, uploader = st.columns([3, 1])
    uploader.file_uploader(f"Or a file: {FORMATS}", key="report", max_upload_size=LARGEST_FILE, on_change=uploaded)
    box.text_area(
        "Text to check",
        placeholder="A sentence, a paragraph or a list about this table",
        height=140,
        label_visibility="collapsed",
        **bound(work, "text", then=typed),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Check", type="primary", icon=":material/fact_check:")  # leaving the text box is what sends it
        st.button(
            "Try an example",
            icon=":material/auto_awesome:",
            help="Fills in the phrasebook's sentences about this table, one of them with a wrong value.",
            on_click=sample,
        )
        if work.earlier_texts:
            st.button(
                "Undo",
                key="undo-text",
                icon=":material/undo:",
                help="Bring back the text as it was.",
                on_click=work.restore_text,
            )
    with st.container():
        show_left_notice("report")
