import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file

import engine
from engine import SortieError, parse_table
from engine.descriptions.training_data import Example, Snapshot, write_snapshot
from engine.evaluation.curating import add_model, promote
from engine.models.catalogue import UNTRAINED, model_names, system_names
from tests.published import grid, logicnlg, logicnlg_tables, write_files
from train import Recipe, Run, load_recipe, train_run
from train.cuda_check.bench import write_random_backbone
from train.examples.pairing import paired
from train.generators.objective import Sentences, confounders, frequent_entities, kl_weight
from train.generators.selecting import margin_losses
from train.runs.portable import export_run, import_run
from train.runs.summary import RunSummary

TINY = {"kind": "field-infusing", "width": 32, "layers": 1, "dropout": 0.0}
RECIPE = Recipe(system="dcved", backbone=TINY, datasets=["logicnlg"], steps=6, batch_size=8, learning_rate=5e-3)
SELECTING = replace(RECIPE, selector_steps=4, selector_examples=6, checkpoint_every=2, validate_every=3)


@pytest.fixture(autouse=True)
def data(home):
    files = {
        "all_csv.zip": logicnlg_tables(range(30)),
        "train_lm.json": logicnlg(range(12)),
        "val_lm.json": logicnlg([20]),
    }
    return write_files(home / "data" / "logicnlg", files).parent


def finished(recipe, name="run", **inputs):
    train_run(run := Run.create(recipe, name=name, **inputs))
    return run


def weights(run):
    return torch.cat([t.flatten() for p in sorted(run.model.rglob("*.safetensors")) for t in load_file(p).values()])


def test_a_sentence_gives_its_entities_and_the_columns_that_it_speaks_of(orchards):
    example = paired("t", orchards, "cold comfort in the east has 300 , as 2 do", None, "train")
    assert example.template == "[ENT1] in the [ENT2] has [ENT3] , as [ENT4] do"
    assert (list(example.entities.values()), example.columns) == (["cold comfort", "east", "300", "2"], [0, 1, 2])
    assert paired("t", orchards, "cold comfort", [3, 99], "train").columns == [3]


def test_confounders_are_frequent_entities_that_the_sentence_leaves_out():
    tables = [parse_table(f"Nation,Wins\nUnited States,1\nUnited Kingdom,2\nLand {n},3{n}\n") for n in range(5)]
    assert confounders(tables[0], "the united state won 1", frequent_entities(tables)) == ["2", "united kingdom"]
    assert not frequent_entities(tables[:4])


def test_a_sentence_is_seen_with_its_columns_four_times_in_five(orchards):
    sentences = Sentences({"t": orchards}, [paired("t", orchards, "the east .", None, "train")])
    assert sorted(len(sentences.view(lesson).columns) for lesson in sentences.pool(1)) == [1, 1, 1, 1, 6]
    assert sentences.texts == ["the east"]


def test_kl_has_no_weight_for_two_epochs_in_fifteen_and_all_after_seven():
    assert [kl_weight(epoch / 15, Recipe()) for epoch in (0, 2, 3, 7, 15)] == pytest.approx([0, 0, 0.2, 1, 1])


def test_the_selectors_margins_are_those_of_equation_13():
    scores, merits = torch.tensor([[0.7, 0.6, 0.65, 0.1, 0.99]]), torch.tensor([[0.9, 0.5, 0.5, torch.nan]])
    assert margin_losses(scores, merits).tolist()[0] == pytest.approx([(0.1 + 0.15 + 0) / 3, (0.25 + 0) / 2])


@pytest.mark.parametrize("system", ["plain", "coarse-to-fine", "cvae", "dcved"])
def test_each_system_learns_to_copy_a_number_that_it_never_saw(system):
    run = finished(replace(RECIPE, system=system, steps=150, whole_table_fifths=5, latent=2))
    table = parse_table("\n".join(map(",".join, grid(968))), "cup")
    texts = {found.text for seed in range(3) for found in engine.describe(table, model=run.name, seed=seed)}
    assert "Reds had the most goals, with 977." in texts


def test_a_run_reports_collapse_and_its_selector_and_is_listed_but_not_promoted():
    run = finished(SELECTING)
    assert set(run.progress["losses"][-1]) == {"step", "sentence", "KL", "mediators", "confounders"}
    assert run.progress["checks"][-1]["kl"] > 0 and run.progress["selector_checks"][-1]["step"] == 4
    assert any("of 10 samples" in line.lower() and "KL" in line for line in RunSummary.of(run).findings)
    assert not list(run.folder.glob("*.safetensors"))
    assert {"run", "sortie+run"} <= set(system_names()) and "run" not in model_names()
    assert add_model(str(run.model), "copy") == "copy" and engine.load_model("copy").selector
    with pytest.raises(SortieError, match="writes free text"):
        promote("run")


