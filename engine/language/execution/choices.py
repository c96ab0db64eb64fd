"""Drawing free choices. A model writes `SELECT(list, n)` with n left open; which row to talk about is chance."""

from collections.abc import Collection, Mapping
from random import Random
from typing import NamedTuple

import numpy as np

from engine.errors import SortieError
from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells, Result
from engine.language.syntax import Call, Node, SlotRef, call, is_choice, number, rewrite, walk
from engine.tables.table import Table
from engine.tables.values import Value, fold

# No list has a place 0.
OPEN = number(0)
FAILS = 1000
DRAWS = 24


class Draw(NamedTuple):
    programmes: dict[str, Node]
    results: dict[str, Result]
    # 0 if the values make a natural sentence, and at least FAILS if a programme does not run.
    awkwardness: int


def draw_choices(
    table: Table,
    programmes: Mapping[str, Node],
    random: Random,
    mentioned: Collection[str] = (),
    tries: int = DRAWS,
    earlier: Draw | None = None,
    favoured: Mapping[str, Mapping[str, int]] | None = None,
) -> Draw:
    """The least awkward of several draws. `programmes` are in running order; `mentioned` is the template's own text.

    `earlier` is a draw of the first few of them. What chance has no part in is taken from it, and is not run again.
    `favoured` gives, by slot and then by column, a row whose value the first draw chooses where it can.
    """
    by_chance: set[str] = set()
    for name, tree in programmes.items():
        if any(_is_open(node) or (isinstance(node, SlotRef) and node.name in by_chance) for node in walk(tree)):
            by_chance.add(name)
    settled = {name: result for name, result in (earlier.results if earlier else {}).items() if name not in by_chance}

    def draw(rows: Mapping[str, Mapping[str, int]]) -> Draw:
        found = _draw(table, programmes, random, mentioned, settled, rows)
        settled.update((name, result) for name, result in found.results.items() if name not in by_chance)
        return found

    best = draw(favoured or {})
    for _ in range(tries - 1 if by_chance else 0):
        if not best.awkwardness:
            break
        best = min(best, draw({}), key=lambda found: found.awkwardness)
    return best


def opened(tree: Node) -> Node:
    """The programme with its free choices not yet made."""
    return rewrite(
        tree,
        lambda node: call("SELECT", node.arguments[0], OPEN) if isinstance(node, Call) and is_choice(node) else node,
    )


def _is_open(node: Node) -> bool:
    return isinstance(node, Call) and is_choice(node) and node.arguments[1] == OPEN


def _draw(
    table: Table,
    programmes: Mapping[str, Node],
    random: Random,
    mentioned: Collection[str],
    settled: Mapping[str, Result],
    favoured: Mapping[str, Mapping[str, int]],
) -> Draw:
    drawn: dict[str, Node] = {}
    results: dict[str, Result] = {}

    def close(node: Node) -> Node:
        if not (isinstance(node, Call) and _is_open(node)):
            return node
        cells = evaluate(node.arguments[0], table, results)
        assert isinstance(cells, Cells)
        whole = cells.rows is cells.column.rows
        firsts = cells.column.first_rows if whole else cells.column.distinct(cells.require_some().rows)
        if not len(firsts):
            cells.require_some()
        if (wanted := favoured.get(name, {}).get(cells.column.name)) is not None:
            same = firsts[cells.column.codes[firsts] == cells.column.codes[wanted]]
            firsts = same if len(same) else firsts
        row = firsts[random.randrange(len(firsts))]
        return call("SELECT", node.arguments[0], number(int(np.searchsorted(cells.rows, row)) + 1))

    for name, programme in programmes.items():
        if name in settled:
            drawn[name], results[name] = programme, settled[name]
            continue
        try:
            drawn[name] = rewrite(programme, close)
            result = evaluate(drawn[name], table, results)
            if isinstance(result, Cells) and result.require_some().is_single():
                result = result.single_value()
            results[name] = result
        except SortieError:
            first = {later: rewrite(tree, _at_first) for later, tree in programmes.items()}
            return Draw(first | drawn, results, FAILS * (len(programmes) - len(results)))
    return Draw(drawn, results, _awkwardness(drawn, results, mentioned))


def _at_first(node: Node) -> Node:
    return call("SELECT", node.arguments[0], number(1)) if isinstance(node, Call) and _is_open(node) else node


def _awkwardness(programmes: Mapping[str, Node], results: Mapping[str, Result], mentioned: Collection[str]) -> int:
    texts = [fold(result.text) for result in results.values() if isinstance(result, Value)]
    texts += [fold(text) for text in mentioned]
    total = 0
    for name, result in results.items():
        programme = programmes[name]
        if not isinstance(result, Value):
            total += 10
        elif is_choice(programme):
            total += 5 * (texts.count(fold(result.text)) > 1)  # "Italy had more than Italy"
        elif isinstance(programme, Call) and programme.operator == "DIFF":
            total += 5 * (result.amount <= 0)  # "-2 more"
        elif isinstance(programme, Call) and programme.operator == "COUNT":
            total += 2 - min(2, int(result.amount))  # "1 games"
    return total
