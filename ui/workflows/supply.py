"""What a fill is made of: tables from files, a folder or a zip, each with the sentences that are to be about it.

A person's own are in a CSV, xlsx or JSONL file with `table` and `sentence`, and perhaps `title` and `sheet`.
"""

from __future__ import annotations

import csv
import io
import json
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from random import Random
from typing import Any, NamedTuple

from engine import SortieError, Table, parse_table, sheet_names
from engine.systems.describing import MOST_DESCRIPTIONS
from engine.tables.choices import NO_CHOICES, Choices
from engine.tables.formats.delimited import SEPARATORS, read_delimited
from engine.tables.formats.detection import FORMATS, SUFFIXES, is_workbook, open_workbook
from engine.tables.formats.encodings import decode
from engine.tables.grids.limits import MAX_BYTES, check_bytes, file_bytes
from engine.tables.reader import fallback_title
from engine.tables.values import fold
from ui.examples import examples

_PROBLEMS_NAMED = 10
PER_TABLE = 5
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)
_OTHERS_NAMED = 5

_NEEDED = ("table", "sentence")
_HEADER_WITHIN = 50
_TOO_WIDE = "\ufffe"


@dataclass(frozen=True)
class Batch:
    # For messages.
    name: str
    # What its items can be filtered by: a file, a folder, a zip or a data set.
    source: str
    # A table is read only when its turn comes.
    read: Callable[[], Table]
    # People's sentences, or else how many the model is to write.
    sentences: Sequence[str] = ()
    to_write: int = 0

    @property
    def size(self) -> int:
        return len(self.sentences) or self.to_write


@dataclass(frozen=True)
class Supply:
    batches: Sequence[Batch] = ()
    # What had to be left out, and why.
    problems: Sequence[str] = ()
    notes: Sequence[str] = ()
    # The fingerprints of a data set's held-out tables, by split.
    held: Mapping[str, set[str]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(batch.size for batch in self.batches)

    def check(self) -> None:
        """Raises unless some table can be read."""
        problems = list(self.problems)
        for batch in self.batches:
            try:
                batch.read()
                return
            except SortieError as error:
                problems.append(error.message)
        raise SortieError("usage", "\n".join(["There is nothing to add.", *problems[:_PROBLEMS_NAMED]]))

    def sample(self, limit: int | None, seed: int) -> Supply:
        """Random tables, with `limit` sentences in all. A higher limit with the same seed begins with the same ones."""
        if limit is None:
            return self
        if limit < 1:
            raise SortieError("usage", "The limit is 1 sentence or more.")
        return replace(self, batches=list(_cut(Random(seed).sample(self.batches, len(self.batches)), limit)))


def _cut(batches: Iterable[Batch], room: int) -> Iterable[Batch]:
    for batch in batches:
        if room > 0:
            yield replace(batch, sentences=batch.sentences[:room], to_write=min(batch.to_write, room))
        room -= batch.size


class File(NamedTuple):
    # Inside its folder or zip, if it came in one.
    name: str
    content: Callable[[], bytes]
    container: str = ""
    choices: Choices = NO_CHOICES

    def table(self, title: str | None = None) -> Table:
        """One with no title of its own is called after its file."""
        table = parse_table(self.content(), title, self.name, **self.choices.to_json())
        return table.with_title(table.title or fallback_title(self.name, table))

    def each_sheet(self) -> list[File]:
        try:
            names = sheet_names(self.content(), self.name, self.choices.encoding)
        except SortieError:
            return [self]  # which gives the error when its turn comes
        return [self._replace(choices=replace(self.choices, sheet=name)) for name in names] if names[1:] else [self]


def uploaded_files(uploads: Iterable[tuple[str, bytes]]) -> list[File]:
    files: list[File] = []
    for name, content in uploads:
        files += _unzipped(name, io.BytesIO(content)) if _is_zip(name) else [File(name, partial(bytes, content))]
    return files


def files_at(paths: Iterable[Path]) -> list[File]:
    files: list[File] = []
    for path in paths:
        if path.is_dir():
            inside = ((found.relative_to(path).as_posix(), found) for found in sorted(path.rglob("*")))
            folder = path.resolve().name or str(path)
            visible = [(name, found) for name, found in inside if found.is_file() and not _is_hidden(name)]
            files += [File(name, partial(file_bytes, found), folder) for name, found in visible]
        else:
            files += _unzipped(path.name, path) if _is_zip(path.name) else [file_at(path)]
    return files


def file_at(path: Path) -> File:
    return File(path.name, partial(file_bytes, path))


def tables_supply(
    files: Sequence[File], per_table: int, choices: Choices = NO_CHOICES, every_sheet: bool = False
) -> Supply:
    """The model is to write about each. Of a folder or a zip, only what is named like a table is taken."""
    if not 1 <= per_table <= MOST_DESCRIPTIONS:
        raise SortieError("limit", f"The number of sentences a table must be between 1 and {MOST_DESCRIPTIONS}.")
    batches, others = [], []
    for file in files:
        if file.container and not file.name.lower().endswith(SUFFIXES):
            others.append(file.name)
        else:
            file = file._replace(choices=choices)
            sheets = file.each_sheet() if every_sheet else [file]
            batches += [Batch(file.name, file.container or file.name, own.table, to_write=per_table) for own in sheets]
    if not batches:
        raise SortieError("usage", f"There is no {FORMATS} file among these.")
    more = f" and {len(others) - _OTHERS_NAMED} more" if len(others) > _OTHERS_NAMED else ""
    passed_over = f"Not named like tables, and passed over: {', '.join(others[:_OTHERS_NAMED])}{more}."
    return Supply(batches, notes=[passed_over] if others else [])


def examples_supply(per_table: int) -> Supply:
    return Supply([Batch(title, "Examples", partial(_example, title), to_write=per_table) for title in examples()])


def _example(title: str) -> Table:
    return examples()[title]


def _is_zip(name: str) -> bool:
    """By its name, since a workbook is a zip too."""
    return name.lower().endswith(".zip")


def _is_hidden(name: str) -> bool:
    """What file managers and spreadsheets leave beside people's files."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)


def _unzipped(name: str, packed: Path | io.BytesIO) -> Iterator[File]:
    """Nothing is written to disk. A zip that cannot be opened is one file that cannot be read."""
    try:
        archive = zipfile.ZipFile(packed)
    except _BROKEN_ZIP as error:
        yield File(name, partial(_refuse, name, error))
        return
    for member in archive.infolist():
        inner = member.filename.replace("\\", "/")
        if not inner.endswith("/") and not _is_hidden(inner):
            yield File(inner, partial(_unpack, archive, member), name)


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(MAX_BYTES + 1)
    except _BROKEN_ZIP as error:
        return _refuse(member.filename, "it needs a password" if member.flag_bits & 1 else error)


def _refuse(name: str, reason: object) -> bytes:
    raise SortieError("table", f"{name} cannot be unpacked: {getattr(reason, 'strerror', None) or reason}.")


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
