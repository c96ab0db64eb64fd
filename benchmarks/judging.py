"""Blind reading of verified sentences.

python -m benchmarks.judging sample FOLDER TABLES.zip... [--start N] [--seed N] [--models sortie phrasebook]
python -m benchmarks.judging score FOLDER

`sample` writes each table with its sentences into FOLDER/packets, and which system wrote what into FOLDER/key.json.
A judge sees the packets alone, and adds FOLDER/labels*.jsonl: {"id", "true", "natural", "interest"} on each line.
"""

import argparse
import csv
import json
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import engine
from benchmarks.describing import WANTED, tables_in

TABLES_A_SOURCE = 50
SENTENCES_A_SOURCE = 100


def sample(folder: Path, sources: list[Path], models: list[str], start: int, seed: int) -> None:
    random, key = Random(seed), dict[str, dict[str, Any]]()
    (folder / "packets").mkdir(parents=True)
    for source in sources:
        # Only the first source, the reserve, is opened a part at a time.
        tables = dict(tables_in(source, start if source is sources[0] else 0, TABLES_A_SOURCE))
        drawn = defaultdict(list)
        for model in models:
            found = [
                (name, description)
                for name, table in tables.items()
                for description in engine.describe(table, WANTED, model=model, seed=seed)
                if description.status == "verified"
            ]
            for name, description in random.sample(found, min(SENTENCES_A_SOURCE, len(found))):
                drawn[name].append({"source": source.stem, "model": model, "text": description.text})
        for name, items in drawn.items():
            random.shuffle(items)
            numbered = {str(len(key) + at): {**item, "table": name} for at, item in enumerate(items, 1)}
            key |= numbered
            _write_packet(folder / "packets" / Path(name).stem, tables[name], numbered)
    (folder / "key.json").write_text(json.dumps(key, indent=1, ensure_ascii=False), encoding="utf-8")


def _write_packet(stem: Path, table: engine.Table, items: dict[str, dict[str, Any]]) -> None:
    with Path(f"{stem}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[column.name for column in table.columns], *map(table.row, range(table.row_count))])
    lines = "".join(f"{number}\t{item['text']}\n" for number, item in items.items())
    Path(f"{stem}.txt").write_text(lines, encoding="utf-8")


def score(folder: Path) -> None:
    key = json.loads((folder / "key.json").read_text(encoding="utf-8"))
    lines = [line for path in folder.glob("labels*.jsonl") for line in path.read_text(encoding="utf-8").splitlines()]
    labels = {str(label["id"]): label for label in map(json.loads, lines)}
    if missing := key.keys() - labels.keys():
        raise SystemExit(f"{len(missing)} sentences have no label, such as {min(missing)}.")
    groups = defaultdict(list)
    for number, item in key.items():
        for source in (item["source"], "all"):
            groups[item["model"], source].append(labels[number])
    for (model, source), found in sorted(groups.items()):
        true, natural = (sum(label[name] for label in found) for name in ("true", "natural"))
        interest = mean(label["interest"] for label in found)
        print(f"{model}, {source}: of {len(found)}, {true} true and {natural} natural; interest {interest:.2f} of 2")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("sample", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", type=Path, nargs="*", help="zip files of CSV tables")
    parser.add_argument("--models", nargs="+", default=["sortie"])
    parser.add_argument("--start", type=int, default=0, help="how many tables of the first zip file were opened before")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.step == "sample":
        sample(options.folder, options.tables, options.models, options.start, options.seed)
    else:
        score(options.folder)


if __name__ == "__main__":
    main()
