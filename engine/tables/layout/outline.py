"""The tree of a table's rows, from its headings and indents, and the rows that are no data by their words alone."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import NamedTuple

from engine.tables.cells import WORD, YEAR, Row, filled, is_missing, shape, without_footnotes
from engine.tables.grids.nesting import MOST_OUTLINED, summing_share
from engine.tables.grids.sheet import Rows
from engine.tables.grids.texts import ListedTexts
from engine.tables.layout.headers import SAMPLE, figure_columns, is_heading, is_no_result, repeats_names
from engine.tables.values import fold

_DEEPEST = 8
OF_WHICH = re.compile(
    r"[-–•\s]*(?:of wh(?:ich|om)|o/w|thereof|davon|darunter|dont|di cui|waarvan|varav|heraf|de l[oa]s cuales)\b",
    re.IGNORECASE,
)
# Where spaces would be lost, people indent with these.
_BULLETS = re.compile(r"(?:[-–—•·>→↳] ?|\.){2,}(?=[^\W\d])|[-–—•·>→↳] (?=[^\W\d])")
# As accounts are named: "4100 Rent".
_CODED = re.compile(r"\d{3,} [^\W\d]{3}")
_OTHER_SCRIPTS = "合計|総計|小計|合计|总计|小计|합계|총계|итого|всего"
_SUMMARY = re.compile(
    r"(?:(?:grand|career|overall) )?(?:sub[- ]?)?totals?(?: ?\(.*\)|:? \d+ \w+)? ?[:.]?"
    r"|(?:totale|totaal|totalt|total général|total general|(?:ins)?gesamt|(?:gesamt|zwischen)?summe):?"
    rf"|(?:{_OTHER_SCRIPTS}):?|net: .*"
)
_SUBTOTAL = re.compile(r"grand totals?:?|sub[- ]?totals?\b.*|.* sub-?total:?")
# One search finds every label that could name a total, here or by its figures.
TOTAL_WORDS = (
    rf"{_OTHER_SCRIPTS}|\bnet:|(?:gesamt|summe|totaa?l[est]?|\b(?:all|ensemble|overall|career|combined|sum))\b"
)
_TOTAL = re.compile(TOTAL_WORDS, re.IGNORECASE)
# A label that may stand for all its neighbours.
EVERYTHING = re.compile(r"(?:all|both|overall|sum)\b(?!-| other| but| remaining)|totals?\b|.*\btotal$|persons$")
# What the figures below are out of.
_SCALE = re.compile(
    r"(?:(?:marked )?out of|points possible|(?:max(?:imum)?|full) (?:marks?|points|score)"
    r"|(?:un)?weighted (?:base|sample)|sample size):?",
    re.IGNORECASE,
)
_MOST_UNIT_ROWS, _MOST_FIELDS = 3, 12
# These may fill a row of data.
_ANSWERS = set("yes true false pass fail agree disagree neutral low medium high good".split())


class Level(NamedTuple):
    """A column that the layout gives, with a label in every row."""

    kind: str
    texts: ListedTexts


@dataclass(frozen=True)
class Outline:
    # The table's cells, with a label repeated in the rows that it runs on over.
    body: Rows
    levels: Sequence[Level] = ()
    # Rows that only name those below them.
    headings: Sequence[int] = ()
    # Each row that has figures of its own and rows under it, with the next rows under it that have figures.
    parents: Mapping[int, Sequence[int]] = field(default_factory=dict)
    # Rows that say that they are some of the row above.
    of_which: Sequence[int] = ()


def indent_of(text: str) -> int:
    """In spaces."""
    return len(text[: len(text) - len(text.lstrip())].expandtabs(4)) if text.strip() else 0


def read_outline(corner: str, body: Rows, indents: Sequence[Sequence[int]]) -> Outline:
    """`corner` heads the first column, and `indents` has those of the first columns."""
    if len(body.columns) < 2 or not 1 < len(body) <= MOST_OUTLINED:
        return Outline(body)
    rows = list(body)
    figures = figure_columns([row for row in rows[: 2 * SAMPLE] if row[0] and len(set(filled(row))) > 1] or rows[:1])
    lines = {at: text for at, row in enumerate(rows[:-1]) if (text := _line_across(row, corner, figures))}
    lines = lines if 2 * len(lines) <= len(rows) else {}
    place, steps = _indented_column(rows, indents, lines)
    labels = [row[place] or row[0] for row in rows]
    if not any(steps) and not _BULLETS.match(labels[0]):
        steps = [len(found[0]) if (found := _BULLETS.match(label)) else 0 for label in labels]
    of_which = _of_which(rows, labels, steps, figures)
    headings = _headings(body, rows, steps, lines)
    paths = _paths(labels, steps, headings, lines)
    if any(steps) and summing_share(rows[::-1], steps[::-1]) > 0.5 > summing_share(rows, steps):
        # Under headings the tree is right already, unless a sum would head the rows after it.
        if not (headings or lines) or not headings.issuperset(row for path in paths for row in path):
            paths = _closed_paths(labels, steps, {*headings, *lines})
    if not _is_meant(paths, steps, headings, of_which):
        paths = _paths(labels, [0] * len(rows), headings, lines)
    if 2 * len(headings) > len(rows) + any(steps) * len(rows) // 2:
        headings, paths = set(), [[] for _ in rows]

    labels = [lines.get(at, label) for at, label in enumerate(labels)]
    named = [[labels[row] for row in path if row not in headings or row not in of_which] for path in paths]
    levels = [
        Level(
            "group",
            ListedTexts([*path, label][min(depth, len(path))] for path, label in zip(named, labels, strict=True)),
        )
        for depth in range(max(map(len, named)))
    ]
    firsts = [(at, row[0]) for at, row in enumerate(rows) if row[0] and at not in lines]
    if len(levels) == 1 and all(not paths[at] and first == labels[at] for at, first in firsts):
        body = Rows([levels.pop().texts, *body.columns[1:]])  # the headings have a column to themselves
        rows = list(body)
    if lines:
        levels.insert(0, Level("section", ListedTexts(_sections(lines, labels))))
    parents: dict[int, list[int]] = {}
    for at, path in enumerate(paths):
        if at not in headings and (above := [row for row in path if row not in headings]):
            parents.setdefault(above[-1], []).append(at)
    details = [at for at, path in enumerate(paths) if {at, *path[-1:]} & of_which and at not in headings]
    skipped = {*headings, *lines}
    return Outline(_run_on(body, rows, figures, skipped), levels, sorted(skipped), parents, details)


def _of_which(rows: Sequence[Row], labels: Sequence[str], steps: list[int], figures: Sequence[int]) -> set[int]:
    """The rows that say that they are some of the row above, which are indented under it in `steps`."""
    found, above = set(), 0
    for at, label in enumerate(labels):
        if not at or not OF_WHICH.match(label):
            above = at
            continue
        cells = [rows[row][place] for place in figures[-1:] for row in (at, above)]
        counts = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,18}", cell)]
        # One that is larger is some of several rows.
        if len(counts) < 2 or counts[0] <= counts[1] or steps[at] > steps[above]:
            found.add(at)
            steps[at] = max(steps[at], steps[above] + 2)
    return found


def _line_across(row: Row, corner: str, figures: Sequence[int]) -> str:
    """The text of a row that has no label, and words where the figures should be: "percent", or "2016" merged."""
    if row[0] not in ("", corner):
        return ""
    places = [at for at in range(1, len(row)) if row[at]]
    texts = list(dict.fromkeys(row[at] for at in places))
    if len(texts) != 1 or is_no_result(texts[0]):
        return ""
    is_merged = len(places) > 1 and len(places) >= len(row) - 2
    if shape(texts[0]) == YEAR:
        return texts[0] * is_merged
    is_worded = is_heading(texts[0]) or texts[0] in ("'000", "000s")
    return texts[0] if is_worded and (is_merged or (places[0] in figures and figures[0] > 0)) else ""


def _sections(lines: Mapping[int, str], labels: Sequence[str]) -> Iterator[str]:
    section = ""
    for at, label in enumerate(labels):
        section = lines.get(at, section)
        yield section or label


def _indented_column(
    rows: Sequence[Row], indents: Sequence[Sequence[int]], lines: Mapping[int, str]
) -> tuple[int, list[int]]:
    """The column of labels and its indents. Spaces that line cells up on the right are none."""
    for place, steps in enumerate(indents):
        own = [
            (step, row[place])
            for at, (step, row) in enumerate(zip(steps, rows, strict=True))
            if row[place] and at not in lines
        ]
        is_worded = any(shape(text) == WORD or _CODED.match(text) for _, text in own[:SAMPLE])
        if is_worded and len({step for step, _ in own}) > 1 and len({step + len(text) for step, text in own}) > 1:
            return place, list(steps)
    return 0, [0] * len(rows)


def _headings(body: Rows, rows: Sequence[Row], steps: Sequence[int], lines: Mapping[int, str]) -> set[int]:
    """Where one label with nothing beside it is seen to head rows, so do the others at its indent."""
    lone = [at for at, row in enumerate(rows[:-1]) if len(set(filled(row))) == 1 and any(row[:2]) and at not in lines]
    found = {at for at in lone if steps[at + 1] > steps[at] or OF_WHICH.match(rows[at][0])}
    found |= {at for at in lone if not any(rows[at][1:]) and (at - 1 in lines or (at == 0 and at + 1 in lines))}
    deepest = max((steps[at] for at in found), default=-1)
    return {*found, *(at for at in lone if steps[at] <= deepest), *heading_rows(body)} - {*lines}


def _paths(
    labels: Sequence[str], steps: Sequence[int], headings: set[int], lines: Mapping[int, str]
) -> list[list[int]]:
    """Each row's ancestors. A heading over rows that are not indented holds until the next, or until their total."""
    heights: dict[int, int] = {}  # of such headings: the first of two in a run is the outer one
    following = None
    for at in reversed([at for at in range(len(labels)) if at not in lines]):
        if at in headings and following is not None and steps[following] == steps[at]:
            heights[at] = heights.get(following, 0) + 1
        following = at
    counts = Counter(map(fold, labels))
    is_last_section = max(headings, default=0)
    # Whether a line across stands over the headings, or comes again under each of them.
    are_outer = min(lines, default=0) < min(headings, default=0)
    stack: list[int] = []
    paths: list[list[int]] = []

    def holds(above: int, at: int) -> bool:
        if steps[above] != steps[at]:
            return steps[above] < steps[at]
        if at in headings:
            return heights.get(above, 0) > heights.get(at, 1)
        is_grand = at > is_last_section and counts[fold(labels[at])] == 1 and _TOTAL.search(labels[at])
        return above in heights and not (is_grand and len(headings) > 1 and not _closes(labels[at], labels[above]))

    for at, label in enumerate(labels):
        if at in lines:
            stack = [row for row in stack if row not in heights] if are_outer else stack
            paths.append([])
            continue
        while stack and not holds(stack[-1], at):
            stack.pop()
        paths.append(list(stack))
        if stack and stack[-1] in heights and _closes(label, labels[stack[-1]]):
            stack.pop()
        elif label and len(stack) < _DEEPEST:
            stack.append(at)
    return paths


