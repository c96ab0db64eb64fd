"""Tables, and the corrections that people save on them."""

from pathlib import Path

from engine.annotating.annotation import Annotation
from engine.annotating.soundness import review
from engine.descriptions.description import PERSON, Description
from engine.errors import SortieError
from engine.tables.reader import TableOrFrame, as_table
from engine.tables.table import Table
from store.corrections import (
    Correction,
    add_revision,
    as_last_saved,
    correction_key,
    correction_of,
    last_revisions,
    latest_revision,
    overtaken,
    standing_corrections,
    withdrawn_corrections,
)
from store.database import Database
from store.database.schema import items, storable
from store.tables import add_table, stored_table
from store.transfer.snapshots import take_snapshot


class Store:
    """`location` is a SQLite file or a database URL. By default it is SORTIE_DB, or else a file in SORTIE_HOME."""

    def __init__(self, location: str | Path | None = None) -> None:
        self._database = Database(location)

    def close(self) -> None:
        self._database.close()

    def add_table(self, table: TableOrFrame) -> str:
        """Keeps the table as it was read, and returns its id. Adding the same cells again changes nothing."""
        table = as_table(table)
        with self._database.writing() as connection:
            return add_table(connection, table)

    def table(self, table_id: str) -> Table:
        return stored_table(self._database, table_id)

    def save(
        self,
        table: TableOrFrame,
        description: Description,
        *,
        suggestion: Description | None = None,
        author: str = "",
        revision: int | None = None,
    ) -> Correction:
        """Adds a revision, unless it would repeat the last. `suggestion` is what the person was shown.

        `revision` is the one that the edit began from, or 0 for none. If that is no longer the latest, a save that
        differs from the latest raises a "stale" error.
        """
        table = as_table(table)
        description = description.on(table)
        if failed := next((slot for slot in description.slots if slot.error), None):
            raise SortieError("store", f"Only programmes that run can be saved. [{failed.name}]: {failed.error}")
        shown = suggestion if suggestion and suggestion.system != PERSON else None
        values = {
            "title": storable(table.title),
            "text": description.text,
            "programmes": [[name, description.programmes[name]] for name in description.order],
            "suggestion": shown.programmes if shown else None,
            "model": shown.system if shown else None,
            "reason": review(table, Annotation.of(description)).reason,
            "author": author,
        }
        with self._database.writing() as connection:
            item_id = correction_key(connection, add_table(connection, table), description.template)
            latest = last_revisions().where(items.c.id == item_id)
            last = connection.execute(latest).first()
            if last and not last.withdrawn and (last.programmes, last.title) == (values["programmes"], values["title"]):
                # A draft that has since become sound, or the reverse, is worth a revision.
                if bool((saved := correction_of(last)).draft_reason) == bool(values["reason"]):
                    return saved
            # A withdrawn correction is on no page, so an edit that begins after that begins from none.
            if last and revision not in (None, last.number, 0 if last.withdrawn else None):
                raise overtaken(last, "saved")
            add_revision(connection, item_id, last.number + 1 if last else 1, values)
            return correction_of(connection.execute(latest).one())

    def withdraw(self, correction_id: int, *, author: str = "", revision: int | None = None) -> None:
        """Takes a correction out of the list and out of later snapshots. Its revisions stay.

        If `revision` is given and a later one has been saved, it raises a "stale" error.
        """
        with self._database.writing() as connection:
            if (last := latest_revision(connection, correction_id)).withdrawn:
                return
            if revision not in (None, last.number):
                raise overtaken(last, "withdrawn")
            kept = {"title": last.title, "text": last.text, "programmes": last.programmes, "reason": ""}
            add_revision(connection, correction_id, last.number + 1, {**kept, "withdrawn": True, "author": author})

    def restore(self, correction_id: int, *, author: str = "", revision: int | None = None) -> Correction:
        """Brings a withdrawn correction back as it was last saved. `revision` is the withdrawal's."""
        with self._database.reading() as connection:
            seen = latest_revision(connection, correction_id)
            values = as_last_saved(connection, seen)
        programmes = dict(values["programmes"])
        table = self.table(seen.table_id).with_title(values["title"])
        reason = review(table, Annotation(seen.template, programmes, tuple(programmes))).reason
        with self._database.writing() as connection:
            last = latest_revision(connection, correction_id)
            if last.number != seen.number or revision not in (None, last.number):
                raise overtaken(last, "restored")
            if last.withdrawn:
                add_revision(connection, correction_id, last.number + 1, {**values, "reason": reason, "author": author})
            return correction_of(latest_revision(connection, correction_id))

    def withdrawn(self) -> list[Correction]:
        """The most recently withdrawn first, each with its withdrawal's revision and time."""
        with self._database.reading() as connection:
            return withdrawn_corrections(connection)

    def corrections(self, table_id: str | None = None) -> list[Correction]:
        """Of one table or of all, the most recently saved first."""
        with self._database.reading() as connection:
            return standing_corrections(connection, table_id)

    def snapshot(self, parent: Path | None = None) -> Path:
        """Writes all gold and its tables to a new folder in `parent`, for a training run."""
        return take_snapshot(self._database, parent).folder
