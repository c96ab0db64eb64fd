"""Where a case's gold answers part: in words, and on the altered table that shows it."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Any

from engine import Table
from engine.annotating.agreement import same_slots
from engine.annotating.equivalence.differences import Difference, claim_difference, slot_difference
from store.workbench.records import Answer
from ui.app.components import cut
from ui.pages.review.cases import Case, names
from ui.widgets.stepper import table_window

_MOST_PAIRS = 3


def contrasts_of(case: Case) -> list[dict[str, Any]]:
    gold = [group for group in case.groups if group[0].verdict == "gold"]
    return [found for pair in islice(combinations(gold, 2), _MOST_PAIRS) for found in _contrasts(case.table, *pair)]


def _contrasts(table: Table, first: Sequence[Answer], second: Sequence[Answer]) -> Iterator[dict[str, Any]]:
    ours, theirs = first[0].annotation, second[0].annotation
    people = [names(first), names(second)]
    notes: list[str] = []
    differences = []
    if not same_slots(ours, theirs):
        notes.append("They mark different words as slots.")
    else:
        notes += ["They word the sentence differently."] * (ours.template != theirs.template)
        differences.append(slot_difference(table, ours, theirs))
    if ours.claim and theirs.claim:
        differences.append(claim_difference(table, ours, theirs))
    elif ours.claim or theirs.claim:
        notes.append(f"Only {people[not ours.claim]} gave a claim.")
    leading, *others = [_shown(difference) for difference in differences if difference] or [{"summary": ""}]
    if summary := " ".join([*notes, leading["summary"]]).strip():
        yield from ({"people": people, **shown} for shown in [leading | {"summary": summary}, *others])


def _shown(difference: Difference) -> dict[str, Any]:
    table, texts, changes, rows, chosen = difference
    values = [{"name": name, "texts": [cut(text) for text in pair]} for name, pair in texts.items()]
    if chosen:
        return {"summary": f"They would differ if {chosen[0]} chose “{cut(chosen[1])}”.", "values": values}
    if not changes and not rows:
        return {"summary": "They differ on the real table.", "values": values}
    cells = [{"position": change.position, "rows": [change.row], "old": cut(change.old)} for change in changes]
    ways = [
        *([f"only {'row' if len(rows) == 1 else 'rows'} {', '.join(str(row + 1) for row in rows)}"] if rows else []),
        *([f"{len(changes)} cell{'s' * (len(changes) > 1)} changed"] if changes else []),
    ]
    return {
        "summary": f"They agree on this table by coincidence. With {' and '.join(ways)}, they differ:",
        "values": values,
        "changes": cells,
        "table": table_window(table, [{"trace": [{"kept": cells}]}], is_laid_out=False) | {"notes": []},
    }