def _closed_paths(labels: Sequence[str], steps: Sequence[int], skipped: set[int]) -> list[list[int]]:
    """Where each sum stands below its parts, as in accounts. One that is called a total names no group."""
    last = len(labels) - 1
    paths = [[last - row for row in path] for path in reversed(_paths(labels[::-1], steps[::-1], set(), {}))]
    return [[row for row in path if row not in skipped and not _TOTAL.search(labels[row])] for path in paths]


def _closes(label: str, heading: str) -> bool:
    """As "Total for Utilities" closes "Utilities"."""
    rest = fold(label).replace(fold(heading).rstrip(":"), "", 1)
    return rest != fold(label) and len(rest.split()) < 3 and "total" in rest


def _is_meant(paths: Sequence[Sequence[int]], steps: Sequence[int], headings: set[int], of_which: set[int]) -> bool:
    """A space that was typed by accident before a label or two is no indent."""
    under = [(path[-1], at) for at, path in enumerate(paths) if path and steps[at] > steps[path[-1]]]
    sizes = Counter(above for above, _ in under)
    return bool(of_which) or any(
        steps[at] - steps[above] > 1 or (sizes[above] > 1 and (above in headings or len(sizes) > 1))
        for above, at in under
    )


def _run_on(body: Rows, rows: Sequence[Row], figures: Sequence[int], skipped: set[int]) -> Rows:
    """A first column that names a group once, beside its first row, and is blank beside the others."""
    data = [at for at in range(len(rows)) if at not in skipped]
    blank = [
        at
        for at in data
        if not rows[at][0] and rows[at][1] and (1 not in figures or shape(rows[at][1]) in (WORD, YEAR))
    ]
    if len(rows[0]) < 3 or not blank or not rows[data[0]][0] or (0 in figures and shape(rows[data[0]][0]) != YEAR):
        return body
    closed = [at for at in blank if _TOTAL.search(rows[at][1])]
    is_merged = any(rows[a][0] == rows[b][0] != "" for a, b in pairwise(data))
    names = [rows[at][0] for at in data if rows[at][0]]
    is_grouped = len(blank) > max(1, len(closed)) and 3 * len(blank) >= len(data) and len(set(names)) == len(names)
    if not (is_grouped or (closed and len(blank) > 1 and (is_merged or len(blank) > len(closed)))):
        return body
    texts = ListedTexts(body.columns[0])
    if blank[-1] == data[-1] and closed == blank[-1:]:
        blank.pop()  # the only total is that of all the groups
    for at in blank:
        texts[at] = texts[at - 1] if at - 1 not in skipped else ""
    return Rows([texts, *body.columns[1:]])


