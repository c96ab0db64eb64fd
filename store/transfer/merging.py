"""Merging a file's collection into the store's of that name. It writes in bulk, since others wait meanwhile."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from engine.annotating.annotation import Annotation, Suggestion
from store.schema.collections import answers, assignments, collections
from store.schema.collections import collection_items as items
from store.transfer.histories import continuation, demoted
from store.transfer.layout import Record
from store.transfer.lines import answer_record, rows_by_item
from store.transfer.outcome import Outcome
from store.workbench.answers import answer_row
from store.workbench.collections import insert_collection
from store.workbench.items import insert_items, item_row
from store.workbench.records import Collection
from store.workbench.settling import settle_collection


def merge_collection(connection: Connection, record: Record, arriving: Sequence[Record], outcome: Outcome) -> None:
    collection = _collection(connection, record, outcome)
    ids = _item_ids(connection, collection.id)
    if new := [_item_row(item) for item in arriving if item["key"] not in ids]:
        insert_items(connection, collection.id, new)
        ids = _item_ids(connection, collection.id)
    answered, assigned = (rows_by_item(connection, table, collection.id) for table in (answers, assignments))
    new_answers: list[Record] = []
    holds: list[Record] = []
    for item in arriving:
        item_id = ids[item["key"]]
        added, changed = _merge_item(item, answered[item_id], assigned[item_id], outcome)
        new_answers += [_answer_row(item_id, answer) for answer in added]
        holds += [{**hold, "item_id": item_id} for hold in changed]
    for statement, rows in (
        (insert(answers), new_answers),
        (insert(assignments), [hold for hold in holds if "at" not in hold]),
        (update(assignments).where(assignments.c.id == bindparam("at")), [hold for hold in holds if "at" in hold]),
    ):
        if rows:
            connection.execute(statement, rows)
    unanswered = sum(hold["state"] != "done" or hold["edits"] is not None for hold in holds)
    outcome.added.update({"items": len(new), "answers": len(new_answers), "unsaved edits and skips": unanswered})
    outcome.authors.update(hold["author"] for hold in holds)
    if holds:
        settle_collection(connection, collection.id)


def _collection(connection: Connection, record: Record, outcome: Outcome) -> Collection:
    row = connection.execute(select(collections).where(collections.c.name == record["name"])).first()
    if row is None:
        outcome.added["collections"] += 1
        return insert_collection(connection, record["name"], record["settings"], record["created_at"])
    if Collection.of(row).settings != record["settings"]:
        outcome.note(record, f"“{record['name']}” keeps the settings that it has here, which differ from the file's.")
    return Collection.of(row)


def _item_ids(connection: Connection, collection_id: int) -> dict[str, int]:
    rows = connection.execute(select(items.c.key, items.c.id).where(items.c.collection_id == collection_id))
    return {row.key: row.id for row in rows}


def _item_row(item: Record) -> Record:
    parts = {**item["suggestion"], "annotation": Annotation.from_json(item["suggestion"]["annotation"])}
    suggestion = Suggestion(sentence=item["sentence"], marks=item["marks"] or (), **parts)
    return item_row(item["table"], item["title"], item["source"], suggestion, item["created_at"])


def _answer_row(item_id: int, answer: Record) -> Record:
    values = {name: part for name, part in answer.items() if name not in ("objection", "position")}
    return answer_row(item_id, **{**values, "annotation": Annotation.from_json(answer["annotation"])})


def _merge_item(
    item: Record, answered: Sequence[Row[Any]], assigned: Sequence[Row[Any]], outcome: Outcome
) -> tuple[list[Record], list[Record]]:
    """The answers to add, in the file's order, and the assignments to add or change."""
    arriving = [{**answer, "position": position} for position, answer in enumerate(item["answers"])]
    their_holds, our_holds = {h["author"]: h for h in item["assignments"]}, {row.author: row for row in assigned}
    added, holds = [], []
    for author in dict.fromkeys(part["author"] for part in (*arriving, *item["assignments"])):
        ours = [answer_record(row) for row in answered if row.author == author]
        new = continuation(ours, [answer for answer in arriving if answer["author"] == author])
        if new is None:
            outcome.conflict(item, f"{author}'s answer to “{item['sentence']}”")
            continue
        if new and (reason := new[-1].get("objection")):
            new.append(demoted(new[-1], reason))
            outcome.note(item, f"{author}'s answer is not gold, and is now a draft. {reason}")
        added += [{**answer, "number": number} for number, answer in enumerate(new, len(ours) + 1)]
        theirs = their_holds.get(author) or _implied_hold(author, [a for a in arriving if a["author"] == author][-1])
        if hold := _merged_hold(our_holds.get(author), theirs, [*ours, *new], bool(new)):
            holds.append(hold)
            if theirs["edits"] not in (None, hold["edits"]):
                outcome.note(item, f"{author} has unsaved edits here too, and those were kept.")
    return sorted(added, key=lambda answer: answer["position"]), holds


def _implied_hold(author: str, last: Record) -> Record:
    shown = last["model"] is not None
    return {
        "author": author,
        "skipped": False,
        "shows_suggestion": shown,
        "edits": None,
        "touched_at": last["created_at"],
    }


def _merged_hold(ours: Row[Any] | None, theirs: Record, history: Sequence[Record], has_grown: bool) -> Record | None:
    """What lets the author go on with the item. None if the store's assignment stays as it is."""
    is_done = bool(history) and history[-1]["verdict"] != "withdrawn"
    state = "done" if is_done else "skipped" if theirs["skipped"] else "expired"
    hold = {name: theirs[name] for name in ("author", "shows_suggestion", "edits", "touched_at")}
    hold |= {"state": state, "expires_at": theirs["touched_at"], "edits_version": 0}
    if ours is None:
        return hold
    # Version 0 has never been edited in this store.
    has_own_edits = ours.edits is not None and ours.edits_version > 0
    is_newer = theirs["touched_at"] > ours.touched_at
    if not has_grown and not (
        is_newer and (theirs["edits"] is not None or (ours.state == "skipped") != theirs["skipped"])
    ):
        return None
    hold["shows_suggestion"] |= ours.shows_suggestion
    return {
        **hold,
        "edits": ours.edits if has_own_edits else hold["edits"],
        "edits_version": ours.edits_version,
        "at": ours.id,
    }
