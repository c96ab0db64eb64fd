"""Small tensor helpers."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

# Finite, so that a row with nothing allowed gives no NaN; small enough for half precision.
BLOCKED = -1e4


def padded(rows: Sequence[Sequence[int]], device: torch.device, fill: int = 0) -> Tensor:
    array = np.full((len(rows), max(1, max(map(len, rows), default=0))), fill, np.int64)
    for at, row in enumerate(rows):
        array[at, : len(row)] = row
    return torch.from_numpy(array).to(device)


def length_mask(lengths: Sequence[int], device: torch.device) -> Tensor:
    return torch.arange(max(1, *lengths), device=device) < torch.tensor(lengths, device=device)[:, None]


def take(states: Tensor, places: Tensor) -> Tensor:
    """`states` [batch, n, width] at `places` [batch, k]."""
    return states.gather(1, places[..., None].expand(-1, -1, states.shape[-1]))


def attend(queries: Tensor, memory: Tensor, mask: Tensor | None) -> Tensor:
    """Scaled dot-product attention. `mask` broadcasts to [batch, queries, memory]."""
    scores: Tensor = queries @ memory.transpose(1, 2) * memory.shape[-1] ** -0.5
    return (scores if mask is None else scores.masked_fill(~mask, BLOCKED)).softmax(-1) @ memory


def gru_step(gru: nn.GRU, inputs: Tensor, hidden: Tensor) -> Tensor:
    """One step of a GRU of one layer, without the cost of setting up a sequence. Both are [batch, width]."""
    return torch.gru_cell(inputs, hidden, *gru.all_weights[0])


def spread(rows: Tensor, mask: Tensor) -> Tensor:
    """`rows` laid out where `mask` is true, with zeros elsewhere."""
    return rows.new_zeros(*mask.shape, rows.shape[-1]).index_put((mask,), rows)


def full_precision(device: torch.device) -> torch.autocast:
    """For recurrent layers, which cuDNN may run in unscaled fp16 when autocast asks for bf16."""
    return torch.autocast(device.type, enabled=False)


def on_gpu_if_free(module: nn.Module) -> None:
    """A GPU that a run has filled is left to the run."""
    if torch.cuda.is_available():
        try:
            module.cuda()
        except RuntimeError:
            module.cpu()
