"""Checks training and describing on this machine's GPU, with no download: python -m train.cuda_check"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import torch

from engine.errors import SortieError
from train.cuda_check.bench import Bench
from train.cuda_check.checks import CHECKS, Failure
from train.runs.portable import unpack_beside


def _passes(bench: Bench) -> bool:
    failures = 0
    for check in CHECKS:
        started = time.monotonic()
        try:
            outcome = check(bench)
        except Exception as error:  # the other checks may still tell something
            outcome = f"FAILED: {error if isinstance(error, Failure) else traceback.format_exc()}"
            failures += 1
        print(f"{check.__name__.replace('_', ' ')} ({time.monotonic() - started:.0f} s): {outcome}", flush=True)
    return not failures


def _trains(job: Path, seconds: float) -> bool:
    """When time is up it is asked to stop, and leaves a checkpoint."""
    with subprocess.Popen([sys.executable, "-m", "train", str(job)]) as training:
        try:
            return training.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            training.terminate()
            print(f"Time is up. To go on: python -m train {job}", flush=True)
            return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="run the same checks on the CPU, at a tiny size")
    parser.add_argument("job", nargs="?", type=Path, help="an exported run, to train after the checks")
    parser.add_argument("--seconds", type=float, default=570, help="when to stop that training, from the start")
    given, started = parser.parse_args(), time.monotonic()
    rehearses = given.rehearse
    if rehearses:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        print("A rehearsal on the CPU. It says nothing about a GPU.")
    elif not torch.cuda.is_available():
        print(f"torch {torch.__version__} finds no GPU here. --rehearse runs the checks on the CPU.", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory(prefix="sortie-check-") as folder:
        os.environ["SORTIE_HOME"] = folder
        # A GPU image has no spell-checker, and the invented tables' headers need none.
        (words := Path(folder, "dictionary.txt")).touch()
        os.environ["SORTIE_DICTIONARY"] = str(words)
        try:
            run = given.job and unpack_beside(given.job)
        except SortieError as error:
            print(error, file=sys.stderr)
            return 2
        passes = _passes(Bench(Path(folder), torch.device("cpu" if rehearses else "cuda")))
        torch.cuda.empty_cache()
        trains = not run or _trains(given.job, given.seconds - time.monotonic() + started)
        if run:
            print(f"{run.name}: {run.progress.get('examples_a_second')} examples a second, in {run.folder}")
        return 0 if passes and trains else 1


if __name__ == "__main__":
    sys.exit(main())
