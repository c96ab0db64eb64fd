"""The Review page: rulings, saved work, agreement and charts, for one collection."""

import streamlit as st

from store.workbench.collections import all_collections
from ui.app.access import open_database, require
from ui.app.navigation import COLLECTIONS
from ui.pages.review.adjudicating import show_adjudication
from ui.pages.review.browsing import show_browser
from ui.pages.review.figures import show_agreement, show_charts
from ui.pages.review.rulings import open_section, reviewed_collection

SECTIONS = {"Adjudicate": show_adjudication, "Browse": show_browser, "Agreement": show_agreement, "Charts": show_charts}

require("owner")
database = open_database()
collections = all_collections(database)
with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Review", anchor=False, width="content")
    collection = reviewed_collection(database, collections) if collections else None

if collection is None:
    st.info("There is nothing to review yet. Make a collection, and answers to its items will appear here.")
    if st.button("Go to Collections", type="primary"):
        st.switch_page(COLLECTIONS)
else:
    section, tab = open_section(list(SECTIONS))
    with tab:
        SECTIONS[section](database, collection)
