"""What the entailment judge is shown: a sentence's words with how each meets the table, and the cells beside them.

No clue is a verdict. Weights depend on the order and the sizes of `CLUES`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, combinations
from typing import NamedTuple

from engine.lexicon.times import MONTH_NAMES

Place = tuple[int, int]
Words = tuple[str, ...]
LONGEST_NAME, _LONGEST_PART = 10, 3
MOST_ROWS, MOST_COLUMNS = 200, 40
_WORD = re.compile(r"\d+(?:[.:]\d+)*|[^\W\d_]+")
_FIGURE = re.compile(r"(?:^- ?)?\d+(?:\.\d+)?(?::\d\d(?:\.\d+)?)*")
_MONTHS = [name[:3] for name in MONTH_NAMES]
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b")
# TabFact's sentences are lemmatised.
_LEMMAS = {
    form: lemma
    for lemma, *forms in map(
        str.split,
        "be is are was were been;have has had;do did does;win won;lose lost;take took taken;hold held;come came;"
        "go went;make made;get got;write wrote written;run ran;lead led;build built;1 one once;2 two twice;3 three;"
        "4 four;5 five;6 six;7 seven;8 eight;9 nine;10 ten;0 zero".split(";"),
    )
    for form in forms
}
COMMON = frozenset("a an the of in on at to for from by with and or be have it s st nd rd th no not than".split())

MOST_WORDS, _MOST_NAMES, _MOST_COLUMNS = 48, 4, 4
CLUES = {
    "place": MOST_WORDS + 1,
    # Nothing, the title, a header, a whole cell, part of one, a figure that no cell has, or a cell beside a name.
    "kind": 7,
    "rows": 7,
    # Whether a name shares a row with the one before it, the one after it, and any other.
    "before": 4,
    "after": 4,
    "any": 4,
    "rank": 7,
    "column_is_named": 3,
    # Against the name before and the name after, in the same column.
    "than_before": 4,
    "than_after": 4,
    "end": 4,
    "is_commonest": 3,
    # What a figure equals: a name's count of rows, a count of the table's, or something computed of a column.
    "name_count": 5,
    "table_count": 5,
    "computed": 6,
    "bound_count": 3,
    # Where a figure lies against the named rows' cells in the nearest named column.
    "against": 5,
}
_FIRST = dict(zip(CLUES, accumulate([0, *CLUES.values()]), strict=False))


@lru_cache(maxsize=100_000)
def _lemma(word: str) -> str:
    word = _LEMMAS.get(word, word)
    return re.sub(r"(?<=[a-z]{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$", "", word)


def words_of(text: str) -> Words:
    return tuple(map(_lemma, _WORD.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text.lower()))))


def amount_of(text: str) -> float | None:
    """Anything by which cells can be put in order: a date, a time, a sum's total, or the first figure."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text.lower()[:100]).rpartition("=")[2].strip()
    if month := _MONTH.search(text):
        figures = [int(figure) for figure in re.findall(r"\d+", text)]
        year, day = (next((n for n in figures if low <= n <= high), 0) for low, high in ((1000, 2200), (1, 31)))
        return year * 372.0 + _MONTHS.index(month[1]) * 31 + day
    if not (found := _FIGURE.search(text)):
        return None
    return sum(float(part.replace(" ", "")) * 60**at for at, part in enumerate(reversed(found[0].split(":"))))


