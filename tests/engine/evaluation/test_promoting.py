import shutil
import subprocess
import sys

import pytest

from engine import SortieError, describe, load_model
from engine.annotating.suggestions import suggest_for_table
from engine.descriptions.training_data import write_snapshot
from engine.evaluation.curating import add_model, promote, roll_back
from engine.models.catalogue import CURRENT, SHIPPED, find_model, model_names, real_name
from engine.models.promotions import read_promotions
from engine.studies.plan import SystemSource
from engine.systems.loading import edition
from tests.made_models import BEST, copy_model, finished_run, gold_snapshot, league, spoil
from train import Run, load_recipe
from ui.workflows.study_sources import load_system
from ui.workflows.training.runs import remove_model


def test_promoting_changes_the_default_and_rolling_back_retraces_it(home):
    for name in ("one", "two"):
        finished_run(home, name)
        promote(name)
    assert "already" in promote("two").message
    assert describe(league(1), template=BEST)[0].system == "sortie:two"
    assert (load_model("sortie").name, find_model("sortie")) == ("sortie", SHIPPED)
    assert [roll_back().current, load_model().name, roll_back().current] == ["one", "sortie:one", "sortie"]
    with pytest.raises(SortieError, match="no promotion"):
        roll_back()
    assert [change.model for change in read_promotions().changes] == ["one", "two", "one", "sortie"]


def test_what_is_recorded_is_the_model_and_never_the_alias(home):
    finished_run(home, "one")
    promote("one")
    assert {found.model for found in suggest_for_table(league(1), 1)} == {"sortie:one"}
    assert [(own.name, own.model) for own in load_system(SystemSource(model=CURRENT), None)] == [("one", "one")]


def test_only_the_promoted_model_has_the_phrasebooks_help(home):
    spoil(finished_run(home, "poor"))
    before = edition("poor")
    assert describe(league(1), template=BEST, model="poor")[0].system == "sortie:poor"
    assert "phrasebook stood in" in promote("poor").message
    helped = describe(league(1), template=BEST)[0]
    assert (helped.system, helped.status, edition("poor") == before) == ("phrasebook", "verified", False)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "model.safetensors").write_bytes(b"half"),
        lambda folder: (folder / "model.safetensors").unlink(),
        lambda folder: (folder / "sortie.json").write_text("[]"),
        lambda folder: (folder / "vocabulary.json").write_text('{"words": 1, "outputs": null}'),
        lambda folder: spoil(folder, float("nan")),
        shutil.rmtree,
    ],
)
def test_a_damaged_model_is_not_promoted_and_a_promoted_one_has_a_way_back(home, damage):
    folder = finished_run(home, "one")
    promote("one")
    damage(folder)
    with pytest.raises(SortieError, match="promoted model “one”.*sortie models rollback"):
        load_model()
    assert load_model("sortie").name == roll_back().current == "sortie"
    with pytest.raises(SortieError, match="damaged|no model"):
        promote("one")
    assert real_name(CURRENT) == "sortie"


def test_rolling_back_passes_over_what_is_gone_and_is_done_once(home):
    for name in ("one", "two", "three"):
        finished_run(home, name)
        promote(name)
    shutil.rmtree(home / "runs" / "two")
    assert roll_back("three") == (
        "one",
        "Rolled back. one is the current model again. Passed over, as gone or damaged: two.",
    )
    with pytest.raises(SortieError, match="no longer three"):
        roll_back("three")


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1, "standing": "one", "changes": []}'])
def test_a_damaged_record_is_set_aside_and_a_newer_one_left_alone(home, content):
    home.mkdir()
    (path := home / "promotions.json").write_text(content)
    with pytest.raises(SortieError, match="cannot be read.*rollback"):
        load_model()
    assert roll_back().current == load_model().name == "sortie"
    assert [aside.read_text() for aside in home.glob("promotions.damaged-*")] == [content]
    path.write_text('{"format": 2}')
    with pytest.raises(SortieError, match="Upgrade"):
        roll_back()
    assert path.read_text() == '{"format": 2}'


def test_two_processes_lose_no_change(home):
    script = """
from engine.models.promotions import Change, changing_promotions, read_promotions
for _ in range(60):
    with changing_promotions() as promotions:
        promotions.changes.append(Change("promoted", str(len(promotions.changes))))
    read_promotions()
"""
    processes = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert [int(change.model) for change in read_promotions().changes] == list(range(120))


def test_a_removed_model_is_nothing_to_roll_back_to(home, tmp_path):
    source = copy_model(tmp_path / "My model")
    finished_run(home, "one")
    promote(add_model(str(source)))
    promote("one")
    for name, reason in [("one", "current"), ("sortie", "built in"), ("..", "no added"), (str(source), "no added")]:
        with pytest.raises(SortieError, match=reason):
            remove_model(name)
    remove_model("My-model")
    assert (model_names(), list((home / "models").iterdir())) == (["sortie", "phrasebook", "one"], [])
    add_model(str(source))
    assert roll_back().current == "sortie"


def test_a_model_that_an_unfinished_run_starts_from_is_kept(home, tmp_path):
    snapshot = write_snapshot(gold_snapshot(1, "train"), tmp_path)
    finished_run(home, "trained")
    for name in (add_model("sortie", "added"), "trained"):
        run = Run.create(load_recipe("corrections", base=name), snapshot=snapshot, name="next")
        with pytest.raises(SortieError, match="unfinished run “next”"):
            remove_model(name)
        shutil.rmtree(run.folder)
        remove_model(name)
    assert (model_names(), Run.all()) == (["sortie", "phrasebook"], [])


@pytest.mark.parametrize(
    ("ablation", "name"), [("", "sortie:x"), *((part, "ablated:x") for part in ("symbolic", "scheduling", "both"))]
)
def test_a_model_that_lacks_a_part_is_not_called_sortie(home, ablation, name):
    from engine.models.common.scene import Scene
    from engine.models.compact.backbone import CompactBackbone
    from engine.models.compact.vocabulary import Vocabulary
    from engine.models.folder import save_network
    from engine.models.symbolic.network import SortieNetwork

    backbone = CompactBackbone(Vocabulary.build([(Scene.of(league(1), BEST), True)], 100, 100), 16, 1, 16)
    save_network(SortieNetwork(backbone, 16, ablation=ablation), home / "runs" / "x" / "model", {})
    assert describe(league(1), template=BEST, model="x")[0].system == name
    assert load_model(SHIPPED).name == "sortie"
