"""The trained reader at work: from a scene to the likeliest points of each anchor."""

from collections.abc import Sequence, Set
from heapq import nlargest
from typing import Any

import torch
from torch import Tensor

from engine.models.reader.network import Answers, ReaderNetwork, batched
from engine.reader.points import CHOICES, OPERATIONS, POINTERS, SIDES, TESTS, Filter, Guess, Point, Reading
from engine.reader.scenes.terms import NOTHING, Scene
from engine.reader.tiers.wholes import is_laid_out_in_tiers

_BEAM = 40
_OPEN_MINDED = 1.6
_LEAST = 0.002
# Below this the reader has good reason to leave a name or a figure out.
_LEAST_ACCOUNTED = 0.03
# A part of a point, and its values with their probabilities. A filter that is not used is None.
_Factor = tuple[str, list[tuple[Any, float]]]


class TrainedReader:
    def __init__(self, network: ReaderNetwork, name: str) -> None:
        self.network, self.name, self.vectors = network.eval(), name, network.backbone.vectors

    @torch.inference_mode()
    def read(self, scene: Scene, about: Set[int] | None = None) -> Reading:
        """With `about`, it gives only points about those columns, and is readier to give unlikely ones."""
        inputs = self.network.inputs(scene)
        if about is not None:
            inputs.allowed[
                [at for at, own in enumerate(scene.terms) if own.columns and about.isdisjoint(own.columns)]
            ] = False
        states = self.network(batched([inputs]))
        operations, foreign = (scores[0] for scores in self.network.tagged(states))
        literals = {at: term.tokens[0] for at, term in enumerate(scene.terms) if term.literal}
        anchors = _anchors(scene, (1 - operations.softmax(-1)[:, 0]).tolist())
        asked = torch.tensor([*anchors, *literals.values()], dtype=torch.long)
        answers = self.network.answers(states, torch.zeros_like(asked), asked)
        if about is not None:
            operations = operations.index_fill(1, torch.tensor(OPERATIONS.index("lacks")), -torch.inf) / _OPEN_MINDED
        # The reader is too sure of itself among paths that differ in a word or two.
        if about is not None or is_laid_out_in_tiers(scene.table):
            pointers = answers.pointers | {"measure": answers.pointers["measure"] / _OPEN_MINDED}
            answers = answers._replace(pointers=pointers)
        columns = dict(zip(literals, answers.pointers["column"][len(anchors) :], strict=True))
        used = _shares_used(scene, anchors, answers)
        points = [
            _likeliest(anchor, [("operation", _options(operations[anchor, 1:], OPERATIONS[1:])), *factors])
            for row, anchor in enumerate(anchors)
            for factors in [_factors(answers, row, columns, used[row])]
        ]
        lacking = enumerate(foreign.sigmoid().tolist())
        return Reading(points, {at: share for at, share in lacking if share > 0.05 and at >= scene.opening})


def _anchors(scene: Scene, shares: list[float]) -> list[int]:
    """Every gap is one. Of neighbours that share a claim between them, the likelier is."""
    found = []
    named = {
        at for own in scene.terms if own.kind in ("member", "column") and len(own.tokens) > 1 for at in own.tokens[1:]
    }
    for at in sorted(
        set(range(scene.opening, len(scene.tokens)))
        - {at for at in named & set(scene.literal_at) if not scene.tokens[at].is_slot}
    ):
        if at in scene.literal_at and scene.terms[scene.literal_at[at]].tokens[0] != at:
            continue
        near = [own for own in (at - 1, at + 1) if 0 <= own < len(shares) and not scene.tokens[own].is_slot]
        rivals = [shares[own] for own in near if at not in scene.literal_at and own not in scene.literal_at]
        # A figure that is no anchor must be a filter, and the reader seldom doubts those.
        literal = scene.terms[scene.literal_at.get(at, NOTHING)].literal
        least = 0.15 if literal and literal.kind == "number" else 0.5
        if scene.tokens[at].is_slot or (shares[at] + sum(rivals) > least and shares[at] > max(rivals, default=0)):
            found.append(at)
    # A long name makes one claim.
    for term in (own for own in scene.terms if own.kind == "member"):
        inside = [at for at in found if at in term.tokens and {*range(term.tokens[0], at)} <= {*term.tokens}]
        found = [at for at in found if at not in inside[1:]]
    likeliest = max(range(scene.opening, len(shares)), key=shares.__getitem__)
    return found or [likeliest] * (sum(shares[scene.opening :]) > 0.5)


def _shares_used(scene: Scene, anchors: Sequence[int], answers: Answers) -> Tensor:
    """That each point has each term as a filter, given that some point accounts for whatever is spelt out."""
    used = 1 - answers.sides[: len(anchors)].softmax(-1)[..., 0]
    pointed = sum(answers.pointers[name][: len(anchors)].softmax(-1) for name in POINTERS)
    for row, anchor in enumerate(anchors):
        used[row, [at for at, term in enumerate(scene.terms) if anchor in term.tokens]] = 0
    for terms in scene.spelt_out:
        if not any(anchor in scene.terms[at].tokens for anchor in anchors for at in terms):
            some = 1 - (1 - (used + pointed)[:, terms].clamp(max=1)).prod()
            used[:, terms] /= some.clamp(min=_LEAST_ACCOUNTED)
    return used


def _options(scores: Tensor, values: Sequence[Any]) -> list[tuple[Any, float]]:
    shares = scores.softmax(-1).tolist()
    return [(values[at], share) for at, share in enumerate(shares) if share >= _LEAST]


def _factors(answers: Answers, row: int, columns: dict[int, Tensor], used: Tensor) -> list[_Factor]:
    terms = range(answers.sides.shape[1])
    factors = [(name, _options(answers.choices[name][row], values)) for name, values in CHOICES.items()]
    factors += [(name, _options(answers.pointers[name][row], terms)) for name in POINTERS]
    for term, unused in enumerate((1 - used).tolist()):
        if unused < 1 - _LEAST:
            compared = _options(columns[term], terms) if term in columns else [(0, 1.0)]
            filters = [
                (Filter(term, side, test, column), (1 - unused) * first * second * third)
                for side, first in _options(answers.sides[row, term, 1:], SIDES[1:])
                for test, second in _options(answers.tests[row, term], TESTS)
                for column, third in compared
            ]
            factors.append(("filters", [(None, unused), *(own for own in filters if own[1] >= _LEAST)]))
    return factors


def _likeliest(anchor: int, factors: Sequence[_Factor]) -> list[Guess]:
    (_, operations), *others = factors
    beam = [Guess(Point(anchor, operation), share) for operation, share in operations if operation != "lacks"]
    for name, options in others:
        grown = (
            (guess.probability * share, guess.point, value)
            for guess in beam
            for value, share in (options if guess.point.has(name) else [(None, 1.0)])
        )
        beam = [
            Guess(_with(point, name, value), share)
            for share, point, value in nlargest(_BEAM, grown, lambda own: own[0])
        ]
    beam += [Guess(Point(anchor, operation), share) for operation, share in operations if operation == "lacks"]
    return sorted(beam, key=lambda guess: -guess.probability)


def _with(point: Point, name: str, value: Any) -> Point:
    if value is None:
        return point
    parts: dict[str, Any] = {name: (*point.filters, value) if name == "filters" else value}
    return point._replace(**parts)
