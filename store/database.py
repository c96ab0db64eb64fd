"""Opening the database, bringing its schema up to date, and transactions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from engine.errors import SortieError
from engine.files import home


class Database:
    def __init__(self, location: str | Path | None = None) -> None:
        try:
            url = _url(location or os.environ.get("SORTIE_DB") or home() / "sortie.db")
            is_sqlite = url.get_backend_name() == "sqlite"
            self.engine = create_engine(url, connect_args={"timeout": 30} if is_sqlite else {})
            self.name = url.database if is_sqlite else url.render_as_string()
            lock = Path(f"{url.database}.lock") if is_sqlite and url.database else home() / "store.lock"
            lock.parent.mkdir(parents=True, exist_ok=True)
            if is_sqlite:
                event.listen(self.engine, "connect", _prepare_sqlite)
                event.listen(self.engine, "begin", _begin_sqlite)
            # Processes that create the schema at the same moment trip over each other.
            with FileLock(lock), self.writing() as connection:
                _migrate(connection)
        except CommandError as error:
            raise SortieError(
                "store", f"The store {self.name} was written by a newer Sortie. Upgrade to open it."
            ) from error
        except (ArgumentError, ImportError, OSError) as error:
            raise SortieError("store", f"The store cannot be opened: {error}") from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._explained(), self.engine.execution_options(writes=True).begin() as connection:
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise SortieError("store", f"The store {self.name} cannot be used: {error.orig}") from error


def now() -> datetime:
    """UTC, with no zone attached, since SQLite would drop it."""
    return datetime.now(UTC).replace(tzinfo=None)


def _url(location: str | Path) -> URL:
    # A path never passes through URL syntax, which would mangle % and ?.
    is_url = isinstance(location, str) and "://" in location
    return make_url(str(location)) if is_url else URL.create("sqlite", database=str(Path(location).absolute()))


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # transactions begin in _begin_sqlite
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A writer that takes its lock only after reading fails at once if another wrote meanwhile.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    command.upgrade(config, "head")
