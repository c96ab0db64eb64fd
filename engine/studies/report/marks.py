"""What raters marked in a study of error spans, how far they agree, and our checker against them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from engine.metrics.agreement import Floats, MarkedSpan, Matching, f1_terms
from engine.metrics.analysis import Scale, ScoreSummary, analyse
from engine.metrics.resampling import Estimate, rate
from engine.studies.design import Design
from engine.studies.ratings import ErrorMark, Output, StudyRatings, covered, word_spans

_NO_MARKS = "No text with two or more ratings has a mark."


@dataclass(frozen=True)
class MarkedText:
    output: Output
    design: Design
    # Each of its raters' marks, without excluded raters.
    marks: Sequence[Sequence[ErrorMark]]

    @cached_property
    def words(self) -> list[tuple[int, int]]:
        return word_spans(self.output.seen)

    @cached_property
    def votes(self) -> Floats:
        """For each word, how many raters gave it each category."""
        votes = np.zeros((len(self.words), len(self.design.categories)))
        for own in self.marks:
            for mark in own:
                votes[covered(mark, self.words), mark.category] += 1
        return votes

    @cached_property
    def agreed(self) -> list[int]:
        """The category of each run of words that most raters marked: the commonest, or the first listed of those."""
        kinds = np.where(2 * self.votes.sum(axis=1) > len(self.marks), self.votes.argmax(axis=1), -1)
        return [kind for kind, _ in groupby(kinds.tolist()) if kind >= 0]

    def pieces(self) -> Iterator[tuple[str, float]]:
        """The text in runs, each with the share of its raters who marked it."""
        text = self.output.seen.replace("\n", " ")
        depth = np.zeros(len(text))
        for own in self.marks:
            for mark in own:
                depth[mark.start : mark.end] += 1
        for raters, run in groupby(zip(depth.tolist(), text, strict=True), key=lambda each: each[0]):
            yield "".join(letter for _, letter in run), raters / len(self.marks)

    def described(self, start: int = 0, end: int | None = None) -> list[str]:
        """A line for each different mark that touches these characters."""
        text, corrections = self.output.seen, dict[tuple[int, int, int], list[str]]()
        for mark in sorted(mark for own in self.marks for mark in own):
            if start < mark.end and mark.start < (end or len(text)):
                corrections.setdefault(mark[:3], []).append(mark.correction)
        lines = []
        for (first, last, category), given in corrections.items():
            right = " or ".join(f"“{each}”" for each in dict.fromkeys(given) if each)
            marked = f"“{' '.join(text[first:last].split())}”: {self.design.categories[category].name}"
            lines.append(f"{marked} ({len(given)} of {len(self.marks)}){f', should be {right}' * bool(right)}")
        return lines


class Frequency(NamedTuple):
    system: str
    # None for all of them.
    category: str | None
    marks: int
    # In one rater's reading of one text.
    per_text: Estimate
    agreed: int

    def to_json(self) -> dict[str, Any]:
        counts = {"marks": self.marks, "agreed_errors": self.agreed}
        return {"system": self.system, "category": self.category, **counts, **self.per_text.to_json("marks_per_text")}


@dataclass(frozen=True)
class Errors:
    # Those that have a rating.
    texts: Sequence[MarkedText]
    frequencies: Sequence[Frequency]
    # With each word as an item: whether it is marked, its category or none, and whether it has each category.
    on_words: ScoreSummary
    on_categories: ScoreSummary
    on_each_category: Mapping[str, ScoreSummary]
    span_f1: Mapping[Matching, Estimate]
    # Of its "refuted" as a finding that most raters mark an error.
    checker: Mapping[str, Estimate]

    @property
    def marked(self) -> list[MarkedText]:
        """Those that the greatest share of their raters marked come first."""
        marked = (text for text in self.texts if any(text.marks))
        return sorted(marked, key=lambda text: -sum(map(bool, text.marks)) / len(text.marks))

    def to_json(self) -> dict[str, Any]:
        def flat(estimates: Mapping[Any, Estimate]) -> dict[str, Any]:
            return {key: value for name, each in estimates.items() for key, value in each.to_json(name).items()}

        return {
            "frequencies": [each.to_json() for each in self.frequencies],
            "words": self.on_words.to_json(),
            "categories": self.on_categories.to_json(),
            "each_category": {name: summary.to_json() for name, summary in self.on_each_category.items()},
            "span_f1": flat(self.span_f1),
            "checker": flat(self.checker),
        }


def errors(study: StudyRatings) -> Errors:
    given: dict[int, list[Sequence[ErrorMark]]] = {}
    for rating in study.ratings:
        if rating.rater not in study.excluded:
            given.setdefault(rating.output, []).append(rating.marks)
    texts = [MarkedText(output, study.design, given[output.id]) for output in study.outputs if output.id in given]
    names = [category.name for category in study.design.categories]
    votes = np.concatenate([np.zeros((0, len(names))), *(text.votes for text in texts)])
    raters = np.array([len(text.marks) for text in texts for _ in text.words])
    items = [(text.output.table, "") for text in texts for _ in text.words]

    def on_words(marked: Floats) -> ScoreSummary:
        counts = np.column_stack([raters - marked.sum(axis=1), marked])
        labels = tuple(map(str, range(counts.shape[1])))
        return analyse(counts, items, Scale(labels, (0, 1) if len(labels) == 2 else None)).overall

    spans = [[[MarkedSpan(*mark[:3]) for mark in own] for own in text.marks] for text in texts]
    return Errors(
        texts,
        [each for system in study.systems for each in _frequencies(system, names, texts)],
        on_words(votes.sum(axis=1, keepdims=True)),
        on_words(votes),
        {name: on_words(votes[:, [at]]) for at, name in enumerate(names)},
        {how: _rate(texts, [f1_terms(each, how) for each in spans], _NO_MARKS) for how in get_args(Matching)},
        _checker(texts),
    )


def _frequencies(system: str, names: Sequence[str], texts: Sequence[MarkedText]) -> Iterator[Frequency]:
    texts = [text for text in texts if text.output.system == system]
    for at, name in [*enumerate(names), (None, None)]:
        marks = [sum(at in (mark.category, None) for own in text.marks for mark in own) for text in texts]
        terms = [(count, len(text.marks)) for count, text in zip(marks, texts, strict=True)]
        agreed = sum(at in (category, None) for text in texts for category in text.agreed)
        yield Frequency(system, name, sum(marks), _rate(texts, terms, "It has no ratings."), agreed)


def _checker(texts: Sequence[MarkedText]) -> dict[str, Estimate]:
    """Texts on which the raters are tied are left out."""
    texts = [text for text in texts if text.output.verdict and 2 * sum(map(bool, text.marks)) != len(text.marks)]
    wrong = np.array([2 * sum(map(bool, text.marks)) > len(text.marks) for text in texts], dtype=int)
    refuted, supported = (
        np.array([text.output.verdict == verdict for text in texts], dtype=int) for verdict in ("refuted", "supported")
    )
    found, decided = refuted * wrong, refuted + supported
    terms = {
        "precision": (found, refuted, "It refuted none of these texts."),
        "recall": (found, wrong, "The raters found no text wrong."),
        "accuracy": (found + supported * (1 - wrong), decided, "It gave no verdict on these texts."),
        "coverage": (decided, np.ones(len(texts)), "No text has a majority of its raters."),
    }
    return {name: _rate(texts, np.column_stack([part, whole]), why) for name, (part, whole, why) in terms.items()}


def _rate(texts: Sequence[MarkedText], terms: ArrayLike, if_none: str) -> Estimate:
    """From each text's part and whole."""
    tables, table_of = np.unique([text.output.table for text in texts], return_inverse=True)
    parts, wholes = (np.bincount(table_of, column, len(tables)) for column in np.reshape(terms, (-1, 2)).T)
    return rate(parts.astype(float), wholes.astype(float), if_none)
