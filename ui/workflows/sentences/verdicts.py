"""What is said of a sentence beside its words: its verdict and status, who read it, and what was declined or drawn."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from engine import Check, Description, Slot, SortieError, Table, check, load_model
from engine.descriptions.sampling import SampledSentence, Sampler
from engine.factcheck.proof import GRAMMAR
from engine.language.checker import columns_used
from engine.language.execution.trace import reading
from engine.models.catalogue import (
    COMPACT,
    ENCODER_FOLDER,
    PHRASEBOOK,
    READER_FILE,
    SHIPPED_MODEL,
    SHIPPED_READER,
    require_programmes,
)
from engine.systems.describing import candidates_for
from engine.systems.loading import WITHOUT_ENCODER

MEANINGS = {
    "supported": "Every word was read into a claim, and that claim is true of the table.",
    "refuted": "The words were read into a claim, and that claim is false of the table.",
    "unknown": "The table does not settle it, or its words cannot be read. It may be true or false.",
    "estimate": "A guess at what the words mean, and no proof. See for yourself whether the claim is what they say.",
    "settled": "You picked what the words mean, and the table says whether that is true.",
}
_LEANINGS = {"supported": "probably true", "refuted": "probably false", "unknown": "undecided"}
FROM_PHRASEBOOK = "Written by the phrasebook, a fixed grammar of wordings, and not by the trained model."
_MARKS = {
    "computed": "computed: the wording is not checked",
    "refuted": "REFUTED: do not use as it stands",
    "unchecked": "unchecked",
}
FETCHING = "Words beyond the phrasebook need the reader's encoder. It is 90 MB, and is being fetched, once…"

JudgedCandidates = dict[str, Any]


def standing(verdict: str, estimate: bool) -> str:
    """A key of MEANINGS. An estimate never takes a proof's name or colour."""
    return "estimate" if estimate else verdict


def verdict_label(verdict: str, estimate: bool, confidence: float | None = None) -> str:
    if not estimate:
        return verdict
    # Rounded up to 100%, an estimate would pass for a proof.
    sure = "" if confidence is None else f" ({min(confidence, 0.99):.0%})"
    return f"estimate: {_LEANINGS[verdict]}{sure}"


def right_value(written: str, right: str, estimate: bool) -> str:
    return f"{'If it is read rightly, the' if estimate else 'The'} table gives “{right}”, not “{written}”."


def settled_label(verdict: str) -> str:
    return f"settled as {'true' if verdict == 'supported' else 'false'}"


def not_understood(check: Mapping[str, Any]) -> str:
    """The words that left a sentence unread, unless its reason quotes them. `check` is its JSON."""
    marks = (mark for mark in check["marks"] if mark["verdict"] == "unknown" and not check["claim"])
    quoted = dict.fromkeys(f"“{check['sentence'][mark['start'] : mark['end']]}”" for mark in marks)
    is_told = any(words in check["reason"] for words in quoted)
    return f"Not understood: {', '.join(quoted)}." if quoted and not is_told else ""


def tally(verdicts: Sequence[tuple[str, str]]) -> str:
    """Of each sentence's standing and verdict."""
    counts = Counter(verdicts)
    return ", ".join(
        f"{counts[name, verdict]} " + {"estimate": leaning, "settled": settled_label(verdict)}.get(name, name)
        for name in MEANINGS
        for verdict, leaning in _LEANINGS.items()
        if counts[name, verdict]
    )


def checks_json(checks: Sequence[Check]) -> dict[str, Any]:
    """One sentence's answer, or several with the claim and trace of the one that refutes the whole."""
    if len(checks) == 1:
        return checks[0].to_json()
    whole: dict[str, Any] = {"verdict": "unknown", "estimate": False, "claim": None, "trace": []}
    if refuted := [check for check in checks if check.verdict == "refuted"]:
        surest = min(refuted, key=lambda check: check.estimate)
        whole = {name: getattr(surest, name) for name in whole}
    elif all(check.verdict == "supported" for check in checks):
        whole |= {"verdict": "supported", "estimate": any(check.estimate for check in checks)}
    system = next((check.system for check in checks if check.system != GRAMMAR), GRAMMAR)
    return {**whole, "system": system, "sentences": [check.to_json() for check in checks]}


def objections(description: Description) -> list[str]:
    """Why it is not verified."""
    proof = description.proof
    if proof is None:
        return []
    found = [proof.reason, *(right_value(*correction, proof.estimate) for correction in proof.corrections)]
    return [line for line in found if line] or [f"It is not true that {proof.reading}."] * (proof.verdict == "refuted")


def marked(description: Description) -> str:
    """A file has no badges, so only the model's verified sentences go unmarked."""
    marks = filter(None, [_MARKS.get(description.status), PHRASEBOOK * (description.system == PHRASEBOOK)])
    return " ".join([description.text, *(f"[{mark}]" for mark in marks)])


def as_text(descriptions: Iterable[Description]) -> str:
    """A line for each finished sentence."""
    return "".join(f"{marked(description)}\n" for description in descriptions if description.status != "failed")


def checking_model(model: str) -> str:
    """A system of free text has no reader, so the shipped model checks in its place."""
    with suppress(SortieError):
        require_programmes(model)
        return model
    return SHIPPED_MODEL


def lacks_encoder(model: str) -> bool:
    """Whether its reader would first have to fetch the encoder. Asking loads no torch and uses no network."""
    if model in (PHRASEBOOK, COMPACT) or os.environ.get(ENCODER_FOLDER):
        return False
    from huggingface_hub import try_to_load_from_cache  # slow to import

    settings = json.loads((SHIPPED_READER / READER_FILE).read_bytes())["settings"]
    found = (
        try_to_load_from_cache(settings["encoder"], name, revision=settings["revision"])
        for name in settings["checksums"]
    )
    return not all(isinstance(path, str) for path in found)


def why_compact(model: str, systems: Iterable[str]) -> str:
    """Nothing, unless the compact reader answered where another was asked for."""
    is_unasked = COMPACT in systems and not model.startswith(COMPACT)
    return f"The reader's encoder could not be fetched. {WITHOUT_ENCODER}" if is_unasked else ""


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


class Sampled(NamedTuple):
    offered: list[Description]
    judged: JudgedCandidates


def sampled(table: Table, n: int, columns: Sequence[str] | None, model: str, seed: int) -> Sampled | None:
    """The sentences and the candidates in rank, of one draw. None for a system that does not draw candidates."""
    system = load_model(model)
    if not isinstance(system, Sampler):
        return None
    offered, found = candidates_for(system, table, n, columns, seed, explains=True)
    judged = [_judged(table, each, checking_model(model)) for each in found.ranked]
    return Sampled(offered, {"mediators": list(found.mediators), "candidates": judged})


def _judged(table: Table, candidate: SampledSentence, model: str) -> dict[str, Any]:
    description = candidate.description
    found = None if description.status == "failed" else check(table, description.text, model=model).to_json()
    return {**candidate.to_json(), "check": found}
