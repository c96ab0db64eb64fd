"""Each check returns what it measured, or raises Failure."""

import copy
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file
from torch import Tensor

from engine.errors import SortieError
from engine.models.catalogue import SHIPPED
from engine.models.common.tensors import moved
from engine.models.describers.sortie import Sortie
from engine.models.folder import load_network
from engine.models.generators.design import DCVED, Design
from engine.models.generators.folder import base_class
from engine.models.generators.infusing import FieldInfusing
from engine.models.generators.network import GeneratorNetwork
from engine.models.symbolic.filling import fill_scenes
from engine.models.symbolic.network import SortieNetwork
from engine.text.template import Template
from train.cuda_check.bench import BART_LARGE, FAMILIES, Bench, Transfers
from train.execution import train_run
from train.generators.objective import Elbo, Pairs, Sentences, frequent_entities
from train.loop.stepping import MeanStepper, Stepper
from train.loop.team import Team, explaining_memory
from train.loop.training_set import mixed_batches
from train.recipes import Recipe
from train.runs.run import Run
from train.sortie.objective import Lesson, Objective, Trainer

# cuDNN's recurrent layers use TF32, which has ten bits.
_FP32_TOLERANCE, _BF16_TOLERANCE = 0.01, 0.05
_MOST_TRANSFERS = 20


class Failure(Exception):
    pass


def _require(holds: bool, measured: str) -> str:
    if not holds:
        raise Failure(measured)
    return measured


def _distance(found: Tensor, wanted: Tensor) -> float:
    return float((found.cpu() - wanted.cpu()).norm() / wanted.norm())


def _losses(network: SortieNetwork, batch: Sequence[Lesson]) -> Tensor:
    objective = Objective(network, Recipe())
    losses, _ = objective(*moved((objective.collate(batch), torch.zeros(len(batch), Recipe.beta)), network.device), 0)
    return torch.stack(list(losses))


def _gradient(network: SortieNetwork, batch: Sequence[Lesson]) -> Tensor:
    """Dropout is off, but cuDNN goes backwards only through a recurrent layer that is in training mode."""
    network.eval().zero_grad()
    for module in network.modules():
        if isinstance(module, torch.nn.RNNBase):
            module.train()
    torch.autograd.backward(_losses(network, batch).sum())
    return torch.cat([own.grad.flatten() for own in network.parameters() if own.grad is not None])


def _networks(bench: Bench) -> dict[str, SortieNetwork]:
    return {"compact": load_network(SHIPPED)[0]} | {name: bench.network(bench.recipe(name)) for name in FAMILIES}


def agreement_with_the_cpu(bench: Bench) -> str:
    gaps = {}
    for name, network in _networks(bench).items():
        batch, copied = bench.batch(network), copy.deepcopy(network).to(bench.device)
        gaps[name] = _distance(_gradient(copied, batch), _gradient(network, batch))
    measured = ", ".join(f"{name} {gap:.1e}" for name, gap in gaps.items())
    return _require(all(gap < _FP32_TOLERANCE for gap in gaps.values()), f"gradients differ by {measured}")


def describing(bench: Bench) -> str:
    network = load_network(SHIPPED)[0]
    scenes = [lesson.scene for lesson in bench.batch(network, 100)]
    wanted = fill_scenes(network, scenes, Random(0), 4, "")
    found = fill_scenes(network.to(bench.device), scenes, Random(0), 4, "")
    same = sum(a.description.text == b.description.text for a, b in zip(wanted, found, strict=True))
    written = Sortie(network, "").attempts(scenes[0].table, 20, Random(0))
    measured = f"{same} of {len(scenes)} templates are filled as on the CPU, and {len(written)} sentences are written"
    return _require(same >= 0.95 * len(scenes) and bool(written), measured)


def bf16(bench: Bench) -> str:
    gaps = {}
    for name, network in _networks(bench).items():
        batch = bench.batch(network.to(bench.device).eval())
        wanted, network.bf16 = _losses(network, batch).detach(), True
        gaps[name] = _distance(_losses(network, batch).detach(), wanted)
        _require(bool(_gradient(network, batch).isfinite().all()), f"{name} has a gradient that is not finite")
    measured = ", ".join(f"{name} {gap:.1e}" for name, gap in gaps.items())
    return _require(all(0 < gap < _BF16_TOLERANCE for gap in gaps.values()), f"losses differ from fp32's by {measured}")


def _weights(run: Run) -> Tensor:
    return torch.cat([tensor.flatten() for _, tensor in sorted(load_file(run.model / "model.safetensors").items())])


def _finished(recipe: Recipe, name: str) -> Run:
    run = Run.create(recipe, name=name)
    train_run(run)
    return run


def _same_course(run: Run, unbroken: Run, name: str) -> str:
    """A GPU adds in no fixed order, so the gap is measured against how far training moves the weights."""
    start = _finished(replace(unbroken.recipe, steps=1, learning_rate=0.0), f"{name}-start")
    gap = _distance(_weights(run) - _weights(start), _weights(unbroken) - _weights(start))
    return _require(gap < _BF16_TOLERANCE, f"the weights' movements differ by {gap:.1e}")


def resuming(bench: Bench) -> str:
    recipe = bench.recipe("bart", {"dropout": 0.1}, lora=4)
    recipe = replace(recipe, steps=8, checkpoint_every=3, micro_batch_size=4, gradient_checkpointing=True)

    def interrupt(stage: str, done: int, total: int) -> None:
        if (stage, done) == ("Training", 5):
            raise InterruptedError

    run = Run.create(recipe, name="resumed")
    try:
        train_run(run, interrupt)
    except InterruptedError:
        train_run(run)
    return f"on {run.progress['device']}, {_same_course(run, _finished(recipe, 'unbroken'), 'resumed')}"


