"""What describing says besides its sentences: what a logic type needs, what the reader guessed or declined, and a
sampler's candidates.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from engine import Description, Slot, SortieError, Table, check, load_model
from engine.descriptions.sampling import SampledSentence, Sampler
from engine.language.checker import columns_used
from engine.language.execution.trace import reading
from engine.systems.describing import candidates_for
from ui.workflows.sentences.verdicts import checking_model

JudgedCandidates = dict[str, Any]


class _LogicInWords(NamedTuple):
    says: str
    needs: str


LOGIC_IN_WORDS = {
    "superlative": _LogicInWords("highest, lowest", "a column of numbers, dates or times"),
    "count": _LogicInWords("how many", "a column with repeated values, or one of numbers"),
    "comparative": _LogicInWords("more than", "a column that names the rows, and one of numbers, dates or times"),
    "ordinal": _LogicInWords(
        "second, third", "several named rows, and a column of numbers, dates or times without ties"
    ),
    "unique": _LogicInWords("the only one", "a column that names the rows, and a value that only one row has"),
    "majority": _LogicInWords("most, all", "something that most rows share, in a column with no missing cells"),
    "aggregation": _LogicInWords("total, average", "a column of amounts that can be added or averaged"),
    "range": _LogicInWords("from … to", "a column of numbers, dates or times that differ"),
    "change": _LogicInWords("rose, fell", "amounts over time: a row or a column for each year or date"),
    "look-up": _LogicInWords("one row's value", "a column that names the rows, and one more"),
}


def logic_label(logic: str) -> str:
    return f"{logic} ({LOGIC_IN_WORDS[logic].says})"


def nothing_found(logic: str | None, like: str | None) -> str:
    if logic in LOGIC_IN_WORDS:
        needs = LOGIC_IN_WORDS[logic].needs
        return f"No sentence of the kind “{logic}” was found. It needs {needs}. Try another kind or more columns."
    if like:
        return "No other sentence like that one was found. Try more columns, or another sentence."
    return "Nothing worth saying was found in this table. Try more columns or more rows, or give a template."


class Nearest(NamedTuple):
    programme: str
    reading: str
    value: str


class Declined(NamedTuple):
    slot: str
    reason: str
    nearest: list[Nearest]


def columns_named(description: Description) -> str:
    """Nothing for a verified sentence, whose own words name them."""
    outcomes = [slot.outcome for slot in description.slots if slot.outcome]
    if description.status == "verified":
        return ""
    names = {own.table.columns[at].name: at for own in outcomes for at in sorted(columns_used(own.tree, own.table))}
    return f"From the column{'s' * (len(names) > 1)} {', '.join(f'“{name}”' for name in names)}." if names else ""


def declined_slots(table: Table, suggestion: Description, shown: Description) -> list[Declined]:
    """Those that the reader declined in `suggestion`, and that still have no programme in `shown`."""
    return [
        Declined(slot.name, slot.error.message, _nearest(table, shown, slot))
        for slot in suggestion.slots
        if slot.error and slot.error.kind in ("unsure", "lacking") and not shown.programmes[slot.name].strip()
    ]


def _nearest(table: Table, shown: Description, declined: Slot) -> list[Nearest]:
    """One that needs another slot is left out until that has a value."""
    found = []
    for programme in declined.nearest:
        with suppress(SortieError):
            slots = shown.edited(table, {declined.name: programme}).slots
            if outcome := next(slot.outcome for slot in slots if slot.name == declined.name):
                found.append(Nearest(programme, reading(outcome.tree), outcome.text))
    return found


def judged_candidates(
    table: Table, n: int, columns: Sequence[str] | None, model: str, seed: int
) -> JudgedCandidates | None:
    """In rank. None for a system that does not draw candidates."""
    system = load_model(model)
    if not isinstance(system, Sampler):
        return None
    found = candidates_for(system, table.with_columns(columns) if columns else table, n, seed, explains=True)
    judged = [_judged(table, each, checking_model(model)) for each in found.ranked]
    return {"mediators": list(found.mediators), "candidates": judged}


def _judged(table: Table, candidate: SampledSentence, model: str) -> dict[str, Any]:
    description = candidate.description
    found = None if description.status == "failed" else check(table, description.text, model=model).to_json()
    return {**candidate.to_json(), "check": found}
