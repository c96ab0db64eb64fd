import json
import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from engine import SortieError
from engine.descriptions.training_data import Snapshot, read_snapshot, write_snapshot
from engine.evaluation.cards import read_card
from train import Recipe, Run, train_run
from train.cuda_check.bench import write_random_backbone
from train.examples.corpus import labelled_corpus
from train.loop.loop import History
from train.loop.team import Team
from train.loop.training_set import batches
from train.sortie.objective import Objective, Trainer
from train.sortie.validation import Validation

ROOT = Path(__file__).parents[2]
TINY = {"kind": "compact", "width": 16, "layers": 1, "writer_width": 16, "words": 200, "outputs": 200}
RECIPE = Recipe(backbone=TINY, width=16, steps=9, batch_size=7, checkpoint_every=4, m0=2, alpha=0.5, learning_rate=3e-3)


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    """Every example has rival suites, so that their weights matter, and half are for validation."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SORTIE_HOME", str(home := tmp_path_factory.mktemp("home")))
        labels = labelled_corpus(Recipe(invented_tables=10, generated_per_table=6), None, lambda *_: None)
    corpus = read_snapshot(labels)
    examples = [
        replace(
            example,
            suites=[own := example.suites[0], {**own, list(own)[-1]: "SUM(1, 2)"}],
            split="validation" if at % 2 else "train",
        )
        for at, example in enumerate(corpus.examples)
    ]
    return write_snapshot(Snapshot(corpus.tables, examples), home / "snapshots")


def finished(recipe, snapshot, name):
    run = Run.create(recipe, snapshot=snapshot, name=name)
    train_run(run)
    return run


def checkpoint_at(step, recipe, snapshot, name):
    """The tensors of a run that is cancelled at that step."""
    run = Run.create(recipe, snapshot=snapshot, name=name)

    def cancel(stage, done, total):
        if (stage, done) == ("Training", step - 1):
            run.ask_to_stop()

    train_run(run, cancel)
    return load_file(run.folder / "checkpoint.safetensors")


def weights(run):
    return load_file(run.model / "model.safetensors")


def same(a, b):
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


def start(*arguments):
    """With this process's number of threads, since sums depend on it."""
    environment = {**os.environ, "OMP_NUM_THREADS": str(torch.get_num_threads())}
    return subprocess.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, env=environment)


def test_a_run_that_is_killed_and_resumed_ends_as_an_unbroken_one(snapshot):
    recipe = replace(RECIPE, steps=30, validate_every=4, patience=100, validation_examples=24, gumbel_temperature=1.0)
    whole, broken = finished(recipe, snapshot, "whole"), Run.create(recipe, snapshot=snapshot, name="broken")
    process = start("-m", "train", broken.folder)
    while not (broken.folder / "checkpoint.safetensors").exists() and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    steps = []
    train_run(broken, lambda stage, done, total: steps.append(done) if stage == "Training" else None)
    assert steps[0] > 1
    assert same(weights(whole), weights(broken))
    assert all(whole.progress[part] == broken.progress[part] for part in ("losses", "checks", "kept_step"))


def in_two_processes(run):
    assert (
        start("-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2", "-m", "train", run.folder).wait()
        == 0
    )
    assert "2 processes" in run.progress["device"]
    return run


def assert_same_course(a, b, still):
    """Adam magnifies rounding in a gradient of nearly nothing, so the weights are compared as a whole."""
    a_moved, b_moved = (
        torch.cat([(weights(run)[name].float() - at.float()).flatten() for name, at in weights(still).items()])
        for run in (a, b)
    )
    assert (a_moved - b_moved).norm() < 0.01 * a_moved.norm()
    for mine, theirs in zip(a.progress["losses"], b.progress["losses"], strict=True):
        assert mine == pytest.approx(theirs, rel=1e-4)


