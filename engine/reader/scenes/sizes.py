"""How large a column's figures are. That tells a head count from a rate, but no right figure from a wrong one."""

from typing import NamedTuple

import numpy as np

from engine.lexicon.numbers import SCALES
from engine.profile.measures import measures
from engine.reader.scenes.literals import Literal
from engine.tables.table import Table, per_table

_MOST_AMOUNTS, _MOST_COLUMNS = 50, 12


class Size(NamedTuple):
    """Without their signs, and as the table stores them."""

    least: float
    median: float
    most: float
    total: float
    are_integers: bool
    is_signed: bool
    scale: int

    def as_stored(self, literal: Literal) -> list[float]:
        """What a figure might be in the column, which may count in thousands or in fractions without saying so."""
        amount = abs(float(literal.amount or 0))
        divisors = [1, self.scale, *[100] * (literal.is_percentage and self.most <= 1)]
        if literal.step >= 1000 and self.scale == 1:
            divisors += [own for own in (10**3, 10**6, 10**9) if own <= amount]
        return [amount / own for own in divisors]


def size_of(table: Table, columns: range) -> Size | None:
    """None unless they hold numbers."""
    if columns not in (known := _sizes(table)):
        known[columns] = _measured(table, columns)
    return known[columns]


@per_table
def _sizes(table: Table) -> dict[range, Size | None]:
    return {}


def _measured(table: Table, columns: range) -> Size | None:
    numeric = [table.columns[at] for at in columns[-_MOST_COLUMNS:] if table.columns[at].type == "number"]
    samples = ([*own.amounts[:: len(own.amounts) // _MOST_AMOUNTS + 1], *own.amounts[-1:]] for own in numeric)
    amounts = np.array([float(amount) for sample in samples for amount in sample])
    if not len(amounts):
        return None
    known, sizes = measures(table).get(columns[-1]), np.abs(amounts)
    total = sizes.mean() * table.data_row_count * len(columns)
    scale = 10 ** SCALES.get(known.unit.scale, 0) if known else 1
    least, median, most = np.quantile(sizes, (0, 0.5, 1)).tolist()
    return Size(least, median, most, float(total), not (amounts % 1).any(), bool(amounts.min() < 0), scale)
