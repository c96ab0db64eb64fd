"""A lesson, and the finding of its terms in a scene."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.errors import Span
from engine.lexicon.words import fold
from engine.profile.layout.timeline import timeline
from engine.reader.points import Point
from engine.reader.scenes.terms import FIXED, TIME, Scene

# What the wordings' notation and the labels' have in common.
TESTS = {"": "EQ", "=": "EQ", "!": "NEQ", ">": "GT", ">=": "GEQ", "<": "LT", "<=": "LEQ", "!=": "NEQ"}
SETTINGS: dict[str, tuple[str, Any]] = {
    "low": ("low", True),
    "not": ("denied", True),
    **{word: ("how", word) for word in ("avg", "total", "median")},
    **{word: ("change", word) for word in ("change", "pct")},
}


class Unteachable(Exception):  # noqa: N818
    """The sentence does not suit this table, or a term that it needs was not found."""


class Lesson(NamedTuple):
    scene: Scene
    points: Sequence[Point]
    # The tokens for what the table lacks, or None where they are not known.
    foreign: Sequence[int] | None = ()
    # Whether the sentence has no other points.
    is_whole: bool = True
    # If it may have others, the tokens that anchor none.
    unclaimed: Sequence[int] = ()


def tokens_in(scene: Scene, span: Span) -> list[int]:
    return [at for at, token in enumerate(scene.tokens) if token.start < span[1] and token.end > span[0]]


def anchor_at(scene: Scene, span: Span) -> int:
    """The first word there, or the start of the literal that holds it."""
    for at in tokens_in(scene, span):
        if at in scene.literal_at:
            return scene.terms[scene.literal_at[at]].tokens[0]
        if scene.tokens[at].is_word:
            return at
    raise Unteachable("an anchor has no word")


def literal_term(scene: Scene, span: Span) -> int:
    for at in tokens_in(scene, span):
        if at in scene.literal_at:
            return scene.literal_at[at]
    raise Unteachable(f"“{scene.text[slice(*span)]}” is not read as a figure or a time")


def member_term(scene: Scene, column: int, cell: str) -> int:
    for at, term in enumerate(scene.terms):
        if term.kind == "member" and column in term.columns and fold(term.text) == fold(cell):
            return at
    raise Unteachable("a name was not retrieved")


def column_term(scene: Scene, column: int) -> int:
    for at, term in enumerate(scene.terms):
        if term.kind in ("column", "spread") and column in term.columns:
            return at
    raise Unteachable("a column was not retrieved")


def column_or_time(scene: Scene, column: int) -> int:
    return TIME if (column,) == timeline(scene.table).positions else column_term(scene, column)


def ranked_by(scene: Scene, column: int) -> int:
    """The term for what a name of this column stands for: in the timeline, its step."""
    if (term := column_or_time(scene, column)) != TIME:
        return term
    return FIXED.index(timeline(scene.table).axes[0].step.replace("season", "year"))
