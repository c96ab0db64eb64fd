"""Moving a batch to a device in one copy. A batch is tuples of tensors, and whatever else it holds stays behind."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

Batch = TypeVar("Batch")
# In bytes. Fused attention wants its masks aligned.
_ALIGNMENT = 16


@dataclass(frozen=True)
class _Place:
    start: int
    size: int
    dtype: torch.dtype
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Bundle(Generic[Batch]):
    """The tensors share one buffer, so none of them may be changed in place."""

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
