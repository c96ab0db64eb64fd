"""Making a typed column of its cells."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, repeat

import numpy as np

from engine.tables.cells import missing_rows
from engine.tables.column import ABSENT, Column
from engine.tables.conventions import Conventions
from engine.tables.long_columns import ranked, regular_cells
from engine.tables.readings import Reading, reading_of
from engine.tables.scanning import BORDER, joined
from engine.tables.values import Key, fold

_CITATION = re.compile(r"(?<=[^\s\]])(?:\s*\[(?:[1-9]\d{0,2}|[a-z]|(?:note|nb|n) ?\d+)\])+$")
_LONG = 3000
_SAMPLE = 300
_MOST_ODD_TEXTS = 50

Decide = Callable[[Mapping[str, int]], Reading]


def type_column(
    name: str, texts: Sequence[str], summary_rows: Sequence[int], conventions: Conventions, chosen: str | None = None
) -> tuple[Column, list[str]]:
    """The column and notes on how it was read. `chosen` is the type that a person gave it."""
    data = list(texts)
    for row in summary_rows:
        data[row] = ""
    decide = partial(reading_of, name, conventions=conventions, chosen=chosen)
    column, reading = _in_bulk(name, data, decide) or _by_text(name, data, decide)
    notes = [f"Column “{name}” {remark}" for remark in (reading.doubt, reading.note) if remark]
    if reading.type != "text" and reading.words:
        notes.append(f"Column “{name}” has words such as “{reading.words[0]}”, which sums and comparisons skip.")
    return replace(column, texts=texts, doubt=notes[0] if reading.doubt else ""), notes


def _by_text(name: str, texts: Sequence[str], decide: Decide) -> tuple[Column, Reading]:
    counts = Counter(texts)
    reading = decide(counts)
    if reading.type == "text" and len(counts) * 2 > len(texts):
        return _distinct_words(name, texts), reading
    keys: dict[str, Key] = {**dict(zip(reading.words, _folded(reading.words), strict=True)), **reading.amounts}
    return Column.from_keys(name, reading.type, texts, keys, (), reading.style), reading


def _distinct_words(name: str, texts: Sequence[str]) -> Column:
    """Where few texts recur, it is quicker to take every row than to look each one up."""
    keys = _folded(texts)
    for row in missing_rows(texts):
        keys[row] = BORDER
    words = sorted(dict.fromkeys(keys))
    words = [word for word in words if word != BORDER] if BORDER in words[:2] else words
    code_of = dict(zip(words, count(), strict=False))
    return Column(name, "text", texts, [], words, np.fromiter(map(code_of.get, keys, repeat(ABSENT)), np.int32))


def _folded(texts: Sequence[str]) -> list[str]:
    """The form in which words are compared. Italy[3] is Italy."""
    cells = joined(texts)
    if "]" in cells:
        cells = joined(_CITATION.sub("", text) if text[-1:] == "]" and len(text) < 200 else text for text in texts)
    folded = fold(cells).replace(f" {BORDER}", BORDER).replace(f"{BORDER} ", BORDER)
    return folded.split(BORDER)[1:-1] if texts else []


def _in_bulk(name: str, texts: Sequence[str], decide: Decide) -> tuple[Column, Reading] | None:
    """For a long column of figures that are nearly all written alike, and that leave no doubt."""
    if len(texts) < _LONG or len(counts := Counter(texts[:_SAMPLE])) < 0.8 * _SAMPLE:
        return None
    opening = decide(counts)
    if opening.doubt or not (regular := regular_cells(texts, opening.type, opening.style)):
        return None
    odd = Counter(texts[row] for row in regular.odd_rows)
    if len(odd) > _MOST_ODD_TEXTS:
        return None
    # Of the regular cells, only the extremes and one with each mark could raise a doubt that the opening did not.
    extremes = [texts[regular.rows[at]] for at in (regular.order.argmin(), regular.order.argmax())]
    cells = joined(texts)
    marked = [texts[cells.count(BORDER, 0, at) - 1] for mark in ".," if (at := cells.find(mark)) >= 0]
    reading = decide({**dict.fromkeys([*counts, *marked, *extremes], 0), extremes[0]: len(regular.rows), **odd})
    if reading.doubt or (reading.type, reading.style) != (opening.type, opening.style):
        return None
    amounts = {row: reading.amounts[texts[row]] for row in regular.odd_rows if texts[row] in reading.amounts}
    if not (found := ranked(regular, amounts, len(texts))):
        return None
    levels, codes = found
    keys = dict(zip(reading.words, _folded(reading.words), strict=True))
    words = sorted(set(keys.values()))
    for row in regular.odd_rows:
        if texts[row] in keys:
            codes[row] = len(levels) + words.index(keys[texts[row]])
    return Column(name, reading.type, texts, levels, words, codes, reading.style), reading
