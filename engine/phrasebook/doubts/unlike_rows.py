"""Rows that cannot be added or ranked together: units differ, they may overlap, or their stated total differs."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from engine.language.execution.trace import Step
from engine.language.kinds import Cells
from engine.phrasebook.grammar.traits import traits
from engine.profile.measures import measures
from engine.profile.naming.outlines import has_tiers, label_position
from engine.profile.pivots import added
from engine.tables.cells import word_key
from engine.tables.column import Column, Floats, RowIndices, floats, read_as
from engine.tables.column_types.units import lists_measures, names_measures
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.layout.headers import is_no_result
from engine.tables.layout.outline import TOTAL_WORDS
from engine.tables.table import Table, per_table

_ADDING = re.compile(r"TOTAL|AVG|COUNT|MEDIAN|MOST|MODE|CORRELATION")
_OF_LABELS = ("COUNT", "COUNT_BY", "MODE", "UNIQUE")
_RATIOS = ("SHARE", "DIV", "GROWTH")
_TOTAL = re.compile(r"\b(?:sub)?totals?\b", re.IGNORECASE)
_TOTAL_WORD = re.compile(TOTAL_WORDS, re.IGNORECASE)
_NEAR = 0.05
_MOST_GROUPS = 200
_OVERLAP = "The rows lie under different headings, which may count the same things again. "


def unlike_rows(step: Step, steps: Sequence[Step], table: Table) -> Iterator[str]:
    """For one of a programme's steps that sets the cells of its first list against each other."""
    cells, operator = step.inputs[0], step.node.operator
    assert isinstance(cells, Cells)
    rows = cells.rows % table.row_count
    keys = step.inputs[1] if operator.endswith("_BY") and len(step.inputs) > 1 else None
    groups = keys.column.codes[cells.rows].astype(np.intp) if isinstance(keys, Cells) else np.zeros_like(rows)
    is_of_figures = cells.column.type == "number" and operator not in _OF_LABELS
    if table.choices.get("totals") is not None or cells.column.name in dict(table.chosen.combine):
        return
    for column in _unit_columns(table) if is_of_figures else ():
        if _varies(column, rows, groups):
            one, other = (column.texts[row] for row in column.distinct(rows[column.codes[rows] >= 0])[:2])
            yield f"The rows mix “{one}” and “{other}”. Name one of them, or choose how “{cells.column.name}” combines."
    for row in (row for row in _inner_headers(table) if rows.min(initial=row) < row < rows.max(initial=row)):
        yield f"The row “{table.row(row)[0]}” may be the header of another table. Put a blank row above it."
    outline = [column for column in table.columns if column.outline]
    if _ADDING.match(operator) and any(_varies(own, rows, groups) for own in outline) and not divides_a_whole(table):
        yield _OVERLAP + "Name one heading, or choose the rows of totals."
    if len(cells.rows) >= table.data_row_count / 2:
        yield from _without_lone_parts(cells, operator, table)
    if is_of_figures and len(cells.rows) >= table.data_row_count / 2:
        yield from _beside_wholes(cells, operator, keys if isinstance(keys, Cells) else None, table)
    if is_of_figures and operator.startswith("TOTAL") and (table.summary_rows or has_tiers(table)):
        is_exact = not any(own.node.operator in _RATIOS for own in steps)
        yield from _unsound_sums(cells, groups, table, is_exact)
        if keys is not None and any(own.node.operator in ("SHARE", "TOTAL") for own in steps):
            yield from _unsound_sums(cells, np.zeros_like(groups), table, is_exact)  # the groups are added up in turn


def _unsound_sums(cells: Cells, groups: RowIndices, table: Table, is_exact: bool) -> Iterator[str]:
    places = {own.name: at for at, own in enumerate(table.columns) if own.type == "number"}
    names = cells.column.stack or [cells.column.name]
    # An office's table may count one person in several rows. A plain list under a heading is added like any other.
    is_published = any(len(column.path) > 1 or column.outline == "section" for column in table.columns)
    for group in np.unique(groups[groups >= 0])[:_MOST_GROUPS].tolist():
        # In a stack of years, each year's sum is that of one of the table's columns.
        blocks, rows = np.divmod(cells.rows[groups == group], table.row_count)
        if np.ptp(blocks) or blocks[0] >= len(names) or (at := places.get(names[blocks[0]])) is None:
            continue
        if quotable(table):
            yield from _contradictions(table, at, rows, is_exact)
        if is_published and len(rows) > 1 and not divides_a_whole(table) and not _are_parts(table, at, rows):
            yield (
                "No total shows that the rows are parts of one whole, so they may count the same things again. "
                f"Choose how “{cells.column.name}” combines."
            )


