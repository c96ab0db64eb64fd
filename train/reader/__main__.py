"""Trains the reader, or goes on training it: python -m train.reader DATA FOLDER"""

import argparse
import sys
from pathlib import Path

from engine.errors import SortieError
from engine.models.reader.folder import COMPACT, Settings
from train.reader.course import train_reader


def main() -> int:
    parser = argparse.ArgumentParser("python -m train.reader", description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder with logicnlg/, logic2text/ and hitab/")
    parser.add_argument("folder", type=Path, help="for the reader and its checkpoint")
    parser.add_argument("--steps", type=int, default=22500)
    parser.add_argument("--leave-out", type=Path, help="a folder whose files are named for HiTab tables to leave out")
    parser.add_argument("--compact", action="store_true", help="with no pretrained encoder")
    given = parser.parse_args()
    left_out = {own.stem for own in given.leave_out.iterdir()} if given.leave_out else set()
    try:
        train_reader(given.data, given.folder, given.steps, COMPACT if given.compact else Settings(), left_out)
    except SortieError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
