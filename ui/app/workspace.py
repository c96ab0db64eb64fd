"""What one browser tab is working on, on Describe and Check. It is kept as the tab's unsent input."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import streamlit as st

from engine import SortieError, Table
from engine.models.catalogue import CURRENT, SHIPPED_MODEL
from engine.tables.choices import Choices
from engine.tables.layout.sheets import reread
from store import Correction
from store.tables import is_stored
from store.unsent import load_draft, remove_draft
from ui.app.access import identify, open_database, open_store, require
from ui.app.memory import hold
from ui.app.serving import is_demo
from ui.app.shelves import shared_table
from ui.app.unsent import shelve_table, shelved_table, unsent
from ui.examples import examples

# The fields that are kept as one entry, as they make sense only together.
_TOGETHER = {
    "table": "source example table_id title origin columns template logic like template_is_aside seed selected".split(),
    "text": "text text_came_from earlier_texts finding".split(),
    "pasted": ["pasted"],
    "file": ["file"],
    "model": ["model"],
}
# The fields that have an entry for each table.
_BY_TABLE = ("other_templates", "readings", "settlements")
_PREFIX = "work "
_MOST_TEXTS_UNDONE = 20
# Choices that name rows by their numbers.
_ROW_CHOICES = ("header", "totals")

TextSource = Literal["person", "example", "correction"]


@dataclass
class Workspace:
    # Which tab of the sidebar is open. Looking at another leaves the table as it is.
    source: str = "Example"
    pasted: str = ""
    # An example's title, or else a stored table's id.
    example: str | None = field(default_factory=lambda: next(iter(examples())))
    table_id: str | None = None
    title: str = field(default_factory=lambda: next(iter(examples())))
    # The digest that the table had when it was given, before any choice about how to read it.
    origin: str = ""
    # What is needed to read another sheet of the table's file.
    file: dict[str, Any] | None = None
    columns: list[str] = field(default_factory=list)
    # One of these three is in force at most. A template that is set aside stays in its box.
    template: str = ""
    logic: str | None = None
    like: str | None = None
    template_is_aside: bool = False
    # A promoted model has learnt from the owner's tables, which are not for a demo's guests.
    model: str = field(default_factory=lambda: SHIPPED_MODEL if is_demo() else CURRENT)
    seed: int = 0
    # The template of the open description.
    selected: str | None = None
    # Unsaved programme texts, by table, template and slot.
    edits: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    # The saved revision that each of those began from, by table and template.
    revisions: dict[str, dict[str, int]] = field(default_factory=dict)
    # What was typed for the tables that are not open.
    other_templates: dict[str, str] = field(default_factory=dict)
    # The title and the reading choices that those had, by origin.
    readings: dict[str, dict[str, Any]] = field(default_factory=dict)
    # The Check page's text, what it was before buttons changed it, and the place of the open sentence.
    text: str = ""
    text_came_from: TextSource = "person"
    earlier_texts: list[tuple[str, TextSource]] = field(default_factory=list)
    finding: int | None = None
    # The readings that were picked there, by table and sentence.
    settlements: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)

    @property
    def table(self) -> Table:
        if self.table_id and is_demo():
            return hold(_guests_table(self.title))
        return hold(titled_table(self.example, self.table_id, self.title))

    @property
    def table_edits(self) -> dict[str, dict[str, str]]:
        return self.edits.setdefault(self.table.digest, {})

    @property
    def table_revisions(self) -> dict[str, int]:
        return self.revisions.setdefault(self.table.digest, {})

    @property
    def table_settlements(self) -> dict[str, dict[str, Any]]:
        return self.settlements.setdefault(self.table.digest, {})

    @property
    def asked_template(self) -> str | None:
        return None if self.template_is_aside else self.template.strip() or None

    def ask(self, *, template: bool = False, logic: str | None = None, like: str | None = None) -> None:
        """For one of them, or with no arguments for any sentences."""
        self.template_is_aside, self.logic, self.like, self.selected = not template, logic, like, None

    def replace_text(self, text: str, finding: int | None = None, source: TextSource = "correction") -> None:
        if text == self.text:
            return
        if self.text and not self.text_came_from == source == "example":
            self.earlier_texts = [*self.earlier_texts, (self.text, self.text_came_from)]
        if len(self.earlier_texts) > _MOST_TEXTS_UNDONE:  # what a person typed is the last to go
            made = (at for at, (_, came_from) in enumerate(self.earlier_texts) if came_from != "person")
            del self.earlier_texts[next(made, 0)]
        self.text, self.text_came_from, self.finding = text, source, finding

    def restore_text(self) -> None:
        """Text that was typed since is not lost: it becomes the last that Undo comes to."""
        if self.earlier_texts:
            typed = [(self.text, self.text_came_from)] if self.text and self.text_came_from == "person" else []
            self.text, self.text_came_from = self.earlier_texts[-1]
            self.earlier_texts, self.finding = [*typed, *self.earlier_texts[:-1]], None

    def open_example(self, title: str) -> None:
        self._resume(examples()[title], example=title)

    def open_given(self, table: Table) -> None:
        """A table as its file gives it. One that was open before gets back its title and its reading choices."""
        if table.digest != self.table.digest and table.digest != self.origin:
            self._resume(table)

    def open_amended(self, table: Table, earlier_title: str) -> None:
        """The open table with some cells changed, whose file called it `earlier_title`. The work on it carries over."""
        if table.digest in (self.table.digest, self.origin):
            return
        choices, title = self.table.reading_choices, table.title if self.title == earlier_title else self.title
        if len(table.as_read.grid) != len(self.table.as_read.grid):
            choices = {name: choice for name, choice in choices.items() if name not in _ROW_CHOICES}
        self._set_aside()
        self._carry_over(_chosen(table, choices))
        self.origin, self.title, self.finding = table.digest, title, None

    def open_table(self, table: Table) -> None:
        """Exactly this reading, under this title."""
        origin = self.origin if table.digest == self.table.digest else table.digest
        self._set_aside()
        self._open(table, origin)

    def choose(self, choices: Mapping[str, Any]) -> None:
        """Reads the open table again. The new reading is stored beside the old, on which corrections may rest."""
        self.origin = self.origin or self.table.digest
        self._carry_over(reread(self.table, Choices.of(choices)))

    def _carry_over(self, table: Table) -> None:
        """Unsaved edits move to the new reading, unless it has its own for the same sentence."""
        edits, table_id = self.table_edits, _add_table(table)
        self.example, self.table_id = None, table_id
        for template in [template for template in edits if template not in self.table_edits]:
            self.table_edits[template] = edits.pop(template)
            self.table_revisions.pop(template, None)
        self.selected = self.selected if self.selected in self.table_edits else None
        self.columns = [column.name for column in table.columns if column.name in self.columns]

    def _resume(self, table: Table, example: str | None = None) -> None:
        self._set_aside()
        left = self.readings.pop(table.digest, {})
        chosen = _chosen(table, left.get("choices", {})).with_title(left.get("title", table.title))
        self._open(chosen, table.digest, example if chosen.digest == table.digest else None)

    def _set_aside(self) -> None:
        table = self.table
        self.other_templates[table.digest] = self.template
        self.readings[self.origin or table.digest] = {"title": self.title, "choices": table.reading_choices}

    def _open(self, table: Table, origin: str, example: str | None = None) -> None:
        self.example, self.table_id = example, None if example else _add_table(table)
        self.title, self.origin, self.template = table.title, origin, self.other_templates.pop(table.digest, "")
        self.columns, self.seed, self.finding = [], 0, None
        self.ask(template=True)


def _chosen(table: Table, choices: Mapping[str, Any]) -> Table:
    """The table under these choices, if they still fit it."""
    with suppress(SortieError):
        return reread(table, Choices.of(choices)) if choices else table
    return table


def _add_table(table: Table) -> str:
    if require("owner", "guest").role == "owner":
        return open_store().add_table(table)
    st.session_state.guests_table = table
    shelve_table(table)
    return table.digest


def _guests_table(title: str) -> Table:
    if st.session_state.guests_table.title != title:
        st.session_state.guests_table = st.session_state.guests_table.with_title(title)
    table: Table = st.session_state.guests_table
    return table


def saved_corrections(table: Table) -> list[Correction]:
    return [] if is_demo() else open_store().corrections(table.digest)


def titled_table(example: str | None, table_id: str | None, title: str) -> Table:
    def as_stored() -> Table:
        if table_id:
            return shared_table(table_id, lambda: open_store().table(table_id))
        return examples().get(example or "", next(iter(examples().values())))

    return shared_table((table_id or example, title), lambda: as_stored().with_title(title))


def current() -> Workspace:
    """This tab's workspace. A page that changes it calls `keep`."""
    if "workspace" not in st.session_state:
        work = _restored()
        _take_over_from_address(work)
        _find_table(work)
        st.session_state.workspace = work
        keep()
    workspace: Workspace = st.session_state.workspace
    if workspace.table_id and not is_demo():
        _find_table(workspace)
    return workspace