def worded_summaries(names: Row, body: Rows) -> list[int]:
    labels = body.columns[0]
    searches = Rows(body.columns[:3]).for_each_column(lambda _, texts: texts.rows_with_words(TOTAL_WORDS))
    named = {at for rows in searches for at in rows}
    opening = [row for at, row in enumerate(body[:SAMPLE]) if at not in named]
    figures = figure_columns([row[:3] for row in opening]) if named else []
    totals = [at for at in named if _is_total(body[at], figures, at == len(body) - 1)]
    # "Total" in most rows is a category, and in a list of words it is a word.
    found = set(totals if len(totals) * 2 <= len(body) and len(names) > 1 else ())
    if len(names) > 1:
        found |= heading_rows(body)
        found.update(at for at in labels.rows_of(names[0]) if repeats_names(body[at], names))
        found.update(at for at in labels.missing_rows() if all(map(is_missing, body[at])))  # a rule of dashes
    if len(body) > 3:
        found.update(range(max(unit_rows(body), _fields_above_periods(body))))
        found.update(takewhile(lambda at: _SCALE.fullmatch(labels[at]), range(2)))
    return sorted(found) if len(found) < len(body) else []


def heading_rows(body: Rows) -> set[int]:
    found = {*_spread_headings(body), *_lone_headings(body)}
    return found if len(found) * 2 <= len(body) else set()


