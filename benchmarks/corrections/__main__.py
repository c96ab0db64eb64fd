"""Whether corrections help: python -m benchmarks.corrections DATA

It keeps its work in SORTIE_HOME, and goes on from where it was stopped.
"""

import argparse
import tomllib
from pathlib import Path

from benchmarks.corrections.examples import ScoredSplit
from benchmarks.corrections.experiment import ARMS, Experiment, Point
from benchmarks.corrections.figures import figure, lines, measure
from benchmarks.pictures import save_picture
from engine.files import write_json

_SIZES = (100, 500, 2000)
_HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logicnlg/ and logic2text/")
    parser.add_argument("--base", type=Path, help="a model folder that was trained from base.toml, to save training it")
    parser.add_argument("--seeds", type=int, default=1, help="how often each point is trained")
    trial = parser.add_argument_group("choosing settings", "A trial is scored on training tables, and writes no file.")
    trial.add_argument("--trial", nargs=2, metavar=("ARM", "SIZE"), help=f"one point: {', '.join(ARMS)}, and a number")
    trial.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE", help="settings of the recipe")
    options = parser.parse_args()
    if options.set and not options.trial:
        parser.error("Settings are chosen in trials, and never on validation.")
    if options.trial and not (options.trial[0] in ARMS and options.trial[1].isdecimal()):
        parser.error(f"A trial is one of {', '.join(ARMS)}, and a number of sentences.")

    split: ScoredSplit = "development" if options.trial else "validation"
    experiment = Experiment(options.data, options.base, split, tomllib.loads("\n".join(options.set)))
    if options.trial:
        points = [Point(options.trial[0], int(options.trial[1]))]
    else:
        points = [Point(arm, size, seed) for seed in range(options.seeds) for arm in ARMS for size in _SIZES]
    figures = measure(experiment, points)
    print(*lines(figures), sep="\n")
    if not options.trial:
        write_json(_HERE / "figures.json", figures)
        save_picture(figure(figures), _HERE.parents[1] / "docs" / "corrections-help.png")


if __name__ == "__main__":
    main()
