"""The whole SORTIE network, and the likelihood of suites under it (C.3)."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.models.common.backbone import Backbone, Encoding
from engine.models.common.scene import VALUE, Scene
from engine.models.common.tensors import BLOCKED, bf16_if, length_mask, moved, padded, take
from engine.models.symbolic.grammar import FIRST_SYMBOLS, KIND_MASKS, OPERAND, SLOT, Grammar
from engine.models.symbolic.heads import CellBatch, Cells, Context, Picker, Programmer, Scheduler
from engine.models.symbolic.scripts import Order, Orders, Script, Scripts, Suite


class Scenes(NamedTuple):
    inputs: Any  # as the backbone collates them
    kinds: Tensor
    has_slot: Tensor


class Encoded(NamedTuple):
    # None of them in training, which needs only their tensors.
    scenes: Sequence[Scene]
    encoding: Encoding
    pointers: Tensor  # [scenes, operands, width]: Eq. 8
    kinds: Tensor  # [scenes, operands]: bits, as in `Scene.operand_kinds`
    has_slot: Tensor  # [scenes, slots]


class Rollout(NamedTuple):
    """The scheduler's pass over trajectories. Step t is the moment when t slots are resolved."""

    scenes: Tensor  # [trajectories]
    states: Tensor  # [trajectories, steps + 1, width]
    slots: Tensor  # [trajectories, slots, width]
    entities: Tensor  # [trajectories, slots, width]
    usable: Tensor  # [trajectories, steps + 1, slots]: those that a programme may refer to
    next_slot: Tensor  # [trajectories, steps + 1, slots], log-probabilities


class Turns(NamedTuple):
    """Moments at which a slot is filled."""

    rows: Tensor  # [turns]: trajectories of a rollout
    steps: Tensor  # [turns]
    picks: Tensor  # [turns, slots], one-hot


