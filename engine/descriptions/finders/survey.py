"""The columns of a pivot that are worth speaking of, and how much each weighs."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.descriptions.finders.speakability import CRYPTIC, sayability, speakability
from engine.descriptions.summaries.findings import Finding
from engine.language.operators.printing import PLAIN, printed
from engine.language.syntax import ColumnRef, Node, call, walk
from engine.lexicon.concepts import word_list
from engine.lexicon.numbers import has_fraction
from engine.lexicon.words import words_of
from engine.phrasebook.grammar.traits import traits
from engine.profile.layout.roles import COUNTED, plain_name, roles, subject
from engine.profile.layout.spreads import spreads
from engine.profile.layout.timeline import TIME_WORDS, Axis
from engine.profile.measures import measures
from engine.profile.naming.headers import headers, speak
from engine.profile.naming.rows import ENTRY, KINDS_OF_NAME, relisted, row_noun
from engine.profile.pivots import WEEKDAY, Field, Pivot, added, cells_of, tally
from engine.profile.profile import determines, is_key, profile
from engine.tables.column import RowIndices, floats
from engine.tables.column_types.units import differs_by_row
from engine.tables.table import Table
from engine.tables.values import Value, text_value

_MOST_MEASURES, _MOST_DIMENSIONS = 4, 6
_MOST_GROUPS, _SHORT = 1000, 60
# A column that weighs no more than this is spoken of only for want of another.
_POOR = 0.5
# Who leads on a cryptic measure still tells something. These tell nothing to a reader who cannot tell what it is.
_NEED_A_NAME = frozenset(
    "mean grand_total span_of_figures crowded_lead figure_of top_three top_few outlier extreme_row ends leader_share "
    "second_place sharpest twin_peaks above_nought".split()
)
# These count no rows but those of the groups that they name.
_OF_NAMED_GROUPS = ("leader", "leader_and_next", "leader_margin")
_PLURAL_IN_PERCENT = re.compile(r"\w+[^su\W]s (?:pct|perc)")
_BRACKETS = re.compile(r" ?\(.*\)")


class Weighted(NamedTuple):
    position: int
    field: Field
    weight: float


class Figures(NamedTuple):
    """A list's rows, and their amounts as floats."""

    rows: RowIndices
    amounts: NDArray[np.float64]


