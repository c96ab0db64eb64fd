"""Rows whose figures suggest that they hold other rows or are worked out from them, though no run adds up to them."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby

import numpy as np

from engine.lexicon.concepts import countries
from engine.phrasebook.doubts.unlike_rows import divides_a_whole
from engine.profile.measures import measures
from engine.profile.naming.outlines import label_position
from engine.tables.column import Column, Floats, figures_of
from engine.tables.derived.quoting import with_wholes
from engine.tables.layout.sums import MOST_COLUMNS, MOST_ROWS, step_of
from engine.tables.table import Table

_MOST_ROWS_PAIRED = 40
# Smaller figures repeat each other by chance.
_LEAST_BALANCE = 100


def overlapping_rows(table: Table) -> list[int]:
    labels = label_position(table)
    places = [at for at, own in enumerate(table.columns) if at > labels and own.type == "number"][:MOST_COLUMNS]
    if not places or table.row_count > MOST_ROWS:
        return []
    figures = figures_of([table.columns[at] for at in places])
    if (np.abs(np.nansum(figures, 0) - 100) < 0.25).any():
        return []  # shares of one whole
    are_shares = np.array([at in measures(table) and measures(table)[at].unit.is_percentage for at in places])
    found = []
    data = np.flatnonzero(np.isfinite(figures).any(1)).tolist()
    for _, section in groupby(data, lambda row: [own.texts[row] for own in table.columns[:labels]]):
        first, *rest = rows = list(section)
        if len(rest) > 2:
            found += [first] * (_is_near_sum(figures[rows]) or _is_union(figures[rows][:, are_shares]))
            found += rest[-1:] * _is_near_sum(figures[rows[::-1]])
    if table.row_count <= _MOST_ROWS_PAIRED:
        found += _of_two_others(table, places)
    found += _groups_of_countries(table.columns[labels], figures)
    found = [] if not found or (table.summary_rows and divides_a_whole(table)) else found
    return found + _balances(table, places) if table.row_count <= _MOST_ROWS_PAIRED else found


def _balances(table: Table, places: list[int]) -> list[int]:
    """One row opens each period with the figure at which another closed the period before."""
    figures = figures_of([with_wholes(table).columns[at] for at in places])
    is_carried = (figures[:, None, 1:] == figures[None, :, :-1]).all(2)
    has_moved = (np.diff(figures) != 0).sum(1) >= 2
    is_large = np.abs(np.nan_to_num(figures)).min(1) >= _LEAST_BALANCE
    rows = np.argwhere(is_carried & (has_moved & is_large)[:, None]).ravel().tolist()
    return [row for row in rows if row not in table.summary_rows]


def _groups_of_countries(labels: Column, figures: Floats) -> list[int]:
    """In a list that is mostly countries, several other rows that are each far above them all."""
    is_country = np.array([labels.value(row).key in countries() for row in labels.rows.tolist()], bool)
    if is_country.sum() <= max(3, len(is_country) / 2):
        return []
    cells = np.nan_to_num(figures[labels.rows])
    largest = cells[is_country].max(0)
    rows = labels.rows[2 * ((cells > 2 * largest) & (largest > 0)).sum(1) > (largest > 0).sum()]
    return rows.tolist() if len(rows) > 1 else []


def _is_near_sum(figures: Floats) -> bool:
    """The first row is the sum of the rest but for a discrepancy, in most columns."""
    is_near = np.abs(np.nansum(figures[1:], 0) - figures[0]) < 0.005 * np.abs(figures[0])
    return bool(2 * (is_near & (np.count_nonzero(np.nan_to_num(figures[1:]), 0) > 2)).sum() > max(2, len(is_near)))


def _is_union(shares: Floats) -> bool:
    """Where people give several answers, the share that gave any is above each answer's, and below their sum.

    So is the first row of a ranking, whose other rows are in order, and the highest of several groups' rates, which
    are more alike than answers are.
    """
    shares = shares[:, np.isfinite(shares[0]) & (np.isfinite(shares).sum(0) > 4)]
    if not shares.size or (shares < 0).any():
        return False
    own, parts = shares[0], shares[1:]
    highest, total = np.nanmax(parts, 0), np.nansum(parts, 0)
    is_between = (highest < own) & (own <= np.minimum(total, 100)) & (np.abs(own + total - 100) > 2)
    is_unsorted = (parts[1:] > parts[:-1]).any(0)
    return bool(is_between.all() and is_unsorted.all() and (highest >= 3 * np.nanmin(parts, 0)).all())


def _of_two_others(table: Table, places: list[int]) -> Iterator[int]:
    """The sum of two rows that stand anywhere, or a last row that is the gap between two totals or the extremes."""
    columns = [with_wholes(table).columns[at] for at in places]
    figures, steps = np.nan_to_num(figures_of(columns)), np.array([step_of(own.amounts) for own in columns])
    ones, others = np.triu_indices(len(figures), 1)
    # Round figures add up to each other far more often.
    digits = np.array([[abs(own) / step_of([Decimal(f"{own:.12g}")]) for own in row] for row in figures])
    sums, least = figures[ones] + figures[others], np.minimum(digits[ones], digits[others])
    last, wholes = table.row_count - 1, set(table.summary_rows)
    for row, own in enumerate(figures):
        gaps = np.abs(sums - own)
        fits = (gaps <= 1.01 * steps) & (least > 0) & (own != 0)
        choices = np.where(fits, least / np.where(gaps < steps / 2, 1, 3), 1)
        # The odds must be a hundred times the number of sums that were tried.
        for at in np.flatnonzero(3 * fits.sum(1) >= 2 * max(1, int(np.count_nonzero(own)))).tolist():
            one, other = int(ones[at]), int(others[at])
            if row not in (one, other) and np.prod(np.unique(choices[at]).clip(1)) >= 100 * len(ones) * len(figures):
                is_gap = ({row, one} <= wholes and one == last - 1) or (figures[one] == figures[:last].min(0)).all()
                found = other if one < row < other or (other == last and is_gap) else row
                if found not in wholes:
                    yield found
