"""The words of a long text column, in order."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.tables.cells import word_key
from engine.tables.column import ABSENT
from engine.tables.long.late import Late
from engine.tables.long.packed import PackedTexts

# Where folding is more than lower-casing ASCII.
_NOT_SIMPLE = r"[^ -~]|  |\]$"


def ranked_words(texts: PackedTexts) -> tuple[Late[str], NDArray[np.int32]]:
    """The sorted words, and each cell's code."""
    data = np.frombuffer(texts.data, np.uint8)
    is_blank = data <= ord(" ")
    is_simple = texts.highest_byte < 127 and b"]" not in texts.data and data.min(initial=255) >= ord(" ")
    keys = texts
    if not is_simple or (is_blank[1:] & is_blank[:-1]).any():
        keys = texts.changed(texts.matching(_NOT_SIMPLE), word_key)
    rows = np.delete(np.arange(len(texts)), texts.missing_rows())
    keys = PackedTexts(pc.ascii_lower(keys.array))
    rows = rows[np.argsort(_openings(keys)[rows])]  # Arrow's sort is far quicker on what is nearly in order
    nearly = keys.array.take(rows)
    order = pc.sort_indices(nearly).to_numpy()
    rows, rising = rows[order], nearly.take(order)
    is_new = np.ones(len(rows), bool)
    is_new[1:] = pc.not_equal(rising[1:], rising[:-1]).to_numpy(zero_copy_only=False)
    codes = np.full(len(texts), ABSENT, np.int32)
    codes[rows] = is_new.cumsum(dtype=np.int32) - 1
    return Late(rising, None, np.flatnonzero(is_new)), codes


def _openings(texts: PackedTexts) -> NDArray[np.uint64]:
    """The eight bytes from the start of each cell, as a number."""
    windows: NDArray[np.uint64] = np.ndarray(len(texts.data) + 1, ">u8", texts.data + bytes(8), strides=(1,))
    return np.asarray(windows[texts.offsets[:-1] - texts.offsets[0]], np.uint64)
