"""Which column says what. Where neither the headers nor the person has said, each reading is offered."""

import re
from collections import Counter
from dataclasses import dataclass, field

from engine.errors import SortieError
from engine.studies.rating_files.choices import ROLES, KappaOptions, OpenReading, Rows
from engine.studies.rating_files.scales import is_blank, label, score_number, seen_scale
from engine.studies.rating_files.sheet import (
    RatingSheet,
    clean,
    is_numbered_rater,
    is_prose,
    role_of,
    split_headers,
    stem,
)

_COUNT_HEADER = re.compile(r"counts?(?:[\W_]*?(?=-?\d)|[\W_]+)(.+)", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"(\w+[\W_])?(sentence|text|output|shown|table|title|status|source|reference|second|duration|time|timestamp|date"
    r"|at|mean|average|avg|median|total|sum|batch|row|index|id)s?|gold|majority|consensus|label|category|unnamed.*|",
    re.IGNORECASE,
)
_SETTLED = re.compile(
    r"final|consensus|gold|agree|adjudic|resol|reconcil|majority|truth|decision|verdict"
    r"|(?<![a-z])(mode|same|match|master|key|mean|average|avg|median|total|sum)(?![a-z])",
    re.IGNORECASE,
)
# So many rows with one pattern are no accident.
_TELLING_ROWS = 5
_OFFERED = 6
EXPECTED = "Give columns item, rater and score, or name them with --item, --rater and --score."


@dataclass(frozen=True)
class Layout:
    rows: Rows
    # The column of each role that has one.
    columns: dict[str, int]
    scores: list[int]
    # Each column's rater, item or counted score, and its criterion if the header has one.
    named: dict[int, tuple[str, str]] = field(default_factory=dict)

    def note(self, sheet: RatingSheet) -> str:
        names = [_name(sheet, at) for at in range(len(sheet.header))]
        roles = {**self.columns, **({"score": self.scores[0]} if len(self.scores) == 1 else {})}
        parts = [f"Read as the {role}: {names[at]}." for role, at in roles.items() if names[at].casefold() != role]
        if self.named:
            kind = {"items": "raters", "raters": "items", "counts": "counts of the scores"}[self.rows]
            sides = zip((kind, "criteria"), zip(*self.named.values(), strict=True), strict=True)
            parts += [f"Read as {what}: {_listed([*dict.fromkeys(side)])}." for what, side in sides if any(side)]
        unused = [each for at, each in enumerate(sheet.header) if each and at not in (*roles.values(), *self.scores)]
        return " ".join(parts + [f"Not used: {_listed(unused)}."] * bool(unused))


def find_layout(sheet: RatingSheet, choices: KappaOptions) -> Layout:
    header, known = sheet.header, sheet.known if choices.rows in (None, sheet.known.rows) else KappaOptions()
    if not choices.rows and all(is_blank(each) or score_number(each) is not None for each in header[1:]):
        if not role_of(header[0]) and (score_number(header[0]) is not None or len(set(header)) < len(header)):
            raise SortieError("ratings", f"The first line should be a header. {EXPECTED}")
    scores = [_place(sheet, each) for each in choices.score]
    columns = _roles(sheet, choices, known, scores)
    scores = scores or [at for each in known.score if (at := _place(sheet, each)) not in columns.values()]
    free = [at for at in range(len(header)) if at not in columns.values()]
    rows = choices.rows or known.rows or ("ratings" if "rater" in columns else None)
    if not scores and not known.rows:
        counts = [at for at in free if _COUNT_HEADER.fullmatch(header[at]) and rows in (None, "counts")]
        scores = counts if len(counts) > 1 else _score_columns(sheet, columns, rows)
        rows = "counts" if len(counts) > 1 else rows
    names = [header[at] for at in scores]
    if repeated := next((each for each in names if names.count(each) > 1), None):
        raise SortieError("ratings", f"There are two columns called {repeated!r}. Give each its own name.")
    if rows is None and len(scores) == 1:
        rows = "ratings"
    if not scores or (rows != "ratings" and len(scores) < 2):
        raise SortieError(
            "ratings", f"No {'rater' if scores else 'score'} column is among {_listed(header)}. {EXPECTED}"
        )
    if rows == "ratings":
        if not {"item", "rater"} <= columns.keys():
            raise _lacking(sheet, columns, scores)
        return Layout(rows, columns, scores)
    if rows is None and (choices.score or choices.item):
        rows = "items"
    elif rows is None:
        rows, scores = _side_by_side(sheet, columns, scores)
    if rows == "counts":
        counted = {at: found[1] if (found := _COUNT_HEADER.fullmatch(header[at])) else header[at] for at in scores}
        return Layout(rows, columns, scores, {at: (label(each), "") for at, each in counted.items()})
    headers, others = {at: _name(sheet, at) for at in scores}, "raters" if rows == "items" else "items"
    part = choices.criterion_in or ("none" if "criterion" in columns else None)
    if not (named := split_headers(headers, others, part)) and not choices.score:
        _check_alike(sheet, scores, others)
    elif not choices.score and rows == "items":
        _refuse(sheet, scores, others, {at: _settled(headers[at]) for at in named if _SETTLED.search(named[at][0])})
    return Layout(rows, columns, scores, named or {at: (each, "") for at, each in headers.items()})


