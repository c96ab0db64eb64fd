"""A file's header and rows, each row with the line that it starts on."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

from engine.errors import SortieError
from engine.spreadsheet import unguarded
from engine.studies.rating_files.choices import Choices
from engine.studies.rating_files.headers import role_of
from engine.tables.formats.encodings import decode
from engine.tables.formats.plain.delimited import read_delimited
from engine.tables.formats.workbooks import is_workbook, open_workbook
from engine.tables.grids.limits import MAX_BYTES, check_extent

_BREAK = re.compile(r"\r\n?|\n")
_TOTAL = re.compile(r"(grand )?(total|sum|mean|average|kappa|(% ?)?agreement)s?:?", re.IGNORECASE)
_UNSEEN = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\u2060\ufeff"))


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    rows: list[Line]
    notes: list[str]
    # What a platform's documentation says of its export.
    known: Choices = field(default_factory=Choices)

    def column(self, at: int) -> list[str]:
        return [row.cells[at] for row in self.rows]

    def varies(self, at: int, within: int) -> bool:
        return len({(row.cells[within], row.cells[at]) for row in self.rows}) > len(set(self.column(within)))


def read_sheet(data: bytes, name: str) -> Sheet:
    """A title above the header is passed over, and so are repeats of the header and totals at the foot."""
    if len(data) > MAX_BYTES:
        raise SortieError("limit", f"{name} is larger than {MAX_BYTES // 2**20} MB.")
    grid, notes = _grid(data, name)
    width = max((len(line.cells) for line in grid), default=0)
    lines = [Line(number, [*map(clean, cells), *[""] * (width - len(cells))]) for number, cells in grid]
    lines = [line for line in lines if any(line.cells)]
    filled = [sum(map(bool, line.cells)) for line in lines[:20]]
    known = (at for at, line in enumerate(lines[:20]) if len({*map(role_of, line.cells)} - {None}) > 2)
    full = (at for at, count in enumerate(filled) if count > 1 and count * 2 > max(filled))
    if (at := next(known, next(full, None))) is None:
        raise SortieError("ratings", f"{name} has {'only one column' if lines else 'nothing in it'}.")
    rows = [line for line in lines[at + 1 :] if line.cells != lines[at].cells]
    totals = [row for row in rows[-3:] if _TOTAL.fullmatch(row.cells[0])]
    notes += [f"Line {row.number} is left out as a total." for row in totals]
    if not (rows := [row for row in rows if row not in totals]):
        raise SortieError("ratings", f"{name} has a header and no ratings.")
    return Sheet(name, lines[at].cells, rows, notes)


def clean(cell: str) -> str:
    """One form for text that looks the same."""
    return unguarded(" ".join(normalize("NFC", cell.translate(_UNSEEN)).split()))


def _grid(data: bytes, name: str) -> tuple[list[Line], list[str]]:
    if is_workbook(data):
        sheet = open_workbook(data, name).sheet()
        return [Line(number, list(row)) for number, row in enumerate(sheet.grid, 1)], list(sheet.notes)
    text = decode(data, name)
    if re.match(r'\s*(\[\s*[{\]]|\{\s*")', text):
        return _json_grid(text, name), []
    lines, number = [], 2 if re.match('"?sep=.', text) else 1
    for row in read_delimited(text, name)[0]:
        lines.append(Line(number, row))
        number += 1 + len(_BREAK.findall(" ".join(row)))
    if all(len(line.cells) < 2 for line in lines):  # lined up with spaces
        return [Line(number, " ".join(cells).split()) for number, cells in lines], []
    return lines, []


def _json_grid(text: str, name: str) -> list[Line]:
    """A record's place in the list stands for its line."""
    try:
        given = json.loads(text) if text.lstrip()[0] == "[" else map(json.loads, filter(str.strip, _BREAK.split(text)))
        records = [(number, each) for number, record in enumerate(given, 1) for each in _annotations(record)]
        header = list(dict.fromkeys(key for _, record in records for key in record))
        check_extent(name, len(records), len(header))
        return [Line(0, header), *(Line(at, [as_cell(record.get(key)) for key in header]) for at, record in records)]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise SortieError("ratings", f"{name} is not a JSON list of ratings or of tasks ({error}).") from error


def _annotations(task: dict[str, Any]) -> list[dict[str, Any]]:
    """A task of Label Studio as the rows of its CSV export. Any other record is one row."""
    if "annotations" not in task:
        return [task]
    rows = []
    for each in task["annotations"]:
        person, answers = each["completed_by"], dict[str, list[object]]()
        for result in [] if each.get("was_cancelled") else each["result"]:
            if "from_name" in result:  # a relation has none
                answers.setdefault(clean(result["from_name"]), []).append(result["value"])
        person = person.get("email") or person["id"] if isinstance(person, dict) else person
        data = {f"data.{key}": value for key, value in task.get("data", {}).items()}
        rows.append({**answers, "id": task["id"], "annotator": person, "annotation_id": each.get("id"), **data})
    return rows


def as_cell(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
