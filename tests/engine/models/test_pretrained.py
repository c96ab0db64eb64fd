import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from engine import SortieError
from engine.models.common.scene import Scene
from engine.models.folder import backbone_class, load_network, save_network
from engine.models.pretrained import writer as writing
from engine.models.symbolic.network import SortieNetwork
from tests.released import RELEASED
from train.cuda_check.bench import FAMILIES, write_random_backbone

CPU = torch.device("cpu")
TEMPLATES = ["[ENT1] has the most trees.", "[ENT1] of the orchards lie in East, and [ENT2] in West."]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: write_random_backbone(tmp_path_factory.mktemp(name), name, TEMPLATES) for name in FAMILIES}


@pytest.fixture(params=FAMILIES)
def folder(request, folders):
    return folders[request.param]


@pytest.fixture
def copied(folders, tmp_path):
    return shutil.copytree(folders["t5"], tmp_path / "copied")


@pytest.fixture
def scenes(orchards):
    return [Scene.of(orchards, TEMPLATES[0]), Scene.of(orchards.with_columns(["Valley"]), TEMPLATES[1])]


def create(folder, **settings):
    torch.manual_seed(0)
    return backbone_class("pretrained").create([], name=str(folder), **settings)


def encode(backbone, scenes):
    return backbone.read(backbone.collate_scenes(scenes))


def template_losses(backbone, scenes):
    return backbone.losses(backbone.collate_templates(scenes, ["plain"] * len(scenes)))


def loss(backbone, scenes):
    encoding = encode(backbone, scenes)
    return template_losses(backbone, scenes).sum() + encoding.slots[..., 0].sum()


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_padding_changes_nothing(folder, scenes):
    backbone = create(folder).eval()
    together, losses = encode(backbone, scenes), template_losses(backbone, scenes)
    for at, scene in enumerate(scenes):
        alone = encode(backbone, [scene])
        assert torch.allclose(together.slots[at, : len(scene.slots)], alone.slots[0], atol=1e-4)
        assert torch.allclose(together.operands[at, : len(scene.operands)], alone.operands[0], atol=1e-4)
        assert losses[at].item() == pytest.approx(template_losses(backbone, [scene]).item(), abs=1e-4)


def test_many_templates_are_read_a_few_at_a_time_to_the_same_effect(folder, scenes, monkeypatch):
    backbone = create(folder).eval()
    at_once = encode(backbone, scenes * 2)
    monkeypatch.setattr("engine.models.pretrained.backbone._TOKENS_AT_ONCE", 1)
    with torch.no_grad():
        assert torch.allclose(encode(backbone, scenes * 2).operands, at_once.operands, atol=1e-4)


def test_a_slot_sees_later_words(folder, orchards):
    backbone = create(folder).eval()
    most, least = encode(backbone, [Scene.of(orchards, f"[ENT1] has the {word}") for word in ("most", "trees")]).slots
    assert not torch.allclose(most, least, atol=1e-5)


def test_every_operand_has_a_vector_of_its_own_when_all_rows_are_cut(folder, scenes):
    operands = encode(create(folder, context=1), scenes[:1]).operands[0]
    assert len(operands) > len(scenes[0].columns)
    assert operands.norm(dim=1).min() > 1
    assert torch.pdist(operands).min() > 0.1


def test_both_templates_that_were_learnt_are_found_by_search_and_by_seeded_sampling(folder, orchards, monkeypatch):
    backbone, scenes = create(folder, context=40), [Scene.of(orchards, template) for template in TEMPLATES]
    optimiser = torch.optim.Adam(backbone.parameters(), 1e-2)
    for _ in range(60):
        optimiser.zero_grad()
        template_losses(backbone, scenes).sum().backward()
        optimiser.step()
    backbone.eval()
    monkeypatch.setattr(writing, "_SEQUENCES_AT_ONCE", 7)

    def sampled(seed):
        return backbone.sample_templates(orchards, ["plain"] * 20, torch.Generator().manual_seed(seed))

    assert sampled(1) == sampled(1) != sampled(2)
    assert len(sampled(1)) == 20
    for template in ("[ENT] has the most trees.", "[ENT] of the orchards lie in East, and [ENT] in West."):
        target = backbone.family.target(template)
        logits = backbone.family.logits(backbone.family.teaching([backbone.reader.prompt(orchards, "plain")], [target]))
        lowest = logits.log_softmax(-1)[range(len(target)), target].min().item()
        assert lowest < -0.1
        for written in (*backbone.search_templates([orchards], 4, "plain"), sampled(1)):
            assert template in written


