"""Saving answers, taking them back, and reading them for the owner's review."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Select, exists, func, insert, select

from engine.annotating.annotation import Annotation
from engine.annotating.soundness import review
from engine.errors import SortieError
from engine.tables.table import Table
from store.database import Database, now
from store.database.schema import answers, storable
from store.database.schema import collection_items as items
from store.workbench.collections import is_revised, latest_revisions, load_item, searchable, tally
from store.workbench.queue import EDITED_ELSEWHERE, load_assignment, set_hold
from store.workbench.records import ADJUDICATOR, Answer, Assignment, Item, State

Decision = Literal["accept", "reject", "inexpressible"]
_CONTENT = ("verdict", "annotation", "text", "reason", "comment")


def save_answer(
    database: Database,
    assignment: Assignment,
    table: Table,
    annotation: Annotation,
    decision: Decision = "accept",
    *,
    reason: str = "",
    comment: str = "",
    seconds: float | None = None,
    seen: int | None = None,
) -> Answer:
    """An accepted annotation is gold if it is sound, and otherwise a draft with the reason.

    Sending the same answer again adds nothing. A different one, made without sight of the latest revision or
    edits, raises a "stale" error. An answer that comes after its lease ran out is kept. A ruling raises an
    "overtaken" error unless the annotators have given just the `seen` revisions.
    """
    if table.digest != assignment.item.table_id:
        raise SortieError("usage", "That is not this item's table.")
    if decision == "reject" and not reason.strip():
        raise SortieError("usage", "A rejection needs a reason.")
    found = review(table, Annotation.from_json(annotation.to_json()))
    verdict = {"accept": "draft" if found.problems else "gold", "reject": "rejected"}.get(decision, decision)
    content: dict[str, Any] = {
        "verdict": verdict,
        "annotation": found.finished,
        "text": storable(found.text),
        "reason": storable(found.reason if decision == "accept" else reason.strip()),
        "comment": storable(comment.strip()),
    }
    with database.writing() as connection:
        stored = load_assignment(connection, load_item(connection, assignment.item.id), assignment.author)
        if seen is not None and seen != _count_given(connection, stored.item.id):
            raise SortieError("overtaken", "Nothing was ruled: this item's answers changed after you opened it.")
        if stored.answer and _repeats(connection, stored.answer, content):
            if stored.edits is not None and stored.edits_version == assignment.edits_version:
                _finish(connection, stored)
            return stored.answer
        _require_latest(stored, assignment.revision)
        if stored.edits is not None and stored.edits_version != assignment.edits_version:
            raise SortieError("stale", f"Not saved. {EDITED_ELSEWHERE}")
        model = stored.item.suggestion.model if stored.shows_suggestion else None
        answer = append_answer(
            connection, stored.item.id, stored.author, stored.revision + 1, model=model, seconds=seconds, **content
        )
        _finish(connection, stored)
        return answer


def _repeats(connection: Connection, last: Answer, content: Mapping[str, Any]) -> bool:
    """The same ruling is a new one after an annotator's revision: it says that the revision was seen."""
    if any(getattr(last, name) != content[name] for name in _CONTENT):
        return False
    revised = select(answers.c.id).where(answers.c.id == last.id, is_revised())
    return last.author != ADJUDICATOR or connection.scalar(revised) is None


def count_given(database: Database, item_id: int) -> int:
    """The annotators' revisions of an item. They are only ever added."""
    with database.reading() as connection:
        return _count_given(connection, item_id)


def _count_given(connection: Connection, item_id: int) -> int:
    query = select(func.count()).where(answers.c.item_id == item_id, answers.c.author != ADJUDICATOR)
    return connection.execute(query).scalar_one()


def _require_latest(stored: Assignment, revision: int) -> None:
    if stored.answer and stored.revision != revision:
        raise SortieError(
            "stale",
            f"Not saved: revision {stored.revision} was saved on another page or device at "
            f"{stored.answer.created_at:%H:%M} UTC, after you opened this item here.",
        )


def _finish(connection: Connection, stored: Assignment) -> None:
    set_hold(connection, stored.item, stored.author, "done", edits=None, edits_version=stored.edits_version + 1)


def append_answer(
    connection: Connection, item_id: int, author: str, number: int, *, annotation: Annotation, **values: Any
) -> Answer:
    row = answer_row(item_id, author=author, number=number, annotation=annotation, **{"created_at": now(), **values})
    return Answer.of(connection.execute(insert(answers).values(row).returning(answers)).one())


def answer_row(item_id: int, *, annotation: Annotation, **values: Any) -> dict[str, Any]:
    texts = (values["text"], *annotation.programmes.values(), annotation.claim, values["reason"], values["comment"])
    return {**values, "item_id": item_id, "annotation": annotation.to_json(), "searchable": searchable(*texts)}


def withdraw_answer(database: Database, item_id: int, author: str, revision: int) -> Assignment:
    """Undoes a decision by adding a revision. The person holds the item again, with their work as it was."""
    with database.writing() as connection:
        stored = load_assignment(connection, load_item(connection, item_id), author)
        if (last := stored.answer) and last.verdict != "withdrawn":
            _require_latest(stored, revision)
            kept = {name: getattr(last, name) for name in ("annotation", "text", "comment", "model")}
            append_answer(connection, item_id, author, last.number + 1, verdict="withdrawn", reason="", **kept)
            set_hold(connection, stored.item, author, "expired" if author == ADJUDICATOR else "held")
        return load_assignment(connection, load_item(connection, item_id), author)


