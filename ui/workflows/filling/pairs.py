"""A person's own sentences: a CSV, xlsx or JSONL file with `table` and `sentence`, and perhaps `title` and `sheet`."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from engine import SortieError
from engine.tables.choices import NO_CHOICES, Choices
from engine.tables.formats.delimited import SEPARATORS, read_delimited
from engine.tables.formats.detection import is_workbook, open_workbook
from engine.tables.formats.encodings import decode
from engine.tables.grids.limits import check_bytes
from engine.tables.values import fold
from ui.workflows.filling.supply import Batch, File, Supply, file_at

_NEEDED = ("table", "sentence")
_HEADER_WITHIN = 50
_TOO_WIDE = "\ufffe"


def pairs_supply(
    pairs: File, tables: Sequence[File], folder: Path | None = None, choices: Choices = NO_CHOICES
) -> Supply:
    """A table's name is sought among `tables`, and then in `folder`. Its first title counts.

    A line's own `sheet` comes before that of `choices`.
    """
    grouped: dict[tuple[str, str], list[str]] = defaultdict(list)
    titles: dict[tuple[str, str], str] = {}
    problems = []
    for place, record in _records(pairs):
        name, sentence, title, sheet = (_text(record, key) for key in (*_NEEDED, "title", "sheet"))
        if name and sentence:
            grouped[name, sheet].append(sentence)
            titles[name, sheet] = titles.get((name, sheet)) or title
        else:
            problems.append(f"{pairs.name}, {place}: it needs a “table” and a “sentence”.")
    if not grouped and not problems:
        raise SortieError("usage", f"{pairs.name} has no sentences.")
    batches, known = [], _by_name(tables)
    for (name, sheet), sentences in grouped.items():
        try:
            file = _find(name, known, folder)._replace(choices=replace(choices, sheet=sheet or choices.sheet))
            read = partial(file.table, titles[name, sheet] or None)
            batches.append(Batch(name, pairs.name, read, sentences))
        except SortieError as error:
            problems.append(f"{pairs.name}: {error.message} Sentences left out: {len(sentences)}.")
    return Supply(batches, problems)


def _text(record: Mapping[str, Any], key: str) -> str:
    value = record.get(key)
    # JSON can spell half a character, which no database stores.
    return str(value).strip().encode(errors="replace").decode() if type(value) in (str, int) else ""


def _records(pairs: File) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each with its place in the file."""
    content = pairs.content()
    check_bytes(pairs.name, len(content))
    if is_workbook(content):
        return _rows(open_workbook(content, pairs.name).sheet().grid, pairs.name)
    text = decode(content, pairs.name)
    if re.match(r"\s*\[\s*\{", text):
        raise SortieError("usage", f"{pairs.name} is one JSON list. Save it as JSONL, with an object on each line.")
    if text.lstrip().startswith("{") or pairs.name.lower().endswith(".jsonl"):
        return _lines(text)
    return _rows(read_delimited(_with_quotes(text), pairs.name)[0], pairs.name)


def _with_quotes(text: str) -> str:
    """Quotes each sentence that holds the separator. A line in which another cell might hold it gets a mark instead."""
    lines = io.StringIO(text, newline="").readlines()
    headers = ((at, mark, _names(line, mark)) for at, line in enumerate(lines[:_HEADER_WITHIN]) for mark in SEPARATORS)
    top, separator, header = next((found for found in headers if set(_NEEDED) <= set(found[2])), (0, "", []))
    if not header or '\\"' in text:
        return text
    before = header.index("sentence")
    after = len(header) - before - 1
    reader, end = csv.reader(lines[top:], delimiter=separator, skipinitialspace=True), 0
    for row in reader:
        start, end = end, reader.line_num
        if end - start > 1 or not any(map(str.strip, row[len(header) :])):
            continue
        cells = lines[top + start].rstrip(f"\r\n{separator}").split(separator)
        if set(header) <= {*_NEEDED, "sheet"} and not any(separator in cell for cell in row[:before]):
            cells[before : len(cells) - after] = [_quoted(separator.join(cells[before : len(cells) - after]))]
        else:
            cells = [_TOO_WIDE] * len(header)
        lines[top + start] = separator.join(cells) + "\n"
    return "".join(lines)


def _names(line: str, separator: str) -> list[str]:
    return [fold(cell.strip(' "')) for cell in line.rstrip(f"\r\n{separator}").split(separator)]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _lines(text: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            yield f"line {number}", {fold(key): value for key, value in record.items()}
        elif line.strip():
            yield f"line {number} (not a JSON object)", {}


def _rows(grid: Sequence[Sequence[str]], name: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    top = next((at for at, row in enumerate(grid) if set(_NEEDED) <= set(map(fold, row))), None)
    if top is None:
        raise SortieError("usage", f"{name} needs a header with the columns “table” and “sentence”.")
    header = list(map(fold, grid[top]))
    for number, row in enumerate(grid[top + 1 :], top + 2):
        if _TOO_WIDE in row:
            yield f"row {number} (more cells than the header: put quotation marks around its sentence)", {}
        elif any(map(str.strip, row)) and list(map(fold, row)) != header:
            yield f"row {number}", dict(zip(header, row, strict=False))


def _by_name(files: Sequence[File]) -> dict[str, list[File]]:
    """A file answers to its path, to any ending of that, and to its name without the suffix."""
    known = defaultdict(list)
    for file in files:
        path = PurePosixPath(file.container, file.name)
        for name in {path.stem, *("/".join(path.parts[at:]) for at in range(len(path.parts)))}:
            known[fold(name)].append(file)
    return known


def _find(name: str, known: Mapping[str, Sequence[File]], folder: Path | None) -> File:
    path = PurePosixPath(name.replace("\\", "/"))
    # A browser uploads files without their folders.
    found = known.get(fold(str(path))) or [file for file in known.get(fold(path.name), ()) if not file.container]
    if len(found) > 1:
        raise SortieError("table", f"“{name}” could be {found[0].name} or {found[1].name}.")
    if found:
        return found[0]
    if folder is None:
        raise SortieError("table", f"“{name}” is not among the tables.")
    return file_at(folder / path)