def test_a_run_that_is_stopped_at_any_stage_ends_as_an_unbroken_one():
    unbroken = weights(finished(SELECTING))
    for stop in (("Training", 2), ("Writing candidates", 0), ("Training the selector", 1)):
        run = Run.create(SELECTING)
        train_run(run, lambda stage, done, total, run=run, stop=stop: (stage, done) == stop and run.ask_to_stop())
        assert run.state == "stopped", stop
        train_run(run)
        assert torch.equal(weights(run), unbroken), stop


def test_an_exported_run_trains_in_two_processes_with_no_data(tmp_path):
    run = Run.create(SELECTING, name="away")
    train_run(run, lambda stage, done, total: stage == "Training" and run.ask_to_stop())
    export_run(run, tmp_path / "away.zip")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    subprocess.run([*launcher, "-m", "train", tmp_path / "away.zip"], cwd=Path(__file__).parents[2], check=True)
    assert engine.load_model(import_run(tmp_path / "away").name).selector


def test_a_selector_on_bert_is_added_to_a_pretrained_dcved_and_leaves_it_as_it_was(tmp_path, orchards):
    gpt2, bert = write_random_backbone(tmp_path / "gpt2", "gpt2"), write_random_backbone(tmp_path / "bert", "bart")
    size = json.loads((bert / "config.json").read_text())["vocab_size"]
    config = transformers.BertConfig(vocab_size=size, hidden_size=16, num_hidden_layers=1, num_attention_heads=1)
    transformers.BertForMaskedLM(config).save_pretrained(bert)
    backbone = {"kind": "pretrained", "name": str(gpt2), "context": 48, "lora": 2}
    base = finished(replace(RECIPE, backbone=backbone, steps=2, validation_examples=1, validate_every=2), "base")
    changes = {"selector_steps": 2, "selector_examples": 2, "selector_encoder": str(bert), "validation_examples": 1}
    run = finished(replace(SELECTING, system="selector", base="base", **changes))
    assert (run.model / "model.safetensors").read_bytes() == (base.model / "model.safetensors").read_bytes()
    first, second = engine.load_model("run").rate([orchards], [["Elm Rise is east.", "No."]])[0]
    assert 0 < first != second < 1


def test_corrections_are_sentences_to_learn_too(tmp_path, orchards):
    gold = Example("t", "[ENT1] is the most.", {"ENT1": "300"}, [{"ENT1": "MAX(<Trees>)"}])
    snapshot = write_snapshot(Snapshot({"t": orchards}, [gold]), tmp_path)
    finished(replace(RECIPE, system="plain", datasets=[], steps=40), snapshot=snapshot)
    assert engine.describe(orchards, 1, model="run")[0].text == "300 is the most."


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"system": "plain", "ablation": "mediator"}, "does not apply to plain"),
        ({"ablation": "symbolic"}, "is one of confounders"),
        ({"system": "selector"}, "needs `selector_steps`, and the generator"),
        ({"backbone": {"kind": "compact"}}, "Choose field-infusing or pretrained"),
        ({"backbone": {**TINY, "depth": 2}}, "unknown or do not fit"),
        ({"backbone": {**TINY, "width": 0}}, "unknown or do not fit"),
        ({"base": "sortie"}, "is a SORTIE"),
        ({"base": "dcved", "system": "sortie"}, "writes free text"),
        ({"base": "dcved", "system": "cvae"}, "is a dcved, and not a cvae"),
        ({"base": "dcved", "ablation": "mediator"}, "needs a new model"),
        ({"judge": "/no/such/judge"}, "Cannot load the judge"),
    ],
)
def test_a_recipe_that_cannot_work_says_why_before_any_step(changes, message):
    stages = set()
    with pytest.raises(SortieError, match=message):
        train_run(Run.create(load_recipe("dcved", **changes)), lambda stage, *_: stages.add(stage))
    assert "Training" not in stages


@pytest.mark.parametrize("name", UNTRAINED)
def test_every_system_without_weights_has_the_recipe_that_it_names(name):
    assert load_recipe(name).writes_free_text
