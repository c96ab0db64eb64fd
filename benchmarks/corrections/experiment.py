"""The examples and the runs, which are kept so that a second call goes on where the first stopped."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from benchmarks.corrections.conversion import correction
from benchmarks.labels.stated_values import unrounded
from engine.annotating.suggestions import suggest_for_sentence
from engine.descriptions.training_data import Example, Snapshot, read_snapshot, write_snapshot
from engine.evaluation.accuracy import score
from engine.files import home, write_json
from engine.language.parser import parse
from engine.metrics.agreement import Floats, Statistic
from engine.metrics.resampling import estimate, ratio, resampled_totals
from engine.models.catalogue import runs_folder
from engine.models.describers.sortie import BEAMS
from engine.models.folder import load_network
from engine.search.labelling import BETA
from engine.tables.table import Table
from train import Recipe, Run, load_recipe, train_run
from train.datasets import Entry, held_out_tables, load
from train.examples.weak_labels import weak_examples
from train.sortie.validation import scores

_DEVELOPMENT_TABLES = 400
ScoredSplit = Literal["development", "validation"]
Labeller = Callable[[Entry, Table], Iterable[Example]]

_AT_ONCE = 64
# For each table, how many entities were right and how many there were.
Tally = list[list[int]]

Arm = Literal["gold", "weak", "queue"]
ARMS: dict[Arm, str] = {"gold": "Gold, at random", "queue": "Gold, by the queue", "weak": "Weak labels only"}
# How many of the pool the queue is asked to order. Suggesting is the dearest step.
QUEUE_LENGTH = 3000
_HERE = Path(__file__).parent
T = TypeVar("T")


class Examples:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder

    @cached_property
    def pool(self) -> Snapshot:
        """The corrections that may be trained on."""
        return self._kept("pool", lambda: self._training("logic2text")[_DEVELOPMENT_TABLES:], _gold)

    def to_score(self, split: ScoredSplit) -> dict[str, Snapshot]:
        """Logic2Text's gold and LogicNLG's weak labels. Settings are chosen on tables of the training splits."""
        return {
            name: self._kept(f"{name}-{split}", partial(self._scored_tables, name, split), labeller)
            for name, labeller in (("logic2text", _gold), ("logicnlg", _weak_labels))
        }

    def _scored_tables(self, name: str, split: ScoredSplit) -> list[Entry]:
        return load(name, self.data, split) if split == "validation" else self._training(name)[:_DEVELOPMENT_TABLES]

    def _training(self, name: str) -> list[Entry]:
        held_out = held_out_tables(self.data)
        entries = [entry for entry in load(name, self.data, "train") if entry.table_id not in held_out]
        return Random(0).sample(entries, len(entries))

    def _kept(self, name: str, entries: Callable[[], Iterable[Entry]], labeller: Labeller) -> Snapshot:
        made = next((self.folder / name).glob("*/snapshot.json"), None)
        return read_snapshot(made.parent if made else write_snapshot(_label(entries(), labeller), self.folder / name))


def _label(entries: Iterable[Entry], labeller: Labeller) -> Snapshot:
    tables: dict[str, Table] = {}
    examples: list[Example] = []
    for entry in entries:
        table = entry.table()
        if found := list(labeller(entry, table)):
            tables[entry.table_id] = Table.from_json(table.to_json())  # a fresh copy leaves the indices behind
            examples += found
    return Snapshot(tables, examples)


def _gold(entry: Entry, table: Table) -> Iterable[Example]:
    pairs = zip(entry.sentences, entry.forms, strict=True)
    return filter(None, (correction(entry.table_id, table, sentence, form) for sentence, form in pairs))


def _weak(table_id: str, table: Table, sentence: str) -> Iterable[Example]:
    """With subjects as words, as in the gold. A sentence with no trusted label gives nothing."""
    return weak_examples(table_id, table, sentence, "plain", BETA, Random(0), hide_subjects=False)


def _weak_labels(entry: Entry, table: Table) -> Iterable[Example]:
    return (example for sentence in entry.sentences for example in _weak(entry.table_id, table, sentence))


def subset(snapshot: Snapshot, examples: Sequence[Example]) -> Snapshot:
    return Snapshot({example.table_id: snapshot.tables[example.table_id] for example in examples}, examples)


def weakly_labelled(gold: Snapshot) -> Snapshot:
    """The same sentences, had nobody corrected them."""
    return subset(gold, [e for one in gold.examples for e in _weak(one.table_id, gold.tables[one.table_id], one.text)])


def tally(model: Path, gold: Snapshot) -> Tally:
    """Values are compared before rounding, since a template does not say how many digits its writer wanted."""
    examples = [
        replace(example, suites=[{name: _unrounded(text) for name, text in example.suites[0].items()}])
        for example in gold.examples
    ]
    counts = {table_id: [0, 0] for table_id in gold.tables}
    for found in scores(load_network(model)[0], gold._replace(examples=examples), _AT_ONCE, BEAMS):
        table_id, written = found.example.table_id, found.written
        if written and (rounded := {name: text for name, text in written.programmes.items() if "ROU" in text}):
            table = gold.tables[table_id]
            found = score(table, found.example, written.edited(table, {n: _unrounded(t) for n, t in rounded.items()}))
        counts[table_id][0] += found.right
        counts[table_id][1] += found.slots
    return list(counts.values())


def _unrounded(programme: str) -> str:
    return str(unrounded(parse(programme)))


def accuracy(tallies: list[Tally]) -> dict[str, float]:
    """In percent, averaged over seeds."""
    return _percent(np.mean(tallies, axis=0))


def difference(tallies: list[Tally], others: list[Tally]) -> dict[str, float]:
    """In points. Each resample takes the same tables for both."""
    terms = np.mean(tallies, axis=0)
    terms[:, 0] -= np.mean(others, axis=0)[:, 0]
    return _percent(terms)


def _percent(terms: Floats) -> dict[str, float]:
    value = float(ratio(terms.sum(axis=0)))
    low, high = estimate(Statistic(value), ratio(resampled_totals(terms)), len(terms)).interval or (value, value)
    return {name: round(100 * share, 1) for name, share in (("value", value), ("low", low), ("high", high))}


class Point(NamedTuple):
    arm: Arm
    size: int
    seed: int = 0


class Experiment:
    def __init__(self, data: Path, base: Path | None, split: ScoredSplit, settings: Mapping[str, Any]) -> None:
        """`base` is trained if it is not given. `settings` replace those of the recipe."""
        self.data, self.split, self.folder = data, split, home() / "benchmarks" / "corrections"
        self.examples = Examples(data, self.folder)
        self.base = (base or self._trained("base", load_recipe(_HERE / "base.toml"), None).model).absolute()
        self.recipe = load_recipe(_HERE / "continued.toml", base=str(self.base), **settings)

    @cached_property
    def scored(self) -> dict[str, Snapshot]:
        return self.examples.to_score(self.split)

    def before(self) -> dict[str, Tally]:
        return self._tallies(self.base)

    def after(self, point: Point) -> dict[str, Any]:
        """Every arm takes the steps that the recipe gives to so many corrections."""
        taught = subset(self.examples.pool, self._order(point)[: point.size])
        steps = self.recipe.steps_for(point.size)
        recipe = replace(self.recipe, steps=steps, steps_per_correction=0, seed=point.seed)

        def measure() -> dict[str, Any]:
            snapshot = weakly_labelled(taught) if point.arm == "weak" else taught
            run = self._trained(f"{point.arm}-{point.size}", recipe, write_snapshot(snapshot, home() / "snapshots"))
            return {"examples": len(snapshot.examples), "steps": steps, "tallies": self._tallies(run.model)}

        return self._kept("point", [point, asdict(recipe), self.split], measure)

    def _order(self, point: Point) -> list[Example]:
        """A smaller set is part of a larger. The random arms draw from the same sentences as the queue."""
        pool = self.examples.pool.examples[:QUEUE_LENGTH]
        order = Random(point.seed).sample(range(len(pool)), len(pool))
        if point.arm == "queue":
            order.sort(key=lambda at: -self._priorities[at])
        return [pool[at] for at in order]

    @cached_property
    def _priorities(self) -> list[float]:
        pool = self.examples.pool

        def suggest(examples: Sequence[Example]) -> list[float]:
            return [suggest_for_sentence(pool.tables[one.table_id], one.text, self.base).priority for one in examples]

        parts = (pool.examples[:QUEUE_LENGTH][start : start + 250] for start in range(0, QUEUE_LENGTH, 250))
        return [
            priority
            for number, part in enumerate(parts)
            for priority in self._kept("priorities", [str(self.base), number], partial(suggest, part))
        ]

    def _trained(self, label: str, recipe: Recipe, snapshot: Path | None) -> Run:
        name = f"corrections-{label}-{_key([asdict(recipe), snapshot and snapshot.name])}"
        exists = (runs_folder() / name).exists()
        run = Run.open(name) if exists else Run.create(recipe, snapshot=snapshot, data=self.data, name=name)
        print(f"Training {name}", file=sys.stderr)
        train_run(run)
        return run

    def _tallies(self, model: Path) -> dict[str, Tally]:
        return {
            name: self._kept("tally", [str(model), gold.digest], partial(tally, model, gold))
            for name, gold in self.scored.items()
        }

    def _kept(self, kind: str, inputs: object, make: Callable[[], T]) -> T:
        path = self.folder / f"{kind}-{_key(inputs)}.json"
        if not path.exists():
            write_json(path, make())
        kept: T = json.loads(path.read_bytes())
        return kept


def _key(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:10]
