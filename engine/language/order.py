"""The dependency graph of a template's slots, and Kahn's order (SORTIE C.2)."""

from collections.abc import Collection, Mapping

from engine.errors import SortieError


def topological_order(depends_on: Mapping[str, Collection[str]]) -> list[str]:
    """Slots that could go in either order keep the mapping's. Dependencies that are not keys are ignored."""
    waiting = {name: {needed for needed in needs if needed in depends_on} for name, needs in depends_on.items()}
    order = []
    while waiting:
        ready = next((name for name, needs in waiting.items() if not needs), None)
        if ready is None:
            raise SortieError("cycle", f"Slots depend on each other: {' → '.join(_cycle(waiting))}.")
        order.append(ready)
        del waiting[ready]
        for needs in waiting.values():
            needs.discard(ready)
    return order


def _cycle(waiting: Mapping[str, set[str]]) -> list[str]:
    path = [next(iter(waiting))]
    while path[-1] not in path[:-1]:
        path.append(min(waiting[path[-1]]))
    return path[path.index(path[-1]) :]
