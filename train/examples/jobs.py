"""Labelling one table. A job holds everything that decides its result, apart from the code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from random import Random
from typing import NamedTuple

from engine.descriptions.summaries.findings import Finding
from engine.descriptions.training_data import Example, Split
from engine.errors import SortieError
from engine.tables.table import Table
from train.datasets.entry import Entry
from train.examples.generated import generate, planned_example, varied_findings
from train.examples.invented import invent_report_table, invent_table
from train.examples.pairing import paired, view_of
from train.examples.weak_labels import weak_examples, whole_example

GENERATED = "generated"
# Not the run's seed, so that runs which differ only in that share their labels.
_SEED = 0


class Labelled(NamedTuple):
    table: Table | None = None
    examples: Sequence[Example] = ()


@dataclass(frozen=True)
class Search:
    """Weak labels for people's sentences."""

    table_id: str
    entry: Entry
    style: str
    split: Split
    beta: int
    pipeline: str
    # Whether the table is cut down to the columns of the entry's one sentence.
    narrows: bool = False
    # The recipe's settings of these names.
    every_sentence: bool = False
    given_columns: bool = False

    def views(self) -> list["Search"]:
        entry = self.entry
        entries = (
            Entry(entry.table_id, entry.title, entry.grid, [sentence], columns=entry.columns[at : at + 1])
            for at, sentence in enumerate(entry.sentences)
        )
        return [replace(self, table_id=f"{self.table_id}/{at}", entry=e, narrows=True) for at, e in enumerate(entries)]

    def run(self) -> Labelled:
        if (table := _readable(self.entry)) is None:
            return Labelled()
        if self.narrows:
            given = next(iter(self.entry.columns), None)
            if not (columns := paired(self.table_id, table, self.entry.sentences[0], given, self.split).columns):
                return Labelled()
            table = table.with_columns([table.columns[at].name for at in columns])
        random = Random(f"{_SEED} {self.table_id}")
        pairs = zip_longest(self.entry.sentences, self.entry.columns)
        return Labelled(table, [own for text, given in pairs for own in self._examples(table, text, given, random)])

    def _examples(self, table: Table, sentence: str, given: Sequence[int] | None, random: Random) -> list[Example]:
        columns: Sequence[int] = ()
        if self.given_columns and given is not None:
            pair = paired(self.table_id, table, sentence, given, self.split)
            table, columns = view_of({self.table_id: table}, pair), pair.columns
        task, training = (self.table_id, table, sentence, self.style, self.beta), self.split == "train"
        if self.every_sentence:
            examples = [own for own in [whole_example(*task, self.pipeline or None)] if training or own.suites]
        else:
            examples = list(weak_examples(*task, random, training, self.pipeline or None))
        return [replace(example, split=self.split, columns=columns) for example in examples]


@dataclass(frozen=True)
class Generation:
    """The phrasebook's sentences on a data set's table, or with no `entry` on an invented one."""

    table_id: str
    entry: Entry | None
    count: int

    def run(self) -> Labelled:
        random = Random(f"{_SEED} {self.table_id}")
        if self.entry is None:
            table = invent_table(random)
        elif published := _readable(self.entry):
            table = _as_a_user_might_have_it(published, random)
        else:
            return Labelled()
        return Labelled(table, list(generate(f"{GENERATED}/{self.table_id}", table, self.count, random)))


@dataclass(frozen=True)
class Planning:
    """One finding of a data set's table, or with no `entry` of an invented one, as an example on its pivot."""

    table_id: str
    entry: Entry | None
    number: int

    def run(self) -> Labelled:
        if self.table_id not in _findings:  # a table's jobs come one after another
            random = Random(f"{_SEED} plans {self.table_id}")
            table = invent_report_table(random) if self.entry is None else _readable(self.entry)
            _findings.clear()
            _findings[self.table_id] = varied_findings(table, random) if table else []
        name = f"{GENERATED}/plans/{self.table_id}/{self.number}"
        for finding in _findings[self.table_id][self.number : self.number + 1]:
            if example := planned_example(name, finding, Random(name)):
                return Labelled(finding.pivot.table, [example])
        return Labelled()


_findings: dict[str, list[Finding]] = {}


@dataclass(frozen=True)
class Pairing:
    """People's sentences with their entities and columns, for systems that need no programmes."""

    table_id: str
    entry: Entry
    split: Split

    def run(self) -> Labelled:
        if (table := _readable(self.entry)) is None:
            return Labelled()
        pairs = zip_longest(self.entry.sentences, self.entry.columns)
        return Labelled(table, [paired(self.table_id, table, text, given, self.split) for text, given in pairs])


Job = Search | Generation | Planning | Pairing


def _readable(entry: Entry) -> Table | None:
    try:
        return entry.table()
    except SortieError:
        return None


def _as_a_user_might_have_it(table: Table, random: Random) -> Table:
    """Often with no title, and sometimes narrowed to a few columns."""
    names = [column.name for column in table.columns]
    if random.random() < 0.15 and len(names) > 2:
        table = table.with_columns(random.sample(names, random.randint(1, min(4, len(names)))))
    return table.with_title("") if random.random() < 0.6 else table
