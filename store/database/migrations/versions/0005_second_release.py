"""Ids that last, and studies of error spans and of pairs."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, String, Text, false

from store.database.migrations import make_append_only

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _make_ids_last()
    for name in ("rival_system", "rival_sentence", "rival_shown"):
        op.add_column("study_items", Column(name, Text))
    for name in ("rival_status", "verdict"):
        op.add_column("study_items", Column(name, String(16)))
    op.add_column("seats", Column("is_swapped", Boolean, nullable=False, server_default=false()))
    for table in ("ratings", "collection_items"):
        op.add_column(table, Column("marks", JSON))


def _make_ids_last() -> None:
    """An id is never given twice, so that a page which still shows something removed cannot change its successor."""
    if op.get_bind().dialect.name != "sqlite":  # PostgreSQL's sequences never go back
        return
    for table in ("collections", "collection_items", "answers", "items"):
        with op.batch_alter_table(table, recreate="always", table_kwargs={"sqlite_autoincrement": True}):
            pass
    make_append_only("answers")
