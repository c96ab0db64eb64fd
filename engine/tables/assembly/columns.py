"""From the cells of a table that has been found to its typed columns and its summary rows."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from engine.errors import SortieError
from engine.tables.choices import ROLES, TYPES, one_of
from engine.tables.column import Column
from engine.tables.column_types import type_column
from engine.tables.column_types.conventions import conventions_of
from engine.tables.column_types.row_units import row_unit_doubts
from engine.tables.column_types.slips import slip_doubts
from engine.tables.derived.periods import gives_dates
from engine.tables.grids.rows import Rows
from engine.tables.grids.source import Source
from engine.tables.layout.outline import Outline
from engine.tables.layout.worded_rows import worded_summaries
from engine.tables.table import Table
from engine.tables.totals import find_totals
from engine.tables.values import fold


def typed_table(
    own_names: Sequence[str],
    outline: Outline,
    title: str,
    source: Source,
    notes: Sequence[str],
    doubts: Sequence[str],
    paths: Sequence[tuple[str, ...]] = (),
) -> Table:
    choices, added = source.choices, len(outline.levels)
    names = [*_level_names(outline, own_names), *own_names]
    body = Rows([*(level.texts for level in outline.levels), *outline.body.columns])
    cells, kinds = body.columns, [*(level.kind for level in outline.levels), *[""] * len(own_names)]
    types = _by_position(choices.types, names, "type", TYPES)
    roles = _by_position(choices.roles, names, "role", ROLES)

    as_text = dict.fromkeys(range(added), "text") | types

    def columns_without(skipped: Sequence[int]) -> list[tuple[Column, list[str]]]:
        conventions = conventions_of(cells, skipped, choices, source.origin)
        typed = body.for_each_column(
            lambda at, texts: type_column(names[at], texts, skipped, conventions, as_text.get(at))
        )
        return [(replace(own, outline=kind), notes) for (own, notes), kind in zip(typed, kinds, strict=True)]

    if choices.totals is None:
        summary_rows = sorted({*worded_summaries(own_names, outline.body), *outline.headings})
    else:
        summary_rows = _chosen_totals(source)
    typed = columns_without(summary_rows)
    if choices.totals is None:
        columns = [column for column, _ in typed]
        sums, guesses = find_totals(outline, columns, summary_rows)
        if sums and len(sums) + len(summary_rows) < len(body):
            summary_rows = sorted([*summary_rows, *sums])
            typed = columns_without(summary_rows)
        for row in guesses[:3]:
            reading = "a total, but could be data" if row in sums else "data, but could be a total"
            doubts = [*doubts, f"Row {source.rows[row]} is read as {reading}. Choose the rows of totals to settle it."]

    notes = [*doubts, *notes]
    if summary_rows:
        listed = listed_rows([source.rows[row] for row in summary_rows])
        notes.append(f"Totals and subheadings take no part in programmes: row {listed} of the file.")
    notes += [note for _, column_notes in typed for note in column_notes]
    columns = [replace(column, role=roles[at]) if at in roles else column for at, (column, _) in enumerate(typed)]
    for at, path in enumerate(paths, added):
        columns[at] = replace(columns[at], path=path)
    among_columns = slip_doubts(columns[added:], source.rows) | row_unit_doubts(columns[added:])
    for at, doubt in ((at + added, doubt) for at, doubt in among_columns.items()):
        if at not in types and not columns[at].doubt:
            notes.append(f"Column “{names[at]}” {doubt}")
            columns[at] = replace(columns[at], doubt=notes[-1])
    table = Table(title, columns, tuple(summary_rows), tuple(notes), " ".join(doubts), chosen=choices.profile)
    _check_profile(table)
    return table


def _level_names(outline: Outline, taken: Sequence[str]) -> list[str]:
    """The sheet's own columns keep theirs."""
    groups = sum(level.kind == "group" for level in outline.levels)
    wanted = ["section"] * (len(outline.levels) - groups) + ["group", *["subgroup"] * groups][:groups]
    names: list[str] = []
    for name in wanted:
        options = (name, f"row {name}", *(f"{name} {copy}" for copy in range(2, len(taken) + len(wanted) + 2)))
        options = options if name not in names else options[2:]
        names.append(next(own for own in options if own not in (*names, *map(fold, taken))))
    return names


def _check_profile(table: Table) -> None:
    chosen = table.chosen
    for name in chosen.columns:
        table.position(name)
    figures = (*(name for name, _ in (*chosen.units, *chosen.combine)), *(chosen.spread or ()), chosen.main)
    for name in filter(None, figures):
        if table.column(name).type not in ("number", "duration"):
            raise SortieError("usage", f"“{name}” holds no figures, so it is no measure. Choose its type first.")
    if chosen.time and not gives_dates([table.column(name) for name in chosen.time]):
        raise SortieError(
            "usage",
            "The columns that were chosen to date the rows do not give a date. Name a date, or a year, month and day.",
        )
    if chosen.spread:
        first, last = map(table.position, chosen.spread)
        if first >= last or len({column.type for column in table.columns[first : last + 1]}) > 1:
            raise SortieError("usage", "“spread” must be a run of columns of figures, from left to right.")


def _chosen_totals(source: Source) -> list[int]:
    row_of = {number: at for at, number in enumerate(source.rows)}
    totals = source.choices.totals or ()
    for number in totals:
        if number not in row_of:
            extent = f"{source.rows[0]} to {source.rows[-1]}"
            raise SortieError("usage", f"Row {number} cannot be a total: it is not among the table's rows, {extent}.")
    if len(totals) == len(row_of):
        raise SortieError("usage", "Every row is marked as a total, which leaves no data.")
    return [row_of[number] for number in totals]


def _by_position(
    chosen: Sequence[tuple[str, str]], names: Sequence[str], what: str, allowed: Sequence[str]
) -> dict[int, str]:
    positions = {fold(name): at for at, name in enumerate(names)}
    found = {}
    for name, choice in chosen:
        if fold(name) not in positions:
            nearest = names[positions[get_close_matches(fold(name), positions, n=1, cutoff=0)[0]]]
            raise SortieError("name", f"There is no column “{name}” to give a {what}. The nearest is “{nearest}”.")
        found[positions[fold(name)]] = one_of(f"The {what} of “{name}”", choice, allowed)
    return found


def listed_rows(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + (", …" if len(numbers) > 10 else "")
