"""How often a weak label is the gold programme, and what labelling costs.

python -m benchmarks.labels.weak_labels DATA
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.labels.options import Case, behaviour, shuffled_copies, valued_cases
from engine import label
from engine.descriptions.description import fill
from engine.language.syntax import Constant, Node, SlotRef, rewrite
from engine.search.labelling import BETA, Labels
from engine.search.suites import Suite
from engine.tables.values import Value
from train.datasets import Entry, load
from train.examples.weak_labels import weak_examples


def written_out(labels: Labels, suite: Suite, slot: str) -> Node:
    """The slot's programme with the other slots' values in their places, as gold forms have them."""
    filled = fill(labels.table, labels.template, suite.programmes, suite.order)
    values = {each.name: each.outcome.result for each in filled.slots if each.outcome}

    def literal(node: Node) -> Node:
        value = values.get(node.name) if isinstance(node, SlotRef) else None
        if not isinstance(value, Value):
            return node
        return Constant(value.amount if value.type == "number" else value.text)

    return rewrite(suite.programmes[slot], literal)


def outcomes_of(case: Case, show_misses: bool) -> list[str]:
    words, start = case.annotation.stated["ENT1"], case.annotation.template.index("[ENT1]")
    sentence = case.annotation.template.replace("[ENT1]", words)
    labels = label(case.table, sentence)
    tokens, tables = labels.links.tokens, shuffled_copies(case.table)
    slots = [
        f"ENT{n}"
        for n, entity in enumerate(labels.entities, 1)
        if tokens[entity.start].start < start + len(words) and start < tokens[entity.end - 1].end
    ]
    trees = [written_out(labels, suite, slots[0]) for suite in labels.suites] if slots else []
    right = [behaviour(tree, tables, case) == behaviour(case.right, tables, case) for tree in trees]
    examples = weak_examples("", case.table, sentence, "plain", BETA, Random(0))
    is_trusted = bool(slots) and any(example.template == labels.template for example in examples)
    if show_misses and not any(right[:1]):
        print(f"{'trusted' if is_trusted else '-'} {labels.template} [{words}]\n   right {case.right}")
        print("".join(f"   {name} {tree}\n" for s in labels.suites[:1] for name, tree in s.programmes.items()), end="")
    found = {
        "slots": True,
        "right in the best suite": any(right[:1]),
        "right in any suite": any(right),
        "trusted for training": is_trusted,
        "trusted, and right in the best suite": is_trusted and right[0],
    }
    return [name for name, holds in found.items() if holds]


def report_cost(entries: Sequence[Entry]) -> None:
    """As a run does it: reading the table, and labelling each sentence with and without its chosen subjects."""
    label(entries[0].table(), entries[0].sentences[0])  # loads spaCy
    start, trusted = time.process_time(), 0
    for entry in entries:
        table = entry.table()
        trusted += sum(bool(list(weak_examples("", table, s, "plain", BETA, Random(0)))) for s in entry.sentences)
    sentences = sum(len(entry.sentences) for entry in entries)
    spent = 1000 * (time.process_time() - start) / sentences
    print(f"LogicNLG: {sentences:,} sentences, {trusted / sentences:.1%} trusted, {spent:.1f} ms of CPU each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logicnlg/ and logic2text/")
    parser.add_argument("--split", choices=["train", "validation"], default="validation")
    parser.add_argument("--tables", type=int, help="use only this many of each data set")
    parser.add_argument("--misses", action="store_true", help="print each slot whose best suite is wrong")
    arguments = parser.parse_args()
    entries = load("logic2text", arguments.data, arguments.split)[: arguments.tables]
    cases = [case for entry in entries for case in valued_cases(entry)]
    counts = Counter(name for case in cases for name in outcomes_of(case, arguments.misses))
    for name, count in counts.items():
        print(f"{count:6,} {count / len(cases):6.1%} {name}")
    report_cost(load("logicnlg", arguments.data, arguments.split)[: arguments.tables])


if __name__ == "__main__":
    main()
