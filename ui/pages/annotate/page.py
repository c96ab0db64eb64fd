"""The queue of a collection, one item at a time, or one item that another page opened."""

import streamlit as st

from engine import Table
from store.workbench.records import ADJUDICATOR, View
from store.workbench.rejections import worked_collections
from ui.app import workspace
from ui.app.access import open_database, require
from ui.app.navigation import COLLECTIONS, MY_WORK, REVIEW
from ui.app.unsent import unsent
from ui.pages.annotate.desk import Desk, Inbox
from ui.pages.annotate.editor import choose_view, show_editor
from ui.pages.annotate.guide import show_guide
from ui.widgets.choosers import address_number, choose_collection


def load_table(table_id: str, title: str) -> Table:
    return workspace.titled_table(None, table_id, title)


def leave() -> None:
    """For where the person came from."""
    del st.session_state.inbox_place
    st.session_state.visit_notice = inbox.desk.notice
    back = {"collection": str(inbox.desk.collection_id)}
    if is_ruling:
        back |= {"section": "browse"} if st.query_params.get("back") == "browse" else {"item": str(item_id)}
    st.switch_page(REVIEW if is_ruling else MY_WORK, query_params=back)


visitor, database = require("owner", "annotator"), open_database()
item_id, start, seen = map(address_number, ("item", "from", "seen"))
is_ruling = item_id is not None and st.query_params.get("as") == "adjudicator"
if is_ruling:
    require("owner")
author = ADJUDICATOR if is_ruling else visitor.name

collections = worked_collections(database)
if not collections and not item_id:
    st.subheader("Annotate", anchor=False)
    st.write("There is nothing to annotate yet: no collection has been made.")
    if visitor.role == "owner":
        st.page_link(COLLECTIONS, label="Make a collection", icon=":material/inventory_2:")
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    collection = None if item_id else choose_collection(collections)
    view = choose_view(collection) if collection else View()
    if item_id and not is_ruling and st.button("Go to the queue", icon=":material/arrow_back:"):
        st.query_params.clear()
        st.rerun()
    wants_guide = st.button("Guide", icon=":material/school:", help="How to annotate, and the language by example")

place = (author, collection and collection.id, item_id, start)
if st.session_state.get("inbox_place") != place or seen not in (None, st.session_state.inbox.desk.seen):
    desk = Desk(database, load_table, unsent(), author, collection.id if collection else 0, view)
    if item_id:
        desk.visit(item_id, start, seen)
    st.session_state.inbox = Inbox(desk, st.session_state.setdefault("carried_out", {}))
    st.session_state.inbox_place = place
inbox: Inbox = st.session_state.inbox
if collection:
    inbox.desk.look_at(view, collection.settings.is_open)
elif is_ruling and seen is None:  # or a reload would count as having seen the latest answers
    st.query_params["seen"] = str(inbox.desk.seen)

show_editor(inbox, leave)
if wants_guide:
    show_guide()
