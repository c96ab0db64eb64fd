"""The notation of wordings, parsed, and the form in which their words are compared with a sentence's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from engine.lexicon.words import singular, tokenise

# Marks that shape a sentence and assert nothing. A question mark is not among them.
_SOFT = frozenset(",;:().!'\"“”‘`")
_DASHES = frozenset("-–—")
_SAME = {"an": "a", "have": "has", "had": "has", "are": "is", "was": "is", "were": "is", "does": "do", "did": "do"}


def softness(words: Sequence[str]) -> list[bool]:
    """Whether each token may be passed over. A dash or a point before a figure belongs to it."""
    following = [*words[1:], ""]
    return [
        (word in _SOFT or word in _DASHES) and not (word in (*_DASHES, ".") and after[:1].isdigit())
        for word, after in zip(words, following, strict=False)
    ]


@lru_cache(maxsize=5_000)
def hard_words(text: str) -> tuple[str, ...]:
    words = [token.text for token in tokenise(text)]
    return tuple(word for word, soft in zip(words, softness(words), strict=True) if not soft)


@lru_cache(maxsize=50_000)
def word_key(word: str) -> str:
    """Tense and number do not change what a sentence says of a table."""
    return _SAME.get(word) or singular(word)


_PIECE = re.compile(r"\$\w+|\{[^}]*\}|\[[^\]]*\]|<\w+\.\w+>|[()|~]|[^$(){<\[|~]+")
_REFERENCE = re.compile(r"(\w+)(?:([:@?])(.+))?")
_SLOT = re.compile(r"([@^]?)(\w+)(!?)")


class Tier(IntEnum):
    """How far a wording strays. The first two are exact, so they prove; a loose one only suggests."""

    WRITE = 0
    READ = 1
    LOOSE = 2


@dataclass(frozen=True, eq=False)
class Words:
    text: str
    words: tuple[str, ...]
    keys: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> Words:
        words = hard_words(text)
        return cls(text, words, tuple(map(word_key, words)))


@dataclass(frozen=True, eq=False)
class Choice:
    # Each option is one sequence, or two: for the high direction and for the low.
    options: Sequence[Sequence[Sequence[Piece]]]
    # What is worked out about it. A table's own choices must not outlive the table in a cache.
    memo: dict[Tier, Any] = field(default_factory=dict)

    @cached_property
    def sequences(self) -> list[tuple[Sequence[Piece], bool | None]]:
        """Each with whether it is of the low direction, if its option has two."""
        return [
            (sequence, bool(low) if len(option) > 1 else None)
            for option in self.options
            for low, sequence in enumerate(option)
        ]


@dataclass(frozen=True)
class Named:
    phrase: str


class Term(NamedTuple):
    """Words that the table supplies: a column's name or adjective, the noun for a row, the title."""

    variable: str
    form: str = ""


@dataclass(frozen=True)
class Requires:
    """No words. The column has one of these traits, or with `!` before it, lacks it."""

    variable: str
    traits: tuple[str, ...]


@dataclass(frozen=True)
class Mark:
    name: str


class Blank(NamedTuple):
    slot: str
    # A generated template keeps it as plain words.
    is_literal: bool = False


@dataclass(frozen=True)
class Part:
    role: str  # "test" or "scope", and in a report "other" or "part" too
    form: str


Piece = Words | Choice | Named | Term | Requires | Mark | Blank | Part
TIER_MARKS = {"read": Tier.READ, "loose": Tier.LOOSE}


@cache
def parse_wording(wording: str) -> Choice:
    """Brackets that hold the same text give the same choice, so the reader tries it once."""
    options: list[list[list[Piece]]] = [[[]]]
    depth, bracketed = 0, ""
    for text in _PIECE.findall(wording):
        if depth or text == "(":
            depth += (text == "(") - (text == ")")
            bracketed += text
            if not depth:
                options[-1][-1].append(parse_wording(bracketed[1:-1]))
                bracketed = ""
        elif text == "|":
            options.append([[]])
        elif text == "~":
            options[-1].append([])
        else:
            options[-1][-1] += _pieces(text, wording)
    if depth:
        raise ValueError(f"Unbalanced brackets in {wording!r}")
    return Choice(options)


def _pieces(text: str, wording: str) -> list[Piece]:
    inner = text[1:-1]
    if text[0] == "$":
        return [Named(text[1:])]
    if text[0] == "<":
        return [Part(*inner.split("."))]
    if text[0] == "[" and (slot := _SLOT.fullmatch(inner)):
        blank = Blank(slot[2], bool(slot[3]))
        around: dict[str, list[Piece]] = {
            "@": [Term("L", "before"), blank, Term("L", "after")],
            "^": [Term("L", "in"), Words.of(" "), blank],
        }
        return around.get(slot[1], [blank])
    if text.startswith("{+"):
        return [Mark(inner)]
    if text[0] == "{" and (reference := _REFERENCE.fullmatch(inner)):
        variable, mark, detail = reference.groups()
        if variable in (*TIER_MARKS, "not", "past", "present", "total", "average"):
            return [Mark(variable)]
        if mark in ("@", "?"):
            return [Requires(variable, tuple(("?" if mark == "?" else "") + trait for trait in detail.split(",")))]
        return [Term(variable, detail or "")]
    if text[0] in "[{)":
        raise ValueError(f"{text!r} is not understood in {wording!r}")
    return [Words.of(text.replace("«", "(").replace("»", ")"))]