def keep() -> None:
    work, fresh = current(), Workspace()
    entries: dict[str, Any] = dict.fromkeys(unsent().under(_PREFIX))
    for group, names in _TOGETHER.items():
        if any(getattr(work, name) != getattr(fresh, name) for name in names):
            entries[group] = {name: getattr(work, name) for name in names}
    for name in _BY_TABLE:
        entries |= {f"{name} {table}": value for table, value in getattr(work, name).items() if value}
    for table, edited in work.edits.items():
        for template, programmes in edited.items():
            entries[f"edits {table} {template}"] = [programmes, work.revisions.get(table, {}).get(template)]
    unsent().update({_PREFIX + name: value for name, value in entries.items()})


def _restored() -> Workspace:
    work = Workspace()
    for entry, value in unsent().under(_PREFIX).items():
        name, _, table = entry.partition(" ")
        if name in _TOGETHER:
            vars(work).update({known: value[known] for known in _TOGETHER[name] if known in value})
        elif name in _BY_TABLE:
            getattr(work, name)[table] = value
        elif name == "edits":
            (table, _, template), (programmes, revision) = table.partition(" "), value
            work.edits.setdefault(table, {})[template] = programmes
            if revision is not None:
                work.revisions.setdefault(table, {})[template] = revision
    return work