def test_a_slot_keeps_its_number_only_if_it_recurs_and_a_long_template_is_not_written(folders, orchards):
    backbone = create(folders["bart"])
    target = backbone._target(Scene.of(orchards, "[ENT1] beat [ENT2], so [ENT1] won."))
    assert backbone.tokeniser.decode(target) == "[ENT1] beat [ENT], so [ENT1] won."
    assert [backbone.can_write(Scene.of(orchards, "[ENT1]" + " z" * count)) for count in (5, 100)] == [True, False]


def test_lora_trains_only_adapters_and_merges_into_a_plain_model(folder, scenes, tmp_path):
    plain, backbone = create(folder).eval(), create(folder, lora=2).eval()
    trained = {name: weight for name, weight in backbone.model.named_parameters() if weight.requires_grad}
    assert trained
    assert all("lora_" in name for name in trained)
    again = create(folder, lora=2).state_dict()
    assert all(torch.equal(weight, again[name]) for name, weight in backbone.state_dict().items())
    for weight in trained.values():
        torch.nn.init.normal_(weight, std=0.1)
    adapted = loss(backbone, scenes).item()
    assert adapted != pytest.approx(loss(plain, scenes).item(), abs=1e-3)
    backbone.finish_training()
    assert backbone.state_dict().keys() == plain.state_dict().keys()
    save_network(SortieNetwork(backbone, 16), tmp_path / "model", {})
    assert loss(load_network(tmp_path / "model")[0].backbone, scenes).item() == pytest.approx(adapted, abs=1e-3)


@pytest.mark.parametrize("lora", [0, 2])
def test_checkpointing_runs_layers_again_and_gives_the_same_gradients(folder, scenes, lora):
    gradients, passes = [], []
    for checkpointing in (False, True):
        backbone = create(folder, lora=lora)
        backbone.prepare_to_train(CPU, checkpointing=checkpointing)
        for module in backbone.modules():
            module.register_forward_pre_hook(lambda *_, mode=checkpointing: passes.append(mode))
        loss(backbone, scenes).backward()
        gradients.append(torch.cat([w.grad.flatten() for w in backbone.model.parameters() if w.requires_grad]))
    assert passes.count(True) > passes.count(False)
    assert gradients[0].any()
    assert torch.allclose(*gradients, atol=1e-5)


@pytest.mark.parametrize("lora", [0, 2])
def test_bf16_is_close_to_fp32(folder, scenes, lora):
    backbone = create(folder, lora=lora, context=40)
    with torch.autocast("cpu", torch.bfloat16):
        rough = loss(backbone, scenes)
    rough.backward()
    assert rough.item() == pytest.approx(loss(backbone, scenes).item(), abs=0.2)


def test_integers_give_nearly_the_exact_gradient_and_serve_only_in_training(folder, scenes):
    backbone = create(folder, lora=2, context=40, dropout=False).train()

    def gradient():
        backbone.zero_grad()
        loss(backbone, scenes).backward()
        return torch.cat([own.grad.flatten() for own in backbone.parameters() if own.grad is not None])

    exact, exact_loss = gradient(), loss(backbone, scenes)
    backbone.prepare_to_train(CPU, int8=True)
    assert torch.cosine_similarity(rough := gradient(), exact, 0) > 0.98 and not torch.equal(rough, exact)
    assert torch.equal(loss(backbone.eval(), scenes), exact_loss)


