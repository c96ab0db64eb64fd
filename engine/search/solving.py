"""A slot's programmes: drafted in floating point, then run exactly, cheapest first.

The costs are constants, set against Logic2Text's training split. Those of groups and time were set against the
sentences in tests/engine/search/test_reports.py.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from math import inf
from typing import NamedTuple

import numpy as np

from engine.language.execution.choices import opened
from engine.language.execution.executor import Outcome, evaluate
from engine.language.kinds import Cells, Result
from engine.language.syntax import Call, ColumnRef, Node, SlotRef, call, is_choice, number, rewrite, unprinted, walk
from engine.profile.profile import profile
from engine.search.drafting.amounts import Wanted, amount_drafts, compound_amounts, simple_amounts, thresholds
from engine.search.drafting.cells import CHOICE, cell_drafts
from engine.search.drafting.quantities import Reckoning
from engine.search.drafting.rankings import correlations, owners, rankings, reckonings
from engine.search.drafting.series import changes_by_key, over_time, series_of, streaks
from engine.search.space.fields import Budget
from engine.search.space.question import Draft, Question
from engine.search.space.scopes import Scope
from engine.tables.table import Table
from engine.tables.values import Key, Value
from engine.text.forms import gives, keys_in

_MOST_TRIED = 120
_RUNNING_WORK = 20_000_000
_LONGEST_LIST = 12
_EXTREMES = ("MAX", "MIN", "NTH_MAX", "NTH_MIN")
_ONE = number(1)


class Solution(NamedTuple):
    cost: float
    outcome: Outcome


def drafts(question: Question, others: Iterable[Draft] = ()) -> list[Draft]:
    """The search's own and these others, cheapest first."""
    with np.errstate(all="ignore"):
        found = [*cell_drafts(question), *amount_drafts(question, partial(simple_amounts, question))]
        found += [*thresholds(question), *(_at_its_level(question, draft) for draft in others)]
        is_content = any(draft.cost <= question.space.effort.content_with for draft in found)
        if not is_content or "change" in question.cues:
            found += _from_computed_lists(question)
        if not is_content:
            found += amount_drafts(question, partial(compound_amounts, question))
    return sorted(found, key=lambda draft: draft.cost)


def _at_its_level(question: Question, draft: Draft) -> Draft:
    """However sure its source, one row's extreme does not speak for a subject of many rows."""
    tree = unprinted(draft.trees[0])
    if _is_free(tree) and _is_a_measure(tree, question):
        return draft._replace(cost=max(draft.cost, CHOICE + 1))
    if not (isinstance(tree, Call) and tree.operator == "SELECT" and isinstance(rows := tree.arguments[-1], Call)):
        return draft
    shown, ranked = tree.arguments[0], rows.arguments[0]
    measure = _unscoped(ranked)
    if not ("ARGM" in rows.operator and isinstance(shown, ColumnRef) and isinstance(measure, ColumnRef)):
        return draft
    if (outcome := question.sentence.run(tree)) is None:
        return draft
    table, cells = question.table, evaluate(ranked, question.table, question.sentence.results)
    assert isinstance(cells, Cells)
    column = table.column(shown.name)
    levels: list[Key] = [*keys_in(table, table.position(shown.name), question.wanted or "")]
    levels += [outcome.result.key] if isinstance(outcome.result, Value) else []
    own = np.isin(column.codes[cells.rows], [code for key in levels if (code := column.code_of(key)) is not None])
    cost = question.level_cost(table.position(shown.name), table.position(measure.name)) if own.sum() > 1 else 0
    return draft._replace(cost=max(draft.cost, 0) + cost) if cost else draft


def _is_a_measure(choice: Node, question: Question) -> bool:
    """A figure is seldom picked at will, unless it is a threshold."""
    is_compared = question.sentence.comparison_at(range(question.at, question.at + 1))
    figures = {ColumnRef(question.table.columns[at].name) for at in profile(question.table).prominence}
    return not is_compared and not figures.isdisjoint(walk(choice))


