"""Blind reading of summaries.

python -m benchmarks.judging sample FOLDER TABLES.zip... [--start N] [--count N]
python -m benchmarks.judging against FOLDER DATA OUTPUTS.json [--count N]
python -m benchmarks.judging paired FOLDER DATA OUTPUTS.json OTHERS.json [--count N]
python -m benchmarks.judging score FOLDER

`sample` writes each table into FOLDER/packets with every sentence of a default describe. `against` does so for
LogicNLG's test tables, mixed with another system's released sentences. `paired` takes two systems' sentences for the
same two references of each table. Who wrote what goes into FOLDER/key.json.
A judge sees the packets alone, and adds FOLDER/labels*.jsonl: {"id", "true", "natural", "printable"} on each line.
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

import engine
from benchmarks.describing import tables_in
from train.datasets import load

CRITERIA = ("true", "natural", "printable")


class Packet(NamedTuple):
    source: str
    table: engine.Table
    # By system.
    sentences: dict[str, list[str]]


def own_sentences(table: engine.Table) -> list[str]:
    return [found.text for found in engine.describe(table, model="sortie")]


def sampled(sources: Iterable[Path], start: int, count: int) -> Iterator[Packet]:
    for source in sources:
        for _, table in tables_in(source, start, count):
            yield Packet(source.stem, table, {"sortie": own_sentences(table)})


def against(data: Path, outputs: Path, count: int) -> Iterator[Packet]:
    theirs = json.loads(outputs.read_text(encoding="utf-8"))
    entries = [entry for entry in load("logicnlg", data, "test") if entry.table_id in theirs]
    for entry in Random(0).sample(entries, count):
        table = entry.table()
        yield Packet("logicnlg", table, {"sortie": own_sentences(table), outputs.stem: theirs[entry.table_id]})


def paired(data: Path, outputs: Sequence[Path], count: int) -> Iterator[Packet]:
    written = {path.name.partition(".")[0]: json.loads(path.read_text(encoding="utf-8")) for path in outputs}
    random = Random(0)
    for entry in random.sample([own for own in load("logicnlg", data, "test") if len(own.sentences) > 1], count):
        places = random.sample(range(len(entry.sentences)), 2)
        sentences = {name: [own[entry.table_id][at] for at in places] for name, own in written.items()}
        yield Packet("logicnlg", entry.table(), sentences)


def write(folder: Path, packets: Iterable[Packet]) -> None:
    random, key = Random(0), dict[str, dict[str, object]]()
    (folder / "packets").mkdir(parents=True)
    for number, (source, table, sentences) in enumerate(packets, 1):
        items = [(system, text) for system, texts in sentences.items() for text in texts]
        # LogicNLG's tables are in lower case, so capitals would tell the systems apart.
        items = [(system, text.lower() if len(sentences) > 1 else text) for system, text in items]
        lines = [f"Title: {table.title}"]
        for system, text in random.sample(items, len(items)):
            key[str(len(key) + 1)] = {"source": source, "system": system, "table": number, "text": text}
            lines.append(f"{len(key)}\t{text}")
        (folder / "packets" / f"{number}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
        with (folder / "packets" / f"{number}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([[own.name for own in table.columns], *map(table.row, range(table.row_count))])
    (folder / "key.json").write_text(json.dumps(key, indent=1, ensure_ascii=False), encoding="utf-8")


def score(folder: Path) -> None:
    key = json.loads((folder / "key.json").read_text(encoding="utf-8"))
    lines = [line for path in folder.glob("labels*.jsonl") for line in path.read_text(encoding="utf-8").splitlines()]
    labels = {str(label["id"]): label for label in map(json.loads, lines)}
    if missing := key.keys() - labels.keys():
        raise SystemExit(f"{len(missing)} sentences have no label, such as {min(missing)}.")
    groups = defaultdict(list)
    for number, item in key.items():
        for source in {item["source"], "all"}:
            groups[item["system"], source].append(labels[number])
    for (system, source), found in sorted(groups.items()):
        counts = {name: sum(label[name] for label in found) for name in CRITERIA}
        counts["all three"] = sum(all(label[name] for name in CRITERIA) for label in found)
        shares = ", ".join(f"{count} {name} ({count / len(found):.0%})" for name, count in counts.items())
        print(f"{system}, {source}: of {len(found)}, {shares}")
    if len(systems := sorted({item["system"] for item in key.values()})) == 2:
        # By table and system: how many are true, of how many.
        tallies = np.zeros((max(item["table"] for item in key.values()), 2, 2))
        for number, item in key.items():
            tallies[item["table"] - 1, systems.index(item["system"])] += labels[number]["true"], 1
        drawn = np.random.default_rng(0).choice(tallies, (10_000, len(tallies))).sum(1)
        low, high = np.percentile(-np.diff(100 * drawn[..., 0] / drawn[..., 1]), (2.5, 97.5))
        print(f"True, {systems[0]} less {systems[1]}: {low:.1f} to {high:.1f} points (95%, resampling tables)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("sample", "against", "paired", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("inputs", type=Path, nargs="*")
    parser.add_argument("--start", type=int, default=0, help="how many tables of each zip file were opened before")
    parser.add_argument("--count", type=int, default=15, help="of tables, from each source")
    options = parser.parse_args()
    if options.step == "sample":
        write(options.folder, sampled(options.inputs, options.start, options.count))
    elif options.step == "against":
        write(options.folder, against(options.inputs[0], options.inputs[1], options.count))
    elif options.step == "paired":
        write(options.folder, paired(options.inputs[0], options.inputs[1:], options.count))
    else:
        score(options.folder)


if __name__ == "__main__":
    main()
