"""Collections and their items: adding and finding them, what their answers settle, and the counts that follow."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from functools import cache
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    Exists,
    Select,
    bindparam,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from engine.annotating.annotation import Suggestion
from engine.errors import SortieError
from engine.tables.table import Table
from engine.tables.values import fold
from store.database import Database, now
from store.database.schema import answers, assignments, bookmarks, collections, storable, tallies
from store.database.schema import collection_items as items
from store.tables import add_table
from store.workbench.records import ADJUDICATOR, STATES, Answer, Collection, Item, Ordering, Settings, State, View

LONGEST_NAME = 80

_SEATED = (assignments.c.state.in_(("held", "done")), assignments.c.author != ADJUDICATOR)
# Items by their state, and answered items by their author.
Kind = Literal["state", "done"]


def create_collection(database: Database, name: str, settings: Settings | None = None) -> Collection:
    with database.writing() as connection:
        return insert_collection(connection, name, settings or Settings(), now())


def insert_collection(connection: Connection, name: str, settings: Settings, created_at: datetime) -> Collection:
    values = {"name": _free_name(connection, name), **asdict(settings), "created_at": created_at}
    return Collection.of(connection.execute(insert(collections).values(values).returning(collections)).one())


def collection_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise SortieError("usage", f"A collection needs a name, of at most {LONGEST_NAME} characters.")
    return name


def _free_name(connection: Connection, name: str) -> str:
    name = collection_name(name)
    if connection.scalar(select(collections.c.id).where(collections.c.name == name)):
        raise SortieError("usage", f"There is already a collection “{name}”.")
    return name


def all_collections(database: Database) -> list[Collection]:
    """The newest first."""
    with database.reading() as connection:
        return [Collection.of(row) for row in connection.execute(select(collections).order_by(collections.c.id.desc()))]


def named_collection(database: Database, name: str) -> Collection:
    known = {collection.name: collection for collection in all_collections(database)}
    if (found := known.get(" ".join(name.split()))) is None:
        listed = f"Choose from {', '.join(f'“{other}”' for other in known)}." if known else "There are none yet."
        raise SortieError("usage", f"There is no collection “{name}”. {listed}")
    return found


def load_collection(connection: Connection, collection_id: int) -> Collection:
    row = connection.execute(select(collections).where(collections.c.id == collection_id)).first()
    if row is None:
        raise SortieError("store", "That collection is not in the store.")
    return Collection.of(row)


def change_collection(database: Database, collection_id: int, settings: Settings, name: str | None = None) -> None:
    """A higher overlap reopens items that no adjudication has settled. Answers are never touched."""
    with database.writing() as connection:
        before = load_collection(connection, collection_id)
        is_renamed = name is not None and " ".join(name.split()) != before.name
        values = {**asdict(settings), "name": _free_name(connection, name or "") if is_renamed else before.name}
        connection.execute(update(collections).where(collections.c.id == collection_id).values(values))
        connection.execute(delete(bookmarks).where(bookmarks.c.collection_id == collection_id))
        own = items.c.collection_id == collection_id
        if settings.ordering != before.settings.ordering:
            rows = connection.execute(select(items.c.id, items.c.key, items.c.priority).where(own))
            if places := [{"at": at, "place": queue_place(key, p, settings.ordering)} for at, key, p in rows]:
                connection.execute(update(items).where(items.c.id == bindparam("at")), places)
        if settings.overlap != before.settings.overlap:
            settle_collection(connection, collection_id)


def count_states(database: Database, collection_id: int) -> Counter[State]:
    with database.reading() as connection:
        counted = tally(connection, collection_id, "state")
    return Counter({state: counted[state] for state in STATES if state in counted})


def prepare_collection(
    database: Database, name: str, changes: Mapping[str, Any] | None = None, new_name: str | None = None
) -> Collection:
    """Settings that `changes` does not name stay as they are."""
    with database.writing() as connection:
        found = connection.scalar(select(collections.c.id).where(collections.c.name == " ".join(name.split())))
        if found is None and new_name is not None:
            raise SortieError("usage", f"There is no collection “{name}” to rename.")
        if found is None:
            return insert_collection(connection, name, Settings(**changes or {}), now())
        collection = load_collection(connection, found)
    if changes or new_name is not None:
        change_collection(database, found, replace(collection.settings, **changes or {}), new_name)
    with database.reading() as connection:
        return load_collection(connection, found)


def count_contents(database: Database, collection_id: int) -> Counter[tuple[str, str]]:
    """The number of items for each source and table id."""
    parts = (items.c.source, items.c.table_id)
    query = select(*parts, func.count()).where(items.c.collection_id == collection_id).group_by(*parts)
    with database.reading() as connection:
        return Counter({(source, table_id): count for source, table_id, count in connection.execute(query)})


def overview(database: Database, collection: Collection) -> dict[str, Any]:
    """As JSON."""
    states = count_states(database, collection.id)
    return {
        "id": collection.id,
        "name": collection.name,
        "settings": asdict(collection.settings),
        "items": states.total(),
        "states": {state: states[state] for state in STATES},
    }


def item_key(table_id: str, sentence: str) -> str:
    return hashlib.sha256(f"{table_id} {fold(storable(sentence))}".encode()).hexdigest()[:32]


def queue_place(key: str, priority: float, ordering: Ordering) -> int:
    """The lowest goes first. The key is a hash, so it shuffles equals and keeps one table's sentences apart."""
    urgency = round((1 - priority) * 1000) if ordering == "teaching" else 0
    return urgency << 48 | int(key[:12], 16)


