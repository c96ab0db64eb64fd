"""Tables made from a table: with its years and months as columns, with its year columns stacked, or cut to a plan.

Each of its columns stands for a programme on the table, so a programme on it can be written out for the table.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells
from engine.language.syntax import ColumnRef, Node, call, rewrite
from engine.lexicon.words import fold, match_key
from engine.profile.layout.roles import PLACINGS, roles, subject
from engine.profile.layout.spreads import Spread, spreads
from engine.profile.layout.timeline import Axis, Step, Timeline, step_of, timeline
from engine.profile.measures import Measure, measures
from engine.profile.naming.headers import Header, headers, named, speak
from engine.profile.naming.outlines import full_label, label_position
from engine.profile.naming.rows import ENTRY, is_past, row_noun
from engine.profile.naming.title import Unit
from engine.profile.profile import profile, spread_name
from engine.tables.choices import Combining, ProfileChoices, Role
from engine.tables.column import Column, ComputedTexts, RowIndices, Style
from engine.tables.derived.stacking import repeated
from engine.tables.table import Table, per_table

NAMELESS = speak("#")
WEEKDAY, DECADE = "day of the week", "decade"
_MOST_STACKS = 2
_MOST_STACKED_CELLS = 2_000_000
_FEWEST_DAYS_FOR_WEEKDAYS = 56
_FEWEST_YEARS_FOR_DECADES = 20


@dataclass(frozen=True, eq=False)
class Pivot:
    table: Table
    # By a column's name. Any other column is the same in both tables.
    definitions: Mapping[str, Node]
    # The table's columns that stand under each other in its last, if any do.
    stacked: range = range(0)

    @property
    def is_stacked(self) -> bool:
        return bool(self.stacked)

    def written_out(self, tree: Node) -> Node:
        def define(node: Node) -> Node:
            return self.definitions.get(node.name, node) if isinstance(node, ColumnRef) else node

        return rewrite(tree, define) if self.definitions else tree


class Field(NamedTuple):
    """A column of a plan's pivot. It has no name if a sentence could not call it by one."""

    programme: Node
    name: str
    role: Role
    unit: Unit = Unit()
    combine: Combining = "unknown"


@per_table
def pivots(table: Table) -> list[Pivot]:
    """All that sentences are read against and findings are looked for in. The first holds the table's own columns."""
    dated = [own for own in spreads(table) if own.is_dated or table.chosen.spread]
    dated = [own for own in dated if len(own.positions) * table.row_count <= _MOST_STACKED_CELLS]
    dated.sort(key=lambda own: profile(table).main not in own.positions)
    return [_widened(table), *(_stacked(table, own) for own in dated[:_MOST_STACKS])]


@per_table
def added(table: Table) -> frozenset[int]:
    """The columns of a pivot that its table lacks."""
    return frozenset()


@per_table
def tally(table: Table) -> int | None:
    """The added measure that is 1 in every row, by which "the most visits" counts rows."""
    return None


def narrowed(table: Table, names: Sequence[str]) -> Table:
    """The same rows in these columns only, which keep their names, roles and units."""
    kept, view = sorted({table.position(name) for name in names}), table.with_columns(names)
    own = {new: measures(table)[old]._replace(parts=()) for new, old in enumerate(kept) if old in measures(table)}
    facts = {fact: [fact(table)[at] for at in kept] for fact in (roles, headers)}
    return view.knowing({**facts, measures: own, row_noun: row_noun(table), is_past: is_past(table)})


def cells_of(programme: Node, table: Table) -> Cells:
    cells = evaluate(programme, table, {})
    assert isinstance(cells, Cells)
    return cells


def cut(table: Table, fields: Sequence[Field], rows: RowIndices, noun: str) -> Pivot:
    """A small flat table of these fields in these rows. All that is known of it is stored with it."""
    columns, definitions = [], dict[str, Node]()
    for at, field in enumerate(fields):
        whole = cells_of(field.programme, table).column
        name = field.name if field.name and fold(field.name) not in map(fold, definitions) else f"column {at + 1}"
        values = [whole.value(row) for row in rows.tolist()]
        keys = {value.text: value.key for value in values}
        column = Column.from_keys(name, whole.type, [value.text for value in values], keys, (), whole.style)
        columns.append(replace(column, role=field.role))
        definitions[name] = field.programme
    pairs = list(zip(definitions, fields, strict=True))
    chosen = ProfileChoices(
        names=tuple((name, name) for name, field in pairs if name == field.name),
        units=tuple((name, str(field.unit) or "none") for name, field in pairs if field.role == "measure"),
        combine=tuple((name, field.combine) for name, field in pairs if field.role == "measure"),
        noun=noun or None,
        spread=(),
        tense="past" if is_past(table) else "present",
    )
    return Pivot(Table("", columns, chosen=chosen), definitions)


