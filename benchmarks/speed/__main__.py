"""The speed table: python -m benchmarks.speed [PART ...] [--tables TABLES.zip]

Each ratio is of two things that are timed in turn, in one run and on the same threads.
"""

import argparse
import os
import platform
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import torch

from benchmarks.speed import describing, guests, sizes
from benchmarks.speed.figure import HEADING, Figure


def hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    versions = f"Python {platform.python_version()}, torch {torch.__version__}"
    return f"{processor}; cores: {os.cpu_count()}; torch threads: {torch.get_num_threads()}; {versions}"


def main() -> None:
    parts: dict[str, Callable[[], Iterable[Figure]]] = {
        "describing": lambda: describing.figures(options.tables, options.count),
        "rows": lambda: sizes.row_figures(options.rows, options.repeats),
        "columns": lambda: sizes.column_figures(options.columns, options.repeats),
        "guests": lambda: guests.figures(options.guests),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; all by default")
    parser.add_argument("--tables", type=Path, help="a zip file of CSV tables, for describing")
    parser.add_argument("--count", type=int, default=21, help="describe only the first so many of them")
    parser.add_argument("--rows", type=int, default=100_000, help="of the long table")
    parser.add_argument("--columns", type=int, default=300, help="of the wide table")
    parser.add_argument("--repeats", type=int, default=3, help="of describing the long and the wide table")
    parser.add_argument("--guests", type=int, default=30)
    options = parser.parse_args()
    chosen = options.parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    if "describing" in chosen and not options.tables:
        parser.error("describing needs --tables")
    print(f"{hardware()}\n\n{HEADING}")
    for part in chosen:
        for figure in parts[part]():
            print(figure, flush=True)


if __name__ == "__main__":
    main()
