"""What executed programmes did with the table's figures: which they ranked, tested, read, added up or counted."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal

import numpy as np

from engine.charts.chart import Level
from engine.charts.figures import Figures, Key, Mask, Run, fitted, mask_of
from engine.language.checker import resolve
from engine.language.execution.trace import EXTREMES, Step, result_text
from engine.language.kinds import ORDERINGS, Cells, Condition, Rows, passing
from engine.language.syntax import Call, Node
from engine.profile.layout.spreads import spreads
from engine.tables.values import Value

Verb = Literal["ranks", "tests", "reads", "totals", "averages", "halves", "counts", "places"]
_SUMMING: dict[str, Verb] = {"TOTAL": "totals", "AVG": "averages", "MEDIAN": "halves"}
_COMPARING = ("IS", "DIFF", "DIV", "SHARE", "GROWTH")


@dataclass(frozen=True, eq=False)
class Filter:
    """One condition that narrowed a list: on a key, on figures, or on neither where rows were taken by their place."""

    kept: Mask
    key: Key | None = None
    figures: Figures | None = None
    condition: Condition | None = None

    @cached_property
    def identity(self) -> Hashable:
        return self.key and self.key.identity, self.kept.tobytes()

    @property
    def words(self) -> str:
        """For a chart's title."""
        tested = self.key or self.figures
        if self.condition is None or tested is None:
            return ""
        if self.key and self.condition.comparison == "EQ" and self.kept.any():
            is_plain = self.key.times or self.key.column.type == "text"
            return f"{'' if is_plain else self.key.name} {self.key.label(int(self.kept.argmax()))}".strip()
        return f"{tested.name} {result_text(self.condition).removeprefix('is ')}"


@dataclass(frozen=True, eq=False)
class Use:
    verb: Verb
    # None where rows were counted.
    figures: Figures | None
    filters: Sequence[Filter]
    # The rows that it singled out among those that the filters leave.
    picked: Mask | None = None
    level: Level | None = None
    looks_low: bool = False
    # The key whose values it counted, where no condition names that.
    key: Key | None = None


def uses(run: Run) -> list[Use]:
    found = [use for step in run.steps for use in _of_step(run, step)]
    found += [use for outcome in run.outcomes.values() for use in _read(run, outcome.tree)]
    return _side_by_side(run, found)


def filters(run: Run, node: Node) -> list[Filter]:
    """All that narrowed a list or a set of rows, innermost first."""
    node = run.tree(node)
    if not isinstance(node, Call):
        return []
    result, first, last = run.result(node), node.arguments[0], node.arguments[-1]
    if node.operator == "SELECT" and isinstance(result, Cells):
        return list({own.identity: own for part in node.arguments for own in filters(run, part)}.values())
    if node.operator in ("FILTER", "ARGWHERE"):
        return [*filters(run, first), _filter(run, first, last)]
    if node.operator in ("TOP", "BOTTOM", "MODE") or isinstance(result, Rows):
        assert isinstance(result, (Cells, Rows))
        return [*filters(run, first), Filter(mask_of(result.rows, len(run.cells(first).column.codes)))]
    return filters(run, first) if node.operator == "UNIQUE" else []


def wrongly_named(run: Run) -> list[Filter]:
    """What a claim says that a list's value is, where the table gives another."""
    return [
        _filter(run, *step.node.arguments)
        for step in run.steps
        if step.node.operator == "IS" and step.result is False and isinstance(run.result(step.node.arguments[0]), Cells)
        if isinstance(condition := step.inputs[1], Condition) and condition.comparison == "EQ"
    ]


def _filter(run: Run, tested: Node, test: Node) -> Filter:
    cells, condition = run.cells(run.whole(tested)), run.result(test)
    assert isinstance(condition, Condition)
    kept = mask_of(cells.rows[passing(cells, condition)], len(cells.column.codes))
    figures = run.figures(tested)
    keys = [] if figures else run.keys(tested)
    return Filter(kept, keys[0] if len(keys) == 1 else None, figures, condition)


def _of_step(run: Run, step: Step) -> Iterator[Use]:
    operator, arguments = step.node.operator, step.node.arguments
    for parameter, argument in zip(resolve(step.node).parameters, arguments, strict=True):
        if Cells not in parameter.kinds and Value in parameter.kinds:
            yield from _read(run, argument)
    first = arguments[0]
    if not isinstance(run.result(first), (Cells, Rows)):
        return
    figures = run.figures(first)
    if operator in ("COUNT", "ONLY", "ALL", "MOST"):
        tested = [_filter(run, *arguments)] if arguments[1:] else []
        yield _counting(run, first, [*filters(run, first), *tested])
    elif operator == "STREAK":
        yield from _streak(run, step)
    elif operator == "MODE" and not figures and isinstance(step.result, Cells):
        picked = mask_of(step.result.rows, len(step.result.column.codes))
        yield Use("counts", None, filters(run, first), picked, key=run.keys(first)[0])
    elif operator in (*EXTREMES, "TOP", "BOTTOM", "MODE", "RANK", "RANK_LOW") and figures:
        looks_low = any(word in operator for word in ("MIN", "BOTTOM", "LOW"))
        yield Use("ranks", figures, filters(run, first), _ranked(run, step), looks_low=looks_low)
    elif operator in _SUMMING and figures and isinstance(step.result, Value):
        name = {"AVG": "Average", "MEDIAN": "Median"}.get(operator)
        level = Level(figures.amount(step.result), f"{name}: {figures.text(step.result)}") if name else None
        yield Use(_SUMMING[operator], figures, filters(run, first), level=level)
    elif operator in EXTREMES:
        yield from _read(run, first)
        if "ARG" in operator and (places := run.places(first)):
            yield Use("places", places, filters(run, first), _ranked(run, step), looks_low="MIN" in operator)


