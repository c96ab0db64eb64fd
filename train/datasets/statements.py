"""True and false sentences: TabFact's for training, and LogicNLG's pairs for tuning and reporting."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine.errors import SortieError
from engine.tables.table import Table
from train.datasets.catalogue import held_out_tables
from train.datasets.entry import Entry
from train.datasets.formats import LOGICNLG_PAIRS, TABFACT_EXAMPLES, grids, read_json, read_pairs

Half = Literal["tune", "report"]
# A table, and whether each of its sentences is true.
Labelled = tuple[Entry, dict[str, bool]]


@dataclass
class Statements:
    table_id: str
    table: Table
    labels: dict[str, bool]


def half_of(table_id: str) -> Half:
    return "report" if hashlib.sha256(table_id.encode()).digest()[0] % 2 else "tune"


def validation_statements(data: Path, half: Half) -> Iterator[Statements]:
    for entry, labels in validation_entries(data, half):
        try:
            yield Statements(entry.table_id, entry.table(), labels)
        except SortieError:
            continue


def validation_entries(data: Path, half: Half) -> Iterator[Labelled]:
    """Each sentence once. One that stands on both sides, in one pair or in two, has no label and is dropped."""
    titles, labels = {}, {}
    for table_id, pairs in read_json(data / "logicnlg", LOGICNLG_PAIRS).items():
        if pairs and half_of(table_id) == half:
            true, false = ({pair[side][0].strip() for pair in pairs} for side in ("pos", "neg"))
            titles[table_id] = pairs[0]["pos"][2]
            labels[table_id] = {sentence: sentence in true for sentence in sorted(true ^ false)}
    return _with_tables(data, titles, labels)


def training_entries(data: Path, most_tables: int | None = None) -> Iterator[Labelled]:
    """Without any table of a validation or test split. Unlemmatised pairs join the lemmatised sentences."""
    held_out = held_out_tables(data) | set(read_json(data / "logicnlg", LOGICNLG_PAIRS))
    titles, labels = {}, {}
    for table_id, (sentences, truths, title) in read_json(data / "tabfact", TABFACT_EXAMPLES).items():
        if table_id not in held_out:
            titles[table_id] = "" if title == "none" else title
            labels[table_id] = dict(zip(sentences, map(bool, truths), strict=True))
    for table_id, true, false in read_pairs(data / "tabfact"):
        if table_id in labels:
            labels[table_id] |= {true: True, false: False}
    shuffled = sorted(labels, key=lambda table_id: hashlib.sha256(table_id.encode()).digest())
    return _with_tables(data, titles, {table_id: labels[table_id] for table_id in shuffled[:most_tables]})


def _with_tables(data: Path, titles: Mapping[str, str], labels: Mapping[str, dict[str, bool]]) -> Iterator[Labelled]:
    for table_id, grid in grids(data / "logicnlg", list(labels)):
        yield Entry(table_id, titles[table_id], grid), labels[table_id]
