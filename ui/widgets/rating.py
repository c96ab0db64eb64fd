"""The rating screen, which runs in the browser so that keys never wait for the server."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, Literal

import streamlit as st
from streamlit.components.v2 import component

from engine.studies.design import Criterion, Design, Protocol
from engine.studies.ratings import LONGEST_CORRECTION, word_spans
from store.studies.visits import LONGEST_COMMENT, Screen, Window
from store.tables import stored_table
from ui.app.access import open_database
from ui.app.shelves import CACHED_FOR

Mode = Literal["rating", "practice", "preview"]
_SCRIPTS = ("sitting.js", "marking.js", "view.js", "main.js")
_NORMALISED = "Every sentence is shown in lower case. Do not count that against it."
_REPEATS = "A table, or even a sentence, may come up more than once."
_DIGITS = "A digit answers the marked question. Backspace clears it, and a letter starts a comment."
_KEYS: dict[Protocol, str] = {
    "scores": _DIGITS,
    "pairs": _DIGITS,
    "spans": "Click or drag over words, or choose them with → and ← and take in more with Shift. A digit marks them; "
    "type the right value if you can, then Enter. Backspace removes a mark, and Esc lets go of the words.",
}


def instructions(design: Design) -> str:
    categories = "\n".join(": ".join(filter(None, [each.name, each.description])) for each in design.categories)
    remarks = " ".join([_NORMALISED] * design.normalise + [_REPEATS])
    return "\n\n".join(filter(None, [design.instructions.strip(), categories, remarks]))


def options(design: Design, criterion: Criterion) -> list[tuple[int, int, str]]:
    """Each answer's digit, score and label, from left to right."""
    if design.protocol == "pairs":
        return list(zip((1, 2, 3), criterion.scores[::-1], criterion.labels[::-1], strict=True))
    return list(zip(criterion.scores, criterion.scores, criterion.labels, strict=True))


def sent_by(key: str) -> dict[str, Any]:
    """The browser's last message."""
    sent = (st.session_state.get(key) or {}).get("sent")
    return sent if isinstance(sent, dict) else {}


def show_screens(
    design: Design, window: Window, mode: Mode, key: str, feedback: Sequence[str] = (), **more: object
) -> None:
    """This is the whole of what a rater's browser gets about the sentences."""
    tables = list(dict.fromkeys(screen.table_id for screen in window.screens))
    data = {
        "mode": mode,
        "criteria": [
            {"name": each.name, "question": each.question, "digits": digits, "scores": scores, "labels": labels}
            for each in design.criteria
            for digits, scores, labels in [zip(*options(design, each), strict=True)]
        ],
        "protocol": design.protocol,
        "units": design.units,
        "categories": [asdict(each) for each in design.categories],
        "keys": _KEYS[design.protocol],
        "longest_correction": LONGEST_CORRECTION,
        "instructions": instructions(design),
        "longest_comment": LONGEST_COMMENT,
        "tables": [_cells(table_id) for table_id in tables],
        "screens": [_screen(design, screen, tables, feedback) for screen in window.screens],
        "total": window.total,
        "resume_at": window.resume_at,
        "completion_code": window.completion_code,
        "saved": [],
        "refused": [],
        **more,
    }
    component("rating", css=_source("rating.css"), js=_source(*_SCRIPTS))(
        key=key, data=data, on_sent_change=lambda: None
    )


def _screen(design: Design, screen: Screen, tables: list[str], feedback: Sequence[str]) -> dict[str, object]:
    shown = {name: value for name, value in screen._asdict().items() if name != "table_id"}
    return {
        **shown,
        "words": word_spans(screen.sentence) if design.protocol == "spans" else None,
        "table": tables.index(screen.table_id),
        "feedback": feedback[screen.position] if feedback else None,
    }


@st.cache_data(max_entries=1000, ttl=CACHED_FOR, show_spinner=False)
def _cells(table_id: str) -> dict[str, object]:
    table = stored_table(open_database(), table_id)
    return {
        "header": [column.name for column in table.columns],
        "numeric": [column.type == "number" for column in table.columns],
        "rows": [table.row(at) for at in range(table.row_count)],
    }


@cache
def _source(*names: str) -> str:
    return "\n".join(
        (Path(__file__).parent / "browser" / "rating" / name).read_text(encoding="utf-8") for name in names
    )
