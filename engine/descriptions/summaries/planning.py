"""Choosing the findings that cover a table without repeating each other, the most important first."""

from collections.abc import Collection, Mapping, Sequence

from engine.descriptions.summaries.findings import Finding
from engine.language.syntax import ColumnRef, Node, walk

# A summary goes on while there are findings as good as this. It takes poorer ones only to have a few sentences at all.
GOOD, FEWEST = 0.29, 3
# A good finding is dropped once its likeness to the chosen ones leaves it less than this part of a good score.
_STALE = 0.6
_USUAL_LENGTH = 5
_WORTHLESS = 1e-7
# What is left of a score beside a chosen finding of the same kind, logic type, measure and subjects, or name.
_SAME_KIND, _SAME_LOGIC, _SAME_MEASURE, _SAME_VIEW, _SAME_NAME = 0.8, 0.92, 0.95, 0.85, 0.8


def plan(
    findings: Sequence[Finding], count: int, is_choosy: bool = True, scores: Mapping[Finding, float] | None = None
) -> list[Finding]:
    """Up to `count`. `scores` replace the findings' own."""
    chosen: list[Finding] = []
    merits = {own: (scores or {}).get(own, own.score) for own in findings}
    left = {own: merit for own, merit in merits.items() if merit >= _WORTHLESS}
    good = GOOD * min(1, _USUAL_LENGTH / count) if is_choosy else _WORTHLESS
    while len(chosen) < count and left:
        best = max(left, key=left.__getitem__)
        if left[best] < _WORTHLESS:
            break
        chosen.append(best)
        left = _after(best, left)
        if len(chosen) >= FEWEST:
            left = {own: score for own, score in left.items() if merits[own] >= good and score >= _STALE * good}
    return chosen


def page_of(findings: Sequence[Finding], count: int, page: int) -> Sequence[Finding]:
    """The findings that earlier pages leave. After the last page comes the first again."""
    pages = [findings]
    while len(pages) <= page:
        told = {fact for own in plan(pages[-1], count, len(pages) == 1) for fact in own.facts}
        rest = [own for own in pages[-1] if own.facts.isdisjoint(told) and own.score >= _WORTHLESS]
        if not rest or not told:
            break
        pages.append(rest)
    return pages[page % len(pages)]


def columns_of(finding: Finding) -> set[str]:
    """The table's columns that it is about."""
    return {name for field in finding.fields.values() for name in _columns(finding.source.written_out(field.programme))}


def _columns(tree: Node) -> Collection[str]:
    return [node.name for node in walk(tree) if isinstance(node, ColumnRef)]


def _after(chosen: Finding, left: Mapping[Finding, float]) -> dict[Finding, float]:
    return {own: score * _novelty(own, chosen) for own, score in left.items() if own.facts.isdisjoint(chosen.facts)}


def _novelty(own: Finding, chosen: Finding) -> float:
    measure = own.fields.get("M")
    is_same_measure = measure is not None and "M" in chosen.fields and measure.name == chosen.fields["M"].name
    likenesses = (
        (_SAME_KIND, own.kind == chosen.kind),
        (_SAME_LOGIC, own.family.logic == chosen.family.logic),
        (_SAME_MEASURE, is_same_measure),
        (_SAME_VIEW, own.fields == chosen.fields and own.choices == chosen.choices),
        (_SAME_NAME, not own.names.isdisjoint(chosen.names)),
        (_SAME_NAME, is_same_measure and bool(own.names) and (own.names <= chosen.names or chosen.names == own.names)),
        (_SAME_NAME, len(own.names & chosen.names) > 1),
    )
    novelty = 1.0
    for factor, is_alike in likenesses:
        novelty *= factor if is_alike else 1
    return novelty
