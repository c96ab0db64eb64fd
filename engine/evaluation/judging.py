"""The judges of fidelity: our counterparts of SP-Acc's parser and of NLI-Acc's entailment model."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from engine.models.catalogue import HUB_PREFIX, SHIPPED_MODEL
from engine.systems.checking import check
from engine.tables.table import Table

SHIPPED_JUDGE = Path(__file__).parents[1] / "models" / "judges" / "shipped"


class Judge(Protocol):
    def beliefs(self, claims: Sequence[tuple[Table, str]]) -> Sequence[float | None]:
        """That each sentence is true of its table, from 0 to 1. None if it could not be read."""


def is_accepted(belief: float | None) -> bool:
    return belief is not None and belief > 0.5


class Parser:
    """The fact-checker, made to answer: its likeliest reading counts however unsure the reader is of it."""

    def beliefs(self, claims: Sequence[tuple[Table, str]]) -> Sequence[float | None]:
        return [self._belief(table, sentence) if sentence.strip() else None for table, sentence in claims]

    def _belief(self, table: Table, sentence: str) -> float | None:
        found = check(table, sentence, model=SHIPPED_MODEL)
        if found.verdict != "unknown":
            return float(found.verdict == "supported")
        return float(found.rivals[0].holds) if found.rivals else None


@lru_cache(maxsize=2)
def load_judge(name: str = "") -> Judge:
    """The shipped entailment judge, a folder with one like it, or a classifier in a folder or on the hub."""
    from engine.models.judges.entailment import JUDGE_FILE, Entailment  # torch takes seconds to import

    folder = Path(name).expanduser() if name else SHIPPED_JUDGE
    if not name or (folder / JUDGE_FILE).is_file():
        return Entailment.load(folder)
    from engine.models.judges.hub import HubJudge

    return HubJudge(name.removeprefix(HUB_PREFIX))
