"""Which tables a model has learnt from, as far as its card and its run's snapshot tell."""

from contextlib import suppress
from pathlib import Path

from engine import SortieError
from engine.evaluation.cards import ModelCard, read_card
from engine.models.catalogue import INSTRUCT, PATTERN, PHRASEBOOK, parts_of
from engine.studies.exposure import Training
from engine.tables.table import fingerprint
from train.runs.labels import read_gold
from train.runs.run import Run


def training_of(system: str) -> Training:
    """Of each of its parts, and of the models that those continue."""
    tables: set[str] = set()
    data_sets: set[str] = set()
    is_whole = True
    for part in parts_of(system):
        if part in (PHRASEBOOK, PATTERN):
            continue
        if part.startswith(INSTRUCT):
            is_whole = False
            continue
        card: ModelCard | None = read_card(part)
        is_whole &= card is not None and card.gold_tables is not None
        seen: set[Path] = set()
        while card and card.folder not in seen:
            seen.add(card.folder)
            tables |= card.gold_tables or set()
            examples = card.content.get("examples")
            data_sets |= {name for name, count in examples.items() if count} if isinstance(examples, dict) else set()
            card = _add_snapshot(card, tables)
    return Training(frozenset(tables), frozenset(data_sets), is_whole)


def _add_snapshot(card: ModelCard, tables: set[str]) -> ModelCard | None:
    """A card lists no table whose sentences were only rejected. Returns the card of the run's base."""
    with suppress(SortieError, OSError):  # an added model has no run, and a base may have been removed
        run = Run(card.folder.parent)
        gold, _ = read_gold(run)
        tables.update(map(fingerprint, {**gold.to_fill("train").tables, **gold.rejected("train").tables}.values()))
        if base := run.path("base"):
            return read_card(str(base))
    return None
