"""A model's card: what it was made from, and how it did."""

import subprocess
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from torch import nn

from engine.evaluation.cards import read_card
from engine.tables.table import fingerprint
from train.loop.training_set import TrainingSet
from train.runs.run import Run

_ROOT = Path(__file__).parents[2]


def card_of(run: Run, training_set: TrainingSet, network: nn.Module, steps: int, device: str) -> dict[str, Any]:
    """`steps` are those behind the weights that were kept."""
    progress, base = run.progress, run.path("base")
    inherited = read_card(str(base)).gold_tables if base else frozenset()
    own = map(fingerprint, training_set.corrections.tables.values())
    return {
        "recipe": asdict(run.recipe),
        "steps": steps,
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "examples": training_set.counts(),
        "labels_sha256": training_set.corpus.digest,
        "snapshot_sha256": training_set.corrections.digest or None,
        "code": code_version(),
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
        "device": device,
        "figures": _figures(progress, steps),
        "gold_tables": None if inherited is None else sorted({*inherited, *own}),
    }


def _figures(progress: dict[str, Any], step: int) -> dict[str, Any] | None:
    checks = {check["step"]: check for check in progress.get("checks", [])}
    if step not in checks:
        return None
    context = {name: progress[name] for name in ("checked_on", "kept_best", "counted", "variety") if name in progress}
    return {**context, "right_before": checks[0]["right"], **checks[step]}


def code_version() -> dict[str, str | None]:
    """The commit is known in a checkout, and ends in "-dirty" if its files were changed."""
    found: dict[str, str | None] = {"version": None, "commit": None}
    with suppress(PackageNotFoundError):
        found["version"] = version("sortie-studio")
    if (_ROOT / ".git").exists():
        with suppress(OSError, subprocess.SubprocessError):
            command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
            found["commit"] = subprocess.check_output(command, cwd=_ROOT, text=True, stderr=subprocess.DEVNULL).strip()
    return found
