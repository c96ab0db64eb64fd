"""The list of descriptions, with what the reader guessed or declined, and all that a sampler drew."""

from collections.abc import Container, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from ui.app.elements import cut, mount, pieces
from ui.app.workspace import Workspace
from ui.pages.describe.editor import unsaved_edits
from ui.pages.describe.entries import Entry
from ui.widgets.reasoning import Badge, badge, description_badges
from ui.workflows.sentences.verdicts import Declined, JudgedCandidates, columns_named, verdict_label

# In pixels. An estimate with its confidence would be cut off.
_VERDICT_WIDTH = 210


def show_sentences(listed: Sequence[Entry], chosen: Entry, rejected: Container[str], work: Workspace) -> None:
    def picked() -> None:
        work.selected = st.session_state.sentences.get("picked") or work.selected

    def taken() -> None:
        key, slot, programme = st.session_state.sentences.get("taken") or ("", "", "")
        for entry in (entry for entry in listed if entry.key == key and slot in entry.typed):
            work.selected = entry.shown.template
            unsaved_edits(entry, work)[slot] = programme

    rows = [
        {
            "template": entry.shown.template,
            "pieces": pieces(entry.shown),
            "chosen": entry is chosen,
            "badges": [*_marks(entry, rejected), *description_badges(entry.shown)],
            "columns": cut(columns_named(entry.shown)),
            "declined": [_declined(entry, own) for own in entry.declined],
        }
        for entry in listed
    ]
    files = ("sentences.css", "readings.js", "sentences.js")
    mount("sentences", *files, data=rows, on_picked_change=picked, on_taken_change=taken)


def _declined(entry: Entry, declined: Declined) -> dict[str, Any]:
    nearest = [
        {"value": [entry.key, declined.slot, own.programme], "lines": [cut(own.reading)], "result": cut(own.value, 80)}
        for own in declined.nearest
    ]
    return {"slot": declined.slot, "reason": cut(declined.reason), "nearest": nearest}


def _marks(entry: Entry, rejected: Container[str]) -> list[Badge]:
    if entry.shown.text in rejected:
        return [badge("rejected", "A model that is trained from now on will not offer it.")]
    if entry.is_edited:
        return [badge("edited", "Edited, and not yet saved.")]
    return [badge("saved", "Saved in the store.")] if entry.saved else []


def show_candidates(judged: JudgedCandidates) -> None:
    candidates = judged["candidates"]
    columns = {
        "Candidate": [each["text"] for each in candidates],
        "Selector's score": [each["score"] for each in candidates],
        "Consensus": [each["consensus"] for each in candidates],
        "Fact-checker": [
            verdict_label(found["verdict"], found["estimate"], found["confidence"]) if found else "failed"
            for found in (each["check"] for each in candidates)
        ],
        "Confounders": [", ".join(each["confounders"]) or None for each in candidates],
    }
    config = {
        "Selector's score": st.column_config.ProgressColumn(
            format="%.2f", min_value=0, max_value=1, help="How like a person's true sentence it looks. It is no proof."
        ),
        "Consensus": st.column_config.NumberColumn(
            format="%.2f", help="How much of its wording the writer's samples share, from 0 to 1."
        ),
        "Fact-checker": st.column_config.TextColumn(width=_VERDICT_WIDTH),
        "Confounders": st.column_config.TextColumn(help="The table's entities that this sentence's z_c predicts."),
    }
    distinct = len(set(columns["Candidate"]))
    title = f"All {len(candidates)} candidates, of which {distinct} differ"
    with st.container(key="drawn"), st.expander(title, expanded=True):
        if judged["mediators"]:
            st.text(f"The mediator z_m predicts these entities: {', '.join(judged['mediators'])}")
        frame = pd.DataFrame(columns).dropna(axis="columns", how="all")
        st.dataframe(frame, hide_index=True, height="content", column_config=config, placeholder="–")