def _beside_wholes(cells: Cells, operator: str, keys: Cells | None, table: Table) -> Iterator[str]:
    """What is true of the rows that are data may be false of a table that also has their whole, or their parts."""
    rows, column, outline = list(quotable(table)), cells.column, table.columns[: label_position(table)]
    if not rows or len(outline) == len(table.columns) or not len((names := table.columns[len(outline)]).rows):
        return
    figures = floats(column)[cells.rows]
    for row in rows if np.isfinite(figures).any() else ():
        if not isinstance(stated := read_as("number", column.texts[row], column.style), Decimal):
            continue
        amount, label = float(stated), next(filter(None, table.row(row)[len(outline) :]))
        above = {word_key(own.texts[row]) for own in outline} - {word_key(label)}
        is_beyond = (
            amount < np.nanmin(figures) if "MIN" in operator else "MAX" in operator and amount > np.nanmax(figures)
        )
        if is_beyond and any(names.code_of(word) is not None for word in above):
            yield f"“{label}” is a part of another row, and would come first. Choose the rows of totals to count it."
        is_grand = row == rows[0] < names.rows[0] or rows == [table.row_count - 1]
        if (
            is_grand
            and operator.startswith("TOTAL")
            and len(cells.rows) == len(column.rows)
            and np.nanmin(figures) >= 0
        ):
            # In a stack of years, the whole is of one of them.
            beside = [keys.column.texts[at] == keys.column.texts[row] for at in cells.rows.tolist()] if keys else []
            if amount > 1.02 * np.nansum(figures[beside] if any(beside) else figures):
                yield f"The rows add up to less than “{label}”, so they are only some of it. Choose the rows of totals."


def _without_lone_parts(cells: Cells, operator: str, table: Table) -> Iterator[str]:
    column = cells.column
    for row in _lone_parts(table):
        if column.type == "number" and operator not in _OF_LABELS and not column.stack:
            stated = read_as("number", column.texts[row], column.style)
            if operator in ("MIN", "ARGMIN") and isinstance(stated, Decimal) and stated > column.amounts[-1]:
                continue
        label = next(filter(None, table.row(row)[label_position(table) :]))
        yield f"“{label}” is set aside as a total, but no other row has its figures. Choose the rows of totals."


@per_table
def _lone_parts(table: Table) -> list[int]:
    """Totals whose own parts the table does not list, so that they alone stand for some of its subject."""
    wholes, own = list(quotable(table)), table.columns[label_position(table) :]
    if not 1 < len(wholes) <= _MOST_GROUPS or not own:
        return []
    is_total = {row: [bool(_TOTAL_WORD.search(column.texts[row])) for column in own[:3]] for row in wholes}
    # "Ash, Total" has no rows of Ash, where "Elm, Total" has some of Elm.
    named = [row for row in wholes if own[0].type == "text" and own[0].texts[row] and not is_total[row][0]]
    named = [row for row in named if any(is_total[row])]
    found = [row for row in named if own[0].code_of(word_key(own[0].texts[row])) is None]
    found = found if len(found) < len(named) else []
    # Or it is just what the rows lack of a larger total. So is an invoice's tax, which is named and placed otherwise.
    numbers = [at for at in _figures(table) if table.columns[at].amounts]
    stated = np.array([_figures(table)[at][wholes] for at in numbers]).T.reshape(len(wholes), len(numbers))
    sums = np.array([np.nansum(floats(table.columns[at])) for at in numbers])
    for at, row in enumerate(wholes):
        is_part = (stated[at] > 0.01 * sums) & (sums > 0) & ~np.isclose(stated[at], sums, rtol=0.002)
        fits = is_part & np.isclose(stated, sums + stated[at], rtol=0.0005)
        digits = np.where(fits, np.log10(np.maximum(np.nan_to_num(stated), 1)), 0).sum(1)
        if (any(is_total[row]) or label_position(table)) and digits.max() >= 3:
            found.append(row)
    return found


def _varies(column: Column, rows: RowIndices, groups: RowIndices) -> bool:
    codes = column.codes[rows].astype(np.intp)
    known = (codes >= 0) & (groups >= 0)
    return len(np.unique((groups * len(column.codes) + codes)[known])) > len(np.unique(groups[known]))


@per_table
def _inner_headers(table: Table) -> list[int]:
    """Rows with a different word in each column of figures, and the only word there."""
    numbers = [column for column in table.columns if column.type == "number"]
    if len(numbers) < 2 or len({column.words[0] for column in numbers if len(column.words) == 1}) < len(numbers):
        return []
    rows = {tuple(np.flatnonzero(column.codes == len(column.amounts)).tolist()) for column in numbers}
    is_named = len(rows) == 1 and not any(is_no_result(column.words[0]) for column in numbers)
    return [own[0] for own in rows if is_named and len(own) == 1]


@per_table
def _unit_columns(table: Table) -> Sequence[Column]:
    return [
        column
        for at, column in enumerate(table.columns)
        if at not in added(table)
        and (
            column.outline == "section"
            or (lists_measures(column) and (at or len(column.words) < len(column.rows) or names_measures(column)))
        )
    ]


