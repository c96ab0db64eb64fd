"""A draft: what to know before opening it, a preview, and the last changes."""

from dataclasses import replace
from zlib import crc32

import streamlit as st

from engine import SortieError
from engine.counting import counted
from store.studies.lifecycle import change_design, delete_draft, open_study
from store.studies.records import Study
from store.studies.results import all_sentences
from store.studies.screens import Window, preview
from ui.app.access import require
from ui.app.notices import reporting, show_error
from ui.app.storage import open_database
from ui.pages.studies.actions import attempt, choose, show_notes
from ui.pages.studies.design_form import designed, rater_fields, wording_fields
from ui.pages.studies.links import give_links
from ui.widgets.binding import entered, forget, kept
from ui.widgets.rating import show_screens


def show_draft(study: Study) -> None:
    st.badge("Draft", color="gray")
    st.text(study.summary)
    with st.container():
        show_notes(study.notes, "notes")
    opening = st.container()
    seen, sentences, design = st.tabs(["What a rater sees", "Sentences", "Change the design"])
    with seen:
        show_preview(study)
    with sentences:
        st.dataframe(all_sentences(open_database(), study.id), hide_index=True, placeholder="")
    with design:
        is_saved = _show_changes(study)
    with opening:
        _show_opening(study, is_saved)


def _show_opening(study: Study, is_saved: bool) -> None:
    places, named = study.design.raters, len(_names(study))
    is_short = 0 < named < places
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not study.design.crowd:
            label = f"Raters' names, if you like: the panel has {places}"
            st.text_input(label, placeholder="With commas", width=420, **kept(f"{_fields(study)}names"))
        st.button("Open the study", type="primary", disabled=is_short or not is_saved, on_click=_open, args=(study,))
        with st.popover("Delete"):
            st.button("Delete this draft", on_click=_delete, args=(study,))
    if not is_saved:
        st.caption("Save or discard your changes to the design first.")
    elif is_short:
        with st.container(key="doubt-panel", gap="small"):
            st.text(f"You gave {counted(named, 'name')} for a panel of {places}. Opening freezes its size.")
            with st.container(horizontal=True):
                st.button(f"Make it a panel of {named}", on_click=_resize, args=(study, named))
                st.button(f"Open with {places - named} more, unnamed", on_click=_open, args=(study, named))
    else:
        st.caption("Opening freezes the design and makes the links. Later training already leaves out these tables.")


def show_preview(study: Study) -> None:
    with st.expander("First, the consent text"):
        st.text(study.design.consent)
    screens = preview(open_database(), study.id)
    with st.container(border=True):
        show_screens(study.design, Window(screens, len(screens)), "preview", f"preview-{_version(study)}")


def _show_changes(study: Study) -> bool:
    """Returns whether the fields are as the store has them."""
    # A saved design gets fresh fields, which show what the store made of it.
    key = f"{_fields(study)}design-{_version(study)}-"
    fields = rater_fields(study.design, key) | wording_fields(study.design, key)
    st.caption("For other tables, systems or attention checks, make a new study.")
    buttons = st.container(horizontal=True)
    try:
        design = designed(study.design, fields)
    except SortieError as error:
        show_error(error.message, "design")
        design = None
    if buttons.button("Save the changes", disabled=design is None) and design:
        require("owner")
        with reporting("study"):
            change_design(open_database(), study.id, design)
            forget(key)
        st.rerun()
    buttons.button("Discard them", disabled=design == study.design, on_click=forget, args=(key,))
    return design == study.design


def _version(study: Study) -> str:
    return f"{study.id}-{crc32(ascii(study.design).encode())}"


def _fields(study: Study) -> str:
    """Begins the names of this draft's kept fields."""
    return f"draft-{study.id}-"


def _names(study: Study) -> list[str]:
    typed = "" if study.design.crowd else entered(f"{_fields(study)}names")
    return [name for name in typed.split(",") if name.strip()]


def _resize(study: Study, places: int) -> None:
    attempt(change_design, study, replace(study.design, raters=places))


def _open(study: Study, agreed: int = 0) -> None:
    """The click may come together with the names, and the page then asks about a panel that they do not fill."""
    names = _names(study)
    if len(names) >= study.design.raters or len(names) in (0, agreed):
        if give_links(open_study, study, names):
            forget(_fields(study))


def _delete(study: Study) -> None:
    attempt(delete_draft, study)
    forget(_fields(study))
    choose(None)
