"""Many tabs on a cold server at once. Half describe a table of their own, and half rate sentences."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from statistics import median

from playwright.sync_api import Page

from benchmarks.speed.figure import Figure, duration, megabytes, sales_csv
from benchmarks.speed.visiting import Visited
from engine.studies.plan import PRESETS
from engine.studies.pool import Written, pool_of_files
from engine.studies.sampling import draw_sample
from store.studies.lifecycle import create_study, open_study
from store.studies.results import study_ratings
from ui.app.serving import full_link

_ROWS = 30
_READINGS = 5
_ERRORS = "[data-testid=stException], [class*=st-key-error-]"
_RUNS = "Number(document.querySelector('#runs')?.textContent ?? 0)"


def figures(tabs: int, clicks: int) -> Iterator[Figure]:
    rounds = max(_READINGS, clicks // tabs)
    with ExitStack() as stack:
        app = Visited(stack)
        study, links = _study(app, tabs // 2, rounds + 1)
        raters = [_seated(app.tab(link)) for link in links]
        describers = [app.tab("about:blank") for _ in range(tabs - len(raters))]
        addresses = [app.address_describing(sales_csv(_ROWS, seed)) for seed in range(len(describers))]
        for page, address in zip(describers, addresses, strict=True):
            page.evaluate("(address) => void setTimeout(() => location.assign(address))", address)
        for page in describers:
            page.locator("#runs").wait_for(state="attached")
        seconds, memory = [], []
        for at in range(1, rounds + 1):
            seconds.append(_round(describers, raters, at))
            app.errors += [text for page in (*describers, *raters) for text in page.locator(_ERRORS).all_inner_texts()]
            if at in {rounds * reading // _READINGS for reading in range(1, _READINGS + 1)}:
                memory.append((census := app.census())["memory"])
        lost = rounds * len(raters) - len(study_ratings(app.store._database, study).ratings)
    errors = "; ".join([f"{len(app.errors)} errors, {lost} ratings lost", *dict.fromkeys(app.errors)])
    yield Figure(f"{tabs} tabs describing and rating, {rounds * tabs:,} clicks", errors)
    yield Figure("Copies of the model", f"{census['loads']} loaded, {census['copies']} held at the end")
    yield Figure("Until all have answered a click each", duration(median(seconds)))
    readings = ", ".join(map(megabytes, memory))
    yield Figure(
        "The server's memory after each fifth", readings, "the first of them", memory[-1] / memory[0], at_most=1.05
    )


def _study(app: Visited, raters: int, sentences: int) -> tuple[int, list[str]]:
    tables = {f"shops-{at}.csv": sales_csv(_ROWS, at) for at in range(sentences)}
    design = replace(PRESETS["sortie"], tables=sentences, raters=raters, practice=0)
    written = Written("made up", {name: [f"This is a sentence about {name}."] for name in tables})
    sample = draw_sample(design, pool_of_files("shops", tables.items()), [written])
    study = create_study(app.store._database, "Tabs", sample).id
    return study, [full_link(app.address, link) for link in open_study(app.store._database, study)]


def _seated(page: Page) -> Page:
    for button in ("I agree", "Start rating"):
        page.get_by_role("button", name=button).click()
    page.locator(".place").wait_for()
    return page


def _round(describers: list[Page], raters: list[Page], number: int) -> float:
    """Every tab clicks before any is waited for. A describer asks for new sentences and opens one by turns."""
    runs, start = [page.evaluate(_RUNS) for page in describers], time.perf_counter()
    for at, page in enumerate(describers):
        asks = (number + at) % 2
        target = page.get_by_role("button", name="Other sentences") if asks else page.locator(".sentences .pick").last
        target.dispatch_event("click")
    for page in raters:
        for key in ("2", "1", "Enter"):
            page.keyboard.press(key)
    for page, before in zip(describers, runs, strict=True):
        page.wait_for_function(f"{_RUNS} > {before}", polling=100)
    for page in raters:
        page.locator(".place", has_text=f"{number + 1} of").wait_for()
        page.locator(".saving").get_by_text("Saved", exact=True).wait_for()
    return time.perf_counter() - start
