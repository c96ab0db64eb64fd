"""Looking for findings, as QuickInsights does (Ding et al., 2019): each measure by each dimension, for patterns."""

from engine.descriptions.finders.contests import contest_findings
from engine.descriptions.finders.lists import list_findings
from engine.descriptions.finders.look_ups import look_ups
from engine.descriptions.finders.outlines import respects_outline
from engine.descriptions.finders.rankings import ranking_findings
from engine.descriptions.finders.survey import Survey
from engine.descriptions.finders.trends import trend_findings
from engine.descriptions.summaries.findings import Finding
from engine.phrasebook.doubts.claims import is_folded
from engine.profile.pivots import pivots
from engine.tables.table import Table, per_table

_FINDERS = (trend_findings, ranking_findings, contest_findings, list_findings, look_ups)


@per_table
def findings_of(table: Table) -> list[Finding]:
    """The best first."""
    if is_folded(table):
        return []  # nothing could be proved
    surveys = [Survey(table, pivot) for pivot in pivots(table)]
    found = [own for survey in surveys for find in _FINDERS for own in find(survey)]
    found = [own for own in found if respects_outline(own, table)]
    return sorted((own for own in found if own.score > 0), key=lambda own: -own.score)
