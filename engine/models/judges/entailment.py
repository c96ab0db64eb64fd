"""Our counterpart of NLI-Acc's model: a small Transformer over a sentence's clues, trained on TabFact."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from engine.errors import SortieError, check_format
from engine.files import new_folder, write_json
from engine.models.common.tensors import on_gpu_if_free
from engine.models.common.weights import WEIGHTS_FILE, load_weights, save_weights
from engine.models.generators.layers import encoder, mean_of
from engine.models.generators.words import UNKNOWN, Vocabulary
from engine.models.judges.clues import CLUES, MOST_ROWS, Grid, Token, tokens_of
from engine.tables.table import Table, per_table

JUDGE_FORMAT = 1
JUDGE_FILE = "judge.json"
_WIDTH, _LAYERS = 128, 3
_WORD_DROPOUT = 0.1
_AT_ONCE = 512
# [tokens, 1 + clues]
Statement = NDArray[np.int16]


class Entailment(nn.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.words = nn.Parameter(torch.randn(len(vocabulary), _WIDTH) * 0.3)
        self.clues = nn.Parameter(torch.randn(sum(CLUES.values()), _WIDTH) * 0.2)
        self.neighbours = nn.Conv1d(_WIDTH, _WIDTH, 5, padding=2)
        self.layers = encoder(_WIDTH, _LAYERS, 0.1)
        self.verdict = nn.Linear(2 * _WIDTH, 1)

    def statement(self, tokens: Sequence[Token]) -> Statement:
        return np.array([[self.vocabulary.nearest(word), *clues] for word, clues in tokens], np.int16)

    def forward(self, statements: Sequence[Statement]) -> Tensor:
        """Log-odds of being true."""
        array = pad_sequence(list(map(torch.from_numpy, statements)), True, -1).to(self.words.device).long()
        mask, words, clues = array[..., 0] >= 0, array[..., 0].clamp(min=0), array[..., 1:].clamp(min=0)
        if self.training:
            words = words.masked_fill(torch.rand(words.shape, device=words.device) < _WORD_DROPOUT, UNKNOWN)
        marked = self.clues.new_zeros(*words.shape, len(self.clues)).scatter(2, clues, 1) @ self.clues
        states = (nn.functional.embedding(words, self.words) + marked) * mask[..., None]
        states = states + nn.functional.gelu(self.neighbours(states.transpose(1, 2))).transpose(1, 2)
        states = self.layers(states, src_key_padding_mask=~mask)
        strongest = states.masked_fill(~mask[..., None], -10).amax(1)
        odds: Tensor = self.verdict(torch.cat([mean_of(states, mask), strongest], -1))
        return odds[:, 0]

    @torch.inference_mode()
    def probabilities(self, statements: Sequence[Statement]) -> list[float]:
        order, found = np.argsort([len(statement) for statement in statements]), np.zeros(len(statements))
        for start in range(0, len(order), _AT_ONCE):
            own = order[start : start + _AT_ONCE]
            found[own] = self.eval()([statements[at] for at in own]).sigmoid().tolist()
        return list(map(float, found))

    def beliefs(self, claims: Sequence[tuple[Table, str]]) -> Sequence[float | None]:
        return self.probabilities([self.statement(tokens_of(_grid(table), text)) for table, text in claims])

    def save(self, folder: Path, card: dict[str, Any]) -> None:
        with new_folder(folder) as scratch:
            self.vocabulary.save(scratch)
            save_weights(self, scratch / WEIGHTS_FILE, half=True)
            write_json(scratch / JUDGE_FILE, {"format": JUDGE_FORMAT, "card": card})

    @classmethod
    def load(cls, folder: Path) -> Entailment:
        try:
            check_format(json.loads((folder / JUDGE_FILE).read_bytes())["format"], JUDGE_FORMAT, folder, "model")
            judge = cls(Vocabulary.load(folder))
            load_weights(judge, folder / WEIGHTS_FILE)
        except SortieError:
            raise
        except Exception as error:  # a stranger's files can fail in any way
            raise SortieError("model", f"The judge in {folder} is damaged or incomplete: {error}") from error
        on_gpu_if_free(judge)
        return judge.eval()


def rows_of(table: Table) -> list[list[str]]:
    return [[column.name for column in table.columns], *map(table.row, range(min(table.row_count, MOST_ROWS)))]


@per_table
def _grid(table: Table) -> Grid:
    return Grid(table.title, rows_of(table))