def searchable(*texts: str) -> str:
    return fold(" ".join(texts))


def add_items(
    database: Database, collection_id: int, table: Table, suggestions: Iterable[Suggestion], source: str
) -> int:
    """Returns how many were new: a sentence is in a collection once for each table."""
    keyed = {item_key(table.digest, suggestion.sentence): suggestion for suggestion in suggestions}
    with database.writing() as connection:
        known = known_keys(connection, collection_id, list(keyed))
        new = [suggestion for key, suggestion in keyed.items() if key not in known]
        if new:
            add_table(connection, table)
            rows = [item_row(table.digest, table.title, source, suggestion, now()) for suggestion in new]
            insert_items(connection, collection_id, rows)
    return len(new)


def item_row(table_id: str, title: str, source: str, suggestion: Suggestion, created_at: datetime) -> dict[str, Any]:
    return {
        "key": item_key(table_id, suggestion.sentence),
        "table_id": table_id,
        "title": title,
        "source": source,
        "sentence": suggestion.sentence,
        "suggestion": suggestion.annotation.to_json(),
        "model": suggestion.model,
        "rivals": {slot: list(programmes) for slot, programmes in suggestion.rivals.items()},
        "lesson": suggestion.lesson,
        "priority": float(suggestion.priority),
        "logic": suggestion.logic,
        "marks": list(suggestion.marks) or None,
        "created_at": created_at,
        "searchable": searchable(title, suggestion.sentence),
    }


def insert_items(connection: Connection, collection_id: int, rows: Sequence[dict[str, Any]]) -> None:
    ordering = connection.scalar(select(collections.c.ordering).where(collections.c.id == collection_id))
    if ordering is None:
        raise SortieError("store", "That collection is not in the store.")
    fresh = {"collection_id": collection_id, "has_seat": True, "state": "open"}
    placed = [{**row, **fresh, "place": queue_place(row["key"], row["priority"], ordering)} for row in rows]
    connection.execute(insert(items), placed)
    add_to_tally(connection, collection_id, "state", "open", len(placed))
    connection.execute(delete(bookmarks).where(bookmarks.c.collection_id == collection_id))


