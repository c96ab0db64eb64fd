"""Each measure's unit, and how its figures combine."""

import re
from decimal import Decimal
from typing import NamedTuple, cast

import numpy as np

from engine.language.operators.printing import FRACTION
from engine.lexicon.concepts import word_list
from engine.lexicon.words import match_key, singular, words_of
from engine.profile.layout.roles import COUNTED, roles
from engine.profile.layout.spreads import spreads
from engine.profile.layout.timeline import timeline
from engine.profile.naming.headers import Header, headers
from engine.profile.naming.outlines import stated_unit
from engine.profile.naming.title import Unit, read_title, read_unit
from engine.tables.choices import Combining
from engine.tables.column import Column, floats, read_as
from engine.tables.table import Table, per_table

_SAMPLE = 60
_LONGEST_SUM = 8
_UNITS_OF_FLOWS = ("tonnes", "tons", "kWh", "MWh", "GWh", "TWh")
_SHARE = re.compile(r"%|\b(share|percent(?!ile)\w*|pct|proportion|fraction|probability|chance)\b")
_OPINION = re.compile(r"(?:support|opposition|approval|(?:approval|favou?rable) rating)$")
_POLL = re.compile(r"\bpoll(?:s|ster|ing)?\b")


class Measure(NamedTuple):
    unit: Unit
    combine: Combining
    # The measures that add up to this one in each row.
    parts: tuple[int, ...] = ()


@per_table
def measures(table: Table) -> dict[int, Measure]:
    """For each column of numbers or durations, by its position."""
    wholes, chosen = _wholes(table), {table.position(name): way for name, way in table.chosen.combine}
    summed = {at for whole, parts in wholes.items() for at in (whole, *parts)}
    found = {}
    for at, column in enumerate(table.columns):
        if column.type in ("number", "duration") and column.amounts:
            unit = _unit(table, at)
            combine = cast(Combining | None, chosen.get(at)) or _combining(table, at, unit, at in summed)
            found[at] = Measure(unit, combine, wholes.get(at, ()))
    return found


def _unit(table: Table, at: int) -> Unit:
    column, header = table.columns[at], headers(table)[at]
    for name, chosen in table.chosen.units:
        if table.position(name) == at:
            return Unit() if chosen == "none" else read_unit(chosen, is_chosen=True)
    own, headed = (read_unit(" ".join(unit), is_chosen=True) for unit in (column.style.unit, header.unit))
    unit = Unit(*(first or second for first, second in zip(own, headed, strict=True)))
    if column.type != "number" or roles(table)[at] != "measure":
        return unit
    if not any(unit) and any(stated := stated_unit(table, at)):
        return stated
    if not any(own) and unit.name in ("", "%") and (share := _share_unit(column, header)):
        return Unit(name=share)
    return Unit(name="%") if not any(unit) and _is_polled(table, at) else _titled(table, at, unit)


def _is_polled(table: Table, at: int) -> bool:
    """A poll gives support in per cent, though it seldom says so."""
    amounts = table.columns[at].amounts
    is_an_opinion = _OPINION.search(headers(table)[at].spoken) and amounts[0] >= 0 and 1 < amounts[-1] <= 100
    return bool(is_an_opinion) and any(_POLL.search(own.spoken) for own in headers(table))


def _share_unit(column: Column, header: Header) -> str:
    """A share of 1 has no figure above 1. A mere "rate" that small may be one of interest, unless it was computed."""
    name = f"{header.spoken} {column.name.replace('_', ' ')}".lower()
    is_computed = any(len(str(amount).partition(".")[2]) > 3 for amount in column.amounts[:20])
    if column.amounts[0] >= 0 and column.amounts[-1] <= 1:
        if (_SHARE.search(name) and (is_computed or column.amounts[-1] > Decimal("0.3"))) or (
            is_computed and "rate" in name
        ):
            return FRACTION
    is_named = re.search(r"%|\b(percent(age)?|pct)\b", name)
    return "%" if is_named or (_SHARE.search(name) and _sums_to(column, 100)) else ""


def _sums_to(column: Column, whole: int) -> bool:
    return 2 < len(column.rows) <= 5000 and bool(abs(np.nansum(floats(column)) / whole - 1) < 0.03)


