"""The English of reports, read into a claim where the phrasebook's own wordings do not cover a sentence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from engine.errors import SortieError
from engine.phrasebook.grammar.book import Family, book
from engine.phrasebook.grammar.phrase import Phrase, Unbound
from engine.phrasebook.grammar.traits import traits
from engine.phrasebook.matching.mentions import Mention
from engine.phrasebook.meanings.claims import Reading, judge, judged
from engine.phrasebook.meanings.levels import level_of
from engine.phrasebook.meanings.sides import STEPS, Sides, axis_of, picks, row_of
from engine.profile.layout.roles import roles, subject
from engine.profile.layout.timeline import timeline
from engine.profile.measures import measures
from engine.profile.naming.rows import counts_rows
from engine.profile.pivots import Pivot, tally
from engine.profile.profile import profile
from engine.tables.table import Table

_OPEN = "The words leave open which rows they mean, or how those combine."
_FOLLOWERS = ("next", "third")
_NAMES = ("who", "least", *_FOLLOWERS)


def judge_reported(phrase: Phrase, pivot: Pivot, source: Table) -> Reading | None:
    """None if the phrase turns out to mean nothing on this pivot of the `source`."""
    table, measure = pivot.table, phrase.column("M")
    assert isinstance(phrase.rule, Family)
    if measure is None or "borrows" in phrase.notes or ("tacit" in phrase.notes and not _is_evident(pivot, source)):
        return None
    # "Up from 2018" gives no figure.
    if any(mention.is_a_year for name, mention in phrase.said if name not in _NAMES):
        return None
    if any(
        _is_out_of_scale(own, measure, table) for name, own in phrase.said if name == "bound" or own.relation != "EQ"
    ):
        return None
    with suppress(Unbound, SortieError):
        found, is_likely, needs_figure = (_of_groups if phrase.rule.by else _of_sides)(phrase, table)
        notes = phrase.notes.union(*(part.notes for _, part in phrase.parts))
        # "5 sales" may count the sales whose amounts the table has.
        is_likely |= bool(notes & {"likely", "latest"}) or ("counted" in notes and not _is_countable(measure, table))
        figures = [own for name, own in phrase.said if name not in (*_NAMES, "bound") and own.relation in ("EQ", "~")]
        is_open = (is_likely or needs_figure) if found.holds is False else needs_figure and not figures
        return replace(found, holds=None, reason=found.reason or _OPEN, corrections=()) if is_open else found
    return None


def _is_evident(pivot: Pivot, source: Table) -> bool:
    """Whether words that name no measure can mean only the one: not another column, nor a count of rows."""
    others = [at for at, role in enumerate(roles(source)) if role in ("measure", "rank") and at not in pivot.stacked]
    if pivot.is_stacked:
        return not others
    return len(others) == 1 and tally(pivot.table) is None and profile(source).shape != "records"


def _is_out_of_scale(mention: Mention, measure: int, table: Table) -> bool:
    """Every figure is "under 5 million" in a column that does not say that it counts thousands."""
    if not mention.scale or mention.amount is None or measures(table)[measure].unit.scale or mention.relation == "~":
        return False
    return mention.amount.scaleb(mention.power) > 20 * table.columns[measure].amounts[-1]


def _is_countable(measure: int, table: Table) -> bool:
    return not traits(table)[measure].isdisjoint(("count", "nameless", "?population", "?staff", "?students"))


def _of_sides(phrase: Phrase, table: Table) -> tuple[Reading, bool, bool]:
    sides = Sides(phrase, table)
    found = judged(sides)
    if sides.doubt:
        found = replace(found, holds=None, reason=sides.doubt, corrections=())
    # A deficit that grows may be a figure that falls.
    measure = phrase.column("M")
    is_signed = measure is not None and table.columns[measure].amounts[0] < 0 and sides.family.logic != "look-up"
    return found, is_signed, sides.needs_figure


def _of_groups(phrase: Phrase, table: Table) -> tuple[Reading, bool, bool]:
    """Members or periods are ranked, counted or averaged, each at its level."""
    family, said = phrase.rule, dict(phrase.said)
    assert isinstance(family, Family)
    key, measure, scope = phrase.column(family.by[0]), phrase.column("M"), picks(phrase, "scope", table)
    if key is None or measure is None or len(scope) < len(phrase.parts) or phrase.notes & {*STEPS, "median", "latest"}:
        raise Unbound
    if phrase.place > 1 and not said.keys().isdisjoint(_FOLLOWERS):
        raise Unbound
    # In a list of things, a name that repeats may be two things, and a group's figure may be that of any one.
    is_listed = profile(table).shape == "things"
    if (
        is_listed
        and family.logic in ("count", "aggregation")
        and not (key == subject(table) and counts_rows(table, key))
    ):
        raise Unbound
    for name in said.keys() & _NAMES:
        row_of(said[name], key, table)
    axis, time = axis_of(key, table), next((own for own in scope if own.is_time), None)
    if family.name == "steady" and (axis is None or (time and (time.position != key or time.last is None))):
        raise Unbound
    combine, is_grouped = measures(table)[measure].combine, _is_grouped(phrase, table)
    is_dated = not timeline(table).axes or axis is not None or (time is not None and time.last is None)
    if phrase.way == "average" and not is_grouped and combine != "average":
        raise Unbound
    if "share" in said or (phrase.way == "total" and is_grouped):
        is_finest = not timeline(table).axes or (time and axis_of(time.position, table) is timeline(table).axes[0])
        if combine == "average" or phrase.way == "average" or (combine == "level" and not is_finest):
            raise Unbound
    if axis and is_grouped and len(axis.complete) < len(axis.column.amounts) and combine != "average":
        if family.name != "ranking" or phrase.low:
            raise Unbound  # a part of a year is lower than a whole one
    if (found := judge(phrase if is_grouped else phrase._replace(way=None), table)) is None:
        raise Unbound
    # With no period the words may be of the latest, and what "peaked in 2019" may have been one month of it.
    is_open = is_grouped and not phrase.way and (not is_dated or (axis is not None and family.name == "ranking"))
    return found, is_open or (time is not None and axis_of(time.position, table) is None), False


def _is_grouped(phrase: Phrase, table: Table) -> bool:
    return bool(level_of(phrase._replace(way=None), table).keys)


def continued(first: Phrase, second: Phrase, table: Table) -> Iterator[tuple[Phrase, Phrase]]:
    """Two clauses, each with what it takes from the other. There are none if that is unclear."""
    if "borrows" in second.notes:
        named = {position for _, position in _columns(second)}
        lent = [own for own in _members(first, table) if own[1].columns[0][1] not in named]
        second = second._replace(parts=(*second.parts, *lent), notes=second.notes - {"borrows"})
        if second.column("M") is None and (measure := first.column("M")) is not None:
            if any(role == "part" for role, _ in first.parts):
                return
            second = second.with_column("M", measure, second.tier)._replace(way=second.way or first.way)
            second = second._replace(notes=second.notes | (first.notes & {"median"}))
    if _member_columns(first, table) != _member_columns(second, table):
        return  # one clause's member may or may not reach over the other
    if _is_timed(first, table) == _is_timed(second, table):
        # "Compared with 2015" may reach over both.
        is_based = [
            any(role == "other" for role, _ in _times(own)) or bool(STEPS & own.notes) for own in (first, second)
        ]
        yield first, second._replace(notes=second.notes | {"likely"}) if is_based == [True, False] else second
    elif _is_timed(first, table):
        is_fronted = all(mention.start < 5 for _, part in _times(first) for _, mention in part.said)
        yield from ((first, own) for own in _dated(second, first, is_fronted))
    else:
        yield from ((own, second) for own in _dated(first, second, False))


def _dated(phrase: Phrase, lender: Phrase, is_sure: bool) -> Iterator[Phrase]:
    if times := _times(lender):
        notes = phrase.notes | (set() if is_sure and not phrase.way else {"likely"})
        if any(role == "other" for role, _ in times) and (STEPS & phrase.notes or phrase.rule is not lender.rule):
            return
        yield phrase._replace(parts=(*phrase.parts, *times), notes=notes | (STEPS & lender.notes))


def _columns(phrase: Phrase) -> list[tuple[str, int]]:
    return [*phrase.columns, *(own for _, part in phrase.parts for own in part.columns)]


def _times(phrase: Phrase) -> Sequence[tuple[str, Phrase]]:
    return [(role, part) for role, part in phrase.parts if part.column("S") is not None]


def _members(phrase: Phrase, table: Table) -> Sequence[tuple[str, Phrase]]:
    """With the one that a ranking names, which "it" then is."""
    found = [("scope", part) for role, part in phrase.parts if role != "other" and part.column("C") is not None]
    who, position = dict(phrase.said).get("who"), phrase.column("L")
    if who and position is not None and "occasion" not in traits(table)[position]:
        found.append(("scope", Phrase(book().pickers[0], columns=(("C", position),), said=(("c", who),))))
    return found


def _member_columns(phrase: Phrase, table: Table) -> set[int]:
    return {at for variable, at in _columns(phrase) if variable in ("C", "L") and "occasion" not in traits(table)[at]}


def _is_timed(phrase: Phrase, table: Table) -> bool:
    return any(variable in ("S", "L") and "occasion" in traits(table)[at] for variable, at in _columns(phrase))
