"""The middle of a long CSV file, split by Arrow. Its ends, where titles and notes stand, are split as usual."""

import pyarrow as pa
import pyarrow.csv as arrow_csv

from engine.tables.grids.packed import PackedTexts
from engine.tables.grids.rows import Rows
from engine.tables.grids.source import Grid

# Small enough to stay in the processor's cache.
_BLOCK_BYTES = 2**17


def around(head: Grid, middle: bytes, tail: Grid, separator: str, lines: int) -> Rows | None:
    """None unless each of the middle's lines is one row, as wide as the widest at either end."""
    width = max(map(len, head + tail))
    names = list(map(str, range(width)))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(middle),
            arrow_csv.ReadOptions(use_threads=False, block_size=_BLOCK_BYTES, column_names=names),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != lines:
        return None

    def part(rows: Grid, at: int) -> object:
        return pa.array([row[at] if at < len(row) else "" for row in rows], pa.string())

    return Rows(
        [PackedTexts(pa.concat_arrays([part(head, at), *table[at].chunks, part(tail, at)])) for at in range(width)]
    )
