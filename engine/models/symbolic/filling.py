"""Filling templates: schedule a slot, write its programme, run it, and go on. Templates are decoded side by side."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

import torch

from engine.descriptions.description import Description, Slot, fill
from engine.language.execution.choices import DRAWS, FAILS, Draw, draw_choices
from engine.language.execution.trace import result_text
from engine.language.kinds import Result
from engine.language.syntax import Node, is_choice, number, slots_used
from engine.models.common.scene import Scene
from engine.models.common.tensors import moved
from engine.models.symbolic.grammar import NEED_NUMBERS, Action, Partial
from engine.models.symbolic.guesses import Guess, Guessed
from engine.models.symbolic.heads import CellBatch, Cells
from engine.models.symbolic.network import Encoded, Rollout, SortieNetwork, Turns
from engine.models.symbolic.scripts import Order, Resolved
from engine.tables.table import Table
from engine.tables.values import Value

_MOST_DETOURED_SLOTS = 4
# The awkwardness of a value of another kind than was guessed: "in the year 6".
_UNLIKE = 20

MAX_SYMBOLS = 48
# A programme this much less likely than the best is a guess, and a failed slot is more honest than a guess.
_FALLBACK_LOG_RATIO = math.log(0.01)


class Filled(NamedTuple):
    description: Description
    awkwardness: int


class _Early(Random):
    """Mostly the first of a list, as people's sentences mostly speak of a table's first rows."""

    def randrange(self, count: int) -> int:  # type: ignore[override]
        return min(count - 1, int(self.expovariate(1.5)))


@dataclass
class _Job:
    scene: Scene
    random: Random
    # At this step, so many of the best programmes are passed over.
    detour: tuple[int, int] = (0, 0)
    guesses: Mapping[str, Guess] = field(default_factory=dict)
    # How often its free choices are drawn, in search of a natural sentence.
    tries: int = DRAWS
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

    def resolve(self, name: str, found: Sequence[Decoded]) -> None:
        """Takes the likeliest programme of those with the least fault."""
        table, favoured = self.scene.table, {slot: guess.rows for slot, guess in self.guesses.items()}
        mentioned = [self.scene.links.words(mention) for mention in self.scene.links.operands]
        passed_over = self.detour[1] if self.detour[0] == len(self.programmes) else 0
        attempts: list[tuple[int, Node, float, Draw]] = []
        for tree, log_probability in found:
            programmes = {**self.programmes, name: tree}
            draw = draw_choices(
                table, programmes, self.random, mentioned, self.tries, earlier=self.draw, favoured=favoured
            )
            attempts.append((self._fault(name, tree, draw), tree, log_probability, draw))
            if sum(not fault for fault, *_ in attempts) > passed_over:
                break
        attempts.sort(key=lambda attempt: attempt[0])
        _, self.programmes[name], log_probability, self.draw = attempts[min(passed_over, len(attempts) - 1)]
        self.probabilities[name] = math.exp(log_probability)

    def _fault(self, name: str, tree: Node, draw: Draw) -> int:
        """From the worst: it fails, it gives no one new value, or its value is of another kind than was guessed."""
        if draw.awkwardness >= FAILS:
            return 3
        if not isinstance(draw.results[name], Value) or (tree in self.programmes.values() and not is_choice(tree)):
            return 2
        return int(self.is_unlike(name, draw.results[name]))

    def is_unlike(self, name: str, result: Result) -> bool:
        return name in self.guesses and not self.guesses[name].is_like(result)


def fill_scenes(
    network: SortieNetwork, scenes: Sequence[Scene], random: Random, beams: int, system: str
) -> list[Filled]:
    return _filled(network, [_Job(scene, random) for scene in scenes], beams, system)


def fill_apart(network: SortieNetwork, scenes: Sequence[Scene], beams: int, system: str) -> list[Filled]:
    """Each one's free choices owe nothing to which others it is filled with."""
    return _filled(network, [_Job(own, _Early(own.table.title + own.links.text)) for own in scenes], beams, system)


@torch.inference_mode()
def programme_scenes(
    network: SortieNetwork, scenes: Sequence[Scene], random: Random
) -> list[tuple[dict[str, Node], list[Slot]]]:
    """The likeliest programmes in running order, with their choices open, and each slot with its probabilities."""
    jobs = [_Job(scene, random, tries=1) for scene in scenes]
    if jobs:
        _decode(network, jobs, 1)
    return [
        (
            job.programmes,
            [
                Slot(name, "", schedule=job.schedules.get(name, {}), probability=job.probabilities.get(name))
                for name in job.scene.slots
            ],
        )
        for job in jobs
    ]


