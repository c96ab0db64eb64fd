"""As much of the GPU's path as a CPU can show."""

import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from engine.models.common.tensors import Bundle
from tests.published import logicnlg, logicnlg_tables, write_files
from train import Recipe, Run, load_recipe
from train.cuda_check.bench import FAMILIES, Bench, Transfers
from train.cuda_check.checks import transfers
from train.datasets import data_folder
from train.execution import label_run
from train.loop.team import Team
from train.runs.portable import export_run
from train.sortie.objective import Objective, Trainer

ROOT = Path(__file__).parents[2]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, torch.device("cpu"))


def test_a_bundle_gives_back_what_it_took():
    batch = (torch.arange(6).view(2, 3).T, (torch.tensor([True]), torch.rand(3), "name"), torch.zeros(0, 3), [1], None)
    numbers, (flag, shares, name), empty, *rest = Bundle.of(batch).opened(torch.device("cpu"))
    assert all(map(torch.equal, (numbers, flag, shares, empty), (batch[0], *batch[1][:2], batch[2])))
    assert (flag.dtype, name, rest) == (torch.bool, "name", [[1], None])


def test_the_counter_sees_what_would_cross_and_not_what_stays_on_the_cpu():
    layer = torch.nn.Linear(2, 2)
    with Transfers(layer) as counting:
        assert torch.ones(3).sum().item() == 3
        found = layer(torch.ones(2).to(layer.weight.device)) + torch.tensor([1, 2], device=layer.weight.device)
        found[found > 0].sum().item()
        found.detach().cpu().tolist()
    assert counting.counts == {"copies": 2, "synchronisations": 3}


def test_a_step_has_at_most_twenty_copies_and_synchronisations(bench):
    assert "dcved" in transfers(bench)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_step_runs_on_a_device_that_has_no_values_to_wait_for(bench, family):
    """On `meta`, reading a value is an error, and so is a tensor that was left on the CPU."""
    network = bench.network(bench.recipe(family, lora=2, context=20))
    objective, meta = Objective(network, Recipe(gumbel_temperature=1.0)), torch.device("meta")
    batch = Bundle.of((objective.collate(bench.batch(network, 4)), torch.zeros(4, 5)))
    losses, _ = objective.to(meta)(*batch.opened(meta), 1)
    sum(losses).backward()
    assert network.programmer.reserved.grad.is_meta


def test_a_process_builds_only_its_own_examples(bench):
    recipe, team = bench.recipe("bart"), Team("fp32")
    network = bench.network(recipe)
    trainer = Trainer(network, lessons := bench.lessons(network), recipe, team)
    trainer.team = SimpleNamespace(size=4, rank=1)
    trainer[list(range(8))]
    assert list(lessons._kept) == [2, 3]


def bare_packages():
    """What a GPU image has, and what that brings."""
    kept, waiting = set(), ["torch", "transformers", "accelerate", "pandas"]
    installed = {canonicalize_name(own.name): own for own in metadata.distributions()}
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in kept and name in installed:
            kept.add(name)
            needs = map(Requirement, installed[name].requires or ())
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return [installed[name] for name in kept]


def test_a_bare_gpu_image_rehearses_the_checks_and_trains_an_exported_dcved(tmp_path):
    (site := tmp_path / "site").mkdir()
    for package in bare_packages():
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(package.locate_file(top))
    assert not {"spellchecker", "scipy", "spacy", "pyarrow", "peft"} & {path.name for path in site.iterdir()}
    write_files(
        data_folder() / "logicnlg", {"train_lm.json": logicnlg(range(4)), "all_csv.zip": logicnlg_tables(range(4))}
    )
    label_run(run := Run.create(load_recipe("dcved-large", steps=2, batch_size=4), name="large"))
    export_run(run, job := tmp_path / "job.zip")
    # With no site-packages of its own, as are the processes that it starts.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    environment = {**os.environ, "PYTHONPATH": f"{ROOT}{os.pathsep}{site}"}
    del environment["SORTIE_HOME"]
    command = [tmp_path / "bare/bin/python", "-m", "train.cuda_check", job, "--seconds", "9999"]
    ended = subprocess.run([*command, "--rehearse"], env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert (tmp_path / "job/model/model.safetensors").exists()
    ended = subprocess.run(command, env=environment | {"CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True)
    assert (ended.returncode, "finds no GPU" in ended.stderr) == (2, True)
