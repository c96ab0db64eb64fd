"""The process behind a launched run. It waits for its turn without torch, starts the training, and sees it end."""

import subprocess
import sys
from pathlib import Path

from train.runs.control import handling_signals, in_turn
from train.runs.processes import is_training
from train.runs.records import cause_of_exit, logger, logging_to
from train.runs.run import Run


def supervise(run: Run, options: list[str]) -> None:
    with handling_signals(lambda _: run.ask_to_stop()), in_turn(run) as has_turn:
        if not has_turn:
            return
        status = subprocess.run([sys.executable, "-P", "-u", "-m", "train", str(run.folder), *options]).returncode
        is_explained = run.model.exists() or run.is_asked_to_stop or run.progress.get("error")
        if status and not is_explained and not is_training(run.folder):
            run.report_failure(cause := cause_of_exit(status, run.log))
            with logging_to(run.log):
                logger.error("Failed: %s", cause)


if __name__ == "__main__":
    supervise(Run(Path(sys.argv[1])), sys.argv[2:])
