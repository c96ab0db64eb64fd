"""Small runs, and waiting on their processes."""

import os
import time
from contextlib import contextmanager

from engine import fill
from store import Store
from train import Recipe, Run
from train.runs.control import cancel, in_turn, queued_runs

TINY = {"kind": "compact", "width": 16, "layers": 1, "writer_width": 16, "words": 200, "outputs": 200}
ENDLESS = 1_000_000


def tiny_recipe(**changes):
    settings = {"width": 16, "steps": 4, "batch_size": 2, "invented_tables": 2, "generated_per_table": 3}
    return Recipe(**{"backbone": TINY, **settings, **changes})


def tiny_run(name, snapshot=None, data=None, **changes):
    return Run.create(tiny_recipe(**changes), snapshot=snapshot, data=data, name=name)


def snapshot_of(table):
    Store().save(table, fill(table, "Lowest: [ENT1].", {"ENT1": "MIN(<Trees>)"}))
    return Store().snapshot()


def until(condition):
    deadline = time.monotonic() + 400
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def ended(run):
    until(lambda: not run.is_live)
    return run.state


@contextmanager
def held_queue():
    """Runs that are launched meanwhile wait."""
    with in_turn(tiny_run("first")):
        yield


def kill_queued_runs():
    for run in reversed(queued_runs()):
        if run.is_live and run.name != "first":
            cancel(run, 0)


def shadow(monkeypatch, folder, **modules):
    """New processes import these sources in place of the modules of their names."""
    folder.mkdir(exist_ok=True)
    for name, source in modules.items():
        (folder / f"{name}.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
