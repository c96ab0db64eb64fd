"""Logging in and out, and showing a visitor who they are."""

from pathlib import Path

import streamlit as st

from store import owner
from ui.app.access.credentials import LINK, LOGIN, Credential, keep_credential, wallet
from ui.app.access.visitors import Visitor, needs_login
from ui.app.notices import reporting, show_left_notice, show_note
from ui.app.serving import is_demo
from ui.app.storage import open_database

_ENDED = {
    LINK: "This link does not work. It may have been revoked, replaced or cut short. Ask the owner for a new one: "
    "the work that you saved is kept.",
    LOGIN: "Your login has ended. Give the password again.",
}


def log_in(password: str) -> None:
    wallet().take(Credential(LOGIN, owner.log_in(open_database(), password, str(st.context.ip_address))))


def log_out() -> None:
    own = wallet()
    if own.presented.kind == LOGIN:
        owner.log_out(open_database(), own.presented.secret)
    if own.presented == own.for_cookie:
        own.take(Credential())
    own.presented = own.for_cookie
    st.query_params.clear()


def show_login() -> None:
    """What a stranger gets, at every address."""

    def submitted() -> None:
        with reporting("login"):
            log_in(st.session_state.password)

    kind = wallet().presented.kind
    with st.container(horizontal_alignment="center"), st.container(width=440):
        st.subheader("Welcome to Sortie", anchor=False)
        if kind:
            show_note(_ENDED[kind], "ended")
        else:
            st.write("If you annotate or rate, open the personal link that you were sent.")
        if not needs_login():
            st.button("Go on without the link", on_click=log_out)
            return
        with st.form("login", clear_on_submit=True):
            st.text_input("Owner's password", type="password", key="password", autocomplete="current-password")
            show_left_notice("login")
            st.form_submit_button("Log in", type="primary", on_click=submitted)
        st.caption("Forgotten it? Run `sortie password` on the machine that serves the app.")


def show_visitor(visitor: Visitor | None) -> None:
    """In the corner of the page's header."""
    st.html(Path(__file__).with_name("visitor.css"))
    with st.container(key="visitor", horizontal=True, vertical_alignment="center", gap="small"):
        if visitor:
            st.text({"owner": "Owner", "guest": "Demo: nothing stored"}.get(visitor.role, visitor.name))
            if visitor.role == "annotator" or (visitor.role == "owner" and needs_login()):
                st.button("Log out", type="tertiary", on_click=log_out)
        if not is_demo():
            with st.container(key="credential"):
                keep_credential()
