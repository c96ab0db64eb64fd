"""DCVED's posterior network (Eq. 11), and the decoder that spells entities from a latent (Eqs. 9 and 10)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.models.common.tensors import full_precision, padded
from engine.models.generators.blocks.layers import encoder, mean_of

_POSITIONS = 128
_SPELLING_WIDTH = 128


class Gaussian(NamedTuple):
    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (self.log_variance / 2).exp()

    def divergence(self) -> Tensor:
        """KL from the prior N(0, I), in nats."""
        return (self.mean**2 + self.log_variance.exp() - 1 - self.log_variance).sum(-1) / 2


class Posterior(nn.Module):
    """q(z_c | y). A CVAE's is q(z | x, y), so it `sees_table`."""

    def __init__(self, width: int, latent: int, sees_table: bool) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(_POSITIONS, width) * 0.3)
        self.encoder = encoder(width, 2, 0.1)
        self.moments = nn.Linear(width * (1 + sees_table), 2 * latent)

    def forward(self, embedded: Tensor, present: Tensor, table: Tensor | None) -> Gaussian:
        states = self.encoder(embedded + self.positions[: embedded.shape[1]], src_key_padding_mask=~present)
        pooled = mean_of(states, present)
        mean, log_variance = self.moments(pooled if table is None else torch.cat([pooled, table], -1)).chunk(2, -1)
        return Gaussian(mean.float(), log_variance.float().clamp(-8, 4))


class Entities(NamedTuple):
    tokens: Tensor  # [entities, tokens], and -1 after the end
    owners: Tensor  # [entities]: the place of each one's latent

    @classmethod
    def of(cls, lists: Sequence[Sequence[list[int]]]) -> "Entities":
        """A batch with none gets one of no tokens."""
        owners = np.repeat(np.arange(len(lists)), [len(own) for own in lists]).tolist() or [0]
        return cls(padded([ids for own in lists for ids in own] or [[]], fill=-1), torch.tensor(owners))


class Speller(nn.Module):
    def __init__(self, latent: int, width: int) -> None:
        super().__init__()
        self.begin = nn.Linear(latent, _SPELLING_WIDTH)
        self.words = nn.Linear(width, _SPELLING_WIDTH)
        self.gru = nn.GRU(_SPELLING_WIDTH, _SPELLING_WIDTH, batch_first=True)
        self.out = nn.Linear(_SPELLING_WIDTH, width)

    def forward(self, latents: Tensor, entities: Entities, embeddings: Tensor) -> Tensor:
        """[entities]: negative log-likelihoods. Tokens are scored against the base's own `embeddings`."""
        tokens, given = entities.tokens.clamp(min=0), self.begin(latents).index_select(0, entities.owners)[:, None]
        before = nn.functional.layer_norm(nn.functional.embedding(tokens[:, :-1], embeddings), embeddings.shape[1:])
        inputs = nn.functional.pad(self.words(before), (0, 0, 1, 0)) + given
        with full_precision(inputs.device):
            states = self.gru(inputs.float())[0]
        logits = nn.functional.linear(self.out(states + given), embeddings).float()
        losses = nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten(), reduction="none")
        return (losses.view_as(tokens) * (entities.tokens >= 0)).sum(1)
