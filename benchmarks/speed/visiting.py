"""The app on an empty store, and a browser whose tabs visit it."""

import json
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import engine
from benchmarks.pictures import chromium
from benchmarks.workbench.editing import serving
from store import Store
from store.people.unsent import keep_draft

_PATIENCE = 300_000


class Visited:
    def __init__(self, stack: ExitStack) -> None:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.store = Store(home / "sortie.db")
        self.address = stack.enter_context(serving(Path(__file__).with_name("counted_app.py"), home))
        self.errors: list[str] = []
        self._browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium())

    def tab(self, address: str) -> Page:
        page = self._browser.new_page(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        page.set_default_timeout(_PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.goto(address)
        return page

    def address_describing(self, content: bytes) -> str:
        """Of the Describe page, with this table open."""
        table = self.store.add_table(engine.parse_table(content))
        keep_draft(self.store, table[:16], {"example": None, "table_id": table, "title": "Shops"})
        return f"{self.address}/?w={table[:16]}"

    def describing(self, content: bytes) -> Page:
        page = self.tab(self.address_describing(content))
        page.locator(".stepper table").wait_for()
        return page

    def census(self) -> dict[str, int]:
        with closing(self.tab(f"{self.address}/?census=1")) as page:
            return dict(json.loads(page.get_by_test_id("stText").inner_text()))
