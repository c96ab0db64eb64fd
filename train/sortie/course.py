"""A run that trains SORTIE, from the network that it starts with to its model folder."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import torch

from engine.descriptions.description import Description
from engine.descriptions.rejections import Opinion, RejectionSelector, fact_of, load_selector
from engine.descriptions.training_data import Example, Snapshot
from engine.display import counted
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
from engine.models.common.backbone import STYLES, Backbone
from engine.models.common.weights import WEIGHTS_FILE
from engine.models.compact.backbone import CompactBackbone
from engine.models.describers.sortie import Sortie
from engine.models.folder import backbone_class, load_network, save_network
from engine.models.symbolic.grammar import ALL_SYMBOLS
from engine.models.symbolic.network import SortieNetwork
from engine.systems.describing import describe
from engine.tables.table import Table
from train.examples.generated import constants
from train.loop.card import card_of
from train.loop.loop import Loop
from train.loop.team import Team
from train.loop.training_set import TrainingSet, mixed_batches
from train.reader.corrections import teach_reader
from train.runs.records import logger
from train.runs.run import Listener, Run
from train.sortie.objective import Lessons, Trainer, parsed
from train.sortie.rejections import learn_selector
from train.sortie.validation import Validation, comparison, predictions

_SCENES_FOR_VOCABULARY = 90_000
_PLANS_FOR_VOCABULARY = 6000

# Each is described twice, which takes the compact model about a second a time.
_MOST_TABLES = 8


def train_sortie(run: Run, training_set: TrainingSet, team: Team, report: Listener) -> None:
    recipe, gold = run.recipe, len(training_set.corrections.examples)
    # Rejections teach only the selector. Steps on generated sentences alone would merely reshuffle the others.
    only_selects = recipe.base and training_set.rejections.rejections and not (gold or recipe.datasets)
    steps = 0 if only_selects else recipe.steps_for(gold)
    torch.manual_seed(recipe.seed)
    network = initial_network(run, training_set)
    teaches_every_template = recipe.every_sentence or recipe.only_writer
    lessons = Lessons(network, training_set.tables, training_set.examples, recipe.beta, teaches_every_template)
    trainer = Trainer(network, lessons, recipe, team)
    compared = {"corrections": training_set.corrections, "validation": training_set.validation} if team.leads else {}
    before = {name: predictions(network, part, recipe) for name, part in compared.items()}

    logger.info("%s on %s. Examples: %s.", counted(steps, "step"), team, training_set.in_words())
    if skipped := sum(trainer.lessons[at] is None for at in range(len(training_set.weak), len(training_set.examples))):
        logger.warning("Skipping %s that this model cannot write.", counted(skipped, "correction"))
    if validation := Validation.of(training_set, recipe):
        run.report(checked_on=validation.labels)
    check = partial(validation.check, network, recipe) if validation else None
    loop = Loop(run, trainer, steps, report, check, "entities")
    if not loop.take(mixed_batches(training_set, recipe, network.backbone)) or not team.leads:
        return

    kept = loop.keep_best()
    report("Comparing", 0, 1)
    for name, part in compared.items():
        run.report(**{name: comparison(before[name], predictions(network, part, recipe))})
    run.report(dropped=training_set.dropped)
    report("Saving", 0, 1)
    save_model(run, training_set, network, card_of(run, training_set, network, kept, str(team)), team, report)
    loop.checkpoint.unlink(missing_ok=True)


def initial_network(run: Run, training_set: TrainingSet) -> SortieNetwork:
    recipe, base = run.recipe, run.path("base")
    # Leaving out self-adaptive training changes the loss, and not the network.
    ablation = "" if recipe.ablation == "self" else recipe.ablation
    if base:
        network = load_network(base)[0]
        if ablation not in ("", network.ablation):
            raise SortieError(
                "recipe", f"The ablation “{ablation}” needs a new model: give a `backbone`, and no `base`."
            )
    else:
        network = SortieNetwork(_new_backbone(run, training_set), recipe.width, ablation=ablation)
    planned = [own for own in training_set.weak if own.style and own.style not in STYLES]
    network.backbone.learn_styles((training_set.scene(own), own.style or "") for own in _sample(planned))
    if recipe.only_writer:
        if not (base and isinstance(network.backbone, CompactBackbone)):
            raise SortieError("recipe", "“only_writer” needs a compact model as its `base`.")
        network.requires_grad_(False)
        network.backbone.writer.requires_grad_(True)
        return network
    network.add_symbols(_unknown_symbols(network, training_set))
    network.add_symbols(_unreachable_constants(network, training_set))
    return network


def _new_backbone(run: Run, training_set: TrainingSet) -> Backbone:
    settings = dict(run.recipe.backbone)
    kind = settings.pop("kind")
    examples = islice(Random(0).sample(training_set.examples, len(training_set.examples)), _SCENES_FOR_VOCABULARY)
    scenes = ((training_set.scene(example), example.style is not None) for example in examples)
    try:
        return backbone_class(kind).create(scenes, **settings)
    except (KeyError, TypeError) as error:
        raise SortieError(
            "recipe", f"The settings of the {kind} backbone are incomplete or unknown: {error}"
        ) from error


def _sample(examples: Sequence[Example]) -> list[Example]:
    """A fair sample, with every style in it."""
    first = {own.style: own for own in reversed(examples)}
    return [*first.values(), *Random(0).sample(examples, min(len(examples), _PLANS_FOR_VOCABULARY))]


def _unknown_symbols(network: SortieNetwork, training_set: TrainingSet) -> list[str]:
    programmes = {text for own in training_set.examples for suite in own.suites for text in suite.values()}
    used = {symbol for text in programmes for symbol in re.findall(r'[A-Z_]+(?=\()|"win"', text)}
    return [symbol for symbol in ALL_SYMBOLS if symbol in used and symbol not in network.grammar.symbols]


def _unreachable_constants(network: SortieNetwork, training_set: TrainingSet) -> list[str]:
    """Constants in corrections that are in neither the template, the cells in view, nor the reserved symbols."""
    missing: dict[str, None] = {}
    for example in training_set.corrections.examples:
        scene = training_set.scene(example)
        for programme in example.suites[0].values():
            missing |= {str(node): None for node in constants(parsed(programme)) if scene.operand_index(node) is None}
    return [constant for constant in missing if constant not in network.grammar.symbols]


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
    logger.info("Rejected sentences that the selector knows: %d.", figures["known"])
    return selector, figures


def _offered(system: Sortie, table: Table) -> list[Description]:
    try:
        return describe(table, model=system)
    except SortieError as error:  # a figure is not worth the trained weights
        logger.warning("A table with rejected sentences could not be described. %s", error.message)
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
