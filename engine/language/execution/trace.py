"""A programme in words: how it reads, and what each of its operators read and kept."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from engine.display import counted
from engine.language.checker import kind_of, resolve
from engine.language.kinds import ORDERINGS, Cells, Condition, Result, Rows, passing
from engine.language.operators import OPERATORS
from engine.language.operators.lists import common_rows, ordered
from engine.language.syntax import Call, ColumnRef, Constant, Node, walk
from engine.lexicon.numbers import ordinal
from engine.tables.column import RowIndices
from engine.tables.table import Table
from engine.tables.values import Value, computed, plain

MAX_LISTED_ROWS = 1000
EXTREMES = ("MAX", "MIN", "NTH_MAX", "NTH_MIN", "ARGMAX", "ARGMIN", "NTH_ARGMAX", "NTH_ARGMIN")


def reading(node: Node) -> str:
    """The node as a phrase that can stand alone. A span of columns that recurs is named once, at the end."""
    text = _standing(node)
    spans = [own.arguments for own in walk(node) if isinstance(own, Call) and own.operator in ("ACROSS", "HEADERS")]
    if len(spans) < 2 or len(set(spans)) > 1:
        return text
    span = "from {} to {}".format(*map(_phrase, spans[0]))
    text = text.replace(f"figures {span}", "figure").replace(f"headers {span}", "header")
    return f"{text}, over the columns {span}"


def _standing(node: Node) -> str:
    return {Cells: "the ", Condition: "a test of whether it "}.get(kind_of(node), "") + _phrase(node)


def _phrase(node: Node) -> str:
    if isinstance(node, ColumnRef):
        return node.name
    if isinstance(node, Constant):
        return plain(node.value) if isinstance(node.value, Decimal) else f"“{node.value}”"
    if not isinstance(node, Call):
        return str(node)
    first, last = node.arguments[0], node.arguments[-1]
    if node.operator in ("COUNT", "ONLY") and isinstance(first, Call) and first.operator == "FILTER":
        return _phrase(Call(node.operator, (Call("ARGWHERE", first.arguments),)))
    if node.operator == "COUNT" and isinstance(first, ColumnRef):
        return f"the number of entries under {first.name}"
    operator = resolve(node)
    parts = [
        _phrase(argument) if {Cells, Condition} & set(parameter.kinds) else _operand(node, argument)
        for parameter, argument in zip(operator.parameters, node.arguments, strict=True)
    ]
    whole = (
        isinstance(last, Constant) and isinstance(last.value, Decimal) and str(last).isdigit() and len(str(last)) < 20
    )
    return operator.reading.format(*parts, nth=ordinal(int(str(last))) if whole else f"({parts[-1]})-th")


def _operand(parent: Call, node: Node) -> str:
    """Brackets keep nested sums and nested logic unambiguous."""
    for family in (("SUM", "DIFF", "MUL", "DIV"), ("AND", "OR", "NOT")):
        if isinstance(node, Call) and parent.operator in family and node.operator in family:
            return f"({_standing(node)})"
    return _standing(node)


class Step(NamedTuple):
    node: Call
    inputs: Sequence[Result]
    result: Result


def result_text(result: Result, most: int | None = 5) -> str:
    """A result in words. Lists are cut after `most` items."""
    if isinstance(result, bool):
        return str(result).lower()
    if isinstance(result, Value):
        return " ".join(result.text.split())
    if isinstance(result, Condition):
        return OPERATORS[result.comparison][0].reading.format(result.operand.text)
    rows = result.rows[:most].tolist()
    items = [" ".join(result.column.texts[row].split()) if isinstance(result, Cells) else str(row + 1) for row in rows]
    if len(result.rows) > len(rows):
        items.append(f"{len(result.rows) - len(rows):,} more")
    listed = f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
    if isinstance(result, Rows):
        return f"{'row' if len(items) == 1 else 'rows'} {listed}" if items else "no rows"
    return listed or "no cells"


def trace_json(steps: Sequence[Step], table: Table) -> list[dict[str, Any]]:
    groupings = {id(step.result.column): step for step in steps if _groups(step) and isinstance(step.result, Cells)}
    return [_step_json(step, table, groupings) for step in steps]


def _groups(step: Step) -> bool:
    return OPERATORS[step.node.operator][0].groups


def _keys(grouping: Step) -> Cells:
    keys = grouping.inputs[min(1, len(grouping.inputs) - 1)]
    assert isinstance(keys, Cells)
    return keys


def _summed_rows(grouping: Step) -> RowIndices:
    first, *others = (given for given in grouping.inputs if isinstance(given, Cells))
    if not others:
        return first.rows
    rows = common_rows(ordered(first), *others)
    if len(others) == 1:
        return rows
    times = others[1].column.codes[rows]
    return rows[np.flatnonzero((times == times.min()) | (times == times.max()))]


def _whole_groups(cells: Cells, groupings: Mapping[int, Step]) -> Cells:
    """A group's figure stands in one of its rows, and rests on all of them."""
    if (grouping := groupings.get(id(cells.column))) is None:
        return cells
    rows, codes, first = _summed_rows(grouping), _keys(grouping).column.codes, grouping.inputs[0]
    assert isinstance(first, Cells)
    return _whole_groups(Cells(first.column, rows[np.isin(codes[rows], codes[cells.rows])]), groupings)


