import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def command():
    """SORTIE names another installation to test."""
    return os.environ.get("SORTIE") or str(Path(sys.executable).with_name("sortie"))


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("SORTIE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture(scope="session")
def serve():
    @contextmanager
    def serving(arguments, home, folder):
        """Runs the app. `arguments` end where the port goes."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        environment = {name: value for name, value in os.environ.items() if name != "SORTIE_DB"}
        server = subprocess.Popen([*arguments, str(port)], cwd=folder, env={**environment, "SORTIE_HOME": str(home)})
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


@pytest.fixture
def page(browser):
    """Fails the test on a script error, or on a request to anywhere but the app."""
    context = browser.new_context(viewport={"width": 1440, "height": 1100})
    context.set_default_timeout(60_000)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: "/planted" in request.url and faults.append(request.url))
    page.route(lambda url: "//127.0.0.1:" not in url, lambda route: (faults.append(route.request.url), route.abort()))
    yield page
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def app_home(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="module")
def address(browser, serve, app_home):
    arguments = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "streamlit_app.py",
        "--server.headless=true",
        "--server.port",
    ]
    with serve(arguments, app_home, Path(__file__).parents[2]) as address:
        yield address
