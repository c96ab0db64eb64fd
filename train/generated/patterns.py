"""The notation of wordings.toml, which its opening comment explains."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from random import Random

_PIECE = re.compile(r"\$\w+|\{[^}]*\}|[()|~]|[^$(){|~]+")

# Text, a {reference}, a $phrase, or a list of alternatives, each with its wordings for (high, low).
Piece = str | list[list[list["Piece"]]]


@cache
def _parse(pattern: str) -> list[Piece]:
    stack: list[list[list[list[Piece]]]] = [[[[]]]]
    for piece in _PIECE.findall(pattern):
        if piece == "(":
            stack.append([[[]]])
        elif piece == ")":
            closed = stack.pop()
            stack[-1][-1][-1].append(closed)
        elif piece == "|":
            stack[-1].append([[]])
        elif piece == "~":
            stack[-1][-1].append([])
        else:
            stack[-1][-1][-1].append(piece)
    if len(stack) != 1:
        raise ValueError(f"Unbalanced brackets in {pattern!r}")
    return [stack[0]]


def expand(
    pattern: str, phrases: Mapping[str, str], refer: Callable[[str], str | None], low: bool, random: Random
) -> str | None:
    """One wording at random, or None if none fits. `refer` gives a reference's words, or None to refuse it."""

    def sequence(pieces: list[Piece]) -> str | None:
        text = ""
        for piece in pieces:
            if (words := one(piece)) is None:
                return None
            text += words
        return text

    def one(piece: Piece) -> str | None:
        if isinstance(piece, list):
            options = (sequence(option[-1 if low else 0]) for option in random.sample(piece, len(piece)))
            return next((text for text in options if text is not None), None)
        if piece.startswith("$"):
            return sequence(_parse(phrases[piece[1:]]))
        return refer(piece[1:-1]) if piece.startswith("{") else piece

    return sequence(_parse(pattern))
