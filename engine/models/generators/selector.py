"""DCVED's table-text selector (4.4), on a small encoder or on one from the hub such as BERT."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from engine.lexicon.words import singular
from engine.models.generators.layers import encoder, mean_of
from engine.models.generators.words import Vocabulary, split, table_words, without_full_stop
from engine.tables.table import Table, per_table

_WIDTH, _WORDS, _TABLE_WORDS, _SENTENCE_WORDS = 128, 3000, 48, 48
# A word is in the title, a header or a cell, or in several, or was said before. The table's own words come after these.
_MARKS = 16


class TextEncoder(nn.Module, ABC):
    """Gives one vector for a table or a sentence."""

    name: str
    width: int

    @abstractmethod
    def table(self, table: Table) -> Any:
        """As `forward` takes it."""

    @abstractmethod
    def sentence(self, table: Table, text: str) -> Any: ...

    @abstractmethod
    def save(self, folder: Path) -> None:
        """All but the weights."""


class SmallEncoder(TextEncoder):
    """It has no pre-training by which to match names, so it is told where the table has each word."""

    name, width = "", _WIDTH

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.words, self.marks = nn.Embedding(len(vocabulary), _WIDTH), nn.Embedding(_MARKS + 3, _WIDTH)
        self.positions = nn.Parameter(torch.randn(max(_TABLE_WORDS, _SENTENCE_WORDS), _WIDTH) * 0.5)
        self.layers = encoder(_WIDTH, 2, 0.1)

    @classmethod
    def create(cls, sentences: Iterable[Sequence[str]]) -> SmallEncoder:
        return cls(Vocabulary.build((split(" ".join(group).lower()) for group in sentences), _WORDS))

    def table(self, table: Table) -> list[tuple[int, int]]:
        words = table_words(table, _TABLE_WORDS)[:_TABLE_WORDS]
        return [(self.vocabulary.nearest(word.text.lower()), _MARKS + word.part) for word in words]

    def sentence(self, table: Table, text: str) -> list[tuple[int, int]]:
        keys, places = split(without_full_stop(text).lower())[:_SENTENCE_WORDS] or ["-"], _places(table)
        return [
            (self.vocabulary.nearest(key), places.get(singular(key), 0) + 8 * (key in keys[:at]))
            for at, key in enumerate(keys)
        ]

    def forward(self, texts: Sequence[list[tuple[int, int]]]) -> Tensor:
        words, marks = pad_sequence(list(map(torch.tensor, texts)), True, -1).to(self.positions.device).unbind(-1)
        states = self.words(words.clamp(min=0)) + self.marks(marks.clamp(min=0)) + self.positions[: words.shape[1]]
        return mean_of(self.layers(states, src_key_padding_mask=words < 0), words >= 0)

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)


@per_table
def _places(table: Table) -> dict[str, int]:
    places: dict[str, int] = {}
    for word in table_words(table, 2000):
        key = singular(word.text.lower())
        places[key] = places.get(key, 0) | 1 << word.part
    return places


class Selector(nn.Module):
    def __init__(self, backbone: TextEncoder) -> None:
        super().__init__()
        self.backbone = backbone
        self.score = nn.Linear(3 * backbone.width, 1)

    def forward(self, tables: Sequence[Any], sentences: Sequence[Sequence[Any]]) -> Tensor:
        """Eq. 12, for each table's sentences in turn: from 0 to 1."""
        owners = np.repeat(np.arange(len(tables)), [len(own) for own in sentences])
        places = torch.from_numpy(owners).to(self.score.weight.device)
        table = self.backbone(tables).index_select(0, places)
        sentence = self.backbone([text for own in sentences for text in own])
        scores: Tensor = self.score(torch.cat([table, sentence, table * sentence], -1))
        return scores[:, 0].float().sigmoid()

    @torch.inference_mode()
    def rate(self, tables: Sequence[Table], sentences: Sequence[Sequence[str]]) -> list[list[float]]:
        texts = [[self.backbone.sentence(t, text) for text in own] for t, own in zip(tables, sentences, strict=True)]
        scores = iter(self([self.backbone.table(table) for table in tables], texts).tolist() if any(texts) else [])
        return [[next(scores) for _ in own] for own in sentences]
