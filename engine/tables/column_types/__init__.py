"""Making a typed column of its cells."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from engine.tables.column import Column
from engine.tables.column_types.conventions import Conventions, with_packed_dates, with_serials_as_dates
from engine.tables.column_types.readings import reading_of
from engine.tables.grids.texts import ListedTexts, Texts


def type_column(
    name: str, texts: Texts, summary_rows: Sequence[int], conventions: Conventions, chosen: str | None = None
) -> tuple[Column, list[str]]:
    """The column and notes on how it was read. `chosen` is the type that a person gave it."""
    texts = with_serials_as_dates(with_packed_dates(name, texts, chosen), chosen)
    decide = partial(reading_of, name, conventions=conventions, chosen=chosen)
    if isinstance(texts, ListedTexts):
        skipped = set(summary_rows)
        reading = decide(Counter(text for row, text in enumerate(texts) if row not in skipped))
        column = reading.column(name, texts, summary_rows)
    else:
        from engine.tables.column_types.long import long_column

        column, reading = long_column(name, texts, summary_rows, decide)
    notes = [f"Column “{name}” {remark}" for remark in (reading.doubt, reading.note) if remark]
    if reading.type != "text" and reading.words:
        notes.append(f"Column “{name}” has words such as “{reading.words[0]}”, which sums and comparisons skip.")
    return replace(column, texts=texts, doubt=notes[0] if reading.doubt else ""), notes