class Survey:
    def __init__(self, whole: Table, pivot: Pivot) -> None:
        self.whole, self.pivot, self.table = whole, pivot, pivot.table
        self.profile, self.traits = profile(self.table), traits(self.table)
        self._cores = Counter(_BRACKETS.sub("", own.spoken) for own in headers(self.table))
        # In a short list, one row's cell is of some interest whatever its header is.
        self.is_short = self.table.data_row_count <= _SHORT
        self._speakabilities: dict[int, float] = {}
        noun = row_noun(self.table)
        # Years are no things that "have" a total or are "won by" anyone.
        self.noun = "" if noun is ENTRY or noun.spoken in TIME_WORDS else noun.spoken
        # Nor are the rows so many candidates, if one stands in two races.
        self._relisted = relisted(self.table)
        self._is_counted, self.noun = bool(self.noun), "" if self._relisted else self.noun

    def finding(
        self,
        kind: str,
        fields: Mapping[str, Field],
        score: float,
        facts: Iterable[object],
        names: Sequence[Value] = (),
        low: bool = False,
        choices: Sequence[Value] = (),
        noun: str | None = None,
    ) -> Finding:
        """`names` are the cells that the sentence would print."""
        score *= min((sayability(name, self.table) for name in names), default=1)
        if self._relisted and "M" in fields and str(fields["M"].programme).startswith("COUNT_BY"):
            score *= kind in _OF_NAMED_GROUPS and not low and not any(map(self._relisted_share, names))
        elif self._relisted and kind.startswith("commonest"):
            score *= all(self._relisted_share(name) < 0.1 for name in names)  # or it leads by its repeats
        texts = frozenset(
            printed(name, text_value(PLAIN)).text if name.type != "number" else name.text for name in names
        )
        if kind != "answers" and any(self._is_cryptic(own) for key, own in fields.items() if key[0] in "MC"):
            score *= kind not in _NEED_A_NAME
            facts = [*facts, "cryptic"]
        found = Finding(kind, low, self.pivot, fields, score, frozenset(facts), texts, choices)
        return replace(found, noun=self.noun if noun is None else noun)

    def _relisted_share(self, group: Value) -> float:
        """How many of a group's rows name somebody again."""
        assert self._relisted and group.column
        codes = self._relisted.codes[group.column.codes == group.column.code_of(group.key)]
        return 1 - len(np.unique(codes)) / max(1, len(codes))

    def _is_cryptic(self, field: Field) -> bool:
        columns = [own.name for own in walk(field.programme) if isinstance(own, ColumnRef)][:1]
        is_spoken = bool(field.name) and not str(field.programme).startswith("COUNT_BY")
        return is_spoken and any(0 < self.speakability(self.table.position(own)) <= CRYPTIC for own in columns)

    def field(self, position: int) -> Field:
        header, programme = headers(self.table)[position], ColumnRef(self.table.columns[position].name)
        name = header.spoken if header.form != "unspeakable" else ""
        core = _BRACKETS.sub("", name)
        if core and self._cores[core] == 1:
            name = core
        rest = re.sub(
            r"^(?:current|actual|official) |^percentage (?!change|of )(?=\w+$)|^number for (?=\w+s$)", "", name
        )
        if rest != name and sum(rest in own for own in self._cores) == 1:
            name = rest
        if name == "nationality" and "demonym" not in self.traits[position] and "country" not in self._cores:
            name = "country"
        if roles(self.table)[position] != "measure":
            name = re.sub(r"(?<=\w) name$", "", name) if name.removesuffix(" name") not in KINDS_OF_NAME else name
            return Field(programme, name, roles(self.table)[position])
        rest = re.sub("^(total|all) (?!at |of |in |for )", "", name)
        if rest != name and not any(own.spoken == rest for own in headers(self.table)):
            name = rest
        if name == "crowd":
            name = "attendance"
        if {"duration", "?time"} <= self.traits[position] and not self.is_raced(position):
            name = "duration"  # a song is long, and a runner slow
        return Field(programme, name, "measure", *measures(self.table)[position][:2])

    def with_all_rows(self, variable: str, field: Field) -> dict[str, Field]:
        """A sentence counts the rows by its first column, so one with gaps comes after the rows' names."""
        has_gaps = len(cells_of(field.programme, self.table).rows) < self.table.data_row_count
        return {**({"L": self.subject.field} if has_gaps and self.subject else {}), variable: field}

    def time_field(self, axis: Axis) -> Field:
        return Field(axis.programme, "date" if axis.step == "day" else axis.step, "time")

    def figures(self, programme: Node, *beside: Node) -> Figures:
        """In the rows where the other lists have a cell too."""
        cells = cells_of(programme, self.table)
        amounts = floats(cells.column)[cells.rows]
        kept = ~np.isnan(amounts)
        for other in (cells_of(own, self.table) for own in beside):
            kept &= np.isin(cells.rows, other.rows)
        return Figures(cells.rows[kept], amounts[kept])

    def value(self, field: Field, row: int) -> Value:
        return cells_of(field.programme, self.table).column.value(int(row))

    def combined(self, measure: Weighted, key: Node, averaged: bool = False, says_total: bool = False) -> Field:
        """The measure with one figure for each key."""
        field, is_count = measure.field, "count" in self.traits[measure.position]
        if measure.position == tally(self.table):
            return field._replace(programme=call("COUNT_BY", key))
        if averaged:
            name = f"average {'number of ' * is_count}{field.name}"
            return field._replace(programme=call("AVG_BY", field.programme, key), name=name, combine="average")
        name = f"total {field.name}" if says_total and not is_count and "total" not in field.name else field.name
        return field._replace(programme=call("TOTAL_BY", field.programme, key), name=name)

    def speakability(self, position: int) -> float:
        if position not in self._speakabilities:
            header, field = headers(self.table)[position], self.field(position)
            header = speak(field.name) if "(" in header.spoken and "(" not in field.name else header
            is_given = any(name == self.table.columns[position].name for name, _ in self.whole.chosen.names)
            self._speakabilities[position] = 1 if is_given else speakability(header, field.role == "measure")
        return self._speakabilities[position]

    def is_raced(self, position: int) -> bool:
        """Whether these are the times of a race, which has places or is timed to a fraction of a second."""
        is_exact = any(map(has_fraction, self.table.columns[position].amounts[:20]))
        return {"duration", "?time"} <= self.traits[position] and (is_exact or "rank" in roles(self.table))

    def is_minor(self, position: int) -> bool:
        name = self.field(position).name.lower()
        return name in word_list("minor") or name.endswith(" odds")

    @cached_property
    def measures(self) -> list[Weighted]:
        """The main one first. Years in the headers are left to the pivot that stacks them."""
        prominence = profile(self.whole).prominence
        stacked = {at for own in spreads(self.whole) if own.is_dated for at in own.positions}
        if self.pivot.is_stacked:
            sources = {len(self.table.columns) - 1: at for at in self.pivot.stacked[-1:] if at in prominence}
        else:
            sources = {at: at for at in prominence if at not in stacked}
        fit: dict[int, float] = {}
        for at in sources:
            column, its = self.table.columns[at], self.traits[at]
            if (
                len(column.amounts) < 2
                or differs_by_row(column)
                or "running" in its
                or self._is_no_amount(at)
                or self._may_be_no_percentage(at)
                or (
                    "full" not in its
                    and len(column.rows)
                    < (5 if "?points" in its or 2 * len(column.rows) > self.table.data_row_count else 8)
                )
            ):
                continue
            speakable = 0.85 if self._is_just_the_figure(at) else self.speakability(at)
            *_, before, last = "", "", *words_of(headers(self.table)[at].spoken)
            speakable *= last not in TIME_WORDS or last == "time" or before == "per"
            # A few small whole numbers in many rows are more often codes than amounts.
            is_coded = "count" not in its and len(column.amounts) * 4 < min(len(column.rows), 48)
            is_minor = self.is_minor(at) and not its & {"?time", "?score"} and self.whole.chosen.main != column.name
            fit[at] = speakable * (0.4 if is_coded else 1) * (0.45 if is_minor else 1)
        # Where the main measure cannot be spoken of, the next takes its place.
        best, found = max((prominence[sources[at]] for at in fit if fit[at] > _POOR), default=0), []
        for at, weight in fit.items():
            behind = best - prominence[sources[at]]
            field = self.field(at)
            if self._is_just_the_figure(at) and not self.pivot.is_stacked:
                field = field._replace(name="", combine="unknown")
            found.append(Weighted(at, field, weight * (max(0.6, 0.88 - 0.07 * behind) if behind > 0 else 1)))
        # An area in square miles is the area in square kilometres again.
        distinct = {own.field.name: own for own in sorted(found, key=lambda own: own.weight) if own.weight}
        return sorted(distinct.values(), key=lambda own: -own.weight)[:_MOST_MEASURES]

    def _is_just_the_figure(self, position: int) -> bool:
        """The one measure of a series needs no name, if it has none that reads well."""
        its, is_a_series = self.traits[position], self.profile.shape == "series"
        if self.pivot.is_stacked:
            return "nameless" in its
        return is_a_series and bool(its & {"nameless", "cryptic"}) and self.speakability(position) <= CRYPTIC

    def _is_no_amount(self, position: int) -> bool:
        """Codes and account numbers are all of one width, and the steps of an axis are all of one size."""
        column, its, header = self.table.columns[position], self.traits[position], headers(self.table)[position]
        if column.type != "number" or its & {"count", "united"} or any(map(has_fraction, column.amounts[:_SHORT])):
            return False
        if self.pivot.is_stacked or self.whole.chosen.main == column.name:
            return False
        steps = np.diff(floats(column, _SHORT))
        if len(steps) >= 5 and steps[0] and not np.ptp(steps) and self.profile.shape != "series":
            return True
        is_named = header.familiar or header.concept.name or COUNTED.search(header.spoken)
        texts = [column.texts[row] for row in column.first_rows[:_SHORT].tolist()]
        are_alike = all(text.isdigit() and len(text) == len(texts[0]) > 2 for text in texts)
        is_a_key = position == 0 and is_key([column])
        return (are_alike or is_a_key) and len(texts) > 3 and not is_named and self.profile.time.positions[:1] != (0,)

    def _may_be_no_percentage(self, position: int) -> bool:
        """Mostly 1, 2 and 3 under `terms_pct` are as likely so many terms, and neither reading is safe to print."""
        column, measure = self.table.columns[position], measures(self.table)[position]
        if not _PLURAL_IN_PERCENT.fullmatch(plain_name(column)) or any(column.style.unit) or self.whole.chosen.units:
            return False
        return measure.combine == "average" and bool(np.isin(floats(column)[column.rows], range(1, 10)).mean() > 0.5)

    @cached_property
    def count(self) -> Weighted | None:
        """The number of rows as a measure. It matters most where there is no other."""
        if (at := tally(self.table)) is None or not self._is_counted:
            return None
        return Weighted(at, self.field(at), 1 - 0.3 * max((own.weight for own in self.measures), default=0))

    @cached_property
    def subject(self) -> Weighted | None:
        """The column that names the rows, where they are things."""
        columns, named = self.table.columns, subject(self.table)
        likely = self.profile.grain[:1] if self.profile.shape == "things" else () if named is None else (named,)
        others = [
            at
            for at, own in enumerate(columns[:3])
            if len(own.first_rows) == len(own.rows) > 2 and "owner" in self.traits[at]
        ]
        # A code or another script gives way to the name beside it.
        if likely and self.are_unsayable(likely[0]):
            likely = tuple(at for at in others if not self.are_unsayable(at))[:1] or likely
        for at in (*likely, *others):
            is_worded = 2 * sum(any(map(str.isalpha, word)) for word in columns[at].words[:50]) > len(
                columns[at].words[:50]
            )
            if columns[at].type == "text" and is_worded and at not in self.profile.time.positions:
                weight = (
                    1 if "nameable" in self.traits[at] and roles(self.table)[at] == "label" and at in likely else 0.45
                )
                return Weighted(at, self.field(at)._replace(role="label"), weight)
        return None

    @cached_property
    def dimensions(self) -> list[Weighted]:
        table, found = self.table, []
        weekdays = [
            at for at in added(table) if headers(table)[at].spoken == WEEKDAY and self.profile.shape == "series"
        ]
        for order, at in enumerate([*self.profile.dimensions, *weekdays]):
            column, header, its = table.columns[at], headers(table)[at], self.traits[at]
            if column.type != "text" or "nameable" not in its or "outcomes" in its or len(column.words) > _MOST_GROUPS:
                continue
            is_a_grain = at in self.profile.grain
            speakable = self.speakability(at) * (1 if header.form == "noun" else 0.5)
            speakable = 0.9 if "done" in its else speakable
            are_codes = self.are_unsayable(at)
            weight = (1 if is_a_grain else 0.9 * speakable) * (0.4 if are_codes else 1) * 0.98**order
            weight *= 0.8 if at in weekdays else 0.45 if self.is_minor(at) and not is_a_grain else 1
            is_home = any("?opponent" in own for own in self.traits) and its & {"?venue", "?place"}
            weight *= 0.4 if is_home else 1  # half of any season is played at home
            weight *= 0.8 if len(column.words) == 2 and not is_a_grain else 1
            field = self.field(at)._replace(role="category" if header.form == "noun" and speakable > 0.5 else "label")
            found.append(Weighted(at, field, weight))
        kept: list[Weighted] = []
        for own in sorted(found, key=lambda own: -own.weight):
            # A branch and its city are one dimension under two names.
            pairs = ((table.columns[own.position], table.columns[other.position]) for other in kept)
            if not any(determines(first, second) and determines(second, first) for first, second in pairs):
                kept.append(own)
        return kept[:_MOST_DIMENSIONS]

    @cached_property
    def seldom_repeated(self) -> list[Weighted]:
        """Columns of names that are no dimensions, though a few names recur."""
        named = (*self.profile.dimensions, *self.profile.grain, self.subject and self.subject.position)
        places = [
            at
            for at, (column, its) in enumerate(zip(self.table.columns, self.traits, strict=True))
            if {"label", "text", "nameable", "full"} <= its and at not in named and len(column.words) < len(column.rows)
        ]
        places = [at for at in places[:_MOST_DIMENSIONS] if headers(self.table)[at].familiar and not self.is_minor(at)]
        return [Weighted(at, self.field(at), 0.65 * self.speakability(at)) for at in places]

    def are_unsayable(self, position: int) -> bool:
        column = self.table.columns[position]
        cells = [column.value(row) for row in column.first_rows[:12].tolist()]
        return 2 * sum(sayability(cell, self.table) <= _POOR for cell in cells) > len(cells)
