"""How many of HiTab's data cells get the row and column paths of HiTab's own trees.

python -m benchmarks.hierarchies TABLES.zip [--start N] [--count N] [--blind FOLDER]

TABLES.zip holds HiTab's raw tables. They are ordered by the SHA-256 of their ids: the first 300 are held out, and the
reader is developed with `--start 300`. Each is written as a workbook, with its merges and indents, and read back.
`--blind` writes their verified sentences for `benchmarks.judging`, beside each table as it was laid out. HiTab has
many tables twice, so it passes over those that repeat an earlier one, or one that the reader may be developed on.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import engine
from benchmarks.judging import Packet, write
from engine.tables.values import fold
from train.datasets.hitab import Place, Raw, indents, paths_in, raw_tables, table_from, typed

HELD_OUT = 300


def _labels(texts: Sequence[str]) -> list[object]:
    """Without blanks and repeats, and with 2016.0 as 2016."""
    return list(dict.fromkeys(typed(fold(text)) for text in texts if text.strip()))


def judged_cells(raw: Raw, table: engine.Table | None) -> Iterator[tuple[Place, bool, bool]]:
    """Each data cell, whether both its paths are HiTab's, and whether they are apart from lines across the figures.

    HiTab puts such a line, as "percent", in the row's path, in the column's or in neither. Where HiTab has it, it
    must be in one of the two. HiTab also says how many of the first columns are labels, which a Table does not.
    """
    texts = raw["texts"]
    tops = {path[-1][1]: path for path in paths_in(raw["top_root"])}
    lefts = {path[-1][0]: path for path in paths_in(raw["left_root"])}
    first = min((column for path in tops.values() for _, column in path), default=len(texts[0]))
    header = max((row for path in tops.values() for row, _ in path), default=0)
    lines = {at: row for at, row in enumerate(texts) if at and not any(row[:first]) and sum(map(bool, row)) == 1}
    across = _labels([text for row in lines.values() for text in row])
    rows = {number - 1: at for at, number in enumerate(table.as_read.rows)} if table else {}
    added = [column for column in table.columns if column.outline] if table else []
    used = [at for at in range(len(texts[0])) if table and any(row[at : at + 1] != [""] for row in table.as_read.grid)]
    own = dict(zip(used, table.columns[len(added) :], strict=False)) if table else {}
    for row, left in lefts.items():
        for column, top in tops.items():
            if row <= header or row in lines or column >= len(texts[row]) or not texts[row][column]:
                continue
            if row not in rows or column not in own:
                yield (row, column), False, False
                continue
            labels = [*added, *(own[at] for at in range(first) if at in own)]
            found = (
                _labels([label.texts[rows[row]] for label in labels]),
                _labels(own[column].path or [own[column].name]),
            )
            wanted = [_labels([texts[r][c] for r, c in path]) for path in (left, top)]
            is_alike = all(
                [label for label in mine if label not in across] == [label for label in theirs if label not in across]
                for mine, theirs in zip(found, wanted, strict=True)
            )
            has_all = {*wanted[0], *wanted[1]} <= {*found[0], *found[1]}
            yield (row, column), list(found) == wanted, is_alike and has_all


def _read(raw: Raw) -> engine.Table | None:
    try:
        return table_from(raw)
    except engine.SortieError:
        return None


def unseen(raws: Sequence[Raw], start: int) -> Iterator[Raw]:
    """The held-out tables from `start` on, less those that share half their rows with any other that was seen."""

    def rows(raw: Raw) -> set[tuple[str, ...]]:
        return {tuple(filter(None, row)) for row in raw["texts"][raw["top_header_rows_num"] :] if any(row[1:])}

    seen = {row for raw in (*raws[:start], *raws[HELD_OUT:]) for row in rows(raw)}
    for raw in raws[start:HELD_OUT]:
        if 2 * len(rows(raw) & seen) < len(rows(raw)):
            yield raw
        seen |= rows(raw)


def write_blind(folder: Path, raws: Sequence[Raw]) -> None:
    def packet(raw: Raw) -> Packet:
        table = table_from(raw)
        found = engine.describe(table, model="sortie")
        return Packet("hitab", table, {"sortie": [own.text for own in found if own.status == "verified"]})

    write(folder, map(packet, raws))
    for number, raw in enumerate(raws, 1):
        grid, steps = [list(row) for row in raw["texts"]], indents(raw)
        for box in raw["merged_regions"]:  # a merged cell's text stands in each cell that it covers
            for row in grid[box["first_row"] : box["last_row"] + 1]:
                for at in range(box["first_column"], min(box["last_column"] + 1, len(row))):
                    row[at] = raw["texts"][box["first_row"]][box["first_column"]]
        with (folder / "packets" / f"{number}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(["    " * steps.get(at, 0) + row[0], *row[1:]] for at, row in enumerate(grid))


def report(raws: Sequence[Raw]) -> None:
    counts: dict[str, Counter[str]] = {"All": Counter(), "Wikipedia": Counter(), "Statistical offices": Counter()}
    for raw in raws:
        cells = list(judged_cells(raw, _read(raw)))
        same, alike = sum(own for _, own, _ in cells), sum(own for _, _, own in cells)
        for source in ("All", "Wikipedia" if "totto" in raw["id"] else "Statistical offices"):
            counts[source].update(tables=1, cells=len(cells), same=same, alike=alike, whole=alike == len(cells))
    for source, own in counts.items():
        print(
            f"{source}: {own['tables']} tables, {own['whole']} right throughout. Of {own['cells']:,} cells, "
            f"{own['alike'] / max(1, own['cells']):.1%} have HiTab's paths, and "
            f"{own['same'] / max(1, own['cells']):.1%} with each line across the figures where HiTab has it."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--count", type=int, default=HELD_OUT)
    parser.add_argument("--blind", type=Path)
    options = parser.parse_args()
    if options.blind:
        write_blind(options.blind, list(unseen(list(raw_tables(options.tables)), options.start))[: options.count])
    else:
        report(list(raw_tables(options.tables, options.start, options.count)))


if __name__ == "__main__":
    main()