def _read(run: Run, node: Node) -> Iterator[Use]:
    """A list that stands in a sentence, or for its one value."""
    if isinstance(run.result(node), Cells) and (narrowed := filters(run, node)):
        if figures := run.figures(node):
            yield Use("reads", figures, narrowed)
        elif narrowed[-1].figures:
            yield _testing(run, narrowed)


def _ranked(run: Run, step: Step) -> Mask:
    cells, found = run.cells(step.node.arguments[0]), step.result
    if isinstance(found, (Cells, Rows)):
        return mask_of(found.rows, len(cells.column.codes))
    value = step.inputs[1] if step.node.operator.startswith("RANK") else found
    value = value.single_value() if isinstance(value, Cells) else value
    assert isinstance(value, Value)
    return mask_of(cells.rows[passing(cells, Condition("EQ", value))], len(cells.column.codes))


def _counting(run: Run, counted: Node, narrowed: Sequence[Filter]) -> Use:
    tree = run.tree(counted)
    if isinstance(tree, Call) and tree.operator == "UNIQUE" and not run.figures(tree):
        return Use("counts", None, narrowed, key=run.keys(tree)[0])
    return _testing(run, narrowed) if narrowed and narrowed[-1].figures else Use("counts", None, narrowed)


def _testing(run: Run, narrowed: Sequence[Filter], picked: Mask | None = None) -> Use:
    """The last filter is the test. Rises and falls show best on the line that rises and falls."""
    test = narrowed[-1]
    figures, condition = test.figures, test.condition
    assert figures and condition
    picked, level = test.kept if picked is None else picked, None
    bound = figures.cells.column.read(condition.operand)
    if figures.made_by == "CHANGES" and not bound and figures.source and (source := run.figures(figures.source)):
        return Use("tests", source, filters(run, figures.source), picked)
    if condition.comparison in ORDERINGS and bound:
        value = Value(figures.cells.column.type, bound, condition.operand.text)
        level = Level(figures.amount(value), figures.text(value))
    return Use("tests", figures, narrowed[:-1], picked, level, condition.comparison in ("LT", "LEQ"))


def _streak(run: Run, step: Step) -> Iterator[Use]:
    tested, periods, test = step.node.arguments
    narrowed, times = [*filters(run, tested), _filter(run, tested, test)], run.cells(periods)
    if narrowed[-1].figures and len(times.column.codes) == len(narrowed[-1].kept):
        own = run.cells(tested).rows
        passed = mask_of(own, len(times.column.codes)) & narrowed[-1].kept
        in_time = times.rows[np.argsort(times.codes, kind="stable")].tolist()
        longest = max(
            (list(rows) for holds, rows in groupby(in_time, passed.__getitem__) if holds), key=len, default=[]
        )
        yield _testing(run, narrowed, mask_of(np.array(longest, np.intp), len(passed)))


def _side_by_side(run: Run, found: list[Use]) -> list[Use]:
    """Columns that are set against each other, as 2007 is against 2014, become one list, keyed by their headers."""
    table = run.table
    read = {use.figures.position for use in found if use.figures and use.figures.position is not None}
    groups: list[Sequence[int]] = [
        own.positions for own in spreads(table) if own.is_dated and len(read & {*own.positions}) > 1
    ]
    if not any(use.verb in ("ranks", "tests") for use in found):
        groups += filter(None, (_compared(run, step) for step in run.steps if step.node.operator in _COMPARING))
    if not groups:
        return found
    positions = groups[0]
    stack, rows = run.side_by_side(positions), table.row_count

    def moved(use: Use) -> Use:
        if not use.figures or use.figures.position not in positions:
            return use
        block = np.arange(stack.length) // rows == positions.index(use.figures.position)
        header = stack.grain[-1]
        own = Filter(
            block,
            header,
            condition=Condition("EQ", header.column.value(int((block & (header.column.codes >= 0)).argmax()))),
        )
        picked = None if use.picked is None else fitted(use.picked, stack.length, rows) & block
        return replace(use, figures=stack, filters=[*use.filters, own], picked=picked)

    return list(map(moved, found))


def _compared(run: Run, step: Step) -> list[int]:
    """The two columns of one type and unit whose figures a step compares, if it does."""
    sides = []
    for node in map(run.tree, step.node.arguments):
        while isinstance(node, Call) and not isinstance(run.result(node), Cells):
            node = run.tree(node.arguments[0])
        sides.append(run.figures(node))
    first, second = sides
    if not first or not second or first.position is None or second.position in (None, first.position):
        return []
    are_alike = first.unit == second.unit and first.cells.column.type == second.cells.column.type
    return sorted({first.position, second.position or 0}) if are_alike else []