def _roles(sheet: RatingSheet, choices: KappaOptions, known: KappaOptions, scores: list[int]) -> dict[str, int]:
    said = {role: getattr(known if getattr(choices, role) is None else choices, role) for role in ROLES}
    if choices.rows not in (None, "ratings"):
        said["item" if choices.rows == "raters" else "rater"] = ""
    columns = {role: _place(sheet, each) for role, each in said.items() if each}
    if len({*columns.values(), *scores}) < len(columns) + len(scores):
        raise SortieError("ratings", "One column is given two roles.")
    for role in (role for role in (*ROLES, "scale") if said.get(role) is None):
        taken = (*scores, *columns.values())
        places = [at for at, each in enumerate(sheet.header) if role_of(each) == role and at not in taken]
        places = [at for at in places if sheet.header[at].casefold() == role][:1] or places
        # Two items may have one text, but an id that differs in every rating is not the item's.
        ids = [at for at in places if sheet.header[at].casefold() not in ("sentence", "text")]
        if ids and ("rater" not in map(role_of, sheet.header) or len(set(sheet.column(ids[0]))) < len(sheet.rows)):
            places = ids
        # Of columns that group the rows alike, any will do.
        together = len(set(zip(*map(sheet.column, places), strict=True)))
        if any(len(set(sheet.column(at))) < together for at in places):
            names = [sheet.header[at] for at in places]
            readings = {f"{each} is the {role}": {role: each} for each in names}
            raise OpenReading(f"The {role} may be in any of the columns {_listed(names)}.", readings)
        if places:
            columns[role] = places[0]
    return columns


def _score_columns(sheet: RatingSheet, columns: dict[str, int], rows: Rows | None) -> list[int]:
    header = sheet.header
    free = [at for at in range(len(header)) if at not in columns.values()]
    named = [at for at in free if role_of(header[at]) == "score"]
    others = [at for at in free if not (_BOOKKEEPING.fullmatch(header[at]) or is_prose(header[at], sheet.column(at)))]
    if rows == "ratings":  # a "category" that never differs within an item describes the item
        exact = [at for at in named if header[at].casefold() == "score"]
        return exact or [at for at in named if sheet.varies(at, columns.get("item", at))] or others or named
    if rows is None and (sure := [at for at in named if re.match("score|rating", header[at], re.IGNORECASE)]):
        return sure[:1]
    # The first column may name the rows.
    return sorted({0, *others}) if rows is None and "item" not in columns and 0 in free else others


def _lacking(sheet: RatingSheet, columns: dict[str, int], scores: list[int]) -> OpenReading:
    role = "rater" if "item" in columns else "item"
    free = [at for at in range(len(sheet.header)) if at not in (*columns.values(), *scores[-1:])]
    readings = {f"{_name(sheet, at)} is the {role}": {role: _name(sheet, at)} for at in free[:_OFFERED]}
    if "rater" in columns and len(set(sheet.column(columns["rater"]))) == len(sheet.rows):
        across = {"rows": "items", "item": _name(sheet, columns["rater"])}
        readings = {"Each row is a rater, and each column an item": {"rows": "raters"}, "Each row is an item": across}
    return OpenReading(f"No header names the {role} that a row is about.", readings)


