"""Rows that sum up others. Each kind of evidence has its module, and they are heard here, the surest first."""

from collections.abc import Collection, Sequence

import numpy as np

from engine.tables.column import Column
from engine.tables.layout.outline import Outline
from engine.tables.totals.footers import footer_rows
from engine.tables.totals.groups import MOST_ROWS, crossed_rows, parent_rows
from engine.tables.totals.sums import summed_rows
from engine.tables.totals.wholes import edge_wholes, likely_wholes, outlined_summaries, spanning_rows


def find_totals(outline: Outline, columns: Sequence[Column], known: Sequence[int]) -> tuple[list[int], list[int]]:
    """The summary rows besides the `known`, and the rows for which that is a guess, either way."""
    body, own = outline.body, columns[len(outline.levels) :]

    def others(*skipped: Collection[int]) -> Sequence[int]:
        if not any(skipped):
            return range(len(body))
        return list(np.delete(np.arange(len(body)), [row for rows in skipped for row in rows]).tolist())

    found = outlined_summaries(own, outline.parents, outline.of_which) if outline.parents else set()
    found.update(spanning_rows(columns[: len(outline.levels) + 3], own) if not found else ())
    found.update(crossed_rows(columns, others(known, found)))
    if len(body) <= MOST_ROWS and (data := others(known, found)):
        groups = [level.texts for level in outline.levels if level.kind == "group" and outline.headings]
        found.update(edge_wholes(own, data, groups[0] if groups else ()))
    sums, guesses = summed_rows(body.columns, own, sorted({*known, *found}))
    if len(body) <= MOST_ROWS:
        parents, perhaps = parent_rows(own, data := others(known, found, {*sums} - {*guesses}))
        likely = likely_wholes(own, data) if not (found or sums or parents or outline.levels) else []
        # Sums that could be chance are believed where the labels single out the same rows.
        unlabelled = ([row for row in data if not column.texts[row]] for column in own[:3])
        if perhaps[1:] and perhaps in (likely, *unlabelled):
            parents = perhaps
        elif not (guesses or perhaps or {*known} - {*outline.headings}):
            sums, guesses = [*sums, *likely], likely
        sums, guesses = sorted({*sums, *parents}), sorted({*guesses, *perhaps} - {*parents})
    footer = footer_rows(body, own, {*known, *sums} - {*guesses, *outline.headings}) if len(body) > 3 else []
    return sorted({*sums, *footer, *found} - {*known}), [row for row in guesses if row not in footer]
