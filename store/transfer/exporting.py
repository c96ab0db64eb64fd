"""The forms of export. Only the full one can be imported; the flat ones are for scripts and spreadsheets."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, func, select

from engine.errors import SortieError
from engine.spreadsheet import csv_bytes
from engine.tables.table import Table, fingerprint
from store.corrections import standing_corrections
from store.database import Database
from store.schema import corrections
from store.schema.collections import answers, collections
from store.schema.collections import collection_items as items
from store.transfer.layout import Record, annotation_of
from store.transfer.lines import export_lines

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
            counts["full"] += count(select(corrections.items.c.id))
            counts["gold"] += sum(not correction.draft_reason for correction in standing)
            counts["results"] += len(standing)
            counts["answers"] += count(select(corrections.revisions.c.id))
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
