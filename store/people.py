"""Who may come in: the owner by a password and a login, and annotators by their links. Only hashes are kept.

Someone who guesses is slowed down, without shutting the owner out.
"""

import hashlib
import hmac
import secrets
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import ceil

from sqlalchemy import Connection, delete, func, insert, select, update

from engine.errors import SortieError
from store.database import Database, now
from store.database.schema import annotators, answers, assignments, guesses, logins, passwords, storable
from store.workbench.queue import release_holds
from store.workbench.records import ADJUDICATOR, OWNER

SHORTEST, LONGEST = 10, 1000
_METHOD = "scrypt"
# scrypt's N, r and p: 32 MB for each guess.
_COSTS = (2**15, 8, 3)

LOGIN_LASTS = timedelta(days=14)
REMEMBERED = timedelta(minutes=15)
# How many guesses are free, and the longest wait in seconds after that: from one address, and from all together.
# One address cannot reach the second limit, so a stranger elsewhere costs the owner nothing.
FROM_ONE, FROM_ALL = (5, 60), (100, 5)

LONGEST_NAME = 60


def new_secret() -> str:
    """128 random bits, in letters and digits, which no mail or chat program cuts from a link."""
    return secrets.token_hex(16)


def secret_hash(secret: str) -> str:
    """64 characters, to look it up by. A random secret cannot be guessed, so it needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password.strip()) <= LONGEST:
        raise SortieError("usage", f"A password needs at least {SHORTEST} characters, and at most {LONGEST}.")
    salt = secrets.token_bytes(16)
    return "$".join([_METHOD, *map(str, _COSTS), salt.hex(), _scrypt(password, salt, *_COSTS)])


def is_password(guess: str, stored: str) -> bool:
    method, *parts = stored.split("$")
    if method != _METHOD:
        raise SortieError("store", "A newer Sortie set the password. Upgrade, or set it again with: sortie password")
    *costs, salt, expected = parts
    return hmac.compare_digest(_scrypt(guess, bytes.fromhex(salt), *map(int, costs)), expected)


def _scrypt(password: str, salt: bytes, n: int, r: int, p: int) -> str:
    # Keyboards differ in how they compose accents, and a pasted password often brings a space along.
    typed = unicodedata.normalize("NFKC", password.strip()).encode(errors="backslashreplace")
    return hashlib.scrypt(typed, salt=salt, n=n, r=r, p=p, maxmem=256 * n * r).hex()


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


@dataclass(frozen=True)
class Annotator:
    name: str
    has_link: bool
    # How many items they have answered, and how many they hold now.
    answered: int
    holding: int
    created_at: datetime

    @property
    def standing(self) -> str:
        return f"link {'works' if self.has_link else 'revoked'} · {self.answered} answered · {self.holding} in hand"


def add_annotator(database: Database, name: str) -> tuple[str, str]:
    """Their name as it is stored, and the secret of their link, which cannot be had again."""
    name, secret = _tidied(name), new_secret()
    if not 0 < len(name) <= LONGEST_NAME or not any(map(str.isalnum, name)):
        raise SortieError("usage", f"An annotator needs a name, of at most {LONGEST_NAME} characters.")
    if any(unicodedata.category(letter) == "Cc" for letter in name):
        raise SortieError("usage", "A name cannot hold control characters.")
    if _folded(name) in (OWNER, ADJUDICATOR):
        raise SortieError("usage", f"The name “{name}” is kept for the owner's own answers.")
    with database.writing() as connection:
        if taken := connection.scalar(select(annotators.c.name).where(annotators.c.folded == _folded(name))):
            raise SortieError("usage", f"There is already an annotator “{taken}”, who can be given a new link.")
        # Imported answers have authors too, and one person must not become two.
        authors = connection.scalars(select(answers.c.author).distinct()).all()
        if name not in authors:
            name = next((author for author in authors if _folded(author) == _folded(name)), name)
        values = {"name": name, "folded": _folded(name), "secret_hash": secret_hash(secret), "created_at": now()}
        connection.execute(insert(annotators).values(values))
    return name, secret


def renew_link(database: Database, name: str) -> tuple[str, str]:
    """Their name as it is stored, and a new secret. The old link stops, and they keep what they hold."""
    secret = new_secret()
    with database.writing() as connection:
        return _set_link(connection, name, secret_hash(secret)), secret


def revoke_link(database: Database, name: str) -> str:
    """The items that they hold go back to the queue, and their work stays. Returns their name as it is stored."""
    with database.writing() as connection:
        name = _set_link(connection, name, None)
        release_holds(connection, name)
    return name


def _set_link(connection: Connection, name: str, hashed: str | None) -> str:
    change = update(annotators).where(annotators.c.folded == _folded(name)).values(secret_hash=hashed)
    stored: str | None = connection.scalar(change.returning(annotators.c.name))
    if stored is None:
        raise SortieError("usage", f"There is no annotator “{_tidied(name)}”.")
    return stored


def link_holder(database: Database, secret: str) -> str | None:
    """The name of the annotator whose link this is, if it still works."""
    query = select(annotators.c.name).where(annotators.c.secret_hash == secret_hash(secret))
    with database.reading() as connection:
        name: str | None = connection.scalar(query)
    return name


def all_annotators(database: Database) -> list[Annotator]:
    """By name."""
    counts = select(assignments.c.author, func.count()).group_by(assignments.c.author)
    answered = select(answers.c.author, func.count(answers.c.item_id.distinct())).group_by(answers.c.author)
    held = counts.where(assignments.c.state == "held", assignments.c.expires_at >= now())
    with database.reading() as connection:
        done, holding = ({author: count for author, count in connection.execute(query)} for query in (answered, held))  # noqa: C416
        rows = connection.execute(select(annotators)).all()
    return [
        Annotator(
            row.name,
            row.secret_hash is not None,
            done.get(row.name, 0),
            holding.get(row.name, 0),
            row.created_at.replace(tzinfo=UTC),
        )
        for row in sorted(rows, key=lambda row: row.folded)
    ]


def _tidied(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(storable(name).split()))


def _folded(name: str) -> str:
    """Names that look alike are alike: case, width and invisible characters make no difference."""
    visible = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
    return unicodedata.normalize("NFKC", _tidied(visible)).casefold()
