"""SORTIE's heads (3.3): the scheduler, the programmer, and the picker that an ablation has in its place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.language.syntax import ColumnRef, Node, call, number
from engine.models.common.scene import Scene
from engine.models.common.tensors import BLOCKED, attend, gru_step, length_mask, spread, take
from engine.tables.column import ABSENT, Column
from engine.tables.values import fold

# The entities are the whole numbers up to this, for counts, and then the cells of so many rows.
MOST_ROWS = 30
_FEATURES = 7


class Scheduler(nn.Module):
    """Which slot to resolve next (B.2)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.zeros(width))
        self.mlp = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, width))
        self.gru = nn.GRU(width, width, batch_first=True)
        self.query = nn.Linear(width, width)

    def states(self, resolved_slots: Tensor, entities: Tensor) -> Tensor:
        """Eq. 4. [batch, n, width] twice gives [batch, n + 1, width]: before any entity, and after each."""
        start = self.start.expand(len(entities), 1, -1)
        states: Tensor = self.gru(torch.cat([start, self.mlp(torch.cat([resolved_slots, entities], -1))], 1))[0]
        return states

    def log_probabilities(self, states: Tensor, slots: Tensor, still_open: Tensor) -> Tensor:
        """Eq. 1, over the open slots only. [batch, steps, slots]."""
        similarity: Tensor = self.query(states) @ slots.transpose(1, 2) * slots.shape[-1] ** -0.5
        return similarity.masked_fill(~still_open, BLOCKED).log_softmax(-1)


class Context(NamedTuple):
    """What each programme in a batch is written from."""

    initial: Tensor  # [programmes, width]: the slot, and the scheduler's state
    states: Tensor  # [programmes, tokens, width]
    mask: Tensor  # [programmes, tokens]
    pointers: Tensor  # [programmes, operands + slots, width]: Eq. 8, then Eq. 7

    def rows(self, index: Tensor) -> Context:
        return Context(*(tensor.index_select(0, index) for tensor in self))


class Progress(NamedTuple):
    """Programmes that are being written a symbol at a time."""

    context: Context
    inputs: Tensor  # [programmes, symbols so far + 1, width]
    hidden: Tensor  # [programmes, width]

    def rows(self, index: Tensor) -> Progress:
        return Progress(
            self.context.rows(index), self.inputs.index_select(0, index), self.hidden.index_select(0, index)
        )


