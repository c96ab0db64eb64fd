"""`python -m train RUN` trains or resumes a run, with neither the app nor the database."""

import argparse
import atexit
import gc
import sys
from pathlib import Path

from engine.errors import SortieError
from train.execution import label_run, train_run
from train.runs.control import STOPPED, stopping_on_signals
from train.runs.portable import settle_in, unpack_beside
from train.runs.processes import is_one_of_several, rank
from train.runs.records import EARLY_STAGES, echoing
from train.runs.run import Run


def main() -> int:
    # Searching torch's objects for cycles, while they are imported and again at exit, takes seconds.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    parser = argparse.ArgumentParser("python -m train", description="Train or resume a run now, outside the queue.")
    parser.add_argument(
        "run", help="a run's name, its folder, or an exported zip file, which is unpacked beside itself"
    )
    parser.add_argument("--labels-only", action="store_true", help="go only as far as the labels")
    given = parser.parse_args()
    try:
        is_file = Path(given.run).is_file()
        run = unpack_beside(Path(given.run)) if is_file else Run.open(given.run)
        if is_file:
            settle_in(run)
        with echoing(run.log), stopping_on_signals(run):
            (label_run if given.labels_only else train_run)(run)
    except SortieError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return STOPPED
    if is_file and not rank():
        print(f"Take the folder {run.folder} back, and there run: sortie runs import FOLDER")
    if run.model.exists() or not run.is_asked_to_stop:
        return 0
    # Several processes stop together after a step. Before the first, their launcher has to end the others.
    return 0 if is_one_of_several() and run.progress["stage"] not in EARLY_STAGES else STOPPED


if __name__ == "__main__":
    sys.exit(main())
