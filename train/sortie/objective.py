"""Examples as the network takes them, the losses on them, and one step down those."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.descriptions.description import fill
from engine.descriptions.training_data import Example
from engine.language.parser import parse
from engine.language.syntax import Node, SlotRef, is_choice, rewrite, unprinted
from engine.models.common.scene import Scene
from engine.models.common.tensors import Bundle
from engine.models.symbolic.network import Scenes, SortieNetwork
from engine.models.symbolic.scripts import Resolved, Script, Scripts, Suite
from engine.tables.table import Table
from train.examples.pairing import view_of
from train.loop.stepping import Batch, Stepper
from train.loop.team import Team
from train.recipes import Recipe

_MOST_KEPT = 60_000

# A template's loss is per token, and the others are per example.
LOSS_WEIGHTS = (3.0, 1.0, 1.0)


@lru_cache(maxsize=20_000)
def parsed(programme: str) -> Node:
    return unprinted(parse(programme))


class Lesson(NamedTuple):
    scene: Scene
    # None if there is no programme to learn.
    script: Script | None
    # None if the template is not to be written.
    style: str | None


class Lessons:
    def __init__(
        self,
        network: SortieNetwork,
        tables: Mapping[str, Table],
        examples: Sequence[Example],
        beta: int,
        teaches_every_template: bool = False,
    ) -> None:
        self.teaches_every_template = teaches_every_template
        self.network, self.tables, self.examples, self.beta = network, tables, examples, beta
        self._kept: dict[int, Lesson | None] = {}

    def __getitem__(self, index: int) -> Lesson | None:
        """None if the network could write neither the template nor a suite, as when a column is out of its view."""
        if index in self._kept:
            return self._kept[index]
        lesson = self._lesson(self.examples[index])
        if len(self._kept) < _MOST_KEPT:
            self._kept[index] = lesson
        return lesson

    def _lesson(self, example: Example) -> Lesson | None:
        network, scene = self.network, Scene.of(view_of(self.tables, example), example.template)
        script = self._script(example, scene) if example.suites else None
        is_written = example.style in network.backbone.styles and network.backbone.can_write(scene)
        style = example.style if is_written else None
        return Lesson(scene, script, style) if script or (style and self.teaches_every_template) else None

    def _script(self, example: Example, scene: Scene) -> Script | None:
        network = self.network
        texts = _values(example, scene) if network.picker else example.entities
        suites = [self._suite(programmes, texts, scene) for programmes in example.suites[: self.beta]]
        try:
            return network.script(scene, suites)
        except KeyError:
            suites = [s for s in suites if all(network.grammar.is_writable(step.programme, scene) for step in s)]
            return network.script(scene, suites) if suites else None

    def _suite(self, programmes: Mapping[str, str], texts: Mapping[str, str], scene: Scene) -> Suite:
        trees = {name: parsed(text) for name, text in programmes.items()}
        if not self.network.schedules:
            trees = self_contained(trees)
        return [Resolved(scene.slots.index(name), tree, texts[name]) for name, tree in trees.items()]


def self_contained(programmes: Mapping[str, Node]) -> dict[str, Node]:
    """With each computed slot that a programme uses written out, as in 5.4. A free choice cannot be made twice."""
    done: dict[str, Node] = {}

    def written_out(node: Node) -> Node:
        return done[node.name] if isinstance(node, SlotRef) and not is_choice(done[node.name]) else node

    for name, tree in programmes.items():
        done[name] = rewrite(tree, written_out)
    return done


def _values(example: Example, scene: Scene) -> dict[str, str]:
    """As the table writes them, which a sentence may not."""
    slots = fill(scene.table, example.template, example.suites[0]).slots
    return {slot.name: slot.outcome.text if slot.outcome else example.entities[slot.name] for slot in slots}


class Losses(NamedTuple):
    """Sums over examples. A template's loss is the mean over its tokens."""

    template: Tensor
    schedule: Tensor
    programme: Tensor


class LessonBatch(NamedTuple):
    # How many lessons teach each of the losses.
    counts: Tensor
    templates: Any
    scenes: Scenes | None
    scripts: Scripts | None
    # [suites]: each one's place among the flattened weights.
    suites: Tensor


