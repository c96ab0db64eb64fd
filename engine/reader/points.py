"""A point: one thing that a sentence claims or asks. train/reader/wordings/README.md says what each part means."""

from typing import NamedTuple, Protocol

from engine.reader.scenes.terms import NOTHING, Scene, Vectors

FIGURES = ("figure", "count", "best", "rank", "top", "topshare", "share", "sum", "difference", "growth", "ratio")
# In a table of tiers, a figure that is read as one of these mostly stands in a cell.
QUOTING = ("figure", "count", "best", "share")
NAMES = ("name", "which", "only")
TRUTHS = ("among", "more", "same", "steady", "all", "most", "some", "correlation")
# The shipped weights depend on the order of all of these.
OPERATIONS = ("none", "lacks", *FIGURES, *NAMES, *TRUTHS)
SIDES = ("unused", "both", "+", "-")
TESTS = ("EQ", "NEQ", "GT", "GEQ", "LT", "LEQ")
CHOICES: dict[str, tuple[object, ...]] = {
    "low": (False, True),
    "how": ("", "avg", "total", "median"),
    "change": ("", "change", "pct"),
    "place": tuple(range(1, 21)),
    "denied": (False, True),
    "hedge": ("", "~", "GT", "GEQ", "LT", "LEQ"),
}
# The parts that are terms, with the kinds of term that each may be.
POINTERS = {
    "measure": ("nothing", "time", "rows", "column", "spread", "run"),
    "other": ("nothing", "rows", "column", "spread", "run"),
    "by": ("nothing", "step", "rows", "column", "run"),
    "stated": ("nothing", "column", "member", "part", "literal"),
}
FILTERS = ("first", "latest", "previous", "member", "part", "literal")
# What a figure or a time in a filter is compared with.
COMPARED = ("time", "column", "spread", "run")
_RANKING = ("name", "best", "rank", "among")
_ONLY_FOR = {
    "hedge": FIGURES,
    "stated": NAMES,
    "change": _RANKING,
    "place": ("name", "best", "among", "top", "topshare"),
    "denied": (*NAMES, *TRUTHS),
}


class Filter(NamedTuple):
    term: int
    side: str = "both"
    test: str = "EQ"
    # For a figure or a time, the term that it is compared with.
    column: int = NOTHING


class Point(NamedTuple):
    # The token of its figure, name or gap, or the word that makes the claim.
    anchor: int
    operation: str
    measure: int = NOTHING
    # The second side's measure, where it differs.
    other: int = NOTHING
    by: int = NOTHING
    # The name or time that the words give as the answer.
    stated: int = NOTHING
    filters: tuple[Filter, ...] = ()
    low: bool = False
    how: str = ""
    change: str = ""
    place: int = 1
    denied: bool = False
    hedge: str = ""

    def has(self, part: str) -> bool:
        """Whether that part means anything to its operation."""
        return part not in _ONLY_FOR or self.operation in _ONLY_FOR[part]


class Guess(NamedTuple):
    point: Point
    probability: float


class Reading(NamedTuple):
    """What the reader makes of a scene, from its words alone."""

    # For each anchor in sentence order, the likeliest points first.
    points: list[list[Guess]]
    # Tokens for something that the table does not have, with how sure the reader is of each.
    foreign: dict[int, float]


class Reader(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def vectors(self) -> Vectors: ...

    def read(self, scene: Scene) -> Reading: ...
