"""Suites: one candidate for each slot, with an order in which they can run (SORTIE 3.4.1)."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.order import topological_order
from engine.language.syntax import Node, is_choice, slots_used
from engine.search.candidates import Candidate
from engine.text.linking import Mention

_CANDIDATES_A_SLOT = 8
_COMBINATIONS_TRIED = 400
_SUITES_COMPARED = 40
# A suite this much dearer than the best is no rival reading.
_MARGIN = 1.6
_UNEXPLAINED = 3.0


class Suite(NamedTuple):
    programmes: Mapping[str, Node]
    order: Sequence[str]
    # The costliest programme that is not a free choice, and the words that no programme accounts for.
    worst_cost: float = 0
    loose_ends: int = 0


def find_suites(
    candidates: Sequence[Sequence[Candidate]],
    entities: Sequence[Mention],
    literals: Collection[Mention],
    cues: Collection[str],
    most: int,
) -> list[Suite]:
    """At most `most` (the paper's β) suites with no cycle, the most plausible first."""
    scored = []
    for chosen, order in islice(_acyclic(candidates), _SUITES_COMPARED):
        used = {mention for candidate in chosen for mention in candidate.uses}
        free = [entity for entity, candidate in zip(entities, chosen, strict=True) if is_choice(candidate.programme)]
        loose_ends = sum(mention not in used for mention in (*free, *literals))
        explained = {candidate.cue for candidate in chosen}
        for group in ({"high", "low", "common"}, {"average"}):
            loose_ends += bool(group.intersection(cues)) and not group & explained
        worst = max((candidate.cost for candidate in chosen if not is_choice(candidate.programme)), default=0)
        programmes = {f"ENT{n}": candidate.programme for n, candidate in enumerate(chosen, 1)}
        cost = sum(candidate.cost for candidate in chosen) + _UNEXPLAINED * loose_ends
        scored.append((cost, Suite(programmes, order, worst, loose_ends)))
    scored.sort(key=lambda pair: pair[0])
    return [suite for cost, suite in scored[:most] if cost <= scored[0][0] + _MARGIN]


def _acyclic(candidates: Sequence[Sequence[Candidate]]) -> Iterator[tuple[list[Candidate], list[str]]]:
    """Walks the product of the candidate lists lazily, cheapest first."""
    lists = [_shortlist(options) for options in candidates]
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
