"""A data set's split as a benchmark: what is asked for each table, and a system's outputs set against that."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.display import counted
from engine.errors import SortieError
from engine.models.generators.words import split, without_full_stop
from engine.tables.formats.encodings import decode
from train.datasets import SPLITS, Entry, Split, data_folder_for, data_set, load
from train.datasets.catalogue import DataSet

_SPLITS: dict[str, Split] = {"val": "validation", "valid": "validation", "dev": "validation"}
_SPLITS |= {own: own for own in SPLITS}
# SciGen's references are paragraphs, so a system's sentences are joined into one.
SENTENCES_IN_A_PARAGRAPH = 5

MOST_BYTES = 50_000_000
_SHAPES = (
    "Give JSON that maps each table's id to its sentences, or a list or lines in the order of the data set's file."
)
_NAMED = 5


@dataclass(frozen=True)
class Benchmark:
    data_set: DataSet
    split: Split
    data: Path
    entries: dict[str, Entry]

    @classmethod
    def open(cls, name: str, split: str, data: Path | None) -> Benchmark:
        known = _SPLITS.get(split.lower())
        if known is None:
            raise SortieError("usage", f"There is no split “{split}”. Choose from {', '.join(SPLITS)}.")
        folder = data_folder_for(name, data)
        return cls(data_set(name), known, folder, {entry.table_id: entry for entry in load(name, folder, known)})

    def first(self, tables: int | None) -> Benchmark:
        return Benchmark(self.data_set, self.split, self.data, dict(list(self.entries.items())[:tables]))

    @property
    def style(self) -> str:
        return self.data_set.publication.style

    @property
    def has_paragraphs(self) -> bool:
        return any(entry.paragraphs for entry in self.entries.values())

    @property
    def title(self) -> str:
        return f"{self.data_set.title}'s {self.split} split"


def references(entry: Entry) -> list[str]:
    return entry.paragraphs or entry.sentences


def in_style(sentence: str, style: str) -> str:
    """Tokenised as the data set's references are. Words are not changed, so nothing is lemmatised."""
    if style not in ("logicnlg", "logic2text") or not sentence.strip():
        return sentence
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)|[“”]", "", without_full_stop(sentence)).replace("’", "'")
    words = split(re.sub(r"(?<=\w)-(?=\w)", " - ", plain))
    return (
        " ".join(words)
        if style == "logicnlg"
        else " ".join(re.sub(r"[()%]", r" \g<0> ", " ".join(words)).split()) + " ."
    )


@dataclass(frozen=True)
class Outputs:
    sentences: Mapping[str, Sequence[str]]
    # Tables' ids: with no output; that the split lacks; with more or fewer outputs than references; with a blank one.
    missing: Sequence[str] = ()
    unknown: Sequence[str] = ()
    misaligned: Sequence[str] = ()
    empty: Sequence[str] = ()

    def in_style(self, style: str) -> Outputs:
        return replace(self, sentences={key: [in_style(t, style) for t in own] for key, own in self.sentences.items()})

    @property
    def faults(self) -> dict[str, Sequence[str]]:
        return {name: getattr(self, name) for name in FAULTS}


FAULTS = {
    "missing": "with no output, which the figures leave out",
    "unknown": "that the split does not have, which the figures leave out",
    "misaligned": "with more or fewer outputs than references, scored as they are",
    "empty": "with a blank output, which scores 0",
}


def fault_lines(faults: Mapping[str, Any]) -> list[str]:
    return [
        f"{counted(len(ids), 'table')} {meaning}: {', '.join(ids[:_NAMED])}{', …' * (len(ids) > _NAMED)}"
        for name, meaning in FAULTS.items()
        if (ids := faults.get(name))
    ]


def read_outputs(path: Path, benchmark: Benchmark) -> Outputs:
    try:
        with path.open("rb") as file:
            return parse_outputs(file.read(MOST_BYTES + 1), path.name, benchmark)
    except OSError as error:
        raise SortieError("data", f"{path} cannot be read: {error.strerror}.") from error


