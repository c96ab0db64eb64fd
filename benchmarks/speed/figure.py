"""One line of the speed table, and the stopwatch."""

import time
from collections.abc import Callable
from typing import NamedTuple

HEADING = "| Measure | Sortie | Against | Ratio | Target |\n|---|---|---|---|---|"


class Figure(NamedTuple):
    what: str
    measured: str
    against: str = ""
    ratio: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        ratio, target = "" if self.ratio is None else f"{self.ratio:.2f}", ""
        if self.ratio is not None and self.at_least is not None:
            target = f"at least {self.at_least:g}: {'met' if self.ratio >= self.at_least else 'missed'}"
        if self.ratio is not None and self.at_most is not None:
            target = f"at most {self.at_most:g}: {'met' if self.ratio <= self.at_most else 'missed'}"
        return f"| {self.what} | {self.measured} | {self.against} | {ratio} | {target} |"


def seconds_for(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.1f} MB"
