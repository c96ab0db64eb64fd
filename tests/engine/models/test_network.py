from random import Random

import pytest
import torch

from engine import SortieError, parse_table
from engine.language.checker import check
from engine.language.choices import opened
from engine.language.parser import parse
from engine.models.compact.backbone import CompactBackbone
from engine.models.compact.vocabulary import Vocabulary, render, template_tokens
from engine.models.decoding import fill_templates
from engine.models.folder import load_network, save_network
from engine.models.grammar import DEFAULT_SYMBOLS, Grammar, Partial
from engine.models.network import Resolved, SortieNetwork, Trajectory
from engine.models.scene import MAX_CELLS, MAX_COLUMNS, Scene

TEMPLATE = "[ENT1] orchards in the East have over 100 trees, like [ENT2]."
STEPS = [
    Resolved(1, parse("SELECT(<Orchard>, 3)"), "Cold Comfort"),
    Resolved(0, parse('COUNT(FILTER(SELECT(<Trees>, ARGWHERE(<Valley>, EQ("East"))), GT(100)))'), "2"),
]


@pytest.fixture
def network(orchards):
    torch.manual_seed(0)
    vocabulary = Vocabulary.build([(Scene.of(orchards, TEMPLATE), True)], 100, 100)
    return SortieNetwork(CompactBackbone(vocabulary, 16, 1, 16), 24).eval()


@pytest.mark.parametrize(
    "programme",
    [str(STEPS[1].programme), "SELECT(<Orchard>, 3)", 'ONLY(FILTER(<Valley>, NEQ("North")))', "ROUND([ENT2], 2)"],
)
def test_programmes_round_trip_through_symbols_that_the_mask_allows(orchards, programme):
    grammar, scene, partial = Grammar(DEFAULT_SYMBOLS), Scene.of(orchards, TEMPLATE), Partial()
    for action, need in grammar.actions(parse(programme), scene):
        assert action.source or grammar.mask(need)[action.at]
        partial = grammar.advance(partial, action, scene)
    assert partial.tree == opened(parse(programme))


@pytest.mark.parametrize(
    "programme", ["MAX(<Valley>)", "MAX(UNIQUE(<Valley>))", "FILTER(<Valley>, GT(1))", "SUM([ENT1], 1)"]
)
def test_the_mask_forbids_ordering_text_and_unresolved_slots(network, orchards, programme):
    _, programmes = network.log_likelihoods(
        [Scene.of(orchards, TEMPLATE)], [Trajectory(0, [Resolved(1, parse(programme), "")])]
    )
    assert programmes.item() < -5000


@pytest.mark.parametrize("seed", range(6))
def test_even_an_untrained_programmer_writes_only_well_formed_programmes(network, orchards, seed):
    torch.manual_seed(seed)
    torch.nn.init.normal_(network.programmer.reserved, std=2)
    description = fill_templates(network, orchards, [TEMPLATE], Random(0), 8, "test")[0].description
    written = [slot for slot in description.slots if slot.programme]
    assert written
    for slot in written:
        check(parse(slot.programme), orchards, dict.fromkeys(description.order[: description.order.index(slot.name)]))
        assert sum(slot.schedule.values()) == pytest.approx(1)


def test_a_batch_scores_each_suite_as_it_would_alone(network, orchards):
    other = Scene.of(parse_table("Pet,Age\nRex,3\nTom,5\n"), "The oldest is [ENT1].")
    scenes = [other, Scene.of(orchards, TEMPLATE)]
    paths = [Trajectory(0, [Resolved(0, parse("MAX(<Age>)"), "5")]), Trajectory(1, STEPS), Trajectory(1, STEPS[::-1])]
    together = torch.stack(network.log_likelihoods(scenes, paths))
    alone = torch.cat(
        [torch.stack(network.log_likelihoods([scenes[at]], [Trajectory(0, steps)])) for at, steps in paths], 1
    )
    assert torch.allclose(together, alone, atol=1e-4)


@pytest.mark.parametrize(("temperature", "reaches_the_scheduler"), [(None, False), (1.0, True)])
def test_gumbel_passes_the_programmers_gradient_to_the_schedulers_choice(
    network, orchards, temperature, reaches_the_scheduler
):
    network.log_likelihoods([Scene.of(orchards, TEMPLATE)], [Trajectory(0, STEPS)], temperature)[1].sum().backward()
    gradient = network.scheduler.query.weight.grad
    assert (gradient is not None and bool(gradient.any())) is reaches_the_scheduler


def test_columns_and_the_title_are_pointers_that_carry_to_another_table(orchards):
    tokens = template_tokens(Scene.of(orchards, "in orchard survey, [ENT1] orchards share a valley"))
    other = parse_table("Ferry,Owner\na,b\nc,d\n", "The Fleet")
    assert render(tokens[:-1], other, [0, 1]) == "In The Fleet, [ENT] ferries share an owner."


def test_a_scene_is_bounded_and_keeps_the_columns_that_are_named():
    header = ",".join(f"field{'x' * n}" for n in range(60)) + ",Rainfall"
    table = parse_table("\n".join([header, *(",".join([f"word {row}"] * 60) + f",{row}" for row in range(300))]))
    scene = Scene.of(table, "The highest rainfall is [ENT1].")
    assert 60 in scene.columns
    assert len(scene.operands) <= MAX_COLUMNS + MAX_CELLS


def test_a_saved_model_scores_the_same(network, orchards, tmp_path):
    network.add_symbols(['"gale"'])
    save_network(network, tmp_path / "m", {"steps": 1})
    loaded, card = load_network(tmp_path / "m")
    arguments = [Scene.of(orchards, TEMPLATE)], [Trajectory(0, STEPS)]
    assert card == {"steps": 1}
    assert torch.equal(loaded.log_likelihoods(*arguments)[1], network.log_likelihoods(*arguments)[1])


@pytest.mark.parametrize("name", ["sortie.json", "vocabulary.json", "model.safetensors"])
def test_a_damaged_folder_gets_one_message(network, tmp_path, name):
    save_network(network, tmp_path / "m", {})
    (tmp_path / "m" / name).write_text("{}")
    with pytest.raises(SortieError, match="damaged or incomplete"):
        load_network(tmp_path / "m")