def _take_over_from_address(work: Workspace) -> None:
    """Earlier versions kept a whole workspace under the address's `?w=`. It joins the owner's present work, once."""
    visitor, key = identify(), st.query_params.pop("w", "")[:64]
    if not (key and key.isprintable() and visitor and visitor.role == "owner"):
        return
    if content := load_draft(open_store(), key):
        known = {known.name for known in fields(Workspace)}
        stored = Workspace(**{name: value for name, value in content.items() if name in known})
        _find_table(work)
        work._set_aside()
        vars(work).update({name: getattr(stored, name) for name in (*_TOGETHER["table"], "model", "file")})
        work.pasted = stored.pasted or work.pasted
        for text in filter(None, (content.get("earlier_text"), stored.text)):
            work.replace_text(text, stored.finding, "person")
        work.other_templates |= stored.other_templates
        for table, edited in stored.edits.items():
            work.edits.setdefault(table, {}).update(edited)
            work.revisions.setdefault(table, {}).update(stored.revisions.get(table, {}))
        remove_draft(open_store(), key)


def _find_table(work: Workspace) -> None:
    """If the table has been deleted, or a guest's is no longer held, the first example stands in."""
    with suppress(SortieError):
        if work.table_id and is_demo():
            st.session_state.guests_table = shelved_table(work.table_id)
        if not work.table_id or is_demo() or is_stored(open_database(), work.table_id):
            return
    fresh = Workspace(source=work.source)
    vars(work).update({name: getattr(fresh, name) for name in (*_TOGETHER["table"], "file")})