class Programmer(nn.Module):
    """Writes one slot's programme by pointing at operators, operands and entities (B.3)."""

    def __init__(self, width: int, symbols: int) -> None:
        super().__init__()
        self.reserved = nn.Parameter(torch.randn(symbols, width) * 0.5)
        self.operand = nn.Linear(width, width)
        self.entity = nn.Linear(2 * width, width)
        self.begin = nn.Linear(2 * width, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.queries = nn.Linear(width, 2 * width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.LayerNorm(width), nn.Linear(width, width))

    def forward(self, context: Context, written: Tensor, allowed: Tensor) -> Tensor:
        """Log-probabilities [programmes, t + 1, symbols] of the symbol after each prefix of `written` [programmes, t].

        Symbols are numbered: reserved, then operands, then slots.
        """
        inputs = torch.cat([context.initial[:, None], self._embed(context, written)], 1)
        hidden = self.gru(inputs, context.initial.tanh()[None])[0]  # Eq. 6
        earlier = torch.ones(inputs.shape[1], inputs.shape[1], dtype=torch.bool, device=inputs.device).tril()
        return self._scores(context, inputs, hidden, earlier, allowed)

    def start(self, context: Context) -> Progress:
        return Progress(context, context.initial[:, None], gru_step(self.gru, context.initial, context.initial.tanh()))

    def advance(self, progress: Progress, symbols: Tensor) -> Progress:
        """After one more symbol for each programme."""
        context, inputs, hidden = progress
        latest = self._embed(context, symbols[:, None])
        return Progress(context, torch.cat([inputs, latest], 1), gru_step(self.gru, latest[:, 0], hidden))

    def following(self, progress: Progress, allowed: Tensor) -> Tensor:
        """What `forward` gives for the last prefix alone: [programmes, symbols]."""
        return self._scores(progress.context, progress.inputs, progress.hidden[:, None], None, allowed)[:, 0]

    def _embed(self, context: Context, written: Tensor) -> Tensor:
        count = len(self.reserved)
        pointed = take(context.pointers, (written - count).clamp(min=0))
        reserved = nn.functional.embedding(written.clamp(max=count - 1), self.reserved)
        return torch.where((written < count)[..., None], reserved, pointed)

    def _scores(
        self, context: Context, inputs: Tensor, hidden: Tensor, earlier: Tensor | None, allowed: Tensor
    ) -> Tensor:
        own_query, text_query = self.queries(hidden).chunk(2, -1)
        from_programme = attend(own_query, inputs, earlier)  # Eq. 10
        from_text = attend(text_query, context.states, context.mask[:, None])  # Eq. 11
        mixed = self.mix(torch.cat([from_programme, from_text, hidden], -1))  # Eq. 9
        scores = torch.cat([mixed @ self.reserved.T, mixed @ context.pointers.transpose(1, 2)], -1)
        return scores.div(mixed.shape[-1] ** 0.5).masked_fill(~allowed, BLOCKED).log_softmax(-1)

    def add_symbols(self, count: int) -> None:
        extra = torch.randn(count, self.reserved.shape[1], device=self.reserved.device) * 0.1
        self.reserved = nn.Parameter(torch.cat([self.reserved.detach(), extra]))


class Cells(NamedTuple):
    """The cells that can be picked in one scene."""

    columns: NDArray[np.int64]  # places among the scene's columns
    rows: NDArray[np.int64]
    texts: list[str]
    features: NDArray[np.float32]

    @classmethod
    def of(cls, scene: Scene) -> Cells:
        columns = [scene.table.columns[position] for position in scene.columns]
        places, rows = np.nonzero(np.stack([column.codes[:MOST_ROWS] for column in columns]) != ABSENT)
        features = np.stack([_features(scene, position) for position in scene.columns])[places, rows]
        texts = [columns[place].texts[row] for place, row in zip(places.tolist(), rows.tolist(), strict=True)]
        return cls(places, rows, texts, features)

    def named(self, text: str) -> list[int]:
        """The entities that read as `text`."""
        wanted = fold(text)
        return [at for at, own in enumerate([*map(str, range(MOST_ROWS + 1)), *self.texts]) if fold(own) == wanted]

    def programme(self, scene: Scene, entity: int) -> Node:
        """A pick is shown as what it is: a number that was written down, or a cell that was chosen."""
        if entity <= MOST_ROWS:
            return number(entity)
        at = entity - MOST_ROWS - 1
        column = scene.table.columns[scene.columns[self.columns[at]]]
        return call("SELECT", ColumnRef(column.name), number(int(np.searchsorted(column.rows, self.rows[at])) + 1))


def _features(scene: Scene, position: int) -> NDArray[np.float32]:
    """[rows, features]. A language model could read these off the table, but the compact one sees no rows."""
    column = scene.table.columns[position]
    codes, levels = column.codes[:MOST_ROWS], len(column.amounts)
    is_amount, rows = (codes != ABSENT) & (codes < levels), np.arange(len(codes))
    features = [
        is_amount & (codes == levels - 1),
        is_amount & (codes == 0),
        is_amount * codes / max(1, levels - 1),
        rows == 0,
        rows == column.rows.max(initial=0),
        (codes[:, None] == codes).mean(1),
        np.isin(codes, _mentioned(scene, position, column)),
    ]
    return np.stack(features, 1).astype(np.float32)


def _mentioned(scene: Scene, position: int, column: Column) -> list[int]:
    places = (place for mention in scene.links.mentions for place in zip(mention.columns, mention.rows, strict=False))
    return [column.codes[row] for at, row in places if at == position]


class CellBatch(NamedTuple):
    mask: Tensor  # [scenes, cells]
    # The rest have an entry for each cell.
    scenes: Tensor
    columns: Tensor
    rows: Tensor
    features: Tensor
    # As the backbone collates them, after an empty one.
    texts: Any

    @classmethod
    def of(cls, cells: Sequence[Cells], collate: Callable[[Sequence[str]], Any]) -> CellBatch:
        counts = [len(own.texts) for own in cells]
        columns, rows, features = (
            torch.from_numpy(np.concatenate([getattr(own, part) for own in cells]))
            for part in ("columns", "rows", "features")
        )
        scenes = torch.from_numpy(np.repeat(np.arange(len(cells)), counts))
        texts = collate(["", *(text for own in cells for text in own.texts)])
        return cls(length_mask(counts), scenes, columns, rows, features, texts)


class Picker(nn.Module):
    """The programmer's stand-in in Table 5's -symbolic and -both: it takes the entity most like the slot."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.numbers = nn.Parameter(torch.randn(MOST_ROWS + 1, width) * 0.5)
        self.features = nn.Linear(_FEATURES, width)
        nn.init.normal_(self.features.weight, std=0.7)
        self.cell = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.row = nn.Linear(width, width)
        self.mix = nn.Sequential(nn.LayerNorm(width), nn.GELU(), nn.Linear(width, width))

    def entities(self, cells: CellBatch, columns: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """[scenes, entities, width] and their mask. A cell is its words, its column's state, and its row."""
        mask, scenes, places, rows, features, _ = cells
        vectors = words[1:] + columns.flatten(0, 1).index_select(0, scenes * columns.shape[1] + places)
        hidden = self.cell(vectors + self.features(features))
        rows = scenes * MOST_ROWS + rows
        sums = hidden.new_zeros(len(mask) * MOST_ROWS, hidden.shape[1]).index_add(0, rows, hidden)
        counts = hidden.new_zeros(len(sums)).index_add(0, rows, hidden.new_ones(len(rows)))
        whole_rows = self.row(sums / counts.clamp(min=1)[:, None])
        vectors = vectors + self.mix(hidden + whole_rows.index_select(0, rows))
        entities = torch.cat([self.numbers.expand(len(mask), -1, -1), spread(vectors, mask)], 1)
        return entities, nn.functional.pad(mask, (MOST_ROWS + 1, 0), value=True)

    def forward(self, queries: Tensor, scenes: Tensor, entities: Tensor, mask: Tensor) -> Tensor:
        """Log-probabilities [queries, entities], by dot product. `scenes` gives each query's scene."""
        scores = take(torch.einsum("qw,sew->qse", queries, entities), scenes[:, None])[:, 0]
        return scores.div(queries.shape[-1] ** 0.5).masked_fill(~mask[scenes], BLOCKED).log_softmax(-1)
