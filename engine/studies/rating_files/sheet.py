"""A file's rows, and what a header says of its column.

Exports of Label Studio, MTurk, Qualtrics and Google Forms are known by their columns.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from unicodedata import normalize

from engine.errors import SortieError
from engine.spreadsheet import unguarded
from engine.studies.rating_files.choices import KappaOptions, OpenReading, Part
from engine.studies.rating_files.scales import is_blank, score_number
from engine.tables.formats.delimited import read_delimited
from engine.tables.formats.detection import is_workbook, open_workbook
from engine.tables.formats.encodings import decode
from engine.tables.grids.limits import MAX_BYTES, check_extent

_NAMES = {
    "item": "item subject unit sample example instance case task table document doc id sentence text question",
    "system": "system model method generator sys",
    "rater": "rater annotator judge coder worker participant reviewer evaluator assessor labeller labeler observer "
    "user marker grader prolificpid",
    "criterion": "criterion criteria aspect dimension metric attribute",
    "score": "score rating label value grade answer judgement judgment response annotation category",
    "scale": "scale",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_REMARK = re.compile(r"(?<![a-z])(comment|note|remark|feedback|reason|explanation|justification)s?(?![a-z])", re.I)
_CRITERION = re.compile(
    r"\b(fluen|correct|accura|adequa|faithful|factual|fidelity|coheren|consisten|relevan|informativ|natural|grammar"
    r"|grammatical|readab|quality|clarity|concise|complete|helpful|useful|logic|truth|overall|interesting)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(\D*?)[\W_]*(?:\d+|(?<=[ _(.#-])[^\W\d_])\W*")
# At a bracket, at the first separator, at the last, and before a final number.
_SPLITS = (r"(.+?) ?[\[(](.+)[\])]", r"([^\W_]+)[\W_]+(.+)", r"(.+?)[\W_]+([^\W_]+)", r"(\D+)(\d+)")

_BREAK = re.compile(r"\r\n?|\n")
_TOTAL = re.compile(r"(grand )?(total|sum|mean|average|kappa|(% ?)?agreement)s?:?", re.IGNORECASE)
_UNSEEN = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\u2060\ufeff"))
_LABEL_STUDIO = re.compile(r"id|annotator|annotation_id|created_at|updated_at|lead_time|agreement|data\..*|")
_QUALTRICS = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration.*|Finished|ResponseI[dD]|Recipient.*|External.*"
    r"|Location.*|DistributionChannel|UserLanguage|Q_.*|.*_(TEXT|DO(_.*)?|(First|Last) Click|Page Submit|Click Count)|",
    re.IGNORECASE,
)
_QUESTION_ID = re.compile(r'"ImportId": ?"(\d+_)?QID\d+([_#]\d+)*"')
# Previews, tests and spam, as text and as numbers.
_NO_RESPONSE = re.compile(r".*(Preview|Test|Spam).*|1|2|8|9|12|17")
_TIMESTAMP = re.compile(
    "Timestamp|Zeitstempel|Horodateur|Marca temporal|Carimbo de data/hora|Informazioni cronologiche|Tijdstempel"
    "|Sygnatura czasowa|Отметка времени|タイムスタンプ|时间戳记",
    re.IGNORECASE,
)
_RESPONDENT = re.compile(r"e-?mail( address)?|username|(what is )?(your )?(full )?name\W*", re.IGNORECASE)
_CONSENT = re.compile(r"^consent|\b(I|you) (consent|agree to (take part|participate))", re.IGNORECASE)
_QUIZ = re.compile(r"(total )?score|.* \[(score|feedback)\]|", re.IGNORECASE)


def role_of(header: str) -> str | None:
    """'Rater ID' and 'rater_name' are the rater, and 'Score (1-5)' is the score."""
    word = re.sub(r"[\W_]+", "", re.sub(r"\(\d+ *[-–/,].*\)", "", header).casefold())
    return _ROLES.get(word) or _ROLES.get(re.sub(r"(id|name|number|no|s)$", "", word))


def stem(header: str) -> str | None:
    """What a numbered header counts: 'coder' in 'Coder B' and in 'coder2'."""
    found = _NUMBERED.fullmatch(header.casefold())
    return found[1] if found else None


def is_numbered_rater(header: str, initials: Sequence[str] = ("r", "a", "j", "ann")) -> bool:
    return (word := stem(header) or "") in initials or role_of(word) == "rater"


def is_prose(header: str, cells: Sequence[str]) -> bool:
    """Whether a column holds remarks, marked spans or nothing."""
    words = [cell for cell in cells if not is_blank(cell)]
    if any(score_number(cell) is not None for cell in words) and not _REMARK.fullmatch(header):
        return False
    is_asked_for = _REMARK.search(header) and (len(header) < 30 or len(words) < len(cells))
    is_varied = len(set(words)) > max(10, len(words) / 2)
    return bool(not words or is_asked_for or is_varied or all(cell.startswith(("[{", '{"')) for cell in words))


def split_headers(headers: Mapping[int, str], others: str, part: Part | None) -> dict[int, tuple[str, str]]:
    """Each column's rater or item, and its criterion, for headers such as ann_fluency. Empty for one criterion."""
    grids = []
    for split in _SPLITS if part != "none" else ():
        parts = {at: (found[1], found[2]) for at, text in headers.items() if (found := re.fullmatch(split, text))}
        sides = [{each[side].casefold().replace("_", " ") for each in parts.values()} for side in (0, 1)]
        if len(parts) == len(headers) and (part or all(1 < len(side) < len(parts) for side in sides)):
            grids.append((len(sides[0]) * len(sides[1]), parts, sides))
    listed = ", ".join(list(headers.values())[:6])
    pooled = {f"The columns are {others}, on one criterion": {"criterion_in": "none"}}
    if not grids:
        named = {
            found[0].casefold() for text in headers.values() if (found := _CRITERION.search(text.replace("_", " ")))
        }
        if part != "none" and len(named) > 1 and (others == "raters" or len(named) * 2 <= len(headers)):
            raise OpenReading(f"The columns {listed} seem to be criteria. Name those of one as the scores.", pooled)
        return {}
    _, parts, sides = min(grids, key=lambda grid: grid[0])  # a split in the wrong place gives a larger grid
    if part is None:
        is_criterion = [any(map(_CRITERION.search, side)) for side in sides]
        if not any(is_criterion) and others == "raters":
            is_criterion = [all(each.isdigit() or is_numbered_rater(each) for each in side) for side in sides[::-1]]
        if is_criterion.count(True) != 1:
            first, last = (", ".join(list(dict.fromkeys(side))[:6]) for side in zip(*parts.values(), strict=True))
            split_at = {
                f"The criteria are {first}": {"criterion_in": "first"},
                f"The criteria are {last}": {"criterion_in": "last"},
            }
            raise OpenReading(
                f"The columns {listed} may name {others} and criteria, but not which is which.", split_at | pooled
            )
        part = "first" if is_criterion[0] else "last"
    return {at: (last, first) if part == "first" else (first, last) for at, (first, last) in parts.items()}


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class RatingSheet:
    name: str
    header: list[str]
    rows: list[Line]
    notes: list[str]
    # What a platform's documentation says of its export.
    known: KappaOptions = field(default_factory=KappaOptions)

    def column(self, at: int) -> list[str]:
        return [row.cells[at] for row in self.rows]

    def varies(self, at: int, within: int) -> bool:
        return len({(row.cells[within], row.cells[at]) for row in self.rows}) > len(set(self.column(within)))


