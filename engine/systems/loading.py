"""The interface of every system that writes descriptions, and loading one by name."""

import logging
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from threading import Lock
from typing import TYPE_CHECKING, Protocol

from engine.descriptions.description import Description
from engine.descriptions.sampling import FreeText
from engine.descriptions.summaries.findings import Finding, Worded
from engine.errors import SortieError
from engine.models.catalogue import (
    COMPACT,
    COMPACT_READER,
    CURRENT,
    INSTRUCT,
    JOINER,
    OWN_READER,
    PATTERN,
    PHRASEBOOK,
    RUN_MODEL,
    SHIPPED,
    SHIPPED_BART,
    SHIPPED_DCVED,
    SHIPPED_FOLDERS,
    SHIPPED_MODEL,
    SHIPPED_READER,
    added_folder,
    find_model,
    follows_the_paper,
    hub_address_of,
    is_generator,
    left_to_programmer,
    parts_of,
    reader_folder,
    real_name,
)
from engine.models.promotions import WAY_BACK
from engine.reader.points import Reader
from engine.systems.baseline import Pattern, Phrasebook
from engine.tables.table import Table
from engine.text.template import Template

if TYPE_CHECKING:
    from engine.models.describers.generator import Generator
    from engine.models.describers.sortie import Sortie

# These leave out the scheduler or the programmer, so what they write is not SORTIE's.
_LACKING_A_PART = ("symbolic", "scheduling", "both")
_ABLATED = "ablated"
WITHOUT_ENCODER = "The compact reader serves instead, which knows no synonyms and leaves more sentences unknown."
# Tabs that ask for a model at the same moment would each load a copy.
_LOADING: dict[Path, Lock] = {}


class System(Protocol):
    name: str

    def say(self, findings: Sequence[Finding], random: Random) -> list[list[Worded]]:
        """For each finding, some ways to word it, the likeliest first."""

    def attempts(self, table: Table, count: int, random: Random) -> list[Description]:
        """About `count` filled templates, written to no plan, and neither verified nor selected."""

    def fillings(self, table: Table, template: Template, seed: int) -> Iterator[Description]:
        """The template with a programme for each slot, in one way or more, likeliest first."""


def load_model(name: str | Path = CURRENT) -> System:
    """`name` is "phrasebook", "pattern", FILLER+WRITER, or one that `find_model` takes. A model is loaded once."""
    if name in (PHRASEBOOK, PATTERN):
        return Phrasebook() if name == PHRASEBOOK else Pattern()
    if len(parts := parts_of(name)) > 1:
        return _joined(*parts)
    if str(name).startswith(INSTRUCT):
        advice = f"Name a model to fill them too: {SHIPPED_MODEL}{JOINER}{name}"
        raise SortieError("model", f"An instruction model writes templates alone. {advice}")
    folder = find_model(name).resolve()
    try:
        with _LOADING.setdefault(folder, Lock()):
            return _load(folder, _stamps(folder), name == COMPACT and folder == SHIPPED.resolve())
    except SortieError as error:
        if name == CURRENT and real_name(CURRENT) != SHIPPED_MODEL:
            message = f"The promoted model “{real_name(CURRENT)}” does not load. {WAY_BACK}\n{error.message}"
            raise SortieError("model", message) from error
        raise


def reader_of(name: str | Path) -> Reader:
    """A model's own reader, or else the shipped one. Where the encoder cannot be had, the compact reader serves."""
    folder = find_model(parts_of(name)[0]).resolve()
    if name == COMPACT and folder == SHIPPED.resolve():
        return _reader(COMPACT_READER, COMPACT, ())
    if not (own := folder / OWN_READER).is_dir():
        return _reader(SHIPPED_READER, SHIPPED_MODEL, ())
    return _reader(own, f"{SHIPPED_MODEL}:{own_name(folder)}", _stamps(own))


def _reader(folder: Path, name: str, stamps: Hashable) -> Reader:
    with _LOADING.setdefault(folder, Lock()):
        return _loaded_reader(folder, name, stamps)


@lru_cache(maxsize=3)
def _loaded_reader(folder: Path, name: str, _stamps: Hashable) -> Reader:
    from engine.models.reader.folder import EncoderOutOfReach, load_network  # torch takes seconds to import
    from engine.models.reader.reading import TrainedReader

    try:
        return TrainedReader(load_network(folder)[0], name)
    except EncoderOutOfReach as error:
        logging.getLogger("sortie").warning("%s %s", error.message, WITHOUT_ENCODER)
        return _reader(COMPACT_READER, COMPACT, ())


