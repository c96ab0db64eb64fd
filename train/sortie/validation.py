"""Checking a network: on examples that it does not train on, and on corrections before and after a run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

import torch

from engine.descriptions.training_data import Snapshot
from engine.evaluation.accuracy import EntityScore, by_value, score
from engine.models.common.scene import Scene
from engine.models.common.tensors import moved
from engine.models.symbolic.filling import fill_scenes
from engine.models.symbolic.network import SortieNetwork
from train.examples.pairing import view_of
from train.loop.loop import FEWEST_SLOTS_TO_STOP_ON
from train.loop.training_set import TrainingSet
from train.recipes import Recipe
from train.sortie.objective import LOSS_WEIGHTS, Lessons, Objective

_MOST_COMPARED = 200


class Validation(NamedTuple):
    examples: Snapshot
    # "gold" or "weak labels"
    labels: str

    @classmethod
    def of(cls, training_set: TrainingSet, recipe: Recipe) -> "Validation | None":
        """People's gold if there is enough of it, or no other."""
        gold, weak = training_set.validation, training_set.corpus.to_fill("validation")
        computed = accumulate(score(gold.tables[example.table_id], example, None).slots for example in gold.examples)
        is_enough = any(slots >= FEWEST_SLOTS_TO_STOP_ON for slots in computed)
        whole, labels = (gold, "gold") if is_enough or not weak.examples else (weak, "weak labels")
        sample = Random(0).sample(whole.examples, min(len(whole.examples), recipe.validation_examples))
        return cls(whole._replace(examples=sample), labels) if sample and recipe.validate_every else None

    def check(self, network: SortieNetwork, recipe: Recipe, step: int) -> dict[str, Any]:
        scored = scores(network, self.examples, recipe.examples_at_once, beams=1)
        right, slots = sum(own.right for own in scored), sum(own.slots for own in scored)
        return {"step": step, "loss": _mean_loss(network, self.examples, recipe), "right": right, "slots": slots}


def scores(network: SortieNetwork, snapshot: Snapshot, at_once: int, beams: int) -> list[EntityScore]:
    """The network's own filling of each example's template, against the example's first suite."""
    network.eval()
    found = []
    for examples in _chunks(snapshot.examples, at_once):
        scenes = [Scene.of(view_of(snapshot.tables, example), example.template) for example in examples]
        filled = fill_scenes(network, scenes, Random(0), beams, "sortie")
        for example, scene, (written, _) in zip(examples, scenes, filled, strict=True):
            own = score(scene.table, example, written)
            found.append(by_value(own) if network.picker else own)
    return found


@torch.no_grad()
def _mean_loss(network: SortieNetwork, snapshot: Snapshot, recipe: Recipe) -> float:
    """Unseen examples have no weights of their own, so their suites are weighed as the network believes."""
    objective = Objective(network, replace(recipe, ablation="self")).eval()
    known = Lessons(network, snapshot.tables, snapshot.examples, recipe.beta)
    lessons = [lesson for at in range(len(snapshot.examples)) if (lesson := known[at])]
    sums = torch.zeros(len(LOSS_WEIGHTS))
    for part in _chunks(lessons, recipe.examples_at_once):
        losses, _ = objective(*moved((objective.collate(part), torch.zeros(len(part), recipe.beta)), network.device), 0)
        sums += torch.stack(list(losses)).cpu()
    counts = torch.tensor([sum(bool(lesson.style) for lesson in lessons), len(lessons), len(lessons)]).clamp(min=1)
    return float(sums / counts @ torch.tensor(LOSS_WEIGHTS))


def _chunks(items: Sequence[Any], size: int) -> Iterator[Sequence[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def predictions(network: SortieNetwork, snapshot: Snapshot, recipe: Recipe) -> list[EntityScore]:
    first = snapshot._replace(examples=snapshot.examples[:_MOST_COMPARED])
    return scores(network, first, recipe.examples_at_once, beams=4)


def comparison(before: Sequence[EntityScore], after: Sequence[EntityScore]) -> list[dict[str, Any]]:
    return [
        {
            "template": old.example.template,
            "gold": dict(old.example.suites[0]),
            "before": _entry(old),
            "after": _entry(new),
        }
        for old, new in zip(before, after, strict=True)
    ]


def _entry(score: EntityScore) -> dict[str, Any]:
    assert score.written
    return {"text": score.written.text, "programmes": score.written.programmes, "agrees": score.has_gold_programmes}