def test_tied_weights_are_saved_once_and_load_tied_through_links(folder, scenes, tmp_path):
    network = SortieNetwork(create(folder), 16).eval()
    save_network(network, saved := tmp_path / "model", {})
    stored = load_file(saved / "model.safetensors")
    assert len(stored) < len(network.state_dict())
    assert (saved / "model.safetensors").stat().st_mode == (saved / "sortie.json").stat().st_mode
    shutil.copytree(saved, tmp_path / "links", copy_function=lambda source, link: Path(link).symlink_to(source))
    loaded = load_network(tmp_path / "links")[0].backbone
    assert loaded.model.get_output_embeddings().weight is loaded.model.get_input_embeddings().weight
    assert torch.equal(loss(loaded, scenes), loss(network.backbone, scenes))


def test_a_t5_with_an_output_layer_of_its_own_keeps_it(copied, scenes, tmp_path):
    weights = load_file(copied / "model.safetensors")
    save_file(weights | {"lm_head.weight": torch.randn_like(weights["shared.weight"])}, copied / "model.safetensors")
    edit_json(copied / "config.json", tie_word_embeddings=False, scale_decoder_outputs=False)
    network = SortieNetwork(create(copied), 16).eval()
    assert not torch.equal(network.backbone.model.lm_head.weight, weights["shared.weight"])
    save_network(network, tmp_path / "model", {})
    assert torch.equal(loss(load_network(tmp_path / "model")[0].backbone, scenes), loss(network.backbone, scenes))