def _titled(table: Table, at: int, unit: Unit) -> Unit:
    """With what the title adds. A unit for the whole table passes over the columns that it cannot be of."""
    column, header = table.columns[at], headers(table)[at]
    is_alone = roles(table).count("measure") == 1 or any(at in own.positions and own.is_dated for own in spreads(table))
    for owner, titled in read_title(table.title).units:
        names = {*match_key(column.name), *match_key(header.spoken)}
        if owner and names.issuperset(match_key(owner)):
            fits = True
        elif owner and match_key(owner)[-1:] not in (("figure",), ("value",), ("amount",), ("number",)):
            fits = False
        elif titled.is_percentage:
            fits = is_alone or (_is_rate(header) and -100 <= column.amounts[0] <= column.amounts[-1] <= 100)
        elif titled.currency:
            fits = is_alone or (not _is_rate(header) and not names.isdisjoint(word_list("money")))
        else:
            fits = is_alone or (not _is_rate(header) and not titled.name)
        if fits and not unit.is_percentage and not (unit.scale or unit.name):
            return titled._replace(currency=unit.currency or titled.currency)
    return unit


def _is_rate(header: Header) -> bool:
    is_of_each = re.search(r"/|^unit \w| each$", header.spoken) is not None
    return is_of_each or not word_list("never_added").isdisjoint(match_key(header.spoken))


def _combining(table: Table, at: int, unit: Unit, is_in_a_sum: bool) -> Combining:
    column, header, title = table.columns[at], headers(table)[at], read_title(table.title)
    if roles(table)[at] not in ("measure", "constant") or column.type == "duration":
        return "average"
    if unit.is_percentage:
        return (
            "level" if column.amounts[0] >= 0 and _sums_to(column, 1 if unit.name == FRACTION else 100) else "average"
        )
    words = set(match_key(header.spoken))
    if _is_rate(header) or title.is_of_rates or "/" in unit.name or unit.name.startswith(("per ", "°")):
        return "average"
    is_flow = bool(words & word_list("flows")) or unit.name in _UNITS_OF_FLOWS
    # Where the header does not say, as "construction" does not, the title may: "payroll employment".
    if words & word_list("levels") or (not is_flow and set(match_key(title.topic)[-1:]) & word_list("levels")):
        return "level"
    last = words_of(re.sub(r"\(.*\)", "", header.spoken))[-1:] or [""]
    is_plural = header.form == "plural" or (len(last[0]) > 3 and singular(last[0]) != last[0])
    if is_flow or is_plural or COUNTED.search(header.spoken.lower()) or _has_a_total(table, column):
        return "total"
    if is_in_a_sum or unit.scale:
        return "level" if timeline(table).axes and not is_in_a_sum and not unit.name and not unit.currency else "total"
    return "unknown"


def _has_a_total(table: Table, column: Column) -> bool:
    """Whoever made the table added this column up."""
    if not table.summary_rows or len(column.rows) > 5000:
        return False
    total = np.nansum(floats(column))
    stated = (read_as("number", column.texts[row], column.style) for row in table.summary_rows[-3:])
    return any(isinstance(own, Decimal) and total and abs(float(own) / total - 1) < 0.005 for own in stated)


def _wholes(table: Table) -> dict[int, tuple[int, ...]]:
    """Measures that are the sum of a run of their neighbours, as medals are of gold, silver and bronze."""
    places = [at for at, role in enumerate(roles(table)) if role == "measure" and table.columns[at].type == "number"]
    if len(places) < 3:
        return {}
    figures = np.nan_to_num(np.stack([floats(table.columns[at], _SAMPLE) for at in places]))
    sums = np.concatenate([np.zeros_like(figures[:1]), figures.cumsum(0)])
    found: dict[int, tuple[int, ...]] = {}
    for length in range(2, min(_LONGEST_SUM, len(places) - 1) + 1):
        runs = sums[length:] - sums[:-length]
        for totals, own, offset in ((figures[length:], runs[:-1], length), (figures[:-length], runs[1:], -1)):
            holds = np.isclose(totals, own, rtol=1e-3).all(1) & ((totals != 0).sum(1) > 2)
            for at in np.flatnonzero(holds).tolist():
                start = at + (offset < 0)
                found.setdefault(places[start + offset], tuple(places[start : start + length]))
    return found
