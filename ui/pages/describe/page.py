"""A table, its descriptions, the reasoning behind each, and the editor."""

from collections.abc import Hashable
from contextlib import nullcontext
from typing import Any

import streamlit as st

from engine import Check, Description, SortieError, Table, check
from engine.models.catalogue import SHIPPED_BART, generator_names, parts_of
from engine.systems.loading import edition, load_model
from ui.app.access import require
from ui.app.elements import show_error, show_note
from ui.app.state import workspace
from ui.app.state.memory import cached_with_table
from ui.pages.describe.controls import show_asked, show_collecting, show_downloads, show_options
from ui.pages.describe.editor import rejected_sentences, show_editor
from ui.pages.describe.entries import LISTED, entries, suggest
from ui.pages.describe.sentences import show_candidates, show_sentences
from ui.widgets.choosers import answering_model, fetching_encoder, show_if_compact
from ui.widgets.reasoning import beside_chart, show_claim_stepper, show_promises, show_stepper
from ui.widgets.table.reading import show_reading
from ui.widgets.table.source import show_heading, show_table_chooser
from ui.workflows.sentences.describing import JudgedCandidates, judged_candidates, nothing_found
from ui.workflows.sentences.verdicts import checking_model

_COMPUTED = "Coloured slots are computed. Click a sentence to see how, or its status to see why."
_FREE_TEXT = "This system writes free text, which is often false. Click a sentence to see what the fact-checker finds."


@cached_with_table("Describing…")
def suggested(models_edition: Hashable, *asked: Any) -> list[Description]:
    return suggest(*asked)


@cached_with_table("Checking the candidates…")
def candidates(models_edition: Hashable, *asked: Any) -> JudgedCandidates | None:
    return judged_candidates(*asked)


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
    if model == SHIPPED_BART:
        with st.spinner("Loading BART-base. It is 560 MB, and is fetched once…", show_time=True):
            load_model(model)
    # Summaries need no reader.
    is_read = work.asked_template or parts_of(model)[-1] in generator_names()
    with fetching_encoder(model) if is_read else nullcontext():
        suggestions = suggested(
            edition(model), table, work.columns, work.asked_template, work.logic, work.like, model, work.seed
        )
        if not work.asked_template:
            judged = candidates(edition(model), table, LISTED, work.columns, model, work.seed)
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