def unit_rows(body: Rows) -> int:
    """How many opening rows say more about the columns, as units do, or a survey's questions.

    They have no figure where the rows below have nothing else, and no label unless a figure names the other rows.
    """
    if any(cell[:1].isdigit() and shape(cell) != WORD for cell in body[0]):
        return 0
    below = body[_MOST_UNIT_ROWS : _MOST_UNIT_ROWS + 20] or body[-2:]
    figures = [
        at
        for at in range(len(body.columns))
        if {shape(row[at]) for row in below} - {""} and all(shape(row[at]) != WORD for row in below)
    ]

    def describes(row: Row) -> bool:
        present = [at for at, cell in enumerate(row) if not is_missing(cell)]
        if not present or any(shape(row[at]) not in ("", WORD) or is_no_result(row[at]) for at in figures):
            return False
        if present[0] and set(present) <= set(figures):
            return True
        return (
            figures[:1] == [0]
            and len(figures) > 1
            and len({row[at] for at in present}) > 1
            and (not row[0] or set(figures) <= set(present))
        )

    return len(list(takewhile(describes, body[: min(_MOST_UNIT_ROWS, len(body) - 2)]))) or int(_names_again(body))


def _names_again(body: Rows) -> bool:
    """Whether the first row has other words in each cell, also above figures, as a census explains its codes."""
    first, *below = body[:SAMPLE]
    if len(below) < 3 or len({cell for cell in first if shape(cell) == WORD and not is_no_result(cell)}) < len(first):
        return False
    return sum(all(shape(row[at]) != WORD for row in below) for at in figure_columns(below)) > 1


