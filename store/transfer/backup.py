"""Copying every row of a store into one SQLite file and back, and writing such a file only where it was meant."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import JSON, Connection, Table, Text, cast, column, func, insert, select, table

from engine.errors import SortieError
from engine.files import replacing, scratch_folder
from store.database import CannotWrite, Database, why_not_written
from store.database.schema import metadata

_ROWS_AT_ONCE = 500


@contextmanager
def saving(database: Database, path: Path, replace: bool) -> Iterator[Path]:
    """A file for a backup or an export, which becomes `path` once the block succeeds. It never replaces the store."""
    try:
        if database.file and str(path.resolve()).removesuffix("-wal") == str(database.file.resolve()):
            raise SortieError("usage", f"{path} is the store itself. Choose another name.")
        if path.exists() and not (replace and path.is_file()):
            advice = "Choose another name, or add --force." if path.is_file() else "Give the name of a file."
            raise SortieError("usage", f"{path} exists already. {advice}")
        with scratch_folder(path.parent) as scratch, replacing(path, scratch) as partial:
            yield partial
    except OSError as error:
        raise SortieError("usage", f"Cannot write {path}: {error.strerror}.") from error


def back_up(database: Database, path: Path, replace: bool = False) -> dict[str, int]:
    """Copies the store as it is at one moment, while others write. Returns the number of rows in each table."""
    with saving(database, path, replace) as partial, _writing_a_copy(str(path)):
        with closing(Database(partial)) as copy, database.reading() as source, copy.writing() as target:
            counts = _copy(source, target)
        if path.exists() and not any(counts.values()):
            raise SortieError("store", f"The store {database.name} is empty, so {path} was not replaced.")
        with closing(sqlite3.connect(partial)) as written:
            written.execute("PRAGMA journal_mode=DELETE")  # so that the one file holds everything
            _check(written, "The copy")
    return counts


def backup_bytes(database: Database) -> bytes:
    with scratch_folder() as folder:
        back_up(database, path := folder / "backup.db")
        return path.read_bytes()


def restore(database: Database, path: Path) -> dict[str, int]:
    """Fills an empty store. An older backup is migrated in a scratch copy, so the file is only read."""
    with scratch_folder() as folder:
        with _writing_a_copy(f"a working copy of {path} in {folder.parent}"):
            with closing(_checked(path)) as original, closing(sqlite3.connect(folder / "backup.db")) as copy:
                original.backup(copy)
            backup = Database(folder / "backup.db", name=str(path))
        with closing(backup), backup.reading() as source, database.writing() as target:
            if any(_count(target, stored) for stored in metadata.sorted_tables):
                raise SortieError(
                    "store",
                    f"The store {database.name} is not empty, and a restore never overwrites. "
                    "Set SORTIE_DB to a new file or an empty database, and restore into that.",
                )
            counts = _copy(source, target)
            if not database.is_sqlite:
                _advance_sequences(target)
    return counts


def _checked(path: Path) -> sqlite3.Connection:
    """Checks it, and writes nothing, so whatever fails here is the file's fault."""
    if not path.is_file():
        raise SortieError("usage", f"There is no file {path}.")
    # Reading the copy of a stopped store would otherwise leave -wal and -shm files beside it.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        original = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)
        original.execute("SELECT version_num, (SELECT count(*) FROM revisions) FROM alembic_version").fetchall()
        _check(original, str(path))
    except sqlite3.Error as error:
        raise SortieError("store", f"{path} is not a backup of Sortie, or is damaged: {error}.") from error
    return original


@contextmanager
def _writing_a_copy(name: str) -> Iterator[None]:
    """The scratch file's own name would mean nothing to anyone."""
    try:
        yield
    except sqlite3.Error as error:
        raise CannotWrite(name, why_not_written(error) or f"{error}.") from error
    except CannotWrite as error:
        raise CannotWrite(name, error.cause) from error


def _check(connection: sqlite3.Connection, name: str) -> None:
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise SortieError("store", f"{name} is damaged: {verdict}.")
    if orphan := connection.execute("PRAGMA foreign_key_check").fetchone():
        raise SortieError("store", f"{name} is damaged: a row of “{orphan[0]}” refers to a missing one.")


def _copy(source: Connection, target: Connection) -> dict[str, int]:
    counts = {}
    for stored in metadata.sorted_tables:
        # JSON passes as its text, so that its null and SQL's stay apart.
        parts = [cast(part, Text) if isinstance(part.type, JSON) else part for part in stored.c]
        query = select(*parts).order_by(*stored.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
        untyped = (column(part.name, None if isinstance(part.type, JSON) else part.type) for part in stored.c)
        into = insert(table(stored.name, *untyped))
        for rows in source.execute(query).partitions():
            target.execute(into, [dict(zip(stored.c.keys(), row, strict=True)) for row in rows])
        counts[stored.name] = _count(target, stored)
        if counts[stored.name] != _count(source, stored):
            raise SortieError("store", f"The copy lacks rows of “{stored.name}”.")
    return counts


def _count(connection: Connection, stored: Table) -> int:
    return connection.execute(select(func.count()).select_from(stored)).scalar_one()


def _advance_sequences(connection: Connection) -> None:
    """PostgreSQL would otherwise hand out ids that the restored rows have."""
    for stored in metadata.sorted_tables:
        if (key := stored.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(stored.name, key.name)
            connection.execute(select(func.setval(sequence, func.coalesce(func.max(key), 0) + 1, False)))
