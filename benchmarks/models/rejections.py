"""Whether rejections carry to unseen tables.

python -m benchmarks.models.rejections [TABLES.zip] [--judged N] [--unseen N]

A script rejects every offered sentence of one kind on some tables, and accepts nothing. The network stays as it is.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

from benchmarks.describing import WANTED, tables_in
from engine import Description, Table, describe
from engine.annotating.annotation import TRIVIAL
from engine.descriptions.training_data import Rejection, Snapshot
from engine.models.catalogue import SHIPPED, SHIPPED_MODEL
from engine.models.describers.sortie import Sortie
from train.examples.invented import invent_table
from train.sortie.rejections import learn_selector

Dislike = Callable[[Description], bool]
Offers = Sequence[Sequence[Description]]

DISLIKES: dict[str, Dislike] = {
    "Averages": lambda found: any("AVG" in programme for programme in found.programmes.values()),
    "About a year or a date": lambda found: bool(re.search(r"(?i)<[^>]*\b(year|date)", str(found.programmes))),
    "One in six, at random": lambda found: Random(found.text).random() < 1 / 6,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="?", help="a zip file of CSV tables. Default: invented ones")
    parser.add_argument("--judged", type=int, default=20, help="tables on which sentences are rejected")
    parser.add_argument("--unseen", type=int, default=40)
    options = parser.parse_args()
    count, random = options.judged + options.unseen, Random(1)
    given = [table for _, table in tables_in(options.tables, count=count)] if options.tables else []
    tables = given or [invent_table(random) for _ in range(count)]
    judged, unseen, model = tables[: options.judged], tables[options.judged :], Sortie.load(SHIPPED, SHIPPED_MODEL)

    def offers(tables: Sequence[Table]) -> Offers:
        return [describe(table, WANTED, model=model) for table in tables]

    shown, before = offers(judged), offers(unseen)
    offered = [(table, found) for table, listed in zip(judged, shown, strict=True) for found in listed]
    print(f"{len(unseen)} unseen tables. Without a selector: {_quality(before)}.")
    for name, dislikes in DISLIKES.items():
        rejections = [Rejection(table.digest, found.text, TRIVIAL) for table, found in offered if dislikes(found)]
        rejected = Snapshot({table.digest: table for table in judged}, [], rejections=rejections).rejected("train")
        # As in a run, which describes a few of the tables that have a rejection.
        seen = [(table, found) for table, found in offered if table.digest in list(rejected.tables)[:8]]
        selector = learn_selector(None, rejected, Snapshot({}, []), seen)
        model.selectors = [selector] if selector else []
        after = offers(unseen)
        old, new = (sum(dislikes(found) for listed in each for found in listed) for each in (before, after))
        stayed = [
            found.text in [later.text for later in now]
            for earlier, now in zip(before, after, strict=True)
            for found in earlier
            if not dislikes(found)
        ]
        print(f"{name}: {len(rejections)} rejected. Offered {old} times, then {new}.", end=" ")
        print(f"{sum(stayed)} of the {len(stayed)} other sentences stay; {_quality(after)}.", flush=True)


def _quality(offers: Offers) -> str:
    sentences = [found for listed in offers for found in listed]
    verified = sum(found.status == "verified" for found in sentences)
    types = sum(len({found.proof.logic for found in listed if found.proof}) for listed in offers) / len(offers)
    own = sum(found.system != "phrasebook" for found in sentences)
    return f"{verified} of {len(sentences)} verified, {own} by the model, {types:.1f} logic types a table"


if __name__ == "__main__":
    main()
