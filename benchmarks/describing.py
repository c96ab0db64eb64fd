"""What a system says of many tables: python -m benchmarks.describing TABLES.zip [--model M] [--out FILE]"""

import argparse
import json
import statistics
import time
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import engine
from engine import Description, Table
from engine.metrics.diversity import distinct_2
from engine.phrasebook.notation import Tier

WANTED = 5


def tables_in(path: Path, start: int = 0, count: int | None = None) -> Iterator[tuple[str, Table]]:
    """In the order of their names. Those outside the range are not opened."""
    with zipfile.ZipFile(path) as archive:
        for name in sorted(archive.namelist())[start:][:count]:
            yield name, engine.parse_table(archive.read(name), name=name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="a zip file of CSV tables")
    parser.add_argument("--model", default="sortie")
    parser.add_argument("--count", type=int, help="only the first so many tables")
    parser.add_argument("--out", type=Path, help="write every table's sentences here, as JSON")
    options = parser.parse_args()

    model = engine.load_model(options.model)
    verified: dict[str, list[Description]] = {}
    seconds = []
    for name, table in tables_in(options.tables, count=options.count):
        start = time.perf_counter()
        verified[name] = [found for found in engine.describe(table, WANTED, model=model) if found.status == "verified"]
        seconds.append(time.perf_counter() - start)
    _report(list(verified.values()), model.name)
    print(f"Median seconds a table: {statistics.median(seconds):.2f}")
    if options.out:
        listed = {name: [{"text": d.text, "system": d.system} for d in found] for name, found in verified.items()}
        options.out.write_text(json.dumps(listed, indent=1, ensure_ascii=False), encoding="utf-8")


def _report(by_table: Sequence[Sequence[Description]], system: str) -> None:
    complete = [found for found in by_table if len(found) == WANTED]
    varied = [found for found in complete if len({d.proof.logic for d in found if d.proof}) >= 3]
    sentences = [description for found in complete for description in found]
    own = [description.proof for description in sentences if description.system == system and description.proof]
    unwritten = [proof for proof in own if proof.read_as and proof.read_as.tier > Tier.WRITE]
    for what, part, whole in (
        (f"Tables with {WANTED} verified sentences", complete, by_table),
        ("  and three or more logic types", varied, by_table),
        (f"Their sentences that {system} wrote", own, sentences),
        ("  in a wording that the phrasebook would not write", unwritten, own),
    ):
        print(f"{what}: {len(part)} of {len(whole)} ({len(part) / max(1, len(whole)):.1%})")
    print(f"Distinct-2: {100 * statistics.mean(distinct_2([d.text for d in own]) or 0 for own in complete):.1f}")
    print("Logic types:", dict(Counter(d.proof.logic for d in sentences if d.proof).most_common()))


if __name__ == "__main__":
    main()
