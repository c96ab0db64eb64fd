"""A table, the ways to ask for its descriptions, and each with its reasoning and its editor."""

from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from engine import LOGIC_TYPES, Check, Description, SortieError, Table, check
from engine.models.catalogue import generator_names, parts_of
from engine.systems.loading import edition
from store.workbench.collections import LONGEST_NAME
from store.workbench.rejections import worked_collections
from ui.app import workspace
from ui.app.access import open_database, require
from ui.app.elements import reporting, show_error, show_left_notice, show_note
from ui.app.memory import cached_with_table
from ui.app.navigation import ANNOTATE
from ui.app.workspace import Workspace
from ui.pages.describe.editor import rejected_sentences, show_editor
from ui.pages.describe.entries import entries, suggest
from ui.pages.describe.sentences import show_candidates, show_sentences
from ui.widgets.binding import bound, enter, entered, forget, kept
from ui.widgets.choosers import answering_model, fetch_if_large, fetching_encoder, show_if_compact, show_model_choice
from ui.widgets.reasoning import beside_chart, show_claim_stepper, show_promises, show_stepper
from ui.widgets.table_chooser import show_heading, show_table_chooser
from ui.widgets.table_reading import show_reading
from ui.workflows.filling import add_descriptions
from ui.workflows.sentences.summaries import as_html, as_markdown
from ui.workflows.sentences.verdicts import (
    JudgedCandidates,
    as_text,
    checking_model,
    logic_label,
    nothing_found,
)

_COMPUTED = "Coloured slots are computed. Click a sentence to see how, or its status to see why."
_FREE_TEXT = "This system writes free text, which is often false. Click a sentence to see what the fact-checker finds."


def show_options(work: Workspace) -> None:
    # Option labels are plain text, unlike other labels.
    names = [column.name for column in work.table.columns]
    st.multiselect("Columns to speak of", names, placeholder="All", **bound(work, "columns"))
    st.selectbox(
        "Kind of sentence",
        LOGIC_TYPES,
        index=None,
        format_func=logic_label,
        placeholder="Any",
        **bound(work, "logic", then=lambda: work.ask(logic=work.logic)),
    )
    st.text_area(
        "Your own template",
        placeholder="[ENT] has the highest …",
        help="Write [ENT] wherever a name or a number belongs. Without a template, the model writes its own.",
        height=90,
        **bound(work, "template", then=lambda: work.ask(template=True)),
    )
    with st.container(horizontal=True):
        st.button("Fill it in", width="stretch", on_click=work.ask, kwargs={"template": True})
        st.button("Clear", width="stretch", disabled=not work.template, on_click=setattr, args=(work, "template", ""))
    show_model_choice(work)


def show_asked(work: Workspace) -> None:
    """What narrows the list, and the way back. The sidebar may be folded away, so this stands on the page."""
    if work.like:
        asked = f"More like: {work.like}"
    elif work.logic:
        asked = f"Only this kind: {logic_label(work.logic)}"
    elif work.asked_template:
        asked = "Your own template, filled in"
    else:
        return
    with st.container(key="note-asked", horizontal=True, vertical_alignment="center"):
        st.text(asked, width="stretch")
        st.button("Back to all sentences", icon=":material/arrow_back:", type="tertiary", on_click=work.ask)


def show_downloads(table: Table, descriptions: Sequence[Description]) -> None:
    """Each file is made when it is asked for."""
    files = (
        ("Web page, with charts", partial(as_html, table), "summary.html", "text/html"),
        ("Markdown", partial(as_markdown, table), "summary.md", "text/markdown"),
        ("Text", as_text, "sentences.txt", "text/plain"),
    )
    with st.popover("Download", icon=":material/download:"):
        for label, write, name, kind in files:
            st.download_button(label, partial(write, descriptions), name, kind, on_click="ignore", width="stretch")
        st.caption("Any sentence that is not verified is marked.")