@per_table
def divides_a_whole(table: Table) -> bool:
    """Whether the rows add up to a total, or to the outermost rows, and so do not overlap."""
    whole = with_wholes(table)
    labels = whole.columns[label_position(table) % len(table.columns)]
    groups = [column for column in whole.columns if column.outline == "group"]
    outermost = [row for row in labels.rows.tolist() if all(own.texts[row] == labels.texts[row] for own in groups)]
    has_all = bool(groups) and {groups[0].texts[row] for row in outermost} >= {
        groups[0].texts[row] for row in labels.rows.tolist()
    }
    verdicts = []
    for parts, full in zip(table.columns, whole.columns, strict=True):
        if parts.type == "number" and len(parts.amounts) > 1:
            figures, total = floats(full), np.nansum(floats(parts))
            stated = [*figures[list(table.summary_rows)], *[np.nansum(figures[outermost])] * has_all]
            verdicts.append(bool(total) and any(abs(own - total) < 0.005 * abs(total) for own in stated))
    return any(verdicts)


def _contradictions(table: Table, at: int, rows: RowIndices, is_exact: bool) -> Iterator[str]:
    """Where a summary row is the total of just these rows, and has another figure than their sum.

    A sum of rounded figures is good enough for a share, but it is not the figure that the table gives.
    """
    column, wholes = table.columns[at], _wholes_around(table, at, rows)
    if any(_adds_up(table, at, rows, whole, is_exact) for whole in wholes):
        return
    for whole in wholes:
        if _is_total_of(table, at, rows, whole):
            yield (
                f"The table gives a total of {column.texts[whole]} in “{column.name}”, and its rows add up to another. "
                "Correct the figures, or choose the rows of totals."
            )


def _are_parts(table: Table, at: int, rows: RowIndices) -> bool:
    """Whether in some column these rows add up to a row beside them, or to 100%."""
    wholes = _wholes_around(table, at, rows)
    for other, figures in _figures(table).items():
        is_share = other in measures(table) and measures(table)[other].unit.is_percentage
        if is_share and abs(np.nansum(figures[rows]) - 100) <= _rounding(table, other, rows):
            return True
        if any(figures[whole] and _adds_up(table, other, rows, whole) for whole in wholes):
            return True
    return False


def _wholes_around(table: Table, at: int, rows: RowIndices) -> list[int]:
    """Summary rows with a figure: any for a whole column, and those just above and below an unbroken run."""
    figures, first, last = _figures(table)[at], int(rows.min()), int(rows.max())
    wholes = quotable(table)
    if len(rows) < len(table.columns[at].rows):
        run = [row for row in range(first, last + 1) if row not in wholes and np.isfinite(figures[row])]
        while first and first - 1 not in wholes and np.isnan(figures[first - 1]):
            first -= 1
        while last + 1 < table.row_count and last + 1 not in wholes and np.isnan(figures[last + 1]):
            last += 1
        wholes = {row: wholes[row] for row in (first - 1, last + 1) if row in wholes and len(run) <= len(rows)}
    return [row for row in wholes if np.isfinite(figures[row])]


def _is_total_of(table: Table, at: int, rows: RowIndices, whole: int) -> bool:
    """By its labels, by coming near their sum, or by being their sum in most other columns."""
    figures = _figures(table)
    if any(_TOTAL.search(text) for text in table.row(whole)):
        # Below subtotals, the largest is that of all.
        is_grand = whole == max(quotable(table)) > rows.max() and figures[at][whole] >= np.nanmax(figures[at])
        is_grand = is_grand and figures[at][whole] > np.nansum(figures[at][rows])
        if len(rows) == len(table.columns[at].rows) and (len(table.summary_rows) == 1 or is_grand):
            return True
        for column in (column for column in table.columns if column.type == "text" and column.texts[whole]):
            if np.array_equal(np.flatnonzero(np.asarray(column.texts) == column.texts[whole]), np.sort([*rows, whole])):
                return True
    others = [_adds_up(table, other, rows, whole) for other, own in figures.items() if other != at and own[whole] > 0]
    is_near = abs(np.nansum(figures[at][rows]) - figures[at][whole]) <= _NEAR * abs(figures[at][whole])
    return len(rows) > 1 and bool(is_near or 2 * sum(others) > len(others))


def _adds_up(table: Table, at: int, rows: RowIndices, whole: int, is_exact: bool = False) -> bool:
    figures = _figures(table)[at]
    gap = abs(np.nansum(figures[rows]) - figures[whole])
    return bool(gap <= (0 if is_exact else _rounding(table, at, rows)) + 1e-12 * abs(figures[whole]))


def _rounding(table: Table, at: int, rows: RowIndices) -> float:
    """Half of the last place for each figure and for their total. Counts are exact."""
    places = max((-int(amount.as_tuple().exponent) for amount in table.columns[at].amounts[:200]), default=0)
    has_unit = at in measures(table) and bool(str(measures(table)[at].unit))
    is_count = places <= 0 and not has_unit and "mass" not in traits(table)[at]
    return 0 if is_count else (len(rows) + 1) / 2 / 10.0 ** max(places, 0)


@per_table
def _figures(table: Table) -> dict[int, Floats]:
    """Each column of numbers, with those of its summary rows."""
    return {at: _with_stated(column, table) for at, column in enumerate(table.columns) if column.type == "number"}


def _with_stated(column: Column, table: Table) -> Floats:
    figures = floats(column)
    for row in quotable(table):
        if isinstance(stated := read_as("number", column.texts[row], column.style), Decimal):
            figures[row] = float(stated)
    return figures