def read_sheet(data: bytes, name: str) -> RatingSheet:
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
    return RatingSheet(name, lines[at].cells, rows, notes)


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


def _letters(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


# The platforms' own headers, in whatever case and spacing another program has saved them.
_OWN = {
    _letters(each): each
    for each in "id annotator annotation_id created_at updated_at lead_time agreement HITId WorkerId AssignmentStatus "
    "Reject StartDate ResponseId Status".split()
}


def recognised(sheet: RatingSheet) -> RatingSheet:
    """With plain scores, without the rows that are no ratings, and with what is known of its columns."""
    as_given, sheet = sheet, replace(sheet, header=[_OWN.get(_letters(each), each) for each in sheet.header])
    sheet = replace(sheet, header=[re.sub(r"(?i)^answer[. ]", "Answer.", each) for each in sheet.header])
    header = set(sheet.header)
    if {"id", "annotator", "annotation_id"} <= header:
        return _label_studio(sheet)
    if {"HITId", "WorkerId"} <= header and any(each.startswith("Answer.") for each in header):
        return _mturk(sheet)
    if any("ImportId" in row.cells[0] for row in sheet.rows[:2]) or {"StartDate", "ResponseId"} <= header:
        return _qualtrics(sheet)
    # A form that asks for the item is an ordinary table with a timestamp.
    if _TIMESTAMP.fullmatch(sheet.header[0]) and "item" not in map(role_of, header):
        return _google_forms(as_given)
    return as_given


def _label_studio(sheet: RatingSheet) -> RatingSheet:
    sheet = replace(sheet, rows=[Line(number, [*map(_chosen, cells)]) for number, cells in sheet.rows])
    answers = _answers(sheet, [not _LABEL_STUDIO.fullmatch(each) for each in sheet.header])
    if not any(each.startswith("data.") for each in sheet.header):
        # CSV mixes a task's data with the answers, but only answers differ within a task.
        place = sheet.header.index
        answers = [each for each in answers if sheet.varies(place(each), place("id"))] or answers
    return _as("a Label Studio", sheet, KappaOptions("ratings", "id", "", "annotator", "", answers))


def _chosen(cell: str) -> str:
    """The score in [{"rating": 4}] or {"choices": ["a"]}. Regions and spans stay as they are."""
    found = _parsed(cell)
    found = found[0] if isinstance(found, list) and len(found) == 1 else found
    if not isinstance(found, dict) or len(found) != 1 or not found.keys() & {"choices", "rating", "number", "taxonomy"}:
        return cell
    (value,) = found.values()
    ticked = value if isinstance(value, list) else [value]
    return clean("|".join(" > ".join(map(str, each)) if isinstance(each, list) else as_cell(each) for each in ticked))


def _mturk(sheet: RatingSheet) -> RatingSheet:
    records = [dict(zip(sheet.header, row.cells, strict=True)) for row in sheet.rows]
    for record in records:
        if isinstance(answers := _parsed(record.get("Answer.taskAnswers", "")), list) and len(answers) == 1:
            del record["Answer.taskAnswers"]
            record.update(_flat("Answer", answers[0]))
    # A group of radio buttons has a column of true and false for each button.
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for record in records for name in record if re.match(r"Answer\..+\.", name)):
        if {record.get(name, "").lower() for record in records} <= {"true", "false", ""}:
            groups.setdefault(".".join(name.split(".")[:2]), []).append(name)
    for group, buttons in groups.items():
        for record in records if len(buttons) > 1 else ():
            record[group] = "|".join(
                each[len(group) + 1 :] for each in buttons if record.pop(each, "").lower() == "true"
            )
    header = list(dict.fromkeys(name for record in records for name in record))
    rows = [
        Line(row.number, [it.get(name, "") for name in header]) for row, it in zip(sheet.rows, records, strict=True)
    ]
    rejected = [it.get("AssignmentStatus") == "Rejected" or bool(it.get("Reject")) for it in records]
    sheet = _without(replace(sheet, header=header, rows=rows), rejected, "Rejected assignments")
    answers = _answers(sheet, [each.startswith("Answer.") for each in header])
    return _as("an MTurk", sheet, KappaOptions("ratings", "HITId", "", "WorkerId", "", answers))


