"""What several finders ask: for a column of some trait, and for the rows at the ends of an order."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

import numpy as np

from engine.descriptions.finders.survey import Survey
from engine.descriptions.summaries.findings import Finding
from engine.errors import SortieError
from engine.language.kinds import Cells
from engine.language.syntax import Node
from engine.lexicon.concepts import word_list
from engine.phrasebook.doubts.claims import is_clear_of_tangles
from engine.profile.pivots import Field, added, cells_of
from engine.tables.choices import Role
from engine.tables.column import Column
from engine.tables.values import Value

# A row is in, at, from or against these.
_WHEREABOUTS = frozenset(("?place", "?venue", "?country", "?opponent", "?language"))


def sole_field(survey: Survey, trait: str, role: Role = "category") -> Field | None:
    found = [at for at, its in enumerate(survey.traits) if trait in its and at not in added(survey.table)]
    if len(found) != 1:
        return None
    field = survey.field(found[0])._replace(role=role)
    return field._replace(name=f"{trait} date") if role == "time" and not field.name else field  # "From" and "To"


def at_the_top(
    survey: Survey, kind: str, fields: Mapping[str, Field], figures: Node, score: float, low: bool = False
) -> Iterator[Finding]:
    """A finding about the one row that has the highest of these figures, which its first field names."""
    first = next(iter(fields.values()))
    with suppress(SortieError):  # no row has a figure
        rows, amounts = survey.figures(figures, first.programme)
        if len(rows) > 1 and (is_end := amounts == (amounts.min() if low else amounts.max())).sum() == 1:
            facts = [(kind, low), *([("peak", fields["M"].name, None, low)] if "M" in fields else ())]
            yield survey.finding(kind, fields, score, facts, [survey.value(first, rows[is_end][0])], low)


def first_and_last(
    survey: Survey, kind: str, things: Field, when: Field, score: float, facts: Iterable[object]
) -> Iterator[Finding]:
    rows, times = survey.figures(when.programme, things.programme)
    if len(rows) < 3:
        return
    codes, ends = cells_of(things.programme, survey.table).column.codes, (times.min(), times.max())
    if all(len(set(codes[rows[times == end]].tolist())) == 1 for end in ends):
        names = [survey.value(things, rows[end]) for end in (times.argmin(), times.argmax())]
        if names[0].key != names[1].key:
            facts = [*facts, ("first and last", names[0].key)]
            yield survey.finding(kind, {"L": things, "T": when}, score, facts, names)


def commonest_of(column: Column) -> tuple[Value, int] | None:
    """The one value that has the most rows beyond doubt, and their number."""
    sizes = np.bincount(column.codes[column.rows], minlength=1)
    if (sizes == sizes.max()).sum() > 1 or not sizes.any():
        return None
    own = np.flatnonzero(column.codes == sizes.argmax())
    is_clear = is_clear_of_tangles(Cells(column, column.rows), Cells(column, own))
    return (column.value(int(own[0])), len(own)) if is_clear else None


def can_be_in(noun: str, its: frozenset[str]) -> bool:
    """A player is from a country, and a race is in a town."""
    is_personal = noun in word_list("people")
    return bool(its & _WHEREABOUTS) and "demonym" not in its and ("?country" in its) == is_personal
