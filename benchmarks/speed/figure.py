"""One line of the speed table, the stopwatch, and a made-up table of any length to time things on."""

import time
from collections.abc import Callable
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

HEADING = "| Measure | Sortie | Against | Ratio | Target |\n|---|---|---|---|---|"

_REGIONS = ("North", "South", "East", "West")
_PRODUCTS = ("Bread", "Cheese", "Coffee", "Honey", "Olives", "Pasta", "Rice", "Tea")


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


def sales_csv(rows: int, seed: int = 0) -> bytes:
    random = Random(seed)
    lines = ["Shop,Region,Product,Orders,Revenue,Staff,Opened"]
    for row in range(rows):
        names = f"Shop {row:06}x,{random.choice(_REGIONS)},{random.choice(_PRODUCTS)}"
        figures = f"{random.randint(1, 500)},{random.uniform(10, 90_000):.2f},{random.randint(2, 40)}"
        lines.append(f"{names},{figures},{date(2015, 1, 1) + timedelta(random.randrange(3000))}")
    return "\n".join(lines).encode()
