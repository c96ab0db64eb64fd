"""How far raters agree, on scores and on the spans that they mark in a text.

Scores come as counts: a row for each item, a column for each category of the scale, in order.
Items may have unequal numbers of ratings. Agreement is averaged over the items with two or more, and the categories'
shares over every rated item (Gwet's generalisation of Fleiss' kappa), so nothing is padded or dropped.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Category = TypeVar("Category", bound=Hashable)

NO_RATINGS = "There are no ratings."
NO_OVERLAP = "No item has two or more ratings, so there is nothing to compare."
NO_VARIATION = "Every rating is the same, so agreement cannot be told from chance."
NO_SHARED_VARIATION = "The items with two or more ratings all have one score, so agreement cannot be told from chance."
OUT_OF_RANGE = (
    "The formula gives a figure outside -1 to 1, so it is withheld: the items with one rating, which count only "
    "towards chance, were scored too differently from those with two or more."
)
ONE_CATEGORY = "Only one score is known to be on the scale, so agreement cannot be told from chance."

# Landis and Koch (1977), by each band's upper end.
_BANDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"), (1.0, "almost perfect"))

# What two spans need in common to be the same error.
Matching = Literal["overlap", "words", "words_and_category"]


@dataclass(frozen=True)
class Statistic:
    """A statistic, or None and the reason why it is undefined."""

    value: float | None
    reason: str = ""


@dataclass(frozen=True)
class Agreement:
    fleiss_kappa: Statistic
    alpha_ordinal: Statistic
    raw_agreement: Statistic
    gwet_ac1: Statistic
    items: int
    """With at least one rating."""
    shared_items: int
    """With at least two."""
    ratings: int

    @property
    def figures(self) -> dict[str, Statistic]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Statistic)}

    @property
    def reason(self) -> str:
        """Why any of the figures are undefined."""
        return next((figure.reason for figure in self.figures.values() if figure.reason), "")

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: figure.value for name, figure in self.figures.items()},
            "reason": self.reason or None,
            "items": self.items,
            "shared_items": self.shared_items,
            "ratings": self.ratings,
        }


def count_matrix(items: Iterable[Iterable[Category]], categories: Sequence[Category]) -> Floats:
    """The counts, from the answers given to each item."""
    answers = [list(item) for item in items]
    counts = [[given.count(category) for category in categories] for given in answers]
    return np.array(counts, dtype=float).reshape(len(answers), len(categories))


def agreement(counts: ArrayLike) -> Agreement:
    """All four figures. Give every category of the scale a column, used or not: AC1 depends on their number."""
    matrix = np.atleast_2d(np.asarray(counts, dtype=float))
    sizes = matrix.sum(axis=1)
    tallies = int((sizes > 0).sum()), int((sizes > 1).sum()), int(sizes.sum())
    if not (sizes > 1).any():
        undefined = Statistic(None, NO_OVERLAP if sizes.any() else NO_RATINGS)
        return Agreement(undefined, undefined, undefined, undefined, *tallies)
    totals = kappa_terms(matrix).sum(axis=0)
    observed, shares = _observed_and_shares(totals)
    return Agreement(
        kappa_figure(totals),
        _ordinal_alpha(matrix[sizes > 1]),
        Statistic(float(observed)),
        _ac1(float(observed), shares),
        *tallies,
    )


def reading(kappa: float) -> str:
    """Landis and Koch's word for a kappa, as it is printed to two places."""
    printed = round(kappa, 2)
    return "no better than chance" if printed <= 0 else next(word for top, word in _BANDS if printed <= top)


def kappa_terms(counts: Floats) -> Floats:
    """What each item adds to the totals behind kappa, so that a resample's kappa is one weighted sum away."""
    sizes = counts.sum(axis=1)
    agreeing = (counts * (counts - 1)).sum(axis=1) / np.maximum(sizes * (sizes - 1), 1)
    return np.column_stack([sizes > 1, agreeing, counts / np.maximum(sizes, 1)[:, None]])


def kappa_from_totals(totals: Floats) -> Floats:
    """Kappa for each row of summed `kappa_terms`; NaN where it is undefined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        observed, shares = _observed_and_shares(totals)
        chance = (shares**2).sum(axis=-1)
        return np.where((shares > 0).sum(axis=-1) > 1, (observed - chance) / (1 - chance), np.nan)


def kappa_figure(totals: Floats) -> Statistic:
    """Kappa for one row of summed `kappa_terms`."""
    if not totals[0]:
        return Statistic(None, NO_OVERLAP)
    kappa = float(kappa_from_totals(totals))
    return Statistic(None, NO_VARIATION) if np.isnan(kappa) else _in_range(kappa)


def _in_range(value: float) -> Statistic:
    return Statistic(None, OUT_OF_RANGE) if abs(value) > 1 + 1e-9 else Statistic(max(-1.0, min(value, 1.0)))


def _observed_and_shares(totals: Floats) -> tuple[Floats, Floats]:
    shares = totals[..., 2:]
    return totals[..., 1] / totals[..., 0], shares / shares.sum(axis=-1, keepdims=True)


def _ac1(observed: float, shares: Floats) -> Statistic:
    if len(shares) < 2:
        return Statistic(None, ONE_CATEGORY)
    chance = float((shares * (1 - shares)).sum()) / (len(shares) - 1)
    return _in_range((observed - chance) / (1 - chance))


def _ordinal_alpha(shared: Floats) -> Statistic:
    used = shared.sum(axis=0)
    if (used > 0).sum() < 2:
        return Statistic(None, NO_SHARED_VARIATION)
    # The ordinal distance between two categories is the squared difference of their mid-ranks.
    ranks = used.cumsum() - used / 2
    distances = np.subtract.outer(ranks, ranks) ** 2
    observed = (((shared @ distances) * shared).sum(axis=1) / (shared.sum(axis=1) - 1)).sum()
    return Statistic(float(1 - observed * (used.sum() - 1) / (used @ distances @ used)))


class MarkedSpan(NamedTuple):
    start: int
    # Not included.
    end: int
    category: int


def f1_terms(raters: Sequence[Sequence[MarkedSpan]], matching: Matching) -> tuple[int, int]:
    """Over every two raters of one text: their spans that are matched, and all of their spans. The ratio is F1.

    Each rater's spans are in order and do not overlap.
    """
    pairs = list(combinations(raters, 2))
    return sum(2 * _matched(*pair, matching) for pair in pairs), sum(len(one) + len(other) for one, other in pairs)


def _matched(one: Sequence[MarkedSpan], other: Sequence[MarkedSpan], matching: Matching) -> int:
    """One to one, so that a span over the whole text does not agree with everything."""
    if matching != "overlap":
        parts = 2 if matching == "words" else 3
        return len({span[:parts] for span in one} & {span[:parts] for span in other})
    free = list(other)
    for span in one:
        if partner := next((each for each in free if each.start < span.end and span.start < each.end), None):
            free.remove(partner)
    return len(other) - len(free)
