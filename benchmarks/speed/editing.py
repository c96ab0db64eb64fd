"""From an edit to the repainted sentence, against a click on an empty Streamlit page, in one browser and one run.

python -m benchmarks.speed.editing [--rounds 30] [--rows 20 2000]
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from statistics import median, quantiles

from playwright.sync_api import Page, sync_playwright

from benchmarks.pictures import chromium
from engine import Table, fill, parse_table
from engine.annotating.annotation import Annotation, Suggestion
from store import Store
from store.workbench.collections import add_items, create_collection
from ui.app.serving import STREAMLIT_OPTIONS

_EMPTY = """import streamlit as st
st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Click")
st.text(st.session_state.clicks)
"""
_TEMPLATE = "[ENT1] has the highest sales, [ENT2], and is in the [ENT3] region."
_PROGRAMMES = {
    "ENT2": "NTH_MAX(<Sales>, 1)",
    "ENT1": "SELECT(<Shop>, ARGWHERE(<Sales>, EQ([ENT2])))",
    "ENT3": "SELECT(<Region>, ARGWHERE(<Shop>, EQ([ENT1])))",
}
# Times from the input event to the first frame after the element's text has changed.
_STOPWATCH = """(watched) => {
  const before = watched.textContent;
  let start;
  const begin = (event) => (start ??= event.timeStamp);
  for (const type of ["keydown", "click"]) addEventListener(type, begin, {capture: true, once: true});
  window.lap = new Promise((stop) => new MutationObserver((_, observer) => {
    if (watched.textContent === before) return;
    observer.disconnect();
    requestAnimationFrame(() => stop(performance.now() - start));
  }).observe(watched, {subtree: true, childList: true, characterData: true}));
}"""


def shops(rows: int) -> Table:
    random, regions = Random(0), ("North", "South", "East", "West")
    lines = [
        f"Shop {n:04}x,{random.choice(regions)},{sales},{random.randint(2, 40)},{random.randint(1990, 2024)},"
        f"{random.uniform(1, 5):.1f},{random.choice(('mall', 'street'))}"
        for n, sales in enumerate(random.sample(range(1000, 99_000), rows))
    ]
    return parse_table("\n".join(["Shop,Region,Sales,Staff,Opened,Rating,Site", *lines]), "Shops")


@contextmanager
def serving(script: Path, home: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = STREAMLIT_OPTIONS | {"server.port": port, "server.headless": True}
    flags = [f"--{name}={str(value).lower()}" for name, value in options.items()]
    environment = {**os.environ, "SORTIE_HOME": str(home), "SORTIE_DB": str(home / "sortie.db")}
    command = [sys.executable, "-m", "streamlit", "run", str(script), *flags]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def lap(page: Page, watched: str, act: Callable[[], object]) -> float:
    """After a pause, as a person would make, in which the page fetches its candidates."""
    for _ in range(3):
        page.wait_for_timeout(400)
        page.locator("[aria-busy=true]").wait_for(state="detached")
    page.locator(watched).evaluate(_STOPWATCH)
    act()
    return float(page.evaluate("lap"))


def measure(editor: Page, empty: Page, rounds: int) -> dict[str, list[float]]:
    laps: dict[str, list[float]] = {"empty click": [], "typed edit": [], "picked candidate": []}
    field, line = editor.get_by_label("Programme", exact=True), ".annotator .line"
    editor.locator(line).wait_for()
    editor.wait_for_timeout(2000)  # an item takes no key before it was seen
    editor.keyboard.press("2")
    for at in range(rounds):
        laps["empty click"].append(lap(empty, "[data-testid=stMain]", empty.get_by_role("button", name="Click").click))
        field.fill(f"NTH_MAX(<Sales>, {4 + at % 3})")
        field.evaluate("(field) => field.setSelectionRange(field.value.length - 2, field.value.length - 1)")
        laps["typed edit"].append(lap(editor, line, lambda: editor.keyboard.press("9")))
        editor.keyboard.press("Escape")
        laps["picked candidate"].append(lap(editor, line, lambda: editor.keyboard.press("a")))
    return laps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--rows", type=int, nargs="+", default=[20, 2000])
    arguments = parser.parse_args()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (home / "empty.py").write_text(_EMPTY)
        database = Store(home / "sortie.db")._database
        app = stack.enter_context(serving(Path(__file__).parents[2] / "streamlit_app.py", home))
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium())
        editor, empty = browser.new_page(), browser.new_page()
        empty.goto(stack.enter_context(serving(home / "empty.py", home)))
        editor.goto(app)  # the Describe page loads torch, as it would in a team's server
        editor.locator(".sentences .pick").first.wait_for(timeout=120_000)
        for rows in arguments.rows:
            table, collection = shops(rows), create_collection(database, f"{rows} rows").id
            description = fill(table, _TEMPLATE, _PROGRAMMES)
            add_items(database, collection, table, [Suggestion(Annotation.of(description), description.text)], "")
            editor.goto(f"{app}/annotate?collection={collection}")
            laps = measure(editor, empty, arguments.rounds)
            for name, times in laps.items():
                ratio, slow = median(times) / median(laps["empty click"]), quantiles(times, n=10)[-1]
                print(f"{rows:>6} rows  {name:<17} {median(times):4.0f} ms  {ratio:.2f}x  (90% within {slow:.0f} ms)")


if __name__ == "__main__":
    main()
