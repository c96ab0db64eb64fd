"""One criterion's figures as people read them, the same in the app, the report and the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from engine.metrics.agreement import Agreement
from engine.metrics.analysis import Analysis, Scale, ScoreSummary
from engine.metrics.resampling import LEVEL, Estimate

ALL_SYSTEMS = "All systems"
UNDEFINED = "undefined"
PAIRED_MEANS = (
    "A comparison's two means are over the tables rated for both systems, each table counting once. With unequal "
    "ratings they differ from a system's own mean, in which each rating counts once."
)
SHARE = Scale(("0", "1"), (0, 1))
Row = dict[str, str | int | float | None]
# With fewer tables than this, even a clean sweep has a p above the level.
_FEWEST_TO_DIFFER = 6


@dataclass(frozen=True)
class Section:
    """A table of results. Its title, headers, cells and notes may all hold users' text."""

    title: str
    rows: Sequence[Row]
    notes: Sequence[str] = field(default_factory=list)


def is_share(scale: Scale) -> bool:
    """The mean of yes and no is a percentage."""
    return scale.values == (0, 1)


def two_places(value: float | None, signed: bool = False) -> str:
    return UNDEFINED if value is None else f"{value:{'+' * signed}z.2f}"


def percent(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.1%}"


def mean_text(value: float | None, scale: Scale) -> str:
    return percent(value) if is_share(scale) else two_places(value)


def with_interval(estimate: Estimate, scale: Scale | None = None) -> str:
    """Give the scale for a mean or a difference of means."""
    value, *ends = (
        mean_text(each, scale) if scale else two_places(each) for each in (estimate.value, *(estimate.interval or ()))
    )
    return f"{value} [{', '.join(ends)}]" if ends else value


def scores_section(analysis: Analysis, units: str = "sentences") -> Section:
    groups = [*analysis.systems.items()]
    if len(groups) != 1:
        groups.append((ALL_SYSTEMS if groups else "All", analysis.overall))
    rows: list[Row] = [
        {
            "System": system,
            "Ratings": summary.agreement.ratings,
            "Mean [95% CI]": with_interval(summary.mean, analysis.scale),
            **agreement_cells(summary),
        }
        for system, summary in groups
    ]
    return Section("Scores and agreement", rows, remarks(groups, units))


def agreement_cells(summary: ScoreSummary, is_ordered: bool = True) -> Row:
    return {
        "Fleiss' κ [95% CI]": with_interval(summary.kappa),
        "Reading": summary.reading or "",
        "Raw agreement": percent(summary.agreement.raw_agreement.value),
        **({"Ordinal α": two_places(summary.agreement.alpha_ordinal.value)} if is_ordered else {}),
        "Gwet's AC1": two_places(summary.agreement.gwet_ac1.value),
    }


def comparisons_section(analysis: Analysis) -> Section:
    rows: list[Row] = [
        {
            "First": comparison.first,
            "Second": comparison.second,
            "Tables": comparison.tables,
            "First's mean": mean_text(comparison.first_mean, analysis.scale),
            "Second's mean": mean_text(comparison.second_mean, analysis.scale),
            "First − second [95% CI]": with_interval(comparison.difference, analysis.scale),
            "p": p_text(comparison.p),
            "p (Holm)": p_text(comparison.p_holm),
            "Finding": finding(comparison.better, comparison.tables),
        }
        for comparison in analysis.comparisons
    ]
    note = (
        f"Paired permutation tests by table. A system is higher where Holm's p is under {LEVEL}. "
        "The intervals are not corrected, and no clear difference does not show that two systems are equal."
    )
    return Section("Differences between systems", rows, [PAIRED_MEANS, note])


def overlap_remark(found: Agreement, units: str = "sentences") -> str:
    """Empty unless some sentences have only one rating."""
    if not 0 < found.shared_items < found.items:
        return ""
    return f"Agreement rests on the {found.shared_items:,} of {found.items:,} rated {units} with two or more ratings."


def remarks(groups: Sequence[tuple[str, ScoreSummary]], units: str) -> list[str]:
    """Why figures are missing or surprising."""
    return said_once(
        {
            system: [
                overlap_remark(found, units),
                summary.mean.reason,
                summary.kappa.reason,
                found.reason,
                _skew(summary),
            ]
            for system, summary in groups
            for found in [summary.agreement]
        }
    )


def said_once(by_row: Mapping[str, Sequence[str]]) -> list[str]:
    """Each remark with the rows that it is about, unless it holds for all."""
    about: dict[str, list[str]] = {}
    for name, own in by_row.items():
        for remark in filter(None, dict.fromkeys(own)):
            about.setdefault(remark, []).append(name)
    return [remark if len(names) == len(by_row) else f"{', '.join(names)}: {remark}" for remark, names in about.items()]


def _skew(summary: ScoreSummary) -> str:
    kappa, ac1 = summary.kappa.value, summary.agreement.gwet_ac1.value
    if kappa is None or ac1 is None or kappa > 0.4 or ac1 <= 0.6:
        return ""
    return "Most ratings are one score, which keeps kappa low although raters mostly agree. See raw agreement and AC1."


def p_text(p: float | None) -> str:
    return UNDEFINED if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def finding(better: str | None, tables: int, word: str = "higher") -> str:
    if better is not None:
        return f"{better} is {word}"
    if not tables:
        return "no table rated for both"
    return "too few tables to tell" if tables < _FEWEST_TO_DIFFER else "no clear difference"
