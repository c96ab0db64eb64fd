"""Lessons from the wordings: a sentence's points, in the terms of the table as it was laid out."""

import re
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import Any

from engine.reader.points import Filter, Point
from engine.reader.scenes.terms import FIXED, NOTHING, ROWS, TIME, Scene, Vectors, scene_of
from train.reader.invented.layouts import INDICATOR, WHOLE, Layout, Origin
from train.reader.invented.notation import Line
from train.reader.invented.speaking import TIMES, Sentence
from train.reader.lessons import (
    SETTINGS,
    TESTS,
    Lesson,
    Unteachable,
    anchor_at,
    column_term,
    literal_term,
    member_term,
    tokens_in,
)

_FILTER = re.compile(r"([+-]?)([a-z]*?)(>=|<=|!=|[!<>=]|)([a-z]+\d|\{.*\}|first|latest|previous)")


class _Lacking(Exception):  # noqa: N818
    """The table was laid out without something that the point needs."""


def invented_lesson(line: Line, layout: Layout, random: Random, vectors: Vectors, before: str = "") -> Lesson:
    """`before` is a sentence that has nothing to do with this one."""
    table, said = layout.table, Sentence(line, layout, random)
    text = said.text if random.random() < 0.88 else said.text.lower().replace("[ent", "[ENT")
    scene = scene_of(table, text[said.opening :].lstrip(), vectors, text[: said.opening] or before)
    if said.opening and not scene.opening:
        raise Unteachable("nothing points back to the sentence before")
    shift = len(scene.text) - len(text)
    said.spans = {key: (start + shift, end + shift) for key, (start, end) in said.spans.items()}
    foreign = [at for start, end in said.foreign for at in tokens_in(scene, (start + shift, end + shift))]
    points, is_known = [], True
    for parts in (*line.points, *said.free_choices):
        labelling = _Labelling(scene, said, layout)
        try:
            points.append(labelling.point(parts))
        except _Lacking as lack:
            points.append(Point(labelling.anchor(parts[0]), "lacks"))
            foreign += tokens_in(scene, said.spans[lack.args[0]]) if lack.args else []
            is_known = is_known and bool(lack.args)
        except (KeyError, StopIteration) as error:
            raise Unteachable(f"“{' '.join(parts)}” names what the line does not have") from error
    if len({point.anchor for point in points}) < len(points):
        raise Unteachable("two points have one anchor")
    return Lesson(scene, points, foreign if is_known else None)


