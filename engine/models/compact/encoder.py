"""Reads the title, each column as its features and words, and the template."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.lexicon.words import words_of
from engine.models.common.backbone import STYLES, Encoding
from engine.models.common.scene import MAX_COLUMNS, Scene
from engine.models.common.tensors import full_precision, length_mask, padded, spread, take
from engine.models.compact.vocabulary import UNKNOWN, Vocabulary
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.grammar.terms import has_own_noun, term
from engine.phrasebook.grammar.traits import candidates, traits
from engine.profile.layout.roles import distinct_share, roles, subject
from engine.profile.naming.headers import HEADER_FORMS, headers
from engine.profile.naming.rows import is_past
from engine.tables.choices import ROLES
from engine.tables.column import Column
from engine.tables.table import Table, per_table

_MENTION_KINDS = (None, "title", "header", "cell", "date", "number", "part")
# A token names a column, shares a word with its header, is one of its cells, or lies within its range.
_NAMES, _RESEMBLES, _HOLDS, _IN_RANGE = _LINKS = range(4)
_POSITIONS = 128
_WORD_DROPOUT = 0.06
# The words of headers and cells are hidden often, since users' tables have others.
_NAME_DROPOUT = 0.3

# Shipped weights depend on the order of a column's features.
_TYPES = ("number", "date", "duration", "text")
_TRAITS = (
    "label occasion period plain full nameable familiar group bare role status passive unsorted fitting flag kind "
)
_TRAITS += "count mass additive absolute united raw upwards day year sole only"
_KINDS = "LMCXTSR"
_WORDED = ("est", "er", "verb", "done")
_PREPOSITIONS = ("from", "in", "at", "on", "against", "by")
# Only a model that has learnt plans reads these, which come last.
_PLAN_TRAITS = (
    "counted place linked done adjective nameless agent sized long origin summed bare_name office outcomes scores "
    "home away start end leading ?birth ?time ?country"
).split()
PLAN_FEATURE_COUNT = len(_PLAN_TRAITS) + 3
FEATURE_COUNT = sum(map(len, (_TYPES, ROLES, HEADER_FORMS, _TRAITS.split(), _KINDS, _WORDED, _PREPOSITIONS))) + 18


class Columns(NamedTuple):
    vectors: Tensor  # [scenes, 1 + columns, width]: the title first
    mask: Tensor


class Phrases(NamedTuple):
    pieces: Tensor  # [words, 3]
    offsets: Tensor  # [phrases]


class TableBatch(NamedTuple):
    # Where all scenes have one table and there is no dropout to tell them apart, the rest is of the first alone.
    scenes: int
    mask: Tensor
    headers: Phrases
    samples: Phrases
    features: Tensor
    titled: Tensor
    titles: Phrases


class _Tokens(NamedTuple):
    lengths: list[int]
    mask: Tensor
    kinds: Tensor
    links: Tensor  # [scenes, tokens, kinds of link, columns]
    words: Phrases
    dropout: Tensor


class _Operands(NamedTuple):
    places: Tensor
    is_cell: Tensor
    # Each cell's place among the distinct `words`.
    cells: Tensor
    words: Phrases


class SceneBatch(NamedTuple):
    tables: TableBatch
    tokens: _Tokens
    slots: Tensor
    operands: _Operands


class Encoder(nn.Module):
    def __init__(self, vocabulary: Vocabulary, width: int, layers: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.words = nn.EmbeddingBag(vocabulary.size, width, mode="mean")
        self.column = nn.Linear(2 * width, width)
        self.features = nn.Linear(FEATURE_COUNT + PLAN_FEATURE_COUNT * (len(vocabulary.styles) > len(STYLES)), width)
        self.identity = nn.Embedding(MAX_COLUMNS, width)
        self.title = nn.Embedding(2, width)
        self.mention = nn.Embedding(len(_MENTION_KINDS), width)
        self.position = nn.Embedding(_POSITIONS, width)
        self.linked = nn.Linear(len(_LINKS) * width, width, bias=False)
        self.link_kind = nn.Linear(len(_LINKS), width, bias=False)
        self.neighbours = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        layer = nn.TransformerEncoderLayer(width, 4, 3 * width, 0.0, "gelu", batch_first=True, norm_first=True)
        self.layers = nn.TransformerEncoder(layer, layers, nn.LayerNorm(width), enable_nested_tensor=False)
        self.cell = nn.Parameter(torch.zeros(width))
        for embedding, scale in ((self.identity, 0.5), (self.position, 0.1), (self.mention, 0.3)):
            nn.init.normal_(embedding.weight, std=scale)
        nn.init.normal_(self.features.weight, std=0.3)
        for parameter in self.layers.parameters():  # the layers start as copies of one
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter, 0.6)
        # A linked word starts out close to its column, so that pointing is learnt early.
        with torch.no_grad():
            self.linked.weight.copy_(torch.cat([torch.eye(width) * share for share in (1, 0.7, 0.7, 0.2)], 1))

    @property
    def device(self) -> torch.device:
        return self.cell.device

    def read_plan_features(self) -> None:
        """They start with no weight, so that what it has learnt stands."""
        missing = FEATURE_COUNT + PLAN_FEATURE_COUNT - self.features.in_features
        self.features.weight = nn.Parameter(nn.functional.pad(self.features.weight.detach(), (0, missing)))
        self.features.in_features += missing

    def phrases(self, phrases: Sequence[Sequence[str]]) -> Phrases:
        pieces = np.array([self.vocabulary.pieces(word) for phrase in phrases for word in phrase], np.int64)
        offsets = torch.tensor([0, *accumulate(3 * len(phrase) for phrase in phrases[:-1])])
        return Phrases(torch.from_numpy(pieces.reshape(-1, 3)), offsets)

    def collate_tables(self, scenes: Sequence[Scene]) -> TableBatch:
        first, count = scenes[0], len(scenes)
        if not self.training and all(own.table is first.table and own.columns == first.columns for own in scenes):
            scenes = [first]
        views = [column_views(scene.table)[position] for scene in scenes for position in scene.columns]
        return TableBatch(
            count,
            length_mask([len(scene.columns) for scene in scenes]),
            self.phrases([view.header for view in views]),
            self.phrases([view.sample for view in views]),
            torch.from_numpy(np.stack([view.features for view in views])),
            torch.tensor([int(bool(scene.table.title)) for scene in scenes]),
            self.phrases([words_of(scene.table.title)[:12] for scene in scenes]),
        )

    def collate(self, scenes: Sequence[Scene]) -> SceneBatch:
        tables = self.collate_tables(scenes)
        first_token = 1 + tables.mask.shape[1]
        slots = padded([scene.slot_tokens for scene in scenes]) + first_token
        tokens = self._collate_tokens(scenes, tables.mask.shape[1])
        return SceneBatch(tables, tokens, slots, self._collate_operands(scenes, first_token))

    def _collate_tokens(self, scenes: Sequence[Scene], columns: int) -> _Tokens:
        lengths = [len(scene.links.tokens) for scene in scenes]
        mask = length_mask(lengths)
        kinds = np.zeros(mask.shape, np.int64)
        links = np.zeros((*mask.shape, len(_LINKS), columns), np.float32)
        for at, scene in enumerate(scenes):
            _mark_links(scene, kinds[at], links[at])
        tokens, kind = [token for scene in scenes for token in scene.links.tokens], torch.from_numpy(kinds)
        is_slot = torch.tensor([token.is_slot for token in tokens])
        dropout = torch.where(kind[mask] > 0, _NAME_DROPOUT, _WORD_DROPOUT) * ~is_slot
        return _Tokens(lengths, mask, kind, torch.from_numpy(links), self.phrases([[t.text] for t in tokens]), dropout)

    def _collate_operands(self, scenes: Sequence[Scene], first_token: int) -> _Operands:
        places = [
            [
                first_token + o.mention.start if o.mention else 1 + own.columns.index(o.position or 0)
                for o in own.operands
            ]
            for own in scenes
        ]
        is_cell = padded([[operand.row is not None for operand in scene.operands] for scene in scenes]).bool()
        texts: dict[str, int] = {}
        cells = [
            texts.setdefault(scene.table.columns[o.position or 0].texts[o.row], len(texts))
            for scene in scenes
            for o in scene.operands
            if o.row is not None
        ]
        words = self.phrases(list(map(cell_words, texts)))
        return _Operands(padded(places), is_cell, torch.tensor(cells, dtype=torch.long), words)

    def pool(self, phrases: Phrases, dropout: float | Tensor = 0.0) -> Tensor:
        """[phrases, width]. In training, a word loses its identity with probability `dropout`."""
        ids = phrases.pieces
        if self.training:
            ids, chance = ids.clone(), torch.rand(len(ids), device=self.device)
            ids[:, 0].masked_fill_(chance < dropout, UNKNOWN)
            ids[:, 1].masked_fill_(chance < dropout / 2, UNKNOWN)
        pooled: Tensor = self.words(ids.flatten(), phrases.offsets)
        return pooled

    def columns(self, tables: TableBatch) -> Columns:
        mask, words = tables.mask, [self.pool(tables.headers, _NAME_DROPOUT), self.pool(tables.samples, 0.5)]
        vectors = spread(
            self.column(torch.cat(words, -1)) + self.features(tables.features[:, : self.features.in_features]), mask
        )
        # Each column gets an arbitrary tag, by which the words that name it are tied to it.
        tags = torch.arange(MAX_COLUMNS, device=self.device).expand(len(mask), -1)
        if self.training:
            tags = torch.rand(tags.shape, device=self.device).argsort(1)
        titles = self.title(tables.titled) + self.pool(tables.titles, 0.5)
        vectors = torch.cat([titles[:, None], vectors + self.identity(tags[:, : mask.shape[1]])], 1)
        mask = nn.functional.pad(mask, (1, 0), value=True)
        return Columns(vectors.expand(tables.scenes, -1, -1), mask.expand(tables.scenes, -1))

    def read_table(self, tables: TableBatch) -> Columns:
        """Without the templates, for writing them."""
        vectors, mask = self.columns(tables)
        return Columns(self.layers(vectors, src_key_padding_mask=~mask), mask)

    def read(self, scenes: SceneBatch) -> Encoding:
        columns = self.columns(scenes.tables)
        tokens = self._tokens(scenes.tokens, columns.vectors[:, 1:])
        mask = torch.cat([columns.mask, scenes.tokens.mask], 1)
        states = self.layers(torch.cat([columns.vectors, tokens], 1), src_key_padding_mask=~mask)
        return Encoding(states, mask, take(states, scenes.slots), self._operands(scenes.operands, states))

    def _tokens(self, batch: _Tokens, columns: Tensor) -> Tensor:
        lengths, mask, kinds, linked, phrases, dropout = batch
        words = spread(self.pool(phrases, dropout), mask)
        counts = linked.sum(-1, keepdim=True)
        named = ((linked / counts.clamp(min=1)).flatten(1, 2) @ columns).view(*mask.shape, -1)
        tokens = 2 * words + self.mention(kinds) + self.linked(named) + self.link_kind(counts[..., 0].clamp(max=1))
        packed = nn.utils.rnn.pack_padded_sequence(
            tokens.float(), torch.tensor(lengths), batch_first=True, enforce_sorted=False
        )
        with full_precision(self.device):
            nearby = nn.utils.rnn.pad_packed_sequence(self.neighbours(packed)[0], batch_first=True)[0]
        places = torch.arange(mask.shape[1], device=self.device).clamp(max=_POSITIONS - 1)
        found: Tensor = tokens + 2 * nearby + self.position(places)
        return found

    def _operands(self, batch: _Operands, states: Tensor) -> Tensor:
        """A column or a mention is its state. A cell is its column's state and its own words."""
        operands = take(states, batch.places)
        if not len(batch.cells):
            return operands
        words = nn.functional.embedding(batch.cells, self.pool(batch.words))
        return operands + spread(words + self.cell, batch.is_cell)