def test_two_processes_and_accumulation_make_the_same_updates_as_one_whole_batch(snapshot, tmp_path):
    bart = {"kind": "pretrained", "name": str(write_random_backbone(tmp_path / "bart", "bart")), "context": 48}
    # Five examples in parts of one leave a process with an empty part.
    recipe = replace(RECIPE, backbone=bart, steps=4, batch_size=5, validate_every=2, validation_examples=3)
    shared = in_two_processes(Run.create(replace(recipe, micro_batch_size=1), snapshot=snapshot, name="shared"))
    still = finished(replace(recipe, steps=1, learning_rate=0.0), snapshot, "still")
    assert_same_course(finished(recipe, snapshot, "alone"), shared, still)


def test_two_machines_go_on_from_one_and_drop_out_what_it_would(snapshot):
    recipe = replace(RECIPE, micro_batch_size=4)
    checkpoint_at(3, recipe, snapshot, "shared")
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = ["--nnodes=2", "--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
    shared = Run.open("shared")
    launchers = [
        start("-m", "torch.distributed.run", *meeting, f"--node-rank={rank}", "-m", "train", shared.folder)
        for rank in (0, 1)
    ]
    assert [launcher.wait() for launcher in launchers] == [0, 0]
    assert "2 processes" in shared.progress["device"] and "Going on from step 3" in shared.log.read_text()
    still = finished(replace(RECIPE, steps=1, learning_rate=0.0), snapshot, "still")
    assert_same_course(finished(recipe, snapshot, "alone"), shared, still)


WATCH_THREADS = """
import atexit, os, sys
from pathlib import Path

from train import Run, train_run

def note(moment):
    names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
    Path(sys.argv[2], f"{moment}-{os.environ['RANK']}").write_text(str(sum("gloo" in name for name in names)))

atexit.register(note, "exit")  # the first to be registered is the last to run
train_run(Run.open(sys.argv[1]), lambda stage, *_: stage == "Training" and note("training"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads threads' names from /proc")
@pytest.mark.parametrize("is_pretrained", [False, True])
def test_no_thread_of_the_process_group_outlives_the_interpreter(snapshot, tmp_path, is_pretrained):
    """One that did would, now and then, abort a run that had gone well."""
    bart = {"kind": "pretrained", "name": str(write_random_backbone(tmp_path / "bart", "bart")), "context": 48}
    run = Run.create(replace(RECIPE, steps=2, backbone=bart if is_pretrained else TINY), snapshot=snapshot)
    launcher = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2", "--no-python"]
    assert start(*launcher, sys.executable, "-c", WATCH_THREADS, run.folder, tmp_path).wait() == 0
    for rank in (0, 1):
        assert int((tmp_path / f"training-{rank}").read_text()) > 0
        assert int((tmp_path / f"exit-{rank}").read_text()) == 0


def test_a_checkpoint_holds_the_optimiser_the_random_state_and_the_suites_weights(snapshot):
    early, late = (checkpoint_at(step, RECIPE, snapshot, f"at-{step}") for step in (2, 3))
    assert {name.split("/")[0] for name in late} == {"network", "optimiser", "random", "suites"}
    assert not torch.equal(early["random"], late["random"])
    seen = late["suites"][late["suites"].any(1)]
    assert torch.allclose(seen.sum(1), torch.ones(len(seen)))
    assert (seen[:, 0] != 0.5).any()


def test_a_failed_write_leaves_the_last_checkpoint(snapshot, monkeypatch):
    def full_disk(tensors, path, notes):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    def fill_the_disk(stage, done, total):
        if (stage, done) == ("Training", 6):
            patch.setattr("train.loop.loop.save_file", full_disk)

    run = Run.create(RECIPE, snapshot=snapshot, name="broken")
    with monkeypatch.context() as patch, pytest.raises((OSError, SortieError)):
        train_run(run, fill_the_disk)
    train_run(run)
    assert same(weights(run), weights(finished(RECIPE, snapshot, "whole")))


def test_a_damaged_checkpoint_says_what_to_do(snapshot):
    run = Run.create(RECIPE, snapshot=snapshot)
    (run.folder / "checkpoint.safetensors").write_bytes(b"rubbish")
    with pytest.raises(SortieError, match="Delete .*checkpoint"):
        train_run(run)


def test_a_run_stops_when_validation_stalls_and_keeps_its_best_weights(snapshot, monkeypatch):
    right = {0: 50, 2: 10, 4: 30, 6: 20, 8: 29, 10: 99}

    def check(self, network, recipe, step):
        return {"step": step, "loss": 1, "right": right[step], "slots": 100}

    monkeypatch.setattr(Validation, "check", check)
    recipe = replace(RECIPE, steps=40, validate_every=2, patience=2)
    run = finished(recipe, snapshot, "stalled")
    assert [check["step"] for check in run.progress["checks"]] == [0, 2, 4, 6, 8]
    assert (run.progress["step"], run.progress["kept_step"], run.progress["stopped_early"]) == (8, 4, True)
    assert read_card("stalled").was_stopped_by_gold
    at_four = checkpoint_at(4, recipe, snapshot, "four")
    assert all(torch.equal(kept, at_four[f"network/{name}"].half()) for name, kept in weights(run).items())
    card = json.loads((run.model / "sortie.json").read_text())["card"]
    assert (card["steps"], card["figures"]["right_before"], card["figures"]["right"]) == (4, 50, 30)


def test_too_few_validation_slots_stop_nothing():
    checks = [{"step": step, "loss": step, "right": 9 - step, "slots": 9} for step in range(6)]
    assert not History(checks=checks).has_stalled(2)
    assert History(checks=[{**check, "slots": 30} for check in checks]).has_stalled(2)


def test_validation_measures_learning_and_leaves_training_as_it_was(snapshot):
    recipe = replace(RECIPE, steps=30)
    checked = finished(replace(recipe, validate_every=20), snapshot, "checked")
    first, _, last = checked.progress["checks"]
    assert (last["step"], checked.progress["checked_on"]) == (30, "gold")
    assert last["loss"] < first["loss"]
    assert not read_card("checked").was_stopped_by_gold
    assert same(weights(checked), weights(finished(recipe, snapshot, "unchecked")))


def test_running_out_of_memory_says_what_to_lower(snapshot, monkeypatch):
    monkeypatch.setattr(Objective, "forward", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    run = Run.create(RECIPE, snapshot=snapshot)
    with pytest.raises(SortieError, match="Out of memory.*`micro_batch_size` from 7 to 3"):
        train_run(run)
    assert run.state == "failed"


def test_a_run_that_diverges_fails_and_saves_no_model(snapshot):
    run = Run.create(replace(RECIPE, learning_rate=1e30), snapshot=snapshot)
    with pytest.raises(SortieError, match="diverged.*learning_rate"):
        train_run(run)
    assert not run.model.exists()


def test_corrections_keep_their_share_of_every_batch(snapshot, monkeypatch):
    shares = []

    def step(self, batch, *_):
        shares.append(sum(len(self.lessons.examples[index].suites) == 2 for index in batch.indices))
        return [0, 0, 0]

    monkeypatch.setattr(Trainer, "step", step)
    finished(replace(RECIPE, batch_size=8, invented_tables=3, generated_per_table=4), snapshot, "mixed")
    assert shares == [2] * 9


def test_a_pass_sees_each_example_once_among_others_of_its_length():
    lengths = [at * 37 % 120 for at in range(120)]
    stream = batches(range(120), lengths, 6, "seed")
    epoch = [next(stream) for _ in range(20)]
    assert sorted(index for batch in epoch for index in batch) == list(range(120))
    assert {max(own) - min(own) for own in ([lengths[index] for index in batch] for batch in epoch)} == {5}


def test_loaders_build_the_batches_elsewhere_to_the_same_effect(snapshot, monkeypatch):
    alone, start_team, built = finished(RECIPE, snapshot, "alone"), Team.__init__, []

    def with_loaders(team, precision):
        start_team(team, precision)
        team.loaders = 2

    monkeypatch.setattr(Team, "__init__", with_loaders)
    monkeypatch.setattr(Trainer, "collate", lambda *given, real=Trainer.collate: built.append(1) or real(*given))
    assert same(weights(finished(RECIPE, snapshot, "loaded")), weights(alone))
    assert not built
