"""What a report says of a side-by-side study."""

from engine.metrics.analysis import Analysis
from engine.metrics.preferences import Preferences, Record
from engine.metrics.resampling import LEVEL
from engine.studies.design import LOSS, WIN
from engine.studies.report.figures import (
    SHARE,
    Row,
    Section,
    agreement_cells,
    finding,
    p_text,
    percent,
    remarks,
    said_once,
    with_interval,
)
from engine.studies.results import Results

METHOD = (
    "A tie counts as half a win, in win rates and in Bradley-Terry strengths, which are maximum-likelihood log-odds "
    "with a mean of zero. Agreement is on whether the system listed earlier won, tied or lost."
)


def preference_sections(found: Preferences, analysis: Analysis) -> list[Section]:
    return [_strengths(found), _matches(found), _agreement(analysis)]


def side_remark(results: Results) -> str:
    """Whether raters lean to one side of the screen."""
    study = results.study
    if not results.preferences:
        return ""
    pressed = [score for rating in study.ratings if rating.rater not in study.excluded for score in rating.pressed]
    if not (decided := pressed.count(WIN) + pressed.count(LOSS)):
        return "Every choice was a tie."
    share = percent(pressed.count(WIN) / decided)
    return f"Of the {len(pressed):,} choices, {decided:,} were not ties, and the text on the left won {share} of those."


def _strengths(found: Preferences) -> Section:
    rows: list[Row] = [
        {"System": system, **_cells(record), "Bradley-Terry strength [95% CI]": with_interval(found.strengths[system])}
        for system, record in found.records.items()
    ]
    note = (
        "Against all the other systems, with a tie as half a win. Strengths are log-odds: a system that is stronger "
        "by 1 is expected to win 73% of its comparisons with the other."
    )
    reasons = {system: [each.win_rate.reason, found.strengths[system].reason] for system, each in found.records.items()}
    return Section("Win rates and strengths", rows, [note, *said_once(reasons)])


def _matches(found: Preferences) -> Section:
    rows: list[Row] = [
        {
            "First": match.first,
            "Second": match.second,
            "Tables": match.record.tables,
            **_cells(match.record),
            "p": p_text(match.p),
            "p (Holm)": p_text(match.p_holm),
            "Finding": finding(match.better, match.record.tables, "preferred"),
        }
        for match in found.matches
    ]
    note = (
        f"The first system's results, with permutation tests by table. A system is preferred where Holm's p is under "
        f"{LEVEL}. No clear difference does not show that two systems are equal."
    )
    reasons = {f"{match.first} vs {match.second}": [match.record.win_rate.reason] for match in found.matches}
    return Section("Head to head", rows, [note, *said_once(reasons)])


def _agreement(analysis: Analysis) -> Section:
    groups = [*analysis.systems.items(), *[("All pairs", analysis.overall)] * (len(analysis.systems) > 1)]
    rows: list[Row] = [
        {"Systems": name, "Ratings": summary.agreement.ratings, **agreement_cells(summary)} for name, summary in groups
    ]
    return Section("Agreement", rows, remarks(groups, "pairs"))


def _cells(record: Record) -> Row:
    win_rate = with_interval(record.win_rate, SHARE)
    return {"Win rate [95% CI]": win_rate, "Wins": record.wins, "Ties": record.ties, "Losses": record.losses}
