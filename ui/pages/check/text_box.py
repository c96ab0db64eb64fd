"""The text box, and the file or the example that fills it."""

from collections.abc import Iterator
from itertools import islice

import streamlit as st

from engine import Description, Table, check, describe
from engine.models.catalogue import PHRASEBOOK
from ui.app.elements import leave_notice, reporting, show_doubt, show_left_notice
from ui.app.workspace import Workspace
from ui.pages.check.checking import right_values
from ui.widgets.binding import bound
from ui.workflows.sentences.report_files import FORMATS, LARGEST_FILE, report_text

_UNSETTLED = "These figures will look very different next year."
_ROWS_SEARCHED = 200
_TRIES_A_SENTENCE = 4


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


def sample_text(table: Table, seed: int) -> str:
    """True sentences, one with a wrong value, and one that no table can settle."""
    descriptions = describe(table, 4, model=PHRASEBOOK, seed=seed)
    sentences = [description.text for description in descriptions]
    for at in sorted(range(len(descriptions)), key=lambda at: at == 0):  # it opens with a true one if it can
        tries = islice(_spoilt(descriptions[at], table), _TRIES_A_SENTENCE)
        if wrong := next((text for text in tries if right_values(table, check(table, text, model=PHRASEBOOK))), None):
            sentences[at] = wrong
            break
    return "\n".join([*sentences, _UNSETTLED])


def _spoilt(description: Description, table: Table) -> Iterator[str]:
    """The sentence with one slot's value swapped for a plausible other."""
    pieces = description.pieces()
    texts = [text for text, _ in pieces]
    for at, (text, slot) in enumerate(pieces):
        columns = (column.texts[:_ROWS_SEARCHED] for column in table.columns)
        others = [cell for cells in columns if text in cells for cell in cells if cell not in description.text]
        if slot and (others or text.isdecimal()):
            yield "".join([*texts[:at], others[0] if others else str(int(text) + 1), *texts[at + 1 :]])