@pytest.mark.parametrize("is_indexed", [False, True])
def test_pickled_weights_are_refused(copied, is_indexed):
    weights = load_file(copied / "model.safetensors")
    torch.save(weights, copied / "pytorch_model.bin")
    (copied / "model.safetensors").unlink()
    if is_indexed:
        index = {"metadata": {}, "weight_map": dict.fromkeys(weights, "pytorch_model.bin")}
        (copied / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(SortieError, match="never reads a pickle"):
        create(copied)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"auto_map": {"AutoConfig": "custom.Config"}}, "custom code"),
        ({"auto_map": {"AutoConfig": "custom.Config"}, "model_type": "custom"}, "custom code"),
        ({"model_type": "bert", "is_encoder_decoder": False}, "Choose GPT-2"),
        ({"model_type": "unheard-of"}, "Choose GPT-2"),
        ({"num_layers": 2}, "lack|is missing"),
        ({"d_model": 64}, "Cannot load|has the shape"),
        ({"d_model": "wide"}, "Cannot load|damaged"),
    ],
)
def test_bad_configurations_of_a_backbone_and_of_a_saved_model(copied, tmp_path, changes, cause):
    save_network(SortieNetwork(create(copied), 16), tmp_path / "model", {})
    for place in (copied, tmp_path / "model/backbone"):
        edit_json(place / "config.json", **changes)
        (place / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(SortieError, match=cause):
        create(copied)
    with pytest.raises(SortieError, match=cause):
        load_network(tmp_path / "model")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{}")], ids=["missing", "emptied"])
def test_damaged_files_of_a_backbone_and_of_a_saved_model(copied, tmp_path, name, damage):
    save_network(SortieNetwork(create(copied), 16), tmp_path / "model", {})
    for path in list(tmp_path.rglob(name)):
        damage(path)
    with pytest.raises(SortieError, match="Cannot load the backbone"):
        create(copied)
    with pytest.raises(SortieError, match="damaged or incomplete"):
        load_network(tmp_path / "model")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "needs a “name”"),
        ({"name": "./lost"}, "no such folder"),
        ({"rank": 8}, "no setting “rank”"),
        ({"lora": True}, "type int"),
        ({"context": 0}, "at least 1"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(SortieError, match=cause):
        backbone_class("pretrained").create([], **settings)


def test_a_backbone_of_a_later_layout_is_refused(tmp_path):
    shutil.copytree(RELEASED / "home" / "models" / "pretrained", tmp_path / "later")
    edit_json(tmp_path / "later/sortie.json", backbone_settings={"layout": 3})
    with pytest.raises(SortieError, match="Upgrade Sortie"):
        load_network(tmp_path / "later")


def test_unmerged_adapters_are_saved_alone_and_load_on_their_base(folder, scenes, tmp_path):
    backbone = create(folder, lora=2, merge=False).eval()
    for weight in filter(lambda weight: weight.requires_grad, backbone.parameters()):
        torch.nn.init.normal_(weight, std=0.1)
    backbone.finish_training()
    save_network(SortieNetwork(backbone, 16), saved := tmp_path / "model", {})
    assert sorted(path.name for path in saved.iterdir()) == ["model.safetensors", "sortie.json"]
    assert all("lora_" in name for name in load_file(saved / "model.safetensors") if name.startswith("backbone.model."))
    loaded, wanted = load_network(saved)[0].backbone, loss(backbone, scenes).item()
    assert loss(loaded, scenes).item() == wanted
    loaded.prepare_to_describe()
    assert not any("lora_" in name for name in loaded.state_dict())
    assert loss(loaded, scenes).item() == pytest.approx(wanted, abs=1e-3)


def searched_by_transformers(backbone, table, beams):
    arguments = backbone.family.start_many([backbone.reader.prompt(table, "plain")])
    given = arguments.get("decoder_input_ids", arguments.get("input_ids")).shape[1]
    found = backbone.model.generate(**arguments, num_beams=beams, num_return_sequences=beams, early_stopping=True)
    ended = (ids[: ids.index(backbone.family.end)] for ids in found[:, given:].tolist() if backbone.family.end in ids)
    return [backbone.reader.unspelt(backbone.tokeniser.decode(ids)) for ids in ended]


def test_a_terse_model_reads_a_grid_and_learns_to_write_slots_for_many_tables_as_for_one(folder, orchards):
    backbone = create(folder, terse=True, context=60, filling_context=1)
    tables = [orchards, orchards.with_columns(["Valley"]).with_title(""), orchards]
    scenes = list(map(Scene.of, tables, TEMPLATES))
    assert backbone.tokeniser.decode(backbone.reader.read(scenes[1]).ids) == (
        ": Valley => ENT of the orchards lie in East, and ENT in West."
    )
    assert backbone.tokeniser.decode(backbone.reader.prompt(tables[1], "")).startswith(": Valley ; East ; ")
    optimiser = torch.optim.Adam(backbone.parameters(), 5e-3)
    for _ in range(120):
        optimiser.zero_grad()
        template_losses(backbone, scenes).sum().backward()
        optimiser.step()
    together = backbone.eval().search_templates(tables, 2, "plain")
    assert together == [searched_by_transformers(backbone, table, 2) for table in tables]
    assert "[ENT] has the most trees." in together[0]
    backbone.prepare_for_many()
    assert "[ENT] has the most trees." in backbone.search_templates(tables, 2, "plain")[0]


def test_no_kernel_is_sought_on_the_hub(folder):
    assert not create(folder).model.use_kernels


def test_the_hubs_conversion_to_safetensors_loads_offline(copied, tmp_path, scenes, monkeypatch):
    cached = tmp_path / "hub" / "models--owner--name"
    for reference, commit in (("main", "a" * 40), ("refs/pr/7", "b" * 40)):
        (cached / "refs" / reference).parent.mkdir(parents=True, exist_ok=True)
        (cached / "refs" / reference).write_text(commit)
    main = shutil.copytree(copied, cached / "snapshots" / ("a" * 40))
    (cached / "snapshots" / ("b" * 40)).mkdir()
    (main / "model.safetensors").rename(cached / "snapshots" / ("b" * 40) / "model.safetensors")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert loss(create("owner/name").eval(), scenes) == loss(create(copied).eval(), scenes)
