"""The heuristic set exactly as SORTIE C.1 prints it, searched by index."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from engine.language.syntax import ColumnRef, Constant, Node, SlotRef, call, rewrite, walk
from engine.lexicon.numbers import has_fraction
from engine.search.suites import Candidate
from engine.tables.column import ABSENT, Column
from engine.tables.table import Table, per_table
from engine.tables.values import ARITHMETIC, CellType, Key, Value, plain, text_value
from engine.text.linking import Mention

Target = tuple[CellType, Key]


@per_table
def _literals(table: Table) -> list[Constant]:
    """Every distinct cell value, as it would be written in a programme."""
    values = (column.value(row) for column in table.columns for row in column.first_rows.tolist())
    return list(dict.fromkeys(Constant(value.amount if value.type == "number" else value.text) for value in values))


def _numbers(table: Table) -> dict[Decimal, Constant]:
    return {literal.value: literal for literal in _literals(table) if isinstance(literal.value, Decimal)}


class _ColumnIndex:
    """The table's literals as one column reads them."""

    def __init__(self, column: Column, table: Table) -> None:
        self.column = column
        self.reference = ColumnRef(column.name)
        self.by_code: dict[int, list[Constant]] = defaultdict(list)
        amounts: list[tuple[Decimal, Constant]] = []
        for literal in _literals(table):
            written = literal.value
            key = column.read(
                text_value(written) if isinstance(written, str) else Value("number", written, plain(written))
            )
            if key is not None:
                code = column.code_of(key)
                self.by_code[ABSENT if code is None else code].append(literal)
            if isinstance(key, Decimal):
                amounts.append((key, literal))
        amounts.sort(key=lambda pair: pair[0])
        self.keys = [key for key, _ in amounts]
        self.literals = [literal for _, literal in amounts]
        self.has_amount = (column.codes != ABSENT) & (column.codes < len(column.amounts))
        self.sorted_cells = [column.amounts[code] for code in np.sort(column.codes[self.has_amount]).tolist()]
        self.frequencies = np.bincount(column.codes[column.rows], minlength=len(column.amounts) + len(column.words))

    def conditions(self, downwards: bool, inner: Decimal | None, outer: Decimal | None) -> Iterator[Node]:
        """The orderings that let `inner` pass and `outer` fail. None sets no bound."""
        low, high = (inner, outer) if downwards else (outer, inner)
        for name, bisect in (("LEQ" if downwards else "GT", bisect_left), ("LT" if downwards else "GEQ", bisect_right)):
            start = 0 if low is None else bisect(self.keys, low)
            end = len(self.keys) if high is None else bisect(self.keys, high)
            yield from (call(name, literal) for literal in self.literals[start:end])


@per_table
def _indices(table: Table) -> list[_ColumnIndex]:
    return [_ColumnIndex(column, table) for column in table.columns]


def find_candidates(table: Table, target: Target) -> list[Node]:
    """The programmes of the printed set that give `target`, found without running any that do not."""
    cell_type, key = target
    found: list[Node] = []
    for index in _indices(table):
        code = index.column.code_of(key)
        if code is not None and cell_type == (index.column.type if isinstance(key, Decimal) else "text"):
            found += _selections(index, code, table)
    if cell_type == "number" and isinstance(key, Decimal):
        found += _arithmetic(key, _numbers(table))
        if not has_fraction(key) and 0 <= key <= table.row_count:
            found += [call("COUNT", counted) for index in _indices(table) for counted in _lists_of(index, int(key))]
    return found


def _selections(shown: _ColumnIndex, code: int, table: Table) -> Iterator[Node]:
    hits = shown.column.codes == code
    misses = ~hits & (shown.column.codes != ABSENT)
    if shown.sorted_cells and code < len(shown.column.amounts):
        extremes = (("MIN", shown.sorted_cells[0]), ("MAX", shown.sorted_cells[-1]))
        yield from (call(name, shown.reference) for name, amount in extremes if amount == shown.column.amounts[code])
    for tested in _indices(table):
        codes, amounts = tested.column.codes, tested.column.amounts
        alone = set(codes[hits].tolist()) - set(codes[misses].tolist()) - {ABSENT}
        conditions: list[Node] = [call("EQ", literal) for level in sorted(alone) for literal in tested.by_code[level]]
        inside, outside = codes[hits & tested.has_amount].tolist(), codes[misses & tested.has_amount].tolist()
        for extreme, name, end in ((min, "ARGMIN", 0), (max, "ARGMAX", -1)) if inside else ():
            inner = amounts[extreme(inside)]
            conditions += tested.conditions(extreme is min, inner, amounts[extreme(outside)] if outside else None)
            if inner == tested.sorted_cells[end] and extreme(inside) in alone:
                yield call("SELECT", shown.reference, call(name, tested.reference))
        yield from (call("SELECT", shown.reference, call("ARGWHERE", tested.reference, test)) for test in conditions)


def _lists_of(index: _ColumnIndex, size: int) -> Iterator[Node]:
    if len(index.column.rows) == size:
        yield index.reference
    if len(index.column.first_rows) == size:
        yield call("UNIQUE", index.reference)
    levels = np.flatnonzero(index.frequencies == size).tolist() + [ABSENT] * (size == 0)
    conditions: list[Node] = [call("EQ", literal) for level in levels for literal in index.by_code[level]]
    for downwards, cells in ((True, index.sorted_cells), (False, index.sorted_cells[::-1])):
        if size <= len(cells):
            conditions += index.conditions(
                downwards, cells[size - 1] if size else None, cells[size] if size < len(cells) else None
            )
    yield from (call("FILTER", index.reference, condition) for condition in conditions)


def _arithmetic(target: Decimal, numbers: dict[Decimal, Constant]) -> Iterator[Node]:
    for b, literal in numbers.items():
        wanted = [("SUM", ARITHMETIC.subtract(target, b)), ("DIFF", ARITHMETIC.add(target, b))]
        wanted += [("DIV", ARITHMETIC.multiply(target, b))] if b else []
        yield from (call(name, numbers[a], literal) for name, a in wanted if a in numbers)


def targets(entity: Mention, table: Table) -> list[Target]:
    """The values that an entity's words may stand for."""
    values = [table.columns[position].value(row) for position, row in zip(entity.columns, entity.rows, strict=True)]
    found: list[Target] = [(value.type, value.key) for value in values]
    if entity.literal and isinstance(entity.literal.value, Decimal):
        found.append(("number", entity.literal.value))
    return list(dict.fromkeys(found))


def candidates_of(entities: Sequence[Mention], table: Table) -> list[list[Candidate]]:
    """For each entity, cheapest first. As in C.2, a programme depends on another entity that is one of its values."""
    found = []
    for entity in entities:
        slots = {other.literal: f"ENT{n}" for n, other in enumerate(entities, 1) if other.literal != entity.literal}
        programmes = (programme for target in targets(entity, table) for programme in find_candidates(table, target))
        found.append(sorted((_candidate(programme, slots) for programme in programmes), key=lambda each: each.cost))
    return found


def _candidate(programme: Node, slots: dict[Constant | None, str]) -> Candidate:
    tree = rewrite(
        programme, lambda node: SlotRef(slots[node]) if isinstance(node, Constant) and node in slots else node
    )
    return Candidate(sum(0.5 + 3 * isinstance(node, Constant) for node in walk(tree)), tree)
