"""The README's first example and the walk-through do what they show."""

import json
import re
import shlex
import shutil
from pathlib import Path
from random import Random
from urllib.parse import parse_qs, urlsplit

import pytest

from store.database import Database
from tests.store.studies.scripted_rater import panellist
from ui.app.serving import STUDY_KEY

ROOT = Path(__file__).parents[1]


@pytest.fixture
def follow(sortie, tmp_path, monkeypatch):
    """Does a page's steps in order, and yields each command with what it printed."""
    shutil.copytree(ROOT / "ui" / "examples", tmp_path / "ui" / "examples")
    monkeypatch.chdir(tmp_path)

    def following(page):
        text = (ROOT / page).read_text(encoding="utf-8")
        for name, kind, block in re.findall(r"(?s)(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```", text):
            if kind == "python":
                exec(block, {})
            elif kind == "toml":
                Path(name).write_text(block, encoding="utf-8")
            for command, shown in re.findall(r"(?m)^\$ sortie (.*)\n((?:(?!\$ ).*\n)*)", block):
                code, printed, notes = sortie(*shlex.split(command))
                assert code == 0, notes
                assert shows(shown, printed), f"sortie {command} printed:\n{printed}"
                yield command, printed

    return following


def shows(shown, printed):
    """A line of "…" stands for any lines, and a page may show nothing at all."""
    lines = (r"(?:.*\n)*" if line == "…" else rf"{re.escape(line)} *\n" for line in shown.splitlines())
    return not shown or re.fullmatch("".join(lines), printed) is not None


def test_the_readme_shows_real_output(follow):
    assert list(follow("README.md"))


def test_the_walk_through_ends_with_a_rated_study(follow, brief_teaching):
    for command, printed in follow("docs/walkthrough.md"):
        if command.startswith("study open"):
            database = Database()
            for link in re.findall(r"http\S+", printed):
                panellist(database, parse_qs(urlsplit(link).query)[STUDY_KEY][0], Random(0))
            database.engine.dispose()
    assert json.loads(Path("pilot-results/kappa.json").read_bytes())["counts"]["exported"] == 5 * 2 * 2
    assert Path("pilot-results/report.html").exists()
