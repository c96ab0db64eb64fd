"""A recipe's weak and generated examples: labelled once, in parallel, and kept as a snapshot that runs share."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from engine.descriptions.training_data import Example, Snapshot, Split
from engine.search.labelling import BETA
from train.datasets import Entry, at_hand, data_folder, data_set, held_out_tables, load
from train.examples.jobs import GENERATED as GENERATED
from train.examples.jobs import Generation, Job, Labelled, Pairing, Planning, Search
from train.examples.label_cache import Labeller, find_corpus, keep_corpus, key_of, key_of_files, method_of, writing
from train.recipes import Recipe


def source_of(example: Example) -> str:
    return example.table_id.partition("/")[0]


def labelled_corpus(recipe: Recipe, data: Path | None, report: Callable[[int, int], None]) -> Path:
    """A snapshot's folder in the label cache. `report` hears how many tables are done, of how many.

    An example may have more than `beta` suites, of which the first `beta` are those that a search for so many gives.
    """
    data = data or data_folder()
    training, candidates = _training_jobs(recipe, data), _validation_jobs(recipe, data)
    wanted = recipe.validation_examples if candidates else 0
    jobs = [(method_of(job), key_of(job)) for job in (*training, *candidates)]
    key = key_of([key_of_files([Path(__file__)]), wanted, jobs])
    if found := find_corpus(key):
        return found
    with writing(lambda: report(0, len(training))):
        if found := find_corpus(key):  # made while this process waited
            return found
        labeller = Labeller(report)
        parts = [*labeller.label(training), *_enough(labeller, candidates, wanted)]
        tables = {part.examples[0].table_id: part.table for part in parts if part.table}
        return keep_corpus(key, Snapshot(tables, [example for part in parts for example in part.examples]))


def _training_jobs(recipe: Recipe, data: Path) -> list[Job]:
    held_out = held_out_tables(data) if recipe.datasets else set()
    searches = [
        search
        for name in _names(recipe)
        for search in _searches(recipe, data, name, "train", held_out)[: recipe.most_tables or None]
    ]
    tables: list[tuple[str, Entry | None]] = [(f"invented/{number}", None) for number in range(recipe.invented_tables)]
    tables += [(search.table_id, search.entry) for search in searches]
    count = 0 if recipe.writes_free_text else recipe.generated_per_table
    views = [view for own in searches if recipe.column_views and isinstance(own, Search) for view in own.views()]
    plans = range(0 if recipe.writes_free_text else recipe.plans_per_table)
    return [
        *searches,
        *views,
        *(Generation(table_id, entry, count) for table_id, entry in tables if count),
        *(Planning(table_id, entry, number) for table_id, entry in tables for number in plans),
    ]


def _validation_jobs(recipe: Recipe, data: Path) -> list[Search | Pairing]:
    """Validation steers a run, so a table that is in any test split is left out of it too."""
    if not (recipe.validate_every and recipe.datasets):
        return []
    tested = held_out_tables(data, ["test"])
    names = [name for name in _names(recipe) if name in at_hand(data, "validation")]
    return _shuffled(search for name in names for search in _searches(recipe, data, name, "validation", tested))


def _names(recipe: Recipe) -> list[str]:
    return list(dict.fromkeys(data_set(name).name for name in recipe.datasets))


def _searches(recipe: Recipe, data: Path, name: str, split: Split, barred: Collection[str]) -> list[Search | Pairing]:
    style, beta = data_set(name).publication.style, max(recipe.beta, BETA)
    manner = {"every_sentence": recipe.every_sentence, "given_columns": recipe.given_columns}
    return _shuffled(
        Pairing(f"{name}/{entry.table_id}", entry, split)
        if recipe.writes_free_text
        else Search(f"{name}/{entry.table_id}", entry, style, split, beta, recipe.spacy, **manner)
        for entry in load(name, data, split)
        if entry.table_id not in barred and not any(title in entry.title for title in recipe.exclude_titles)
    )


def _shuffled(searches: Iterable[Search | Pairing]) -> list[Search | Pairing]:
    """In a fixed order, so that a smaller sample is part of a larger one."""
    return sorted(searches, key=lambda search: key_of(search.table_id))


def _enough(labeller: Labeller, searches: Sequence[Job], wanted: int) -> list[Labelled]:
    """The first tables that give so many examples between them."""
    parts: list[Labelled] = []
    while wanted > 0 and len(parts) < len(searches):
        # A table gives two or three, so few are searched in vain.
        for part in labeller.label(searches[len(parts) :][: wanted // 3 + 1]):
            if wanted > 0:
                parts.append(part)
                wanted -= len(part.examples)
    return parts
