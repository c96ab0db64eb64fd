"""Typing a long column. The rules see a sample that has every cell which could change their verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.tables.cells import is_gap, word_key
from engine.tables.column import Column
from engine.tables.dates import read_date, read_duration
from engine.tables.long.figures import ranked, usual_dates, usual_numbers
from engine.tables.long.packed import PackedTexts
from engine.tables.long.words import ranked_words
from engine.tables.numbers import read_number
from engine.tables.readings import Decide, Reading
from engine.tables.texts import Texts

Weights = NDArray[np.intp]

_SAMPLE = 120
_MOST_ODD_TEXTS = 50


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
        return _text(name, texts, weights, decide)
    return None if opening.doubt else _figures(name, texts, weights, opening, decide)


def _text(name: str, texts: PackedTexts, weights: Weights, decide: Decide) -> tuple[Column, Reading] | None:
    reading = Reading("text", {})
    # A good many figures that are no amounts rule out both another type and a doubt.
    if texts.has_digits() and not _are_codes(texts[:_SAMPLE]):
        is_figure = texts.matching(r"\p{Nd}")
        figures, words = (_sample(texts, np.flatnonzero(mask), weights) for mask in (is_figure, ~is_figure))
        if is_figure.sum() > _SAMPLE and not _are_codes(list(figures)):
            return None
        if is_figure.sum() <= _SAMPLE and (reading := decide(figures | words)).type != "text":
            return None
    levels, codes = ranked_words(texts)
    return Column(name, "text", texts, [], levels, codes), reading


def _are_codes(texts: Sequence[str]) -> bool:
    def is_code(text: str) -> bool:
        amounts = (read_number(text), read_number(text, True), read_date(text), read_date(text, True))
        return not any(amounts) and read_duration(text) is None and not is_gap(text)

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


def _figures(
    name: str, texts: PackedTexts, weights: Weights, opening: Reading, decide: Decide
) -> tuple[Column, Reading] | None:
    if opening.type == "date":
        figures = usual_dates(texts, opening.style, list(opening.amounts))
    else:
        figures = usual_numbers(texts, opening.style) if opening.type == "number" else None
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
    if not (found := ranked(figures, amounts)):
        return None
    (levels, codes), words = found, sorted(set(map(word_key, reading.words)))
    for text in reading.words:
        codes[rows_of[text]] = len(levels) + words.index(word_key(text))
    return Column(name, reading.type, texts, levels, words, codes, reading.style), reading
