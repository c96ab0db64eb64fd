import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from store import Store
from store.database import Database
from store.people import add_annotator, all_annotators, renew_link, set_password
from tests.browser.steps import FERRIES, PATIENCE, described, fill, prepare, press, settle
from tests.forking import ForkedCommand
from tests.records import keep_draft
from ui.app.serving import personal_link

expect.set_options(timeout=PATIENCE)

# The shell has no window, tabs or services of its own to start for each context.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
FLAGS = (
    # Without these Chromium emulates a GPU, which costs as much as all else that it does.
    "--disable-gpu",
    "--disable-software-rasterizer",
    # No page lives long enough to repay the optimising compilers.
    "--js-flags=--no-turbofan --no-maglev",
    # Nothing leaves the machine. Playwright's routes could see to that, but they turn the cache off.
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
VIEWPORT = {"width": 1440, "height": 1100}
# A page that is left would name its tab in a cookie, and the next test would get that tab's work.
FORGET = """() => {
  Object.defineProperty(document, "cookie", { get: () => "", set() {} });
  if (location.protocol === "http:") for (const storage of [sessionStorage, localStorage]) storage.clear();
}"""


@pytest.fixture(scope="session")
def command():
    """SORTIE names another installation to test."""
    return os.environ.get("SORTIE") or str(Path(sys.executable).with_name("sortie"))


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("SORTIE_CHROMIUM", ""), *BROWSERS)
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="session")
def serve():
    @contextmanager
    def serving(arguments, home, folder, start=subprocess.Popen):
        """Runs the app. `arguments` end where the port goes."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        environment = {name: value for name, value in os.environ.items() if name != "SORTIE_DB"}
        server = start([*arguments, str(port)], cwd=folder, env={**environment, "SORTIE_HOME": str(home)})
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
            server.wait(30)

    return serving


def watched_page(browser, faults, **options):
    """It shares no cookies. A script error, or a request to anywhere but the app, is added to `faults`."""

    def note_if_stray(request):
        if "/planted" in request.url or "//127.0.0.1:" not in request.url:
            faults.append(request.url)

    prepare(context := browser.new_context(viewport=VIEWPORT, **options))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("request", note_if_stray)
    return context.new_page()


@pytest.fixture
def new_page(browser):
    pages, faults = [], []

    def opened(**options):
        pages.append(watched_page(browser, faults, **options))
        return pages[-1]

    yield opened
    for page in pages:
        page.context.close()
    assert faults == []


@pytest.fixture(autouse=True)
def no_unsent_input(request):
    """The tests of a module share a store, and each leaves its forms as they were."""
    yield
    for name in {"app_home", "shared_home"} & set(request.fixturenames):
        if (path := request.node.funcargs[name] / "sortie.db").exists():
            with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
                connection.execute("DELETE FROM drafts WHERE id LIKE '%:%'")


@pytest.fixture(scope="module")
def kept_page(browser):
    page = watched_page(browser, faults := [])
    yield page, faults
    page.context.close()


@pytest.fixture
def page(kept_page):
    """One tab serves a module, since it loads the app in half the time once it has compiled the scripts.

    A test that reroutes its socket takes a `new_page`.
    """
    page, faults = kept_page
    faults.clear()
    yield page
    for other in page.context.pages:
        other.evaluate(FORGET)
        if other is not page:
            other.close()
    page.goto("about:blank")
    page.context.clear_cookies()
    page.set_viewport_size(VIEWPORT)
    page.mouse.move(0, 0)
    assert faults == []


@pytest.fixture(scope="module")
def app_home(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="module")
def address(browser, serve, app_home):
    arguments = ["streamlit", "run", "streamlit_app.py", "--server.headless=true", "--server.port"]
    with serve(arguments, app_home, Path(__file__).parents[2], ForkedCommand) as address:
        yield address


@pytest.fixture
def open_with(page, address, app_home):
    """Opens a page with these fields of the workspace, in place of the clicks and runs that would set them."""

    def opening(path="", **fields):
        with closing(Store(app_home / "sortie.db")) as store:
            keep_draft(store, "start", fields)
        page.goto(f"{address}/{path}?w=start")
        return page

    return opening


@pytest.fixture
def app(open_with):
    """Describe, with the phrasebook, whose sentences do not depend on the shipped weights."""
    described(page := open_with(model="phrasebook", **FERRIES))
    return page


class SharedApp:
    """The app as it is served to others. Each visitor has a browser of their own."""

    password = "correct horse battery"

    def __init__(self, address, database, new_page):
        self.address, self.database, self.new_page = address, database, new_page

    def owner(self, path=""):
        page = self.new_page()
        page.goto(f"{self.address}/{path}")
        self.log_in(page)
        expect(page.locator(".st-key-visitor")).to_contain_text("Owner")
        self.settle(page)
        return page

    def log_in(self, page, password=password):
        expect(page.get_by_role("button", name="Log in")).to_be_visible()
        self.settle(page)
        fill(page, "Owner's password", password)
        press(page, "Log in")

    def link(self, name):
        """Adds the annotator, or replaces their link."""
        is_known = any(annotator.name == name for annotator in all_annotators(self.database))
        return personal_link(self.address, (renew_link if is_known else add_annotator)(self.database, name)[1])

    def annotator(self, name):
        page = self.new_page()
        page.goto(self.link(name))
        expect(page.locator(".st-key-visitor")).to_contain_text(name)
        self.settle(page)
        return page

    @staticmethod
    def settle(page):
        """Waits until the cookie is written and the page is drawn."""
        expect(page.locator(".st-key-cookie")).to_have_count(0)
        settle(page)


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="module")
def shared_server(browser, serve, shared_home):
    database = Database(shared_home / "sortie.db")
    set_password(database, SharedApp.password)
    arguments = ["sortie", "app", "--shared", "--no-browser", "--port"]
    with serve(arguments, shared_home, shared_home, ForkedCommand) as address:
        yield address, database
    database.engine.dispose()


@pytest.fixture
def shared(shared_server, new_page):
    return SharedApp(*shared_server, new_page)