@dataclass
class _Labelling:
    scene: Scene
    said: Sentence
    layout: Layout
    filters: list[Filter] = field(default_factory=list)
    # By side: the measure, the member that stands over the columns, and the filter of a period that may.
    measures: dict[str, str] = field(default_factory=dict)
    members: dict[str, str] = field(default_factory=dict)
    periods: dict[str, tuple[date, Filter]] = field(default_factory=dict)

    def anchor(self, mark: str) -> int:
        anchor = anchor_at(self.scene, self.said.spans[mark.lstrip("@").rstrip("~<>=")])
        if anchor < self.scene.opening:
            raise Unteachable("an anchor is in the sentence before")
        return anchor

    def point(self, parts: list[str]) -> Point:
        mark, operation, *rest = parts
        point = Point(self.anchor(mark), operation)
        if operation == "lacks":
            return point
        key = mark.lstrip("@").rstrip("~<>=")
        hedge = mark[len(key) :] if mark[0] == "#" else ""
        settings: dict[str, Any] = {"hedge": self.said.hedges.get(key) or (hedge and TESTS.get(hedge, "~"))}
        by, tested = self._dimension(key) if mark[0] == "@" else "", []
        for part in rest:
            name = part.lstrip("+-")
            if part in SETTINGS:
                settings[SETTINGS[part][0]] = SETTINGS[part][1]
            elif part.startswith("by "):
                by = part[3:]
            elif re.fullmatch(r"n=\d+", part):
                settings["place"] = min(20, int(part[2:]))
            elif name in ("rows", "time", *self.layout.domain.measures):
                self.measures["-" if part[0] == "-" or (part[0] != "+" and "+" in self.measures) else "+"] = name
            elif found := _FILTER.fullmatch(part):
                tested.append(found)
                by = by or (self._dimension(found[4]) if operation in ("rank", "among") and found[1] else "")
            else:
                raise Unteachable(f"“{part}” is no part of a point")
        if not self.layout.dropped.isdisjoint([*self.measures.values(), *(found[2] for found in tested)]):
            raise _Lacking
        for found in sorted(tested, key=lambda found: bool(found[2])):
            self._filter(found[1] or "both", found[2], TESTS[found[3]], found[4])
        stated = self._named(key) if mark[0] == "@" else NOTHING
        if self.layout.across and (by == self.layout.across) and (self.members or operation in ("which", "only")):
            raise Unteachable("a column cannot be ranked among the others")
        measure, other = self._measures(operation)
        measure = NOTHING if (operation, measure) == ("count", ROWS) else measure
        return point._replace(
            measure=measure,
            other=NOTHING if other == measure else other,
            by=measure if by and by == self.layout.across else self._by(by),
            stated=stated,
            filters=tuple(self.filters),
            **settings,
        )

    def _dimension(self, key: str) -> str:
        if key[0] != "{":
            return key.rstrip("0123456789")
        return next(name for name, own in self.layout.domain.dimensions.items() if key[1:-1] in own.members)

    def _member(self, key: str) -> str:
        member = key[1:-1] if key[0] == "{" else self.said.members[key]
        if member != self.layout.titled and not self.layout.dropped.isdisjoint((member, self._dimension(key))):
            raise _Lacking(key) if key in self.said.spans else _Lacking
        return member

    def _by(self, by: str) -> int:
        if by in self.layout.dropped:
            raise _Lacking
        if by in self.layout.domain.dimensions:
            return column_term(self.scene, self.layout.origins.index(Origin(by)))
        by = "quarter" if by == "qtr" else by
        if by and by not in (*TIMES, "row"):
            raise Unteachable(f"nothing is grouped by {by}")
        return ROWS if by == "row" else FIXED.index(by) if by else NOTHING

    def _named(self, key: str) -> int:
        dimension = self._dimension(key)
        if key in self.said.gaps or dimension not in self.layout.domain.dimensions:
            return literal_term(self.scene, self.said.spans[key])
        member = self._member(key)
        if dimension == self.layout.across:
            return self._column(self.measures.get("+", ""), member, "+")
        if member == self.layout.titled:
            raise _Lacking
        return member_term(self.scene, self.layout.origins.index(Origin(dimension)), self.layout.cells[member])

    def _filter(self, side: str, measure: str, test: str, key: str) -> None:
        layout = self.layout
        if key in FIXED:
            self.filters.append(Filter(FIXED.index(key), side, test))
        elif measure and measure != "time":
            if layout.has_indicators or measure not in layout.measures:
                raise Unteachable("a threshold needs its measure's column")
            column = self._column(measure, self.members.get("both", ""), "both")
            self.filters.append(Filter(literal_term(self.scene, self.said.spans[key]), side, test, column))
        elif (dimension := self._dimension(key)) not in layout.domain.dimensions:
            self.filters.append(Filter(self._named(key), side, test, TIME))
            if test == "EQ" and key not in self.said.gaps and dimension == layout.domain.step:
                self.periods[side] = (self.said.days[key], self.filters[-1])
        elif key in self.said.gaps:
            if dimension in layout.dropped:
                raise _Lacking
            self.filters.append(Filter(self._named(key), side, test))
        elif (member := self._member(key)) == layout.titled:
            if side != "both" or test != "EQ":
                raise _Lacking
        elif dimension == layout.across:
            if test != "EQ" or side in self.members:
                raise Unteachable("columns cannot be left out")
            self.members[side] = member
        else:
            self.filters.append(Filter(self._named(key), side, test))

    def _measures(self, operation: str) -> tuple[int, int]:
        first, layout = self.measures.get("+", ""), self.layout
        second = self.measures.get("-", first)
        if first in ("", "rows", "time"):
            if layout.across or layout.has_indicators or (first == "rows" and layout.is_time_across):
                raise Unteachable("the rows are not the domain's")
            return {"": NOTHING, "rows": ROWS, "time": TIME}[first], NOTHING
        if layout.has_indicators:
            position = layout.origins.index(Origin(INDICATOR))
            for side, key in [("both", first)] if first == second else [("+", first), ("-", second)]:
                self.filters.append(Filter(member_term(self.scene, position, layout.cells[key]), side))
        found = [self._column(first, self.members.get("+") or self.members.get("both", ""), "+")]
        if second == "rows":
            return found[0], ROWS
        if "-" in (*self.members, *self.measures, *self.periods) or ("+" in self.members and operation == "share"):
            found.append(self._column(second, self.members.get("-") or self.members.get("both", ""), "-"))
        return found[0], found[-1]

    def _column(self, measure: str, member: str, side: str) -> int:
        """A period's filter goes where the column is of that period alone."""
        layout = self.layout
        period, own = self.periods.get(side) or self.periods.get("both") or (None, None)
        wanted = [member] if member or not layout.across else ["", WHOLE]
        for name in wanted:
            for at, term in enumerate(self.scene.terms):
                origins = [layout.origins[column] for column in term.columns]
                is_figures = term.kind in ("column", "spread", "run") and not origins[0].dimension
                if not is_figures or {one.measure for one in origins} != {"" if layout.has_indicators else measure}:
                    continue
                if layout.has_indicators and term.columns[0] <= layout.origins.index(Origin(INDICATOR)):
                    continue
                members, periods = {one.member for one in origins}, {one.period for one in origins}
                if members != ({name} if name or not layout.across else set(layout.dimensions[layout.across].members)):
                    continue
                if layout.has_indicators and origins[0] == Origin() and term.columns[-1] < len(layout.origins) - 1:
                    continue
                if periods == {None} or term.kind == "spread":
                    return at
                if period and len(periods) == 1 and _is_same(origins[0].period, period, layout.domain.step):
                    self.filters = [one for one in self.filters if one != own]
                    return at
        raise Unteachable("no column holds these figures")


def _is_same(first: date | None, second: date, step: str) -> bool:
    return first is not None and first.year == second.year and (step == "year" or first.month == second.month)
