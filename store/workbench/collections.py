"""Making collections, changing their settings, and counting their items."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from engine.errors import SortieError
from store.database import Database, now
from store.schema.collections import bookmarks, collections
from store.schema.collections import collection_items as items
from store.workbench.items import queue_place, settle_collection, tally
from store.workbench.records import STATES, Collection, Settings, State

LONGEST_NAME = 80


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
