"""One step of SORTIE's training."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from engine.models.common.bundles import Bundle
from engine.models.symbolic.network import SortieNetwork
from train.loop.stepping import Batch, Stepper
from train.loop.team import Team
from train.recipes.recipe import Recipe
from train.systems.sortie.objective import LessonBatch, Lessons, Losses, Objective

# A template's loss is per token, and the others are per example.
LOSS_WEIGHTS = (3.0, 1.0, 1.0)


class Trainer(Stepper):
    loss_names = Losses._fields

    def __init__(self, network: SortieNetwork, lessons: Lessons, recipe: Recipe, team: Team) -> None:
        network.bf16 = team.bf16
        if team.bf16:
            network.backbone.suit_bf16(team.device)
        if team.int8:
            network.backbone.suit_int8()
        if recipe.gradient_checkpointing:
            network.backbone.checkpoint_gradients()
        super().__init__(network, objective := Objective(network, recipe), recipe, team)
        self.lessons, self._collate = lessons, objective.collate
        self.suite_weights = self.carried["suites"] = torch.zeros(len(lessons.examples), recipe.beta)

    def collate(self, indices: Sequence[int]) -> LessonBatch:
        return self._collate([self.lessons[index] for index in indices])

    def accumulate(self, batch: Batch, step: int, steps: int, seed: int) -> Tensor | None:
        team, known = self.team, np.array(batch.indices)
        # Counted from the examples, since no process builds them all.
        written = sum(bool(self.lessons.examples[index].style) for index in batch.indices)
        # The team's gradients are averaged, and what is wanted is their sum.
        shares = torch.tensor(LOSS_WEIGHTS) * team.size / torch.tensor([max(1, written), len(known), len(known)])
        scale, earlier = Bundle.of((shares, self.suite_weights[known])).opened(team.device)
        sums, counts, weights = torch.zeros_like(scale), torch.zeros_like(scale), torch.zeros_like(earlier)
        for part, accumulating in self.parts(batch, seed):
            with accumulating:
                losses, moved = self.objective(part.inputs, earlier[part.own], step)
                stacked = torch.stack(list(losses)) * part.counts
                team.accelerator.backward(stacked @ scale)
            sums += stacked.detach()
            counts += part.inputs.counts * part.counts
            weights[part.own] += moved * part.counts
        totals = team.total(torch.cat([sums, counts, weights.flatten()]))
        sums, counts, weights = totals[: len(sums)], totals[len(sums) : 2 * len(sums)], totals[2 * len(sums) :]
        # Unlike torch, NumPy says which of two repeats wins.
        self.suite_weights.numpy()[known] = weights.view(len(known), -1).numpy()
        return sums / counts.clamp(min=1) if counts.any() else None