def cell_words(text: str) -> list[str]:
    return text[:40].lower().split()[:3] or ["-"]


def _mark_links(scene: Scene, kinds: np.ndarray, links: np.ndarray) -> None:
    in_view = {position: at for at, position in enumerate(scene.columns)}
    for token, positions in enumerate(scene.links.similar_headers):
        for position in in_view.keys() & positions:
            links[token, _RESEMBLES, in_view[position]] = 1
    for mention in scene.links.mentions:
        span = slice(mention.start, mention.end)
        kinds[span] = _MENTION_KINDS.index(mention.kind)
        for position in in_view.keys() & mention.columns:
            links[span, _NAMES if mention.kind == "header" else _HOLDS, in_view[position]] = 1
        if mention.kind == "number" and mention.literal and not isinstance(amount := mention.literal.value, str):
            for position, at in in_view.items():
                column = scene.table.columns[position]
                if column.type == "number" and roles(scene.table)[position] != "constant":
                    links[span, _IN_RANGE, at] = column.amounts[0] <= amount <= column.amounts[-1]


class ColumnView(NamedTuple):
    features: NDArray[np.float32]
    header: list[str]
    sample: list[str]


@per_table
def column_views(table: Table) -> list[ColumnView]:
    views = []
    for position, column in enumerate(table.columns):
        sample = [word for row in column.first_rows[:3] for word in words_of(column.texts[row][:40])[:2]]
        header = headers(table)[position]
        features = np.array(_features(table, position, column), np.float32)
        views.append(
            ColumnView(features, (words_of(header.spoken)[:8] or ["#"]) + words_of(header.concept.name), sample)
        )
    return views


