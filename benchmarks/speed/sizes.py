"""How describing and a programme grow with a table's rows and columns."""

import io
import tracemalloc
from collections.abc import Callable, Iterator
from random import Random
from statistics import median
from typing import Any

import pandas

import engine
from benchmarks.speed.figure import Figure, duration, megabytes, sales_csv, seconds_for

# Each with pandas' fastest way, which copies no rows.
_COUNTS: dict[str, Callable[[Any], Any]] = {
    "COUNT(FILTER(<Orders>, GT(250)))": lambda frame: (frame["Orders"] > 250).sum(),
    'COUNT(FILTER(<Region>, EQ("North")))': lambda frame: (frame["Region"] == "North").sum(),
}
_RUNS = 101

_ROWS = 1000


def row_figures(rows: int, repeats: int) -> Iterator[Figure]:
    yield from _counting(rows)
    engine.describe(engine.parse_table(sales_csv(100)))
    sizes = rows, rows // 10
    laps = [[_seconds_describing(size, seed) for size in sizes] for seed in range(repeats)]
    long, short = map(median, zip(*laps, strict=True))
    what, tenth = f"Describing {rows:,} rows for the first time", f"for {sizes[1]:,} rows"
    yield Figure(what, duration(long), f"{duration(short)} {tenth}", long / short, at_most=10)
    long, short = (peak_memory(engine.parse_table(sales_csv(size))) for size in sizes)
    yield Figure(
        "Its peak memory, torch's aside", megabytes(long), f"{megabytes(short)} {tenth}", long / short, at_most=10
    )


def _counting(rows: int) -> Iterator[Figure]:
    content = sales_csv(rows)
    table, frame = engine.parse_table(content), pandas.read_csv(io.BytesIO(content))
    for programme, count in _COUNTS.items():
        if engine.run(table, programme).value != count(frame):
            raise SystemExit(f"{programme} and pandas disagree.")
        laps = [(seconds_for(engine.run, table, programme), seconds_for(count, frame)) for _ in range(_RUNS)]
        ours, theirs = map(median, zip(*laps, strict=True))
        what = f"`{programme}` on {rows:,} rows"
        yield Figure(what, duration(ours), f"{duration(theirs)} in pandas", ours / theirs, at_most=3)


def _seconds_describing(rows: int, seed: int) -> float:
    return seconds_for(engine.describe, engine.parse_table(sales_csv(rows, seed)))


def peak_memory(table: engine.Table) -> float:
    """What Python and numpy hold while describing, beyond the table itself. The network's share does not grow."""
    tracemalloc.start()
    engine.describe(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def column_figures(columns: int, repeats: int) -> Iterator[Figure]:
    engine.describe(_wide(5, repeats))
    sizes = columns, columns // 10
    laps = [[seconds_for(engine.describe, _wide(size, seed)) for size in sizes] for seed in range(repeats)]
    wide, narrow = map(median, zip(*laps, strict=True))
    what, tenth = f"Describing {columns:,} columns of {_ROWS:,} rows", f"for {sizes[1]:,} columns"
    yield Figure(what, duration(wide), f"{duration(narrow)} {tenth}", wide / narrow, at_most=10)
    wide, narrow = (peak_memory(_wide(size, 0)) for size in sizes)
    yield Figure("Its peak memory", megabytes(wide), f"{megabytes(narrow)} {tenth}", wide / narrow, at_most=10)


def _wide(columns: int, seed: int) -> engine.Table:
    """One column in five is a category, and the others are measures."""
    random = Random(seed)
    names = ["".join(random.choices("abcdefghiklmnoprstuw", k=8)) for _ in range(columns - 1)]
    lines = [",".join(["Shop", *(f"{name} {'sales' if at % 5 else 'region'}" for at, name in enumerate(names))])]
    for row in range(_ROWS):
        cells = (f"{random.uniform(1, 9000):.2f}" if at % 5 else random.choice(names[:4]) for at in range(len(names)))
        lines.append(",".join([f"Shop {row:04}x", *cells]))
    return engine.parse_table("\n".join(lines))
