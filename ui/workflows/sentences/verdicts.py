"""What is said of a sentence beside its words: its verdict, its status, and which model read it."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from engine import Check, Description, SortieError
from engine.factcheck.proof import GRAMMAR
from engine.models.catalogue import (
    COMPACT,
    ENCODER_FOLDER,
    PHRASEBOOK,
    READER_FILE,
    SHIPPED_MODEL,
    SHIPPED_READER,
    require_programmes,
)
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
