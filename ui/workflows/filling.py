"""Putting a supply, a data set or Describe's sentences into a collection.

It goes a table at a time, so that a fill that was cut short can go on.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine import Description, SortieError, Table, load_model
from engine.annotating.annotation import Suggestion
from engine.annotating.suggestions import suggest_for_sentence, suggest_for_table, suggestion_of
from engine.display import counted
from engine.models.catalogue import CURRENT, real_name
from engine.tables.table import fingerprint, grid_fingerprint
from store.database import Database
from store.tables import TEST, VALIDATION, hold_tables
from store.workbench.collections import add_items, count_contents, item_key, known_keys, prepare_collection
from store.workbench.records import Collection
from train.datasets import SPLITS, Split, data_folder_for, data_set, load, load_at_hand
from ui.app.jobs import Job, latest_job, start_job
from ui.workflows.supply import Batch, Supply

# So many of one table's sentences are labelled between commits.
_AT_ONCE = 20
_HOLDERS: dict[Split, str] = {"validation": VALIDATION, "test": TEST}


@dataclass
class FillTally:
    # In sentences, of which `done` were dealt with in any way.
    total: int = 0
    done: int = 0
    added: int = 0
    already_there: int = 0
    tables: int = 0
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_complete(self) -> bool:
        """The whole supply was gone through, and some of it could be used."""
        return self.done == self.total and self.added + self.already_there > 0

    @property
    def summary(self) -> str:
        parts = {
            f"Added {counted(self.added, 'item')} from {counted(self.tables, 'table')}.": self.added,
            "Nothing was added.": not self.added,
            f"Already there: {self.already_there:,}.": self.already_there,
        }
        return " ".join(part for part, applies in parts.items() if applies)


@dataclass
class Fill:
    database: Database
    collection_id: int
    model: str = CURRENT
    seed: int = 0
    # The tables are kept out of every snapshot.
    is_test_split: bool = False
    tally: FillTally = field(default_factory=FillTally)

    def steps(self, supply: Supply) -> Iterator[FillTally]:
        """All that was done before a step is in the store, so a caller may stop at any."""
        tally = self.tally
        tally.total, tally.problems, tally.notes = supply.size, list(supply.problems), list(supply.notes)
        load_model(self.model)  # a wrong name is no fault of the first table
        self.model = real_name(self.model)  # a promotion changes no fill that has begun
        for holder, fingerprints in supply.held.items():
            self._hold(fingerprints, holder)
        contents = count_contents(self.database, self.collection_id)
        for batch in supply.batches:
            done, added = tally.done, tally.added
            if table := self._read(batch):
                found = self._labelled(batch, table) if batch.sentences else self._written(batch, table, contents)
                for suggestions in found:
                    new = add_items(self.database, self.collection_id, table, suggestions, batch.source)
                    tally.tables += bool(new) and tally.added == added
                    tally.added += new
                    tally.already_there += len(suggestions) - new
                    tally.done += len(suggestions)
                    yield tally
            tally.done = done + batch.size
            yield tally

    def _read(self, batch: Batch) -> Table | None:
        try:
            table = batch.read()
        except SortieError as error:
            self._report(batch, error.message)
            return None
        if table.source:
            self.tally.notes += [f"{batch.name}: {note}" for note in (*table.source.unasked_notes, *table.doubts[:1])]
        if self.is_test_split:
            self._hold({fingerprint(table)}, TEST)
        return table

    def _labelled(self, batch: Batch, table: Table) -> Iterator[list[Suggestion]]:
        new = self._new(table, batch.sentences)
        self.tally.already_there += len(batch.sentences) - len(new)
        for start in range(0, len(new), _AT_ONCE):
            suggestions = []
            for sentence in new[start : start + _AT_ONCE]:
                try:
                    suggestions.append(suggest_for_sentence(table, sentence, self.model))
                except SortieError as error:
                    self._report(batch, f"“{sentence[:40]}…” is left out. {error.message}")
            yield suggestions

    def _written(self, batch: Batch, table: Table, contents: dict[tuple[str, str], int]) -> Iterator[list[Suggestion]]:
        """The table is topped up to the number wanted, without asking the model if it has them."""
        there = min(contents.get((batch.source, table.digest), 0), batch.to_write)
        if there == batch.to_write:
            self.tally.already_there += there
            return
        written = {found.sentence: found for found in suggest_for_table(table, batch.to_write, self.model, self.seed)}
        if not written:
            self._report(batch, "The model wrote no readable sentence about it.")
        new = self._new(table, list(written))[: batch.to_write - there]
        self.tally.already_there += len(written) - len(new)
        yield [written[sentence] for sentence in new]

    def _new(self, table: Table, sentences: Sequence[str]) -> list[str]:
        keyed = {item_key(table.digest, sentence): sentence for sentence in sentences}
        with self.database.reading() as connection:
            known = known_keys(connection, self.collection_id, list(keyed))
        return [sentence for key, sentence in keyed.items() if key not in known]

    def _hold(self, fingerprints: set[str], holder: str) -> None:
        with self.database.writing() as connection:
            hold_tables(connection, fingerprints, holder)

    def _report(self, batch: Batch, message: str) -> None:
        self.tally.problems.append(message if batch.name in message else f"{batch.name}: {message}")


def start_fill(fill: Fill, supply: Callable[[], Supply]) -> None:
    """As the collection's job, whose progress is the fill's tally."""

    def work(job: Job) -> None:
        for _ in fill.steps(supply()):
            if job.is_stopped:
                break

    start_job((fill.database.name, fill.collection_id), work, fill.tally)


def latest_fill(database: Database, collection_id: int) -> Job | None:
    return latest_job((database.name, collection_id))


def data_set_supply(name: str, folder: Path | None, split: str) -> Supply:
    """`folder` has a folder for each data set, or is that of one. By default it is the data folder.

    The data sets share tables, so a training split comes without any that one of them holds out.
    """
    if split not in SPLITS:
        raise SortieError("usage", f"There is no split “{split}”. Choose from {', '.join(SPLITS)}.")
    data = data_folder_for(name, folder)
    entries = load(name, data, split)
    held_out = {holder: load_at_hand(data, its_split) for its_split, holder in _HOLDERS.items()}
    barred = {entry.table_id for found in held_out.values() for entry in found} if split == "train" else set()
    source = f"{data_set(name).title} {split}"
    batches = [Batch(e.table_id, source, e.table, e.sentences) for e in entries if e.table_id not in barred]
    shared = f"Tables left out, since a validation or test split has them too: {len(entries) - len(batches):,}."
    held = {holder: {grid_fingerprint(entry.grid) for entry in found} for holder, found in held_out.items()}
    return Supply(batches, notes=[shared] if len(batches) < len(entries) else [], held=held)


class Collected(NamedTuple):
    collection: Collection
    tally: FillTally


def add_descriptions(database: Database, name: str, table: Table, descriptions: Sequence[Description]) -> Collected:
    """The collection is made if it is new."""
    suggestions = [suggestion_of(table, description) for description in descriptions]
    collection = prepare_collection(database, name)
    added = add_items(database, collection.id, table, suggestions, "Describe page")
    return Collected(collection, FillTally(added=added, already_there=len(suggestions) - added, tables=1))
