"""Picking a few descriptions from many candidates. This ranks whole sentences, and never touches a programme."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.description import Description
from engine.language.syntax import Call, ColumnRef, is_choice, walk
from engine.screening import is_presentable
from engine.tables.roles import roles, subject
from engine.tables.table import Table
from engine.tables.values import fold

# How much a reader learns from each kind of fact, by the first of these operators that a sentence uses.
_KINDS = (
    ("comparison", ("DIFF", "SUM", "DIV"), 1.6),
    ("ordinal", ("NTH_ARGMAX", "NTH_ARGMIN", "NTH_MAX", "NTH_MIN"), 1.2),
    ("superlative", ("ARGMAX", "ARGMIN"), 2.6),
    ("aggregate", ("TOTAL", "AVG"), 1.8),
    ("extreme", ("MAX", "MIN"), 1.5),
    ("commonest", ("MODE",), 1.8),
    ("variety", ("UNIQUE",), 1.0),
    ("count", ("FILTER",), 1.6),
    ("look-up", ("ARGWHERE",), 0.6),
)
# Props for a header that is no noun. A sentence that needs none reads better.
_STILTED = re.compile(r"\b(?:figure|values?|entry)\b|“|(?<=\w) \((?!\[)")
_REPEATED_KIND, _REPEATED_COLUMN, _REPEATED_FACT, _REPEATED_SUBJECT = 1.8, 0.6, 3.0, 0.5


class Proposal(NamedTuple):
    description: Description
    awkwardness: int
    lowest_log_probability: float


class _Profile(NamedTuple):
    description: Description
    merit: float
    kind: str
    columns: frozenset[str]
    facts: frozenset[str]
    subjects: frozenset[str]


def select(proposals: Sequence[Proposal], table: Table, count: int) -> list[Description]:
    """The most telling, spread over kinds of fact and over columns."""
    profiles: dict[str, _Profile] = {}
    for proposal in proposals:
        if not proposal.awkwardness and is_presentable(proposal.description, table):
            profiles.setdefault(fold(proposal.description.text), _profile(proposal, table))
    remaining, chosen = list(profiles.values()), list[_Profile]()
    while remaining and len(chosen) < count:
        best = max(remaining, key=lambda profile: profile.merit - sum(_overlap(profile, other) for other in chosen))
        chosen.append(best)
        remaining = [profile for profile in remaining if not _says_the_same(profile, best)]
    return [profile.description for profile in chosen]


def _profile(proposal: Proposal, table: Table) -> _Profile:
    description = proposal.description
    outcomes = [slot.outcome for slot in description.slots if slot.outcome]
    nodes = [node for outcome in outcomes for node in walk(outcome.tree)]
    operators = {node.operator for node in nodes if isinstance(node, Call)}
    kind, merit = next(
        ((kind, merit) for kind, names, merit in _KINDS if operators.intersection(names)), ("size", -0.5)
    )

    positions = {table.position(node.name) for node in nodes if isinstance(node, ColumnRef)}
    merit -= sum(roles(table)[position] in ("note", "constant", "code") for position in positions)
    merit -= 1.5 * (kind == "extreme" and any(roles(table)[position] == "rank" for position in positions))
    merit -= 0.7 * len(_STILTED.findall(description.template))
    merit += 2 * sum(math.log(max(slot.probability or 1, 1e-9)) for slot in description.slots)
    merit += 0.5 * min(0, proposal.lowest_log_probability + 3.5)
    merit += 0.4 * (len(outcomes) > 1) + 0.3 * any(slot.depends_on for slot in description.slots)
    merit -= max(0, len(description.text) - 110) / 40

    texts = {slot.name: slot.outcome.text for slot in description.slots if slot.outcome}
    facts = [
        re.sub(r"\[(ENT\d+)\]", lambda slot: texts.get(slot[1], ""), o.programme)
        for o in outcomes
        if not is_choice(o.tree)
    ]
    columns = frozenset(table.columns[position].name for position in positions if position != subject(table))
    return _Profile(
        description, merit, kind, columns, frozenset(facts), frozenset(t for t in texts.values() if t[:1].isalpha())
    )


def _says_the_same(a: _Profile, b: _Profile) -> bool:
    return a.facts == b.facts or a.description.template == b.description.template


def _overlap(a: _Profile, b: _Profile) -> float:
    return (
        _REPEATED_KIND * (a.kind == b.kind)
        + _REPEATED_COLUMN * len(a.columns & b.columns)
        + _REPEATED_FACT * len(a.facts & b.facts) / min(len(a.facts), len(b.facts))
        + _REPEATED_SUBJECT * bool(a.subjects & b.subjects)
    )
