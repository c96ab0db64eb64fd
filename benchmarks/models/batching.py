"""A batched training step against one example at a time: python -m benchmarks.models.batching DATA

The shipped model's network takes weakly labelled LogicNLG sentences, forwards and backwards, on one thread.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import torch

from engine.descriptions.training_data import Snapshot, read_snapshot
from engine.models.backbone import Encoding
from engine.models.catalogue import SHIPPED
from engine.models.folder import load_network
from engine.models.network import SortieNetwork
from train import Recipe
from train.examples.corpus import labelled_corpus
from train.loop.training_set import TrainingSet, mixed_batches
from train.systems.sortie.objective import Lesson, Lessons

HEADS = "scheduler and programmer"


class Clock(defaultdict[str, float]):
    @contextmanager
    def timing(self, part: str) -> Iterator[None]:
        started = time.process_time()
        yield
        self[part] += time.process_time() - started


def passes(network: SortieNetwork, lessons: Sequence[Lesson], clock: Clock) -> None:
    """The graph is cut behind the encoder, so that each part's backward pass is timed with it."""
    scenes, scripts, _ = zip(*lessons, strict=True)
    with clock.timing("encoder"):
        encoded = network.encode(scenes)
    outputs = [encoded.encoding.states, encoded.encoding.slots, encoded.encoding.operands, encoded.pointers]
    states, slots, operands, pointers = cut = [tensor.detach().requires_grad_() for tensor in outputs]
    apart = encoded._replace(encoding=Encoding(states, encoded.encoding.mask, slots, operands), pointers=pointers)
    with clock.timing(HEADS):
        torch.autograd.backward(
            torch.cat(network.log_likelihoods(apart, network.collate_scripts(scenes, scripts))).sum()
        )
    with clock.timing("encoder"):
        torch.autograd.backward(outputs, [tensor.grad for tensor in cut])
    if written := [(scene, style) for scene, _, style in lessons if style]:
        with clock.timing("template writer"):
            torch.autograd.backward(
                network.template_losses(network.backbone.collate_templates(*zip(*written, strict=True))).sum()
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logicnlg/")
    parser.add_argument("--batch-size", type=int, default=48)
    parser.add_argument("--batches", type=int, default=30)
    options = parser.parse_args()

    torch.set_num_threads(1)
    recipe = Recipe(datasets=["logicnlg"], most_tables=700, batch_size=options.batch_size)
    corpus = read_snapshot(labelled_corpus(recipe, options.data, lambda done, total: None))
    training_set, network = TrainingSet(corpus, Snapshot({}, []), Snapshot({}, [])), load_network(SHIPPED)[0].train()
    lessons = Lessons(network, training_set.tables, training_set.examples, recipe.beta)
    optimiser = torch.optim.AdamW(network.parameters(), 0, fused=True)
    together, alone, seen = Clock(float), Clock(float), 0
    for indices in islice(mixed_batches(training_set, recipe, network.backbone), options.batches):
        with together.timing("making examples ready, once in a run"):
            batch = [lesson for index in indices if (lesson := lessons[index])]
        passes(network, batch, Clock(float))  # fills the tables' caches
        passes(network, batch, together)
        for lesson in batch:
            passes(network, [lesson], alone)
        with together.timing("optimiser"):
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
        seen += len(batch)

    total = sum(together.values())
    print(f"{seen:,} examples in batches of {options.batch_size}: {seen / total:.0f} a second in all")
    for part, seconds in together.items():
        against = (
            f", against {seen / alone[part]:,.0f} alone ({alone[part] / seconds:.1f} times)" if part in alone else ""
        )
        print(f"{part}: {seconds / total:.0%} of the time; {seen / seconds:,.0f} examples a second{against}")


if __name__ == "__main__":
    main()