def known_keys(connection: Connection, collection_id: int, keys: Sequence[str]) -> set[str]:
    query = select(items.c.key).where(items.c.collection_id == collection_id)
    batches = (keys[start : start + 500] for start in range(0, len(keys), 500))
    return {key for batch in batches for key in connection.scalars(query.where(items.c.key.in_(batch)))}


def load_item(connection: Connection, item_id: int) -> Item:
    row = connection.execute(select(items).where(items.c.id == item_id)).first()
    if row is None:
        raise SortieError("removed", f"There is no item {item_id}. The owner may have removed it.")
    return Item.of(row)


def in_view(view: View, author: str | None = None) -> list[ColumnElement[bool]]:
    """For an `author`, words are not sought in other people's answers, which a match would give away."""
    chosen = {items.c.lesson: view.lesson, items.c.logic: view.logic, items.c.source: view.source}
    conditions = [column == wanted for column, wanted in chosen.items() if wanted]
    if view.states:
        conditions.append(items.c.state.in_(view.states))
    for word in fold(view.words).split():
        theirs = [answers.c.item_id == items.c.id, *([answers.c.author == author] if author else [])]
        # Asked with EXISTS, PostgreSQL reads every answer to find one item.
        match = select(answers.c.id).where(*theirs, answers.c.searchable.contains(word, autoescape=True)).limit(1)
        answered = match.correlate(items).scalar_subquery().is_not(None)
        conditions.append(or_(items.c.searchable.contains(word, autoescape=True), answered))
    return conditions


def find_items(
    database: Database, collection_id: int, view: View, start: int = 0, most: int = 20
) -> tuple[list[Item], int]:
    """Some of the items in view, and how many there are."""
    query = select(items).where(items.c.collection_id == collection_id, *in_view(view))
    with database.reading() as connection:
        count = connection.scalar(select(func.count()).select_from(query.subquery())) or 0
        query = query.order_by(items.c.id).offset(start).limit(most)
        return [Item.of(row) for row in connection.execute(query)], count


def filter_options(database: Database, collection_id: int) -> dict[str, list[str]]:
    """The lessons, logic types and sources that the collection has."""
    with database.reading() as connection:
        query = select(items.c.lesson, items.c.logic, items.c.source).where(items.c.collection_id == collection_id)
        rows = connection.execute(query.distinct()).all()
    return {name: sorted({getattr(row, name) for row in rows} - {None}) for name in ("lesson", "logic", "source")}


@cache
def latest_revisions() -> Select[Any]:
    """Each author's newest revision of each item, withdrawn or not."""
    others = answers.alias()
    same = (others.c.item_id == answers.c.item_id) & (others.c.author == answers.c.author)
    newest = select(func.max(others.c.number)).where(same).scalar_subquery()
    return select(answers).where(answers.c.number == newest).order_by(answers.c.id)


def is_revised() -> Exists:
    """Of a ruling: whether an annotator has saved since it was made. One that Undo brought back has its first time."""
    made, later = answers.alias(), answers.alias()
    same = (made.c[name] == answers.c[name] for name in ("item_id", "author", "created_at"))
    return exists().where(
        *same, later.c.item_id == made.c.item_id, later.c.id > made.c.id, later.c.author != ADJUDICATOR
    )


def standing_answers(connection: Connection, item_id: int) -> list[Answer]:
    query = latest_revisions().where(answers.c.item_id == item_id, answers.c.verdict != "withdrawn")
    return [Answer.of(row) for row in connection.execute(query)]


def settled(standing: Sequence[Answer], overlap: int) -> tuple[State, Answer | None]:
    """Only answers that are the same to the letter settle themselves. Merging others is the adjudicator's call."""
    rulings = [answer for answer in standing if answer.author == ADJUDICATOR]
    if not rulings and len(standing) < overlap:
        return "open", None
    first, *others = rulings or standing
    assert first.verdict != "withdrawn"
    if all(
        other.verdict == first.verdict and (first.verdict != "gold" or other.annotation == first.annotation)
        for other in others
    ):
        return first.verdict, first
    return "disputed", None


