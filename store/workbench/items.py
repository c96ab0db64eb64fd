"""Adding items to a collection, and finding them."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, or_, select

from engine.annotating.annotation import Suggestion
from engine.errors import SortieError
from engine.tables.table import Table
from engine.tables.values import fold
from store.database import Database, now
from store.schema.base import storable
from store.schema.collections import answers, bookmarks, collections
from store.schema.collections import collection_items as items
from store.tables import add_table
from store.workbench.records import Item, Ordering, View
from store.workbench.settling import add_to_tally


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
