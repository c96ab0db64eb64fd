"""A new process that describes one table, against one that only imports torch and pandas."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.speed.figure import Figure, duration, seconds_for

_ROOT = Path(__file__).parents[2]
_DESCRIBE = ["from ui.cli.main import main; main()", "describe", "ui/examples/1-ferries.csv", "--model", "sortie"]
_BARE = ["import torch, pandas"]


def figures(repeats: int) -> Iterator[Figure]:
    laps = [(seconds_for(_python, _DESCRIBE), seconds_for(_python, _BARE)) for _ in range(repeats)]
    ours, bare = map(median, zip(*laps, strict=True))
    against = f"{duration(bare)} for `{_BARE[0]}`"
    yield Figure("A cold `sortie describe`", duration(ours), against, ours / bare, at_most=2)


def _python(arguments: list[str]) -> None:
    subprocess.run([sys.executable, "-c", *arguments], cwd=_ROOT, check=True, capture_output=True)
