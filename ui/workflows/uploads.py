"""The owner's earlier uploads and pasted tables. One upload is every stored reading of the same cells."""

import json
from collections import defaultdict
from collections.abc import Sequence, Set
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from engine import SortieError, Table, parse_table, sheet_names
from engine.display import counted
from store.database import Database
from store.removal import own_tables, remove_tables
from store.tables import stored_table

# What a page keeps about its open table.
_OF_THE_TABLE = {"table_id", "origin", "example", "title", "columns", "template", "like", "selected"}


class Upload(NamedTuple):
    id: str
    title: str
    rows: int
    columns: int
    stored_at: datetime
    # The ids of its tables, the first stored first.
    readings: Sequence[str]
    # Corrections and rejections.
    saved: int
    # Collections and studies, in words.
    used_by: Sequence[str]

    @property
    def label(self) -> str:
        """The browser holds a choice by its label, so no two are alike."""
        size = f"{self.rows:,} × {self.columns:,}"
        return f"{self.title[:60] or 'Untitled'} · {size} · {self.stored_at:%Y-%m-%d %H:%M} UTC · {self.id}"


def earlier_uploads(database: Database) -> list[Upload]:
    """The latest first."""
    readings = defaultdict(list)
    for own in own_tables(database):
        readings[_outline(database, own.id)[0]].append(own)
    return [
        Upload(
            *_outline(database, tables[0].id),
            tables[0].stored_at,
            [own.id for own in tables],
            sum(own.saved for own in tables),
            sorted({user for own in tables for user in own.used_by}),
        )
        for tables in reversed(readings.values())
    ]


@lru_cache(maxsize=20_000)
def _outline(database: Database, table_id: str) -> tuple[str, str, int, int]:
    table = stored_table(database, table_id)
    return upload_id(table), table.title, table.row_count, len(table.columns)


def upload_id(table: Table) -> str:
    return sha256(json.dumps(list(map(list, table.as_read.grid))).encode()).hexdigest()[:12]


def consequences(uploads: Sequence[Upload]) -> str:
    saved = sum(upload.saved for upload in uploads)
    work = f", and {counted(saved, 'saved or rejected sentence')}" if saved else ""
    return (
        f"This deletes {counted(len(uploads), 'table')}{work} for good. "
        "Backups, exports, snapshots and runs that were made earlier keep their copies."
    )


def delete_uploads(database: Database, uploads: Sequence[Upload]) -> None:
    remove_tables(database, _table_ids(uploads), lambda content: _scrubbed(content, uploads))
    _outline.cache_clear()


def _table_ids(uploads: Sequence[Upload]) -> Set[str]:
    return {table_id for upload in uploads for table_id in upload.readings}


def _scrubbed(content: dict[str, Any], uploads: Sequence[Upload]) -> dict[str, Any] | None:
    """`content` is one entry of unsent input, or a whole workspace."""
    if "name" not in content:
        return without(content, uploads)
    name, value = content["name"], content["value"]
    is_changed = isinstance(value, dict) and without(value, uploads) != value
    return None if is_changed or any(table_id in name for table_id in _table_ids(uploads)) else content


def without(fields: dict[str, Any], uploads: Sequence[Upload]) -> dict[str, Any]:
    """Fields of a workspace, less those that hold anything of these uploads."""
    ids = _table_ids(uploads)
    gone = set(_OF_THE_TABLE) if fields.get("table_id") in ids else set()
    if fields.get("pasted") and _is_text_of(fields["pasted"], uploads):
        gone.add("pasted")
    if isinstance(file := fields.get("file"), dict) and file.get("title") in {upload.title for upload in uploads}:
        gone.add("file")
    return {
        name: {key: part for key, part in value.items() if key not in ids} if isinstance(value, dict) else value
        for name, value in fields.items()
        if name not in gone
    }


def _is_text_of(pasted: str, uploads: Sequence[Upload]) -> bool:
    with suppress(SortieError):
        sheets: Sequence[str | None] = sheet_names(pasted)
        for sheet in sheets or [None]:
            if upload_id(parse_table(pasted, sheet=sheet)) in {upload.id for upload in uploads}:
                return True
    return False
