"""The store's tables as they are today. Every change here needs a migration. Times are UTC."""

import re

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and both databases half a surrogate pair."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


class Words(TypeDecorator[str]):
    """Text from people."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


# A table as it was read, under the hash of its cells.
tables = Table(
    "tables",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("content", JSON, nullable=False),
    Column("created_at", DateTime, nullable=False),
)

# One template on one table.
items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("table_id", String(64), ForeignKey("tables.id"), nullable=False),
    Column("template", Words, nullable=False),
    UniqueConstraint("table_id", "template"),
)

# Only ever added to, which triggers enforce. An item's highest number is its current state.
revisions = Table(
    "revisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item_id", Integer, ForeignKey("items.id"), nullable=False),
    Column("number", Integer, nullable=False),
    # The title that the table had for this person.
    Column("title", Words, nullable=False),
    Column("text", Words, nullable=False),
    # Pairs of slot and programme, in the order of resolving.
    Column("programmes", JSON, nullable=False),
    # The model's own programmes that the person was shown, and which model that was.
    Column("suggestion", JSON),
    Column("model", Words),
    Column("withdrawn", Boolean, nullable=False),
    Column("author", Words, nullable=False),
    Column("created_at", DateTime, nullable=False),
    # Why it is a draft, or empty.
    Column("reason", Words),
    UniqueConstraint("item_id", "number"),
)

# What a page was showing and what was typed in it, so that a reload loses nothing.
drafts = Table(
    "drafts",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("content", JSON, nullable=False),
    Column("updated_at", DateTime, nullable=False),
)

collections = Table(
    "collections",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Words, nullable=False, unique=True),
    # How many people answer each item.
    Column("overlap", Integer, nullable=False),
    Column("ordering", String(16), nullable=False),
    Column("lease_minutes", Float, nullable=False),
    # The share of items whose suggestion is hidden.
    Column("blind_share", Float, nullable=False),
    Column("is_open", Boolean, nullable=False),
    Column("created_at", DateTime, nullable=False),
)

# One sentence about one table.
collection_items = Table(
    "collection_items",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection_id", Integer, ForeignKey("collections.id"), nullable=False),
    # A hash of the table and the sentence, the same in every store.
    Column("key", String(32), nullable=False),
    Column("table_id", String(64), ForeignKey("tables.id"), nullable=False),
    Column("title", Words, nullable=False),
    Column("source", Words, nullable=False),
    Column("sentence", Words, nullable=False),
    Column("suggestion", JSON, nullable=False),
    Column("model", Words),
    Column("rivals", JSON, nullable=False),
    Column("lesson", String(16), nullable=False),
    Column("priority", Float, nullable=False),
    Column("logic", String(32)),
    # What a study's raters marked in it, in words.
    Column("marks", JSON(none_as_null=True)),
    Column("created_at", DateTime, nullable=False),
    # The rest follows from the collection, the assignments and the answers. It is kept so that it can be indexed.
    Column("place", BigInteger, nullable=False),
    Column("has_seat", Boolean, nullable=False),
    Column("state", String(16), nullable=False),
    # The answer that stands, once one does.
    Column("result_id", Integer),
    # The title and the sentence, folded, since the two databases ignore case differently.
    Column("searchable", Words, nullable=False),
    UniqueConstraint("collection_id", "key"),
    Index("ix_collection_items_queue", "collection_id", "has_seat", "place"),
    Index("ix_collection_items_lesson", "collection_id", "has_seat", "lesson", "place"),
    Index("ix_collection_items_logic", "collection_id", "has_seat", "logic", "place"),
    Index("ix_collection_items_source", "collection_id", "has_seat", "source", "place"),
    Index("ix_collection_items_state", "collection_id", "state"),
)

# One person's hold on one item, and their unsaved work on it.
assignments = Table(
    "assignments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item_id", Integer, ForeignKey("collection_items.id"), nullable=False),
    Column("author", Words, nullable=False),
    Column("state", String(16), nullable=False),
    Column("expires_at", DateTime, nullable=False),
    Column("shows_suggestion", Boolean, nullable=False),
    Column("edits", JSON(none_as_null=True)),
    # Rises with each change of `edits`, so that a second device cannot overwrite what it has not seen.
    Column("edits_version", Integer, nullable=False),
    Column("touched_at", DateTime, nullable=False),
    UniqueConstraint("item_id", "author"),
    Index("ix_assignments_lease", "state", "expires_at"),
    Index("ix_assignments_author", "author", "state"),
)

# Only ever added to, which triggers enforce. An author's highest number is their current answer.
answers = Table(
    "answers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item_id", Integer, ForeignKey("collection_items.id"), nullable=False),
    Column("author", Words, nullable=False),
    Column("number", Integer, nullable=False),
    Column("verdict", String(16), nullable=False),
    Column("annotation", JSON, nullable=False),
    Column("text", Words, nullable=False),
    # Why it is a draft, or was rejected.
    Column("reason", Words, nullable=False),
    Column("comment", Words, nullable=False),
    # The model whose suggestion was shown. Null if none was.
    Column("model", Words),
    Column("seconds", Float),
    Column("searchable", Words, nullable=False),
    Column("created_at", DateTime, nullable=False),
    UniqueConstraint("item_id", "author", "number"),
)

# Nothing before `place` is left for this person under this filter, so the queue need not pass over it again.
bookmarks = Table(
    "bookmarks",
    metadata,
    Column("collection_id", Integer, ForeignKey("collections.id"), primary_key=True),
    Column("author", Words, primary_key=True),
    Column("view", String(64), primary_key=True),
    Column("place", BigInteger, nullable=False),
)

# How many items are in each state, and how many each person has answered.
tallies = Table(
    "tallies",
    metadata,
    Column("collection_id", Integer, ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
    Column("kind", String(16), primary_key=True),
    Column("name", Words, primary_key=True),
    Column("total", Integer, nullable=False),
)

# Tables that training must not see, by fingerprint. `holder` is "test", "validation" or a study.
held_tables = Table(
    "held_tables",
    metadata,
    Column("fingerprint", String(64), primary_key=True),
    Column("holder", Words, primary_key=True),
)

# One row at most.
passwords = Table(
    "passwords",
    metadata,
    Column("id", Integer, primary_key=True),
    # The method, its costs, the salt and the hash.
    Column("hash", Text, nullable=False),
    Column("created_at", DateTime, nullable=False),
)

# One browser in which the owner gave the password.
logins = Table(
    "logins",
    metadata,
    Column("secret_hash", String(64), primary_key=True),
    Column("expires_at", DateTime, nullable=False),
)

# Recent wrong passwords, by a hash of the network address that they came from.
guesses = Table(
    "guesses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("source", String(64), nullable=False),
    Column("created_at", DateTime, nullable=False),
)

annotators = Table(
    "annotators",
    metadata,
    Column("id", Integer, primary_key=True),
    # The author of their answers.
    Column("name", Words, nullable=False),
    # The name without its case, since the two databases ignore case differently.
    Column("folded", Words, nullable=False, unique=True),
    # Null once the link is revoked.
    Column("secret_hash", String(64), unique=True),
    Column("created_at", DateTime, nullable=False),
)

studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Words, nullable=False, unique=True),
    Column("state", String(16), nullable=False),
    Column("design", JSON, nullable=False),
    Column("systems", JSON, nullable=False),
    Column("source", Words, nullable=False),
    Column("population", Integer, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("selection", Words, nullable=False),
    # About the sentences as they are shown, so these change with normalising.
    Column("surface_notes", JSON, nullable=False),
    # Of a crowd's open link.
    Column("secret_hash", String(64), unique=True),
    Column("created_at", DateTime, nullable=False),
)

# One system's text about one table or a pair of them, an attention check, or a practice sentence.
study_items = Table(
    "study_items",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("study_id", Integer, ForeignKey("studies.id"), nullable=False, index=True),
    Column("kind", String(16), nullable=False),
    Column("table_id", String(64), ForeignKey("tables.id"), nullable=False),
    Column("table_name", Words, nullable=False),
    Column("title", Words, nullable=False),
    Column("system", Words),
    Column("sentence", Words, nullable=False),
    # What raters see. It is kept so that a later release shows an open study's sentences as this one did.
    Column("shown", Words, nullable=False),
    Column("status", String(16), nullable=False),
    # The second text of a pair.
    Column("rival_system", Words),
    Column("rival_sentence", Words),
    Column("rival_shown", Words),
    Column("rival_status", String(16)),
    # Our checker's verdict, in a study of error spans.
    Column("verdict", String(16)),
)

raters = Table(
    "raters",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("study_id", Integer, ForeignKey("studies.id"), nullable=False),
    # A panel member's name, or a participant id.
    Column("name", Words, nullable=False),
    # Of a panel member's link.
    Column("secret_hash", String(64), unique=True),
    Column("consented_at", DateTime),
    # When a crowd visitor's unrated seats may go to others.
    Column("lease_until", DateTime),
    # Whether they did go to others.
    Column("has_lapsed", Boolean, nullable=False),
    # Follows from their last exclusion.
    Column("is_excluded", Boolean, nullable=False),
    UniqueConstraint("study_id", "name"),
)

# One rater's turn at one item.
seats = Table(
    "seats",
    metadata,
    # Random, since it is the only id that reaches the browser.
    Column("token", String(32), primary_key=True),
    Column("rater_id", Integer, ForeignKey("raters.id"), nullable=False),
    Column("item_id", Integer, ForeignKey("study_items.id"), nullable=False, index=True),
    # From 0 and without gaps, in the order that the rater sees them.
    Column("position", Integer, nullable=False),
    Column("is_rated", Boolean, nullable=False),
    # Whether the second text of a pair is shown as A. Ratings are stored as they were given.
    Column("is_swapped", Boolean, nullable=False, server_default=false()),
    UniqueConstraint("rater_id", "item_id"),
    Index("ix_seats_order", "rater_id", "position"),
    Index("ix_seats_unrated", "rater_id", "is_rated", "position"),
)

# Only ever added to, which triggers enforce. A seat's latest is the one that counts.
ratings = Table(
    "ratings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("seat_token", String(32), ForeignKey("seats.token"), nullable=False),
    # Made by the browser, so that an answer which is sent again is known.
    Column("submission", Words, nullable=False),
    Column("scores", JSON, nullable=False),
    Column("comment", Words, nullable=False),
    Column("seconds", Float),
    Column("created_at", DateTime, nullable=False),
    Column("marks", JSON(none_as_null=True)),
    UniqueConstraint("seat_token", "submission"),
)

# Only ever added to. A rater's latest holds.
exclusions = Table(
    "exclusions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("rater_id", Integer, ForeignKey("raters.id"), nullable=False),
    Column("excluded", Boolean, nullable=False),
    Column("reason", Words, nullable=False),
    Column("created_at", DateTime, nullable=False),
)