class Grid:
    """A table's texts, indexed. It owes nothing to the parser, whose rules change."""

    def __init__(self, title: str, rows: Sequence[Sequence[str]]) -> None:
        """The first row is the header."""
        header, *body = (list(row[:MOST_COLUMNS]) for row in rows[: MOST_ROWS + 1])
        columns = [[row[at] if at < len(row) else "" for row in body] for at in range(len(header))]
        self.size, self.title = len(body), frozenset(words_of(title)) - COMMON
        self.headers = [words_of(name) for name in header]
        self.keys = [[words_of(text[:200]) for text in column] for column in columns]
        self.counts = [Counter(column) for column in self.keys]
        self.amounts = [list(map(amount_of, column)) for column in columns]
        # A column is in order only if most of its cells have an amount.
        self.ordered = [sorted(set(known)) if 2 * len(known) > len(body) else [] for known in map(_known, self.amounts)]
        self.whole: dict[Words, set[Place]] = defaultdict(set)
        self.parts: dict[Words, set[Place]] = defaultdict(set)
        for column, keys in enumerate(self.keys):
            for row, key in enumerate(keys):
                self.whole[key].add((row, column))
                for start in range(min(len(key), LONGEST_NAME)):
                    for end in range(start + 1, min(start + _LONGEST_PART, len(key)) + 1):
                        self.parts[key[start:end]].add((row, column))

    def rank(self, row: int, column: int) -> int:
        """0 for none; then highest, lowest, second highest, second lowest, upper half and lower half."""
        amount, ordered = self.amounts[column][row], self.ordered[column]
        if amount is None or len(ordered) < 2:
            return 0
        ends = [ordered[-1], ordered[0], ordered[-2], ordered[1]]
        return 1 + ends.index(amount) if amount in ends else 5 + (amount < ordered[len(ordered) // 2])

    def known(self, column: int, rows: Sequence[int] | None = None) -> list[float]:
        own = self.amounts[column]
        return _known(own if rows is None else [own[row] for row in rows]) if self.ordered[column] else []


def _known(amounts: Sequence[float | None]) -> list[float]:
    return [amount for amount in amounts if amount is not None]


class Token(NamedTuple):
    word: str
    # Rows of one embedding, one for each of `CLUES`.
    clues: list[int]


class _Name(NamedTuple):
    start: int
    end: int
    is_whole: bool
    places: set[Place]
    rows: frozenset[int]
    figure: float | None


def tokens_of(grid: Grid, sentence: str) -> list[Token]:
    words = words_of(sentence)[:MOST_WORDS] or ("a",)
    headed = [{c for c, header in enumerate(grid.headers) if word in header and word not in COMMON} for word in words]
    shares = Counter(column for columns in headed for column in columns)
    named = sorted(shares, key=lambda column: (-shares[column] / len(grid.headers[column]), column))[:_MOST_COLUMNS]
    found = list(_names(grid, words, named))
    # One digit is more often a count than a cell, so names are compared with each other without it.
    names = [name for name in found if name.figure is None or name.figure > 9] or found
    clues = [{"place": at + 1, "kind": 2 if headed[at] else int(word in grid.title)} for at, word in enumerate(words)]
    for name in found:
        own = _of_a_name(grid, name, names, named)
        for at in range(name.start, name.end):
            clues[at] |= own
    for at, word in enumerate(words):
        if (figure := _figure(word)) is not None:
            others = [name for name in names if not name.start <= at < name.end]
            nearest = min(
                ((abs(at - n), c) for n, own in enumerate(headed) for c in own if grid.ordered[c]), default=None
            )
            clues[at] |= _of_a_figure(grid, figure, others, named, words, nearest and nearest[1])
            clues[at]["kind"] = clues[at]["kind"] or 5
    described = [*zip(words, clues, strict=True), *_cells_beside(grid, names[:_MOST_NAMES], named)]
    return [Token(word, [first + own.get(name, 0) for name, first in _FIRST.items()]) for word, own in described]


def _figure(word: str) -> float | None:
    with suppress(ValueError):
        return float(word) if word[0].isdigit() else None
    return None


def _names(grid: Grid, words: Words, named: Sequence[int]) -> Iterator[_Name]:
    """Longest first, from the left."""
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + LONGEST_NAME), start, -1):
            key = words[start:end]
            is_whole, is_a_header = key in grid.whole, any(set(key) - COMMON <= set(own) for own in grid.headers)
            places = grid.whole.get(key) or (None if {key[0], key[-1]} & COMMON else grid.parts.get(key))
            if places and not COMMON.issuperset(key) and (is_whole or not is_a_header):
                places = {place for place in places if place[1] in named} or places
                figure = _figure(key[0]) if len(key) == 1 else None
                yield _Name(start, end, is_whole, places, frozenset(row for row, _ in places), figure)
                start = end - 1
                break
        start += 1


