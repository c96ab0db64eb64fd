"""The JSON files of three data sets, which may be gzipped.

LogicNLG is {table: [[sentence, linked columns, title, template]]}, with TabFact's tables beside it. Logic2Text is a
list of sentences, each with its logical form and its table. TabFact is {table: [sentences, labels, title]}.
"""

import gzip
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from engine.errors import SortieError
from train.datasets.entry import Entry

LOGICNLG_TABLES = "all_csv.zip"
# Validation sentences in pairs, of which one is true and one false.
LOGICNLG_PAIRS = "val_lm_pos_neg.json"

TABFACT_EXAMPLES = "train_examples.json"
# [table, true sentence, false sentence], not lemmatised, and of every split.
TABFACT_PAIRS = "all_positive_negative_pairs.json"


def find(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.is_file()), None)


def read_json(folder: Path, name: str) -> Any:
    path = find(folder, name)
    if path is None:
        raise SortieError("data", f"{folder / name} is missing. Get it with: sortie data get {folder.name}")
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def items(found: Any) -> list[Any]:
    if not isinstance(found, list):
        raise TypeError(f"{json.dumps(found)[:40]} stands where a list belongs")
    return found


def text(found: Any) -> str:
    """A program that wrote the file again may have made numbers and nulls of some cells."""
    if isinstance(found, (list, dict)):
        raise TypeError(f"{json.dumps(found)[:40]} stands where text belongs")
    return "" if found is None else str(found)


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
    packed = folder / LOGICNLG_TABLES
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


def read_logic2text(folder: Path, file: str) -> Iterator[Entry]:
    entries: dict[str, Entry] = {}
    for place, record in enumerate(items(read_json(folder, file))):
        table_id = text(record["url"]).rpartition("/")[2]
        if table_id not in entries:
            grid = [list(map(text, items(row))) for row in (record["table_header"], *items(record["table_cont"]))]
            entries[table_id] = Entry(table_id, text(record["topic"]), grid)
        entry, form = entries[table_id], text(record["logic_str"])
        arguments = {argument.strip() for argument in re.split(r"[{};]", form)}
        entry.sentences.append(text(record["sent"]))
        entry.forms.append(form)
        entry.columns.append([at for at, name in enumerate(entry.grid[0]) if name and name.strip() in arguments])
        entry.places.append(place)
    return iter(entries.values())


def read_tabfact(folder: Path, file: str) -> Iterator[Entry]:
    """True and false sentences alike, with no grid."""
    for table_id, (sentences, _, title) in read_json(folder, file).items():
        yield Entry(table_id, text(title), [], list(map(text, items(sentences))))


def read_pairs(folder: Path) -> Iterator[tuple[str, str, str]]:
    """From every file of pairs in the folder. Some crowd workers typed one word in place of a false sentence."""
    for name in sorted({path.name.removesuffix(".gz") for path in folder.glob("*_pairs.json*")}):
        for table_id, true, false in read_json(folder, name):
            if true != false and " " in false:
                yield table_id, true, false
