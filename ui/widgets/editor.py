"""Correcting a description's programmes."""

import streamlit as st

from engine import Slot, SortieError, Table
from engine.language.reference import operator_table
from engine.models.catalogue import PHRASEBOOK
from ui.entries import Entry
from ui.statuses import objections
from ui.widgets.notices import show_doubt, show_error, show_note
from ui.workspace import Workspace, open_store

# The stepper's slot colours, by Streamlit's names for them.
_COLOURS = ("blue", "orange", "green", "violet", "red", "gray")
_REFUTED = "You can save it, but the model then learns these programmes for these words."


def show_editor(entry: Entry, table: Table, work: Workspace) -> None:
    with st.container(border=True, key="editor", gap="small"):
        st.markdown("**Correct the programmes.** The other slots, the sentence and its status follow as you type.")
        for at, slot in enumerate(entry.shown.slots):
            _show_slot(slot, _COLOURS[at % len(_COLOURS)], entry, work)
        if (error := entry.shown.slots[0].error) and error.kind == "cycle":
            show_error(error.message, "cycle")
        elif entry.shown.status == "refuted":
            show_doubt("\n".join([f"Refuted: {entry.shown.text}", *objections(entry.shown), _REFUTED]), "refuted")
        elif entry.is_edited and entry.shown.status != "failed":
            show_note(f"{entry.shown.status.capitalize()}: {entry.shown.text}", "edited")
        if message := st.session_state.pop("saving_error", None):
            show_error(message, "saving")
        _show_buttons(entry, table, work)
    with st.expander("The programme language"):
        st.markdown('A column is `<name>`, another slot is `[ENT1]`, and text is `"in quotation marks"`.')
        st.markdown(operator_table())


def _show_slot(slot: Slot, colour: str, entry: Entry, work: Workspace) -> None:
    key, typed = f"programme-{entry.key}-{slot.name}", entry.typed[slot.name]
    if st.session_state.get(key) != typed:
        st.session_state[key] = typed

    def changed() -> None:
        work.selected = template = entry.shown.template
        work.table_edits.setdefault(template, dict(entry.typed))[slot.name] = st.session_state[key]

    name, field, result = st.columns([1.2, 11, 3], vertical_alignment="center")
    name.markdown(f":{colour}-badge[{slot.name}]")
    field.text_input(
        f"Programme for {slot.name}",
        key=key,
        on_change=changed,
        live="600ms",
        label_visibility="collapsed",
        autocomplete="off",
    )
    if slot.outcome:
        result.text(f"= {slot.outcome.text[:200]}")
    elif slot.error and slot.error.span:  # without one, the fault lies in another slot
        at_fault = typed[slice(*slot.error.span)]
        show_error(slot.error.message + (f"  At: {at_fault[:80]}" if at_fault not in ("", typed) else ""), slot.name)


def _show_buttons(entry: Entry, table: Table, work: Workspace) -> None:
    template = entry.shown.template

    def discard() -> None:
        work.table_edits.pop(template, None)

    def save() -> None:
        # The click may arrive together with the last keystrokes, which `entry` has not seen.
        try:
            description = entry.shown.edited(table, work.table_edits.get(template, entry.typed))
            open_store().save(table, description, suggestion=entry.suggestion)
        except SortieError as error:
            st.session_state.saving_error = f"Not saved. {error.message}"
        else:
            discard()
            work.selected = template
            if description.status == "refuted":
                st.toast(
                    "Saved, although it is refuted. The Corrections page can withdraw it.", icon=":material/warning:"
                )
            else:
                st.toast("Saved. The Train page teaches it to the model.", icon=":material/check:")

    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Save anyway" if entry.shown.status == "refuted" else "Save"
        st.button(label, type="primary", icon=":material/save:", key=f"save-{entry.key}", on_click=save)
        st.button("Discard edits", key=f"discard-{entry.key}", on_click=discard, disabled=not entry.is_edited)
        with st.container(key="quiet-standing"):
            st.text(_standing(entry))


def _standing(entry: Entry) -> str:
    if entry.is_edited:
        return "Edited, and not yet saved." + (f" The saved version is: {entry.saved.text}" if entry.saved else "")
    if entry.saved is None:
        return "" if entry.shown.status in ("refuted", "failed") else "Right as it is? Saving it teaches the model too."
    if entry.suggestion is None:
        return "Saved."
    writer = "The phrasebook" if entry.suggestion.system == PHRASEBOOK else "This model"
    if entry.saved is entry.suggestion:
        return f"Saved. {writer} writes the same programmes."
    return f"Saved. {writer} writes: {entry.suggestion.text}"