def fill_guessed(
    network: SortieNetwork, table: Table, guessed: Sequence[Guessed], random: Random, beams: int, system: str
) -> list[Filled]:
    """A guess only picks among the model's own programmes, and among the rows of a free choice."""
    jobs = [_Job(Scene.of(table, template), random, guesses=guesses) for template, guesses in guessed]
    return _filled(network, jobs, beams, system)


@torch.inference_mode()
def _filled(network: SortieNetwork, jobs: Sequence[_Job], beams: int, system: str) -> list[Filled]:
    _decode(network, jobs, beams)
    return [_finished(job, system) for job in jobs]


@torch.inference_mode()
def other_fillings(network: SortieNetwork, scene: Scene, random: Random, beams: int, system: str) -> list[Description]:
    """Those that take a less likely programme for one slot, likeliest first."""
    steps = range(min(len(scene.slots), _MOST_DETOURED_SLOTS))
    jobs = [_Job(scene, random, (step, rank)) for step in steps for rank in range(1, beams)]
    _decode(network, jobs, beams)
    jobs.sort(key=lambda job: -math.prod(job.probabilities.values()))
    distinct = {str(list(map(str, job.programmes.values()))): job for job in jobs if job.draw.awkwardness < FAILS}
    return [_finished(job, system).description for job in distinct.values()]


def _decode(network: SortieNetwork, jobs: Sequence[_Job], beams: int) -> None:
    decode = _decode_in_turn if network.schedules else _decode_at_once
    decode(network, network.encode([job.scene for job in jobs]), jobs, beams)


def _decode_in_turn(network: SortieNetwork, encoded: Encoded, jobs: Sequence[_Job], beams: int) -> None:
    live = list(range(len(jobs)))
    for step in range(max(len(job.scene.slots) for job in jobs)):
        live = [at for at in live if step < len(jobs[at].scene.slots)]
        if not live:
            break
        orders = [Order.of(jobs[at].scene, [jobs[at].steps]) for at in live]
        rollout = network.roll(encoded, network.orders(orders, live))
        shares = rollout.next_slot[:, step].exp()
        picks = shares.argmax(1)  # Eq. 2
        rows = torch.arange(len(live), device=network.device)
        one_hot = torch.nn.functional.one_hot(picks, shares.shape[1]).to(shares.dtype)
        found = candidates(network, encoded, rollout, Turns(rows, torch.full_like(rows, step), one_hot), beams)
        for at, pick, row, own in zip(list(live), picks.tolist(), shares.tolist(), found, strict=True):
            job = jobs[at]
            name = job.scene.slots[pick]
            job.schedules[name] = {
                s: share for s, share in zip(job.scene.slots, row, strict=False) if s not in job.programmes
            }
            if own:
                job.resolve(name, own)
            else:
                live.remove(at)


def _decode_at_once(network: SortieNetwork, encoded: Encoded, jobs: Sequence[_Job], beams: int) -> None:
    """Without the scheduler. Every programme is written before any is run, and those that need no slot run first."""
    blanks = [[Resolved(at, number(0), "") for at in range(len(job.scene.slots))] for job in jobs]
    orders = network.orders([Order.of(job.scene, [own]) for job, own in zip(jobs, blanks, strict=True)])
    rollout = network.roll(encoded, orders)
    rows, steps = (orders.slots >= 0).nonzero().unbind(1)
    picks = torch.nn.functional.one_hot(steps, rollout.slots.shape[1]).to(rollout.slots.dtype)
    found = iter(candidates(network, encoded, rollout, Turns(rows, steps, picks), beams))
    for job in jobs:
        written = {name: own for name in job.scene.slots if (own := next(found))}
        needs = {name: set(slots_used(own[0].programme)) for name, own in written.items()}
        while needs:
            name = min(needs, key=lambda name: len(needs[name] - job.programmes.keys()))
            del needs[name]
            # Two slots may each have counted on the other.
            if runnable := [c for c in written[name] if job.programmes.keys() >= set(slots_used(c.programme))]:
                job.resolve(name, runnable)