def restore_answer(database: Database, earlier: Answer, revision: int) -> Answer:
    """Undoes `revision` by repeating an earlier one, with its time. It is not judged again, so gold stays gold."""
    with database.writing() as connection:
        stored = load_assignment(connection, load_item(connection, earlier.item_id), earlier.author)
        _require_latest(stored, revision)
        kept = {name: getattr(earlier, name) for name in (*_CONTENT, "model")}
        made = earlier.created_at.replace(tzinfo=None)
        answer = append_answer(connection, earlier.item_id, earlier.author, revision + 1, created_at=made, **kept)
        _finish(connection, stored)
        return answer


def history(database: Database, item_id: int, author: str | None = None) -> list[Answer]:
    """Every revision of an item, or one person's, the oldest first."""
    query = select(answers).where(answers.c.item_id == item_id).order_by(answers.c.id)
    with database.reading() as connection:
        rows = connection.execute(query.where(answers.c.author == author) if author else query)
        return [Answer.of(row) for row in rows]


def count_done(database: Database, collection_id: int, author: str) -> int:
    with database.reading() as connection:
        return tally(connection, collection_id, "done")[author]


class Answered(NamedTuple):
    table_id: str
    suggested: Annotation
    state: State
    result_id: int | None


@dataclass(frozen=True)
class Ledger:
    """Every revision in a collection, the oldest first, and the items that have any."""

    revisions: Sequence[Answer]
    items: Mapping[int, Answered]

    @cached_property
    def before_rulings(self) -> list[Answer]:
        """Each annotator's answer to each item, as it stood when the item was ruled on.

        A first answer that came after the ruling counts. A ruling that was withdrawn freezes nothing.
        """
        ruled_at: dict[int, int] = {}
        for ruling in (answer for answer in self.revisions if answer.author == ADJUDICATOR):
            if ruling.verdict == "withdrawn":
                ruled_at.pop(ruling.item_id, None)
            else:
                ruled_at.setdefault(ruling.item_id, ruling.id)
        standing: dict[tuple[int, str], Answer] = {}
        for answer in (answer for answer in self.revisions if answer.author != ADJUDICATOR):
            earlier = standing.get((answer.item_id, answer.author))
            if not earlier or earlier.verdict == "withdrawn" or answer.id < ruled_at.get(answer.item_id, answer.id + 1):
                standing[answer.item_id, answer.author] = answer
        return [answer for answer in standing.values() if answer.verdict != "withdrawn"]


def load_ledger(database: Database, collection_id: int) -> Ledger:
    own = items.c.collection_id == collection_id
    brief = select(items.c.id, items.c.table_id, items.c.suggestion, items.c.state, items.c.result_id)
    with database.reading() as connection:
        rows = connection.execute(select(answers).join(items).where(own).order_by(answers.c.id))
        revisions = [Answer.of(row) for row in rows]
        answered = {
            row.id: Answered(row.table_id, Annotation.from_json(row.suggestion), row.state, row.result_id)
            for row in connection.execute(brief.where(own, exists().where(answers.c.item_id == items.c.id)))
        }
    return Ledger(revisions, answered)


def count_revisions(database: Database, collection_id: int) -> tuple[int, int | None]:
    """Their number and the latest's id, of which one changes whenever the collection's answers do."""
    query = select(func.count(), func.max(answers.c.id)).select_from(answers.join(items))
    with database.reading() as connection:
        count, latest = connection.execute(query.where(items.c.collection_id == collection_id)).one()
    return count, latest


def item_revisions(database: Database, item_ids: Sequence[int]) -> dict[int, list[Answer]]:
    found: dict[int, list[Answer]] = defaultdict(list)
    with database.reading() as connection:
        for row in connection.execute(select(answers).where(answers.c.item_id.in_(item_ids)).order_by(answers.c.id)):
            found[row.item_id].append(Answer.of(row))
    return found


def find_item(database: Database, item_id: int) -> Item | None:
    with database.reading() as connection:
        row = connection.execute(select(items).where(items.c.id == item_id)).first()
    return Item.of(row) if row else None


def _rulings(collection_id: int) -> Select[tuple[int]]:
    """The ids of the items whose ruling stands."""
    standing = latest_revisions().where(answers.c.author == ADJUDICATOR, answers.c.verdict != "withdrawn")
    return standing.with_only_columns(answers.c.item_id).join(items).where(items.c.collection_id == collection_id)


def unruled_items(database: Database, collection_id: int, state: State) -> list[int]:
    query = select(items.c.id).where(items.c.collection_id == collection_id, items.c.state == state)
    if state != "disputed":  # which no item with a ruling is
        query = query.where(items.c.id.not_in(_rulings(collection_id).order_by(None).correlate(None)))
    with database.reading() as connection:
        return list(connection.scalars(query.order_by(items.c.id)))


def revised_items(database: Database, collection_id: int) -> list[int]:
    """Those in which an annotator saved or withdrew an answer after the ruling."""
    query = _rulings(collection_id).where(is_revised())
    with database.reading() as connection:
        return sorted(connection.scalars(query))
