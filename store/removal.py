"""Deleting for good: stored tables with the work on them, collections, and their items."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, bindparam, cast, delete, func, select, text, update

from engine.errors import SortieError
from store.database import Database
from store.database.schema import (
    answers,
    assignments,
    bookmarks,
    collection_items,
    collections,
    drafts,
    items,
    revisions,
    studies,
    study_items,
    tables,
)
from store.workbench.collections import load_collection, recount
from store.workbench.rejections import DESCRIBE_PAGE

# Takes what a page kept, and gives what may stay of it, or None.
Scrubber = Callable[[dict[str, Any]], dict[str, Any] | None]
_IS_REJECTION = collection_items.c.collection_id.in_(select(collections.c.id).filter_by(name=DESCRIBE_PAGE))


class OwnTable(NamedTuple):
    """A table that a person opened or saved work on, unlike those that only a collection or a study has."""

    id: str
    stored_at: datetime
    # Corrections, withdrawn ones too, and sentences rejected on the Describe page.
    saved: int
    # The collections and studies that have it too, in words.
    used_by: frozenset[str]


def own_tables(database: Database) -> list[OwnTable]:
    """The first stored first."""
    with database.reading() as connection:
        saved = Counter(connection.scalars(select(items.c.table_id)))
        saved.update(connection.scalars(select(collection_items.c.table_id).where(_IS_REJECTION)))
        users, kept = _users(connection), _kept_by_pages(connection)
        stored = connection.execute(select(tables.c.id, tables.c.created_at).order_by(tables.c.created_at)).all()
    return [
        OwnTable(table_id, stored_at.replace(tzinfo=UTC), saved[table_id], frozenset(users[table_id]))
        for table_id, stored_at in stored
        if saved[table_id] or not users[table_id] or table_id in kept
    ]


def _users(connection: Connection) -> defaultdict[str, set[str]]:
    found = defaultdict(set)
    collected = select(collection_items.c.table_id, collections.c.name).join(collections)
    for kind, query in (
        ("collection", collected.where(collections.c.name != DESCRIBE_PAGE)),
        ("study", select(study_items.c.table_id, studies.c.name).join(studies)),
    ):
        for table_id, name in connection.execute(query.distinct()):
            found[table_id].add(f"the {kind} “{name}”")
    return found


def _kept_by_pages(connection: Connection) -> set[str]:
    """The ids of the tables that a page has open, or has unsaved work on."""
    contents = connection.scalars(select(cast(drafts.c.content, Text)))
    return {table_id for content in contents for table_id in re.findall(r"\b[0-9a-f]{64}\b", content)}


def remove_tables(database: Database, table_ids: Collection[str], scrub: Scrubber) -> None:
    """With their corrections, the Describe page's rejections, and what pages kept about them. All or none."""
    with _erasing(database) as connection:
        users = _users(connection)
        if needing := sorted({user for table_id in table_ids for user in users[table_id]}):
            raise SortieError("store", f"Nothing was deleted, since a table is in {' and '.join(needing)}.")
        for table_id in table_ids:
            _remove_items(connection, collection_items.c.table_id == table_id)
            own = select(items.c.id).filter_by(table_id=table_id)
            connection.execute(delete(revisions).where(revisions.c.item_id.in_(own)))
            connection.execute(delete(items).filter_by(table_id=table_id))
            connection.execute(delete(tables).filter_by(id=table_id))
        for draft_id, content in connection.execute(select(drafts.c.id, drafts.c.content)).all():
            if (left := scrub(content)) is None:
                connection.execute(delete(drafts).filter_by(id=draft_id))
            elif left != content:
                connection.execute(update(drafts).filter_by(id=draft_id).values(content=left))


def remove_items(database: Database, collection_id: int, item_ids: Collection[int]) -> int:
    """With every answer to them. Returns how many were still there."""
    with _erasing(database) as connection:
        own = (collection_items.c.collection_id == collection_id) & collection_items.c.id.in_(item_ids)
        used = _remove_items(connection, own)
        remove_unused_tables(connection, used)
    return len(used)


def remove_collection(database: Database, collection_id: int) -> None:
    """Tables that it kept out of training stay held."""
    with _erasing(database) as connection:
        load_collection(connection, collection_id)
        used = _remove_items(connection, collection_items.c.collection_id == collection_id)
        connection.execute(delete(bookmarks).filter_by(collection_id=collection_id))
        connection.execute(delete(collections).filter_by(id=collection_id))
        remove_unused_tables(connection, used)


def count_answers(database: Database, collection_id: int, item_ids: Collection[int] | None = None) -> int:
    """How many would go with the collection, or with these of its items. An answer's revisions count as one."""
    query = select(answers.c.item_id, answers.c.author).join(collection_items).distinct()
    query = query.where(collection_items.c.collection_id == collection_id)
    query = query if item_ids is None else query.where(answers.c.item_id.in_(item_ids))
    with database.reading() as connection:
        return connection.execute(select(func.count()).select_from(query.subquery())).scalar_one()


def _remove_items(connection: Connection, condition: ColumnElement[bool]) -> list[str]:
    """Returns the id of each one's table."""
    gone = connection.execute(select(collection_items.c.collection_id, collection_items.c.table_id).where(condition))
    places = gone.all()
    for dependent in (answers, assignments):
        connection.execute(
            delete(dependent).where(dependent.c.item_id.in_(select(collection_items.c.id).where(condition)))
        )
    connection.execute(delete(collection_items).where(condition))
    for collection_id in {place.collection_id for place in places}:
        recount(connection, collection_id)
    return [place.table_id for place in places]


def remove_unused_tables(connection: Connection, table_ids: Collection[str]) -> None:
    """Those of these that no item, correction, study or page has any more."""
    used = _kept_by_pages(connection)
    for user in (collection_items, items, study_items):
        used.update(connection.scalars(select(user.c.table_id).distinct()))
    if unused := [{"gone": table_id} for table_id in set(table_ids) - used]:
        connection.execute(delete(tables).where(tables.c.id == bindparam("gone")), unused)


@contextmanager
def _erasing(database: Database) -> Iterator[Connection]:
    """One transaction in which revisions can be deleted. A SQLite file is then written anew, without what it freed."""
    with database.writing() as connection:
        if database.is_sqlite:
            query = "SELECT name, sql FROM sqlite_master WHERE name IN ('answers_no_delete', 'revisions_no_delete')"
            switches = [(f"DROP TRIGGER {name}", sql) for name, sql in connection.execute(text(query))]
        else:
            switch = "ALTER TABLE {0} {1} TRIGGER {0}_append_only".format
            switches = [(switch(name, "DISABLE"), switch(name, "ENABLE")) for name in ("answers", "revisions")]
        for off, _ in switches:
            connection.exec_driver_sql(off)
        yield connection
        for _, on in switches:
            connection.exec_driver_sql(on)
    if database.is_sqlite:
        try:
            database.outside_transactions("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)")
        except SortieError as error:
            traces = "It is deleted, but traces stay in the file until the next deletion."
            raise SortieError("store", f"{traces} {error}") from error
