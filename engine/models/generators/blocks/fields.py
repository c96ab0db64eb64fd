"""A table as Field-Infusing reads it: each word with its field, its row and its place in its cell."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.lexicon.words import STOP_WORDS, singular
from engine.models.generators.blocks.words import Vocabulary, key_of, split
from engine.tables.table import Table

MOST_COLUMNS, MOST_ROWS, MOST_WORDS = 24, 64, 16
TITLE, HEADER, CELL = PARTS = range(3)
_LONGEST_TEXT = 200


class Word(NamedTuple):
    text: str
    part: int
    # From 1. The title has neither, and a header no row.
    column: int
    row: int
    from_start: int
    from_end: int


class Fields(NamedTuple):
    # [words, 8]: the word's id, its id as copied, that of its singular or -1, and then the numbers of `Word`.
    array: NDArray[np.int32]
    # Words that can only be copied. Their ids follow the vocabulary's.
    extra: dict[str, int]
    # By id, where the table writes a word with capitals.
    capitalised: dict[int, str]


def table_words(table: Table, context: int) -> list[Word]:
    """The title, the headers, and whole rows from the top while they fit."""
    columns = list(enumerate(table.columns[:MOST_COLUMNS], 1))
    words = list(_words(table.title, TITLE, 0, 0))
    words += [word for at, column in columns for word in _words(column.name.strip() or "-", HEADER, at, 0)]
    for row in range(min(table.row_count, MOST_ROWS)):
        own = [word for at, column in columns for word in _words(column.texts[row], CELL, at, row + 1)]
        if len(words) + len(own) > context and row:
            break
        words += own
    return words


def _words(text: str, part: int, column: int, row: int) -> Iterator[Word]:
    found = split(text[:_LONGEST_TEXT])[:MOST_WORDS]
    return (Word(word, part, column, row, at, len(found) - 1 - at) for at, word in enumerate(found))


def fields_of(table: Table, vocabulary: Vocabulary, context: int) -> Fields:
    extra: dict[str, int] = {}
    capitalised: dict[int, str] = {}

    def copied(key: str) -> int:
        return vocabulary.ids.get(key) or extra.setdefault(key, len(vocabulary) + len(extra))

    rows = []
    for word in table_words(table, context):
        key = word.text.lower()
        # LogicNLG's nouns are lemmas: its sentences say "united state".
        lemma = singular(key) if key.isalpha() else key
        own, other = copied(key), -1 if lemma == key else copied(lemma)
        rows.append((vocabulary.nearest(key), own, other, *word[1:]))
        if key != word.text and word.part != HEADER and key not in STOP_WORDS:
            capitalised.setdefault(own, word.text)
            capitalised.setdefault(other, word.text[: len(lemma)] if key.startswith(lemma) else lemma)
    return Fields(np.array(rows, np.int32), extra, capitalised)


def ids_of(text: str, fields: Fields, vocabulary: Vocabulary) -> list[int]:
    keys = map(key_of, split(text))
    return [vocabulary.ids.get(key) or fields.extra.get(key) or vocabulary.nearest(key) for key in keys]


def text_of(ids: list[int], fields: Fields, vocabulary: Vocabulary) -> str:
    extra, size = list(fields.extra), len(vocabulary)
    return " ".join(
        fields.capitalised.get(at) or (vocabulary.words[at] if at < size else extra[at - size]) for at in ids
    )
