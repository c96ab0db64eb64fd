"""Reading and writing the store in ways that only the tests need."""

from sqlalchemy import delete, insert

from store.database import now
from store.database.schema import answers, drafts
from store.database.schema import collection_items as items
from store.workbench.collections import latest_revisions
from store.workbench.records import Answer


def keep_draft(store, draft_id, content):
    """A whole workspace, which the owner takes over by opening the app at `?w=draft_id`."""
    with store._database.writing() as connection:
        connection.execute(delete(drafts).where(drafts.c.id == draft_id))
        connection.execute(insert(drafts).values(id=draft_id, content=content, updated_at=now()))


def current_answers(database, collection_id):
    """Each person's latest answer to each item, unless they withdrew it."""
    query = latest_revisions().join(items, items.c.id == answers.c.item_id)
    query = query.where(items.c.collection_id == collection_id, answers.c.verdict != "withdrawn")
    with database.reading() as connection:
        return [Answer.of(row) for row in connection.execute(query)]
