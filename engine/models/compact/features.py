"""A table's columns as numbers and words. Shipped weights depend on the order of the features."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.lexicon.words import words_of
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.grammar.terms import has_own_noun, term
from engine.phrasebook.grammar.traits import candidates, traits
from engine.profile.layout.roles import distinct_share, roles, subject
from engine.profile.naming.headers import HEADER_FORMS, headers
from engine.profile.naming.rows import is_past
from engine.tables.choices import ROLES
from engine.tables.column import Column
from engine.tables.table import Table, per_table

_TYPES = ("number", "date", "duration", "text")
_TRAITS = (
    "label occasion period plain full nameable familiar group bare role status passive unsorted fitting flag kind "
)
_TRAITS += "count mass additive absolute united raw upwards day year sole only"
_KINDS = "LMCXTSR"
_WORDED = ("est", "er", "verb", "done")
_PREPOSITIONS = ("from", "in", "at", "on", "against", "by")
# Only a model that has learnt plans reads these, which come last.
_PLAN_TRAITS = (
    "counted place linked done adjective nameless agent sized long origin summed bare_name office outcomes scores "
    "home away start end leading ?birth ?time ?country"
).split()
PLAN_FEATURE_COUNT = len(_PLAN_TRAITS) + 3
FEATURE_COUNT = sum(map(len, (_TYPES, ROLES, HEADER_FORMS, _TRAITS.split(), _KINDS, _WORDED, _PREPOSITIONS))) + 18


class ColumnView(NamedTuple):
    features: NDArray[np.float32]
    header: list[str]
    sample: list[str]


@per_table
def column_views(table: Table) -> list[ColumnView]:
    views = []
    for position, column in enumerate(table.columns):
        sample = [word for row in column.first_rows[:3] for word in words_of(column.texts[row][:40])[:2]]
        header = headers(table)[position]
        features = np.array(_features(table, position, column), np.float32)
        views.append(
            ColumnView(features, (words_of(header.spoken)[:8] or ["#"]) + words_of(header.concept.name), sample)
        )
    return views


def _features(table: Table, position: int, column: Column) -> list[float]:
    header, role = headers(table)[position], roles(table)[position]
    frequencies = np.bincount(column.codes[column.rows], minlength=1)
    amounts = frequencies[: len(column.amounts)]
    sample = [column.texts[row] for row in column.rows[:50]]
    same_role = [at for at, other in enumerate(roles(table)) if other == role]
    return [
        *(column.type == name for name in _TYPES),
        *(role == name for name in ROLES),
        *(header.form == name for name in HEADER_FORMS),
        position == subject(table),
        has_own_noun(table),
        position == same_role[0],
        position == 0,
        distinct_share(column),
        distinct_share(column) == 1,
        len(column.rows) < table.data_row_count,
        min(math.log1p(len(column.rows)), 4.5) / 3,
        len(amounts) > 0 and amounts[-1] == 1,
        len(amounts) > 0 and amounts[0] == 1,
        frequencies.max() > 1 and (frequencies == frequencies.max()).sum() == 1,
        bool((frequencies == 1).any()),
        min(sum(map(len, sample)) / max(1, len(sample)), 60) / 30,
        is_past(table),
        table.data_row_count < 5,
        bool(column.style.unit[0]),
        header.spoken.endswith("ed"),
        len(column.first_rows) == 2,
        *(trait in traits(table)[position] for trait in _TRAITS.split()),
        *(candidates(table)[kind].get(position) == Tier.WRITE for kind in _KINDS),
        *(term(table, position, form) is not None for form in _WORDED),
        *(header.concept.wordings.get("prep", "").split("|")[0] == word for word in _PREPOSITIONS),
        *(trait in traits(table)[position] for trait in _PLAN_TRAITS),
        *(position == at for at in (1, 2, len(table.columns) - 1)),
    ]
