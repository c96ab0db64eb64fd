"""Correcting, saving and rejecting a description, and never over a version that the person has not seen."""

import streamlit as st

from engine import Slot, SortieError, Table
from engine.annotating.annotation import REASONS_ON_SIGHT
from engine.language.operators import operator_table
from engine.models.catalogue import PHRASEBOOK
from store.workbench.rejections import Rejected, page_rejections, reject_sentence
from ui.app.access import open_database, open_store, require
from ui.app.elements import reporting, show_doubt, show_error, show_left_notice, show_note
from ui.app.memory import lent
from ui.app.serving import is_demo
from ui.app.workspace import Workspace
from ui.pages.describe.entries import Entry
from ui.widgets.binding import tied
from ui.widgets.buttons import undo_button
from ui.workflows.sentences.verdicts import objections
from ui.workflows.training.held_out import kept_as_draft, why_table_is_held

# The stepper's slot colours, by Streamlit's names for them.
_COLOURS = ("blue", "orange", "green", "violet", "red", "gray")
_REFUTED = "You can save it as a draft, which stays out of training."


def show_editor(entry: Entry, rejected: Rejected | None, work: Workspace) -> None:
    entry = lent(entry)
    with st.container(border=True, key="editor", gap="small"):
        st.markdown("**Correct the programmes.** The other slots, the sentence and its status follow as you type.")
        for at, slot in enumerate(entry.shown.slots):
            _show_slot(slot, _COLOURS[at % len(_COLOURS)], entry, work)
        if (error := entry.shown.slots[0].error) and error.kind == "cycle":
            show_error(error.message, "cycle")
        elif entry.shown.status == "refuted":
            lines = [f"Refuted: {entry.shown.text}", *objections(entry.shown)]
            show_doubt("\n".join(lines + [_REFUTED] * (entry.is_edited and not is_demo())), "refuted")
        elif entry.is_edited and entry.shown.status != "failed":
            show_note(f"{entry.shown.status.capitalize()}: {entry.shown.text}", "edited")
        if is_demo():
            discard_button(entry, work)
        else:
            show_saving(entry, rejected, work)
    with st.expander("The programme language"):
        st.markdown('A column is `<name>`, another slot is `[ENT1]`, and text is `"in quotation marks"`.')
        st.markdown(operator_table())


def _show_slot(slot: Slot, colour: str, entry: Entry, work: Workspace) -> None:
    typed = entry.typed[slot.name]

    def change(programme: str) -> None:
        work.selected = entry.shown.template
        unsaved_edits(entry, work)[slot.name] = programme

    name, field, result = st.columns([1.2, 11, 3], vertical_alignment="center")
    name.markdown(f":{colour}-badge[{slot.name}]")
    field.text_input(
        f"Programme for {slot.name}",
        live="600ms",
        label_visibility="collapsed",
        autocomplete="off",
        **tied(f"programme-{entry.key}-{slot.name}", typed, change),
    )
    if slot.outcome:
        result.text(f"= {slot.outcome.text[:200]}")
    elif slot.error and slot.error.span:  # without one, the fault lies in another slot
        at_fault = typed[slice(*slot.error.span)]
        show_error(slot.error.message + (f"  At: {at_fault[:80]}" if at_fault not in ("", typed) else ""), slot.name)


def unsaved_edits(entry: Entry, work: Workspace) -> dict[str, str]:
    """The programmes as typed. The first edit notes which saved revision it began from."""
    template = entry.shown.template
    if template not in work.table_edits:
        work.table_edits[template], work.table_revisions[template] = dict(entry.typed), _revision(entry)
    return work.table_edits[template]


def show_saving(entry: Entry, rejected: Rejected | None, work: Workspace) -> None:
    if entry.is_edited:  # edits that came over from another reading begin from what is saved on this one
        work.table_revisions.setdefault(entry.shown.template, _revision(entry))
    is_overtaken = entry.is_edited and _began_from(entry, work) != _revision(entry)
    held = why_table_is_held(open_database(), entry.origin.table)
    error = st.session_state.pop("saving_error", None)
    if error and not (is_overtaken and error.kind == "stale"):
        show_error(error.message if error.kind == "stale" else f"Not saved. {error.message}", "saving")
    if is_overtaken:
        _show_newer(entry, work)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Save as a draft" if entry.shown.status == "refuted" else "Save",
            type="primary",
            icon=":material/save:",
            key=f"save-{entry.key}",
            disabled=is_overtaken,
            on_click=_save,
            args=(entry, work),
        )
        discard_button(entry, work)
        _show_rejecting(entry, rejected, work)
        with st.container(key="quiet-standing"):
            learns = "" if held else " A model that is trained from now on will not offer it."
            st.text(f"Rejected.{learns}" if rejected else _standing(entry, bool(held)))
    if held:
        show_doubt(held, "held")


