"""Who is at the other end of this page, what they may do, and the store that opens for them.

A visitor's secret is checked against the store each time, so that a revoked link stops at once.
"""

from dataclasses import dataclass
from hashlib import sha256
from typing import Literal, NamedTuple

import streamlit as st

from engine import SortieError
from engine.files import home
from store import Store, people
from store.database import Database
from store.people import LOGIN_LASTS, is_logged_in, link_holder
from store.workbench.records import OWNER
from ui.app.elements import BROWSER, mount, reporting, show_left_notice, show_note
from ui.app.serving import LINK_KEY, comes_from_elsewhere, is_demo, is_shared

LOGIN, LINK = "login", "link"
# In seconds. Browsers keep no cookie longer than 400 days.
_LIFETIMES = {LOGIN: int(LOGIN_LASTS.total_seconds()), LINK: 400 * 24 * 3600}
Role = Literal["owner", "annotator", "guest"]
_ENDED = {
    LINK: "This link does not work. It may have been revoked, replaced or cut short. Ask the owner for a new one: "
    "the work that you saved is kept.",
    LOGIN: "Your login has ended. Give the password again.",
}


def open_store() -> Store:
    if is_demo():
        raise SortieError("access", "The demo stores nothing.")
    return _store(str(home()))


def open_database() -> Database:
    return open_store()._database


@st.cache_resource(show_spinner=False)
def _store(folder: str) -> Store:
    return Store()  # `folder` only keys the cache


class Credential(NamedTuple):
    kind: str = ""
    secret: str = ""


@dataclass
class Wallet:
    presented: Credential
    # What the browser's cookie is known to hold, and what it should.
    in_cookie: Credential
    for_cookie: Credential

    def take(self, credential: Credential) -> None:
        """For this tab and for the browser."""
        self.presented = self.for_cookie = credential


def wallet() -> Wallet:
    """A link in the address comes before the cookie."""
    if "wallet" not in st.session_state:
        kind, _, secret = dict(st.context.cookies).get(cookie_name(), "").partition(".")
        kept = Credential(kind, secret) if kind in _LIFETIMES else Credential()
        link = st.query_params.get(LINK_KEY)
        st.session_state.wallet = Wallet(kept if link is None else Credential(LINK, link.strip()), kept, kept)
    found: Wallet = st.session_state.wallet
    return found


@st.fragment  # the browser's reply must not run the page again
def keep_credential() -> None:
    """Writes the cookie. A link stays in the address for as long as the cookie does not hold it."""
    own = wallet()

    def written() -> None:
        own.in_cookie = own.for_cookie

    if own.for_cookie != own.in_cookie:
        kind, secret = own.for_cookie
        cookie = {"name": cookie_name(), "value": secret and f"{kind}.{secret}", "seconds": _LIFETIMES.get(kind, 0)}
        mount("cookie", BROWSER / "cookie.js", data=cookie, on_written_change=written)
    if own.presented.kind != LINK or own.presented == own.in_cookie:
        if LINK_KEY in st.query_params:
            del st.query_params[LINK_KEY]
    elif st.query_params.get(LINK_KEY) != own.presented.secret:
        st.query_params[LINK_KEY] = own.presented.secret


def cookie_name(kind: str = "sortie") -> str:
    """Browsers share cookies between the ports of one host, where each may be a different Sortie."""
    place = f"{st.context.headers.get('Host')}/{st.get_option('server.baseUrlPath')}"
    return f"{kind}_{sha256(place.encode()).hexdigest()[:8]}"


class Visitor(NamedTuple):
    role: Role
    # The author of what they save.
    name: str


def needs_login() -> bool:
    return is_shared(st.get_option("server.address")) or comes_from_elsewhere(st.context.headers)


def identify() -> Visitor | None:
    """None for a stranger."""
    return Visitor("guest", "guest") if is_demo() else _bearer(wallet().presented)


def _bearer(credential: Credential) -> Visitor | None:
    if credential.kind == LINK:
        name = link_holder(open_database(), credential.secret)
        return None if name is None else Visitor("annotator", name)
    if not needs_login() or (credential.kind == LOGIN and is_logged_in(open_database(), credential.secret)):
        return Visitor("owner", OWNER)
    return None


def admit() -> Visitor | None:
    """Begins each run of the whole app. Nothing that one visitor left in this tab passes to the next."""
    visitor, state = identify(), st.session_state
    if state.get("admitted", visitor) != visitor:
        for key in set(state) - {"wallet"}:
            del state[key]
    state.admitted = visitor
    if visitor and visitor.role == "annotator":
        own = wallet()
        # In a browser that is someone else's, a link holds for its own tab only.
        if own.presented != own.for_cookie and _bearer(own.for_cookie) is None:
            own.take(own.presented)
    return visitor


def require(*roles: Role) -> Visitor:
    """Stops the script unless the visitor has one of these roles. Pages, fragments and callbacks that write call it."""
    visitor = identify()
    if visitor != st.session_state.get("admitted", visitor):
        st.rerun()  # the page was drawn for someone else, as when a link has been revoked since
    if visitor is None or visitor.role not in roles:
        st.error("This page is not open to you.")
        st.stop()
    return visitor


def log_in(password: str) -> None:
    wallet().take(Credential(LOGIN, people.log_in(open_database(), password, str(st.context.ip_address))))


def log_out() -> None:
    own = wallet()
    if own.presented.kind == LOGIN:
        people.log_out(open_database(), own.presented.secret)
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
    st.html(BROWSER / "visitor.css")
    with st.container(key="visitor", horizontal=True, vertical_alignment="center", gap="small"):
        if visitor:
            st.text({"owner": "Owner", "guest": "Demo: nothing stored"}.get(visitor.role, visitor.name))
            if visitor.role == "annotator" or (visitor.role == "owner" and needs_login()):
                st.button("Log out", type="tertiary", on_click=log_out)
        if not is_demo():
            with st.container(key="credential"):
                keep_credential()
