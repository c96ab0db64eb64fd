"""The words of sentences and of tables, and the vocabulary of a network that is trained from nothing."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.lexicon.words import STOP_WORDS, singular
from engine.tables.table import Table

END, UNKNOWN, SLOT, SEPARATOR, _NUMBER, _YEAR = range(6)
SLOT_MARK, SEPARATOR_MARK = "[ENT]", "[SEP]"
_RESERVED = ("<end>", "<unknown>", SLOT_MARK, SEPARATOR_MARK, "<number>", "<year>")
_APART = re.compile(r",(?!\d)|(?<!\d),|['’]s\b|\[ENT\]")
_FILE = "vocabulary.json"

MOST_COLUMNS, MOST_ROWS, MOST_WORDS = 24, 64, 16
TITLE, HEADER, CELL = PARTS = range(3)
_LONGEST_TEXT = 200


def split(text: str) -> list[str]:
    return _APART.sub(r" \g<0> ", text).split()


def key_of(word: str) -> str:
    """Only the two marks keep their capitals, so no cell is taken for one."""
    return word if word in (SLOT_MARK, SEPARATOR_MARK) else word.lower()


def without_full_stop(sentence: str) -> str:
    return sentence.strip().removesuffix(".").rstrip()


def as_a_sentence(text: str) -> str:
    joined = re.sub(r" (,|['’]s\b)", r"\1", " ".join(text.split()))
    return joined[:1].upper() + joined[1:] + ("" if joined.endswith((".", "?", "!")) or not joined else ".")


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.ids = {word: at for at, word in enumerate(words) if at in (SLOT, SEPARATOR) or at >= len(_RESERVED)}

    @classmethod
    def build(cls, groups: Iterable[Iterable[str]], most: int) -> Vocabulary:
        """A word counts once in each group, such as a table's sentences, so that one table's names stay out."""
        counts = Counter(word for group in groups for word in set(group) if word not in _RESERVED)
        return cls([*_RESERVED, *sorted(counts, key=lambda word: (-counts[word], word))[:most]])

    def __len__(self) -> int:
        return len(self.words)

    def nearest(self, key: str) -> int:
        """The word's id, or its singular's, or that of its shape."""
        if found := self.ids.get(key) or self.ids.get(singular(key)):
            return found
        return UNKNOWN if not key[0].isdigit() else _YEAR if re.fullmatch(r"(1[89]|20)\d\d", key) else _NUMBER

    @property
    def unwritten(self) -> list[int]:
        return [UNKNOWN, _NUMBER, _YEAR]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.words), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Vocabulary:
        return cls(json.loads((folder / _FILE).read_bytes()))


class Word(NamedTuple):
    """As Field-Infusing reads it: with its field, its row and its place in its cell."""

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
