"""An invented table, laid out in one of the ways in which people keep such figures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import product
from random import Random
from typing import NamedTuple

from engine.lexicon.concepts import is_english
from engine.tables.layout.sheets import table_from_rows
from engine.tables.table import Table
from train.reader.invented.notation import Dimension, Domain, Measure

# The dimension whose members are the measures, where each measure has its own rows.
INDICATOR = "indicator"
WHOLE = "Total"
_MOST_ROWS = 72
_DAYS = {"year": 366, "quarter": 92, "month": 31, "day": 11}
_NAMELESS = ("value", "Value", "count", "Amount", "figure", "n", "total", "obs_value")
_BACKGROUND = ("id", "ID", "No.", "code", "Ref", "Rank")
# With the range of each, where it is not the measure's own.
_LOOK_ALIKES = {
    **dict.fromkeys(("Target {}", "Forecast {}", "Adjusted {}", "Expected {}", "{} prior", "{} upper bound"), ()),
    **dict.fromkeys(("{} rank", "{} index", "{} percentile", "{} error", "{} per capita", "Log {}"), (1, 99)),
}


class Origin(NamedTuple):
    """What a column holds: a dimension's members, or figures of perhaps one measure, member and period."""

    dimension: str = ""
    measure: str = ""
    member: str = ""
    period: date | None = None


