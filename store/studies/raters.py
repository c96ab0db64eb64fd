"""A study's raters: their links, how far each is, and leaving one out.

The store keeps only a secret's hash, so a link can be shown once, and after that only replaced.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, insert, select, update

from engine.errors import SortieError
from store.database import Database, now
from store.people.secrets import new_secret, secret_hash
from store.schema.studies import exclusions, raters, seats, studies
from store.schema.studies import study_items as items
from store.studies.records import Study, load_study, tidy_name


class Link(NamedTuple):
    # None for a crowd's open link.
    rater: str | None
    secret: str


def first_links(connection: Connection, study: Study, names: Sequence[str]) -> list[Link]:
    if study.design.crowd:
        if names:
            raise SortieError("usage", "A crowd study has one open link, and no named raters.")
        return [_new_link(connection, study, None)]
    if len(names) > study.design.raters:
        raise SortieError("usage", f"The panel has {study.design.raters} places, and you gave {len(names)} names.")
    # Not "rater 2", which exports use for whoever joined second.
    unnamed = [f"Panellist {number}" for number in range(len(names) + 1, study.design.raters + 1)]
    return [_add(connection, study, name) for name in (*names, *unnamed)]


def add_rater(database: Database, study_id: int, name: str) -> Link:
    """One more member of a panel, as when another has dropped out."""
    with database.writing() as connection:
        study = load_study(connection, study_id)
        study.require("open", otherwise="Only an open study takes raters.")
        if study.design.crowd:
            raise SortieError("usage", "A crowd study's raters join through its open link.")
        return _add(connection, study, name)


def replace_link(database: Database, study_id: int, rater: str | None = None) -> Link:
    """The old link stops working, and the new one goes on where it left off. Without `rater`, a crowd's open link."""
    with database.writing() as connection:
        return _new_link(connection, _opened(connection, study_id), rater)


def revoke_link(database: Database, study_id: int, rater: str | None = None) -> None:
    """Ratings that were given stay."""
    with database.writing() as connection:
        _set_hash(connection, _opened(connection, study_id), rater, None)


def rater_id(connection: Connection, study: Study, name: str) -> int:
    stored = " ".join((name.lower() if study.design.crowd else name).split())
    named = select(raters.c.id).where(raters.c.study_id == study.id, raters.c.name == stored)
    found: int | None = connection.scalar(named)
    if found is None:
        raise SortieError("usage", f"“{study.name}” has no rater “{name}”.")
    return found


def insert_rater(connection: Connection, study: Study, name: str) -> None:
    connection.execute(insert(raters).values(study_id=study.id, name=name, has_lapsed=False, is_excluded=False))


def _opened(connection: Connection, study_id: int) -> Study:
    study = load_study(connection, study_id)
    study.require("open", "closed", "released", otherwise="It gets its links when it is opened.")
    return study


def _add(connection: Connection, study: Study, name: str) -> Link:
    name = tidy_name(name, "A rater")
    if connection.scalar(select(raters.c.id).where(raters.c.study_id == study.id, raters.c.name == name)):
        raise SortieError("usage", f"There is already a rater “{name}”.")
    insert_rater(connection, study, name)
    return _new_link(connection, study, name)


def _new_link(connection: Connection, study: Study, rater: str | None) -> Link:
    secret = new_secret()
    _set_hash(connection, study, rater, secret_hash(secret))
    return Link(rater, secret)


def _set_hash(connection: Connection, study: Study, rater: str | None, hashed: str | None) -> None:
    if study.design.crowd and rater is None:
        connection.execute(update(studies).where(studies.c.id == study.id).values(secret_hash=hashed))
    elif study.design.crowd or rater is None:
        raise SortieError("usage", "A crowd shares one open link, and each member of a panel has their own.")
    else:
        member = raters.c.id == rater_id(connection, study, rater)
        connection.execute(update(raters).where(member).values(secret_hash=hashed))


class Progress(NamedTuple):
    name: str
    # Both count outputs, and no attention checks.
    rated: int
    assigned: int
    has_link: bool
    has_consented: bool
    has_lapsed: bool
    is_excluded: bool

    @property
    def standing(self) -> str:
        if self.is_excluded:
            return "excluded"
        if self.has_lapsed:
            return "timed out"
        if not self.has_consented:
            return "not started"
        return "finished" if self.rated == self.assigned else "started"

    def __str__(self) -> str:
        return f"{self.rated:,} of {self.assigned:,} rated, {self.standing}{'' if self.has_link else ', link revoked'}"


def progress(database: Database, study_id: int) -> list[Progress]:
    with database.reading() as connection:
        return read_progress(connection, load_study(connection, study_id))


def read_progress(connection: Connection, study: Study) -> list[Progress]:
    """A crowd's last visitors are dealt less than the quota. One who timed out lost seats, but was asked for more."""
    counting = select(seats.c.rater_id, func.count().filter(seats.c.is_rated), func.count()).join(items)
    counting = counting.where(items.c.study_id == study.id, items.c.kind == "output").group_by(seats.c.rater_id)
    counts = {rater: (rated, dealt) for rater, rated, dealt in connection.execute(counting)}
    full = study.workload.sentences_each - study.design.checks
    return [
        Progress(
            row.name,
            rated,
            full if row.has_lapsed else dealt,
            has_link=study.has_open_link or row.secret_hash is not None,
            has_consented=row.consented_at is not None,
            has_lapsed=row.has_lapsed,
            is_excluded=row.is_excluded,
        )
        for row in connection.execute(select(raters).where(raters.c.study_id == study.id).order_by(raters.c.id))
        for rated, dealt in [counts.get(row.id, (0, full))]
    ]


def set_excluded(database: Database, study_id: int, name: str, excluded: bool, reason: str = "") -> None:
    """No rating is deleted. In a crowd, later visitors refill an excluded rater's seats."""
    if excluded and not reason.strip():
        raise SortieError("usage", "An exclusion needs a reason, which the report gives.")
    with database.writing() as connection:
        found = rater_id(connection, load_study(connection, study_id), name)
        changing = update(raters).where(raters.c.id == found, raters.c.is_excluded != excluded)
        if connection.execute(changing.values(is_excluded=excluded)).rowcount:
            entry = {"rater_id": found, "excluded": excluded, "reason": reason.strip(), "created_at": now()}
            connection.execute(insert(exclusions), entry)
