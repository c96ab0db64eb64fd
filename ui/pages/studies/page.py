"""Set up a human evaluation, hand out its links, and follow its results."""

import streamlit as st

from store.studies.managing import all_studies
from ui.app.access import open_database, require
from ui.app.elements import show_left_notice
from ui.pages.studies.rating_file import FROM_FILE, show_rating_file
from ui.pages.studies.setup import CHOSEN, choose, show_setup
from ui.pages.studies.study import show_draft, show_running
from ui.widgets.binding import tied

require("owner")
studies = {str(study.id): study for study in all_studies(open_database())}
# The page stays on what it showed, so that a study made elsewhere does not replace a half-filled form.
asked = st.query_params.get(CHOSEN, st.session_state.get("study_shown", next(iter(studies), None)))
st.session_state.study_shown = asked
study = studies.get(asked or "")

st.subheader("Studies", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    if studies:
        st.selectbox(
            "Study",
            list(studies),
            index=None if study is None else 0,
            format_func=lambda at: studies[at].name,
            placeholder="Choose a study",
            label_visibility="collapsed",
            width=420,
            **tied("study", str(study.id) if study else None, choose),
        )
    is_file = asked == FROM_FILE
    if studies or is_file:
        st.button("New study", icon=":material/add:", disabled=not (study or is_file), on_click=choose, args=(None,))
    st.button("Ratings from a file", icon=":material/upload:", disabled=is_file, on_click=choose, args=(FROM_FILE,))
with st.container():
    show_left_notice("study")
if is_file:
    show_rating_file()
elif study is None:
    show_setup()
elif study.state == "draft":
    show_draft(study)
else:
    show_running(study)
