"""All that a run needs in order to go on: weights, optimiser, random state and suite weights, in one file."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from engine.files import write_atomically
from train.objective import SuiteWeights


def save_checkpoint(
    path: Path, step: int, network: nn.Module, optimiser: torch.optim.Optimizer, suites: SuiteWeights
) -> None:
    tensors = {"step": torch.tensor(step), "random": torch.get_rng_state(), "suites": suites.weights}
    tensors |= {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
    write_atomically(path, save({name: tensor.detach().cpu().clone() for name, tensor in tensors.items()}))


def restore_checkpoint(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, suites: SuiteWeights) -> int:
    """Returns the number of steps done."""
    tensors = load_file(path)
    network.load_state_dict(_under("network/", tensors))
    states: dict[int, dict[str, Tensor]] = {}
    for key, tensor in _under("optimiser/", tensors).items():
        index, name = key.split("/")
        states.setdefault(int(index), {})[name] = tensor.clone()
    optimiser.load_state_dict({**optimiser.state_dict(), "state": states})
    suites.weights = tensors["suites"].clone()
    torch.set_rng_state(tensors["random"].clone())
    return int(tensors["step"])


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
