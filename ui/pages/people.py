"""Annotators' links, and the owner's password."""

from functools import partial
from hashlib import sha256

import streamlit as st

from engine import SortieError
from store.people import (
    SHORTEST,
    Annotator,
    add_annotator,
    all_annotators,
    has_password,
    renew_link,
    revoke_link,
    set_password,
)
from ui.app.access import log_in, needs_login, open_database, require
from ui.app.elements import leave_notice, reporting, show_doubt, show_error, show_left_notice, show_quiet
from ui.app.serving import THIS_MACHINE, is_local, personal_link
from ui.widgets.binding import entered, forget, kept, kept_form
from ui.widgets.buttons import link_buttons


def show_annotators() -> None:
    st.markdown("**Annotators**")
    st.caption("Each has a personal link, which opens Annotate and My work and nothing else. It needs no password.")
    with kept_form("annotator", horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", autocomplete="off", **kept("annotator-name"))
        st.button("Add", type="primary", icon=":material/person_add:", on_click=_add)
    with st.container():
        show_left_notice("annotator")
        if _new_links():
            _show_new_links()
    annotators = all_annotators(open_database())
    for annotator in annotators:
        _show_annotator(annotator)
    if not annotators:
        st.write("There are no annotators yet.")


def _new_links() -> dict[str, str]:
    """Secrets by name. They are in this tab only, until they are put away."""
    links: dict[str, str] = st.session_state.setdefault("new_links", {})
    return links


def _add() -> None:
    require("owner")
    with reporting("annotator"):
        _new_links().update([add_annotator(open_database(), entered("annotator-name"))])
        forget("annotator-name")


def _renew(name: str) -> None:
    require("owner")
    with reporting("annotator"):
        _new_links().update([renew_link(open_database(), name)])


def _revoke(name: str) -> None:
    require("owner")
    _new_links().pop(revoke_link(open_database(), name), None)


def _show_new_links() -> None:
    with st.container(border=True, key="new-links"):
        st.markdown("**Copy each link now, and send it to its annotator.** It cannot be shown again.")
        here = (st.context.url or THIS_MACHINE).removesuffix("/people")
        typed = st.text_input("Where annotators reach the app", autocomplete="off", **kept("app-address", here))
        address = typed.strip() or here
        try:
            links = {name: personal_link(address, secret) for name, secret in _new_links().items()}
        except SortieError as error:
            show_error(error.message, "address")
            return
        if is_local(address):
            show_doubt(
                "This address opens on this machine only. For other devices, put its name or IP address above.",
                "address",
            )
        for name, link in links.items():
            st.text(name)
            st.code(link, language=None, wrap_lines=True)
        st.button("Done", on_click=_new_links().clear)


def _show_annotator(annotator: Annotator) -> None:
    name = annotator.name
    key = sha256(name.encode()).hexdigest()[:12]
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"annotator-{key}"):
        with st.container(gap=None, key=f"sentence-{key}"):
            st.text(name)
        show_quiet(annotator.standing, key, width="content")
        renewing = "Their present link stops at once." if annotator.has_link else "They get access again."
        revoking = "Their link stops, and what they hold goes back to the queue. Their work stays."
        link_buttons(key, annotator.has_link, partial(_renew, name), partial(_revoke, name), renewing, revoking)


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


require("owner")
st.subheader("People", anchor=False)
if not needs_login():
    st.info(
        "Sortie is running for this machine alone, so there is no login and anyone who uses it here is the owner. "
        "To let others in, set a password, then start it with `sortie app --host 0.0.0.0`, or with "
        "`sortie app --shared` behind a proxy or a tunnel."
    )
annotators, password = st.columns([2, 1], gap="large")
with annotators:
    show_annotators()
with password:
    show_password()
