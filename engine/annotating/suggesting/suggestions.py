"""What items arrive with: a model's own sentences, or programmes for a person's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from random import Random

from engine.annotating.annotation import WEAK_LABELS, Annotation, Suggestion
from engine.annotating.soundness import Review, review
from engine.annotating.suggesting.coincidences import coincidences, with_look_ups
from engine.annotating.suggesting.fitting import (
    Suite,
    annotated,
    best_suite,
    label_results,
    labelled,
    read_suites,
    trees_of,
)
from engine.annotating.suggesting.mending import mended
from engine.annotating.suggesting.priority import lesson_of, most_instructive, plausibility, probability
from engine.descriptions.description import Description
from engine.errors import SortieError
from engine.language.syntax import is_choice
from engine.models.catalogue import CURRENT, PHRASEBOOK
from engine.systems.checking import check
from engine.systems.describing import MOST_DESCRIPTIONS
from engine.systems.loading import load_model
from engine.tables.table import Table
from engine.text.template import Template

_ATTEMPTS_A_SUGGESTION = 8
_MOST_RIVALS = 5
# The confidence in programmes that the candidates supplied, of which the model has no opinion.
_MENDED = 0.3


def suggest_for_table(table: Table, n: int, model: str | Path = CURRENT, seed: int = 0) -> list[Suggestion]:
    """Up to `n` varied sentences by the model, its mistakes and doubts among them. They follow their programmes."""
    if not 1 <= n <= MOST_DESCRIPTIONS:
        raise SortieError("limit", f"The number of sentences a table must be between 1 and {MOST_DESCRIPTIONS}.")
    system = load_model(model)
    written = system.attempts(table, _ATTEMPTS_A_SUGGESTION * max(n, 5), Random(seed))
    suggestions = []
    for description in most_instructive(table, written, n):
        others = system.fillings(table, Template(description.template), seed)
        suggestion = suggestion_of(table, description)
        suggestions.append(replace(suggestion, rivals=_rivals(suggestion.annotation, map(trees_of, others))))
    return suggestions


def suggestion_of(table: Table, description: Description) -> Suggestion:
    """It has no claim, which would spell out values that a corrected programme changes."""
    annotation = Annotation.of(description)
    reviewed = review(table, annotation)
    lesson, priority = lesson_of(reviewed, probability(description))
    logic = reviewed.proof.logic if reviewed.proof else None
    return Suggestion(annotation, description.text, description.system, {}, lesson, priority, logic)


def suggest_for_sentence(table: Table, sentence: str, model: str | Path = CURRENT) -> Suggestion:
    """Every result is a slot that keeps its words. One that no programme evidently gives has a blank programme."""
    labels = label_results(table, sentence)
    blank, weak = labelled(labels)
    system, proof = load_model(model), check(table, " ".join(sentence.split()), model=model)
    found = best_suite(table, blank, weak, system, proof)
    is_proved = proof.verdict == "supported" and not proof.estimate
    first = replace(annotated(blank, found.suite), claim=(is_proved and proof.claim) or "")
    annotation = first if found.author == PHRASEBOOK else mended(table, first)
    author, confidence = found.author, found.probability * (plausibility(labels) if found.author == WEAK_LABELS else 1)
    if annotation != first:
        author, confidence = WEAK_LABELS if any(annotation.programmes.values()) else None, _MENDED
    if coincidences(reviewed := review(table, annotation)):
        annotation, author = _without_coincidence(reviewed, blank) or (annotation, author)
        confidence = _MENDED
    # Slots are renumbered when one turns into plain words.
    rivals = _rivals(annotation, found.others) if annotation.template == first.template else {}
    lesson, priority = lesson_of(review(table, annotation), confidence, bool(rivals))
    return Suggestion(annotation, " ".join(sentence.split()), author, rivals, lesson, priority, proof.logic)


def _without_coincidence(suggested: Review, blank: Annotation) -> tuple[Annotation, str] | None:
    """The phrasebook's reading, or else look-ups in the row that the sentence names. With its author."""
    table, claim = suggested.table, suggested.annotation.claim
    read = ((replace(annotated(blank, suite), claim=claim), PHRASEBOOK) for suite in read_suites(table, blank))
    for annotation, author in chain(read, [(with_look_ups(suggested), WEAK_LABELS)]):
        reviewed = review(table, annotation)
        if not (reviewed.faults or coincidences(reviewed)):
            return annotation, author
    return None


def _rivals(annotation: Annotation, suites: Iterable[Suite]) -> Mapping[str, Sequence[str]]:
    found: dict[str, dict[str, None]] = {}
    for name, tree in (programme for suite in suites for programme in suite.items()):
        if str(tree) != annotation.programmes[name] and not is_choice(tree):
            found.setdefault(name, {})[str(tree)] = None
    return {name: list(programmes)[:_MOST_RIVALS] for name, programmes in found.items()}
