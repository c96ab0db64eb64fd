"""Every figure for one criterion, overall and by system. A study's report and `sortie kappa` both come from here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from engine.metrics.agreement import (
    NO_RATINGS,
    Agreement,
    Floats,
    Statistic,
    agreement,
    kappa_from_totals,
    kappa_terms,
    reading,
)
from engine.metrics.resampling import (
    LEVEL,
    TOO_FEW_COMMON,
    TOO_FEW_SHARED,
    Estimate,
    estimate,
    holm,
    paired_p_values,
    ratio,
    resampled_totals,
)

NO_COMMON_TABLE = "No table has ratings for both systems."

NO_ORDER = "The scores are words whose order is not known."
# Beyond this the pairs run into the thousands, and no corrected test could be significant.
MAX_COMPARED = 30


@dataclass(frozen=True)
class SystemComparison:
    first: str
    second: str
    tables: int
    # The mean over those tables of the first's mean score less the second's.
    difference: Estimate
    p: float | None
    p_holm: float | None
    # Over those tables, each counting once. A system's own mean counts each of its ratings once, and can differ.
    first_mean: float | None = None
    second_mean: float | None = None

    @property
    def better(self) -> str | None:
        """The higher-scoring system, if the difference is significant after the correction."""
        if self.p_holm is None or self.p_holm >= LEVEL or not self.difference.value:
            return None
        return self.first if self.difference.value > 0 else self.second

    def to_json(self) -> dict[str, Any]:
        return {
            "first": self.first,
            "second": self.second,
            "tables": self.tables,
            "first_mean": self.first_mean,
            "second_mean": self.second_mean,
            **self.difference.to_json("difference"),
            "p": self.p,
            "p_holm": self.p_holm,
            "better": self.better,
        }


def compare(means: Floats, systems: Sequence[str]) -> list[SystemComparison]:
    """`means` has a row for each table and a column for each system, with NaN where there is no rating."""
    pairs = list(combinations(range(len(systems)), 2))
    differences = means[:, [first for first, _ in pairs]] - means[:, [second for _, second in pairs]]
    paired, differences = ~np.isnan(differences), np.nan_to_num(differences)
    tables = paired.sum(axis=0)
    resampled = ratio(resampled_totals(np.stack([differences, paired], axis=-1)))
    p_values = paired_p_values(differences)
    adjusted = p_values.copy()
    adjusted[tables > 0] = holm(p_values[tables > 0])

    def comparison(at: int, first: str, second: str) -> SystemComparison:
        if not (common := int(tables[at])):
            return SystemComparison(first, second, 0, Estimate(None, NO_COMMON_TABLE), None, None)
        difference = estimate(
            Statistic(float(differences[:, at].sum() / common)), resampled[:, at], common, TOO_FEW_COMMON
        )
        both = means[paired[:, at]][:, pairs[at]].mean(axis=0).tolist()
        return SystemComparison(first, second, common, difference, float(p_values[at]), float(adjusted[at]), *both)

    return [comparison(at, systems[first], systems[second]) for at, (first, second) in enumerate(pairs)]


@dataclass(frozen=True)
class Scale:
    labels: tuple[str, ...]
    # What each label counts as in a mean. None for words in no known order.
    values: tuple[float, ...] | None


@dataclass(frozen=True)
class ScoreSummary:
    mean: Estimate
    kappa: Estimate
    agreement: Agreement
    tables: int

    @property
    def reading(self) -> str | None:
        return None if self.kappa.value is None else reading(self.kappa.value)

    def to_json(self) -> dict[str, Any]:
        figures = {**self.kappa.to_json("fleiss_kappa"), "reading": self.reading, **self.agreement.to_json()}
        return {**figures, "tables": self.tables, **self.mean.to_json("mean")}


@dataclass(frozen=True)
class Analysis:
    scale: Scale
    overall: ScoreSummary
    systems: Mapping[str, ScoreSummary]
    comparisons: Sequence[SystemComparison]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.overall.to_json(),
            "scale": list(self.scale.labels),
            "systems": {system: summary.to_json() for system, summary in self.systems.items()},
            "comparisons": [comparison.to_json() for comparison in self.comparisons],
        }


def analyse(
    counts: Floats, items: Sequence[tuple[str, str]], scale: Scale, systems: Sequence[str] = (), compares: bool = True
) -> Analysis:
    """`items` holds the table and the system of each row of `counts`. `systems` are those to report, in order."""
    rated = counts.sum(axis=1) > 0
    counts, items = counts[rated], [item for item, is_rated in zip(items, rated, strict=True) if is_rated]
    # Sorted, so that the order of a file's rows does not change an interval.
    tables = {table: at for at, table in enumerate(sorted({table for table, _ in items}))}
    groups = {system: at for at, system in enumerate(systems, 1)}
    table_of = np.array([tables[table] for table, _ in items], dtype=int)
    group_of = np.array([groups.get(system, 0) for _, system in items], dtype=int)

    # By table and group (all, then each system): the sum of scores, their number, and the terms of kappa.
    values = np.array(scale.values or [0] * len(scale.labels), dtype=float)
    by_item = np.column_stack([counts @ values, counts.sum(axis=1), kappa_terms(counts)])
    terms = np.zeros((len(tables), 1 + len(systems), by_item.shape[1]))
    np.add.at(terms, (table_of, group_of), by_item)
    terms[:, 0] = terms.sum(axis=1)
    resampled = resampled_totals(terms)

    overall = _summary(counts, terms[:, 0], resampled[:, 0], scale)
    by_system = {
        system: _summary(counts[group_of == at], terms[:, at], resampled[:, at], scale) for system, at in groups.items()
    }
    comparable = compares and scale.values is not None and len(systems) <= MAX_COMPARED
    return Analysis(scale, overall, by_system, compare(ratio(terms[:, 1:]), systems) if comparable else [])


def _summary(counts: Floats, terms: Floats, resampled: Floats, scale: Scale) -> ScoreSummary:
    found = agreement(counts)
    mean = Statistic(float(ratio(terms.sum(axis=0)))) if found.ratings else Statistic(None, NO_RATINGS)
    if scale.values is None:
        mean = Statistic(None, NO_ORDER)
        if len(scale.labels) > 2 and found.alpha_ordinal.value is not None:  # two categories need no order
            found = replace(found, alpha_ordinal=mean)
    tables, tables_with_overlap = (int(count) for count in np.count_nonzero(terms[:, 1:3], axis=0))
    kappas = kappa_from_totals(resampled[:, 2:]).clip(-1, 1)
    return ScoreSummary(
        estimate(mean, ratio(resampled), tables),
        estimate(found.fleiss_kappa, kappas, tables_with_overlap, TOO_FEW_SHARED),
        found,
        tables,
    )
