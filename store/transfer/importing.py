"""Importing a full export: all of it or nothing, nothing twice, and no "gold" on trust.

It writes in bulk, since others wait meanwhile.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from engine.annotating.annotation import Annotation, Suggestion
from engine.annotating.soundness import review
from engine.errors import SortieError
from engine.tables.table import Table
from store.corrections import add_revision, all_revisions, correction_key
from store.database import Database, now
from store.database.schema import annotators, answers, assignments, collections, revisions, storable
from store.database.schema import collection_items as items
from store.tables import IMPORTED, TEST, VALIDATION, add_table, hold_tables, holders
from store.transfer.exporting import answer_record, revision_record, rows_by_item
from store.transfer.layout import Parcel, Record, annotation_of, read_export
from store.workbench.answers import answer_row
from store.workbench.collections import insert_collection, insert_items, item_row, settle_collection
from store.workbench.records import ADJUDICATOR, OWNER, Collection

_CONFLICTS_NAMED = 10
# Begins the reason of a revision that an import added.
DEMOTED = "Imported as gold, which it is not. "
_CONTENT = ("verdict", "annotation", "comment", "title", "order", "programmes", "withdrawn")


@dataclass
class ImportReport:
    added: Counter[str] = field(default_factory=Counter)
    # What the person should know, such as a gold answer that became a draft.
    notes: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    # Everyone whose answers or edits were added.
    authors: set[str] = field(default_factory=set)

    def note(self, record: Record, message: str) -> None:
        self.notes.append(f"Line {record['line']}: {message}")

    def conflict(self, record: Record, subject: str) -> None:
        self.conflicts.append(f"Line {record['line']}: the store has different revisions of {subject}.")

    def refuse_conflicts(self) -> None:
        if self.conflicts:
            more = len(self.conflicts) - _CONFLICTS_NAMED
            listed = [*self.conflicts[:_CONFLICTS_NAMED], *([f"And {more} more."] if more > 0 else [])]
            advice = "Nothing was imported. Skip conflicts to keep the store's revisions and import the rest."
            raise SortieError("conflict", "\n".join([*listed, advice]))

    @property
    def summary(self) -> str:
        added = ", ".join(f"{name}: {count}" for name, count in self.added.items() if count)
        skipped = f" Conflicts skipped: {len(self.conflicts)}." if self.conflicts else ""
        return (f"Imported {added}." if added else "The file has nothing to add to the store.") + skipped


def import_export(database: Database, content: bytes, skip_conflicts: bool = False) -> ImportReport:
    parcel, outcome = read_export(content), ImportReport()
    _audit(parcel, outcome)
    by_collection = defaultdict(list)
    for item in parcel.records["item"]:
        by_collection[item["collection"]].append(item)
    with database.writing() as connection:
        for table in parcel.tables.values():
            add_table(connection, table)
        for record in parcel.records["collection"]:
            merge_collection(connection, record, by_collection[record["name"]], outcome)
        for record in parcel.records["correction"]:
            _merge_correction(connection, record, outcome)
        for record in parcel.records["hold"]:
            _merge_hold(connection, record, outcome)
        if not skip_conflicts:
            outcome.refuse_conflicts()
        known = {OWNER, ADJUDICATOR, *connection.scalars(select(annotators.c.name))}
    if strangers := ", ".join(sorted(outcome.authors - known)):
        outcome.notes.append(f"To let them go on with their work, add annotators of these names: {strangers}.")
    return outcome


def _audit(parcel: Parcel, outcome: ImportReport) -> None:
    """Gives each last revision that calls itself gold an `objection`. This is slow, so it comes before the lock."""
    for record in (*parcel.records["item"], *parcel.records["correction"]):
        labels: list[Record | None] = [None]
        for revision, annotation, title in _called_gold(record):
            table = parcel.tables[record["table"]].with_title(title)
            revision["objection"] = objection(table, annotation, revision["text"])
            labels.append({"text": revision["text"], **annotation})
        if record["gold"] not in labels:
            outcome.note(record, "its “gold” is none of its revisions, and was ignored. Only revisions are imported.")


def _called_gold(record: Record) -> list[tuple[Record, Record, str]]:
    """Each with its annotation and its table's title."""
    if "answers" in record:
        latest = {answer["author"]: answer for answer in record["answers"]}.values()
        return [(answer, answer["annotation"], record["title"]) for answer in latest if answer["verdict"] == "gold"]
    last = record["revisions"][-1]
    return (
        [] if last["withdrawn"] or last["reason"] else [(last, annotation_of(record["template"], last), last["title"])]
    )


