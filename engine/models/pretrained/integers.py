"""Products with frozen weights in 8-bit integers, which a CPU with VNNI takes about twice as fast as in fp32."""

from typing import Any

import torch
from torch import Tensor, nn

_LARGEST = 127


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row has its own step, since one token's states may be a hundred times another's."""
    steps = rows.abs().amax(1, keepdim=True).clamp_(min=1e-30).div_(_LARGEST)
    return (rows * steps.reciprocal()).round_().to(torch.int8), steps


def _product(rows: Tensor, matrix: Tensor) -> Tensor:
    whole, steps = _rounded(rows)
    return torch._int_mm(whole, matrix).float().mul_(steps)


class IntegerMatrix:
    """Stands for a weight of [outputs, inputs]. Gradients pass through it, as if nothing were rounded."""

    def __init__(self, weight: Tensor) -> None:
        whole, steps = _rounded(weight.detach())
        self.whole, self.steps = whole.contiguous(), steps[:, 0]

    def linear(self, rows: Tensor, bias: Tensor | None) -> Tensor:
        found: Tensor = _Linear.apply(rows, self, bias)  # type: ignore[no-untyped-call]
        return found


class IntegerLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.matrix, self.bias = IntegerMatrix(layer.weight), layer.bias

    def forward(self, states: Tensor) -> Tensor:
        return torch.unflatten(self.matrix.linear(states.flatten(0, -2), self.bias), 0, states.shape[:-1])


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, matrix: IntegerMatrix, bias: Tensor | None) -> Tensor:
        ctx.matrix = matrix
        found = _product(rows, matrix.whole.T)
        return found.mul_(matrix.steps) if bias is None else torch.addcmul(bias, found, matrix.steps, out=found)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _product(gradients[0] * ctx.matrix.steps, ctx.matrix.whole), None, None