def show_collecting(table: Table, chosen: Description, listed: Sequence[Description]) -> None:
    """Only for the owner."""
    state, names = st.session_state, [collection.name for collection in worked_collections(open_database())]
    options = [*names, ""]
    first = options[0]

    def add(descriptions: Sequence[Description]) -> None:
        require("owner")
        # The click may arrive together with the name's last keystrokes.
        name = (entered("collect-in", first) if names else "") or entered("collect-name")
        with reporting("collecting"):
            state.collected = add_descriptions(open_database(), name, table, descriptions)
            enter("collect-in", state.collected.collection.name)
            forget("collect-name")

    with st.popover("Add to a collection", icon=":material/inventory_2:", help="Queue sentences to be annotated."):
        if not names or not st.selectbox(
            "Collection", options, format_func=_label, **kept("collect-in", first, options)
        ):
            st.text_input(
                "Name of the new collection", max_chars=LONGEST_NAME, autocomplete="off", **kept("collect-name")
            )
        with st.container(horizontal=True):
            st.button("Add the open sentence", type="primary", on_click=add, args=([chosen],))
            if len(listed) > 1:
                st.button(f"Add all {len(listed)}", on_click=add, args=(listed,))
        show_left_notice("collecting")
        if collected := state.pop("collected", None):
            show_note(collected.tally.summary, "collected")
            there = {"collection": str(collected.collection.id)}
            st.page_link(ANNOTATE, label="Annotate", icon=":material/edit_square:", query_params=there)


def _label(name: str) -> str:
    return name or "New collection…"


@cached_with_table("Describing…")
def suggested(models_edition: Hashable, *asked: Any) -> tuple[list[Description], JudgedCandidates | None]:
    return suggest(*asked)


@cached_with_table("Checking…")
def checked(models_edition: Hashable, table: Table, sentence: str, model: str) -> Check:
    return check(table, sentence, model=model)


def free_text_checked(sentence: str) -> Check:
    try:
        return checked(edition(checker := checking_model(model)), table, sentence, checker)
    except SortieError as error:
        return Check(sentence, "unknown", reason=error.message)


def other_sentences() -> None:
    work.seed, work.selected = work.seed + 1, None


visitor = require("owner", "guest")
work = workspace.current()
with st.sidebar:
    show_table_chooser(work)
    show_options(work)
workspace.keep()
table = work.table

with st.container(horizontal=True, vertical_alignment="center"):
    show_heading(table, _FREE_TEXT if work.model in generator_names() else _COMPUTED)
    st.button(
        "Other choices" if work.asked_template else "Other sentences",
        icon=":material/refresh:",
        on_click=other_sentences,
    )
    download, collecting = st.container(width="content"), st.container(width="content")
show_reading(work)
show_asked(work)

suggestions: list[Description] = []
judged = None
model = answering_model(work)
try:
    fetch_if_large(model)
    # Summaries need no reader.
    is_read = work.asked_template or parts_of(model)[-1] in generator_names()
    with fetching_encoder(model) if is_read else nullcontext():
        suggestions, judged = suggested(
            edition(model), table, work.columns, work.asked_template, work.logic, work.like, model, work.seed
        )
    if not suggestions:
        show_note(nothing_found(work.logic, work.like), "nothing")
    checks = [each["check"] for each in judged["candidates"] if each["check"]] if judged else []
    show_if_compact(model, [*(own.system for own in suggestions), *(own["system"] for own in checks)])
except SortieError as error:
    show_error(error.message, "describe")

corrections = workspace.saved_corrections(table)
listed = entries(table, suggestions, corrections, work.table_edits, st.session_state.get("entries", ()))
st.session_state.entries = listed
for entry in listed:
    if not entry.is_edited and entry.typed == entry.shown.programmes:
        work.table_edits.pop(entry.shown.template, None)  # typed back to what it was
chosen = next((entry for entry in listed if entry.shown.template == work.selected), listed[0] if listed else None)
rejected = rejected_sentences(table)
if chosen:
    with beside_chart(chosen.shown):
        show_sentences(listed, chosen, rejected, work)
    with download:
        show_downloads(table, [entry.shown for entry in listed if entry.shown.text not in rejected])
with st.container():  # the stepper below keeps its place, and so its state
    if judged and judged["candidates"]:
        show_candidates(judged)
has_slots = chosen is not None and bool(chosen.shown.slots)
if chosen and has_slots and visitor.role == "owner":
    with collecting:
        show_collecting(table, chosen.shown, [entry.shown for entry in listed if entry.shown.slots])
if chosen and not has_slots:
    show_claim_stepper(table, free_text_checked(chosen.shown.text))
else:
    show_stepper(table, chosen.shown if chosen else None, work)
if chosen and has_slots:
    show_editor(chosen, rejected.get(chosen.shown.text), work)
show_promises()
workspace.keep()
