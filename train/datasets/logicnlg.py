"""LogicNLG: {table: [[sentence, linked columns, title, template]]}, with TabFact's tables beside it."""

import zipfile
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from engine.errors import SortieError
from train.datasets.entry import Entry
from train.datasets.files import items, read_json, text

TABLES = "all_csv.zip"
# Validation sentences in pairs, of which one is true and one false.
PAIRS = "val_lm_pos_neg.json"


def read_logicnlg(folder: Path, file: str) -> Iterator[Entry]:
    statements = read_json(folder, file)
    if not isinstance(statements, dict):
        raise TypeError("it does not map tables to their sentences")
    places = count()
    for table_id, grid in grids(folder, list(statements)):
        rows = [items(row) for row in items(statements[table_id])]
        title, sentences = text(rows[0][2]) if rows else "", [text(row[0]) for row in rows]
        columns = [[at for at in range(max(map(len, grid), default=0)) if at in (row[1] or ())] for row in rows]
        yield Entry(table_id, title, grid, sentences, columns=columns, places=[next(places) for _ in rows])


def grids(folder: Path, table_ids: Sequence[str]) -> Iterator[tuple[str, list[list[str]]]]:
    """From `all_csv.zip`, or else from the folder that it unpacks to."""
    for table_id, content in zip(table_ids, _contents(folder, table_ids), strict=True):
        lines = content.decode("utf-8-sig").split("\n")
        yield table_id, [[cell.strip() for cell in line.split("#")] for line in lines if line.strip()]


def _contents(folder: Path, table_ids: Sequence[str]) -> Iterator[bytes]:
    packed = folder / TABLES
    if packed.is_file():
        with zipfile.ZipFile(packed) as archive:
            members = {name.rpartition("/")[2]: name for name in archive.namelist()}
            yield from (archive.read(members[name]) for name in _checked(table_ids, set(members)))
    elif (unpacked := packed.with_suffix("")).is_dir():
        present = {path.name for path in unpacked.iterdir()}
        yield from ((unpacked / name).read_bytes() for name in _checked(table_ids, present))
    else:
        raise SortieError("data", f"{packed} is missing. It holds LogicNLG's tables.")


def _checked(table_ids: Sequence[str], present: set[str]) -> Sequence[str]:
    if absent := [name for name in table_ids if name not in present]:
        raise ValueError(f"it names the table “{absent[0]}”, which is not in all_csv")
    return table_ids
