"""What items arrive with, a model's own sentences or programmes for a person's, and how much each would teach."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from random import Random

from engine.annotating.annotation import WEAK_LABELS, Annotation, Lesson, Suggestion
from engine.annotating.doubts import coincidences, with_look_ups
from engine.annotating.fitting import (
    Suite,
    annotated,
    best_suite,
    label_results,
    labelled,
    mended,
    probability,
    read_suites,
    trees_of,
)
from engine.annotating.soundness import Review, review
from engine.descriptions.description import Description
from engine.descriptions.summaries.wording import is_well_formed, polished, repeats_a_value
from engine.errors import SortieError
from engine.language.checker import columns_used
from engine.language.execution.choices import opened
from engine.language.execution.executor import Outcome
from engine.language.syntax import is_choice
from engine.lexicon.words import words_of
from engine.models.catalogue import CURRENT, PHRASEBOOK
from engine.phrasebook.grammar.traits import participle, traits
from engine.profile.naming.headers import headers
from engine.search.labelling import Labels
from engine.systems.baseline import Phrasebook
from engine.systems.checking import check
from engine.systems.describing import MOST_DESCRIPTIONS
from engine.systems.loading import load_model
from engine.tables.cells import without_footnotes
from engine.tables.table import Table
from engine.tables.values import Value, fold
from engine.text.template import Template

_ATTEMPTS_A_SUGGESTION = 8
_MOST_RIVALS = 5
# The confidence in programmes that the candidates supplied, of which the model has no opinion.
_MENDED = 0.3

_SURE = 0.8
# A failure's priority starts here, and the others' stay below it.
_FAILURE = 0.75
_DOUBT, _DISAGREEMENT, _UNPROVED = 0.5, 0.15, 0.1
# Each slot at fault beyond the first halves the priority: nobody mends a hopeless sentence.
_HOPE = 0.5
# Between these costs a weak label goes from plausible to a coincidence.
_CHEAP, _DEAR = 2.5, 5.0

_CLUMSY = re.compile(
    r"\b2 times"
    r"|\bonly \w+ whose|is the (?:year|type) for|more miles|\bonly entry\b|(?:temperature|rate|price) grew"
    r"|number of total|number of [\w ]+ of the"
    r"|\b(?:years|months|weeks|seasons) had\b|\b(\w+) \1\b|\b2 of the \d\d|\bonly .* as their|\) \(|\)\)"
    r"| at [A-Z][a-z]+, [A-Z]|\b0:\d\d\S* (?:higher|lower)|\bof (?:more|less) than [-+]"
    r"|among the \d+ (?:years|seasons)"
)
# English has its own adjectives for these.
_ILL_MATCHED = re.compile(
    r"\b(?:high|low)e(?:st|r) (?:height|age|length|size|time)\b|\b(?:length|height|age|total) of .* than that"
)

_SAME_WORDS = 0.75
_AWKWARDNESS, _UNREAD = 0.12, 1.2
_REPEATED_LESSON, _REPEATED_OPERATORS, _REPEATED_WORDS = 0.15, 0.3, 0.4
# A model that has lost its way repeats itself: "from [ENT1] to [ENT2] to [ENT3]".
_STUTTER = re.compile(r"\b(\w+) \1\b|\b(\w+) \[ENT\d+\] \2 \[ENT|\[ENT\d+\] \[ENT")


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


def plausibility(labels: Labels) -> float:
    """From 0 to 1. Some long programme gives nearly any number."""
    cost = labels.suites[0].worst_cost if labels.suites else 0
    return min(1, max(0, (_DEAR - cost) / (_DEAR - _CHEAP)))


def lesson_of(review: Review, confidence: float, has_rivals: bool = False) -> tuple[Lesson, float]:
    """And the priority. Rivals are other programmes that give the same words."""
    doubt = 1 - confidence
    if at_fault := {problem.place for problem in review.problems}:
        return "failure", round((_FAILURE + (1 - _FAILURE) * doubt) * _HOPE ** (len(at_fault) - 1), 3)
    is_proved = review.proof is not None and review.proof.verdict == "supported"
    disagrees = has_rivals and not (is_proved and confidence >= _SURE)
    lesson: Lesson = "disagreement" if disagrees else "confident" if confidence >= _SURE else "uncertain"
    return lesson, round(_DOUBT * doubt + _DISAGREEMENT * disagrees + _UNPROVED * (not is_proved), 3)


def awkwardness(description: Description, table: Table) -> float:
    """0 for a sentence whose headers and cells all read as ordinary words."""
    outcomes = [slot.outcome for slot in description.slots if slot.outcome]
    template, text = fold(description.template), description.text
    total = 0.4 * len(re.findall(r"\bentr(?:y|ies)\b", template)) + 0.5 * template.count(" figure")
    total += 1.0 * bool(re.search(r"\bas (their|its)\b|\bwhose\b", template))
    total += 0.7 * len(_CLUMSY.findall(text)) + 0.7 * text.lstrip("“")[0].islower() + max(0, len(text) - 110) / 30
    total += 1.5 * bool(_ILL_MATCHED.search(text))
    total += sum(_awkward_column(table, position, template) for position in _columns_of(description, table))
    total += 1.0 * repeats_a_value(description)
    return total + sum(map(_awkward_value, outcomes))


def _awkward_column(table: Table, position: int, template: str) -> float:
    column, header, its = table.columns[position], headers(table)[position], traits(table)[position]
    # A few small whole numbers in many rows are more often codes than amounts.
    is_coded = "measure" in its and "count" not in its and len(column.amounts) * 4 < min(len(column.rows), 32)
    total = 1.5 * ("nameable" not in its or "code" in its or "running" in its and "measure" in its) + 1.3 * is_coded
    if f"“{fold(column.name)}”" in template:
        return total + 0.9 + 1.5 * column.name.endswith(("(2)", "(3)")) + max(0, len(column.name) - 25) / 15
    if "subject" in its or not (fold(header.spoken) in template or fold(header.plural) in template):
        return total
    if header.form == "other" or (header.form == "plural" and "text" in its):
        return total + (0 if header.concept.name or participle(header) else 3.0)
    return total + 1.0 * ("(" in header.spoken) + (0 if header.familiar or header.concept.name else 1.8)


def _columns_of(description: Description, table: Table) -> set[int]:
    return {at for slot in description.slots if slot.outcome for at in columns_used(slot.outcome.tree, table)}


def _awkward_value(outcome: Outcome) -> float:
    result, text = outcome.result, outcome.text
    assert isinstance(result, Value)
    total = 1.5 * (without_footnotes(text) != text) + 2.0 * ("\n" in result.text) + 0.5 * ("(" in text)
    if result.type == "text":
        return (
            total
            + 0.8 * (len(text) > 35) * len(text) / 35
            + 0.5 * (len(text) < 3)
            + 0.7 * bool(re.search(r"[/;•]|,.*,|^(at |@|vs)", text))
        )
    return total + 1.0 * bool(re.search(r"\.\d{4}|\de[-+]?\d", text)) + 0.5 * bool(re.search(r"\d{7}", text))


@dataclass(frozen=True, eq=False)
class _Attempt:
    description: Description
    lesson: Lesson
    merit: float
    words: frozenset[str]
    # With free choices left open, so that the same question about another row is a repeat.
    facts: frozenset[str]
    operators: frozenset[str]


def most_instructive(table: Table, descriptions: Iterable[Description], count: int) -> list[Description]:
    """Spread over lessons, operators and wordings, so that some right sentences are among them."""
    remaining = [_attempt(table, found) for found in map(polished, descriptions) if _is_readable(table, found)]
    chosen: list[_Attempt] = []
    while remaining and len(chosen) < count:
        best = max(remaining, key=lambda found: found.merit - sum(_overlap(found, other) for other in chosen))
        chosen.append(best)
        remaining = [found for found in remaining if found.facts != best.facts and _shared(found, best) < _SAME_WORDS]
    return [found.description for found in chosen]


def _is_readable(table: Table, description: Description) -> bool:
    """A slot that failed stands in the sentence as a gap, so there must be a way to fill it."""
    values = Counter(slot.outcome.text if slot.outcome else None for slot in description.slots)
    if _STUTTER.search(description.template) or max(values.values(), default=3) > 2:
        return False
    if not values[None]:
        return is_well_formed(description)
    is_short = all(isinstance(slot.outcome.result, Value) for slot in description.slots if slot.outcome)
    return values[None] == 1 and is_short and _makes_sense(table, description)


def _makes_sense(table: Table, description: Description) -> bool:
    """Most of a model's wordings that the phrasebook cannot fill are nonsense, which teaches nothing."""
    if description.proof and description.proof.claim:
        return True
    return any(
        filling.status != "failed" for filling in Phrasebook().fillings(table, Template(description.template), 0)
    )


def _attempt(table: Table, description: Description) -> _Attempt:
    lesson, priority = lesson_of(review(table, Annotation.of(description)), probability(description))
    merit = priority - _AWKWARDNESS * (awkwardness(description, table) if is_well_formed(description) else 2)
    merit -= 0 if _makes_sense(table, description) else _UNREAD
    facts = frozenset(str(opened(s.outcome.tree)) if s.outcome else s.programme for s in description.slots)
    computed = " ".join(s.programme for s in description.slots if not (s.outcome and is_choice(s.outcome.tree)))
    words = frozenset(words_of(re.sub(r"\[ENT\d+\]", "", description.template)))
    return _Attempt(description, lesson, merit, words, facts, frozenset(re.findall(r"[A-Z_]+(?=\()", computed)))


def _shared(a: _Attempt, b: _Attempt) -> float:
    return len(a.words & b.words) / len(a.words | b.words) if a.words else float(not b.words)


def _overlap(a: _Attempt, b: _Attempt) -> float:
    return (
        _REPEATED_LESSON * (a.lesson == b.lesson)
        + _REPEATED_OPERATORS * (a.operators == b.operators)
        + _REPEATED_WORDS * _shared(a, b)
    )
