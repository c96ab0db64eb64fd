"""Handing out items, and what each person has had.

Each claim is one transaction under the store's write lock, so no seat is given twice.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from engine.errors import SortieError
from store.database import Database, in_index_order, now
from store.database.schema import answers, assignments, bookmarks, collections
from store.database.schema import collection_items as items
from store.workbench.collections import add_to_tally, in_view, latest_revisions, load_collection, load_item, settle
from store.workbench.records import ADJUDICATOR, Answer, Assignment, Collection, Hold, Item, Settings, View

EDITED_ELSEWHERE = "This item was changed on another page or device after you opened it here."
_PAST_THE_END = 2**62


def claim(database: Database, collection_id: int, author: str, view: View | None = None) -> Assignment | None:
    """The item that this person already holds, or else their next. None if nothing in view is left for them."""
    view = view or View()
    with database.writing() as connection:
        settings = load_collection(connection, collection_id).settings
        if not settings.is_open:
            return None
        _expire_leases(connection)
        item_id = _unfinished(connection, collection_id, author, view) or _next(connection, collection_id, author, view)
        if item_id is None:
            return None
        # Whatever they held under another filter goes back, with its edits kept.
        for other in connection.scalars(_held_by(author, collection_id).where(items.c.id != item_id)).all():
            set_hold(connection, load_item(connection, other), author, "expired")
        item = load_item(connection, item_id)
        set_hold(connection, item, author, "held")
        return load_assignment(connection, item, author)


def _held_by(author: str, collection_id: int, hold: Hold = "held") -> Any:
    # Written as a subquery, so that the planner starts from the person's few holds and not from the collection.
    own = select(assignments.c.item_id).where(assignments.c.author == author, assignments.c.state == hold)
    return select(items.c.id).where(items.c.id.in_(own), items.c.collection_id + 0 == collection_id)


def _expire_leases(connection: Connection) -> None:
    overdue = update(assignments).where(assignments.c.state == "held", assignments.c.expires_at < now())
    for item_id in connection.scalars(overdue.values(state="expired").returning(assignments.c.item_id)).all():
        settle(connection, item_id, is_given_back=True)


def _unfinished(connection: Connection, collection_id: int, author: str, view: View) -> int | None:
    """What they hold, or else what they began and lost, if its seat is still free."""
    own = (assignments.c.item_id == items.c.id) & (assignments.c.author == author)
    begun = (items.c.has_seat, assignments.c.edits.is_not(None))
    for query in (_held_by(author, collection_id), _held_by(author, collection_id, "expired").where(*begun)):
        query = query.join(assignments, own).where(*in_view(view, author))
        if item_id := connection.scalar(query.order_by(assignments.c.touched_at.desc()).limit(1)):
            return int(item_id)
    return None


def _next(connection: Connection, collection_id: int, author: str, view: View) -> int | None:
    bookmark = {"collection_id": collection_id, "author": author, "view": view.key}
    start = connection.scalar(select(bookmarks.c.place).filter_by(**bookmark)) or 0
    # One probe for each item. Asked with NOT EXISTS, PostgreSQL may read all the person's assignments.
    hold = select(assignments.c.state).where(_of(author, items.c.id)).scalar_subquery()
    query = (
        select(items.c.id, items.c.place)
        .where(items.c.collection_id == collection_id, items.c.has_seat == True, items.c.place >= start)  # noqa: E712
        .where(func.coalesce(hold, "expired") == "expired", *in_view(view, author))
        .order_by(items.c.place)
        .limit(1)
    )
    with in_index_order(connection):
        found = connection.execute(query).first()
    connection.execute(delete(bookmarks).filter_by(**bookmark))
    connection.execute(insert(bookmarks).values(**bookmark, place=found.place if found else _PAST_THE_END))
    return int(found.id) if found else None


def _of(author: str, item_id: int | ColumnElement[int]) -> ColumnElement[bool]:
    return (assignments.c.item_id == item_id) & (assignments.c.author == author)


def set_hold(connection: Connection, item: Item, author: str, hold: Hold, **changes: Any) -> None:
    settings = load_collection(connection, item.collection_id).settings
    values = {"state": hold, **_lease(settings)}
    before = connection.scalar(select(assignments.c.state).where(_of(author, item.id)))
    if before is None:
        fresh = {"item_id": item.id, "author": author, "shows_suggestion": _shows(item, author, settings)}
        connection.execute(insert(assignments).values({**fresh, **values, "edits_version": 0, **changes}))
    else:
        connection.execute(update(assignments).where(_of(author, item.id)).values(**values, **changes))
    if change := (hold == "done") - (before == "done"):
        add_to_tally(connection, item.collection_id, "done", author, change)
    settle(connection, item.id, is_given_back=hold == "expired")


def _lease(settings: Settings) -> dict[str, datetime]:
    return {"touched_at": now(), "expires_at": now() + timedelta(minutes=settings.lease_minutes)}


def _shows(item: Item, author: str, settings: Settings) -> bool:
    """The same items are blind for everyone, so that agreement on them owes nothing to a shared suggestion."""
    return author == ADJUDICATOR or int(item.key[-8:], 16) / 16**8 >= settings.blind_share


def load_assignment(connection: Connection, item: Item, author: str) -> Assignment:
    """Only the adjudicator may have an item that the queue never gave them."""
    row = connection.execute(select(assignments).where(_of(author, item.id))).first()
    if row is None and author != ADJUDICATOR:
        raise SortieError("access", "That item was never yours.")
    own = connection.execute(latest_revisions().where(answers.c.item_id == item.id, answers.c.author == author)).first()
    answer = Answer.of(own) if own else None
    if row is None:
        return Assignment(item, author, "expired", True, answer=answer)
    return Assignment(item, author, row.state, row.shows_suggestion, row.edits, row.edits_version, answer)


def open_assignment(database: Database, item_id: int, author: str) -> Assignment:
    """To look at earlier work again. It takes no seat."""
    with database.reading() as connection:
        return load_assignment(connection, load_item(connection, item_id), author)


def keep_edits(database: Database, assignment: Assignment, edits: Mapping[str, Any] | None) -> Assignment:
    """Keeps unsaved work and renews the lease. Raises a "stale" error if another page changed the work meanwhile."""
    with database.writing() as connection:
        item = load_item(connection, assignment.item.id)
        stored = load_assignment(connection, item, assignment.author)
        if (stored.edits_version, stored.revision) != (assignment.edits_version, assignment.revision):
            raise SortieError("stale", EDITED_ELSEWHERE)
        changes: dict[str, Any] = {"edits": edits, "edits_version": stored.edits_version + 1}
        if stored.hold == "held":  # as for nearly every key: no seat changes hands, so there is nothing to settle
            lease = _lease(load_collection(connection, item.collection_id).settings)
            connection.execute(update(assignments).where(_of(stored.author, item.id)).values(**lease, **changes))
            return replace(stored, **changes)
        hold = "held" if stored.hold == "expired" and _has_seat(connection, item, stored.author) else stored.hold
        set_hold(connection, item, stored.author, hold, **changes)
        return load_assignment(connection, item, stored.author)


def _has_seat(connection: Connection, item: Item, author: str) -> bool:
    return author != ADJUDICATOR and bool(connection.scalar(select(items.c.has_seat).where(items.c.id == item.id)))


def skip(database: Database, assignment: Assignment) -> None:
    """Frees the seat for someone else. The person's edits stay, and the queue does not offer it to them again."""
    with database.writing() as connection:
        item = load_item(connection, assignment.item.id)
        if load_assignment(connection, item, assignment.author).hold != "done":
            set_hold(connection, item, assignment.author, "skipped")


