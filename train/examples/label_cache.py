"""The label cache: journals with a line for each labelled table, and the corpora that were put together from them."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from filelock import FileLock, Timeout

from engine.descriptions.training_data import SNAPSHOT_FORMAT, Example, Snapshot, stored_example, write_snapshot
from engine.errors import SortieError
from engine.files import home, make_folder, write_atomically
from engine.models.symbolic.grammar import ALL_SYMBOLS
from engine.tables.table import Table
from train.examples.jobs import Generation, Job, Labelled, Pairing, Planning, Search
from train.workers import in_workers, usable_cores

_ROOT = Path(__file__).parents[2]
# Keys change whenever labels could: with the table, the sentences, the settings, spaCy, or this code.
_SHARED = (
    "engine/lexicon",
    "engine/tables",
    "engine/language",
    "engine/profile",
    "engine/text",
    "train/datasets/entry.py",
    "train/examples/jobs.py",
)
CODE = {
    Search: (
        *_SHARED,
        "engine/search",
        "train/examples/weak_labels.py",
        "train/examples/pairing.py",
    ),
    Generation: (
        *_SHARED,
        "engine/phrasebook",
        "engine/descriptions/summaries/findings.py",
        "train/examples/generated.py",
        "train/examples/invented.py",
        "train/examples/typed.toml",
    ),
    Planning: (
        *_SHARED,
        "engine/phrasebook",
        "engine/descriptions",
        "train/examples/generated.py",
        "train/examples/invented.py",
    ),
    Pairing: (*_SHARED, "train/examples/pairing.py"),
}

# It names the folders, so an entry of another format is never opened.
_FORMAT = f"1.{SNAPSHOT_FORMAT}"
_CHECKSUM = "checksum"

# A worker takes seconds to start, and most of a gigabyte.
JOBS_WORTH_A_WORKER = 300
_CHUNK = 10


def key_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=vars).encode()).hexdigest()[:24]


def key_of_files(paths: Iterable[Path]) -> str:
    return key_of([(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in sorted(paths)])


def method_of(job: Job) -> str:
    """The same for jobs that differ only in their table."""
    if isinstance(job, Search):
        tools = [job.pipeline, *map(_version, ("spacy", "pyspellchecker", job.pipeline))]
        return "search-" + key_of([_code(Search), tools, job.style, job.split, job.beta])
    if isinstance(job, Pairing):
        return "pairing-" + key_of([_code(Pairing), job.split])
    if isinstance(job, Planning):
        return "planning-" + _code(Planning)
    return "generation-" + key_of([_code(Generation), list(ALL_SYMBOLS), job.count])


@cache
def _code(kind: type[Job]) -> str:
    places = [_ROOT / name for name in CODE[kind]]
    paths = (path for place in places for path in (place, *place.rglob("*")))
    return key_of_files(path for path in paths if path.suffix in (".py", ".toml"))


@cache
def _version(package: str) -> str:
    """Of an installed package or a pipeline's folder. spaCy is not imported, since that is slow."""
    if not package:
        return ""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        is_pipeline = Path(package, "meta.json").is_file()
        return key_of_files(filter(Path.is_file, Path(package).rglob("*"))) if is_pipeline else ""


def cache_folder() -> Path:
    return home() / "labels"


@contextmanager
def writing(waiting: Callable[[], None]) -> Iterator[None]:
    """One process writes at a time, since it uses every core. `waiting` is called each second until then."""
    try:
        make_folder(cache_folder())
        lock = FileLock(cache_folder() / ".lock", timeout=1)
        while not lock.is_locked:
            try:
                lock.acquire()
            except Timeout:
                waiting()
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise SortieError("data", f"Labels cannot be written in {cache_folder()}: {error.strerror}.") from error


def find_corpus(key: str) -> Path | None:
    """None if it is missing or damaged."""
    place = _corpus_place(key)
    with suppress(OSError, ValueError):
        name, checksum = (place / _CHECKSUM).read_text(encoding="ascii").split()
        if key_of_files((place / name).iterdir()) == checksum:
            return place / name
    return None


def keep_corpus(key: str, corpus: Snapshot) -> Path:
    place = _corpus_place(key)
    shutil.rmtree(place, ignore_errors=True)
    folder = write_snapshot(corpus, place)
    write_atomically(place / _CHECKSUM, f"{folder.name} {key_of_files(folder.iterdir())}".encode())
    return folder


def _corpus_place(key: str) -> Path:
    return cache_folder() / f"corpora-{_FORMAT}" / key


def encode(labelled: Labelled) -> str:
    table = labelled.table.to_json() if labelled.table and labelled.examples else None
    return json.dumps([table, list(map(stored_example, labelled.examples))])


def decode(text: str) -> Labelled:
    table, examples = json.loads(text)
    return Labelled(table and Table.from_json(table), [Example(**stored) for stored in examples])


class Journal:
    """Encoded results by their job's key. Each is added as it comes, so a stopped search loses nothing."""

    def __init__(self, method: str) -> None:
        self.path = cache_folder() / f"journals-{_FORMAT}" / method
        self.path.parent.mkdir(exist_ok=True)
        self.path.touch()
        self.results: dict[str, str] = {}
        with self.path.open(encoding="ascii", errors="replace") as lines:
            for line in lines:
                checksum, _, record = line.rstrip("\n").partition(" ")
                if key_of(record) == checksum:
                    key, _, result = record.partition(" ")
                    self.results[key] = result

    def add(self, key: str, result: str) -> None:
        self.results[key], record = result, f"{key} {result}"
        with self.path.open("a", encoding="ascii") as file:
            # The break comes first, to end a line that a crash cut short.
            file.write(f"\n{key_of(record)} {record}")


def cached_bytes() -> int:
    total = 0
    for path in cache_folder().rglob("*"):
        with suppress(OSError):  # another process may be replacing it
            total += path.stat().st_size if path.is_file() else 0
    return total


def clear_cache() -> int:
    """Gives the bytes freed."""

    def refuse() -> None:
        raise SortieError("data", "A run is labelling now. Clear the labels when it has finished.")

    with writing(refuse):
        size = cached_bytes()
        for folder in cache_folder().glob("*/"):
            shutil.rmtree(folder)
    return size


class Labeller:
    """For use while the cache is held for `writing`. `report` hears how many jobs are done, of those asked so far."""

    def __init__(self, report: Callable[[int, int], None]) -> None:
        self._report = report
        self._journal = cache(Journal)
        self._asked = 0

    def label(self, jobs: Sequence[Job]) -> list[Labelled]:
        places = [(self._journal(method_of(job)), key_of(job)) for job in jobs]
        missing = [at for at, (journal, key) in enumerate(places) if key not in journal.results]
        self._asked += len(jobs)
        self._report(self._asked - len(missing), self._asked)
        workers = min(usable_cores(), len(missing) // JOBS_WORTH_A_WORKER)
        with closing(in_workers(_run, [jobs[at] for at in missing], workers, _CHUNK)) as results:
            for done, (at, result) in enumerate(zip(missing, results, strict=True), self._asked - len(missing) + 1):
                journal, key = places[at]
                journal.add(key, result)
                self._report(done, self._asked)
        return [decode(journal.results[key]) for journal, key in places]


def _run(job: Job) -> str:
    return encode(job.run())
