import compileall
import gc
import os
import secrets
import sys
from importlib.util import find_spec

import psycopg
import pytest
from hypothesis import settings
from sqlalchemy import make_url

from engine import parse_table
from store import Store
from ui.cli.main import main

# The tests need a CPU's exact sums. `python -m train.cuda_check` checks a GPU.
os.environ["CUDA_VISIBLE_DEVICES"] = ""
if "PYTEST_XDIST_WORKER" in os.environ:  # each has one core, and torch's threads would spin waiting for each other
    os.environ["OMP_NUM_THREADS"] = "1"

gc.set_threshold(50_000)  # as the commands do: with torch loaded, a search for cycles is slow

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

ORCHARDS = """Orchard,Valley,Trees,Yield,Planted,Picking time
Ash Farm,East,120,"1,250.5",2004-03-15,1:05:00
Brook End,West,300,980,1998-11-02,2:10:30
Cold Comfort,East,300,2100,2011-04-20,0:45:00
Dove Cote,North,45,n/a,2019-03-01,0:30:15
Elm Rise,East,80,410.25,2001-10-09,1:05:00
Total,,845,"4,740.75",,
"""


def pytest_configure(config):
    """Where Python is told to write no bytecode, each process that a test starts would spend a second compiling."""
    if not hasattr(config, "workerinput"):
        for package in ("engine", "store", "train", "ui"):
            compileall.compile_dir(config.rootpath / package, quiet=2)


def pytest_collection_finish():
    """Each `gc.collect()`, of which statsmodels and our memory tests have many, would search all that was imported."""
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own store."""
    monkeypatch.setenv("SORTIE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("SORTIE_DB", raising=False)
    return tmp_path / "home"


@pytest.fixture
def sortie(monkeypatch, capsys):
    """Runs a command in this process. Gives its exit code, its output and its notes."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["sortie", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return call


@pytest.fixture
def orchards():
    return parse_table(ORCHARDS, "Orchard survey")


@pytest.fixture
def orchards_file(tmp_path):
    path = tmp_path / "orchards.csv"
    path.write_text(ORCHARDS)
    return path


@pytest.fixture
def brief_teaching(monkeypatch):
    """For a run from the shipped model, where teaching its reader would take longer than all the rest."""
    monkeypatch.setattr("train.reader.corrections._MOST_STEPS", 1)


@pytest.fixture
def trained_pipeline():
    if not find_spec("en_core_web_sm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Run .ci/install-spacy-pipeline first")
    return "en_core_web_sm"


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, home, monkeypatch):
    """Points SORTIE_DB at an empty store of each kind. SORTIE_TEST_POSTGRESQL names a server that may be written to."""
    if request.param == "sqlite":
        monkeypatch.setenv("SORTIE_DB", str(home / "sortie.db"))
        yield request.param
        return
    if not (server := os.environ.get("SORTIE_TEST_POSTGRESQL")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SORTIE_TEST_POSTGRESQL is not set")
    name = f"sortie_test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        monkeypatch.setenv("SORTIE_DB", make_url(server).set(database=name).render_as_string(hide_password=False))
        yield request.param
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def store(either_database):
    opened = Store()
    yield opened
    opened.close()
