"""Carrying out a run in this process."""

import time

from filelock import Timeout

from engine.errors import SortieError
from train.runs import Listener, Run


def train_run(run: Run, listener: Listener | None = None) -> None:
    """Trains, or resumes, and leaves the model in `run.model`. `listener` hears (stage, done, total)."""
    last_written = 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last_written
        if listener:
            listener(stage, done, total)
        if time.monotonic() - last_written > 0.5 or done in (0, total):
            last_written = time.monotonic()
            run.report(stage=stage, done=done, total=total, error=None)

    try:
        lock = run.lock(timeout=2).acquire()
    except Timeout:
        raise SortieError("run", f"The run “{run.name}” is in progress in another process.") from None
    with lock:
        try:
            if not run.model.exists():
                report("Preparing", 0, 1)
                from train.loop import train  # torch takes seconds to import

                train(run, report)
        except Exception as error:
            run.report(error=str(error) or type(error).__name__)
            raise
