"""How many of Logic2Text's gold validation forms come out true: python -m benchmarks.labels.logic2text DATA"""

import argparse
from collections import Counter
from pathlib import Path

import engine
from train.datasets import load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logic2text/")
    results: Counter[str] = Counter()
    for entry in load("logic2text", parser.parse_args().data, "validation"):
        table = entry.table()
        for form in entry.forms:
            try:
                results[engine.run(table, form, syntax="logic2text").text] += 1
            except engine.SortieError as error:
                results[error.kind] += 1
    for result, count in results.most_common():
        print(f"{result}: {count} of {results.total()} ({count / results.total():.1%})")


if __name__ == "__main__":
    main()
