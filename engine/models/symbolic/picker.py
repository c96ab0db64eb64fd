"""What stands in for the programmer in Table 5's -symbolic and -both: the entity most like the slot is taken."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.language.syntax import ColumnRef, Node, call, number
from engine.models.common.scene import Scene
from engine.models.common.tensors import BLOCKED, length_mask, spread, take
from engine.tables.column import ABSENT, Column
from engine.tables.values import fold

# The entities are the whole numbers up to this, for counts, and then the cells of so many rows.
MOST_ROWS = 30
_FEATURES = 7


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
