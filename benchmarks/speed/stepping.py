"""The Describe page on a long table, against a short one, in a real browser."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.speed.figure import Figure, duration, sales_csv
from benchmarks.speed.visiting import Visited
from benchmarks.workbench.editing import lap

_SHORT = 100
_ROUNDS = 4


def figures(rows: int, picture: Path | None) -> Iterator[Figure]:
    with ExitStack() as stack:
        app = Visited(stack)
        short = _laps(app.describing(sales_csv(_SHORT)))
        long = _laps(page := app.describing(sales_csv(rows)))
        if picture:
            page.screenshot(path=picture)
    for what, own, other in zip(("Opening another sentence", "A step of the stepper"), long, short, strict=True):
        yield Figure(f"{what}, on {rows:,} rows", duration(own), f"{duration(other)} on {_SHORT} rows", own / other)


def _laps(page: Page) -> tuple[float, float]:
    opening, stepping = [], []
    for at in range(1, _ROUNDS + 1):
        opening.append(lap(page, ".stepper", page.locator(".sentences button .words").nth(at).click))
        stepping.append(lap(page, ".stepper", partial(page.keyboard.press, "ArrowRight")))
        page.keyboard.press("ArrowLeft")  # or the next click would at once change the text by leaving the step
    return median(opening) / 1000, median(stepping) / 1000
