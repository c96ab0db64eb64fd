"""Serving others is tested through options and headers: nothing here listens on any address."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import streamlit as st
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest
from streamlit.web import cli as streamlit_cli

from store.database import Database
from store.people import add_annotator, link_holder, log_in, revoke_link, set_password
from ui.app.navigation import CHECK, CORRECTIONS, PEOPLE, TRAIN
from ui.app.serving import NO_PASSWORD, comes_from_elsewhere

APP = str(Path(__file__).parents[2] / "streamlit_app.py")
PASSWORD = "correct horse battery"


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """The flags that Streamlit would have been started with."""
    flags = []
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(streamlit_cli, "main", lambda arguments, prog_name: flags.extend(arguments))
    return flags


@pytest.fixture
def served(monkeypatch):
    def serving(address="127.0.0.1", headers=None):
        monkeypatch.setattr(st, "get_option", {"server.address": address}.get)
        monkeypatch.setattr(ContextProxy, "headers", headers or {})

    return serving


def opened(script=None, **query):
    app = AppTest.from_string(script, default_timeout=120) if script else AppTest.from_file(APP, default_timeout=120)
    app.query_params.update(query)
    assert not app.run().exception
    return app


@pytest.mark.parametrize("options", [["--shared"], ["--host", "0.0.0.0"], ["--host", "::"], ["--host", ""]])
def test_serving_others_needs_a_password(sortie, started, options):
    code, _, message = sortie("app", *options)
    assert (code, "sortie password" in message, started) == (2, True, [])
    set_password(Database(), PASSWORD)
    assert (sortie("app", *options)[0], bool(started)) == (0, True)


def test_a_demo_needs_no_password_and_opens_no_store(sortie, started, home):
    assert sortie("app", "--demo", "--shared")[0] == 2
    assert (sortie("app", "--demo", "--host", "0.0.0.0")[0], home.exists()) == (0, False)
    assert "--server.address=0.0.0.0" in started


@pytest.mark.parametrize(
    ("address", "headers"), [("0.0.0.0", {}), (None, {}), ("127.0.0.1", {"X-Forwarded-For": "192.0.2.1"})]
)
def test_under_streamlit_run_others_are_refused_until_there_is_a_password(served, address, headers):
    served(address, headers)
    for query in ({}, {"study": "any"}):
        assert [text.value for text in opened(**query).text] == [NO_PASSWORD]
    set_password(Database(), PASSWORD)
    assert [field.label for field in opened().text_input] == ["Owner's password"]


def test_requests_from_elsewhere_are_told_from_the_owners():
    own = [{"Host": host, "Origin": f"http://{host}"} for host in ("127.0.0.1:8501", "localhost:8501", "[::1]:8501")]
    assert not any(map(comes_from_elsewhere, own))
    for change in (
        {"Host": "sortie.example"},
        {"Host": "127.0.0.1.example:8501"},
        {"Host": "["},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Forwarded": "for=192.0.2.1"},
        {"x-real-ip": "192.0.2.1"},
    ):
        assert comes_from_elsewhere(own[0] | change), change


GUARDED = """
import streamlit as st
from ui.app.access import require
from ui.app.access import admit

def save():
    name = require("annotator").name
    st.session_state.wallet.saves = getattr(st.session_state.wallet, "saves", []) + [name]

if admit():
    st.button("Save", on_click=save)
else:
    st.text("stranger")
"""


def test_a_callback_does_not_write_once_its_link_is_revoked(served):
    served()
    app = opened(GUARDED, annotator=add_annotator(Database(), "ann")[1])
    app.button[0].click().run()
    revoke_link(Database(), "ann")
    app.button[0].click().run()
    assert (app.session_state.wallet.saves, app.text[0].value) == (["ann"], "stranger")


def test_a_page_refuses_another_role_by_itself(served):
    served()
    secret = add_annotator(Database(), "ann")[1]
    for script in (CHECK, CORRECTIONS, TRAIN, PEOPLE):
        app = opened(script.read_text("utf-8"), annotator=secret)
        assert [element.type for element in app.main.children.values()] == ["error"]


def test_the_rate_page_does_without_torch():
    script = (
        "import sys\nfrom streamlit.testing.v1 import AppTest\n"
        "page = AppTest.from_file(sys.argv[1], default_timeout=120)\npage.query_params['study'] = 'any'\n"
        "print(len(page.run().exception), 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, APP], capture_output=True, text=True)
    assert done.stdout.split() == ["0", "False"], done.stderr


@pytest.mark.parametrize(
    ("given", "code"),
    [(b"\xef\xbb\xbf" + PASSWORD.encode() + b"\r\n", 0), (b"short\n", 2), (b"", 2), (b"\xff" * 12, 2)],
)
def test_the_password_comes_from_standard_input(sortie, monkeypatch, given, code):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
    assert sortie("password")[0] == code
    assert code or log_in(Database(), PASSWORD)


def test_the_people_commands(sortie):
    assert sortie("people", "add", "ann", "--address", "ftp://sortie.example")[0] == 2
    link = sortie("people", "add", "ann", "--address", "https://sortie.example/app")[1].strip()
    address, _, secret = link.partition("?annotator=")
    assert (address, link_holder(Database(), secret)) == ("https://sortie.example/app/", "ann")
    assert [sortie("people", *words)[0] for words in (("add", "ANN"), ("revoke", "bob"), ("revoke", "Ann"))] == [
        2,
        2,
        0,
    ]
    assert sortie("people", "list")[1].startswith("ann: link revoked")
    renewed = json.loads(sortie("people", "renew", "ann", "--json")[1])
    assert link_holder(Database(), renewed["link"].partition("=")[2]) == "ann"
    assert json.loads(sortie("people", "list", "--json")[1])[0]["has_link"]
