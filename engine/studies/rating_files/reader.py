"""From a file of ratings to each criterion's figures. Every fault is named by its line."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.display import counted, joined
from engine.errors import SortieError
from engine.metrics.analysis import Analysis, Scale, analyse
from engine.studies.rating_files.choices import KappaOptions, OpenReading
from engine.studies.rating_files.layout import Layout, find_layout
from engine.studies.rating_files.scales import (
    MAX_CATEGORIES,
    folded,
    is_blank,
    label,
    seen_scale,
    several_labels,
    stated_scale,
    stray_scores,
)
from engine.studies.rating_files.sheet import RatingSheet, read_sheet, recognised
from engine.tables.grids.limits import MAX_BYTES

FORMAT = 1
MAX_SYSTEMS = 200
_FAULTS_SHOWN = 10
_COUNT = re.compile(r"\d{1,6}(?:\.0+)?")
Faults = list[tuple[int, str]]


class Score(NamedTuple):
    line: int
    item: str
    system: str
    rater: str
    criterion: str
    label: str
    scale: str
    # How many raters gave it, in a matrix of counts.
    times: int = 1


@dataclass(frozen=True)
class FileResults:
    criteria: Mapping[str, Analysis]
    scores: Mapping[str, Sequence[Score]]
    # None for a matrix of counts, which does not say.
    raters: int | None
    notes: Sequence[str]

    @property
    def read(self) -> list[str]:
        """How much was read for each criterion, and on what scale."""
        lines = []
        for name, analysis in self.criteria.items():
            found, raters = analysis.overall.agreement, len({score.rater for score in self.scores[name]})
            counts = {"item": found.items, "rater": self.raters and raters, "rating": found.ratings}
            amounts = joined(counted(count, what) for what, count in counts.items() if count)
            lines.append(f"{name}: {amounts}, on the scale {', '.join(analysis.scale.labels)}.")
        return lines

    def to_json(self) -> dict[str, Any]:
        criteria = {name: analysis.to_json() for name, analysis in self.criteria.items()}
        return {
            "format": FORMAT,
            "read": self.read,
            "criteria": criteria,
            "raters": self.raters,
            "notes": [*self.notes],
        }


def analyse_file(path: Path, choices: KappaOptions | None = None) -> FileResults:
    """Where the reading is open, the error has the command for each."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SortieError("ratings", f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    try:
        return analyse_sheet(open_sheet(data, path.name), choices or KappaOptions())
    except OpenReading as error:
        raise error.with_commands(str(path), choices or KappaOptions()) from error


def open_sheet(data: bytes, name: str) -> RatingSheet:
    return recognised(read_sheet(data, name))


def analyse_sheet(sheet: RatingSheet, choices: KappaOptions) -> FileResults:
    layout, faults, notes = find_layout(sheet, choices), Faults(), list(sheet.notes)
    notes.append(how := layout.note(sheet))
    scores = _respelt(list(_scores(sheet, layout, choices, faults)))
    by_criterion = _by_criterion(scores, faults, notes)
    stated = _stated(choices.scale, list(by_criterion))
    scales = {}
    for name, own in by_criterion.items():
        scale = stated.get(name.casefold()) or stated.get("") or _scale_in_file(own) or _seen(name, own, choices, notes)
        scales[name], allowed, listed = scale, {*scale.labels}, ", ".join(scale.labels)
        faults += [
            (score.line, f"the score {score.label!r} of {score.rater!r} is not on the scale ({listed}).")
            for score in own
            if score.label not in allowed
        ]
    if faults:
        shown = [f"line {line}: {fault}" for line, fault in sorted(faults)[:_FAULTS_SHOWN]]
        more = [f"and {len(faults) - len(shown):,} more."] * (len(faults) > len(shown))
        raise SortieError("ratings", f"{sheet.name}, " + "\n".join(filter(None, [*shown, *more, how])))
    if not by_criterion:
        raise SortieError("ratings", f"{sheet.name} has no scores: every cell for one is empty.")
    criteria = {name: _analysed(own, scales[name]) for name, own in by_criterion.items()}
    raters = None if layout.rows == "counts" else len({score.rater for score in scores if score.label})
    return FileResults(criteria, by_criterion, raters, list(filter(None, notes)))


def _scores(sheet: RatingSheet, layout: Layout, choices: KappaOptions, faults: Faults) -> Iterator[Score]:
    """Blank ones too."""
    cells = {cell for at in layout.scores for cell in sheet.column(at)}
    codes = set(map(label, [*choices.missing, *sheet.known.missing]))
    # Beside a plus, a dash is a minus.
    blanks = {cell for cell in cells if label(cell) in codes or is_blank(cell)} - ({"-"} if "+" in cells else set())
    if layout.rows != "counts" and not choices.scale and (ticked := several_labels(sorted(cells - blanks))):
        line = next(row.number for row in sheet.rows if ticked in row.cells)
        faults.append((line, f"{ticked!r} is several labels, and kappa needs one. Give each a column of yes and no."))
        return
    labels = {cell: "" if cell in blanks else label(cell) for cell in cells}
    for number, row in sheet.rows:
        given = {role: row[at] for role, at in layout.columns.items()}
        for at in layout.scores:
            named, criterion = layout.named.get(at, ("", sheet.header[at]))
            if layout.rows == "ratings" and "criterion" in given and len(layout.scores) > 1:
                criterion = f"{given['criterion']}: {criterion}"
            elif layout.rows == "ratings" or not criterion:
                criterion = given.get("criterion", criterion or "score")
            item = named if layout.rows == "raters" else given.get("item", str(number))
            rater = given.get("rater", f"line {number}" if layout.rows == "raters" else named)
            score = Score(
                number, item, given.get("system", ""), rater, criterion, labels[row[at]], given.get("scale", "")
            )
            if layout.rows != "counts" or not score.label:
                yield score
            elif _COUNT.fullmatch(row[at]):
                yield score._replace(label="" if named in codes else named, times=int(float(row[at])))
            else:
                faults.append((number, f"{row[at]!r} under {sheet.header[at]!r} is not a count."))


