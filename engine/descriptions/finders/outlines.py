"""Which findings a table with headings, indents and totals can bear."""

import re
from collections import Counter, defaultdict

import numpy as np

from engine.descriptions.summaries.findings import Finding
from engine.language.syntax import Call, ColumnRef, walk
from engine.phrasebook.doubts.unlike_rows import divides_a_whole
from engine.profile.layout.timeline import timeline
from engine.profile.measures import measures
from engine.profile.naming.outlines import has_tiers, label_position
from engine.tables.column import figures_of
from engine.tables.column_types.units import KIND_OF_FIGURE
from engine.tables.derived.quoting import quotable
from engine.tables.table import Table, per_table

# These set no row against another.
_OF_ONE_ROW = ("figure_of", "growth", "shift", "multiplied", "every_period")
_WITH_A_MEDIAN = ("span_of_figures", "outlier")


def respects_outline(finding: Finding, table: Table) -> bool:
    """A heading is no attribute of its rows, and it has their sum only where they are its parts."""
    added = {column.name for column in table.columns if column.outline}
    if finding.kind == "mean" and (has_tiers(table) or quotable(table)):
        # The mean of some rates is not the whole's rate, and the mean of a published breakdown says nothing.
        if finding.fields["M"].combine == "average" or (has_tiers(table) and not timeline(table).axes):
            return False
    if finding.kind == "how_many" and table.columns[0].path:
        return False  # such a table's corner is as often its subject as a name for its rows
    if not added:
        return True
    if finding.kind in ("mean", "how_many") or (finding.kind not in _OF_ONE_ROW and not _are_peers(table)):
        return False
    if finding.kind in _WITH_A_MEDIAN and any(column.outline and column.words[1:] for column in table.columns):
        return False  # a reader cannot tell which tiers it is of
    if not all(_is_clear(name, table) for name in finding.names):
        return False
    labels = added | {column.name for column in table.columns[len(added) : len(added) + 1]}
    for variable, field in finding.fields.items():
        if isinstance(field.programme, ColumnRef) and field.programme.name in labels and variable[0] in "CX":
            return False
        if isinstance(field.programme, Call) and field.programme.operator.endswith("_BY"):
            # Only the outermost tier has a heading over every row.
            tiers = [column.name for column in table.columns if column.outline and column.words[1:]]
            keys = added.intersection(node.name for node in walk(field.programme) if isinstance(node, ColumnRef))
            if keys and not (
                field.programme.operator == "TOTAL_BY" and keys == {*tiers[:1]} and divides_a_whole(table)
            ):
                return False
    return True


def _is_clear(name: str, table: Table) -> bool:
    """Not "Water, Water", and with its unit where the table has several."""
    first = table.columns[0]
    units = first.words if first.outline == "section" and first.words[1:] else [""]
    return name != "{0}, {0}".format(name[: len(name) // 2 - 1]) and any(unit in name.lower() for unit in units)


@per_table
def _are_peers(table: Table) -> bool:
    """Whether the rows under different headings are things of one kind, of which none holds another."""
    *outline, labels = table.columns[: label_position(table) + 1]
    groups = [column for column in outline if column.outline == "group"]
    under = defaultdict(list)
    for row in labels.rows.tolist():
        path = dict.fromkeys(column.texts[row] for column in groups if column.texts[row] != labels.texts[row])
        under[tuple(path)].append(row)
    names = [Counter(labels.texts[row] for row in rows) for rows in under.values()]
    if groups and any(max(own.values()) > 1 for own in names):
        return False  # the outline lacks a tier that would tell them apart
    if len(under) < 2 or divides_a_whole(table):
        return True
    if sum(names, Counter()).most_common(1)[0][1] > 1:
        # A grid, such as age by sex, unless its headings are kinds of figure.
        kinds = {tuple(KIND_OF_FIGURE.findall(" ".join(path).lower())) for path in under}
        # Rates under headings that are phrases, and not names, measure different things.
        is_of_rates = all(own.combine != "total" or own.unit.is_percentage for own in measures(table).values())
        if is_of_rates and any(len(re.findall(r"[^\W\d]{3,}", heading)) > 3 for path in under for heading in path[-1:]):
            return False
        return len(kinds) == 1 and all(own.keys() == names[0].keys() for own in names)
    if {heading for path in under for heading in path} <= {labels.texts[row] for row in quotable(table)}:
        return True  # each heading has its own figures, as a region has above its towns
    # "By sex" and "by age" count the same people again, and so come to the same sum.
    counted = [table.columns[at] for at, own in measures(table).items() if own.combine == "total"]
    sums = np.sort([np.nansum(figures_of(counted)[rows], 0) for rows in under.values()], 0) if counted else None
    return sums is not None and not labels.path and not (np.diff(sums, axis=0) <= 0.02 * sums[1:]).all(1).any()
