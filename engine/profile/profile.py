"""One profile of a table: its grain, its time, its dimensions and its measures."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from engine.language.operators.printing import FRACTION
from engine.lexicon.concepts import word_list
from engine.lexicon.words import STOP_WORDS, match_key, stem, words_of
from engine.profile.layout.roles import can_own, distinct_share, roles, subject
from engine.profile.layout.spreads import Spread, spreads
from engine.profile.layout.timeline import Timeline, timeline
from engine.profile.measures import Measure, measures
from engine.profile.naming.headers import Header, headers, named, speak, with_article
from engine.profile.naming.rows import ENTRY, counts_rows, is_past, row_noun
from engine.tables.column import Column, joint_codes
from engine.tables.table import Table, per_table

# One row is a named thing; a period; a cell of a grid of dimensions, such as a source in a year; or a mere record.
Shape = Literal["things", "series", "grid", "records"]
_MOST_DIMENSIONS = 12
_COMBINES = {
    "total": "adds up",
    "level": "adds up, but not over time",
    "average": "does not add up",
    "unknown": "may or may not add up",
}


@dataclass(frozen=True, eq=False)
class Profile:
    table: Table
    shape: Shape
    # The columns that tell the rows apart. Records have none.
    grain: tuple[int, ...]
    time: Timeline
    # The columns by which rows can be grouped, and pairs of them of which the first lies within the second.
    dimensions: Sequence[int]
    nesting: Sequence[tuple[int, int]]
    spreads: Sequence[Spread]
    measures: Mapping[int, Measure]
    # Each measure with how far the table is about it, the main one first.
    prominence: Mapping[int, float]

    @property
    def main(self) -> int | None:
        return next(iter(self.prominence), None)

    @property
    def summary(self) -> str:
        """In a sentence or two."""
        names, sentences = headers(self.table), [f"One row is {self._row}."]
        for spread in (own for own in self.spreads if own.is_dated and self.main in own.positions):
            sentences.append(f"The columns run from {spread.parts[0]} to {spread.parts[-1]}.")
        if self.main is not None:
            measure, name = self.measures[self.main], names[self.main]
            for spread in (own for own in self.spreads if own.is_dated and self.main in own.positions):
                name = spread_name(self.table, spread) or named("each figure")
            unit = "fractions of 1" if measure.unit.name == FRACTION else str(measure.unit)
            combines = _COMBINES[measure.combine]
            combines = combines.replace("adds", "add").replace("does", "do") if name.form == "plural" else combines
            sentences.append(f"{name.spoken[:1].upper()}{name.spoken[1:]} {combines}{f', in {unit}' if unit else ''}.")
        return " ".join(sentences)

    @property
    def _row(self) -> str:
        if (noun := row_noun(self.table)) is not ENTRY:
            return _one(noun.spoken)
        names = [
            (counts_rows(self.table, at) or headers(self.table)[at]).spoken
            for at in self.grain
            if at not in self.time.positions
        ]
        when = [_one(axis.step) for axis in self.time.axes[:1] if self.time.positions[0] in self.grain]
        joint = " on " if when == ["a day"] else " in "
        return joint.join(filter(None, [" and ".join(map(_one, names)), *when])) or "a record"

    def to_json(self) -> dict[str, Any]:
        def listed(positions: Iterable[int]) -> list[str]:
            return [self.table.columns[at].name for at in positions]

        return {
            "summary": self.summary,
            "shape": self.shape,
            "noun": None if row_noun(self.table) is ENTRY else row_noun(self.table).spoken,
            "tense": "past" if is_past(self.table) else "present",
            "grain": listed(self.grain),
            "time": listed(self.time.positions),
            "dimensions": listed(self.dimensions),
            "nesting": [listed(pair) for pair in self.nesting],
            "spreads": [{"columns": listed(own.positions), "dated": own.is_dated} for own in self.spreads],
            "main": None if self.main is None else self.table.columns[self.main].name,
            "names": {own.name: name.spoken for own, name in zip(self.table.columns, headers(self.table), strict=True)},
            "units": {listed([at])[0]: str(self.measures[at].unit) for at in sorted(self.prominence)},
            "combine": {listed([at])[0]: self.measures[at].combine for at in sorted(self.prominence)},
        }


@per_table
def profile(table: Table) -> Profile:
    time = timeline(table)
    dimensions = [
        at
        for at, (column, role) in enumerate(zip(table.columns, roles(table), strict=True))
        if at not in time.positions
        and (role == "category" or (role in ("label", "identifier") and distinct_share(column) <= 0.75))
        and len(column.rows) >= 0.75 * table.data_row_count
    ]
    dimensions = sorted(dimensions, key=lambda at: table.columns[at].type != "text")[:_MOST_DIMENSIONS]
    columns = table.columns
    nesting = [
        (inner, outer)
        for inner in dimensions
        for outer in dimensions
        if len(columns[outer].first_rows) < len(columns[inner].first_rows)
        and determines(columns[inner], columns[outer])
    ]
    shape, grain = _grain(table, time, dimensions)
    return Profile(table, shape, grain, time, dimensions, nesting, spreads(table), measures(table), _prominence(table))


def spread_name(table: Table, spread: Spread) -> Header | None:
    """What its columns' figures are, whatever the period."""
    name = headers(table)[spread.positions[-1]].spoken
    if spread.is_dated and not spread.shared and name == speak(table.columns[spread.positions[-1]].name).spoken:
        return None  # "FY2023" is only a period
    name = " ".join(name.replace(spread.parts[-1], "").strip(" ,(_)").split()).removesuffix(" in")
    return named(name) if any(map(str.isalpha, name)) else None


