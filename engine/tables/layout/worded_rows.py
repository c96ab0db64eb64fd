"""Rows that are no data by their words alone: totals, subheadings and units."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from engine.tables.cells.numbers import without_footnotes
from engine.tables.cells.shapes import WORD, is_missing, shape
from engine.tables.grids.rows import Rows
from engine.tables.layout.headers import SAMPLE, figure_columns, is_no_result, repeats_names
from engine.tables.values import fold

Row = Sequence[str]

_OTHER_SCRIPTS = "合計|総計|小計|合计|总计|小计|합계|총계|итого|всего"
_SUMMARY = re.compile(
    r"(?:(?:grand|career|overall) )?(?:sub[- ]?)?totals?(?: ?\(.*\)|:? \d+ \w+)? ?[:.]?"
    r"|(?:totale|totaal|totalt|total général|total general|(?:ins)?gesamt|(?:gesamt|zwischen)?summe):?"
    rf"|(?:{_OTHER_SCRIPTS}):?"
)
_SUBTOTAL = re.compile(r"grand totals?:?|sub[- ]?totals?\b.*|.* sub-?total:?")
# One search finds every label that could name a total, here or by its figures.
TOTAL_WORDS = rf"{_OTHER_SCRIPTS}|(?:gesamt|summe|totaa?l[est]?|\b(?:all|ensemble|overall|career|combined|sum))\b"
# A label that may stand for all its neighbours.
EVERYTHING = re.compile(r"(?:all|both|overall|sum)\b(?!-| other| but| remaining)|totals?\b|.*\btotal$|persons$")
# What the figures below are out of.
_SCALE = re.compile(
    r"(?:(?:marked )?out of|points possible|(?:max(?:imum)?|full) (?:marks?|points|score)"
    r"|(?:un)?weighted (?:base|sample)|sample size):?",
    re.IGNORECASE,
)
_MOST_UNIT_ROWS = 3
# These may fill a row of data.
_ANSWERS = set("yes true false pass fail agree disagree neutral low medium high good".split())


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
        found.update(range(unit_rows(body)))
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

    return len(list(takewhile(describes, body[: min(_MOST_UNIT_ROWS, len(body) - 2)])))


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
