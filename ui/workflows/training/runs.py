"""From what a person asks for to a run, and removing a run or a model."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from engine import SortieError
from engine.evaluation.curating import delete_copy, retiring
from engine.models.catalogue import CURRENT, added_folder, own_models, real_name
from train import Recipe, Run
from train.datasets import SPLITS, at_hand, data_folder
from train.recipes import overridden, recipe_settings
from train.runs.control import delete_run, queued_runs, why_kept, why_needed
from train.runs.processes import changing_queue

USUAL_RECIPE = "corrections"


class RecipeFile(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True)
class Order:
    """Whatever is None is the recipe's to decide."""

    recipe: str | RecipeFile = USUAL_RECIPE
    # "" asks for a new model.
    base: str | None = None
    datasets: Sequence[str] | None = None
    data: Path | None = None
    corrections: bool | None = None
    snapshot: Path | None = None
    name: str | None = None
    steps: int | None = None
    seed: int | None = None
    # Each is key=value.
    changes: Sequence[str] = ()


def recipe_for(order: Order) -> Recipe:
    settings = _settings(order.recipe)
    if "backbone" not in settings:
        settings.setdefault("base", CURRENT)
    chosen = {
        "base": order.base,
        "datasets": None if order.datasets is None else list(order.datasets),
        "steps": order.steps,
        "steps_per_correction": None if order.steps is None else 0,
        "seed": order.seed,
    }
    chosen = {key: value for key, value in chosen.items() if value is not None}
    recipe = Recipe.from_settings(overridden(settings | chosen, order.changes))
    typed = {re.split("[.=]", change)[0].strip() for change in order.changes}
    if recipe.base and (fixed := typed & {"backbone", "width"}):
        raise SortieError("recipe", f"“{min(fixed)}” shapes a new model, and this run continues “{recipe.base}”.")
    if (
        recipe.pretraining_steps
        and "pretraining_steps" not in typed
        and isinstance(steps := settings.get("steps"), int)
    ):
        # Or else a short run would never come to people's sentences.
        return replace(recipe, pretraining_steps=recipe.pretraining_steps * recipe.steps // max(1, steps))
    return recipe


def takes_corrections(recipe: Recipe) -> bool:
    """Unless told otherwise. A new model on published data sets is left as its recipe has it."""
    return bool(recipe.base or not recipe.datasets)


def create_run(order: Order, note: Callable[[str], None] = lambda _: None) -> Run:
    """`note` hears what the snapshot holds."""
    return _plan(order, note).create()


def launch_once(order: Order, labels_only: bool = False) -> Run | None:
    """None if the same run is in the queue already, as after a double click."""
    plan = _plan(order, lambda _: None)
    with changing_queue():
        if any(map(plan.matches, queued_runs())):
            return None
        run = plan.create()
        run.launch(labels_only)
    return run


class _Plan(NamedTuple):
    recipe: Recipe
    snapshot: Path | None
    data: Path | None
    name: str | None

    def create(self) -> Run:
        return Run.create(self.recipe, snapshot=self.snapshot, data=self.data, name=self.name)

    def matches(self, run: Run) -> bool:
        with suppress(SortieError):
            is_alike = (Recipe.from_settings(run.settings.recipe), run.path("snapshot")) == (self.recipe, self.snapshot)
            return is_alike and self.name in (None, run.name) and run.is_live
        return False


def _plan(order: Order, note: Callable[[str], None]) -> _Plan:
    recipe = recipe_for(order)
    if order.snapshot and order.corrections is False:
        raise SortieError("usage", "A snapshot holds corrections. Give --snapshot or --no-corrections, and not both.")
    # With no data set in the recipe, the folder still says which tables are for testing.
    has_data = any(at_hand(data_folder(), split) for split in SPLITS)
    data = order.data or (data_folder() if has_data else None)
    snapshot = order.snapshot or _snapshot(order, recipe, note)
    return _Plan(replace(recipe, base=real_name(recipe.base)), snapshot, data, order.name)


def _snapshot(order: Order, recipe: Recipe, note: Callable[[str], None]) -> Path | None:
    if not (takes_corrections(recipe) if order.corrections is None else order.corrections):
        return None
    # SQLAlchemy is slow to import, and other commands do without it.
    from store.database import Database
    from store.transfer.snapshots import count_examples, count_rejections, take_snapshot

    with closing(Database.existing()) as database:
        is_needed = recipe.base and not recipe.datasets
        if not (is_needed or count_examples(database) or count_rejections(database)):
            return None
        taken = take_snapshot(database)
    note(taken.summary)
    return taken.folder


def _settings(recipe: str | RecipeFile) -> dict[str, Any]:
    if isinstance(recipe, str):
        return recipe_settings(recipe)
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, "uploaded.toml")).write_bytes(recipe.content)
        try:
            return recipe_settings(path)
        except SortieError as error:
            raise SortieError(error.kind, error.message.replace(str(path), recipe.name)) from error


def remove_model(name: str) -> None:
    with retiring(name) as folder:
        if folder.parent != added_folder():
            delete_run(Run(folder))
        elif reason := why_needed(folder):
            raise SortieError("model", reason)
        else:
            delete_copy(folder)


def remove_run(run: Run) -> None:
    """A finished one also leaves the models that can be rolled back to."""
    if own_models().get(run.name) == run.model and not why_kept(run):
        remove_model(run.name)
    else:
        delete_run(run)
