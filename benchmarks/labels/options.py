"""How often a slot's right programme is among its options: python -m benchmarks.labels.options DATA"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median, quantiles
from typing import NamedTuple

from benchmarks.labels.stated_values import places, subjects, unrounded
from engine.annotating.annotation import Annotation
from engine.annotating.candidates import sentence_for, slot_options
from engine.annotating.soundness import review
from engine.errors import SortieError
from engine.factcheck.proof import prove
from engine.language.execution.executor import execute
from engine.language.logic2text import translate
from engine.language.syntax import Call, Node
from engine.tables.table import Table
from engine.tables.values import Value
from train.datasets import Entry, load

ALTERED_TABLES = 12


class Case(NamedTuple):
    table: Table
    annotation: Annotation
    slot: str
    right: Node


def valued_cases(entry: Entry) -> Iterator[Case]:
    """A case for each programme of a gold form whose value stands in the sentence. It is the only slot."""
    table = entry.table()
    for sentence, form in zip(entry.sentences, entry.forms, strict=True):
        try:
            claim = translate(form, table)
            stated = dict.fromkeys(subjects(claim)) if execute(claim, table).result is True else {}
        except SortieError:
            continue
        for subject in stated:
            for start, end, _ in places(sentence, subject, table)[:1]:
                template = f"{sentence[:start]}[ENT1]{sentence[end:]}"
                yield Case(
                    table, Annotation(template, {"ENT1": ""}, ("ENT1",), {"ENT1": sentence[start:end]}), "ENT1", subject
                )


def altered(table: Table, random: Random) -> Table:
    """Each column shuffled by itself, and sometimes with one cell copied over another, so that counts move too."""
    columns = []
    rows = [row for row in range(table.row_count) if row not in table.summary_rows]
    for column in table.columns:
        drawn = random.sample(rows, len(rows))
        if random.random() < 0.5:
            drawn[0] = drawn[-1]
        source = [dict(zip(rows, drawn, strict=True)).get(row, row) for row in range(table.row_count)]
        columns.append(replace(column, texts=[column.texts[row] for row in source], codes=column.codes[source]))
    return Table(table.title, columns, table.summary_rows)


def shuffled_copies(table: Table) -> list[Table]:
    random = Random(0)
    return [table, *(altered(table, random) for _ in range(ALTERED_TABLES))]


def behaviour(tree: Node, tables: Sequence[Table], case: Case) -> list[object]:
    """Its value on each table, before any rounding."""
    results, found = sentence_for(review(case.table, case.annotation), case.slot).results, list[object]()
    for table in tables:
        try:
            outcome = execute(unrounded(tree), table, results)
            found.append(outcome.result.key if isinstance(outcome.result, Value) else outcome.text)
        except SortieError:
            found.append(None)
    return found


def report(name: str, cases: Sequence[Case], show_misses: bool) -> None:
    ranks, times, proofs = defaultdict(list), [], []
    for case in cases:
        reviewed = review(case.table, case.annotation)
        start = time.process_time()
        options = slot_options(reviewed, case.slot)
        times.append(1000 * (time.process_time() - start))
        start = time.process_time()
        prove(case.table, reviewed.text.replace("[ENT", "("))
        proofs.append(1000 * (time.process_time() - start))
        tables = shuffled_copies(case.table)
        right = behaviour(case.right, tables, case)
        place = next((n for n, o in enumerate(options, 1) if behaviour(o.outcome.tree, tables, case) == right), 0)
        for kind in ("all", _kind(case.right)):
            ranks[kind].append(place)
        if show_misses and place != 1:
            print(f"{place} {case.annotation.template} {dict(case.annotation.stated)}\n   right {case.right}")
            print("".join(f"   {option.programme}\n" for option in options[:2]), end="")
    print(f"\n{name}\n{'':22}{'slots':>6}{'first':>8}{'in 3':>8}{'in 8':>8}")
    for kind, found in sorted(ranks.items(), key=lambda pair: -len(pair[1])):
        shares = (sum(0 < place <= most for place in found) / len(found) for most in (1, 3, 8))
        print(f"{kind:22}{len(found):6}" + "".join(f"{share:8.1%}" for share in shares))
    typical, slow = median(times), quantiles(times, n=20)[-1]
    print(f"CPU for a slot: median {typical:.0f} ms, 95th percentile {slow:.0f} ms.", end=" ")
    print(f"The median is {typical / median(proofs):.1f} times that of reading the sentence back.")


def _kind(tree: Node) -> str:
    while isinstance(tree, Call) and tree.operator in ("NUMBERS", "DATES"):
        tree = tree.arguments[0]
    if not isinstance(tree, Call):
        return "look-up"
    if tree.operator == "SELECT" and isinstance(rows := tree.arguments[1], Call):
        return "look-up" if rows.operator == "ARGWHERE" else "owner of an extreme"
    return "extreme" if tree.operator.endswith(("MAX", "MIN")) else tree.operator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logic2text/")
    parser.add_argument("--split", choices=["train", "validation"], default="validation")
    parser.add_argument("--tables", type=int, help="use only this many")
    parser.add_argument("--misses", action="store_true", help="print each slot whose right programme is not first")
    arguments = parser.parse_args()
    entries = load("logic2text", arguments.data, arguments.split)[: arguments.tables]
    valued = [case for entry in entries for case in valued_cases(entry)]
    print(f"{len(valued):,} slots in {sum(len(entry.sentences) for entry in entries):,} sentences")
    report("People's sentences, given the value", valued, arguments.misses)
    unvalued = [case._replace(annotation=replace(case.annotation, stated={})) for case in valued]
    report("People's sentences with no value, no programme and no rivals", unvalued, arguments.misses)


if __name__ == "__main__":
    main()
