"""A pretrained encoder for the selector. The paper's is BERT."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor

from engine.models.common.tensors import length_mask, padded
from engine.models.generators.blocks.layers import mean_of
from engine.models.generators.blocks.words import without_full_stop
from engine.models.generators.selectors.selector import TextEncoder
from engine.models.pretrained.files import ENCODER, load_all_but_weights, load_pretrained, save_all_but_weights
from engine.models.pretrained.inputs.linearisation import linearise
from engine.models.pretrained.inputs.tokeniser import Tokeniser
from engine.models.pretrained.settings import Settings
from engine.tables.table import Table

_MOST_TOKENS, _MOST_ROWS, _MOST_COLUMNS = 254, 20, 24


class HubEncoder(TextEncoder):
    def __init__(self, name: str, model: Any, tokeniser: Tokeniser) -> None:
        super().__init__()
        self.name, self.model, self.tokeniser, self.width = name, model, tokeniser, model.config.hidden_size

    @classmethod
    def create(cls, name: str) -> HubEncoder:
        return cls(name, *load_pretrained(Settings(name), ENCODER))

    @classmethod
    def load(cls, name: str, folder: Path) -> HubEncoder:
        return cls(name, *load_all_but_weights(folder, ENCODER))

    def table(self, table: Table) -> list[int]:
        columns, rows = range(min(len(table.columns), _MOST_COLUMNS)), range(min(table.row_count, _MOST_ROWS))
        return self._ids(linearise(table, columns, rows).text)

    def sentence(self, table: Table, text: str) -> list[int]:
        return self._ids(without_full_stop(text).lower())

    def forward(self, texts: Sequence[list[int]]) -> Tensor:
        mask = length_mask([len(ids) for ids in texts], self.model.device)
        found = self.model(input_ids=padded(texts, self.model.device), attention_mask=mask.long())
        return mean_of(found.last_hidden_state, mask)

    def save(self, folder: Path) -> None:
        save_all_but_weights(self.model, self.tokeniser, folder)

    def _ids(self, text: str) -> list[int]:
        return self.tokeniser.opening + self.tokeniser.encode(text).ids[:_MOST_TOKENS] + self.tokeniser.closing
