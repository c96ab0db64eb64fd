"""Search by index against enumeration, and label coverage: python -m benchmarks.labels.search DATA [--tables N]"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import engine
from engine.language.syntax import is_choice
from engine.search import printed
from engine.search.labelling import Heuristics
from engine.text.entities import recognise
from train.datasets import Entry, load


def compare_searches(entries: Sequence[Entry]) -> None:
    """Both sides start from a fresh table, and both share their work among its sentences."""
    seconds = {"index": 0.0, "enumeration": 0.0}
    candidates = 0
    for entry in entries:
        table = entry.table()
        entities = [entity for sentence in entry.sentences for entity in recognise(sentence, table)[1]]
        wanted = [target for entity in entities for target in printed.targets(entity, table)]
        fresh = entry.table()
        start = time.perf_counter()
        indexed = [printed.find_candidates(fresh, target) for target in wanted]
        middle = time.perf_counter()
        by_result = printed.enumerate_candidates(table)
        seconds["enumeration"] += time.perf_counter() - middle
        seconds["index"] += middle - start
        for target, found in zip(wanted, indexed, strict=True):
            if set(found) != set(by_result[target]):
                raise SystemExit(f"The searches differ on {entry.table_id} for {target}.")
            candidates += len(found)
    sentences = sum(len(entry.sentences) for entry in entries)
    print(f"{len(entries)} tables, {sentences} sentences: the same {candidates:,} candidates from both searches")
    for name, spent in seconds.items():
        print(f"  {name}: {sentences / spent:,.1f} sentences a second")
    print(f"  the index is {seconds['enumeration'] / seconds['index']:.0f} times as fast")


def report_coverage(name: str, entries: Sequence[Entry], heuristics: Heuristics) -> None:
    """Each entity is counted by its programme in the best suite."""
    counts: Counter[str] = Counter()
    start = time.perf_counter()
    for entry in entries:
        table = entry.table()
        for sentence in entry.sentences:
            labels = engine.label(table, sentence, heuristics=heuristics)
            counts["no programme"] += len(labels.unexplained)
            for programme in labels.suites[0].programmes.values() if labels.suites else ():
                counts["free choice" if is_choice(programme) else "computed"] += 1
    rate = sum(len(entry.sentences) for entry in entries) / (time.perf_counter() - start)
    shares = ", ".join(
        f"{kind} {counts[kind] / counts.total():.1%}" for kind in ("computed", "free choice", "no programme")
    )
    print(f"{name}, {heuristics} set: {counts.total():,} entities; {shares}; {rate:.0f} sentences a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logicnlg/ and logic2text/")
    parser.add_argument("--tables", type=int, help="enumerate only a random sample of this many tables")
    options = parser.parse_args()

    validation = {name: load(name, options.data, "validation") for name in ("logicnlg", "logic2text")}
    tables = validation["logicnlg"]
    compare_searches(Random(0).sample(tables, options.tables) if options.tables else tables)
    for name, entries in validation.items():
        report_coverage(name, entries, "extended")
        report_coverage(name, entries, "printed")


if __name__ == "__main__":
    main()
