"""Whether a high priority goes with a wrong suggestion.

python -m benchmarks.labels.suggestions DATA [--split S] [--tables N]

A suggestion is wrong if it is unsound, or if its slots do not compute what Logic2Text's gold form does.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple

from scipy.stats import mannwhitneyu

from engine import SortieError, Table
from engine.annotating.annotation import LESSONS, Suggestion
from engine.annotating.soundness import review
from engine.annotating.suggestions import suggest_for_sentence
from engine.language.checker import columns_used
from engine.language.logic2text import translate
from engine.language.syntax import Call, Node, is_choice, walk
from train.datasets import Entry, load

# MODE is left out, since it is how a slot says what the gold form says with MOST.
_ARITHMETIC = ("MAX", "MIN", "COUNT", "TOTAL", "AVG", "DIFF", "SUM", "MUL", "DIV")


class Judged(NamedTuple):
    suggestion: Suggestion
    is_sound: bool
    is_wrong: bool


def arithmetic(trees: Iterable[Node]) -> set[str]:
    operators = {node.operator for tree in trees for node in walk(tree) if isinstance(node, Call)}
    return {kind for kind in _ARITHMETIC for operator in operators if kind in operator}


def judge(table: Table, suggestion: Suggestion, gold: Node) -> Judged:
    reviewed = review(table, suggestion.annotation)
    trees = [slot.outcome.tree for slot in reviewed.description.slots if slot.outcome]
    columns = {at for tree in trees if not is_choice(tree) for at in columns_used(tree, table)}
    agrees = arithmetic(trees) == arithmetic([gold]) and columns <= columns_used(gold, table)
    return Judged(suggestion, not reviewed.problems, bool(reviewed.problems) or not agrees)


def judge_all(entries: Iterable[Entry]) -> Iterator[Judged]:
    for entry in entries:
        table = entry.table()
        for sentence, form in zip(entry.sentences, entry.forms, strict=True):
            try:
                gold = translate(form, table)
            except SortieError:
                continue
            yield judge(table, suggest_for_sentence(table, sentence), gold)


def report(name: str, judged: Sequence[Judged]) -> None:
    wrong, right = ([j.suggestion.priority for j in judged if j.is_wrong == which] for which in (True, False))
    area = mannwhitneyu(wrong, right).statistic / len(wrong) / len(right)
    queue = sorted(judged, key=lambda found: -found.suggestion.priority)
    fifths = [queue[len(queue) * at // 5 : len(queue) * (at + 1) // 5] for at in range(5)]
    shares = ", ".join(f"{mean(found.is_wrong for found in fifth):.0%}" for fifth in fifths)
    print(f"{name}: {len(wrong)} of {len(judged)} wrong; area under the ROC curve {area:.2f}; by fifths: {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logic2text/")
    parser.add_argument("--split", choices=("train", "validation"), default="validation")
    parser.add_argument("--tables", type=int, help="only a random sample of this many tables")
    options = parser.parse_args()
    entries = load("logic2text", options.data, options.split)
    judged = list(judge_all(Random(0).sample(entries, options.tables) if options.tables else entries))
    report("All", judged)
    report("Sound ones", [found for found in judged if found.is_sound])
    for lesson in LESSONS:
        if verdicts := [found.is_wrong for found in judged if found.suggestion.lesson == lesson]:
            print(f"  {lesson}: {len(verdicts)}, {mean(verdicts):.0%} wrong")


if __name__ == "__main__":
    main()
