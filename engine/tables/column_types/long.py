"""Typing a long column. The rules see a sample that has every cell which could change their verdict."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.tables.cells import either_date, either_number, is_gap, read_date, read_duration, word_key
from engine.tables.column import ABSENT, Column, Style
from engine.tables.column_types.readings import Decide, Reading
from engine.tables.grids.packed import Late, PackedTexts
from engine.tables.grids.texts import Texts

Weights = NDArray[np.intp]

_SAMPLE = 120
_MOST_ODD_TEXTS = 50

_ISO_DATE = r"^[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?$"
_EXACT_DIGITS = 15
_LONGEST_BARE = 40

# Where folding is more than lower-casing ASCII.
_NOT_SIMPLE = r"[^ -~]|  |\]$"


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


def long_column(name: str, texts: Texts, skipped: Sequence[int], decide: Decide) -> tuple[Column, Reading]:
    assert isinstance(texts, PackedTexts)
    is_skipped = np.zeros(len(texts), bool)
    is_skipped[list(skipped)] = True
    texts = texts.changed(is_skipped, lambda _: "")
    if not texts.recurs and (found := _in_bulk(name, texts, None, decide)):
        return found
    distinct, indices = texts.encoded
    weights = np.bincount(indices)
    if len(distinct) <= _SAMPLE or not (found := _in_bulk(name, distinct, weights, decide)):
        reading = decide(dict(zip(distinct, weights.tolist(), strict=True)))
        found = reading.column(name, list(distinct)), reading
    return replace(found[0], codes=found[0].codes.take(indices)), found[1]


def _in_bulk(name: str, texts: PackedTexts, weights: Weights | None, decide: Decide) -> tuple[Column, Reading] | None:
    """None where the cells are too unlike each other, or leave a doubt."""
    weights = np.ones(len(texts), np.intp) if weights is None else weights
    opening = decide(Counter(texts[:_SAMPLE]))
    if opening.type == "text":
        return _text_column(name, texts, weights, decide)
    return None if opening.doubt else _figure_column(name, texts, weights, opening, decide)


def _text_column(name: str, texts: PackedTexts, weights: Weights, decide: Decide) -> tuple[Column, Reading] | None:
    reading = Reading("text", {})
    # A good many figures that are no amounts rule out both another type and a doubt.
    if texts.has_digits() and not _are_codes(texts[:_SAMPLE]):
        is_figure = texts.matching(r"\p{Nd}")
        figures, words = (_sample(texts, np.flatnonzero(mask), weights) for mask in (is_figure, ~is_figure))
        if is_figure.sum() > _SAMPLE and not _are_codes(list(figures)):
            return None
        if is_figure.sum() <= _SAMPLE and (reading := decide(figures | words)).type != "text":
            return None
    levels, codes = _ranked_words(texts)
    return Column(name, "text", texts, [], levels, codes), reading


def _are_codes(texts: Sequence[str]) -> bool:
    def is_code(text: str) -> bool:
        return not (either_number(text) or either_date(text)) and read_duration(text) is None and not is_gap(text)

    figures = [text for text in set(texts) if any(map(str.isdecimal, text))]
    return sum(map(is_code, figures)) > 0.9 * _SAMPLE


def _sample(texts: PackedTexts, rows: NDArray[np.intp], weights: Weights) -> Counter[str]:
    """The first of these rows. One that is no gap also weighs for the rest."""
    counts: Counter[str] = Counter()
    for row in rows[:_SAMPLE].tolist():
        counts[texts[row]] += int(weights[row])
    if stand_in := next((text for text in counts if not is_gap(text)), None):
        counts[stand_in] += int(weights[rows[_SAMPLE:]].sum())
    return counts


def _figure_column(
    name: str, texts: PackedTexts, weights: Weights, opening: Reading, decide: Decide
) -> tuple[Column, Reading] | None:
    if opening.type == "date":
        figures = _usual_dates(texts, opening.style, list(opening.amounts))
    else:
        figures = _usual_numbers(texts, opening.style) if opening.type == "number" else None
    if figures is None or not len(usual := np.flatnonzero(figures.is_usual)):
        return None
    odd_rows = np.flatnonzero(~figures.is_usual)
    odd_texts, which = PackedTexts(texts.array.take(odd_rows)).encoded
    if len(odd_texts) > _MOST_ODD_TEXTS:
        return None
    odd_counts = np.bincount(which, weights[odd_rows]).astype(int).tolist()

    # Of the usual cells, only the extremes and one with each mark could raise a doubt that the opening did not.
    marked = [
        int(np.searchsorted(texts.offsets - texts.offsets[0], at, "right")) - 1
        for mark in (b".", b",")
        if (at := texts.data.find(mark)) >= 0
    ]
    lowest, highest = (texts[int(usual[at])] for at in (figures.order.argmin(), figures.order.argmax()))
    counts = dict.fromkeys([*opening.amounts, *(texts[row] for row in marked), lowest], 0)
    reading = decide({**counts, highest: int(weights[usual].sum()), **dict(zip(odd_texts, odd_counts, strict=True))})
    if reading.doubt or (reading.type, reading.style) != (opening.type, opening.style):
        return None

    rows_of = {text: odd_rows[which == at] for at, text in enumerate(odd_texts)}
    amounts = {
        row: reading.amounts[text] for text in rows_of.keys() & reading.amounts for row in rows_of[text].tolist()
    }
    if not (found := _ranked(figures, amounts)):
        return None
    (levels, codes), words = found, sorted(set(map(word_key, reading.words)))
    for text in reading.words:
        codes[rows_of[text]] = len(levels) + words.index(word_key(text))
    return Column(name, reading.type, texts, levels, words, codes, reading.style), reading


def _usual_numbers(texts: PackedTexts, style: Style) -> Figures | None:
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


def _usual_dates(texts: PackedTexts, style: Style, examples: Sequence[str]) -> Figures | None:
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


def _ranked(figures: Figures, odd: Mapping[int, Decimal]) -> tuple[Late[Decimal], NDArray[np.int32]] | None:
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


def _ranked_words(texts: PackedTexts) -> tuple[Late[str], NDArray[np.int32]]:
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