def _of_a_name(grid: Grid, name: _Name, names: Sequence[_Name], named: Sequence[int]) -> dict[str, int]:
    others = [other for other in names if other is not name]
    before = next((other for other in reversed(others) if other.start < name.start), None)
    after = next((other for other in others if other.start > name.start), None)
    shared = frozenset().union(*(other.rows for other in others))
    row, column = min(name.places, key=lambda place: (place[0] not in shared, place))
    count = len(name.rows)
    return {
        "kind": 3 if name.is_whole else 4,
        "rows": 6 if count == grid.size else 5 if 2 * count > grid.size else min(count, 4),
        "before": _meeting(name, before),
        "after": _meeting(name, after),
        "any": min((_meeting(name, other) for other in others), default=0),
        "rank": grid.rank(row, column),
        "column_is_named": 1 + (column in named),
        "than_before": _than(grid, column, row, before),
        "than_after": _than(grid, column, row, after),
        "end": 1 if 0 in name.rows else 2 if grid.size - 1 in name.rows else 3,
        "is_commonest": 1 + (count > 1 and count >= max(grid.counts[column].values())),
    }


def _meeting(name: _Name, other: _Name | None) -> int:
    """In a row, or else in a column, or not at all."""
    if other is None:
        return 0
    return 1 if name.rows & other.rows else 2 if {c for _, c in name.places} & {c for _, c in other.places} else 3


def _than(grid: Grid, column: int, row: int, other: _Name | None) -> int:
    own, theirs = grid.known(column, [row]), grid.known(column, sorted(other.rows) if other else [])
    return 0 if not own or not theirs else 1 if own[0] > theirs[0] else 2 if own[0] < theirs[0] else 3


def _of_a_figure(
    grid: Grid, figure: float, names: Sequence[_Name], named: Sequence[int], words: Words, nearest: int | None
) -> dict[str, int]:
    scopes = [name.rows for name in names[:6]]
    counts, joint = [len(rows) for rows in scopes], [len(a & b) for a, b in combinations(scopes, 2)]
    distinct = [len(grid.counts[column]) for column in named]
    commonest = [max(grid.counts[column].values(), default=0) for column in named]
    columns = [c for c in named if grid.ordered[c]] or [c for c, own in enumerate(grid.ordered) if own][:6]
    lists = [own for c in columns for rows in (None, *map(sorted, scopes)) if len(own := grid.known(c, rows)) > 1]
    firsts = [grid.known(column, [min(rows) for rows in scopes]) for column in columns]
    bounds = {bound for word in words if (bound := _figure(word)) is not None and bound != figure}
    passing = [
        sum(test(amount, bound) for amount in grid.known(column))
        for column in columns
        for bound in sorted(bounds)[:3]
        for test in (float.__gt__, float.__lt__, float.__ge__, float.__le__)
    ]
    cells = grid.known(nearest, sorted(scopes[0]) if scopes else None) if nearest is not None else []

    def first(*lists_of: Sequence[float]) -> int:
        hits = (any(abs(figure - own) <= 0.002 * abs(own) + 0.006 for own in values) for values in lists_of)
        return next((at for at, hit in enumerate(hits, 1) if hit), len(lists_of) + 1)

    return {
        "name_count": first(counts, joint, [grid.size - count for count in counts]) if names else 0,
        "table_count": first([grid.size], distinct, commonest),
        "computed": first(
            [sum(own) for own in lists],
            [sum(own) / len(own) for own in lists],
            [abs(a - b) for own in firsts for a, b in combinations(own, 2)],
            [max(own) - min(own) for own in lists],
        ),
        "bound_count": first(passing) if passing else 0,
        "against": 0
        if not cells
        else 1
        if figure > max(cells)
        else 2
        if figure < min(cells)
        else 3 + (figure in cells),
    }


def _cells_beside(grid: Grid, names: Sequence[_Name], named: Sequence[int]) -> Iterator[tuple[str, dict[str, int]]]:
    """Each stands in its name's place, under the first word of its header."""
    ordered = [column for column, own in enumerate(grid.ordered) if own]
    columns = list(dict.fromkeys([*named, *ordered[:1], *ordered[-1:]]))[:_MOST_COLUMNS]
    for at, name in enumerate(names):
        before, after = names[at - 1] if at else None, names[at + 1] if at + 1 < len(names) else None
        for column in columns:
            row = min(name.rows, key=lambda row: (grid.rank(row, column), row))
            count = grid.counts[column][grid.keys[column][row]]
            clues = {"place": name.start + 1, "kind": 6, "rows": min(count, 4), "rank": grid.rank(row, column)}
            clues |= {"than_before": _than(grid, column, row, before), "than_after": _than(grid, column, row, after)}
            is_shared = after is not None and grid.keys[column][row] == grid.keys[column][min(after.rows)]
            clues |= {"column_is_named": 1 + (column in named), "after": int(is_shared)}
            yield (*grid.headers[column], "a")[0], clues
