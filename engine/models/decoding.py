"""Filling templates: schedule a slot, write its programme, run it, and go on. Templates are decoded side by side."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor

from engine.description import Description, fill
from engine.language.choices import FAILS, Draw, draw_choices
from engine.language.syntax import Node, is_choice
from engine.language.trace import result_text
from engine.models.grammar import Action, Partial
from engine.models.network import Encoded, Resolved, SortieNetwork, Trajectory
from engine.models.programmer import Context
from engine.models.scene import Scene
from engine.tables.table import Table
from engine.tables.values import Value

MAX_SYMBOLS = 48
_MOST_DETOURED_SLOTS = 4
# A programme this much less likely than the best is a guess, and a failed slot is more honest than a guess.
_FALLBACK_LOG_RATIO = math.log(0.01)


class Filled(NamedTuple):
    description: Description
    awkwardness: int


class _Hypothesis(NamedTuple):
    job: int
    log_probability: float
    partial: Partial
    written: tuple[int, ...] = ()


@dataclass
class _Job:
    scene: Scene
    # At this step, so many of the best programmes are passed over.
    detour: tuple[int, int] = (0, 0)
    # With their choices still open, in the order of resolving.
    programmes: dict[str, Node] = field(default_factory=dict)
    schedules: dict[str, dict[str, float]] = field(default_factory=dict)
    probabilities: dict[str, float] = field(default_factory=dict)
    draw: Draw = field(default_factory=lambda: Draw({}, {}, 0))

    @property
    def steps(self) -> list[Resolved]:
        results = self.draw.results
        return [
            Resolved(self.scene.slots.index(name), tree, result_text(results[name]) if name in results else "")
            for name, tree in self.programmes.items()
        ]

    def resolve(self, name: str, hypotheses: Sequence[_Hypothesis], random: Random) -> None:
        """Takes the likeliest programme that gives one new value, or else one that runs, or else the likeliest."""
        mentioned = [self.scene.links.words(mention) for mention in self.scene.links.operands]
        passed_over = self.detour[1] if self.detour[0] == len(self.programmes) else 0
        attempts: list[tuple[int, Node, float, Draw]] = []
        for hypothesis in hypotheses:
            tree = hypothesis.partial.tree
            if tree and hypothesis.log_probability >= hypotheses[0].log_probability + _FALLBACK_LOG_RATIO:
                draw = draw_choices(self.scene.table, {**self.programmes, name: tree}, random, mentioned)
                repeats = tree in self.programmes.values() and not is_choice(tree)
                fault = 2 if draw.awkwardness >= FAILS else int(repeats or not isinstance(draw.results[name], Value))
                attempts.append((fault, tree, hypothesis.log_probability, draw))
                if sum(not fault for fault, *_ in attempts) > passed_over:
                    break
        attempts.sort(key=lambda attempt: attempt[0])
        _, self.programmes[name], log_probability, self.draw = attempts[min(passed_over, len(attempts) - 1)]
        self.probabilities[name] = math.exp(log_probability)


@torch.inference_mode()
def fill_templates(
    network: SortieNetwork, table: Table, templates: Sequence[str], random: Random, beams: int, system: str
) -> list[Filled]:
    jobs = [_Job(Scene.of(table, template)) for template in templates]
    _decode(network, jobs, random, beams)
    return [_finished(job, system) for job in jobs]


@torch.inference_mode()
def other_fillings(network: SortieNetwork, scene: Scene, random: Random, beams: int, system: str) -> list[Description]:
    """Those that take a less likely programme for one slot, likeliest first."""
    steps = range(min(len(scene.slots), _MOST_DETOURED_SLOTS))
    jobs = [_Job(scene, (step, rank)) for step in steps for rank in range(1, beams)]
    _decode(network, jobs, random, beams)
    jobs.sort(key=lambda job: -math.prod(job.probabilities.values()))
    distinct = {str(list(map(str, job.programmes.values()))): job for job in jobs if job.draw.awkwardness < FAILS}
    return [_finished(job, system).description for job in distinct.values()]


def _decode(network: SortieNetwork, jobs: Sequence[_Job], random: Random, beams: int) -> None:
    encoded = network.encode([job.scene for job in jobs])
    live = list(range(len(jobs)))
    for step in range(max(len(job.scene.slots) for job in jobs)):
        live = [at for at in live if step < len(jobs[at].scene.slots)]
        if not live:
            break
        rollout = network.roll(encoded, [Trajectory(at, jobs[at].steps) for at in live])
        shares = rollout.next_slot[:, step].exp()
        picks = shares.argmax(1)  # Eq. 2
        rows = torch.arange(len(live), device=network.device)
        one_hot = torch.nn.functional.one_hot(picks, shares.shape[1]).to(shares.dtype)
        context = network.context(encoded, rollout, rows, torch.full_like(rows, step), one_hot)
        found = _write_programmes(network, encoded, context, rollout.scenes, rollout.resolved[:, step], beams)
        for at, pick, row, hypotheses in zip(list(live), picks.tolist(), shares.tolist(), found, strict=True):
            job = jobs[at]
            name = job.scene.slots[pick]
            job.schedules[name] = {
                s: share for s, share in zip(job.scene.slots, row, strict=False) if s not in job.programmes
            }
            if hypotheses:
                job.resolve(name, hypotheses, random)
            else:
                live.remove(at)


def _finished(job: _Job, system: str) -> Filled:
    description = fill(job.scene.table, job.scene.links.text, job.draw.programmes, list(job.programmes), system)
    slots = [
        replace(slot, schedule=job.schedules.get(slot.name, {}), probability=job.probabilities.get(slot.name))
        for slot in description.slots
    ]
    return Filled(replace(description, slots=slots), job.draw.awkwardness)


def _write_programmes(
    network: SortieNetwork, encoded: Encoded, context: Context, scenes: Tensor, resolved: Tensor, beams: int
) -> list[list[_Hypothesis]]:
    """Beam search under the type mask. For each row of `context`, its whole programmes, likeliest first."""
    offsets, device = network.offsets(encoded), network.device
    scene_of = [encoded.scenes[at] for at in scenes.tolist()]
    done: list[list[_Hypothesis]] = [[] for _ in scene_of]
    live = [_Hypothesis(job, 0.0, Partial()) for job in range(len(scene_of))]
    for length in range(MAX_SYMBOLS):
        if not live:
            break
        rows = torch.tensor([hypothesis.job for hypothesis in live], device=device)
        written = torch.tensor([hypothesis.written for hypothesis in live], dtype=torch.long, device=device)
        allowed = network.allowed(encoded, scenes[rows], resolved[rows], [[h.partial.need] for h in live])
        scores, symbols = network.programmer(context.rows(rows), written.view(len(live), length), allowed)[:, -1].topk(
            beams
        )
        options: list[list[tuple[float, int, _Hypothesis]]] = [[] for _ in scene_of]
        for hypothesis, its_scores, its_symbols in zip(live, scores.tolist(), symbols.tolist(), strict=True):
            options[hypothesis.job] += [
                (hypothesis.log_probability + score, symbol, hypothesis)
                for score, symbol in zip(its_scores, its_symbols, strict=True)
                if score > -100
            ]
        live = []
        for job, ranked in enumerate(options):
            ranked.sort(key=lambda option: -option[0])
            floor = max((h.log_probability for h in done[job]), default=-math.inf) + _FALLBACK_LOG_RATIO
            for total, symbol, parent in ranked[:beams]:
                if total >= floor:
                    source = sum(symbol >= offset for offset in offsets) - 1
                    partial = network.grammar.advance(
                        parent.partial, Action(source, symbol - offsets[source]), scene_of[job]
                    )
                    (done[job] if partial.tree else live).append(
                        _Hypothesis(job, total, partial, (*parent.written, symbol))
                    )
    return [sorted(hypotheses, key=lambda hypothesis: -hypothesis.log_probability) for hypotheses in done]
