"""The exports that only go out: gold for scripts, and results and answers for spreadsheets."""

from collections.abc import Iterator, Sequence

from engine.spreadsheet import csv_bytes
from engine.tables.table import Table, fingerprint
from store.transfer.layout import Record, annotation_of

GOLD_FORMAT = 1
# A larger table's cells would be repeated on every line.
_MOST_ROWS = 1000
_PLACE = ("collection", "table", "title", "source", "sentence", "state")
_ANSWER = ("author", "number", "verdict", "text", "template", "order", "programmes", "claim", "reason", "comment")
_HEADER = (*_PLACE, *_ANSWER, "model", "seconds", "created_at", "original_sentence")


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
