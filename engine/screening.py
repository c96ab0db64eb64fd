"""Faults that keep a model's own sentence from being shown. Passing is no proof that it is true as worded."""

import re

from engine.description import Description
from engine.language.checker import source_column
from engine.language.executor import Outcome
from engine.language.kinds import Cells
from engine.language.syntax import Call, ColumnRef, walk
from engine.tables.numbers import without_footnotes
from engine.tables.roles import distinct_share, roles, subject
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.headers import speak
from engine.text.linking import link

_FITTING_ROLES = dict.fromkeys(("TOTAL", "AVG", "SUM", "DIFF", "DIV"), ("measure",)) | dict.fromkeys(
    ("MAX", "MIN", "ARGMAX", "ARGMIN"), ("measure", "time", "rank")
)
_TALLY = re.compile(r" ?\(\d{1,2}\)$")
_OVER_LISTS = ("TOTAL", "AVG", "MAX", "MIN", "ARGMAX", "ARGMIN")


def is_presentable(description: Description, table: Table) -> bool:
    slots, template = description.slots, description.template
    computed = [slot.programme for slot in slots if not slot.is_choice]
    used = {name for slot in slots for name in slot.depends_on}
    return (
        description.status == "computed"
        and not any(_misleads(slot.outcome) for slot in slots if slot.outcome)
        and all(template.count(opening) == template.count(closing) for opening, closing in ("()", "“”"))
        and 0 < len(computed) == len(set(computed))
        # Nothing holds the sentence to a choice that no programme uses.
        and all(slot.name in used for slot in slots if slot.is_choice)
        and _is_grounded(description, table)
        and not _miscounts(description, table)
    )


def _misleads(outcome: Outcome) -> bool:
    """A mean or an extreme of a single cell, or a cell whose lines would run together."""
    lists = [step.inputs[0] for step in outcome.steps if step.node.operator in _OVER_LISTS]
    lines = isinstance(outcome.result, Value) and "\n" in outcome.result.text
    return lines or any(isinstance(cells, Cells) and len(cells.rows) < 2 for cells in lists)


def _is_grounded(description: Description, table: Table) -> bool:
    """The words and the programmes speak of the same columns, and nothing is computed from ids or codes."""
    named: list[set[int | None]] = [
        set(m.columns) for m in link(description.template, table).mentions if m.kind == "header"
    ]
    if named.count({subject(table)}) > 1:
        return False  # "The year with the latest year"
    # The subject's column needs no naming, nor does one that only serves to count the rows.
    implied, used = {subject(table)}, set()
    for outcome in (slot.outcome for slot in description.slots if slot.outcome):
        for node in walk(outcome.tree):
            if isinstance(node, ColumnRef):
                used.add(table.position(node.name))
            elif isinstance(node, Call) and node.operator == "COUNT" and isinstance(node.arguments[0], ColumnRef):
                # "The 7 players" would be wrong of 8 players with one cell missing.
                if len(table.column(node.arguments[0].name).rows) < table.data_row_count:
                    return False
                implied.add(table.position(node.arguments[0].name))
            elif isinstance(node, Call) and (fitting := _FITTING_ROLES.get(node.operator.removeprefix("NTH_"))):
                source = source_column(node.arguments[0])
                if source is not None and roles(table)[table.position(source)] not in fitting:
                    return False
    return all(columns & (used | implied) for columns in named) and used <= implied.union(*named)


def _miscounts(description: Description, table: Table) -> bool:
    """Rows are called "25 pitchers" although pitchers repeat."""
    position = subject(table)
    if position is None:
        return False
    column = table.columns[position]
    header = speak(column.name)
    counts_values = any(f"UNIQUE({ColumnRef(column.name)})" in slot.programme for slot in description.slots)
    if header.form != "noun" or header.plural not in description.template or counts_values:
        return False
    # "Al (2)" is Al again.
    names = [_TALLY.sub("", without_footnotes(column.texts[row])) for row in column.rows[:500]]
    return distinct_share(column) < 1 or len(set(names)) < len(names)
