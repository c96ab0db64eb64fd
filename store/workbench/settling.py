"""What an item's answers settle, whether it has a seat for another person, and the counts that follow."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

from sqlalchemy import Connection, Exists, Select, bindparam, delete, exists, func, insert, select, update

from store.schema.collections import answers, assignments, bookmarks, collections, tallies
from store.schema.collections import collection_items as items
from store.workbench.records import ADJUDICATOR, Answer, State

_SEATED = (assignments.c.state.in_(("held", "done")), assignments.c.author != ADJUDICATOR)
# Items by their state, and answered items by their author.
Kind = Literal["state", "done"]


@cache
def latest_revisions() -> Select[Any]:
    """Each author's newest revision of each item, withdrawn or not."""
    others = answers.alias()
    same = (others.c.item_id == answers.c.item_id) & (others.c.author == answers.c.author)
    newest = select(func.max(others.c.number)).where(same).scalar_subquery()
    return select(answers).where(answers.c.number == newest).order_by(answers.c.id)


def is_revised() -> Exists:
    """Of a ruling: whether an annotator has saved since it was made. One that Undo brought back has its first time."""
    made, later = answers.alias(), answers.alias()
    same = (made.c[name] == answers.c[name] for name in ("item_id", "author", "created_at"))
    return exists().where(
        *same, later.c.item_id == made.c.item_id, later.c.id > made.c.id, later.c.author != ADJUDICATOR
    )


def standing_answers(connection: Connection, item_id: int) -> list[Answer]:
    query = latest_revisions().where(answers.c.item_id == item_id, answers.c.verdict != "withdrawn")
    return [Answer.of(row) for row in connection.execute(query)]


def settled(standing: Sequence[Answer], overlap: int) -> tuple[State, Answer | None]:
    """Only answers that are the same to the letter settle themselves. Merging others is the adjudicator's call."""
    rulings = [answer for answer in standing if answer.author == ADJUDICATOR]
    if not rulings and len(standing) < overlap:
        return "open", None
    first, *others = rulings or standing
    assert first.verdict != "withdrawn"
    if all(
        other.verdict == first.verdict and (first.verdict != "gold" or other.annotation == first.annotation)
        for other in others
    ):
        return first.verdict, first
    return "disputed", None


def settle(connection: Connection, item_id: int, is_given_back: bool = False) -> None:
    """Call it after every change to the item's answers or assignments. One `is_given_back` when a lease ends."""
    item = connection.execute(
        select(items.c.collection_id, items.c.place, items.c.has_seat, items.c.state, collections.c.overlap)
        .join(collections)
        .where(items.c.id == item_id)
    ).one()
    taken = connection.execute(select(func.count()).where(assignments.c.item_id == item_id, *_SEATED)).scalar_one()
    values = _derived(standing_answers(connection, item_id), taken, item.overlap)
    connection.execute(update(items).where(items.c.id == item_id).values(values))
    if values["state"] != item.state:
        add_to_tally(connection, item.collection_id, "state", item.state, -1)
        add_to_tally(connection, item.collection_id, "state", values["state"], 1)
    if values["has_seat"] and (is_given_back or not item.has_seat):
        passed = (bookmarks.c.collection_id == item.collection_id, bookmarks.c.place > item.place)
        # Someone far ahead who has had it already would only pass over all their own items again.
        had = select(assignments.c.author).where(assignments.c.item_id == item_id, assignments.c.state != "expired")
        connection.execute(update(bookmarks).where(*passed, bookmarks.c.author.not_in(had)).values(place=item.place))


def settle_collection(connection: Connection, collection_id: int) -> None:
    """The same for all its items, in a few queries."""
    own = items.c.collection_id == collection_id
    overlap = connection.execute(select(collections.c.overlap).where(collections.c.id == collection_id)).scalar_one()
    standing = defaultdict(list)
    for row in connection.execute(latest_revisions().join(items).where(own, answers.c.verdict != "withdrawn")):
        standing[row.item_id].append(Answer.of(row))
    taken = Counter(connection.scalars(select(assignments.c.item_id).join(items).where(own, *_SEATED)))
    stored = select(items.c.id, items.c.state, items.c.result_id, items.c.has_seat).where(own)
    changes = [
        {"at": item_id, **values}
        for item_id, *before in connection.execute(stored)
        if list((values := _derived(standing[item_id], taken[item_id], overlap)).values()) != before
    ]
    if changes:
        connection.execute(update(items).where(items.c.id == bindparam("at")), changes)
    connection.execute(delete(bookmarks).where(bookmarks.c.collection_id == collection_id))
    recount(connection, collection_id)


def _derived(standing: Sequence[Answer], taken: int, overlap: int) -> dict[str, Any]:
    state, result = settled(standing, overlap)
    return {"state": state, "result_id": result and result.id, "has_seat": state == "open" and taken < overlap}


def tally(connection: Connection, collection_id: int, kind: Kind) -> Counter[str]:
    query = select(tallies.c.name, tallies.c.total).filter_by(collection_id=collection_id, kind=kind)
    return Counter({name: total for name, total in connection.execute(query) if total})


def add_to_tally(connection: Connection, collection_id: int, kind: Kind, name: str, change: int) -> None:
    key = {"collection_id": collection_id, "kind": kind, "name": name}
    if not connection.execute(update(tallies).filter_by(**key).values(total=tallies.c.total + change)).rowcount:
        connection.execute(insert(tallies).values(**key, total=change))


def recount(connection: Connection, collection_id: int) -> None:
    """After changes in bulk."""
    connection.execute(delete(tallies).where(tallies.c.collection_id == collection_id))
    states = select(items.c.state, func.count()).group_by(items.c.state)
    done = select(assignments.c.author, func.count()).join(items).where(assignments.c.state == "done")
    for kind, query in (("state", states), ("done", done.group_by(assignments.c.author))):
        counted = connection.execute(query.where(items.c.collection_id == collection_id))
        if rows := [{"kind": kind, "name": name, "total": total} for name, total in counted]:
            connection.execute(insert(tallies).values(collection_id=collection_id), rows)
