"""The demo's memory, while guests come one after another, upload a large table of their own, and leave."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.pictures import chromium
from benchmarks.speed.figure import Figure, megabytes, sales_csv

_FIRST, _ROWS = 5, 170_000
_PATIENCE = 600_000
# The server looks for tabs that have left every two seconds, and frees their memory in the round after.
_SECONDS_TO_NOTICE = 6


def figures(guests: int) -> Iterator[Figure]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from ui.cli.main import main; main()", "app", "--demo", "--no-browser"]
    table = sales_csv(_ROWS)
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen([*command, f"--port={port}"], stdout=subprocess.PIPE) as server,
        sync_playwright() as driver,
    ):
        try:
            assert server.stdout
            next(line for line in server.stdout if str(port).encode() in line)
            browser, memory = driver.chromium.launch(executable_path=chromium()), []
            for guest in range(guests):
                size = (file := Path(folder, "shops.csv")).write_bytes(table.replace(b"x,", b"x%d," % guest, 1))
                _visit(browser, f"http://127.0.0.1:{port}", file)
                time.sleep(_SECONDS_TO_NOTICE)
                memory.append(psutil.Process(server.pid).memory_info().rss)
                print(f"After guest {guest + 1}: {megabytes(memory[-1])}", file=sys.stderr)
        finally:
            server.terminate()
    early = memory[:_FIRST][-1]
    what = f"The demo's memory after {guests} guests, each with {megabytes(size)} of CSV"
    yield Figure(what, megabytes(memory[-1]), f"{megabytes(early)} after {_FIRST}", memory[-1] / early, at_most=1.5)


def _visit(browser: Browser, address: str, file: Path) -> None:
    with closing(browser.new_context(reduced_motion="reduce")) as context:
        context.set_default_timeout(_PATIENCE)
        (page := context.new_page()).goto(address)
        page.locator(".stepper table").wait_for()
        page.get_by_role("radio", name="Upload").click()
        page.locator("input[type=file]").set_input_files(file)
        page.locator(".stepper table", has_text="Shop 0").wait_for()
