"""Entity accuracy given people's templates, on validation tables: python -m benchmarks.models.filling DATA [--model M]

Freely chosen subjects stay in the template as words, so every slot has one right value. Only sentences with a
trusted weak label count, since the others may state what no programme can.
"""

import argparse
from pathlib import Path
from random import Random

import engine
from engine.search.labelling import BETA
from train.datasets import load
from train.examples.weak_labels import weak_examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logicnlg/ and logic2text/")
    parser.add_argument("--model", default="sortie")
    options = parser.parse_args()

    model = engine.load_model(options.model)
    for name in ("logicnlg", "logic2text"):
        right = slots = scored = sentences = 0
        for entry in load(name, options.data, "validation"):
            table = entry.table()
            sentences += len(entry.sentences)
            for sentence in entry.sentences:
                for example in weak_examples("", table, sentence, name, BETA, Random(0), hide_subjects=False):
                    wanted = engine.fill(table, example.template, example.suites[0])
                    found = engine.describe(table, template=example.template, model=model)[0]
                    pairs = [(a.outcome, b.outcome) for a, b in zip(wanted.slots, found.slots, strict=True)]
                    right += sum(bool(a and b and a.value == b.value) for a, b in pairs)
                    slots, scored = slots + len(pairs), scored + 1
        print(f"{name}: {right} of {slots} entities right ({right / slots:.1%}), in {scored} of {sentences} sentences")


if __name__ == "__main__":
    main()
