"""The reader's training, which goes on from its folder's checkpoint."""

import sys
import time
from itertools import islice
from pathlib import Path
from random import Random

import torch

from engine.models.reader.folder import Settings, load_network, new_network, save_reader
from train.loop.card import code_version
from train.loop.loop import History, restore_checkpoint, save_checkpoint
from train.loop.stepping import MeanStepper
from train.loop.team import Team
from train.reader import supply
from train.reader.objective import Objective
from train.recipes import Recipe
from train.runs.records import CHECKPOINT_FILE

_SAVED_EVERY, _CHECKED_EVERY, _CHECKED = 100, 1000, 320
# Of the learning rates, for a reader that is trained already.
_FURTHER = 0.7


def recipe_for(settings: Settings, share: float = 1) -> Recipe:
    """With this share of its learning rates."""
    encoder, heads = (2e-4, 8e-4) if settings.encoder else (1.5e-3, 1.5e-3)
    return Recipe(
        batch_size=16,
        learning_rate=share * encoder,
        head_learning_rate=share * heads,
        warmup_steps=150,
        weight_decay=0.02,
        precision="fp32",
    )


def train_reader(data: Path, folder: Path, steps: int, start: Settings | Path) -> None:
    """`start` is the settings of a new reader, or the folder of one to train further."""
    torch.manual_seed(Recipe().seed)
    network, settings = load_network(start) if isinstance(start, Path) else (new_network(start), start)
    recipe = recipe_for(settings, _FURTHER if isinstance(start, Path) else 1)
    team, size = Team(recipe.precision), recipe.batch_size
    vectors, objective = network.backbone.vectors, Objective(network)
    crowd, other_crowd = supply.crowd(data, vectors)
    sources = [
        (supply.invented(vectors), 0.52),
        (crowd, 0.32),
        (supply.formed(data, vectors), 0.05),
        (supply.hierarchical(data, vectors), 0.11),
    ]
    unseen = {"invented": supply.invented(vectors, True), "crowd": other_crowd}
    stepper = MeanStepper(network, objective, supply.mixed(sources, size), recipe, team)
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / CHECKPOINT_FILE
    history = restore_checkpoint(checkpoint, stepper)[0] if checkpoint.exists() else History()
    started, recent = time.monotonic(), []
    for step in range(history.step + 1, steps + 1):
        recent.append(stepper.step(stepper[range((step - 1) * size, step * size)], step, steps))
        history.step = step
        if step % _SAVED_EVERY == 0 or step == steps:
            rate = len(recent) * size / (time.monotonic() - started)
            print(f"Step {step}: {_shown(torch.tensor(recent).mean(0))}; {rate:.0f} a second", file=sys.stderr)
            save_checkpoint(checkpoint, stepper, history, {})
            card = {"steps": step, "batch_size": size, "device": str(team), "code": code_version()}
            save_reader(network, settings, card, folder)
            for name, source in unseen.items() if step % _CHECKED_EVERY == 0 else ():
                print(f"Held out, {name}: {_shown(_checked(objective, source))}", file=sys.stderr)
            started, recent = time.monotonic(), []


@torch.no_grad()
def _checked(objective: Objective, source: supply.Source) -> torch.Tensor:
    lessons = sorted(islice(source(Random(0)), _CHECKED), key=lambda own: len(own.scene.tokens))
    objective.eval()
    losses = [objective(objective.collate(lessons[at : at + 16]), 1)[1] for at in range(0, _CHECKED, 16)]
    return torch.stack(losses).sum(0) / _CHECKED


def _shown(losses: torch.Tensor) -> str:
    return ", ".join(f"{name} {loss:.3f}" for name, loss in zip(Objective.loss_names, losses.tolist(), strict=True))