def settle(connection: Connection, item_id: int, is_given_back: bool = False) -> None:
    """Call it after every change to the item's answers or assignments. One `is_given_back` when a lease ends."""
    item = connection.execute(
        select(items.c.collection_id, items.c.place, items.c.has_seat, items.c.state, collections.c.overlap)
        .join(collections)
        .where(items.c.id == item_id)
    ).one()
    taken = connection.execute(select(func.count()).where(assignments.c.item_id == item_id, *_SEATED)).scalar_one()
    values = _derived(standing_answers(connection, item_id), taken, item.overlap)
    connection.execute(update(items).where(items.c.id == item_id).values(values))
    if values["state"] != item.state:
        add_to_tally(connection, item.collection_id, "state", item.state, -1)
        add_to_tally(connection, item.collection_id, "state", values["state"], 1)
    if values["has_seat"] and (is_given_back or not item.has_seat):
        passed = (bookmarks.c.collection_id == item.collection_id, bookmarks.c.place > item.place)
        # Someone far ahead who has had it already would only pass over all their own items again.
        had = select(assignments.c.author).where(assignments.c.item_id == item_id, assignments.c.state != "expired")
        connection.execute(update(bookmarks).where(*passed, bookmarks.c.author.not_in(had)).values(place=item.place))


def settle_collection(connection: Connection, collection_id: int) -> None:
    """The same for all its items, in a few queries."""
    own = items.c.collection_id == collection_id
    overlap = connection.execute(select(collections.c.overlap).where(collections.c.id == collection_id)).scalar_one()
    standing = defaultdict(list)
    for row in connection.execute(latest_revisions().join(items).where(own, answers.c.verdict != "withdrawn")):
        standing[row.item_id].append(Answer.of(row))
    taken = Counter(connection.scalars(select(assignments.c.item_id).join(items).where(own, *_SEATED)))
    stored = select(items.c.id, items.c.state, items.c.result_id, items.c.has_seat).where(own)
    changes = [
        {"at": item_id, **values}
        for item_id, *before in connection.execute(stored)
        if list((values := _derived(standing[item_id], taken[item_id], overlap)).values()) != before
    ]
    if changes:
        connection.execute(update(items).where(items.c.id == bindparam("at")), changes)
    connection.execute(delete(bookmarks).where(bookmarks.c.collection_id == collection_id))
    recount(connection, collection_id)


def _derived(standing: Sequence[Answer], taken: int, overlap: int) -> dict[str, Any]:
    state, result = settled(standing, overlap)
    return {"state": state, "result_id": result and result.id, "has_seat": state == "open" and taken < overlap}


def tally(connection: Connection, collection_id: int, kind: Kind) -> Counter[str]:
    query = select(tallies.c.name, tallies.c.total).filter_by(collection_id=collection_id, kind=kind)
    return Counter({name: total for name, total in connection.execute(query) if total})


def add_to_tally(connection: Connection, collection_id: int, kind: Kind, name: str, change: int) -> None:
    key = {"collection_id": collection_id, "kind": kind, "name": name}
    if not connection.execute(update(tallies).filter_by(**key).values(total=tallies.c.total + change)).rowcount:
        connection.execute(insert(tallies).values(**key, total=change))


def recount(connection: Connection, collection_id: int) -> None:
    """After changes in bulk."""
    connection.execute(delete(tallies).where(tallies.c.collection_id == collection_id))
    states = select(items.c.state, func.count()).group_by(items.c.state)
    done = select(assignments.c.author, func.count()).join(items).where(assignments.c.state == "done")
    for kind, query in (("state", states), ("done", done.group_by(assignments.c.author))):
        counted = connection.execute(query.where(items.c.collection_id == collection_id))
        if rows := [{"kind": kind, "name": name, "total": total} for name, total in counted]:
            connection.execute(insert(tallies).values(collection_id=collection_id), rows)