def _fields_above_periods(body: Rows) -> int:
    """How many rows such as "Unit" and "Release date" stand above a series, where its periods and figures do later."""
    opening = body[:SAMPLE]
    fields = list(takewhile(lambda row: shape(row[0]) == WORD and not row[0][:1].isdigit(), opening))
    series = opening[len(fields) :]
    if not 1 < len(fields) <= _MOST_FIELDS or len(series) < 3 or not all(shape(row[0][:4]) == YEAR for row in series):
        return 0
    figures = figure_columns(series)[-1:]
    is_unlike = not any(shape(row[at]).startswith("number") for row in fields for at in figures)
    return len(fields) if any(figures) and is_unlike else 0


def _spread_headings(body: Rows) -> list[int]:
    """One text over the whole width, as a merged cell is exported."""
    width = len(body[0])
    even = [at for at in body.columns[0].rows_equal_to(body.columns[-1]) if len(set(body[at])) == 1]
    if width == 2 and any(shape(row[1]) == WORD for row in body[:40] if row[0] != row[1]):
        return []  # two columns of words may well agree
    texts = {at: body[at][0] for at in even if len(body[at][0]) > 2 and fold(body[at][0]) not in _ANSWERS}
    return [at for at, text in texts.items() if shape(text) == WORD or re.fullmatch(r"\d{3}0s", text)]


def _lone_headings(body: Rows) -> list[int]:
    """A first cell with nothing beside it. That is also how a row with no figures looks, so it takes another sign."""
    lone = [at for at in Rows(body.columns[1:]).rows_of([""] * (len(body.columns) - 1)) if at < len(body) - 1]
    lone = [at for at in lone if body.columns[0][at]]
    if not lone:
        return []
    if lone[0] == 0 and len(lone) > 1 and all(b - a > 2 for a, b in pairwise(lone)):
        if len(body[0]) > 2 or len({body[at + 1][0] for at in lone}) == 1:
            return lone
    others = [shape(row[0]) for row in body[:40] if any(row[1:])]
    among_figures = len(body[0]) > 2 and any(others) and WORD not in others

    def opens_group(at: int) -> bool:
        return len(body[at]) > 2 and body[at][0] == body[at + 1][0] and (at == 0 or body[at][0] != body[at - 1][0])

    worded = (at for at in lone if shape(body[at][0]) == WORD)
    return [at for at in worded if among_figures or body[at][0].endswith(":") or opens_group(at)]


def _is_total(row: Row, figures: Sequence[int], is_last: bool) -> bool:
    labels = {at: fold(without_footnotes(cell)) for at, cell in enumerate(row[:3]) if not is_missing(cell)}
    if any(map(_SUBTOTAL.fullmatch, labels.values())):
        return True
    # After another label, "Total" is more often a kind (of eclipse, say) than a sum, unless it stands among figures.
    first = next((at for at, label in labels.items() if not (label.isdigit() and len(label) < 4 and is_last)), 0)
    return any(_SUMMARY.fullmatch(label) for at, label in labels.items() if at == first or at in figures)
