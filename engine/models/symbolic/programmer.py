"""SORTIE's programmer (3.3, B.3): writes one slot's programme by pointing at operators, operands and entities."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from engine.models.common.tensors import BLOCKED, attend, gru_step, take


class Context(NamedTuple):
    """What each programme in a batch is written from."""

    initial: Tensor  # [programmes, width]: the slot, and the scheduler's state
    states: Tensor  # [programmes, tokens, width]
    mask: Tensor  # [programmes, tokens]
    pointers: Tensor  # [programmes, operands + slots, width]: Eq. 8, then Eq. 7

    def rows(self, index: Tensor) -> "Context":
        return Context(*(tensor.index_select(0, index) for tensor in self))


class Progress(NamedTuple):
    """Programmes that are being written a symbol at a time."""

    context: Context
    inputs: Tensor  # [programmes, symbols so far + 1, width]
    hidden: Tensor  # [programmes, width]

    def rows(self, index: Tensor) -> "Progress":
        return Progress(
            self.context.rows(index), self.inputs.index_select(0, index), self.hidden.index_select(0, index)
        )


class Programmer(nn.Module):
    def __init__(self, width: int, symbols: int) -> None:
        super().__init__()
        self.reserved = nn.Parameter(torch.randn(symbols, width) * 0.5)
        self.operand = nn.Linear(width, width)
        self.entity = nn.Linear(2 * width, width)
        self.begin = nn.Linear(2 * width, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.queries = nn.Linear(width, 2 * width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.LayerNorm(width), nn.Linear(width, width))

    def forward(self, context: Context, written: Tensor, allowed: Tensor) -> Tensor:
        """Log-probabilities [programmes, t + 1, symbols] of the symbol after each prefix of `written` [programmes, t].

        Symbols are numbered: reserved, then operands, then slots.
        """
        inputs = torch.cat([context.initial[:, None], self._embed(context, written)], 1)
        hidden = self.gru(inputs, context.initial.tanh()[None])[0]  # Eq. 6
        earlier = torch.ones(inputs.shape[1], inputs.shape[1], dtype=torch.bool, device=inputs.device).tril()
        return self._scores(context, inputs, hidden, earlier, allowed)

    def start(self, context: Context) -> Progress:
        return Progress(context, context.initial[:, None], gru_step(self.gru, context.initial, context.initial.tanh()))

    def advance(self, progress: Progress, symbols: Tensor) -> Progress:
        """After one more symbol for each programme."""
        context, inputs, hidden = progress
        latest = self._embed(context, symbols[:, None])
        return Progress(context, torch.cat([inputs, latest], 1), gru_step(self.gru, latest[:, 0], hidden))

    def following(self, progress: Progress, allowed: Tensor) -> Tensor:
        """What `forward` gives for the last prefix alone: [programmes, symbols]."""
        return self._scores(progress.context, progress.inputs, progress.hidden[:, None], None, allowed)[:, 0]

    def _embed(self, context: Context, written: Tensor) -> Tensor:
        count = len(self.reserved)
        pointed = take(context.pointers, (written - count).clamp(min=0))
        reserved = nn.functional.embedding(written.clamp(max=count - 1), self.reserved)
        return torch.where((written < count)[..., None], reserved, pointed)

    def _scores(
        self, context: Context, inputs: Tensor, hidden: Tensor, earlier: Tensor | None, allowed: Tensor
    ) -> Tensor:
        own_query, text_query = self.queries(hidden).chunk(2, -1)
        from_programme = attend(own_query, inputs, earlier)  # Eq. 10
        from_text = attend(text_query, context.states, context.mask[:, None])  # Eq. 11
        mixed = self.mix(torch.cat([from_programme, from_text, hidden], -1))  # Eq. 9
        scores = torch.cat([mixed @ self.reserved.T, mixed @ context.pointers.transpose(1, 2)], -1)
        return scores.div(mixed.shape[-1] ** 0.5).masked_fill(~allowed, BLOCKED).log_softmax(-1)

    def add_symbols(self, count: int) -> None:
        extra = torch.randn(count, self.reserved.shape[1], device=self.reserved.device) * 0.1
        self.reserved = nn.Parameter(torch.cat([self.reserved.detach(), extra]))