@dataclass
class Layout:
    domain: Domain
    random: Random
    periods: list[date]
    title: str
    # The dimension that stands over the columns, whether time does, and whether the measures stand down the rows.
    across: str = ""
    is_time_across: bool = False
    has_indicators: bool = False
    # Measures, dimensions and members that the table does not have, and the one member that the title names instead.
    dropped: set[str] = field(default_factory=set)
    titled: str = ""
    # How the table writes each member, and each measure where they stand down the rows.
    cells: dict[str, str] = field(default_factory=dict)
    origins: list[Origin] = field(default_factory=list)

    @property
    def measures(self) -> dict[str, Measure]:
        return {key: own for key, own in self.domain.measures.items() if key not in self.dropped}

    @property
    def dimensions(self) -> dict[str, Dimension]:
        return {
            key: own._replace(members=[member for member in own.members if member not in self.dropped])
            for key, own in self.domain.dimensions.items()
            if key not in self.dropped
        }

    @cached_property
    def table(self) -> Table:
        random = self.random
        down = {key: own.members for key, own in self.dimensions.items() if key != self.across}
        down |= {INDICATOR: list(self.measures)} if self.has_indicators else {}
        rows = self._rows(down)
        headers = {key: random.choice(own.headers) for key, own in self.dimensions.items()}
        headers[INDICATOR] = random.choice(("Indicator", "Item", "Measure", "Series", "variable", "Line", "Category"))
        labels = [(Origin(key), headers[key], [self.cells[row[key]] for row, _ in rows]) for key in down]
        times = [] if self.is_time_across or not self.periods else self._times([period for _, period in rows])
        columns = [*times, *labels] if random.random() < 0.5 else [*labels, *times]
        if random.random() < 0.12:
            columns.insert(0, (Origin(), random.choice(_BACKGROUND), [str(at + 1) for at in range(len(rows))]))
        for origin, header in self._figures():
            own = [self.measures[origin.measure or row[INDICATOR]] for row, _ in rows]
            marked = random.random() < 0.4 and not self.has_indicators
            columns.append((origin, header, [written(one, drawn(one, random), marked) for one in own]))
        self.origins = [origin for origin, _, _ in columns]
        style = random.choice((*[str] * 7, str.lower, str.lower, str.upper, _snake, _snake, _snake, _clipped))
        names = [style(header) for _, header, _ in columns]
        return table_from_rows(names, list(zip(*(cells for *_, cells in columns), strict=True)), self.title)

    def _rows(self, down: dict[str, list[str]]) -> list[tuple[dict[str, str], date]]:
        random, shape = self.random, self.domain.shape
        periods = [date.min] if self.is_time_across or not self.periods else self.periods
        if shape == "grid" or not down:
            cells = [dict(zip(down, own, strict=True)) for own in product(*down.values())]
            return [(own, period) for period in periods[: max(2, _MOST_ROWS // len(cells))] for own in cells]
        count = len(next(iter(down.values()))) if shape == "things" else 30
        drawn_in_turn = {key: random.sample(own * count, count) for key, own in down.items()}
        return [
            (
                {key: own[at] if at < len(own) else drawn_in_turn[key][at] for key, own in down.items()},
                periods[at * len(periods) // count],
            )
            for at in range(count)
        ]

    def _times(self, periods: Sequence[date]) -> list[tuple[Origin, str, list[str]]]:
        step, random = self.domain.step, self.random
        forms: list[list[tuple[str, str]]] = {
            "year": [[("Year", "%Y")]] * 5 + [[("Season", "%Y")], [("date", "%Y-01-01")], [("Fiscal year", "%Y")]],
            "quarter": [[("Quarter", "Q%q %Y")], [("Year", "%Y"), ("Quarter", "Q%q")], [("Period", "%Y-Q%q")]],
            "month": [[("Month", "%Y-%m-01")], [("Date", "%b %Y")], [("Year", "%Y"), ("Month", "%B")]],
            "day": [[("Date", "%Y-%m-%d")]] * 3 + [[("year", "%Y"), ("month", "%m"), ("day", "%d")]],
        }[step]
        return [(Origin(), name, [_formatted(own, form) for own in periods]) for name, form in random.choice(forms)]

    def _figures(self) -> list[tuple[Origin, str]]:
        random = self.random
        names = {key: _header(own, random) for key, own in self.measures.items()}
        names = (
            {"": random.choice(_NAMELESS)} if self.has_indicators else dict(random.sample([*names.items()], len(names)))
        )
        members = self.dimensions[self.across].members if self.across else [""]
        members = [WHOLE, *members] if self.across and random.random() < 0.4 else members
        periods: Sequence[date | None] = self.periods[:4] if self.is_time_across else [None]
        if len(names) == 1 and (self.across or self.is_time_across or random.random() < 0.15):
            key = next(iter(names))
            if not key or random.random() < 0.75:
                names[key] = "" if self.across or self.is_time_across else random.choice(_NAMELESS)
                self.title = self.title if not key else self._naming(self.measures[key])
        form = {"year": "%Y", "quarter": "Q%q %Y"}.get(self.domain.step, "%b %Y")
        keys = list(product(names, members, periods))
        if self.across and random.random() < 0.5:
            keys.sort(key=lambda key: key[2] or date.min)
        joint, order = random.choice((" ", ", ", " / ", " - ")), random.choice((1, -1))
        parts = [
            [names[key], self.cells.get(member, member), _formatted(period, form) if period else ""]
            for key, member, period in keys
        ]
        return [
            (Origin("", *key), joint.join(filter(None, own[::order]))) for key, own in zip(keys, parts, strict=True)
        ]

    def _naming(self, measure: Measure) -> str:
        """A title that says what the figures are, since no header does."""
        noun = self.random.choice(measure.nouns).capitalize()
        by = [f" by {own.nouns[0]}" for own in self.dimensions.values()][:1]
        return self.random.choice((f"{noun}{''.join(by)}", f"{self.title}: {noun}")) + f", {self.titled}" * bool(
            self.titled
        )


def lay_out(domain: Domain, others: Sequence[Domain], random: Random) -> Layout:
    start = date(random.randint(1960, 2024), 1, 1)
    days = [start + timedelta(_DAYS[domain.step] * at) for at in range(15)] if domain.step in _DAYS else []
    periods = [own if domain.step == "day" else own.replace(day=1) for own in days][
        : 6 if domain.step == "year" else 15
    ]
    title = random.choice([*domain.titles, *domain.titles, _snake(domain.titles[-1]), ""])
    layout = Layout(domain, random, periods, title)
    keys, luck = list(domain.dimensions), random.random()
    if luck < 0.1 and len(domain.measures) > 1:
        layout.dropped = {random.choice(list(domain.measures))}
    elif luck < 0.2 and keys:
        members = domain.dimensions[random.choice(keys)].members
        layout.dropped = set(random.sample(members, max(0, min(len(members) // 3 + 1, len(members) - 2))))
    elif luck < 0.28 and keys and domain.shape != "things" and (keys[1:] or periods):
        layout.dropped = {key := random.choice(keys)}
        if random.random() < 0.7:
            layout.titled = random.choice(domain.dimensions[key].members)
            layout.title = random.choice((f"{layout.titled} {title.lower()}", f"{title}, {layout.titled}"))
    elif luck < 0.4 and domain.measures:
        layout.dropped = set(domain.measures) - {random.choice(list(domain.measures))}
    if domain.shape == "grid" and layout.measures:
        _pivot(layout, random)
    if not (layout.across or layout.is_time_across or layout.has_indicators) and random.random() < 0.25:
        _clutter(layout, random.choice(others), random)
    elif not (layout.across or layout.is_time_across or layout.has_indicators) and random.random() < 0.2:
        _add_look_alikes(layout, random)
    case = random.choice((*[str] * 12, str.lower, str.upper, _snake))
    layout.cells = {member: case(member) for own in layout.domain.dimensions.values() for member in own.members}
    layout.cells |= {
        key: random.choice((own.headers[0], own.nouns[0].capitalize())) for key, own in layout.measures.items()
    }
    return layout


def _pivot(layout: Layout, random: Random) -> None:
    down = list(layout.dimensions)
    layout.has_indicators = len(layout.measures) > 1 and random.random() < 0.15
    labelled = len(down) + layout.has_indicators
    if layout.domain.step in ("year", "quarter", "month") and labelled:
        layout.is_time_across = random.random() < (0.7 if layout.has_indicators else 0.25)
    is_small = len(layout.measures) < 3 or layout.has_indicators
    if down and is_small and (labelled > 1 or (layout.periods and not layout.is_time_across)) and random.random() < 0.3:
        layout.across = min(down, key=lambda key: len(layout.dimensions[key].members) + 3 * random.random())


def _clutter(layout: Layout, other: Domain, random: Random) -> None:
    """Real tables have columns that no sentence is about."""
    domain = layout.domain
    measures = {f"{key}_": own for key, own in other.measures.items() if key not in domain.measures}
    dimensions = {f"{key}_": own for key, own in other.dimensions.items() if key not in domain.dimensions}
    known = {member for own in domain.dimensions.values() for member in own.members}
    dimensions = {key: own for key, own in dimensions.items() if known.isdisjoint(own.members)}
    dimensions = dimensions if domain.shape != "grid" and random.random() < 0.5 else {}
    layout.domain = replace(domain, measures=domain.measures | measures, dimensions=domain.dimensions | dimensions)


def _add_look_alikes(layout: Layout, random: Random) -> None:
    """Columns that have a measure's name and a word more, and so are not what a sentence without that word means."""
    added = {}
    for key, own in random.sample(list(layout.measures.items()), min(2, len(layout.measures))):
        form, bounds = random.choice(list(_LOOK_ALIKES.items()))
        low, high = bounds or (own.low, own.high)
        headers, nouns = ([form.format(name) for name in names] for names in (own.headers, own.nouns))
        added[f"{key}__"] = Measure(headers, nouns, low, high, 1 if bounds else own.decimals, "", "")
    layout.domain = replace(layout.domain, measures=layout.domain.measures | added)


def _header(measure: Measure, random: Random) -> str:
    """A header that is only a code teaches little, so a writer's noun often stands in for it."""
    header = random.choice(measure.headers)
    is_code = not any(len(word) > 3 and is_english(word) for word in re.findall(r"[a-z]+", header.lower()))
    noun = min(random.choices(measure.nouns, k=2), key=len).removeprefix("the ").capitalize()
    return noun if random.random() < (0.7 if is_code else 0.15) else header


def drawn(measure: Measure, random: Random) -> float:
    return round(random.uniform(measure.low, measure.high), measure.decimals)


def written(measure: Measure, amount: float, is_marked: bool) -> str:
    digits = f"{amount:.{measure.decimals}f}"
    return f"{measure.prefix}{digits}{measure.suffix}" if is_marked else digits


def _formatted(period: date, form: str) -> str:
    return period.strftime(form.replace("%q", str((period.month + 2) // 3)))


def _snake(name: str) -> str:
    return re.sub(r"\W+", "_", name.replace("%", "pct")).strip("_").lower() or name


def _clipped(name: str) -> str:
    """As a statistics package names its variables."""
    return re.sub(r"([a-z]{4})[a-z]{3,}", r"\1", _snake(name))
