"""SORTIE's entity scheduler (3.3, B.2): which slot to resolve next."""

import torch
from torch import Tensor, nn

from engine.models.common.tensors import BLOCKED


class Scheduler(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.zeros(width))
        self.mlp = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, width))
        self.gru = nn.GRU(width, width, batch_first=True)
        self.query = nn.Linear(width, width)

    def states(self, resolved_slots: Tensor, entities: Tensor) -> Tensor:
        """Eq. 4. [batch, n, width] twice gives [batch, n + 1, width]: before any entity, and after each."""
        start = self.start.expand(len(entities), 1, -1)
        states: Tensor = self.gru(torch.cat([start, self.mlp(torch.cat([resolved_slots, entities], -1))], 1))[0]
        return states

    def log_probabilities(self, states: Tensor, slots: Tensor, still_open: Tensor) -> Tensor:
        """Eq. 1, over the open slots only. [batch, steps, slots]."""
        similarity: Tensor = self.query(states) @ slots.transpose(1, 2) * slots.shape[-1] ** -0.5
        return similarity.masked_fill(~still_open, BLOCKED).log_softmax(-1)
