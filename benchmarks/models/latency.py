"""SORTIE's Table 7: the time for one description, by four systems on one backbone, in one run.

python -m benchmarks.models.latency DATA [--backbone NAME] [--steps 1500] [--tables 60]

It first trains, or resumes, the four. Without --backbone they share a small BART that starts from random weights.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import Any

import torch

from benchmarks.systems.trials import resumed
from engine import Table, load_model
from engine.files import home
from engine.models.describers.sortie import BEAMS
from train import Recipe
from train.cuda_check.bench import write_random_backbone
from train.datasets import load

_SYSTEMS: dict[str, dict[str, str]] = {
    "-symbolic": {"ablation": "symbolic"},
    "-scheduling": {"ablation": "scheduling"},
    "SORTIE": {},
    "Coarse-to-Fine": {"system": "coarse-to-fine"},
}
_TRAINING_TABLES, _WARMING = 1500, 3


def _small_bart(data: Path) -> str:
    if not (folder := home() / "small-bart").exists():
        texts = [sentence for entry in load("logicnlg", data, "train")[:150] for sentence in entry.sentences]
        write_random_backbone(folder, "bart", texts, width=128, layers=2, heads=4)
    return str(folder)


def _writer(name: str) -> Callable[[Table], str]:
    """All four search with the paper's five beams. Nothing is verified or selected."""
    system: Any = load_model(name)
    if hasattr(system, "likeliest"):
        return lambda table: "".join(found.text for found in system.likeliest([table], "logicnlg", 1)[0])
    search = torch.inference_mode()(system.network.backbone.backbone.search_templates)
    return lambda table: "".join(found.rpartition("[SEP]")[2] for found in search([table], BEAMS, "plain")[0][:1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--backbone", help="GPT-2, BART or T5, on the hub or in a folder")
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--tables", type=int, default=60, help="0 only trains")
    parser.add_argument("--only", type=int, help="train only the nth system, from 0")
    given = parser.parse_args()
    shared = {
        "backbone": {"kind": "pretrained", "name": given.backbone or _small_bart(given.data), "context": 96},
        "datasets": ["logicnlg"],
        "most_tables": _TRAINING_TABLES,
        "whole_table_fifths": 0,
        "width": 128,
        "steps": given.steps,
        "batch_size": 16,
        "warmup_steps": given.steps // 10,
        "head_learning_rate": 1e-3,
        "learning_rate": 1e-4 if given.backbone else 1.5e-3,
    }
    runs = {
        title: resumed(f"latency-{at}", Recipe.from_settings(shared | own), given.data)
        for at, (title, own) in enumerate(_SYSTEMS.items())
        if given.only in (None, at)
    }
    if given.tables:
        _report({title: _writer(run.name) for title, run in runs.items()}, given.data, given.tables)


def _report(writers: dict[str, Callable[[Table], str]], data: Path, tables: int) -> None:
    laps: dict[str, list[tuple[float, int]]] = {title: [] for title in writers}
    for entry in load("logicnlg", data, "validation")[: _WARMING + tables]:
        for title, write in writers.items():
            table = entry.table()  # afresh, so that no system finds another's indexes
            view = table.with_columns([table.columns[at].name for at in entry.columns[0] or [0]])
            started = time.perf_counter()
            text = write(view)
            laps[title].append((1000 * (time.perf_counter() - started), len(text.split())))
    # A search that never ends runs to the limit of tokens, so its time says nothing of the system.
    print("| System | Mean | Median | Against SORTIE | Words | Unfinished |\n|---|---|---|---|---|---|")
    whole = fmean(took for took, _ in laps["SORTIE"][_WARMING:])
    for title, own in laps.items():
        took, words = zip(*own[_WARMING:], strict=True)
        times = f"{fmean(took):.0f} ms | {median(took):.0f} ms"
        print(f"| {title} | {times} | {fmean(took) / whole:.2f} | {fmean(words):.1f} | {words.count(0)} |")


if __name__ == "__main__":
    main()
