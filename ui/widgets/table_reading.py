"""How the open table was understood, its rows and types and what it means, and the controls that change that."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import Any

import streamlit as st

from engine import Table
from engine.profile.layout.roles import roles
from engine.profile.profile import profile
from engine.tables.choices import COMBININGS, MAX_HEADER_ROWS, ROLES, TYPES
from engine.tables.grids.sheet import Source
from engine.tables.layout.hidden import is_about_hidden
from ui.app.elements import reporting, show_doubt, show_left_notice
from ui.app.workspace import Workspace
from ui.widgets.binding import kept, tied

_AUTOMATIC = "Automatic"
_NO_HEADER = "No header"
_DATES = {_AUTOMATIC: None, "Day first": "day-first", "Month first": "month-first"}
_MARKS = {_AUTOMATIC: None, "Point": "point", "Comma": "comma"}
_HIDDEN = {"Undecided": None, "Keep: read all that was saved": "keep", "Skip: read only what is shown": "skip"}
_HEADERS_OFFERED = 30
_ROWS_AT_EACH_END = 100
_DOUBTS_SHOWN = 3
_WAYS = dict(zip(COMBININGS, ("Adds up", "Adds up, but not over time", "Never adds up", "Not known"), strict=True))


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


def show_meaning(work: Workspace) -> None:
    found = profile(work.table).to_json()
    st.text(found["summary"])
    rows, columns = st.columns([2, 3], gap="medium")
    with rows:
        _choose_for_rows(work, found)
        _choose_spread(work, found)
    with columns:
        _show_meanings(found)
        _choose_column_meaning(work, found)


def _choose_for_rows(work: Workspace, found: dict[str, Any]) -> None:
    names = [column.name for column in work.table.columns]

    def several(label: str, choice: str, **options: Any) -> None:
        st.multiselect(label, names, **options, **choosing(work, choice, found[choice], lambda own: {choice: own}))

    noun, main = st.columns(2)
    noun.text_input(
        "Word for one row",
        placeholder=found["noun"] or "Such as invoice",
        **choosing(work, "noun", work.table.chosen.noun or "", lambda own: {"noun": own.strip() or None}),
    )
    main.selectbox(
        "Main measure",
        _with_figures(work),
        index=None,
        placeholder="None",
        help="The figures that the table is about. Sentences lead with them.",
        **choosing(work, "main", found["main"], lambda own: {"main": own}),
    )
    several("Rows are told apart by", "grain", placeholder="Nothing: each is a record")
    time, tense = st.columns([2, 1])
    with time:
        several("Rows are dated by", "time", placeholder="Nothing", help="A date, or a year, month and day in order.")
    tense.selectbox("Tense", ("past", "present"), **choosing(work, "tense", found["tense"], lambda own: {"tense": own}))


def _with_figures(work: Workspace) -> list[str]:
    return [work.table.columns[at].name for at in profile(work.table).measures]


def _choose_spread(work: Workspace, found: dict[str, Any]) -> None:
    table, names = work.table, _with_figures(work)
    spreads = sorted(found["spreads"], key=lambda spread: not spread["dated"])
    first, last = (spreads[0]["columns"][0], spreads[0]["columns"][-1]) if spreads else (None, None)

    def after(name: str) -> list[str]:
        """The columns that a spread from this one can end on."""
        following = table.columns[table.position(name) + 1 :]
        return [own.name for own in takewhile(lambda own: own.type == table.column(name).type, following)]

    def starting(name: str | None) -> dict[str, Any]:
        return {"spread": [name, last if last in after(name) else after(name)[-1]] if name else []}

    start, end = st.columns(2)
    start.selectbox(
        "One measure runs from",
        [name for name in names if after(name)],
        index=None,
        placeholder="No column",
        help="For headers that are periods or kinds of one thing, as 2017 to 2024 are.",
        **choosing(work, "spread-first", first, starting),
    )
    end.selectbox(
        "to the column",
        after(first) if first else [],
        index=None,
        placeholder="No column",
        disabled=not first,
        **choosing(work, "spread-last", last, lambda name: {"spread": [first, name] if name else []}),
    )


def _show_meanings(found: dict[str, Any]) -> None:
    names = found["names"]
    st.dataframe(
        {
            "Header": list(names),
            "Called": list(names.values()),
            "Unit": [found["units"].get(name, "") for name in names],
            "Figures": [_WAYS.get(found["combine"].get(name), "") for name in names],
        },
        hide_index=True,
        height=min(215, 38 + 35 * len(names)),
    )


def _choose_column_meaning(work: Workspace, found: dict[str, Any]) -> None:
    names = list(found["names"])
    boxes = st.columns([3, 3, 2.4, 3.6])
    name = boxes[0].selectbox("Header", names, **kept("meaning-column", next(iter(found["units"]), names[0]), names))
    has_figures = name in _with_figures(work)

    def bound(choice: str, value: str | None) -> dict[str, Any]:
        # A key for each column, so that words typed for one never arrive under the next.
        key = f"{choice}-{names.index(name)}"
        return choosing(work, key, value, lambda own: for_column(work.table, choice, name, own and own.strip()))

    called, unit, way = (by_column(work.table, choice).get(name, "") for choice in ("names", "units", "combine"))
    boxes[1].text_input("Call it", placeholder=found["names"][name], **bound("names", called))
    boxes[2].text_input(
        "Unit",
        placeholder=found["units"].get(name, ""),
        disabled=not has_figures,
        help="Such as `kg`, `$ thousand` or `%`. Type `fraction` where 0.07 means 7%, or `none`.",
        **bound("units", unit),
    )
    boxes[3].selectbox(
        "Figures",
        COMBININGS,
        index=None,
        format_func=_WAYS.__getitem__,
        placeholder="",
        disabled=not has_figures,
        help="Sales add up. Staff add up over places, but not over time. A price or a rate never does.",
        **bound("combine", way or found["combine"].get(name)),
    )


def choose(work: Workspace, changes: Mapping[str, Any] | None) -> None:
    """A choice that does not fit leaves the table as it is. None undoes them all."""
    with reporting("choosing"):
        work.choose({} if changes is None else {**work.table.choices, **changes})


def choosing(work: Workspace, name: str, value: object, changes: Callable[[Any], Mapping[str, Any]]) -> dict[str, Any]:
    """Arguments for a widget that always shows the table's own state, and so springs back from a refused choice."""
    return tied(f"reading-{name}", value, lambda chosen: choose(work, changes(chosen)))


def by_column(table: Table, choice: str) -> dict[str, str]:
    """A choice made in Python may spell a column's name in another case."""
    return {table.column(given).name: value for given, value in table.choices.get(choice, {}).items()}


def for_column(table: Table, choice: str, column: str, value: str | None) -> dict[str, Any]:
    """The change that gives one column this value, or with none leaves it to the reader."""
    return {choice: {name: own for name, own in {**by_column(table, choice), column: value}.items() if own}}
