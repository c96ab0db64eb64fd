"""The shared app behind nginx, configured as the manual says."""

import os
import re
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

from store.database import Database
from store.people import set_password
from tests.browser.conftest import SharedApp
from tests.browser.steps import download, fill, press, upload
from tests.train.running import until


@pytest.fixture
def nginx():
    if not (path := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    return path


@contextmanager
def proxying(nginx, address, folder):
    folder.mkdir()
    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -out sortie.pem -keyout sortie.key"
    subprocess.run(certificate.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    manual = "".join(page.read_text(encoding="utf-8") for page in (Path(__file__).parents[2] / "docs").rglob("*.md"))
    server = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("/etc/ssl", str(folder))
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8501", address)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    places = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    settings = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{settings} http {{ access_log off; {places} {server} }}")
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            until(lambda: proxy.poll() is not None or (folder / "nginx.pid").exists())
            yield f"https://127.0.0.1:{port}"
        finally:
            proxy.terminate()


def count_tables(file):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute("SELECT count(*) FROM tables").fetchone()[0]


def test_a_team_works_over_https_and_the_stopped_app_leaves_one_file(nginx, serve, command, new_page, home, tmp_path):
    with closing(Database()) as database:
        set_password(database, SharedApp.password)
    arguments = [command, "app", "--shared", "--no-browser", "--port"]
    with serve(arguments, home, tmp_path) as plain, proxying(nginx, plain, tmp_path / "proxy") as address:
        app = SharedApp(address, None, partial(new_page, ignore_https_errors=True))
        owner = app.owner("people")
        sockets = []
        owner.on("websocket", lambda opened: sockets.append(opened.url))
        fill(owner, "Name", "ann", exact=True)
        press(owner, "Add")
        link = owner.locator(".st-key-new-links code").text_content()
        assert link.startswith(f"{address}/?")

        owner.goto(f"{address}/check")
        press(owner, "Upload", "radio")
        # nginx would refuse more than a megabyte.
        upload(owner, {"pets.csv": b"Pet,Age\nRex,3\nTom,9\n" + (b" " * 20_000 + b"\n") * 60})
        expect(owner.locator(".stepper table")).to_contain_text("Rex")
        owner.goto(f"{address}/data")
        assert count_tables(download(owner, "Download a backup")) == 1
        assert sockets and all(url.startswith(address.replace("https", "wss")) for url in sockets)

        (annotator := app.new_page()).goto(link)
        expect(annotator).to_have_url(f"{address}/")
        annotator.reload()
        expect(annotator.locator(".st-key-visitor")).to_contain_text("ann")
        for page in (owner, annotator):
            own = [cookie for cookie in page.context.cookies() if cookie["name"].startswith("sortie_")]
            assert own and all(cookie["secure"] for cookie in own)
        assert (home / "sortie.db-wal").exists()
    assert not (home / "sortie.db-wal").exists()
    assert count_tables(shutil.copy(home / "sortie.db", tmp_path / "copy.db")) == 1
