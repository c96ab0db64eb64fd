"""Sentences as a generator takes them, and the losses on them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from engine.descriptions.description import fill
from engine.descriptions.training_data import Example
from engine.models.common.tensors import moved
from engine.models.generators.base import Base
from engine.models.generators.network import GeneratorNetwork, Pair, PairBatch
from engine.models.generators.words import SLOT_MARK, without_full_stop
from engine.tables.table import Table
from train.examples.pairing import view_of
from train.loop.training_set import batches
from train.recipes import Recipe

# A confounder is in at least so many training tables (4.2).
_FREQUENT = 5
_MOST_ENTITIES, _MOST_ROWS = 6, 64
_MOST_KEPT = 100_000

# Brings a sentence's loss near to that of one token, for which clipping is set.
_SCALE = 1 / 16


class Sentences:
    """Lesson 2n is example n with its columns, and lesson 2n + 1 the same with its whole table."""

    def __init__(self, tables: Mapping[str, Table], examples: Sequence[Example]) -> None:
        self.tables, self.examples = tables, examples
        self.texts = [without_full_stop(self._text(example)) for example in examples]
        self.by_table: dict[str, list[str]] = defaultdict(list)
        for example, text in zip(examples, self.texts, strict=True):
            self.by_table[example.table_id].append(text)

    def _text(self, example: Example) -> str:
        return example.text or fill(self.tables[example.table_id], example.template, example.suites[0]).text

    def view(self, lesson: int) -> Table:
        example = self.examples[lesson // 2]
        return self.tables[example.table_id] if lesson % 2 else view_of(self.tables, example)

    def pool(self, whole_fifths: int) -> list[int]:
        turns = range(5 if whole_fifths % 5 else 1)
        return [2 * at + (turn < whole_fifths) for at in range(len(self.examples)) for turn in turns]

    def batches(self, recipe: Recipe, base: Base) -> Iterator[list[int]]:
        lengths = [base.length_of(self.view(at), self.texts[at // 2]) for at in range(2 * len(self.examples))]
        return batches(self.pool(recipe.whole_table_fifths), lengths, recipe.batch_size, f"pairs {recipe.seed}")


def frequent_entities(tables: Iterable[Table]) -> frozenset[str]:
    counts = Counter(cell for table in tables for cell in _cells(table))
    return frozenset(cell for cell, count in counts.items() if count >= _FREQUENT and any(map(str.isalnum, cell)))


def _cells(table: Table) -> set[str]:
    return {text.lower() for column in table.columns for text in column.texts[:_MOST_ROWS]}


class Pairs:
    def __init__(self, network: GeneratorNetwork, sentences: Sentences, frequent: frozenset[str]) -> None:
        self.network, self.sentences, self.frequent = network, sentences, frequent
        self._kept: dict[int, Pair] = {}

    def __call__(self, lesson: int) -> Pair:
        if lesson in self._kept:
            return self._kept[lesson]
        example, text = self.sentences.examples[lesson // 2], self.sentences.texts[lesson // 2]
        table, mentioned = self.sentences.view(lesson), list(example.entities.values())
        template = re.sub(r"\[ENT\d+\]", SLOT_MARK, without_full_stop(example.template))
        others = confounders(table, text, self.frequent)
        drawn = Random(lesson).sample(others, min(len(others), _MOST_ENTITIES))
        pair = self.network.pair(table, text, template, mentioned[:_MOST_ENTITIES], drawn)
        if len(self._kept) < _MOST_KEPT:
            self._kept[lesson] = pair
        return pair


def confounders(table: Table, sentence: str, frequent: frozenset[str]) -> list[str]:
    """The table's frequent entities that the sentence does not mention, even as a lemma."""
    if not frequent:
        return []
    said = f" {_plain(sentence)} "
    return sorted(cell for cell in _cells(table) & frequent if f" {_plain(cell)} " not in said)


def _plain(text: str) -> str:
    return " ".join(word.removesuffix("s") for word in re.findall(r"\w+", text.lower()))


class Elbo(nn.Module):
    def __init__(self, network: GeneratorNetwork, recipe: Recipe) -> None:
        super().__init__()
        self.network, self.recipe, design = network, recipe, network.design
        self.has = (True, design.has_latent, design.has_mediator, design.predicts_confounders)
        self.loss_names = tuple(compress(("sentence", "KL", "mediators", "confounders"), self.has))

    def collate(self, pairs: Sequence[Pair]) -> PairBatch:
        return self.network.collate(pairs)

    def forward(self, pairs: PairBatch, done: float) -> tuple[Tensor, Tensor]:
        terms = self.network.terms(pairs)
        divergence = kl_weight(done, self.recipe) * terms.divergence.clamp(min=self.recipe.free_nats)
        loss = (terms.sentence + divergence + terms.mediators + terms.confounders).sum()
        return loss * _SCALE, torch.stack(list(compress(terms, self.has))).sum(1)


def kl_weight(done: float, recipe: Recipe) -> float:
    return min(1.0, max(0.0, done - recipe.kl_hold) / max(recipe.kl_ramp, 1e-9))


@torch.no_grad()
def check(network: GeneratorNetwork, pairs: Sequence[Pair], at_once: int, step: int) -> dict[str, Any]:
    """`loss` is the ELBO for a token, and so can be compared between systems with one vocabulary."""
    network.eval()
    torch.manual_seed(step)
    batches = (network.collate(pairs[at : at + at_once]) for at in range(0, len(pairs), at_once))
    parts = [torch.stack(network.terms(moved(batch, network.device))).sum(1) for batch in batches]
    sentence, divergence, _, _, right = torch.stack(parts).sum(0).tolist()
    tokens = sum(len(pair.target) for pair in pairs)
    found = {"step": step, "loss": (sentence + divergence) / tokens, "right": round(right), "slots": tokens}
    return {**found, "kl": divergence / len(pairs)} if network.design.has_latent else found
