"""The level at which a phrase speaks. A subject that covers many rows means those rows, combined."""

from typing import Literal, NamedTuple

from engine.language.syntax import Call
from engine.lexicon.words import match_key
from engine.phrasebook.grammar.book import Family, Test
from engine.phrasebook.grammar.phrase import Phrase, Unbound, Way
from engine.profile.layout.roles import roles, subject
from engine.profile.layout.timeline import timeline
from engine.profile.measures import measures
from engine.profile.naming.headers import headers
from engine.profile.naming.rows import row_noun
from engine.profile.pivots import added, tally
from engine.profile.profile import is_key, owners, profile
from engine.tables.table import Table, per_table

# In a longer list of records, nobody means one of them by the name of its group.
_FEW_RECORDS = 50


class Level(NamedTuple):
    # The columns by which rows are grouped, and the ways in which they may be meant to combine, likeliest first.
    keys: tuple[int, ...] = ()
    ways: tuple[Way, ...] = ("row",)
    # When the first way alone proves the words: if it holds, if it gives a figure that they state, or never.
    decides: Literal["always", "with a figure", "never"] = "always"
    doubt: str = ""
    # It tests a group as if that were one row, so any reading that combines the rows comes first.
    is_last_resort: bool = False


def level_of(phrase: Phrase, table: Table) -> Level:
    assert isinstance(phrase.rule, Family)
    fixed = _fixed(phrase)
    keys = tuple(at for variable, at in phrase.columns if variable in phrase.rule.by and at not in fixed)
    figures = [at for variable, at in phrase.columns if variable[0] == "M"]
    is_grouped = bool(keys) and not is_one_row(table, frozenset((*keys, *fixed)))
    tested = [at for _, part in phrase.parts for variable, at in part.columns if variable[0] == "M"]
    if tally(table) in tested or any(part.way for _, part in phrase.parts):
        raise Unbound
    noun = match_key(row_noun(table).spoken)
    is_the_rows_name = any(at == subject(table) or match_key(headers(table)[at].spoken) == noun for at in keys)
    if is_grouped and figures and phrase.names_a_row and not is_the_rows_name:
        raise Unbound  # a valley is no orchard
    if not (is_grouped and figures):
        if phrase.way or tally(table) in figures:
            raise Unbound
        if is_grouped and any(role == "test" and part.column("M") is not None for role, part in phrase.parts):
            return Level(doubt=_several(table, keys), is_last_resort=True)
        return Level(doubt=unlike(phrase, table, keys, fixed, figures))
    if phrase.way or figures == [tally(table)]:
        if tally(table) in figures and phrase.way:
            raise Unbound
        return Level(keys, (phrase.way or "total",))
    found = _implied(
        table, keys, fixed, {measures(table)[at].combine if at in measures(table) else "" for at in figures}
    )
    is_comparable = found.ways[0] == "total" or profile(table).shape == "grid"
    return found if is_comparable else found._replace(doubt=unlike(phrase, table, keys, fixed, figures))


def means_whole_groups(table: Table, are_times: bool) -> bool:
    """Whether a group's name can only mean all its rows. `are_times` if the groups are periods."""
    shape = profile(table).shape
    return shape == "grid" or (shape != "things" and (are_times or table.data_row_count > _FEW_RECORDS))


def undecided(table: Table, level: Level) -> str:
    return f"{_several(table, level.keys)} Say “total” or “average”."


def _several(table: Table, keys: tuple[int, ...]) -> str:
    name = table.columns[timeline(table).positions[0] if keys[0] in added(table) else keys[0]].name
    return f"Several rows share each “{name}”, and the words do not say how their figures combine."


def _implied(table: Table, keys: tuple[int, ...], fixed: set[int], combines: set[str]) -> Level:
    shape, time = profile(table).shape, timeline(table)
    are_times = all(roles(table)[at] == "time" or at in time.positions for at in keys)
    if combines == {"level"} and (shape == "things" or is_one_time(table, {*keys, *fixed})):
        combines = {"total"}
    if combines <= {"level", "average"}:
        return Level(keys, ("average", "row"), "with a figure")
    if combines != {"total"}:
        return Level(keys, ("total", "average", "row"), "never")
    if shape == "things" and subject(table) in keys:
        return Level(keys, ("total", "row"), "never")  # two rows of one name may be two people
    if means_whole_groups(table, are_times):
        return Level(keys, ("total",))
    # The venue with the highest attendance may be that of the biggest crowd.
    return Level(keys, ("total", "row"), "always" if shape == "things" else "with a figure")


def is_one_time(table: Table, columns: set[int]) -> bool:
    time = timeline(table)
    finer = {at for at, own in enumerate(headers(table)) if own.spoken in ("quarter", "month", "week")}
    if time.axes and time.axes[0].step == "year" and finer - columns - added(table):
        return False  # the year's parts are numbered beside it
    return (
        not time.axes
        or columns.issuperset(time.positions)
        or any(table.columns[at].codes is time.axes[0].column.codes for at in columns)
    )


def _fixed(phrase: Phrase) -> set[int]:
    """The columns of which the words name one value, as "in 2016" does."""
    assert isinstance(phrase.rule, Family)
    within = [phrase.column(phrase.rule.within[name]) for name, _ in phrase.said if name in phrase.rule.within]
    scoped = [
        part.column(variable)
        for role, part in phrase.parts
        if role == "scope" and isinstance(part.rule, Test) and not part.negated
        for variable, condition in part.rule.conditions
        if isinstance(condition, Call) and condition.operator == "EQ"
    ]
    return {at for at in (*within, *scoped) if at is not None}


def unlike(phrase: Phrase, table: Table, keys: tuple[int, ...], fixed: set[int], figures: list[int]) -> str:
    """A change over time compares like with like, and never one product in March with another in May."""
    assert isinstance(phrase.rule, Family)
    is_over_time = bool(keys) and all(roles(table)[at] == "time" or at == phrase.column("S") for at in keys)
    if not (is_over_time and figures and phrase.rule.logic == "change") or profile(table).shape == "grid":
        return ""
    is_periodic = any(axis.step != "day" for axis in timeline(table).axes[:1])
    for at in set(owners(table)) - added(table) - fixed - set(keys):
        # Beside a year's figures may stand what else that year had, such as its theme.
        if not (fixed and is_one_row(table, frozenset((*keys, *fixed))) and at != subject(table)):
            if at < figures[0] or at == subject(table) or not is_periodic:
                return f"The rows differ in “{table.columns[at].name}”, so their figures are no series over time."
    return ""


def is_one_row(table: Table, positions: frozenset[int]) -> bool:
    """Whether a value of each of these columns picks one row at most."""
    if not positions:
        return table.data_row_count == 1
    known = _keys(table)
    if positions not in known:
        known[positions] = is_key([table.columns[at] for at in sorted(positions)])
    return known[positions]


@per_table
def _keys(table: Table) -> dict[frozenset[int], bool]:
    return {}
