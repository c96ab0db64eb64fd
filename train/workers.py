"""Mapping a function over the cores that this process may use."""

import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from engine.errors import SortieError

_MOST_WORKERS = 16
Job = TypeVar("Job")
Result = TypeVar("Result")

Report = Callable[[int, int], None]


def usable_cores() -> int:
    """A batch system or a container may allow fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return min(cores, _MOST_WORKERS)


def in_workers(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int, chunk: int = 1
) -> Generator[Result, None, None]:
    """In order. With fewer than two workers it is done in this process."""
    if workers < 2:
        yield from map(work, jobs)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield from pool.map(work, jobs, chunksize=chunk)
    except BrokenProcessPool as error:
        raise SortieError("data", "A worker process died, perhaps for want of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and a worker would otherwise outlive a parent that was killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    os.environ["OMP_NUM_THREADS"] = "1"  # each has one core
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def in_chunks(
    work: Callable[[Sequence[Job]], list[Result]], parts: Sequence[Job], size: int, workers: int, report: Report
) -> Iterator[Result]:
    """`work` gives a result for each part of a chunk. `report` hears how many are done, of how many."""
    chunks = [parts[at : at + size] for at in range(0, len(parts), size)]
    report(0, len(parts))
    for done, results in enumerate(in_workers(work, chunks, min(workers, len(chunks) // 3)), 1):
        yield from results
        report(min(done * size, len(parts)), len(parts))
