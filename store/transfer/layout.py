"""The lines of a full export, and finding a file's faults before the store is touched.

Each line has a `kind`. The first is the header and the last is the end.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, Strict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from engine.annotating.annotation import Annotation, Lesson
from engine.descriptions.description import fill
from engine.errors import SortieError, check_format
from engine.tables.column import ABSENT
from engine.tables.table import Table, fingerprint
from engine.tables.values import CellType
from engine.validation import first_fault
from store.database.schema import storable
from store.workbench.collections import collection_name, item_key
from store.workbench.records import Ordering, Settings, Verdict

EXPORT_FORMAT = 1
HEADER, END = "sortie export", "end"
Record = dict[str, Any]

_NOT_AN_EXPORT = "This is not a full export of Sortie. Exports of gold alone and CSV files cannot be imported."


def _in_utc(moment: datetime) -> datetime:
    return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None)


_Part = TypeVar("_Part")
_Maybe = Annotated[_Part | None, Field(default=None)]
# As the store would keep it, so that the two can be compared.
_Prose = Annotated[str, AfterValidator(storable)]
_Time = Annotated[datetime, Strict(False), AfterValidator(_in_utc)]


class _Annotation(TypedDict):
    template: str
    order: list[str]
    programmes: dict[str, str]
    stated: dict[str, str]
    claim: str


class _Made(TypedDict):
    author: _Prose
    created_at: _Time
    model: _Maybe[_Prose]
    text: _Prose
    reason: _Prose


class _Answer(_Made):
    verdict: Verdict
    annotation: _Annotation
    comment: _Prose
    seconds: _Maybe[float]


class _Revision(_Made):
    title: _Prose
    order: list[str]
    programmes: dict[str, str]
    suggestion: _Maybe[dict[str, str]]
    withdrawn: bool


class _Assignment(TypedDict):
    author: _Prose
    skipped: bool
    shows_suggestion: bool
    edits: _Maybe[Record]
    touched_at: _Time


class _Settings(TypedDict):
    overlap: int
    ordering: Ordering
    lease_minutes: float
    blind_share: float
    is_open: bool


class _Suggestion(TypedDict):
    annotation: _Annotation
    model: _Maybe[_Prose]
    rivals: dict[str, list[str]]
    lesson: Lesson
    priority: Annotated[float, Field(ge=0, le=1)]
    logic: _Maybe[Annotated[str, Field(max_length=32), AfterValidator(storable)]]


class _TableLine(TypedDict):
    id: str
    table: Record


class _CollectionLine(TypedDict):
    name: _Prose
    settings: _Settings
    created_at: _Time


class _ItemLine(TypedDict):
    """Its `state` and `result`, and every revision's `number`, follow from the rest, and are not read."""

    collection: _Prose
    table: str
    title: _Prose
    source: _Prose
    sentence: _Prose
    marks: _Maybe[list[_Prose]]
    gold: _Maybe[Record]
    suggestion: _Suggestion
    answers: list[_Answer]
    assignments: list[_Assignment]
    created_at: _Time


class _CorrectionLine(TypedDict):
    table: str
    template: _Prose
    gold: _Maybe[Record]
    revisions: list[_Revision]


class _HoldLine(TypedDict):
    holder: _Prose
    fingerprints: list[str]


class _Column(TypedDict):
    name: str
    type: CellType
    texts: list[str]
    words: list[str]
    codes: list[int]


class TableContent(TypedDict):
    title: str
    summary_rows: list[int]
    notes: list[str]
    columns: list[_Column]


LINES = {
    "table": _TableLine,
    "collection": _CollectionLine,
    "item": _ItemLine,
    "correction": _CorrectionLine,
    "hold": _HoldLine,
}


@cache
def _checker(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(with_config(ConfigDict(strict=True))(shape))


def shaped(record: Record, shape: Any) -> Record:
    """Only the parts that the shape names."""
    try:
        found: Record = _checker(shape).validate_python(record)
    except ValidationError as error:
        raise SortieError("import", first_fault(error)) from error
    return found


def stamp(moment: datetime) -> str:
    return moment.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


def annotation_of(template: str, revision: Record) -> Record:
    """A correction's revision in the form of an answer's annotation."""
    parts = {"order": revision["order"], "programmes": revision["programmes"]}
    return {"template": template, **parts, "stated": {}, "claim": ""}


@dataclass
class Parcel:
    """A file's tables by their id, and its other records by their kind. Each record knows its `line`."""

    tables: dict[str, Table] = field(default_factory=dict)
    records: dict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))


