"""The whole SORTIE network, and the likelihood of suites under it (C.3)."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.models.backbone import Backbone, Encoding
from engine.models.grammar import DEFAULT_SYMBOLS, KIND_MASKS, Grammar
from engine.models.picker import Cells, Picker
from engine.models.programmer import Context, Programmer
from engine.models.scene import VALUE, Scene
from engine.models.scheduler import Scheduler
from engine.models.scripts import Orders, Script, Scripts, Suite
from engine.models.tensors import BLOCKED, length_mask, padded, take

# Most programmes are short, so they are not padded to the few long ones.
_LENGTH_BUCKETS = (0, 3, 6, 11, 10_000)


class Encoded(NamedTuple):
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
        self, backbone: Backbone, width: int, symbols: Sequence[str] = DEFAULT_SYMBOLS, ablation: str = ""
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

    @property
    def device(self) -> torch.device:
        return self.scheduler.start.device

    def add_symbols(self, symbols: Sequence[str]) -> None:
        """Lets the programmer write constants that stand in neither the template nor its view of the table."""
        self.grammar = Grammar([*self.grammar.symbols, *symbols])
        self.programmer.add_symbols(len(symbols))

    def template_losses(self, scenes: Sequence[Scene], styles: Sequence[str]) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, self.bf16):
            return self.backbone.template_losses(scenes, styles).float()

    def encode(self, scenes: Sequence[Scene]) -> Encoded:
        with torch.autocast(self.device.type, torch.bfloat16, self.bf16):
            found = self.backbone.encode(scenes)
        states, slots, operands = (self.project(part.float()) for part in (found.states, found.slots, found.operands))
        return Encoded(
            scenes,
            Encoding(states, found.mask, slots, operands),
            self.programmer.operand(operands),
            padded([scene.operand_kinds for scene in scenes], self.device),
            length_mask([len(scene.slots) for scene in scenes], self.device),
        )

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

    def _embed(self, texts: list[str]) -> Tensor:
        embedded: Tensor = self.project(self.backbone.embed_entities(texts))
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
        reserved = torch.from_numpy(self.grammar.masks).to(self.device)[needs]
        kinds = torch.cat([encoded.kinds[scenes], usable * VALUE], 1)
        return torch.cat([reserved, torch.from_numpy(KIND_MASKS).to(self.device)[needs[..., None], kinds[:, None]]], -1)

    def offsets(self, encoded: Encoded) -> tuple[int, int, int]:
        """Where each source of actions starts among the programmer's outputs."""
        reserved = len(self.grammar.symbols)
        return 0, reserved, reserved + encoded.kinds.shape[1]

    def pick(self, encoded: Encoded, cells: Sequence[Cells], rollout: Rollout, turns: Turns) -> Tensor:
        """Without the programmer: log-probabilities [turns, entities]."""
        assert self.picker
        entities, mask = self.picker.entities(cells, encoded.encoding.operands, self._embed)
        scores: Tensor = self.picker(self._begin(rollout, turns), rollout.scenes[turns.rows], entities, mask)
        return scores

    def script(self, scene: Scene, suites: Sequence[Suite]) -> Script:
        """Raises KeyError if the programmer could not write one of the programmes."""
        if self.picker:
            named = cache(Cells.of(scene).named)
            return Script.of(scene, suites, lambda step: np.array(named(step.text), np.int64).reshape(-1, 1))
        targets = cache(lambda programme: self.grammar.targets(programme, scene))
        return Script.of(scene, suites, lambda step: targets(step.programme))

    def log_likelihoods(
        self, encoded: Encoded, scripts: Sequence[Script], gumbel_temperature: float = 0
    ) -> tuple[Tensor, Tensor]:
        """Of each suite's order (Eq. 14) and of its programmes (Eq. 13). One encoder pass serves all suites."""
        orders, turns, first_rows, lengths, targets = Scripts.of(scripts, self.device)
        rollout = self.roll(encoded, orders)
        rows, steps = (orders.slots >= 0).nonzero().unbind(1)
        slots, choices = orders.slots[rows, steps], rollout.next_slot[rows, steps]
        picks = nn.functional.one_hot(slots, choices.shape[1]).to(choices.dtype)
        # Eq. 5, straight through: the labelled slot goes forward, and a soft one back.
        if gumbel_temperature and self.schedules and self.training:
            soft = nn.functional.gumbel_softmax(choices, gumbel_temperature)
            picks = picks + soft - soft.detach()
        score = self._score_picks if self.picker else self._score_programmes
        distinct = Turns(*(part[first_rows] for part in (rows, steps, picks)))
        scores = score(encoded, rollout, distinct, lengths, targets).index_select(0, turns)
        none = scores.new_zeros(len(orders.scenes))
        return none.index_add(0, rows, choices.gather(1, slots[:, None])[:, 0]), none.index_add(0, rows, scores)

    def _score_programmes(
        self, encoded: Encoded, rollout: Rollout, turns: Turns, lengths: Tensor, targets: Tensor
    ) -> Tensor:
        sources, places, needs = targets.unbind(-1)
        symbols = torch.tensor(self.offsets(encoded), device=self.device)[sources] + places
        present = torch.arange(symbols.shape[1], device=self.device) < lengths[:, None]
        scores = turns.picks.new_zeros(len(lengths))
        for shortest, longest in pairwise(_LENGTH_BUCKETS):
            if len(at := ((shortest < lengths) & (lengths <= longest)).nonzero()[:, 0]):
                own, end = Turns(*(part[at] for part in turns)), int(lengths[at].max())
                usable = rollout.usable[own.rows, own.steps]
                allowed = self.allowed(encoded, rollout.scenes[own.rows], usable, needs[at, :end])
                found = self.programmer(self.context(encoded, rollout, own), symbols[at, : end - 1], allowed)
                chosen = found.gather(2, symbols[at, :end, None])[..., 0]
                scores = scores.index_add(0, at, (chosen * present[at, :end]).sum(1))
        return scores

    def _score_picks(
        self, encoded: Encoded, rollout: Rollout, turns: Turns, lengths: Tensor, targets: Tensor
    ) -> Tensor:
        """Any entity that reads right will do. A value that is none of them, such as an average, teaches nothing."""
        found = self.pick(encoded, list(map(Cells.of, encoded.scenes)), rollout, turns).gather(1, targets[..., 0])
        present = torch.arange(found.shape[1], device=self.device) < lengths[:, None]
        return found.masked_fill(~present, BLOCKED).logsumexp(1) * (lengths > 0)