def _finished(job: _Job, system: str) -> Filled:
    description = fill(job.scene.table, job.scene.links.text, job.draw.programmes, list(job.programmes), system)
    slots = [
        replace(slot, schedule=job.schedules.get(slot.name, {}), probability=job.probabilities.get(slot.name))
        for slot in description.slots
    ]
    unlike = sum(job.is_unlike(name, result) for name, result in job.draw.results.items())
    return Filled(replace(description, slots=slots), job.draw.awkwardness + _UNLIKE * unlike)


class Decoded(NamedTuple):
    programme: Node
    log_probability: float


class _Hypothesis(NamedTuple):
    turn: int
    log_probability: float
    partial: Partial
    # Its parent's place among the hypotheses before, and the symbol that it added.
    parent: int = 0
    symbol: int = 0


def candidates(
    network: SortieNetwork, encoded: Encoded, rollout: Rollout, turns: Turns, beams: int
) -> list[list[Decoded]]:
    """For each turn, the likeliest programmes first, by beam search under the type mask."""
    found = (_picked if network.picker else _written)(network, encoded, rollout, turns, beams)
    ranked = [sorted(own, key=lambda candidate: -candidate.log_probability) for own in found]
    return [[c for c in own if c.log_probability >= own[0].log_probability + _FALLBACK_LOG_RATIO] for own in ranked]


def _picked(
    network: SortieNetwork, encoded: Encoded, rollout: Rollout, turns: Turns, beams: int
) -> list[list[Decoded]]:
    cells = list(map(Cells.of, encoded.scenes))
    batch = moved(CellBatch.of(cells, network.backbone.collate_entities), network.device)
    scores, entities = network.pick(encoded, batch, rollout, turns).topk(beams)
    return [
        [Decoded(cells[at].programme(encoded.scenes[at], e), s) for e, s in zip(own, its_scores, strict=True)]
        for at, own, its_scores in zip(
            rollout.scenes[turns.rows].tolist(), entities.tolist(), scores.tolist(), strict=True
        )
    ]


def _written(
    network: SortieNetwork, encoded: Encoded, rollout: Rollout, turns: Turns, beams: int
) -> list[list[Decoded]]:
    offsets, device, programmer = network.offsets(encoded), network.device, network.programmer
    scenes, usable = rollout.scenes[turns.rows], rollout.usable[turns.rows, turns.steps]
    scene_of = [encoded.scenes[at] for at in scenes.tolist()]
    done: list[list[Decoded]] = [[] for _ in scene_of]
    live = [_Hypothesis(turn, 0.0, Partial()) for turn in range(len(scene_of))]
    progress = programmer.start(network.context(encoded, rollout, turns))
    for _ in range(MAX_SYMBOLS):
        rows, needs = torch.tensor([(h.turn, NEED_NUMBERS[h.partial.need]) for h in live], device=device).unbind(1)
        allowed = network.allowed(encoded, scenes[rows], usable[rows], needs[:, None])
        scores, symbols = programmer.following(progress, allowed).topk(beams)
        options: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
        for at, (hypothesis, its_scores, its_symbols) in enumerate(
            zip(live, scores.tolist(), symbols.tolist(), strict=True)
        ):
            options[hypothesis.turn] += [
                (hypothesis.log_probability + score, symbol, at)
                for score, symbol in zip(its_scores, its_symbols, strict=True)
                if score > -100
            ]
        before, live = live, []
        for turn, ranked in options.items():
            ranked.sort(key=lambda option: -option[0])
            floor = max((found.log_probability for found in done[turn]), default=-math.inf) + _FALLBACK_LOG_RATIO
            for total, symbol, parent in ranked[:beams]:
                if total >= floor:
                    source = bisect_right(offsets, symbol) - 1
                    action = Action(source, symbol - offsets[source])
                    partial = network.grammar.advance(before[parent].partial, action, scene_of[turn])
                    if partial.tree:
                        done[turn].append(Decoded(partial.tree, total))
                    else:
                        live.append(_Hypothesis(turn, total, partial, parent, symbol))
        if not live:
            break
        parents, added = torch.tensor([(h.parent, h.symbol) for h in live], device=device).unbind(1)
        if [hypothesis.parent for hypothesis in live] != list(range(len(before))):
            progress = progress.rows(parents)
        progress = programmer.advance(progress, added)
    return done
