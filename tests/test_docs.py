import re
from dataclasses import fields
from pathlib import Path

import pytest
import typer

import engine
import store
import train
from engine.language.operators import operator_table
from ui.cli.main import cli

ROOT = Path(__file__).parents[1]
FOLDERS = ("benchmarks", "docs", "engine", "store", "train", "ui")
PAGES = sorted([*ROOT.glob("*.md"), *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.md"))])


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def test_the_operator_reference_is_current():
    assert operator_table() in page("language")


def commands(group, prefix="sortie"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def test_every_command_and_option_is_documented():
    pages = [page(path.stem) for path in ROOT.glob("docs/*.md")]
    for name, command in commands(typer.main.get_command(cli)):
        about = "".join(text for text in pages if f"`{name}" in text)
        assert about, name
        for spellings in (parameter.opts + parameter.secondary_opts for parameter in command.params):
            assert not spellings[0].startswith("-") or any(spelling in about for spelling in spellings), spellings


def test_every_public_name_and_recipe_setting_is_documented():
    assert [
        name for package in (engine, store, train) for name in package.__all__ if f"`{name}" not in page("python")
    ] == []
    assert [
        field.name for field in fields(train.Recipe) if f"`{field.name}`" not in page("training") + page("papers")
    ] == []


def test_the_python_example_runs():
    exec(re.search(r"```python\n(.*?)```", page("python"), re.DOTALL)[1], {})
    assert len(store.Store().corrections()) == 1


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", path.read_text(encoding="utf-8")):
        assert (target := path.parent / (name or path.name)).exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}, name


def test_every_path_and_module_that_a_page_names_exists():
    text = "".join(path.read_text(encoding="utf-8") for path in PAGES if path.name != "CHANGELOG.md")
    paths = re.findall(rf"(?<![\w/.])(?:{'|'.join(FOLDERS)}|tests|\.ci)/[\w./-]*\w", text)
    modules = [name.replace(".", "/") for name in re.findall(r"-m ((?:benchmarks|train|tests)[\w.]*\w)", text)]
    assert paths and modules
    assert [name for name in paths if not (ROOT / name).exists()] == []
    assert [name for name in modules if not (ROOT / name).is_dir() and not (ROOT / f"{name}.py").exists()] == []


def test_every_page_that_the_code_names_exists():
    sources = (path for folder in FOLDERS for kind in ("py", "toml") for path in (ROOT / folder).rglob(f"*.{kind}"))
    named = {name for path in sources for name in re.findall(r"docs/[\w-]+\.\w+", path.read_text(encoding="utf-8"))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []
