"""Under GPT-2 a token sees only those before it, but "[ENT] has the most wins" says what its slot is afterwards."""

import torch
from torch import Tensor, nn

from engine.models.common.tensors import take


class Hindsight(nn.Module):
    """One bidirectional layer over the template's tokens."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.queries_keys_values = nn.Linear(width, 3 * width)
        self.mix = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, states: Tensor, mask: Tensor, places: Tensor, present: Tensor) -> Tensor:
        """`places` are the templates' tokens, where `present`."""
        states = _standardised(states, mask)
        words = take(states, places)
        parts = self.queries_keys_values(words).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        seen = nn.functional.scaled_dot_product_attention(parts[0], parts[1], parts[2], present[:, None, None])
        change = self.mix(torch.cat([words, seen.transpose(1, 2).flatten(2)], -1)) * present[..., None]
        return states.scatter_add(1, places[..., None].expand_as(change), change.to(states.dtype))


def _standardised(states: Tensor, mask: Tensor) -> Tensor:
    """Each dimension over each text's tokens. A few of GPT-2's are so large that all its states look alike."""
    shares = (mask / mask.sum(1, keepdim=True))[..., None]
    centred = states - (states * shares).sum(1, keepdim=True)
    return centred * ((centred.square() * shares).sum(1, keepdim=True) + 1e-5).rsqrt()
