"""Choosing the next word of many sentences at once, on their device."""

from collections.abc import Sequence

import torch
from torch import Tensor

from engine.models.generators.blocks.words import END, SEPARATOR, SLOT

_MOST_CHOICES, _NUCLEUS = 20, 0.8
# Asking a GPU whether all have ended makes it wait.
_STEPS_BETWEEN_LOOKS = 4


class Chooser:
    """Greedy. If it `samples`, all but a table's first sentence are drawn. No three words come twice."""

    def __init__(
        self,
        generators: Sequence[torch.Generator],
        count: int,
        samples: bool,
        steps: int,
        unwritten: list[int],
        device: torch.device,
    ) -> None:
        self.unwritten = torch.tensor(unwritten, device=device)
        self.draws = torch.stack([torch.rand(steps, count, generator=own) for own in generators], 1).to(device)
        self.draws[..., 0 if samples else slice(None)] = 0
        self.words = torch.zeros(len(generators), count, 0, dtype=torch.long, device=device)
        # The words that must not recur, and otherwise -1.
        self.said = self.words

    def choose(self, shares: Tensor) -> Tensor:
        """`shares` is [tables, sentences, words]."""
        step, said = self.words.shape[2], self.said
        shares = shares.index_fill(2, self.unwritten, 0)
        if not step:
            shares[..., END] = 0
        if step > 2:
            recurs = (said[..., :-2] == said[..., -2:-1]) & (said[..., 1:-1] == said[..., -1:])
            recurs &= (said[..., :-2] >= 0) & (said[..., 1:-1] >= 0) & (said[..., 2:] >= 0)
            shares = shares.scatter(2, torch.where(recurs, said[..., 2:], self.unwritten[0]), 0)
        best, words = shares.topk(min(_MOST_CHOICES, shares.shape[2]))
        best = best * (best.cumsum(2) - best < _NUCLEUS * best.sum(2, keepdim=True))
        passed = best.cumsum(2) < self.draws[step, ..., None] * best.sum(2, keepdim=True)
        chosen = words.gather(2, passed.sum(2, keepdim=True).clamp(max=words.shape[2] - 1))
        self.words = torch.cat([self.words, chosen], 2)
        # Coarse-to-Fine's sentence repeats its template, and a template may list slots.
        self.said = torch.cat([said, chosen.masked_fill(chosen == SLOT, -1)], 2).masked_fill(chosen == SEPARATOR, -1)
        return chosen[..., 0]

    @property
    def is_done(self) -> bool:
        return self.words.shape[2] % _STEPS_BETWEEN_LOOKS == 0 and bool((self.words == END).any(2).all())

    def written(self) -> list[list[list[int]]]:
        return [[ids[: [*ids, END].index(END)] for ids in table] for table in self.words.tolist()]
