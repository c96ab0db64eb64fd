"""The reader's loss: each word's tags, and each part of each point."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from engine.models.reader.network import Inputs, ReaderNetwork, batched
from engine.reader.points import CHOICES, OPERATIONS, POINTERS, SIDES, TESTS
from train.reader.lessons import Lesson

_IGNORED = -100


class Targets(NamedTuple):
    operations: Tensor
    foreign: Tensor
    # A row for each point, and then for each literal in a filter: its scene and its token.
    anchors: Tensor
    choices: Tensor
    pointers: Tensor
    sides: Tensor
    tests: Tensor


class Objective(nn.Module):
    loss_names = ("operations", "foreign", "choices", "pointers", "filters")

    def __init__(self, network: ReaderNetwork) -> None:
        super().__init__()
        self.network = network

    def collate(self, lessons: Sequence[Lesson]) -> tuple[Inputs, Targets]:
        inputs = batched([self.network.inputs(lesson.scene) for lesson in lessons])
        operations, foreign = (torch.full(inputs.firsts.shape, _IGNORED) for _ in range(2))
        points = [(at, own) for at, lesson in enumerate(lessons) for own in lesson.points if own.operation != "lacks"]
        compared = {(at, one.term): one.column for at, own in points for one in own.filters if one.column}
        anchors = [(at, own.anchor) for at, own in points]
        anchors += [(at, lessons[at].scene.terms[term].tokens[0]) for at, term in compared]
        count = max(1, len(anchors))
        choices, pointers = (torch.full((count, size), _IGNORED) for size in (len(CHOICES), len(POINTERS) + 1))
        sides, tests = (torch.full((count, inputs.allowed.shape[1]), _IGNORED) for _ in range(2))
        for at, lesson in enumerate(lessons):
            length = len(lesson.scene.tokens)
            operations[at, : length * lesson.is_whole] = 0
            operations[at, list(lesson.unclaimed)] = 0
            for own in lesson.points:
                operations[at, own.anchor] = OPERATIONS.index(own.operation)
            if lesson.foreign is not None:
                foreign[at, :length] = 0
                foreign[at, list(lesson.foreign)] = 1
        for row, (_, own) in enumerate(points):
            choices[row] = torch.tensor([values.index(getattr(own, name)) for name, values in CHOICES.items()])
            pointers[row, :-1] = torch.tensor([getattr(own, name) for name in POINTERS])
            sides[row] = 0
            for one in own.filters:
                sides[row, one.term], tests[row, one.term] = SIDES.index(one.side), TESTS.index(one.test)
        pointers[len(points) : len(anchors), -1] = torch.tensor(list(compared.values()), dtype=torch.long)
        return inputs, Targets(operations, foreign, torch.tensor(anchors or [(0, 0)]), choices, pointers, sides, tests)

    def forward(self, batch: tuple[Inputs, Targets], done: float) -> tuple[Tensor, Tensor]:
        inputs, targets = batch
        states = self.network(inputs)
        operations, foreign = self.network.tagged(states)
        answers = self.network.answers(states, *targets.anchors.unbind(1))
        losses = torch.stack(
            [
                _loss(operations, targets.operations),
                _loss(torch.stack([torch.zeros_like(foreign), foreign], -1), targets.foreign) / 2,
                torch.stack([*map(_loss, answers.choices.values(), targets.choices.unbind(1))]).sum(),
                torch.stack([*map(_loss, answers.pointers.values(), targets.pointers.unbind(1))]).sum(),
                _loss(answers.sides, targets.sides) + _loss(answers.tests, targets.tests),
            ]
        )
        return losses.sum(), losses


def _loss(scores: Tensor, targets: Tensor) -> Tensor:
    """A label that names a term of the wrong kind teaches nothing."""
    each = nn.functional.cross_entropy(scores.flatten(0, -2), targets.flatten(), reduction="none")
    return each.masked_fill(each > 1e3, 0).sum()
