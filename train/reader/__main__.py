"""Trains the reader, or goes on training it: python -m train.reader DATA FOLDER"""

import argparse
import sys
from pathlib import Path

from engine.errors import SortieError
from engine.models.reader.folder import COMPACT, Settings
from train.reader.course import train_reader


def main() -> int:
    parser = argparse.ArgumentParser("python -m train.reader", description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder with logicnlg/, tabfact/, logic2text/ and hitab/")
    parser.add_argument("folder", type=Path, help="for the reader and its checkpoint")
    parser.add_argument("--steps", type=int, default=34000)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--compact", action="store_true", help="with no pretrained encoder")
    start.add_argument("--start", type=Path, help="the folder of a reader to train further")
    given = parser.parse_args()
    try:
        first = given.start or (COMPACT if given.compact else Settings())
        train_reader(given.data, given.folder, given.steps, first)
    except SortieError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
