"""Words as the data sets split them, and the vocabulary of a network that is trained from nothing."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.lexicon.words import singular

END, UNKNOWN, SLOT, SEPARATOR, _NUMBER, _YEAR = range(6)
SLOT_MARK, SEPARATOR_MARK = "[ENT]", "[SEP]"
_RESERVED = ("<end>", "<unknown>", SLOT_MARK, SEPARATOR_MARK, "<number>", "<year>")
_APART = re.compile(r",(?!\d)|(?<!\d),|['’]s\b|\[ENT\]")
_FILE = "vocabulary.json"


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
