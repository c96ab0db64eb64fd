"""Suites as arrays of numbers. An example is turned into them once, so that a step has no loop over its batch."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engine.language.checker import source_column
from engine.language.syntax import Node
from engine.models.common.scene import Scene

Numbers = NDArray[np.int64]
# Most programmes are short, so they are not padded to the few long ones.
_LENGTH_BUCKETS = (0, 3, 6, 11, 10_000)
# A backbone's `collate_entities`.
Collate = Callable[[Sequence[str]], Any]


class Resolved(NamedTuple):
    """A slot with its programme, and the text of its value."""

    slot: int
    programme: Node
    text: str


# Slots in the order of resolving.
Suite = Sequence[Resolved]


class Order(NamedTuple):
    """One scene's suites, with a row for each step of each."""

    suites: int
    steps: Numbers  # [rows, 4]: the suite, the step, the slot, and the column that its value is from, or -1
    texts: list[str]

    @classmethod
    def of(cls, scene: Scene, suites: Sequence[Suite]) -> Order:
        steps = [
            (rank, at, step.slot, _source(step.programme, scene))
            for rank, suite in enumerate(suites)
            for at, step in enumerate(suite)
        ]
        return cls(len(suites), np.array(steps, np.int64).reshape(-1, 4), [s.text for suite in suites for s in suite])


class Script(NamedTuple):
    """An order, and what is to be written at its rows. Suites that begin alike share those turns."""

    order: Order
    turns: Numbers  # [rows]
    lengths: Numbers  # [turns]
    targets: Numbers  # [sum of lengths, numbers a target]

    @classmethod
    def of(cls, scene: Scene, suites: Sequence[Suite], target: Callable[[Resolved], Numbers]) -> Script:
        order, numbers = Order.of(scene, suites), dict[Hashable, int]()
        # The scheduler knows an earlier slot by its value and its column, whichever programme gave them.
        known = [[(step.slot, step.text, _source(step.programme, scene)) for step in suite] for suite in suites]
        rows = [
            ((*own[:at], step), step) for suite, own in zip(suites, known, strict=True) for at, step in enumerate(suite)
        ]
        turns = [numbers.setdefault(key, len(numbers)) for key, _ in rows]
        targets = list(map(target, dict(rows).values()))
        return cls(order, np.array(turns), np.array(list(map(len, targets))), np.concatenate(targets))


class Orders(NamedTuple):
    """A batch of orders. Each suite is a trajectory, padded with -1."""

    scenes: Tensor  # [trajectories]
    slots: Tensor  # [trajectories, steps]
    sources: Tensor  # [trajectories, steps]
    entities: Tensor  # [trajectories, steps]: places among `texts`
    texts: Any  # as the backbone collates them

    @classmethod
    def of(cls, orders: Sequence[Order], collate: Collate, scenes: Sequence[int] | None = None) -> Orders:
        """`scenes` gives each order's place among the encoded scenes, where that is not its own."""
        counts, steps, texts = zip(*orders, strict=True)
        suites, rows = np.array(counts), np.concatenate(steps)
        trajectories = rows[:, 0] + np.repeat(suites.cumsum() - suites, list(map(len, steps)))
        distinct, places = np.unique(np.array(["", *chain(*texts)], object), return_inverse=True)
        dense = np.full((suites.sum(), rows[:, 1].max(initial=0) + 1, 3), -1)
        dense[trajectories, rows[:, 1]] = np.column_stack([rows[:, 2:], places[1:]])
        owners = np.repeat(np.arange(len(orders)) if scenes is None else scenes, suites)
        slots, sources, entities = torch.from_numpy(dense).unbind(-1)
        return cls(torch.from_numpy(owners), slots, sources, entities, collate(distinct.tolist()))


class Scripts(NamedTuple):
    """A batch of scripts. Rows follow the steps of `orders`, trajectory by trajectory."""

    orders: Orders
    trajectories: Tensor  # [rows]
    steps: Tensor  # [rows]
    turns: Tensor  # [rows]
    first_rows: Tensor  # [turns]
    lengths: Tensor  # [turns]
    targets: Tensor  # [turns, longest, numbers a target], padded with 0
    # Turns of like length, and the longest of each group.
    buckets: tuple[tuple[Tensor, int], ...]
    # What a network without the programmer picks among.
    cells: Any = None

    @classmethod
    def of(cls, scripts: Sequence[Script], collate: Collate) -> Scripts:
        orders, each_turn, each_length, each_target = zip(*scripts, strict=True)
        lengths, targets = np.concatenate(each_length), np.concatenate(each_target)
        dense = np.zeros((len(lengths), lengths.max(initial=1), targets.shape[1]), np.int64)
        dense[np.arange(dense.shape[1]) < lengths[:, None]] = targets
        counts = np.array(list(map(len, each_length)))
        turns = np.concatenate(each_turn) + np.repeat(counts.cumsum() - counts, list(map(len, each_turn)))
        arrays = turns, np.unique(turns, return_index=True)[1], lengths, dense
        groups = (np.flatnonzero((low < lengths) & (lengths <= high)) for low, high in pairwise(_LENGTH_BUCKETS))
        buckets = tuple((torch.from_numpy(group), int(lengths[group].max())) for group in groups if len(group))
        batch = Orders.of(orders, collate)
        trajectories, steps = (batch.slots >= 0).nonzero().unbind(1)
        shared, first_rows, counted, wanted = map(torch.from_numpy, arrays)
        return cls(batch, trajectories, steps, shared, first_rows, counted, wanted, buckets)


def _source(programme: Node, scene: Scene) -> int:
    name = source_column(programme)
    position = None if name is None else scene.table.position(name)
    return scene.columns.index(position) if position is not None and position in scene.columns else -1
