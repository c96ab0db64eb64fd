"""Items as the adjudicator sees them: answers in groups that behave alike, where they part, and gold that fails."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import combinations, islice
from typing import Any

import streamlit as st

from engine import Outcome, SortieError, Table
from engine.annotating.agreement import same_slots
from engine.annotating.annotation import Annotation
from engine.annotating.differences import Difference, claim_difference, classes, slot_difference
from engine.annotating.doubts import programme_doubts
from engine.annotating.soundness import CLAIM, Review, review
from engine.display import counted, joined
from engine.language.operators import OPERATORS
from store.database import Database
from store.workbench.answers import Ledger, count_revisions, find_item, item_revisions, load_ledger
from store.workbench.records import ADJUDICATOR, Answer, Collection, Item
from ui.app.elements import cut, show_doubt
from ui.app.shelves import CACHED_FOR
from ui.widgets.reasoning import table_window
from ui.workflows.agreement import answers_alike, stored_table

VERDICTS = {
    "gold": "gold",
    "draft": "draft",
    "rejected": "rejected",
    "inexpressible": "cannot be expressed",
    "withdrawn": "withdrawn",
}
STATE_LABELS = {"open": "open", "disputed": "disputed", **VERDICTS}
LABEL = "Gold that no longer passes"
_MOST_KEPT = 100_000
# In seconds: how long a page that is about something else may spend on it.
_UNASKED = 1
_OBJECTIONS: dict[tuple[str, int], str] = {}

_WITH_PROGRAMMES = ("gold", "draft")
_MOST_PAIRS = 3
_TOKEN = re.compile(r'<(?:[^>\\]|\\.)*>|"(?:[^"\\]|\\.)*"|\[\w+\]|\w+(?:\.\d+)?|\s+|.', re.DOTALL)
_MOST_COMPARED = 600


@dataclass(frozen=True, eq=False)
class Case:
    database: Database
    item: Item
    # The oldest first.
    revisions: Sequence[Answer]

    @classmethod
    def load(cls, database: Database, item_id: int) -> Case:
        if (item := find_item(database, item_id)) is None:
            raise SortieError("store", f"There is no item {item_id}.")
        return cls(database, item, item_revisions(database, [item_id])[item_id])

    @property
    def version(self) -> str:
        """Changes with every revision."""
        return f"{self.item.id}-{len(self.revisions)}"

    @property
    def given(self) -> int:
        """How many of the revisions are the annotators'."""
        return sum(answer.author != ADJUDICATOR for answer in self.revisions)

    @property
    def table(self) -> Table:
        return stored_table(self.database, self.item.table_id)

    @cached_property
    def standing(self) -> list[Answer]:
        latest = {answer.author: answer for answer in self.revisions}
        return [answer for answer in latest.values() if answer.verdict != "withdrawn"]

    @property
    def ruling(self) -> Answer | None:
        return next((answer for answer in self.standing if answer.author == ADJUDICATOR), None)

    @property
    def result(self) -> Answer | None:
        return next((answer for answer in self.revisions if answer.id == self.item.result_id), None)

    @property
    def after_ruling(self) -> list[Answer]:
        """The annotators' revisions since the ruling was made. One that Undo brought back has its first time."""
        if (ruling := self.ruling) is None:
            return []
        made = next(one for one in self.revisions if (one.author, one.created_at) == (ADJUDICATOR, ruling.created_at))
        return [answer for answer in self.revisions if answer.id > made.id and answer.author != ADJUDICATOR]

    @cached_property
    def groups(self) -> list[list[Answer]]:
        """The annotators' answers. Each group begins with the form that most of its members gave."""
        given = [answer for answer in self.standing if answer.author != ADJUDICATOR]
        found = classes(given, partial(answers_alike, self.database, self.item.table_id))
        return [[answer for form in forms(group) for answer in form] for group in found]


