"""Suites: one candidate for each slot, with an order in which they can run (SORTIE 3.4.1)."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.syntax import Call, Constant, Node, SlotRef, is_choice, slots_used, topological_order, walk
from engine.lexicon.words import match_key

_CANDIDATES_A_SLOT = 8
_COMBINATIONS_TRIED = 400
_SUITES_COMPARED = 40
# A suite this much dearer than the best is no rival reading.
_MARGIN = 1.6
_UNEXPLAINED = 3.0
# Each group of cues is accounted for by any operator with one of these in its name.
_PROMISES = (({"high", "low", "common"}, ("MAX", "MIN", "MODE", "TOP", "BOTTOM", "RANK")), ({"average"}, ("AVG",)))


class Candidate(NamedTuple):
    """A programme that gives one slot's words."""

    cost: float
    programme: Node
    # Other slots' programmes were found for the words. A mean that the words round is not quite those.
    is_exact: bool = True


class Suite(NamedTuple):
    programmes: Mapping[str, Node]
    order: Sequence[str]
    # The costliest programme that is not a free choice, and the words that no programme accounts for.
    worst_cost: float = 0
    loose_ends: int = 0


def find_suites(
    candidates: Sequence[Sequence[Candidate]], literals: Collection[Constant], cues: Collection[str]
) -> list[Suite]:
    """Those with no cycle, the most plausible first. `literals` and `cues` are what the template's words call for."""
    scored: list[tuple[float, Suite]] = []
    lists, best = [_shortlist(options) for options in candidates], float("inf")
    accounts = {id(candidate): _account(candidate.programme, literals) for options in lists for candidate in options}
    wanted = {*literals, *(names for group, names in _PROMISES if group.intersection(cues))}
    for chosen, order in islice(_acyclic(lists), _SUITES_COMPARED):
        if (cost := sum(candidate.cost for candidate in chosen)) > best + _MARGIN:
            break
        programmes = {f"ENT{n}": candidate.programme for n, candidate in enumerate(chosen, 1)}
        # A subject is chosen so that something can be said of it.
        subjects = {name for name, tree in programmes.items() if _is_bare_choice(tree)}
        loose_ends = len({*wanted, *subjects}.difference(*(accounts[id(candidate)] for candidate in chosen)))
        worst = max((candidate.cost for candidate in chosen if not is_choice(candidate.programme)), default=0)
        scored.append((cost + _UNEXPLAINED * loose_ends, Suite(programmes, order, worst, loose_ends)))
        best = min(best, scored[-1][0])
    return [suite for cost, suite in sorted(scored, key=lambda pair: pair[0]) if cost <= best + _MARGIN]


def _account(tree: Node, literals: Collection[Constant]) -> set[object]:
    """The slots, literals and promises that a programme takes up."""
    nodes = list(walk(tree.arguments[0] if isinstance(tree, Call) and is_choice(tree) else tree))
    constants = [node for node in nodes if isinstance(node, Constant)]
    operators = " ".join(node.operator for node in nodes if isinstance(node, Call))
    return {
        *(node.name for node in nodes if isinstance(node, SlotRef)),
        *(literal for literal in literals if any(_stands_for(constant, literal) for constant in constants)),
        *(names for _, names in _PROMISES if any(name in operators for name in names)),
    }


def _is_bare_choice(tree: Node) -> bool:
    """One of the rows that tie for an extreme is chosen for a reason."""
    return isinstance(tree, Call) and is_choice(tree) and "ARGM" not in str(tree.arguments[0])


def _stands_for(constant: Constant, literal: Constant) -> bool:
    """A test may take one word of a name, the last day of a year, or "2" of "2 million" in full."""
    if isinstance(constant.value, Decimal) and isinstance(literal.value, Decimal):
        return constant.value.normalize().as_tuple().digits == literal.value.normalize().as_tuple().digits
    return not set(match_key(str(constant))).isdisjoint(match_key(str(literal)))


def _acyclic(lists: Sequence[Sequence[Candidate]]) -> Iterator[tuple[list[Candidate], list[str]]]:
    """Walks the product of the candidate lists lazily, cheapest first."""
    needs = [[slots_used(candidate.programme) for candidate in options] for options in lists]
    start = (0,) * len(lists)
    queue, seen = [(0.0, start)], {start}
    found = False
    for _ in range(_COMBINATIONS_TRIED if all(lists) else 0):
        if not queue:
            break
        cost, picks = heapq.heappop(queue)
        if order := _order([needs[slot][pick] for slot, pick in enumerate(picks)]):
            found = True
            yield [lists[slot][pick] for slot, pick in enumerate(picks)], order
        for slot, pick in enumerate(picks):
            following = (*picks[:slot], pick + 1, *picks[slot + 1 :])
            if pick + 1 < len(lists[slot]) and following not in seen:
                seen.add(following)
                heapq.heappush(queue, (cost + lists[slot][pick + 1].cost - lists[slot][pick].cost, following))
    if not found:
        yield from _greedy(lists, needs)


def _greedy(
    lists: Sequence[Sequence[Candidate]], needs: Sequence[Sequence[Sequence[str]]]
) -> Iterator[tuple[list[Candidate], list[str]]]:
    """With many slots the cheap combinations may all be cycles. This resolves the cheapest ready slot each time."""
    picks: dict[int, int] = {}
    while len(picks) < len(lists):
        resolved = {f"ENT{slot + 1}" for slot in picks}
        ready = [
            (candidate.cost, slot, pick)
            for slot, options in enumerate(lists)
            for pick, candidate in enumerate(options)
            if slot not in picks and resolved.issuperset(needs[slot][pick])
        ]
        if not ready:
            return
        _, slot, pick = min(ready)
        picks[slot] = pick
    ordered = sorted(picks.items())
    yield [lists[slot][pick] for slot, pick in ordered], _order([needs[slot][pick] for slot, pick in ordered])


def _shortlist(options: Sequence[Candidate]) -> list[Candidate]:
    """The cheapest few, and always one that needs no other slot, since only such a one can start an order."""
    kept = list(options[:_CANDIDATES_A_SLOT])
    independent = next((candidate for candidate in options if not slots_used(candidate.programme)), None)
    return kept if independent is None or independent in kept else [*kept, independent]


def _order(needs: Sequence[Sequence[str]]) -> list[str]:
    try:
        return topological_order({f"ENT{n}": names for n, names in enumerate(needs, 1)})
    except SortieError:
        return []
