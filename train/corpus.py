"""A recipe's weak and generated examples: labelled once, in parallel, and kept as a snapshot."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from engine.errors import SortieError
from engine.tables.table import Table
from engine.training_data import Example, Snapshot
from train import datasets
from train.datasets import Entry
from train.generated import generate
from train.invented import invent_table
from train.recipe import Recipe
from train.weak_labels import weak_examples

GENERATED = "generated"
_WORTH_PROCESSES = 1000

# The data set's name and one of its tables, or None and the number of a table to invent.
Job = tuple[str, Entry] | tuple[None, int]
Batch = tuple[dict[str, Table], list[Example]]


def source_of(example: Example) -> str:
    return example.table_id.partition("/")[0]


def build_corpus(recipe: Recipe, data: Path | None, report: Callable[[int, int], None]) -> Snapshot:
    """`report` hears how many tables are done, of how many."""
    jobs: list[Job] = [(None, number) for number in range(recipe.invented_tables)]
    if recipe.datasets:
        if data is None:
            raise SortieError("data", f"This recipe needs --data, a folder with {' and '.join(recipe.datasets)} in it.")
        held_out = datasets.held_out_tables(data)
        jobs += [
            (name, entry)
            for name in recipe.datasets
            for entry in datasets.load(name, data, "train")
            if entry.table_id not in held_out and not any(title in entry.title for title in recipe.exclude_titles)
        ]
    label = partial(_label, recipe)
    if len(jobs) < _WORTH_PROCESSES:
        return _gather(map(label, jobs), jobs, report)
    with ProcessPoolExecutor(min(16, os.cpu_count() or 1), multiprocessing.get_context("spawn")) as pool:
        return _gather(pool.map(label, jobs, chunksize=50), jobs, report)


def _gather(batches: Iterable[Batch], jobs: Sequence[Job], report: Callable[[int, int], None]) -> Snapshot:
    tables: dict[str, Table] = {}
    examples: list[Example] = []
    for done, (its_tables, its_examples) in enumerate(batches, 1):
        tables |= its_tables
        examples += its_examples
        report(done, len(jobs))
    return Snapshot(tables, examples)


def _label(recipe: Recipe, job: Job) -> Batch:
    tables: dict[str, Table] = {}
    examples: list[Example] = []
    if job[0] is None:
        table_id = f"invented/{job[1]}"
        random = Random(f"{recipe.seed} {table_id}")
        table = invent_table(random)
    else:
        name, entry = job
        table_id = f"{name}/{entry.table_id}"
        random = Random(f"{recipe.seed} {table_id}")
        tables[table_id] = table = entry.table()
        for sentence in entry.sentences:
            examples += weak_examples(table_id, table, sentence, name, recipe.beta, random)
        table = _as_a_user_might_have_it(table, random)
    tables[f"{GENERATED}/{table_id}"] = table
    examples += generate(f"{GENERATED}/{table_id}", table, recipe.generated_per_table, random)
    used = {example.table_id for example in examples}
    # Fresh copies leave the search's indices behind.
    return {key: Table.from_json(table.to_json()) for key, table in tables.items() if key in used}, examples


def _as_a_user_might_have_it(table: Table, random: Random) -> Table:
    """Often with no title, and sometimes narrowed to a few columns."""
    names = [column.name for column in table.columns]
    if random.random() < 0.15 and len(names) > 2:
        table = table.with_columns(random.sample(names, random.randint(1, min(4, len(names)))))
    return table.with_title("") if random.random() < 0.6 else table