def discard_button(entry: Entry, work: Workspace) -> None:
    st.button(
        "Discard edits", key=f"discard-{entry.key}", disabled=not entry.is_edited, on_click=_discard, args=(entry, work)
    )


def _show_newer(entry: Entry, work: Workspace) -> None:
    newer = entry.origin.correction
    # The revision is in the keys, so that a click meant for one version cannot replace the next.
    key = f"{entry.key}-{_revision(entry)}"
    with st.container(key="doubt-newer", gap="small"):
        what = f"saved at {newer.saved_at:%H:%M} UTC" if newer else "withdrawn"
        st.text(f"Not saved: this correction was {what} on another page or device, after you opened it here.")
        if newer:
            lines = [newer.text, *(f"[{name}] = {text}" for name, text in newer.programmes.items())]
            st.code("\n".join(lines), language=None, wrap_lines=True)
        with st.container(horizontal=True):
            st.button(
                "Replace it with mine" if newer else "Bring it back with mine",
                key=f"replace-{key}",
                on_click=_replace,
                args=(entry, work),
            )
            st.button("Keep that, and drop mine", key=f"yield-{key}", on_click=_discard, args=(entry, work))


def _revision(entry: Entry) -> int:
    return entry.origin.correction.revision if entry.origin.correction else 0


def _began_from(entry: Entry, work: Workspace) -> int:
    return work.table_revisions.get(entry.shown.template, _revision(entry))


def _discard(entry: Entry, work: Workspace) -> None:
    work.table_edits.pop(entry.shown.template, None)


def _replace(entry: Entry, work: Workspace) -> None:
    work.table_revisions[entry.shown.template] = _revision(entry)
    _save(entry, work)


def _save(entry: Entry, work: Workspace) -> None:
    author, work.selected = require("owner").name, entry.shown.template
    table = entry.origin.table
    try:
        # The click may arrive together with the last keystrokes, which `entry` has not seen.
        description = entry.shown.edited(table, unsaved_edits(entry, work))
        saved = open_store().save(
            table, description, suggestion=entry.suggestion, author=author, revision=_began_from(entry, work)
        )
    except SortieError as error:
        st.session_state.saving_error = error
        return
    _discard(entry, work)
    if saved.draft_reason:
        st.toast("Kept as a draft, which stays out of training.", icon=":material/warning:")
    elif why_table_is_held(open_database(), table):
        st.toast("Saved, but its table is held out of training.", icon=":material/warning:")
    else:
        st.toast("Saved. The Train page teaches it to the model.", icon=":material/check:")


def _standing(entry: Entry, is_held: bool) -> str:
    if entry.is_edited:
        return "Edited, and not yet saved." + (f" The saved version is: {entry.saved.text}" if entry.saved else "")
    if entry.origin.correction is None:
        teaches = not is_held and entry.shown.status not in ("refuted", "failed")
        return "Right as it is? Saving it teaches the model too." if teaches else ""
    if entry.origin.correction.draft_reason:
        return kept_as_draft(entry.origin.correction)
    if entry.suggestion is None:
        return "Saved."
    writer = "The phrasebook" if entry.suggestion.system == PHRASEBOOK else "This model"
    if entry.saved is entry.suggestion:
        return f"Saved. {writer} writes the same programmes."
    return f"Saved. {writer} writes: {entry.suggestion.text}"


def rejected_sentences(table: Table) -> dict[str, Rejected]:
    """By their text."""
    return {} if is_demo() else {found.text: found for found in page_rejections(open_database(), table.digest)}


def _show_rejecting(entry: Entry, rejected: Rejected | None, work: Workspace) -> None:
    """A sentence that a person typed, edited or saved is theirs, and no offer to turn down."""
    if rejected:
        undo_button(rejected)
    elif entry.suggestion and entry.saved is None and not entry.is_edited and not work.asked_template:
        with st.popover("Reject this sentence", icon=":material/thumb_down:", key=f"reject-{entry.key}"):
            st.caption("Why? Training then leaves it out, and learns to avoid the kinds that you often reject.")
            for at, reason in enumerate(REASONS_ON_SIGHT):
                asked = (entry, reason, work)
                st.button(reason, key=f"reason-{entry.key}-{at}", on_click=_reject, args=asked, width="stretch")
    show_left_notice("rejecting")


def _reject(entry: Entry, reason: str, work: Workspace) -> None:
    require("owner")
    work.selected = entry.shown.template
    with reporting("rejecting"):
        reject_sentence(open_database(), entry.origin.table, entry.shown, reason)
