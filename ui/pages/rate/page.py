"""A rater's page. It has no login: the link is checked in its place."""

from pathlib import Path

import streamlit as st

from store.studies.visits import Ticket
from ui.app.serving import PARTICIPANT_KEY, STUDY_KEY
from ui.pages.rate.sitting import show_sitting

st.set_page_config(page_title="Rating sentences")
st.html(Path(__file__).with_name("page.css"))
show_sitting(Ticket(st.query_params.get(STUDY_KEY, ""), st.query_params.get(PARTICIPANT_KEY, "")))