def _from_computed_lists(question: Question) -> Iterator[Draft]:
    series, ranked = series_of(question), list(rankings(question))
    if question.cues & {"high", "low", "rank", "average"}:
        ranked += [each.levels for each in series if each.is_computed]
        if "change" in question.cues:
            ranked += [*(each.changes for each in series), *changes_by_key(question)]

    def amounts(_: Sequence[Scope], wanted: Wanted) -> Iterator[Reckoning]:
        sources = (*(reckonings(question, each) for each in ranked), *(over_time(question, each) for each in series))
        return (found for found in chain(*sources, streaks(question), correlations(question)) if wanted(found.amount))

    yield from (draft for ranking in ranked for draft in owners(question, ranking))
    yield from amount_drafts(question, amounts)


def solutions(question: Question, drafted: Sequence[Draft], margin: float = inf) -> Iterator[Solution]:
    """Those that run and give the wanted words, one for each meaning, up to `margin` dearer than the first."""
    sentence, seen, budget = question.sentence, set(), Budget(question.table, _RUNNING_WORK)
    dearest = inf
    for cost, trees in drafted[:_MOST_TRIED]:
        if cost > dearest:
            return
        for tree in filter(budget.allows, trees):
            outcome = sentence.run(sentence.with_references(tree, question.slot))
            if outcome is None:
                break
            if _suits(outcome, question.wanted):
                # Any entry of a list is the same free choice.
                key = meaning(opened(outcome.tree), question.table)
                if key not in seen:
                    seen.add(key)
                    dearest = min(dearest, cost + margin)
                    yield Solution(cost, outcome)
                break


def with_a_choice(question: Question, drafted: Sequence[Draft], found: Sequence[Solution]) -> list[Solution]:
    """Any cell may be the writer's free choice, so coincidences never crowd that out."""
    if any(_is_free(solution.outcome.tree) for solution in found):
        return list(found)
    return [*found, *islice(solutions(question, [draft for draft in drafted if _is_free(draft.trees[0])]), 1)]


def _is_free(tree: Node) -> bool:
    return isinstance(tree, Call) and is_choice(tree) and isinstance(tree.arguments[0], ColumnRef)


def _suits(outcome: Outcome, words: str | None) -> bool:
    result: Result = outcome.result
    if isinstance(result, bool) or not any(isinstance(node, (ColumnRef, SlotRef)) for node in walk(outcome.tree)):
        return False
    if isinstance(result, Cells) and len(result.rows) > (_LONGEST_LIST if words is None else len(words)):
        return False
    if isinstance(result, Cells) and words is None and result.column.type == "number":
        return False  # a subject's rows, one by one
    return words is None or gives(outcome, words)


def meaning(tree: Node, table: Table) -> str:
    """The same text for programmes that differ only in how they are put."""
    return str(rewrite(tree, lambda node: _plainer(node, table) if isinstance(node, Call) else node))


def _plainer(node: Call, table: Table) -> Node:
    name, first, last = node.operator, node.arguments[0], node.arguments[-1]
    if name.startswith("NTH_") and last == _ONE:
        return call(name.removeprefix("NTH_"), first)
    if name == "PRINTED":
        return first
    if name == "SHARE":
        return _plainer(call("MUL", call("DIV", first, last), number(100)), table)
    if name in ("SUM", "MUL", "AND", "OR"):
        return call(name, *sorted(node.arguments, key=str))
    if name == "FILTER":
        return call("SELECT", _unscoped(first), _plainer(call("ARGWHERE", first, last), table))
    if name == "ARGWHERE" and isinstance(first, Call) and _is_scoped(first):
        return call("AND", *sorted((first.arguments[1], call(name, first.arguments[0], last)), key=str))
    if name in ("COUNT", "ONLY") and isinstance(first, Call) and _is_scoped(first):
        return call(name, first.arguments[1])
    if name == "COUNT" and isinstance(first, ColumnRef) and len(table.column(first.name).rows) == table.data_row_count:
        return call(name)
    if name == "SELECT" and isinstance(last, Call) and (extreme := last.operator.replace("ARG", "")) in _EXTREMES:
        return call(extreme, *last.arguments) if _unscoped(last.arguments[0]) == first else node
    return node


def _is_scoped(node: Call) -> bool:
    return node.operator == "SELECT" and not is_choice(node)


def _unscoped(node: Node) -> Node:
    return node.arguments[0] if isinstance(node, Call) and _is_scoped(node) else node
