"""Rows that sum up others. Each kind of evidence has its module, and they are heard here, the surest first."""

from collections.abc import Collection, Sequence

import numpy as np

from engine.tables.column import Column
from engine.tables.layout.outline import Outline
from engine.tables.totals.footers import footer_rows
from engine.tables.totals.groups import crossed_rows
from engine.tables.totals.sums import MOST_ROWS, summed_rows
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
    verdicts = summed_rows(body.columns, own, data := others(known, found))
    sums = [row for row, verdict in verdicts.items() if verdict != "perhaps data"]
    guesses = sorted(row for row, verdict in verdicts.items() if verdict != "total")
    if len(body) <= MOST_ROWS and not (found or sums or outline.levels) and (likely := likely_wholes(own, data)):
        # Sums that could be chance are believed where the labels single out the same rows.
        if guesses[1:] and guesses == likely:
            sums, guesses = likely, []
        elif not (guesses or {*known} - {*outline.headings}):
            sums = guesses = likely
    footer = footer_rows(body, own, {*known, *sums} - {*guesses, *outline.headings}) if len(body) > 3 else []
    return sorted({*sums, *footer, *found} - {*known}), [row for row in guesses if row not in footer]
