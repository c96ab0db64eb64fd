"""Reading other systems' sentences from CSV, JSONL or LogicNLG's JSON."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from engine.errors import SortieError
from engine.tables.formats.encodings import decode
from engine.tables.formats.plain.delimited import read_delimited
from engine.tables.formats.workbooks import is_workbook, open_workbook

# What each part of a record may be called, in order of preference.
_NAMES = {
    "table": ("table", "table id", "table name", "csv id", "file", "file name", "filename", "id"),
    "sentence": ("sentence", "sentences", "text", "output", "outputs", "prediction", "description", "hypothesis"),
    "system": ("system", "model"),
}
_HEADER_WITHIN = 20
# A system's name if the file gives one, a table's name, and a sentence.
_Line = tuple[str, str, str]


@dataclass(frozen=True)
class Written:
    """A system whose sentences exist already."""

    name: str
    # By the table's name in the file. An empty sentence keeps its place, so that lists stay aligned between systems.
    sentences: Mapping[str, Sequence[str]]


def read_outputs(content: bytes, file_name: str, name: str | None = None) -> list[Written]:
    """One system, called `name` or after the file, unless the file names several."""
    found: dict[str, dict[str, list[str]]] = {}
    for system, table, sentence in _lines(content, file_name):
        found.setdefault(system, {}).setdefault(table, []).append(sentence.strip())
    if not any(any(sentences) for tables in found.values() for sentences in tables.values()):
        raise _fault(f"{file_name} has no sentences.")
    if len(found) == 1:
        return [Written(name or system or PurePath(file_name).stem, tables) for system, tables in found.items()]
    if "" in found:
        raise _fault(f"{file_name} names no system for its sentence about “{next(iter(found['']))}”.")
    if name in found:
        return [Written(name, found[name])]
    if name:
        raise _fault(f"{file_name} has the systems {', '.join(found)}. Name one of them, or none to take all.")
    return [Written(system, tables) for system, tables in found.items()]


def _lines(content: bytes, file_name: str) -> Iterator[_Line]:
    if is_workbook(content):
        return _from_rows(open_workbook(content, file_name).sheet().grid, file_name)
    text = decode(content, file_name)
    if text.lstrip().startswith(("{", "[")):
        return _from_json(text, file_name)
    return _from_rows(read_delimited(text, file_name)[0], file_name)


def _from_rows(rows: Sequence[Sequence[str]], file_name: str) -> Iterator[_Line]:
    for at, header in enumerate(rows[:_HEADER_WITHIN]):
        if _part(header, "table") and _part(header, "sentence"):
            for number, row in enumerate(rows[at + 1 :], at + 2):
                if any(cell.strip() for cell in row) and row != header:
                    padded = [*row, *[""] * len(header)]
                    yield from _from_record(dict(zip(header, padded, strict=False)), f"{file_name}, row {number},")
            return
    raise _fault(f"{file_name} needs a header with the columns “table” and “sentence”, and may have “system”.")


def _from_json(text: str, file_name: str) -> Iterator[_Line]:
    values = list(_json_values(text, file_name))
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, list):
        for number, record in enumerate(whole, 1):
            yield from _from_record(record, f"{file_name}, record {number},")
    elif isinstance(whole, dict) and not (_part(list(whole), "table") and _part(list(whole), "sentence")):
        for table, sentences in whole.items():
            yield from (("", table, found) for found in _sentences(sentences, f"{file_name}, at “{table}”,"))
    else:
        for line, record in values:
            yield from _from_record(record, f"{file_name}, line {line},")


def _json_values(text: str, file_name: str) -> Iterator[tuple[int, Any]]:
    """One value for JSON, and one a line for JSONL, each with the number of its line."""
    decoder, visible = json.JSONDecoder(), re.compile(r"\S")
    line, start, end = 1, 0, 0
    while found := visible.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too deep or too long")
            raise _fault(f"{file_name}, line {getattr(error, 'lineno', line)}, is not JSON: {reason}.") from error
        yield line, value


def _from_record(record: object, place: str) -> Iterator[_Line]:
    if not isinstance(record, dict):
        raise _fault(f"{place} is not an object with “table” and “sentence”.")
    table, sentence, system = (_part(list(record), part) for part in _NAMES)
    name = record.get(table)
    if not isinstance(name, (str, int)) or not str(name).strip():
        raise _fault(f"{place} names no table.")
    if sentence is None:
        raise _fault(f"{place} has no “sentence”.")
    for found in _sentences(record[sentence], place):
        yield str(record.get(system) or "").strip(), str(name).strip(), found


def _sentences(given: object, place: str) -> Iterator[str]:
    for each in given if isinstance(given, list) else [given]:
        # LogicNLG's references are lists that begin with the sentence.
        sentence = each[0] if isinstance(each, list) and each else each
        if sentence is not None and not isinstance(sentence, str):
            raise _fault(f"{place} has something other than a sentence or a list of sentences.")
        yield (sentence or "").encode(errors="replace").decode()


def _part(keys: Sequence[str], part: str) -> str | None:
    plain = {" ".join(re.split(r"[\s_-]+", key.strip().casefold())): key for key in reversed(keys)}
    return next((plain[name] for name in _NAMES[part] if name in plain), None)


def _fault(message: str) -> SortieError:
    return SortieError("outputs", message)
