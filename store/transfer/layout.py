"""The lines of a full export. Each has a `kind`; the first is the header and the last is the end."""

from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, Strict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict  # pydantic takes the standard one only from Python 3.12

from engine.annotating.annotation import Lesson
from engine.errors import SortieError
from engine.tables.values import CellType
from engine.validation import first_fault
from store.schema.base import storable
from store.workbench.records import Ordering, Verdict

EXPORT_FORMAT = 1
HEADER, END = "sortie export", "end"
Record = dict[str, Any]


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
