"""A study's life: a draft, open, closed, and released."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from engine.errors import SortieError
from engine.studies.design import Design
from engine.studies.sample import Sample, Shown, StudyItem, as_shown, surface_notes
from engine.tables.table import fingerprint
from store.database import Database, now
from store.removal import remove_unused_tables
from store.schema.studies import studies
from store.schema.studies import study_items as items
from store.studies.raters import Link, first_links
from store.studies.records import State, Study, load_study, tidy_name
from store.tables import add_table, hold_tables, load_table, release_tables, study_holder

# The settings that the sample was drawn with.
_SAMPLED = ("protocol", "length", "tables", "seed", "practice", "checks")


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
