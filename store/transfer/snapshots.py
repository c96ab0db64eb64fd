"""Choosing the gold and the rejections that a snapshot holds, and splitting it by table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection, func, select

from engine.annotating.annotation import MISREAD, Annotation
from engine.annotating.soundness import review
from engine.descriptions.rejections import mark
from engine.descriptions.training_data import Example, Rejection, Snapshot, Split, write_snapshot
from engine.errors import SortieError
from engine.files import home
from engine.tables.table import Table, fingerprint
from engine.tables.values import fold
from engine.text.linking import link
from store.corrections import Correction, standing_corrections
from store.database import Database
from store.database.schema import answers, collections
from store.database.schema import collection_items as items
from store.tables import TEST, VALIDATION, holders, stored_table
from store.workbench.rejections import Rejected, once_rejected, settled_rejections

# Why a record is in no snapshot, as the manifest has it and in words.
LEFT_OUT = {
    "draft": "kept as drafts",
    "disputed": "waiting for adjudication",
    "test": "on tables of a test split",
    "held": "on tables that a study holds",
    "repeated": "with the same table and sentence as a later one",
    "unsound": "no longer sound",
    "misread": "rejected because their table is misread",
    "accepted": "rejected, but gold elsewhere",
}
_ONE_IN = 10


class Gold(NamedTuple):
    # None for a correction from the Describe page.
    collection: str | None
    table_id: str
    title: str
    text: str
    annotation: Annotation
    author: str
    saved_at: datetime

    @classmethod
    def of(cls, saved: Correction) -> "Gold":
        return cls(None, saved.table_id, saved.table_title, saved.text, saved.annotation, saved.author, saved.saved_at)


def settled_gold(connection: Connection) -> list[Gold]:
    place = (collections.c.name, items.c.table_id, items.c.title)
    query = (
        select(*place, answers.c.text, answers.c.annotation, answers.c.author, answers.c.created_at)
        .select_from(items.join(collections).join(answers, answers.c.id == items.c.result_id))
        .where(items.c.state == "gold")
        .order_by(items.c.collection_id, items.c.id)
    )
    rows = connection.execute(query)
    return [
        Gold(name, table_id, title, text, Annotation.from_json(stored), author, saved_at.replace(tzinfo=UTC))
        for name, table_id, title, text, stored, author, saved_at in rows
    ]


_Record = TypeVar("_Record", Gold, Rejected)


class Taken(NamedTuple):
    folder: Path
    # How many examples each split has, and how many records were left out for each of LEFT_OUT.
    splits: Mapping[str, int]
    left_out: Mapping[str, int]
    # How many rejections each split has.
    rejections: Mapping[str, int]

    @property
    def summary(self) -> str:
        parts = {"Examples": self.splits, "Rejected sentences": self.rejections}
        held = (
            f"{name}: {count['train']} for training, {count['validation']} for validation."
            for name, count in parts.items()
            if any(count.values())
        )
        return " ".join([*held, _in_words(self.left_out)]).strip()


class _Eligible(NamedTuple):
    """The records are in an order that owes nothing to row ids or times."""

    gold: list[Gold]
    rejected: list[Rejected]
    # By table id.
    splits: dict[str, Split]
    left_out: Counter[str]
    # The table's id and the sentence of each rejection that was undone, disputed or overruled.
    retracted: list[tuple[str, str]]


def count_examples(database: Database) -> int:
    """How many examples a run on a new snapshot would train on. It runs no programme."""
    found = _eligible(database)
    return sum(bool(gold.annotation.programmes) and found.splits[gold.table_id] == "train" for gold in found.gold)


def count_rejections(database: Database) -> int:
    """How many rejected sentences a run on a new snapshot would learn from."""
    found = _eligible(database)
    return sum(found.splits[rejected.table_id] == "train" for rejected in found.rejected)


def count_held_work(database: Database) -> tuple[int, set[str]]:
    """How much gold and how many rejections are left out only because studies hold their tables, and those holders."""
    with database.reading() as connection:
        if not (held := {key: own for key, own in holders(connection).items() if not own & {TEST, VALIDATION}}):
            return 0, set()
        saved = [Gold.of(found) for found in standing_corrections(connection) if not found.draft_reason]
        records: list[Gold | Rejected] = [*saved, *settled_gold(connection), *settled_rejections(connection)]
    barring = [own for record in records if (own := held.get(_fingerprint(database, record.table_id)))]
    return len(barring), set().union(*barring)


def take_snapshot(database: Database, parent: Path | None = None) -> Taken:
    records, rejected, splits, left_out, retracted = _eligible(database)
    tables: dict[str, Table] = {}
    examples: list[Example] = []
    for (table_id, title), group in groupby(records, lambda gold: (gold.table_id, gold.title)):
        key, table = f"{table_id} {title}", stored_table(database, table_id).with_title(title)
        for gold in group:
            if example := _example(gold, key, table, splits[table_id]):
                tables[key] = table
                examples.append(example)
            else:
                left_out["unsound"] += 1
    rejections: list[Rejection] = []
    for found in rejected:
        if (key := f"{found.table_id} {found.title}") not in tables:
            tables[key] = stored_table(database, found.table_id).with_title(found.title)
        rejections.append(_rejection(found, key, splits[found.table_id]))
    omitted = {reason: left_out[reason] for reason in LEFT_OUT if left_out[reason]}
    if not examples and not rejections:
        advice = "Save one on the app's Describe page, or answer a collection's items."
        raise SortieError("data", f"There are no corrections to train on. {_in_words(omitted) or advice}")
    marks = sorted({mark(stored_table(database, table_id), text) for table_id, text in retracted})
    snapshot, counts = Snapshot(tables, examples, rejections=rejections, retracted=marks), _by_split(examples)
    folder = write_snapshot(snapshot, parent or home() / "snapshots", splits=counts, left_out=omitted)
    return Taken(folder, counts, omitted, _by_split(rejections))


def _by_split(records: Sequence[Example | Rejection]) -> dict[str, int]:
    return {split: sum(record.split == split for record in records) for split in ("train", "validation")}


def _in_words(left_out: Mapping[str, int]) -> str:
    parts = "; ".join(f"{count} {LEFT_OUT[reason]}" for reason, count in left_out.items())
    return parts and f"Left out: {parts}."


def _eligible(database: Database) -> _Eligible:
    unsettled = select(items.c.state, func.count()).where(items.c.state.in_(("draft", "disputed")))
    with database.reading() as connection:
        corrections, collected, held = standing_corrections(connection), settled_gold(connection), holders(connection)
        rejections, earlier = settled_rejections(connection), once_rejected(connection)
        left_out = Counter({state: count for state, count in connection.execute(unsettled.group_by(items.c.state))})  # noqa: C416
    described = [Gold.of(correction) for correction in corrections if not correction.draft_reason]
    left_out["draft"] += len(corrections) - len(described)
    gold = _admitted(database, [*described, *collected], held, left_out)
    accepted = {_sentence(found) for found in (*described, *collected)}
    of_sentences = [found for found in rejections if MISREAD not in found.reasons]
    unopposed = [found for found in of_sentences if _sentence(found) not in accepted]
    left_out.update(misread=len(rejections) - len(of_sentences), accepted=len(of_sentences) - len(unopposed))
    rejected = _admitted(database, unopposed, held, left_out)
    standing = set(map(_sentence, unopposed))
    retracted = [(table_id, text) for table_id, text in earlier if (table_id, fold(text)) not in standing]
    return _Eligible(gold, rejected, _splits(database, [*gold, *rejected], held), left_out, retracted)


def _sentence(record: Gold | Rejected) -> tuple[str, str]:
    return record.table_id, fold(record.text)


def _admitted(
    database: Database, records: Sequence[_Record], held: Mapping[str, set[str]], left_out: Counter[str]
) -> list[_Record]:
    """The latest record of each sentence, on the tables that training may see."""
    kept: dict[tuple[str, str], _Record] = {}
    for record in sorted(records, key=lambda record: (record.saved_at, record.collection or ""), reverse=True):
        key = _sentence(record)
        if held and (barred := held.get(_fingerprint(database, record.table_id), set()) - {VALIDATION}):
            left_out["test" if TEST in barred else "held"] += 1
        elif key in kept:
            left_out["repeated"] += 1
            if record.collection is None:  # its table still has a record from the Describe page
                kept[key] = kept[key]._replace(collection=None)
        else:
            kept[key] = record
    return sorted(kept.values(), key=lambda record: (record.table_id, record.title, record.text))


def _splits(database: Database, records: Sequence[Gold | Rejected], held: Mapping[str, set[str]]) -> dict[str, Split]:
    """By table id. Someone who corrects or rejects a sentence on the Describe page expects the model to learn it."""
    prints = {record.table_id: _fingerprint(database, record.table_id) for record in records}
    distinct = set(prints.values())
    drawn = {found for found in distinct if len(distinct) >= _ONE_IN and int(found, 16) % _ONE_IN == 0}
    drawn -= {prints[record.table_id] for record in records if record.collection is None}
    return {key: "validation" if found in drawn or found in held else "train" for key, found in prints.items()}


@lru_cache(maxsize=100_000)
def _fingerprint(database: Database, table_id: str) -> str:
    """A stored table never changes."""
    return fingerprint(stored_table(database, table_id))


def _example(gold: Gold, key: str, table: Table, split: Split) -> Example | None:
    found = review(table, gold.annotation)
    if found.faults:
        return None
    # A template that spells out one table's cells would be false of any other, so it is not taught as one to write.
    is_general = gold.annotation.programmes and not link(gold.annotation.template, table).operands
    example = Example.gold(key, found.description, "plain" if is_general else None)
    return replace(example, split=split, text=gold.text, claim=gold.annotation.claim)


def _rejection(rejected: Rejected, key: str, split: Split) -> Rejection:
    suggested = rejected.annotation
    programmes = {name: suggested.programmes[name] for name in suggested.order}
    known = (suggested.template, programmes) if programmes and all(programmes.values()) else ("", {})
    return Rejection(key, rejected.text, "; ".join(rejected.reasons), *known, split)