def unskip(database: Database, item_id: int, author: str) -> Assignment:
    with database.writing() as connection:
        item = load_item(connection, item_id)
        if load_assignment(connection, item, author).hold == "skipped":
            if not _has_seat(connection, item, author):
                raise SortieError("taken", "Someone else took that item after you skipped it.")
            set_hold(connection, item, author, "held")
        return load_assignment(connection, item, author)


def release_holds(connection: Connection, author: str) -> None:
    """For someone who has left. Their edits stay."""
    held = select(assignments.c.item_id).where(assignments.c.author == author, assignments.c.state == "held")
    for item_id in connection.scalars(held).all():
        set_hold(connection, load_item(connection, item_id), author, "expired")


class Waiting(NamedTuple):
    is_paused: bool
    # It has items for them, whatever their filter lets through.
    has_work: bool
    skipped: int
    # The other open collections that have items for them, the newest first.
    elsewhere: Sequence[Collection]


def waiting_for(database: Database, collection_id: int, author: str) -> Waiting:
    own = (assignments.c.author == author, assignments.c.state == "skipped", items.c.collection_id == collection_id)
    others = select(collections).where(collections.c.is_open, collections.c.id != collection_id)
    with database.reading() as connection:
        return Waiting(
            not load_collection(connection, collection_id).settings.is_open,
            _has_work(connection, collection_id, author),
            connection.execute(select(func.count()).select_from(assignments.join(items)).where(*own)).scalar_one(),
            [
                Collection.of(row)
                for row in connection.execute(others.order_by(collections.c.id.desc())).all()
                if _has_work(connection, row.id, author)
            ],
        )


def _has_work(connection: Connection, collection_id: int, author: str) -> bool:
    inside, own = select(items.c.id).where(items.c.collection_id == collection_id), assignments.c.author == author
    hold = select(assignments.c.state).where(own, assignments.c.item_id == items.c.id).scalar_subquery()
    free = inside.where(items.c.has_seat == True, func.coalesce(hold, "expired") == "expired")  # noqa: E712
    held = inside.join(assignments).where(own, assignments.c.state == "held")
    return any(connection.scalar(query.limit(1)) for query in (held, free))


def own_work(
    database: Database, collection_id: int, author: str, words: str = "", only: str = "", start: int = 0, most: int = 20
) -> tuple[list[Assignment], int]:
    """Some of it, the latest first, and how much there is. `only` is a verdict, "skipped" or "unsaved"."""
    query = (
        select(items).join(assignments).where(items.c.collection_id == collection_id, assignments.c.author == author)
    )
    query = query.where(_standing(only), *in_view(View(words=words), author))
    with database.reading() as connection:
        count = connection.execute(select(func.count()).select_from(query.subquery())).scalar_one()
        rows = connection.execute(query.order_by(assignments.c.touched_at.desc()).offset(start).limit(most)).all()
        return [load_assignment(connection, Item.of(row), author) for row in rows], count


def _standing(only: str) -> ColumnElement[bool]:
    own = (answers.c.item_id == assignments.c.item_id, answers.c.author == assignments.c.author)
    verdict = select(answers.c.verdict).where(*own).order_by(answers.c.number.desc()).limit(1).scalar_subquery()
    skipped, unsaved = assignments.c.state == "skipped", assignments.c.edits.is_not(None)
    known = {"": verdict.is_not(None) | skipped | unsaved, "skipped": skipped, "unsaved": unsaved}
    return known.get(only, verdict == only)
