"""Turning a trained network into the run's model folder, with a selector if people rejected sentences."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from engine.descriptions.description import Description
from engine.descriptions.rejections import Opinion, RejectionSelector, fact_of, load_selector
from engine.descriptions.training_data import Snapshot
from engine.errors import SortieError
from engine.factcheck.proof import prove
from engine.models.catalogue import (
    OWN_READER,
    READER_FILE,
    SHIPPED_READER,
    left_to_programmer,
    reader_folder,
    template_mark,
)
from engine.models.common.weights import WEIGHTS_FILE
from engine.models.describers.sortie import Sortie
from engine.models.folder import save_network
from engine.models.symbolic.network import SortieNetwork
from engine.systems.describing import describe
from engine.tables.table import Table
from train.loop.team import Team
from train.loop.training_set import TrainingSet
from train.reader.corrections import teach_reader
from train.runs.run import Listener, Run
from train.systems.sortie.rejections import learn_selector

# Each is described twice, which takes the compact model about a second a time.
_MOST_TABLES = 8

log = logging.getLogger("train")


def save_model(
    run: Run, training_set: TrainingSet, network: SortieNetwork, card: dict[str, Any], team: Team, report: Listener
) -> None:
    network.backbone.finish_training()
    selector, figures = _selector(run, training_set, network)
    if figures:
        run.report(selector=figures)
        card = {**card, "selector": figures}
    files = selector.files() if selector else {}
    if (base := run.path("base")) and (reader := reader_folder(base)):
        with TemporaryDirectory() as scratch:
            gold, teaching = training_set.corrections, partial(report, "Teaching the reader")
            is_taught = bool(gold.examples) and teach_reader(reader, gold, team, Path(scratch), teaching)
            if (own := Path(scratch) if is_taught else reader) != SHIPPED_READER:
                files |= {f"{OWN_READER}/{name}": (own / name).read_bytes() for name in (READER_FILE, WEIGHTS_FILE)}
        left = {*(left_to_programmer(base) or ()), *(template_mark(own.template) for own in gold.examples)}
        card = {**card, "reader": {"leaves": sorted(left)}}
    save_network(network, run.model, card, half=network.backbone.is_stored_in_half, files=files)


def _selector(
    run: Run, training_set: TrainingSet, network: SortieNetwork
) -> tuple[RejectionSelector | None, dict[str, int]]:
    rejected, base = training_set.rejections, run.path("base")
    busiest = Counter(rejection.table_id for rejection in rejected.rejections).most_common(_MOST_TABLES)
    tables = {key: rejected.tables[key] for key, _ in busiest}
    # A model that is trained from nothing is compared with itself, without its selector.
    earlier = Sortie.load(base, "base") if base and tables else Sortie(network, run.name)
    before = {key: _offered(earlier, table) for key, table in tables.items()}
    offered = [(tables[key], description) for key, descriptions in before.items() for description in descriptions]
    selector = learn_selector(load_selector(base) if base else None, rejected, training_set.corrections, offered)
    if selector is None:
        return None, {}
    after = {key: _offered(Sortie(network, run.name, [selector]), table) for key, table in tables.items()}
    figures = {
        "rejected": len(rejected.rejections),
        "checked": sum(count for _, count in busiest),
        "offered_before": _count_rejected(rejected, before),
        "offered_after": _count_rejected(rejected, after),
        "known": sum(found.opinion == Opinion.REJECTED for found in selector.evidence.values()),
    }
    log.info("Rejected sentences that the selector knows: %d.", figures["known"])
    return selector, figures


def _offered(system: Sortie, table: Table) -> list[Description]:
    try:
        return describe(table, model=system)
    except SortieError as error:  # a figure is not worth the trained weights
        log.warning("A table with rejected sentences could not be described. %s", error.message)
        return []


def _count_rejected(snapshot: Snapshot, offered: Mapping[str, Sequence[Description]]) -> int:
    """How many of the rejections are offered, in their own words or in others."""
    facts = {
        (key, fact_of(snapshot.tables[key], found.proof))
        for key, descriptions in offered.items()
        for found in descriptions
        if found.proof
    }
    return sum(
        (key, fact_of(snapshot.tables[key], prove(snapshot.tables[key], found.text))) in facts
        for found in snapshot.rejections
        if (key := found.table_id) in offered
    )
