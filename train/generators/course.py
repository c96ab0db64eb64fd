"""A run that trains a generator and then its selector, from its training_set to its model folder."""

from dataclasses import replace
from functools import partial
from random import Random
from statistics import fmean

import torch

from engine.descriptions.sampling import CANDIDATES
from engine.display import counted
from engine.errors import SortieError
from engine.evaluation.judging import load_judge
from engine.models.describers.generator import Generator
from engine.models.generators.design import Design
from engine.models.generators.folder import base_class, load_generator, save_generator
from engine.models.generators.network import GeneratorNetwork
from engine.models.generators.selector import Selector, SmallEncoder, TextEncoder
from train.generators.objective import Elbo, Pairs, Sentences, check, frequent_entities
from train.generators.selecting import Contest, Margins, contests
from train.loop.card import card_of
from train.loop.loop import Loop
from train.loop.stepping import MeanStepper
from train.loop.team import Team
from train.loop.training_set import TrainingSet, batches
from train.recipes import SELECTOR, Recipe
from train.runs.records import CHECKPOINT_FILE, SELECTOR_CHECKPOINT_FILE, logger
from train.runs.run import Listener, Run

_SELECTOR_BATCH, _SELECTOR_CHECKS = 32, 4
_TABLES_FOR_VARIETY = 64


def train_generator(run: Run, training_set: TrainingSet, team: Team, report: Listener) -> None:
    recipe, training = run.recipe, Sentences(training_set.tables, training_set.examples)
    held_out = [example for example in training_set.corpus.examples if example.split == "validation"]
    validation = Sentences(training_set.corpus.tables, held_out[: recipe.validation_examples])
    if recipe.selector_steps:  # hours of training must not end in a wrong name
        load_judge(recipe.judge)
        _encoder(recipe, validation)
    torch.manual_seed(recipe.seed)
    network, selector = _initial(run, training)
    network.to(team.device).bf16 = team.bf16
    steps = 0
    if recipe.system != SELECTOR:
        logger.info("%s on %s. Examples: %s.", counted(recipe.steps, "step"), team, training_set.in_words())
        loop = _generator_loop(run, network, training, validation, team, report)
        if not loop.take(training.batches(recipe, network.backbone)) or not team.leads:
            return
        if recipe.selector_steps:
            loop.save()
        steps = loop.keep_best()
        network.backbone.finish_training()
    writer = Generator(network, None, run.name)
    if network.design.has_latent and team.leads:
        _watch_for_collapse(run, writer, validation if held_out else training)
    if recipe.selector_steps and team.leads:
        selector = _trained_selector(run, writer, training, validation, team.alone(), report)
    if team.leads and (selector or not recipe.selector_steps):
        report("Saving", 0, 1)
        card = card_of(run, training_set, network, steps, str(team))
        checks = run.progress.get("selector_checks")
        save_generator(network, selector, run.model, {**card, "selector_figures": checks[-1] if checks else None})
        for name in (CHECKPOINT_FILE, SELECTOR_CHECKPOINT_FILE):
            (run.folder / name).unlink(missing_ok=True)


def _initial(run: Run, training: Sentences) -> tuple[GeneratorNetwork, Selector | None]:
    recipe, settings = run.recipe, dict(run.recipe.backbone)
    if base := run.path("base"):
        network, selector = load_generator(base)
        design = network.design
        if recipe.system not in (SELECTOR, design.system):
            raise SortieError("recipe", f"{recipe.base} is a {design.system}, and not a {recipe.system}.")
        if recipe.ablation not in ("", design.ablation) or recipe.latent not in (Recipe.latent, design.latent):
            raise SortieError("recipe", "Another `ablation` or `latent` needs a new model: give no `base`.")
        return network, selector
    try:
        backbone = base_class(settings.pop("kind")).create(training.by_table.values(), **settings)
    except (TypeError, ValueError, AssertionError, RuntimeError) as error:
        raise SortieError("recipe", f"The backbone's settings are unknown or do not fit: {error}") from error
    return GeneratorNetwork(backbone, Design(recipe.system, recipe.ablation, recipe.latent)), None


