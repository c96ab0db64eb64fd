"""The queue's filter, and the editor on the page.

An edit reruns one fragment, which holds only an unseen carrier of data. Were the editor itself in there, Streamlit
would send its script again and restyle all of it twice for every key.
"""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from store.workbench.items import filter_options
from store.workbench.records import Collection, View
from ui.app.access import open_database, require
from ui.app.elements import mount
from ui.pages.annotate.commands import Inbox
from ui.pages.annotate.screen import screen
from ui.widgets.binding import kept, recalled

_OWN = Path(__file__).with_name("browser")
_SCRIPTS = ("events", "outbox", "line", "slots", "candidates", "code", "menus", "decisions", "keys", "editor")
_FILES: tuple[str | Path, ...] = (_OWN / "editor.css", "grid.js", *(_OWN / f"{name}.js" for name in _SCRIPTS))
_LABELS = {"lesson": "Why it is queued", "logic": "Kind of sentence", "source": "Source"}


def show_editor(inbox: Inbox, leave: Callable[[], None]) -> None:
    """`leave` is called when a visit to one item is over."""
    mount("annotator", *_FILES)
    _answer(inbox, leave)


@st.fragment
def _answer(inbox: Inbox, leave: Callable[[], None]) -> None:
    require("owner", "annotator")
    if message := st.session_state.pop("annotator_message", None):
        inbox.receive(message)
    if inbox.desk.is_visit and inbox.desk.opened is None:
        leave()
    if inbox.goes_to:
        st.query_params["collection"], inbox.goes_to = str(inbox.goes_to), None
        st.rerun()
    mount("carrier", _OWN / "events.js", _OWN / "carrier.js", data=screen(inbox), on_sent_change=_stash)


def _stash() -> None:
    st.session_state.annotator_message = st.session_state.carrier.get("sent")


def choose_view(collection: Collection) -> View:
    options, keys = _options(collection.id), {name: f"view-{collection.id}-{name}" for name in (*_LABELS, "words")}
    in_force = sum(bool(recalled(key, None, options.get(name))) for name, key in keys.items())
    with st.popover(f"Filter ({in_force})" if in_force else "Filter", icon=":material/filter_list:", key="view"):
        chosen = {
            name: st.selectbox(label, options[name], None, placeholder="Any", **kept(keys[name], None, options[name]))
            or ""
            for name, label in _LABELS.items()
        }
        words = st.text_input("Words in the sentence or title", max_chars=200, **kept(keys["words"]))
    return View(chosen["lesson"], chosen["logic"], chosen["source"], words)


@st.cache_data(max_entries=100, ttl=20, show_spinner=False)
def _options(collection_id: int) -> dict[str, list[str]]:
    return filter_options(open_database(), collection_id)
