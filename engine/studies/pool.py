"""The tables that a study may draw on: what other systems wrote about them, and which our models trained on."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, get_args

from engine.display import counted
from engine.errors import SortieError
from engine.tables.formats.delimited import read_delimited
from engine.tables.formats.detection import SUFFIXES, is_workbook, open_workbook
from engine.tables.formats.encodings import decode
from engine.tables.reader import fallback_title, parse_table
from engine.tables.table import Table, fingerprint
from engine.tables.values import fold

# What each part of a record may be called, in order of preference.
_NAMES = {
    "table": ("table", "table id", "table name", "csv id", "file", "file name", "filename", "id"),
    "sentence": ("sentence", "sentences", "text", "output", "outputs", "prediction", "description", "hypothesis"),
    "system": ("system", "model"),
}
_HEADER_WITHIN = 20
# A system's name if the file gives one, a table's name, and a sentence.
_Line = tuple[str, str, str]
REFERENCES = "Human"
_NAMES_LISTED = 5
_ENDINGS = re.compile(rf"(?:{'|'.join(map(re.escape, (*SUFFIXES, '.txt')))})+$")
IfTrained = Literal["refuse", "skip", "keep"]
IF_TRAINED: tuple[IfTrained, ...] = get_args(IfTrained)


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
        raise _bad_outputs(f"{file_name} has no sentences.")
    if len(found) == 1:
        return [Written(name or system or PurePath(file_name).stem, tables) for system, tables in found.items()]
    if "" in found:
        raise _bad_outputs(f"{file_name} names no system for its sentence about “{next(iter(found['']))}”.")
    if name in found:
        return [Written(name, found[name])]
    if name:
        raise _bad_outputs(f"{file_name} has the systems {', '.join(found)}. Name one of them, or none to take all.")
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
    raise _bad_outputs(f"{file_name} needs a header with the columns “table” and “sentence”, and may have “system”.")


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
            raise _bad_outputs(f"{file_name}, line {getattr(error, 'lineno', line)}, is not JSON: {reason}.") from error
        yield line, value


def _from_record(record: object, place: str) -> Iterator[_Line]:
    if not isinstance(record, dict):
        raise _bad_outputs(f"{place} is not an object with “table” and “sentence”.")
    table, sentence, system = (_part(list(record), part) for part in _NAMES)
    name = record.get(table)
    if not isinstance(name, (str, int)) or not str(name).strip():
        raise _bad_outputs(f"{place} names no table.")
    if sentence is None:
        raise _bad_outputs(f"{place} has no “sentence”.")
    for found in _sentences(record[sentence], place):
        yield str(record.get(system) or "").strip(), str(name).strip(), found


def _sentences(given: object, place: str) -> Iterator[str]:
    for each in given if isinstance(given, list) else [given]:
        # LogicNLG's references are lists that begin with the sentence.
        sentence = each[0] if isinstance(each, list) and each else each
        if sentence is not None and not isinstance(sentence, str):
            raise _bad_outputs(f"{place} has something other than a sentence or a list of sentences.")
        yield (sentence or "").encode(errors="replace").decode()


def _part(keys: Sequence[str], part: str) -> str | None:
    plain = {" ".join(re.split(r"[\s_-]+", key.strip().casefold())): key for key in reversed(keys)}
    return next((plain[name] for name in _NAMES[part] if name in plain), None)


def _bad_outputs(message: str) -> SortieError:
    return SortieError("outputs", message)


@dataclass(frozen=True)
class PoolTable:
    name: str
    title: str
    # A data set has thousands of tables, so each is read only once it is drawn.
    read: Callable[[], Table]
    # What people wrote about it.
    references: Sequence[str] = ()


@dataclass(frozen=True)
class Pool:
    # As it reads after "from".
    source: str
    candidates: Sequence[PoolTable]
    notes: Sequence[str] = ()
    # The data set whose training split it is.
    trains: str = ""

    def __post_init__(self) -> None:
        if not self.candidates:
            raise SortieError("study", " ".join([f"There is no table in {self.source}.", *self.notes]))
        name, count = Counter(candidate.name for candidate in self.candidates).most_common(1)[0]
        if count > 1:
            raise SortieError("study", f"Two tables are called “{name}”. Rename one of them.")

    def references(self, name: str | None = None) -> Written:
        sentences = {candidate.name: candidate.references for candidate in self.candidates if candidate.references}
        if not sentences:
            raise SortieError("study", "Only a data set has human references. Import your own as a file of outputs.")
        return Written(name or REFERENCES, sentences)


def pool_of_files(source: str, files: Iterable[tuple[str, bytes]], sheet: str | None = None) -> Pool:
    """A file that cannot be read is noted and left out."""
    candidates, notes = [], []
    for name, content in files:
        try:
            table = parse_table(content, name=name, sheet=sheet)
        except SortieError as error:
            notes.append(f"Left out: {error.message}")
        else:
            candidates.append(candidate_of(name, table))
            notes += [f"{name}: {note}" for note in table.as_read.unasked_notes]
    return Pool(source, candidates, notes)


def candidate_of(name: str, table: Table) -> PoolTable:
    titled = table.with_title(table.title or fallback_title(name, table))
    return PoolTable(name, titled.title, lambda: titled)


@dataclass(frozen=True)
class Matched:
    """One system's sentences, matched with the pool."""

    system: str
    # By the candidate's name.
    sentences: Mapping[str, Sequence[str]]
    # The pool's tables that it has no sentence for, and its own names that are of no one table.
    missing: Sequence[str]
    unmatched: Sequence[str]

    @property
    def notes(self) -> list[str]:
        missing = f"{self.system} has no sentence for {listed(self.missing, 'table')}. No system is judged on those."
        unmatched = f"{self.system} has sentences for {listed(self.unmatched, 'name')} that no one table matches."
        return [missing] * bool(self.missing) + [unmatched] * bool(self.unmatched)


