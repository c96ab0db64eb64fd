"""The runs behind the table and the figures, and what is measured of each on LogicNLG's validation split."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from engine import check
from engine.descriptions.description import Description
from engine.descriptions.training_data import Snapshot, read_snapshot
from engine.errors import SortieError
from engine.evaluation.accuracy import EntityScore
from engine.metrics.agreement import Statistic
from engine.metrics.bleu import sentence_bleu
from engine.metrics.resampling import estimate, ratio, resampled_totals
from engine.models.describers.sortie import Sortie
from engine.models.folder import load_network
from engine.models.symbolic.network import SortieNetwork
from engine.tables.table import Table
from train import Recipe, Run, load_recipe, train_run
from train.datasets import load
from train.examples.corpus import labelled_corpus
from train.recipes import ABLATIONS
from train.sortie.validation import scores

SEEDS = (0, 1, 2)
BETA = 5

# The last of each takes all that are greater.
DEPTHS, COUNTS = (1, 2, 3), (1, 2, 3, 4)


class Trial(NamedTuple):
    ablation: str
    beta: int = BETA
    seed: int = 0

    @property
    def name(self) -> str:
        return f"ablation-{self.ablation or 'none'}-beta{self.beta}-seed{self.seed}"

    def trained(self, data: Path) -> Run | None:
        """Starts or resumes its run. None if another process is at it, so several can share the trials."""
        try:
            run = Run.open(self.name)
        except SortieError:
            recipe = load_recipe(Path(__file__).with_name("recipe.toml"), **self._asdict())
            run = Run.create(recipe, data=data, name=self.name)
        if run.state == "running":
            return None
        train_run(run)
        return run


TRIALS = [
    *(Trial(ablation, seed=seed) for seed in SEEDS for ablation in ("", *ABLATIONS)),
    # With one suite there is nothing to weigh, so that run serves both curves.
    Trial("", 1),
    *(Trial(ablation, beta) for beta in (10, 3) for ablation in ("", "self")),
]


def measured(run: Run, data: Path) -> dict[str, Any]:
    network, _ = load_network(run.model)
    scored = [score for score in scores(network, _templates(data), 64, beams=1) if score.slots]
    return {
        "entities": _accuracy(scored),
        "by_depth": [_accuracy([s for s in scored if min(depth(s.gold), DEPTHS[-1]) == at]) for at in DEPTHS],
        "by_count": [_accuracy([s for s in scored if min(s.slots, COUNTS[-1]) == at]) for at in COUNTS],
        **(_own_sentences(network, data) if run.recipe.beta == BETA else {}),
    }


@cache
def _templates(data: Path) -> Snapshot:
    everything = Recipe(datasets=["logicnlg"], most_tables=1, validate_every=1, validation_examples=1_000_000)
    return read_snapshot(labelled_corpus(everything, data, lambda done, total: None)).to_fill("validation")


def depth(description: Description) -> int:
    """The slots on the longest path of its dependency graph."""
    needs, depths = {slot.name: slot.depends_on for slot in description.slots}, dict[str, int]()
    for name in description.order:
        depths[name] = 1 + max((depths[needed] for needed in needs[name]), default=0)
    return max(depths.values())


def _accuracy(scored: Iterable[EntityScore]) -> dict[str, Any]:
    by_table: dict[str, list[int]] = {}
    for score in scored:
        right, slots = by_table.get(score.example.table_id, (0, 0))
        by_table[score.example.table_id] = [right + score.right, slots + score.slots]
    terms = np.array(list(by_table.values()), float).reshape(-1, 2)
    right, slots = terms.sum(0).astype(int).tolist()
    found = estimate(Statistic(right / slots if slots else None), ratio(resampled_totals(terms)), len(terms))
    return {"right": right, "slots": slots, "interval": found.interval and [round(end, 4) for end in found.interval]}


def _own_sentences(network: SortieNetwork, data: Path) -> dict[str, Any]:
    """One for each table, given the columns of its first reference. Nothing is verified or selected."""
    bleu: list[list[float]] = []
    verdicts: Counter[str] = Counter()
    for table, given, references in _tables(data):
        found = next(iter(Sortie(network, "sortie").likeliest([given], "logicnlg", 1)[0]), None)
        text = found.text if found else ""
        bleu.append([sentence_bleu(_as_in_logicnlg(text), references, order) for order in (1, 2, 3)])
        verdicts[check(table, text).verdict if found and found.status != "failed" else "failed"] += 1
    return {"bleu": [round(100 * fmean(order), 2) for order in zip(*bleu, strict=True)], "verdicts": dict(verdicts)}


@cache
def _tables(data: Path) -> list[tuple[Table, Table, list[str]]]:
    """Each table whole, with only the columns that are given, and its references."""
    found = []
    for entry in load("logicnlg", data, "validation"):
        table = entry.table()
        names = [column.name for at, column in enumerate(table.columns) if at in entry.columns[0]]
        found.append((table, table.with_columns(names) if names else table, entry.sentences))
    return found


def _as_in_logicnlg(text: str) -> str:
    """Hyphens stay joined, unlike in `sortie outputs`, so these figures compare only with each other."""
    return re.sub(r"(,(?= )|[()]|'s\b)", r" \1 ", text.removesuffix("."))
