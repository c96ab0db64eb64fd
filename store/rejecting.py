"""Rejecting a sentence on the Describe page.

Each is a ruling on an item of a closed collection, so exports, imports, backups and reviews need nothing new.
"""

from sqlalchemy import select

from engine.annotating.suggesting.suggestions import suggestion_of
from engine.descriptions.description import Description
from engine.tables.table import Table
from engine.tables.values import fold
from store.corrections import standing_corrections
from store.database import Database, now
from store.rejections import DESCRIBE_PAGE, Rejected, settled_rejections
from store.schema.collections import collection_items as items
from store.schema.collections import collections
from store.workbench.answers import save_answer, withdraw_answer
from store.workbench.collections import all_collections, insert_collection
from store.workbench.items import add_items, item_key
from store.workbench.queue import open_assignment
from store.workbench.records import ADJUDICATOR, Collection, Settings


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
