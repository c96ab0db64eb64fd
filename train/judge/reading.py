"""Labelled sentences as the judge's tokens, on several cores."""

from collections.abc import Iterable

from engine.models.judges.clues import Token, tokens_of
from engine.models.judges.grid import Grid
from train.datasets.statements import Labelled
from train.workers import in_workers, usable_cores

_TABLES_WORTH_A_WORKER = 1500
Read = list[tuple[list[Token], bool]]


def read_all(entries: Iterable[Labelled]) -> list[Read]:
    """Table by table."""
    tables = [labelled for labelled in entries if len(labelled[0].grid) > 1]
    return list(in_workers(_read, tables, min(usable_cores(), len(tables) // _TABLES_WORTH_A_WORKER), 50))


def _read(labelled: Labelled) -> Read:
    entry, labels = labelled
    grid = Grid(entry.title, entry.grid)
    return [(tokens_of(grid, sentence), label) for sentence, label in labels.items()]
