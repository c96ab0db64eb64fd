"""Setting the owner's password."""

import streamlit as st

from engine import SortieError
from store.owner import has_password, set_password
from store.passwords import SHORTEST
from ui.app.access import needs_login, require
from ui.app.access.login import log_in
from ui.app.notices import leave_notice, reporting, show_left_notice
from ui.app.storage import open_database


def show_password() -> None:
    is_set = has_password(open_database())
    st.markdown("**Your password**")
    st.caption(
        "Changing it logs you out in every other browser." if is_set else "There is none yet. Serving others needs one."
    )
    with st.form("password", clear_on_submit=True):
        if needs_login():
            st.text_input("Current password", type="password", key="old-password", autocomplete="current-password")
        hint = f"At least {SHORTEST} characters"
        st.text_input("New password", type="password", key="new-password", placeholder=hint)
        st.text_input("New password again", type="password", key="repeated-password")
        st.form_submit_button(
            "Change the password" if is_set else "Set the password", key="set-password", on_click=_set
        )
    show_left_notice("password")


def _set() -> None:
    require("owner")
    state = st.session_state
    with reporting("password", "Not changed. "):
        if state["new-password"] != state["repeated-password"]:
            raise SortieError("usage", "The two new passwords differ.")
        if needs_login():
            log_in(state["old-password"])  # a browser that was left open is not enough to take the app over
        set_password(open_database(), state["new-password"])
        if needs_login():
            log_in(state["new-password"])
        leave_notice("password", "The password is set.")
