"""Removing a model, whether it was added or is a run's."""

from engine import SortieError
from engine.evaluation.curating import delete_copy, retiring
from engine.models.catalogue import added_folder, own_models
from train import Run
from train.runs.control import delete_run, why_kept, why_needed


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
