"""A run's own copy of all that it learns from, so that neither a resume nor another machine sees anything else."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from engine.descriptions.training_data import Example, Rejection, Snapshot, read_snapshot, write_snapshot
from engine.files import new_folder
from engine.tables.table import fingerprint, grid_fingerprint
from train.datasets import Split, load_at_hand
from train.examples.corpus import labelled_corpus
from train.runs.run import Run

# Each holds one snapshot: the weak and generated examples, and the store's with the data sets' splits respected.
WEAK, GOLD = "labels", "gold"
_MANIFEST = "snapshot.json"
_Record = TypeVar("_Record", Example, Rejection)


def kept_labels(run: Run, part: str) -> Path | None:
    return next((path.parent for path in (run.folder / part).glob(f"[!.]*/{_MANIFEST}")), None)


def has_labels(run: Run) -> bool:
    return bool(kept_labels(run, WEAK) and (kept_labels(run, GOLD) or not run.path("snapshot")))


def keep_labels(run: Run, report: Callable[[int, int], None]) -> Path:
    """Makes whichever part is missing. Returns the folder of the weak one."""
    if (snapshot := run.path("snapshot")) and not kept_labels(run, GOLD):
        whole, data = read_snapshot(snapshot), run.path("data")
        kept = _respecting_splits(whole, data) if data else whole
        write_snapshot(kept, run.folder / GOLD, source=whole.digest, dropped=len(whole.examples) - len(kept.examples))
    if found := kept_labels(run, WEAK):
        return found
    cached = labelled_corpus(run.recipe, run.path("data"), report)
    with new_folder(folder := run.folder / WEAK / cached.name) as scratch:
        for path in cached.iterdir():
            try:
                os.link(path, scratch / path.name)  # takes no room while the cache has the file too
            except OSError:
                shutil.copyfile(path, scratch / path.name)
    return folder


def read_gold(run: Run) -> tuple[Snapshot, int]:
    """Under the digest of the snapshot that it came from, with the number of examples that were dropped."""
    if not (folder := kept_labels(run, GOLD)):
        return Snapshot({}, []), 0
    gold, notes = read_snapshot(folder), json.loads((folder / _MANIFEST).read_bytes())
    return gold._replace(digest=notes.get("source", gold.digest)), notes.get("dropped", 0)


def discard_copies(run: Run) -> None:
    """Of a finished run. Its gold stays if this is the only copy."""
    for part in (WEAK, "base", "backbone", *[GOLD] * bool(run.path("snapshot"))):
        shutil.rmtree(run.folder / part, ignore_errors=True)
    for path in run.folder.glob(".*partial*"):  # what a killed process was writing
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _respecting_splits(snapshot: Snapshot, data: Path) -> Snapshot:
    """The store does not know a data set's table that someone uploaded as a file."""
    test, validation = _fingerprints(data, "test"), _fingerprints(data, "validation")
    prints = {key: fingerprint(table) for key, table in snapshot.tables.items()}

    def respecting(records: Sequence[_Record]) -> list[_Record]:
        return [
            replace(record, split="validation") if prints[record.table_id] in validation else record
            for record in records
            if prints[record.table_id] not in test
        ]

    tables = {key: table for key, table in snapshot.tables.items() if prints[key] not in test}
    examples, rejections = respecting(snapshot.examples), respecting(snapshot.rejections)
    return snapshot._replace(tables=tables, examples=examples, rejections=rejections)


def _fingerprints(data: Path, split: Split) -> set[str]:
    return {grid_fingerprint(entry.grid) for entry in load_at_hand(data, split)}
