"""What every data set is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from engine.tables.layout.sheets import table_from_rows
from engine.tables.table import Table

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


@dataclass
class Entry:
    """One table and the sentences that people wrote about it."""

    table_id: str
    title: str
    grid: Sequence[Sequence[str]]
    sentences: list[str] = field(default_factory=list)
    # Logic2Text's gold logical forms, one for each sentence.
    forms: list[str] = field(default_factory=list)
    # For each sentence, the columns that the benchmark tells a system of. There may be none.
    columns: list[list[int]] = field(default_factory=list)
    # SciGen's descriptions before they were split into sentences.
    paragraphs: list[str] = field(default_factory=list)
    # Where each sentence, or in SciGen each paragraph, stands among those of its file.
    places: list[int] = field(default_factory=list)

    @property
    def is_usable(self) -> bool:
        return bool(self.sentences) and len(self.grid) > 1

    def table(self) -> Table:
        header, *body = self.grid
        return table_from_rows(header, [[*row, *[""] * len(header)][: len(header)] for row in body], self.title)
