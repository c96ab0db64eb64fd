"""Training runs. The names below are the public interface; every submodule is private."""

from train.execution import train_run
from train.recipes import Recipe, load_recipe
from train.runs.run import Run

__all__ = ["Recipe", "Run", "load_recipe", "train_run"]
