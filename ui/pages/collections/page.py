"""Make a collection, fill it, and set how its items are handed out."""

import streamlit as st

from store.workbench.rejections import worked_collections
from ui.app.access import open_database, require
from ui.app.elements import show_left_notice
from ui.pages.collections.filling import show_fill_forms, show_progress
from ui.pages.collections.managing import show_first_collection, show_new_collection, show_removing, show_settings
from ui.widgets.choosers import choose_collection

require("owner")
st.subheader("Collections", anchor=False)
show_left_notice("removed")
collections = worked_collections(open_database())
if not collections:
    show_first_collection()
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    collection = choose_collection(collections)
    show_new_collection(len(collections))
show_progress(collection)
filling, settings = st.columns([3, 2])
with filling, st.container(border=True):
    show_fill_forms(collection)
with settings:
    show_settings(collection)
    show_removing(collection)
