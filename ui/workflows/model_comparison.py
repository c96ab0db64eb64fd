"""Comparing two models on the store's gold or on a snapshot's."""

from collections.abc import Callable
from pathlib import Path

from engine import SortieError
from engine.descriptions.training_data import Snapshot, read_snapshot
from engine.evaluation.cards import read_card
from engine.evaluation.comparison import HOW_TO_GET_SOME, ModelComparison, compare_models, held_out_gold, training_gold
from engine.files import scratch_folder
from engine.models.catalogue import PHRASEBOOK, real_name
from store.database import Database
from store.snapshots import take_snapshot


class NoHeldOutGold(SortieError):
    """There is training gold, though."""


def compare_on_gold(
    first: str, second: str, source: Database | Path, on_training: bool, report: Callable[[int, int], object]
) -> ModelComparison:
    cards = [read_card(name) for name in (first, second) if name != PHRASEBOOK]
    is_given = isinstance(source, Path)
    snapshot = read_snapshot(source) if isinstance(source, Path) else _stored_gold(source)
    training = training_gold(snapshot)
    gold = training if on_training else held_out_gold(snapshot, cards, any_split=is_given)
    if not gold.snapshot.examples:
        lacking = f"There is no {'training' if on_training else 'held-out'} gold to compare them on."
        kind = NoHeldOutGold if training.snapshot.examples else SortieError
        raise kind("data", " ".join([lacking, *gold.notes, *[HOW_TO_GET_SOME] * (not on_training)]))
    return compare_models(real_name(first), real_name(second), gold, report)


def _stored_gold(database: Database) -> Snapshot:
    with scratch_folder() as scratch:
        try:
            folder = take_snapshot(database, scratch).folder
        except SortieError as error:
            if error.kind != "data":
                raise
            return Snapshot({}, [])
        return read_snapshot(folder)
