"""Keys that change whenever labels could: with the table, the sentences, the settings, the code or spaCy."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from engine.models.symbolic.grammar import ALL_SYMBOLS
from train.examples.labels.jobs import Generation, Job, Pairing, Planning, Search

_ROOT = Path(__file__).parents[3]
_SHARED = (
    "engine/lexicon",
    "engine/tables",
    "engine/language",
    "engine/profile",
    "engine/text",
    "train/datasets/entry.py",
    "train/examples/labels/jobs.py",
)
CODE = {
    Search: (
        *_SHARED,
        "engine/search",
        "train/examples/weak_labels.py",
        "train/examples/every_sentence.py",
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
