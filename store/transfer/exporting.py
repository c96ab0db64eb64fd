"""The forms of export. The full one can be imported, and the flat ones for scripts and spreadsheets derive from it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, Select, func, select
from sqlalchemy import Table as SqlTable

from engine.errors import SortieError
from engine.spreadsheet import csv_bytes
from engine.tables.table import Table, fingerprint
from store.corrections import all_revisions, standing_corrections
from store.database import Database
from store.database.schema import answers, assignments, collections, revisions, tables
from store.database.schema import collection_items as items
from store.database.schema import items as corrections
from store.tables import IMPORTED, holders
from store.transfer.layout import END, EXPORT_FORMAT, HEADER, Record, annotation_of, stamp
from store.workbench.records import Collection

Form = Literal["full", "gold", "results", "answers"]
SUFFIXES: dict[Form, str] = {"full": ".jsonl", "gold": ".jsonl", "results": ".csv", "answers": ".csv"}
# What each form has one line or row for.
UNITS: dict[Form, str] = {
    "full": "Items and corrections",
    "gold": "Gold records",
    "results": "Results",
    "answers": "Answers",
}
GOLD_FORMAT = 1
# A larger table's cells would be repeated on every line.
_MOST_ROWS = 1000
_PLACE = ("collection", "table", "title", "source", "sentence", "state")
_ANSWER = ("author", "number", "verdict", "text", "template", "order", "programmes", "claim", "reason", "comment")
_HEADER = (*_PLACE, *_ANSWER, "model", "seconds", "created_at", "original_sentence")


class Export(NamedTuple):
    content: bytes
    records: int


def form_for(name: str | None, file: Path | None) -> Form:
    name = name or ("results" if file and file.suffix.lower() == ".csv" else "full")
    if (form := next((known for known in SUFFIXES if known == name), None)) is None:
        raise SortieError("usage", f"There is no format “{name}”. Choose from {', '.join(SUFFIXES)}.")
    return form


def export(database: Database, form: Form, collection_id: int | None = None) -> Export:
    """Of the store at one moment. One that would be empty raises an error that says why."""
    with database.reading() as connection:
        lines = export_lines(connection, collection_id)
    if form == "full":
        records = [line for line in lines if line["kind"] in ("item", "correction")]
    else:
        records = {"gold": gold_lines, "results": result_rows, "answers": answer_rows}[form](lines)
    if not records:
        raise SortieError(
            "empty", f"Nothing to export. {why_empty(count_exports(database, collection_id), collection_id)}"
        )
    content = as_csv(records) if SUFFIXES[form] == ".csv" else _jsonl(lines if form == "full" else records)
    return Export(content, len(records))


def _jsonl(lines: Iterable[Record]) -> bytes:
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def count_exports(database: Database, collection_id: int | None = None) -> dict[Form, int]:
    own = select(items.c.id).join(collections).where(*([collections.c.id == collection_id] if collection_id else []))
    with database.reading() as connection:

        def count(query: Select[Any]) -> int:
            return connection.execute(select(func.count()).select_from(query.subquery())).scalar_one()

        counts: dict[Form, int] = {
            "full": count(own),
            "gold": count(own.where(items.c.state == "gold")),
            "results": count(own.where(items.c.state != "open")),
            "answers": count(own.join(answers, answers.c.item_id == items.c.id)),
        }
        if collection_id is None:
            standing = standing_corrections(connection)
            counts["full"] += count(select(corrections.c.id))
            counts["gold"] += sum(not correction.draft_reason for correction in standing)
            counts["results"] += len(standing)
            counts["answers"] += count(select(revisions.c.id))
    return counts


def why_empty(counts: dict[Form, int], collection_id: int | None) -> str:
    """Why the forms that have nothing to export have nothing."""
    if not counts["full"]:
        has = "The collection has no items" if collection_id else "The store has no items and no corrections"
        return f"{has} yet."
    if not counts["answers"]:
        return "Nobody has answered an item yet."
    if not counts["results"]:
        return "Every item still waits for an answer, or its answers were withdrawn."
    return "No result is gold: each is disputed, a draft, rejected or cannot be expressed."


def gold_lines(lines: Sequence[Record]) -> list[Record]:
    holds = [(line["holder"], set(line["fingerprints"])) for line in lines if line["kind"] == "hold"]
    tables = {line["id"]: Table.from_json(line["table"]) for line in lines if line["kind"] == "table"}
    found = []
    for work in (work for work in _work(lines) if work["gold"]):
        table, result = tables[work["table"]], _result(work)
        found.append(
            {
                "format": GOLD_FORMAT,
                **work["gold"],
                **{name: work[name] for name in ("collection", "table", "title")},
                **{name: result[name] for name in ("author", "created_at")},
                "held_by": [holder for holder, held in holds if fingerprint(table) in held],
                "columns": [column.name for column in table.columns],
                "rows": [*map(table.row, range(table.row_count))] if table.row_count <= _MOST_ROWS else None,
            }
        )
    return found


def result_rows(lines: Sequence[Record]) -> list[Record]:
    """One for each item that is settled or disputed, and for each correction that stands."""
    return [_row(work, _result(work)) for work in _work(lines) if work["state"] not in ("open", "withdrawn")]


def answer_rows(lines: Sequence[Record]) -> list[Record]:
    return [_row(work, answer) for work in _work(lines) for answer in work["answers"]]


def as_csv(rows: Sequence[Record]) -> bytes:
    return csv_bytes(_HEADER, ([row.get(name) for name in _HEADER] for row in rows))


def _work(lines: Sequence[Record]) -> Iterator[Record]:
    """The items, and the corrections in the form of items."""
    for line in lines:
        if line["kind"] == "item":
            yield line
        elif line["kind"] == "correction":
            *_, last = answers = [_as_answer(line["template"], revision) for revision in line["revisions"]]
            place = {"collection": None, "title": last["title"], "source": "Describe", "sentence": None}
            yield {**line, **place, "state": last["verdict"], "result": last, "answers": answers}


def _as_answer(template: str, revision: Record) -> Record:
    verdict = "withdrawn" if revision["withdrawn"] else "draft" if revision["reason"] else "gold"
    return {**revision, "verdict": verdict, "annotation": annotation_of(template, revision)}


def _result(work: Record) -> Record:
    key = work["result"] and (work["result"]["author"], work["result"]["number"])
    return next((answer for answer in work["answers"] if (answer["author"], answer["number"]) == key), {})


def _row(work: Record, answer: Record) -> Record:
    row = {**{name: work[name] for name in _PLACE}, **answer}
    row |= {"sentence": answer.get("text", work["sentence"]), "original_sentence": work["sentence"]}
    if annotation := answer.get("annotation"):
        programmes = "\n".join(f"[{name}] = {annotation['programmes'][name]}" for name in annotation["order"])
        row |= {**annotation, "order": " ".join(annotation["order"]), "programmes": programmes}
    return row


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
