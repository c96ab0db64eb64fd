"""What a header says of its column."""

import re
from collections.abc import Mapping, Sequence

from engine.studies.rating_files.choices import OpenReading, Part
from engine.studies.rating_files.scales import is_blank, score_number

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
