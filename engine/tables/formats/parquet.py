"""Parquet. Its metadata tells most sizes before anything is unpacked."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from engine.errors import SortieError
from engine.tables.formats.book import Book, refusing
from engine.tables.formats.cell_texts import value_text
from engine.tables.grids import limits
from engine.tables.grids.sheet import Origin, Sheet

_UNNAMED_INDEX = "__index_level_"
_BATCH_ROWS = 20_000
# Arrow holds a page both packed and unpacked, beside its values.
_MOST_UNPACKED_BYTES = 400_000_000


def open_parquet(data: bytes, name: str) -> Book:
    with refusing(name, "a Parquet file"):
        # A repeated string stays one string until it has been counted.
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=_checked_dictionaries(data, name))
        schema = file.schema_arrow
        fields = [(schema.names[at], at) for at in _order(schema)]
        header = [title for field, at in fields for title in _titles(field, schema.types[at])]
        columns: list[list[str]] = [[] for _ in header]
        characters = 0
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            limits.check_extent(name, batch.num_rows + sum(map(len, columns[:1])), len(header))
            limits.check_characters(name, characters := characters + sum(map(_characters, batch.columns)))
            leaves = (leaf for _, at in fields for leaf in _leaves(batch.column(at)))
            for column, leaf in zip(columns, leaves, strict=True):
                column += _texts(leaf)
    grid = [header, *map(list, zip_longest(*columns, fillvalue=""))]
    has_points = any(pa.types.is_floating(kind) or pa.types.is_decimal(kind) for kind in schema.types)
    origin: Origin = "workbook" if has_points else "text"
    return Book.single(name, Sheet(grid=grid, origin=origin, marked_header=(1,), is_records=True))


def _checked_dictionaries(data: bytes, name: str) -> list[str]:
    """The columns that can be read as dictionaries, once the file's sizes have passed."""
    file = pq.ParquetFile(pa.BufferReader(data))
    limits.check_extent(name, file.metadata.num_rows, file.metadata.num_columns)
    groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
    if sum(group.total_byte_size for group in groups) > _MOST_UNPACKED_BYTES:
        raise SortieError("limit", f"{name} unpacks to more than the limit of {_MOST_UNPACKED_BYTES // 10**6} MB.")
    file.scan_contents()  # a damaged column raises an error here, whereas asking for its metadata ends the process
    parts = [group.column(at) for group in groups for at in range(file.metadata.num_columns)]
    limits.check_cells(name, sum(part.num_values for part in parts))
    strings = [part for part in parts if part.physical_type == "BYTE_ARRAY"]
    deltas = {part.path_in_schema for part in strings if any(way.startswith("DELTA") for way in part.encodings)}
    return list({part.path_in_schema for part in strings} - deltas)


def _order(schema: Any) -> list[int]:
    """pandas writes its index last. It comes first, and not at all if it only numbers the rows."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    kept = [
        at
        for at, field in enumerate(schema)
        if not (field.name.startswith(_UNNAMED_INDEX) and pa.types.is_integer(field.type))
    ]
    return sorted(kept, key=lambda at: schema.names[at] not in index)


def _titles(title: str, kind: Any) -> Iterator[str]:
    if pa.types.is_struct(kind):
        for member in kind:
            yield from _titles(f"{title} {member.name}", member.type)
    else:
        yield "" if title.startswith(_UNNAMED_INDEX) else title


def _leaves(array: Any) -> Iterator[Any]:
    if pa.types.is_struct(array.type):
        for member in array.flatten():
            yield from _leaves(member)
    else:
        yield array


def _characters(array: Any) -> int:
    if pa.types.is_struct(array.type):
        return sum(map(_characters, array.flatten()))
    if pa.types.is_nested(array.type):
        return _characters(array.values)
    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    return 0 if pa.types.is_primitive(array.type) or pa.types.is_decimal(array.type) else int(array.nbytes)


def _texts(array: Any) -> list[str]:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_float32(array.type):
        array = array.cast(pa.string()).cast(pa.float64())  # or 0.1 would be 0.100000001490116
    return list(map(value_text, array.to_pylist()))
