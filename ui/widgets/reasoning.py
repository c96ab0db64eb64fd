"""What stands behind a sentence: its badge, its chart, and its steps beside the table.

The stepper runs in the browser, so a step needs no round trip.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from engine import PROMISES, Check, Description, Table
from engine.charts.choosing import chart_of
from engine.descriptions.description import PERSON
from engine.models.catalogue import PHRASEBOOK
from engine.profile.naming.outlines import label_position
from engine.tables.column import Column
from engine.tables.derived.quoting import quotable
from ui.app.elements import cut, mount, pieces, show_quiet
from ui.app.workspace import Workspace
from ui.workflows.sentences.plots import CONFIG, HEIGHT, plot
from ui.workflows.sentences.verdicts import (
    FROM_PHRASEBOOK,
    MEANINGS,
    objections,
    settled_label,
    standing,
    verdict_label,
)

Badge = dict[str, str]
_COLOURS = {"verified": "green", "supported": "green", "refuted": "red", "failed": "red"}
_FIRST_ROWS = 60
_LIT_ROWS_A_STEP = 25
_FIRST_COLUMNS = 30
_FILES = ("stepper.css", "grid.js", "steps.js", "stepper.js")


_COLOURS |= {"estimate": "orange", "settled": "blue", PHRASEBOOK: "violet"}


def badge(name: str, meaning: str, label: str | None = None) -> Badge:
    return {"name": name, "meaning": meaning, "label": label or name}


def description_badges(description: Description) -> list[Badge]:
    """The status comes last."""
    source = [badge(PHRASEBOOK, FROM_PHRASEBOOK)] if description.system == PHRASEBOOK else []
    return [*source, badge(description.status, PROMISES[description.status])]


def verdict_badge(check: Check) -> Badge:
    if check.system == PERSON:
        return badge("settled", MEANINGS["settled"], settled_label(check.verdict))
    name = standing(check.verdict, check.estimate)
    return badge(name, MEANINGS[name], verdict_label(check.verdict, check.estimate, check.confidence))


def show_badges(description: Description) -> None:
    for found in description_badges(description):
        st.markdown(_markdown(found["name"]), help=found["meaning"], width="content")


def show_promises() -> None:
    _show_legend("What each status promises", {**PROMISES, PHRASEBOOK: FROM_PHRASEBOOK})


def show_meanings() -> None:
    _show_legend("What each verdict means", MEANINGS)


def _show_legend(title: str, meanings: Mapping[Any, str]) -> None:
    with st.expander(title):
        st.markdown("\n\n".join(f"{_markdown(name)} {meaning}" for name, meaning in meanings.items()))


def _markdown(name: str) -> str:
    return f":{_COLOURS.get(name, 'gray')}-badge[{name}]"


@contextmanager
def beside_chart(sentence: Description | Check, widths: Sequence[int] = (5, 6)) -> Iterator[None]:
    """What is drawn within stands to the chart's left. It is no wider without a chart, so that no sentence moves."""
    listed, charted = st.columns(widths)
    with listed:
        yield
    with charted:
        _show_chart(sentence)


def _show_chart(sentence: Description | Check) -> None:
    # A page keeps its sentences from run to run, and a long table is slow to group.
    if st.session_state.get("charted_sentence", (None,))[0] is not sentence:
        st.session_state.charted_sentence = (sentence, chart_of(sentence))
    if (chart := st.session_state.charted_sentence[1]) is None:
        st.caption("No chart would show this sentence.", text_alignment="center")
        return
    with st.container(border=True, gap=None, key="chart"):
        with st.container(key="chart-title"):
            st.text(chart.title)
        st.plotly_chart(plot(chart), config=CONFIG, height=HEIGHT, key="plot")
        if chart.note:
            show_quiet(chart.note, "chart")


def show_stepper(table: Table, description: Description | None, work: Workspace) -> None:
    """With no description, only the table shows."""
    if description is None:
        return _mount(table, {})
    claim = _claim(description.proof)
    data = {
        "status": description_badges(description)[-1],
        "objections": [cut(line, 600) for line in objections(description)],
        "offers_more": claim is not None,
        "pieces": pieces(description),
        "order": list(description.order),
        "slots": [_shortened(slot.to_json()) for slot in description.slots],
        "claim": claim,
    }
    return _mount(table, data, lambda: work.ask(like=description.text))


