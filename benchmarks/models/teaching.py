"""Whether corrections teach the reader: python -m benchmarks.models.teaching [--corrections 100] [--domains 3]

The domains are some of those that the reader's training holds out. The corrections and the first test are in their
wordings, on different tables, with other names and dates. The second test is of all the other held-out domains.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from engine import Description, SortieError, Table
from engine.descriptions.training_data import Example, Snapshot
from engine.models.catalogue import SHIPPED_READER
from engine.models.reader.folder import load_network
from engine.models.reader.reading import TrainedReader
from engine.reader.filling import filled
from engine.reader.points import Guess, Reader, Reading
from engine.reader.scenes.terms import Scene, Vectors
from engine.text.template import Template
from train.loop.team import Team
from train.reader.corrections import is_filled_alike, teach_reader
from train.reader.invented.layouts import lay_out
from train.reader.invented.lessons import invented_lesson
from train.reader.invented.notation import Domain, read_domains
from train.reader.lessons import Lesson, Unteachable
from train.reader.supply import is_held_out

_TESTED = 200


class _Labels(NamedTuple):
    """A reader that knows the answer."""

    lesson: Lesson
    vectors: Vectors
    name: str = "gold"

    def read(self, scene: Scene) -> Reading:
        return Reading([[Guess(point, 1)] for point in sorted(self.lesson.points)], {})


def gold(domains: Sequence[Domain], vectors: Vectors, random: Random) -> Iterator[tuple[Table, Description]]:
    while True:
        layout = lay_out(domain := random.choice(domains), domains, random)
        for line in random.sample(domain.lines, min(12, len(domain.lines))):
            with suppress(Unteachable, SortieError):
                lesson = invented_lesson(line, layout, random, vectors)
                template = Template.parse(lesson.scene.text)
                gaps = {at for at, token in enumerate(lesson.scene.tokens) if token.is_slot}
                if not gaps <= {point.anchor for point in lesson.points}:
                    continue
                found = filled(layout.table, template, _Labels(lesson, vectors))
                is_computed = found.status != "failed" and not any(slot.is_choice for slot in found.slots)
                if is_computed and template.text == lesson.scene.text and not lesson.scene.opening:
                    yield layout.table, found


def accuracy(reader: Reader, cases: Sequence[tuple[Table, Description]]) -> float:
    return sum(is_filled_alike(filled(table, Template(own.template), reader), own) for table, own in cases) / len(cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corrections", type=int, default=100)
    parser.add_argument("--domains", type=int, default=3)
    options = parser.parse_args()
    base = TrainedReader(load_network(SHIPPED_READER)[0], "base")
    unseen = [own for own in read_domains() if own.shape and is_held_out(own.titles[0])]
    own = Random(0).sample(unseen, options.domains)
    taught = list(islice(gold(own, base.vectors, Random(1)), options.corrections))
    tests = {
        "other tables of those domains": list(islice(gold(own, base.vectors, Random(2)), _TESTED)),
        "elsewhere": list(islice(gold([one for one in unseen if one not in own], base.vectors, Random(3)), _TESTED)),
    }
    examples = [Example.gold(table.digest, description) for table, description in taught]
    with TemporaryDirectory() as folder:
        start, snapshot = time.monotonic(), Snapshot({table.digest: table for table, _ in taught}, examples)
        teach_reader(SHIPPED_READER, snapshot, Team("fp32"), Path(folder), lambda *_: None)
        print(f"{len(examples)} corrections took {time.monotonic() - start:.0f} s")
        after = TrainedReader(load_network(Path(folder))[0], "taught")
    for name, cases in tests.items():
        print(f"Templates filled rightly, {name}: {accuracy(base, cases):.1%}, then {accuracy(after, cases):.1%}")


if __name__ == "__main__":
    main()
