"""A table's columns as numbers and words. Shipped weights depend on the order of the features."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.tables.column import Column
from engine.tables.roles import ROLES, adds_up, distinct_share, roles, subject
from engine.tables.table import Table, per_table
from engine.text.headers import HEADER_FORMS, names_rows, speak
from engine.text.words import words_of

_TYPES = ("number", "date", "duration", "text")
FEATURE_COUNT = len(_TYPES) + len(ROLES) + len(HEADER_FORMS) + 18


class ColumnView(NamedTuple):
    features: NDArray[np.float32]
    header: list[str]
    sample: list[str]


@per_table
def column_views(table: Table) -> list[ColumnView]:
    views = []
    for position, column in enumerate(table.columns):
        sample = [word for row in column.first_rows[:3] for word in words_of(column.texts[row][:40])[:2]]
        features = np.array(_features(table, position, column), np.float32)
        views.append(ColumnView(features, words_of(speak(column.name).spoken)[:8] or ["#"], sample))
    return views


def _features(table: Table, position: int, column: Column) -> list[float]:
    header, role = speak(column.name), roles(table)[position]
    frequencies = np.bincount(column.codes[column.rows], minlength=1)
    amounts = frequencies[: len(column.amounts)]
    sample = [column.texts[row] for row in column.rows[:50]]
    same_role = [at for at, other in enumerate(roles(table)) if other == role]
    return [
        *(column.type == name for name in _TYPES),
        *(role == name for name in ROLES),
        *(header.form == name for name in HEADER_FORMS),
        position == subject(table),
        position == subject(table) and names_rows(column),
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
        role == "measure" and adds_up(column),
        "%" in column.style.unit[1] + column.name,
        bool(column.style.unit[0]),
        header.spoken.endswith("ed"),
        len(column.first_rows) == 2,
    ]
