"""Two models on the same gold. Sentences of one table are not independent, so intervals and tests go by table."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.descriptions.training_data import Example, Snapshot
from engine.display import counted
from engine.evaluation.accuracy import EntityScore, entity_accuracy
from engine.evaluation.cards import ModelCard
from engine.metrics.agreement import Statistic
from engine.metrics.resampling import LEVEL, MIN_TABLES, Estimate, estimate, paired_p_values, ratio, resampled_totals
from engine.models.catalogue import require_programmes
from engine.systems.loading import load_model
from engine.tables.table import fingerprint

HOW_TO_GET_SOME = (
    "Corrections from the Describe page are always trained on. Held-out gold comes from collections: answer items "
    "from a data set's validation split, or on ten or more tables of your own, of which about a tenth are held out. "
    "A snapshot of gold that neither model trained on will do too."
)

Verdict = Literal["better", "worse", "no clear difference", "too few to tell", "training fit"]
# Below this, to find no difference says more about the gold than about the models.
ENOUGH_TABLES = 20
# How many of an example's things are right, and how many there are.
_COUNTS: Mapping[str, Callable[[EntityScore], tuple[int, int]]] = {
    "entities": lambda score: (score.right, score.slots),
    "sentences": lambda score: (score.is_whole, 1),
    "programmes": lambda score: (score.has_gold_programmes, 1),
}


class ComparedGold(NamedTuple):
    snapshot: Snapshot
    is_held_out: bool
    # What a reader of the figures should know.
    notes: Sequence[str] = ()


def held_out_gold(snapshot: Snapshot, cards: Sequence[ModelCard], any_split: bool = False) -> ComparedGold:
    """Less the tables that a card lists. `any_split` takes the training split too, if every card has its list."""
    silent = [card.name for card in cards if card.gold_tables is None]
    seen = frozenset().union(*(card.gold_tables or () for card in cards))
    offered = [e for e in snapshot.examples if e.entities and (e.split == "validation" or (any_split and not silent))]
    kept = [example for example in offered if fingerprint(snapshot.tables[example.table_id]) not in seen]
    notes = [
        f"The card of {name} does not list the tables that it trained on. It may have seen these." for name in silent
    ]
    if any(example.split == "validation" for example in kept):
        notes += [
            f"The run of {card.name} kept the step that did best on validation gold, which favours it a little here."
            for card in cards
            if card.was_stopped_by_gold
        ]
    left_out = f"Left out, since a model trained on their tables: {counted(len(offered) - len(kept), 'sentence')}."
    return ComparedGold(_with(snapshot, kept), True, [left_out] * (len(kept) < len(offered)) + notes * bool(kept))


def training_gold(snapshot: Snapshot) -> ComparedGold:
    return ComparedGold(snapshot.to_fill("train"), False)


def _with(snapshot: Snapshot, examples: Sequence[Example]) -> Snapshot:
    return Snapshot(snapshot.tables, examples, snapshot.digest)


class RightShares(NamedTuple):
    total: int
    right: tuple[int, int]
    shares: tuple[Estimate, Estimate]
    # The second model's share less the first's.
    gain: Estimate
    p: float

    def to_json(self) -> dict[str, Any]:
        first, second = (
            {"right": right, **share.to_json("share")} for right, share in zip(self.right, self.shares, strict=True)
        )
        return {"total": self.total, "first": first, "second": second, **self.gain.to_json("gain"), "p": self.p}


@dataclass(frozen=True)
class ModelComparison:
    first: str
    second: str
    gold: ComparedGold
    pairs: Sequence[tuple[EntityScore, EntityScore]]

    @cached_property
    def by_table(self) -> list[list[tuple[EntityScore, EntityScore]]]:
        found = defaultdict(list)
        for pair in self.pairs:
            found[fingerprint(self.gold.snapshot.tables[pair[0].example.table_id])].append(pair)
        return list(found.values())

    @cached_property
    def measures(self) -> dict[str, RightShares]:
        return {name: _measure(self.by_table, count) for name, count in _COUNTS.items()}

    @property
    def verdict(self) -> Verdict:
        """On the second model, by entity accuracy."""
        entities = self.measures["entities"]
        if not self.gold.is_held_out:
            return "training fit"
        if entities.p < LEVEL:
            return "better" if entities.right[1] > entities.right[0] else "worse"
        tables = sum(any(first.slots for first, _ in pairs) for pairs in self.by_table)
        return "no clear difference" if tables >= ENOUGH_TABLES else "too few to tell"

    @property
    def differences(self) -> list[tuple[EntityScore, EntityScore]]:
        """The examples on which their scores differ, the second model's losses first."""
        differing = [(first, second) for first, second in self.pairs if _standing(first) != _standing(second)]
        return sorted(differing, key=lambda pair: _standing(pair[1]) > _standing(pair[0]))

    def title(self, score: EntityScore) -> str:
        return self.gold.snapshot.tables[score.example.table_id].title

    def to_json(self) -> dict[str, Any]:
        return {
            "first": self.first,
            "second": self.second,
            "held_out": self.gold.is_held_out,
            "snapshot_sha256": self.gold.snapshot.digest,
            "tables": len(self.by_table),
            "verdict": self.verdict,
            "notes": list(self.gold.notes),
            "measures": {name: measure.to_json() for name, measure in self.measures.items()},
            "differences": [
                {
                    "table": self.title(first),
                    "template": first.example.template,
                    "gold": {"text": first.gold.text, "programmes": first.gold.programmes},
                    "first": _score_json(first),
                    "second": _score_json(second),
                }
                for first, second in self.differences
            ],
        }


def compare_models(
    first: str, second: str, gold: ComparedGold, report: Callable[[int, int], object] = lambda done, total: None
) -> ModelComparison:
    require_programmes(first)
    require_programmes(second)
    pairs: list[tuple[EntityScore, EntityScore]] = []
    scores = (entity_accuracy(load_model(name), gold.snapshot) for name in (first, second))
    for one, other in zip(*scores, strict=True):
        pairs.append((one, other))
        report(len(pairs), len(gold.snapshot.examples))
    return ModelComparison(first, second, gold, pairs)


def _measure(
    by_table: Sequence[Sequence[tuple[EntityScore, EntityScore]]], count: Callable[[EntityScore], tuple[int, int]]
) -> RightShares:
    sums = [np.sum([(count(first)[0], *count(second)) for first, second in pairs], axis=0) for pairs in by_table]
    firsts, seconds, totals = np.array([row for row in sums if row[2]], dtype=float).reshape(-1, 3).T

    def share(right: Any) -> Estimate:
        if not len(totals):
            return Estimate(None, "There is nothing to count.")
        resampled = ratio(resampled_totals(np.stack([right, totals], axis=-1)))
        too_few = f"An interval needs at least {MIN_TABLES} tables."
        return estimate(Statistic(float(right.sum() / totals.sum())), resampled, len(totals), too_few)

    p = float(paired_p_values((seconds - firsts)[:, None])[0])
    right = int(firsts.sum()), int(seconds.sum())
    return RightShares(int(totals.sum()), right, (share(firsts), share(seconds)), share(seconds - firsts), p)


def _standing(score: EntityScore) -> tuple[int, bool, bool]:
    return score.right, score.is_whole, score.has_gold_programmes


def _score_json(score: EntityScore) -> dict[str, Any]:
    written = {"text": score.written.text, "programmes": score.written.programmes} if score.written else {}
    counts = {"right": score.right, "slots": score.slots, "whole": score.is_whole}
    return {"text": None, "programmes": {}, **written, **counts, "gold_programmes": score.has_gold_programmes}
