"""The store's work as the lines of a full export, in an order that an import keeps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, select
from sqlalchemy import Table as SqlTable

from engine.tables.table import Table, fingerprint
from store.corrections import all_revisions
from store.schema.collections import answers, assignments, collections
from store.schema.collections import collection_items as items
from store.schema.corrections import revisions, tables
from store.tables import IMPORTED, holders
from store.transfer.layout import END, EXPORT_FORMAT, HEADER, Record, annotation_of, stamp
from store.workbench.records import Collection


def export_lines(connection: Connection, collection_id: int | None = None) -> list[Record]:
    """One collection comes with the holds on its own tables, and without the Describe page's corrections."""
    query = select(collections).order_by(collections.c.id)
    rows = connection.execute(query.where(collections.c.id == collection_id) if collection_id else query).all()
    work = [line for row in rows for line in _collection(connection, Collection.of(row))]
    work += [] if collection_id else _corrections(connection)
    used = {
        table_id: connection.execute(select(tables.c.content).where(tables.c.id == table_id)).scalar_one()
        for table_id in sorted({line["table"] for line in work if "table" in line})
    }
    held = holders(connection)
    if collection_id and held:
        own = {fingerprint(Table.from_json(content)) for content in used.values()}
        held = {found: names for found, names in held.items() if found in own}
    return [
        {"kind": HEADER, "format": EXPORT_FORMAT},
        *({"kind": "table", "id": table_id, "table": content} for table_id, content in used.items()),
        *_holds(held),
        *work,
        {"kind": END},
    ]


def _holds(held: dict[str, set[str]]) -> Iterator[Record]:
    by_holder = defaultdict(set)
    for found, names in held.items():
        for name in names:
            by_holder[name.removeprefix(IMPORTED)].add(found)
    for name in sorted(by_holder):
        yield {"kind": "hold", "holder": name, "fingerprints": sorted(by_holder[name])}


def _collection(connection: Connection, collection: Collection) -> Iterator[Record]:
    made = {"settings": asdict(collection.settings), "created_at": stamp(collection.created_at)}
    yield {"kind": "collection", "name": collection.name, **made}
    answered, assigned = (rows_by_item(connection, table, collection.id) for table in (answers, assignments))
    for item in connection.execute(select(items).where(items.c.collection_id == collection.id).order_by(items.c.id)):
        yield {"kind": "item", "collection": collection.name, **_item(item, answered[item.id], assigned[item.id])}


def rows_by_item(connection: Connection, table: SqlTable, collection_id: int) -> dict[int, list[Row[Any]]]:
    """A collection's answers or assignments, the oldest first."""
    found = defaultdict(list)
    query = select(table).join(items, items.c.id == table.c.item_id).where(items.c.collection_id == collection_id)
    for row in connection.execute(query.order_by(table.c.id)):
        found[row.item_id].append(row)
    return found


def _item(item: Row[Any], answered: Sequence[Row[Any]], assigned: Sequence[Row[Any]]) -> Record:
    result = next((answer for answer in answered if answer.id == item.result_id), None)
    authors = {answer.author for answer in answered}
    return {
        "table": item.table_id,
        **_parts(item, "title", "source", "sentence", "state"),
        **({"marks": item.marks} if item.marks else {}),
        "gold": {"text": result.text, **result.annotation} if result and item.state == "gold" else None,
        "result": result and _parts(result, "author", "number"),
        "suggestion": {"annotation": item.suggestion, **_parts(item, "model", "rivals", "lesson", "priority", "logic")},
        "answers": [answer_record(answer) for answer in answered],
        # A lease with no work on it means nothing in another store.
        "assignments": [
            {
                **_parts(held, "author", "shows_suggestion", "edits"),
                "skipped": held.state == "skipped",
                "touched_at": stamp(held.touched_at),
            }
            for held in sorted(assigned, key=lambda held: held.author)
            if held.author in authors or held.state == "skipped" or held.edits is not None
        ],
        "created_at": stamp(item.created_at),
    }


def answer_record(row: Row[Any]) -> Record:
    parts = _parts(row, "author", "number", "verdict", "text", "annotation", "reason", "comment", "model", "seconds")
    return {**parts, "created_at": stamp(row.created_at)}


def _corrections(connection: Connection) -> list[Record]:
    histories = defaultdict(list)
    for row in connection.execute(all_revisions().order_by(revisions.c.id)).all():
        histories[row.table_id, row.template].append(row)
    lines = []
    for (table_id, template), rows in sorted(histories.items(), key=lambda entry: entry[1][-1].id):
        *_, last = records = [revision_record(row) for row in rows]
        gold = None if last["withdrawn"] or last["reason"] else {"text": last["text"], **annotation_of(template, last)}
        lines.append(
            {"kind": "correction", "table": table_id, "template": template, "gold": gold, "revisions": records}
        )
    return lines


def revision_record(row: Row[Any]) -> Record:
    return {
        **_parts(row, "author", "number", "withdrawn", "title", "text"),
        "order": [name for name, _ in row.programmes],
        "programmes": dict(row.programmes),
        "reason": row.reason,
        **_parts(row, "suggestion", "model"),
        "created_at": stamp(row.created_at),
    }


def _parts(row: Row[Any], *names: str) -> Record:
    return {name: getattr(row, name) for name in names}
