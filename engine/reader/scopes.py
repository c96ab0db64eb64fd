"""The rows that a point's filters pick, and its measure in them, as programmes."""

from __future__ import annotations

from calendar import day_name
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.checker import check
from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells, Result
from engine.language.syntax import ColumnRef, Constant, Node, SlotRef, call, number
from engine.lexicon.cues import FALLING
from engine.lexicon.numbers import SCALES
from engine.lexicon.times import MONTH_NAMES
from engine.lexicon.words import fold, words_of
from engine.profile.layout.roles import roles, subject
from engine.profile.layout.timeline import holds_periods, step_of, timeline
from engine.profile.measures import Measure, measures
from engine.reader.points import Filter, Point
from engine.reader.scenes.literals import TIMES, Literal
from engine.reader.scenes.terms import FIRST, LATEST, NOTHING, PREVIOUS, ROWS, STEPS, TIME, Scene, Term
from engine.tables.column import Column
from engine.tables.derived.embedded import embedded_date
from engine.text.figures import date_parts

# A list, and the condition that its cells must pass.
Test = tuple[Node, Node]
_FINENESS = ("day", "month", "quarter", "year")
_CYCLES = {"weekday": [own.lower() for own in day_name], "mon": MONTH_NAMES, "month": MONTH_NAMES}
_FAR = 50


class Gap(NamedTuple):
    """A gap that is filled: its slot, its value, and the list that a name was taken from."""

    slot: SlotRef
    result: Result
    key: Node | None


def lacking(what: str) -> SortieError:
    return SortieError("empty", f"The table has no {what}.")


def rows_of(tests: Sequence[Test]) -> Node | None:
    rows = None
    for cells, condition in tests:
        rows = call("ARGWHERE", within(cells, rows), condition)
    return rows


def within(cells: Node, rows: Node | None) -> Node:
    return call("SELECT", cells, rows) if rows else cells