def forms(group: Sequence[Answer]) -> list[list[Answer]]:
    """Those that are the same to the letter, the commonest first."""
    return classes(group, lambda first, second: first.verdict != "gold" or first.annotation == second.annotation)


def names(answers: Iterable[Answer]) -> str:
    return joined(dict.fromkeys(answer.author for answer in answers))


def current_ledger(database: Database, collection: Collection) -> Ledger:
    version = database.name, count_revisions(database, collection.id), collection.settings.overlap
    return _ledger(database, collection.id, version)


@st.cache_resource(max_entries=2, ttl=CACHED_FOR, show_spinner="Reading the answers…")
def _ledger(_database: Database, collection_id: int, version: object) -> Ledger:
    return load_ledger(_database, collection_id)


def objection(database: Database, table_id: str, answer: Answer | None) -> str:
    """Why it would not be gold today, or nothing. Each answer is examined once in a process."""
    if answer is None or answer.verdict != "gold":
        return ""
    key = table_id, hash(json.dumps(answer.annotation.to_json()))
    if (found := _OBJECTIONS.get(key)) is None:
        if len(_OBJECTIONS) >= _MOST_KEPT:
            _OBJECTIONS.clear()
        found = _OBJECTIONS[key] = review(stored_table(database, table_id), answer.annotation).reason
    return found


def _examined(database: Database, ledger: Ledger) -> Iterator[tuple[int, bool]]:
    """Each gold item, and whether it is outdated. They go by table, so that each is loaded once."""
    results = [answer for answer in ledger.revisions if ledger.items[answer.item_id].result_id == answer.id]
    for answer in sorted(results, key=lambda answer: ledger.items[answer.item_id].table_id):
        if answer.verdict == "gold":
            yield answer.item_id, bool(objection(database, ledger.items[answer.item_id].table_id, answer))


def outdated_items(database: Database, ledger: Ledger) -> list[int]:
    with st.spinner("Examining the gold…"):
        return sorted(item_id for item_id, is_outdated in _examined(database, ledger) if is_outdated)


def warn_of_outdated(database: Database, ledger: Ledger) -> None:
    """A large collection is examined a little further each time."""
    count, until, is_whole = 0, time.monotonic() + _UNASKED, True
    for _, is_outdated in _examined(database, ledger):
        count += is_outdated
        if time.monotonic() > until:
            is_whole = False
            break
    if count:
        found = f"{counted(count, 'gold item')}{'' if is_whole else ' or more'}"
        show_doubt(f"{found} would not be accepted today. Choose “{LABEL}” in the list above.", "outdated")


def columns_of(case: Case) -> list[dict[str, Any]]:
    """The ruling, if there is one, and each group of answers. With neither, the suggestion."""
    groups = [*([[case.ruling]] if case.ruling else []), *case.groups]
    if not groups:
        found = review(case.table, case.item.suggestion.annotation)
        return [{"id": None, "title": "The suggestion", "forms": [], "remarks": [], **_body(found, [])}]
    rivals = [group[0].annotation for group in groups if group[0].verdict in _WITH_PROGRAMMES]
    return [_column(case, group, rivals) for group in groups]


def _column(case: Case, group: Sequence[Answer], rivals: Sequence[Annotation]) -> dict[str, Any]:
    first, is_ruling = group[0], group[0] is case.ruling
    commonest, *others = forms(group)
    column: dict[str, Any] = {
        "id": first.id,
        "title": "The ruling" if is_ruling else names(group),
        "verdict": first.verdict,
        "label": VERDICTS[first.verdict],
        "is_ruling": is_ruling,
        "can_take": bool(case.after_ruling) or not is_ruling,
        "written_by": names(commonest) if others else None,
        "forms": [_form(form, first.annotation) for form in others],
        "remarks": [
            {"author": answer.author, "kind": kind, "text": cut(text, 2000)}
            for answer in group
            for kind, text in (("reason", answer.reason), ("comment", answer.comment))
            if text
        ],
    }
    if first.verdict in _WITH_PROGRAMMES:
        found = review(case.table, first.annotation)
        column |= _body(found, rivals)
        if first.verdict == "gold" and found.problems:
            column["doubts"] = [f"Taking this now makes a draft. {cut(found.reason, 600)}"]
    return column


