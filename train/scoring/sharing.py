"""Sharing work on a data set's tables among processes."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from train.workers import in_workers

Part = TypeVar("Part")
Result = TypeVar("Result")
Report = Callable[[int, int], None]


def in_chunks(
    work: Callable[[Sequence[Part]], list[Result]], parts: Sequence[Part], size: int, workers: int, report: Report
) -> Iterator[Result]:
    """`work` gives a result for each part of a chunk. `report` hears how many are done, of how many."""
    chunks = [parts[at : at + size] for at in range(0, len(parts), size)]
    report(0, len(parts))
    for done, results in enumerate(in_workers(work, chunks, min(workers, len(chunks) // 3)), 1):
        yield from results
        report(min(done * size, len(parts)), len(parts))
