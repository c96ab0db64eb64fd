"""Single cells, for a table that offers nothing better."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import numpy as np

from engine.descriptions.finders.picking import can_be_in
from engine.descriptions.finders.survey import Survey
from engine.descriptions.summaries.findings import Finding
from engine.descriptions.summaries.wording import ANSWERS, can_be_said
from engine.lexicon.concepts import word_list
from engine.lexicon.numbers import has_fraction
from engine.phrasebook.grammar.terms import term
from engine.profile.naming.headers import headers
from engine.profile.naming.rows import is_past
from engine.profile.pivots import Field, added, cells_of
from engine.profile.profile import is_key
from engine.tables.column import Column

_MOST_LOOK_UPS = 9
# In a longer list, no one row is worth a sentence for being there.
_MOST_ROWS_LOOKED_UP = 200
# A name that reads well before "'s".
_OWNER = re.compile(r"(?:[^\W\d][\w.-]* ){0,2}[^\W\d]+[^\W\ds]")
_VERBAL = frozenset(("done", "passive"))


def look_ups(survey: Survey) -> Iterator[Finding]:
    """The least that can be said, for a table that offers nothing better: of its first rows, or of its latest."""
    table, time = survey.table, survey.profile.time
    if table.data_row_count > _MOST_ROWS_LOOKED_UP or survey.pivot.is_stacked:
        return
    places = [
        at for at, its in enumerate(survey.traits[:2]) if its & {"owner", "occasion"} and is_key([table.columns[at]])
    ]
    places = [at for at in places if not any(map(has_fraction, table.columns[at].amounts))]  # an index is no name
    named = [at for at, its in enumerate(survey.traits) if {"text", "nameable"} <= its]
    places += [at for at in named if _singles(table.columns[at]) > 2]
    keys = [("S", survey.time_field(axis), time.positions) for axis in time.axes[:1]]
    if things := survey.subject:
        keys.insert(0 if things.weight == 1 else len(keys), ("L", things.field, (things.position,)))
    keys += [("L", survey.field(at), (at,)) for at in places if not any(at in own for *_, own in keys)]
    # The second serves where nothing can be proved by the first.
    for weight, (variable, key, own) in zip((1, 0.03), keys, strict=False):
        yield from (replace(it, score=it.score * weight) for it in _looked_up(survey, variable, key, set(own)))


def _looked_up(survey: Survey, variable: str, key: Field, own: set[int]) -> Iterator[Finding]:
    table = survey.table
    names = cells_of(key.programme, table)
    rows = names.rows[np.bincount(names.codes)[names.codes] == 1]
    rows = rows[np.argsort(-names.column.codes[rows])] if variable == "S" else rows
    places = [at for at, its in enumerate(survey.traits) if at not in own | added(table) and its & {"text", "time"}]
    places = [at for at in places if not survey.traits[at] & {"note", "flag", "incoming"} and survey.field(at).name]
    places = [at for at in places if not table.columns[at].doubt]
    # One time says nothing of another, and a town does not date from the year in which it was the host.
    is_dated = variable == "L" and survey.noun in word_list("happenings")
    places = [at for at in places if not {"time", "plain"} <= survey.traits[at] or is_dated]
    places = [at for at in places if variable == "L" or "time" not in survey.traits[at]]
    places = [at for at in places if headers(table)[at].form != "plural" or variable == "L"]
    places = [at for at in places if not ANSWERS.issuperset(table.columns[at].words or [""])]
    places = [at for at in places if survey.is_short or survey.speakability(at) > 0.5 or survey.traits[at] & _VERBAL]
    merits = {
        at: max(0.15, survey.speakability(at))
        * (0.1 if survey.traits[at] & {"constant", "demonym", "outcomes"} else 1)
        * len(table.columns[at].rows)
        / table.data_row_count
        * (1 if "nameable" in survey.traits[at] else 0.5)
        * (0.1 if survey.are_unsayable(at) else 1)
        * (0.4 if headers(table)[at].form == "plural" else 1)
        + 0.3 * bool(survey.traits[at] & {"done", "passive", "?country", "?place"})
        + 1.5 * ("winning" in survey.traits[at] and variable == "L")
        for at in places
    }
    # "The via for Ash" is the last resort of a table that has nothing else.
    merits |= {at: 0.005 for at in places if headers(table)[at].form == "other" and not term(table, at, "done")}
    places, found, told = sorted(places, key=lambda at: -merits[at])[:3], 0, set[object]()
    for row, at in zip(rows[: 4 * _MOST_LOOK_UPS].tolist(), cycle(places)):
        column, field, its = table.columns[at], survey.field(at), survey.traits[at]
        if found < _MOST_LOOK_UPS and column.codes[row] >= 0 and column.texts[row] != names.column.texts[row]:
            said = [names.column.value(row), column.value(row)]
            found += all(map(can_be_said, said))
            fields = {variable: key, "X": field if field.role == "time" else field._replace(role="category")}
            kind, score = ("attribute", 0.1) if variable == "L" else ("attribute_then", 0.1 if row == rows[0] else 0.05)
            is_located = can_be_in(survey.noun, its) and "?opponent" not in its
            is_located = is_located and bool(survey.noun or not is_past(table))
            if variable == "L" and not its & {"time", "done", "winning"} and not is_located:
                is_owned = headers(table)[at].form == "noun" and _OWNER.fullmatch(said[0].text)
                kind = "own_attribute" if is_owned else kind
                score *= 0.15 if "linked" in its and not is_owned else 0.45
            score *= 0.3 if (at, said[1].key) in told else 1
            score *= 0.1 if said[1].text.startswith(f"{said[0].text},") else 1  # Oban is in Oban, Argyll
            told.add((at, said[1].key))
            yield survey.finding(kind, fields, score * merits[at], [("look-up", row)], said, False, said[:1])


def _singles(column: Column) -> int:
    """How many of its values stand in one row only."""
    return int((np.bincount(column.codes[column.rows]) == 1).sum())
