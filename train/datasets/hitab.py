"""HiTab: hierarchical tables, and their authors' sentences with the cells that they speak of."""

import gzip
import io
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from engine.tables.reader import parse_table
from engine.tables.table import Table

Raw = Mapping[str, Any]
Place = tuple[int, int]


def raw_tables(path: Path, start: int = 0, count: int | None = None) -> Iterator[Raw]:
    """In the order of the SHA-256 of their ids."""
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".json")]
        names.sort(key=lambda name: sha256(Path(name).stem.encode()).hexdigest())
        for name in names[start:][:count]:
            yield {**json.loads(archive.read(name)), "id": Path(name).stem}


def samples_by_table(path: Path) -> dict[str, list[Raw]]:
    """One for each sentence, though it may have served for several questions."""
    found: dict[str, dict[str, Raw]] = defaultdict(dict)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for sample in map(json.loads, lines):
            found[sample["table_id"]][sample["sub_sentence"]] = sample
    return {table_id: list(own.values()) for table_id, own in found.items()}


def paths_in(node: Raw, above: tuple[Place, ...] = ()) -> Iterator[tuple[Place, ...]]:
    for child in node["children"]:
        path = (*above, (child["row_index"], child["column_index"]))
        yield path
        yield from paths_in(child, path)


def indents(raw: Raw) -> dict[int, int]:
    paths = (path for path in paths_in(raw["left_root"]) if path[-1][1] == 0)
    return {path[-1][0]: sum(column == 0 for _, column in path) - 1 for path in paths}


def typed(text: str) -> float | str | None:
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return text or None


def workbook(raw: Raw) -> bytes:
    """With its merges and indents. It needs openpyxl, which comes with the `dev` extra."""
    import openpyxl
    from openpyxl.styles import Alignment

    book, file = openpyxl.Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    for row in raw["texts"]:
        sheet.append(list(map(typed, row)))
    for at, indent in indents(raw).items():
        sheet.cell(at + 1, 1).alignment = Alignment(indent=indent)
    for box in raw["merged_regions"]:
        sheet.merge_cells(None, *(box[edge] + 1 for edge in ("first_row", "first_column", "last_row", "last_column")))
    book.save(file)
    return file.getvalue()


def table_from(raw: Raw) -> Table:
    return parse_table(workbook(raw), raw["title"], "table.xlsx")