def _step_json(step: Step, table: Table, groupings: Mapping[int, Step]) -> dict[str, Any]:
    lists = [given for given in step.inputs if isinstance(given, Cells)]
    kept = [Cells(cells.column, _kept_rows(step, cells)) for cells in lists]
    if OPERATORS[step.node.operator][0].reads_table and isinstance(step.result, Cells):
        lists = kept = [step.result]
    found = {
        "programme": str(step.node),
        "reading": reading(step.node),
        "inputs": [result_text(_in_table(given, table)) for given in step.inputs],
        "result": result_text(_in_table(step.result, table)),
        "read": [part for cells in lists for part in _cells_json(_whole_groups(cells, groupings), table)],
        "kept": [part for cells in kept for part in _cells_json(_whole_groups(cells, groupings), table)],
        "notes": _notes(step, kept, table),
    }
    return {**found, "groups": _groups_json(step)} if _groups(step) else found


def _in_table(result: Result, table: Table) -> Result:
    """The rows of a stack of columns, as the table numbers them."""
    is_stacked = isinstance(result, Rows) and result.among > table.row_count
    return Rows(np.unique(result.rows % table.row_count)) if isinstance(result, Rows) and is_stacked else result


def _groups_json(step: Step) -> list[dict[str, Any]]:
    """Each group's key, its figure and how many rows it rests on."""
    keys, result = _keys(step).column, step.result
    assert isinstance(result, Cells)
    sizes = np.bincount(keys.codes[_summed_rows(step)])
    return [
        {"key": keys.texts[row], "value": result.column.texts[row], "rows": int(sizes[keys.codes[row]])}
        for row in result.rows[:MAX_LISTED_ROWS].tolist()
    ]


def _cells_json(cells: Cells, table: Table) -> list[dict[str, Any]]:
    """An entry for each of the table's columns that the cells lie in."""
    parts = {cells.column.name: cells.rows}
    if len(cells.column.codes) > table.row_count:
        blocks, rows = np.divmod(cells.rows, table.row_count)
        stack = {name: own for at, name in enumerate(cells.column.stack) if len(own := rows[blocks == at])}
        parts = stack or {cells.column.name: np.unique(rows)}
    return [
        {"column": name, "position": table.position(name), "rows": rows[:MAX_LISTED_ROWS].tolist(), "count": len(rows)}
        for name, rows in parts.items()
    ]


def _kept_rows(step: Step, cells: Cells) -> RowIndices:
    result, last, column = step.result, step.inputs[-1], cells.column
    if _groups(step):
        return _summed_rows(step)
    if isinstance(result, (Cells, Rows)) and cells is step.inputs[0]:
        return result.rows
    if step.node.operator in ("ALL", "MOST") and isinstance(last, Condition):
        return cells.rows[passing(cells, last)]
    if isinstance(result, Value) and cells is step.inputs[0]:
        if step.node.operator == "SELECT":
            place = int((last.single_value() if isinstance(last, Cells) else last).amount)  # type: ignore[union-attr]
            return cells.rows[place - 1 : place]
        if step.node.operator in EXTREMES:
            return cells.rows[np.equal(column.codes[cells.rows], column.code_of(result.key) or 0)]
        if step.node.operator in ("TOTAL", "AVG"):
            return cells.rows[column.codes[cells.rows] < len(column.amounts)]
    return cells.rows


def _notes(step: Step, kept: Sequence[Cells], table: Table) -> list[str]:
    notes = []
    operator, first, last = step.node.operator, step.inputs[0], step.inputs[-1]
    for argument in step.node.arguments:
        if isinstance(argument, ColumnRef):
            column = table.column(argument.name)
            if missing := table.data_row_count - len(column.rows):
                notes.append(f"Skipped {counted(missing, 'missing cell')} in “{column.name}”.")
            if table.summary_rows:
                notes.append(f"Skipped {counted(len(table.summary_rows), 'summary row')}.")
    if not isinstance(first, Cells):
        return notes
    compares = isinstance(last, Condition) and last.comparison in ORDERINGS
    if compares or operator in (*EXTREMES, "TOTAL", "AVG"):
        if words := int((first.column.codes[first.rows] >= len(first.column.amounts)).sum()):
            notes.append(f"Skipped {counted(words, 'cell')} with words in place of a {first.column.type}.")
    if operator in EXTREMES and len(kept[0].rows) > 1:
        notes.append(f"{len(kept[0].rows)} rows tie.")
    if operator == "MODE" and not kept[0].is_single():
        notes.append(f"{len(first.column.distinct(kept[0].rows))} values tie.")
    if operator in ("NUMBERS", "DATES") and isinstance(step.result, Cells):
        notes += _rereading_notes(first, step.result)
    return notes


def _rereading_notes(before: Cells, after: Cells) -> list[str]:
    column = after.column
    examples = [] if column is before.column or column.style.season else map(column.value, after.rows[:3].tolist())
    notes = [f"“{value.text}” is read as {computed(value.type, value.amount).text}." for value in examples]
    if dropped := len(before.rows) - len(after.rows):
        notes.append(f"Skipped {counted(dropped, 'cell')} with no {column.type}.")
    return notes
