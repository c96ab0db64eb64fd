"""Anyone's sentences, checked against the open table."""

import streamlit as st

from engine import SortieError
from ui.app import workspace
from ui.app.access import require
from ui.app.elements import show_error
from ui.pages.check.checking import CheckedSentence, opened
from ui.pages.check.findings import findings_of, show_findings
from ui.pages.check.text_box import show_pasted_text
from ui.widgets.choosers import answering_model, fetching_encoder, show_if_compact, show_model_choice
from ui.widgets.reasoning import beside_chart, show_claim_stepper, show_meanings
from ui.widgets.table_chooser import show_heading, show_table_chooser
from ui.widgets.table_reading import show_reading
from ui.workflows.sentences.verdicts import checking_model

require("owner", "guest")
work = workspace.current()
with st.sidebar:
    show_table_chooser(work)
    show_model_choice(work)
workspace.keep()
table = work.table

show_heading(table, "Paste or upload a report. Each sentence is checked against this table.")
show_reading(work)
show_pasted_text(work)

listed: list[CheckedSentence] = []
with st.container():  # what is below keeps its place, whatever is said here
    try:
        if work.text.strip():
            model = checking_model(answering_model(work))
            with fetching_encoder(model):
                listed = findings_of(work, model)
            show_if_compact(model, [finding.check.system for finding in listed])
    except SortieError as error:
        show_error(error.message, "check")
chosen = opened(listed, work.finding)
if listed:
    with beside_chart(listed[chosen].check, (7, 5)):
        show_findings(listed, chosen, work)
show_claim_stepper(table, listed[chosen].check if listed else None)
show_meanings()
