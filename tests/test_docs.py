import re
from dataclasses import fields
from pathlib import Path

import pytest
import typer

import engine
import store
import train
from engine.language.reference import operator_table
from ui.cli.main import cli

ROOT = Path(__file__).parents[1]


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
        field.name for field in fields(train.Recipe) if f"`{field.name}`" not in page("training") + page("systems")
    ] == []


def test_the_python_example_runs():
    exec(re.search(r"```python\n(.*?)```", page("python"), re.DOTALL)[1], {})
    assert len(store.Store().corrections()) == 1


@pytest.mark.parametrize("path", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", path.read_text(encoding="utf-8")):
        assert (target := path.parent / (name or path.name)).exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}, name
