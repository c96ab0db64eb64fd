"""Training examples, and snapshots: the folders that carry them from the store to a run."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from engine.description import Description
from engine.errors import SortieError
from engine.files import new_folder, write_json
from engine.tables.table import Table

SNAPSHOT_FORMAT = 1
_MANIFEST = "snapshot.json"
_FILES = ("tables.jsonl", "examples.jsonl")


@dataclass(frozen=True, slots=True)
class Example:
    table_id: str
    template: str
    # Each slot's text in the sentence.
    entities: Mapping[str, str]
    # Rival sets of programmes, each in its order of resolving. A person's correction has exactly one.
    suites: Sequence[Mapping[str, str]]
    # One of the backbone's styles if the template is worth writing, and None if it only teaches filling.
    style: str | None = None

    @classmethod
    def gold(cls, table_id: str, description: Description, style: str | None = None) -> Example:
        entities = {slot.name: slot.outcome.text for slot in description.slots if slot.outcome}
        suite = {name: description.programmes[name] for name in description.order}
        return cls(table_id, description.template, entities, [suite], style)


class Snapshot(NamedTuple):
    tables: Mapping[str, Table]
    examples: Sequence[Example]
    digest: str = ""


def write_snapshot(snapshot: Snapshot, parent: Path) -> Path:
    """Writes a folder that is named after its content, and never changes."""
    tables = ({"id": table_id, "table": table.to_json()} for table_id, table in snapshot.tables.items())
    contents = [_lines(tables), _lines(asdict(example) for example in snapshot.examples)]
    digest = _digest(contents)
    folder = parent / digest[:16]
    if not folder.exists():
        with suppress(FileExistsError), new_folder(folder) as scratch:
            for name, content in zip(_FILES, contents, strict=True):
                (scratch / name).write_bytes(content)
            counts = {"tables": len(snapshot.tables), "examples": len(snapshot.examples)}
            write_json(scratch / _MANIFEST, {"format": SNAPSHOT_FORMAT, "sha256": digest, **counts})
    return folder


def read_snapshot(folder: Path) -> Snapshot:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != SNAPSHOT_FORMAT:
            raise SortieError(
                "data", f"{folder} is a snapshot of format {manifest['format']}. Upgrade Sortie to read it."
            )
        contents = [(folder / name).read_bytes() for name in _FILES]
        if _digest(contents) != manifest["sha256"]:
            raise SortieError("data", f"The snapshot in {folder} was changed after it was made.")
        tables, examples = (map(json.loads, content.splitlines()) for content in contents)
        return Snapshot(
            {stored["id"]: Table.from_json(stored["table"]) for stored in tables},
            [Example(**stored) for stored in examples],
            manifest["sha256"],
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SortieError("data", f"{folder} is not a snapshot: {error}") from error


def _lines(records: Iterable[Any]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def _digest(contents: Sequence[bytes]) -> str:
    return hashlib.sha256(b"\0".join(contents)).hexdigest()
