"""Trains and measures what results.json lacks, and prints the table: python -m benchmarks.ablations DATA

It can be stopped and started again, and started once for each core.
"""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import plotly.graph_objects as go
from filelock import FileLock
from plotly.subplots import make_subplots

from benchmarks.ablations.trials import COUNTS, DEPTHS, SEEDS, TRIALS, Trial, measured
from benchmarks.pictures import save_picture
from engine.files import home, write_atomically
from train.recipes import ABLATIONS

Results = Mapping[str, Mapping[str, Any]]
_COLOURS = {"": "#2563a8", "scheduling": "#d9730d", "self": "#8a4fbf"}


def _share(found: Mapping[str, Any]) -> float:
    return float(100 * found["right"] / found["slots"])


def _verdicts(result: Mapping[str, Any], *kinds: str) -> float:
    return float(100 * sum(result["verdicts"].get(kind, 0) for kind in kinds) / sum(result["verdicts"].values()))


_COLUMNS: dict[str, Callable[[Mapping[str, Any]], float]] = {
    "Entities right": lambda result: _share(result["entities"]),
    "BLEU-1": lambda result: result["bleu"][0],
    "BLEU-2": lambda result: result["bleu"][1],
    "BLEU-3": lambda result: result["bleu"][2],
    "Supported": lambda result: _verdicts(result, "supported"),
    "Refuted or failed": lambda result: _verdicts(result, "refuted", "failed"),
}


def _label(ablation: str) -> str:
    return f"-{ablation}" if ablation else "Whole"


def _seeds(results: Results, ablation: str) -> list[Mapping[str, Any]]:
    return [results[name] for seed in SEEDS if (name := Trial(ablation, seed=seed).name) in results]


def table(results: Results) -> str:
    """Means over seeds, with their standard deviations."""
    rows = [["Model", "Seeds", *_COLUMNS], ["---"] * (2 + len(_COLUMNS))]
    for ablation in ("", *ABLATIONS):
        if seeds := _seeds(results, ablation):
            rows.append([_label(ablation), str(len(seeds)), *(_mean(list(map(of, seeds))) for of in _COLUMNS.values())])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _mean(figures: Sequence[float]) -> str:
    return f"{fmean(figures):.1f}" + (f" ± {stdev(figures):.1f}" if len(figures) > 1 else "")


def charts(results: Results) -> go.Figure:
    """Of the first seed, with 95% intervals over tables."""
    titles = "Figure 3: the most suites, β", "Figure 4: longest dependency path", "Figure 5: entities in the sentence"
    plot = make_subplots(1, 3, subplot_titles=titles, shared_yaxes=True, horizontal_spacing=0.03)
    betas = sorted({trial.beta for trial in TRIALS})
    for ablation in ("", "self"):
        points = {str(beta): results.get(Trial(ablation if beta > 1 else "", beta).name) for beta in betas}
        plot.add_trace(_line(ablation, {x: found["entities"] for x, found in points.items() if found}, True), 1, 1)
    for column, (measure, levels) in enumerate((("by_depth", DEPTHS), ("by_count", COUNTS)), 2):
        for ablation in ("", "scheduling"):
            bins = results.get(Trial(ablation).name, {}).get(measure, [])
            named = {
                f"{level}{' or more' * (level == levels[-1])}<br>({found['slots']:,})": found
                for level, found in zip(levels, bins, strict=False)
                if found["slots"]
            }
            plot.add_trace(_line(ablation, named, bool(ablation) and column == 2), 1, column)
    plot.update_xaxes(type="category")
    plot.update_yaxes(title="Entities right, %", row=1, col=1)
    return plot.update_layout(
        template="simple_white", width=1100, height=420, scattermode="group", scattergap=0.85, margin={"t": 50, "b": 40}
    )


def _line(ablation: str, points: Mapping[str, Mapping[str, Any]], in_legend: bool) -> go.Scatter:
    shares = list(map(_share, points.values()))
    ends = [[100 * end for end in found["interval"] or (0, 1)] for found in points.values()]
    return go.Scatter(
        x=list(points),
        y=shares,
        error_y={
            "array": [high - share for share, (_, high) in zip(shares, ends, strict=True)],
            "arrayminus": [share - low for share, (low, _) in zip(shares, ends, strict=True)],
        },
        name=_label(ablation) + " (MML)" * (ablation == "self"),
        line_color=_COLOURS[ablation],
        showlegend=in_legend,
    )


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _keep(path: Path, name: str, result: dict[str, Any]) -> None:
    with FileLock(home() / "ablations.lock"):
        lines = [
            f" {json.dumps(key)}: {json.dumps(own)}" for key, own in sorted((_read(path) | {name: result}).items())
        ]
        write_atomically(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with logicnlg/")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results.json"))
    parser.add_argument("--plot", type=Path, help="write the figures to this PNG file")
    options = parser.parse_args()

    for trial in TRIALS:
        if trial.name not in _read(options.results) and (run := trial.trained(options.data)):
            _keep(options.results, trial.name, measured(run, options.data))
    print(table(_read(options.results)))
    if options.plot:
        save_picture(charts(_read(options.results)), options.plot)


if __name__ == "__main__":
    main()
