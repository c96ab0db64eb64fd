import json
import signal
import subprocess
import sys

import pytest

from engine import SortieError
from engine.models.promotions import Change, changing_promotions
from tests.made_models import copy_model
from tests.train.running import ENDLESS, held_queue, kill_queued_runs, snapshot_of, tiny_run, until
from train import Run, train_run
from ui.workflows.training.runs import Order, RecipeFile, launch_once, recipe_for

QUICK = ("--steps", 1, "--set", "invented_tables=1", "--set", "batch_size=2")


@pytest.fixture(autouse=True)
def corrected(home, orchards):
    snapshot_of(orchards)
    yield
    kill_queued_runs()


def test_settings_are_read_as_people_type_them():
    changes = ["learning_rate=.5", " steps = 7", "precision=fp32", "gradient_checkpointing=True", "spacy=12"]
    changes += ["datasets=logicnlg, logic2text", 'exclude_titles=["a, b"]', "backbone.layers=2", "alpha=1e-1"]
    recipe = recipe_for(Order("compact", changes=changes, seed=3))
    assert (recipe.learning_rate, recipe.steps, recipe.precision, recipe.alpha, recipe.seed) == (0.5, 7, "fp32", 0.1, 3)
    assert (recipe.gradient_checkpointing, recipe.spacy, recipe.base) == (True, "12", "")
    assert (recipe.datasets, recipe.exclude_titles) == (["logicnlg", "logic2text"], ["a, b"])
    assert (recipe.backbone["kind"], recipe.backbone["layers"]) == ("compact", 2)
    assert recipe_for(Order("compact", steps=1135)).pretraining_steps == 300
    assert recipe_for(Order("compact", steps=835, changes=["pretraining_steps=5"])).pretraining_steps == 5
    assert recipe_for(Order(datasets=[], changes=["datasets=scigen"])).datasets == ["scigen"]
    with pytest.raises(SortieError, match="^mine.toml is not valid TOML"):
        recipe_for(Order(RecipeFile("mine.toml", b"steps = ")))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "--set", "steps"], "key=value"),
        (["train", "--set", "stpes=3"], "no setting “stpes”"),
        (["train", "--set", "learning_rate=nan"], "finite"),
        (["train", "--set", "backbone.lora=8"], "shapes a new model"),
        (["train", "--dataset", "wikipedia"], "no data set"),
        (["train", "--dataset", "logic2text"], "sortie data get logic2text"),
        (["train", "--data", "nowhere"], "no folder nowhere"),
        (["train", "--resume", "x", "--steps", 3], "resumed as it was made"),
        (["train", "--background", "--now"], "Choose one"),
        (["train", "--export", "nowhere/a.zip"], "Cannot export"),
        (["train", "--snapshot", "x", "--no-corrections"], "not both"),
        (["runs", "show", "x" * 300], "no run"),
        (["runs", "delete", ".."], "no run"),
        (["runs", "import", "nowhere.zip"], "No such file"),
    ],
)
def test_bad_input_makes_no_run(sortie, arguments, message):
    code, _, said = sortie(*arguments)
    assert (code, message in said, Run.all()) == (2, True, [])


def test_a_run_starts_from_the_promoted_model_and_with_now_does_not_wait(sortie):
    train_run(tiny_run("better"))
    with changing_promotions() as promotions:
        promotions.standing.append("better")
        promotions.changes.append(Change("promoted", "better"))
    with held_queue():
        answer = json.loads(sortie("train", *QUICK, "--name", "next", "--now", "--json")[1])
    assert (answer["state"], len(answer["corrections"]), Run.open("next").recipe.base) == ("finished", 1, "better")
    shown = sortie("runs", "show", "next")[1]
    assert "From better" in shown and "CPU" in shown and "Step 1: template" in shown


def test_the_queue_from_the_command_line(sortie):
    with held_queue():
        assert "is queued" in sortie("train", *QUICK, "--name", "second", "--background")[1]
        assert sortie("runs")[1].splitlines()[1] == "second  queued    Waiting for 1 run ahead of it"
        assert "Cancel it first" in sortie("runs", "delete", "second")[2]
        assert "sortie train --resume second" in sortie("runs", "cancel", "second")[1]
        assert [run["state"] for run in json.loads(sortie("runs", "--json")[1])] == ["running", "stopped"]
        assert "It is stopped" in sortie("runs", "cancel", "second")[2]
        assert sortie("runs", "delete", "second")[0] == 0
    assert [run.name for run in Run.all()] == ["first"]


def test_a_deleted_run_is_nothing_to_roll_back_to(sortie, home):
    for name in ("older", "newer"):
        copy_model(tiny_run(name).model)
    with changing_promotions() as promotions:
        promotions.standing += ["older", "newer"]
    assert "promoted model" in sortie("runs", "delete", "newer")[2]
    assert sortie("runs", "delete", "older")[0] == 0
    with changing_promotions() as promotions:
        assert promotions.standing == ["newer"]


def test_a_double_click_starts_one_run():
    with held_queue():
        launched = [launch_once(order) for order in (Order(), Order(), Order(seed=1), Order(name="named"))]
        assert [run and run.runs_ahead for run in launched] == [1, None, 2, 3]
        kill_queued_runs()


def test_the_foreground_takes_its_turn_and_ctrl_c_leaves_a_checkpoint():
    run = tiny_run("mine", steps=ENDLESS)
    command = [sys.executable, "-c", "from ui.cli.main import main; main()", "train", "--resume", "mine"]
    with held_queue():
        # A test runner that was started in the background passes on its deafness to Ctrl-C.
        hearing = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **hearing)
        assert any("Waiting for 1 run" in line for line in process.stderr)
        assert run.state == "queued"
    until(lambda: run.progress.get("step"))
    process.send_signal(signal.SIGINT)
    assert "Go on with: sortie train --resume mine" in process.communicate()[1]
    assert (process.returncode, run.state, (run.folder / "checkpoint.safetensors").exists()) == (130, "stopped", True)


def test_export_and_import(sortie, tmp_path):
    assert sortie("train", *QUICK, "--name", "gpu", "--export", tmp_path / "gpu.zip")[1] == f"{tmp_path}/gpu.zip\n"
    assert "ready to train here or on another machine" in sortie("runs", "list")[1]
    assert "exists already" in sortie("runs", "export", "gpu", tmp_path / "gpu.zip")[2]
    assert "already" in sortie("runs", "import", tmp_path / "gpu.zip")[2]
    assert "--resume copy" in sortie("runs", "import", tmp_path / "gpu.zip", "--name", "copy")[1]
    assert Run.open("copy").path("base") == Run.open("copy").folder / "base"
