"""How far annotators agree. Every two people who answered one item are a pair, and each figure counts pairs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, Literal, NamedTuple

from engine.annotating.annotation import Annotation, needs
from engine.metrics import agreement as metrics
from engine.tables.values import fold

NO_OVERLAP = "No item has answers from two people, so there is no agreement to measure."
_VERDICTS = ("gold", "draft", "rejected", "inexpressible")


class Aspect(NamedTuple):
    label: str
    meaning: str


MEASURES = {
    "verdict": Aspect("Verdict", "Both found it gold, a draft, rejected or inexpressible. Over all pairs."),
    "slots": Aspect("Slots", "They marked the same words as slots. Over pairs of gold answers."),
    "programmes": Aspect("Programme text", "Every slot has the same programme. Over gold pairs with a slot."),
    "behaviour": Aspect("Programme behaviour", "Every slot gives the same values on altered tables too. Same pairs."),
    "claim": Aspect("Claim", "Both gave a claim, and the two behave alike. Over gold pairs with a claim."),
    "order": Aspect("Order", "The same order. Over gold pairs with the same two or more slots."),
    "free_order": Aspect("Order, given a choice", "The same, where each one's programmes allow several orders."),
}


class Judgement(NamedTuple):
    """One person's answer to one item."""

    item: int
    author: str
    verdict: str
    annotation: Annotation
    saw_suggestion: bool


Part = Literal["slots", "claim"]
# Whether that part of two annotations of an item behaves alike. None if that is not known yet.
Likeness = Callable[[int, Part, Annotation, Annotation], bool | None]


class Share(NamedTuple):
    agreeing: int
    pairs: int
    # Pairs that are left out because their behaviour has not been compared yet.
    waiting: int = 0

    @property
    def value(self) -> float | None:
        return self.agreeing / self.pairs if self.pairs and not self.waiting else None

    def __str__(self) -> str:
        if self.value is None:
            return "comparing…" if self.waiting else "no pairs"
        # Only unanimity may read 100%.
        percent = round(self.value * 100) if self.agreeing == self.pairs else min(99, round(self.value * 100))
        return f"{percent}% ({self.agreeing:,} of {self.pairs:,})"


class _Pair(NamedTuple):
    first: Judgement
    second: Judgement
    findings: Mapping[str, bool | None]


@dataclass(frozen=True)
class AgreementFigures:
    items: int
    shares: Mapping[str, Share]
    verdicts: metrics.Agreement

    def to_json(self) -> dict[str, Any]:
        shares = {name: {"agreeing": s.agreeing, "pairs": s.pairs, "share": s.value} for name, s in self.shares.items()}
        kappa, ac1 = self.verdicts.fleiss_kappa, self.verdicts.gwet_ac1
        chance = {"fleiss_kappa": kappa.value, "gwet_ac1": ac1.value, "reason": kappa.reason or None}
        return {"items": self.items, **shares, "verdict_beyond_chance": chance}


@dataclass(frozen=True)
class AnnotatorAgreement:
    answered_items: int
    overall: AgreementFigures
    # Pairs in which both saw the suggestion, and in which neither did.
    shown: AgreementFigures
    hidden: AgreementFigures
    by_people: Mapping[tuple[str, str], AgreementFigures]

    @property
    def reason(self) -> str:
        """Why there are no figures, or nothing."""
        return "" if self.overall.items else NO_OVERLAP

    def to_json(self) -> dict[str, Any]:
        return {
            "answered_items": self.answered_items,
            "reason": self.reason or None,
            "overall": self.overall.to_json(),
            "suggestion_shown": self.shown.to_json(),
            "suggestion_hidden": self.hidden.to_json(),
            "by_people": [{"people": list(people), **figures.to_json()} for people, figures in self.by_people.items()],
        }


def agreement(judgements: Iterable[Judgement], likeness: Likeness) -> AnnotatorAgreement:
    by_item: dict[int, list[Judgement]] = defaultdict(list)
    for judgement in judgements:
        by_item[judgement.item].append(judgement)
    pairs = [
        _Pair(first, second, dict(_findings(first, second, likeness)))
        for given in by_item.values()
        for first, second in combinations(given, 2)
    ]
    by_people: dict[tuple[str, str], list[_Pair]] = defaultdict(list)
    for pair in pairs:
        names = pair.first.author, pair.second.author
        by_people[min(names), max(names)].append(pair)
    return AnnotatorAgreement(
        len(by_item),
        _figures(pairs),
        _figures([pair for pair in pairs if pair.first.saw_suggestion and pair.second.saw_suggestion]),
        _figures([pair for pair in pairs if not (pair.first.saw_suggestion or pair.second.saw_suggestion)]),
        {people: _figures(theirs) for people, theirs in sorted(by_people.items())},
    )


def _figures(pairs: Sequence[_Pair]) -> AgreementFigures:
    verdicts: dict[int, dict[str, str]] = defaultdict(dict)
    for first, second, _ in pairs:
        verdicts[first.item] |= {first.author: first.verdict, second.author: second.verdict}
    shares = {}
    for name in MEASURES:
        found = [pair.findings[name] for pair in pairs if name in pair.findings]
        shares[name] = Share(found.count(True), len(found) - found.count(None), found.count(None))
    counts = metrics.count_matrix((given.values() for given in verdicts.values()), _VERDICTS)
    return AgreementFigures(len(verdicts), shares, metrics.agreement(counts))


def _findings(first: Judgement, second: Judgement, likeness: Likeness) -> Iterator[tuple[str, bool | None]]:
    """Only the measures that apply to this pair."""
    yield "verdict", first.verdict == second.verdict
    if not first.verdict == second.verdict == "gold":
        return
    ours, theirs = first.annotation, second.annotation
    comparable = same_slots(ours, theirs)
    yield "slots", comparable
    if ours.programmes or theirs.programmes:
        is_identical = comparable and ours.programmes == theirs.programmes
        yield "programmes", is_identical
        yield "behaviour", is_identical or (comparable and likeness(first.item, "slots", ours, theirs))
    if ours.claim or theirs.claim:
        is_identical = ours.claim == theirs.claim and ours.stated == theirs.stated
        yield (
            "claim",
            is_identical or (bool(ours.claim and theirs.claim) and likeness(first.item, "claim", ours, theirs)),
        )
    if comparable and len(ours.order) > 1:
        yield "order", ours.order == theirs.order
        if _has_other_orders(ours) and _has_other_orders(theirs):
            yield "free_order", ours.order == theirs.order


def same_slots(first: Annotation, second: Annotation) -> bool:
    """The same gaps in one template, or the same words in sentences that differ elsewhere."""
    if first.template == second.template:
        return True
    ours, theirs = ({name: fold(words) for name, words in one.stated.items()} for one in (first, second))
    return ours == theirs and set(ours) == set(first.order) == set(second.order)


def _has_other_orders(annotation: Annotation) -> bool:
    """An order is the only valid one exactly if each slot needs the one before it."""
    return any(before not in needs(annotation.programmes[after]) for before, after in pairwise(annotation.order))
