"""Everything that happened in a study, and sending its wrong sentences to the annotation queue."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from engine.annotating.suggestions import suggest_for_sentence
from engine.descriptions.description import Status
from engine.display import counted
from engine.errors import SortieError
from engine.studies.ratings import Exclusion, Output, Rater, Rating, StudyRatings, turned
from engine.studies.report.results import WrongSentence
from store.database import Database
from store.database.schema import collection_items, exclusions, raters, ratings, seats
from store.database.schema import study_items as items
from store.studies.managing import Progress, read_progress
from store.studies.records import Study, load_study
from store.studies.visits import marks_of
from store.tables import stored_table
from store.workbench.collections import LONGEST_NAME, add_items, item_key, prepare_collection

_ENDING = ": rated wrong"


def study_ratings(database: Database, study_id: int) -> StudyRatings:
    with database.reading() as connection:
        study = load_study(connection, study_id)
        rows = connection.execute(select(items).where(items.c.study_id == study_id).order_by(items.c.id)).all()
        people = read_progress(connection, study)
        final = _final_answers(connection, study_id)
        history = select(raters.c.name, *exclusions.c["excluded", "reason", "created_at"]).join(exclusions)
        decisions = connection.execute(history.where(raters.c.study_id == study_id).order_by(exclusions.c.id)).all()
    outputs = [_output(row) for row in rows if row.kind == "output"]
    checks = {row.id for row in rows if row.kind == "check"}
    return StudyRatings(
        name=study.name,
        design=study.design,
        systems=study.systems,
        outputs=outputs,
        raters=_raters(study, people, [rating for rating in final if rating.output in checks]),
        ratings=[rating for rating in final if rating.output not in checks],
        exclusions=[Exclusion(*decision) for decision in decisions],
        closed=study.state in ("closed", "released"),
        source=study.source,
        population=study.population,
        selection=study.selection,
        notes=study.notes,
    )


def all_sentences(database: Database, study_id: int) -> list[dict[str, str | None]]:
    """For the owner to look over, with the checks and the practice."""
    columns = {"Table": "table_name", "Kind": "kind", "System": "system", "As shown": "shown", "Our status": "status"}
    with database.reading() as connection:
        if load_study(connection, study_id).design.protocol == "pairs":
            columns |= {"Other system": "rival_system", "Its text": "rival_shown", "Its status": "rival_status"}
        listing = select(*(items.c[name].label(heading) for heading, name in columns.items()))
        rows = connection.execute(listing.where(items.c.study_id == study_id).order_by(items.c.id))
        return [dict(row) for row in rows.mappings()]


def _output(row: Any) -> Output:
    def text(system: str, sentence: str, status: Status, shown: str) -> Output:
        return Output(row.id, row.table_name, system, sentence, status, "" if shown == sentence else shown)

    rival = text(row.rival_system, row.rival_sentence, row.rival_status, row.rival_shown) if row.rival_system else None
    first = text(row.system, row.sentence, row.status, row.shown)
    return first._replace(rival=rival, verdict=row.verdict)


def _final_answers(connection: Connection, study_id: int) -> list[Rating]:
    """Each seat's last answer, with the time that all of its answers took."""
    given = select(
        *seats.c["item_id", "is_swapped"], raters.c.name, *ratings.c["scores", "seconds", "comment", "marks"]
    )
    given = given.select_from(ratings.join(seats).join(raters)).where(raters.c.study_id == study_id)
    final: dict[tuple[int, str], Rating] = {}
    for row in connection.execute(given.order_by(ratings.c.id)):
        seat, seconds = (row.item_id, row.name), row.seconds
        if (earlier := final.get(seat)) and earlier.seconds is not None:
            seconds = earlier.seconds + (seconds or 0)
        scores = turned(row.scores, row.is_swapped)
        final[seat] = Rating(*seat, scores, seconds, row.comment, marks_of(row.marks), row.is_swapped)
    return list(final.values())


def _raters(study: Study, people: list[Progress], checks: list[Rating]) -> list[Rater]:
    answered = Counter(rating.rater for rating in checks)
    passed = Counter(rating.rater for rating in checks if study.design.passes_check(rating.scores))
    return [Rater(each.name, each.assigned, answered[each.name], passed[each.name], each.has_lapsed) for each in people]


class Queued(NamedTuple):
    collection: str
    added: int
    # Sent before, or written by another system too.
    known: int
    # Beyond the workbench's limits.
    refused: int
    is_held: bool

    def __str__(self) -> str:
        parts = [
            f"Added {counted(self.added, 'sentence')} to the collection “{self.collection}”.",
            f"It already had {self.known:,}." * bool(self.known),
            f"{counted(self.refused, 'sentence')} cannot be annotated." * bool(self.refused),
            "Their tables stay out of training until the study is closed and released." * self.is_held,
        ]
        return " ".join(filter(None, parts))


def queue_sentences(database: Database, study: Study, sentences: Sequence[WrongSentence]) -> Queued:
    """Into a collection named after the study. No item says which system wrote it, since annotators may be raters."""
    name = study.name[: LONGEST_NAME - len(_ENDING)].strip() + _ENDING
    collection_id = prepare_collection(database, name).id
    added = refused = 0
    for output_id, sentence, marks in sentences:
        with database.writing() as connection:
            item = connection.execute(select(items).where(items.c.id == output_id)).one()
            # One that was sent before gets the marks that have come since.
            known = update(collection_items).filter_by(
                collection_id=collection_id, key=item_key(item.table_id, sentence)
            )
            if connection.execute(known.values(marks=list(marks) or None)).rowcount:
                continue
        table = stored_table(database, item.table_id).with_title(item.title)
        try:
            suggestion = replace(suggest_for_sentence(table, sentence), marks=marks)
        except SortieError:
            refused += 1
        else:
            added += add_items(database, collection_id, table, [suggestion], "rated wrong")
    return Queued(name, added, len(sentences) - added - refused, refused, study.state != "released")
