"""How many tables get five descriptions: python -m benchmarks.describing TABLES.zip [--model M] [--out FILE]"""

import argparse
import json
import statistics
import time
import zipfile
from pathlib import Path

import engine

WANTED = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="a zip file of CSV tables")
    parser.add_argument("--model", default="sortie")
    parser.add_argument("--out", type=Path, help="write every table's sentences here, as JSON")
    options = parser.parse_args()

    model = engine.load_model(options.model)
    sentences, seconds, complete = {}, [], 0
    with zipfile.ZipFile(options.tables) as archive:
        for name in archive.namelist():
            table = engine.parse_table(archive.read(name), name=name)
            start = time.perf_counter()
            found = engine.describe(table, WANTED, model=model)
            seconds.append(time.perf_counter() - start)
            sentences[name] = [{"text": d.text, "programmes": d.programmes} for d in found]
            sound = {d.text for d in found if d.status == "computed" and not all(slot.is_choice for slot in d.slots)}
            complete += len(sound) == WANTED
    print(
        f"{complete} of {len(sentences)} tables ({complete / len(sentences):.1%}) get {WANTED} different descriptions,"
    )
    print("each with every slot filled and at least one that is more than a free choice.")
    print(f"Median seconds a table: {statistics.median(seconds):.2f}")
    if options.out:
        options.out.write_text(json.dumps(sentences, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