def a_trained_model(bench: Bench) -> str:
    """Each family trains with LoRA, and is loaded and used as in the app."""
    scene, devices = bench.training_set.scene(bench.training_set.examples[0]), set()
    for family in FAMILIES:
        model = Sortie.load(_finished(replace(bench.recipe(family, lora=4), steps=2), family).model, family)
        model.attempts(scene.table, 2, Random(0))
        next(model.fillings(scene.table, Template(scene.links.text), 0))
        devices.add(model.network.device.type)
    return _require(devices == {bench.device.type}, f"{', '.join(FAMILIES)} describe on {', '.join(devices)}")


def dcved(bench: Bench) -> str:
    """On each base it learns in the device's own precision, and then writes as it does on the CPU."""
    sentences, team, found = Sentences(bench.training_set.tables, bench.training_set.examples[:8]), Team("auto"), []
    lessons, tables = range(0, 2 * len(sentences.examples), 2), [sentences.view(0)]
    for family in (FieldInfusing.kind, *FAMILIES):
        torch.manual_seed(0)
        recipe = Recipe(learning_rate=5e-3)
        settings = dict(bench.recipe(family).backbone) if family in FAMILIES else {"kind": family, "width": 64}
        base = base_class(str(settings.pop("kind"))).create([sentences.texts], **settings)
        network = GeneratorNetwork(base, Design(DCVED))
        network.bf16 = team.bf16
        pairs = Pairs(network, sentences, frequent_entities(tables * 5))
        stepper = MeanStepper(network, Elbo(network, recipe), pairs, recipe, team)
        steps = 10 if bench.is_rehearsal else 30
        first, *_, last = ((stepper.step(stepper[lessons], step, steps) or [0])[0] for step in range(1, steps + 1))
        written = [
            own.eval().write(tables, 10, [0], True)[0].sentences for own in (network, copy.deepcopy(network).cpu())
        ]
        same = sum(a.split()[:5] == b.split()[:5] for a, b in zip(*written, strict=True))
        measured = f"{family} from {first:.0f} to {last:.0f} nats, and {same} of 10 begin as on the CPU"
        found.append(_require(last < 0.9 * first and same >= 8, measured))
    return "; ".join(found)


def two_processes(bench: Bench) -> str:
    if torch.cuda.device_count() < 2:
        return "skipped: it needs two GPUs"
    recipe = replace(bench.recipe("bart"), steps=4, precision="fp32")
    run = Run.create(recipe, name="shared")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    command = [*launcher, "-m", "train", str(run.folder)]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=180)
    _require(ended.returncode == 0, ended.stderr[-2000:])
    return _same_course(run, _finished(recipe, "alone"), "shared")


def out_of_memory(bench: Bench) -> str:
    try:
        with explaining_memory(bench.recipe("bart")):
            torch.empty(2**60, dtype=torch.uint8, device=bench.device)
    except SortieError as error:
        return _require("micro_batch_size" in error.message, error.message)
    raise Failure("an exabyte was granted")


def transfers(bench: Bench) -> str:
    """A step of 32 examples, in the eight pieces that the paper's recipes take, and for the compact model in one."""
    sentences, team, counts = Sentences(bench.training_set.tables, bench.training_set.examples), Team("auto"), {}
    recipe = Recipe(batch_size=32, micro_batch_size=4, gumbel_temperature=1.0)
    steppers: dict[str, Stepper] = {
        name: Trainer(
            own, bench.lessons(own), replace(recipe, micro_batch_size=0) if name == "compact" else recipe, team
        )
        for name, own in _networks(bench).items()
    }
    writer = GeneratorNetwork(FieldInfusing.create([sentences.texts], width=32, layers=1), Design(DCVED))
    steppers["dcved"] = MeanStepper(writer, Elbo(writer, recipe), Pairs(writer, sentences, frozenset()), recipe, team)
    for name, stepper in steppers.items():
        indices = [at % len(sentences.examples) for at in range(recipe.batch_size)]
        with Transfers(stepper.network) as counting:
            stepper.step(stepper[indices], 1, 2)
        counts[name] = counting.counts.total()
    measured = ", ".join(f"{name} {count}" for name, count in counts.items())
    return _require(max(counts.values()) <= _MOST_TRANSFERS, f"copies and synchronisations in a step: {measured}")


def speed(bench: Bench) -> str:
    """At BART-large's size, with Appendix F's batch and heads."""
    recipe = bench.recipe("bart", None if bench.is_rehearsal else BART_LARGE, context=512)
    if not bench.is_rehearsal:
        recipe = replace(recipe, width=512, batch_size=32, micro_batch_size=8, learning_rate=1e-5)
    network, team, steps = bench.network(recipe), Team("auto"), 3 if bench.is_rehearsal else 12
    trainer, ends = Trainer(network, bench.lessons(network), recipe, team), []
    batches = trainer.loaded(islice(mixed_batches(bench.training_set, recipe, network.backbone), steps))
    for step, batch in enumerate(batches, 1):
        trainer.step(batch, step, steps)  # its result is copied from the device, which waits for the backward pass
        ends.append(time.monotonic())
    rate = recipe.batch_size * (steps - 2) / (ends[-1] - ends[1])
    memory = "" if bench.is_rehearsal else f", in {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB"
    size = sum(parameter.numel() for parameter in network.parameters())
    return f"{rate:.1f} examples a second with {size:,} parameters on {team}{memory}"


CHECKS = (
    agreement_with_the_cpu,
    describing,
    bf16,
    resuming,
    a_trained_model,
    dcved,
    two_processes,
    out_of_memory,
    transfers,
    speed,
)
