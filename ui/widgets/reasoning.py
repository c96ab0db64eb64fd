"""The sentence list and the stepper. They run in the browser, so a step needs no round trip."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v2 import component

from engine import Description, Table
from engine.text.template import Template
from ui.entries import Entry
from ui.workspace import Workspace

_FIRST_ROWS = 60
_LIT_ROWS_A_STEP = 25
_FIRST_COLUMNS = 30
_LONGEST_TEXT = 300


@cache
def _source(*names: str) -> str:
    return "\n".join((Path(__file__).parent / "browser" / name).read_text(encoding="utf-8") for name in names)


def show_sentences(listed: Sequence[Entry], chosen: Entry, work: Workspace) -> None:
    def picked() -> None:
        work.selected = st.session_state.sentences.get("picked") or work.selected

    rows = [
        {
            "template": entry.shown.template,
            "pieces": _pieces(entry.shown),
            "chosen": entry is chosen,
            "status": entry.shown.status,
            "mark": "edited" if entry.is_edited else "saved" if entry.saved else None,
        }
        for entry in listed
    ]
    mount = component(
        "sortie_sentences", css=_source("shared.css", "sentences.css"), js=_source("shared.js", "sentences.js")
    )
    mount(key="sentences", data=rows, on_picked_change=picked)


def show_stepper(table: Table, description: Description | None) -> None:
    """With no description, only the table shows."""
    slots = [_shortened(slot.to_json()) for slot in description.slots] if description else []
    data = {
        "pieces": _pieces(description) if description else [],
        "order": list(description.order) if description else [],
        "slots": slots,
        "table": table_window(table, slots),
    }
    scripts = _source("shared.js", "graph.js", "grid.js", "stepper.js")
    component("sortie_stepper", css=_source("shared.css", "stepper.css"), js=scripts)(key="stepper", data=data)


def _pieces(description: Description) -> list[dict[str, Any]]:
    places = {slot.name: at for at, slot in enumerate(description.slots)}
    filled = {slot.name for slot in description.slots if slot.outcome}
    return [
        {"text": text, "slot": name, "colour": places.get(name or ""), "value": _cut(value) if name in filled else None}
        for (text, name), (value, _) in zip(Template(description.template).pieces(), description.pieces(), strict=True)
    ]


def _shortened(slot: dict[str, Any]) -> dict[str, Any]:
    return {**slot, "value": None, "text": slot["text"] and _cut(slot["text"])}


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


def table_window(table: Table, slots: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The table's beginning, and the rows and columns that the traces light."""
    lit = [cells for slot in slots for step in slot["trace"] for cells in step["kept"]]
    rows = {*range(min(table.row_count, _FIRST_ROWS)), *table.summary_rows[-3:]}
    rows.update(row for cells in lit for row in cells["rows"][:_LIT_ROWS_A_STEP])
    positions = sorted({*range(min(len(table.columns), _FIRST_COLUMNS)), *(cells["position"] for cells in lit)})
    columns = [table.columns[position] for position in positions]
    summary_rows = set(table.summary_rows)
    return {
        "columns": [
            {"position": at, "name": _cut(c.name), "type": c.type} for at, c in zip(positions, columns, strict=True)
        ],
        "rows": [
            {
                "index": row,
                "cells": [_cut(column.texts[row]) for column in columns],
                "missing": [bool(column.codes[row] < 0) for column in columns],
                "summary": row in summary_rows,
            }
            for row in sorted(rows)
        ],
        "size": [table.row_count, len(table.columns)],
        "notes": [_cut(note) for note in table.notes[:20]],
    }
