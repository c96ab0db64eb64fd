"""Rejected sentences, from collections and from the Describe page.

The page's are rulings on items of a closed collection, so exports, imports, backups and reviews need nothing new.
"""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, exists, select

from engine.annotating.annotation import Annotation
from engine.annotating.suggestions import suggestion_of
from engine.descriptions.description import Description
from engine.tables.table import Table
from engine.tables.values import fold
from store.corrections import standing_corrections
from store.database import Database, now
from store.database.schema import answers, collections
from store.database.schema import collection_items as items
from store.workbench.answers import save_answer, withdraw_answer
from store.workbench.collections import add_items, all_collections, insert_collection, item_key, latest_revisions
from store.workbench.queue import open_assignment
from store.workbench.records import ADJUDICATOR, Answer, Collection, Settings

# The source of an item that was rejected as it was offered, without passing through a queue.
DESCRIBE_PAGE = "Rejected on the Describe page"


class Rejected(NamedTuple):
    item_id: int
    # None for a rejection from the Describe page.
    collection: str | None
    table_id: str
    title: str
    # As the item arrived. Whatever someone tried before giving up on it was never offered to anyone.
    text: str
    annotation: Annotation
    # The ruling's, or else everyone's.
    reasons: tuple[str, ...]
    saved_at: datetime


def settled_rejections(connection: Connection, *conditions: ColumnElement[bool]) -> list[Rejected]:
    # Naming the collections lets the index on states be used.
    is_rejected = and_(
        items.c.collection_id.in_(select(collections.alias().c.id)), items.c.state == "rejected", *conditions
    )
    given: dict[int, list[Answer]] = defaultdict(list)
    for row in connection.execute(latest_revisions().join(items).where(is_rejected, answers.c.verdict == "rejected")):
        given[row.item_id].append(Answer.of(row))
    found = []
    for item in connection.execute(select(items, collections.c.name).join(collections).where(is_rejected)):
        deciding = [answer for answer in given[item.id] if answer.author == ADJUDICATOR] or given[item.id]
        place = (item.id, None if item.source == DESCRIBE_PAGE else item.name, item.table_id, item.title)
        reasons = tuple(sorted({answer.reason for answer in deciding}))
        saved_at = max(answer.created_at for answer in deciding)
        found.append(Rejected(*place, item.sentence, Annotation.from_json(item.suggestion), reasons, saved_at))
    return found


def once_rejected(connection: Connection) -> list[tuple[str, str]]:
    """The table's id and the sentence of each item that anyone ever rejected."""
    was_rejected = exists().where(answers.c.item_id == items.c.id, answers.c.verdict == "rejected")
    rows = connection.execute(select(items.c.table_id, items.c.sentence).where(was_rejected))
    return [(table_id, sentence) for table_id, sentence in rows]


def reject_sentence(database: Database, table: Table, description: Description, reason: str) -> None:
    with database.writing() as connection:
        known = connection.scalar(select(collections.c.id).filter_by(name=DESCRIBE_PAGE))
        collection_id = known or insert_collection(connection, DESCRIBE_PAGE, Settings(is_open=False), now()).id
    suggestion = suggestion_of(table, description)
    add_items(database, collection_id, table, [suggestion], DESCRIBE_PAGE)
    with database.reading() as connection:
        place = {"collection_id": collection_id, "key": item_key(table.digest, description.text)}
        item_id = connection.execute(select(items.c.id).filter_by(**place)).scalar_one()
    ruling = open_assignment(database, item_id, ADJUDICATOR)
    save_answer(database, ruling, table, suggestion.annotation, "reject", reason=reason)


def undo_rejection(database: Database, item_id: int) -> None:
    withdraw_answer(database, item_id, ADJUDICATOR, open_assignment(database, item_id, ADJUDICATOR).revision)


def page_rejections(database: Database, table_id: str | None = None) -> list[Rejected]:
    """Of one table or of all, the latest first. A sentence that is saved as gold too is not rejected."""
    conditions = [items.c.source == DESCRIBE_PAGE, *([items.c.table_id == table_id] if table_id else [])]
    with database.reading() as connection:
        rejected = settled_rejections(connection, *conditions)
        corrections = standing_corrections(connection, table_id) if rejected else []
    gold = {(saved.table_id, fold(saved.text)) for saved in corrections if not saved.draft_reason}
    standing = [found for found in rejected if (found.table_id, fold(found.text)) not in gold]
    return sorted(standing, key=lambda found: (found.saved_at, found.item_id), reverse=True)


def worked_collections(database: Database) -> list[Collection]:
    """Those that people fill and answer: all but the one that holds the Describe page's rejections."""
    return [collection for collection in all_collections(database) if collection.name != DESCRIBE_PAGE]