def show_claim_stepper(table: Table, check: Check | None) -> None:
    _mount(table, {"status": verdict_badge(check), "claim": _claim(check)} if check else {})


def _mount(table: Table, data: dict[str, Any], more: Callable[[], None] = lambda: None) -> None:
    data = {"slots": [], "objections": [], "claim": None, **data}
    window = table_window(table, [*data["slots"], *filter(None, [data["claim"]])])
    mount("stepper", *_FILES, data={**data, "table": window}, on_more_change=more)


def _claim(check: Check | None) -> dict[str, Any] | None:
    if check is None or check.claim is None:
        return None
    names = ("sentence", "reading", "logic", "trace", "estimate", "verdict")
    return {"programme": check.claim, **{name: getattr(check, name) for name in names}}


def _shortened(slot: dict[str, Any]) -> dict[str, Any]:
    return {**slot, "value": None, "text": slot["text"] and cut(slot["text"])}


def table_window(
    table: Table, programmes: Sequence[dict[str, Any]], first_rows: int = _FIRST_ROWS, *, is_laid_out: bool = True
) -> dict[str, Any]:
    """The table's beginning, and the rows and columns that the traces light. A short table is whole.

    Where it `is_laid_out`, the columns that its outline gives show as the headings and indents that they were.
    """
    lit = [cells for programme in programmes for step in programme["trace"] for cells in step["kept"]]
    rows = {*range(table.row_count if table.row_count <= _FIRST_ROWS else first_rows), *table.summary_rows[-3:]}
    rows.update(row for cells in lit for row in cells["rows"][:_LIT_ROWS_A_STEP])
    added = label_position(table) % len(table.columns) if is_laid_out else 0
    heads = {row: _heads(table, added, row) for row in rows}
    heads |= {row: _heads(table, added, row) for row in {own for above in heads.values() for own in above} - rows}
    first = range(added, min(len(table.columns), added + _FIRST_COLUMNS))
    positions = sorted({*first, *(cells["position"] for cells in lit if cells["position"] >= added)})
    columns = [table.columns[position] for position in positions]
    summary_rows, quoted = set(table.summary_rows), quotable(table)
    groups = [at for at in range(added) if table.columns[at].outline == "group"]

    def line(row: int) -> dict[str, Any]:
        texts = [column.texts[row] for column in columns]
        found = {
            "index": row,
            "cells": list(map(cut, texts)),
            "missing": [bool(column.codes[row] < 0) for column in columns],
            "summary": row in summary_rows,
        }
        if not added:
            return found
        is_heading = row in summary_rows and row not in quoted and len({*texts[1:]} - {""}) < 2
        is_across = is_heading and table.columns[0].outline == "section" and table.columns[0].texts[row] in texts[1:]
        kind = "across" if is_across else "heading" if is_heading and {*texts[1:]} <= {"", texts[0]} else ""
        return found | {"heads": heads[row], "indent": len({heads[row][at] for at in groups} - {row}), "kind": kind}

    return {
        "columns": [
            {"position": at, "name": cut(c.name), "type": c.type, "path": [cut(own) for own in _tiers(table, c)]}
            for at, c in zip(positions, columns, strict=True)
        ],
        "rows": list(map(line, sorted(heads))),
        "size": [table.row_count, len(table.columns) - added],
        "notes": [cut(note) for note in table.notes[:20]],
    }


def _heads(table: Table, added: int, row: int) -> list[int]:
    """For each added column, the row in which the sheet shows this row's label there."""
    shown = table.columns[added : added + 3]

    def shows(at: int, text: str) -> bool:
        return any(column.texts[at] == text for column in shown)

    above = range(row, -1, -1)
    texts = [column.texts[row] for column in table.columns[:added]]
    return [next((at for at in above if shows(at, text)), row) for text in texts]


def _tiers(table: Table, column: Column) -> Sequence[str]:
    """A row of units below the header is among the table's rows."""
    height = len(table.source.header_rows) if table.source else 1
    return column.path[:height] if height > 1 else ()