def _respelt(scores: list[Score]) -> list[Score]:
    """A name is spelt as it first was. "T5" and "t5" stay two items or systems if one rater has rated both."""
    for role in ("criterion", "rater", "item", "system"):
        at, first = Score._fields.index(role), dict[str, str]()
        names = {name: first.setdefault(folded(name), name) for name in dict.fromkeys(map(attrgetter(role), scores))}
        if len(first) < len(names):
            merged = [Score._make((*score[:at], names[score[at]], *score[at + 1 :])) for score in scores]
            if role in ("criterion", "rater") or len({*(s[1:5] for s in merged)}) == len({*(s[1:5] for s in scores)}):
                scores = merged
    return scores


def _by_criterion(scores: Sequence[Score], faults: Faults, notes: list[str]) -> dict[str, list[Score]]:
    found: dict[str, list[Score]] = {}
    first_lines: dict[tuple[str, ...], int] = {}
    blank, faulty = [], set()
    for score in scores:
        if not score.label:
            blank.append(score.line)
        elif score.line in faulty:
            continue
        elif lacking := next((role for role in ("item", "rater", "criterion") if not getattr(score, role)), None):
            faults.append((score.line, f"the score {score.label!r} has no {lacking}."))
            faulty.add(score.line)
        elif (first := first_lines.setdefault(score[1:5], score.line)) != score.line:
            thing = f"item {score.item!r}" + f" of {score.system!r}" * bool(score.system)
            repeat = f"a duplicate of line {first}: {score.rater!r} has already rated {thing} for {score.criterion!r}."
            faults.append((score.line, repeat))
            faulty.add(score.line)
        else:
            found.setdefault(score.criterion, []).append(score)
    if blank:
        notes.append(f"Empty scores, taken as not rated: {len(blank):,}. The first is on line {blank[0]}.")
    return found


def _stated(scales: Sequence[str], criteria: Sequence[str]) -> dict[str, Scale]:
    """By criterion, in lower case; the scale for all is under the empty name."""
    stated = {}
    for text in scales:
        name, _, scale = text.rpartition("=")
        if name and criteria and name.strip().casefold() not in map(str.casefold, criteria):
            raise SortieError("scale", f"There is no criterion {name!r}. The file has {', '.join(criteria)}.")
        stated[name.strip().casefold()] = stated_scale(scale)
    return stated


def _seen(name: str, scores: Sequence[Score], choices: KappaOptions, notes: list[str]) -> Scale:
    """The scale is the scores that occur, unless some may be codes for no rating."""
    labels = [score.label for score in scores]
    scale = seen_scale(labels)
    if len(scale.labels) > MAX_CATEGORIES:
        many = f"{name!r} has {len(scale.labels):,} different scores, and kappa is for a few categories."
        raise SortieError("ratings", f"{many} Name the columns that hold scores with --score.")
    words = sorted({*labels} - {*scale.labels})
    if strays := words or stray_scores(scale):
        line, listed = (
            next(score.line for score in scores if score.label == strays[0]),
            ", ".join(strays[:_FAULTS_SHOWN]),
        )
        readings = {f"{listed} means no rating": {"missing": [*choices.missing, *strays]}}
        if not words:
            order = "" if scale.values else " (list the scale from worst to best)"
            readings[f"{listed} is a score{order}"] = {"scale": [*choices.scale, f"{name}={','.join(scale.labels)}"]}
        rest = ", ".join(each for each in scale.labels if each not in strays)
        raise OpenReading(f"On line {line}, the score {strays[0]!r} stands apart from the others ({rest}).", readings)
    if scale.values is None:
        notes.append(f"{name}: the scores have no known order. For means and ordinal alpha, give it with --scale.")
    else:
        notes.append(f"{name}: the scale is taken from the scores. State it with --scale to have each checked.")
    return scale


def _scale_in_file(scores: Sequence[Score]) -> Scale | None:
    text = Counter(score.scale for score in scores).most_common(1)[0][0]
    try:
        return stated_scale(text)
    except SortieError:  # no such column, or it holds something like "Likert"
        return None


def _analysed(scores: Sequence[Score], scale: Scale) -> Analysis:
    items = {item: at for at, item in enumerate(dict.fromkeys((score.item, score.system) for score in scores))}
    systems = [system for system in dict.fromkeys(system for _, system in items) if system]
    if len(systems) > MAX_SYSTEMS:
        raise SortieError("limit", f"The file has {len(systems):,} systems, and {MAX_SYSTEMS} is the most.")
    places = {each: at for at, each in enumerate(scale.labels)}
    counts = np.zeros((len(items), len(places)))
    cells = [items[score[1:3]] for score in scores], [places[score.label] for score in scores]
    np.add.at(counts, cells, [score.times for score in scores])
    return analyse(counts, list(items), scale, systems)