class SortieNetwork(nn.Module):
    def __init__(
        self, backbone: Backbone, width: int, symbols: Sequence[str] = FIRST_SYMBOLS, ablation: str = ""
    ) -> None:
        """`ablation` names what Table 5 leaves out: "symbolic", "scheduling" or "both"."""
        super().__init__()
        self.width, self.ablation = width, ablation
        self.backbone = backbone
        self.grammar = Grammar(symbols)
        self.project = nn.Identity() if backbone.width == width else nn.Linear(backbone.width, width)
        self.scheduler = Scheduler(width)
        self.programmer = Programmer(width, len(symbols))
        self.schedules = ablation not in ("scheduling", "both")
        self.picker = Picker(width) if ablation in ("symbolic", "both") else None
        # For the backbone alone. The recurrent heads are small, and their scores are compared finely.
        self.bf16 = False
        self.symbol_masks: Tensor
        self.kind_masks: Tensor
        self.register_buffer("symbol_masks", torch.from_numpy(self.grammar.masks), persistent=False)
        self.register_buffer("kind_masks", torch.from_numpy(KIND_MASKS), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.scheduler.start.device

    def add_symbols(self, symbols: Sequence[str]) -> None:
        """Lets the programmer write further operators, and constants that it cannot copy from its input."""
        self.grammar = Grammar([*self.grammar.symbols, *symbols])
        self.symbol_masks = torch.from_numpy(self.grammar.masks).to(self.device)
        self.programmer.add_symbols(len(symbols))

    def template_losses(self, templates: Any) -> Tensor:
        """Of templates as the backbone collates them."""
        with bf16_if(self.bf16, self.device):
            return self.backbone.losses(templates).float()

    def collate_scenes(self, scenes: Sequence[Scene]) -> Scenes:
        kinds, slots = [scene.operand_kinds for scene in scenes], [len(scene.slots) for scene in scenes]
        return Scenes(self.backbone.collate_scenes(scenes), padded(kinds), length_mask(slots))

    def read(self, scenes: Scenes) -> Encoded:
        with bf16_if(self.bf16, self.device):
            found = self.backbone.read(scenes.inputs)
        states, slots, operands = (self.project(part.float()) for part in (found.states, found.slots, found.operands))
        encoding = Encoding(states, found.mask, slots, operands)
        return Encoded((), encoding, self.programmer.operand(operands), scenes.kinds, scenes.has_slot)

    def encode(self, scenes: Sequence[Scene]) -> Encoded:
        return self.read(moved(self.collate_scenes(scenes), self.device))._replace(scenes=scenes)

    def orders(self, orders: Sequence[Order], scenes: Sequence[int] | None = None) -> Orders:
        return moved(Orders.of(orders, self.backbone.collate_entities, scenes), self.device)

    def roll(self, encoded: Encoded, orders: Orders) -> Rollout:
        slots, exists = encoded.encoding.slots.index_select(0, orders.scenes), encoded.has_slot[orders.scenes]
        # [trajectories, steps, slots]
        picks = orders.slots[..., None] == torch.arange(slots.shape[1], device=self.device)
        if self.schedules:
            states = self.scheduler.states(take(slots, orders.slots.clamp(min=0)), self._entities(encoded, orders))
            usable = nn.functional.pad(picks.cumsum(1), (0, 0, 1, 0)).bool()
            next_slot = self.scheduler.log_probabilities(states, slots, exists[:, None] & ~usable)
        else:  # each slot is filled knowing nothing of the others but where they stand
            states = slots.new_zeros(len(slots), picks.shape[1] + 1, self.width)
            usable = exists[:, None] & ~nn.functional.pad(picks, (0, 0, 0, 1))
            next_slot = slots.new_zeros(usable.shape)
        after = picks.transpose(1, 2).to(states.dtype) @ states[:, 1:]  # Eq. 7, once the entity has been read
        entities = self.programmer.entity(torch.cat([after, slots], -1))
        return Rollout(orders.scenes, states, slots, entities, usable, next_slot)

    def _entities(self, encoded: Encoded, orders: Orders) -> Tensor:
        """An entity is known by its words, and by the column that it came from."""
        words = nn.functional.embedding(orders.entities.clamp(min=0), self._embed(orders.texts))
        operands = encoded.encoding.operands
        places = orders.scenes[:, None] * operands.shape[1] + orders.sources.clamp(min=0)
        return words + nn.functional.embedding(places, operands.flatten(0, 1)) * (orders.sources >= 0)[..., None]

    def _embed(self, texts: Any) -> Tensor:
        embedded: Tensor = self.project(self.backbone.embed(texts))
        return embedded

    def _begin(self, rollout: Rollout, turns: Turns) -> Tensor:
        slot = (turns.picks[:, None] @ rollout.slots.index_select(0, turns.rows))[:, 0]
        initial: Tensor = self.programmer.begin(torch.cat([slot, rollout.states[turns.rows, turns.steps]], -1))
        return initial

    def context(self, encoded: Encoded, rollout: Rollout, turns: Turns) -> Context:
        scenes, encoding = rollout.scenes[turns.rows], encoded.encoding
        pointers = [encoded.pointers.index_select(0, scenes), rollout.entities.index_select(0, turns.rows)]
        states = encoding.states.index_select(0, scenes)
        return Context(self._begin(rollout, turns), states, encoding.mask[scenes], torch.cat(pointers, 1))

    def allowed(self, encoded: Encoded, scenes: Tensor, usable: Tensor, needs: Tensor) -> Tensor:
        """The type mask, [programmes, t, symbols]. `usable` is [programmes, slots], and `needs` [programmes, t]."""
        kinds = torch.cat([encoded.kinds[scenes], usable * VALUE], 1)
        return torch.cat([self.symbol_masks[needs], self.kind_masks[needs[..., None], kinds[:, None]]], -1)

    def offsets(self, encoded: Encoded) -> tuple[int, int, int]:
        """Where each source of actions starts among the programmer's outputs."""
        reserved = len(self.grammar.symbols)
        return 0, reserved, reserved + encoded.kinds.shape[1]

    def pick(self, encoded: Encoded, cells: CellBatch, rollout: Rollout, turns: Turns) -> Tensor:
        """Without the programmer: log-probabilities [turns, entities]."""
        assert self.picker
        entities, mask = self.picker.entities(cells, encoded.encoding.operands, self._embed(cells.texts))
        scores: Tensor = self.picker(self._begin(rollout, turns), rollout.scenes[turns.rows], entities, mask)
        return scores

    def script(self, scene: Scene, suites: Sequence[Suite]) -> Script:
        """Raises KeyError if the programmer could not write one of the programmes."""
        if self.picker:
            named = cache(Cells.of(scene).named)
            return Script.of(scene, suites, lambda step: np.array(named(step.text), np.int64).reshape(-1, 1))
        targets = cache(lambda programme: self.grammar.targets(programme, scene))
        return Script.of(scene, suites, lambda step: targets(step.programme))

    def collate_scripts(self, scenes: Sequence[Scene], scripts: Sequence[Script]) -> Scripts:
        collate = self.backbone.collate_entities
        cells = CellBatch.of(list(map(Cells.of, scenes)), collate) if self.picker else None
        return Scripts.of(scripts, collate)._replace(cells=cells)

    def log_likelihoods(
        self, encoded: Encoded, scripts: Scripts, gumbel_temperature: float = 0
    ) -> tuple[Tensor, Tensor]:
        """Of each suite's order (Eq. 14) and of its programmes (Eq. 13). One encoder pass serves all suites."""
        orders, rows, steps = scripts.orders, scripts.trajectories, scripts.steps
        rollout = self.roll(encoded, orders)
        slots, choices = orders.slots[rows, steps], rollout.next_slot[rows, steps]
        picks = torch.zeros_like(choices).scatter(1, slots[:, None], 1)
        # Eq. 5, straight through: the labelled slot goes forward, and a soft one back.
        if gumbel_temperature and self.schedules and self.training:
            soft = nn.functional.gumbel_softmax(choices, gumbel_temperature)
            picks = picks + soft - soft.detach()
        score = self._score_picks if self.picker else self._score_programmes
        distinct = Turns(*(part[scripts.first_rows] for part in (rows, steps, picks)))
        scores = score(encoded, rollout, distinct, scripts).index_select(0, scripts.turns)
        none = scores.new_zeros(len(orders.scenes))
        return none.index_add(0, rows, choices.gather(1, slots[:, None])[:, 0]), none.index_add(0, rows, scores)

    def _score_programmes(self, encoded: Encoded, rollout: Rollout, turns: Turns, scripts: Scripts) -> Tensor:
        sources, places, needs = scripts.targets.unbind(-1)
        _, operands, slots = self.offsets(encoded)
        symbols = places + (sources == OPERAND) * operands + (sources == SLOT) * slots
        present = torch.arange(symbols.shape[1], device=self.device) < scripts.lengths[:, None]
        scores = turns.picks.new_zeros(len(symbols))
        for at, end in scripts.buckets:
            own = Turns(*(part[at] for part in turns))
            usable = rollout.usable[own.rows, own.steps]
            allowed = self.allowed(encoded, rollout.scenes[own.rows], usable, needs[at, :end])
            found = self.programmer(self.context(encoded, rollout, own), symbols[at, : end - 1], allowed)
            chosen = found.gather(2, symbols[at, :end, None])[..., 0]
            scores = scores.index_add(0, at, (chosen * present[at, :end]).sum(1))
        return scores

    def _score_picks(self, encoded: Encoded, rollout: Rollout, turns: Turns, scripts: Scripts) -> Tensor:
        """Any entity that reads right will do. A value that is none of them, such as an average, teaches nothing."""
        found = self.pick(encoded, scripts.cells, rollout, turns).gather(1, scripts.targets[..., 0])
        present = torch.arange(found.shape[1], device=self.device) < scripts.lengths[:, None]
        return found.masked_fill(~present, BLOCKED).logsumexp(1) * (scripts.lengths > 0)