def parse_outputs(content: bytes, name: str, benchmark: Benchmark) -> Outputs:
    if len(content) > MOST_BYTES:
        raise SortieError("limit", f"{name} is larger than {MOST_BYTES // 10**6} MB.")
    if not (text := _decoded(content, name)).strip():
        raise SortieError("data", f"{name} is empty. {_SHAPES}")
    if not name.lower().endswith(".json") and not text.lstrip().startswith(("{", '["', "[\n", "[\r")):
        return aligned(_by_order(_lines(text, benchmark), name, benchmark), benchmark)
    try:
        stored = json.loads(text, object_pairs_hook=lambda pairs: _once_each(pairs, name))
    except (ValueError, RecursionError) as error:
        raise SortieError("data", f"{name} is not valid JSON, or is cut short: {error}.") from error
    if isinstance(stored, dict) and list(stored) == list(map(str, range(len(stored) or 1))):  # SciGen's numbering
        stored = list(stored.values())
    if isinstance(stored, list):
        return aligned(
            _by_order([_text(own, name, f"output {n}") for n, own in enumerate(stored, 1)], name, benchmark), benchmark
        )
    if not isinstance(stored, dict):
        raise SortieError("data", f"{name} holds no outputs. {_SHAPES}")
    lists = {key: own if isinstance(own, list) else [own] for key, own in stored.items()}
    return aligned({key: [_text(each, name, f"“{key[:80]}”") for each in own] for key, own in lists.items()}, benchmark)


def aligned(sentences: Mapping[str, Sequence[str]], benchmark: Benchmark) -> Outputs:
    entries = benchmark.entries
    known = {key: own for key in entries if (own := sentences.get(key))}
    if not known:
        such = f" It has “{next(iter(sentences))[:80]}”, and the split “{next(iter(entries))}”." if sentences else ""
        raise SortieError(
            "data", f"No output is for a table of {benchmark.title}.{such} Check the data set and the split."
        )
    if benchmark.has_paragraphs:
        known = {key: _as_paragraphs(own, len(references(entries[key]))) for key, own in known.items()}
    return Outputs(
        known,
        [key for key in entries if key not in known],
        [key for key in sentences if key not in entries],
        [key for key, own in known.items() if len(own) != len(references(entries[key]))],
        [key for key, own in known.items() if not all(map(str.strip, own))],
    )


def _as_paragraphs(texts: Sequence[str], wanted: int) -> Sequence[str]:
    """More texts than references are the sentences of one paragraph, which stands for each reference."""
    return [" ".join(texts)] * wanted if len(texts) > wanted else texts


def _lines(text: str, benchmark: Benchmark) -> list[str]:
    """A blank line is a blank output, unless it comes after the last one that is wanted."""
    lines = text.replace("\r\n" if "\n" in text else "\r", "\n").removesuffix("\n").split("\n")
    wanted = 1 + max(place for entry in benchmark.entries.values() for place in entry.places)
    return lines if any(map(str.strip, lines[wanted:])) else lines[:wanted]


def _by_order(texts: Sequence[str], name: str, benchmark: Benchmark) -> dict[str, list[str]]:
    """One too few would shift all the rest, so the count must be right."""
    places = [place for entry in benchmark.entries.values() for place in entry.places]
    if len(set(places)) < len(places):
        raise SortieError("data", f"{benchmark.title} is in several files. Score each, or give the tables' ids.")
    if len(texts) != (wanted := max(places) + 1):
        counts = f"{name} has {counted(len(texts), 'output')}, and {benchmark.title} has {wanted:,} references"
        raise SortieError("data", f"{counts}, so they cannot be matched by their order. {_SHAPES}")
    return {key: [texts[place] for place in entry.places] for key, entry in benchmark.entries.items()}


def _decoded(content: bytes, name: str) -> str:
    try:
        return decode(content, name)
    except SortieError:
        raise SortieError("data", f"{name} is not text. {_SHAPES}") from None


def _once_each(pairs: list[tuple[str, Any]], name: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise SortieError("data", f"{name} has “{key[:80]}” twice.")
        found[key] = value
    return found


def _text(found: Any, name: str, place: str) -> str:
    if found is not None and not isinstance(found, str):
        raise SortieError(
            "data", f"In {name}, {place} has {json.dumps(found)[:40]} where a sentence belongs. {_SHAPES}"
        )
    return (found or "").encode(errors="replace").decode()
