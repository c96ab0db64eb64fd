import re
import shutil

import pytest
import torch
from safetensors.torch import load_file

from engine import describe, fill, load_model, parse_table
from engine.models.common.scene import Scene
from store import Store
from train import Recipe, Run, train_run
from train.cuda_check.bench import FAMILIES, write_random_backbone

# The deepest well is in the last row, which no context here reaches.
WELLS = "Well,Depth\n" + "".join(f"Well {number},{number * 7}\n" for number in range(1, 300)) + "Far Spring,9000"
SENTENCES = {
    "[ENT1] has the highest depth.": {"ENT1": "SELECT(<Well>, ARGMAX(<Depth>))"},
    "The lowest depth is [ENT1], of [ENT2] wells.": {"ENT2": "COUNT(<Well>)", "ENT1": "MIN(<Depth>)"},
}


@pytest.fixture(scope="module")
def wells():
    return parse_table(WELLS, "Wells")


def snapshot_of(table, sentences):
    store = Store()
    for template, programmes in sentences.items():
        store.save(table, fill(table, template, programmes, list(programmes)))
    return store.snapshot()


def recipe_for(folder, family, steps, lora=0, kind="pretrained", dropout=0.0, **settings):
    write_random_backbone(folder, family, [*SENTENCES, "Wells Well Depth"], width=64, dropout=dropout)
    backbone = {"kind": kind, "name": str(folder), "context": 40, "lora": lora, "logic_types": False}
    return Recipe(backbone=backbone, width=32, steps=steps, batch_size=2, learning_rate=5e-3, **settings)


@pytest.mark.parametrize("lora", [0, 8])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_backbone_learns_its_sentences_and_describes_a_table_that_it_cannot_read_whole(wells, tmp_path, family, lora):
    steps = 200 if lora and family == "bart" else 80
    run = Run.create(recipe_for(tmp_path / "tiny", family, steps, lora), snapshot=snapshot_of(wells, SENTENCES))
    train_run(run)
    shutil.rmtree(tmp_path / "tiny")
    model = load_model(run.name)
    backbone = model.network.backbone
    filled = [describe(wells, template=template, model=run.name)[0] for template in SENTENCES]
    assert [(found.programmes, found.order) for found in filled] == [(own, list(own)) for own in SENTENCES.values()]
    assert filled[0].text == "Far Spring has the highest depth."
    assert "Far" not in backbone.tokeniser.decode(backbone.reader.read(Scene.of(wells, filled[0].template)).ids)
    written = set(backbone.search_templates([wells], 5, "plain")[0])
    assert written >= {re.sub(r"ENT\d", "ENT", template) for template in SENTENCES}


def test_a_saved_model_is_continued(wells, tmp_path):
    first = Run.create(recipe_for(tmp_path / "tiny", "t5", 1, 2, "seq2seq"), snapshot=snapshot_of(wells, SENTENCES))
    train_run(first)
    shutil.rmtree(tmp_path / "tiny")
    recipe = Recipe(base=first.name, steps=40, batch_size=2, learning_rate=5e-3)
    train_run(Run.create(recipe, snapshot=Store().snapshot(), name="second"))
    before, after = (
        [describe(wells, template=template, model=name)[0].programmes for template in SENTENCES]
        for name in (first.name, "second")
    )
    assert before != after == list(SENTENCES.values())


def test_a_lora_run_that_is_resumed_ends_with_the_same_weights(wells, tmp_path):
    recipe = recipe_for(tmp_path / "tiny", "gpt2", 5, 2, dropout=0.1, checkpoint_every=2, gradient_checkpointing=True)
    snapshot = snapshot_of(wells, SENTENCES)
    whole, broken = (Run.create(recipe, snapshot=snapshot, name=name) for name in ("whole", "broken"))
    train_run(whole)

    def interrupt(stage, done, total):
        if (stage, done) == ("Training", 3):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_run(broken, interrupt)
    train_run(broken)
    a, b = (load_file(run.model / "model.safetensors") for run in (whole, broken))
    assert all(torch.equal(a[name], b[name]) for name in a)