def cover(pool: Pool, written: Written) -> Matched:
    """A name matches a table's own, or else that without its folder, ending and case, or else its title."""
    exact = {candidate.name: candidate.name for candidate in pool.candidates}
    loose = _unambiguous((_bare(candidate.name), candidate.name) for candidate in pool.candidates)
    titled = _unambiguous((fold(candidate.title), candidate.name) for candidate in pool.candidates)
    sentences: dict[str, list[str]] = {}
    unmatched = []
    for given, found in written.sentences.items():
        if name := exact.get(given) or loose.get(_bare(given)) or titled.get(fold(given)):
            sentences.setdefault(name, []).extend(found)
        else:
            unmatched.append(given)
    return Matched(written.name, sentences, [name for name in exact if not any(sentences.get(name, ()))], unmatched)


def listed(names: Sequence[str], noun: str) -> str:
    shown = [*(name[:80] for name in names[:_NAMES_LISTED]), *["…"] * (len(names) > _NAMES_LISTED)]
    return f"{counted(len(names), noun)} ({', '.join(shown)})"


def _bare(name: str) -> str:
    return _ENDINGS.sub("", re.split(r"[/\\]", fold(name))[-1])


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for key, name in pairs:
        found[key] = None if key in found else name
    return found


class Training(NamedTuple):
    """What a model has learnt from."""

    # Fingerprints.
    tables: frozenset[str] = frozenset()
    # Those whose training split it saw.
    data_sets: frozenset[str] = frozenset()
    # False if it may have seen other tables too.
    is_whole: bool = True


class Exposure(NamedTuple):
    pool: Pool
    # By the system's name.
    trainings: Mapping[str, Training]

    @property
    def is_possible(self) -> bool:
        return any(own.tables or self.pool.trains in own.data_sets for own in self.trainings.values())

    def systems(self, table: Table) -> list[str]:
        """Those that trained on it."""
        return [
            name
            for name, own in self.trainings.items()
            if self.pool.trains in own.data_sets or (own.tables and fingerprint(table) in own.tables)
        ]

    def lines(self, tables: Iterable[tuple[str, Table]]) -> list[str]:
        found: dict[str, list[str]] = {}
        for name, table in tables:
            for system in self.systems(table):
                found.setdefault(system, []).append(name)
        return [f"{system} was trained on {listed(names, 'sampled table')}." for system, names in found.items()]

    def refuse(self, tables: Iterable[tuple[str, Table]]) -> None:
        if lines := self.lines(tables):
            advice = (
                "Its ratings there would say nothing of new tables. Choose other tables, or choose to skip such tables "
                "or to keep them, which the report then states (the command's option is --if-trained)."
            )
            raise SortieError("study", " ".join([*lines, advice]))

    def notes(self, tables: Iterable[tuple[str, Table]]) -> list[str]:
        """For the report."""
        kept = [f"{line} Those were not held out from it, which may raise its scores." for line in self.lines(tables)]
        unknown = (name for name, own in self.trainings.items() if not own.is_whole)
        return [*kept, *(f"It is not known which tables {name} was trained on." for name in unknown)]
