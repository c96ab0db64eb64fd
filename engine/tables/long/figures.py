"""The amounts of the cells that are written in their column's usual way."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.tables.column import ABSENT, Style
from engine.tables.dates import read_date
from engine.tables.long.late import Late
from engine.tables.long.packed import PackedTexts

_ISO_DATE = r"^[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?$"
_EXACT_DIGITS = 15
_LONGEST_BARE = 40


class Figures(NamedTuple):
    is_usual: NDArray[np.bool_]
    # For each usual cell: a text that `amount_of` takes, and a number that sorts as the amount does.
    sources: Any
    order: NDArray[Any]
    amount_of: Callable[[str], Decimal]


class LateNumbers(Late[Decimal]):
    """Gives NumPy its floats without making the exact amounts."""

    floats: NDArray[np.float64]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.floats.copy() if dtype == np.float64 else np.array(list(self), dtype)


def usual_numbers(texts: PackedTexts, style: Style) -> Figures | None:
    (prefix, suffix), (group, point) = style.unit, (".", ",") if style.decimal_comma else (",", ".")
    if set("eE.,-") & set(prefix + suffix):
        return None
    if not (prefix or suffix or style.decimal_comma) and _has_only_bare_figures(texts):
        with suppress(pa.ArrowInvalid):
            return Figures(np.ones(len(texts), bool), texts.array, texts.array.cast(pa.float64()).to_numpy(), Decimal)
    whole = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}}){{1,6}}|0|[1-9]\d{{0,19}}"
    is_usual = texts.matching(
        rf"^-?\Q{prefix}\E(?:{whole})(?:[{point}]\d{{1,20}})?(?:[eE][-+]?\d\d?)?\Q{suffix}\E$".replace(r"\Q\E", "")
    )
    sources = texts.array if is_usual.all() else texts.array.filter(is_usual)
    for old, new in ((prefix, ""), (suffix, ""), (group, ""), (point, ".")):
        if old not in ("", new) and old.encode() in texts.data:
            sources = pc.replace_substring(sources, old, new)
    return Figures(is_usual, sources, sources.cast(pa.float64()).to_numpy(), Decimal)


def _has_only_bare_figures(texts: PackedTexts) -> bool:
    """Then whatever Arrow takes for a number is one, and no pattern need be matched. 007 is a code."""
    data, starts = np.frombuffer(texts.data, np.uint8), texts.offsets[:-1] - texts.offsets[0]
    if texts.highest_byte > ord("9") or data.min() < ord("-") or texts.lengths.max() > _LONGEST_BARE:
        return False
    starts = starts + (data.take(starts, mode="clip") == ord("-"))
    padded = np.flatnonzero(data.take(starts, mode="clip") == ord("0"))
    padded = padded[starts[padded] + 1 < texts.offsets[1:][padded] - texts.offsets[0]]
    return not (data[starts[padded] + 1] != ord(".")).any()


def usual_dates(texts: PackedTexts, style: Style, examples: Sequence[str]) -> Figures | None:
    """Those in figures, with a year of four digits and perhaps a time."""
    if found := re.match(r"\d\d?([-/.])\d", examples[0]):
        if all(read_date(text, not style.day_first) for text in examples):
            return None  # only the whole column can settle the order
        parts = rf"^(\d\d)[{found[1]}](\d\d)[{found[1]}](\d{{4}})"
        padded = pc.replace_substring_regex(texts.array, r"(^|[-/. ])(\d)\b", r"\10\2")
        texts = PackedTexts(pc.replace_substring_regex(padded, parts, r"\3-\2-\1" if style.day_first else r"\3-\1-\2"))
    # At these lengths, Arrow's own reading of a date is no looser than the pattern.
    is_even = np.ptp(texts.lengths) == 0 and texts.lengths[0] in (10, 19) and texts.ends()[0].min() > ord("0")
    is_usual = np.ones(len(texts), bool) if is_even else texts.matching(_ISO_DATE)
    sources = texts.array if is_usual.all() else texts.array.filter(is_usual)
    try:
        return Figures(is_usual, sources, sources.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy(), _day_number)
    except pa.ArrowInvalid:  # such as 30 February
        return None


def ranked(figures: Figures, odd: Mapping[int, Decimal]) -> tuple[Late[Decimal], NDArray[np.int32]] | None:
    """The sorted amounts and each cell's code, with those of some odd cells. None if floats cannot rank them."""
    rows, sources, order = np.flatnonzero(figures.is_usual), figures.sources, figures.order
    is_number = figures.amount_of is Decimal
    if odd and not is_number:
        return None
    if odd:
        rows, order = np.append(rows, list(odd)), np.append(order, list(map(float, odd.values())))
        sources = pa.concat_arrays([sources, pa.array(map(str, odd.values()), pa.string())])
    by_size = np.arange(len(order)) if (order[1:] >= order[:-1]).all() else np.argsort(order)
    rising = order[by_size]
    is_new = np.append(True, rising[1:] != rising[:-1])
    levels = np.empty(len(order), np.int32)
    levels[by_size] = is_new.cumsum(dtype=np.int32) - 1
    firsts = np.minimum.reduceat(by_size, np.flatnonzero(is_new))
    if is_number and len(firsts) < len(order) and PackedTexts(sources).lengths.max() > _EXACT_DIGITS:
        kept = sources.take(firsts[levels])
        differing = (array.filter(pc.not_equal(sources, kept)).to_pylist() for array in (sources, kept))
        if any(Decimal(one) != Decimal(other) for one, other in zip(*differing, strict=True)):
            return None
    codes = np.full(len(figures.is_usual), ABSENT, np.int32)
    codes[rows] = levels
    if not is_number:
        return Late(sources, figures.amount_of, firsts), codes
    amounts = LateNumbers(sources, Decimal, firsts)
    amounts.floats = rising[is_new]
    return amounts, codes


def _day_number(text: str) -> Decimal:
    parts = read_date(text)
    assert parts is not None and (day := parts.day_number(0)) is not None
    return day
