"""What a run has measured, and all else that it needs to go on, in one safetensors file that is replaced whole."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from engine.errors import SortieError, check_format
from engine.files import replacing
from train.loop.stepping import Stepper

_POINTS_ON_A_CURVE = 100
# With fewer, the best check would be luck.
FEWEST_SLOTS_TO_STOP_ON = 30

CHECKPOINT_FORMAT = "1"
Weights = dict[str, Tensor]


@dataclass
class History:
    step: int = 0
    losses: list[dict[str, float]] = field(default_factory=list)
    # The losses of the steps since the curve's last point.
    recent: list[list[float]] = field(default_factory=list)
    # {step, loss, right, slots} on validation. The first is from before training.
    checks: list[dict[str, Any]] = field(default_factory=list)

    def add(self, losses: list[float] | None, steps: int, names: Sequence[str]) -> bool:
        """Counts a step. Returns whether the curve has a new point."""
        self.step += 1
        self.recent += [losses] if losses else []
        if not self.recent or (self.step % math.ceil(steps / _POINTS_ON_A_CURVE) and self.step != steps):
            return False
        means = map(fmean, zip(*self.recent, strict=True))
        self.losses.append({"step": self.step, **dict(zip(names, means, strict=True))})
        self.recent = []
        return True

    @property
    def best(self) -> dict[str, Any] | None:
        """The check with the most entities right, and then the lowest loss. None if there are too few to tell."""
        telling = [check for check in self.checks if check["step"] and check["slots"] >= FEWEST_SLOTS_TO_STOP_ON]
        return max(telling, key=lambda check: (check["right"], -check["loss"]), default=None)

    def has_stalled(self, patience: int) -> bool:
        best = self.best
        return bool(patience and best and sum(check["step"] > best["step"] for check in self.checks) >= patience)


def copy_weights(trainer: Stepper) -> Weights:
    """Only those that are trained. A frozen backbone is loaded again from where it came."""
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in trainer.parameters.items()}


@torch.no_grad()
def set_weights(trainer: Stepper, weights: Weights) -> None:
    for name, parameter in trainer.parameters.items():
        parameter.copy_(weights[name].view(parameter.shape))


def save_checkpoint(path: Path, trainer: Stepper, history: History, best: Weights) -> None:
    """`best` are the weights that did best on validation, if they are being kept."""
    tensors = {"random": trainer.random.get_state(), **trainer.carried}
    tensors |= _named("network", trainer.parameters) | _named("best", best)
    for index, state in trainer.optimiser.state_dict()["state"].items():
        tensors |= _named(f"optimiser/{index}", state)
    notes = {"format": CHECKPOINT_FORMAT, "history": json.dumps(asdict(history))}
    with replacing(path) as partial:
        try:
            save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, partial, notes)
        except SafetensorError as error:
            raise SortieError(
                "run", f"The checkpoint could not be written, and the last one stands: {error}"
            ) from error


def restore_checkpoint(path: Path, trainer: Stepper) -> tuple[History, Weights]:
    try:
        with safe_open(path, "pt") as file:
            notes = file.metadata() or {}
            check_format(notes["format"], CHECKPOINT_FORMAT, path, "run")
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        set_weights(trainer, _under("network", tensors))
        states: dict[int, Weights] = {}
        for key, tensor in _under("optimiser", tensors).items():
            index, name = key.split("/")
            states.setdefault(int(index), {})[name] = tensor
        trainer.optimiser.load_state_dict({**trainer.optimiser.state_dict(), "state": states})
        for name, tensor in trainer.carried.items():
            tensor.copy_(tensors[name].view(tensor.shape))
        trainer.random.set_state(tensors["random"])
        return History(**json.loads(notes["history"])), _under("best", tensors)
    except torch.OutOfMemoryError:
        raise
    except (SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise SortieError(
            "run", f"The checkpoint cannot be used ({error}). Delete {path} to start this run again."
        ) from error


def _named(prefix: str, tensors: Mapping[str, Tensor]) -> Weights:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def _under(prefix: str, tensors: Weights) -> Weights:
    return {name.removeprefix(f"{prefix}/"): t for name, t in tensors.items() if name.startswith(f"{prefix}/")}
