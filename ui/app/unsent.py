"""Unsent input: named values that outlast a reload, a change of page and the tab itself.

A new tab begins with the latest value of each that its person left in the store. A tab that is reloaded gets back its
own, which the server holds in memory and a cookie names. A guest has only the latter.
"""

from __future__ import annotations

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import streamlit as st
from streamlit.components.v2 import component

from engine import SortieError, Table
from store.unsent import keep_entries, load_entries
from ui.app.access import cookie_name, identify, open_database
from ui.app.elements import BROWSER
from ui.app.shelves import Shelf

# In characters of JSON. A larger value lasts only as long as its tab.
LARGEST_ENTRY = 2_000_000
# In seconds: how long after leaving a tab the browser's next one takes its place.
_RELOAD_TAKES, _GUEST_RETURNS_WITHIN = 60, 1800


_tabs, _files = Shelf(24 * 2**20, 4 * 3600), Shelf(64 * 2**20, 4 * 3600)
# In bytes, when it is empty.
_SIZE_OF_A_TAB = 2000
_MOST_CELLS = 50_000
_SCRIPT = (BROWSER / "unsent.js").read_text(encoding="utf-8")


@dataclass
class UnsentInput:
    # None for a guest or a rater.
    person: str | None = None
    # As JSON, so that no caller can change a value unnoticed.
    entries: dict[str, str] = field(default_factory=dict)
    tab: str = field(default_factory=lambda: secrets.token_urlsafe(18))

    def get(self, name: str, default: Any = None) -> Any:
        return json.loads(self.entries[name]) if name in self.entries else default

    def under(self, prefix: str) -> dict[str, Any]:
        """By the rest of their names."""
        return {name.removeprefix(prefix): self.get(name) for name in self.entries if name.startswith(prefix)}

    def put(self, name: str, value: object) -> None:
        self.update({name: value})

    def update(self, values: Mapping[str, object]) -> None:
        """None removes an entry. Only what has changed is written."""
        texts = {name: json.dumps(value) for name, value in values.items()}
        changed = {name: text for name, text in texts.items() if text != self.entries.get(name, "null")}
        # A callback may run after its link was revoked or its login ended.
        if changed and self.person and self.person == _person():
            fitting = {name: values[name] if len(text) <= LARGEST_ENTRY else None for name, text in changed.items()}
            keep_entries(open_database(), self.person, fitting)
        for name, text in changed.items():
            if text == "null":
                del self.entries[name]
            else:
                self.entries[name] = text
        if changed:
            self.shelve()

    def forget(self, *prefixes: str) -> None:
        self.update(dict.fromkeys(name for name in self.entries if name.startswith(prefixes)))

    def unstore(self, prefix: str) -> None:
        if self.person and (names := [name for name in self.entries if name.startswith(prefix)]):
            keep_entries(open_database(), self.person, dict.fromkeys(names))

    def shelve(self) -> None:
        fitting = {name: text for name, text in self.entries.items() if len(text) <= LARGEST_ENTRY}
        _tabs.put(f"{self.person} {self.tab}", fitting, _SIZE_OF_A_TAB + sum(map(len, fitting.values())))


def unsent() -> UnsentInput:
    """This tab's."""
    if "unsent_input" not in st.session_state:
        person = _person()
        stored = load_entries(open_database(), person) if person else {}
        own = _tabs.get(f"{person} {dict(st.context.cookies).get(cookie_name('tab'))}") or {}
        st.session_state.unsent_input = UnsentInput(
            person, {name: json.dumps(value) for name, value in stored.items()} | own
        )
    found: UnsentInput = st.session_state.unsent_input
    return found


def _person() -> str | None:
    visitor = identify()
    return f"{visitor.role} {visitor.name}" if visitor and visitor.role != "guest" else None


def watch_tab() -> None:
    """Once in each run of the whole app. The browser keeps what is being typed, and names this tab when it leaves.

    Raters get it too, so nothing that it sends may name Sortie or a status, as the shared scripts and styles do.
    """
    own = unsent()
    own.shelve()
    data = {
        "cookie": cookie_name("tab"),
        "tab": own.tab,
        "seconds": _RELOAD_TAKES if own.person else _GUEST_RETURNS_WITHIN,
        "person": sha256(ascii(own.person).encode()).hexdigest()[:12],
    }
    with st.container(key="unsent-input"):
        component("unsent", js=_SCRIPT)(key="unsent", data=data)


def shelve_file(content: bytes) -> str:
    """Files never enter the store, so an entry holds the key that this returns."""
    _files.put(key := secrets.token_urlsafe(18), content, len(content))
    return key


def shelved_file(key: str) -> bytes | None:
    """None after some hours, after a restart, or when newer files have needed the room."""
    content: bytes | None = _files.get(key)
    return content


def shelve_table(table: Table) -> None:
    """For a guest, who has no store. A large table lasts only as long as its tab."""
    if table.row_count * len(table.columns) <= _MOST_CELLS:
        text = json.dumps(table.to_json())
        _files.put(unsent().tab, text, len(text))
        unsent().put("guest's table", unsent().tab)


def shelved_table(digest: str) -> Table:
    text = _files.get(unsent().get("guest's table", ""))
    if text is None or (table := Table.from_json(json.loads(text))).digest != digest:
        raise SortieError("table", "That table is no longer held.")
    return table
