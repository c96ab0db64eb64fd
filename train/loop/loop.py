"""The training loop, for any system."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from engine.display import counted
from engine.errors import SortieError
from train.loop.checkpoint import History, Weights, copy_weights, restore_checkpoint, save_checkpoint, set_weights
from train.loop.stepping import Stepper
from train.runs.records import CHECKPOINT_FILE, SELECTOR_CHECKPOINT_FILE
from train.runs.run import Listener, Run

log = logging.getLogger("train")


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
                log.info("Step %d: %s", history.step, shown)
            if self.check and (history.step % recipe.validate_every == 0 or history.step == self.steps):
                self._validate(self.check)
                if team.follows(history.has_stalled(recipe.patience)):
                    log.info("Stopping early: no gain in %s.", counted(recipe.patience, "check"))
                    break
            must_stop = team.follows(self.run.is_asked_to_stop)
            if must_stop or history.step % recipe.checkpoint_every == 0:
                self.save()
            self.report("Training the selector" if self.is_selector else "Training", history.step, self.steps)
            if must_stop:
                log.info("Stopped at step %d, with a checkpoint.", history.step)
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
            log.info("Keeping the weights of step %d, which did best on validation.", kept)
        self._record(step=last, kept_step=kept, kept_best=bool(self.best), stopped_early=last < self.steps)
        return kept

    def _start(self) -> None:
        if self.checkpoint.exists():
            self.history, self.best = restore_checkpoint(self.checkpoint, self.trainer)
            log.info("Going on from step %d.", self.history.step)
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
            log.info(message, found["step"], found["right"], found["slots"], self.things, found["loss"])

    def _record(self, **figures: Any) -> None:
        self.run.report(**{"selector_" * self.is_selector + name: figure for name, figure in figures.items()})
