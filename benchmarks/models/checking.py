"""The checker against people's labels: python -m benchmarks.models.checking DATA [--half tune|report] [--model M]"""

import argparse
import time
from pathlib import Path
from statistics import median, quantiles
from typing import get_args

import engine
from engine.models.catalogue import SHIPPED_MODEL
from train.datasets.statements import Half, validation_statements


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logicnlg/")
    parser.add_argument("--half", choices=get_args(Half), default="tune", help="`report` is for final figures only")
    parser.add_argument("--model", default=SHIPPED_MODEL)
    parser.add_argument("--every", type=int, default=1, help="check only one table in so many")
    options = parser.parse_args()

    checks, seconds = [], []
    for statements in list(validation_statements(options.data, options.half))[:: options.every]:
        for sentence, label in statements.labels.items():
            start = time.perf_counter()
            checks.append((engine.check(statements.table, sentence, model=options.model), label))
            seconds.append(time.perf_counter() - start)
    decided = [(own, label) for own, label in checks if own.verdict != "unknown"]
    parts = {
        "all verdicts": decided,
        "proofs": [pair for pair in decided if not pair[0].estimate],
        "estimates that support": [pair for pair in decided if pair[0].estimate and pair[0].verdict == "supported"],
        "estimates that refute": [pair for pair in decided if pair[0].estimate and pair[0].verdict == "refuted"],
    }
    print(f"{len(checks):,} sentences of the {options.half} half")
    for name, part in parts.items():
        right = sum((own.verdict == "supported") == label for own, label in part) / max(1, len(part))
        print(f"{name:24}{len(part):6,} decided ({len(part) / len(checks):.1%}), {right:.1%} right")
    usual, slow = 1000 * median(seconds), 1000 * quantiles(seconds, n=100)[-1]
    print(f"A sentence takes {usual:.0f} ms (median); 99 in 100 take under {slow:.0f} ms.")


if __name__ == "__main__":
    main()
