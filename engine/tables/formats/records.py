"""Records, as JSON and Parquet hold them, laid out as a grid."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from engine.tables.formats.typed_cells import cell_text
from engine.tables.limits import check_characters, check_extent
from engine.tables.source import Grid


def record_grid(records: Sequence[Mapping[str, Any]], name: str) -> Grid:
    """The keys, in the order in which they first appear, and then a row for each record."""
    check_extent(name, len(records), 1)
    places: dict[tuple[str, ...], int] = {}
    rows, key_characters = [], 0
    for record in records:
        row = [""] * len(places)
        for path, value in _leaves(record, ()):
            if path not in places:
                places[path] = len(row)
                row.append("")
                check_extent(name, len(records), len(places))
                check_characters(name, key_characters := key_characters + sum(map(len, path)))
            row[places[path]] = value_text(value)
        rows.append(row)
    # A null where other records have an object is no column of its own.
    parents = {path[:end] for path in places for end in range(1, len(path))}
    kept = {
        path: at for path, at in places.items() if path not in parents or any(any(row[at : at + 1]) for row in rows)
    }
    if len(kept) < len(places):
        rows = [[row[at] for at in kept.values() if at < len(row)] for row in rows]
    return [[" ".join(path) for path in kept], *rows]


def value_text(value: object) -> str:
    """A list is one cell: its plain values with commas between them, or else its JSON."""
    if isinstance(value, list) and not any(map(is_nested, value)):
        return ", ".join(map(cell_text, value))
    if is_nested(value):
        return json.dumps(value, ensure_ascii=False, default=cell_text) if value else ""
    return cell_text(value)


def is_nested(value: object) -> bool:
    return isinstance(value, dict | list | tuple)


def row_texts(values: Iterable[object]) -> list[str]:
    return list(map(value_text, values))


def _leaves(record: Mapping[str, Any], parents: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    """An object's members are named with their parents, as the cells of a tall header are."""
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, (*parents, key))
        else:
            yield (*parents, key), value
