"""Reading a long CSV file, against pandas.read_csv: python -m benchmarks.speed.reading [ROWS]

The two take turns, and each is given its median time. The target is a ratio of at most 5. Both use threads, so it is
also given in CPU time. Exact amounts are made when a programme first needs them all, so the last figure adds a TOTAL.
"""

import csv
import sys
import time
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy
import pandas

from engine import read_table, run

TURNS = 9
_SYLLABLES = "ba ke li mo nu ra se ti vo wen dor fal gim har jun pel".split()
_START = datetime(2015, 1, 1)

Cell = Callable[[Random, int], object]


def _name(draw: Random, _: int) -> str:
    return " ".join("".join(draw.choices(_SYLLABLES, k=3)).title() for _ in range(2))


def _one_of(*words: str) -> Cell:
    return lambda draw, _: draw.choice(words)


ORDERS: dict[str, Cell] = {
    "Order": lambda _, row: row + 1,
    "Customer": _name,
    "Region": _one_of("North", "South", "East", "West", "Islands"),
    "Product": _one_of(*(f"{a}{b}".title() for a in _SYLLABLES for b in _SYLLABLES)),
    "Day": lambda draw, _: (_START + timedelta(draw.randrange(3650))).date(),
    "Units": lambda draw, _: draw.randrange(1, 50),
    "Amount": lambda draw, _: f"{draw.uniform(1, 5000):.2f}",
}
TABLES: dict[str, Mapping[str, Cell]] = {
    "orders": ORDERS,
    "as people keep them": {
        **ORDERS,
        "Day": lambda draw, _: f"{_START + timedelta(draw.randrange(3650)):%d/%m/%Y}",
        "Units": lambda draw, _: draw.randrange(1, 50) if draw.random() > 0.05 else "n/a",
        "Amount": lambda draw, _: f"${draw.uniform(1, 5000):,.2f}",
        "Share": lambda draw, _: f"{draw.uniform(0, 100):.1f}%",
    },
    "log": {
        "Time": lambda draw, row: _START + timedelta(seconds=60 * row + draw.randrange(60)),
        "Request": lambda draw, _: f"r-{draw.getrandbits(48):x}",
        "Status": _one_of("ok", "slow", "failed"),
        "Amount": lambda draw, _: draw.expovariate(0.01),
    },
    "numbers only": dict.fromkeys(["Amount", *"BCDEFGH"], lambda draw, _: f"{draw.gauss(0, 100):.4f}"),
}


def write(path: Path, columns: Mapping[str, Cell], rows: int) -> None:
    draw = Random(0)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *([cell(draw, row) for cell in columns.values()] for row in range(rows))])


def _seconds(work: Callable[[], object]) -> tuple[float, float]:
    """By the clock, and of the CPU."""
    start, cpu_start = time.perf_counter(), time.process_time()
    kept = work()  # freeing it is no part of reading
    seconds = time.perf_counter() - start, time.process_time() - cpu_start
    del kept
    return seconds


def measure(path: Path) -> list[list[float]]:
    def ours_with_total() -> object:
        return (table := read_table(path)), run(table, "TOTAL(<Amount>)")

    def theirs_with_total() -> object:
        amounts = (frame := pandas.read_csv(path))["Amount"]
        is_text = amounts.dtype != float
        return frame, (amounts.str.replace("[$,]", "", regex=True).astype(float) if is_text else amounts).sum()

    works = (lambda: read_table(path), lambda: pandas.read_csv(path), ours_with_total, theirs_with_total)
    return list(numpy.median([[_seconds(work) for work in works] for _ in range(TURNS)], axis=0).T.tolist())


def main(rows: int = 100_000) -> None:
    print("| Table | Columns | Sortie | pandas | Ratio | In CPU time | With a total |\n|---|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        for name, columns in TABLES.items():
            write(path := Path(folder, "table.csv"), columns, rows)
            (ours, theirs, ours_summed, theirs_summed), (our_cpu, their_cpu, *_) = measure(path)
            times = f"{ours * 1000:.0f} ms | {theirs * 1000:.0f} ms"
            ratios = f"{ours / theirs:.1f} | {our_cpu / their_cpu:.1f} | {ours_summed / theirs_summed:.1f}"
            print(f"| {name} | {len(columns)} | {times} | {ratios} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
