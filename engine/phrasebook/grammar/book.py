"""The wordings folder, loaded."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from engine.language.checker import source_column
from engine.language.parser import parse
from engine.language.syntax import Call, Node, SlotRef, rewrite
from engine.lexicon.concepts import listed
from engine.phrasebook.grammar.notation import Choice, Tier, parse_wording

Logic = Literal[
    "superlative", "count", "comparative", "ordinal", "unique", "majority", "aggregation", "range", "change", "look-up"
]
# Each has a file of its name.
LOGIC_TYPES: tuple[Logic, ...] = get_args(Logic)
FORMS = ("vp", "mod", "adj", "noun", "lead")
_PICKING_FORMS = ("name", "where", "period", "when", "span")
_FOLDER = Path(__file__).parents[1] / "wordings"
_LISTS = {"write": Tier.WRITE, "read": Tier.READ, "loose": Tier.LOOSE}


class Wording(NamedTuple):
    text: str
    pieces: Choice
    tier: Tier


@dataclass(frozen=True, eq=False)
class Rule:
    """What families and tests share. Programmes speak of column variables, such as <M>."""

    name: str
    weight: float
    slots: Mapping[str, Node]
    # What a written sentence computes in place of a free choice.
    picks: Mapping[str, Node]
    negatable: bool
    # The variable whose cells each slot holds, if it holds any.
    sources: Mapping[str, str | None]


@dataclass(frozen=True, eq=False)
class Test(Rule):
    conditions: Sequence[tuple[str, Node]]
    forms: Mapping[str, Sequence[Wording]]


@dataclass(frozen=True, eq=False)
class Family(Rule):
    logic: Logic
    wordings: Sequence[Wording]
    claim: Node | None = None
    given: Node | None = None
    scopes: float = 0.0
    flip: bool = False
    exhaustive: bool = False
    known_noun: bool = False
    is_reported: bool = False
    unsigned: str = ""
    steady: Sequence[str] = ()
    # The variables that are its subjects. Where one covers several rows, their figures are combined.
    by: Sequence[str] = ("L", "S")
    # Slots that narrow the whole sentence to the rows that hold their value, each with its variable.
    within: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_written(self) -> bool:
        return self.wordings[0].tier == Tier.WRITE


@dataclass
class Book:
    phrases: dict[str, Choice] = field(default_factory=dict)
    tests: list[Test] = field(default_factory=list)
    families: list[Family] = field(default_factory=list)
    # The kinds of finding, by name. They are read like any family, and written only to a plan.
    findings: dict[str, Family] = field(default_factory=dict)
    # The English of reports, which is only read, and the tests by which it picks rows.
    reports: list[Family] = field(default_factory=list)
    pickers: list[Test] = field(default_factory=list)
    loose_nouns: Sequence[str] = ()


@cache
def book() -> Book:
    found = Book()
    for name in ("phrases", "tests", *LOGIC_TYPES, "findings", "reports"):
        entries = tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
        found.phrases |= {key: parse_wording(text) for key, text in entries.get("phrases", {}).items()}
        found.tests += [_test(key, entry) for key, entry in entries.get("tests", {}).items()]
        pickers = entries.get("pickers", {}).items()
        found.pickers += [_test(key, {**entry, "weight": 0}, _PICKING_FORMS) for key, entry in pickers]
        for key, entry in entries.get("families", {}).items():
            shared = entries.get("shared", {}).get(entry.pop("like", ""), {})
            if name == "findings":
                found.findings[key] = _finding(key, entry, shared)
            elif name == "reports":
                found.reports.append(_finding(key, {"by": [], "is_reported": True, **entry}, shared))
            else:
                found.families.append(family_from(key, name, entry))
        found.loose_nouns = listed(entries.get("loose_nouns", "")) or found.loose_nouns
    return found


def _finding(name: str, entry: dict[str, Any], shared: dict[str, Any]) -> Family:
    slots = {**shared.get("slots", {}), **entry.get("slots", {})}
    entry = {**shared, **entry, "slots": slots, "weight": 0}
    # The first and last periods are the same whichever way the figures went.
    return family_from(name, entry.pop("logic"), {**entry, "steady": list(entry.get("picks", ()))})


def _wordings(texts: Sequence[str], tier: Tier) -> list[Wording]:
    return [Wording(text, parse_wording(text), tier) for text in texts]


def _shared(name: str, entry: dict[str, Any], slots: dict[str, Node]) -> dict[str, Any]:
    slots |= {slot: parse(text) for slot, text in entry.pop("slots", {}).items()}
    return {
        "name": name,
        "weight": entry.pop("weight"),
        "slots": slots,
        "picks": {slot: parse(text) for slot, text in entry.pop("picks", {}).items()},
        "negatable": entry.pop("negatable", False),
        "sources": {slot: _source(tree) for slot, tree in slots.items()},
    }


def _source(tree: Node) -> str | None:
    """[HITS] stands for rows, which the checker can tell only of a call."""
    rows = parse("ARGMAX(<ALL>)")
    if isinstance(tree, Call):
        return source_column(rewrite(tree, lambda node: rows if node == SlotRef("HITS") else node))
    return None


def _test(name: str, entry: dict[str, Any], known: Sequence[str] = FORMS) -> Test:
    conditions = [(variable, parse(text)) for variable, texts in entry.pop("conditions").items() for text in texts]
    forms = {form: _wordings(entry.pop(form, ()), Tier.WRITE) for form in known}
    return Test(**_shared(name, entry, {}), conditions=conditions, forms=forms, **entry)


def family_from(name: str, logic: Any, entry: dict[str, Any]) -> Family:
    wordings = [wording for key, tier in _LISTS.items() for wording in _wordings(entry.pop(key, ()), tier)]
    truths: dict[str, Any] = {key: parse(entry.pop(key)) for key in ("claim", "given") if key in entry}
    shared = _shared(name, entry, {"all": parse("COUNT(<ALL>)")})
    return Family(**shared, logic=logic, wordings=wordings, **truths, **entry)
