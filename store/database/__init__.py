"""Opening the database, bringing its schema up to date, and transactions."""

import os
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from engine.errors import SortieError
from engine.files import STORE_FILE, home, make_folder, make_private

# Any number would do. These are the letters of “sortie”.
_WRITE_LOCK = 0x736F72746965
# For the write lock. A large import holds it for a while, and those who save meanwhile should only have to wait.
_SECONDS_TO_WAIT = 120
# Each open page that waits for the lock holds one.
_MOST_CONNECTIONS = 40
_FAILED_WRITES = {"SQLITE_FULL", *(f"SQLITE_IOERR_{step}" for step in ("WRITE", "FSYNC", "TRUNCATE", "SHMSIZE"))}


class CannotWrite(SortieError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__("store", f"Cannot write {name}: {cause}")
        self.cause = cause


class Database:
    """Without `create`, a place that holds no store is an error, and is left as it is. `name` is for messages."""

    def __init__(self, location: str | Path | None = None, *, create: bool = True, name: str = "") -> None:
        try:
            url = _url(location or _usual_location())
            self.is_sqlite = url.get_backend_name() == "sqlite"
            self.file = Path(url.database) if self.is_sqlite and url.database not in (None, "", ":memory:") else None
            self.name = name or str(self.file or url.set(query={}).render_as_string())
            self.engine = _sqlite(url, self.file) if self.is_sqlite else _postgresql(url)
            # Only when its last connection closes does SQLite move all saves from -wal into the file itself.
            weakref.finalize(self, self.engine.dispose)
            if not create and not self._exists():
                raise SortieError("store", f"There is no store at {self.name}. Check SORTIE_DB and SORTIE_HOME.")
            self._migrate()
        except CommandError as error:
            raise SortieError(
                "store", f"The store {self.name} was written by a newer Sortie. Upgrade to open it."
            ) from error
        except (ArgumentError, TypeError, ValueError, OSError) as error:
            raise SortieError("store", f"The store cannot be opened: {error}") from error

    @classmethod
    def existing(cls) -> "Database":
        """For a command that adds nothing. Before a home has its store, an empty one in memory stands in."""
        is_new = not os.environ.get("SORTIE_DB") and not Path(_usual_location()).exists()
        return cls("sqlite://") if is_new else cls(create=False)

    def close(self) -> None:
        self.engine.dispose()

    def _exists(self) -> bool:
        if self.file and not self.file.is_file():
            return False
        with self.reading() as connection:
            return inspect(connection).has_table("alembic_version")

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
        if self.file:
            make_folder(self.file.parent)
        # Processes that create a SQLite file at the same moment trip over each other's switch to WAL.
        with FileLock(f"{self.file}.lock", mode=0o600) if self.file else nullcontext():
            if self.file:
                if not self.file.exists():
                    self.file.touch(0o600)  # SQLite gives this mode to the files that it makes beside it
                self.outside_transactions("PRAGMA journal_mode=WAL")
            # SQLite changes a table by building it anew, which the rows that refer to it must not notice.
            self.outside_transactions(*["PRAGMA foreign_keys=OFF"] * self.is_sqlite)
            with self.writing() as config.attributes["connection"]:  # so far there is one connection
                command.upgrade(config, "head")
            self.outside_transactions(*["PRAGMA foreign_keys=ON"] * self.is_sqlite)
        if self.file:
            make_private(*(Path(f"{self.file.resolve()}{ending}") for ending in ("", "-wal", "-shm")))

    def outside_transactions(self, *statements: str) -> None:
        """SQLite runs a few only there."""
        if not statements:
            return  # a raw connection's failure is the driver's own error, which nothing would explain
        with self._explained(), closing(self.engine.raw_connection()) as connection:
            for statement in statements:
                connection.cursor().execute(statement)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Sees the store as it was at one moment, and blocks nobody."""
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One writer at a time, on either database, so what it reads stays true until it commits."""
        with self._explained(), self.engine.execution_options(writes=True).begin() as connection:
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            original = error.orig if isinstance(error, DBAPIError) else error
            if cause := why_not_written(original):
                raise CannotWrite(f"to the store {self.name}", cause) from error
            raise SortieError("store", f"The store {self.name} cannot be used: {original}") from error


def why_not_written(error: BaseException | None) -> str | None:
    """SQLite's own words for a quota or a limit on a file's size are “disk I/O error”."""
    if getattr(error, "sqlite_errorname", "") in _FAILED_WRITES:
        return f"the disk may be full, or the size of files limited ({error})."
    return None


@contextmanager
def in_index_order(connection: Connection) -> Iterator[None]:
    """Until PostgreSQL has statistics on new rows, it sorts them all to find the first that an index has."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL enable_sort = off")
    yield
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL enable_sort = DEFAULT")


def now() -> datetime:
    """UTC, with no zone attached, since SQLite would drop it."""
    return datetime.now(UTC).replace(tzinfo=None)


def _usual_location() -> str | Path:
    return os.environ.get("SORTIE_DB") or home() / STORE_FILE


def _url(location: str | Path) -> URL:
    # A path never passes through URL syntax, which would mangle % and ?.
    if not isinstance(location, str) or "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    # The parser's own complaint, or a host that is half a password, would give the password away.
    with suppress(ArgumentError, ValueError):
        url = make_url(location)
        if url.get_backend_name() == "sqlite" or "@" not in f"{url.host}{url.database}":
            return url
    raise SortieError(
        "store",
        "The store's address is not of the form postgresql://user:password@host:port/database. "
        "In a password, write @ as %40.",
    )


def _postgresql(url: URL) -> Engine:
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise SortieError("store", f"The store is SQLite or PostgreSQL, not {url.get_backend_name()}.")
    try:
        url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
        engine = create_engine(url, pool_pre_ping=True, max_overflow=_MOST_CONNECTIONS)
    except ImportError as error:
        raise SortieError(
            "store", 'PostgreSQL needs its driver. In the clone: pip install -e ".[postgresql]"'
        ) from error
    event.listen(engine, "begin", _begin_postgresql)
    return engine


def _begin_postgresql(connection: Connection) -> None:
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")
    else:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")


def _sqlite(url: URL, file: Path | None) -> Engine:
    pooling: dict[str, Any] = {"max_overflow": _MOST_CONNECTIONS} if file else {"poolclass": StaticPool}
    engine = create_engine(url, connect_args={"timeout": _SECONDS_TO_WAIT, "check_same_thread": False}, **pooling)
    event.listen(engine, "connect", _prepare_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # transactions begin in _begin_sqlite
    for pragma in ("synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A writer that takes its lock only after reading fails at once if another wrote meanwhile.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
