"""Comparing two models on the store's gold or on a snapshot's, and the comparison in words."""

from collections.abc import Callable
from pathlib import Path

from engine import SortieError
from engine.descriptions.description import Description
from engine.descriptions.training_data import Snapshot, read_snapshot
from engine.display import counted
from engine.evaluation.accuracy import EntityScore
from engine.evaluation.cards import read_card
from engine.evaluation.comparison import (
    ENOUGH_TABLES,
    HOW_TO_GET_SOME,
    ModelComparison,
    RightShares,
    compare_models,
    held_out_gold,
    training_gold,
)
from engine.files import scratch_folder
from engine.metrics.resampling import Estimate
from engine.models.catalogue import PHRASEBOOK, real_name
from store.database import Database
from store.transfer.snapshots import take_snapshot

MEASURES = {"entities": "Entity accuracy", "sentences": "Whole sentences", "programmes": "Same programmes"}
METHOD = (
    "Each model fills the gold templates with its own likeliest programmes. An entity is right if its programme "
    "computes the gold's value. Where the gold computes, a model's free choice of row is wrong even if it falls on "
    "that value, and so is what follows from it; only a model without a programmer is judged by what it picks. Where "
    "the gold chooses freely, the slot counts as no entity and the model's other programmes run on the gold's choice, "
    "but the sentence is whole only if the model could have made that choice too. In brackets are 95% intervals, "
    "which need five tables whose figures are not all the same."
)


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


def verdict_text(found: ModelComparison) -> str:
    first, second, entities = found.first, found.second, found.measures["entities"]
    gold = f"{counted(len(found.pairs), 'sentence')} on {counted(len(found.by_table), 'table')}"
    counts = (
        f"{second} gets {entities.right[1]:,} of {entities.total:,} entities right, and {first} {entities.right[0]:,}"
    )
    evidence = f"On held-out gold, {gold}, {counts}"
    return {
        "better": f"{second} is better than {first}. {evidence} ({_p(entities)}).",
        "worse": f"{second} is worse than {first}. {evidence} ({_p(entities)}).",
        "no clear difference": f"No clear difference. {evidence} ({_p(entities)}).",
        "too few to tell": f"Too few to tell. {evidence}. Aim for held-out gold on {ENOUGH_TABLES} tables or more.",
        "training fit": f"This is the fit on the training gold, {gold}: {counts}. It shows whether a model learnt "
        "its corrections, and not whether it is better on other tables.",
    }[found.verdict]


def figures(found: ModelComparison, name: str) -> list[tuple[str, str]]:
    """Of one measure, as (whose, figure)."""
    measure = found.measures[name]
    lines = [
        (model, f"{_percent(share, '.1f', '%')}, {right:,} of {measure.total:,}")
        for model, share, right in zip((found.first, found.second), measure.shares, measure.right, strict=True)
    ]
    test = f", {_p(measure)}" if found.gold.is_held_out else ""
    return [*lines, ("Change", _percent(measure.gain, "+.1f", " points") + test)]


def standing(score: EntityScore) -> str:
    if score.is_whole:
        return "right, with the gold's programmes" if score.has_gold_programmes else "right, with other programmes"
    counts = f"{score.right} of {score.slots} right"
    if score.right == score.slots:
        return f"{counts}, but it could not have made the gold's free choice"
    pairs = zip(score.gold.slots, score.written.slots if score.written else (), strict=False)
    return counts + ": it chooses freely where the gold computes" * any(
        own.is_choice and not gold.is_choice for gold, own in pairs
    )


def programme_lines(description: Description) -> list[str]:
    return [f"[{name}] = {description.programmes[name] or '(none)'}" for name in description.order]


def _percent(found: Estimate, form: str, unit: str) -> str:
    if found.value is None:
        return "none"
    interval = f" ({100 * found.interval[0]:{form}} to {100 * found.interval[1]:{form}})" if found.interval else ""
    return f"{100 * found.value:{form}}{unit}{interval}"


def _p(measure: RightShares) -> str:
    return "p < 0.001" if measure.p < 0.001 else f"p = {measure.p:.3f}"
