"""What a fill is made of: tables from files, a folder or a zip, each with the sentences that are to be about it."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from random import Random
from typing import NamedTuple

from engine import SortieError, Table, parse_table, sheet_names
from engine.systems.describing import MOST_DESCRIPTIONS
from engine.tables.choices import NO_CHOICES, Choices
from engine.tables.formats.detection import FORMATS, SUFFIXES
from engine.tables.grids.limits import MAX_BYTES, file_bytes
from engine.tables.reader import fallback_title
from ui.examples import examples

_PROBLEMS_NAMED = 10
PER_TABLE = 5
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)
_OTHERS_NAMED = 5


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
