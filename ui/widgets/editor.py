"""Correcting a description's programmes."""

import streamlit as st

from engine import Slot, SortieError, Table
from engine.language.reference import operator_table
from ui.entries import Entry
from ui.widgets.notices import show_error, show_note
from ui.workspace import Workspace, open_store

# The stepper's slot colours, by Streamlit's names for them.
_COLOURS = ("blue", "orange", "green", "violet", "red", "gray")


def show_editor(entry: Entry, table: Table, work: Workspace) -> None:
    with st.container(border=True, key="editor", gap="small"):
        st.markdown("**Correct the programmes.** The slots that depend on one, and the sentence, follow as you type.")
        for at, slot in enumerate(entry.shown.slots):
            _show_slot(slot, _COLOURS[at % len(_COLOURS)], entry, work)
        if entry.cycle:
            show_error(entry.cycle.message, "cycle")
        elif entry.is_edited and entry.shown.status == "computed":
            show_note(entry.shown.text, "edited")
        if message := st.session_state.pop("saving_error", None):
            show_error(message, "saving")
        _show_buttons(entry, table, work)


def _show_slot(slot: Slot, colour: str, entry: Entry, work: Workspace) -> None:
    key, typed = f"programme-{entry.key}-{slot.name}", entry.typed[slot.name]
    if st.session_state.get(key) != typed:
        st.session_state[key] = typed

    def changed() -> None:
        work.edits.setdefault(entry.key, {})[slot.name] = st.session_state[key]
        work.selected = entry.shown.template

    name, field, result = st.columns([1, 11, 3], vertical_alignment="center")
    name.markdown(f":{colour}-badge[{slot.name}]")
    field.text_input(
        f"Programme for {slot.name}",
        key=key,
        on_change=changed,
        live="600ms",
        label_visibility="collapsed",
        autocomplete="off",
    )
    if slot.outcome and not entry.cycle:
        result.text(f"= {slot.outcome.text[:200]}")
    elif slot.error and not entry.cycle and (slot.error.span or not slot.depends_on):
        # A slot that only waits for a broken one has nothing to add.
        show_error(_located(slot.error, typed), slot.name)


def _located(error: SortieError, programme: str) -> str:
    at_fault = programme[error.span[0] : error.span[1]] if error.span else ""
    return f"{error.message}  At: {at_fault[:80]}" if at_fault and at_fault != programme else error.message


def _show_buttons(entry: Entry, table: Table, work: Workspace) -> None:
    def discard() -> None:
        work.edits.pop(entry.key, None)

    def save() -> None:
        # The click may arrive together with the last keystrokes, which `entry` has not seen.
        try:
            description = entry.shown.edited(table, {**entry.typed, **work.edits.get(entry.key, {})})
            open_store().save(table, description, suggestion=entry.suggestion)
        except SortieError as error:
            st.session_state.saving_error = f"Not saved. {error.message}"
        else:
            discard()
            work.selected = description.template
            st.toast("Saved. The Train page teaches it to the model.", icon=":material/check:")

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Save", type="primary", icon=":material/save:", key=f"save-{entry.key}", on_click=save)
        st.button("Discard edits", key=f"discard-{entry.key}", on_click=discard, disabled=not entry.is_edited)
        with st.popover("Operators", icon=":material/help:"):
            st.markdown('A column is `<name>`, another slot is `[ENT1]`, and text is `"in quotation marks"`.')
            st.markdown(operator_table())
        with st.container(key="quiet-standing"):
            st.text(_standing(entry))


def _standing(entry: Entry) -> str:
    if entry.is_edited:
        return "Edited, and not yet saved."
    if entry.saved is None:
        return "Right as it is? Saving it teaches the model too."
    if entry.suggestion is None:
        return "Saved."
    if entry.saved is entry.suggestion:
        return "Saved. This model writes the same programmes."
    return f"Saved. This model writes: {entry.suggestion.text}"
