"""A whole study in one TOML file."""

import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from engine.errors import SortieError
from engine.studies.design import FORMAT, LOSS, ONLY_KNOWN, SIDES, TIE, WIN, Crowd, Design, StudySettings
from engine.studies.presets import preset, ready_criteria
from engine.tables.formats.encodings import decode

# By protocol: the section of a file that says what raters are asked, its settings, and a word about them.
_ASKED = {
    "scores": (
        "criteria",
        ("name", "question", "scores", "labels", "wrong"),
        "`wrong` lists the scores that mean the table does not support the text.",
    ),
    "spans": ("categories", ("name", "description"), "A text with a mark of any category counts as wrong."),
    "pairs": ("criteria", ("name", "question"), "Each question asks which text is better."),
}


@pydantic.dataclasses.dataclass(frozen=True, config=ONLY_KNOWN)
class TableSource(StudySettings):
    """One of a folder, the examples and a data set."""

    folder: str = ""
    examples: pydantic.StrictBool = False
    dataset: str = ""
    # The folder that holds the data set's own.
    data: str = ""
    split: str = "test"
    # Of each file in the folder.
    sheet: str = ""

    def __post_init__(self) -> None:
        _require_one(self, "[source]", "folder", "examples", "dataset")


@pydantic.dataclasses.dataclass(frozen=True, config=ONLY_KNOWN)
class SystemSource(StudySettings):
    """One of a model of ours, the human references and a file of outputs."""

    model: str = ""
    references: pydantic.StrictBool = False
    file: str = ""
    name: str = ""

    def __post_init__(self) -> None:
        _require_one(self, "Each [[systems]]", "model", "references", "file")


def _require_one(section: object, heading: str, *choices: str) -> None:
    if sum(bool(getattr(section, name)) for name in choices) != 1:
        raise SortieError("study", f"{heading} needs exactly one of {', '.join(choices)}.")


@dataclass(frozen=True)
class Plan:
    name: str
    design: Design
    source: TableSource
    systems: Sequence[SystemSource]
    # Where relative paths start.
    folder: Path = Path()


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise SortieError("study", f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error


def read_plan(path: Path) -> Plan:
    """Whatever the file leaves out of the design is its preset's."""
    try:
        given = tomllib.loads(decode(read_bytes(path), path.name))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SortieError("study", f"{path.name} is not TOML: {error}.") from error
    name, source, systems = given.pop("name", path.stem), given.pop("source", None), given.pop("systems", None)
    design = _design(given)
    if not isinstance(name, str):
        raise SortieError("study", "The study's name is text, in quotation marks.")
    if not isinstance(systems, list):
        raise SortieError("study", f"{path.name} needs a [[systems]] section for each system.")
    tables = pydantic.TypeAdapter(TableSource).validate_python(source or {})
    return Plan(name, design, tables, pydantic.TypeAdapter(list[SystemSource]).validate_python(systems), path.parent)


def _design(given: dict[str, Any]) -> Design:
    usual = given["protocol"] if given.get("protocol") in ("spans", "pairs") else "sortie"
    start = preset(given.pop("preset", usual), given.get("length", 1))
    if isinstance(given.get("criteria"), list):
        given["criteria"] = [_completed(each, start) for each in given["criteria"]]
    return Design.from_json({**start.to_json(), **given})


def _completed(criterion: Any, start: Design) -> Any:
    """A name alone asks for a ready criterion, and side by side every criterion has the same scale."""
    if not isinstance(criterion, dict):
        return criterion
    ready = {each.name.casefold(): each for each in ready_criteria(start.protocol, start.length)}
    if list(criterion) == ["name"] and (found := ready.get(str(criterion["name"]).casefold())):
        return {**found.to_json(), **criterion}
    scale = {"scores": [LOSS, TIE, WIN], "labels": list(SIDES)} if start.protocol == "pairs" else {}
    return {**scale, **criterion}


def plan_text(name: str, length: int = 1) -> str:
    """A preset as a file that runs as it is."""
    design, crowd = preset(name, length), Crowd()
    section, keys, remark = _ASKED[design.protocol]
    asked = "".join(
        f"\n[[{section}]]\n"
        + "".join(f"{key} = {json.dumps(each[key], ensure_ascii=False)}\n" for key in keys if each[key])
        for each in design.to_json()[section]
    )
    return f'''format = {FORMAT}
name = "My study"
protocol = "{design.protocol}"
length = {design.length}  # sentences in a text: above 1, systems are judged on summaries
tables = {design.tables}  # how many are sampled
raters = {design.raters}  # for each {design.unit}
seed = {design.seed}
normalise = {json.dumps(design.normalise)}  # show every system in the same case and spacing
practice = {design.practice}  # sentences to try first
checks = {design.checks}  # false sentences mixed in, to test attention

consent = """
{_paragraph(design.consent)}"""

instructions = """
{_paragraph(design.instructions)}"""

# One of these three. Paths start from this file.
[source]
examples = true
# folder = "tables"
# dataset = "logicnlg"
# data = "data"  # the folder that holds logicnlg/, if not where `sortie data` puts it
# split = "test"

[[systems]]
model = "sortie"  # or "phrasebook", or a run's name

[[systems]]
model = "phrasebook"

# [[systems]]
# references = true  # a data set's human sentences

# [[systems]]
# file = "plog.json"  # CSV, JSONL or LogicNLG's JSON
# name = "PLOG"

# For an open link in place of a fixed panel:
# [crowd]
# quota = {crowd.quota}
# lease_minutes = {crowd.lease_minutes}
# completion_code = "C0DE1234"

# {remark}{asked}'''


def _paragraph(text: str) -> str:
    """A backslash joins lines in TOML."""
    return re.sub(r"(.{80,}?\s)", "\\1\\\\\n", text)