def _flat(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flat(f"{name}.{key}", inner)
    else:
        yield name, clean(as_cell(value))


def _qualtrics(sheet: RatingSheet) -> RatingSheet:
    """Under the header are the questions' texts and their ids. People delete either."""
    ids = next((row for row in sheet.rows[:2] if "ImportId" in row.cells[0]), None)
    has_texts = ids is not sheet.rows[0] if ids else "Response ID" in sheet.rows[0].cells
    sheet = replace(sheet, rows=sheet.rows[has_texts + bool(ids) :])
    if "Status" in sheet.header:
        unreal = [bool(_NO_RESPONSE.fullmatch(each)) for each in sheet.column(sheet.header.index("Status"))]
        sheet = _without(sheet, unreal, "Previews, tests and spam")
    asked = [*map(_QUESTION_ID.search, ids.cells)] if ids else [not _QUALTRICS.fullmatch(each) for each in sheet.header]
    rater = "ResponseId" * ("ResponseId" in sheet.header)
    # Qualtrics writes -99 for a question that was seen and not answered.
    return _as(
        "a Qualtrics", sheet, KappaOptions("raters", "", "", rater, "", _questions(sheet, asked), missing=["-99"])
    )


def _google_forms(sheet: RatingSheet) -> RatingSheet:
    names = sheet.header
    header = [
        f"{each} [{names[: at + 1].count(each)}]" if each and names.count(each) > 1 else each
        for at, each in enumerate(names)
    ]
    sheet = replace(sheet, header=header)
    people = [at for at, each in enumerate(header) if _RESPONDENT.fullmatch(each) or role_of(each) == "rater"]
    rater = next((header[at] for at in people if all(sheet.column(at))), "")
    asked = [at not in (0, *people) and not _QUIZ.fullmatch(each) for at, each in enumerate(header)]
    return _as("a Google Forms", sheet, KappaOptions("raters", "", "", rater, "", _questions(sheet, asked)))


def _questions(sheet: RatingSheet, asked: Sequence[object]) -> list[str]:
    """Where most questions are answered with numbers, one answered with words is about something else."""
    cells = {
        each: {cell for cell in sheet.column(at) if not is_blank(cell) and cell != "-99"}
        for at, each in enumerate(sheet.header)
        if asked[at] and not _CONSENT.search(each)
    }
    answers = [each for each in _answers(sheet, asked) if each in cells]
    numeric = [each for each in answers if any(score_number(cell) is not None for cell in cells[each])]
    if len(numeric) * 2 > len(answers):
        return numeric
    # Names and remarks: nobody else gives the same answer, to this question or any other.
    times = Counter(cell for each in answers for cell in sheet.column(sheet.header.index(each)))
    answers = [each for each in answers if any(times[cell] > 1 for cell in cells[each])]
    # A rated sentence may happen to speak of reasons or comments.
    usual = set[str]().union(*(cells[each] for each in answers))
    return [each for each in cells if each in answers or cells[each] & usual and len(cells[each] - usual) < 2]


def _answers(sheet: RatingSheet, asked: Sequence[object]) -> list[str]:
    return [each for at, each in enumerate(sheet.header) if asked[at] and not is_prose(each, sheet.column(at))]


def _without(sheet: RatingSheet, unwanted: Sequence[bool], what: str) -> RatingSheet:
    rows = [row for row, is_unwanted in zip(sheet.rows, unwanted, strict=True) if not is_unwanted]
    if not rows:
        raise SortieError("ratings", f"{sheet.name} has no ratings. {what} do not count.")
    return replace(sheet, rows=rows, notes=sheet.notes + [f"{what}, left out: {sum(unwanted):,}."] * any(unwanted))


def _as(platform: str, sheet: RatingSheet, known: KappaOptions) -> RatingSheet:
    return replace(sheet, known=known, notes=[f"Read as {platform} export.", *sheet.notes])


def _parsed(cell: str) -> Any:
    try:
        return json.loads(cell) if cell.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return None