def read_export(content: bytes) -> Parcel:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        with _at_line(content.count(b"\n", 0, error.start) + 1):
            raise SortieError("import", "It is not UTF-8 text.") from error
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    _check_header(lines[0][1] if lines else "")
    parcel, kind = Parcel(), None
    seen: dict[tuple[str, ...], int] = {}
    for number, line in lines[1:]:
        with _at_line(number):
            if kind == END:
                raise SortieError("import", "It comes after the export's end. Import one file at a time.")
            record = _parsed(line)
            if (kind := str(record.get("kind"))) not in (*LINES, END):
                raise SortieError("import", f"“kind” must be one of {', '.join([*LINES, END])}.")
            if kind != END:
                record = {**shaped(record, LINES[kind]), "line": number}
                if (first := seen.setdefault((kind, *_checked(kind, record, parcel, seen)), number)) != number:
                    raise SortieError("import", f"It is the same {kind} as line {first}.")
                parcel.records[kind].append(record)
    if kind != END:
        with _at_line(lines[-1][0]):
            raise SortieError("import", 'The file is cut short: an export\'s last line is {"kind": "end"}.')
    return parcel


@contextmanager
def _at_line(number: int) -> Iterator[None]:
    try:
        yield
    except (SortieError, OverflowError) as error:
        raise SortieError("import", f"Line {number}: {error} Nothing was imported.") from error


def _check_header(line: str) -> None:
    try:
        header = _parsed(line)
    except SortieError:
        header = {}
    if header.get("kind") != HEADER:
        raise SortieError("import", _NOT_AN_EXPORT if line else "The file is empty.")
    check_format(header.get("format"), EXPORT_FORMAT, "This export", "import")


def _parsed(line: str) -> Record:
    try:
        record = json.loads(line, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError) as error:
        where = f", at character {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise SortieError("import", f"It is not valid JSON{where}.") from error
    if not isinstance(record, dict):
        raise SortieError("import", "It is not a JSON object.")
    return record


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise SortieError("import", f"{text} is not a finite number.")
    return number


def _checked(kind: str, record: Record, parcel: Parcel, seen: dict[tuple[str, ...], int]) -> tuple[str, ...]:
    """Returns what tells the record from others of its kind."""
    if kind == "table":
        parcel.tables[record["id"]] = _table(record)
        return (record["id"],)
    if kind == "hold":
        if not all(re.fullmatch("[0-9a-f]{64}", found) for found in record["fingerprints"]):
            raise SortieError("import", "A fingerprint is 64 hexadecimal digits.")
        return (record["holder"],)
    if kind == "collection":
        record.update(name=collection_name(record["name"]), settings=Settings(**record["settings"]))
        return (record["name"],)
    if record["table"] not in parcel.tables:
        raise SortieError("import", "No earlier line has its table.")
    if kind == "correction":
        _check_correction(record, parcel.tables[record["table"]])
        return record["table"], record["template"]
    record.update(collection=collection_name(record["collection"]), key=item_key(record["table"], record["sentence"]))
    if ("collection", record["collection"]) not in seen:
        raise SortieError("import", "No earlier line has its collection.")
    _check_item(record)
    return record["collection"], record["key"]


def _table(record: Record) -> Table:
    try:
        table = Table.from_json(record["table"])
        shaped(record["table"], TableContent)
        fits = set(table.summary_rows) <= set(range(table.row_count)) and all(
            len(column.texts) == len(column.codes) == table.row_count
            and set(column.codes.tolist()) <= set(range(ABSENT, len(column.amounts) + len(column.words)))
            for column in table.columns
        )
        # These two read the source, which the id does not cover.
        fingerprint(table)
        table.to_json()
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise SortieError("import", f"Its table lacks a part, or has one of the wrong kind ({error!r}).") from error
    if not fits or table.digest != record["id"]:
        raise SortieError("import", "Its table was changed after the export: the cells do not match the id.")
    return table


def _check_correction(record: Record, table: Table) -> None:
    if not record["revisions"]:
        raise SortieError("import", "A correction has at least one revision.")
    for revision in record["revisions"]:
        annotation = Annotation.from_json(annotation_of(record["template"], revision))
    # Pages fill the last one, which programmes that wait for each other would stop.
    fill(table, annotation.template, annotation.programmes, annotation.order)


def _check_item(record: Record) -> None:
    if not all(part["author"].strip() for part in (*record["answers"], *record["assignments"])):
        raise SortieError("import", "Every answer and assignment needs an author.")
    for part in (record["suggestion"], *record["answers"]):
        Annotation.from_json(part["annotation"])
