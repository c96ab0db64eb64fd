"""A data set's split as a benchmark: what is asked for each table, and the form that sentences take in it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from engine.errors import SortieError
from engine.models.generators.blocks.words import split, without_full_stop
from train.datasets import SPLITS, Entry, Split, data_folder_for, data_set, load
from train.datasets.catalogue import DataSet

_SPLITS: dict[str, Split] = {"val": "validation", "valid": "validation", "dev": "validation"}
_SPLITS |= {own: own for own in SPLITS}
# SciGen's references are paragraphs, so a system's sentences are joined into one.
SENTENCES_IN_A_PARAGRAPH = 5


@dataclass(frozen=True)
class Benchmark:
    data_set: DataSet
    split: Split
    data: Path
    entries: dict[str, Entry]

    @classmethod
    def open(cls, name: str, split: str, data: Path | None) -> Benchmark:
        known = _SPLITS.get(split.lower())
        if known is None:
            raise SortieError("usage", f"There is no split “{split}”. Choose from {', '.join(SPLITS)}.")
        folder = data_folder_for(name, data)
        return cls(data_set(name), known, folder, {entry.table_id: entry for entry in load(name, folder, known)})

    def first(self, tables: int | None) -> Benchmark:
        return Benchmark(self.data_set, self.split, self.data, dict(list(self.entries.items())[:tables]))

    @property
    def style(self) -> str:
        return self.data_set.publication.style

    @property
    def has_paragraphs(self) -> bool:
        return any(entry.paragraphs for entry in self.entries.values())

    @property
    def title(self) -> str:
        return f"{self.data_set.title}'s {self.split} split"


def references(entry: Entry) -> list[str]:
    return entry.paragraphs or entry.sentences


def in_style(sentence: str, style: str) -> str:
    """Tokenised as the data set's references are. Words are not changed, so nothing is lemmatised."""
    if style not in ("logicnlg", "logic2text") or not sentence.strip():
        return sentence
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)|[“”]", "", without_full_stop(sentence)).replace("’", "'")
    words = split(re.sub(r"(?<=\w)-(?=\w)", " - ", plain))
    return (
        " ".join(words)
        if style == "logicnlg"
        else " ".join(re.sub(r"[()%]", r" \g<0> ", " ".join(words)).split()) + " ."
    )