def _generator_loop(
    run: Run, network: GeneratorNetwork, training: Sentences, validation: Sentences, team: Team, report: Listener
) -> Loop:
    recipe = run.recipe
    team.prepare(network.backbone, recipe.gradient_checkpointing)
    tables = (training.tables[key] for key in training.by_table)
    frequent = frequent_entities(tables if network.design.predicts_confounders else ())
    stepper = MeanStepper(network, Elbo(network, recipe), Pairs(network, training, frequent), recipe, team)
    unseen = list(map(Pairs(network, validation, frequent), range(0, 2 * len(validation.examples), 2)))
    run.report(checked_on="people's sentences")
    checking = partial(check, network, unseen, recipe.examples_at_once) if unseen else None
    return Loop(run, stepper, recipe.steps, report, checking, "words")


def _watch_for_collapse(run: Run, writer: Generator, sentences: Sentences) -> None:
    lessons = range(0, 2 * len(sentences.examples), 2)[:_TABLES_FOR_VARIETY]
    drawn = writer.draw([sentences.view(at) for at in lessons], CANDIDATES, lessons)
    distinct = fmean(len({each.description.text for each in found.sentences}) for found in drawn)
    run.report(variety={"distinct": round(distinct, 2), "of": CANDIDATES, "tables": len(drawn)})
    logger.info("Of %d samples from the prior, %.1f differ.", CANDIDATES, distinct)


def _trained_selector(
    run: Run, writer: Generator, training: Sentences, validation: Sentences, team: Team, report: Listener
) -> Selector | None:
    """None if the run was asked to stop."""
    recipe, judge = _for_the_selector(run.recipe), load_judge(run.recipe.judge)
    torch.manual_seed(recipe.seed)
    selector = Selector(_encoder(recipe, training))

    def drawn(sentences: Sentences, most: int) -> list[Contest]:
        pool = sentences.pool(recipe.whole_table_fifths)
        lessons = Random(recipe.seed).sample(pool, min(most, len(sentences.examples)))
        lessons.sort(key=lambda at: sentences.view(at).row_count * len(sentences.view(at).columns))
        return list(contests(writer, selector, judge, sentences, lessons, partial(report, "Writing candidates")))

    taught, unseen = drawn(training, recipe.selector_examples), drawn(validation, recipe.validation_examples)
    logger.info("%s of the selector, on the candidates for %d tables.", counted(recipe.steps, "step"), len(taught))
    margins = Margins(selector)
    stepper = MeanStepper(selector, margins, taught.__getitem__, recipe, team)
    checking = partial(margins.check, unseen, recipe.examples_at_once) if unseen else None
    loop = Loop(run, stepper, recipe.steps, report, checking, "pairs of candidates", is_selector=True)
    if not loop.take(batches(range(len(taught)), [0] * len(taught), recipe.batch_size, f"selector {recipe.seed}")):
        return None
    return selector.eval()


def _for_the_selector(recipe: Recipe) -> Recipe:
    steps = recipe.selector_steps
    return replace(
        recipe,
        steps=steps,
        batch_size=min(recipe.batch_size, _SELECTOR_BATCH),
        learning_rate=recipe.selector_learning_rate,
        head_learning_rate=0.0,
        warmup_steps=steps // 20,
        validate_every=max(1, steps // _SELECTOR_CHECKS),
        patience=0,
    )


def _encoder(recipe: Recipe, training: Sentences) -> TextEncoder:
    if not recipe.selector_encoder:
        return SmallEncoder.create(training.by_table.values())
    from engine.models.generators.pretrained import HubEncoder  # transformers takes seconds to import

    return HubEncoder.create(recipe.selector_encoder)
