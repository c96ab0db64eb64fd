"""Field-Infusing + Transformer (Chen et al., 2020), trained from nothing. It copies words by pointing at them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from engine.models.common.tensors import BLOCKED, take
from engine.models.generators.base import Base, Decoded
from engine.models.generators.layers import HEAD_WIDTH, DecoderLayer, FieldGating, Keys, LstmLayer, encoder
from engine.models.generators.words import (
    END,
    HEADER,
    MOST_COLUMNS,
    MOST_ROWS,
    MOST_WORDS,
    PARTS,
    SEPARATOR,
    SLOT,
    UNKNOWN,
    Fields,
    Vocabulary,
    fields_of,
    ids_of,
    key_of,
    split,
    text_of,
)
from engine.tables.table import Table

_MOST_TOKENS = 96
# Words of the table are hidden at times, since users' tables have others.
_WORD_DROPOUT = 0.1
_PLACES = (len(PARTS), MOST_COLUMNS + 1, MOST_ROWS + 1, MOST_WORDS, MOST_WORDS)

_MOST_CHOICES, _NUCLEUS = 20, 0.8
# Asking a GPU whether all have ended makes it wait.
_STEPS_BETWEEN_LOOKS = 4


@dataclass(frozen=True)
class Sizes:
    width: int = 256
    layers: int = 3
    words: int = 5000
    # The most words of a table.
    context: int = 256
    dropout: float = 0.15
    # The papers' other baselines: Field-Gating's encoder, and an LSTM for the decoder.
    gating: bool = False
    lstm: bool = False

    def __post_init__(self) -> None:
        if min(self.width, self.layers, self.words, self.context) < 1 or self.width % HEAD_WIDTH:
            raise ValueError(f"each size must be at least 1, and the width a multiple of {HEAD_WIDTH}")


class _Read(NamedTuple):
    states: Tensor
    mask: Tensor
    # [tables, 2 × words]: what pointing at a word writes, as it stands and then in the singular. -1 is nothing.
    copies: Tensor


class FieldInfusing(Base):
    kind = "field-infusing"

    def __init__(self, vocabulary: Vocabulary, sizes: Sizes) -> None:
        super().__init__()
        self.vocabulary, self.sizes, self.width = vocabulary, sizes, (width := sizes.width)
        self.words = nn.Parameter(torch.randn(len(vocabulary), width) * width**-0.5)
        self.word_bias = nn.Parameter(torch.zeros(len(vocabulary)))
        self.places = nn.Parameter(torch.randn(sum(_PLACES), width) * 0.5)
        if sizes.gating:
            self.gating = FieldGating(width)
        else:
            self.infuse, self.encoder = nn.Linear(3 * width, width), encoder(width, sizes.layers, sizes.dropout)
        self.steps = nn.Parameter(torch.randn(_MOST_TOKENS, width) * 0.3)
        self.recall = nn.Linear(width, width, bias=False)
        layer = LstmLayer if sizes.lstm else DecoderLayer
        self.decoder = nn.ModuleList(layer(width, sizes.dropout) for _ in range(sizes.layers))
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(sizes.dropout)
        self.point = nn.Linear(width, width + 1)
        self.first_places: Tensor
        self.register_buffer("first_places", torch.tensor([0, *_PLACES[:-1]]).cumsum(0), persistent=False)

    @classmethod
    def create(cls, sentences: Iterable[Sequence[str]], /, **settings: Any) -> FieldInfusing:
        sizes = Sizes(**settings)
        groups = (map(key_of, split(" ".join(group))) for group in sentences)
        return cls(Vocabulary.build(groups, sizes.words), sizes)

    def save_settings(self, folder: Path) -> dict[str, Any]:
        self.vocabulary.save(folder)
        return asdict(self.sizes)

    @classmethod
    def from_settings(cls, settings: dict[str, Any], folder: Path) -> FieldInfusing:
        return cls(Vocabulary.load(folder), Sizes(**settings))

    @property
    def embeddings(self) -> Tensor:
        return self.words

    def source(self, table: Table) -> Fields:
        return fields_of(table, self.vocabulary, self.sizes.context)

    def target(self, source: Fields, text: str) -> list[int]:
        return [*ids_of(text, source, self.vocabulary), END][:_MOST_TOKENS]

    def entity(self, text: str) -> tuple[list[int], bool]:
        ids = [self.vocabulary.nearest(word.lower()) for word in split(text)]
        return [*ids, END], set(ids).isdisjoint(self.vocabulary.unwritten)

    def embed(self, targets: Tensor) -> Tensor:
        known = targets.masked_fill(targets >= len(self.words), UNKNOWN)
        return nn.functional.embedding(known, self.words) * float(self.width**0.5)

    def collate(self, sources: Sequence[Fields], targets: Sequence[list[int]] = ()) -> Tensor:
        return pad_sequence([torch.from_numpy(source.array) for source in sources], True, -1).long()

    def read(self, array: Tensor, needs_states: bool) -> _Read:
        mask, ids, places = array[..., 0] >= 0, array[..., 0].clamp(min=0), array[..., 3:].clamp(min=0)
        if self.training:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < _WORD_DROPOUT, UNKNOWN)
        words, columns = self.embed(ids), places[..., 1]
        numbers = torch.arange(MOST_COLUMNS + 1, device=ids.device)[:, None]
        naming = ((columns[:, None] == numbers) & (places[:, None, :, 0] == HEADER)).to(words.dtype)
        fields = take(naming / naming.sum(-1, keepdim=True).clamp(min=1) @ words, columns)
        where = nn.functional.embedding(places + self.first_places, self.places).sum(2)
        if self.sizes.gating:
            states = self.gating(self.dropout(words), torch.cat([fields, where], -1))
        else:
            infused = self.dropout(self.infuse(torch.cat([words, fields, where], -1)))
            states = self.encoder(infused, src_key_padding_mask=~mask)
        return _Read(states, mask, array[..., 1:3].transpose(1, 2).flatten(1))

    def decode(self, read: _Read, targets: Tensor, present: Tensor, latents: Tensor | None) -> Decoded:
        before = nn.functional.pad(targets[:, :-1], (1, 0), value=END)
        states = self._inputs(read, before) + self.steps[: before.shape[1]]
        states = self.dropout(states if latents is None else states + latents[:, None])
        for layer, table in zip(self.decoder, self._table_keys(read), strict=True):
            states, _ = layer(states, table, read.mask, None)
        scores, size = self._scores(read, states), len(self.words)
        written = scores.gather(2, targets.clamp(max=size - 1)[..., None])
        written = written.masked_fill(targets[..., None] >= size, BLOCKED)
        copied = scores[..., size:].masked_fill(read.copies[:, None] != targets[..., None], BLOCKED)
        right_ways = torch.cat([written, copied], -1)
        is_right = right_ways.amax(-1) >= scores.amax(-1)
        return Decoded(-(right_ways.logsumexp(-1) * present).sum(1), (is_right & present).sum(1))

    def write(
        self,
        sources: Sequence[Fields],
        read: _Read,
        latents: Tensor | None,
        count: int,
        generators: Sequence[torch.Generator],
    ) -> list[list[str]]:
        tables, size, device = len(sources), len(self.words), self.words.device
        most = size + max(len(source.extra) for source in sources)
        outcomes = torch.cat([torch.arange(size, device=device).expand(tables, -1), read.copies.clamp(min=0)], 1)
        chooser = Chooser(generators, count, latents is None, _MOST_TOKENS, self.vocabulary.unwritten, device)
        table_keys = self._table_keys(read)
        earlier: list[Keys | None] = [None] * len(self.decoder)
        words = torch.full((tables, count), END, device=device)
        for step in range(_MOST_TOKENS):
            states = self._inputs(read, words) + self.steps[step]
            states = (states if latents is None else states + latents).view(tables * count, 1, -1)
            for at, layer in enumerate(self.decoder):
                states, earlier[at] = layer(states, table_keys[at], read.mask, earlier[at])
            ways = self._scores(read, states.view(tables, count, -1)).exp()
            shares = ways.new_zeros(tables, count, most).scatter_add(2, outcomes[:, None].expand_as(ways), ways)
            words = chooser.choose(shares)
            if chooser.is_done:
                break
        return [
            [text_of(ids, source, self.vocabulary) for ids in own]
            for source, own in zip(sources, chooser.written(), strict=True)
        ]

    def _table_keys(self, read: _Read) -> list[Keys]:
        return [layer.table.keys(read.states) for layer in self.decoder]  # type: ignore[union-attr, operator]

    def _inputs(self, read: _Read, before: Tensor) -> Tensor:
        """A word comes with the states of the places where the table has it, so a long name is copied to its end."""
        places = torch.unflatten(read.copies[:, None] == before[..., None], -1, (2, -1)).any(2).to(read.states.dtype)
        found: Tensor = self.recall(places / places.sum(-1, keepdim=True).clamp(min=1) @ read.states)
        return self.embed(before) + found

    def _scores(self, read: _Read, states: Tensor) -> Tensor:
        """Log-probabilities of the vocabulary's words, and then of `read.copies`."""
        states = self.norm(states)
        query, lemma = self.point(states).split([self.width, 1], -1)
        pointed = query @ read.states.transpose(1, 2) * self.width**-0.5
        copied = torch.cat([pointed, pointed + lemma], -1).masked_fill(read.copies[:, None] < 0, BLOCKED)
        written = nn.functional.linear(states, self.words, self.word_bias)
        return torch.cat([written, copied], -1).float().log_softmax(-1)