def _widened(table: Table) -> Pivot:
    time, noun, width = timeline(table), row_noun(table), len(table.columns)
    extra: list[tuple[Node, Column, Role, Header]] = [
        (axis.programme, axis.column, "time", _step_name(axis.step))
        for axis in time.axes
        if not isinstance(axis.programme, ColumnRef)
    ]
    for days in (axis for axis in time.axes if axis.step == "day" and not axis.column.style.season):
        if len(days.column.amounts) >= _FEWEST_DAYS_FOR_WEEKDAYS:
            weekdays = call("WEEKDAYS", days.programme)
            extra.append((weekdays, cells_of(weekdays, table).column, "category", named(WEEKDAY)))
    if decades := _decades(table):
        extra.append((decades, cells_of(decades, table).column, "category", named(DECADE)))
    names, shape, grain = subject(table), profile(table).shape, profile(table).grain
    if (label := full_label(table)) and label_position(table) not in time.positions:
        names, shape, grain = width + len(extra), "things", (width + len(extra),)
        extra.append((label, replace(cells_of(label, table).column, outline=""), "label", NAMELESS))
    for column in (own for own, name in zip(table.columns, headers(table), strict=True) if _holds_places(own, name)):
        places = call("NUMBERS", ColumnRef(column.name))
        extra.append((places, cells_of(places, table).column, "rank", NAMELESS))
    definitions = {str(programme): programme for programme, *_ in extra}
    columns = [*table.columns, *(replace(own, name=str(programme), role=None) for programme, own, *_ in extra)]
    its_roles = [*roles(table), *(role for _, _, role, _ in extra)]
    its_headers = [*headers(table), *(header for *_, header in extra)]
    its_measures = dict(measures(table))
    is_taken = any(match_key(headers(table)[at].spoken) == match_key(noun.spoken) for at in its_measures)
    counts = noun is not ENTRY and not is_taken and profile(table).shape != "grid" and bool(profile(table).dimensions)
    counts = counts and noun.plural != noun.spoken
    if counts:
        codes = np.zeros(table.row_count, np.int32)
        codes[list(table.summary_rows)] = -1
        its_measures[len(columns)] = Measure(Unit(), "total")
        columns.append(
            Column("COUNT_BY()", "number", ComputedTexts(codes, lambda _: "1"), [Decimal(1)], (), codes, Style())
        )
        its_roles.append("measure")
        its_headers.append(Header(noun.plural, noun.plural, "plural", familiar=True))
    if len(columns) == width:
        return Pivot(table, {})
    time = Timeline(time.positions, tuple(replace(axis, programme=ColumnRef(axis.name)) for axis in time.axes))
    wide = replace(table, columns=columns).knowing(
        {
            roles: its_roles,
            headers: its_headers,
            measures: its_measures,
            timeline: time,
            subject: names,
            row_noun: noun,
            is_past: is_past(table),
            spreads: spreads(table),
            profile: replace(profile(table), time=time, shape=shape, grain=grain),
            added: frozenset(range(width, len(columns))),
            tally: len(columns) - 1 if counts else None,
        }
    )
    return Pivot(wide, definitions)


def _decades(table: Table) -> Node | None:
    """Where a list of things has one date for each, and those lie decades apart."""
    times = [own for own, role in zip(table.columns, roles(table), strict=True) if role == "time"]
    if len(times) != 1 or profile(table).shape not in ("things", "records") or row_noun(table) is ENTRY:
        return None
    (column,) = times
    years = (column.amounts[-1] - column.amounts[0]) / (365 if column.type == "date" else 1) if column.amounts else 0
    if years < _FEWEST_YEARS_FOR_DECADES or column.words or len(column.rows) < max(8, table.data_row_count):
        return None
    return call("DECADES", call("YEARS", ColumnRef(column.name)) if column.type == "date" else ColumnRef(column.name))


def _holds_places(column: Column, header: Header) -> bool:
    """A finishing order from 1 down, in which so many are "T4" or "DNF" that it was read as text."""
    is_headed = column.type == "text" and header.spoken in PLACINGS and len(column.rows) > 3
    return is_headed and [column.texts[row].strip("T=.") for row in column.rows[:2]] in (["1", "2"], ["1", "1"])


@per_table
def unstacked(table: Table) -> Table | None:
    """The table whose rows a stack repeats."""
    return None


def _stacked(table: Table, spread: Spread) -> Pivot:
    """One row for each row and period, as a tidy table would have it."""
    first, last = (ColumnRef(table.columns[at].name) for at in (spread.positions[0], spread.positions[-1]))
    figures, parts = call("ACROSS", first, last), call("HEADERS", first, last)
    column, times = cells_of(parts, table).column, len(spread.positions)
    step = step_of(column) if spread.is_dated else None
    if step and column.type == "text":
        parts = call("PERIODS", parts)
    kept = [
        at for at, role in enumerate(roles(table)) if role not in ("measure", "time") and at not in spread.positions
    ]
    labels = [label] if (label := full_label(table)) else []
    columns = [repeated(table.columns[at], times) for at in kept]
    columns += [repeated(replace(cells_of(own, table).column, name=str(own), outline=""), times) for own in labels]
    width = len(columns)
    columns += [replace(cells_of(own, table).column, name=str(own), role=None, stack=()) for own in (parts, figures)]
    time = (
        Timeline((width,), (Axis(step, ColumnRef(str(parts)), columns[-2], range(len(columns[-2].amounts))),))
        if step
        else Timeline()
    )
    its_roles = [*("category" if roles(table)[at] == "label" else roles(table)[at] for at in kept)]
    summary_rows = [block * table.row_count + row for block in range(times) for row in table.summary_rows]
    stack = Table(table.title, columns, summary_rows, doubt=table.doubt).knowing(
        {
            roles: [*its_roles, *["category"] * len(labels), "time" if step else "category", "measure"],
            headers: [
                *(headers(table)[at] for at in kept),
                *[NAMELESS] * len(labels),
                _step_name(step) if step else NAMELESS,
                spread_name(table, spread) or NAMELESS,
            ],
            measures: {width + 1: measures(table)[spread.positions[-1]]._replace(parts=())},
            timeline: time,
            subject: None,
            row_noun: ENTRY,
            is_past: True,
            spreads: [],
            added: frozenset(range(len(kept), width)),
            unstacked: table,
        }
    )
    return Pivot(stack, {str(own): own for own in (*labels, parts, figures)}, spread.positions)


def _step_name(step: Step) -> Header:
    return named("date" if step == "day" else step)
