"""The schema of the first release."""

import sqlalchemy as sa
from alembic import op

from store.database.migrations import make_append_only

revision = "0004"
down_revision = None


def upgrade() -> None:
    _corrections()
    _collections()
    _people()
    _studies()
    for table in ("revisions", "answers", "ratings", "exclusions"):
        make_append_only(table)


def _corrections() -> None:
    op.create_table(
        "tables",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("content", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "items",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("table_id", sa.String(64), sa.ForeignKey("tables.id"), nullable=False),
        sa.Column("template", sa.Text, nullable=False),
        sa.UniqueConstraint("table_id", "template"),
    )
    op.create_table(
        "revisions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("item_id", sa.Integer, sa.ForeignKey("items.id"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("programmes", sa.JSON, nullable=False),
        sa.Column("suggestion", sa.JSON),
        sa.Column("model", sa.Text),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("reason", sa.Text),
        sa.UniqueConstraint("item_id", "number"),
    )
    op.create_table(
        "drafts",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("content", sa.JSON, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
    )


def _collections() -> None:
    op.create_table(
        "collections",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("overlap", sa.Integer, nullable=False),
        sa.Column("ordering", sa.String(16), nullable=False),
        sa.Column("lease_minutes", sa.Float, nullable=False),
        sa.Column("blind_share", sa.Float, nullable=False),
        sa.Column("is_open", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "collection_items",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("collection_id", sa.Integer, sa.ForeignKey("collections.id"), nullable=False),
        sa.Column("key", sa.String(32), nullable=False),
        sa.Column("table_id", sa.String(64), sa.ForeignKey("tables.id"), nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("sentence", sa.Text, nullable=False),
        sa.Column("suggestion", sa.JSON, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("rivals", sa.JSON, nullable=False),
        sa.Column("lesson", sa.String(16), nullable=False),
        sa.Column("priority", sa.Float, nullable=False),
        sa.Column("logic", sa.String(32)),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("place", sa.BigInteger, nullable=False),
        sa.Column("has_seat", sa.Boolean, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("result_id", sa.Integer),
        sa.Column("searchable", sa.Text, nullable=False),
        sa.UniqueConstraint("collection_id", "key"),
        sa.Index("ix_collection_items_queue", "collection_id", "has_seat", "place"),
        sa.Index("ix_collection_items_lesson", "collection_id", "has_seat", "lesson", "place"),
        sa.Index("ix_collection_items_logic", "collection_id", "has_seat", "logic", "place"),
        sa.Index("ix_collection_items_source", "collection_id", "has_seat", "source", "place"),
        sa.Index("ix_collection_items_state", "collection_id", "state"),
    )
    op.create_table(
        "assignments",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("item_id", sa.Integer, sa.ForeignKey("collection_items.id"), nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.Column("shows_suggestion", sa.Boolean, nullable=False),
        sa.Column("edits", sa.JSON),
        sa.Column("edits_version", sa.Integer, nullable=False),
        sa.Column("touched_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("item_id", "author"),
        sa.Index("ix_assignments_lease", "state", "expires_at"),
        sa.Index("ix_assignments_author", "author", "state"),
    )
    op.create_table(
        "answers",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("item_id", sa.Integer, sa.ForeignKey("collection_items.id"), nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("verdict", sa.String(16), nullable=False),
        sa.Column("annotation", sa.JSON, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("comment", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("seconds", sa.Float),
        sa.Column("searchable", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("item_id", "author", "number"),
    )
    op.create_table(
        "bookmarks",
        sa.Column("collection_id", sa.Integer, sa.ForeignKey("collections.id"), primary_key=True),
        sa.Column("author", sa.Text, primary_key=True),
        sa.Column("view", sa.String(64), primary_key=True),
        sa.Column("place", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "tallies",
        sa.Column("collection_id", sa.Integer, sa.ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("kind", sa.String(16), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("total", sa.Integer, nullable=False),
    )
    op.create_table(
        "held_tables",
        sa.Column("fingerprint", sa.String(64), primary_key=True),
        sa.Column("holder", sa.Text, primary_key=True),
    )


def _people() -> None:
    op.create_table(
        "passwords",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "logins",
        sa.Column("secret_hash", sa.String(64), primary_key=True),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "guesses",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("source", sa.String(64), nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "annotators",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded", sa.Text, nullable=False, unique=True),
        sa.Column("secret_hash", sa.String(64), unique=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )


def _studies() -> None:
    op.create_table(
        "studies",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("design", sa.JSON, nullable=False),
        sa.Column("systems", sa.JSON, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("population", sa.Integer, nullable=False),
        sa.Column("notes", sa.JSON, nullable=False),
        sa.Column("selection", sa.Text, nullable=False),
        sa.Column("surface_notes", sa.JSON, nullable=False),
        sa.Column("secret_hash", sa.String(64), unique=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "study_items",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("study_id", sa.Integer, sa.ForeignKey("studies.id"), nullable=False, index=True),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("table_id", sa.String(64), sa.ForeignKey("tables.id"), nullable=False),
        sa.Column("table_name", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("system", sa.Text),
        sa.Column("sentence", sa.Text, nullable=False),
        sa.Column("shown", sa.Text, nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
    )
    op.create_table(
        "raters",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("study_id", sa.Integer, sa.ForeignKey("studies.id"), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("secret_hash", sa.String(64), unique=True),
        sa.Column("consented_at", sa.DateTime),
        sa.Column("lease_until", sa.DateTime),
        sa.Column("has_lapsed", sa.Boolean, nullable=False),
        sa.Column("is_excluded", sa.Boolean, nullable=False),
        sa.UniqueConstraint("study_id", "name"),
    )
    op.create_table(
        "seats",
        sa.Column("token", sa.String(32), primary_key=True),
        sa.Column("rater_id", sa.Integer, sa.ForeignKey("raters.id"), nullable=False),
        sa.Column("item_id", sa.Integer, sa.ForeignKey("study_items.id"), nullable=False, index=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("is_rated", sa.Boolean, nullable=False),
        sa.UniqueConstraint("rater_id", "item_id"),
        sa.Index("ix_seats_order", "rater_id", "position"),
        sa.Index("ix_seats_unrated", "rater_id", "is_rated", "position"),
    )
    op.create_table(
        "ratings",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("seat_token", sa.String(32), sa.ForeignKey("seats.token"), nullable=False),
        sa.Column("submission", sa.Text, nullable=False),
        sa.Column("scores", sa.JSON, nullable=False),
        sa.Column("comment", sa.Text, nullable=False),
        sa.Column("seconds", sa.Float),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("seat_token", "submission"),
    )
    op.create_table(
        "exclusions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("rater_id", sa.Integer, sa.ForeignKey("raters.id"), nullable=False),
        sa.Column("excluded", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
