"""A whole sentence, read back into one claim."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from engine.errors import SortieError
from engine.language.execution.executor import execute
from engine.language.kinds import Cells
from engine.lexicon.words import fold, tokenise
from engine.phrasebook.grammar.book import Family
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.grammar.phrase import Phrase
from engine.phrasebook.matching.reader import read_clause
from engine.phrasebook.meanings.claims import ONLY_ROUNDED, Reading, conjunction, judge
from engine.phrasebook.meanings.reported import continued, judge_reported
from engine.profile.pivots import Pivot, pivots
from engine.tables.cells import word_key
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.table import Table

LONGEST_SENTENCE = 600
_MOST_CLAUSES = 3
_MOST_JOINTS = 4
_JOINT = re.compile(r",? (?:and|but|while|whereas) |; ", re.IGNORECASE)
_TWO_WAYS = "It can be read in two ways, and the table gives them different answers."

_OF_A_WHOLE = "It sets a total against the rows that it sums up."


@dataclass(frozen=True)
class _Clause:
    reading: Reading
    phrases: Sequence[Phrase]


def read_back(sentence: str, table: Table, furthest: Tier = Tier.READ) -> Reading | None:
    """None unless every word is accounted for. Where the words can be read in several ways, all must agree."""
    if len(sentence) > LONGEST_SENTENCE or any(token.is_slot for token in tokenise(sentence)):
        return None
    text = " ".join(sentence.split())
    found = _clauses(text, table, furthest, _MOST_CLAUSES)
    is_open = found is None or not found.reading.is_grounded or found.reading.reason.endswith(ONLY_ROUNDED)
    if furthest >= Tier.READ and is_open:
        reported = _as_reported(text, table)
        if reported and (reported.holds is not None or not found):
            return reported
    return found.reading if found else None


def _as_reported(text: str, table: Table) -> Reading | None:
    """As one clause in the English of reports, or as two."""
    readings = [
        found
        for pivot in pivots(table)
        for phrase in read_clause(text, pivot.table, reported=True)
        if (found := _judged(phrase, pivot, table))
    ]
    for joint, pivot in product(list(_JOINT.finditer(text))[:_MOST_JOINTS] if not readings else (), pivots(table)):
        firsts = read_clause(text[: joint.start()], pivot.table, reported=True)
        seconds = read_clause(text[joint.end() :], pivot.table, reported=True) if firsts else []
        for pair in (own for both in product(firsts, seconds) for own in continued(*both, pivot.table)):
            if (first := _judged(pair[0], pivot, table)) and (second := _judged(pair[1], pivot, table)):
                readings.append(_both(first, second))
    return _agreed(readings) if readings else None


def _clauses(text: str, table: Table, furthest: Tier, most: int) -> _Clause | None:
    if whole := _clause(text, table, furthest):
        return whole
    for joint in _JOINT.finditer(text) if most > 1 else ():
        before, after = text[: joint.start()], text[joint.end() :]
        if first := _clause(before, table, furthest):
            # "Airport had the highest revenue and is in the North": the second clause borrows the subject.
            for rest in (after, *(f"{name} {after}" for name in _subjects(before, first.phrases))):
                second = _clauses(rest, table, furthest, most - 1)
                if second and not _is_scoped(first) and not _is_scoped(second):
                    return _Clause(_both(first.reading, second.reading), [*first.phrases, *second.phrases])
    return None


def _clause(text: str, table: Table, furthest: Tier) -> _Clause | None:
    pairs = [
        (found, phrase)
        for pivot in pivots(table)
        for phrase in read_clause(text, pivot.table, furthest)
        if (found := _judged(phrase, pivot, table))
    ]
    pairs = _of_wholes(text, table, furthest, pairs) or pairs
    if not (pairs := [pair for pair in pairs if pair[0].is_grounded] or pairs):
        return None
    return _Clause(_agreed([found for found, _ in pairs]), [phrase for _, phrase in pairs])


def _agreed(readings: Sequence[Reading]) -> Reading:
    readings = sorted(readings, key=lambda found: (found.tier, not found.corrections))
    if len({found.holds for found in readings}) == 1:
        return readings[0]
    undecided = next((found for found in readings if found.holds is None), None)
    return undecided or replace(readings[0], holds=None, reason=_TWO_WAYS, corrections=())


def _of_wholes(
    text: str, table: Table, furthest: Tier, others: Sequence[tuple[Reading, Phrase]]
) -> list[tuple[Reading, Phrase]]:
    """The readings that quote a whole which the words name. A whole is never ranked, nor said to lose to its parts."""
    words = fold(text)
    rows = [
        row
        for row, labels in quotable(table).items()
        if all(word_key(table.columns[at].texts[row]) in words for at in labels)
    ]
    if not rows:
        return []
    view, quoting, ranking = with_wholes(table, frozenset(rows)), [], []
    for pivot in pivots(view):
        for phrase in read_clause(text, pivot.table, furthest):
            if (found := _judged(phrase, pivot, view)) and found.is_grounded:
                with suppress(SortieError):
                    outcome = execute(found.claim, table)
                    lists = [own.result for own in outcome.steps if isinstance(own.result, Cells)]
                    is_quoted = any(np.isin(own.rows % table.row_count, rows).any() for own in lists)
                    if is_quoted and found.holds in (None, outcome.result):
                        quoting.append((found, phrase))
                        continue
                ranking.append((replace(found, holds=None, reason=_OF_A_WHOLE, corrections=()), phrase))
    grounded = [pair for pair in others if pair[0].is_grounded]
    if not quoting:
        return [] if grounded else ranking
    return (
        quoting
        if all(found.holds for found, _ in quoting)
        else [*quoting, *(pair for pair in grounded if pair[0].holds)]
    )


def _judged(phrase: Phrase, pivot: Pivot, table: Table) -> Reading | None:
    """With its claim written out for the table."""
    if pivot.is_stacked and not any(variable[0] == "M" for variable, _ in phrase.columns):
        return None  # the table itself settles that
    is_reported = isinstance(phrase.rule, Family) and phrase.rule.is_reported
    if (found := judge_reported(phrase, pivot, table) if is_reported else judge(phrase, pivot.table)) is None:
        return None
    found = replace(found, claim=pivot.written_out(found.claim))
    if pivot.is_stacked and found.holds is not None:
        try:
            # The stack has more rows than the table, so a count of them may not carry over.
            return found if execute(found.claim, table).result is found.holds else None
        except SortieError:
            return None
    return found


def _subjects(text: str, phrases: Sequence[Phrase]) -> list[str]:
    if text.lower().startswith(("there are ", "there were ")):
        return ["there are"]
    names = [mention for phrase in phrases for name, mention in phrase.said[:1] if name in ("who", "a")]
    return list({mention.text: None for mention in names if mention.start <= 1 and mention.cells})


def _is_scoped(clause: _Clause) -> bool:
    """One clause's scope may or may not reach over the other."""
    return all(any(role == "scope" for role, _ in phrase.parts) for phrase in clause.phrases)


def _both(a: Reading, b: Reading) -> Reading:
    claim, holds, reason = conjunction([a, b])
    return Reading(claim, holds, a.family, max(a.tier, b.tier, Tier.READ), reason, [*a.corrections, *b.corrections])
