"""The reader's network. Words and terms attend to each other, and then each anchor points at the terms of its point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.models.reader.compact import CompactEncoder
from engine.models.reader.encoder import Encoder
from engine.reader.points import CHOICES, COMPARED, FILTERS, OPERATIONS, POINTERS, SIDES, TESTS
from engine.reader.scenes.evidence import PAIR_FEATURES, RELATIONS, TERM_FEATURES, WORD_FEATURES, evidence_of, sort_of
from engine.reader.scenes.terms import FIXED, Scene

# The parts of a point that are one term each, and then the column that a literal is compared with.
POINTED = (*POINTERS, "column")
_ALLOWED = (*POINTERS.values(), COMPARED, FILTERS)
_HEADS = 6
_REACH = 24
_NEVER = -1e4


class Inputs(NamedTuple):
    """Of one scene, or padded for several."""

    pieces: Tensor
    firsts: Tensor
    words: Tensor
    terms: Tensor
    meanings: Tensor
    pairs: Tensor
    relations: Tensor
    # By term, the fixed ones too: whether it may be each of POINTED, and a filter.
    allowed: Tensor


class States(NamedTuple):
    words: Tensor
    terms: Tensor
    # Where in the sentence each term is spoken of.
    places: Tensor
    pairs: Tensor
    allowed: Tensor


class Answers(NamedTuple):
    """Scores, for each of some anchors."""

    choices: dict[str, Tensor]
    pointers: dict[str, Tensor]
    sides: Tensor
    tests: Tensor


def padded(rows: Sequence[Tensor]) -> Tensor:
    found = rows[0].new_zeros(len(rows), *np.max([row.shape for row in rows], 0).tolist())
    for at, row in enumerate(rows):
        found[at][tuple(slice(size) for size in row.shape)] = row
    return found


def batched(inputs: Sequence[Inputs]) -> Inputs:
    return Inputs(*map(padded, zip(*inputs, strict=True)))


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.mix, self.out = nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.mix(self.norm(states)).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = (query @ key.mT * query.shape[-1] ** -0.5 + bias).softmax(-1)
        states = states + self.out((weights @ value).transpose(1, 2).flatten(2))
        found: Tensor = states + self.feed(states)
        return found


class ReaderNetwork(nn.Module):
    def __init__(self, backbone: Encoder | CompactEncoder, width: int, depth: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.word = nn.Linear(backbone.width, width)
        self.word_features = nn.Linear(WORD_FEATURES, width)
        self.term_features = nn.Sequential(nn.Linear(TERM_FEATURES, width), nn.GELU(), nn.Linear(width, width))
        self.meaning = nn.Sequential(nn.Dropout(0.2), nn.Linear(backbone.width, width))
        self.context = nn.Linear(width, width)
        self.fixed = nn.Parameter(torch.randn(len(FIXED), width))
        # These start where a term attends to the words that match it, and a word to its neighbours.
        self.placing = nn.Parameter(torch.tensor([8.0, 3, 3, 10, 3, 0, 0, 0]))
        self.pair_bias = nn.Parameter(torch.rand(PAIR_FEATURES, 2 * _HEADS) * 2)
        self.relation_bias = nn.Parameter(torch.rand(RELATIONS, _HEADS) * 3 * (torch.arange(RELATIONS) > 0)[:, None])
        distances = torch.arange(-_REACH, _REACH + 1.0)[:, None]
        self.distance_bias = nn.Parameter(1 - distances.abs() * torch.linspace(0, 0.5, _HEADS))
        angles = distances * torch.logspace(-1.5, 0, width // 2)
        self.distance = nn.Parameter(torch.cat([angles.sin(), angles.cos()], 1) / 2)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.tags = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, len(OPERATIONS) + 1))
        sizes = sum(map(len, CHOICES.values()))
        self.choices = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, sizes))
        self.anchor, self.term = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width)
        self.pair = nn.Sequential(
            nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, len(POINTED) + len(SIDES) + len(TESTS))
        )
        self.early_word = nn.Linear(2 * backbone.width, width, bias=False)
        self.bearing = nn.Linear(PAIR_FEATURES, width, bias=False)
        self.dropout = nn.Dropout(0.1)

    def inputs(self, scene: Scene) -> Inputs:
        pieces, firsts = self.backbone.pieces(scene.tokens)
        allowed = [[sort in sorts for sorts in _ALLOWED] for sort in map(sort_of, scene.terms)]
        arrays = map(torch.from_numpy, evidence_of(scene))
        return Inputs(torch.tensor(pieces), torch.tensor(firsts), *arrays, torch.tensor(allowed))  # type: ignore[call-arg]

    def forward(self, inputs: Inputs) -> States:
        is_word, is_term = inputs.firsts > 0, inputs.terms.any(-1)
        count = is_word.shape[1]
        last, early = (own.take_along_dim(inputs.firsts[..., None], 1) for own in self.backbone(inputs.pieces))
        words = self.dropout(self.word(last) + self.early_word(early)) + self.word_features(inputs.words)
        # The last place is nowhere, for a term that no word matches.
        scores = (inputs.pairs @ self.placing).masked_fill(~is_word[:, None], _NEVER)
        places = nn.functional.pad(scores, (0, 1), value=4).softmax(-1)[..., :-1]
        terms = self.term_features(inputs.terms) + self.meaning(inputs.meanings) + self.context(places @ words)
        order = torch.arange(count, device=words.device)
        among_words = self.distance_bias[_distances(order, order)].expand(len(words), -1, -1, -1)
        from_terms, to_terms = (inputs.pairs @ self.pair_bias).chunk(2, -1)
        bias = torch.cat(
            [
                torch.cat([among_words, to_terms.transpose(1, 2)], 2),
                torch.cat([from_terms, nn.functional.embedding(inputs.relations, self.relation_bias)], 2),
            ],
            1,
        ).permute(0, 3, 1, 2)
        bias = bias.masked_fill(~torch.cat([is_word, is_term], 1)[:, None, None], _NEVER).contiguous()
        states = torch.cat([words, terms], 1)
        for layer in self.layers:
            states = layer(states, bias)
        states = self.norm(states)
        terms = torch.cat([self.fixed.expand(len(words), -1, -1), states[:, count:]], 1)
        places, pairs = (
            nn.functional.pad(own, (*[0] * (2 * own.dim() - 4), len(FIXED), 0)) for own in (places, inputs.pairs)
        )
        return States(self.dropout(states[:, :count]), terms, places, pairs, inputs.allowed)

    def tagged(self, states: States) -> tuple[Tensor, Tensor]:
        """For each word, the operation that it anchors, and whether it is for something that the table lacks."""
        scores = self.tags(states.words)
        return scores[..., :-1], scores[..., -1]

    def answers(self, states: States, scenes: Tensor, anchors: Tensor) -> Answers:
        own = states.words[scenes, anchors]
        order = torch.arange(states.words.shape[1], device=own.device)
        distance = states.places[scenes] @ nn.functional.embedding(_distances(anchors, order), self.distance)
        (first, second), (third, fourth) = (
            self.anchor(own)[:, None].chunk(2, -1),
            self.term(states.terms)[scenes].chunk(2, -1),
        )
        bearing = self.bearing(states.pairs[scenes, :, anchors])
        pointers, sides, tests = self.pair(first + third + bearing + distance + second * (fourth + distance)).split(
            [len(POINTED), len(SIDES), len(TESTS)], -1
        )
        allowed = states.allowed[scenes]
        pointers = pointers.masked_fill(~allowed[..., :-1], _NEVER)
        sides = torch.cat([sides[..., :1], sides[..., 1:].masked_fill(~allowed[..., -1:], _NEVER)], -1)
        choices = self.choices(own).split(list(map(len, CHOICES.values())), -1)
        return Answers(
            dict(zip(CHOICES, choices, strict=True)), dict(zip(POINTED, pointers.unbind(-1), strict=True)), sides, tests
        )


def _distances(anchors: Tensor, words: Tensor) -> Tensor:
    return (words - anchors[:, None]).clamp(-_REACH, _REACH) + _REACH
