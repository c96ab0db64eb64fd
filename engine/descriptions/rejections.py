"""The selector that is learnt from rejections: a logistic regression for the chance that people reject a sentence.

It sees only hashes, so a model's folder quotes nobody's tables. Stored selectors hold them: a feature may be added, but
a change to one calls for a new SELECTOR_FORMAT.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from engine.descriptions.description import Description
from engine.errors import SortieError, check_format
from engine.factcheck.proof import Check
from engine.language.checker import columns_used
from engine.language.syntax import Call, Node, walk
from engine.lexicon.words import match_key
from engine.profile.layout.roles import roles, subject
from engine.profile.naming.headers import headers
from engine.tables.table import Table
from engine.tables.values import fold
from engine.text.linking import link

SELECTOR_FORMAT = 1
_SETTINGS_FILE, _WEIGHTS_FILE = "taste.json", "taste.safetensors"
# The log-odds of rejection for a sentence with nothing against it.
PRIOR = -3.0
# The merit that a certain rejection costs. The dullest and the most telling kinds of fact are about 2 apart.
_STRENGTH = 6.0


class Opinion(IntEnum):
    REJECTED = 0
    ACCEPTED = 1
    # Such as would be offered. Nobody said anything of it.
    ORDINARY = 2


class Evidence(NamedTuple):
    opinion: Opinion
    # The mark of its claim, or of its words if they could not be read.
    fact: int
    # Empty if it says nothing of other sentences.
    features: Sequence[int]


def fact_of(table: Table, proof: Check) -> int:
    return mark(table, proof.claim or proof.sentence)


def chance_of(weights: Mapping[int, float], seen: Sequence[int]) -> float:
    return 1 / (1 + math.exp(-PRIOR - sum(weights.get(feature, 0.0) for feature in seen)))


@dataclass(frozen=True, eq=False)
class RejectionSelector:
    # By feature, and all above 0.
    weights: Mapping[int, float]
    # Up to this chance of rejection, a sentence loses nothing.
    tolerance: float
    # What it was fitted on, by the sentence's mark. A later run adds to it and fits again, so nothing counts twice.
    evidence: Mapping[int, Evidence]

    def merit(self, table: Table, description: Description) -> float:
        if (proof := description.proof) is None:
            return 0.0
        if not self._barred.isdisjoint((mark(table, proof.sentence), fact_of(table, proof))):
            return -math.inf
        chance = chance_of(self.weights, features(table, proof)) if self.weights else 0.0
        return -_STRENGTH * max(0.0, chance - self.tolerance)

    @cached_property
    def _barred(self) -> set[int]:
        """The rejected sentences, and their claims in any words."""
        rejected = {at: found.fact for at, found in self.evidence.items() if found.opinion == Opinion.REJECTED}
        # A fact that was accepted in other words was rejected for its words.
        accepted = {found.fact for found in self.evidence.values() if found.opinion == Opinion.ACCEPTED}
        return {*rejected, *set(rejected.values()) - accepted}

    def files(self) -> dict[str, bytes]:
        """For a model's folder."""
        found = self.evidence.values()
        whole_numbers = {
            "weighted": list(self.weights),
            "marks": list(self.evidence),
            "opinions": [each.opinion for each in found],
            "facts": [each.fact for each in found],
            "lengths": [len(each.features) for each in found],
            "features": [feature for each in found for feature in each.features],
        }
        arrays = {name: np.array(values, np.int64) for name, values in whole_numbers.items()}
        return {
            _SETTINGS_FILE: json.dumps({"format": SELECTOR_FORMAT, "tolerance": self.tolerance}).encode(),
            _WEIGHTS_FILE: save({**arrays, "weights": np.array(list(self.weights.values()), np.float64)}),
        }


def load_selector(folder: Path) -> RejectionSelector | None:
    """None for a model that never learnt from a rejection."""
    if not any((folder / name).exists() for name in (_SETTINGS_FILE, _WEIGHTS_FILE)):
        return None
    try:
        settings = json.loads((folder / _SETTINGS_FILE).read_bytes())
        check_format(settings["format"], SELECTOR_FORMAT, f"The selector in {folder}", "model")
        arrays = load_file(folder / _WEIGHTS_FILE)
        bags = np.split(arrays["features"], np.cumsum(arrays["lengths"]))[:-1]
        rows = zip(*(arrays[name].tolist() for name in ("marks", "opinions", "facts")), bags, strict=True)
        evidence = {at: Evidence(Opinion(opinion), fact, bag.tolist()) for at, opinion, fact, bag in rows}
        weights = dict(zip(arrays["weighted"].tolist(), arrays["weights"].tolist(), strict=True))
        if not all(0 <= number < math.inf for number in (settings["tolerance"], *weights.values())):
            raise ValueError("a weight is out of range")
        return RejectionSelector(weights, settings["tolerance"], evidence)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise SortieError("model", f"The selector in {folder} is damaged or incomplete: {error}") from error


# These say nothing of what a claim is about.
_PLUMBING = ("IS", "EQ", "AND", "SELECT", "ROUND")


def mark(table: Table, text: str) -> int:
    """Stands for one sentence or claim. It goes by the table's headers, so it outlasts a change to other cells."""
    return _hashed("\0".join([*sorted(fold(column.name) for column in table.columns), fold(text)]))


def features(table: Table, proof: Check, filled: Description | None = None) -> list[int]:
    """The programmes of `filled` stand in for the claim of a sentence that could not be read."""
    names = list(_of_wording(table, proof.sentence))
    if proof.read_as:
        names += [f"logic {proof.logic}", f"family {proof.read_as.family.name}"]
    programmes = [slot.outcome.tree for slot in (filled.slots if filled else ()) if slot.outcome]
    for tree in [proof.tree] if proof.tree else programmes:
        names += _of_programme(table, tree)
    return sorted(set(map(_hashed, names)))


def _of_wording(table: Table, sentence: str) -> Iterator[str]:
    links = link(sentence, table)
    words = [token.text.lower() for token in links.tokens]
    for mention in reversed(links.mentions):
        words[mention.start : mention.end] = [f"<{mention.kind if mention.kind in ('header', 'title') else 'value'}>"]
    yield f"pattern {' '.join(words)}"
    yield from (f"word {word}" for word in words if word.isalpha())
    yield from (f"words {first} {second}" for first, second in pairwise(["<start>", *words]))


def _of_programme(table: Table, tree: Node) -> Iterator[str]:
    yield from _of_columns(table, tree)
    for call in (node for node in walk(tree) if isinstance(node, Call) and node.operator not in _PLUMBING):
        yield f"operator {call.operator}"
        yield from (f"{call.operator} of {trait}" for trait in _of_columns(table, call))


def _of_columns(table: Table, tree: Node) -> Iterator[str]:
    # A sentence needs the column that names the rows, whatever it is about.
    for position in columns_used(tree, table) - {subject(table)}:
        header = headers(table)[position]
        words = match_key(header.spoken) or (fold(table.columns[position].name),)
        yield from (f"role {roles(table)[position]}", f"header {' '.join(words)}")
        yield from (f"header word {word}" for word in words)
        if header.concept.name:
            yield f"concept {header.concept.name}"


def _hashed(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=8).digest(), "big", signed=True)