def _body(found: Review, rivals: Sequence[Annotation]) -> dict[str, Any]:
    annotation, places = found.annotation, found.annotation.slots
    comparable = [rival for rival in rivals if rival.slots == places]
    programmes = [
        _programme(slot.name, slot.programme, slot.outcome or slot.error, [r.programmes[slot.name] for r in comparable])
        | {"colour": at}
        for at, slot in enumerate(found.description.slots)
    ]
    if found.claim:
        claims = [rival.claim for rival in rivals if rival.claim]
        programmes.append(_programme(CLAIM, annotation.claim, found.claim, claims) | {"colour": 5})
    templates = [rival.template for rival in comparable]
    return {
        "pieces": [
            {"text": text, "slot": name, "colour": places.index(name), "value": cut(text)}
            if name
            else {"runs": marked(text, templates)}
            for text, name in found.pieces
        ],
        "programmes": programmes,
        "doubts": [cut(doubt.message) for doubt in programme_doubts(found)],
        "order": marked(_order(annotation), map(_order, comparable)) if len(places) > 1 else None,
    }


def _order(annotation: Annotation) -> str:
    return " → ".join(annotation.order)


def _programme(name: str, text: str, outcome: Outcome | SortieError | None, rivals: Sequence[str]) -> dict[str, Any]:
    shown = {"name": name, "runs": marked(text, rivals)}
    if isinstance(outcome, Outcome):
        return {**shown, "reading": outcome.reading, "value": cut(outcome.text), "trace": outcome.trace}
    return {**shown, "error": str(outcome) if text.strip() else "No programme yet.", "trace": []}


def _form(answers: Sequence[Answer], usual: Annotation) -> dict[str, Any]:
    """Another way of writing the column's answer: only the parts that differ."""
    ours, theirs = (
        {
            **one.programmes,
            **{f"words of {name}": words for name, words in one.stated.items()},
            CLAIM: one.claim,
            "order": _order(one),
        }
        for one in (answers[0].annotation, usual)
    )
    parts = [
        {"name": name, "runs": marked(text, [theirs.get(name, "")])}
        for name, text in ours.items()
        if text != theirs.get(name)
    ]
    return {"id": answers[0].id, "title": names(answers), "parts": parts}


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
        *([f"{counted(len(changes), 'cell')} changed"] if changes else []),
    ]
    return {
        "summary": f"They agree on this table by coincidence. With {' and '.join(ways)}, they differ:",
        "values": values,
        "changes": cells,
        "table": table_window(table, [{"trace": [{"kept": cells}]}], is_laid_out=False) | {"notes": []},
    }


def operators_in(programme: str) -> set[str]:
    return {token for token in _TOKEN.findall(programme) if token in OPERATORS}


def marked(text: str, others: Iterable[str]) -> list[tuple[str, bool]]:
    """The text in runs, each with whether one of the others lacks it."""
    tokens = _TOKEN.findall(text)
    differs = [False] * len(tokens)
    for other in set(others):
        matcher = SequenceMatcher(None, tokens[:_MOST_COMPARED], _TOKEN.findall(other)[:_MOST_COMPARED], autojunk=False)
        for tag, start, end, _, _ in matcher.get_opcodes():
            if tag != "equal":
                differs[start:end] = [True] * (end - start)
    runs: list[tuple[str, bool]] = []
    for token, is_marked in zip(tokens, differs, strict=True):
        if runs and runs[-1][1] == is_marked:
            token = runs.pop()[0] + token
        runs.append((token, is_marked))
    return runs
