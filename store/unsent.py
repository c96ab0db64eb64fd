"""What people have typed or chosen and not yet sent: one row for each entry of each person."""

from collections.abc import Mapping
from datetime import timedelta
from hashlib import sha256
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, delete, func, insert, select

from store.database import Database, now
from store.database.schema import drafts
from store.store import Store

KEPT_FOR = timedelta(days=90)
# For each person. Sizes are in characters of JSON.
MOST_ENTRIES, MOST_SIZE = 2000, 20_000_000
# No key of a whole workspace, which earlier versions put in the page's address, holds this.
_SEPARATOR = ":"


def keep_entries(database: Database, person: str, entries: Mapping[str, Any]) -> None:
    """Writes these and leaves the person's others, so that their tabs undo nothing of each other's. None removes."""
    rows = [
        {"id": _prefix(person) + _hash(name, 40), "content": {"name": name, "value": value}, "updated_at": now()}
        for name, value in entries.items()
    ]
    with database.writing() as connection:
        connection.execute(delete(drafts).where(drafts.c.id.in_([row["id"] for row in rows])))
        if kept := [row for row, value in zip(rows, entries.values(), strict=True) if value is not None]:
            connection.execute(insert(drafts), kept)


def load_entries(database: Database, person: str) -> dict[str, Any]:
    """The oldest first. Those beyond the limits are dropped now, and so are everyone's that are too old."""
    size = func.length(cast(drafts.c.content, Text))
    own = select(drafts.c.id, drafts.c.content, size).where(_of(person), ~_is_old())
    with database.reading() as connection:
        rows = connection.execute(own.order_by(drafts.c.updated_at.desc())).all()
        dropped = list(connection.scalars(select(drafts.c.id).where(_is_old())))
    kept, total = [], 0
    for at, (row_id, content, length) in enumerate(rows):
        total += length
        if at < MOST_ENTRIES and total <= MOST_SIZE:
            kept.append(content)
        else:
            dropped.append(row_id)
    if dropped:
        with database.writing() as connection:
            connection.execute(delete(drafts).where(drafts.c.id.in_(dropped)))
    return {content["name"]: content["value"] for content in reversed(kept)}


def _hash(text: str, length: int) -> str:
    return sha256(ascii(text).encode()).hexdigest()[:length]


def _prefix(person: str) -> str:
    return _hash(person, 20) + _SEPARATOR


def _of(person: str) -> ColumnElement[bool]:
    return drafts.c.id.startswith(_prefix(person))


def _is_old() -> ColumnElement[bool]:
    return drafts.c.id.contains(_SEPARATOR) & (drafts.c.updated_at < now() - KEPT_FOR)


def load_draft(store: Store, draft_id: str) -> dict[str, Any] | None:
    """A whole workspace, as release 0.1.0 kept it. The owner takes it over by opening the app at `?w=draft_id`."""
    query = select(drafts.c.content).where(drafts.c.id == draft_id, ~drafts.c.id.contains(_SEPARATOR))
    with store._database.reading() as connection:
        content: dict[str, Any] | None = connection.scalar(query)
    return content


def remove_draft(store: Store, draft_id: str) -> None:
    with store._database.writing() as connection:
        connection.execute(delete(drafts).where(drafts.c.id == draft_id))
