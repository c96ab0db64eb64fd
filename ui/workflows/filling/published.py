"""The sentences of the published data sets, and their held-out tables."""

from pathlib import Path

from engine import SortieError
from engine.tables.table import grid_fingerprint
from store.holds import TEST, VALIDATION
from train.datasets import SPLITS, Split, data_folder_for, data_set, load, load_at_hand
from ui.workflows.filling.batches import Batch, Supply

_HOLDERS: dict[Split, str] = {"validation": VALIDATION, "test": TEST}


def data_set_supply(name: str, folder: Path | None, split: str) -> Supply:
    """`folder` has a folder for each data set, or is that of one. By default it is the data folder.

    The data sets share tables, so a training split comes without any that one of them holds out.
    """
    if split not in SPLITS:
        raise SortieError("usage", f"There is no split “{split}”. Choose from {', '.join(SPLITS)}.")
    data = data_folder_for(name, folder)
    entries = load(name, data, split)
    held_out = {holder: load_at_hand(data, its_split) for its_split, holder in _HOLDERS.items()}
    barred = {entry.table_id for found in held_out.values() for entry in found} if split == "train" else set()
    source = f"{data_set(name).title} {split}"
    batches = [Batch(e.table_id, source, e.table, e.sentences) for e in entries if e.table_id not in barred]
    shared = f"Tables left out, since a validation or test split has them too: {len(entries) - len(batches):,}."
    held = {holder: {grid_fingerprint(entry.grid) for entry in found} for holder, found in held_out.items()}
    return Supply(batches, notes=[shared] if len(batches) < len(entries) else [], held=held)
