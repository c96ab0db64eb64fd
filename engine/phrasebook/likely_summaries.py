"""Rows that the reader kept as data, but that may be a footer, a whole, or a mark to aim at."""

import re

import numpy as np

from engine.lexicon.countries import countries
from engine.profile.outlines import label_position
from engine.tables.column import ABSENT
from engine.tables.table import Table, per_table
from engine.tables.totals.wholes import EVERYTHING, REGIONS

_SUMMARY = re.compile(
    r"turnout|majority|electorate|swing|(?:registered|eligible) (?:voters|electors)|career|overall|world(?:wide)?"
    r"|average|mean|median|(?:total|valid|invalid|informal|rejected|spoilt|blank)\b.* (?:votes|ballots)(?: cast)?"
    r"|.* (?:totals?|average)|(?:\w+ )?win[-–]loss|titles\W+finals|year.end rank\w*|.*\(all .*\)|.*\bcountries\b.*"
    r"|(?:gross|net|operating|pre-?tax) (?:profit|income|loss|margin|pay)|ebitda"
    r"|(?:opening|closing|starting) (?:balance|float)|.*\b(?:brought|carried) forward|balance [bc]/[fd]"
    r"|(?:remaining|rest of|all other) .+|nationwide|ensemble|全国|전국"
    r"|e[ua][-_ ]?\d\d\b.*|eu\d\d_\d+|euro ?(?:area|zone).*|european union.*|oecd|(?:of which|dont|davon|darunter)\b.+"
    r"|extras(?: \(.*\))?"
)
# Elsewhere in a table these are more often names, as Target is a shop's.
_AT_THE_FOOT = re.compile(
    r"(?:\w+ )?(?:target|goal|budget|forecast|benchmark|limit|guideline|threshold)|remaining|balance|difference"
)
# A player's season at several teams, above its parts.
_SEVERAL_TEAMS = re.compile(r"TOT|[234]TM")
_MOST_BELOW_A_TOTAL = 2


@per_table
def likely_summaries(table: Table) -> dict[int, str]:
    """Each with its name."""
    if table.choices.get("totals") is not None:
        return {}
    found = {row: next(filter(None, table.row(row)), "") for row in (*_below_the_only_total(table), *_bare_foot(table))}
    is_laid_out, is_of_regions = table.columns[0].outline or table.columns[-1].path, REGIONS.search(table.title.lower())
    for column in (column for column in table.columns[: label_position(table) + 3] if column.type == "text"):
        for row in column.first_rows[-500:].tolist():
            name = str(column.value(row).key).rstrip(":")
            is_foot = row == column.rows[-1] and column is table.columns[0] and len(column.rows) > 3
            is_country = is_of_regions and name in countries() and len(column.words) > 3
            is_country = is_country and len(countries().intersection(column.words)) == 1
            if (is_country or (is_laid_out and EVERYTHING.match(name))) and len(column.words) > 1:
                found |= dict.fromkeys(np.flatnonzero(column.codes == column.codes[row]).tolist(), column.texts[row])
            elif _SUMMARY.fullmatch(name) or (is_foot and _AT_THE_FOOT.fullmatch(name)):
                # A name that repeats is a kind of row, unless it closes each section.
                if int((column.codes == column.codes[row]).sum()) == 1 or name.endswith(("loss", "total")):
                    found[row] = column.texts[row]
            elif _SEVERAL_TEAMS.fullmatch(column.texts[row]) and _repeats_above(table, row + 1):
                found[row] = column.texts[row]
    return found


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