class Chooser:
    """Chooses the next word of many sentences at once, on their device. No three words come twice.

    It is greedy. If it `samples`, all but a table's first sentence are drawn.
    """

    def __init__(
        self,
        generators: Sequence[torch.Generator],
        count: int,
        samples: bool,
        steps: int,
        unwritten: list[int],
        device: torch.device,
    ) -> None:
        self.unwritten = torch.tensor(unwritten, device=device)
        self.draws = torch.stack([torch.rand(steps, count, generator=own) for own in generators], 1).to(device)
        self.draws[..., 0 if samples else slice(None)] = 0
        self.words = torch.zeros(len(generators), count, 0, dtype=torch.long, device=device)
        # The words that must not recur, and otherwise -1.
        self.said = self.words

    def choose(self, shares: Tensor) -> Tensor:
        """`shares` is [tables, sentences, words]."""
        step, said = self.words.shape[2], self.said
        shares = shares.index_fill(2, self.unwritten, 0)
        if not step:
            shares[..., END] = 0
        if step > 2:
            recurs = (said[..., :-2] == said[..., -2:-1]) & (said[..., 1:-1] == said[..., -1:])
            recurs &= (said[..., :-2] >= 0) & (said[..., 1:-1] >= 0) & (said[..., 2:] >= 0)
            shares = shares.scatter(2, torch.where(recurs, said[..., 2:], self.unwritten[0]), 0)
        best, words = shares.topk(min(_MOST_CHOICES, shares.shape[2]))
        best = best * (best.cumsum(2) - best < _NUCLEUS * best.sum(2, keepdim=True))
        passed = best.cumsum(2) < self.draws[step, ..., None] * best.sum(2, keepdim=True)
        chosen = words.gather(2, passed.sum(2, keepdim=True).clamp(max=words.shape[2] - 1))
        self.words = torch.cat([self.words, chosen], 2)
        # Coarse-to-Fine's sentence repeats its template, and a template may list slots.
        self.said = torch.cat([said, chosen.masked_fill(chosen == SLOT, -1)], 2).masked_fill(chosen == SEPARATOR, -1)
        return chosen[..., 0]

    @property
    def is_done(self) -> bool:
        return self.words.shape[2] % _STEPS_BETWEEN_LOOKS == 0 and bool((self.words == END).any(2).all())

    def written(self) -> list[list[list[int]]]:
        return [[ids[: [*ids, END].index(END)] for ids in table] for table in self.words.tolist()]
