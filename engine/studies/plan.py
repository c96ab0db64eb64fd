"""Designs to start from, and a whole study in one TOML file."""

import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pydantic

from engine.errors import SortieError
from engine.studies.design import (
    ERROR_FREE,
    FORMAT,
    LOSS,
    ONLY_KNOWN,
    SIDES,
    TIE,
    WIN,
    Category,
    Criterion,
    Crowd,
    Design,
    Protocol,
    StudySettings,
    preference,
    unit_of,
)
from engine.tables.formats.encodings import decode

TITLES = {
    "sortie": "Scores, as in SORTIE: fluency and correctness",
    "dcved": "Scores, as in DCVED: two yes-or-no questions",
    "worth": "Scores: fluency, correctness and worth saying",
    "spans": "Error spans: mark the wrong words",
    "pairs": "Side by side: choose the better of two",
}
_CONSENT = (
    "You will read tables and {units} about them, and rate each {unit}. Your ratings, your comments and the time "
    "that you take are stored. Ratings and times may be published, with a number in place of your name. "
    "You may stop at any time."
)
_ON_ITS_OWN = "Answer each question on its own: a clumsy {unit} can be true, and a fluent one false."
_TASKS = {
    "scores": "Each screen shows a table and one {unit} about it. Judge the {unit} by the table alone, and not by what "
    f"you know of the subject. {_ON_ITS_OWN}",
    "spans": "Each screen shows a table and one {unit} about it. Mark every error, by the table alone and not by what "
    "you know of the subject. Mark the fewest words that would have to change, and give the right value if you can. "
    "Clumsy wording is no error.",
    "pairs": "Each screen shows a table and two {units} about it, A and B. Compare them by the table alone, and not by "
    f"what you know of the subject or by their length. {_ON_ITS_OWN}",
}
_THREE = ("Bad", "Fair", "Good")
# After Thomson and Reiter (2020).
_CATEGORIES = (
    Category("Wrong number", "The table gives another figure, date or rank."),
    Category("Wrong name", "The table gives another person, place or thing."),
    Category("Wrong word", "Any other word that the table contradicts, such as “rose” for “fell”."),
    Category("Misleading", "True to the letter, but it leads a reader to believe something false."),
    Category("Not checkable", "The table does not say."),
)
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


def ready_criteria(protocol: Protocol, length: int) -> tuple[Criterion, ...]:
    """Fluency, correctness and worth saying."""
    unit = unit_of(length)
    worth = (
        "tell a reader something that matters about this table"
        if length == 1
        else "say what matters most in this table, without trivia or repetition"
    )
    if protocol == "pairs":
        return (
            preference("Language Fluency", f"Which {unit} reads more fluently?"),
            preference("Factual Correctness", f"Which {unit} is better supported by the table?"),
            preference("Worth Saying", f"If both were true, which {unit} would better {worth}?"),
        )
    return (
        Criterion("Language Fluency", f"Is the {unit} fluent and free of grammatical errors?", (0, 1, 2), _THREE),
        Criterion("Factual Correctness", f"Is the {unit} supported by the table?", (0, 1, 2), _THREE, (0,)),
        Criterion("Worth Saying", f"If true, does the {unit} {worth}?", (0, 1, 2), ("No", "Partly", "Yes")),
    )


def preset(name: object, length: int = 1) -> Design:
    if not isinstance(name, str) or name.lower() not in TITLES:
        raise SortieError("study", f"There is no preset “{name}”. Choose from {', '.join(TITLES)}.")
    unit, scores = unit_of(length), ready_criteria("scores", length)

    def design(protocol: Protocol, criteria: tuple[Criterion, ...], *categories: Category) -> Design:
        words = {"unit": unit, "units": unit_of(length, plural=True)}
        task = f"{_TASKS[protocol]} Ignore capital letters and the spacing around punctuation."
        texts = task.format(**words), _CONSENT.format(**words)
        return Design(criteria, *texts, 100, 3, practice=2, protocol=protocol, length=length, categories=categories)

    yes_or_no = (
        Criterion("Fluency", f"Is the {unit} fluent?", (0, 1), ("No", "Yes")),
        Criterion("Logical Fidelity", f"Is the {unit} supported by the table?", (0, 1), ("No", "Yes"), (0,)),
    )
    return {
        # Zhao et al. (2023), section 4.2 and appendix E.2.
        "sortie": replace(design("scores", scores[:2]), tables=300, raters=6),
        # Chen et al. (2021), section 5.5.
        "dcved": replace(design("scores", yes_or_no), tables=200, raters=4),
        "worth": design("scores", scores),
        "spans": design("spans", (ERROR_FREE,), *_CATEGORIES),
        "pairs": design("pairs", ready_criteria("pairs", length)),
    }[name.lower()]


PRESETS = {name: preset(name) for name in TITLES}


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
