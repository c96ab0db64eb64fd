"""The likeliest programmes for slots, by beam search under the type mask."""

import math
from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

import torch

from engine.language.syntax import Node
from engine.models.common.bundles import moved
from engine.models.symbolic.grammar import NEED_NUMBERS, Action, Partial
from engine.models.symbolic.network import Encoded, Rollout, SortieNetwork, Turns
from engine.models.symbolic.picker import CellBatch, Cells

MAX_SYMBOLS = 48
# A programme this much less likely than the best is a guess, and a failed slot is more honest than a guess.
_FALLBACK_LOG_RATIO = math.log(0.01)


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
    """For each turn, likeliest first."""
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
