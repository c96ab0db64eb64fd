"""Each row's outputs are a file, with its facts and then its scores in another beside it."""

import json
from pathlib import Path
from typing import Any

from benchmarks.systems.trials import TRIALS, trained
from engine.files import write_json
from train import Run
from train.scoring.benchmark import Benchmark, read_outputs
from train.scoring.scores import GIVEN, TABLE_ONLY, score
from train.scoring.writing import Writing

FACTS = ".facts.json"
# Those of GPT-4 and LoFT were written without the references' columns.
RELEASED_OUTPUTS = {
    "field-infusing": ("Field-Infusing", GIVEN),
    "gpt-tabgen": ("GPT-TabGen", GIVEN),
    "coarse-to-fine": ("GPT-Coarse-to-Fine", GIVEN),
    "t5-large": ("T5-large", GIVEN),
    "bart-large": ("BART-large", GIVEN),
    "plog-t5-large": ("PLOG on T5-large", GIVEN),
    "plog-bart-large": ("PLOG on BART-large", GIVEN),
    "reastap": ("ReasTAP", GIVEN),
    "r2d2": ("R2D2", GIVEN),
    "loft": ("LoFT", TABLE_ONLY),
    "gpt4-100-tables": ("GPT-4", TABLE_ONLY),
}
_UNTOKENISED = ("gpt4-100-tables",)


def write_rows(name: str, data: Path, split: str, tables: int | None, folder: Path, workers: int) -> None:
    trial = TRIALS[name]
    run = trained(name, data) if trial.recipe else None
    benchmark = Benchmark.open(trial.dataset, split, data).first(tables)
    for setting, picks in ((GIVEN, trial.given), (TABLE_ONLY, trial.table_only)):
        stems = {pick: f"{name}.{benchmark.split}.{setting.split()[0]}.{pick}" for pick in picks}
        if all(_is_written(folder / f"{stem}{FACTS}", tables) for stem in stems.values()):
            continue
        writing = Writing(trial.model or name, benchmark.style, setting == TABLE_ONLY, picks, spread=trial.spread)
        for pick, outputs in writing.outputs(benchmark, workers, lambda done, total: None).items():
            facts = {"name": name, "setting": setting, "pick": pick, "first_tables": tables}
            facts |= {"dataset": trial.dataset, "split": benchmark.split}
            write_json(folder / f"{stems[pick]}.json", outputs)
            write_json(folder / f"{stems[pick]}{FACTS}", {**facts, "run": run and _run_facts(run)})


def _is_written(facts: Path, tables: int | None) -> bool:
    return facts.exists() and json.loads(facts.read_bytes())["first_tables"] == tables


def _run_facts(run: Run) -> dict[str, Any]:
    progress = run.progress
    last = {part: progress[part][-1] for part in ("losses", "checks", "selector_checks") if progress.get(part)}
    kept = {key: progress.get(key) for key in ("device", "examples_a_second", "variety")}
    card = json.loads((run.model / "sortie.json").read_bytes())["card"]
    return {**{key: card[key] for key in ("recipe", "parameters", "examples")}, **kept, **last}


def add_released(data: Path, folder: Path) -> None:
    for name, (_, setting) in RELEASED_OUTPUTS.items():
        facts = {"name": name, "setting": setting, "dataset": "logicnlg", "split": "test"}
        if not (path := folder / f"released-{name}{FACTS}").exists():
            (folder / f"released-{name}.json").write_bytes((data / "outputs" / f"{name}.json").read_bytes())
            write_json(path, {**facts, "released": True})


def score_rows(pattern: str, data: Path, folder: Path, metrics: list[str], workers: int) -> None:
    """Only what each row still lacks."""
    marks = {"bleu": "bleu1", "diversity": "distinct2"}
    for path in sorted(folder.glob(f"{pattern}{FACTS}")):
        facts = json.loads(path.read_bytes())
        scores = facts.get("scores", {})
        if lacking := [name for name in metrics if marks.get(name, f"{name}_fidelity") not in scores]:
            benchmark = Benchmark.open(facts["dataset"], facts["split"], data).first(facts.get("first_tables"))
            outputs = read_outputs(path.with_name(path.name.replace(FACTS, ".json")), benchmark)
            if facts["name"] in _UNTOKENISED:
                outputs = outputs.in_style(benchmark.style)
            new = score(outputs, benchmark, lacking, workers=workers)
            scores |= {**new, "judges": scores.get("judges", {}) | new.get("judges", {})}
            write_json(path, {**facts, "scores": scores})
        print(path.name.removesuffix(FACTS), *(f"{x:.1f}" for x in scores.values() if isinstance(x, float)), flush=True)
