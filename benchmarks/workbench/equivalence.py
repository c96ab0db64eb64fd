"""How often a difference in behaviour is missed: python -m benchmarks.workbench.equivalence TABLE...

The phrasebook describes each table. A mutant has one column, operator, scope or reference changed, and is kept if it
still gives the same values. Where the search finds no difference, tables of random cells are tried, with no aim at all.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from random import Random
from statistics import median

from engine import SortieError, Table, describe, read_table
from engine.annotating.annotation import Annotation
from engine.annotating.equivalence.altering import telling_table
from engine.annotating.equivalence.behaviour import claim_behaviours, contradict, slot_behaviours
from engine.annotating.equivalence.cells import CellEdit, content_at, edited, with_rows, written
from engine.annotating.equivalence.differences import claim_difference, slot_difference
from engine.annotating.soundness import CLAIM, Review, review
from engine.language.parser import parse
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, call, number, walk
from engine.tables.values import Value

_OUTCOMES = ("told apart", "missed", "alike")
_FAMILIES = (
    ("GT", "GEQ", "NEQ"),
    ("LT", "LEQ", "NEQ"),
    ("EQ", "GEQ", "LEQ", "CONTAINS"),
    ("MAX", "MIN", "TOTAL", "AVG", "MODE"),
    ("ARGMAX", "ARGMIN"),
    ("NTH_MAX", "NTH_MIN"),
    ("NTH_ARGMAX", "NTH_ARGMIN"),
    ("TOTAL_BY", "AVG_BY"),
    ("ALL", "MOST"),
    ("AND", "OR"),
)


def _mutations(node: Node, real: Review) -> Iterator[Node]:
    if isinstance(node, ColumnRef):
        yield from (ColumnRef(column.name) for column in real.table.columns)
        yield call("UNIQUE", node)
    elif isinstance(node, SlotRef) and isinstance(value := real.results[node.name], Value):
        yield Constant(value.key if value.type == "number" else value.text)
    elif isinstance(node, Constant) and isinstance(node.value, Decimal):
        yield from (number(node.value + step) for step in (1, -1))
    elif isinstance(node, Call):
        yield node.arguments[0]
        yield from (Call(other, node.arguments) for family in _FAMILIES if node.operator in family for other in family)
        for at, argument in enumerate(node.arguments):
            for changed in _mutations(argument, real):
                yield Call(node.operator, (*node.arguments[:at], changed, *node.arguments[at + 1 :]))


def mutants(real: Review) -> Iterator[tuple[str, Review]]:
    """Each is as sound as the real one, and has the same values."""
    annotation = real.finished
    for place, programme in {**annotation.programmes, CLAIM: annotation.claim}.items():
        for text in sorted(
            {str(tree) for tree in _mutations(parse(programme), real)} - {programme} if programme else ()
        ):
            mutant = replace(annotation, claim=text) if place == CLAIM else annotation.with_programme(place, text)
            if not (found := review(real.table, mutant)).faults:
                yield place, found


def _random_table(table: Table, figures: list[Decimal], random: Random) -> Table:
    rows = [row for row in range(table.row_count) if row not in table.summary_rows]
    small = with_rows(table, sorted(random.sample(rows, random.randint(1, min(len(rows), 12)))))
    share, edits = random.random(), []
    for position, column in enumerate(table.columns):
        contents = [content_at(column, row) for row in random.choices(rows, k=4)]
        if column.amounts and figures:
            contents += filter(None, [written(column, random.choice(figures) + random.randint(-1, 1))])
        edits += [
            CellEdit(row, position, random.choice(contents))
            for row in range(small.row_count)
            if random.random() < share
        ]
    return edited(small, edits)


def differs_somewhere(place: str, real: Review, mutant: Review, tries: int) -> bool:
    """Whether they give different values on some random table."""
    sides = (claim_behaviours if place == CLAIM else slot_behaviours)(real, mutant)
    nodes = [node for side in sides for outcome in side.outcomes for node in walk(outcome.tree)]
    figures = [node.value for node in nodes if isinstance(node, Constant) and isinstance(node.value, Decimal)]
    random = Random(1)
    for _ in range(tries):
        table = _random_table(real.table, figures, random)
        ours, theirs = (side.on(table) for side in sides)
        if contradict(ours, theirs):
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--sentences", type=int, default=8, help="for each table")
    parser.add_argument("--tries", type=int, default=1000, help="random tables for each mutant that seems alike")
    parser.add_argument("--verbose", action="store_true", help="list the mutants that were missed")
    arguments = parser.parse_args()
    counts: dict[str, Counter[str]] = {"slots": Counter(), "claims": Counter()}
    cells: Counter[int] = Counter()
    seconds = []
    for path in arguments.tables:
        try:
            table = read_table(path)
            descriptions = describe(table, n=arguments.sentences, model="phrasebook")
        except SortieError:
            continue
        for description in descriptions:
            claim = description.proof.claim if description.proof else None
            real = review(table, replace(Annotation.of(description), claim=claim or ""))
            for place, mutant in mutants(real):
                compare = claim_difference if place == CLAIM else slot_difference
                outcome = "told apart" if compare(table, real.finished, mutant.finished) else "alike"
                if outcome == "alike" and differs_somewhere(place, real, mutant, arguments.tries):
                    outcome = "missed"
                counts["claims" if place == CLAIM else "slots"][outcome] += 1
                texts = [{**one.finished.programmes, CLAIM: one.finished.claim}[place] for one in (real, mutant)]
                if arguments.verbose and outcome == "missed":
                    print(outcome, path.name, *texts, sep="\n    ")
                if place != CLAIM and outcome == "told apart":
                    start = time.process_time()
                    telling = telling_table(real, place, texts)
                    seconds.append(time.process_time() - start)
                    cells[len(telling.changes) if telling else 0] += 1
    for kind, count in counts.items():
        print(f"{kind}: {count.total()} mutants,", ", ".join(f"{count[name]} {name}" for name in _OUTCOMES))
    print(f"Cells changed to show a slot's difference (0: no table found): {dict(sorted(cells.items()))}")
    if seconds:
        print(f"Processor time for that: median {median(seconds) * 1000:.0f} ms, most {max(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
