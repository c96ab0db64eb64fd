"""Whether corrections help: python -m benchmarks.corrections DATA

It keeps its work in SORTIE_HOME, and goes on from where it was stopped.
"""

import argparse
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import mean
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from benchmarks.corrections.experiment import ARMS, Arm, Experiment, Point, ScoredSplit, accuracy, difference
from benchmarks.pictures import save_picture
from engine.files import write_json

_SETTINGS = ("batch_size", "learning_rate", "correction_share", "most_tables")

# Each arm's colour and marker, and a shift that keeps its intervals clear of the others'.
_LOOKS = {"gold": ("#2563a8", "circle", 0.0), "queue": ("#c2571a", "diamond", 0.07), "weak": ("#777", "square", -0.07)}
_WANTED_GAIN, _BEARABLE_LOSS = 10, 1

_SIZES = (100, 500, 2000)
_HERE = Path(__file__).parent


def measure(experiment: Experiment, points: Sequence[Point]) -> dict[str, Any]:
    """`accuracy`, `gain` and the leads over other arms are Logic2Text's. A point's seeds are averaged."""
    before = experiment.before()
    runs: dict[tuple[Arm, int], list[dict[str, Any]]] = {}
    for point in points:
        runs.setdefault((point.arm, point.size), []).append(experiment.after(point))

    def row(arm: Arm, size: int) -> dict[str, Any]:
        own = runs[arm, size]
        gold, weak = ([run["tallies"][name] for run in own] for name in ("logic2text", "logicnlg"))
        random = [run["tallies"]["logic2text"] for run in runs.get(("gold", size), [])]
        return {
            "arm": arm,
            "sentences": size,
            "examples": round(mean(run["examples"] for run in own)),
            "steps": own[0]["steps"],
            "accuracy": accuracy(gold),
            "by_seed": [accuracy([one])["value"] for one in gold],
            "gain": difference(gold, [before["logic2text"]]),
            "against_random_gold": difference(gold, random) if random and arm != "gold" else None,
            "logicnlg_change": difference(weak, [before["logicnlg"]]),
        }

    return {
        "split": experiment.split,
        "settings": {name: asdict(experiment.recipe)[name] for name in _SETTINGS},
        "base": {
            name: {"tables": len(tally), "entities": sum(slots for _, slots in tally), "accuracy": accuracy([tally])}
            for name, tally in before.items()
        },
        "points": [row(arm, size) for arm, size in sorted(runs, key=lambda key: (key[1], list(ARMS).index(key[0])))],
    }


def lines(figures: Mapping[str, Any]) -> Iterator[str]:
    for name, base in figures["base"].items():
        yield f"The base on {name}: {_shown(base['accuracy'], '')} of {base['entities']:,} entities"
    yield "\n| Sentences | Labels | Steps | Entities right, % | Gain | Against random gold | Change on LogicNLG |"
    yield "|---" * 7 + "|"
    for point in figures["points"]:
        changes = (_shown(point[name], "+") for name in ("gain", "against_random_gold", "logicnlg_change"))
        head = f"{point['sentences']:,}", ARMS[point["arm"]], str(point["steps"]), _shown(point["accuracy"], "")
        yield f"| {' | '.join([*head, *changes])} |"


def _shown(figure: Mapping[str, float] | None, sign: str) -> str:
    return f"{figure['value']:{sign}.1f} ({figure['low']:.1f} to {figure['high']:.1f})" if figure else ""


def figure(figures: Mapping[str, Any]) -> go.Figure:
    sizes = [0, *sorted({point["sentences"] for point in figures["points"]})]
    base = figures["base"]["logic2text"]["accuracy"]
    titles = "Logic2Text: entities right, %", "LogicNLG: change from the base, points"
    plot = make_subplots(cols=2, column_widths=[0.58, 0.42], subplot_titles=titles, horizontal_spacing=0.07)
    for arm, name in ARMS.items():
        colour, marker, shift = _LOOKS[arm]
        points = [point for point in figures["points"] if point["arm"] == arm]
        places = [0, *(sizes.index(point["sentences"]) + shift for point in points)]
        panels = (base, "accuracy"), (dict.fromkeys(base, 0), "logicnlg_change")
        for column, (start, key) in enumerate(panels, 1):
            trace = _line(places, [start, *(point[key] for point in points)])
            trace.update(name=name, line_color=colour, marker={"symbol": marker, "size": 8}, showlegend=column == 1)
            plot.add_trace(trace, row=1, col=column)
    aims = (base["value"] + _WANTED_GAIN, f"Aim: +{_WANTED_GAIN}"), (-_BEARABLE_LOSS, f"Aim: −{_BEARABLE_LOSS}")
    for column, (level, text) in enumerate(aims, 1):
        style = {"line": {"dash": "dot", "width": 1, "color": "black"}, "opacity": 0.6}
        plot.add_hline(level, row=1, col=column, annotation_text=text, annotation_position="top left", **style)
    plot.update_xaxes(title="Sentences", tickvals=list(range(len(sizes))), ticktext=[f"{size:,}" for size in sizes])
    plot.update_layout(
        title=f"Entity accuracy given gold templates, on {figures['split']} tables, with 95% intervals",
        legend={"orientation": "h", "y": -0.2},
        template="simple_white",
        width=960,
        height=500,
    )
    return plot


def _line(places: Sequence[float], estimates: Sequence[Mapping[str, float]]) -> go.Scatter:
    above = [one["high"] - one["value"] for one in estimates]
    below = [one["value"] - one["low"] for one in estimates]
    bars = {"array": above, "arrayminus": below, "thickness": 1.2}
    return go.Scatter(x=places, y=[one["value"] for one in estimates], mode="lines+markers", error_y=bars)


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
