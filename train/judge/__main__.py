"""Trains the entailment judge on TabFact: python -m train.judge DATA FOLDER"""

import argparse
import sys
from pathlib import Path

from engine.errors import SortieError


def main() -> int:
    parser = argparse.ArgumentParser("python -m train.judge", description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder with logicnlg/ and tabfact/")
    parser.add_argument("folder", type=Path, help="a new folder for the judge")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--tables", type=int, help="train on so many tables only")
    given = parser.parse_args()
    from train.judge.course import train_judge  # the processes that read the tables need no torch

    try:
        train_judge(given.data, given.folder, given.steps, given.tables)
    except SortieError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
