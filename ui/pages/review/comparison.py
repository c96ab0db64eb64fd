"""A case's answers as the columns that the browser draws, and where they part."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations, islice
from typing import Any

from engine import Outcome, SortieError, Table
from engine.annotating.agreement import same_slots
from engine.annotating.annotation import Annotation
from engine.annotating.doubts import programme_doubts
from engine.annotating.equivalence.differences import Difference, claim_difference, slot_difference
from engine.annotating.soundness import CLAIM, Review, review
from engine.language.operators import OPERATORS
from store.workbench.records import Answer
from ui.app.elements import cut
from ui.pages.review.cases import VERDICTS, Case, forms, names
from ui.widgets.reasoning import table_window

_WITH_PROGRAMMES = ("gold", "draft")
_MOST_PAIRS = 3
_TOKEN = re.compile(r'<(?:[^>\\]|\\.)*>|"(?:[^"\\]|\\.)*"|\[\w+\]|\w+(?:\.\d+)?|\s+|.', re.DOTALL)
_MOST_COMPARED = 600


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
        *([f"{len(changes)} cell{'s' * (len(changes) > 1)} changed"] if changes else []),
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
