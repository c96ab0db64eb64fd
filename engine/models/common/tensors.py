"""Small tensor helpers, and moving a batch to a device in one copy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

# Finite, so that a row with nothing allowed gives no NaN; small enough for half precision.
BLOCKED = -1e4

Batch = TypeVar("Batch")
# In bytes. Fused attention wants its masks aligned.
_ALIGNMENT = 16


def padded(rows: Sequence[Sequence[int]], device: torch.device | None = None, fill: int = 0) -> Tensor:
    array = np.full((len(rows), max(1, max(map(len, rows), default=0))), fill, np.int64)
    for at, row in enumerate(rows):
        array[at, : len(row)] = row
    return torch.from_numpy(array).to(device)


def length_mask(lengths: Sequence[int], device: torch.device | None = None) -> Tensor:
    return (torch.arange(max(1, *lengths)) < torch.tensor(lengths)[:, None]).to(device)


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
    """`rows` laid out where `mask` is true, with zeros elsewhere. Indexing by the mask would wait for a GPU."""
    places = mask.flatten().cumsum(0) * mask.flatten()
    return torch.unflatten(nn.functional.pad(rows, (0, 0, 1, 0)).index_select(0, places), 0, mask.shape)


def bf16_if(is_wanted: bool, device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16) if is_wanted else nullcontext()


def full_precision(device: torch.device) -> AbstractContextManager[object]:
    """For recurrent layers, which cuDNN may run in unscaled fp16 when autocast asks for bf16."""
    return torch.autocast("cpu" if device.type == "meta" else device.type, enabled=False)


def has_bf16(device: torch.device) -> bool:
    """In its hardware. Without that, bf16 is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def has_vnni() -> bool:
    """Whether the CPU multiplies 8-bit integers in its hardware."""
    return bool(torch.cpu.get_capabilities().get("avx512_vnni"))


def on_gpu_if_free(module: nn.Module) -> None:
    """A GPU that a run has filled is left to the run."""
    if torch.cuda.is_available():
        try:
            module.cuda()
        except RuntimeError:
            module.cpu()


@dataclass(frozen=True)
class _Place:
    start: int
    size: int
    dtype: torch.dtype
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Bundle(Generic[Batch]):
    """A batch is tuples of tensors, and whatever else it holds stays behind.

    The tensors share one buffer, so none of them may be changed in place.
    """

    buffer: Tensor
    plan: Any

    @classmethod
    def of(cls, batch: Batch) -> Bundle[Batch]:
        pieces, filled = [bytes(_ALIGNMENT)], _ALIGNMENT

        def placed(tensor: Tensor) -> _Place:
            nonlocal filled
            content, start = tensor.numpy().tobytes(), filled
            pieces.append(content + bytes(-len(content) % _ALIGNMENT))
            filled += len(pieces[-1])
            return _Place(start, len(content), tensor.dtype, tuple(tensor.shape))

        plan = _mapped(placed, Tensor, batch)
        return cls(torch.frombuffer(bytearray().join(pieces), dtype=torch.uint8), plan)

    def pin_memory(self) -> Bundle[Batch]:
        return replace(self, buffer=self.buffer.pin_memory())

    def opened(self, device: torch.device) -> Batch:
        buffer = self.buffer.to(device, non_blocking=True)
        batch: Batch = _mapped(
            lambda place: buffer.narrow(0, place.start, place.size).view(place.dtype).view(place.shape),
            _Place,
            self.plan,
        )
        return batch


def moved(batch: Batch, device: torch.device) -> Batch:
    return batch if device.type == "cpu" else Bundle.of(batch).opened(device)


def _mapped(change: Callable[[Any], Any], kind: type, tree: Any) -> Any:
    if isinstance(tree, tuple):
        return getattr(tree, "_make", tuple)(_mapped(change, kind, part) for part in tree)
    return change(tree) if isinstance(tree, kind) else tree
