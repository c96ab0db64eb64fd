"""What an owner does with a study: its life from draft to release, and its raters' links and exclusions.

The store keeps only a secret's hash, so a link can be shown once, and after that only replaced.
"""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from engine.errors import SortieError
from engine.studies.design import Design
from engine.studies.sample import Sample, Shown, StudyItem, as_shown, surface_notes
from engine.tables.table import fingerprint
from store.database import Database, now
from store.database.schema import exclusions, raters, seats, studies
from store.database.schema import study_items as items
from store.people import new_secret, secret_hash
from store.removal import remove_unused_tables
from store.studies.records import State, Study, load_study, tidy_name
from store.tables import add_table, hold_tables, load_table, release_tables, study_holder

# The settings that the sample was drawn with.
_SAMPLED = ("protocol", "length", "tables", "seed", "practice", "checks")


class Link(NamedTuple):
    # None for a crowd's open link.
    rater: str | None
    secret: str


def create_study(database: Database, name: str, sample: Sample) -> Study:
    """A draft. From now on, its tables are kept out of training."""
    design = _with_code(sample.design)
    rows = [
        {
            "kind": item.kind,
            "table_id": item.table.digest,
            "table_name": item.table_name,
            "title": item.table.title,
            **_text_of(item, design),
            **(_text_of(item.rival, design, "rival_") if item.rival else {}),
            "verdict": item.verdict,
        }
        for item in sample.items
    ]
    tables = {item.table.digest: item.table for item in sample.items}
    held = [fingerprint(item.table) for item in sample.items if item.kind == "output"]
    values = {"state": "draft", "design": design.to_json(), "systems": list(sample.systems), "source": sample.source}
    values |= {"notes": list(sample.notes), "selection": sample.selection, "surface_notes": _surface_notes(rows)}
    with database.writing() as connection:
        values["name"] = _free_name(connection, name)
        adding = insert(studies).values(**values, population=sample.population, created_at=now())
        study = Study.of(connection.execute(adding.returning(studies)).one())
        for table in tables.values():
            add_table(connection, table)
        connection.execute(insert(items), [{**row, "study_id": study.id} for row in rows])
        hold_tables(connection, held, study_holder(study.name))
    return study


def _text_of(item: StudyItem, design: Design, side: str = "") -> dict[str, Any]:
    shown = as_shown(item.sentence, item.table, design)
    parts = {"system": item.system, "sentence": item.sentence, "shown": shown, "status": item.status}
    return {side + name: part for name, part in parts.items()}


def check_name(database: Database, name: str) -> None:
    """For use before the slow work of drawing a sample."""
    with database.reading() as connection:
        _free_name(connection, name)


def all_studies(database: Database) -> list[Study]:
    """The newest first."""
    with database.reading() as connection:
        return [Study.of(row) for row in connection.execute(select(studies).order_by(studies.c.id.desc()))]


def named_study(database: Database, name: str) -> Study:
    known = {study.name: study for study in all_studies(database)}
    if (found := known.get(" ".join(name.split()))) is None:
        others = f"The studies are {', '.join(f'“{other}”' for other in known)}." if known else "None exists yet."
        raise SortieError("usage", f"There is no study “{name}”. {others}")
    return found


def change_design(database: Database, study_id: int, design: Design) -> None:
    with database.writing() as connection:
        study = load_study(connection, study_id)
        study.require("draft", otherwise="Opening it froze its design.")
        if any(getattr(design, name) != getattr(study.design, name) for name in _SAMPLED):
            raise SortieError("study", "Another protocol, other tables, checks or practice need a new draft.")
        connection.execute(update(studies).where(studies.c.id == study_id).values(design=_with_code(design).to_json()))
        if design.normalise != study.design.normalise:
            _show_anew(connection, study_id, design)


def _show_anew(connection: Connection, study_id: int, design: Design) -> None:
    stored = connection.execute(select(items).where(items.c.study_id == study_id).order_by(items.c.id)).all()
    tables = {table_id: load_table(connection, table_id) for table_id in {row.table_id for row in stored}}
    shown = [
        {
            "at": row.id,
            "shown": as_shown(row.sentence, tables[row.table_id], design),
            "rival_shown": row.rival_sentence and as_shown(row.rival_sentence, tables[row.table_id], design),
        }
        for row in stored
    ]
    rows = [{**row._asdict(), **anew} for row, anew in zip(stored, shown, strict=True)]
    connection.execute(update(items).where(items.c.id == bindparam("at")), shown)
    connection.execute(update(studies).where(studies.c.id == study_id).values(surface_notes=_surface_notes(rows)))


def delete_draft(database: Database, study_id: int) -> None:
    with database.writing() as connection:
        study = load_study(connection, study_id)
        study.require("draft", otherwise="Only a draft can be deleted.")
        used = connection.scalars(delete(items).where(items.c.study_id == study_id).returning(items.c.table_id)).all()
        remove_unused_tables(connection, used)
        connection.execute(delete(studies).where(studies.c.id == study_id))
        release_tables(connection, study_holder(study.name))


def open_study(database: Database, study_id: int, names: Sequence[str] = ()) -> list[Link]:
    """Freezes a draft and makes its links, with `names` for a panel. Any other study keeps the links it has."""
    with database.writing() as connection:
        study = load_study(connection, study_id)
        study.require("draft", "open", "closed", otherwise="It cannot be opened again.")
        _set_state(connection, study, "open")
        return first_links(connection, study, names) if study.state == "draft" else []


def close_study(database: Database, study_id: int) -> None:
    with database.writing() as connection:
        study = load_study(connection, study_id)
        study.require("open", "closed", otherwise="Only an open study can be closed.")
        _set_state(connection, study, "closed")


def release_study(database: Database, study_id: int) -> None:
    """Lets its tables into training, unless another study or a data set's split holds them too."""
    with database.writing() as connection:
        study = load_study(connection, study_id)
        study.require("closed", "released", otherwise="Only a closed study can release its tables.")
        _set_state(connection, study, "released")
        release_tables(connection, study_holder(study.name))


def _surface_notes(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    texts = (
        Shown(row["table_name"], row[f"{side}system"], row[f"{side}shown"].replace("\n", " "))
        for row in rows
        for side in ("", "rival_")
        if row.get(f"{side}system")
    )
    return surface_notes(list(dict.fromkeys(texts)))


def _set_state(connection: Connection, study: Study, state: State) -> None:
    connection.execute(update(studies).where(studies.c.id == study.id).values(state=state))


def _free_name(connection: Connection, name: str) -> str:
    name = tidy_name(name, "A study")
    if connection.scalar(select(studies.c.id).where(studies.c.name == name)):
        raise SortieError("usage", f"There is already a study “{name}”.")
    return name


def _with_code(design: Design) -> Design:
    if design.crowd is None or design.crowd.completion_code.strip():
        return design
    return replace(design, crowd=replace(design.crowd, completion_code=secrets.token_hex(4).upper()))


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
