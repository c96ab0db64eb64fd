"""Annotators, and their personal links."""

import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, func, insert, select, update

from engine.errors import SortieError
from store.database import Database, now
from store.people.secrets import new_secret, secret_hash
from store.schema.base import storable
from store.schema.collections import answers, assignments
from store.schema.people import annotators
from store.workbench.queue import release_holds
from store.workbench.records import ADJUDICATOR, OWNER

LONGEST_NAME = 60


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
