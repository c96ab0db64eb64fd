"""Tables as they were read, each under the hash of its cells, and the holds that keep some out of training."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select

from engine.errors import SortieError
from engine.tables.table import Table, fingerprint
from store.database import Database, now
from store.database.schema import held_tables, tables

_MOST = 200
# A test table is in no snapshot. A validation table is in a snapshot's validation split.
TEST, VALIDATION = "test", "validation"
# Begins the name of a study's hold that came from another store.
IMPORTED = "imported: "


def has_table(connection: Connection, table_id: str) -> bool:
    return connection.scalar(select(tables.c.id).where(tables.c.id == table_id)) is not None


def add_table(connection: Connection, table: Table) -> str:
    if not has_table(connection, table.digest):
        connection.execute(insert(tables).values(id=table.digest, content=table.to_json(), created_at=now()))
    return table.digest


def load_table(connection: Connection, table_id: str) -> Table:
    content = connection.scalar(select(tables.c.content).where(tables.c.id == table_id))
    if content is None:
        raise SortieError("store", "That table is not in the store.")
    return Table.from_json(content)


def stored_table(database: Database, table_id: str) -> Table:
    with database.reading() as connection:
        return load_table(connection, table_id)


def is_stored(database: Database, table_id: str) -> bool:
    with database.reading() as connection:
        return has_table(connection, table_id)


def recent_tables(database: Database) -> dict[str, str]:
    """Their titles by id, the last stored first."""
    query = select(tables.c.id, tables.c.content["title"].as_string()).order_by(tables.c.created_at.desc()).limit(_MOST)
    with database.reading() as connection:
        return {table_id: title or "" for table_id, title in connection.execute(query)}


def study_holder(name: str) -> str:
    return f"study “{name}”"


def hold_tables(connection: Connection, fingerprints: Iterable[str], holder: str) -> None:
    known = connection.scalars(select(held_tables.c.fingerprint).where(held_tables.c.holder == holder))
    if new := sorted(set(fingerprints) - set(known)):
        connection.execute(insert(held_tables), [{"fingerprint": found, "holder": holder} for found in new])


def release_tables(connection: Connection, holder: str) -> None:
    connection.execute(delete(held_tables).where(held_tables.c.holder == holder))


def holders(connection: Connection) -> dict[str, set[str]]:
    """Who holds each held table, by its fingerprint."""
    found = defaultdict(set)
    for table, holder in connection.execute(select(held_tables)):
        found[table].add(holder)
    return dict(found)


def holders_of(database: Database, table: Table) -> set[str]:
    """Most stores hold nothing, and then a large table is spared its fingerprint."""
    query = select(held_tables.c.holder)
    with database.reading() as connection:
        if connection.scalar(query.limit(1)) is None:
            return set()
        return set(connection.scalars(query.where(held_tables.c.fingerprint == fingerprint(table))))


def count_held(database: Database) -> dict[str, int]:
    """How many tables each holder holds."""
    with database.reading() as connection:
        return dict(sorted(Counter(connection.scalars(select(held_tables.c.holder))).items()))


def release_imported(database: Database, holder: str) -> None:
    """`holder` may be a part of one name. A study of this store releases its own tables, and a data set's stay held."""
    imported = [name for name in count_held(database) if name.startswith(IMPORTED)]
    # The quotation marks round a study's name are hard to type.
    matching = [holder] if holder in imported else [name for name in imported if holder.strip() and holder in name]
    if len(matching) != 1:
        listed = f"Choose from {', '.join(f'“{name}”' for name in imported)}." if imported else "There are none."
        raise SortieError("usage", f"Only a hold that came with an import is released in this way. {listed}")
    with database.writing() as connection:
        release_tables(connection, matching[0])
