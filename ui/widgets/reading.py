"""How the open table was understood, and the controls that change it. Any page with a workspace can show it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from engine import Table
from engine.profile.profile import profile
from engine.profile.roles import roles
from engine.tables.assembly.hidden import is_about_hidden
from engine.tables.choices import MAX_HEADER_ROWS, ROLES, TYPES
from engine.tables.grids.source import Source
from ui.app.notices import show_doubt, show_left_notice
from ui.app.workspace import Workspace
from ui.widgets.binding import kept
from ui.widgets.meaning import show_meaning
from ui.widgets.reading_choices import by_column, choose, choosing, for_column

_AUTOMATIC = "Automatic"
_NO_HEADER = "No header"
_DATES = {_AUTOMATIC: None, "Day first": "day-first", "Month first": "month-first"}
_MARKS = {_AUTOMATIC: None, "Point": "point", "Comma": "comma"}
_HIDDEN = {"Undecided": None, "Keep: read all that was saved": "keep", "Skip: read only what is shown": "skip"}
_HEADERS_OFFERED = 30
_ROWS_AT_EACH_END = 100
_DOUBTS_SHOWN = 3


def show_reading(work: Workspace) -> None:
    """Doubts stand outside the folded panel, since they decide what can be verified."""
    table = work.table
    source, doubts = table.as_read, table.doubts
    with st.empty():  # holds the place, as a panel that moves folds up
        if doubts:
            more = [f"And {len(doubts) - _DOUBTS_SHOWN} more, listed below."] if len(doubts) > _DOUBTS_SHOWN else []
            show_doubt("\n".join([*doubts[:_DOUBTS_SHOWN], *more]), "reading")
    with st.container(key="reading", gap=None):
        with st.container(key="quiet-profile"):  # beside the panel's label, which would read it as Markdown
            st.text(profile(table).summary)
        with st.expander("How the table was read", icon=":material/table_edit:"):
            with st.empty():
                show_left_notice("choosing")
            layout, meaning = st.tabs(["Rows and types", "Meaning"])
            with layout:
                _show_layout(work, source)
            with meaning:
                show_meaning(work)
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Undo my choices", disabled=not table.reading_choices, on_click=choose, args=(work, None))
                st.caption("A saved correction stays with the reading that it was made on.")


def _show_layout(work: Workspace, source: Source) -> None:
    table = work.table
    rows, columns = st.columns([3, 2], gap="medium")
    with rows:
        _show_rows(table, source)
        _choose_header(work, source)
        _choose_totals(work, source)
        if source.choices.hidden or any(map(is_about_hidden, table.doubts)):
            _select(work, st, "What the file hides", "hidden", _HIDDEN)
    with columns:
        _show_columns(table)
        _choose_for_column(work)
        _choose_conventions(work)
    if notes := [note for note in table.notes if not any(note in doubt for doubt in table.doubts[:_DOUBTS_SHOWN])]:
        with st.container(key="quiet-reading"):
            st.text("\n".join(notes))


def _shown_rows(table: Table, source: Source) -> list[int]:
    """Both ends of the file, and the totals between them."""
    numbers = range(1, len(source.grid) + 1)
    totals = (source.rows[at] for at in table.summary_rows)
    return sorted({*numbers[:_ROWS_AT_EACH_END], *numbers[-_ROWS_AT_EACH_END:], *totals})


def _row_label(source: Source, number: int) -> str:
    return f"{number}: {' · '.join(dict.fromkeys(filter(None, source.grid[number - 1])))}"[:70]


def _row_number(label: str) -> str:
    return re.split("[:\\s]", label.strip())[0]


def _show_rows(table: Table, source: Source) -> None:
    kinds = dict.fromkeys(source.rows, "data") | dict.fromkeys(source.header_rows, "header")
    kinds |= {source.rows[at]: "total" for at in table.summary_rows}
    numbers = _shown_rows(table, source)
    cells = zip(*(source.grid[number - 1] for number in numbers), strict=True)
    st.dataframe(
        {
            "Row": numbers,
            "Read as": [kinds.get(number, "left out") for number in numbers],
            **{str(position): list(texts) for position, texts in enumerate(cells, 1)},
        },
        hide_index=True,
        height=250,
    )


def _show_columns(table: Table) -> None:
    st.dataframe(
        {
            "Name": [column.name for column in table.columns],
            "Type": [column.type + " (in doubt)" * bool(column.doubt) for column in table.columns],
            "Role": [column.role or role for column, role in zip(table.columns, roles(table), strict=True)],
            "Missing": [table.data_row_count - len(column.rows) for column in table.columns],
        },
        hide_index=True,
        height=250,
    )


def _choose_header(work: Workspace, source: Source) -> None:
    chosen = source.choices.header
    numbers = sorted({*range(1, min(len(source.grid), _HEADERS_OFFERED) + 1), *source.header_rows})
    labels = {number: _row_label(source, number) for number in numbers if any(source.grid[number - 1])}
    shown = _AUTOMATIC if chosen is None else labels[chosen[0]] if chosen else _NO_HEADER
    rows = chosen or source.header_rows

    def first_row(label: str) -> dict[str, Any]:
        return {"header": {_AUTOMATIC: None, _NO_HEADER: "none"}.get(label, _row_number(label))}

    first, height = st.columns([3, 1])
    first.selectbox(
        "Header row", [_AUTOMATIC, _NO_HEADER, *labels.values()], **choosing(work, "header", shown, first_row)
    )
    height.selectbox(
        "Header height",
        range(1, MAX_HEADER_ROWS + 1),
        disabled=not rows,
        **choosing(work, "height", len(rows) or 1, lambda count: {"header": range(rows[0], rows[0] + count)}),
    )


def _choose_totals(work: Workspace, source: Source) -> None:
    table, in_table = work.table, set(source.rows)
    totals = [source.rows[at] for at in table.summary_rows]

    def listed(labels: Sequence[str]) -> dict[str, Any]:
        return {"totals": ",".join(map(_row_number, labels)) or "none"}

    st.multiselect(
        "Totals and subheadings",
        [_row_label(source, number) for number in _shown_rows(table, source) if number in in_table],
        placeholder="None",
        accept_new_options=True,
        help="Programmes skip these rows. For a row that is not listed, type its number.",
        **choosing(work, "totals", [_row_label(source, number) for number in totals], listed),
    )
    if table.doubt and not is_about_hidden(table.doubt):
        as_read = {"header": list(source.header_rows), "totals": totals}
        st.button("These rows are right", on_click=choose, args=(work, as_read))


def _choose_for_column(work: Workspace) -> None:
    table = work.table
    names = [column.name for column in table.columns]
    # Option labels are plain text, unlike other labels.
    name = st.selectbox("Column", names, **kept("reading-column", names[0], names))
    boxes = st.columns(2)

    def select(box: Any, label: str, choice: str, options: Sequence[str]) -> None:
        def changes(value: str) -> dict[str, Any]:
            return for_column(table, choice, name, None if value == _AUTOMATIC else value)

        shown = by_column(table, choice).get(name, _AUTOMATIC)
        box.selectbox(label, [_AUTOMATIC, *options], **choosing(work, choice, shown, changes))

    select(boxes[0], "Type", "types", TYPES)
    select(boxes[1], "Role", "roles", ROLES)


def _choose_conventions(work: Workspace) -> None:
    dates, decimal = st.columns(2)
    _select(work, dates, "Order of dates", "dates", _DATES)
    _select(work, decimal, "Decimal mark", "decimal", _MARKS)


def _select(work: Workspace, box: Any, label: str, choice: str, options: Mapping[str, str | None]) -> None:
    shown = next(text for text, value in options.items() if value == work.table.choices.get(choice))
    box.selectbox(label, list(options), **choosing(work, choice, shown, lambda text: {choice: options[text]}))
