"""The owner's password and logins. Someone who guesses is slowed down, without shutting the owner out."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil

from sqlalchemy import Connection, delete, insert, select

from engine.errors import SortieError
from store.database import Database, now
from store.people.secrets import hash_password, is_password, new_secret, secret_hash
from store.schema.people import guesses, logins, passwords

LOGIN_LASTS = timedelta(days=14)
REMEMBERED = timedelta(minutes=15)
# How many guesses are free, and the longest wait in seconds after that: from one address, and from all together.
# One address cannot reach the second limit, so a stranger elsewhere costs the owner nothing.
FROM_ONE, FROM_ALL = (5, 60), (100, 5)


def has_password(database: Database) -> bool:
    with database.reading() as connection:
        return connection.scalar(select(passwords.c.id)) is not None


def set_password(database: Database, password: str) -> None:
    """Ends every login, and every wait for wrong guesses."""
    hashed = hash_password(password)
    with database.writing() as connection:
        for table in (passwords, logins, guesses):
            connection.execute(delete(table))
        connection.execute(insert(passwords).values(id=1, hash=hashed, created_at=now()))


def log_in(database: Database, password: str, source: str = "") -> str:
    """The secret of a new login. `source` is the network address that the password came from."""
    with database.writing() as connection:
        admit_guess(connection, source)
        stored = connection.scalar(select(passwords.c.hash))
    if stored and is_password(password, stored):
        with database.writing() as connection:
            if connection.scalar(select(passwords.c.hash)) == stored:  # it may have changed during the slow hash
                forgive(connection, source)
                secret = new_secret()
                connection.execute(delete(logins).where(logins.c.expires_at < now()))
                values = {"secret_hash": secret_hash(secret), "expires_at": now() + LOGIN_LASTS}
                connection.execute(insert(logins).values(values))
                return secret
    raise SortieError("access", "That is not the owner's password.")


def is_logged_in(database: Database, secret: str) -> bool:
    query = select(logins).where(logins.c.secret_hash == secret_hash(secret), logins.c.expires_at > now())
    with database.reading() as connection:
        return connection.execute(query).first() is not None


def log_out(database: Database, secret: str) -> None:
    with database.writing() as connection:
        connection.execute(delete(logins).where(logins.c.secret_hash == secret_hash(secret)))


def admit_guess(connection: Connection, source: str) -> None:
    """Counts it as wrong before it is checked, so that guesses made at once are all counted."""
    connection.execute(delete(guesses).where(guesses.c.created_at < now() - REMEMBERED))
    recent = connection.execute(select(guesses.c.source, guesses.c.created_at)).all()
    own = [made for origin, made in recent if origin == secret_hash(source)]
    if (wait := max(_wait(own, *FROM_ONE), _wait([made for _, made in recent], *FROM_ALL))) > 0:
        seconds = "a second" if wait == 1 else f"{wait} seconds"
        raise SortieError("access", f"There have been too many wrong passwords. Try again in {seconds}.")
    connection.execute(insert(guesses).values(source=secret_hash(source), created_at=now()))


def _wait(made: Sequence[datetime], free: int, longest: int) -> int:
    if len(made) < free:
        return 0
    pause: int = min(longest, 5 * 2 ** (len(made) - free))
    return ceil(pause - (now() - max(made)).total_seconds())


def forgive(connection: Connection, source: str) -> None:
    connection.execute(delete(guesses).where(guesses.c.source == secret_hash(source)))
