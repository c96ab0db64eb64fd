"""One step of training, with the same result however its batch is shared out."""

from __future__ import annotations

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from engine.errors import SortieError
from engine.models.common.tensors import Bundle
from train.loop.team import Team
from train.recipes import Recipe


class BatchPart(NamedTuple):
    """A piece of a batch that one process takes at once."""

    number: int
    own: slice
    # A process that is left with no example must still take part, so it takes one at no weight.
    counts: bool
    inputs: Any


@dataclass(frozen=True)
class Batch:
    indices: Sequence[int]
    # This process's alone.
    parts: Bundle[tuple[BatchPart, ...]]

    def pin_memory(self) -> Batch:
        return replace(self, parts=self.parts.pin_memory())


class Stepper(ABC):
    """Holds all that changes as a run goes on."""

    loss_names: Sequence[str]

    def __init__(self, network: nn.Module, objective: nn.Module, recipe: Recipe, team: Team) -> None:
        self.network, self.recipe, self.team = network.to(team.device), recipe, team
        self.parameters = {name: tensor for name, tensor in network.named_parameters() if tensor.requires_grad}
        groups = [
            {"params": [p for name, p in self.parameters.items() if name.startswith("backbone.") == is_backbone]}
            for is_backbone in (True, False)
        ]
        self.optimiser = torch.optim.AdamW(
            groups, betas=(0.9, recipe.adam_beta2), weight_decay=recipe.weight_decay, fused=True
        )
        self.objective = team.shared(objective)
        # Seeds each part of each batch, so that dropout owes nothing to which process takes the part.
        self.random = torch.Generator().manual_seed(recipe.seed)
        # Whatever else a checkpoint is to hold.
        self.carried: dict[str, Tensor] = {}

    @abstractmethod
    def collate(self, indices: Sequence[int]) -> Any:
        """Builds these examples, as the objective takes them. It may run in a loader, and so needs no device."""

    @abstractmethod
    def accumulate(self, batch: Batch, step: int, steps: int, seed: int) -> Tensor | None:
        """Leaves the whole batch's gradient, and returns its mean losses."""

    def __getitem__(self, indices: Sequence[int]) -> Batch:
        team = self.team
        rounds = math.ceil(len(indices) / (team.size * self.recipe.examples_at_once))
        pieces = list(enumerate(np.array_split(np.arange(len(indices)), team.size * rounds)))[team.rank :: team.size]
        self.network.train()
        parts = []
        for number, piece in pieces:
            own = slice(piece[0], piece[-1] + 1) if len(piece) else slice(1)
            parts.append(BatchPart(number, own, bool(len(piece)), self.collate(indices[own])))
        return Batch(indices, Bundle.of(tuple(parts)))

    def loaded(self, batches: Iterable[Sequence[int]]) -> Iterable[Batch]:
        """Beside a GPU, other processes build them ahead of time."""
        if not self.team.loaders:
            return map(self.__getitem__, batches)
        return DataLoader(
            self,  # type: ignore[arg-type]
            batch_size=None,
            sampler=batches,
            num_workers=self.team.loaders,
            pin_memory=self.team.device.type == "cuda",
            multiprocessing_context="fork",
            worker_init_fn=lambda _: os.setsid(),  # a signal to stop is the trainer's, which has a checkpoint to write
        )

    def step(self, batch: Batch, step: int, steps: int) -> list[float] | None:
        """Returns the mean of each loss, or None if no example could be learnt."""
        seed = int(torch.randint(2**48, (), generator=self.random))
        self.network.train()
        self.optimiser.zero_grad()
        if (means := self.accumulate(batch, step, steps, seed)) is None:
            return None
        norm = nn.utils.clip_grad_norm_(self.parameters.values(), 1.0)
        if not math.isfinite(norm):
            raise SortieError("run", f"Training diverged at step {step}. Start again with a lower `learning_rate`.")
        rates = self.recipe.learning_rate, self.recipe.head_learning_rate or self.recipe.learning_rate
        for group, rate in zip(self.optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * _share_of_rate(step, steps, self.recipe.warmup_steps)
        self.optimiser.step()
        return means.tolist()

    def parts(self, batch: Batch, seed: int) -> Iterator[tuple[BatchPart, AbstractContextManager[None]]]:
        """On the device, each with the context to take it backwards in."""
        parts = batch.parts.opened(self.team.device)
        for part in parts:
            torch.manual_seed(seed + part.number)
            yield part, self.team.accumulating(self.objective, part is parts[-1])


class MeanStepper(Stepper):
    """For an objective that takes lessons as it collates them and the share of steps done, and sums over the lessons.

    It gives the loss to descend, and a tensor with one entry for each of its `loss_names`.
    """

    def __init__(
        self, network: nn.Module, objective: Any, lesson: Callable[[int], Any], recipe: Recipe, team: Team
    ) -> None:
        super().__init__(network, objective, recipe, team)
        self.lesson, self.loss_names, self._collate = lesson, objective.loss_names, objective.collate

    def collate(self, indices: Sequence[int]) -> Any:
        return self._collate([self.lesson(index) for index in indices])

    def accumulate(self, batch: Batch, step: int, steps: int, seed: int) -> Tensor | None:
        size, sums = len(batch.indices), []
        for part, accumulating in self.parts(batch, seed):
            with accumulating:
                loss, shown = self.objective(part.inputs, step / steps)
                self.team.accelerator.backward(loss * (part.counts * self.team.size / size))
            sums.append(shown.detach() * part.counts)
        return self.team.total(torch.stack(sums).sum(0) / size)


def _share_of_rate(step: int, steps: int, warmup: int) -> float:
    """Warms up, holds, and falls to nothing over the second half."""
    return min(step / max(1, warmup), 1, 2 * (steps + 1 - step) / steps)
