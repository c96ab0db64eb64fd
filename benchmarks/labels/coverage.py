"""How many of a data set's validation sentences get labels: python -m benchmarks.labels.coverage scigen DATA"""

import argparse
from collections import Counter
from pathlib import Path
from random import Random

from engine import label
from engine.search.labelling import BETA
from engine.text.template import MAX_CHARACTERS
from train.datasets import load
from train.examples.weak_labels import weak_examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("data", type=Path, help="a folder with a folder for each data set")
    parser.add_argument("--tables", type=int, help="only the first so many")
    parser.add_argument("--spacy", help="a trained pipeline")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for entry in load(options.name, options.data, "validation")[: options.tables]:
        table = entry.table()
        counts["tables"] += 1
        for sentence in entry.sentences:
            labels = label(table, sentence[:MAX_CHARACTERS], pipeline=options.spacy)
            entities = len(labels.entities) + len(labels.unexplained)
            examples = list(weak_examples("", table, sentence, "plain", BETA, Random(0), pipeline=options.spacy))
            counts["sentences"] += 1
            counts["sentences with an entity"] += entities > 0
            counts["sentences whose entities all have a programme"] += entities > 0 and not labels.unexplained
            counts["sentences trusted for training"] += bool(examples)
            counts["sentences that the writer learns"] += any(example.style for example in examples)
            counts["entities"] += entities
            counts["entities with a programme"] += len(labels.entities)
    for name, count in counts.items():
        print(f"{count:6,} {name}")


if __name__ == "__main__":
    main()
