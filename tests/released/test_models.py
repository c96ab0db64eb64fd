import json
import math

import pytest

from engine import describe, fill, load_model, parse_table, read_table
from engine.evaluation.judging import load_judge
from store import Store
from train import Recipe, Run, train_run
from train.scoring.scores import saved_rows


def fills_as_it_did(model, lessons):
    store = Store()
    for table_id, title, template, programmes in lessons:
        (filled,) = describe(store.table(table_id).with_title(title), template=template, model=model)
        assert filled.programmes == programmes, template
    assert len(lessons) >= 5


@pytest.mark.parametrize("name", ["compact", "pretrained"])
def test_a_model_fills_what_it_learnt_describes_and_can_be_trained_on(name, facts, home):
    fills_as_it_did(name, facts["filled"][name])
    texts = [found.text for found in describe(read_table("pets.csv"), model=name) if found.status == "verified"]
    assert texts and load_model(name).selectors
    snapshot = home / "snapshots" / facts["snapshot"]["folder"]
    train_run(run := Run.create(Recipe(base=name, steps=2, batch_size=4, learning_rate=1e-5), snapshot=snapshot))
    fills_as_it_did(run.name, facts["filled"][name])


def test_a_selector_still_drops_what_was_rejected():
    pets = read_table("pets.csv", "Our pets")
    average = fill(pets, "The average age is [ENT1].", {"ENT1": "AVG(<Age>)"})
    highest = fill(pets, "The highest age is [ENT1].", {"ENT1": "MAX(<Age>)"})
    (selector,) = load_model("compact").selectors
    assert selector.merit(pets, average) == -math.inf < selector.merit(pets, highest)


def test_a_generator_writes_and_can_be_trained_on():
    cup = parse_table("club,goals\nreds,11\nblues,4\ngreens,6\n", "cup")
    assert any("goals" in found.text for found in describe(cup, model="generator"))
    recipe = Recipe(system="dcved", base="generator", datasets=["logicnlg"], steps=2, batch_size=4)
    train_run(run := Run.create(recipe))
    assert run.state == "finished"


def test_a_stopped_run_goes_on_from_its_checkpoint(sortie):
    before = (run := Run.open("half")).progress["losses"]
    assert (run.state, len(before)) == ("stopped", 4)
    code, printed, notes = sortie("train", "--resume", "half", "--json")
    assert (code, run.state) == (0, "finished"), notes
    losses = json.loads(printed)["losses"]
    assert ([each["step"] for each in losses], losses[:4]) == (list(range(1, 9)), before)
    assert "Going on from step 4." in run.log.read_text()


def test_the_promoted_model_is_current_and_an_added_one_knows_its_origin(sortie):
    (filled,) = describe(read_table("pets.csv"), template="[ENT] is the youngest.")
    assert filled.system == "sortie:compact"
    assert json.loads(sortie("models", "show", "pretrained", "--json")[1])["source"].endswith("/runs/source/model")


def test_a_judge_believes_what_it_did(facts, tmp_path):
    cup = parse_table("club,goals\nreds,11\nblues,4\ngreens,6\n", "cup")
    claims = [(cup, f"{club} had the most goals") for club in ("reds", "blues")]
    assert load_judge(str(tmp_path / "files" / "judge")).beliefs(claims) == pytest.approx(facts["beliefs"], abs=0.01)


def test_saved_scores_open(home):
    (row,), faults = saved_rows()
    stored = json.loads(next((home / "scores").iterdir()).read_bytes())
    assert (row.system, row.scores, row.sentences, faults) == ("Rival", stored["scores"], stored["sentences"], [])
