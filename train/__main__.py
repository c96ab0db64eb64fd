"""`python -m train RUN` trains or resumes a run, with neither the app nor the database."""

import sys

from engine.errors import SortieError
from train.runs import Run

if __name__ == "__main__":
    try:
        if len(sys.argv) != 2:
            raise SortieError("run", "Give the name or the folder of one run.")
        Run.open(sys.argv[1]).train()
    except SortieError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