def _joined(filler_name: str, writer_name: str) -> System:
    from engine.models.describers.joined import Joined  # torch takes seconds to import
    from engine.models.describers.sortie import Sortie

    filler = load_model(filler_name)
    writer = _instructed(writer_name) if writer_name.startswith(INSTRUCT) else load_model(writer_name)
    if not isinstance(filler, Sortie) or not isinstance(writer, FreeText):
        example = f"as in {SHIPPED_MODEL}{JOINER}{SHIPPED_DCVED}"
        raise SortieError("model", f"Before the plus goes a SORTIE, and after it a system of free text, {example}.")
    return Joined(filler, writer, f"{filler.name}{JOINER}{writer.name}")


@lru_cache(maxsize=1)
def _instructed(name: str) -> System:
    from engine.models.describers.instructed import Instructed

    return Instructed(name)


def is_in_service(system: System) -> bool:
    """Whether it is the shipped model or the promoted one, and not one that is being tried out."""
    if system.name in (SHIPPED_MODEL, COMPACT):
        return True
    with suppress(SortieError):
        return system.name.partition(":")[2] == own_name(find_model(CURRENT).resolve())
    return False


def edition(name: str) -> Hashable:
    """Changes when the model of this name may answer differently, for the keys of caches."""
    if len(parts := parts_of(name)) > 1:
        return tuple(map(edition, parts))
    if name in (PHRASEBOOK, PATTERN) or name.startswith(INSTRUCT):
        return name
    folder, is_promoted = find_model(name), False
    with suppress(SortieError):
        is_promoted = folder == find_model(CURRENT)
    return str(folder), _stamps(folder), is_promoted


def _stamps(folder: Path) -> tuple[tuple[str, int, int], ...]:
    found = []
    for path in sorted([*folder.glob("*.json"), *folder.glob("*.safetensors"), *folder.glob("*/*.json")]):
        with suppress(OSError):
            status = path.stat()
            found.append((path.name, status.st_size, status.st_mtime_ns))
    return tuple(found)


def own_name(folder: Path) -> str:
    is_in_a_run = folder.name == RUN_MODEL and folder.parent != added_folder().resolve()
    return hub_address_of(folder) or (folder.parent.name if is_in_a_run else folder.name)


@lru_cache(maxsize=4)
def _load(folder: Path, _stamps: Hashable, is_compact: bool) -> System:
    if not any(folder.glob("*.safetensors")):
        reason = "it has no weights as safetensors. Pickled ones (.bin, .pt) are never read"
        raise SortieError("model", f"The model in {folder} is damaged or incomplete: {reason}.")
    try:
        system = _generator(folder) if is_generator(folder) else _sortie(folder, is_compact)
        if not all(weights.isfinite().all() for weights in system.network.parameters()):
            raise ValueError("some of its weights are not numbers")
    except SortieError:
        raise
    except Exception as error:  # a stranger's settings can fail in any way
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise SortieError("model", f"The model in {folder} is damaged or incomplete: {reason}") from error
    return system


def _sortie(folder: Path, is_compact: bool) -> "Sortie":
    from engine.models.describers.sortie import (
        Sortie,  # torch takes seconds to import
        Unplanned,
    )

    system = (Unplanned if follows_the_paper(folder) else Sortie).load(folder, COMPACT if is_compact else SHIPPED_MODEL)
    if reader_folder(folder):
        system.reader = partial(reader_of, COMPACT if is_compact else folder)
        system.left_to_programmer = left_to_programmer(folder) or set()
    if folder == SHIPPED_FOLDERS[SHIPPED_BART].resolve():
        system.name = SHIPPED_BART
    elif folder != SHIPPED.resolve():
        family = _ABLATED if system.network.ablation in _LACKING_A_PART else SHIPPED_MODEL
        system.name = f"{family}:{own_name(folder)}"
    return system


def _generator(folder: Path) -> "Generator":
    from engine.models.describers.generator import Generator

    system = Generator.load(folder, SHIPPED_DCVED)
    if folder != SHIPPED_FOLDERS[SHIPPED_DCVED].resolve():
        system.name = f"{system.network.design.name}:{own_name(folder)}"
    return system
