"""The corrections saved on the Describe page, and their revisions."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, func, insert, select

from engine.annotating.annotation import Annotation
from engine.descriptions.description import PERSON, Description, fill
from engine.errors import SortieError
from engine.tables.reader import TableOrFrame, as_table
from store.database import now
from store.database.schema import items, revisions


@dataclass(frozen=True)
class Correction:
    """The latest revision of one template on one table."""

    id: int
    revision: int
    table_id: str
    table_title: str
    template: str
    text: str
    # In the order of resolving.
    programmes: Mapping[str, str]
    suggestion: Mapping[str, str] | None
    model: str | None
    author: str
    saved_at: datetime
    # Why it is not gold, or nothing. A draft enters no snapshot.
    draft_reason: str = ""

    @property
    def annotation(self) -> Annotation:
        return Annotation(self.template, self.programmes, tuple(self.programmes))

    def description(self, table: TableOrFrame) -> Description:
        """One that was saved as it was suggested still speaks for the system that wrote it."""
        system = self.model if self.model and self.suggestion == self.programmes else PERSON
        return fill(as_table(table), self.template, self.programmes, list(self.programmes), system)


def all_revisions() -> Select[Any]:
    return select(revisions, items.c.table_id, items.c.template).select_from(revisions.join(items))


def last_revisions() -> Select[Any]:
    others = revisions.alias()
    newest = select(func.max(others.c.number)).where(others.c.item_id == items.c.id).scalar_subquery()
    return all_revisions().where(revisions.c.number == newest)


def standing_corrections(connection: Connection, table_id: str | None = None) -> list[Correction]:
    query = last_revisions().where(~revisions.c.withdrawn).order_by(revisions.c.id.desc())
    rows = connection.execute(query.where(items.c.table_id == table_id) if table_id else query).all()
    return [correction_of(row) for row in rows]


def withdrawn_corrections(connection: Connection) -> list[Correction]:
    """Each as its withdrawal records it, the latest first."""
    query = last_revisions().where(revisions.c.withdrawn).order_by(revisions.c.id.desc())
    return [correction_of(row) for row in connection.execute(query)]


def latest_revision(connection: Connection, correction_id: int) -> Row[Any]:
    last = connection.execute(last_revisions().where(items.c.id == correction_id)).first()
    if last is None:
        raise SortieError("store", f"There is no correction {correction_id}.")
    return last


def as_last_saved(connection: Connection, withdrawal: Row[Any]) -> dict[str, Any]:
    """The values of the revision that was withdrawn. A withdrawal itself has no suggestion and no model."""
    saved = all_revisions().where(items.c.id == withdrawal.item_id, ~revisions.c.withdrawn)
    row = connection.execute(saved.order_by(revisions.c.number.desc())).first() or withdrawal
    return {name: getattr(row, name) for name in ("title", "text", "programmes", "suggestion", "model")}


def overtaken(last: Row[Any], refused: str) -> SortieError:
    return SortieError(
        "stale",
        f"Not {refused}: this correction was {'withdrawn' if last.withdrawn else 'saved'} on another page or "
        f"device at {last.created_at:%H:%M} UTC, after you opened it here.",
    )


def correction_key(connection: Connection, table_id: str, template: str) -> int:
    """The id of the correction of this template on this table, which is made if there is none."""
    key = {"table_id": table_id, "template": template}
    known = connection.scalar(select(items.c.id).filter_by(**key))
    return int(known or connection.execute(insert(items).values(key).returning(items.c.id)).scalar_one())


def add_revision(connection: Connection, item_id: int, number: int, values: Mapping[str, Any]) -> None:
    row = {"withdrawn": False, "created_at": now(), **values, "item_id": item_id, "number": number}
    connection.execute(insert(revisions).values(row))


def correction_of(row: Row[Any]) -> Correction:
    return Correction(
        id=row.item_id,
        revision=row.number,
        table_id=row.table_id,
        table_title=row.title,
        template=row.template,
        text=row.text,
        programmes=dict(row.programmes),
        suggestion=row.suggestion,
        model=row.model,
        author=row.author,
        saved_at=row.created_at.replace(tzinfo=UTC),
        draft_reason=row.reason,
    )
