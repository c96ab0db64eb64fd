"""What a sheet's outline adds to the meaning of its cells: a unit for its figures, and a row's full name."""

import re

from engine.language.syntax import ColumnRef, Node, call
from engine.profile.naming.title import Unit, read_unit
from engine.tables.column import joint_codes
from engine.tables.column_types.units import KIND_OF_FIGURE
from engine.tables.table import Table
from engine.tables.values import fold

_PERCENT = re.compile(r"(?:%|per ?cent(?:age)?)(?! ?points?)\b ?|%$")


def _unit_line(table: Table, at: int) -> str:
    """The one line across all the figures, or the column's cell in a row of units."""
    column, first = table.columns[at], table.columns[0]
    if first.outline == "section" and len(first.words) == 1 and at > label_position(table):
        return first.texts[int(first.rows[0])]
    return column.path[-1] if column.path and column.path[-1] not in column.name else ""


def stated_unit(table: Table, at: int) -> Unit:
    line = _unit_line(table, at)
    return (
        Unit(name="%")
        if _PERCENT.match(fold(line))
        else read_unit(re.sub(r"^(?:in |current |constant |\d{4} )+|[()\[\]]", "", line))
    )


def kind_and_owner(table: Table, at: int) -> tuple[str, str]:
    """ "percentage" and "women, 2016", where the header's last tier or a line below it says what the figures are."""
    column = table.columns[at]
    *owners, kind = [*filter(None, dict.fromkeys([*(column.path or [column.name]), _unit_line(table, at)]))] or [""]
    if not owners or len(kind) > 30 or not KIND_OF_FIGURE.search(kind := fold(kind)):
        return "", ""
    shared = set(owners).intersection(
        *(own.path for own in table.columns if own.path and own.type == "number" and own.path[0] != own.path[-1])
    )
    owners = [owner for owner in owners if owner not in shared or len(owner) < 25] or owners
    return _PERCENT.sub("percentage ", kind).strip(), ", ".join(" ".join(owner.split()) for owner in owners)


def has_tiers(table: Table) -> bool:
    """In its header or among its rows, as a published table has."""
    return any(column.outline or len(column.path) > 1 for column in table.columns)


def label_position(table: Table) -> int:
    """Of the sheet's own first column."""
    return sum(bool(column.outline) for column in table.columns)


def full_label(table: Table) -> Node | None:
    """Where labels recur under different headings: each with those that tell it apart, as in "Men, 20 to 34"."""
    at = label_position(table)
    if not 0 < at < len(table.columns) or (own := table.columns[at]).type != "text":
        return None
    columns, label = [own], ColumnRef(own.name)
    found: Node = label
    for outer in reversed(table.columns[:at]):
        before, after = (len(set(joint_codes(some)[own.rows].tolist())) for some in (columns, [*columns, outer]))
        if after > before:
            columns, found = [*columns, outer], call("PAIRS", found, ColumnRef(outer.name))
    is_key = len(set(joint_codes(columns)[own.rows].tolist())) == len(own.rows)
    return found if is_key and found is not label else None
