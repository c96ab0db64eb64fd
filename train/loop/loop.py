"""The training loop, for any system, and its checkpoint: one safetensors file that is replaced whole."""

import json
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from engine.display import counted
from engine.errors import SortieError, check_format
from engine.files import replacing
from train.loop.stepping import Stepper
from train.runs.records import CHECKPOINT_FILE, SELECTOR_CHECKPOINT_FILE, logger
from train.runs.run import Listener, Run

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


@dataclass
class Loop:
    run: Run
    trainer: Stepper
    steps: int
    report: Listener
    # Gives {step, loss, right, slots} on validation, where `slots` counts `things`.
    check: Callable[[int], dict[str, Any]] | None
    things: str
    # A selector is trained after its generator, and keeps its curves and its checkpoint beside the generator's.
    is_selector: bool = False
    history: History = field(default_factory=History)
    best: Weights = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.recipe, self.team = self.trainer.recipe, self.trainer.team
        self.checkpoint = self.run.folder / (SELECTOR_CHECKPOINT_FILE if self.is_selector else CHECKPOINT_FILE)

    def take(self, batches: Iterable[list[int]]) -> bool:
        """Goes on from the last checkpoint, if there is one. Returns False if it was asked to stop, and leaves one."""
        self._start()
        recipe, history, team = self.recipe, self.history, self.team
        seen, seconds = 0, 0.0
        has_ended = team.follows(history.has_stalled(recipe.patience))
        started = time.monotonic()
        for batch in self.trainer.loaded(islice(batches, history.step, 0 if has_ended else self.steps)):
            losses = self.trainer.step(batch, history.step + 1, self.steps)
            seen, seconds = seen + len(batch.indices), seconds + time.monotonic() - started
            if history.add(losses, self.steps, self.trainer.loss_names):
                self._record(losses=history.losses, examples_a_second=round(seen / max(seconds, 1e-3), 1))
                shown = ", ".join(f"{name} {history.losses[-1][name]:.3f}" for name in self.trainer.loss_names)
                logger.info("Step %d: %s", history.step, shown)
            if self.check and (history.step % recipe.validate_every == 0 or history.step == self.steps):
                self._validate(self.check)
                if team.follows(history.has_stalled(recipe.patience)):
                    logger.info("Stopping early: no gain in %s.", counted(recipe.patience, "check"))
                    break
            must_stop = team.follows(self.run.is_asked_to_stop)
            if must_stop or history.step % recipe.checkpoint_every == 0:
                self.save()
            self.report("Training the selector" if self.is_selector else "Training", history.step, self.steps)
            if must_stop:
                logger.info("Stopped at step %d, with a checkpoint.", history.step)
                return False
            started = time.monotonic()
        if self.steps and not history.losses and not history.recent:
            raise SortieError("data", "This model can write none of the examples' programmes, so it learnt nothing.")
        return True

    def save(self) -> None:
        if self.team.leads:
            save_checkpoint(self.checkpoint, self.trainer, self.history, self.best)

    def keep_best(self) -> int:
        """Returns the step of the weights that the network is left with."""
        kept = last = self.history.step
        if self.best and self.history.best:
            kept = self.history.best["step"]
            set_weights(self.trainer, self.best)
            logger.info("Keeping the weights of step %d, which did best on validation.", kept)
        self._record(step=last, kept_step=kept, kept_best=bool(self.best), stopped_early=last < self.steps)
        return kept

    def _start(self) -> None:
        if self.checkpoint.exists():
            self.history, self.best = restore_checkpoint(self.checkpoint, self.trainer)
            logger.info("Going on from step %d.", self.history.step)
        if not self.team.agrees(self.history.step):
            raise SortieError("run", "The processes see different checkpoints. Put the run in a folder that all share.")
        self.run.report(device=str(self.team))
        self._record(losses=self.history.losses, checks=self.history.checks, counted=self.things)
        if self.check and not self.history.step:
            self._validate(self.check)

    def _validate(self, check: Callable[[int], dict[str, Any]]) -> None:
        if self.team.leads:
            self.report("Validating", self.history.step, self.steps)
            self.history.checks.append(found := check(self.history.step))
            if self.recipe.patience and self.history.best is found:
                self.best = copy_weights(self.trainer)
            self._record(checks=self.history.checks)
            message = "Validation at step %d: %d of %d %s right, loss %.3f"
            logger.info(message, found["step"], found["right"], found["slots"], self.things, found["loss"])

    def _record(self, **figures: Any) -> None:
        self.run.report(**{"selector_" * self.is_selector + name: figure for name, figure in figures.items()})
