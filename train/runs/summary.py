"""What the Train page and the commands say about a run."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.display import counted
from engine.errors import SortieError
from train.runs.records import LABELLED
from train.runs.run import Run, State

_STEPPING = ("Training", "Validating")
# In nats.
_COLLAPSED = 0.5


@dataclass(frozen=True)
class RunSummary:
    """A run at one moment. Any folder has one, however damaged."""

    run: Run
    state: State
    progress: Mapping[str, Any]
    cause: str | None
    runs_ahead: int
    is_stopping: bool

    @classmethod
    def of(cls, run: Run) -> RunSummary:
        state = run.state
        return cls(
            run,
            state,
            run.progress,
            run.cause if state == "failed" else None,
            run.runs_ahead if state == "queued" else 0,
            state in ("queued", "running") and run.is_asked_to_stop,
        )

    @property
    def is_live(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def seconds_left(self) -> float | None:
        progress = self.progress
        if self.state != "running" or progress["stage"] not in _STEPPING or "seconds_a_step" not in progress:
            return None
        seconds: float = (progress["total"] - progress["done"]) * progress["seconds_a_step"]
        return seconds if math.isfinite(seconds) else None

    @property
    def standing(self) -> str:
        """One line on where it is."""
        progress = self.progress
        if self.is_stopping:
            return "Stopping after this step, with a checkpoint" if progress["stage"] in _STEPPING else "Stopping…"
        if self.state == "queued":
            return f"Waiting for {counted(self.runs_ahead, 'run')} ahead of it"
        if self.state == "running":
            count = f": {progress['done']:,} of {progress['total']:,}" if progress["total"] > 1 else "…"
            left = "" if self.seconds_left is None else f", {_duration(self.seconds_left)} left"
            return f"{progress['stage']}{count}{left}"
        if self.state == "finished":
            return f"Finished after {counted(progress['step'], 'step')}" if "step" in progress else "Finished"
        if "step" in progress and "steps" in progress:
            return f"{self.state.capitalize()} at step {progress['step']:,} of {progress['steps']:,}"
        if self.state == "stopped" and progress["stage"] == LABELLED:
            return "Labelled, and ready to train here or on another machine"
        return (
            "Stopped before training began"
            if self.state == "stopped" and not progress["losses"]
            else self.state.capitalize()
        )

    @property
    def inputs(self) -> str:
        """What it starts from, and what it runs on."""
        try:
            recipe = self.run.recipe
        except SortieError:
            return ""
        new = recipe.backbone.get("name") or f"a new {recipe.backbone.get('kind')} model"
        parts = [f"From {recipe.base or new}", ", ".join(map(str, recipe.datasets)), f"seed {recipe.seed}"]
        pace = self.progress.get("examples_a_second")
        return " · ".join(
            filter(None, [*parts, self.progress.get("device"), pace and f"{pace:,.0f} examples a second"])
        )

    @property
    def findings(self) -> list[str]:
        progress, lines = self.progress, []
        if not self.is_live and (compared := progress.get("corrections")):
            before, after = _agreement(compared)
            lines.append(
                f"The model writes {after} of {len(compared)} corrections as saved. Before this run it wrote {before}."
            )
        if unseen := progress.get("validation"):
            before, after = _agreement(unseen)
            lines.append(
                f"On validation tables, kept out of this run, it writes {after} of {len(unseen)}. Before, {before}."
            )
        if checks := progress.get("checks"):
            shown = next((check for check in checks if check["step"] == progress.get("kept_step")), checks[-1])
            line = f"Validation on {progress.get('checked_on', 'gold')}: {shown['right']} of {shown['slots']} "
            line += progress.get("counted", "entities")
            if shown["step"]:
                lines.append(f"{line} right at step {shown['step']:,}. Before training, {checks[0]['right']}.")
            else:
                lines.append(f"{line} right before training.")
        if variety := progress.get("variety"):
            divergence = [point["KL"] for point in progress["losses"] if "KL" in point][-1:]
            line = f"Of {variety['of']} samples from the prior, {variety['distinct']:.1f} differ."
            lines.append(" ".join([line, *(f"The KL is {nats:.1f} nats a sentence." for nats in divergence)]))
            if divergence and divergence[0] < _COLLAPSED:
                lines.append("The posterior has collapsed, so the latent says little. Raise `free_nats`.")
        if (ranked := progress.get("selector_checks")) and ranked[-1]["slots"]:
            share = ranked[-1]["right"] / ranked[-1]["slots"]
            lines.append(f"On validation, the selector puts {share:.0%} of pairs of candidates in the right order.")
        if progress.get("stopped_early"):
            lines.append("It stopped early, since validation had stopped improving.")
        if "kept_step" in progress and progress["kept_step"] < progress.get("step", 0):
            lines.append(f"It kept the weights of step {progress['kept_step']:,}, which did best on validation.")
        if (selector := progress.get("selector")) and selector["rejected"]:
            checked = selector["checked"]
            part = "" if checked == selector["rejected"] else f"the {checked} that were checked of "
            lines.append(
                f"Of {part}{counted(selector['rejected'], 'rejected sentence')}, the model offers "
                f"{selector['offered_after']}. Before this run it offered {selector['offered_before']}."
            )
        if dropped := progress.get("dropped"):
            lines.append(f"Examples left out, since they are on test tables of the data sets: {dropped}.")
        return lines

    def to_json(self) -> dict[str, Any]:
        return {
            **{key: value for key, value in self.progress.items() if key not in ("process", "error")},
            "run": self.run.name,
            "folder": str(self.run.folder),
            "state": self.state,
            "cause": self.cause,
            "runs_ahead": self.runs_ahead,
            "seconds_left": self.seconds_left,
            "model": str(self.run.model) if self.state == "finished" else None,
            **{part: self.progress.get(part, []) for part in ("corrections", "validation")},
        }


def summaries() -> list[RunSummary]:
    """Those that are running, then the queue in order, then the rest, beginning with the last to end."""
    return sorted(map(RunSummary.of, Run.all()), key=lambda found: (not found.is_live, found.runs_ahead))


def _agreement(compared: Sequence[Mapping[str, Any]]) -> tuple[int, int]:
    """How many examples the model wrote as saved, before the run and after it."""
    return sum(entry["before"]["agrees"] for entry in compared), sum(entry["after"]["agrees"] for entry in compared)


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 2:
        return f"about {counted(max(5, 5 * round(seconds / 5)), 'second')}"
    return f"about {minutes} minutes" if minutes < 90 else f"about {minutes // 60} h {minutes % 60} min"