def _features(table: Table, position: int, column: Column) -> list[float]:
    header, role = headers(table)[position], roles(table)[position]
    frequencies = np.bincount(column.codes[column.rows], minlength=1)
    amounts = frequencies[: len(column.amounts)]
    sample = [column.texts[row] for row in column.rows[:50]]
    same_role = [at for at, other in enumerate(roles(table)) if other == role]
    return [
        *(column.type == name for name in _TYPES),
        *(role == name for name in ROLES),
        *(header.form == name for name in HEADER_FORMS),
        position == subject(table),
        has_own_noun(table),
        position == same_role[0],
        position == 0,
        distinct_share(column),
        distinct_share(column) == 1,
        len(column.rows) < table.data_row_count,
        min(math.log1p(len(column.rows)), 4.5) / 3,
        len(amounts) > 0 and amounts[-1] == 1,
        len(amounts) > 0 and amounts[0] == 1,
        frequencies.max() > 1 and (frequencies == frequencies.max()).sum() == 1,
        bool((frequencies == 1).any()),
        min(sum(map(len, sample)) / max(1, len(sample)), 60) / 30,
        is_past(table),
        table.data_row_count < 5,
        bool(column.style.unit[0]),
        header.spoken.endswith("ed"),
        len(column.first_rows) == 2,
        *(trait in traits(table)[position] for trait in _TRAITS.split()),
        *(candidates(table)[kind].get(position) == Tier.WRITE for kind in _KINDS),
        *(term(table, position, form) is not None for form in _WORDED),
        *(header.concept.wordings.get("prep", "").split("|")[0] == word for word in _PREPOSITIONS),
        *(trait in traits(table)[position] for trait in _PLAN_TRAITS),
        *(position == at for at in (1, 2, len(table.columns) - 1)),
    ]
