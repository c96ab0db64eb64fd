"""A study from its draft to its closing: opening it, handing out its links, and following its results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, TypeVar
from zlib import crc32

import streamlit as st

from engine import SortieError
from engine.display import counted
from store.studies.managing import (
    Link,
    add_rater,
    all_studies,
    change_design,
    close_study,
    delete_draft,
    open_study,
    progress,
    release_study,
    replace_link,
    revoke_link,
)
from store.studies.records import Study
from store.studies.results import all_sentences
from store.studies.visits import Window, preview
from ui.app.access import needs_login, open_database, require
from ui.app.elements import reporting, show_doubt, show_error, show_left_notice, show_strong
from ui.app.serving import THIS_MACHINE, full_link, is_local
from ui.pages.studies.rating_file import FROM_FILE, show_rating_file
from ui.pages.studies.results import show_results
from ui.pages.studies.setup import CHOSEN, choose, designed, rater_fields, show_notes, show_setup, wording_fields
from ui.widgets.binding import entered, forget, kept, kept_form, tied
from ui.widgets.buttons import link_buttons
from ui.widgets.rating import show_screens

Result = TypeVar("Result")
_STATES: dict[str, tuple[Literal["green", "orange", "gray"], str]] = {
    "open": ("green", "The design is frozen. Later training leaves out its tables."),
    "closed": ("orange", "It takes no more ratings. Later training still leaves out its tables."),
    "released": ("gray", "It is closed for good, and no longer holds its tables out of training."),
}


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


def show_running(study: Study) -> None:
    colour, meaning = _STATES[study.state]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.badge(study.state.capitalize(), color=colour)
        st.caption(meaning, width="content")
        _show_next_step(study)
    with st.container():
        show_new_links(study)
    results, links, design = st.tabs(["Results", "Links", "Design"])
    with results:
        show_results(study)
    with links:
        show_links(study)
    with design:
        st.text(study.summary)
        show_notes(study.notes, "notes")
        show_preview(study)


def _show_next_step(study: Study) -> None:
    if study.state == "open":
        st.button("Close the study", on_click=attempt, args=(close_study, study))
    elif study.state == "closed":
        # Behind a second click, since a double click on Close lands here.
        with st.popover("Release or reopen"):
            st.write("Releasing lets corrections of these tables into training. It cannot be undone.")
            st.button("Release the tables", type="primary", on_click=attempt, args=(release_study, study))
            st.button("Open again", on_click=attempt, args=(open_study, study))


def give_links(action: Callable[..., Link | list[Link]], study: Study, argument: object) -> bool:
    # Fetched first: a second click stops this run at its next use of the session state, and the links would be lost.
    shown = _new_links(study)
    made = attempt(action, study, argument) or []
    shown.update({link.rater: link for link in (made if isinstance(made, list) else [made])})
    return bool(made)


def _new_links(study: Study) -> dict[str | None, Link]:
    """The store has only their hashes. They are in this tab until they are put away."""
    links: dict[str | None, Link] = st.session_state.setdefault(f"links-{study.id}", {})
    return links


def show_new_links(study: Study) -> None:
    links = _new_links(study)
    if not links:
        return
    with st.container(border=True, key="new-links"):
        st.markdown("**Copy each link now.** It cannot be shown again, though you can replace it under Links.")
        here = (st.context.url or THIS_MACHINE).removesuffix("/studies")
        typed = st.text_input("Where raters reach the app", autocomplete="off", width=420, **kept("app-address", here))
        address = typed.strip() or here
        try:
            written = {rater: full_link(address, link) for rater, link in links.items()}
        except SortieError as error:
            show_error(error.message, "address")
            return
        if not needs_login():
            _say_how_to_serve()
        elif is_local(address):
            show_doubt("This address opens on this machine only. For other devices, type the app's own.", "address")
        for rater, link in written.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(rater or "Open link", width=140)
                st.code(link, language=None, wrap_lines=True)
        if study.design.crowd:
            st.caption("Give Prolific the link as it is. Visitors from anywhere else are asked for an id.")
        with st.container(horizontal=True):
            text = "".join(f"{rater or 'Open link'}\t{link}\n" for rater, link in written.items())
            st.download_button("Download the links", text, "links.txt", on_click="ignore", icon=":material/download:")
            st.button("Done", on_click=links.clear)


def _say_how_to_serve() -> None:
    st.info(
        "Sortie is running for this machine alone, so links open only here. For other people and for phones, set a "
        "password on the People page and start it with `sortie app --host 0.0.0.0`, or with `sortie app --shared` "
        "behind a proxy or a tunnel. The same links then work, with that address at their start."
    )


def show_links(study: Study) -> None:
    if not needs_login() and not _new_links(study):
        _say_how_to_serve()
    people = progress(open_database(), study.id)
    if crowd := study.design.crowd:
        works = "works" if study.has_open_link else "is revoked"
        st.text(f"The open link {works}. Completion code: {crowd.completion_code}")
        with st.container(horizontal=True):
            _show_buttons(study, None, study.has_open_link, "open")
        rows = [
            {"Participant": each.name, "Rated": f"{each.rated:,} of {each.assigned:,}", "Standing": each.standing}
            for each in people
        ]
        if rows:
            st.dataframe(rows, hide_index=True)
        return
    for at, person in enumerate(people):
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"panellist-{at}"):
            show_strong(person.name, f"panellist-{at}")
            st.text(str(person), width="content")
            _show_buttons(study, person.name, person.has_link, str(at))
    if study.state == "open":
        with kept_form("rater", horizontal=True, vertical_alignment="bottom"):
            label = "One more rater, as when another drops out"
            st.text_input(label, placeholder="Name", width=420, **kept(f"new-rater-{study.id}-name"))
            st.button("Add", on_click=_add, args=(study,))


def _show_buttons(study: Study, rater: str | None, has_link: bool, key: str) -> None:
    stops = "The present link stops at once, even for someone who is rating. " * has_link
    words = f"{stops}The new one goes on where the old one left off.", f"{stops}Ratings that were given stay."
    renew, revoke = partial(give_links, replace_link, study, rater), partial(_revoke, study, rater)
    link_buttons(f"{study.id}-{key}", has_link, renew, revoke, *words)


def _add(study: Study) -> None:
    if give_links(add_rater, study, entered(f"new-rater-{study.id}-name")):
        forget(f"new-rater-{study.id}-")


def _revoke(study: Study, rater: str | None) -> None:
    attempt(revoke_link, study, rater)
    _new_links(study).pop(rater, None)


def attempt(action: Callable[..., Result], study: Study, *arguments: object) -> Result | None:
    """Calls a store function for the owner. A refusal is shown at the top of the page."""
    require("owner")
    with reporting("study"):
        return action(open_database(), study.id, *arguments)
    return None


require("owner")
studies = {str(study.id): study for study in all_studies(open_database())}
# The page stays on what it showed, so that a study made elsewhere does not replace a half-filled form.
asked = st.query_params.get(CHOSEN, st.session_state.get("study_shown", next(iter(studies), None)))
st.session_state.study_shown = asked
study = studies.get(asked or "")

st.subheader("Studies", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    if studies:
        st.selectbox(
            "Study",
            list(studies),
            index=None if study is None else 0,
            format_func=lambda at: studies[at].name,
            placeholder="Choose a study",
            label_visibility="collapsed",
            width=420,
            **tied("study", str(study.id) if study else None, choose),
        )
    is_file = asked == FROM_FILE
    if studies or is_file:
        st.button("New study", icon=":material/add:", disabled=not (study or is_file), on_click=choose, args=(None,))
    st.button("Ratings from a file", icon=":material/upload:", disabled=is_file, on_click=choose, args=(FROM_FILE,))
with st.container():
    show_left_notice("study")
if is_file:
    show_rating_file()
elif study is None:
    show_setup()
elif study.state == "draft":
    show_draft(study)
else:
    show_running(study)
