"""LoRA (Hu et al., 2021), with α twice the rank."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from engine.models.pretrained.integers import IntegerMatrix

_SCALE = 2


class Adapted(nn.Module):
    """Its weights have peft's names. It adds to the output in place, where peft's layer makes three more passes."""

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
