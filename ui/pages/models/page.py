"""Every model's card; comparing two; promoting one, and rolling back."""

import streamlit as st

from engine.evaluation.cards import all_cards
from engine.models.catalogue import SHIPPED_MODEL
from ui.app import workspace
from ui.app.access import require
from ui.app.elements import leave_notice, show_error, show_left_notice
from ui.pages.models.comparing import choose_pair, show_gold_comparison, show_side_by_side
from ui.pages.models.managing import ADD, CARDS, COMPARE, VIEWS, compare_with, show_adding, show_cards, show_current
from ui.widgets.binding import kept

require("owner")
work, cards = workspace.current(), all_cards()
workspace.keep()  # the table chooser is on this page too
names = [card.name for card in cards if not card.writes_free_text]

st.subheader("Models", anchor=False)
st.write("The current model answers on the Describe page and in the commands, and suggests for collections.")
current = show_current()
if (candidate := st.query_params.pop("candidate", None)) in names:
    compare_with(current if current and current != candidate else SHIPPED_MODEL, str(candidate))
elif candidate:
    leave_notice("models", f"There is no model “{candidate[:80]}”. A run has one once it has finished.", show_error)
with st.container():  # always there, so that what follows keeps its place
    show_left_notice("models")

shown = kept("models-view", CARDS, VIEWS)
view = st.segmented_control("View", VIEWS, required=True, label_visibility="collapsed", **shown)
if view == CARDS:
    show_cards(cards, current)
elif view == ADD:
    show_adding()
elif view == COMPARE:
    show_gold_comparison(*choose_pair(names, current))
else:
    show_side_by_side(choose_pair(names, current), work)
