"""From a file of ratings to each criterion's figures. Every fault is named by its line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from engine.errors import SortieError
from engine.metrics.analysis import Analysis, Scale, analyse
from engine.studies.rating_files.layout import Layout, find_layout
from engine.studies.rating_files.lines import read_lines
from engine.studies.rating_files.scales import MAX_CATEGORIES, is_blank, label, seen_scale, stated_scale
from engine.studies.rating_files.wide import COUNT
from engine.tables.limits import MAX_BYTES

FORMAT = 1
MAX_SYSTEMS = 200
_FAULTS_SHOWN = 10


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
    # None for a matrix of counts, which does not say.
    raters: int | None
    notes: Sequence[str]

    def to_json(self) -> dict[str, Any]:
        criteria = {name: analysis.to_json() for name, analysis in self.criteria.items()}
        return {"format": FORMAT, "criteria": criteria, "raters": self.raters, "notes": list(self.notes)}


def analyse_file(path: Path, scales: Sequence[str] = (), columns: Sequence[str] = ()) -> FileResults:
    """A scale is "0,1,2" for every criterion, or "fluency=1-5" for one. `columns` are those that hold scores."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SortieError("ratings", f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    if len(data) > MAX_BYTES:
        raise SortieError("limit", f"{path.name} is larger than {MAX_BYTES // 2**20} MB.")
    lines, notes = read_lines(data, path.name)
    layout = find_layout(lines, path.name, columns)
    faults: list[tuple[int, str]] = []
    by_criterion = _by_criterion(layout, faults, notes)
    stated = _stated(scales, list(by_criterion))
    chosen = {name: _scale(name, scores, stated, faults, notes) for name, scores in by_criterion.items()}
    if faults:
        listed = [f"line {line}: {fault}" for line, fault in sorted(faults)[:_FAULTS_SHOWN]]
        more = [f"and {len(faults) - len(listed):,} more."] * (len(faults) > len(listed))
        raise SortieError("ratings", f"{path.name}, " + "\n".join(filter(None, [*listed, *more, layout.note])))
    if not by_criterion:
        raise SortieError("ratings", f"{path.name} has no scores: every cell for one is empty.")
    criteria = {name: _analysed(scores, chosen[name]) for name, scores in by_criterion.items()}
    raters = {score.rater for scores in by_criterion.values() for score in scores}
    systems = {system for analysis in criteria.values() for system in analysis.systems}
    notes += _lookalikes("raters", sorted(raters)) + _lookalikes("systems", sorted(systems))
    return FileResults(criteria, None if layout.counted else len(raters), list(filter(None, [layout.note, *notes])))


def _scores(layout: Layout, faults: list[tuple[int, str]]) -> Iterator[Score]:
    """Blank ones too. A criterion is spelt as it first was."""
    columns, spellings, labelled, folded = layout.columns, dict[str, str](), cache(label), cache(_folded)

    for number, cells in layout.rows:
        given = {role: cells[at] for role, at in columns.items()}
        for at in layout.scores:
            header = layout.header[at]
            criterion = given.get("criterion", header if "rater" in given else "score")
            rater, criterion = layout.paired.get(at) or (given.get("rater", header), criterion)
            score = Score(
                number,
                given.get("item", str(number)),
                given.get("system", ""),
                rater,
                spellings.setdefault(folded(criterion), criterion),
                "" if is_blank(cells[at]) else labelled(cells[at]),
                given.get("scale", ""),
            )
            if not layout.counted:
                yield score
            elif COUNT.fullmatch(cells[at]):
                yield score._replace(label=layout.counted[at], times=int(float(cells[at])))
            elif score.label:
                faults.append((number, f"{cells[at]!r} under {header!r} is not a count."))


def _folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split()).rstrip(".")


def _lookalikes(kind: str, names: Iterable[str]) -> list[str]:
    """They may be a slip, but "T5" and "t5" may also be two systems."""
    first: dict[str, str] = {}
    return [
        f"{other!r} and {name!r} are read as two {kind}."
        for name in names
        if (other := first.setdefault(_folded(name), name)) != name
    ]


def _by_criterion(layout: Layout, faults: list[tuple[int, str]], notes: list[str]) -> dict[str, list[Score]]:
    found: dict[str, list[Score]] = {}
    first_lines: dict[tuple[str, ...], int] = {}
    blank, faulty = [], set()
    for score in _scores(layout, faults):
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


def _scale(
    name: str, scores: Sequence[Score], stated: Mapping[str, Scale], faults: list[tuple[int, str]], notes: list[str]
) -> Scale:
    scale = stated.get(name.casefold()) or stated.get("") or _scale_in_file(scores)
    if scale is None:
        scale = seen_scale([score.label for score in scores])
        if len(scale.labels) > MAX_CATEGORIES:
            raise SortieError(
                "ratings",
                f"{name!r} has {len(scale.labels):,} different scores, and kappa is for a few categories. "
                "If a column was wrongly read as scores, name the right ones with --column.",
            )
        notes.append(_scale_note(name, scale, scores))
    allowed = set(scale.labels)
    faults += [
        (score.line, f"the score {score.label!r} of {score.rater!r} is not on the scale ({', '.join(scale.labels)}).")
        for score in scores
        if score.label not in allowed
    ]
    return scale


def _scale_in_file(scores: Sequence[Score]) -> Scale | None:
    text = Counter(score.scale for score in scores).most_common(1)[0][0]
    try:
        return stated_scale(text)
    except SortieError:  # no such column, or it holds something like "Likert"
        return None


def _scale_note(name: str, scale: Scale, scores: Sequence[Score]) -> str:
    listed = ", ".join(scale.labels)
    if scale.values is None:
        return f"{name}: the scores are {listed}. For means and ordinal alpha, give their order with --scale."
    note = f"{name}: the scale is taken to be {listed}. State it with --scale to have every score checked."
    times, steps = Counter(score.label for score in scores), np.diff(scale.values)
    for end in (0, -1):
        if len(steps) > 1 and steps[end] > steps.min() and times[scale.labels[end]] <= max(1, len(scores) / 100):
            line = next(score.line for score in scores if score.label == scale.labels[end])
            note += f" Check line {line}: {scale.labels[end]} is rare, and far from the other scores."
    return note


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
