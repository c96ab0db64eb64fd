"""Reads the wordings, whose notation wordings/README.md gives."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine.errors import SortieError
from engine.reader.points import OPERATIONS

WORDINGS = Path(__file__).parents[1] / "wordings"
_FIELD = re.compile(r"(dim|measure) ([a-z]+): (.+?) = (.+?)(?: say (.+))?")
_RANGE = re.compile(r"(\D*?)(-?[\d.]+)(\D*?)\.\.\D*?(-?[\d.]+)\D*")
_PART = re.compile(r"by \w+|\S*\{[^}]*\}|\S+")


class Dimension(NamedTuple):
    headers: list[str]
    members: list[str]
    nouns: list[str]


class Measure(NamedTuple):
    headers: list[str]
    nouns: list[str]
    low: float
    high: float
    decimals: int
    prefix: str
    suffix: str


class Line(NamedTuple):
    words: str
    # Each with its anchor, its operation and its other parts.
    points: list[list[str]]
    place: str


@dataclass
class Domain:
    """An invented table with its sentences. One with no shape holds wordings for any table."""

    titles: list[str]
    shape: str = ""
    step: str = "none"
    dimensions: dict[str, Dimension] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)


def read_domains(files: Iterable[Path] = ()) -> list[Domain]:
    domains: list[Domain] = []
    for file in files or sorted(WORDINGS.glob("*.txt")):
        for number, text in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            try:
                _add(text.strip(), domains, f"{file.name}:{number}")
            except (ValueError, IndexError) as error:
                raise SortieError("data", f"{file.name}:{number} is not in the notation: {error}") from error
    return domains


def parts_of(point: str) -> list[str]:
    return _PART.findall(point)


def _listed(text: str | None, mark: str) -> list[str]:
    return [own.strip() for own in (text or "").split(mark) if own.strip()]


def _add(text: str, domains: list[Domain], place: str) -> None:
    if text.startswith("=="):
        domains.append(Domain(_listed(text[2:], "|")))
    elif text.startswith("rows:"):
        domains[-1].shape, domains[-1].step = [*text.split()[1:], "none"][:2]
    elif " :: " in text:
        words, *points = text.split(" :: ")
        line = Line(words, list(map(parts_of, points)), place)
        if unknown := {point[1] for point in line.points} - set(OPERATIONS):
            raise ValueError(f"there is no operation {min(unknown)}")
        domains[-1].lines.append(line)
    elif found := _FIELD.fullmatch(text):
        kind, key, headers, content, nouns = found.groups()
        names = _listed(headers, "|")
        spoken = _listed(nouns, ";") or [names[0].lower()]
        if kind == "dim":
            domains[-1].dimensions[key] = Dimension(names, _listed(content, ";"), spoken)
        elif bounds := _RANGE.fullmatch(content):
            prefix, low, suffix, high = bounds.groups()
            decimals = len(low.partition(".")[2])
            domains[-1].measures[key] = Measure(names, spoken, float(low), float(high), decimals, prefix, suffix)
        else:
            raise ValueError("a measure needs a range")
    elif text:
        raise ValueError("it is no title, field or sentence")
