"""Training whichever system a run's recipe names, and saying what to lower when memory runs out."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from engine.errors import SortieError
from engine.evaluation.cards import read_card
from train.generators.course import train_generator
from train.loop.team import Team
from train.loop.training_set import load_training_set
from train.recipes import Recipe
from train.runs.run import Listener, Run
from train.sortie.course import train_sortie

_SMALL = ("compact", "field-infusing")
_SIGNS = ("can't allocate memory", "not enough memory", "out of memory", "ALLOC_FAILED")


def train(run: Run, report: Listener) -> None:
    """Goes on from the last checkpoint, if there is one. A run that is asked to stop leaves one, and no model."""
    team = Team(run.recipe.precision)
    with explaining_memory(run.recipe, run.path("base")):
        with team.leader_first():
            training_set = load_training_set(run, lambda done, total: report("Labelling", done, total))
        (train_generator if run.recipe.writes_free_text else train_sortie)(run, training_set, team, report)
    team.disband_at_exit()


@contextmanager
def explaining_memory(recipe: Recipe, base: Path | None = None) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, (MemoryError, torch.OutOfMemoryError)) and not any(s in str(error) for s in _SIGNS):
            raise
        raise SortieError("limit", f"Out of memory. {_advice(recipe, base)}") from error


def _advice(recipe: Recipe, base: Path | None) -> str:
    held = recipe.examples_at_once
    is_new = not recipe.base and "name" in recipe.backbone
    is_pretrained = is_new or (base is not None and read_card(str(base)).settings.get("backbone") not in _SMALL)
    remedies = {
        f"lower `micro_batch_size` from {held} to {held // 2}, which leaves the batch as it is": held > 1,
        "set `gradient_checkpointing`": is_pretrained and not recipe.gradient_checkpointing,
        "lower the backbone's `context`": is_new,
        "give the backbone `lora = 8`": is_new and not recipe.backbone.get("lora"),
        f"lower `beta` from {recipe.beta}": recipe.beta > 1 and not recipe.writes_free_text,
        "choose a smaller model or less data": True,
    }
    return f"In a new run, {'; or '.join(remedy for remedy, applies in remedies.items() if applies)}."
