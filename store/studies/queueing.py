"""Sending the sentences that raters found wrong to the annotation queue."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select, update

from engine.annotating.suggesting.suggestions import suggest_for_sentence
from engine.counting import counted
from engine.errors import SortieError
from engine.studies.results.wrong import WrongSentence
from store.database import Database
from store.schema.collections import collection_items
from store.schema.studies import study_items as items
from store.studies.records import Study
from store.tables import stored_table
from store.workbench.collections import LONGEST_NAME
from store.workbench.items import add_items, item_key
from store.workbench.preparing import prepare_collection

_ENDING = ": rated wrong"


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
