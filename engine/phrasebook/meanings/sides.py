"""What a report's clause means: a measure in the rows that its words pick, perhaps against the same in others.

Where the words leave open how rows combine or what they are set against, the likeliest meaning may support them and
never refutes them.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from engine.language.syntax import ColumnRef, Constant, Node, call
from engine.phrasebook.grammar.book import Family
from engine.phrasebook.grammar.phrase import Phrase, Unbound
from engine.phrasebook.grammar.traits import traits
from engine.phrasebook.matching.mentions import Mention
from engine.phrasebook.meanings.levels import Level, is_one_row, is_one_time, means_whole_groups, unlike
from engine.phrasebook.meanings.meaning import Meaning, narrowed
from engine.profile.layout.roles import subject
from engine.profile.layout.timeline import Axis, timeline
from engine.profile.measures import measures
from engine.profile.pivots import tally
from engine.profile.profile import profile
from engine.tables.table import Table
from engine.tables.values import Key, text_value
from engine.text.figures import date_parts

STEPS = frozenset(("year", "quarter", "month", "day"))
_MONTHS_IN = {"year": 12, "season": 12, "quarter": 3, "month": 1}


class Pick(NamedTuple):
    """A member, a period or a span of periods, by rows that hold them."""

    position: int
    row: int
    last: int | None = None
    is_time: bool = False


def picks(phrase: Phrase, role: str, table: Table) -> list[Pick]:
    found = []
    for part in (part for own, part in phrase.parts if own == role):
        ((variable, position),) = part.columns
        first, *last = (row_of(mention, position, table) for _, mention in part.said)
        if last and _moment(position, first, table) >= _moment(position, last[0], table):
            raise Unbound
        found.append(Pick(position, first, last[0] if last else None, variable == "S"))
    if len({own.position for own in found}) < len(found) or sum(own.is_time for own in found) > 1:
        raise Unbound
    return found


def row_of(mention: Mention, position: int, table: Table) -> int:
    """A row whose cell is just what the words name. "April 2020" names no quarter and no day."""
    column, its = table.columns[position], traits(table)[position]
    if mention.relation != "EQ" or mention.units or mention.scale:
        raise Unbound
    if position in mention.cells:
        return mention.cells[position]
    key: Key | None = None
    if column.type == "number" and mention.is_a_year:
        key = mention.amount
    elif mention.is_date and "day" in its and "moment" not in its and not column.doubt:
        key = column.read(text_value(mention.text)) if (parts := date_parts(mention.text)) and parts.day else None
    return _holding(position, None if key is None else column.code_of(key), table)


def axis_of(position: int, table: Table) -> Axis | None:
    time = timeline(table)
    own = [axis for axis in time.axes if table.position(axis.name) == position]
    return next(iter(own or (time.axes if time.positions == (position,) else ())), None)


def _holding(position: int, code: int | None, table: Table) -> int:
    if code is None:
        raise Unbound
    return int((table.columns[position].codes == code).argmax())


def _moment(position: int, row: int, table: Table) -> Decimal:
    if (axis := axis_of(position, table)) is None or not 0 <= axis.column.codes[row] < len(axis.column.amounts):
        raise Unbound
    return axis.column.amounts[int(axis.column.codes[row])]


def _earlier(pick: Pick, step: str, table: Table) -> Pick:
    """The period one step before, which is never merely the nearest that the table has."""
    moment, axis = _moment(pick.position, pick.row, table), axis_of(pick.position, table)
    assert axis
    step = step or axis.step
    if step != axis.step and (step != "year" or axis.step == "day"):
        raise Unbound
    if axis.column.type == "number" or step == "day":
        moment -= 1
    else:
        day = date.fromordinal(int(moment))
        year, month = divmod(12 * day.year + day.month - 1 - _MONTHS_IN[step], 12)
        moment = Decimal(date(max(1, year), month + 1, min(day.day, 28)).toordinal())
    return pick._replace(row=_holding(table.position(axis.name), axis.column.code_of(moment), table))


class Sides(Meaning):
    """[THIS] is the measure in the rows that the scopes pick. [THAT] has the other side's picks in the place of theirs.

    With a part, each is that part's share. [WHOLE] is [THIS] without its one member.
    """

    def __init__(self, phrase: Phrase, table: Table) -> None:
        assert isinstance(phrase.rule, Family)
        self.table, self.family, self.words = table, phrase.rule, phrase
        # The meaning is so open that it stands only if the words give its figure.
        self.needs_figure = False
        self.doubt = ""
        self.scope, self.part, self.other = (picks(phrase, role, table) for role in ("scope", "part", "other"))
        self._uses_other = False
        if "latest" in phrase.notes:
            self.scope.append(self._latest())
        if self.part and (self.part[0].position in {own.position for own in self.scope} or "g" in dict(phrase.said)):
            raise Unbound
        super().__init__(phrase._replace(parts=(), way=None), table, level=Level())
        if not self._uses_other and (self.other or STEPS & phrase.notes):
            raise Unbound

    def _latest(self) -> Pick:
        """The end of "since 2015", if no words give one."""
        if len(self.other) != 1 or any(own.is_time for own in self.scope):
            raise Unbound
        if (axis := axis_of(self.other[0].position, self.table)) is None:
            raise Unbound
        return self.other[0]._replace(row=int(axis.column.codes.argmax()))

    def _slot(self, name: str, phrase: Phrase, prefix: str, scoped: bool) -> Node:
        measure = phrase.column("M")
        if name not in ("this", "that", "whole"):
            return super()._slot(name, phrase, prefix, scoped)
        if measure is None:
            raise Unbound
        if name == "this":
            return self._quantity(measure, self.scope, self.part)
        if name == "that":
            return self._that(measure, phrase.column("M2"))
        times = [own for own in self.scope if own.is_time]
        if self.part or len(self.scope) - len(times) != 1:
            raise Unbound
        return self._whole(measure, times)

    def _that(self, measure: int, second: int | None) -> Node:
        self._uses_other = True
        time, steps = next((own for own in self.scope if own.is_time), None), STEPS & self.words.notes
        is_change, other = self.family.logic == "change", self.other
        if second is not None:
            is_unlike = measures(self.table)[measure].unit != measures(self.table)[second].unit
            if other or steps or self.part or (is_unlike and self.family.logic != "look-up"):
                raise Unbound
            return self._quantity(second, self.scope, [])
        if steps or (is_change and not other):
            if time is None or len(steps) > 1 or any(own.is_time for own in other):
                raise Unbound
            other = [*other, _earlier(time, "".join(steps), self.table)]
            # A month may have risen on the month before or on the year before, and "from 5" may be from any time.
            axis = axis_of(time.position, self.table)
            if not steps and ((axis and axis.step != "year") or "v0" in dict(self.words.said)):
                self.needs_figure = True
        replacing = {own.position: own for own in other}
        mine = {own.position: own for own in (*self.scope, *self.part)}
        if not replacing or not replacing.keys() <= mine.keys() or any(mine[at].last is not None for at in replacing):
            raise Unbound
        if all(self._code(own) == self._code(mine[at]) for at, own in replacing.items()):
            raise Unbound
        if is_change:
            self._require_a_series(measure, time, other)
        scope, part = ([replacing.get(own.position, own) for own in side] for side in (self.scope, self.part))
        return self._quantity(measure, scope, part)

    def _require_a_series(self, measure: int, time: Pick | None, other: Sequence[Pick]) -> None:
        if time is None or [own.position for own in other] != [time.position]:
            raise Unbound
        if _moment(time.position, other[0].row, self.table) >= _moment(time.position, time.row, self.table):
            raise Unbound
        fixed = {own.position for own in self.scope} - {time.position}
        if not self.words.way and measures(self.table)[measure].combine != "total":
            dated = self.words._replace(columns=(("S", time.position),))
            self.doubt = self.doubt or unlike(dated, self.table, (time.position,), fixed, [measure])

    def _quantity(self, measure: int, scope: Sequence[Pick], part: Sequence[Pick]) -> Node:
        if not part:
            return self._figure(measure, scope, self.words.way)
        return call("SHARE", self._figure(measure, [*scope, *part], "total"), self._whole(measure, scope))

    def _whole(self, measure: int, scope: Sequence[Pick]) -> Node:
        table = self.table
        if self.words.way == "average" or measures(table)[measure].unit.is_percentage:
            raise Unbound
        if is_one_row(table, frozenset(own.position for own in scope if own.last is None)):
            raise Unbound
        # The table's own shares may be of a greater whole, and a share with no period may be the latest.
        has_shares = any(own.unit.is_percentage for own in measures(table).values())
        is_undated = bool(timeline(table).axes) and not any(own.is_time for own in (*self.scope, *self.part))
        self.needs_figure |= has_shares or is_undated or table.columns[measure].amounts[0] < 0
        return self._figure(measure, scope, "total")

    def _figure(self, measure: int, side: Sequence[Pick], way: str | None) -> Node:
        table, shape = self.table, profile(self.table).shape
        way = "median" if "median" in self.words.notes else way
        filters = [own for pick in side for own in self._filters(pick)]
        cells, rows = narrowed(ColumnRef(table.columns[measure].name), filters), self._rows(side)
        fixed = frozenset(own.position for own in side if own.last is None)
        if measure != tally(table) and is_one_row(table, fixed):
            is_derived = measures(table)[measure].combine != "average" and "raw" in traits(table)[measure]
            if way == "median" or (way == "average" and is_derived):
                raise Unbound
            # In a table of capitals, the population beside France is that of Paris.
            self.needs_figure |= shape not in ("series", "grid") and subject(table) not in fixed
            return cells
        self._heed_time(side)
        if measure == tally(table):
            if not filters or way in ("average", "median"):
                raise Unbound
            return call("COUNT", call("FILTER", narrowed(filters[-1][0], filters[:-1]), filters[-1][1]))
        operator = self._combining(measure, side, way)
        column = table.columns[measure]
        if operator == "TOTAL" and not ((column.codes[rows] >= 0) & (column.codes[rows] < len(column.amounts))).all():
            self.doubt = f"“{column.name}” has missing cells, which could change the answer."
        return call(operator, cells)

    def _combining(self, measure: int, side: Sequence[Pick], way: str | None) -> str:
        table, combine = self.table, measures(self.table)[measure].combine
        fixed = {own.position for own in side if own.last is None}
        is_at_once, axes = is_one_time(table, fixed), timeline(table).axes
        only_time_varies = bool(axes) and is_one_row(table, frozenset((*fixed, table.position(axes[0].name))))
        if way in ("average", "median"):
            # Sales in several regions and months have an average for each region, month or row.
            is_open = profile(table).shape != "things" and not (only_time_varies or is_at_once)
            is_open |= len(set(profile(table).grain) - fixed - set(timeline(table).positions)) > 1
            self.needs_figure |= is_open and combine != "average"
            return "AVG" if way == "average" else "MEDIAN"
        if combine == "average" or (combine == "level" and not is_at_once):
            if way or not (combine == "average" or only_time_varies):
                raise Unbound
            self.needs_figure = True
            return "AVG"
        is_dated = not axes or any(own.is_time and own.last is None for own in side)
        are_times = all(own.is_time for own in side)
        is_plain = combine != "unknown" and is_dated and means_whole_groups(table, are_times)
        self.needs_figure |= not (is_plain or (way and (combine != "unknown" or is_at_once)))
        return "TOTAL"

    def _heed_time(self, side: Sequence[Pick]) -> None:
        for pick in (own for own in side if own.is_time):
            axis = axis_of(pick.position, self.table)
            # "March" may be any year's, and a list of staff dates their hiring and not their pay.
            self.needs_figure |= axis is None or profile(self.table).shape == "things"
            if axis and pick.last is None and int(axis.column.codes[pick.row]) not in axis.complete:
                self.needs_figure = True
                if self.family.logic != "look-up":
                    period = self.table.columns[pick.position].texts[pick.row]
                    self.doubt = f"The table covers only part of {period}, so it cannot be compared."

    def _code(self, pick: Pick) -> int:
        return int(self.table.columns[pick.position].codes[pick.row])

    def _rows(self, side: Sequence[Pick]) -> np.ndarray:
        kept = np.ones(self.table.row_count, bool)
        kept[list(self.table.summary_rows)] = False
        for pick in side:
            codes = self.table.columns[pick.position].codes
            kept &= (codes >= codes[pick.row]) & (codes <= codes[pick.row if pick.last is None else pick.last])
        if not kept.any():
            raise Unbound
        return np.flatnonzero(kept)

    def _filters(self, pick: Pick) -> list[tuple[ColumnRef, Node]]:
        column = self.table.columns[pick.position]
        tests = [("EQ", pick.row)] if pick.last is None else [("GEQ", pick.row), ("LEQ", pick.last)]
        values = [(test, column.value(row)) for test, row in tests]
        return [
            (ColumnRef(column.name), call(test, Constant(value.amount if value.type == "number" else value.text)))
            for test, value in values
        ]
