"""Rows that the reader kept as data, but that may be a footer, a whole, or a mark to aim at."""

import re
from itertools import takewhile

import numpy as np

from engine.lexicon.concepts import countries
from engine.lexicon.words import fold
from engine.phrasebook.doubts.overlaps import overlapping_rows
from engine.profile.naming.outlines import has_tiers, label_position
from engine.profile.pivots import unstacked
from engine.tables.cells import YEAR, shape
from engine.tables.column import ABSENT, Column, figures_of
from engine.tables.layout.outline import EVERYTHING, OF_WHICH
from engine.tables.layout.totals import PLACES, may_hold
from engine.tables.table import Table, per_table

_SUMMARY = re.compile(
    r"turnout|majority|electorate|swing|(?:registered|eligible) (?:voters|electors)|career|overall|world(?:wide)?"
    r"|average|mean|median|(?:total|valid|invalid|informal|rejected|spoilt|blank)\b.* (?:votes|ballots)(?: cast)?"
    r"|.* (?:totals?|average)|(?:\w+ )?win[-–]loss|titles\W+finals|year.end rank\w*|.*\(all .*\)|.*\bcountries\b.*"
    r"|(?:gross|net|operating|pre-?tax) (?:profit|income|loss|margin|pay)|ebitda"
    r"|(?:opening|closing|starting) (?:balance|float)|.*\b(?:brought|carried) forward|balance [bc]/[fd]"
    r"|(?:remaining|rest of|all other) .+|ensemble|全国|전국"
    rf"|{OF_WHICH.pattern}.+"
    r"|e[ua][-_ ]?\d\d\b.*|eu\d\d_\d+|euro ?(?:area|zone).*|european union.*|oecd|extras(?: \(.*\))?"
)
# Elsewhere in a table these are more often names, as Target is a shop's.
_AT_THE_FOOT = re.compile(
    r"(?:\w+ )?(?:target|goal|budget|forecast|benchmark|limit|guideline|threshold)|remaining|balance|difference"
)
_ALL_OF = re.compile(r"all .+|(?:the )?(?:whole|entire) .+|\w+[- ]?wide|national")
# A player's season at several teams, above its parts.
_SEVERAL_TEAMS = re.compile(r"TOT|[234]TM")
_MOST_BELOW_A_TOTAL, _MOST_YEARS = 2, 30


@per_table
def likely_summaries(table: Table) -> dict[int, str]:
    """Each with its name."""
    if origin := unstacked(table):
        blocks = range(0, table.row_count, origin.row_count)
        return {block + row: name for block in blocks for row, name in likely_summaries(origin).items()}
    if table.choices.get("totals") is not None:
        return {}
    at_the_foot = (*_below_the_only_total(table), *_bare_foot(table), *_below_the_years(table))
    rows = (*at_the_foot, *overlapping_rows(table))
    found = {row: next(filter(None, table.row(row)[label_position(table) :]), "") for row in rows}
    for column in (column for column in table.columns[: label_position(table) + 3] if column.type == "text"):
        for row in column.first_rows[-500:].tolist():
            name = str(column.value(row).key).rstrip(":")
            is_foot = row == column.rows[-1] and column is table.columns[0] and len(column.rows) > 3
            if len(column.words) > 1 and _may_be_whole(table, column, row, name):
                found |= dict.fromkeys(np.flatnonzero(column.codes == column.codes[row]).tolist(), column.texts[row])
            elif _SUMMARY.fullmatch(name) or (is_foot and _AT_THE_FOOT.fullmatch(name)):
                # A name that repeats is a kind of row, unless it closes each section.
                if int((column.codes == column.codes[row]).sum()) == 1 or name.endswith(("loss", "total")):
                    found[row] = column.texts[row]
            elif _SEVERAL_TEAMS.fullmatch(column.texts[row]) and _repeats_above(table, row + 1):
                found[row] = column.texts[row]
    return found


def _may_be_whole(table: Table, column: Column, row: int, name: str) -> bool:
    """Its label says so, or it alone is a country, or it stands at an end and is what the title is about."""
    if column.outline:
        labels, is_under = (
            table.columns[label_position(table) % len(table.columns)].codes,
            column.codes == column.codes[row],
        )
        if not np.isin(labels[is_under & (labels != ABSENT)], labels[~is_under]).any():
            return False  # the rows under it are its own parts, and no totals of others
    if has_tiers(table) and EVERYTHING.match(name):
        return True
    if len(column.words) < 4 or not (name in countries() or row in column.rows[[0, -1]]):
        return False
    title = f" {fold(table.title)} ".replace(",", " ")
    is_country = name in countries() and len(countries().intersection(column.words)) == 1
    if is_country and PLACES.search(title):
        return True
    if column.outline or row not in column.rows[[0, -1]] or (column.codes == column.codes[row]).sum() > 1:
        return False
    is_titled = f" {name} " in title and sum(f" {word} " in title for word in column.words[:500]) == 1
    is_named = (
        is_titled
        or (is_country and has_tiers(table))
        or (_ALL_OF.fullmatch(name) and not (" " in name and column.texts[row].istitle()))
    )
    return bool(is_named) and may_hold(figures_of(table.columns), row, column.rows[column.rows != row].tolist())


def _repeats_above(table: Table, row: int) -> bool:
    first = table.columns[0].texts
    return row < table.row_count and first[row] == first[row - 1]


def _below_the_only_total(table: Table) -> range:
    if len(table.summary_rows) != 1 or not any("total" in cell.lower() for cell in table.row(table.summary_rows[0])):
        return range(0)
    below = range(table.summary_rows[0] + 1, table.row_count)
    return below if len(below) <= _MOST_BELOW_A_TOTAL < table.summary_rows[0] else range(0)


def _bare_foot(table: Table) -> list[int]:
    """A last row with a name and figures, and none of the several words or dates that every other row has."""
    last, others = table.row_count - 1, table.data_row_count - 1
    described = [c for c in table.columns[1:] if c.type in ("text", "date") and len(c.rows[c.rows < last]) == others]
    has_figures = any(c.type == "number" and c.codes[last] != ABSENT for c in table.columns[1:])
    is_bare = len(described) > 1 and not any(column.texts[last] for column in described)
    return [last] if others > 2 and has_figures and is_bare else []


def _below_the_years(table: Table) -> list[int]:
    """Rows that are named in words under a run of years, as "Change since 2005" is."""
    first = table.columns[label_position(table) % len(table.columns)]
    rows = first.rows[-_MOST_YEARS:].tolist()
    worded = list(takewhile(lambda row: first.texts[row][0].isalpha(), reversed(rows)))
    years = rows[: len(rows) - len(worded)]
    are_years = len(years) > 2 * len(worded) and all(shape(first.texts[row][:4]) == YEAR for row in years)
    return worded if are_years else []
