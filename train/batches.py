"""Which examples each step sees. It depends on the seed and the step alone, so a resumed run sees the same."""

from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

_BATCHES_SORTED_TOGETHER = 40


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
