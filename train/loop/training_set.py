"""The examples that a run learns from and is checked on, and which of them each step sees.

That depends on the seed and the step alone, so a resumed run sees the same.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from random import Random

from engine.descriptions.training_data import Example, Snapshot, read_snapshot
from engine.display import counted
from engine.errors import SortieError
from engine.models.common.backbone import Backbone
from engine.models.common.scene import Scene
from engine.tables.table import Table
from train.examples.corpus import GENERATED, source_of
from train.examples.pairing import view_of
from train.recipes import Recipe
from train.runs.labels import keep_labels, read_gold
from train.runs.run import Run

_BATCHES_SORTED_TOGETHER = 40


@dataclass
class TrainingSet:
    corpus: Snapshot
    corrections: Snapshot
    # Never trained on.
    validation: Snapshot
    # How many of the snapshot's examples are on the test tables of the run's data sets.
    dropped: int = 0
    # The rejected sentences of the training split, with their tables.
    rejections: Snapshot = Snapshot({}, [])

    def __post_init__(self) -> None:
        self.tables: dict[str, Table] = {**self.corpus.tables, **self.corrections.tables}
        self.weak = [example for example in self.corpus.examples if example.split == "train"]
        self.examples: list[Example] = [*self.weak, *self.corrections.examples]

    def scene(self, example: Example) -> Scene:
        return Scene.of(view_of(self.tables, example), example.template)

    def counts(self) -> dict[str, int]:
        return {**Counter(map(source_of, self.weak)), "corrections": len(self.corrections.examples)}

    def in_words(self) -> str:
        return ", ".join(
            counted(count, "correction") if source == "corrections" else f"{count:,} {source}"
            for source, count in self.counts().items()
            if count
        )


def load_training_set(run: Run, report: Callable[[int, int], None]) -> TrainingSet:
    corpus = read_snapshot(keep_labels(run, report))
    if run.recipe.only_writer:
        corpus = corpus._replace(examples=[replace(own, suites=()) for own in corpus.examples if own.style])
    gold, dropped = read_gold(run)
    training_set = TrainingSet(
        corpus, gold.to_fill("train"), gold.to_fill("validation"), dropped, gold.rejected("train")
    )
    if not training_set.examples:
        raise SortieError("data", "There is nothing to train on: the recipe has no data, and there are no corrections.")
    return training_set


def mixed_batches(training_set: TrainingSet, recipe: Recipe, backbone: Backbone) -> Iterator[list[int]]:
    """Places among `training_set.examples`. Corrections take a fixed share of every batch, however few they are."""
    lengths = [backbone.length_of(view_of(training_set.tables, own), own.template) for own in training_set.examples]
    is_generated = [source_of(example) == GENERATED for example in training_set.weak]
    generated = [index for index, flag in enumerate(is_generated) if flag]
    weak = [index for index, flag in enumerate(is_generated) for _ in range(1 if flag else recipe.real_repeats)]
    gold = range(len(training_set.weak), len(training_set.examples))
    gold_size = 0 if not gold else math.ceil(recipe.batch_size * recipe.correction_share) if weak else recipe.batch_size
    weak_size = recipe.batch_size - gold_size
    pretraining = batches(generated or weak, lengths, weak_size, f"phrasebook {recipe.seed}")
    streams = (
        chain(islice(pretraining, recipe.pretraining_steps), batches(weak, lengths, weak_size, f"weak {recipe.seed}")),
        batches(gold, lengths, gold_size, f"gold {recipe.seed}"),
    )
    return (sorted(a + b, key=lengths.__getitem__) for a, b in zip(*streams, strict=True))


def batches(pool: Sequence[int], lengths: Sequence[int], size: int, seed: str) -> Iterator[list[int]]:
    """Endless passes over `pool`, with examples of like length together, which saves padding."""
    if not pool or not size:
        while True:
            yield []
    for epoch in count():
        random = Random(f"{seed} {epoch}")
        order = list(pool) * -(-size // len(pool))
        random.shuffle(order)
        order = order[: len(order) - len(order) % size]
        found = []
        for start in range(0, len(order), size * _BATCHES_SORTED_TOGETHER):
            group = sorted(order[start : start + size * _BATCHES_SORTED_TOGETHER], key=lengths.__getitem__)
            found += [group[at : at + size] for at in range(0, len(group), size)]
        random.shuffle(found)
        yield from found
