"""What stands in for a model's linear layers to save work: LoRA's adapters, and weights in 8-bit integers."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_LARGEST = 127

_SCALE = 2


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row has its own step, since one token's states may be a hundred times another's."""
    steps = rows.abs().amax(1, keepdim=True).clamp_(min=1e-30).div_(_LARGEST)
    return (rows * steps.reciprocal()).round_().to(torch.int8), steps


def _product(rows: Tensor, matrix: Tensor) -> Tensor:
    whole, steps = _rounded(rows)
    return torch._int_mm(whole, matrix).float().mul_(steps)


class IntegerMatrix:
    """Stands for a weight of [outputs, inputs]. Gradients pass through it, as if nothing were rounded.

    A CPU with VNNI takes its products about twice as fast as in fp32.
    """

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


class Adapted(nn.Module):
    """LoRA (Hu et al., 2021), with α twice the rank.

    Its weights have peft's names. It adds to the output in place, where peft's layer makes three more passes.
    """

    def __init__(self, layer: nn.Linear | Conv1D, rank: int) -> None:
        super().__init__()
        self.base_layer = layer
        outputs, inputs = self._matrix.shape
        self.lora_A = nn.ModuleDict({"default": nn.Linear(inputs, rank, bias=False, device=layer.weight.device)})
        self.lora_B = nn.ModuleDict({"default": nn.Linear(rank, outputs, bias=False, device=layer.weight.device)})
        nn.init.zeros_(self._factors[1])
        self._integers: IntegerMatrix | None = None

    def train_in_integers(self) -> None:
        """Validation and the saved model still use the exact weights."""
        self._integers = IntegerMatrix(self._matrix)

    @property
    def weight(self) -> Tensor:
        """T5 asks for its type."""
        return self.base_layer.weight

    @property
    def _matrix(self) -> Tensor:
        """GPT-2 stores it transposed."""
        return self.weight.T if isinstance(self.base_layer, Conv1D) else self.weight

    @property
    def _factors(self) -> tuple[Tensor, Tensor]:
        return self.lora_A.get_parameter("default.weight"), self.lora_B.get_parameter("default.weight")

    def forward(self, states: Tensor) -> Tensor:
        rows, (down, up) = states.flatten(0, -2), self._factors
        if self._integers and self.training:
            found = self._integers.linear(rows, self.base_layer.bias)
        else:
            found = nn.functional.linear(rows, self._matrix, self.base_layer.bias)
        found.addmm_(nn.functional.linear(rows, down), up.T.to(found.dtype), alpha=_SCALE)
        return torch.unflatten(found, 0, states.shape[:-1])

    @torch.no_grad()
    def merged(self) -> nn.Module:
        down, up = self._factors
        self._matrix.add_(up @ down, alpha=_SCALE)
        return self.base_layer


def attach_adapters(model: Any, rank: int) -> None:
    """Freezes the model, and adapts each linear layer but the output's, in place."""
    model.requires_grad_(False)
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear | Conv1D) and layer is not model.get_output_embeddings():
            model.set_submodule(name, Adapted(layer, rank))


def merge_adapters(model: Any) -> None:
    """In 32 bits, since 16 would round most of a change away."""
    model.float()
    for name, layer in list(model.named_modules()):
        if isinstance(layer, Adapted):
            model.set_submodule(name, layer.merged())
    model.requires_grad_(True)
