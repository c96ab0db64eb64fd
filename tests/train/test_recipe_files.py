import pytest

from engine import SortieError
from train import load_recipe
from train.recipes import built_in_recipes


def test_every_built_in_recipe_loads_and_has_a_description():
    described = built_in_recipes()
    assert {"compact", "corrections"} <= described.keys()
    assert len(set(described.values())) == len(described)
    for name, description in described.items():
        assert description[0].isupper()
        assert load_recipe(name).steps


def test_a_recipe_extends_a_file_beside_it_that_extends_a_built_in(tmp_path):
    (tmp_path / "deep.toml").write_text('extends = "compact"\nsteps = 7\nbackbone.layers = 9')
    (tmp_path / "mine.toml").write_text('extends = "deep.toml"\nseed = 3', encoding="utf-8-sig")
    mine, compact = load_recipe(tmp_path / "mine.toml"), load_recipe("compact")
    assert (mine.steps, mine.seed, mine.batch_size) == (7, 3, compact.batch_size)
    assert mine.backbone == compact.backbone | {"layers": 9}


def test_a_backbone_of_another_kind_inherits_no_settings(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "compact"\nbackbone = { kind = "seq2seq", name = "x" }')
    assert load_recipe(tmp_path / "mine.toml").backbone == {"kind": "seq2seq", "name": "x"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [('extends = "mine.toml"', "extends itself"), ('extends = "lost"', "no recipe “lost”"), ("extends = 1", "name of")],
)
def test_bad_extensions(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(SortieError, match=cause):
        load_recipe(tmp_path / "mine.toml")


@pytest.mark.parametrize("backbone", ["gpt2", "bart-large", "t5-large"])
@pytest.mark.parametrize("data_set", ["logicnlg", "logic2text", "scigen"])
def test_the_papers_recipes_have_appendix_fs_settings(backbone, data_set):
    recipe = load_recipe(f"{backbone}-{data_set}")
    assert (recipe.learning_rate, recipe.batch_size, recipe.warmup_steps, recipe.width) == (1e-5, 32, 1000, 512)
    assert (recipe.adam_beta2, recipe.weight_decay, recipe.gumbel_temperature) == (0.999, 0.01, 1)
    assert (recipe.alpha, recipe.beta, recipe.m0, recipe.datasets) == (0.9, 5, 500, [data_set])
    assert recipe.validate_every and recipe.patience
    assert recipe.backbone["kind"] == "pretrained"
    assert recipe.backbone["name"].endswith(f"/{backbone}")
