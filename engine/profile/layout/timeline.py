"""The time that a row is of, whether it stands in one column or is split over several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

import numpy as np

from engine.errors import SortieError
from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells
from engine.language.syntax import ColumnRef, Node, call
from engine.lexicon.words import words_of
from engine.profile.layout.roles import distinct_share, plain_name, roles
from engine.tables.column import Column
from engine.tables.derived.periods import read_period
from engine.tables.table import Table, per_table

TIME_WORDS = frozenset(
    "date year season day month week quarter period time timestamp fiscal financial calendar yr".split()
)
Step = Literal["day", "month", "quarter", "year", "season"]
_SAMPLE = 60
_DAYS = {"month": 30, "quarter": 91, "year": 365}
_OF_A_LIFE = re.compile(r"birth|born|death|died|found|dob|buil")


@dataclass(frozen=True, eq=False)
class Axis:
    """The rows' times, to the nearest step."""

    step: Step
    programme: Node
    column: Column
    # The codes of its periods, less a first or last one that the table covers only in part.
    complete: range

    @property
    def name(self) -> str:
        """Its column's, in a pivot."""
        return self.programme.name if isinstance(self.programme, ColumnRef) else str(self.programme)


class Timeline(NamedTuple):
    positions: tuple[int, ...] = ()
    # From the finest step to the coarsest.
    axes: tuple[Axis, ...] = ()


@per_table
def timeline(table: Table) -> Timeline:
    chosen = table.chosen.time
    positions = _dating_columns(table) if chosen is None else tuple(map(table.position, chosen))
    try:
        axes = _axes(table, positions) if positions else []
    except SortieError:
        axes = []
    return Timeline(positions, tuple(axes)) if axes else Timeline()


def holds_periods(column: Column) -> bool:
    """Seasons, quarters or months, as text."""
    sample = [column.texts[row] for row in column.first_rows[:_SAMPLE].tolist()]
    return column.type == "text" and len(sample) > 1 and all(len(own) > 1 and read_period(own) for own in sample)


def skips_periods(axis: Axis, gap: float) -> bool:
    """Whether figures so far apart are not those of every period, as a census's are not of every year."""
    return gap > (1.2 * _DAYS.get(axis.step, 365) if axis.column.type == "date" else 1)


def _dating_columns(table: Table) -> tuple[int, ...]:
    named = [
        (at, column, set(words_of(plain_name(column))))
        for at, column in enumerate(table.columns)
        if len(column.rows) >= 0.8 * table.data_row_count and len(column.first_rows) > 1
    ]
    years = [at for at, own, words in named if roles(table)[at] == "time" and _is_a_rows_year(own, words)]
    for at, column, words in named:
        if column.style.season and any(distinct_share(table.columns[year]) > 0.5 for year in years):
            continue  # "4 October" is no date without the year beside it
        is_dating = words & TIME_WORDS or re.search("date|time", column.name.lower()) or at == 0
        if column.type == "date" and is_dating and not _OF_A_LIFE.search(column.name.lower()):
            return (at,)
    texts = [at for at, own, words in named if holds_periods(own) and (words & TIME_WORDS or at == 0)]
    if not years:
        return tuple(texts[:1])
    months = [at for at, own, words in named if words == {"month"} and _is_within(own, 12)]
    months += [at for at in texts if not re.search(r"\d{4}", table.columns[at].words[0])]
    days = [at for at, own, words in named if words - {"of", "month"} in ({"day"}, {"date"}) and _is_within(own, 31)]
    return (years[0], *months[:1], *days[: bool(months)])


def _is_a_rows_year(column: Column, words: set[str]) -> bool:
    """ "Season" and "Election year" date a row. "Year built" is something that the row's subject has."""
    name = plain_name(column)
    is_qualified = re.fullmatch(r"(?!join)\w+(?<!ed) year|year of (?!join)\w+", name) and not _OF_A_LIFE.search(name)
    return column.type == "number" and bool(words) and (words <= TIME_WORDS or bool(is_qualified))


def _is_within(column: Column, most: int) -> bool:
    return column.type == "number" and column.amounts[0] >= 1 and column.amounts[-1] <= most


def _axes(table: Table, positions: tuple[int, ...]) -> list[Axis]:
    first, *parts = (ColumnRef(table.columns[at].name) for at in positions)
    column = table.columns[positions[0]]
    steps: list[tuple[Step, Node]]
    if parts:
        months = call("YEAR_MONTH", first, parts[0])
        steps = [(step_of(table.column(parts[0].name)), months), ("year", first)]
        steps = [("day", call("ON_DAY", months, parts[1])), *steps] if parts[1:] else steps
    elif column.type == "date":
        days = [date.fromordinal(int(amount)) for amount in column.amounts[:_SAMPLE]]
        steps = [("day", first), ("month", call("MONTHS", first)), ("quarter", call("QUARTERS", first))]
        steps += [("year", call("YEARS", first))]
        if all(day.day == 1 for day in days) and not column.amounts[-1] % 1:
            steps = steps[3:] if len({day.month for day in days}) == 1 else steps[1:]
    else:
        steps = [("year", first)] if column.type == "number" else [(step_of(column), call("PERIODS", first))]
    axes: list[Axis] = []
    for step, programme in steps:
        cells = evaluate(programme, table, {})
        assert isinstance(cells, Cells)
        # 2016 and 2016–17 begin on one day, and are not one period.
        if len(cells.column.amounts) > 1 and (
            parts or len(cells.column.amounts) >= len(column.words) or column.amounts
        ):
            axes.append(Axis(step, programme, cells.column, _complete(cells.column, step, axes)))
    return axes


def _complete(periods: Column, step: Step, finer: Sequence[Axis]) -> range:
    """January to April of two years can be compared. July to December and January to June cannot."""
    count = len(periods.amounts)
    if not finer:
        return range(count)
    rows = np.intersect1d(periods.rows, finer[0].column.rows, assume_unique=True)
    rows = rows[finer[0].column.codes[rows] < len(finer[0].column.amounts)]
    firsts, lasts = np.full(count, len(finer[0].column.amounts) - 1), np.zeros(count, np.intp)
    np.minimum.at(firsts, periods.codes[rows], finer[0].column.codes[rows])
    np.maximum.at(lasts, periods.codes[rows], finer[0].column.codes[rows])
    starts = [date(int(own), 1, 1).toordinal() if step == "year" else int(own) for own in periods.amounts]
    opens, closes = (
        np.array([int(finer[0].column.amounts[code]) for code in own.tolist()]) - starts for own in (firsts, lasts)
    )
    slack = _DAYS[step] / 8
    return range(int(opens[0] > opens.min() + slack), count - int(closes[-1] < closes.max() - slack))


def step_of(column: Column) -> Step:
    text = column.texts[int(column.rows[0])].lower()
    if re.fullmatch(r"\d{4}", text):
        return "year"
    return "quarter" if "q" in text else "season" if re.match(r"\d{4}", text) else "month"