def _merge_correction(connection: Connection, record: Record, outcome: ImportReport) -> None:
    item_id = correction_key(connection, record["table"], record["template"])
    rows = connection.execute(all_revisions().where(revisions.c.item_id == item_id).order_by(revisions.c.number)).all()
    new = continuation([revision_record(row) for row in rows], record["revisions"])
    if new is None:
        outcome.conflict(record, f"the correction of “{record['template']}”")
        return
    if new and (reason := new[-1].get("objection")):
        new.append(demoted(new[-1], reason))
        outcome.note(record, f"the correction is not gold, and is now a draft. {reason}")
    for number, revision in enumerate(new, len(rows) + 1):
        values = {name: part for name, part in revision.items() if name in revisions.c}
        programmes = [[name, revision["programmes"][name]] for name in revision["order"]]
        add_revision(connection, item_id, number, {**values, "programmes": programmes})
    outcome.added.update({"corrections": int(not rows), "revisions of corrections": len(new)})


def _merge_hold(connection: Connection, record: Record, outcome: ImportReport) -> None:
    """A study stays in its own store, so its hold gets a name here that no study of this store can release."""
    name, held = record["holder"].removeprefix(IMPORTED), holders(connection)
    holder = name if name in (TEST, VALIDATION) else IMPORTED + name
    if new := {found for found in record["fingerprints"] if not held.get(found, set()) & {name, holder}}:
        hold_tables(connection, new, holder)
        outcome.added["held tables"] += len(new)
        if holder != name:
            outcome.note(record, f"the tables of {name} stay out of training until you release them.")


def merge_collection(connection: Connection, record: Record, arriving: Sequence[Record], outcome: ImportReport) -> None:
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


def _collection(connection: Connection, record: Record, outcome: ImportReport) -> Collection:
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
    item: Record, answered: Sequence[Row[Any]], assigned: Sequence[Row[Any]], outcome: ImportReport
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


def continuation(stored: Sequence[Record], arriving: Sequence[Record]) -> list[Record] | None:
    """The arriving revisions that come after the stored ones. None if each history has work that the other lacks.

    Revisions that an import added are nobody's work, so they never make a conflict.
    """
    ours, theirs = ([r for r in history if not r["reason"].startswith(DEMOTED)] for history in (stored, arriving))
    if any(_content(one) != _content(other) for one, other in zip(ours, theirs, strict=False)):
        return None
    if len(theirs) <= len(ours):
        return []
    start = next(at for at, revision in enumerate(arriving) if revision is theirs[len(ours)])
    return list(arriving[start:])


def _content(revision: Record) -> list[object]:
    """Times are left out, since two stores may have been given the same answer."""
    reason = revision["reason"] if revision.get("verdict") in ("rejected", "inexpressible") else ""
    return [reason, *map(revision.get, _CONTENT)]


def objection(table: Table, annotation: Record, text: str) -> str:
    """Why a revision that calls itself gold is not, or nothing."""
    found = review(table, Annotation.from_json(annotation))
    # Release 0.1.0 took gold at the wrong level. It stays, as it does in a store, and Review lists it.
    if found.problems and not found.level_problem:
        return found.reason
    if storable(found.text) == text:
        return ""
    return f"Its template and programmes give “{found.text}”."


def demoted(revision: Record, reason: str) -> Record:
    verdict = {"verdict": "draft", "seconds": None} if "verdict" in revision else {}
    return {**revision, **verdict, "reason": DEMOTED + reason, "created_at": now()}
