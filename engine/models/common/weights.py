"""A network's weights in one safetensors file, with no second copy of them in memory."""

from collections import defaultdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

WEIGHTS_FILE = "model.safetensors"
# Column features and styles are only ever added at the end. An older model ignores the new ones.
_GROWING = ("backbone.encoder.features.weight", "backbone.writer.style.weight")


def save_weights(network: nn.Module, path: Path, half: bool) -> None:
    """A tensor with several names, as tied embeddings have, is stored under the first."""
    weights = {}
    for tensor, names in _tensors(network):
        dtype = torch.half if half and tensor.is_floating_point() else tensor.dtype
        weights[names[0]] = tensor.detach().to("cpu", dtype).contiguous()
    save_file(weights, path)


@torch.no_grad()
def load_weights(network: nn.Module, path: Path) -> None:
    """Raises ValueError unless the file has just the network's tensors."""
    with safe_open(path, "pt") as file:
        stored = set(file.keys())
        if unknown := stored - network.state_dict().keys():
            raise ValueError(f"{min(unknown)} is not one of its weights")
        for tensor, names in _tensors(network):
            present = [name for name in names if name in stored]
            if not present:
                raise ValueError(f"{names[0]} is missing")
            tensor.copy_(_fitted(present[0], file.get_tensor(present[0]), tensor))
            # transformers ties a new T5's output to its embeddings, even if it was trained with one of its own.
            for name in present[1:]:
                if not torch.equal(own := _fitted(name, file.get_tensor(name), tensor), tensor):
                    module, _, attribute = name.rpartition(".")
                    setattr(network.get_submodule(module), attribute, nn.Parameter(own.clone()))


def _tensors(network: nn.Module) -> list[tuple[Tensor, list[str]]]:
    names = defaultdict(list)
    for name, tensor in network.state_dict(keep_vars=True).items():
        names[tensor].append(name)
    return list(names.items())


def _fitted(name: str, stored: Tensor, wanted: Tensor) -> Tensor:
    if name in _GROWING:
        rows, columns = (max(0, new - old) for new, old in zip(wanted.shape, stored.shape, strict=True))
        stored = nn.functional.pad(stored, (0, columns, 0, rows))
    if stored.shape != wanted.shape:
        raise ValueError(f"{name} has the shape {list(stored.shape)}, and not {list(wanted.shape)}")
    return stored.to(wanted.dtype)