@dataclass(frozen=True, eq=False)
class Scope:
    """One side of a point: "+" or "-", or "both" for what they share."""

    scene: Scene
    point: Point
    gaps: Mapping[int, Gap]
    side: str = "both"

    def cells(self, programme: Node) -> Cells:
        slots = {gap.slot.name: gap.result for gap in self.gaps.values()}
        found = evaluate(check(programme, self.scene.table, slots), self.scene.table, slots)
        assert isinstance(found, Cells)
        return found

    def of(self, side: str) -> Scope:
        return replace(self, side=side)

    def without(self, filters: Sequence[Filter]) -> Scope:
        kept = tuple(own for own in self.point.filters if own not in filters)
        return replace(self, point=self.point._replace(filters=kept))

    @property
    def filters(self) -> list[Filter]:
        return [own for own in self.point.filters if own.side in ("both", self.side)]

    @property
    def measure(self) -> int:
        return self.point.other if self.side == "-" and self.point.other else self.point.measure

    @property
    def known(self) -> Measure | None:
        """What the profile knows of the measure."""
        columns = self.scene.terms[self.measure].columns
        return measures(self.scene.table).get(columns[-1]) if columns else None

    @cached_property
    def tests(self) -> list[Test]:
        own = [one for one in self.filters if not (self._period is not None and self.is_of_time(one))]
        return [test for one in sorted(own, key=self.is_threshold) for test in self.tests_of(one)]

    @property
    def rows(self) -> Node | None:
        return rows_of(self.tests)

    @property
    def figures(self) -> Node:
        return within(self.amounts(self.measure), self.rows)

    @cached_property
    def speaks_of_a_loss(self) -> bool:
        """Whether the words give the size of a figure that the table has below zero: "the biggest loss"."""
        columns = [self.scene.table.columns[at] for at in self.scene.terms[self.measure].columns]
        is_said = not FALLING.isdisjoint(token.text for token in self.scene.tokens[self.scene.opening :])
        is_signed = any(own.amounts and own.amounts[0] < 0 for own in columns)
        return is_said and is_signed and not self.point.change and self.point.operation in ("figure", "best", "name")

    def is_of_time(self, own: Filter) -> bool:
        if own.term in self.gaps:
            return self.gaps[own.term].key in self.axes.values()
        return own.term in (FIRST, LATEST, PREVIOUS) or own.column == TIME

    def is_threshold(self, own: Filter) -> bool:
        literal = self.scene.terms[own.term].literal
        return literal is not None and own.column != TIME and own.test not in ("EQ", "NEQ") and literal.kind != "gap"

    def column(self, at: int) -> Node:
        """The list that a term stands for."""
        term, table = self.scene.terms[at], self.scene.table
        if at == TIME or term.text in STEPS and term.kind == "fixed":
            return self.axis(term.text)
        if not term.columns:
            named = subject(table)
            # A date tells the rows apart, but a code is what they are called.
            if named in (None, *timeline(table).positions) and "identifier" in roles(table):
                named = roles(table).index("identifier")
            fullest = max(table.columns, key=lambda column: len(column.rows))
            return ColumnRef(fullest.name if named is None else table.columns[named].name)
        names = [ColumnRef(table.columns[position].name) for position in term.columns]
        if term.kind == "spread" and self._period is not None:
            return names[self._period]
        return call("ACROSS", names[0], names[-1]) if term.kind in ("spread", "run") else names[0]

    def amounts(self, at: int) -> Node:
        """With the numbers or dates taken out of a column of text."""
        if at in (NOTHING, ROWS):
            raise SortieError("reading", "The sentence does not say which figures it means.")
        column = self.cells(cells := self.column(at)).column
        if column.type != "text":
            return cells
        dated = sum(bool(word[:1].isalpha() and embedded_date(word)) for word in column.words[:20])
        return call("DATES" if 2 * dated > len(column.words[:20]) else "NUMBERS", cells)

    @property
    def key(self) -> Node:
        """What the point ranks, counts or averages over."""
        term = self.scene.terms[self.point.by]
        return self._headers(term) if term.kind == "run" else self.column(self.point.by)

    @cached_property
    def axes(self) -> dict[str, Node]:
        """From the finest step to the coarsest."""
        rows = {own.step.replace("season", "year"): own.programme for own in timeline(self.scene.table).axes}
        if self._spread is None:
            return rows
        column = self.cells(parts := self._headers(self._spread)).column
        step, periods = step_of(column).replace("season", "year"), call("PERIODS", parts)
        if step in ("month", "quarter") and list(rows) == ["year"] and not any(map(str.isdigit, column.texts[0][2:])):
            return {step: call("YEAR_MONTH", rows["year"], parts), **rows}  # years down, and months across
        return {step: periods if column.type == "text" else parts}

    def axis(self, step: str = "time") -> Node:
        if not self.axes:
            if step in _CYCLES and (holder := self._holder_of(_CYCLES[step])):
                return holder[0]
            raise lacking("dates")
        finest = next(iter(self.axes.values()))
        if step == "time" or step in self.axes:
            return self.axes.get(step, finest)
        column = self.cells(finest).column
        spans = {"year": "YEARS", "quarter": "QUARTERS", "month": "MONTHS", "weekday": "WEEKDAYS"}
        is_finer = _FINENESS.index(next(iter(self.axes))) < (_FINENESS.index(step) if step in _FINENESS else 1)
        if step == "mon" and (months := self._month_column):
            return months
        if step == "mon" and next(iter(self.axes)) in ("day", "month"):
            return call("MONTH_NAMES", finest)
        if step == "decade" and "year" in self.axes and self.cells(self.axes["year"]).column.type == "number":
            return call("DECADES", self.axes["year"])
        if column.type == "date" and step in spans and is_finer:
            return call(spans[step], finest)
        raise lacking(f"figures by {'month' if step == 'mon' else step}")

    @property
    def _numbered_quarters(self) -> Node | None:
        """A column of 1 to 4 beside one of years, which the timeline does not take in."""
        own = [one for one in self.scene.table.columns if list(one.amounts[:5]) == [1, 2, 3, 4] and one.name[0] in "qQ"]
        return ColumnRef(own[0].name) if own and list(self.axes) == ["year"] else None

    @property
    def _month_column(self) -> Node | None:
        """One that names them."""
        table = self.scene.table
        own = [table.columns[at] for at in timeline(table).positions[1:2]]
        return ColumnRef(own[0].name) if own and own[0].type == "text" and step_of(own[0]) == "month" else None

    @cached_property
    def _spread(self) -> Term | None:
        used = (self.measure, *(own.column for own in self.filters))
        return next((self.scene.terms[at] for at in used if self.scene.terms[at].kind == "spread"), None)

    def _headers(self, term: Term) -> Node:
        return call("HEADERS", *(ColumnRef(self.scene.table.columns[term.columns[at]].name) for at in (0, -1)))

    @cached_property
    def _period(self) -> int | None:
        """Which of a spread's columns is meant, where the words pick just one."""
        timed = [own for own in self.filters if self.is_of_time(own)]
        is_plain = self._spread and timed and not any(own.term in self.gaps for own in timed)
        if not is_plain or len(self.axes) > 1 or (self.scene.terms[self.point.by].kind == "fixed" and self.point.by):
            return None
        rows = self.cells(within(self.axis(), rows_of([test for own in timed for test in self.tests_of(own)]))).rows
        blocks = set((rows // self.scene.table.row_count).tolist())
        return blocks.pop() if len(blocks) == 1 else None

    def tests_of(self, own: Filter) -> Iterator[Test]:
        term = self.scene.terms[own.term]
        if own.term in (FIRST, LATEST, PREVIOUS):
            yield from self._implied(own)
        elif term.kind in ("member", "part"):
            if own.test not in ("EQ", "NEQ") or (term.kind, own.test) == ("part", "NEQ"):
                raise SortieError("type", f"“{term.text}” has no order.")
            yield self.column(own.term), call(own.test if term.kind == "member" else "CONTAINS", Constant(term.text))
        elif term.literal is None or term.literal.kind == "gap":
            if own.term not in self.gaps:
                raise SortieError("empty", f"This needs {term.text.upper()}, which has no value.")
            gap = self.gaps[own.term]
            yield gap.key or self.amounts(own.column), call(own.test, gap.slot)
        elif own.column == TIME:
            yield from self._timed(term.literal, own.test)
        else:
            yield from self.compared(self.column(own.column), term.literal, own.test, own.column)

    def _timed(self, literal: Literal, test: str) -> Iterator[Test]:
        if self._is_of_the_whole(literal) and test in ("EQ", "GEQ", "LEQ"):
            return
        if literal.kind == "cycle" and (holder := self._holder_of([literal.name.lower()])):
            yield holder[0], call(test, holder[1])
        elif literal.kind == "cycle":
            step = "quarter" if literal.name[0] == "Q" else "weekday" if literal.name.endswith("day") else "month"
            yield from self.compared(self.axis(step), literal, test)
        elif literal.kind == "quarter" and literal.days and test == "EQ" and (quarters := self._numbered_quarters):
            yield self.axis("year"), call("EQ", number(literal.days[0].year))
            yield quarters, call("EQ", number(literal.days[1].month // 3))
        elif literal.kind not in TIMES or not self.axes:
            raise lacking(f"figures for {literal.text}")
        else:
            step = {"season": "year", "span": "time"}.get(literal.kind, literal.kind)
            is_years = literal.kind == "span" and literal.days and literal.days[0].year != literal.days[1].year
            yield from self.compared(self.axis("year" if is_years else step), literal, test)

    def _holder_of(self, names: Sequence[str]) -> tuple[Node, Node] | None:
        """A column of text that has one of these months or days, perhaps cut short, where the table has no dates."""
        for column in () if self.axes else self.scene.table.columns:
            for word in column.words[:12]:
                if len(word) > min(2, len(names)) and any(name.startswith(word.rstrip(".")) for name in names):
                    return ColumnRef(column.name), Constant(word)
        return None

    def _is_of_the_whole(self, literal: Literal) -> bool:
        """Whether the title or the measure's own header gives this time, and no column does."""
        term = self.scene.terms[self.measure]
        said = {*words_of(self.scene.table.title), *(term.words if term.kind == "column" else ())}
        for column in self.scene.table.columns:
            said |= set(words_of(column.texts[0])) if len(column.first_rows) == 1 else set()
        is_undated = not self.axes or (literal.kind in ("year", "season") and "year" not in self.axes)
        return is_undated and said.issuperset(words_of(literal.text.lower().removeprefix("fy")))

    def compared(self, cells: Node, literal: Literal, test: str, term: int = NOTHING) -> Iterator[Test]:
        column = self.cells(cells).column
        if column.type == "text" and literal.days and holds_periods(column):
            column = self.cells(cells := call("PERIODS", cells)).column
        if literal.kind == "day" and not literal.days and column.type == "date" and not column.style.season:
            literal = self._with_its_year(literal, column)
        # "Eighth" is the place that is written "T8".
        if literal.kind == "cycle" or (column.type == "text" and test in ("EQ", "NEQ") and literal.kind != "ordinal"):
            if test not in ("EQ", "NEQ") and literal.kind == "cycle":
                yield from self._within_a_year(cells, literal, test)
                return
            words = literal.name or (literal.text if literal.amount is None else str(Constant(literal.amount)))
            is_whole = test == "NEQ" or fold(words) in column.words
            yield cells, call(test if is_whole else "CONTAINS", Constant(words))
        elif column.type == "text":
            yield from self.compared(call("NUMBERS" if literal.amount is not None else "DATES", cells), literal, test)
        elif literal.days and (column.type == "date" or literal.amount is None):
            yield from _in_period(cells, column, literal, test)
        elif literal.amount is None:
            yield cells, call(test, Constant(literal.text))
        else:
            yield cells, call(test, number(self._as_stored(literal, column, term)))

    def _with_its_year(self, literal: Literal, column: Column) -> Literal:
        """The one in which the table has that day."""
        first, last = (date.fromordinal(int(column.amounts[at])) for at in (0, -1))
        parts = date_parts(literal.text)
        days = [parts.day_number(year) for year in range(first.year, last.year + 1)] if parts else []
        days = [own for own in days if own and first.toordinal() <= own <= last.toordinal()]
        if len(days) != 1 or days[0] is None:
            raise lacking(f"one year for {literal.text}")
        return literal._replace(days=(day := date.fromordinal(int(days[0])), day))

    def _within_a_year(self, cells: Node, literal: Literal, test: str) -> Iterator[Test]:
        """ "From March to June", where the months are of one year."""
        named: Node = call("FILTER", cells, call("CONTAINS", Constant(literal.name)))
        years = [own for own in self.filters if (one := self.scene.terms[own.term].literal) and one.kind == "year"]
        named = within(named, rows_of([test for own in years[:1] for test in self.tests_of(own._replace(test="EQ"))]))
        yield cells, call(test, named)

    def _as_stored(self, literal: Literal, column: Column, term: int) -> Decimal:
        """In the column's own scale."""
        assert literal.amount is not None
        columns = self.scene.terms[term].columns
        known = measures(self.scene.table).get(columns[-1]) if columns else None
        if known and known.unit.name == "fraction" and (literal.is_percentage or literal.amount > 1):
            return literal.amount / 100
        if literal.kind == "proportion" and column.amounts and column.amounts[-1] > 1:
            return literal.amount * 100
        largest = max(map(abs, column.amounts[:1] + column.amounts[-1:]), default=0)  # type: ignore[operator]
        power = SCALES.get(known.unit.scale, 0) if known else 0
        amount = literal.amount.scaleb(-power) if literal.amount > _FAR * largest else literal.amount
        # All would pass or none, and most likely because another column or scale is meant.
        if largest and amount > _FAR * largest * self.scene.table.data_row_count:
            raise lacking(f"figures of the size of {literal.text}")
        return amount

    def _implied(self, own: Filter) -> Iterator[Test]:
        """The first or latest period, or the one before the other side's, at the step of the times that are given."""
        timed = [one for one in self.point.filters if self.is_of_time(one) and one.term > PREVIOUS]
        given = [literal for one in timed if (literal := self.scene.terms[one.term].literal)]
        said = [token.text.removesuffix("s") for token in self.scene.tokens[self.scene.opening :]]
        steps = [*(one.kind for one in given if one.kind in self.axes), *(word for word in said if word in self.axes)]
        axis = self.axis(steps[0] if steps else "time")
        shared = [test for one in timed if one.side == "both" and one.test != "EQ" for test in self.tests_of(one)]
        periods = within(axis, rows_of(shared))
        later = next((one for one in timed if one.test == "EQ"), None)
        if own.term != PREVIOUS:
            yield axis, call(own.test, call("MIN" if own.term == FIRST else "MAX", periods))
        elif later is None:
            yield axis, call(own.test, call("NTH_MAX", call("UNIQUE", periods), number(2)))
        elif (literal := self.scene.terms[later.term].literal) and literal.days and "year" in said:
            days = tuple(
                day.replace(day.year - 1, day=min(day.day, 28) if day.month == 2 else day.day) for day in literal.days
            )
            yield from self._timed(
                literal._replace(days=(days[0], days[1]), amount=literal.amount and literal.amount - 1), "EQ"
            )
        else:
            axis, condition = next(self.tests_of(later._replace(test="LT")))
            yield axis, call(own.test, call("MAX", call("FILTER", axis, condition)))


def _in_period(cells: Node, column: Column, literal: Literal, test: str) -> Iterator[Test]:
    assert literal.days
    if column.style.season and literal.kind in ("day", "month"):
        # Its dates have no year.
        yield cells, call(test, Constant(f"{literal.days[0]:%B} {literal.days[0].day}"))
        return
    first, last = (number(own.year) if column.type == "number" else Constant(own.isoformat()) for own in literal.days)
    is_coarse = column.type == "date" and all(
        not literal.days[0].toordinal() < amount <= literal.days[1].toordinal() for amount in column.amounts[:2000]
    )
    if test in ("EQ", "NEQ") and (first == last or (is_coarse and len(column.amounts) <= 2000)):
        yield cells, call(test, first)
    elif test == "EQ":
        yield from ((cells, call("GEQ", first)), (cells, call("LEQ", last)))
    elif test == "NEQ":
        raise SortieError("type", f"“{literal.text}” cannot be left out.")
    else:
        yield cells, call(test, first if test in ("GEQ", "LT") else last)