def _side_by_side(sheet: RatingSheet, columns: dict[str, int], scores: list[int]) -> tuple[Rows, list[int]]:
    """What the rows are, where no column names a rater. Settles the item's column too."""
    header, first = sheet.header, sheet.column(0)
    rest = {cell for at in scores[1:] for cell in sheet.column(at)}
    is_own = len(set(first)) == len(first) > 2 or not set(first) & rest or not header[0]
    names_rows = scores[0] == 0 and "item" not in columns and is_own and stem(header[0]) != (stem(header[1]) or "")
    names_rows &= not is_numbered_rater(header[0]) and len(scores) > 2
    if names_rows:
        columns["item"], scores = 0, scores[1:]
    elif scores[0] == 0 and not header[0]:
        scores = scores[1:]
    names, key = [header[at] for at in scores], _name(sheet, columns["item"]) if "item" in columns else ""
    as_items = {"Each row is an item, and each column a rater": {"rows": "items", "item": key}}
    cells = [[score_number(cell or "0") for cell in row] for row in zip(*map(sheet.column, scores), strict=True)]
    if all(each is not None and each >= 0 and each.is_integer() for row in cells for each in row):
        sums, labels = {sum(filter(None, row)) for row in cells}, [*map(label, names)]
        has_one_sum = len(sums) == 1 and min(sums) > 1 and len(set(map(tuple, cells))) > 1
        are_numbers, are_scores = (
            all(score_number(each) is not None for each in labels),
            bool(seen_scale(labels).values),
        )
        if has_one_sum and are_scores:
            return "counts", scores
        # Raters are numbered from 1, and counts have gaps but seldom an empty row.
        has_gaps = "0" in labels or (0 not in sums and any(0 in row for row in cells))
        if (are_scores and (has_gaps or not are_numbers)) or (has_one_sum and len(cells) >= _TELLING_ROWS):
            readings = {"Each column counts a score": {"rows": "counts", "item": key}, **as_items}
            raise OpenReading(f"The columns {_listed(names)} may be raters, or counts of each score.", readings)
    # So are a survey's rows stamped.
    names_rows |= not key and any(re.search("time|date", each, re.IGNORECASE) for each in header)
    are_numbered = len({*map(stem, names)}) == 1 and stem(names[0]) is not None
    # There are nearly always more items than raters, and an id or a subject may be either.
    is_wide = len(first) < len(scores) and key.casefold() in ("", "id", "subject")
    is_told = key.casefold() == "item" or any(is_numbered_rater(each, ("r", "ann")) for each in names)
    lists_raters = bool(key) and all(is_numbered_rater(cell, ()) for cell in sheet.column(columns["item"]))
    if lists_raters or (not is_told and (names_rows or is_wide or (are_numbered and not is_numbered_rater(names[0])))):
        readings = {**as_items, "Each row is a rater, and each column an item": {"rows": "raters", "rater": key}}
        raise OpenReading("No header says whether a row is an item or a rater.", readings)
    return "items", scores


def _check_alike(sheet: RatingSheet, scores: list[int], others: str) -> None:
    """One column that is no rater's or item's, such as a consensus or an age, changes every figure."""
    cells = {at: ["" if is_blank(cell) else label(cell) for cell in sheet.column(at)] for at in scores}
    users = Counter(each for column in cells.values() for each in set(column))
    usual = [each for each, times in users.items() if each and times > 1]
    scale = seen_scale(usual)
    near = {*scale.labels, *(f"{value + step:g}" for value in scale.values or () for step in (-1, 1))}
    series, size = Counter(stem(sheet.header[at]) for at in scores).most_common(1)[0]
    odd = {}
    for at in scores:
        name, own = sheet.header[at], set(cells[at]) - {""}
        if series is not None and size > 1 and size * 2 >= len(scores) and stem(name) is None:
            odd[at] = f"{name} is not named like the others"
        elif others == "raters" and (
            _SETTLED.search(name) or role_of(name) or (stem(name) is None and _follows(cells, at))
        ):
            odd[at] = _settled(name)
        elif usual and len(own & near) * 2 < len(own):
            odd[at] = f"{name} has other values than the rest"
    _refuse(sheet, scores, others, odd)


def _settled(name: str) -> str:
    return f"{name} may be what the raters settled on"


def _refuse(sheet: RatingSheet, scores: list[int], others: str, odd: dict[int, str]) -> None:
    if odd:
        alike, everything = ([_name(sheet, at) for at in scores if at not in out] for out in (odd, ()))
        readings = {f"Without {_listed([sheet.header[at] for at in odd])}": {"score": alike}} if len(alike) > 1 else {}
        cause = f"Not every column may be one of the {others}: {_listed([*odd.values()])}."
        raise OpenReading(cause, readings | {f"All {len(scores)} are {others}": {"score": everything}})


def _follows(cells: dict[int, list[str]], at: int) -> bool:
    """Whether the last column always sides with most of the others, where they differ."""
    if at != max(cells):
        return False
    votes = [(Counter(filter(None, row[:-1])).most_common(2), row[-1]) for row in zip(*cells.values(), strict=True)]
    sided = [top[0][0] == own for top, own in votes if len(top) > 1 and top[0][1] > top[1][1]]
    return len(sided) >= _TELLING_ROWS and all(sided) and all(top[0][0] == own for top, own in votes if len(top) == 1)


def column_names(sheet: RatingSheet) -> list[str]:
    return [_name(sheet, at) for at in range(len(sheet.header))]


def _name(sheet: RatingSheet, at: int) -> str:
    return sheet.header[at] or f"column {at + 1}"


def _place(sheet: RatingSheet, wanted: str) -> int:
    names = column_names(sheet)
    for spelt in (str, str.casefold):
        if (name := spelt(clean(wanted))) in (spellings := [*map(spelt, names)]):
            return spellings.index(name)
    raise SortieError("ratings", f"There is no column {wanted!r}. The file has {_listed(names)}.")


def _listed(names: list[str], most: int = 20) -> str:
    return ", ".join(filter(None, names[:most])) + f" and {len(names) - most:,} more" * (len(names) > most)