class Objective(nn.Module):
    def __init__(self, network: SortieNetwork, recipe: Recipe) -> None:
        super().__init__()
        self.network, self.recipe = network, recipe

    def collate(self, lessons: Sequence[Lesson | None]) -> LessonBatch:
        network, beta = self.network, self.recipe.beta
        written = [(own.scene, own.style) for own in lessons if own and own.style]
        taught = {at: own.script for at, own in enumerate(lessons) if own and own.script}
        scenes = [own.scene for own in lessons if own and own.script]
        return LessonBatch(
            torch.tensor([len(written), len(taught), len(taught)]),
            network.backbone.collate_templates(*zip(*written, strict=True)) if written else None,
            network.collate_scenes(scenes) if taught else None,
            network.collate_scripts(scenes, list(taught.values())) if taught else None,
            torch.tensor([at * beta + rank for at, script in taught.items() for rank in range(script.order.suites)]),
        )

    def forward(self, lessons: LessonBatch, earlier: Tensor, step: int) -> tuple[Losses, Tensor]:
        """And the suites' weights [lessons, β] after this step's move. `earlier` is 0 for an example not yet seen."""
        network, weights = self.network, earlier
        # A process with nothing to learn must still go backwards with the others.
        template = schedule = programme = 0 * network.scheduler.start.sum()
        if lessons.templates:
            template = network.template_losses(lessons.templates).sum()
        if lessons.scenes and lessons.scripts:
            temperature = self.recipe.gumbel_temperature
            orders, programmes = network.log_likelihoods(network.read(lessons.scenes), lessons.scripts, temperature)
            none = earlier.new_full((earlier.numel(),), -torch.inf)
            likelihoods = none.index_copy(0, lessons.suites, (orders + programmes).detach()).view_as(earlier)
            weights = moved_weights(earlier, likelihoods, self.recipe, step).nan_to_num()
            own = weights.flatten()[lessons.suites]
            schedule, programme = -own @ orders, -own @ programmes  # Eq. 12
        return Losses(template, schedule, programme), weights


def moved_weights(earlier: Tensor, log_likelihoods: Tensor, recipe: Recipe, step: int) -> Tensor:
    """Each example's soft label over its suites. They start equal, and move towards what the model believes."""
    # Eq. 15 as a softmax. As printed it would favour the least likely suite.
    believed = log_likelihoods.softmax(1)
    if recipe.ablation == "self":  # these weights give exactly the gradient of the marginal likelihood
        return believed
    present = log_likelihoods.isfinite()
    earlier = torch.where(earlier.any(1, keepdim=True), earlier, present / present.sum(1, keepdim=True))
    return earlier if step < recipe.m0 else recipe.alpha * earlier + (1 - recipe.alpha) * believed


class Trainer(Stepper):
    loss_names = Losses._fields

    def __init__(self, network: SortieNetwork, lessons: Lessons, recipe: Recipe, team: Team) -> None:
        network.bf16 = team.bf16
        team.prepare(network.backbone, recipe.gradient_checkpointing)
        super().__init__(network, objective := Objective(network, recipe), recipe, team)
        self.lessons, self._collate = lessons, objective.collate
        self.suite_weights = self.carried["suites"] = torch.zeros(len(lessons.examples), recipe.beta)

    def collate(self, indices: Sequence[int]) -> LessonBatch:
        return self._collate([self.lessons[index] for index in indices])

    def accumulate(self, batch: Batch, step: int, steps: int, seed: int) -> Tensor | None:
        team, known = self.team, np.array(batch.indices)
        # Counted from the examples, since no process builds them all.
        written = sum(bool(self.lessons.examples[index].style) for index in batch.indices)
        # The team's gradients are averaged, and what is wanted is their sum.
        shares = torch.tensor(LOSS_WEIGHTS) * team.size / torch.tensor([max(1, written), len(known), len(known)])
        scale, earlier = Bundle.of((shares, self.suite_weights[known])).opened(team.device)
        sums, counts, weights = torch.zeros_like(scale), torch.zeros_like(scale), torch.zeros_like(earlier)
        for part, accumulating in self.parts(batch, seed):
            with accumulating:
                losses, moved = self.objective(part.inputs, earlier[part.own], step)
                stacked = torch.stack(list(losses)) * part.counts
                team.accelerator.backward(stacked @ scale)
            sums += stacked.detach()
            counts += part.inputs.counts * part.counts
            weights[part.own] += moved * part.counts
        totals = team.total(torch.cat([sums, counts, weights.flatten()]))
        sums, counts, weights = totals[: len(sums)], totals[len(sums) : 2 * len(sums)], totals[2 * len(sums) :]
        # Unlike torch, NumPy says which of two repeats wins.
        self.suite_weights.numpy()[known] = weights.view(len(known), -1).numpy()
        return sums / counts.clamp(min=1) if counts.any() else None