def is_key(columns: Sequence[Column]) -> bool:
    """Whether no two rows have the same cells in these columns."""
    if len(columns) == 1:
        return len(columns[0].first_rows) == len(columns[0].rows)
    joint = joint_codes(columns)
    joint = np.sort(joint[joint >= 0])
    return not (joint[1:] == joint[:-1]).any()


def determines(inner: Column, outer: Column) -> bool:
    """Whether rows that are alike in the first column are alike in the second."""
    rows = np.flatnonzero((inner.codes >= 0) & (outer.codes >= 0))
    seen = np.zeros(len(inner.amounts) + len(inner.words), np.int32)
    seen[inner.codes[rows]] = outer.codes[rows]
    return bool((seen[inner.codes[rows]] == outer.codes[rows]).all())


def _one(noun: str) -> str:
    return f"{with_article(noun)} {noun}"


def _grain(table: Table, time: Timeline, dimensions: Sequence[int]) -> tuple[Shape, tuple[int, ...]]:
    if (chosen := table.chosen.grain) is not None:
        grain = tuple(map(table.position, chosen))
        others = set(grain) - set(time.positions)
        return "records" if not grain else "series" if not others else "grid" if grain[1:] else "things", grain
    named, finest = subject(table), [axis.column for axis in time.axes[:1]]
    if named is not None and roles(table)[named] == "label" and named not in time.positions:
        if is_key([table.columns[named]]) or not finest or not is_key([table.columns[named], *finest]):
            return "things", (named,)
    if finest and is_key(finest) and (time.positions[0] < 3 or not dimensions):
        return "series", time.positions
    for size in (1, 2, 3):
        for keys in combinations(dimensions[: 8 if size < 3 else 5], size):
            own = [table.columns[at] for at in keys]
            for columns, timed in (([*own, *finest], time.positions), (own, ())):
                # Enough columns tell any rows apart. In a grid, most combinations are there.
                cells = math.prod(len(column.first_rows) for column in columns)
                if len(columns) > 1 and table.data_row_count <= cells <= 2 * table.data_row_count and is_key(columns):
                    return "grid", (*keys, *timed)
    if named is not None and roles(table)[named] == "label":
        return "things", (named,)
    return "records", ()


def _prominence(table: Table) -> dict[int, float]:
    places = [at for at, role in enumerate(roles(table)) if role == "measure" and at in measures(table)]
    places = [at for at in places if at not in timeline(table).positions]
    titled = {stem(word) for word in words_of(table.title) if word not in STOP_WORDS and word.isalpha()}
    latest = {own.positions[-1] for own in spreads(table) if own.is_dated}
    earlier = {at for own in spreads(table) if own.is_dated for at in own.positions} - latest
    is_ranked = "rank" in roles(table)
    scores = {}
    for order, at in enumerate(places):
        column, header, measure = table.columns[at], headers(table)[at], measures(table)[at]
        words = [word for word in words_of(header.spoken) if word not in STOP_WORDS and word.isalpha()]
        evidence = (
            (2.0, sum(stem(word) in titled for word in words) / max(1, len(words))),
            (3.0 if is_ranked else 2.0, not timeline(table).axes and _orders_the_rows(column)),
            (1.0, header.form in ("noun", "plural")),
            (0.7, bool(header.concept.name) or header.familiar),
            (0.7, bool(measure.parts)),
            (0.5, bool(measure.unit.currency) or not word_list("money").isdisjoint(match_key(header.spoken))),
            (0.4, measure.combine in ("total", "level")),
            (0.6, 1 / (1 + order)),
            (1.0, at in latest),
            (-3.0, at in earlier),
            (-3.0, 1 - len(column.rows) / table.data_row_count),
            (-1.0, len(column.amounts) < min(5, len(column.rows) / 2)),
        )
        scores[at] = sum(weight * share for weight, share in evidence)
    if table.chosen.main and (main := table.position(table.chosen.main)) in measures(table):
        scores[main] = max(scores.values(), default=0) + 2
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def _orders_the_rows(column: Column) -> bool:
    codes = column.codes[:500]
    steps = np.diff(codes[(codes >= 0) & (codes < len(column.amounts))])
    return len(column.amounts) > 3 and len(steps) > 3 and bool(min((steps > 0).mean(), (steps < 0).mean()) <= 0.05)


def owners(table: Table) -> list[int]:
    """The columns that say what a row's figures are of, in a table whose rows are also dated."""
    return [
        at
        for at, role in enumerate(roles(table))
        if role in ("label", "category") and can_own(table, at) and at not in timeline(table).positions
    ]
